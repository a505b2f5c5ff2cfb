//! The exports of a language that lists them, which only an import can use.

use coderec_semantic::{FileId, Symbol};
use coderec_syntax::{Decl, Export, Flags, Import, ItemForm, Kind, Node, Role};

use super::{Idle, Search, Usage, Uses};
use crate::liveness::names::is_auto_imported;

const DEFAULT: &str = "default";

impl Search<'_> {
    pub(super) fn export(&self, symbol: Symbol) -> Option<Idle> {
        let project = self.facts.project();
        let decl = symbol.get(project);
        let exports: Vec<&Export> = self
            .summary
            .exports
            .iter()
            .filter(|export| export.local == decl.name)
            .collect();
        let first = exports.first()?;
        if project[symbol.file].is_embedded() || self.is_file_exposed() {
            return None;
        }
        let uses = self.uses_with_twins(symbol);
        // An import that was not resolved may give a default export any name.
        let is_default = exports.iter().any(|export| export.name == DEFAULT);
        let has_unresolved_user = || {
            self.liveness
                .users(symbol.file)
                .iter()
                .any(|user| !self.is_imported_by(*user))
        };
        // In `module.exports = f; f.g = g`, who takes `g` goes through `f`.
        let holds_other_exports = first.name == DEFAULT
            && exports.len() < self.summary.exports.len()
            && self.assigns_whole_module();
        if uses.by_product || (is_default && has_unresolved_user()) || holds_other_exports {
            return None;
        }
        let name = &exports
            .iter()
            .find(|export| export.name != DEFAULT)
            .unwrap_or(first)
            .name;
        if !self.is_read_in_own_file(decl) {
            return uses.into_idle(symbol, name, None);
        }
        uses.by_test.is_none().then(|| Idle {
            symbol,
            name: name.to_string(),
            owner: None,
            usage: Usage::OwnFile,
        })
    }

    /// A type and a value may share a name, and so may the overloads of a function.
    fn uses_with_twins(&self, symbol: Symbol) -> Uses {
        let name = &symbol.get(self.facts.project()).name;
        let is_auto_imported = is_auto_imported(self.facts, symbol.file);
        let mut all = Uses::default();
        for (id, decl) in self.summary.declared() {
            if decl.name != name || decl.parent.is_some() {
                continue;
            }
            let twin = Symbol { decl: id, ..symbol };
            let uses = self.uses(twin, |mention| {
                self.may_take(mention.file, name, is_auto_imported)
            });
            all.by_product |= uses.by_product
                || self.liveness.exposed_symbols.contains(&twin)
                || self.entries.contains_key(&twin);
            all.by_test = all.by_test.or(uses.by_test);
        }
        all
    }

    fn has_default_export(&self) -> bool {
        self.summary
            .exports
            .iter()
            .any(|export| export.name == DEFAULT)
    }

    /// Whether the file assigns to `module.exports`, so that its default export is the module.
    fn assigns_whole_module(&self) -> bool {
        self.has_default_export() && !self.unit.body.text().contains("export ")
    }

    fn is_imported_by(&self, user: FileId) -> bool {
        self.facts
            .graph
            .imports
            .from(user)
            .iter()
            .any(|edge| edge.to == self.unit.id)
    }

    /// Whether `user`, which has the word `name`, may take that export in a way that the resolver
    /// did not follow.
    fn may_take(&self, user: FileId, name: &str, is_auto_imported: bool) -> bool {
        let file = &self.facts.project()[user];
        let leads_here = || self.liveness.users(self.unit.id).contains(&user);
        let Some(summary) = file.summary() else {
            return file.language.is_some() && leads_here();
        };
        if summary.error_line.is_some() || (leads_here() && !self.is_imported_by(user)) {
            return true;
        }
        let mut items = summary.imports.iter().flat_map(|import| &import.items);
        if is_auto_imported && !items.any(|item| item.local == name) {
            return true;
        }
        let edges = self.facts.graph.imports.from(user);
        summary.imports.iter().any(|import| {
            let mut targets = edges
                .iter()
                .filter(|edge| edge.line == import.line)
                .peekable();
            if targets.peek().is_none() {
                return import.items.iter().any(|item| item.name == name)
                    && !self.is_package(user, import);
            }
            targets.any(|edge| edge.to == self.unit.id) && self.takes_whole_module(import)
        })
    }

    /// Whether an import of this file binds the module itself, from which any member may be taken.
    fn takes_whole_module(&self, import: &Import) -> bool {
        let default_is_module = || !self.has_default_export() || self.assigns_whole_module();
        !import.flags.contains(Flags::PUBLIC)
            && import.items.iter().any(|item| {
                item.form != ItemForm::Named || (item.name == DEFAULT && default_is_module())
            })
    }

    /// Whether an import is of a package that is declared or built in.
    fn is_package(&self, file: FileId, import: &Import) -> bool {
        let graph = self.facts.graph;
        let mut unresolved = graph.imports.unresolved.iter();
        if unresolved.any(|lost| lost.file == file && lost.line == import.line) {
            return false;
        }
        let mut packages = graph
            .imports
            .externals_of(file)
            .iter()
            .map(|external| external.package.as_str())
            .filter(|package| import.source.starts_with(package))
            .peekable();
        let is_built_in = packages.peek().is_none();
        let dependencies = &graph.packages.dependencies;
        is_built_in
            || packages.any(|package| {
                dependencies
                    .iter()
                    .any(|dependency| dependency.is_imported_as(package))
            })
    }

    /// Whether a script reads its own declaration, other than to export it or to set a property on
    /// it.
    fn is_read_in_own_file(&self, decl: &Decl) -> bool {
        let body = &self.unit.body;
        let root = body.root();
        let refers_to_it = |node: Node| match node.kind() {
            Kind::Name => {
                node.identifier() == decl.name
                    && body
                        .scopes
                        .get(node.id())
                        .is_none_or(|bound| bound.scope == root.id())
            }
            Kind::Member => {
                node.name() == Some(&decl.name)
                    && node
                        .path()
                        .is_some_and(|path| ["exports", "module", "this"].contains(&path[0]))
            }
            _ => false,
        };
        let only_labels_it = |statement: &Node| match statement.kind() {
            Kind::Export => statement
                .children()
                .all(|part| matches!(part.kind(), Kind::Name | Kind::Key)),
            Kind::Assign => statement
                .get(Role::Target)
                .and_then(Node::path)
                .is_some_and(|path| path.len() > 1 && path[0] == decl.name),
            _ => false,
        };
        root.children()
            .filter(|statement| !only_labels_it(statement))
            .flat_map(Node::walk)
            .any(|node| refers_to_it(node) && !decl.span.contains(node.span()))
    }
}
