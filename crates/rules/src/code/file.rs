//! One file as a rule sees it: its tree with the way up, and its variables with their uses.

use std::cell::{OnceCell, RefCell};
use std::iter::successors;
use std::rc::Rc;

use coderec_facts::Unit;
use coderec_semantic::{Lookup, Symbol};
use coderec_source::prose::code;
use coderec_source::{Anchor, path};
use coderec_syntax::{Bound, Family, Kind, Node, NodeId, Role, Span, Summary};
use rustc_hash::FxHashMap;

use crate::code::Repo;
use crate::code::members::Members;
use crate::code::tree::Syntax;
use crate::diagnostic::Diagnostic;

/// How much of a node a message quotes, in characters.
const MAX_SHOWN: usize = 60;
/// A longer callee is a chain of calls, which a message names by its last method.
const MAX_SHOWN_CALLEE: usize = 40;

pub(crate) struct Code<'g> {
    pub repo: &'g Repo<'g>,
    pub unit: &'g Unit,
    pub summary: &'g Summary,
    pub family: Family,
    pub root: Node<'g>,
    is_embedded: bool,
    parents: OnceCell<Vec<NodeId>>,
    /// By the first binding of each variable, all of its other occurrences in order.
    uses: OnceCell<FxHashMap<NodeId, Vec<NodeId>>>,
    pub(super) lookup: RefCell<Lookup<'g>>,
    members: RefCell<FxHashMap<Symbol, Rc<Members>>>,
}

impl<'g> Code<'g> {
    /// Gives `None` if the file was not parsed.
    pub fn of(repo: &'g Repo<'g>, unit: &'g Unit) -> Option<Self> {
        let file_types = unit.family.spec().files.iter();
        let is_embedded = file_types
            .filter(|file_type| file_type.is_embedded)
            .flat_map(|file_type| file_type.extensions)
            .any(|extension| unit.path.ends_with(extension));
        Some(Self {
            repo,
            unit,
            summary: repo.project[unit.id].summary()?,
            family: unit.family,
            root: unit.body.root(),
            is_embedded,
            parents: OnceCell::new(),
            uses: OnceCell::new(),
            lookup: Lookup::new(repo.facts.graph).into(),
            members: RefCell::default(),
        })
    }

