//! Expressions and `let`.

use ra_ap_syntax::ast::{self, AstNode};
use ra_ap_syntax::{SyntaxKind as S, SyntaxNode};

use super::items::types;
use super::{Rust, child, has_token, parts};
use crate::lower::builder::Lower;
use crate::{Flags, Kind, Role, Span, Tag};

impl Rust<'_> {
    /// Lowers `node` if it is an expression or a `let`. Returns whether it was.
    pub(super) fn expression(&mut self, node: &SyntaxNode) -> bool {
        let span = self.span(node);
        match node.kind() {
            S::LITERAL => self.literal(node),
            S::MACRO_CALL => self.macro_call(node),
            S::METHOD_CALL_EXPR => self.node(Kind::Call, span, |this| {
                this.role(Role::Callee, |this| this.member(node));
                this.part(Role::TypeArg, node, S::GENERIC_ARG_LIST);
                this.part(Role::Arg, node, S::ARG_LIST);
            }),
            S::FIELD_EXPR => self.member(node),
            S::CALL_EXPR => {
                self.with_roles(Kind::Call, Tag::None, node, &[Role::Callee, Role::Arg])
            }
            S::INDEX_EXPR => {
                self.with_roles(Kind::Index, Tag::None, node, &[Role::Receiver, Role::Value])
            }
            S::CAST_EXPR => {
                self.with_roles(Kind::Cast, Tag::None, node, &[Role::Value, Role::Type])
            }
            S::IF_EXPR => self.with_roles(
                Kind::If,
                Tag::None,
                node,
                &[Role::Cond, Role::Then, Role::Else],
            ),
            S::RETURN_EXPR | S::BECOME_EXPR => {
                self.with_roles(Kind::Return, Tag::None, node, &[Role::Value])
            }
            S::AWAIT_EXPR => self.with_roles(Kind::Await, Tag::None, node, &[Role::Value]),
            S::TRY_EXPR => self.with_roles(Kind::Propagate, Tag::None, node, &[Role::Value]),
            S::REF_EXPR => self.with_roles(Kind::Unary, Tag::Ref, node, &[Role::Value]),
            S::PREFIX_EXPR => self.with_roles(
                Kind::Unary,
                Tag::of_prefix(self.operator(node)),
                node,
                &[Role::Value],
            ),
            S::BIN_EXPR => self.binary(node),
            S::BREAK_EXPR | S::CONTINUE_EXPR => {
                let kind = if node.kind() == S::BREAK_EXPR {
                    Kind::Break
                } else {
                    Kind::Continue
                };
                self.node(kind, span, |this| {
                    this.word(Role::Name, Kind::Key, node, S::LIFETIME);
                    this.each(Role::Value, parts(node), Self::lower);
                });
            }
            S::LET_STMT | S::LET_EXPR => {
                let tag = if node.kind() == S::LET_EXPR {
                    Tag::Test
                } else {
                    Tag::None
                };
                self.tagged(Kind::Var, tag, span, |this| {
                    this.each(Role::Type, types(node), Self::lower);
                    this.each(
                        Role::Value,
                        parts(node).filter(|part| ast::Expr::can_cast(part.kind())),
                        Self::lower,
                    );
                    this.part(Role::Else, node, S::LET_ELSE);
                    this.each(Role::Target, parts(node).take(1), Self::lower);
                });
            }
            S::CLOSURE_EXPR => self.node(Kind::Lambda, span, |this| {
                this.flag(Flags::ASYNC.when(has_token(node, S::ASYNC_KW)));
                this.signature(node);
                this.each(
                    Role::Body,
                    parts(node).filter(|part| ast::Expr::can_cast(part.kind())),
                    Self::lower,
                );
            }),
            S::MATCH_EXPR => self.tagged(Kind::Switch, Tag::Match, span, |this| {
                this.flag(Flags::DEFAULT);
                this.roles(node, &[Role::Value, Role::Child]);
            }),
            S::MATCH_ARM if child(node, S::MATCH_GUARD).is_some() => {
                self.with_roles(
                    Kind::Case,
                    Tag::None,
                    node,
                    &[Role::Target, Role::Cond, Role::Body],
                );
            }
            S::MATCH_ARM => {
                self.with_roles(Kind::Case, Tag::None, node, &[Role::Target, Role::Body])
            }
            S::BLOCK_EXPR | S::LOOP_EXPR | S::WHILE_EXPR | S::FOR_EXPR => {
                match child(node, S::LABEL) {
                    Some(label) => self.node(Kind::Labeled, span, |this| {
                        this.word(Role::Name, Kind::Key, &label, S::LIFETIME);
                        this.role(Role::Body, |this| this.block_or_loop(node));
                    }),
                    None => self.block_or_loop(node),
                }
            }
            _ => return false,
        }
        true
    }

    /// Adds a node whose parts take `roles`, in order.
    fn with_roles(&mut self, kind: Kind, tag: Tag, node: &SyntaxNode, roles: &[Role]) {
        self.tagged(kind, tag, self.span(node), |this| this.roles(node, roles));
    }

    fn roles(&mut self, node: &SyntaxNode, roles: &[Role]) {
        for (part, role) in parts(node).zip(roles) {
            self.role(*role, |this| this.lower(part));
        }
    }

    fn operator(&self, node: &SyntaxNode) -> &str {
        let token = node
            .children_with_tokens()
            .find(|part| part.as_token().is_some() && !part.kind().is_trivia());
        token.map_or("", |token| self.shifted(token.text_range()).of(self.text))
    }

    fn literal(&mut self, node: &SyntaxNode) {
        let kind = match node.last_token().map(|token| token.kind()) {
            Some(S::STRING | S::BYTE_STRING | S::C_STRING | S::CHAR) => Kind::Str,
            Some(S::INT_NUMBER | S::FLOAT_NUMBER) => Kind::Number,
            Some(S::TRUE_KW | S::FALSE_KW) => Kind::Bool,
            _ => Kind::Opaque,
        };
        self.leaf(kind, self.span(node));
    }

    fn member(&mut self, node: &SyntaxNode) {
        let end = child(node, S::NAME_REF)
            .map_or(self.span(node), |name| self.span(&name))
            .end;
        self.node(
            Kind::Member,
            Span::new(self.span(node).start, end),
            |this| {
                this.roles(node, &[Role::Receiver]);
                this.word(Role::Name, Kind::Key, node, S::NAME_REF);
            },
        );
    }

    fn binary(&mut self, node: &SyntaxNode) {
        let operator = self.operator(node);
        if !operator.ends_with('=') || ["==", "!=", "<=", ">="].contains(&operator) {
            return self.with_roles(
                Kind::Binary,
                Tag::of_operator(operator),
                node,
                &[Role::Child; 2],
            );
        }
        self.tagged(
            Kind::Assign,
            Tag::of_assignment(operator),
            self.span(node),
            |this| {
                this.each(Role::Value, parts(node).skip(1), Self::lower);
                this.roles(node, &[Role::Target]);
            },
        );
    }

    fn block_or_loop(&mut self, node: &SyntaxNode) {
        let span = self.span(node);
        match node.kind() {
            S::LOOP_EXPR => self.with_roles(Kind::Loop, Tag::None, node, &[Role::Body]),
            S::WHILE_EXPR => {
                self.with_roles(Kind::Loop, Tag::None, node, &[Role::Cond, Role::Body])
            }
            S::FOR_EXPR => self.tagged(Kind::Loop, Tag::Each, span, |this| {
                this.each(Role::Value, parts(node).nth(1), Self::lower);
                this.roles(node, &[Role::Target]);
                this.each(Role::Body, parts(node).nth(2), Self::lower);
            }),
            // An async block is lowered as a lambda, since a `return` in it ends only the block.
            _ if has_token(node, S::ASYNC_KW) => self.node(Kind::Lambda, span, |this| {
                this.flag(Flags::ASYNC);
                this.role(Role::Body, |this| this.block(node));
            }),
            _ => self.block(node),
        }
    }

    fn block(&mut self, node: &SyntaxNode) {
        self.node(Kind::Block, self.span(node), |this| {
            for statement in child(node, S::STMT_LIST).iter().flat_map(parts) {
                let role = if ast::Expr::can_cast(statement.kind()) {
                    Role::Value
                } else {
                    Role::Child
                };
                this.role(role, |this| this.lower(statement));
            }
        });
    }
}
