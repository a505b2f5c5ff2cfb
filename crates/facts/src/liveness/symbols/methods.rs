//! Methods, which any mention of their name may use.

use coderec_semantic::Symbol;
use coderec_source::path;
use coderec_syntax::{CompilationUnit, DeclKind, Kind, Node, Role, Tag};

use super::{Idle, Search};
use crate::liveness::{hooks, language_of};
use crate::words::{Mention, Place};

impl Search<'_> {
    pub(super) fn method(&self, symbol: Symbol) -> Option<Idle> {
        let project = self.facts.project();
        let decl = symbol.get(project);
        let is_plain = decl.kind == DeclKind::Function
            && self.summary.has_body(symbol.decl)
            && self.unit.body.node(decl.node).tag() != Tag::Constructor;
        if !is_plain || self.is_used_in_own_file(decl) || self.is_offered(decl) {
            return None;
        }
        let uses = self.uses(symbol, |mention| {
            mention.place != Place::Import && !self.is_function_of_package(mention, &decl.name)
        });
        if uses.by_product || hooks::is_hook(self.facts, self.unit, decl) {
            return None;
        }
        let owner = self.owner(symbol)?;
        let entry = self.entries.get(&owner).copied();
        if self.liveness.exposed_symbols.contains(&owner)
            || self.has_exposed_methods()
            || hooks::may_be_called(self.facts, self.words, owner, entry, decl)
        {
            return None;
        }
        uses.into_idle(symbol, &decl.name, Some(&owner.get(project).name))
    }

    /// The type whose own method this is. A method that implements a trait has none.
    fn owner(&self, method: Symbol) -> Option<Symbol> {
        let project = self.facts.project();
        let names = &self.facts.graph.names;
        let decl = method.get(project);
        if let Some(parent) = decl.parent {
            let holder = Symbol {
                decl: parent,
                ..method
            };
            match holder.get(project) {
                block if block.kind == DeclKind::Impl && block.bases.is_empty() => {
                    return names.subject(project, holder);
                }
                block if block.kind == DeclKind::Impl => return None,
                _ if !decl.is_attached() => return Some(holder),
                _ => {}
            }
        }
        names.subject(project, method)
    }

    /// Whether whatever loads this file unseen may also call the methods of its classes.
    fn has_exposed_methods(&self) -> bool {
        if !self.is_file_exposed() {
            return false;
        }
        if self.language.lists_exports() {
            return true;
        }
        // Without reflection, a loader can call only what is offered. A file that opens classes is
        // loaded to add to them, and the code that wants its methods names them.
        let mut users = self.liveness.users(self.unit.id).iter();
        self.language.has_reflection
            && !self.language.has_open_classes
            && users.all(|user| !self.facts.project()[*user].is_product())
    }

    /// Whether a file has `name` only as a function of a package, which no method is.
    fn is_function_of_package(&self, mention: &Mention, name: &str) -> bool {
        let imports_packages = language_of(self.facts, mention.file)
            .is_some_and(|language| language.unit == CompilationUnit::Folder);
        if !imports_packages || mention.place != Place::Code {
            return false;
        }
        let summary = self.facts.project()[mention.file].summary();
        let (Some(summary), Some(unit)) = (summary, self.facts.unit(mention.file)) else {
            return false;
        };
        if summary
            .decls
            .iter()
            .any(|decl| decl.name == name && decl.parent.is_some())
        {
            return false;
        }
        let root = unit.body.root();
        let is_package = |receiver: Node| {
            let bound = unit.body.scopes.get(receiver.id());
            bound.is_none_or(|bound| bound.scope == root.id())
                && summary
                    .imports
                    .iter()
                    .any(|import| path::name(&import.source) == receiver.text())
        };
        root.walk()
            .filter(|node| node.kind() == Kind::Member && node.name() == Some(name))
            .all(|member| member.get(Role::Receiver).is_some_and(is_package))
    }
}
