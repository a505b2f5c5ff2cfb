//! Statements.

use super::Go;
use crate::lower::builder::Lower;
use crate::lower::sitter::Syntax;
use crate::{Flags, Kind, Role, Tag};

impl Go<'_> {
    /// Lowers `node` if it is a statement. Returns whether it was.
    pub(super) fn statement(&mut self, node: Syntax) -> bool {
        match node.kind() {
            "empty_statement" => {}
            "block" => self.node(Kind::Block, node, |this| this.children(node)),
            "return_statement" => self.with_children(Kind::Return, Role::Value, node),
            "defer_statement" => self.with_children(Kind::Defer, Role::Value, node),
            "go_statement" => self.with_children(Kind::Spawn, Role::Value, node),
            "break_statement" => self.with_children(Kind::Break, Role::Name, node),
            "continue_statement" => self.with_children(Kind::Continue, Role::Name, node),
            "goto_statement" => self.with_children(Kind::Goto, Role::Name, node),
            "fallthrough_statement" => self.tagged(Kind::Goto, Tag::FallThrough, node, |_| {}),
            "labeled_statement" => self.node(Kind::Labeled, node, |this| {
                this.field(Role::Name, node, "label");
                this.each(Role::Body, node.outside_fields(), Self::lower);
            }),
            "inc_statement" | "dec_statement" => {
                let tag = if node.kind() == "inc_statement" {
                    Tag::Add
                } else {
                    Tag::Subtract
                };
                self.tagged(Kind::Assign, tag, node, |this| {
                    this.role(Role::Target, |this| this.children(node))
                });
            }
            "short_var_declaration" | "assignment_statement" | "receive_statement" => {
                let kind = if node.has_token(":=") {
                    Kind::Var
                } else {
                    Kind::Assign
                };
                let tag = node
                    .field("operator")
                    .map_or(Tag::None, |operator| Tag::of_assignment(operator.kind()));
                self.tagged(kind, tag, node, |this| this.flows_into(node));
            }
            "if_statement" => self.node(Kind::If, node, |this| {
                this.field(Role::Init, node, "initializer");
                this.field(Role::Cond, node, "condition");
                this.field(Role::Then, node, "consequence");
                this.field(Role::Else, node, "alternative");
            }),
            "for_statement" => self.for_(node),
            "expression_switch_statement" => self.switch(Tag::None, node),
            "type_switch_statement" => self.switch(Tag::TypeSwitch, node),
            "select_statement" => self.switch(Tag::Channel, node),
            "expression_case" | "type_case" | "communication_case" | "default_case" => {
                self.node(Kind::Case, node, |this| {
                    this.flag(Flags::DEFAULT.when(node.kind() == "default_case"));
                    this.field(Role::Value, node, "value");
                    this.field(Role::Type, node, "type");
                    this.field(Role::Init, node, "communication");
                    this.each(Role::Body, node.outside_fields(), Self::lower);
                })
            }
            _ => return false,
        }
        true
    }

    /// Adds a node whose children are those of `node`, all in one role.
    pub(super) fn with_children(&mut self, kind: Kind, role: Role, node: Syntax) {
        self.node(kind, node, |this| {
            this.role(role, |this| this.children(node))
        });
    }

    /// Lowers the right side of an assignment, and then the left side that receives it.
    fn flows_into(&mut self, node: Syntax) {
        self.field(Role::Value, node, "right");
        if node.has_token(":=") {
            self.bindings(node.field("left"))
        } else {
            self.field(Role::Target, node, "left")
        }
    }

    fn bindings(&mut self, list: Option<Syntax>) {
        self.each(
            Role::Target,
            list.into_iter().flat_map(Syntax::children),
            |this, name| this.leaf(Kind::Binding, name),
        );
    }

    fn for_(&mut self, node: Syntax) {
        let head = node.outside_fields().next();
        let tag = if head.is_some_and(|head| head.kind() == "range_clause") {
            Tag::Each
        } else {
            Tag::None
        };
        self.tagged(Kind::Loop, tag, node, |this| {
            match head {
                Some(head) if tag == Tag::Each => this.flows_into(head),
                Some(head) if head.kind() == "for_clause" => {
                    this.field(Role::Init, head, "initializer");
                    this.field(Role::Cond, head, "condition");
                    this.field(Role::Step, head, "update");
                }
                _ => this.each(Role::Cond, head, Self::lower),
            }
            this.field(Role::Body, node, "body");
        });
    }

    fn switch(&mut self, tag: Tag, node: Syntax) {
        self.tagged(Kind::Switch, tag, node, |this| {
            // A `select` waits until one of its cases can run.
            this.flag(Flags::DEFAULT.when(tag == Tag::Channel));
            this.field(Role::Init, node, "initializer");
            this.field(Role::Value, node, "value");
            this.bindings(node.field("alias"));
            this.each(Role::Child, node.outside_fields(), Self::lower);
        });
    }
}
