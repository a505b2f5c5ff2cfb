//! Summarises a neutral tree in one walk, whatever its language.

use coderec_source::text::Lines;
use rustc_hash::{FxHashMap, FxHashSet};

use super::comments::Comments;
use super::uses::UseKey;
use super::{DeclId, ItemForm, Name, Space, Summary, Timing};
use crate::{Family, Flags, Kind, Node, NodeId, Role, Scopes, Span, Tag, Terms, Tree};

impl Summary {
    pub fn of(tree: &Tree, text: &str, family: Family) -> Self {
        let root = tree.root(text);
        let mut walk = Summariser {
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

/// The context in which a node appears.
#[derive(Clone, Copy)]
pub(super) struct Place {
    pub parent: Option<DeclId>,
    /// Whether a declaration here can be named from another file.
    pub declares: bool,
    /// Whether the node is directly in the body of a type.
    in_type: bool,
    pub in_function: bool,
    pub namespace: Option<DeclId>,
    pub timing: Timing,
    pub space: Space,
    pub type_args: u8,
    /// `TEST` and `OPTIONAL`, which apply to everything below the node that has them.
    pub flags: Flags,
}

pub(super) struct Summariser<'t> {
    pub text: &'t str,
    pub family: Family,
    lines: Lines,
    pub scopes: Scopes,
    pub comments: Comments<'t>,
    pub summary: Summary,
    /// The index of each `Import` node in the summary.
    pub imports: FxHashMap<NodeId, u32>,
    pub used: FxHashSet<UseKey>,
    /// The uses that a local import binds. They are linked at the end, since a use may come before
    /// its import.
    pub local_uses: Vec<(usize, NodeId)>,
    tests: Vec<Span>,
}

/// Returns the path that `node` names, joined by dots.
pub(super) fn dotted(node: Node) -> Option<Name> {
    node.path().map(|names| names.join(".").into())
}

impl<'t> Summariser<'t> {
    pub fn line(&self, node: Node) -> u32 {
        self.lines.line_of(node.span().start as usize)
    }

    fn visit(&mut self, node: Node<'t>, mut place: Place) {
        if node.has(Flags::TEST) {
            place.flags |= Flags::TEST;
            self.tests.push(node.span());
        }
        match node.kind() {
            Kind::Name => return self.record_use(node, node, place),
            Kind::Member if self.member(node, place) => return,
            Kind::Str if node.role() == Role::Doc => {
                return self.summary.comments.push(node.span());
            }
            Kind::Key | Kind::Binding | Kind::Str | Kind::Number => return,
            // A type in a comment does not count as a use of its name.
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

    /// Works out the context of `child` from that of its parent `node`, which declared `declared`.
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
            // `export { x }` binds a name without reading it.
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
            node.all(Role::TypeArg).take(u8::MAX.into()).count() as u8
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
            // What is defined in the block of an Elixir macro belongs to the module.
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
                .flat_map(|import| &import.items)
                .any(|item| item.form == ItemForm::Glob)
        {
            let bound: FxHashSet<&str> = summary
                .imports
                .iter()
                .flat_map(|import| &import.items)
                .map(|item| item.local.as_str())
                .collect();
            summary
                .uses
                .retain(|usage| bound.contains(usage.path.split('.').next().unwrap_or_default()));
        }
        summary.package = root.name().map(Into::into);
        summary.main = match self.family {
            Family::Go if summary.package.as_deref() != Some("main") => None,
            // C# may have statements outside any type.
            Family::CSharp => summary.main.or_else(|| {
                let first = root
                    .children()
                    .find(|node| matches!(node.kind(), Kind::Var | Kind::Call | Kind::Await))?;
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
