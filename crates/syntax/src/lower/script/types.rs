//! TypeScript's types and the declarations that make them.

use oxc_ast::ast::{self, TSSignature, TSType};
use oxc_ast_visit::{Visit, walk};
use oxc_span::GetSpan;

use super::Script;
use super::declarations::Head;
use crate::lower::builder::Lower;
use crate::{Flags, Kind, Role, Tag};

impl Script<'_> {
    pub(super) fn annotation(&mut self, annotation: Option<&ast::TSTypeAnnotation>) {
        self.each(Role::Type, annotation, |this, annotation| {
            this.type_(&annotation.type_annotation)
        });
    }

    pub(super) fn generics(&mut self, generics: Option<&ast::TSTypeParameterDeclaration>) {
        self.each(
            Role::TypeParam,
            generics.iter().flat_map(|list| &list.params),
            Self::type_parameter,
        );
    }

    pub(super) fn type_parameter(&mut self, parameter: &ast::TSTypeParameter) {
        self.node(Kind::TypeParam, parameter.span, |this| {
            this.own_name(Some(&parameter.name));
            this.each(Role::Base, &parameter.constraint, Self::type_);
            this.each(Role::Type, &parameter.default, Self::type_);
        });
    }

    pub(super) fn type_arguments(&mut self, arguments: Option<&ast::TSTypeParameterInstantiation>) {
        self.each(
            Role::TypeArg,
            arguments.iter().flat_map(|list| &list.params),
            Self::type_,
        );
    }

    /// Calls `name`, and wraps what it adds in an `Apply` if there are type arguments.
    pub(super) fn with_type_args(
        &mut self,
        span: oxc_span::Span,
        arguments: Option<&ast::TSTypeParameterInstantiation>,
        name: impl FnOnce(&mut Self),
    ) {
        let Some(list) = arguments else {
            return name(self);
        };
        self.tagged(Kind::Type, Tag::Apply, span.merge(list.span), |this| {
            this.role(Role::Callee, name);
            this.type_arguments(arguments);
        });
    }

    pub(super) fn type_(&mut self, ty: &TSType) {
        let span = ty.span();
        let tag = match ty {
            TSType::TSTypeReference(type_reference) => {
                return self.with_type_args(
                    span,
                    type_reference.type_arguments.as_deref(),
                    |this| this.visit_ts_type_name(&type_reference.type_name),
                );
            }
            TSType::TSTypeLiteral(type_literal) => {
                return self.tagged(Kind::Type, Tag::Struct, span, |this| {
                    this.members(span, &type_literal.members, Self::type_member)
                });
            }
            TSType::TSFunctionType(function_type) => {
                return self.tagged(Kind::Type, Tag::Function, span, |this| {
                    this.signature(
                        function_type.type_parameters.as_deref(),
                        &function_type.params,
                        Some(&function_type.return_type),
                    );
                });
            }
            TSType::TSParenthesizedType(parenthesized_type) => {
                return self.type_(&parenthesized_type.type_annotation);
            }
            TSType::TSTypeOperatorType(type_operator_type)
                if type_operator_type.operator == ast::TSTypeOperatorOperator::Readonly =>
            {
                return self.type_(&type_operator_type.type_annotation);
            }
            TSType::TSNullKeyword(_) | TSType::TSUndefinedKeyword(_) => {
                return self.leaf(Kind::Null, span);
            }
            TSType::TSThisType(_) => return self.leaf(Kind::This, span),
            TSType::TSIndexedAccessType(indexed_access_type) => {
                return self.node(Kind::Index, span, |this| {
                    this.each(
                        Role::Receiver,
                        [&indexed_access_type.object_type],
                        Self::type_,
                    );
                    this.each(Role::Value, [&indexed_access_type.index_type], Self::type_);
                });
            }
            TSType::TSTypeQuery(type_query) => {
                return self.tagged(Kind::Type, Tag::TypeOf, span, |this| {
                    this.role(Role::Value, |this| {
                        this.visit_ts_type_query_expr_name(&type_query.expr_name)
                    });
                    this.type_arguments(type_query.type_arguments.as_deref());
                });
            }
            TSType::TSArrayType(_) => Tag::Array,
            TSType::TSTupleType(_) => Tag::Tuple,
            TSType::TSUnionType(_) => Tag::Union,
            TSType::TSIntersectionType(_) => Tag::Intersection,
            _ => Tag::None,
        };
        self.tagged(Kind::Type, tag, span, |this| walk::walk_ts_type(this, ty));
    }

    fn type_member(&mut self, member: &TSSignature) {
        match member {
            TSSignature::TSPropertySignature(property) => {
                self.node(Kind::Field, property.span, |this| {
                    this.flag(
                        Flags::PUBLIC
                            | Flags::OPTIONAL.when(property.optional)
                            | Flags::CONST.when(property.readonly),
                    );
                    this.key(&property.key);
                    this.annotation(property.type_annotation.as_deref());
                })
            }
            TSSignature::TSMethodSignature(method) => {
                self.node(Kind::Function, method.span, |this| {
                    this.flag(Flags::PUBLIC | Flags::OPTIONAL.when(method.optional));
                    this.key(&method.key);
                    this.signature(
                        method.type_parameters.as_deref(),
                        &method.params,
                        method.return_type.as_deref(),
                    );
                })
            }
            _ => self.node(Kind::Type, member.span(), |this| {
                walk::walk_ts_signature(this, member)
            }),
        }
    }

    pub(super) fn alias(&mut self, alias: &ast::TSTypeAliasDeclaration, head: Head) {
        self.node(Kind::Alias, head.span(alias.span), |this| {
            this.flag(head.flags | Flags::TYPE_ONLY);
            this.own_name(Some(&alias.id));
            this.generics(alias.type_parameters.as_deref());
            this.each(Role::Type, [&alias.type_annotation], Self::type_);
        });
    }

    pub(super) fn interface(&mut self, interface: &ast::TSInterfaceDeclaration, head: Head) {
        self.tagged(
            Kind::Class,
            Tag::Interface,
            head.span(interface.span),
            |this| {
                this.flag(head.flags | Flags::TYPE_ONLY);
                this.own_name(Some(&interface.id));
                this.generics(interface.type_parameters.as_deref());
                this.each(Role::Base, &interface.extends, |this, base| {
                    this.with_type_args(base.span, base.type_arguments.as_deref(), |this| {
                        this.visit_ts_type_name(&base.type_name)
                    });
                });
                // A call signature makes the interface a kind of function, so it is lowered as a base.
                let calls = interface
                    .body
                    .body
                    .iter()
                    .filter_map(|member| match member {
                        TSSignature::TSCallSignatureDeclaration(call) => Some(call),
                        _ => None,
                    });
                this.each(Role::Base, calls, |this, call| {
                    this.tagged(Kind::Type, Tag::Function, call.span, |this| {
                        this.signature(
                            call.type_parameters.as_deref(),
                            &call.params,
                            call.return_type.as_deref(),
                        );
                    });
                });
                this.members(interface.body.span, &interface.body.body, |this, member| {
                    if !matches!(member, TSSignature::TSCallSignatureDeclaration(_)) {
                        this.type_member(member);
                    }
                });
            },
        );
    }

    pub(super) fn enum_(&mut self, declaration: &ast::TSEnumDeclaration, head: Head) {
        self.tagged(
            Kind::Class,
            Tag::Enum,
            head.span(declaration.span),
            |this| {
                this.flag(head.flags);
                this.own_name(Some(&declaration.id));
                this.members(
                    declaration.body.span,
                    &declaration.body.members,
                    |this, member| {
                        this.node(Kind::Variant, member.span, |this| {
                            this.flag(Flags::PUBLIC);
                            this.leaf_as(Role::Name, Kind::Key, member.id.span());
                            this.each(Role::Value, &member.initializer, Self::expression);
                        });
                    },
                );
            },
        );
    }
}
