//! Expressions, annotations and patterns.

use ruff_python_ast::{self as ast, Expr, Pattern};
use ruff_text_size::{Ranged, TextRange};

use super::Python;
use crate::lower::builder::Lower;
use crate::{Flags, Kind, Role, Tag};

impl Python<'_> {
    pub(super) fn value(&mut self, value: &Expr) {
        self.each(Role::Value, [value], Self::expression);
    }

    /// A node whose only child is its value.
    pub(super) fn wrap(&mut self, kind: Kind, span: TextRange, value: Option<&Expr>) {
        self.node(kind, span, |this| {
            this.each(Role::Value, value, Self::expression)
        });
    }

    fn group<'e>(
        &mut self,
        kind: Kind,
        tag: Tag,
        span: TextRange,
        parts: impl IntoIterator<Item = &'e Expr>,
    ) {
        self.tagged(kind, tag, span, |this| {
            this.each(Role::Child, parts, Self::expression)
        });
    }

    pub(super) fn expression(&mut self, expression: &Expr) {
        let span = expression.range();
        match expression {
            Expr::Name(it) => self.leaf(
                if it.ctx.is_store() {
                    Kind::Binding
                } else {
                    Kind::Name
                },
                span,
            ),
            Expr::Attribute(it) => self.node(Kind::Member, span, |this| {
                this.each(Role::Receiver, [&*it.value], Self::expression);
                this.leaf_as(Role::Name, Kind::Key, it.attr.range);
            }),
            Expr::Subscript(it) => self.node(Kind::Index, span, |this| {
                this.each(Role::Receiver, [&*it.value], Self::expression);
                this.value(&it.slice);
            }),
            Expr::Call(it) => self.call(it),
            Expr::StringLiteral(it) if it.value.is_implicit_concatenated() => {
                self.tagged(Kind::Template, Tag::Fused, span, |this| {
                    for part in it.value.iter() {
                        this.leaf(Kind::Str, part.range);
                    }
                });
            }
            Expr::StringLiteral(_) => self.leaf(Kind::Str, span),
            Expr::BytesLiteral(it) => self.leaf(
                if it.value.is_implicit_concatenated() {
                    Kind::Opaque
                } else {
                    Kind::Str
                },
                span,
            ),
            Expr::FString(it) => self.node(Kind::Template, span, |this| {
                for part in &it.value {
                    match part {
                        ast::FStringPart::Literal(text) => this.leaf(Kind::Str, text.range),
                        ast::FStringPart::FString(text) => {
                            text.elements.iter().for_each(|it| this.interpolated(it))
                        }
                    }
                }
            }),
            Expr::TString(it) => self.node(Kind::Opaque, span, |this| {
                it.value.elements().for_each(|it| this.interpolated(it))
            }),
            Expr::NumberLiteral(_) => self.leaf(Kind::Number, span),
            Expr::BooleanLiteral(_) => self.leaf(Kind::Bool, span),
            Expr::NoneLiteral(_) => self.leaf(Kind::Null, span),
            Expr::List(ast::ExprList { elts, .. }) | Expr::Set(ast::ExprSet { elts, .. }) => {
                self.group(Kind::List, Tag::None, span, elts);
            }
            Expr::Tuple(it) => self.group(Kind::List, Tag::Tuple, span, &it.elts),
            Expr::Dict(it) => self.node(Kind::Map, span, |this| {
                for item in it.items.iter() {
                    this.entry(item.range(), item.key.as_ref(), &item.value);
                }
            }),
            Expr::BoolOp(it) => self.group(
                Kind::Binary,
                Tag::of_operator(it.op.as_str()),
                span,
                &it.values,
            ),
            Expr::BinOp(it) => self.group(
                Kind::Binary,
                Tag::of_operator(it.op.as_str()),
                span,
                [&*it.left, &*it.right],
            ),
            Expr::Compare(it) => {
                let tag = if let [only] = &*it.ops {
                    Tag::of_operator(only.as_str())
                } else {
                    Tag::Operator
                };
                self.group(
                    Kind::Binary,
                    tag,
                    span,
                    std::iter::once(&*it.left).chain(&it.comparators),
                );
            }
            Expr::UnaryOp(it) => {
                self.tagged(Kind::Unary, Tag::of_prefix(it.op.as_str()), span, |this| {
                    this.value(&it.operand)
                })
            }
            Expr::Named(it) => self.tagged(Kind::Var, Tag::Hoisted, span, |this| {
                this.value(&it.value);
                this.each(Role::Target, [&*it.target], Self::expression);
            }),
            Expr::If(it) => self.node(Kind::If, span, |this| {
                this.each(Role::Cond, [&*it.test], Self::expression);
                this.each(Role::Then, [&*it.body], Self::expression);
                this.each(Role::Else, [&*it.orelse], Self::expression);
            }),
            Expr::Lambda(it) => self.node(Kind::Lambda, span, |this| {
                for parameters in it.parameters.iter() {
                    this.parameters(parameters, false);
                }
                this.each(Role::Body, [&*it.body], Self::expression);
            }),
            Expr::ListComp(ast::ExprListComp {
                elt, generators, ..
            })
            | Expr::SetComp(ast::ExprSetComp {
                elt, generators, ..
            })
            | Expr::Generator(ast::ExprGenerator {
                elt, generators, ..
            }) => {
                self.comprehension(span, generators, |this| this.expression(elt));
            }
            Expr::DictComp(it) => self.comprehension(span, &it.generators, |this| {
                this.entry(span, it.key.as_deref(), &it.value)
            }),
            Expr::Await(it) => self.wrap(Kind::Await, span, Some(&it.value)),
            Expr::Yield(it) => self.wrap(Kind::Yield, span, it.value.as_deref()),
            Expr::YieldFrom(it) => self.wrap(Kind::Yield, span, Some(&it.value)),
            Expr::Starred(it) => self.wrap(Kind::Spread, span, Some(&it.value)),
            Expr::Slice(it) => {
                let bounds = [&it.lower, &it.upper, &it.step]
                    .into_iter()
                    .filter_map(|bound| bound.as_deref());
                self.group(Kind::Opaque, Tag::Array, span, bounds);
            }
            Expr::EllipsisLiteral(_) | Expr::IpyEscapeCommand(_) => self.leaf(Kind::Opaque, span),
        }
    }

    fn call(&mut self, call: &ast::ExprCall) {
        if call
            .func
            .as_name_expr()
            .is_some_and(|name| name.id == "super")
        {
            return self.group(Kind::Super, Tag::None, call.range(), &call.arguments.args);
        }
        if !self.import_call(call) {
            self.node(Kind::Call, call.range(), |this| {
                this.each(Role::Callee, [&*call.func], Self::expression);
                this.each(Role::Arg, &call.arguments.args, Self::expression);
                this.each(Role::Arg, &call.arguments.keywords, Self::keyword);
            });
        }
    }

    pub(super) fn keyword(&mut self, keyword: &ast::Keyword) {
        self.node(
            if keyword.arg.is_some() {
                Kind::Pair
            } else {
                Kind::Spread
            },
            keyword.range,
            |this| {
                this.each(Role::Name, &keyword.arg, |this, name| {
                    this.leaf(Kind::Key, name.range)
                });
                this.value(&keyword.value);
            },
        );
    }

    fn entry(&mut self, span: TextRange, key: Option<&Expr>, value: &Expr) {
        self.node(
            if key.is_some() {
                Kind::Pair
            } else {
                Kind::Spread
            },
            span,
            |this| {
                this.each(Role::Name, key, Self::expression);
                this.value(value);
            },
        );
    }

    fn interpolated(&mut self, element: &ast::InterpolatedStringElement) {
        match element {
            ast::InterpolatedStringElement::Literal(it) if it.value.contains(['{', '}']) => {
                self.leaf(Kind::Opaque, it.range)
            }
            ast::InterpolatedStringElement::Literal(it) => self.leaf(Kind::Text, it.range),
            ast::InterpolatedStringElement::Interpolation(it) => {
                if it.format_spec.is_none() && it.debug_text.is_none() && it.conversion.is_none() {
                    return self.expression(&it.expression);
                }
                self.node(Kind::Opaque, it.range, |this| {
                    this.expression(&it.expression);
                    for it in it.format_spec.iter().flat_map(|spec| spec.elements.iter()) {
                        this.interpolated(it);
                    }
                });
            }
        }
    }

    fn comprehension(
        &mut self,
        span: TextRange,
        loops: &[ast::Comprehension],
        result: impl FnOnce(&mut Self),
    ) {
        self.node(Kind::Comprehension, span, |this| {
            for it in loops {
                this.tagged(Kind::Loop, Tag::Each, it.range, |this| {
                    this.flag(Flags::ASYNC.when(it.is_async));
                    this.value(&it.iter);
                    this.each(Role::Target, [&it.target], Self::expression);
                });
                this.each(Role::Cond, &it.ifs, Self::expression);
            }
            this.role(Role::Value, result);
        });
    }

    /// An expression that stands for a type, in the shapes that types have in every language.
    pub(super) fn annotation(&mut self, annotation: &Expr) {
        let span = annotation.range();
        match annotation {
            Expr::Subscript(it) => self.tagged(Kind::Type, Tag::Apply, span, |this| {
                this.each(Role::Callee, [&*it.value], Self::expression);
                let arguments = it
                    .slice
                    .as_tuple_expr()
                    .map_or(std::slice::from_ref(&*it.slice), |tuple| &tuple.elts);
                // Their strings are values, not types in quotes.
                let types = match this.text[it.value.range()].rsplit('.').next() {
                    Some("Literal") => 0,
                    Some("Annotated") => arguments.len().min(1),
                    _ => arguments.len(),
                };
                this.each(Role::TypeArg, &arguments[..types], Self::annotation);
                this.each(Role::Arg, &arguments[types..], Self::expression);
            }),
            Expr::BinOp(it) if it.op == ast::Operator::BitOr => {
                self.tagged(Kind::Type, Tag::Union, span, |this| {
                    this.each(Role::Child, [&*it.left, &*it.right], Self::annotation);
                })
            }
            Expr::List(it) => self.tagged(Kind::Type, Tag::Tuple, span, |this| {
                this.each(Role::Child, &it.elts, Self::annotation)
            }),
            Expr::StringLiteral(it) => {
                let quoted = it
                    .as_single_part_string()
                    .map(|part| ruff_python_parser::parse_string_annotation(self.text, part));
                match quoted {
                    Some(Ok(parsed)) => self.annotation(parsed.expr()),
                    _ => self.expression(annotation),
                }
            }
            _ => self.expression(annotation),
        }
    }

    pub(super) fn pattern(&mut self, pattern: &Pattern) {
        let span = pattern.range();
        let bind = |this: &mut Self, name: &ast::Identifier| this.leaf(Kind::Binding, name.range);
        match pattern {
            Pattern::MatchValue(it) => self.expression(&it.value),
            Pattern::MatchSingleton(it) => self.leaf(
                if it.value == ast::Singleton::None {
                    Kind::Null
                } else {
                    Kind::Bool
                },
                span,
            ),
            Pattern::MatchSequence(it) => self.node(Kind::List, span, |this| {
                this.each(Role::Child, &it.patterns, Self::pattern)
            }),
            Pattern::MatchOr(it) => self.tagged(Kind::Opaque, Tag::Or, span, |this| {
                this.each(Role::Child, &it.patterns, Self::pattern)
            }),
            Pattern::MatchStar(it) => self.node(Kind::Spread, span, |this| {
                this.each(Role::Value, &it.name, bind)
            }),
            Pattern::MatchAs(it) => self.node(Kind::Opaque, span, |this| {
                this.each(Role::Child, it.pattern.as_deref(), Self::pattern);
                this.each(Role::Child, &it.name, bind);
            }),
            Pattern::MatchMapping(it) => self.node(Kind::Map, span, |this| {
                for (key, value) in it.keys.iter().zip(&it.patterns) {
                    this.node(Kind::Pair, key.range().cover(value.range()), |this| {
                        this.each(Role::Name, [key], Self::expression);
                        this.each(Role::Value, [value], Self::pattern);
                    });
                }
                this.each(Role::Child, &it.rest, bind);
            }),
            Pattern::MatchClass(it) => self.node(Kind::Record, span, |this| {
                this.each(Role::Type, [&*it.cls], Self::expression);
                this.each(Role::Child, &it.arguments.patterns, Self::pattern);
                for keyword in &it.arguments.keywords {
                    this.node(Kind::Pair, keyword.range, |this| {
                        this.leaf_as(Role::Name, Kind::Key, keyword.attr.range);
                        this.each(Role::Value, [&keyword.pattern], Self::pattern);
                    });
                }
            }),
        }
    }
}
