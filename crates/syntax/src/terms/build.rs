//! Stores terms, and finds the sites that need them.

use coderec_source::text::Lines;
use rustc_hash::FxHashMap;

use super::mentions::Position;
use super::variables::Event;
use super::{Access, List, Site, SiteKind, Term, TermId, Terms, Word};
use crate::{Decl, DeclId, DeclKind, Family, Flags, Kind, Name, Node, NodeId, Role, Scopes, Tag};

/// How many terms may wait on each other. A longer chain of variables has no known type.
const MAX_DEPTH: u32 = 300;

pub(super) struct Builder<'t, 's> {
    pub family: Family,
    pub scopes: &'s Scopes,
    pub imports: &'s FxHashMap<NodeId, u32>,
    pub decls: &'s [Decl],
    pub decl_of: FxHashMap<NodeId, DeclId>,
    /// For each variable that is assigned or tested again, the places where its type changes.
    pub events: FxHashMap<NodeId, Vec<Event<'t>>>,
    pub generic_of: FxHashMap<NodeId, u32>,
    pub out: Terms,
    parents: Vec<NodeId>,
    /// By node. One whose term is being built has none yet.
    known: Vec<Option<TermId>>,
    ids: FxHashMap<Term, TermId>,
    lists: FxHashMap<Vec<TermId>, List>,
    words: FxHashMap<Name, Word>,
    depth: u32,
}

impl Terms {
    /// Builds the terms of a file, and gives each of its declarations its own.
    pub(crate) fn of(
        root: Node,
        family: Family,
        scopes: &Scopes,
        lines: &Lines,
        imports: &FxHashMap<NodeId, u32>,
        decls: &mut [Decl],
    ) -> Self {
        let mut parents = vec![root.id(); root.after().index()];
        for node in root.walk() {
            node.children()
                .for_each(|child| parents[child.id().index()] = node.id());
        }
        let mut builder = Builder {
            family,
            scopes,
            imports,
            decls,
            decl_of: decls
                .iter()
                .map(|decl| decl.node)
                .zip((0..).map(DeclId))
                .collect(),
            events: FxHashMap::default(),
            generic_of: FxHashMap::default(),
            out: Self {
                terms: vec![Term::Unknown],
                lists: vec![TermId::UNKNOWN],
                ..Self::default()
            },
            known: vec![None; parents.len()],
            parents,
            ids: FxHashMap::default(),
            lists: FxHashMap::default(),
            words: FxHashMap::default(),
            depth: 0,
        };
        builder.find_events(root);
        builder.sites(root, lines, None, false);
        let own: Vec<TermId> = builder
            .decls
            .iter()
            .map(|decl| builder.declared(root.at(decl.node)))
            .collect();
        builder.mentions(root, lines, Position::default());
        let mut terms = builder.out;
        for (decl, term) in decls.iter_mut().zip(own) {
            decl.term = term;
        }
        terms.terms.shrink_to_fit();
        terms.sites.shrink_to_fit();
        terms.mentions.shrink_to_fit();
        terms
    }
}

