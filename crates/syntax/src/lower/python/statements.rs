//! Statements, definitions and imports.

use ruff_python_ast::{self as ast, Expr, Stmt};
use ruff_text_size::{Ranged, TextRange, TextSize};

use super::Python;
use crate::lower::builder::Lower;
use crate::{Flags, Kind, Role, Span, Tag};

fn visibility(name: &str) -> Flags {
    Flags::PUBLIC.when(!name.starts_with('_'))
}

/// Returns the last name of `a.b.name`.
fn last_name(expression: &Expr) -> &str {
    match expression {
        Expr::Name(name) => name.id.as_str(),
        Expr::Attribute(attribute) => attribute.attr.as_str(),
        _ => "",
    }
}

impl Python<'_> {
    /// Lowers statements of which the first may be a docstring.
    pub(super) fn documented(&mut self, body: &[Stmt]) {
        let doc = body
            .first()
            .and_then(Stmt::as_expr_stmt)
            .filter(|first| first.value.is_string_literal_expr());
        self.each(Role::Doc, doc, |this, doc| this.leaf(Kind::Str, doc.range));
        self.each(
            Role::Child,
            &body[usize::from(doc.is_some())..],
            Self::statement,
        );
    }

    fn block(&mut self, role: Role, body: &[Stmt]) {
        if let (Some(first), Some(last)) = (body.first(), body.last()) {
            let span = first.range().cover(last.range());
            self.role(role, |this| {
                this.node(Kind::Block, span, |this| {
                    this.each(Role::Child, body, Self::statement)
                })
            });
        }
    }

    fn statement(&mut self, statement: &Stmt) {
        let span = statement.range();
        match statement {
            Stmt::FunctionDef(function_def) => self.function(function_def),
            Stmt::ClassDef(class_def) => self.class(class_def),
            Stmt::Expr(expr) => self.expression(&expr.value),
            Stmt::Return(return_node) => {
                self.wrap(Kind::Return, span, return_node.value.as_deref())
            }
            Stmt::Raise(raise) => self.node(Kind::Throw, span, |this| {
                this.each(Role::Value, raise.exc.as_deref(), Self::expression);
                this.each(Role::Child, raise.cause.as_deref(), Self::expression);
            }),
            Stmt::Break(_) => self.leaf(Kind::Break, span),
            Stmt::Continue(_) => self.leaf(Kind::Continue, span),
            Stmt::Assign(assign) => {
                self.assignment(span, &assign.targets, None, Some(&assign.value))
            }
            Stmt::AnnAssign(ann_assign) => {
                self.assignment(
                    span,
                    std::slice::from_ref(&ann_assign.target),
                    Some(&ann_assign.annotation),
                    ann_assign.value.as_deref(),
                );
            }
            Stmt::AugAssign(aug_assign) => {
                self.tagged(
                    Kind::Assign,
                    Tag::of_operator(aug_assign.op.as_str()),
                    span,
                    |this| {
                        this.value(&aug_assign.value);
                        this.each(
                            Role::Target,
                            [&*aug_assign.target],
                            |this, target| match target {
                                Expr::Name(name) => this.leaf(Kind::Name, name.range),
                                _ => this.expression(target),
                            },
                        );
                    },
                );
                self.listed_exports(&aug_assign.target, Some(&aug_assign.value));
            }
            Stmt::TypeAlias(type_alias) => self.node(Kind::Alias, span, |this| {
                this.flag(visibility(last_name(&type_alias.name)));
                this.leaf_as(Role::Name, Kind::Binding, type_alias.name.range());
                this.generics(type_alias.type_params.as_deref());
                this.each(Role::Type, [&*type_alias.value], Self::annotation);
            }),
            Stmt::If(if_node) => self.branch(
                span,
                &if_node.test,
                &if_node.body,
                &if_node.elif_else_clauses,
            ),
            Stmt::For(for_node) => self.tagged(Kind::Loop, Tag::Each, span, |this| {
                this.flag(Flags::ASYNC.when(for_node.is_async));
                this.value(&for_node.iter);
                this.each(Role::Target, [&*for_node.target], Self::expression);
                this.block(Role::Body, &for_node.body);
                this.block(Role::Else, &for_node.orelse);
            }),
            Stmt::While(while_node) => self.node(Kind::Loop, span, |this| {
                this.each(Role::Cond, [&*while_node.test], Self::expression);
                this.block(Role::Body, &while_node.body);
                this.block(Role::Else, &while_node.orelse);
            }),
            Stmt::With(with) => self.with(with),
            Stmt::Match(match_node) => self.match_(match_node),
            Stmt::Try(try_node) => self.try_(try_node),
            Stmt::Assert(assert) => self.node(Kind::Assert, span, |this| {
                this.each(Role::Cond, [&*assert.test], Self::expression);
                this.each(Role::Value, assert.msg.as_deref(), Self::expression);
            }),
            Stmt::Import(import) => {
                for alias in import.names.iter() {
                    self.import(alias);
                }
            }
            Stmt::ImportFrom(import_from) => self.import_from(import_from),
            Stmt::Global(ast::StmtGlobal { names, .. })
            | Stmt::Nonlocal(ast::StmtNonlocal { names, .. }) => {
                self.node(Kind::Outer, span, |this| {
                    for name in names.iter() {
                        this.leaf(Kind::Key, name.range);
                    }
                });
            }
            Stmt::Delete(delete) => self.node(Kind::Opaque, span, |this| {
                this.each(Role::Child, &delete.targets, Self::expression)
            }),
            Stmt::Pass(_) | Stmt::IpyEscapeCommand(_) => self.leaf(Kind::Opaque, span),
        }
    }

    fn assignment(
        &mut self,
        span: TextRange,
        targets: &[Expr],
        annotation: Option<&Expr>,
        value: Option<&Expr>,
    ) {
        let declares = !targets
            .iter()
            .all(|target| target.is_attribute_expr() || target.is_subscript_expr());
        let name = targets.first().map_or("", last_name);
        self.node(
            if declares { Kind::Var } else { Kind::Assign },
            span,
            |this| {
                this.flag(visibility(name).when(declares));
                this.each(Role::Type, annotation, Self::annotation);
                this.each(Role::Value, value, Self::expression);
                this.each(Role::Target, targets, Self::expression);
            },
        );
        for target in targets.iter() {
            self.listed_exports(target, value);
        }
    }

    /// Adds an `Export` for each string that is assigned to `__all__`.
    fn listed_exports(&mut self, target: &Expr, value: Option<&Expr>) {
        let (
            Some(Expr::List(ast::ExprList { elts, .. }) | Expr::Tuple(ast::ExprTuple { elts, .. })),
            "__all__",
        ) = (value, last_name(target))
        else {
            return;
        };
        for name in elts.iter().filter(|name| name.is_string_literal_expr()) {
            self.node(Kind::Export, name.range(), |this| {
                this.leaf_as(Role::Name, Kind::Key, name.range())
            });
        }
    }

    fn branch(
        &mut self,
        span: TextRange,
        test: &Expr,
        body: &[Stmt],
        rest: &[ast::ElifElseClause],
    ) {
        let written = &self.text[test.range()];
        let tag = if written.contains("__name__")
            && written.contains("__main__")
            && written.contains("==")
        {
            Tag::Main
        } else {
            Tag::None
        };
        self.tagged(Kind::If, tag, span, |this| {
            this.flag(Flags::TYPE_ONLY.when(
                written.trim_end_matches(" is True").rsplit('.').next() == Some("TYPE_CHECKING"),
            ));
            this.each(Role::Cond, [test], Self::expression);
            this.block(Role::Then, body);
            match rest {
                [
                    ast::ElifElseClause {
                        test: Some(test),
                        body,
                        range,
                        ..
                    },
                    rest @ ..,
                ] => {
                    this.role(Role::Else, |this| {
                        this.branch(range.cover_offset(span.end()), test, body, rest)
                    });
                }
                [last, ..] => this.block(Role::Else, &last.body),
                [] => {}
            }
        });
    }

    fn with(&mut self, statement: &ast::StmtWith) {
        self.node(Kind::With, statement.range, |this| {
            this.flag(Flags::ASYNC.when(statement.is_async));
            this.each(Role::Init, &statement.items, |this, item| {
                this.node(Kind::Param, item.range, |this| {
                    this.value(&item.context_expr);
                    this.each(
                        Role::Target,
                        item.optional_vars.as_deref(),
                        Self::expression,
                    );
                });
            });
            this.block(Role::Body, &statement.body);
        });
    }

    fn match_(&mut self, statement: &ast::StmtMatch) {
        self.tagged(Kind::Switch, Tag::Match, statement.range, |this| {
            this.value(&statement.subject);
            for case in &statement.cases {
                this.node(Kind::Case, case.range, |this| {
                    this.flag(
                        Flags::DEFAULT.when(case.guard.is_none() && case.pattern.is_irrefutable()),
                    );
                    this.each(Role::Target, [&case.pattern], Self::pattern);
                    this.each(Role::Cond, case.guard.as_deref(), Self::expression);
                    this.block(Role::Body, &case.body);
                });
            }
        });
    }

    fn try_(&mut self, statement: &ast::StmtTry) {
        self.node(Kind::Try, statement.range, |this| {
            this.block(Role::Body, &statement.body);
            for ast::ExceptHandler::ExceptHandler(handler) in &statement.handlers {
                this.node(Kind::Catch, handler.range, |this| {
                    this.each(Role::Type, handler.type_.as_deref(), Self::expression);
                    this.each(Role::Target, &handler.name, |this, name| {
                        this.leaf(Kind::Binding, name.range)
                    });
                    this.block(Role::Body, &handler.body);
                });
            }
            this.block(Role::Else, &statement.orelse);
            this.block(Role::Finally, &statement.finalbody);
        });
    }

    /// Returns a definition's span without its decorators. It starts at the first word on the line
    /// of its name.
    fn undecorated(&self, span: TextRange, name: &ast::Identifier) -> Span {
        let before = &self.text
            [span.start().to_usize()..name.start().to_usize().max(span.start().to_usize())];
        let head = before.rsplit('\n').next().unwrap_or_default().trim_start();
        Span::new(name.start().to_u32() - head.len() as u32, span.end().into())
    }

    fn head(
        &mut self,
        decorators: &[ast::Decorator],
        name: &ast::Identifier,
        generics: Option<&ast::TypeParams>,
    ) {
        self.flag(visibility(name));
        self.each(Role::Decorator, decorators, |this, decorator| {
            this.wrap(
                Kind::Decorator,
                decorator.range,
                Some(&decorator.expression),
            )
        });
        self.leaf_as(Role::Name, Kind::Binding, name.range);
        self.generics(generics);
    }

    /// Adds the body of a definition, which starts after the colon that follows `header_end`.
    fn suite(&mut self, header_end: TextSize, end: TextSize, body: &[Stmt], is_class: bool) {
        let colon = self.text[header_end.to_usize()..]
            .find(':')
            .map_or(0, |at| at as u32 + 1);
        let span = Span::new((header_end.to_u32() + colon).min(end.into()), end.into());
        let outer = std::mem::replace(&mut self.in_class, is_class);
        self.role(Role::Body, |this| {
            this.node(Kind::Block, span, |this| this.documented(body))
        });
        self.in_class = outer;
    }

    fn function(&mut self, function: &ast::StmtFunctionDef) {
        let decorated = |names: &[&str]| {
            function
                .decorator_list
                .iter()
                .any(|decorator| names.contains(&last_name(&decorator.expression)))
        };
        let tag = if self.in_class && function.name.as_str() == "__init__" {
            Tag::Constructor
        } else if decorated(&["property", "cached_property", "setter"]) {
            Tag::Accessor
        } else {
            Tag::None
        };
        self.tagged(
            Kind::Function,
            tag,
            self.undecorated(function.range, &function.name),
            |this| {
                this.flag(
                    Flags::ASYNC.when(function.is_async)
                        | Flags::STATIC.when(decorated(&["staticmethod", "classmethod"])),
                );
                this.head(
                    &function.decorator_list,
                    &function.name,
                    function.type_params.as_deref(),
                );
                this.parameters(
                    &function.parameters,
                    this.in_class && !decorated(&["staticmethod"]),
                );
                this.each(Role::Type, function.returns.as_deref(), Self::annotation);
                let header_end = function
                    .returns
                    .as_ref()
                    .map_or(function.parameters.end(), |returns| returns.end());
                this.suite(header_end, function.end(), &function.body, false);
            },
        );
    }

    fn class(&mut self, class: &ast::StmtClassDef) {
        self.node(
            Kind::Class,
            self.undecorated(class.range, &class.name),
            |this| {
                this.head(
                    &class.decorator_list,
                    &class.name,
                    class.type_params.as_deref(),
                );
                if let Some(arguments) = &class.arguments {
                    this.each(Role::Base, &arguments.args, Self::annotation);
                    this.each(Role::Arg, &arguments.keywords, Self::keyword);
                }
                let ends = [
                    class.arguments.as_ref().map(|arguments| arguments.end()),
                    class.type_params.as_ref().map(|params| params.end()),
                ];
                this.suite(
                    ends.into_iter()
                        .flatten()
                        .next()
                        .unwrap_or(class.name.end()),
                    class.end(),
                    &class.body,
                    true,
                );
            },
        );
    }

    fn generics(&mut self, generics: Option<&ast::TypeParams>) {
        self.each(
            Role::TypeParam,
            generics.into_iter().flat_map(|list| list.iter()),
            |this, param| {
                this.node(Kind::TypeParam, param.range(), |this| {
                    this.leaf_as(Role::Name, Kind::Binding, param.name().range);
                    this.each(
                        Role::Base,
                        param
                            .as_type_var()
                            .and_then(|variable| variable.bound.as_deref()),
                        Self::annotation,
                    );
                });
            },
        );
    }

    /// Adds the parameters. With `has_receiver`, the first is the instance or the class.
    pub(super) fn parameters(&mut self, parameters: &ast::Parameters, has_receiver: bool) {
        for (index, param) in parameters.iter().enumerate() {
            let role = if has_receiver && index == 0 && !param.is_variadic() {
                Role::Receiver
            } else {
                Role::Param
            };
            let tag = if param.is_variadic() {
                Tag::Variadic
            } else {
                Tag::None
            };
            self.role(role, |this| {
                this.tagged(Kind::Param, tag, param.range(), |this| {
                    this.each(Role::Type, param.annotation(), Self::annotation);
                    this.each(Role::Value, param.default(), Self::expression);
                    this.leaf_as(Role::Target, Kind::Binding, param.name().range);
                });
            });
        }
    }

    fn import(&mut self, alias: &ast::Alias) {
        self.node(Kind::Import, alias.range, |this| {
            this.leaf_as(Role::Source, Kind::Key, alias.name.range);
            let first = alias.name.split('.').next().unwrap_or_default();
            let (tag, target) = match &alias.asname {
                Some(name) => (Tag::Whole, name.range),
                None => (
                    Tag::Root,
                    TextRange::at(alias.name.start(), TextSize::of(first)),
                ),
            };
            this.tagged(Kind::ImportItem, tag, alias.range, |this| {
                this.leaf_as(Role::Target, Kind::Binding, target)
            });
        });
    }

    fn import_from(&mut self, import: &ast::StmtImportFrom) {
        let start = import.start().to_u32()
            + self.text[import.range]
                .find("from")
                .map_or(0, |at| at as u32 + "from".len() as u32);
        let dots = || {
            self.text[start as usize..]
                .bytes()
                .take_while(|byte| b". \t\\\n".contains(byte))
                .count()
        };
        let source = Span::new(
            start,
            import
                .module
                .as_ref()
                .map_or_else(|| start + dots() as u32, |name| name.end().into()),
        );
        self.node(Kind::Import, import.range, |this| {
            this.leaf_as(Role::Source, Kind::Key, source);
            for alias in &import.names {
                if alias.name.as_str() == "*" {
                    this.tagged(Kind::ImportItem, Tag::Glob, alias.range, |_| {});
                    continue;
                }
                this.node(Kind::ImportItem, alias.range, |this| {
                    this.leaf_as(Role::Name, Kind::Key, alias.name.range);
                    this.leaf_as(
                        Role::Target,
                        Kind::Binding,
                        alias.asname.as_ref().unwrap_or(&alias.name).range,
                    );
                });
            }
        });
    }

    /// Lowers `call` if it is `import_module("m")` or `__import__("m")`. Returns whether it was.
    pub(super) fn import_call(&mut self, call: &ast::ExprCall) -> bool {
        let [source @ Expr::StringLiteral(_)] = &call.arguments.args[..] else {
            return false;
        };
        let is_import = matches!(last_name(&call.func), "import_module" | "__import__")
            && call.arguments.keywords.is_empty();
        if is_import {
            self.tagged(Kind::Import, Tag::Located, call.range(), |this| {
                this.each(Role::Callee, [&*call.func], Self::expression);
                this.each(Role::Source, [source], Self::expression);
            });
        }
        is_import
    }
}
