//! The one walk that summarises a neutral tree, whatever its language.

use coderec_source::text::Lines;
use rustc_hash::{FxHashMap, FxHashSet};

use super::comments::Comments;
use super::{Decl, DeclId, DeclKind, Export, Import, ImportForm, Item, ItemForm, Name, Space, Summary, Timing, Use};
use crate::{Family, Flags, Kind, Node, NodeId, Role, Scopes, Span, Tag, TermId, Terms, Tree};

/// A variable's signature includes its value up to this length.
const SHORT_VALUE: usize = 160;

impl Summary {
    pub fn of(tree: &Tree, text: &str, family: Family) -> Self {
        let root = tree.root(text);
        let mut walk = Walk {
            text,
            family,
            lines: Lines::new(text),
            scopes: Scopes::of(root, family),
            comments: Comments::new(text, &tree.comments),
            summary: Self::default(),
            imports: FxHashMap::default(),
            used: FxHashSet::default(),
            local_uses: Vec::new(),
            tests: Vec::new(),
        };
        let place = Place {
            parent: None,
            declares: true,
            in_type: false,
            namespace: None,
            timing: Timing::Load,
            flags: Flags::empty(),
            space: Space::Value,
            type_args: 0,
            in_function: false,
        };
        walk.visit(root, place);
        walk.summary.error_line = tree.errors.first().map(|&offset| walk.lines.line_of(offset as usize));
        walk.summary.terms = Terms::of(root, family, &walk.scopes, &walk.lines, &walk.imports, &mut walk.summary.decls);
        walk.finish(root)
    }
}

/// Where in the file a node stands.
#[derive(Clone, Copy)]
struct Place {
    parent: Option<DeclId>,
    /// Whether a declaration here can be named from another file.
    declares: bool,
    /// Whether it stands directly in the body of a type.
    in_type: bool,
    in_function: bool,
    namespace: Option<DeclId>,
    timing: Timing,
    space: Space,
    type_args: u8,
    /// `TEST` and `OPTIONAL`, which hold for everything below the node that has them.
    flags: Flags,
}

/// What sets two uses apart: path, space, local import, namespace, timing, whether in a test, and type arguments.
type UseKey = (Name, Space, Option<NodeId>, Option<DeclId>, Timing, bool, u8);

struct Walk<'t> {
    text: &'t str,
    family: Family,
    lines: Lines,
    scopes: Scopes,
    comments: Comments<'t>,
    summary: Summary,
    imports: FxHashMap<NodeId, u32>,
    used: FxHashSet<UseKey>,
    /// Uses of local imports, which may come before the import.
    local_uses: Vec<(usize, NodeId)>,
    tests: Vec<Span>,
}

fn dotted(node: Node) -> Option<Name> {
    node.path().map(|names| names.join(".").into())
}

impl<'t> Walk<'t> {
    fn line(&self, node: Node) -> u32 {
        self.lines.line_of(node.span().start as usize)
    }

    fn visit(&mut self, node: Node<'t>, mut place: Place) {
        if node.has(Flags::TEST) {
            place.flags |= Flags::TEST;
            self.tests.push(node.span());
        }
        match node.kind() {
            Kind::Name => return self.use_(node, node, place),
            Kind::Member if self.member(node, place) => return,
            Kind::Str if node.role() == Role::Doc => return self.summary.comments.push(node.span()),
            Kind::Key | Kind::Binding | Kind::Str | Kind::Number => return,
            // A type in a comment is no use of its name.
            Kind::Type if node.has(Flags::TYPE_ONLY) => return,
            Kind::Import => self.import(node, place),
            Kind::If if node.tag() == Tag::Main && !place.in_function => self.summary.main = Some(self.line(node)),
            _ => {}
        }
        let declared =
            if place.declares || place.in_type { self.declare(node, place) } else { self.local(node, place) };
        for child in node.children() {
            self.visit(child, self.place_of(child, node, declared, place));
        }
    }

