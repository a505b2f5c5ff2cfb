//! What a written name means: a declaration of the repository, or the full name of something
//! outside.

use coderec_source::path;
use coderec_syntax::{DeclId, DeclKind, Family, Import, Item, ItemForm, Space};

use super::{Scope, Search, Symbol, Target};
use crate::{FileId, Graph};

/// A name from outside is followed through this many of the repository's files that pass it on.
const MAX_RELAYS: u8 = 5;

#[derive(Clone, Debug, PartialEq)]
pub enum Resolution {
    Own(Target),
    /// Its package and its names, with `.` between. What no import explains is as it is written.
    External(String),
    Nothing,
}

/// Looks up names. It remembers its answers, so use one for many questions.
pub struct Lookup<'g>(Search<'g>);

impl<'g> Lookup<'g> {
    pub fn new(graph: &'g Graph) -> Self {
        Self(Search::new(&graph.names, &graph.project))
    }

    /// A name that no local variable binds, on `line` of `file` and inside the declaration `inner`.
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
        let local = imports
            .iter()
            .rposition(|it| it.is_local && it.line <= line && binds(it));
        let top = imports.iter().position(|it| !it.is_local && binds(it));
        // Rust's names are those of the module, whatever function or type they stand in.
        let summary = self.0.summary(file);
        let is_scope = |id: &DeclId| {
            self.0.family(file) != Family::Rust || summary.decl(*id).kind == DeclKind::Namespace
        };
        let scope = Scope {
            file,
            inner: summary.outward(inner).find(is_scope),
        };
        let local = local.filter(|_| !self.0.family(file).is_nominal());
        match self.0.path(scope, local, &[name], space) {
            Some((Target::External, _)) => self.imported(file, local.or(top), name, MAX_RELAYS),
            Some((target, _)) => Resolution::Own(target),
            None if local.or(top).is_some() && !self.0.family(file).is_nominal() => {
                Resolution::Nothing
            }
            None => self.imported(file, top, name, MAX_RELAYS),
        }
    }

    /// The outside name that `import`, or else a Go import, gives to `name`.
    fn imported(
        &mut self,
        file: FileId,
        import: Option<usize>,
        name: &str,
        relays: u8,
    ) -> Resolution {
        let family = self.0.family(file);
        let imports = &self.0.summary(file).imports;
        let in_go = || {
            let names = |it: &Import| {
                path::name(&source_name(family, it))
                    .split(['-', '.'])
                    .any(|part| part == name)
            };
            imports.iter().position(|it| {
                family == Family::Go
                    && it.items.iter().any(|item| item.local.is_empty())
                    && names(it)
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
            ) if !family.is_nominal() => {
                relays.checked_sub(1).map_or(Resolution::Nothing, |relays| {
                    self.relayed(from, name, relays)
                })
            }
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

    /// The outside name that `file` passes on as `name`.
    fn relayed(&mut self, file: FileId, name: &str, relays: u8) -> Resolution {
        let imports = &self.0.summary(file).imports;
        match imports
            .iter()
            .position(|it| it.items.iter().any(|item| item.local == name))
        {
            Some(import) => self.imported(file, Some(import), name, relays),
            None => Resolution::Nothing,
        }
    }

    /// A member of a module, a namespace or a type, as seen from `file`.
    pub fn member(&mut self, file: FileId, target: Target, name: &str, space: Space) -> Resolution {
        match (self.0.member(Scope::top(file), target, name, space), target) {
            (Some(Target::External), Target::File(from)) => self.relayed(from, name, MAX_RELAYS),
            (Some(Target::External) | None, _) => Resolution::Nothing,
            (Some(found), _) => Resolution::Own(found),
        }
    }

    /// The module that an import which is an expression names by `specifier`.
    pub fn module(&self, file: FileId, specifier: &str) -> Resolution {
        let imports = &self.0.summary(file).imports;
        let Some(index) = imports.iter().position(|it| it.source == specifier) else {
            return Resolution::Nothing;
        };
        match self.0.source(file, index).target() {
            Some(Target::External) => {
                Resolution::External(source_name(self.0.family(file), &imports[index]))
            }
            found => found.map_or(Resolution::Nothing, Resolution::Own),
        }
    }

    /// The Python module, or the declaration in one, that a dotted path in a string of `file`
    /// names.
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
            .filter(|it| matches!(it, Target::File(_) | Target::Decl(_)))
    }

    /// The declarations that together are one type.
    pub fn parts(&self, symbol: Symbol) -> Vec<Symbol> {
        self.0.parts(symbol)
    }
}

/// A package as packs name it: without Node's `node:`, and without the major version of a Go
/// module.
fn source_name(family: Family, import: &Import) -> String {
    let is_version = |part: &&str| {
        part.strip_prefix('v')
            .is_some_and(|it| it.parse::<u32>().is_ok())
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
