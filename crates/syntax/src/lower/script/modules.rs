//! Imports and exports, of ES modules and of CommonJS alike.

use oxc_ast::ast::{
    self, BindingPattern, Expression, ImportDeclarationSpecifier, ModuleDeclaration,
};
use oxc_ast_visit::Visit;
use oxc_span::GetSpan;

use super::Script;
use super::declarations::Head;
use crate::lower::builder::Lower;
use crate::{Flags, Kind, Role, Span, Tag};

type OxcSpan = oxc_span::Span;

/// The span of a string that is written out in full.
fn literal(expression: &Expression) -> Option<OxcSpan> {
    match expression {
        Expression::StringLiteral(it) => Some(it.span),
        Expression::TemplateLiteral(it) if it.expressions.is_empty() => Some(it.span),
        _ => None,
    }
}

/// How a call loads a module, and the string that names the module.
fn required(call: &ast::CallExpression) -> Option<(Tag, OxcSpan)> {
    let source = literal(call.arguments.first()?.as_expression()?)?;
    if call.callee.is_specific_id("require") {
        return Some((Tag::None, source));
    }
    call.callee
        .is_specific_member_access("require", "resolve")
        .then_some((Tag::Located, source))
}

/// The same for an expression whose value is the module.
fn loaded(expression: &Expression) -> Option<(Tag, OxcSpan)> {
    match expression {
        Expression::CallExpression(call) => required(call).filter(|(tag, _)| *tag == Tag::None),
        Expression::AwaitExpression(it) => match &it.argument {
            Expression::ImportExpression(it) => Some((Tag::Dynamic, literal(&it.source)?)),
            _ => None,
        },
        _ => None,
    }
}

