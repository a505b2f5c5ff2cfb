//! Expressions and JSX.

use oxc_ast::ast::{self, Expression, MemberExpression};
use oxc_ast_visit::{Visit, walk};
use oxc_span::GetSpan;

use super::Script;
use crate::lower::builder::Lower;
use crate::{Flags, Kind, Role, Tag};

impl Script<'_> {
    pub(super) fn value(&mut self, value: &Expression) {
        self.each(Role::Value, [value], Self::expression);
    }

    /// A node whose only child is its value.
    pub(super) fn wrap(&mut self, kind: Kind, span: oxc_span::Span, value: Option<&Expression>) {
        self.node(kind, span, |this| {
            this.each(Role::Value, value, Self::expression)
        });
    }

    pub(super) fn expression(&mut self, expression: &Expression) {
        let span = expression.span();
        match expression {
            Expression::BooleanLiteral(_) => self.leaf(Kind::Bool, span),
            Expression::NullLiteral(_) => self.leaf(Kind::Null, span),
            Expression::NumericLiteral(_) | Expression::BigIntLiteral(_) => {
                self.leaf(Kind::Number, span)
            }
            Expression::Super(_) => self.leaf(Kind::Super, span),
            Expression::TemplateLiteral(it) => self.template(it),
            Expression::ArrayExpression(it) => {
                self.node(Kind::List, span, |this| this.visit_array_expression(it))
            }
            Expression::ObjectExpression(it) => {
                self.node(Kind::Map, span, |this| this.properties(it))
            }
            Expression::ArrowFunctionExpression(it) => self.node(Kind::Lambda, span, |this| {
                this.flag(Flags::ASYNC.when(it.r#async));
                this.signature(
                    it.type_parameters.as_deref(),
                    &it.params,
                    it.return_type.as_deref(),
                );
                this.role(Role::Body, |this| this.visit_arrow_function_body(&it.body));
            }),
            Expression::AssignmentExpression(it) => {
                self.tagged(
                    Kind::Assign,
                    Tag::of_assignment(it.operator.as_str()),
                    span,
                    |this| {
                        this.value(&it.right);
                        this.role(Role::Target, |this| this.visit_assignment_target(&it.left));
                    },
                );
            }
            Expression::UpdateExpression(it) => {
                self.tagged(
                    Kind::Assign,
                    Tag::of_operator(&it.operator.as_str()[1..]),
                    span,
                    |this| {
                        this.role(Role::Target, |this| {
                            this.visit_simple_assignment_target(&it.argument)
                        });
                    },
                );
            }
            Expression::BinaryExpression(it) => {
                self.binary(span, it.operator.as_str(), [&it.left, &it.right])
            }
            Expression::LogicalExpression(it) => {
                self.binary(span, it.operator.as_str(), [&it.left, &it.right])
            }
            Expression::UnaryExpression(it) => {
                self.tagged(
                    Kind::Unary,
                    Tag::of_prefix(it.operator.as_str()),
                    span,
                    |this| this.value(&it.argument),
                );
            }
            Expression::ConditionalExpression(it) => self.node(Kind::If, span, |this| {
                this.each(Role::Cond, [&it.test], Self::expression);
                this.each(Role::Then, [&it.consequent], Self::expression);
                this.each(Role::Else, [&it.alternate], Self::expression);
            }),
            Expression::AwaitExpression(it) => self.wrap(Kind::Await, span, Some(&it.argument)),
            Expression::YieldExpression(it) => self.wrap(Kind::Yield, span, it.argument.as_ref()),
            Expression::NewExpression(it) => self.node(Kind::New, span, |this| {
                this.invocation(&it.callee, it.type_arguments.as_deref(), &it.arguments);
            }),
            Expression::TaggedTemplateExpression(it) => self.node(Kind::Call, span, |this| {
                this.invocation(&it.tag, it.type_arguments.as_deref(), &[]);
                this.each(Role::Arg, [&it.quasi], Self::template);
            }),
            Expression::ImportExpression(it) => self.dynamic_import(it),
            Expression::TSAsExpression(it) if it.type_annotation.is_const_type_reference() => {
                self.cast(span, Tag::Check, &it.expression, None);
            }
            Expression::TSAsExpression(it) => {
                self.cast(span, Tag::None, &it.expression, Some(&it.type_annotation))
            }
            Expression::TSTypeAssertion(it) => {
                self.cast(span, Tag::None, &it.expression, Some(&it.type_annotation))
            }
            Expression::TSSatisfiesExpression(it) => {
                self.cast(span, Tag::Check, &it.expression, Some(&it.type_annotation))
            }
            Expression::TSNonNullExpression(it) => {
                self.cast(span, Tag::Check, &it.expression, None)
            }
            Expression::ChainExpression(it) => match &it.expression {
                ast::ChainElement::TSNonNullExpression(it) => {
                    self.cast(span, Tag::Check, &it.expression, None)
                }
                element => self.visit_chain_element(element),
            },
            Expression::RegExpLiteral(_)
            | Expression::SequenceExpression(_)
            | Expression::PrivateInExpression(_)
            | Expression::ImportMeta(_)
            | Expression::NewTarget(_)
            | Expression::TSInstantiationExpression(_)
            | Expression::V8IntrinsicExpression(_) => {
                self.node(Kind::Opaque, span, |this| {
                    walk::walk_expression(this, expression)
                });
            }
            // The visitor has a method of its own for each of the rest.
            _ => walk::walk_expression(self, expression),
        }
    }

    fn binary(&mut self, span: oxc_span::Span, operator: &str, operands: [&Expression; 2]) {
        self.tagged(Kind::Binary, Tag::of_operator(operator), span, |this| {
            this.each(Role::Child, operands, Self::expression);
        });
    }

    fn cast(
        &mut self,
        span: oxc_span::Span,
        tag: Tag,
        value: &Expression,
        to: Option<&ast::TSType>,
    ) {
        self.tagged(Kind::Cast, tag, span, |this| {
            this.value(value);
            this.each(Role::Type, to, Self::type_);
        });
    }

    fn template(&mut self, it: &ast::TemplateLiteral) {
        if it.expressions.is_empty() {
            return self.leaf(Kind::Str, it.span);
        }
        self.node(Kind::Template, it.span, |this| {
            for (index, text) in it.quasis.iter().enumerate() {
                this.leaf(Kind::Text, text.span);
                this.each(Role::Child, it.expressions.get(index), Self::expression);
            }
        });
    }

    fn properties(&mut self, object: &ast::ObjectExpression) {
        for property in &object.properties {
            match property {
                ast::ObjectPropertyKind::ObjectProperty(it) => {
                    self.node(Kind::Pair, it.span, |this| {
                        this.key(&it.key);
                        this.value(&it.value);
                    })
                }
                ast::ObjectPropertyKind::SpreadProperty(it) => self.visit_spread_element(it),
            }
        }
    }

    pub(super) fn call(&mut self, it: &ast::CallExpression) {
        if !self.require(it) {
            self.node(Kind::Call, it.span, |this| {
                this.flag(Flags::OPTIONAL.when(it.optional));
                this.invocation(&it.callee, it.type_arguments.as_deref(), &it.arguments);
            });
        }
    }

    fn invocation(
        &mut self,
        callee: &Expression,
        generics: Option<&ast::TSTypeParameterInstantiation>,
        arguments: &[ast::Argument],
    ) {
        self.each(Role::Callee, [callee], Self::expression);
        self.type_arguments(generics);
        self.each(Role::Arg, arguments, Self::visit_argument);
    }

    pub(super) fn member(&mut self, member: &MemberExpression) {
        let receiver = |this: &mut Self| {
            this.flag(Flags::OPTIONAL.when(member.optional()));
            this.expression(member.object());
        };
        match member {
            MemberExpression::StaticMemberExpression(it) => {
                self.dotted(it.span, it.property.span, receiver)
            }
            MemberExpression::PrivateFieldExpression(it) => {
                self.dotted(it.span, it.field.span, receiver)
            }
            MemberExpression::ComputedMemberExpression(it) => {
                self.node(Kind::Index, it.span, |this| {
                    this.role(Role::Receiver, receiver);
                    this.value(&it.expression);
                })
            }
        }
    }

    pub(super) fn dotted(
        &mut self,
        span: oxc_span::Span,
        name: oxc_span::Span,
        receiver: impl FnOnce(&mut Self),
    ) {
        self.node(Kind::Member, span, |this| {
            this.role(Role::Receiver, receiver);
            this.leaf_as(Role::Name, Kind::Key, name);
        });
    }

    pub(super) fn assignment_pattern(&mut self, it: &ast::AssignmentTargetPattern) {
        self.node(Kind::Opaque, it.span(), |this| {
            this.role(Role::Target, |this| {
                walk::walk_assignment_target_pattern(this, it)
            });
        });
    }

    pub(super) fn element(&mut self, it: &ast::JSXElement) {
        self.node(Kind::Element, it.span, |this| {
            this.role(Role::Callee, |this| {
                this.visit_jsx_element_name(&it.opening_element.name)
            });
            this.type_arguments(it.opening_element.type_arguments.as_deref());
            this.each(
                Role::Arg,
                &it.opening_element.attributes,
                |this, attribute| match attribute {
                    ast::JSXAttributeItem::Attribute(it) => {
                        this.node(Kind::Pair, it.span, |this| {
                            this.leaf_as(Role::Name, Kind::Key, it.name.span());
                            this.each(Role::Value, &it.value, Self::visit_jsx_attribute_value);
                        })
                    }
                    ast::JSXAttributeItem::SpreadAttribute(it) => {
                        this.wrap(Kind::Spread, it.span, Some(&it.argument))
                    }
                },
            );
            this.visit_jsx_children(&it.children);
        });
    }
}
