//! Methods, which any mention of their name may use.

use crate::Unit;
use coderec_semantic::Symbol;
use coderec_source::path;
use coderec_syntax::{DeclKind, Family, Kind, Node, Role, Summary, Tag};

use super::{Idle, Search};
use crate::liveness::hooks;
use crate::words::{Mention, Place};

impl Search<'_> {
    pub(super) fn method(&self, unit: &Unit, summary: &Summary, symbol: Symbol) -> Option<Idle> {
        let project = self.facts.project();
        let decl = symbol.get(self.facts.project());
        let is_plain = decl.kind == DeclKind::Function
            && summary.has_body(symbol.decl)
            && unit.body.node(decl.node).tag() != Tag::Constructor;
        if !is_plain
            || unit.family == Family::Elixir
            || self.is_used_at_home(unit, decl)
            || self.is_offered(unit, summary, symbol)
            || hooks::is_hook(unit, decl)
        {
            return None;
        }
        let uses = self.uses(symbol, |it| {
            it.place != Place::Import && !self.is_function_of_package(it, &decl.name)
        });
        if uses.by_product {
            return None;
        }
        let holder = decl.parent.map(|decl| Symbol { decl, ..symbol });
        let is_impl = holder.is_some_and(|it| it.get(project).kind == DeclKind::Impl);
        let owner = if is_impl || decl.is_attached() {
            self.facts
                .graph
                .names
                .subject(project, holder.filter(|_| is_impl).unwrap_or(symbol))?
        } else {
            holder?
        };
        let kind = self.registered.get(&owner).copied();
        let may_be_called = is_impl && !holder?.get(project).bases.is_empty()
            || self.liveness.exposed_symbols.contains(&owner)
            || self.liveness.exposed.contains(&unit.id)
                && (unit.family == Family::Script
                    || self
                        .liveness
                        .users(unit.id)
                        .iter()
                        .all(|it| !project[*it].is_product())
                        && !matches!(unit.family, Family::Ruby | Family::Rust))
            || hooks::may_be_called(self.facts, self.words, owner, kind, decl);
        self.verdict(
            symbol,
            &decl.name,
            Some(owner.get(project).name.to_string()),
            uses,
        )
        .filter(|_| !may_be_called)
    }

    /// Whether a Go file has `name` only as a function of a package, which no method is.
    fn is_function_of_package(&self, mention: &Mention, name: &str) -> bool {
        let file = &self.facts.project()[mention.file];
        let Some((summary, unit)) = file
            .summary()
            .filter(|_| file.family() == Some(Family::Go) && mention.place == Place::Code)
            .and_then(|it| Some((it, self.facts.unit(mention.file)?)))
        else {
            return false;
        };
        let is_package = |it: Node| {
            unit.body
                .scopes
                .get(it.id())
                .is_none_or(|it| it.scope == unit.body.root().id())
                && summary
                    .imports
                    .iter()
                    .any(|import| path::name(&import.source) == it.text())
        };
        let mut members = unit
            .body
            .root()
            .walk()
            .filter(|it| it.kind() == Kind::Member && it.name() == Some(name));
        !summary
            .decls
            .iter()
            .any(|it| it.name == name && it.parent.is_some())
            && members.all(|it| it.get(Role::Receiver).is_some_and(is_package))
    }
}
