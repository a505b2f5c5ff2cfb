//! Records each function that has no declaration, with what it is handed to.

use compact_str::format_compact;

use super::build::Builder;
use super::values::MAX_PARTS;
use super::{Closure, Recipient, Word};
use crate::{DeclKind, Family, Kind, Node, Role};

impl<'t> Builder<'t, '_> {
    /// Whether `block` is one that Elixir hands to a macro, as in `test "adds" do … end`.
    pub fn is_macro_block(&self, block: Node) -> bool {
        self.family == Family::Elixir && block.role() == Role::Arg && block.text().starts_with("do")
    }

    pub fn closure(&mut self, lambda: Node<'t>) {
        let Some(parent) = self.parent(lambda) else {
            return;
        };
        // These are the value of a declared function, the accessor of a property, and the markup of
        // a component.
        let is_declared = self.decl_at(parent).is_some_and(|id| {
            matches!(self.decl(id).kind, DeclKind::Function | DeclKind::Field)
                && parent.kind() != Kind::Function
        });
        let is_markup = parent.kind() == Kind::File && lambda.span() == parent.span();
        if is_declared || is_markup {
            return;
        }
        let recipient = self.recipient(lambda, parent).unwrap_or(Recipient::Other);
        self.out.closures.push(Closure {
            nodes: lambda.id()..lambda.after(),
            span: lambda.span(),
            recipient,
        });
    }

    fn recipient(&mut self, lambda: Node<'t>, parent: Node<'t>) -> Option<Recipient> {
        match (parent.kind(), lambda.role()) {
            (Kind::Var | Kind::Assign, Role::Value) => {
                let name = last_name(parent.get(Role::Target)?)?;
                Some(Recipient::Variable(name.span()))
            }
            (Kind::Pair, Role::Value) => Some(Recipient::Key(parent.get(Role::Name)?.span())),
            (Kind::Call | Kind::New, Role::Arg) => {
                let is_label = |argument: &Node| {
                    matches!(argument.kind(), Kind::Str | Kind::Template | Kind::Key)
                };
                let label = parent.all(Role::Arg).take(MAX_PARTS).find(is_label);
                Some(Recipient::Call {
                    span: parent.span(),
                    callee: self.written_callee(parent)?,
                    label: label.map(Node::span),
                })
            }
            _ => None,
        }
    }

    fn written_callee(&mut self, call: Node<'t>) -> Option<Word> {
        let mut callee = call.get(Role::Callee)?;
        // `it.each(rows)("name", …)` is known by `it.each`, and `run<T>(…)` by `run`.
        while matches!(callee.kind(), Kind::Call | Kind::Type) {
            callee = callee.get(Role::Callee)?;
        }
        let name = last_name(callee)?.identifier();
        if callee.kind() != Kind::Member {
            return Some(self.word(name));
        }
        let receiver = callee.get(Role::Receiver).and_then(last_name);
        let receiver = receiver.map_or("", Node::identifier);
        Some(self.word(&format_compact!("{receiver}.{name}")))
    }
}

/// The identifier that a name is, or that a member ends with.
fn last_name(node: Node) -> Option<Node> {
    match node.kind() {
        Kind::Name | Kind::Binding | Kind::Key => Some(node),
        Kind::Member => node.get(Role::Name),
        _ => None,
    }
}
