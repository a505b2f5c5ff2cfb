//! Variables, functions, classes and namespaces.

use oxc_ast::ast::{self, BindingPattern, ClassElement, Declaration, MethodDefinitionKind};
use oxc_ast_visit::{Visit, walk};
use oxc_span::GetSpan;

use super::Script;
use crate::lower::builder::Lower;
use crate::{Flags, Kind, Role, Span, Tag};

/// What an `export` in front of a declaration adds to it.
#[derive(Clone, Copy, Default)]
pub(super) struct Head {
    pub start: Option<u32>,
    pub flags: Flags,
}

impl Head {
    pub fn span(self, span: oxc_span::Span) -> Span {
        Span::new(self.start.unwrap_or(span.start), span.end)
    }
}

fn member_flags(
    key: &ast::PropertyKey,
    access: Option<ast::TSAccessibility>,
    is_static: bool,
    optional: bool,
) -> Flags {
    let is_private = key.is_private_identifier() || access == Some(ast::TSAccessibility::Private);
    Flags::PUBLIC.when(!is_private) | Flags::STATIC.when(is_static) | Flags::OPTIONAL.when(optional)
}

impl Script<'_> {
    pub(super) fn declaration(&mut self, declaration: &Declaration, head: Head) {
        match declaration {
            Declaration::VariableDeclaration(it) => self.variables(it, head),
            Declaration::FunctionDeclaration(it) => self.function(it, head),
            Declaration::ClassDeclaration(it) => self.class(it, head),
            Declaration::TSTypeAliasDeclaration(it) => self.alias(it, head),
            Declaration::TSInterfaceDeclaration(it) => self.interface(it, head),
            Declaration::TSEnumDeclaration(it) => self.enum_(it, head),
            Declaration::TSNamespaceDeclaration(it) => self.namespace(it, head),
            Declaration::TSImportEqualsDeclaration(it) => self.import_equals(it, head),
            _ => self.node(Kind::Block, declaration.span(), |this| {
                this.flag(Flags::TYPE_ONLY);
                walk::walk_declaration(this, declaration);
            }),
        }
    }

    pub(super) fn variables(&mut self, it: &ast::VariableDeclaration, head: Head) {
        let tag = if it.kind.is_var() {
            Tag::Hoisted
        } else {
            Tag::None
        };
        for declarator in &it.declarations {
            if head.flags.is_empty() && self.bound_require(declarator) {
                continue;
            }
            let span = if it.declarations.len() == 1 {
                head.span(it.span)
            } else {
                declarator.span.into()
            };
            self.tagged(Kind::Var, tag, span, |this| {
                this.flag(head.flags | Flags::CONST.when(it.kind.is_const()));
                this.annotation(declarator.type_annotation.as_deref());
                this.each(Role::Value, &declarator.init, Self::expression);
                this.each(Role::Target, [&declarator.id], Self::pattern);
            });
        }
    }

    pub(super) fn pattern(&mut self, pattern: &BindingPattern) {
        let rest = |this: &mut Self, rest: &ast::BindingRestElement| {
            this.node(Kind::Spread, rest.span, |this| {
                this.each(Role::Value, [&rest.argument], Self::pattern)
            });
        };
        match pattern {
            BindingPattern::BindingIdentifier(it) => self.leaf(Kind::Binding, it.span),
            BindingPattern::ObjectPattern(it) => self.node(Kind::Map, it.span, |this| {
                for property in &it.properties {
                    this.node(Kind::Pair, property.span, |this| {
                        this.key(&property.key);
                        this.each(Role::Value, [&property.value], Self::pattern);
                    });
                }
                this.each(Role::Child, it.rest.as_deref(), rest);
            }),
            BindingPattern::ArrayPattern(it) => self.node(Kind::List, it.span, |this| {
                for element in &it.elements {
                    match element {
                        Some(element) => this.pattern(element),
                        None => this.leaf(Kind::Opaque, Span::new(it.span.start, it.span.start)),
                    }
                }
                this.each(Role::Child, it.rest.as_deref(), rest);
            }),
            BindingPattern::AssignmentPattern(it) => self.node(Kind::Param, it.span, |this| {
                this.value(&it.right);
                this.each(Role::Target, [&it.left], Self::pattern);
            }),
        }
    }

    pub(super) fn key(&mut self, key: &ast::PropertyKey) {
        self.role(Role::Name, |this| this.visit_property_key(key));
    }

    pub(super) fn own_name(&mut self, id: Option<&ast::BindingIdentifier>) {
        self.each(Role::Name, id, Self::visit_binding_identifier);
    }

    pub(super) fn function(&mut self, it: &ast::Function, head: Head) {
        let (kind, tag) = if it.is_expression() {
            (Kind::Lambda, Tag::OwnThis)
        } else {
            (Kind::Function, Tag::None)
        };
        self.tagged(kind, tag, head.span(it.span), |this| {
            this.flag(head.flags);
            this.own_name(it.id.as_ref());
            this.function_parts(it);
        });
    }

    fn function_parts(&mut self, it: &ast::Function) {
        self.flag(Flags::ASYNC.when(it.r#async));
        self.signature(
            it.type_parameters.as_deref(),
            &it.params,
            it.return_type.as_deref(),
        );
        self.each(Role::Body, it.body.as_deref(), Self::visit_function_body);
    }

    pub(super) fn signature(
        &mut self,
        generics: Option<&ast::TSTypeParameterDeclaration>,
        params: &ast::FormalParameters,
        result: Option<&ast::TSTypeAnnotation>,
    ) {
        self.generics(generics);
        self.each(Role::Param, &params.items, |this, param| {
            this.node(Kind::Param, param.span, |this| {
                // `constructor(private store: Store)` declares a field as well.
                this.flag(Flags::PUBLIC.when(param.accessibility.is_some() || param.readonly));
                this.flag(Flags::OPTIONAL.when(param.optional));
                this.decorators(&param.decorators);
                this.annotation(param.type_annotation.as_deref());
                this.each(Role::Value, param.initializer.as_deref(), Self::expression);
                this.each(Role::Target, [&param.pattern], Self::pattern);
            });
        });
        self.each(Role::Param, params.rest.as_deref(), |this, rest| {
            this.tagged(Kind::Param, Tag::Variadic, rest.span, |this| {
                this.annotation(rest.type_annotation.as_deref());
                this.each(Role::Target, [&rest.rest.argument], Self::pattern);
            });
        });
        self.annotation(result);
    }

    fn decorators(&mut self, decorators: &[ast::Decorator]) {
        self.each(Role::Decorator, decorators, Self::visit_decorator);
    }

    /// `span` without the decorators that it starts with.
    fn undecorated(&self, span: Span, decorators: &[ast::Decorator]) -> Span {
        match decorators {
            [first, .., last] | [first @ last] if first.span.start <= span.start => {
                let rest = Span::new(last.span.end.max(span.start), span.end).of(self.text);
                Span::new(span.end - rest.trim_start().len() as u32, span.end)
            }
            _ => span,
        }
    }

    pub(super) fn class(&mut self, it: &ast::Class, head: Head) {
        self.node(
            Kind::Class,
            self.undecorated(head.span(it.span), &it.decorators),
            |this| {
                this.flag(head.flags);
                this.decorators(&it.decorators);
                this.own_name(it.id.as_ref());
                this.generics(it.type_parameters.as_deref());
                this.each(Role::Base, &it.heritage, |this, base| {
                    this.applied(
                        base.expression.span(),
                        base.type_arguments.as_deref(),
                        |this| this.expression(&base.expression),
                    );
                });
                this.each(Role::Base, &it.implements, |this, base| {
                    this.tagged(Kind::Type, Tag::Interface, base.span, |this| {
                        this.applied(base.span, base.type_arguments.as_deref(), |this| {
                            this.visit_ts_type_name(&base.expression)
                        });
                    });
                });
                this.members(it.body.span, &it.body.body, Self::class_member);
            },
        );
    }

    /// The body of a type or a namespace.
    pub(super) fn members<T>(
        &mut self,
        span: oxc_span::Span,
        members: &[T],
        lower: impl FnMut(&mut Self, &T),
    ) {
        self.role(Role::Body, |this| {
            this.node(Kind::Block, span, |this| {
                this.each(Role::Child, members, lower)
            })
        });
    }

    fn class_member(&mut self, member: &ClassElement) {
        match member {
            ClassElement::MethodDefinition(it) => {
                let tag = match it.kind {
                    MethodDefinitionKind::Constructor => Tag::Constructor,
                    MethodDefinitionKind::Get | MethodDefinitionKind::Set => Tag::Accessor,
                    MethodDefinitionKind::Method => Tag::None,
                };
                self.tagged(
                    Kind::Function,
                    tag,
                    self.undecorated(it.span.into(), &it.decorators),
                    |this| {
                        this.flag(member_flags(
                            &it.key,
                            it.accessibility,
                            it.r#static,
                            it.optional,
                        ));
                        this.decorators(&it.decorators);
                        this.key(&it.key);
                        this.function_parts(&it.value);
                    },
                );
            }
            ClassElement::PropertyDefinition(it) => {
                self.node(
                    Kind::Field,
                    self.undecorated(it.span.into(), &it.decorators),
                    |this| {
                        this.flag(member_flags(
                            &it.key,
                            it.accessibility,
                            it.r#static,
                            it.optional,
                        ));
                        this.flag(Flags::CONST.when(it.readonly));
                        this.decorators(&it.decorators);
                        this.key(&it.key);
                        this.annotation(it.type_annotation.as_deref());
                        this.each(Role::Value, &it.value, Self::expression);
                    },
                );
            }
            _ => self.node(Kind::Block, member.span(), |this| {
                walk::walk_class_element(this, member)
            }),
        }
    }

    fn namespace(&mut self, it: &ast::TSNamespaceDeclaration, head: Head) {
        self.node(Kind::Namespace, head.span(it.span), |this| {
            this.flag(head.flags);
            this.own_name(Some(&it.id));
            match &it.body {
                ast::TSNamespaceDeclarationBody::TSModuleBlock(block) => {
                    this.members(block.span, &block.body, |this, statement| {
                        this.statement(statement)
                    });
                }
                ast::TSNamespaceDeclarationBody::TSNamespaceDeclaration(inner) => {
                    this.members(inner.span, std::slice::from_ref(inner), |this, inner| {
                        this.namespace(
                            inner,
                            Head {
                                start: None,
                                flags: Flags::PUBLIC,
                            },
                        );
                    });
                }
            }
        });
    }
}
