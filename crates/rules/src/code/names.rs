//! What the names of a file mean: a declaration of the repository, or something that a pack knows.

use coderec_packs::KnownKind;
use coderec_semantic::{Resolution, Symbol, Target};
use coderec_syntax::{ItemForm, Kind, Node, Role, Space};

use crate::code::Code;
use crate::code::tree::Syntax;

impl<'g> Code<'g> {
    /// What a name or a path of names means. A local variable means nothing.
    pub fn resolve(&self, node: Node<'g>, space: Space) -> Resolution {
        let Some(path) = node.path() else {
            return Resolution::Nothing;
        };
        let start = node.root();
        let is_local = self.scope(start).is_some_and(|scope| !scope.is(Kind::File));
        if is_local && !self.is_declared_by(start, Kind::Import) {
            return Resolution::Nothing;
        }
        let enclosing = if self.family.is_nominal() {
            self.summary.around(node.span())
        } else {
            None
        };
        let file = self.unit.id;
        let mut lookup = self.lookup.borrow_mut();
        let first = lookup.name(file, enclosing, self.line(node), path[0], space);
        path[1..].iter().fold(first, |found, name| match found {
            Resolution::Own(target) => lookup.member(file, target, name, space),
            Resolution::External(outer) => Resolution::External(format!("{outer}.{name}")),
            Resolution::Nothing => Resolution::Nothing,
        })
    }

    /// The type of the repository that `name` names.
    pub fn type_named(&self, name: Node<'g>) -> Option<Symbol> {
        let space = if self.family.is_nominal() {
            Space::Type
        } else {
            Space::Value
        };
        match self.resolve(name, space) {
            Resolution::Own(Target::Decl(symbol))
                if symbol.get(self.repo.project).kind.is_type() =>
            {
                Some(symbol)
            }
            _ => None,
        }
    }

    /// The function of the repository that `call` runs for certain, with its node.
    pub fn target(&self, call: Node<'g>) -> Option<(Symbol, Node<'g>)> {
        let symbol = self.repo.facts.calls.callee(self.unit.id, call.id())?;
        let mut function = self.repo.node(symbol)?;
        if function.is(Kind::Binding) {
            // The function is the value of a variable, as in `const load = () => …`.
            let bound = self
                .repo
                .unit(symbol.file)?
                .body
                .scopes
                .get(function.id())?;
            if bound.is_reassigned {
                return None;
            }
            function = function.at(bound.declarer).value()?;
        }
        function.is_function().then_some((symbol, function))
    }

    /// The declaration that `node` is.
    pub fn symbol(&self, node: Node) -> Option<Symbol> {
        let mut outward = self.summary.outward(self.summary.around(node.span()));
        let decl = outward.find(|decl| self.summary.decl(*decl).node == node.id())?;
        Some(Symbol {
            file: self.unit.id,
            decl,
        })
    }

    /// Whether a pack knows `node`, or what it calls, as one of `kind`.
    ///
    /// The name counts as it is resolved (`os.path.join`) and as it is written (`req.query`), with
    /// the calls and indexes of a chain left out. So a variable that has a module's name counts
    /// too; where that would be a false finding, ask [`Self::resolves_to`].
    pub fn is_known(&self, kind: KnownKind, node: Node<'g>) -> bool {
        let named = node.get(Role::Callee).unwrap_or(node);
        let Some(last) = named.last_name() else {
            return false;
        };
        let declarer = named.of(Kind::Name).and_then(|name| self.declarer(name));
        match declarer {
            // An import can give a library's function any name.
            Some(import) if import.is(Kind::Import) => {}
            // A variable of the file's own is not the library's function of the same name.
            Some(_) => return false,
            None if !self.repo.known.may_end_in(kind, last) => return false,
            None => {}
        }
        self.is_spelled_as(kind, node) || self.resolves_to(kind, node)
    }

    /// Whether `node`, or what it calls, resolves to a library's name of `kind`. It follows
    /// imports and their aliases, and takes no namesake.
    pub fn resolves_to(&self, kind: KnownKind, node: Node<'g>) -> bool {
        let named = node.get(Role::Callee).unwrap_or(node);
        matches!(
            self.resolve(named, Space::Value),
            Resolution::External(resolved) if self.is_known_name(kind, &resolved)
        )
    }

    /// Whether `node`, or what it calls, is written as a name of `kind`, whatever that resolves to.
    pub fn is_spelled_as(&self, kind: KnownKind, node: Node) -> bool {
        self.repo.known.is_spelling(kind, self.family, node)
    }

    /// Whether anything in `node` is written as a name of `kind`.
    pub fn mentions_known(&self, kind: KnownKind, node: Node) -> bool {
        self.repo.known.is_mentioned(kind, self.family, node)
    }

    /// Whether `name` is one of `kind` in this file's language.
    pub fn is_known_name(&self, kind: KnownKind, name: &str) -> bool {
        self.repo.known.has(kind, Some(self.family), name)
    }

    /// Whether the file imports a package of `kind`, or a module below one.
    pub fn imports_known(&self, kind: KnownKind) -> bool {
        self.summary.imports.iter().any(|import| {
            let source = import.source.as_str();
            let ends = source.match_indices(['.', '/']).map(|(at, _)| at);
            ends.chain([source.len()])
                .any(|end| self.is_known_name(kind, &source[..end]))
        })
    }

    /// Whether the file imports exactly this module.
    pub fn imports(&self, module: &str) -> bool {
        self.summary
            .imports
            .iter()
            .any(|import| import.source == module)
    }

    /// Whether an import takes all names of a module, so that any name may come from there.
    pub fn has_star_import(&self) -> bool {
        let mut items = self.summary.imports.iter().flat_map(|import| &import.items);
        items.any(|item| item.form == ItemForm::Glob)
    }
}
