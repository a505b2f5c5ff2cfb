//! Stores the terms of a file, each once, and finds the way around its tree.

use coderec_source::text::Lines;
use rustc_hash::FxHashMap;

use super::events::Event;
use super::mentions::Position;
use super::{List, Shape, Term, TermId, Terms, Word};
use crate::{Decl, DeclId, DeclKind, Family, Kind, Name, Node, NodeId, Role, Scopes};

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
    /// The parent of each node.
    parents: Vec<NodeId>,
    /// The term of each node that has been asked for.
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
            for child in node.children() {
                parents[child.id().index()] = node.id();
            }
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
    /// Stores `term`. What is derived from an unknown value is unknown too.
    pub fn add(&mut self, term: Term) -> TermId {
        if let Term::Static(of)
        | Term::Item(of)
        | Term::Key(of)
        | Term::Unwrapped(of)
        | Term::Entered(of)
        | Term::Part(of, _)
        | Term::Index(of)
        | Term::Input(of, _)
        | Term::Output(of)
        | Term::Instance { of, .. }
        | Term::Call { callee: of, .. }
        | Term::Expected { callee: of, .. } = term
            && of == TermId::UNKNOWN
        {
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
            let start = self.out.lists.len() as u32;
            self.out.lists.push(TermId(terms.len() as u32));
            self.out.lists.extend(terms);
            List(start)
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
        terms.retain(|term| !matches!(self.out.get(*term), Term::Built(Shape::Null, _)));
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
        let index = node.id().index();
        if let Some(term) = self.known[index] {
            return term;
        }
        if self.depth >= MAX_DEPTH {
            return TermId::UNKNOWN;
        }
        self.known[index] = Some(TermId::UNKNOWN);
        self.depth += 1;
        let term = build(self);
        self.depth -= 1;
        self.known[index] = Some(term);
        term
    }

    pub fn parent(&self, node: Node<'t>) -> Option<Node<'t>> {
        (node.id().index() > 0).then(|| node.at(self.parents[node.id().index()]))
    }

    /// The nodes around `node`, the innermost first.
    pub fn around(&self, node: Node<'t>) -> impl Iterator<Item = Node<'t>> {
        std::iter::successors(self.parent(node), |node| self.parent(*node))
    }

    pub fn decl(&self, id: DeclId) -> &Decl {
        &self.decls[id.0 as usize]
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
            | Kind::Export
            | Kind::Alias
            | Kind::Variant
            | Kind::MacroDef
            | Kind::Assign => node,
            _ => return None,
        };
        self.decl_of.get(&own.id()).copied()
    }

    /// The same, unless that is a namespace, to which no code belongs.
    pub fn caller_at(&self, node: Node) -> Option<DeclId> {
        self.decl_at(node)
            .filter(|id| self.decl(*id).kind != DeclKind::Namespace)
    }
}
