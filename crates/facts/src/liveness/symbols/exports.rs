//! The exports of TypeScript and JavaScript, which only an import can use.

use crate::Unit;
use coderec_semantic::{FileId, Symbol};
use coderec_source::path;
use coderec_syntax::{Decl, Flags, Import, ItemForm, Kind, Node, Role, Summary};

use super::{Idle, Search, Usage, Uses};
use crate::liveness::mentions::is_auto_imported;
use crate::words::Mention;

impl Search<'_> {
    pub(super) fn export(&self, unit: &Unit, summary: &Summary, symbol: Symbol) -> Option<Idle> {
        let project = self.facts.project();
        let decl = symbol.get(self.facts.project());
        let exports: Vec<_> = summary
            .exports
            .iter()
            .filter(|it| it.local == decl.name)
            .collect();
        let is_component = matches!(path::extension(&unit.path), "vue" | "svelte" | "astro");
        if exports.is_empty() || is_component || self.liveness.exposed.contains(&unit.id) {
            return None;
        }
        // A type and a value may share the name, and so may the overloads of a function.
        let twins = summary
            .declared()
            .filter(|(_, it)| it.name == decl.name && it.parent.is_none())
            .map(|(decl, _)| Symbol { decl, ..symbol });
        let is_wrapped = summary.exports.iter().any(|it| it.name == "default")
            && !unit.body.text().contains("export ");
        let is_auto = is_auto_imported(self.facts, unit.id);
        let may_take = |it: &Mention| {
            let Some(other) = project[it.file].summary() else {
                return project[it.file].language.is_some()
                    && self.liveness.users(unit.id).contains(&it.file);
            };
            let is_on_line = |line| {
                self.facts
                    .graph
                    .imports
                    .from(it.file)
                    .iter()
                    .any(|edge| edge.line == line && edge.to == unit.id)
            };
            // Members that are taken from a whole module, or from an import that was not resolved.
            let takes_whole = other.imports.iter().any(|import| {
                is_on_line(import.line)
                    && !import.flags.contains(Flags::PUBLIC)
                    && import.items.iter().any(|item| {
                        item.form != ItemForm::Named
                            || item.name == "default"
                                && !summary.exports.iter().any(|it| it.name == "default")
                            || item.name == "default" && is_wrapped
                    })
            });
            let is_lost = other.imports.iter().any(|import| {
                import.items.iter().any(|item| item.name == decl.name)
                    && !self
                        .facts
                        .graph
                        .imports
                        .from(it.file)
                        .iter()
                        .any(|edge| edge.line == import.line)
                    && !self.is_package(it.file, import)
            });
            is_auto
                && !other
                    .imports
                    .iter()
                    .flat_map(|it| &it.items)
                    .any(|it| it.local == decl.name)
                || takes_whole
                || is_lost
                || other.error_line.is_some()
                || self.liveness.users(unit.id).contains(&it.file)
                    && !self
                        .facts
                        .graph
                        .imports
                        .from(it.file)
                        .iter()
                        .any(|edge| edge.to == unit.id)
        };
        let mut uses = Uses::default();
        for twin in twins {
            let own = self.uses(twin, may_take);
            uses.by_product |= own.by_product
                || self.liveness.exposed_symbols.contains(&twin)
                || self.registered.contains_key(&twin);
            uses.by_test = uses.by_test.or(own.by_test);
        }
        // An import that was not resolved may give a default export any name.
        let is_linked = |user: &FileId| {
            self.facts
                .graph
                .imports
                .from(*user)
                .iter()
                .any(|it| it.to == unit.id)
        };
        let is_guessed = exports.iter().any(|it| it.name == "default")
            && !self.liveness.users(unit.id).iter().all(is_linked);
        if uses.by_product
            || is_guessed
            || is_wrapped && exports.len() < summary.exports.len() && exports[0].name == "default"
        {
            return None;
        }
        let name = &exports
            .iter()
            .find(|it| it.name != "default")
            .unwrap_or(&exports[0])
            .name;
        if !self.is_read_at_home(unit, decl) {
            return self.verdict(symbol, name, None, uses);
        }
        uses.by_test.is_none().then(|| Idle {
            symbol,
            name: name.to_string(),
            owner: None,
            usage: Usage::OwnFile,
        })
    }

    /// Whether an import is of a package that is declared or built in.
    fn is_package(&self, file: FileId, import: &Import) -> bool {
        let graph = self.facts.graph;
        let mut named = graph
            .imports
            .externals_of(file)
            .iter()
            .filter(|it| import.source.starts_with(it.package.as_str()))
            .peekable();
        let is_lost = graph
            .imports
            .unresolved
            .iter()
            .any(|it| it.file == file && it.line == import.line);
        !is_lost
            && (named.peek().is_none()
                || named.any(|it| {
                    graph
                        .packages
                        .dependencies
                        .iter()
                        .any(|own| own.is_imported_as(&it.package))
                }))
    }

    /// Whether a script reads its own declaration, other than to export it or to set a property on
    /// it.
    fn is_read_at_home(&self, unit: &Unit, decl: &Decl) -> bool {
        let root = unit.body.root();
        let names = |node: Node| match node.kind() {
            Kind::Name => {
                node.identifier() == decl.name
                    && unit
                        .body
                        .scopes
                        .get(node.id())
                        .is_none_or(|it| it.scope == root.id())
            }
            Kind::Member => {
                node.name() == Some(&decl.name)
                    && node
                        .path()
                        .is_some_and(|it| ["exports", "module", "this"].contains(&it[0]))
            }
            _ => false,
        };
        let is_bare_export = |node: Node| {
            node.kind() == Kind::Export
                && node
                    .children()
                    .all(|it| matches!(it.kind(), Kind::Name | Kind::Key))
        };
        let is_label = |node: Node| {
            node.kind() == Kind::Assign
                && node
                    .get(Role::Target)
                    .and_then(|it| it.path())
                    .is_some_and(|it| it[0] == decl.name && it.len() > 1)
        };
        let statements = root
            .children()
            .filter(|it| !is_bare_export(*it) && !is_label(*it));
        statements
            .flat_map(|it| it.walk())
            .any(|it| names(it) && !decl.span.contains(it.span()))
    }
}