impl Script<'_> {
    fn import(
        &mut self,
        tag: Tag,
        flags: Flags,
        span: impl Into<Span>,
        source: OxcSpan,
        items: impl FnOnce(&mut Self),
    ) {
        self.tagged(Kind::Import, tag, span, |this| {
            this.flag(flags);
            this.leaf_as(Role::Source, Kind::Str, source);
            items(this);
        });
    }

    /// `target` is a `Binding` in an import, and a `Key` in a re-export, which binds nothing.
    fn item(
        &mut self,
        tag: Tag,
        is_type: bool,
        name: Option<OxcSpan>,
        kind: Kind,
        target: OxcSpan,
    ) {
        self.tagged(Kind::ImportItem, tag, target, |this| {
            this.flag(Flags::TYPE_ONLY.when(is_type));
            this.each(Role::Name, name, |this, name| this.leaf(Kind::Key, name));
            this.leaf_as(Role::Target, kind, target);
        });
    }

    fn export(&mut self, span: OxcSpan, name: Option<OxcSpan>, value: impl FnOnce(&mut Self)) {
        self.node(Kind::Export, span, |this| {
            this.each(Role::Name, name, |this, name| this.leaf(Kind::Key, name));
            this.role(Role::Value, value);
        });
    }

    pub(super) fn module_declaration(&mut self, declaration: &ModuleDeclaration) {
        let span = declaration.span();
        let head = |flags| Head {
            start: Some(span.start),
            flags: Flags::PUBLIC | flags,
        };
        let typed = |kind: ast::ImportOrExportKind| Flags::TYPE_ONLY.when(kind.is_type());
        match declaration {
            ModuleDeclaration::ImportDeclaration(it) => {
                self.import(
                    Tag::None,
                    typed(it.import_kind),
                    span,
                    it.source.span,
                    |this| {
                        for specifier in it.specifiers.iter().flatten() {
                            this.specifier(specifier);
                        }
                    },
                );
            }
            ModuleDeclaration::ExportAllDeclaration(it) => {
                let flags = Flags::PUBLIC | typed(it.export_kind);
                self.import(Tag::None, flags, span, it.source.span, |this| {
                    match &it.exported {
                        Some(name) => this.item(Tag::Whole, false, None, Kind::Key, name.span()),
                        None => this.tagged(Kind::ImportItem, Tag::Glob, span, |_| {}),
                    }
                });
            }
            ModuleDeclaration::ExportFromDeclaration(it) => {
                self.import(
                    Tag::None,
                    Flags::PUBLIC | typed(it.export_kind),
                    span,
                    it.source.span,
                    |this| {
                        for it in &it.specifiers {
                            let is_type = it.export_kind.is_type();
                            this.item(
                                Tag::None,
                                is_type,
                                Some(it.local.span()),
                                Kind::Key,
                                it.exported.span(),
                            );
                        }
                    },
                );
            }
            ModuleDeclaration::ExportNamedDeclaration(list) => {
                for it in &list.specifiers {
                    self.export(it.span, Some(it.exported.span()), |this| {
                        this.flag(typed(list.export_kind) | typed(it.export_kind));
                        this.leaf(Kind::Name, it.local.span());
                    });
                }
            }
            ModuleDeclaration::ExportDeclaration(it) => {
                self.declaration(&it.declaration, head(Flags::empty()))
            }
            ModuleDeclaration::ExportDefaultDeclaration(it) => match &it.declaration {
                ast::ExportDefaultDeclarationKind::FunctionDeclaration(it) => {
                    self.function(it, head(Flags::DEFAULT))
                }
                ast::ExportDefaultDeclarationKind::ClassDeclaration(it) => {
                    self.class(it, head(Flags::DEFAULT))
                }
                ast::ExportDefaultDeclarationKind::TSInterfaceDeclaration(it) => {
                    self.interface(it, head(Flags::DEFAULT))
                }
                value => self.export(span, None, |this| {
                    this.each(Role::Value, value.as_expression(), Self::expression)
                }),
            },
            ModuleDeclaration::TSExportAssignment(it) => {
                self.export(span, None, |this| this.expression(&it.expression))
            }
            ModuleDeclaration::TSNamespaceExportDeclaration(_) => self.leaf(Kind::Opaque, span),
        }
    }

    fn specifier(&mut self, specifier: &ImportDeclarationSpecifier) {
        let (tag, is_type, name) = match specifier {
            ImportDeclarationSpecifier::ImportSpecifier(it) => (
                Tag::None,
                it.import_kind.is_type(),
                Some(it.imported.span()),
            ),
            ImportDeclarationSpecifier::ImportDefaultSpecifier(_) => (Tag::Default, false, None),
            ImportDeclarationSpecifier::ImportNamespaceSpecifier(_) => (Tag::Whole, false, None),
        };
        self.item(tag, is_type, name, Kind::Binding, specifier.local().span);
    }

    pub(super) fn import_equals(&mut self, it: &ast::TSImportEqualsDeclaration, head: Head) {
        if let ast::TSModuleReference::ExternalModuleReference(module) = &it.module_reference {
            let flags = head.flags | Flags::TYPE_ONLY.when(it.import_kind.is_type());
            return self.import(Tag::None, flags, it.span, module.expression.span, |this| {
                this.item(Tag::Whole, false, None, Kind::Binding, it.id.span);
            });
        }
        self.node(Kind::Var, head.span(it.span), |this| {
            this.flag(head.flags | Flags::CONST);
            this.role(Role::Value, |this| {
                this.visit_ts_module_reference(&it.module_reference)
            });
            this.leaf_as(Role::Target, Kind::Binding, it.id.span);
        });
    }

    pub(super) fn import_type(&mut self, it: &ast::TSImportType) {
        self.import(
            Tag::None,
            Flags::TYPE_ONLY,
            it.span,
            it.source.span,
            |this| {
                this.type_arguments(it.type_arguments.as_deref());
            },
        );
    }

    pub(super) fn dynamic_import(&mut self, it: &ast::ImportExpression) {
        self.tagged(Kind::Import, Tag::Dynamic, it.span, |this| {
            this.each(Role::Source, [&it.source], Self::expression)
        });
    }

    /// Lowers `/// <reference path="…" />`, if `comment` is one.
    pub(super) fn reference_directive(&mut self, comment: Span) {
        let directive = comment
            .of(self.text)
            .strip_prefix("///")
            .map(str::trim_start);
        let Some(quoted) = directive.and_then(|text| text.strip_prefix("<reference path=")) else {
            return;
        };
        if let Some(length) = quoted.get(1..).and_then(|rest| rest.find(['"', '\''])) {
            let start = comment.end - quoted.len() as u32;
            self.import(
                Tag::Module,
                Flags::TYPE_ONLY,
                comment,
                OxcSpan::sized(start, length as u32 + 2),
                |_| {},
            );
        }
    }

    /// Lowers `call` if it is a `require`, and says whether it was.
    pub(super) fn require(&mut self, call: &ast::CallExpression) -> bool {
        required(call)
            .map(|(tag, source)| self.import(tag, Flags::empty(), call.span, source, |_| {}))
            .is_some()
    }

    /// Lowers `const x = require("m")`, or a plain destructuring of it, as the import that it is.
    pub(super) fn bound_require(&mut self, declarator: &ast::VariableDeclarator) -> bool {
        let (module, member) = match &declarator.init {
            Some(Expression::StaticMemberExpression(it)) => (&it.object, Some(it.property.span)),
            Some(init) => (init, None),
            None => return false,
        };
        let Some((tag, source)) = loaded(module) else {
            return false;
        };
        let items = match &declarator.id {
            BindingPattern::BindingIdentifier(it) => Some(vec![(member, it.span)]),
            BindingPattern::ObjectPattern(it) if member.is_none() && it.rest.is_none() => {
                (it.properties.iter())
                    .map(|property| match &property.value {
                        BindingPattern::BindingIdentifier(it) if !property.computed => {
                            Some((Some(property.key.span()), it.span))
                        }
                        _ => None,
                    })
                    .collect()
            }
            _ => None,
        };
        let Some(items) = items else { return false };
        self.import(tag, Flags::empty(), declarator.span, source, |this| {
            for (name, target) in items {
                this.item(
                    if name.is_some() {
                        Tag::None
                    } else {
                        Tag::Whole
                    },
                    false,
                    name,
                    Kind::Binding,
                    target,
                );
            }
        });
        true
    }

    /// Lowers `statement` if it assigns to `module.exports` or to one export, and says whether it
    /// did.
    pub(super) fn common_js_export(&mut self, statement: &ast::Statement) -> bool {
        let ast::Statement::ExpressionStatement(statement) = statement else {
            return false;
        };
        let Expression::AssignmentExpression(assignment) = &statement.expression else {
            return false;
        };
        let mut left = &assignment.left;
        let mut value = &assignment.right;
        // `exports = module.exports = x` and its mirror image.
        if let Expression::AssignmentExpression(inner) = value
            && let Some(bare) = [left, &inner.left]
                .iter()
                .position(|it| it.span().source_text(self.text) == "exports")
        {
            (left, value) = (if bare == 0 { &inner.left } else { left }, &inner.right);
        }
        let ast::AssignmentTarget::StaticMemberExpression(target) = left else {
            return false;
        };
        if target.object.is_specific_id("exports")
            || target.object.is_specific_member_access("module", "exports")
        {
            self.export(statement.span, Some(target.property.span), |this| {
                this.expression(value)
            });
        } else if target.object.is_specific_id("module") && target.property.name == "exports" {
            self.module_exports(statement.span, value);
        } else {
            return false;
        }
        true
    }

    fn module_exports(&mut self, span: OxcSpan, value: &Expression) {
        let whole = |this: &mut Self, span, value: &Expression| match loaded(value) {
            Some((tag, source)) => this.import(tag, Flags::PUBLIC, span, source, |this| {
                this.tagged(Kind::ImportItem, Tag::Glob, span, |_| {});
            }),
            None => this.export(span, None, |this| this.expression(value)),
        };
        let Expression::ObjectExpression(object) = value else {
            return whole(self, span, value);
        };
        for property in &object.properties {
            match property {
                ast::ObjectPropertyKind::ObjectProperty(it) if !it.computed => {
                    self.export(it.span, Some(it.key.span()), |this| {
                        this.expression(&it.value)
                    });
                }
                ast::ObjectPropertyKind::SpreadProperty(it) if loaded(&it.argument).is_some() => {
                    whole(self, it.span, &it.argument)
                }
                other => self.node(Kind::Opaque, other.span(), |this| {
                    this.visit_object_property_kind(other)
                }),
            }
        }
    }
}
