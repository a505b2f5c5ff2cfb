//! Statements.

use oxc_ast::ast::{self, Statement};
use oxc_ast_visit::{Visit, walk};
use oxc_span::GetSpan;

use super::Script;
use crate::lower::builder::Lower;
use crate::{Flags, Kind, Role, Span, Tag};

impl Script<'_> {
    pub(super) fn statement(&mut self, statement: &Statement) {
        let span = statement.span();
        match statement {
            Statement::EmptyStatement(_) => {}
            Statement::ExpressionStatement(inner) => self.expression(&inner.expression),
            Statement::BlockStatement(block) => self.visit_block_statement(block),
            Statement::ReturnStatement(return_node) => {
                self.wrap(Kind::Return, span, return_node.argument.as_ref())
            }
            Statement::ThrowStatement(throw) => self.wrap(Kind::Throw, span, Some(&throw.argument)),
            Statement::BreakStatement(break_node) => {
                self.jump(Kind::Break, span.into(), break_node.label.as_ref())
            }
            Statement::ContinueStatement(continue_node) => {
                self.jump(Kind::Continue, span.into(), continue_node.label.as_ref())
            }
            Statement::LabeledStatement(labeled) => self.node(Kind::Labeled, span, |this| {
                this.leaf_as(Role::Name, Kind::Key, labeled.label.span);
                this.body(&labeled.body);
            }),
            Statement::IfStatement(if_node) => self.node(Kind::If, span, |this| {
                this.each(Role::Cond, [&if_node.test], Self::expression);
                this.each(Role::Then, [&if_node.consequent], Self::statement);
                this.each(Role::Else, &if_node.alternate, Self::statement);
            }),
            Statement::WhileStatement(while_node) => self.node(Kind::Loop, span, |this| {
                this.each(Role::Cond, [&while_node.test], Self::expression);
                this.body(&while_node.body);
            }),
            Statement::DoWhileStatement(do_while) => {
                self.tagged(Kind::Loop, Tag::DoWhile, span, |this| {
                    this.body(&do_while.body);
                    this.each(Role::Cond, [&do_while.test], Self::expression);
                })
            }
            Statement::ForStatement(for_node) => self.node(Kind::Loop, span, |this| {
                this.each(Role::Init, &for_node.init, Self::visit_for_statement_init);
                this.each(Role::Cond, &for_node.test, Self::expression);
                this.each(Role::Step, &for_node.update, Self::expression);
                this.body(&for_node.body);
            }),
            // `for ... in` yields keys rather than items, so the operator is kept in the tree.
            Statement::ForInStatement(for_in) => {
                self.for_each(span.into(), &for_in.left, &for_in.body, |this| {
                    this.tagged(Kind::Unary, Tag::In, for_in.right.span(), |this| {
                        this.value(&for_in.right)
                    });
                })
            }
            Statement::ForOfStatement(for_of) => {
                self.for_each(span.into(), &for_of.left, &for_of.body, |this| {
                    this.flag(Flags::ASYNC.when(for_of.r#await));
                    this.expression(&for_of.right);
                })
            }
            Statement::SwitchStatement(switch) => self.switch(switch),
            Statement::TryStatement(try_node) => self.try_(try_node),
            _ => match (
                statement.as_declaration(),
                statement.as_module_declaration(),
            ) {
                (Some(declaration), _) => self.declaration(declaration, Default::default()),
                (_, Some(declaration)) => self.module_declaration(declaration),
                _ => self.node(Kind::Opaque, span, |this| {
                    walk::walk_statement(this, statement)
                }),
            },
        }
    }

    fn body(&mut self, body: &Statement) {
        self.each(Role::Body, [body], Self::statement);
    }

    fn jump(&mut self, kind: Kind, span: Span, label: Option<&ast::LabelIdentifier>) {
        self.node(kind, span, |this| {
            this.each(Role::Name, label, |this, label| {
                this.leaf(Kind::Key, label.span)
            })
        });
    }

    fn for_each(
        &mut self,
        span: Span,
        left: &ast::ForStatementLeft,
        body: &Statement,
        items: impl FnOnce(&mut Self),
    ) {
        self.tagged(Kind::Loop, Tag::Each, span, |this| {
            this.role(Role::Value, items);
            this.role(Role::Target, |this| match left {
                ast::ForStatementLeft::VariableDeclaration(declaration) => {
                    for declarator in declaration.declarations.iter() {
                        this.pattern(&declarator.id);
                    }
                }
                _ => this.visit_for_statement_left(left),
            });
            this.body(body);
        });
    }

    fn switch(&mut self, switch: &ast::SwitchStatement) {
        self.tagged(Kind::Switch, Tag::FallThrough, switch.span, |this| {
            this.value(&switch.discriminant);
            for case in &switch.cases {
                this.node(Kind::Case, case.span, |this| {
                    this.flag(Flags::DEFAULT.when(case.test.is_none()));
                    this.each(Role::Value, &case.test, Self::expression);
                    this.each(Role::Body, &case.consequent, Self::statement);
                });
            }
        });
    }

    fn try_(&mut self, statement: &ast::TryStatement) {
        self.node(Kind::Try, statement.span, |this| {
            this.each(Role::Body, [&*statement.block], Self::visit_block_statement);
            if let Some(handler) = &statement.handler {
                this.node(Kind::Catch, handler.span, |this| {
                    this.each(Role::Target, &handler.param, |this, param| {
                        this.pattern(&param.pattern)
                    });
                    this.each(Role::Body, [&*handler.body], Self::visit_block_statement);
                });
            }
            this.each(
                Role::Finally,
                statement.finalizer.as_deref(),
                Self::visit_block_statement,
            );
        });
    }
}
