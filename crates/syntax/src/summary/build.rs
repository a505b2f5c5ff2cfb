//! The one walk that summarises a neutral tree, whatever its language.

use coderec_source::text::Lines;
use rustc_hash::{FxHashMap, FxHashSet};

use super::comments::Comments;
use super::{DeclId, Import, ImportForm, Item, ItemForm, Name, Space, Summary, Timing, Use};
use crate::{Family, Flags, Kind, Node, NodeId, Role, Scopes, Span, Tag, Terms, Tree};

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
        walk.summary.error_line = tree
            .errors
            .first()
            .map(|&offset| walk.lines.line_of(offset as usize));
        walk.summary.terms = Terms::of(
            root,
            family,
            &walk.scopes,
            &walk.lines,
            &walk.imports,
            &mut walk.summary.decls,
        );
        walk.finish(root)
    }
}

/// Where in the file a node stands.
#[derive(Clone, Copy)]
pub(super) struct Place {
    pub parent: Option<DeclId>,
    /// Whether a declaration here can be named from another file.
    pub declares: bool,
    /// Whether it stands directly in the body of a type.
    in_type: bool,
    in_function: bool,
    namespace: Option<DeclId>,
    timing: Timing,
    space: Space,
    type_args: u8,
    /// `TEST` and `OPTIONAL`, which hold for everything below the node that has them.
    pub flags: Flags,
}

/// What sets two uses apart: path, space, local import, namespace, timing, whether in a test, and
/// type arguments.
type UseKey = (
    Name,
    Space,
    Option<NodeId>,
    Option<DeclId>,
    Timing,
    bool,
    u8,
);

pub(super) struct Walk<'t> {
    pub text: &'t str,
    pub family: Family,
    lines: Lines,
    pub scopes: Scopes,
    pub comments: Comments<'t>,
    pub summary: Summary,
    imports: FxHashMap<NodeId, u32>,
    used: FxHashSet<UseKey>,
    /// Uses of local imports, which may come before the import.
    local_uses: Vec<(usize, NodeId)>,
    tests: Vec<Span>,
}

pub(super) fn dotted(node: Node) -> Option<Name> {
    node.path().map(|names| names.join(".").into())
}