    pub fn text(&self) -> &'g str {
        self.unit.body.text()
    }

    pub fn is_typescript(&self) -> bool {
        matches!(
            path::extension(&self.unit.path),
            "ts" | "tsx" | "mts" | "cts"
        )
    }

    /// Whether the file is markup with code in it.
    pub fn is_embedded(&self) -> bool {
        self.is_embedded
    }

    /// Whether the file is part of the product, and not a test, a migration or the like.
    pub fn is_product(&self) -> bool {
        self.repo.project[self.unit.id].is_product()
    }

    /// The root is its own parent.
    pub fn parent(&self, node: Node) -> Node<'g> {
        let parents = self.parents.get_or_init(|| {
            let mut parents = vec![self.root.id(); self.root.after().index()];
            for parent in self.root.walk() {
                for child in parent.children() {
                    parents[child.id().index()] = parent.id();
                }
            }
            parents
        });
        self.root.at(parents[node.id().index()])
    }

    /// The nodes above `node`, the nearest first.
    pub fn ancestors(&self, node: Node<'g>) -> impl Iterator<Item = Node<'g>> + Clone {
        let parent = |inner: &Node<'g>| (inner.id() != self.root.id()).then(|| self.parent(*inner));
        successors(Some(node), parent).skip(1)
    }

    /// The nodes above `node` and below the function around it, the nearest first.
    pub fn ancestors_in_function(&self, node: Node<'g>) -> impl Iterator<Item = Node<'g>> + Clone {
        self.ancestors(node)
            .take_while(|outer| !outer.is_function())
    }

    /// The nearest function or closure around `node`.
    pub fn function(&self, node: Node<'g>) -> Option<Node<'g>> {
        self.ancestors(node).find(|outer| outer.is_function())
    }

    /// The nearest class around `node`.
    pub fn class(&self, node: Node<'g>) -> Option<Node<'g>> {
        self.ancestors(node).find(|outer| outer.is(Kind::Class))
    }

    /// The siblings after `node`.
    pub fn following(&self, node: Node<'g>) -> impl Iterator<Item = Node<'g>> + Clone {
        let end = self.parent(node).after();
        let next =
            move |sibling: &Node<'g>| (sibling.after() < end).then(|| sibling.at(sibling.after()));
        successors(Some(node), next).skip(1)
    }

    /// The next statement of a block, or else the next sibling if it has the same role.
    pub fn next(&self, node: Node<'g>) -> Option<Node<'g>> {
        let sibling = self.following(node).next()?;
        (sibling.role() == node.role() || self.parent(node).is(Kind::Block)).then_some(sibling)
    }

    /// The sibling before `node`.
    pub fn previous_sibling(&self, node: Node<'g>) -> Option<Node<'g>> {
        let mut siblings = self.parent(node).children();
        siblings.find(|sibling| sibling.after() == node.id())
    }

    /// Whether nothing receives the value of `node`.
    pub fn is_statement(&self, node: Node<'g>) -> bool {
        let parent = self.parent(node);
        if node.role() != Role::Child || !matches!(parent.kind(), Kind::Block | Kind::File) {
            return false;
        }
        if self.family != Family::Script {
            return true;
        }
        // The markup of a component and the body of `() => x` are lowered as statements, but their
        // values are used.
        let is_markup = parent.is(Kind::File) && self.is_embedded;
        let is_arrow_body = self.parent(parent).is(Kind::Lambda) && !parent.text().starts_with('{');
        !is_markup && !is_arrow_body
    }

    /// Whether `node` is the block that a `try` guards.
    pub fn is_try_body(&self, node: Node<'g>) -> bool {
        node.role() == Role::Body && self.parent(node).is(Kind::Try)
    }

    /// Whether `variable` holds a resource that the language closes, as in `try (…)` or `using`.
    pub fn is_managed_resource(&self, variable: Node<'g>) -> bool {
        // The resources of a `try` are lowered to variables before it, in a block of its extent.
        let block = self.parent(variable);
        let heads_try = self
            .following(variable)
            .any(|sibling| sibling.is(Kind::Try) && sibling.span().contains(variable.span()));
        let starts_with_using = |node: Node| {
            let mut keywords = node.text().split_whitespace().take(2);
            keywords.any(|keyword| keyword == "using")
        };
        heads_try || starts_with_using(variable) || starts_with_using(block)
    }

    fn bound(&self, name: Node) -> Option<Bound> {
        self.unit.body.scopes.get(name.id())
    }

    /// The node that declares the variable `name`: a parameter, an import, a loop and so on.
    pub fn declarer(&self, name: Node) -> Option<Node<'g>> {
        Some(self.root.at(self.bound(name)?.declarer))
    }

    /// Whether the variable `name` is declared by a node of `kind`.
    pub fn is_declared_by(&self, name: Node, kind: Kind) -> bool {
        self.declarer(name)
            .is_some_and(|declarer| declarer.is(kind))
    }

    /// The node in which the variable `name` can be seen.
    pub fn scope(&self, name: Node) -> Option<Node<'g>> {
        Some(self.root.at(self.bound(name)?.scope))
    }

    /// Whether the variable `name` is declared in `function`, or in anything inside it.
    pub fn is_local_to(&self, name: Node, function: Node) -> bool {
        self.scope(name).is_some_and(|scope| function.holds(scope))
    }

    pub fn is_reassigned(&self, name: Node) -> bool {
        self.bound(name).is_some_and(|bound| bound.is_reassigned)
    }

    /// The occurrences of the variable `name`, but for its first binding.
    pub fn uses(&self, name: Node) -> impl DoubleEndedIterator<Item = Node<'g>> + Clone {
        let by_binding = self.uses.get_or_init(|| {
            let mut uses: FxHashMap<NodeId, Vec<NodeId>> = FxHashMap::default();
            for node in self.root.walk() {
                if let Some(bound) = self.bound(node)
                    && bound.binding != node.id()
                {
                    uses.entry(bound.binding).or_default().push(node.id());
                }
            }
            uses
        });
        let ids = self
            .bound(name)
            .and_then(|bound| by_binding.get(&bound.binding));
        ids.into_iter().flatten().map(|id| self.root.at(*id))
    }

    /// The value of a variable that is assigned once, or else the node itself.
    pub fn value_of(&self, node: Node<'g>) -> Node<'g> {
        if node.is(Kind::Name)
            && !self.is_reassigned(node)
            && let Some(declarer) = self.declarer(node)
            && declarer.is(Kind::Var)
            && declarer.binding().is_some()
            && let Some(value) = declarer.value()
        {
            return value;
        }
        node
    }

    /// The call of a method on `receiver`, if that is what the code does with it.
    pub fn call_on(&self, receiver: Node<'g>) -> Option<Node<'g>> {
        let member = self.parent(receiver).of(Kind::Member)?;
        (member.role() == Role::Callee).then(|| self.parent(member))
    }

    pub fn members(&self, class: Symbol) -> Rc<Members> {
        self.members
            .borrow_mut()
            .entry(class)
            .or_insert_with(|| Members::of(self.repo, class).into())
            .clone()
    }

    /// Whether a comment starts in `span`.
    pub fn has_comment(&self, span: Span) -> bool {
        let comments = self.unit.body.comments();
        let first = comments.partition_point(|comment| comment.start < span.start);
        comments
            .get(first)
            .is_some_and(|comment| comment.start < span.end)
    }

    pub fn line(&self, node: Node) -> u32 {
        self.unit.line(node.span())
    }

    pub fn anchor(&self, node: Node) -> Anchor {
        Anchor::line(&self.unit.path, self.line(node))
    }

    /// A diagnostic at `node`, at the usual severity of its rule.
    pub fn report(
        &self,
        node: Node,
        title: impl Into<String>,
        impact: impl Into<String>,
        fix: impl Into<String>,
    ) -> Diagnostic {
        Diagnostic::bug(self.anchor(node), title, impact, fix)
    }

    /// The start of `node` as a code span.
    pub fn show(&self, node: Node) -> String {
        code(self.unit.brief(node.span(), MAX_SHOWN))
    }

    /// What `call` calls, as a code span.
    pub fn show_callee(&self, call: Node) -> String {
        let callee = call.get(Role::Callee).unwrap_or(call);
        match callee.get(Role::Name) {
            Some(method) if callee.text().len() > MAX_SHOWN_CALLEE => self.show(method),
            _ => self.show(callee),
        }
    }
}