    fn place_of(&self, child: Node, node: Node, declared: Option<DeclId>, mut place: Place) -> Place {
        let (kind, role) = (node.kind(), child.role());
        match (kind, role) {
            (Kind::Function | Kind::Lambda, Role::Body) => {
                place = Place { in_function: true, timing: place.timing.max(Timing::Deferred), ..place };
                place.flags -= Flags::OPTIONAL;
            }
            (Kind::Field | Kind::Param, Role::Value) if self.family == Family::Script => {
                place.timing = place.timing.max(Timing::Deferred)
            }
            (Kind::If, Role::Then) if node.has(Flags::TYPE_ONLY) => place.timing = Timing::Types,
            (Kind::If, Role::Then) if node.tag() == Tag::Main => place.timing = Timing::Deferred,
            // `export { x }` binds a name, and reads nothing.
            (Kind::Export, Role::Value) if child.kind() == Kind::Name => {
                place.timing = place.timing.max(Timing::Deferred)
            }
            (Kind::Try, _) => place.flags |= Flags::OPTIONAL,
            _ => {}
        }
        place.space = match (kind, role) {
            (Kind::Macro | Kind::Throw, Role::Callee) => Space::Macro,
            (Kind::New | Kind::Element, Role::Callee) | (Kind::Decorator, Role::Value) if self.family.is_nominal() => {
                Space::Type
            }
            (Kind::Call, Role::Callee)
                if self.family.is_nominal() && node.role() == Role::Value && place.space == Space::Type =>
            {
                Space::Type
            }
            (_, Role::Type | Role::TypeArg | Role::Base) | (Kind::Impl, Role::Receiver) => Space::Type,
            (Kind::Type, Role::Child | Role::Callee | Role::Param) => place.space,
            _ => Space::Value,
        };
        place.type_args = if node.tag() == Tag::Apply && role == Role::Callee {
            node.all(Role::TypeArg).take(255).count() as u8
        } else {
            0
        };
        let is_erased = matches!(role, Role::Type | Role::TypeArg | Role::TypeParam) || node.tag() == Tag::Interface;
        if self.family == Family::Script && (is_erased || (kind != Kind::Import && node.has(Flags::TYPE_ONLY))) {
            place.timing = Timing::Types;
        }
        place.declares &= match (kind, role) {
            (Kind::Namespace | Kind::Class | Kind::Impl, Role::Body) | (Kind::Alias, Role::Type) => declared.is_some(),
            (Kind::Type, Role::Body) => true,
            (Kind::Type, Role::Child) => matches!(node.tag(), Tag::Intersection),
            (Kind::File | Kind::Block | Kind::Macro, _) => child.kind() != Kind::Block || self.family == Family::Python,
            (Kind::If | Kind::Try | Kind::Catch | Kind::With, _) => {
                self.family == Family::Python && node.tag() != Tag::Main
            }
            _ => false,
        };
        place.in_type =
            matches!((kind, role), (Kind::Class | Kind::Impl, Role::Body)) || place.in_type && kind == Kind::Block;
        place.parent = declared.or(place.parent);
        let is_inside = || node.get(Role::Body).is_some_and(|body| body.id() <= child.id());
        if kind == Kind::Namespace || kind == Kind::Class && self.family.is_nominal() && is_inside() {
            place.namespace = declared.or(place.namespace);
        }
        place
    }

    /// Records `node` if it is a path that starts with a name, and says whether it was.
    fn member(&mut self, node: Node<'t>, place: Place) -> bool {
        let is_step =
            |step: Node| step.kind() == Kind::Member && (self.family != Family::Rust || step.tag() == Tag::Path);
        let mut first = node;
        while let Some(receiver) = first.get(Role::Receiver).filter(|_| is_step(first)) {
            first = receiver;
        }
        if first.kind() == Kind::Name {
            self.use_(node, first, place);
        } else if let (true, Some(name)) = (
            is_step(node) && first.kind() == Kind::Type,
            node.path().and_then(|_| first.walk().find(|it| it.kind() == Kind::Name)),
        ) {
            // `Map::<K>::new` names `Map::new`, and its type arguments are still to be visited.
            self.use_(node, name, place);
        }
        first.kind() == Kind::Name
    }