impl<'t> Walk<'t> {
    pub fn line(&self, node: Node) -> u32 {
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
            Kind::Str if node.role() == Role::Doc => {
                return self.summary.comments.push(node.span());
            }
            Kind::Key | Kind::Binding | Kind::Str | Kind::Number => return,
            // A type in a comment is no use of its name.
            Kind::Type if node.has(Flags::TYPE_ONLY) => return,
            Kind::Import => self.import(node, place),
            Kind::If if node.tag() == Tag::Main && !place.in_function => {
                self.summary.main = Some(self.line(node))
            }
            _ => {}
        }
        let declared = if place.declares || place.in_type {
            self.declare(node, place)
        } else {
            self.local(node, place)
        };
        for child in node.children() {
            self.visit(child, self.place_of(child, node, declared, place));
        }
    }

    fn place_of(
        &self,
        child: Node,
        node: Node,
        declared: Option<DeclId>,
        mut place: Place,
    ) -> Place {
        let kind = node.kind();
        let role = child.role();
        match (kind, role) {
            (Kind::Function | Kind::Lambda, Role::Body) => {
                place = Place {
                    in_function: true,
                    timing: place.timing.max(Timing::Deferred),
                    ..place
                };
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
            (Kind::New | Kind::Element, Role::Callee) | (Kind::Decorator, Role::Value)
                if self.family.is_nominal() =>
            {
                Space::Type
            }
            (Kind::Call, Role::Callee)
                if self.family.is_nominal()
                    && node.role() == Role::Value
                    && place.space == Space::Type =>
            {
                Space::Type
            }
            (_, Role::Type | Role::TypeArg | Role::Base) | (Kind::Impl, Role::Receiver) => {
                Space::Type
            }
            (Kind::Type, Role::Child | Role::Callee | Role::Param) => place.space,
            _ => Space::Value,
        };
        place.type_args = if node.tag() == Tag::Apply && role == Role::Callee {
            node.all(Role::TypeArg).take(255).count() as u8
        } else {
            0
        };
        let is_erased = matches!(role, Role::Type | Role::TypeArg | Role::TypeParam)
            || node.tag() == Tag::Interface;
        if self.family == Family::Script
            && (is_erased || (kind != Kind::Import && node.has(Flags::TYPE_ONLY)))
        {
            place.timing = Timing::Types;
        }
        place.declares &= match (kind, role) {
            (Kind::Namespace | Kind::Class | Kind::Impl, Role::Body)
            | (Kind::Alias, Role::Type) => declared.is_some(),
            (Kind::Type, Role::Body) => true,
            // What a macro's block defines, its module has.
            (Kind::Call | Kind::If | Kind::Block, _) if self.family == Family::Elixir => true,
            (Kind::Type, Role::Child) => matches!(node.tag(), Tag::Intersection),
            (Kind::File | Kind::Block | Kind::Macro, _) => {
                child.kind() != Kind::Block || self.family == Family::Python
            }
            (Kind::If | Kind::Try | Kind::Catch | Kind::With, _) => {
                self.family == Family::Python && node.tag() != Tag::Main
            }
            _ => false,
        };
        place.in_type = matches!((kind, role), (Kind::Class | Kind::Impl, Role::Body))
            || place.in_type && kind == Kind::Block;
        place.parent = declared.or(place.parent);
        let is_inside = || {
            node.get(Role::Body)
                .is_some_and(|body| body.id() <= child.id())
        };
        if kind == Kind::Namespace || kind == Kind::Class && self.family.is_nominal() && is_inside()
        {
            place.namespace = declared.or(place.namespace);
        }
        place
    }

    /// Records `node` if it is a path that starts with a name, and says whether it was.
    fn member(&mut self, node: Node<'t>, place: Place) -> bool {
        let is_step = |step: Node| {
            step.kind() == Kind::Member && (self.family != Family::Rust || step.tag() == Tag::Path)
        };
        let mut first = node;
        while let Some(receiver) = first.get(Role::Receiver).filter(|_| is_step(first)) {
            first = receiver;
        }
        if first.kind() == Kind::Name {
            self.use_(node, first, place);
        } else if let (true, Some(name)) = (
            is_step(node) && first.kind() == Kind::Type,
            node.path()
                .and_then(|_| first.walk().find(|it| it.kind() == Kind::Name)),
        ) {
            // `Map::<K>::new` names `Map::new`, and its type arguments are still to be visited.
            self.use_(node, name, place);
        }
        first.kind() == Kind::Name
    }

    fn use_(&mut self, node: Node, first: Node, place: Place) {
        let bound = self
            .scopes
            .get(first.id())
            .map(|bound| (first.at(bound.declarer), first.at(bound.scope).kind()));
        let local_import = match (bound, self.family) {
            (Some((declarer, scope)), _) if declarer.kind() == Kind::Import => {
                (!matches!(scope, Kind::File | Kind::Namespace)).then(|| declarer.id())
            }
            // What a type declares may stand in another file, and each inline module has names of
            // its own.
            (Some((_, Kind::File | Kind::Namespace)), Family::Rust)
            | (None, Family::Rust | Family::Go | Family::Python) => None,
            (None, family) if family.is_nominal() && may_name_type(node, first, family, place) => {
                None
            }
            // A template writes `<loan-table>` for the component `LoanTable`.
            (None, Family::Script) if first.text().contains('-') => None,
            _ => return,
        };
        let Some(path) = dotted(node) else { return };
        let path = if self.family == Family::Script && path.contains('-') {
            super::pascal_case(&path).into()
        } else {
            path
        };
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
            self.local_uses
                .extend(local_import.map(|import| (self.summary.uses.len(), import)));
            let space = place.space;
            let namespace = place.namespace;
            let timing = place.timing;
            let line = self.line(node);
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
        let Some(names) = names
            .collect::<Option<Vec<String>>>()
            .filter(|names| !names.is_empty())
        else {
            return;
        };
        let form = match node.tag() {
            Tag::Module => ImportForm::Module,
            Tag::Path => ImportForm::Absolute,
            Tag::Crate => ImportForm::Crate,
            Tag::Dynamic => ImportForm::Dynamic,
            Tag::Located => ImportForm::Located,
            _ => ImportForm::Plain,
        };
        let items: Vec<Item> = node
            .children()
            .filter(|item| item.kind() == Kind::ImportItem)
            .map(item)
            .collect();
        let timing = if node.has(Flags::TYPE_ONLY)
            || (!items.is_empty() && items.iter().all(|item| item.is_type))
        {
            Timing::Types
        } else if matches!(form, ImportForm::Dynamic | ImportForm::Located) {
            place.timing.max(Timing::Deferred)
        } else {
            place.timing
        };
        let paths = node
            .all(Role::Value)
            .filter_map(|file| Some((file.string()?.into(), !file.has(Flags::OPTIONAL))));
        self.imports
            .insert(node.id(), self.summary.imports.len() as u32);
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

    fn finish(mut self, root: Node) -> Summary {
        let summary = &mut self.summary;
        for (index, import) in self.local_uses {
            summary.uses[index].import = self.imports.get(&import).copied();
        }
        let listed: FxHashSet<&Name> = summary.exports.iter().map(|export| &export.local).collect();
        for decl in summary
            .decls
            .iter_mut()
            .filter(|decl| decl.parent.is_none() && !decl.is_local)
        {
            decl.flags |= Flags::PUBLIC.when(listed.contains(&decl.name));
        }
        // Without a star import, a free name in Python is a built-in.
        if self.family == Family::Python
            && !summary
                .imports
                .iter()
                .flat_map(|it| &it.items)
                .any(|it| it.form == ItemForm::Glob)
        {
            let bound: FxHashSet<&str> = summary
                .imports
                .iter()
                .flat_map(|it| &it.items)
                .map(|it| it.local.as_str())
                .collect();
            summary
                .uses
                .retain(|it| bound.contains(it.path.split('.').next().unwrap_or_default()));
        }
        summary.package = root.name().map(Into::into);
        summary.main = match self.family {
            Family::Go => summary
                .main
                .filter(|_| summary.package.as_deref() == Some("main")),
            // C# may have statements outside any type.
            Family::CSharp => summary.main.or_else(|| {
                let first = root
                    .children()
                    .find(|it| matches!(it.kind(), Kind::Var | Kind::Call | Kind::Await))?;
                Some(self.lines.line_of(first.span().start as usize))
            }),
            _ => summary.main,
        };
        summary.doc = root
            .get(Role::Doc)
            .map(Node::span)
            .or_else(|| self.comments.of_file(self.family));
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

/// Whether a free name of a nominal language may be a type or a constant, or else what Kotlin
/// declares at its top level.
fn may_name_type(node: Node, first: Node, family: Family, place: Place) -> bool {
    let is_called =
        node.kind() == Kind::Name && node.role() == Role::Callee && place.space == Space::Value;
    match family {
        Family::Kotlin => true,
        Family::Ruby | Family::Elixir => {
            !is_called
                && !first
                    .text()
                    .starts_with(|c: char| c.is_lowercase() || c == '_')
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
    Item {
        form,
        name: name.into(),
        local: local.into(),
        is_type: node.has(Flags::TYPE_ONLY),
    }
}
