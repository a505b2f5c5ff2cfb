//! One file as a rule sees it: its tree with the way up, its variables with their uses, and what
//! its names mean.

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

use coderec_facts::Unit;
use coderec_packs::KnownKind;
use coderec_semantic::{Lookup, Resolution, Symbol, Target};
use coderec_source::prose::code;
use coderec_source::{Anchor, path};
use coderec_syntax::{Family, Kind, Node, NodeId, Role, Space, Span, Summary};
use rustc_hash::FxHashMap;

use crate::code::Repo;
use crate::code::members::Members;
use crate::code::tree::Syntax;
use crate::diagnostic::Diagnostic;

pub(crate) struct Code<'g> {
    pub repo: &'g Repo<'g>,
    pub unit: &'g Unit,
    pub summary: &'g Summary,
    pub family: Family,
    pub root: Node<'g>,
    parents: OnceCell<Vec<NodeId>>,
    /// By the first binding of each variable, all of its other occurrences in order.
    uses: OnceCell<FxHashMap<NodeId, Vec<NodeId>>>,
    lookup: RefCell<Lookup<'g>>,
    members: RefCell<FxHashMap<Symbol, Rc<Members>>>,
}

impl<'g> Code<'g> {
    pub fn of(repo: &'g Repo<'g>, unit: &'g Unit) -> Option<Self> {
        let root = unit.body.root();
        let summary = repo.project[unit.id].summary()?;
        let lookup = Lookup::new(repo.facts.graph).into();
        let members = RefCell::default();
        Some(Self {
            repo,
            unit,
            summary,
            family: unit.family,
            root,
            parents: OnceCell::new(),
            uses: OnceCell::new(),
            lookup,
            members,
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
    pub fn above(&self, node: Node<'g>) -> impl Iterator<Item = Node<'g>> + Clone {
        std::iter::successors(Some(node), |it| {
            (it.id() != self.root.id()).then(|| self.parent(*it))
        })
        .skip(1)
    }

    /// The same, as far as the function around it.
    pub fn within(&self, node: Node<'g>) -> impl Iterator<Item = Node<'g>> + Clone {
        self.above(node).take_while(|it| !it.is_function())
    }

    pub fn function(&self, node: Node<'g>) -> Option<Node<'g>> {
        self.above(node).find(|it| it.is_function())
    }

    pub fn class(&self, node: Node<'g>) -> Option<Node<'g>> {
        self.above(node).find(|it| it.is(Kind::Class))
    }

    /// The siblings after `node`.
    pub fn following(&self, node: Node<'g>) -> impl Iterator<Item = Node<'g>> + Clone {
        let end = self.parent(node).after();
        std::iter::successors(Some(node), move |it| {
            (it.after() < end).then(|| it.at(it.after()))
        })
        .skip(1)
    }

    pub fn next(&self, node: Node<'g>) -> Option<Node<'g>> {
        self.following(node)
            .next()
            .filter(|it| it.role() == node.role() || self.parent(node).is(Kind::Block))
    }

    /// Whether nothing receives the value of `node`.
    pub fn is_statement(&self, node: Node<'g>) -> bool {
        let parent = self.parent(node);
        matches!(
            (parent.kind(), node.role()),
            (Kind::Block | Kind::File, Role::Child)
        ) && (parent.is(Kind::Block) || self.family != Family::Script || !self.is_embedded())
            && (self.family == Family::Python || !self.is_arrow_body(parent))
    }

    fn is_arrow_body(&self, block: Node<'g>) -> bool {
        self.parent(block).is(Kind::Lambda)
            && self.family == Family::Script
            && !block.text().starts_with('{')
    }

    /// Whether the file is markup with code in it.
    pub fn is_embedded(&self) -> bool {
        matches!(
            path::extension(&self.unit.path),
            "vue" | "svelte" | "erb" | "cshtml" | "razor" | "html" | "astro"
        ) || self.unit.path.ends_with(".blade.php")
    }

    /// The node that declares the variable `name`: a parameter, an import, a loop and so on.
    pub fn declarer(&self, name: Node) -> Option<Node<'g>> {
        Some(self.root.at(self.unit.body.scopes.get(name.id())?.declarer))
    }

    pub fn scope(&self, name: Node) -> Option<Node<'g>> {
        Some(self.root.at(self.unit.body.scopes.get(name.id())?.scope))
    }

    pub fn is_reassigned(&self, name: Node) -> bool {
        self.unit
            .body
            .scopes
            .get(name.id())
            .is_some_and(|it| it.is_reassigned)
    }

    /// The occurrences of the variable `name`, but for its first binding.
    pub fn uses(&self, name: Node) -> impl DoubleEndedIterator<Item = Node<'g>> + Clone {
        let scopes = &self.unit.body.scopes;
        let by_binding = self.uses.get_or_init(|| {
            let mut uses: FxHashMap<NodeId, Vec<NodeId>> = FxHashMap::default();
            for node in self.root.walk() {
                if let Some(bound) = scopes.get(node.id())
                    && bound.binding != node.id()
                {
                    uses.entry(bound.binding).or_default().push(node.id());
                }
            }
            uses
        });
        let all = scopes
            .get(name.id())
            .and_then(|bound| by_binding.get(&bound.binding));
        all.into_iter().flatten().map(|id| self.root.at(*id))
    }

    /// What a variable that is assigned once holds, or else the node itself.
    pub fn held(&self, node: Node<'g>) -> Node<'g> {
        let declarer = node
            .of(Kind::Name)
            .filter(|it| !self.is_reassigned(*it))
            .and_then(|it| self.declarer(it));
        declarer
            .filter(|it| it.is(Kind::Var) && it.binding().is_some())
            .and_then(Syntax::value)
            .unwrap_or(node)
    }

    /// The name of the method that is called on `node`, with the call.
    pub fn method_on(&self, node: Node<'g>) -> Option<(&'g str, Node<'g>)> {
        let member = self
            .parent(node)
            .of(Kind::Member)
            .filter(|it| it.role() == Role::Callee)?;
        Some((member.name()?, self.parent(member)))
    }

    /// What a name or a path of names means.
    pub fn meaning(&self, node: Node<'g>, space: Space) -> Resolution {
        let (Some(path), start) = (node.path(), node.root()) else {
            return Resolution::Nothing;
        };
        let is_local = |it: Node| {
            !it.is(Kind::Import) && self.scope(start).is_some_and(|scope| !scope.is(Kind::File))
        };
        if self.declarer(start).is_some_and(is_local) {
            return Resolution::Nothing;
        }
        let mut lookup = self.lookup.borrow_mut();
        let file = self.unit.id;
        let inner = self
            .summary
            .around(node.span())
            .filter(|_| self.family.is_nominal());
        let first = lookup.name(file, inner, self.line(node), path[0], space);
        path[1..].iter().fold(first, |found, name| match found {
            Resolution::Own(target) => lookup.member(file, target, name, space),
            Resolution::External(outer) => Resolution::External(format!("{outer}.{name}")),
            Resolution::Nothing => Resolution::Nothing,
        })
    }

    /// The full name of what `call` calls, if that comes from outside the repository.
    pub fn outside(&self, call: Node<'g>) -> Option<String> {
        if let Resolution::External(name) = self.meaning(call.get(Role::Callee)?, Space::Value) {
            Some(name)
        } else {
            None
        }
    }

    /// The type of the repository that `name` names.
    pub fn type_named(&self, name: Node<'g>) -> Option<Symbol> {
        let space = if self.family.is_nominal() {
            Space::Type
        } else {
            Space::Value
        };
        let Resolution::Own(Target::Decl(symbol)) = self.meaning(name, space) else {
            return None;
        };
        symbol
            .get(self.repo.project)
            .kind
            .is_type()
            .then_some(symbol)
    }

    /// The function of the repository that `call` runs for certain, with its node.
    pub fn target(&self, call: Node<'g>) -> Option<(Symbol, Node<'g>)> {
        let symbol = self.repo.target(self.unit, call)?;
        let node = self.repo.node(symbol)?;
        let declarer = || {
            self.repo
                .unit(symbol.file)?
                .body
                .scopes
                .get(node.id())
                .filter(|it| !it.is_reassigned)
        };
        let function = if node.is(Kind::Binding) {
            node.at(declarer()?.declarer).value()?
        } else {
            node
        };
        function.is_function().then_some((symbol, function))
    }

    /// The declaration that `node` is.
    pub fn symbol(&self, node: Node) -> Option<Symbol> {
        let mut outward = self.summary.outward(self.summary.around(node.span()));
        outward
            .find(|it| self.summary.decl(*it).node == node.id())
            .map(|decl| Symbol {
                file: self.unit.id,
                decl,
            })
    }

    pub fn members(&self, class: Symbol) -> Rc<Members> {
        self.members
            .borrow_mut()
            .entry(class)
            .or_insert_with(|| Members::of(self.repo, class).into())
            .clone()
    }

    /// Whether a comment stands in `span`.
    pub fn has_comment(&self, span: Span) -> bool {
        let comments = self.unit.body.comments();
        comments
            .get(comments.partition_point(|it| it.start < span.start))
            .is_some_and(|it| it.start < span.end)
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

    /// Whether a pack knows `node`, or what it calls, as one of `kind`.
    ///
    /// The name counts as it is resolved (`os.path.join`) and as it is written (`req.query`), with
    /// the calls and indexes of a chain left out.
    pub fn is_known(&self, kind: KnownKind, node: Node<'g>) -> bool {
        let named = node.get(Role::Callee).unwrap_or(node);
        let Some(last) = named.last_name() else {
            return false;
        };
        let known = &self.repo.known;
        let is_known = |name: &str| known.has(kind, Some(self.family), name);
        let declarer = self.declarer(named.root());
        let is_imported = declarer.is_some_and(|declarer| declarer.is(Kind::Import));
        // Only an import can give a library's function another name.
        if !is_imported && !known.may_end_in(kind, last) {
            return false;
        }
        if let Resolution::External(resolved) = self.meaning(named, Space::Value)
            && is_known(&resolved)
        {
            return true;
        }
        // A variable of the file's own is not the library's function of the same name.
        let is_own_variable = named.is(Kind::Name) && declarer.is_some() && !is_imported;
        !is_own_variable && is_known(&named.written_path())
    }

    /// The start of `node` as a code span.
    pub fn show(&self, node: Node) -> String {
        code(self.unit.brief(node.span(), 60))
    }

    /// What `call` calls, as a code span.
    pub fn show_callee(&self, call: Node) -> String {
        let callee = call.get(Role::Callee).unwrap_or(call);
        self.show(
            callee
                .get(Role::Name)
                .filter(|_| callee.text().len() > 40)
                .unwrap_or(callee),
        )
    }
}
