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

    /// Adds a node whose only child is its value.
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
            Expr::Name(name) => {
                let kind = if name.ctx.is_store() {
                    Kind::Binding
                } else {
                    Kind::Name
                };
                self.leaf(kind, span)
            }
            Expr::Attribute(attribute) => self.node(Kind::Member, span, |this| {
                this.each(Role::Receiver, [&*attribute.value], Self::expression);
                this.leaf_as(Role::Name, Kind::Key, attribute.attr.range);
            }),
            Expr::Subscript(subscript) => self.node(Kind::Index, span, |this| {
                this.each(Role::Receiver, [&*subscript.value], Self::expression);
                this.value(&subscript.slice);
            }),
            Expr::Call(call) => self.call(call),
            Expr::StringLiteral(string_literal)
                if string_literal.value.is_implicit_concatenated() =>
            {
                self.tagged(Kind::Template, Tag::Fused, span, |this| {
                    for part in string_literal.value.iter() {
                        this.leaf(Kind::Str, part.range);
                    }
                });
            }
            Expr::StringLiteral(_) => self.leaf(Kind::Str, span),
            Expr::BytesLiteral(bytes_literal) => {
                let kind = if bytes_literal.value.is_implicit_concatenated() {
                    Kind::Opaque
                } else {
                    Kind::Str
                };
                self.leaf(kind, span)
            }
            Expr::FString(fstring) => self.node(Kind::Template, span, |this| {
                for part in &fstring.value {
                    match part {
                        ast::FStringPart::Literal(text) => this.leaf(Kind::Str, text.range),
                        ast::FStringPart::FString(text) => {
                            for element in text.elements.iter() {
                                this.interpolated(element);
                            }
                        }
                    }
                }
            }),
            Expr::TString(template) => self.node(Kind::Opaque, span, |this| {
                for element in template.value.elements() {
                    this.interpolated(element);
                }
            }),
            Expr::NumberLiteral(_) => self.leaf(Kind::Number, span),
            Expr::BooleanLiteral(_) => self.leaf(Kind::Bool, span),
            Expr::NoneLiteral(_) => self.leaf(Kind::Null, span),
            Expr::List(ast::ExprList { elts, .. }) | Expr::Set(ast::ExprSet { elts, .. }) => {
                self.group(Kind::List, Tag::None, span, elts);
            }
            Expr::Tuple(tuple) => self.group(Kind::List, Tag::Tuple, span, &tuple.elts),
            Expr::Dict(dict) => self.node(Kind::Map, span, |this| {
                for item in dict.items.iter() {
                    this.entry(item.range(), item.key.as_ref(), &item.value);
                }
            }),
            Expr::BoolOp(bool_op) => self.group(
                Kind::Binary,
                Tag::of_operator(bool_op.op.as_str()),
                span,
                &bool_op.values,
            ),
            Expr::BinOp(bin_op) => self.group(
                Kind::Binary,
                Tag::of_operator(bin_op.op.as_str()),
                span,
                [&*bin_op.left, &*bin_op.right],
            ),
            Expr::Compare(compare) => {
                let tag = if let [only] = &*compare.ops {
                    Tag::of_operator(only.as_str())
                } else {
                    Tag::Operator
                };
                self.group(
                    Kind::Binary,
                    tag,
                    span,
                    std::iter::once(&*compare.left).chain(&compare.comparators),
                );
            }
            Expr::UnaryOp(unary_op) => self.tagged(
                Kind::Unary,
                Tag::of_prefix(unary_op.op.as_str()),
                span,
                |this| this.value(&unary_op.operand),
            ),
            Expr::Named(named) => self.tagged(Kind::Var, Tag::Hoisted, span, |this| {
                this.value(&named.value);
                this.each(Role::Target, [&*named.target], Self::expression);
            }),
            Expr::If(if_node) => self.node(Kind::If, span, |this| {
                this.each(Role::Cond, [&*if_node.test], Self::expression);
                this.each(Role::Then, [&*if_node.body], Self::expression);
                this.each(Role::Else, [&*if_node.orelse], Self::expression);
            }),
            Expr::Lambda(lambda) => self.node(Kind::Lambda, span, |this| {
                for parameters in lambda.parameters.iter() {
                    this.parameters(parameters, false);
                }
                this.each(Role::Body, [&*lambda.body], Self::expression);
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
            Expr::DictComp(dict_comp) => self.comprehension(span, &dict_comp.generators, |this| {
                this.entry(span, dict_comp.key.as_deref(), &dict_comp.value)
            }),
            Expr::Await(await_node) => self.wrap(Kind::Await, span, Some(&await_node.value)),
            Expr::Yield(yield_node) => self.wrap(Kind::Yield, span, yield_node.value.as_deref()),
            Expr::YieldFrom(yield_from) => self.wrap(Kind::Yield, span, Some(&yield_from.value)),
            Expr::Starred(starred) => self.wrap(Kind::Spread, span, Some(&starred.value)),
            Expr::Slice(slice) => {
                let bounds = [&slice.lower, &slice.upper, &slice.step]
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
        let kind = if keyword.arg.is_some() {
            Kind::Pair
        } else {
            Kind::Spread
        };
        self.node(kind, keyword.range, |this| {
            this.each(Role::Name, &keyword.arg, |this, name| {
                this.leaf(Kind::Key, name.range)
            });
            this.value(&keyword.value);
        });
    }

    fn entry(&mut self, span: TextRange, key: Option<&Expr>, value: &Expr) {
        let kind = if key.is_some() {
            Kind::Pair
        } else {
            Kind::Spread
        };
        self.node(kind, span, |this| {
            this.each(Role::Name, key, Self::expression);
            this.value(value);
        });
    }

    fn interpolated(&mut self, element: &ast::InterpolatedStringElement) {
        match element {
            ast::InterpolatedStringElement::Literal(literal)
                if literal.value.contains(['{', '}']) =>
            {
                self.leaf(Kind::Opaque, literal.range)
            }
            ast::InterpolatedStringElement::Literal(literal) => {
                self.leaf(Kind::Text, literal.range)
            }
            ast::InterpolatedStringElement::Interpolation(field) => {
                if field.format_spec.is_none()
                    && field.debug_text.is_none()
                    && field.conversion.is_none()
                {
                    return self.expression(&field.expression);
                }
                self.node(Kind::Opaque, field.range, |this| {
                    this.expression(&field.expression);
                    for element in field
                        .format_spec
                        .iter()
                        .flat_map(|spec| spec.elements.iter())
                    {
                        this.interpolated(element);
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
            for generator in loops {
                this.tagged(Kind::Loop, Tag::Each, generator.range, |this| {
                    this.flag(Flags::ASYNC.when(generator.is_async));
                    this.value(&generator.iter);
                    this.each(Role::Target, [&generator.target], Self::expression);
                });
                this.each(Role::Cond, &generator.ifs, Self::expression);
            }
            this.role(Role::Value, result);
        });
    }

    /// Lowers an expression that is a type, using the shapes that types have in every language.
    pub(super) fn annotation(&mut self, annotation: &Expr) {
        let span = annotation.range();
        match annotation {
            Expr::Subscript(subscript) => self.tagged(Kind::Type, Tag::Apply, span, |this| {
                this.each(Role::Callee, [&*subscript.value], Self::expression);
                let arguments = subscript
                    .slice
                    .as_tuple_expr()
                    .map_or(std::slice::from_ref(&*subscript.slice), |tuple| &tuple.elts);
                // The strings in `Literal` and in the extras of `Annotated` are values, and not
                // quoted types.
                let types = match this.text[subscript.value.range()].rsplit('.').next() {
                    Some("Literal") => 0,
                    Some("Annotated") => arguments.len().min(1),
                    _ => arguments.len(),
                };
                this.each(Role::TypeArg, &arguments[..types], Self::annotation);
                this.each(Role::Arg, &arguments[types..], Self::expression);
            }),
            Expr::BinOp(bin_op) if bin_op.op == ast::Operator::BitOr => {
                self.tagged(Kind::Type, Tag::Union, span, |this| {
                    this.each(
                        Role::Child,
                        [&*bin_op.left, &*bin_op.right],
                        Self::annotation,
                    );
                })
            }
            Expr::List(list) => self.tagged(Kind::Type, Tag::Tuple, span, |this| {
                this.each(Role::Child, &list.elts, Self::annotation)
            }),
            Expr::StringLiteral(string_literal) => {
                let quoted = string_literal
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
            Pattern::MatchValue(match_value) => self.expression(&match_value.value),
            Pattern::MatchSingleton(match_singleton) => {
                let kind = if match_singleton.value == ast::Singleton::None {
                    Kind::Null
                } else {
                    Kind::Bool
                };
                self.leaf(kind, span)
            }
            Pattern::MatchSequence(match_sequence) => self.node(Kind::List, span, |this| {
                this.each(Role::Child, &match_sequence.patterns, Self::pattern)
            }),
            Pattern::MatchOr(match_or) => self.tagged(Kind::Opaque, Tag::Or, span, |this| {
                this.each(Role::Child, &match_or.patterns, Self::pattern)
            }),
            Pattern::MatchStar(match_star) => self.node(Kind::Spread, span, |this| {
                this.each(Role::Value, &match_star.name, bind)
            }),
            Pattern::MatchAs(match_as) => self.node(Kind::Opaque, span, |this| {
                this.each(Role::Child, match_as.pattern.as_deref(), Self::pattern);
                this.each(Role::Child, &match_as.name, bind);
            }),
            Pattern::MatchMapping(match_mapping) => self.node(Kind::Map, span, |this| {
                for (key, value) in match_mapping.keys.iter().zip(&match_mapping.patterns) {
                    this.node(Kind::Pair, key.range().cover(value.range()), |this| {
                        this.each(Role::Name, [key], Self::expression);
                        this.each(Role::Value, [value], Self::pattern);
                    });
                }
                this.each(Role::Child, &match_mapping.rest, bind);
            }),
            Pattern::MatchClass(match_class) => self.node(Kind::Record, span, |this| {
                this.each(Role::Type, [&*match_class.cls], Self::expression);
                this.each(Role::Child, &match_class.arguments.patterns, Self::pattern);
                for keyword in &match_class.arguments.keywords {
                    this.node(Kind::Pair, keyword.range, |this| {
                        this.leaf_as(Role::Name, Kind::Key, keyword.attr.range);
                        this.each(Role::Value, [&keyword.pattern], Self::pattern);
                    });
                }
            }),
        }
    }
}
