//! Variables, functions, classes and namespaces.

use oxc_ast::ast::{self, BindingPattern, ClassElement, Declaration, MethodDefinitionKind};
use oxc_ast_visit::{Visit, walk};
use oxc_span::GetSpan;

use super::Script;
use crate::lower::builder::Lower;
use crate::{Flags, Kind, Role, Span, Tag};

/// What an `export` in front of a declaration adds to its span and its flags.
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
            Declaration::VariableDeclaration(variable) => self.variables(variable, head),
            Declaration::FunctionDeclaration(function) => self.function(function, head),
            Declaration::ClassDeclaration(class) => self.class(class, head),
            Declaration::TSTypeAliasDeclaration(type_alias) => self.alias(type_alias, head),
            Declaration::TSInterfaceDeclaration(interface) => self.interface(interface, head),
            Declaration::TSEnumDeclaration(enum_node) => self.enum_(enum_node, head),
            Declaration::TSNamespaceDeclaration(namespace) => self.namespace(namespace, head),
            Declaration::TSImportEqualsDeclaration(import_equals) => {
                self.import_equals(import_equals, head)
            }
            _ => self.node(Kind::Block, declaration.span(), |this| {
                this.flag(Flags::TYPE_ONLY);
                walk::walk_declaration(this, declaration);
            }),
        }
    }

    pub(super) fn variables(&mut self, declaration: &ast::VariableDeclaration, head: Head) {
        let tag = if declaration.kind.is_var() {
            Tag::Hoisted
        } else {
            Tag::None
        };
        for declarator in &declaration.declarations {
            if head.flags.is_empty() && self.bound_require(declarator) {
                continue;
            }
            let span = if declaration.declarations.len() == 1 {
                head.span(declaration.span)
            } else {
                declarator.span.into()
            };
            self.tagged(Kind::Var, tag, span, |this| {
                this.flag(head.flags | Flags::CONST.when(declaration.kind.is_const()));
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
            BindingPattern::BindingIdentifier(binding_identifier) => {
                self.leaf(Kind::Binding, binding_identifier.span)
            }
            BindingPattern::ObjectPattern(object_pattern) => {
                self.node(Kind::Map, object_pattern.span, |this| {
                    for property in &object_pattern.properties {
                        this.node(Kind::Pair, property.span, |this| {
                            this.key(&property.key);
                            this.each(Role::Value, [&property.value], Self::pattern);
                        });
                    }
                    this.each(Role::Child, object_pattern.rest.as_deref(), rest);
                })
            }
            BindingPattern::ArrayPattern(array_pattern) => {
                self.node(Kind::List, array_pattern.span, |this| {
                    for element in &array_pattern.elements {
                        match element {
                            Some(element) => this.pattern(element),
                            None => this.leaf(
                                Kind::Opaque,
                                Span::new(array_pattern.span.start, array_pattern.span.start),
                            ),
                        }
                    }
                    this.each(Role::Child, array_pattern.rest.as_deref(), rest);
                })
            }
            BindingPattern::AssignmentPattern(assignment_pattern) => {
                self.node(Kind::Param, assignment_pattern.span, |this| {
                    this.value(&assignment_pattern.right);
                    this.each(Role::Target, [&assignment_pattern.left], Self::pattern);
                })
            }
        }
    }

    pub(super) fn key(&mut self, key: &ast::PropertyKey) {
        self.role(Role::Name, |this| this.visit_property_key(key));
    }

    pub(super) fn own_name(&mut self, id: Option<&ast::BindingIdentifier>) {
        self.each(Role::Name, id, Self::visit_binding_identifier);
    }

    pub(super) fn function(&mut self, function: &ast::Function, head: Head) {
        let (kind, tag) = if function.is_expression() {
            (Kind::Lambda, Tag::OwnThis)
        } else {
            (Kind::Function, Tag::None)
        };
        self.tagged(kind, tag, head.span(function.span), |this| {
            this.flag(head.flags);
            this.own_name(function.id.as_ref());
            this.function_parts(function);
        });
    }

    fn function_parts(&mut self, function: &ast::Function) {
        self.flag(Flags::ASYNC.when(function.r#async));
        self.signature(
            function.type_parameters.as_deref(),
            &function.params,
            function.return_type.as_deref(),
        );
        self.each(
            Role::Body,
            function.body.as_deref(),
            Self::visit_function_body,
        );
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
                // `constructor(private store: Store)` also declares a field, which the flag marks.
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

    /// Returns `span` without the decorators that it starts with.
    fn undecorated(&self, span: Span, decorators: &[ast::Decorator]) -> Span {
        match decorators {
            [first, .., last] | [first @ last] if first.span.start <= span.start => {
                let rest = Span::new(last.span.end.max(span.start), span.end).of(self.text);
                Span::new(span.end - rest.trim_start().len() as u32, span.end)
            }
            _ => span,
        }
    }

    pub(super) fn class(&mut self, class: &ast::Class, head: Head) {
        self.node(
            Kind::Class,
            self.undecorated(head.span(class.span), &class.decorators),
            |this| {
                this.flag(head.flags);
                this.decorators(&class.decorators);
                this.own_name(class.id.as_ref());
                this.generics(class.type_parameters.as_deref());
                this.each(Role::Base, &class.heritage, |this, base| {
                    this.with_type_args(
                        base.expression.span(),
                        base.type_arguments.as_deref(),
                        |this| this.expression(&base.expression),
                    );
                });
                this.each(Role::Base, &class.implements, |this, base| {
                    this.tagged(Kind::Type, Tag::Interface, base.span, |this| {
                        this.with_type_args(base.span, base.type_arguments.as_deref(), |this| {
                            this.visit_ts_type_name(&base.expression)
                        });
                    });
                });
                this.members(class.body.span, &class.body.body, Self::class_member);
            },
        );
    }

    /// Adds the body of a type or a namespace.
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
            ClassElement::MethodDefinition(method) => {
                let tag = match method.kind {
                    MethodDefinitionKind::Constructor => Tag::Constructor,
                    MethodDefinitionKind::Get | MethodDefinitionKind::Set => Tag::Accessor,
                    MethodDefinitionKind::Method => Tag::None,
                };
                self.tagged(
                    Kind::Function,
                    tag,
                    self.undecorated(method.span.into(), &method.decorators),
                    |this| {
                        this.flag(member_flags(
                            &method.key,
                            method.accessibility,
                            method.r#static,
                            method.optional,
                        ));
                        this.decorators(&method.decorators);
                        this.key(&method.key);
                        this.function_parts(&method.value);
                    },
                );
            }
            ClassElement::PropertyDefinition(property) => {
                self.node(
                    Kind::Field,
                    self.undecorated(property.span.into(), &property.decorators),
                    |this| {
                        this.flag(member_flags(
                            &property.key,
                            property.accessibility,
                            property.r#static,
                            property.optional,
                        ));
                        this.flag(Flags::CONST.when(property.readonly));
                        this.decorators(&property.decorators);
                        this.key(&property.key);
                        this.annotation(property.type_annotation.as_deref());
                        this.each(Role::Value, &property.value, Self::expression);
                    },
                );
            }
            _ => self.node(Kind::Block, member.span(), |this| {
                walk::walk_class_element(this, member)
            }),
        }
    }

    fn namespace(&mut self, namespace: &ast::TSNamespaceDeclaration, head: Head) {
        self.node(Kind::Namespace, head.span(namespace.span), |this| {
            this.flag(head.flags);
            this.own_name(Some(&namespace.id));
            match &namespace.body {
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