    fn use_(&mut self, node: Node, first: Node, place: Place) {
        let bound = self.scopes.get(first.id()).map(|bound| (first.at(bound.declarer), first.at(bound.scope).kind()));
        let local_import = match (bound, self.family) {
            (Some((declarer, scope)), _) if declarer.kind() == Kind::Import => {
                (!matches!(scope, Kind::File | Kind::Namespace)).then(|| declarer.id())
            }
            // What a type declares may stand in another file, and each inline module has names of its own.
            (Some((_, Kind::File | Kind::Namespace)), Family::Rust)
            | (None, Family::Rust | Family::Go | Family::Python) => None,
            (None, family) if family.is_nominal() && may_name_type(node, first, family, place) => None,
            // A template writes `<loan-table>` for the component `LoanTable`.
            (None, Family::Script) if first.text().contains('-') => None,
            _ => return,
        };
        let Some(path) = dotted(node) else { return };
        let path =
            if self.family == Family::Script && path.contains('-') { super::pascal_case(&path).into() } else { path };
        let is_test = place.flags.contains(Flags::TEST);
        if self.used.insert((
            path.clone(),
            place.space,
            local_import,
            place.namespace,
            place.timing,
            is_test,
            place.type_args,
        )) {
            self.local_uses.extend(local_import.map(|import| (self.summary.uses.len(), import)));
            let (space, namespace, timing, line) = (place.space, place.namespace, place.timing, self.line(node));
            self.summary.uses.push(Use {
                path,
                space,
                import: None,
                namespace,
                timing,
                is_test,
                type_args: place.type_args,
                line,
            });
        }
    }

    fn import(&mut self, node: Node, place: Place) {
        let names = node.all(Role::Source).map(|source| match source.kind() {
            Kind::Key => Some(source.identifier().replace([' ', '\t', '\n', '\\'], "")),
            _ => source.string().map(Into::into),
        });
        let Some(names) = names.collect::<Option<Vec<String>>>().filter(|names| !names.is_empty()) else { return };
        let form = match node.tag() {
            Tag::Module => ImportForm::Module,
            Tag::Path => ImportForm::Absolute,
            Tag::Crate => ImportForm::Crate,
            Tag::Dynamic => ImportForm::Dynamic,
            Tag::Located => ImportForm::Located,
            _ => ImportForm::Plain,
        };
        let items: Vec<Item> = node.children().filter(|item| item.kind() == Kind::ImportItem).map(item).collect();
        let timing = if node.has(Flags::TYPE_ONLY) || (!items.is_empty() && items.iter().all(|item| item.is_type)) {
            Timing::Types
        } else if matches!(form, ImportForm::Dynamic | ImportForm::Located) {
            place.timing.max(Timing::Deferred)
        } else {
            place.timing
        };
        let paths = node.all(Role::Value).filter_map(|file| Some((file.string()?.into(), !file.has(Flags::OPTIONAL))));
        self.imports.insert(node.id(), self.summary.imports.len() as u32);
        self.summary.imports.push(Import {
            source: names.join(".").into(),
            form,
            items,
            paths: paths.collect(),
            flags: place.flags
                | Flags::PUBLIC.when(node.has(Flags::PUBLIC))
                | Flags::STATIC.when(node.has(Flags::STATIC)),
            timing,
            is_local: place.in_function && !self.family.is_nominal(),
            namespace: place.namespace,
            line: self.line(node),
        });
    }

    /// Records a function or a type that stands in a function or an expression.
    fn local(&mut self, node: Node<'t>, place: Place) -> Option<DeclId> {
        let name = match node.kind() {
            Kind::Class | Kind::Function | Kind::Impl | Kind::Alias => return self.declare(node, place),
            // Elsewhere a variable with a declared type has the members of that type.
            Kind::Var if self.family == Family::Script || node.get(Role::Type).is_none() => {
                node.get(Role::Target).filter(|name| name.kind() == Kind::Binding)
            }
            Kind::Pair if self.family == Family::Script => node.get(Role::Name).filter(|name| name.kind() == Kind::Key),
            _ => None,
        }?;
        node.get(Role::Value).filter(|value| value.kind() == Kind::Lambda)?;
        self.push(name.identifier(), DeclKind::Function, node, name, place);
        None
    }

