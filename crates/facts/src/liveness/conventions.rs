//! Asks the `liveness` tables of the packs that speak a file's language.

use coderec_packs::{Globs, LivenessRules, ModuleShape, Names};
use coderec_semantic::{FileId, Framework, Graph, Lookup, Resolution, Symbol};
use coderec_source::path;
use coderec_syntax::{DeclId, Family, Node, Role, Space};

use crate::Facts;

/// What the packs say of one file.
#[derive(Clone, Copy)]
pub(super) struct Conventions<'g> {
    graph: &'g Graph,
    file: FileId,
}

impl<'g> Conventions<'g> {
    pub fn of(facts: &Facts<'g>, file: FileId) -> Self {
        Self {
            graph: facts.graph,
            file,
        }
    }

    fn path(self) -> &'g str {
        &self.graph.project[self.file].path
    }

    fn family(self) -> Option<Family> {
        self.graph.project[self.file].family()
    }

    /// A pack counts in the whole repository, since a framework calls its hooks on classes from
    /// any package.
    fn frameworks(self) -> impl Iterator<Item = &'g Framework> + Clone {
        let family = self.family();
        self.graph
            .frameworks
            .iter()
            .filter(move |framework| framework.speaks(family))
    }

    pub fn rules(self) -> impl Iterator<Item = &'g LivenessRules> + Clone {
        self.frameworks().map(|framework| &framework.pack.liveness)
    }

    /// Whether the globs under `key` match a name.
    pub fn matches(self, key: fn(&LivenessRules) -> &Globs, name: &str) -> bool {
        self.rules().any(|rules| key(rules).has(name))
    }

    /// The words under `key`, from every pack.
    pub fn list(
        self,
        key: fn(&LivenessRules) -> &Vec<String>,
    ) -> impl Iterator<Item = &'g str> + Clone {
        self.rules().flat_map(key).map(String::as_str)
    }

    pub fn lists(self, key: fn(&LivenessRules) -> &Vec<String>, word: &str) -> bool {
        self.list(key).any(|listed| listed == word)
    }

    /// Whether the globs under `key` match the file.
    pub fn has_path(self, key: fn(&LivenessRules) -> &Globs) -> bool {
        self.frameworks()
            .any(|framework| framework.has_file(key(&framework.pack.liveness), self.path()))
    }

    /// Whether the file lies below one of the folders that are named under `key`.
    pub fn has_folder(self, key: fn(&LivenessRules) -> &Vec<String>) -> bool {
        self.rules().any(|rules| self.is_below(key(rules)))
    }

    fn is_below(self, folders: &[String]) -> bool {
        !folders.is_empty()
            && path::parent(self.path())
                .split('/')
                .any(|name| folders.iter().any(|folder| folder == name))
    }

    /// Whether the file, which offers `exports`, has one of the shapes under `key`.
    pub fn has_shape(self, key: fn(&LivenessRules) -> &Vec<ModuleShape>, exports: &[&str]) -> bool {
        self.frameworks().any(|framework| {
            key(&framework.pack.liveness).iter().any(|shape| {
                let has_export = shape.exports.is_empty()
                    || shape
                        .exports
                        .iter()
                        .any(|name| exports.contains(&name.as_str()));
                has_export
                    && (self.is_below(&shape.folders)
                        || framework.has_file(&shape.files, self.path()))
            })
        })
    }

    /// Whether the names under `key` have what the path `written` means, on `line` and inside the
    /// declaration `inner`.
    pub fn has_resolved(
        self,
        key: fn(&LivenessRules) -> &Names,
        written: &[&str],
        inner: Option<DeclId>,
        line: u32,
    ) -> bool {
        let Some((first, rest)) = written.split_first() else {
            return false;
        };
        let mut name =
            match Lookup::new(self.graph).name(self.file, inner, line, first, Space::Type) {
                Resolution::External(name) => name,
                Resolution::Own(_) | Resolution::Nothing => (*first).to_owned(),
            };
        for part in rest {
            name.push('.');
            name.push_str(part);
        }
        self.rules().any(|rules| key(rules).has(&name))
    }
}

/// The path that a decorator is written with. It is empty if that is no plain path.
pub(super) fn decorator_path(decorator: Node<'_>) -> Vec<&str> {
    let callee = decorator
        .get(Role::Value)
        .map(|value| value.get(Role::Callee).unwrap_or(value));
    callee.and_then(Node::path).unwrap_or_default()
}

/// The last names of the decorators that may hand a declaration to a framework.
pub(crate) fn active_decorators<'g>(facts: &Facts<'g>, symbol: Symbol) -> Vec<&'g str> {
    let Some(unit) = facts.unit(symbol.file) else {
        return Vec::new();
    };
    let decl = symbol.get(facts.project());
    let conventions = Conventions::of(facts, symbol.file);
    let mut names = Vec::new();
    for decorator in unit.body.node(decl.node).all(Role::Decorator) {
        let path = decorator_path(decorator);
        if !conventions.has_resolved(
            |rules| &rules.inert_decorators,
            &path,
            decl.parent,
            decl.line,
        ) {
            names.push(path.last().copied().unwrap_or_default());
        }
    }
    names
}
