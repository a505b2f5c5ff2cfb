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

    /// Adds a node whose only child is its value.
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
            Expression::TemplateLiteral(template_literal) => self.template(template_literal),
            Expression::ArrayExpression(array) => {
                self.node(Kind::List, span, |this| this.visit_array_expression(array))
            }
            Expression::ObjectExpression(object) => {
                self.node(Kind::Map, span, |this| this.properties(object))
            }
            Expression::ArrowFunctionExpression(arrow_function) => {
                self.node(Kind::Lambda, span, |this| {
                    this.flag(Flags::ASYNC.when(arrow_function.r#async));
                    this.signature(
                        arrow_function.type_parameters.as_deref(),
                        &arrow_function.params,
                        arrow_function.return_type.as_deref(),
                    );
                    this.role(Role::Body, |this| {
                        this.visit_arrow_function_body(&arrow_function.body)
                    });
                })
            }
            Expression::AssignmentExpression(assignment) => {
                self.tagged(
                    Kind::Assign,
                    Tag::of_assignment(assignment.operator.as_str()),
                    span,
                    |this| {
                        this.value(&assignment.right);
                        this.role(Role::Target, |this| {
                            this.visit_assignment_target(&assignment.left)
                        });
                    },
                );
            }
            Expression::UpdateExpression(update) => {
                self.tagged(
                    Kind::Assign,
                    Tag::of_operator(&update.operator.as_str()[1..]),
                    span,
                    |this| {
                        this.role(Role::Target, |this| {
                            this.visit_simple_assignment_target(&update.argument)
                        });
                    },
                );
            }
            Expression::BinaryExpression(binary) => self.binary(
                span,
                binary.operator.as_str(),
                [&binary.left, &binary.right],
            ),
            Expression::LogicalExpression(logical) => self.binary(
                span,
                logical.operator.as_str(),
                [&logical.left, &logical.right],
            ),
            Expression::UnaryExpression(unary) => {
                self.tagged(
                    Kind::Unary,
                    Tag::of_prefix(unary.operator.as_str()),
                    span,
                    |this| this.value(&unary.argument),
                );
            }
            Expression::ConditionalExpression(conditional) => self.node(Kind::If, span, |this| {
                this.each(Role::Cond, [&conditional.test], Self::expression);
                this.each(Role::Then, [&conditional.consequent], Self::expression);
                this.each(Role::Else, [&conditional.alternate], Self::expression);
            }),
            Expression::AwaitExpression(await_node) => {
                self.wrap(Kind::Await, span, Some(&await_node.argument))
            }
            Expression::YieldExpression(yield_node) => {
                self.wrap(Kind::Yield, span, yield_node.argument.as_ref())
            }
            Expression::NewExpression(new) => self.node(Kind::New, span, |this| {
                this.invocation(&new.callee, new.type_arguments.as_deref(), &new.arguments);
            }),
            Expression::TaggedTemplateExpression(tagged_template) => {
                self.node(Kind::Call, span, |this| {
                    this.invocation(
                        &tagged_template.tag,
                        tagged_template.type_arguments.as_deref(),
                        &[],
                    );
                    this.each(Role::Arg, [&tagged_template.quasi], Self::template);
                })
            }
            Expression::ImportExpression(import) => self.dynamic_import(import),
            Expression::TSAsExpression(as_node)
                if as_node.type_annotation.is_const_type_reference() =>
            {
                self.cast(span, Tag::Check, &as_node.expression, None);
            }
            Expression::TSAsExpression(as_node) => self.cast(
                span,
                Tag::None,
                &as_node.expression,
                Some(&as_node.type_annotation),
            ),
            Expression::TSTypeAssertion(type_assertion) => self.cast(
                span,
                Tag::None,
                &type_assertion.expression,
                Some(&type_assertion.type_annotation),
            ),
            Expression::TSSatisfiesExpression(satisfies) => self.cast(
                span,
                Tag::Check,
                &satisfies.expression,
                Some(&satisfies.type_annotation),
            ),
            Expression::TSNonNullExpression(non_null) => {
                self.cast(span, Tag::Check, &non_null.expression, None)
            }
            Expression::ChainExpression(chain) => match &chain.expression {
                ast::ChainElement::TSNonNullExpression(non_null) => {
                    self.cast(span, Tag::Check, &non_null.expression, None)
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
            // The visitor has its own method for each of the remaining kinds.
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

    fn template(&mut self, template: &ast::TemplateLiteral) {
        if template.expressions.is_empty() {
            return self.leaf(Kind::Str, template.span);
        }
        self.node(Kind::Template, template.span, |this| {
            for (index, text) in template.quasis.iter().enumerate() {
                this.leaf(Kind::Text, text.span);
                this.each(
                    Role::Child,
                    template.expressions.get(index),
                    Self::expression,
                );
            }
        });
    }

    fn properties(&mut self, object: &ast::ObjectExpression) {
        for property in &object.properties {
            match property {
                ast::ObjectPropertyKind::ObjectProperty(pair) => {
                    let tag = match pair.kind {
                        ast::PropertyKind::Get | ast::PropertyKind::Set => Tag::Accessor,
                        ast::PropertyKind::Init => Tag::None,
                    };
                    self.tagged(Kind::Pair, tag, pair.span, |this| {
                        this.key(&pair.key);
                        this.value(&pair.value);
                    })
                }
                ast::ObjectPropertyKind::SpreadProperty(spread) => {
                    self.visit_spread_element(spread)
                }
            }
        }
    }

    pub(super) fn call(&mut self, call: &ast::CallExpression) {
        if !self.require(call) {
            self.node(Kind::Call, call.span, |this| {
                this.flag(Flags::OPTIONAL.when(call.optional));
                this.invocation(
                    &call.callee,
                    call.type_arguments.as_deref(),
                    &call.arguments,
                );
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
            MemberExpression::StaticMemberExpression(access) => {
                self.dotted(access.span, access.property.span, receiver)
            }
            MemberExpression::PrivateFieldExpression(access) => {
                self.dotted(access.span, access.field.span, receiver)
            }
            MemberExpression::ComputedMemberExpression(access) => {
                self.node(Kind::Index, access.span, |this| {
                    this.role(Role::Receiver, receiver);
                    this.value(&access.expression);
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

    pub(super) fn assignment_pattern(&mut self, pattern: &ast::AssignmentTargetPattern) {
        self.node(Kind::Opaque, pattern.span(), |this| {
            this.role(Role::Target, |this| {
                walk::walk_assignment_target_pattern(this, pattern)
            });
        });
    }

    pub(super) fn element(&mut self, element: &ast::JSXElement) {
        self.node(Kind::Element, element.span, |this| {
            this.role(Role::Callee, |this| {
                this.visit_jsx_element_name(&element.opening_element.name)
            });
            this.type_arguments(element.opening_element.type_arguments.as_deref());
            this.each(
                Role::Arg,
                &element.opening_element.attributes,
                |this, attribute| match attribute {
                    ast::JSXAttributeItem::Attribute(pair) => {
                        this.node(Kind::Pair, pair.span, |this| {
                            this.leaf_as(Role::Name, Kind::Key, pair.name.span());
                            this.each(Role::Value, &pair.value, Self::visit_jsx_attribute_value);
                        })
                    }
                    ast::JSXAttributeItem::SpreadAttribute(spread) => {
                        this.wrap(Kind::Spread, spread.span, Some(&spread.argument))
                    }
                },
            );
            this.visit_jsx_children(&element.children);
        });
    }
}
