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
            Statement::ExpressionStatement(it) => self.expression(&it.expression),
            Statement::BlockStatement(it) => self.visit_block_statement(it),
            Statement::ReturnStatement(it) => self.wrap(Kind::Return, span, it.argument.as_ref()),
            Statement::ThrowStatement(it) => self.wrap(Kind::Throw, span, Some(&it.argument)),
            Statement::BreakStatement(it) => self.jump(Kind::Break, span.into(), it.label.as_ref()),
            Statement::ContinueStatement(it) => {
                self.jump(Kind::Continue, span.into(), it.label.as_ref())
            }
            Statement::LabeledStatement(it) => self.node(Kind::Labeled, span, |this| {
                this.leaf_as(Role::Name, Kind::Key, it.label.span);
                this.body(&it.body);
            }),
            Statement::IfStatement(it) => self.node(Kind::If, span, |this| {
                this.each(Role::Cond, [&it.test], Self::expression);
                this.each(Role::Then, [&it.consequent], Self::statement);
                this.each(Role::Else, &it.alternate, Self::statement);
            }),
            Statement::WhileStatement(it) => self.node(Kind::Loop, span, |this| {
                this.each(Role::Cond, [&it.test], Self::expression);
                this.body(&it.body);
            }),
            Statement::DoWhileStatement(it) => {
                self.tagged(Kind::Loop, Tag::DoWhile, span, |this| {
                    this.body(&it.body);
                    this.each(Role::Cond, [&it.test], Self::expression);
                })
            }
            Statement::ForStatement(it) => self.node(Kind::Loop, span, |this| {
                this.each(Role::Init, &it.init, Self::visit_for_statement_init);
                this.each(Role::Cond, &it.test, Self::expression);
                this.each(Role::Step, &it.update, Self::expression);
                this.body(&it.body);
            }),
            // The keys of an object are not its items, so the operator stays in the tree.
            Statement::ForInStatement(it) => {
                self.for_each(span.into(), &it.left, &it.body, |this| {
                    this.tagged(Kind::Unary, Tag::In, it.right.span(), |this| {
                        this.value(&it.right)
                    });
                })
            }
            Statement::ForOfStatement(it) => {
                self.for_each(span.into(), &it.left, &it.body, |this| {
                    this.flag(Flags::ASYNC.when(it.r#await));
                    this.expression(&it.right);
                })
            }
            Statement::SwitchStatement(it) => self.switch(it),
            Statement::TryStatement(it) => self.try_(it),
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
                ast::ForStatementLeft::VariableDeclaration(it) => {
                    for declarator in it.declarations.iter() {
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

    fn try_(&mut self, it: &ast::TryStatement) {
        self.node(Kind::Try, it.span, |this| {
            this.each(Role::Body, [&*it.block], Self::visit_block_statement);
            if let Some(handler) = &it.handler {
                this.node(Kind::Catch, handler.span, |this| {
                    this.each(Role::Target, &handler.param, |this, param| {
                        this.pattern(&param.pattern)
                    });
                    this.each(Role::Body, [&*handler.body], Self::visit_block_statement);
                });
            }
            this.each(
                Role::Finally,
                it.finalizer.as_deref(),
                Self::visit_block_statement,
            );
        });
    }
}