    /// Records what `node` declares. Gives the declaration that its body's declarations belong to.
    fn declare(&mut self, node: Node<'t>, place: Place) -> Option<DeclId> {
        let kind = match (node.kind(), node.tag()) {
            (Kind::Var, _) => return self.variables(node, place),
            (Kind::Export, _) => return self.export(node, place),
            (Kind::Assign, Tag::None) if self.family == Family::Script => return self.assigned_member(node, place),
            (Kind::Namespace, _) => DeclKind::Namespace,
            (Kind::Class, Tag::Struct) => DeclKind::Struct,
            (Kind::Class, Tag::Interface) => DeclKind::Interface,
            (Kind::Class, Tag::Enum) => DeclKind::Enum,
            (Kind::Class, _) => DeclKind::Class,
            (Kind::Alias, _) => DeclKind::Alias,
            (Kind::Impl, _) => DeclKind::Impl,
            (Kind::Function, _) => DeclKind::Function,
            (Kind::Field, _) => DeclKind::Field,
            (Kind::Variant, _) => DeclKind::Variant,
            (Kind::MacroDef, _) => DeclKind::Macro,
            _ => return None,
        };
        let name = node.name().unwrap_or(if node.has(Flags::DEFAULT) { "default" } else { "" });
        let is_qualified = self.family.is_nominal() && matches!(node.kind(), Kind::Namespace | Kind::Class);
        let path = if is_qualified { name.replace("::", ".").replace('\\', ".") } else { String::new() };
        let qualifier = path.rsplit_once('.');
        let id = self.push(qualifier.map_or(name, |(_, last)| last), kind, node, node, place);
        let subject = match kind {
            _ if is_qualified => qualifier.map(|(before, _)| before.into()),
            DeclKind::Function if matches!(self.family, Family::Go | Family::C) => {
                node.get(Role::Receiver).and_then(|it| dotted(it.get(Role::Type)?))
            }
            DeclKind::Impl => node.get(Role::Receiver).and_then(dotted),
            DeclKind::Alias if node.tag() != Tag::Distinct => node.get(Role::Type).and_then(dotted),
            DeclKind::Namespace => node.get(Role::Value).and_then(Node::string).map(Into::into),
            _ => None,
        };
        let decl = self.summary.decls.last_mut()?;
        decl.subject = subject;
        decl.bases =
            node.all(Role::Base).filter_map(|base| dotted(base).or_else(|| dotted(base.children().next()?))).collect();
        Some(id)
    }

    fn variables(&mut self, node: Node<'t>, place: Place) -> Option<DeclId> {
        let in_class = place.parent.is_some_and(|parent| self.summary.decl(parent).kind == DeclKind::Class);
        for target in node.all(Role::Target) {
            // In a nominal language no other file sees a variable, but only a constant.
            let shares = !self.family.is_nominal();
            let is_own = |name: &Node| {
                name.kind() == Kind::Binding && shares || name.id() == target.id() && name.kind() == Kind::Key
            };
            for name in target.walk().filter(is_own) {
                let bound = self.scopes.get(name.id());
                // An assignment to a name that is declared already, or a parameter in a default value.
                if bound.is_some_and(|bound| bound.binding != name.id() || name.at(bound.scope).kind() == Kind::Lambda)
                {
                    continue;
                }
                let is_function = node.get(Role::Value).is_some_and(|value| value.kind() == Kind::Lambda);
                let kind = match (in_class, is_function) {
                    (true, _) => DeclKind::Field,
                    (_, true) => DeclKind::Function,
                    _ => DeclKind::Variable,
                };
                self.push(name.identifier(), kind, node, name, place);
            }
        }
        None
    }

