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
        self.each(Role::Type, annotation, |this, it| {
            this.type_(&it.type_annotation)
        });
    }

    pub(super) fn generics(&mut self, generics: Option<&ast::TSTypeParameterDeclaration>) {
        self.each(
            Role::TypeParam,
            generics.iter().flat_map(|list| &list.params),
            Self::type_parameter,
        );
    }

    pub(super) fn type_parameter(&mut self, it: &ast::TSTypeParameter) {
        self.node(Kind::TypeParam, it.span, |this| {
            this.own_name(Some(&it.name));
            this.each(Role::Base, &it.constraint, Self::type_);
            this.each(Role::Type, &it.default, Self::type_);
        });
    }

    pub(super) fn type_arguments(&mut self, arguments: Option<&ast::TSTypeParameterInstantiation>) {
        self.each(
            Role::TypeArg,
            arguments.iter().flat_map(|list| &list.params),
            Self::type_,
        );
    }

    /// What `name` adds, inside an `Apply` if there are type arguments.
    pub(super) fn applied(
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

    pub(super) fn type_(&mut self, it: &TSType) {
        let span = it.span();
        let tag = match it {
            TSType::TSTypeReference(it) => {
                return self.applied(span, it.type_arguments.as_deref(), |this| {
                    this.visit_ts_type_name(&it.type_name)
                });
            }
            TSType::TSTypeLiteral(it) => {
                return self.tagged(Kind::Type, Tag::Struct, span, |this| {
                    this.members(span, &it.members, Self::type_member)
                });
            }
            TSType::TSFunctionType(it) => {
                return self.tagged(Kind::Type, Tag::Function, span, |this| {
                    this.signature(
                        it.type_parameters.as_deref(),
                        &it.params,
                        Some(&it.return_type),
                    );
                });
            }
            TSType::TSParenthesizedType(it) => return self.type_(&it.type_annotation),
            TSType::TSTypeOperatorType(it)
                if it.operator == ast::TSTypeOperatorOperator::Readonly =>
            {
                return self.type_(&it.type_annotation);
            }
            TSType::TSNullKeyword(_) | TSType::TSUndefinedKeyword(_) => {
                return self.leaf(Kind::Null, span);
            }
            TSType::TSThisType(_) => return self.leaf(Kind::This, span),
            TSType::TSIndexedAccessType(it) => {
                return self.node(Kind::Index, span, |this| {
                    this.each(Role::Receiver, [&it.object_type], Self::type_);
                    this.each(Role::Value, [&it.index_type], Self::type_);
                });
            }
            TSType::TSTypeQuery(it) => {
                return self.tagged(Kind::Type, Tag::TypeOf, span, |this| {
                    this.role(Role::Value, |this| {
                        this.visit_ts_type_query_expr_name(&it.expr_name)
                    });
                    this.type_arguments(it.type_arguments.as_deref());
                });
            }
            TSType::TSArrayType(_) => Tag::Array,
            TSType::TSTupleType(_) => Tag::Tuple,
            TSType::TSUnionType(_) => Tag::Union,
            TSType::TSIntersectionType(_) => Tag::Intersection,
            _ => Tag::None,
        };
        self.tagged(Kind::Type, tag, span, |this| walk::walk_ts_type(this, it));
    }

    fn type_member(&mut self, member: &TSSignature) {
        match member {
            TSSignature::TSPropertySignature(it) => self.node(Kind::Field, it.span, |this| {
                this.flag(
                    Flags::PUBLIC
                        | Flags::OPTIONAL.when(it.optional)
                        | Flags::CONST.when(it.readonly),
                );
                this.key(&it.key);
                this.annotation(it.type_annotation.as_deref());
            }),
            TSSignature::TSMethodSignature(it) => self.node(Kind::Function, it.span, |this| {
                this.flag(Flags::PUBLIC | Flags::OPTIONAL.when(it.optional));
                this.key(&it.key);
                this.signature(
                    it.type_parameters.as_deref(),
                    &it.params,
                    it.return_type.as_deref(),
                );
            }),
            _ => self.node(Kind::Type, member.span(), |this| {
                walk::walk_ts_signature(this, member)
            }),
        }
    }

    pub(super) fn alias(&mut self, it: &ast::TSTypeAliasDeclaration, head: Head) {
        self.node(Kind::Alias, head.span(it.span), |this| {
            this.flag(head.flags | Flags::TYPE_ONLY);
            this.own_name(Some(&it.id));
            this.generics(it.type_parameters.as_deref());
            this.each(Role::Type, [&it.type_annotation], Self::type_);
        });
    }

    pub(super) fn interface(&mut self, it: &ast::TSInterfaceDeclaration, head: Head) {
        self.tagged(Kind::Class, Tag::Interface, head.span(it.span), |this| {
            this.flag(head.flags | Flags::TYPE_ONLY);
            this.own_name(Some(&it.id));
            this.generics(it.type_parameters.as_deref());
            this.each(Role::Base, &it.extends, |this, base| {
                this.applied(base.span, base.type_arguments.as_deref(), |this| {
                    this.visit_ts_type_name(&base.type_name)
                });
            });
            // What can be called is a function too.
            let calls = it.body.body.iter().filter_map(|it| {
                if let TSSignature::TSCallSignatureDeclaration(it) = it {
                    Some(it)
                } else {
                    None
                }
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
            this.members(it.body.span, &it.body.body, |this, member| {
                if !matches!(member, TSSignature::TSCallSignatureDeclaration(_)) {
                    this.type_member(member);
                }
            });
        });
    }

    pub(super) fn enum_(&mut self, it: &ast::TSEnumDeclaration, head: Head) {
        self.tagged(Kind::Class, Tag::Enum, head.span(it.span), |this| {
            this.flag(head.flags);
            this.own_name(Some(&it.id));
            this.members(it.body.span, &it.body.members, |this, member| {
                this.node(Kind::Variant, member.span, |this| {
                    this.flag(Flags::PUBLIC);
                    this.leaf_as(Role::Name, Kind::Key, member.id.span());
                    this.each(Role::Value, &member.initializer, Self::expression);
                });
            });
        });
    }
}