impl<'t> Builder<'t, '_> {
    pub fn add(&mut self, term: Term) -> TermId {
        let is_unknown = match term {
            Term::Static(of)
            | Term::Item(of)
            | Term::Key(of)
            | Term::Unwrapped(of)
            | Term::Entered(of) => of,
            Term::Part(of, _) | Term::Index(of) | Term::Input(of, _) | Term::Output(of) => of,
            Term::Instance { of, .. }
            | Term::Call { callee: of, .. }
            | Term::Expected { callee: of, .. } => of,
            _ => TermId(1),
        } == TermId::UNKNOWN;
        if is_unknown {
            return TermId::UNKNOWN;
        }
        *self.ids.entry(term).or_insert_with(|| {
            self.out.terms.push(term);
            TermId(self.out.terms.len() as u32 - 1)
        })
    }

    pub fn list(&mut self, terms: Vec<TermId>) -> List {
        if terms.is_empty() {
            return List::EMPTY;
        }
        *self.lists.entry(terms).or_insert_with_key(|terms| {
            let at = self.out.lists.len() as u32;
            self.out.lists.push(TermId(terms.len() as u32));
            self.out.lists.extend(terms);
            List(at)
        })
    }

    /// The list of the terms that `term` gives for each of `nodes`.
    pub fn each(
        &mut self,
        nodes: impl Iterator<Item = Node<'t>>,
        mut term: impl FnMut(&mut Self, Node<'t>) -> TermId,
    ) -> List {
        let terms = nodes.map(|node| term(self, node)).collect();
        self.list(terms)
    }

    pub fn word(&mut self, text: &str) -> Word {
        if let Some(word) = self.words.get(text) {
            return *word;
        }
        let word = Word(self.out.words.len() as u32);
        self.out.words.push(text.into());
        self.words.insert(text.into(), word);
        word
    }

    /// One of `terms`.
    pub fn union(&mut self, mut terms: Vec<TermId>) -> TermId {
        terms.sort_unstable();
        terms.dedup();
        terms.retain(|term| !matches!(self.out.get(*term), Term::Built(super::Shape::Null, _)));
        match terms[..] {
            [] => TermId::UNKNOWN,
            [only] => only,
            _ => {
                let list = self.list(terms);
                self.add(Term::Union(list))
            }
        }
    }

    /// Builds the term of a node once. While `build` runs, the same node is unknown, which ends a
    /// cycle.
    pub fn once(&mut self, node: Node, build: impl FnOnce(&mut Self) -> TermId) -> TermId {
        let at = node.id().index();
        if let Some(term) = self.known[at].or((self.depth >= MAX_DEPTH).then_some(TermId::UNKNOWN))
        {
            return term;
        }
        self.known[at] = Some(TermId::UNKNOWN);
        self.depth += 1;
        let term = build(self);
        self.depth -= 1;
        self.known[at] = Some(term);
        term
    }

    pub fn parent(&self, node: Node<'t>) -> Option<Node<'t>> {
        (node.id().index() > 0).then(|| node.at(self.parents[node.id().index()]))
    }

    /// The nodes around `node`, the innermost first.
    pub fn around(&self, node: Node<'t>) -> impl Iterator<Item = Node<'t>> {
        std::iter::successors(self.parent(node), |node| self.parent(*node))
    }

    /// The declaration that `node` makes.
    pub fn decl_at(&self, node: Node) -> Option<DeclId> {
        let own = match node.kind() {
            Kind::Var => node.get(Role::Target)?,
            Kind::Pair => node.get(Role::Name)?,
            Kind::Function
            | Kind::Class
            | Kind::Impl
            | Kind::Namespace
            | Kind::Field
            | Kind::Export => node,
            Kind::Alias | Kind::Variant | Kind::MacroDef | Kind::Assign => node,
            _ => return None,
        };
        self.decl_of.get(&own.id()).copied()
    }

    /// The same, unless that is a namespace, to which no code belongs.
    pub fn caller_at(&self, node: Node) -> Option<DeclId> {
        self.decl_at(node)
            .filter(|id| self.decls[id.0 as usize].kind != DeclKind::Namespace)
    }

    fn sites(&mut self, node: Node<'t>, lines: &Lines, caller: Option<DeclId>, is_test: bool) {
        let is_applied = matches!(self.family, Family::Script | Family::Python);
        if node.kind() == Kind::Decorator && !is_applied {
            return;
        }
        let is_test = is_test || node.has(Flags::TEST);
        let inner = self.caller_at(node).or(caller);
        for child in node.children() {
            self.sites(child, lines, inner, is_test);
        }
        let (kind, callee) = match node.kind() {
            Kind::Call | Kind::New | Kind::Macro | Kind::Element => {
                (SiteKind::Call, node.get(Role::Callee))
            }
            Kind::Decorator => (
                SiteKind::Call,
                node.get(Role::Value).filter(|it| it.kind() != Kind::Call),
            ),
            Kind::Name if self.is_bare_call(node) => (SiteKind::Call, Some(node)),
            Kind::Name | Kind::Member if self.is_passed_on(node) => (SiteKind::Value, Some(node)),
            _ => return,
        };
        if callee.is_some_and(|callee| matches!(callee.kind(), Kind::Key | Kind::Lambda))
            || callee.is_none() && node.kind() != Kind::New
        {
            return;
        }
        let term = match callee {
            Some(callee) if kind == SiteKind::Value => self.value(callee),
            _ => self.callee(node),
        };
        let is_named = matches!(
            self.out.get(term),
            Term::Decl(_) | Term::Free { .. } | Term::Imported { .. } | Term::Member { .. }
        );
        let is_variable = |callee: Node| {
            self.scopes.get(callee.id()).is_some_and(|it| {
                matches!(
                    callee.at(it.declarer).kind(),
                    Kind::Var | Kind::Param | Kind::Loop
                )
            })
        };
        if kind == SiteKind::Value
            && (!is_named
                || is_variable(node)
                    && !matches!(self.out.get(term), Term::Decl(_) | Term::Free { .. }))
        {
            return;
        }
        let is_open = |callee: Node<'t>| {
            let bound = self.scopes.get(callee.id()).filter(|_| {
                is_variable(callee)
                    && !matches!(self.out.get(term), Term::Decl(_) | Term::Member { .. })
            });
            bound.is_some_and(|it| it.is_reassigned || callee.at(it.declarer).kind() == Kind::Param)
                || matches!(self.out.get(term), Term::Union(_))
        };
        let is_indirect =
            kind == SiteKind::Call && self.family != Family::Kotlin && callee.is_some_and(is_open);
        let kind = if is_indirect {
            SiteKind::Indirect
        } else {
            kind
        };
        let named = callee.map(|it| {
            if it.tag() == Tag::Apply {
                it.children().next().unwrap_or(it)
            } else {
                it
            }
        });
        let named = named.map(|it| {
            it.get(Role::Name)
                .filter(|_| it.kind() == Kind::Member)
                .unwrap_or(it)
        });
        let is_word = |it: &Node| matches!(it.kind(), Kind::Name | Kind::Key);
        let name = self.word(named.filter(is_word).map_or("", Node::identifier));
        let args = if self.family.has_overloads() {
            self.arguments(node)
        } else {
            List::EMPTY
        };
        let line = lines.line_of(
            named
                .filter(|it| node.span().contains(it.span()))
                .unwrap_or(node)
                .span()
                .start as usize,
        );
        self.out.sites.push(Site {
            kind,
            callee: term,
            name,
            args,
            caller,
            node: node.id(),
            line,
            is_test,
        });
    }

    /// In Ruby, a name that is no variable is a call.
    pub fn is_bare_call(&self, name: Node) -> bool {
        self.family == Family::Ruby
            && !matches!(name.role(), Role::Callee | Role::Target)
            && name
                .text()
                .starts_with(|c: char| c.is_lowercase() || c == '_')
            && self.scopes.get(name.id()).is_none()
    }

    fn is_passed_on(&self, node: Node<'t>) -> bool {
        let Some(parent) = self.parent(node) else {
            return false;
        };
        match (parent.kind(), node.role()) {
            // These pass a function only by a syntax of its own.
            _ if matches!(
                self.family,
                Family::Java | Family::Kotlin | Family::Php | Family::Elixir | Family::Ruby
            ) =>
            {
                (parent.kind(), parent.tag()) == (Kind::Unary, Tag::Ref)
            }
            (Kind::Call | Kind::New, Role::Arg)
            | (Kind::List, Role::Child)
            | (Kind::Record, Role::Child) => true,
            (
                Kind::Pair | Kind::Var | Kind::Assign | Kind::Return | Kind::Field | Kind::Param,
                Role::Value,
            ) => true,
            (Kind::Unary, Role::Value) => parent.tag() == Tag::Ref,
            (Kind::If, Role::Then | Role::Else) | (Kind::Block, Role::Value) => true,
            (Kind::Binary, _) => matches!(parent.tag(), Tag::Or | Tag::Coalesce),
            _ => false,
        }
    }

    /// What a call, a construction, an element or a decorator calls.
    pub fn callee(&mut self, call: Node<'t>) -> TermId {
        let own = (call.kind() == Kind::Name).then_some(call);
        let Some(mut callee) = call.get(Role::Callee).or(call.get(Role::Value)).or(own) else {
            let wanted = self.expected(call);
            return self.add(Term::Static(wanted));
        };
        if callee.tag() == Tag::Apply && call.kind() != Kind::New {
            callee = callee.children().next().unwrap_or(callee);
        }
        match (call.kind(), callee.kind()) {
            (Kind::New, Kind::Name | Kind::Member | Kind::Type)
                if self.family != Family::Script =>
            {
                let made = self.type_(callee);
                self.add(Term::Static(made))
            }
            (Kind::Macro, _) => self.path(callee, Access::Macro),
            (_, Kind::This | Kind::Super) => {
                let instance = self.value(callee);
                self.add(Term::Static(instance))
            }
            _ => self.path(callee, Access::Call),
        }
    }
}