    /// Records `Owner.name = …` and `Owner.prototype.name = …`, where the file declares `Owner`.
    fn assigned_member(&mut self, node: Node<'t>, place: Place) -> Option<DeclId> {
        let (target, value) = (node.get(Role::Target)?, node.get(Role::Value)?);
        let (&[owner, name] | &[owner, "prototype", name]) = &target.path()?[..] else { return None };
        let bound = self.scopes.get(target.walk().find(|it| it.kind() == Kind::Name)?.id())?;
        let kind = match value.kind() {
            _ if node.at(bound.declarer).kind() == Kind::Import => return None,
            Kind::Lambda => DeclKind::Function,
            Kind::Name | Kind::Member | Kind::Call => DeclKind::Field,
            _ => return None,
        };
        self.push(name, kind, node, node, place);
        self.summary.decls.last_mut()?.subject = Some(owner.into());
        None
    }

    fn export(&mut self, node: Node<'t>, place: Place) -> Option<DeclId> {
        let name = node.name().unwrap_or("default");
        let value = node.get(Role::Value);
        let local = match value.map(|value| (value, dotted(value))) {
            None => name.into(),
            Some((_, Some(path))) => path,
            Some((value, None)) => {
                let kind = match value.kind() {
                    Kind::Lambda => DeclKind::Function,
                    Kind::Class => DeclKind::Class,
                    _ => DeclKind::Variable,
                };
                let own = value.name().filter(|_| kind != DeclKind::Variable && node.name().is_none()).unwrap_or(name);
                self.push(own, kind, node, node, place);
                own.into()
            }
        };
        self.summary.exports.extend(place.parent.is_none().then(|| Export { name: name.into(), local }));
        None
    }

    fn push(&mut self, name: &str, kind: DeclKind, node: Node, own: Node, place: Place) -> DeclId {
        let id = DeclId(self.summary.decls.len() as u32);
        let start = node.all(Role::Decorator).map(|it| it.span().start).fold(node.span().start, u32::min);
        let docstring = node.get(Role::Body).and_then(|body| body.get(Role::Doc)).map(Node::span);
        let kept = [Flags::PUBLIC, Flags::ASYNC, Flags::STATIC, Flags::CONST, Flags::TYPE_ONLY];
        let flags = kept.into_iter().fold(place.flags & Flags::TEST, |all, flag| all | flag.when(node.has(flag)));
        let is_top = place.declares && place.parent.is_none();
        if self.family == Family::Script && is_top && node.has(Flags::PUBLIC) {
            let public = if node.has(Flags::DEFAULT) { "default" } else { name };
            self.summary.exports.push(Export { name: public.into(), local: name.into() });
        }
        let may_start = match self.family {
            Family::Go | Family::Rust | Family::C => is_top && name == "main",
            Family::Kotlin => name == "main" && (is_top || node.has(Flags::STATIC)),
            Family::Java | Family::CSharp => name.eq_ignore_ascii_case("main") && node.has(Flags::STATIC),
            _ => false,
        };
        if may_start && kind == DeclKind::Function && node.get(Role::Receiver).is_none() {
            self.summary.main = Some(self.line(node));
        }
        self.summary.decls.push(Decl {
            name: name.into(),
            kind,
            parent: place.parent,
            node: own.id(),
            flags,
            line: self.line(node),
            span: Span::new(start, node.span().end),
            signature: self.signature(node),
            doc: docstring.or_else(|| self.comments.above(start).filter(|_| self.family != Family::Python)),
            subject: None,
            bases: Vec::new(),
            is_local: !place.declares,
            term: TermId::UNKNOWN,
        });
        id
    }

