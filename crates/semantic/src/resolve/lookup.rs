//! Resolves a name to a declaration of the repository, or to the full name of something external.

use coderec_source::path;
use coderec_syntax::{DeclId, DeclKind, Family, Import, Item, ItemForm, Space};

use super::{Scope, Search, Symbol, Target};
use crate::{FileId, Graph};

/// An external name is followed through at most this many files that re-export it.
const MAX_REEXPORTS: u8 = 5;

/// What a name refers to.
#[derive(Clone, Debug, PartialEq)]
pub enum Resolution {
    /// Something in the repository.
    Own(Target),
    /// The package and the names within it, joined by dots. A name that no import explains stays as
    /// it is written.
    External(String),
    Nothing,
}

/// Looks up names. It caches its answers, so reuse one for many lookups.
pub struct Lookup<'g>(Search<'g>);

impl<'g> Lookup<'g> {
    pub fn new(graph: &'g Graph) -> Self {
        Self(Search::new(&graph.names, &graph.project))
    }

    /// Resolves a name that no local variable binds. It is written on `line` of `file`, inside the
    /// declaration `inner`.
    pub fn name(
        &mut self,
        file: FileId,
        inner: Option<DeclId>,
        line: u32,
        name: &str,
        space: Space,
    ) -> Resolution {
        let imports = &self.0.summary(file).imports;
        let binds = |import: &Import| import.items.iter().any(|item| item.local == name);
        // The last import inside a function, above this line, hides those at the top of the file.
        let local = imports
            .iter()
            .rposition(|import| import.is_local && import.line <= line && binds(import));
        let top = imports
            .iter()
            .position(|import| !import.is_local && binds(import));
        // In Rust, a name belongs to the enclosing module, whatever function or type it is written
        // in.
        let summary = self.0.summary(file);
        let is_scope = |id: &DeclId| {
            self.0.family(file) != Family::Rust || summary.decl(*id).kind == DeclKind::Namespace
        };
        let scope = Scope {
            file,
            inner: summary.outward(inner).find(is_scope),
        };
        let local = if self.0.family(file).is_nominal() {
            None
        } else {
            local
        };
        match self.0.path(scope, local, &[name], space) {
            Some((Target::External, _)) => {
                self.external_name(file, local.or(top), name, MAX_REEXPORTS)
            }
            Some((target, _)) => Resolution::Own(target),
            None if local.or(top).is_some() && !self.0.family(file).is_nominal() => {
                Resolution::Nothing
            }
            None => self.external_name(file, top, name, MAX_REEXPORTS),
        }
    }

    /// Returns the external name that `import` binds to `name`. A Go import binds its package's
    /// name implicitly, so without `import` one is guessed from the import paths.
    fn external_name(
        &mut self,
        file: FileId,
        import: Option<usize>,
        name: &str,
        hops_left: u8,
    ) -> Resolution {
        let family = self.0.family(file);
        let imports = &self.0.summary(file).imports;
        let in_go = || {
            let names = |import: &Import| {
                path::name(&source_name(family, import))
                    .split(['-', '.'])
                    .any(|part| part == name)
            };
            imports.iter().position(|import| {
                family == Family::Go
                    && import.items.iter().any(|item| item.local.is_empty())
                    && names(import)
            })
        };
        let Some(index) = import.or_else(in_go) else {
            return Resolution::External(name.to_owned());
        };
        let source = source_name(family, &imports[index]);
        let item = imports[index].items.iter().find(|item| item.local == name);
        match (item, self.0.source(file, index).target()) {
            (
                Some(Item {
                    form: ItemForm::Named,
                    name,
                    ..
                }),
                Some(Target::File(from)),
            ) if !family.is_nominal() => hops_left
                .checked_sub(1)
                .map_or(Resolution::Nothing, |hops_left| {
                    self.reexported(from, name, hops_left)
                }),
            (
                Some(Item {
                    form: ItemForm::Named,
                    name,
                    ..
                }),
                _,
            ) if name != "default" => Resolution::External(format!("{source}.{name}")),
            (
                Some(Item {
                    form: ItemForm::Root,
                    ..
                }),
                _,
            ) => Resolution::External(name.to_owned()),
            _ => Resolution::External(source),
        }
    }

    /// Returns the external name that `file` re-exports as `name`.
    fn reexported(&mut self, file: FileId, name: &str, hops_left: u8) -> Resolution {
        let imports = &self.0.summary(file).imports;
        match imports
            .iter()
            .position(|import| import.items.iter().any(|item| item.local == name))
        {
            Some(import) => self.external_name(file, Some(import), name, hops_left),
            None => Resolution::Nothing,
        }
    }

    /// Resolves a member of a module, a namespace or a type, as seen from `file`.
    pub fn member(&mut self, file: FileId, target: Target, name: &str, space: Space) -> Resolution {
        match (self.0.member(Scope::top(file), target, name, space), target) {
            (Some(Target::External), Target::File(from)) => {
                self.reexported(from, name, MAX_REEXPORTS)
            }
            (Some(Target::External) | None, _) => Resolution::Nothing,
            (Some(found), _) => Resolution::Own(found),
        }
    }

    /// Resolves the module that an import expression, such as `require("x")`, names by `specifier`.
    pub fn module(&self, file: FileId, specifier: &str) -> Resolution {
        let imports = &self.0.summary(file).imports;
        let Some(index) = imports.iter().position(|import| import.source == specifier) else {
            return Resolution::Nothing;
        };
        match self.0.source(file, index).target() {
            Some(Target::External) => {
                Resolution::External(source_name(self.0.family(file), &imports[index]))
            }
            found => found.map_or(Resolution::Nothing, Resolution::Own),
        }
    }

    /// Resolves a dotted path in a string of `file` to a Python module or to a declaration in one.
    pub fn dotted(&mut self, file: FileId, dotted: &str) -> Option<Target> {
        let mut names = dotted.split(['.', ':']);
        let first = self
            .0
            .names
            .python
            .locate(self.0.project, file, names.next()?)
            .ok()?;
        let mut member = |target, name| self.0.member(Scope::top(file), target, name, Space::Value);
        names
            .try_fold(first, &mut member)
            .filter(|target| matches!(target, Target::File(_) | Target::Decl(_)))
    }

    /// Returns the declarations that together make up one type, such as the parts of a partial
    /// class.
    pub fn parts(&self, symbol: Symbol) -> Vec<Symbol> {
        self.0.parts(symbol)
    }
}

/// Returns a package's name as packs write it: without Node's `node:` prefix, and without the major
/// version of a Go module.
fn source_name(family: Family, import: &Import) -> String {
    let is_version = |part: &&str| {
        part.strip_prefix('v')
            .is_some_and(|number| number.parse::<u32>().is_ok())
    };
    match family {
        Family::Go => import
            .source
            .split('/')
            .filter(|part| !is_version(part))
            .collect::<Vec<_>>()
            .join("/"),
        _ => import.source.trim_start_matches("node:").to_owned(),
    }
}
