//! Statements, definitions and imports.

use ruff_python_ast::{self as ast, Expr, Stmt};
use ruff_text_size::{Ranged, TextRange, TextSize};

use super::Python;
use crate::lower::builder::Lower;
use crate::{Flags, Kind, Role, Span, Tag};

fn visibility(name: &str) -> Flags {
    Flags::PUBLIC.when(!name.starts_with('_'))
}

/// The last name of `a.b.name`.
fn last_name(expression: &Expr) -> &str {
    match expression {
        Expr::Name(it) => it.id.as_str(),
        Expr::Attribute(it) => it.attr.as_str(),
        _ => "",
    }
}

impl Python<'_> {
    /// Statements of which the first may be a docstring.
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
            Stmt::FunctionDef(it) => self.function(it),
            Stmt::ClassDef(it) => self.class(it),
            Stmt::Expr(it) => self.expression(&it.value),
            Stmt::Return(it) => self.wrap(Kind::Return, span, it.value.as_deref()),
            Stmt::Raise(it) => self.node(Kind::Throw, span, |this| {
                this.each(Role::Value, it.exc.as_deref(), Self::expression);
                this.each(Role::Child, it.cause.as_deref(), Self::expression);
            }),
            Stmt::Break(_) => self.leaf(Kind::Break, span),
            Stmt::Continue(_) => self.leaf(Kind::Continue, span),
            Stmt::Assign(it) => self.assignment(span, &it.targets, None, Some(&it.value)),
            Stmt::AnnAssign(it) => {
                self.assignment(
                    span,
                    std::slice::from_ref(&it.target),
                    Some(&it.annotation),
                    it.value.as_deref(),
                );
            }
            Stmt::AugAssign(it) => {
                self.tagged(
                    Kind::Assign,
                    Tag::of_operator(it.op.as_str()),
                    span,
                    |this| {
                        this.value(&it.value);
                        this.each(Role::Target, [&*it.target], |this, target| match target {
                            Expr::Name(name) => this.leaf(Kind::Name, name.range),
                            _ => this.expression(target),
                        });
                    },
                );
                self.listed_exports(&it.target, Some(&it.value));
            }
            Stmt::TypeAlias(it) => self.node(Kind::Alias, span, |this| {
                this.flag(visibility(last_name(&it.name)));
                this.leaf_as(Role::Name, Kind::Binding, it.name.range());
                this.generics(it.type_params.as_deref());
                this.each(Role::Type, [&*it.value], Self::annotation);
            }),
            Stmt::If(it) => self.branch(span, &it.test, &it.body, &it.elif_else_clauses),
            Stmt::For(it) => self.tagged(Kind::Loop, Tag::Each, span, |this| {
                this.flag(Flags::ASYNC.when(it.is_async));
                this.value(&it.iter);
                this.each(Role::Target, [&*it.target], Self::expression);
                this.block(Role::Body, &it.body);
                this.block(Role::Else, &it.orelse);
            }),
            Stmt::While(it) => self.node(Kind::Loop, span, |this| {
                this.each(Role::Cond, [&*it.test], Self::expression);
                this.block(Role::Body, &it.body);
                this.block(Role::Else, &it.orelse);
            }),
            Stmt::With(it) => self.with(it),
            Stmt::Match(it) => self.match_(it),
            Stmt::Try(it) => self.try_(it),
            Stmt::Assert(it) => self.node(Kind::Assert, span, |this| {
                this.each(Role::Cond, [&*it.test], Self::expression);
                this.each(Role::Value, it.msg.as_deref(), Self::expression);
            }),
            Stmt::Import(it) => it.names.iter().for_each(|alias| self.import(alias)),
            Stmt::ImportFrom(it) => self.import_from(it),
            Stmt::Global(ast::StmtGlobal { names, .. })
            | Stmt::Nonlocal(ast::StmtNonlocal { names, .. }) => {
                self.node(Kind::Outer, span, |this| {
                    names
                        .iter()
                        .for_each(|name| this.leaf(Kind::Key, name.range))
                });
            }
            Stmt::Delete(it) => self.node(Kind::Opaque, span, |this| {
                this.each(Role::Child, &it.targets, Self::expression)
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

    /// An `Export` for each string that is given to `__all__`.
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

    fn with(&mut self, it: &ast::StmtWith) {
        self.node(Kind::With, it.range, |this| {
            this.flag(Flags::ASYNC.when(it.is_async));
            this.each(Role::Init, &it.items, |this, item| {
                this.node(Kind::Param, item.range, |this| {
                    this.value(&item.context_expr);
                    this.each(
                        Role::Target,
                        item.optional_vars.as_deref(),
                        Self::expression,
                    );
                });
            });
            this.block(Role::Body, &it.body);
        });
    }

    fn match_(&mut self, it: &ast::StmtMatch) {
        self.tagged(Kind::Switch, Tag::Match, it.range, |this| {
            this.value(&it.subject);
            for case in &it.cases {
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

    fn try_(&mut self, it: &ast::StmtTry) {
        self.node(Kind::Try, it.range, |this| {
            this.block(Role::Body, &it.body);
            for ast::ExceptHandler::ExceptHandler(handler) in &it.handlers {
                this.node(Kind::Catch, handler.range, |this| {
                    this.each(Role::Type, handler.type_.as_deref(), Self::expression);
                    this.each(Role::Target, &handler.name, |this, name| {
                        this.leaf(Kind::Binding, name.range)
                    });
                    this.block(Role::Body, &handler.body);
                });
            }
            this.block(Role::Else, &it.orelse);
            this.block(Role::Finally, &it.finalbody);
        });
    }

    /// A definition's span from its keyword on, which is the first word on the line of its name.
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
        self.each(Role::Decorator, decorators, |this, it| {
            this.wrap(Kind::Decorator, it.range, Some(&it.expression))
        });
        self.leaf_as(Role::Name, Kind::Binding, name.range);
        self.generics(generics);
    }

    /// The body of a definition, which starts after the colon that follows `header_end`.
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

    fn function(&mut self, it: &ast::StmtFunctionDef) {
        let decorated = |names: &[&str]| {
            it.decorator_list
                .iter()
                .any(|it| names.contains(&last_name(&it.expression)))
        };
        let tag = if self.in_class && it.name.as_str() == "__init__" {
            Tag::Constructor
        } else if decorated(&["property", "cached_property", "setter"]) {
            Tag::Accessor
        } else {
            Tag::None
        };
        self.tagged(
            Kind::Function,
            tag,
            self.undecorated(it.range, &it.name),
            |this| {
                this.flag(
                    Flags::ASYNC.when(it.is_async)
                        | Flags::STATIC.when(decorated(&["staticmethod", "classmethod"])),
                );
                this.head(&it.decorator_list, &it.name, it.type_params.as_deref());
                this.parameters(
                    &it.parameters,
                    this.in_class && !decorated(&["staticmethod"]),
                );
                this.each(Role::Type, it.returns.as_deref(), Self::annotation);
                let header_end = it
                    .returns
                    .as_ref()
                    .map_or(it.parameters.end(), |returns| returns.end());
                this.suite(header_end, it.end(), &it.body, false);
            },
        );
    }

    fn class(&mut self, it: &ast::StmtClassDef) {
        self.node(Kind::Class, self.undecorated(it.range, &it.name), |this| {
            this.head(&it.decorator_list, &it.name, it.type_params.as_deref());
            if let Some(arguments) = &it.arguments {
                this.each(Role::Base, &arguments.args, Self::annotation);
                this.each(Role::Arg, &arguments.keywords, Self::keyword);
            }
            let ends = [
                it.arguments.as_ref().map(|it| it.end()),
                it.type_params.as_ref().map(|it| it.end()),
            ];
            this.suite(
                ends.into_iter().flatten().next().unwrap_or(it.name.end()),
                it.end(),
                &it.body,
                true,
            );
        });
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
                        param.as_type_var().and_then(|it| it.bound.as_deref()),
                        Self::annotation,
                    );
                });
            },
        );
    }

    /// With `has_receiver`, the first parameter is the instance or the class.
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

    fn import_from(&mut self, it: &ast::StmtImportFrom) {
        let start = it.start().to_u32()
            + self.text[it.range]
                .find("from")
                .map_or(0, |at| at as u32 + 4);
        let dots = || {
            self.text[start as usize..]
                .bytes()
                .take_while(|byte| b". \t\\\n".contains(byte))
                .count()
        };
        let source = Span::new(
            start,
            it.module
                .as_ref()
                .map_or_else(|| start + dots() as u32, |name| name.end().into()),
        );
        self.node(Kind::Import, it.range, |this| {
            this.leaf_as(Role::Source, Kind::Key, source);
            for alias in &it.names {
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

    /// Lowers `import_module("m")` or `__import__("m")`, and says whether `call` was one.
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