    fn signature(&self, node: Node) -> Span {
        let whole = node.span();
        let value = node.get(Role::Value).or(node.get(Role::Type).filter(|_| node.kind() == Kind::Alias));
        let is_short = node.text().len() <= SHORT_VALUE && node.text().lines().nth(3).is_none();
        let end = match (node.get(Role::Body), value) {
            (Some(body), _) => body.span().start,
            (_, Some(value)) if matches!(value.kind(), Kind::Lambda | Kind::Class) && node.kind() != Kind::Alias => {
                value.get(Role::Body).map_or(whole.end, |body| body.span().start)
            }
            // Of `x = make(…)` the callee says most.
            (_, Some(value)) if !is_short => match value.get(Role::Callee).filter(|callee| callee.text().len() < 60) {
                Some(callee) => callee.span().end,
                None => value.span().start,
            },
            _ => whole.end,
        };
        let text = Span::new(whole.start, end).of(self.text).trim_end_matches([' ', '\t', '\n', '(', '\\']);
        Span::new(whole.start, whole.start + text.len() as u32)
    }

    fn finish(mut self, root: Node) -> Summary {
        let summary = &mut self.summary;
        for (index, import) in self.local_uses {
            summary.uses[index].import = self.imports.get(&import).copied();
        }
        let listed: FxHashSet<&Name> = summary.exports.iter().map(|export| &export.local).collect();
        for decl in summary.decls.iter_mut().filter(|decl| decl.parent.is_none() && !decl.is_local) {
            decl.flags |= Flags::PUBLIC.when(listed.contains(&decl.name));
        }
        // Without a star import, a free name in Python is a built-in.
        if self.family == Family::Python
            && !summary.imports.iter().flat_map(|it| &it.items).any(|it| it.form == ItemForm::Glob)
        {
            let bound: FxHashSet<&str> =
                summary.imports.iter().flat_map(|it| &it.items).map(|it| it.local.as_str()).collect();
            summary.uses.retain(|it| bound.contains(it.path.split('.').next().unwrap_or_default()));
        }
        summary.package = root.name().map(Into::into);
        summary.main = match self.family {
            Family::Go => summary.main.filter(|_| summary.package.as_deref() == Some("main")),
            // C# may have statements outside any type.
            Family::CSharp => summary.main.or_else(|| {
                let first = root.children().find(|it| matches!(it.kind(), Kind::Var | Kind::Call | Kind::Await))?;
                Some(self.lines.line_of(first.span().start as usize))
            }),
            _ => summary.main,
        };
        summary.doc = root.get(Role::Doc).map(Node::span).or_else(|| self.comments.of_file(self.family));
        summary.is_test = root.has(Flags::TEST);
        summary.comments.append(&mut self.comments.blocks);
        summary.comments.sort_unstable();
        // Tests nest, so the outermost that starts before a comment decides.
        self.tests.dedup_by(|inner, outer| outer.contains(*inner));
        let tests = self.tests;
        let in_test = |span: Span| {
            tests[..tests.partition_point(|test| test.start <= span.start)]
                .last()
                .is_some_and(|test| test.contains(span))
        };
        summary.comments.retain(|comment| !in_test(*comment));
        self.summary
    }
}

/// Whether a free name of a nominal language may be a type or a constant, or else what Kotlin declares at its top level.
fn may_name_type(node: Node, first: Node, family: Family, place: Place) -> bool {
    let is_called = node.kind() == Kind::Name && node.role() == Role::Callee && place.space == Space::Value;
    match family {
        Family::Kotlin => true,
        Family::Ruby | Family::Elixir => {
            !is_called && !first.text().starts_with(|c: char| c.is_lowercase() || c == '_')
        }
        _ => !is_called && !first.text().starts_with('$'),
    }
}

fn item(node: Node) -> Item {
    let (form, name) = match node.tag() {
        Tag::Default => (ItemForm::Named, "default"),
        Tag::Whole => (ItemForm::Whole, ""),
        Tag::Root => (ItemForm::Root, ""),
        Tag::Glob => (ItemForm::Glob, ""),
        Tag::Macros => (ItemForm::Macros, ""),
        _ => (ItemForm::Named, node.name().unwrap_or_default()),
    };
    let local = node.get(Role::Target).map_or("", Node::identifier);
    Item { form, name: name.into(), local: local.into(), is_type: node.has(Flags::TYPE_ONLY) }
}
