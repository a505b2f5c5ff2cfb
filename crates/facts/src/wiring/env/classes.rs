//! Classes of settings, each of whose fields is read from the environment.

use coderec_packs::{Env, Pick};
use coderec_semantic::Symbol;
use coderec_semantic::value::{Cursor, Item, PartialText, Site, Val};
use coderec_syntax::{DeclKind, Kind, Node, Role};

use super::Read;
use crate::wiring::scan::Scanner;

/// Python's ellipsis, which says that a field has no default.
const NO_DEFAULT: &str = "...";

impl<'g> Scanner<'_, 'g> {
    /// Notes a read for each field of `class`, which is declared at `site`.
    pub fn read_fields(&mut self, rule: &Env, class: Symbol, site: Site<'g>) {
        let Some(summary) = self.world.summary(class.file) else {
            return;
        };
        let at = self.beside(site);
        let prefix = self.variable_prefix(rule, class);
        for (_, field) in summary.members(class.decl) {
            let is_setting = matches!(field.kind, DeclKind::Field | DeclKind::Variable)
                && !field.name.starts_with('_')
                && !rule.except.iter().any(|name| *name == field.name);
            let Some(bound) = site.unit.body.scopes.get(field.node) else {
                continue;
            };
            let declarer = site.unit.site(bound.declarer);
            if !is_setting || declarer.node.get(Role::Type).is_none() {
                continue;
            }
            let name = match alias(rule, declarer) {
                Some(alias) => alias,
                None => prefix.join(&PartialText::new(&field.name)),
            };
            let value = declarer.node.get(Role::Value);
            let default = value.and_then(|value| self.field_default(rule, value, at));
            self.note_read(&Read {
                is_required: default.is_none(),
                default,
                ..Read::new(name.to_uppercase(), declarer)
            });
        }
    }

    /// The prefix that a class gives its variables, or else the nearest of its bases does.
    fn variable_prefix(&mut self, rule: &Env, class: Symbol) -> PartialText {
        let is_option = |node: &Node| {
            let name = node.name().or(node.get(Role::Target).map(Node::text));
            name.is_some() && name == rule.prefix.as_deref()
        };
        for own in self.own_lineage(class) {
            if let Some(site) = self.world.site(own)
                && let Some(option) = site.node.walk().find(is_option)
                && let Some(value) = option.get(Role::Value)
            {
                let at = self.beside(site);
                return self.item(value, at).as_text();
            }
        }
        PartialText::default()
    }

    /// The default that the `value` of a field gives it.
    fn field_default(&mut self, rule: &Env, value: Node<'g>, at: Cursor<'g>) -> Option<Item<'g>> {
        if value.kind() != Kind::Call {
            return (value.text() != NO_DEFAULT).then(|| self.item(value, at));
        }
        let (callee, call) = self.parts(value, at);
        let callee = self.callee(callee, &call, at);
        if !callee.name().is_some_and(|name| rule.call.has(name)) {
            return Some(Item::new(Val::Unknown, at.site(value)));
        }
        let default = call.one(&rule.default)?;
        match default.val {
            _ if default.site.node.text() == NO_DEFAULT => None,
            // What a function makes is not known.
            Val::Function(_) => Some(Item::new(Val::Unknown, default.site)),
            _ => Some(default.clone()),
        }
    }
}

/// The name that the declaration of a field gives its variable.
fn alias(rule: &Env, declarer: Site) -> Option<PartialText> {
    let names_variable = |pair: &Node| {
        let mut picks = rule.name.0.iter();
        pair.kind() == Kind::Pair
            && picks.any(|pick| matches!(pick, Pick::Named(key) if pair.name() == Some(key)))
    };
    let pair = declarer.node.walk().find(names_variable)?;
    Some(PartialText::new(
        &declarer.unit.string(pair.get(Role::Value)?)?,
    ))
}
