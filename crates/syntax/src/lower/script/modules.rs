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

/// Returns the span of a string that has no interpolation.
fn literal(expression: &Expression) -> Option<OxcSpan> {
    match expression {
        Expression::StringLiteral(string) => Some(string.span),
        Expression::TemplateLiteral(string) if string.expressions.is_empty() => Some(string.span),
        _ => None,
    }
}

/// Recognises a call that loads a module. Returns how it does so, and the span of the specifier.
fn required(call: &ast::CallExpression) -> Option<(Tag, OxcSpan)> {
    let source = literal(call.arguments.first()?.as_expression()?)?;
    if call.callee.is_specific_id("require") {
        return Some((Tag::None, source));
    }
    call.callee
        .is_specific_member_access("require", "resolve")
        .then_some((Tag::Located, source))
}

/// Like [`required`], for an expression whose value is the module itself.
fn loaded(expression: &Expression) -> Option<(Tag, OxcSpan)> {
    match expression {
        Expression::CallExpression(call) => required(call).filter(|(tag, _)| *tag == Tag::None),
        Expression::AwaitExpression(awaited) => match &awaited.argument {
            Expression::ImportExpression(import) => Some((Tag::Dynamic, literal(&import.source)?)),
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

    /// Adds an item of an import. `kind` is `Binding` in an import, and `Key` in a re-export, which
    /// binds nothing.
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
            ModuleDeclaration::ImportDeclaration(import) => {
                self.import(
                    Tag::None,
                    typed(import.import_kind),
                    span,
                    import.source.span,
                    |this| {
                        for specifier in import.specifiers.iter().flatten() {
                            this.specifier(specifier);
                        }
                    },
                );
            }
            ModuleDeclaration::ExportAllDeclaration(export) => {
                let flags = Flags::PUBLIC | typed(export.export_kind);
                self.import(
                    Tag::None,
                    flags,
                    span,
                    export.source.span,
                    |this| match &export.exported {
                        Some(name) => this.item(Tag::Whole, false, None, Kind::Key, name.span()),
                        None => this.tagged(Kind::ImportItem, Tag::Glob, span, |_| {}),
                    },
                );
            }
            ModuleDeclaration::ExportFromDeclaration(export) => {
                self.import(
                    Tag::None,
                    Flags::PUBLIC | typed(export.export_kind),
                    span,
                    export.source.span,
                    |this| {
                        for specifier in &export.specifiers {
                            let is_type = specifier.export_kind.is_type();
                            this.item(
                                Tag::None,
                                is_type,
                                Some(specifier.local.span()),
                                Kind::Key,
                                specifier.exported.span(),
                            );
                        }
                    },
                );
            }
            ModuleDeclaration::ExportNamedDeclaration(list) => {
                for specifier in &list.specifiers {
                    self.export(specifier.span, Some(specifier.exported.span()), |this| {
                        this.flag(typed(list.export_kind) | typed(specifier.export_kind));
                        this.leaf(Kind::Name, specifier.local.span());
                    });
                }
            }
            ModuleDeclaration::ExportDeclaration(export) => {
                self.declaration(&export.declaration, head(Flags::empty()))
            }
            ModuleDeclaration::ExportDefaultDeclaration(export) => match &export.declaration {
                ast::ExportDefaultDeclarationKind::FunctionDeclaration(function) => {
                    self.function(function, head(Flags::DEFAULT))
                }
                ast::ExportDefaultDeclarationKind::ClassDeclaration(class) => {
                    self.class(class, head(Flags::DEFAULT))
                }
                ast::ExportDefaultDeclarationKind::TSInterfaceDeclaration(interface) => {
                    self.interface(interface, head(Flags::DEFAULT))
                }
                value => self.export(span, None, |this| {
                    this.each(Role::Value, value.as_expression(), Self::expression)
                }),
            },
            ModuleDeclaration::TSExportAssignment(export) => {
                self.export(span, None, |this| this.expression(&export.expression))
            }
            ModuleDeclaration::TSNamespaceExportDeclaration(_) => self.leaf(Kind::Opaque, span),
        }
    }

    fn specifier(&mut self, specifier: &ImportDeclarationSpecifier) {
        let (tag, is_type, name) = match specifier {
            ImportDeclarationSpecifier::ImportSpecifier(named) => (
                Tag::None,
                named.import_kind.is_type(),
                Some(named.imported.span()),
            ),
            ImportDeclarationSpecifier::ImportDefaultSpecifier(_) => (Tag::Default, false, None),
            ImportDeclarationSpecifier::ImportNamespaceSpecifier(_) => (Tag::Whole, false, None),
        };
        self.item(tag, is_type, name, Kind::Binding, specifier.local().span);
    }

    pub(super) fn import_equals(&mut self, import: &ast::TSImportEqualsDeclaration, head: Head) {
        if let ast::TSModuleReference::ExternalModuleReference(module) = &import.module_reference {
            let flags = head.flags | Flags::TYPE_ONLY.when(import.import_kind.is_type());
            return self.import(
                Tag::None,
                flags,
                import.span,
                module.expression.span,
                |this| {
                    this.item(Tag::Whole, false, None, Kind::Binding, import.id.span);
                },
            );
        }
        self.node(Kind::Var, head.span(import.span), |this| {
            this.flag(head.flags | Flags::CONST);
            this.role(Role::Value, |this| {
                this.visit_ts_module_reference(&import.module_reference)
            });
            this.leaf_as(Role::Target, Kind::Binding, import.id.span);
        });
    }

    pub(super) fn import_type(&mut self, import: &ast::TSImportType) {
        self.import(
            Tag::None,
            Flags::TYPE_ONLY,
            import.span,
            import.source.span,
            |this| {
                this.type_arguments(import.type_arguments.as_deref());
            },
        );
    }

    pub(super) fn dynamic_import(&mut self, import: &ast::ImportExpression) {
        self.tagged(Kind::Import, Tag::Dynamic, import.span, |this| {
            this.each(Role::Source, [&import.source], Self::expression)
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

    /// Lowers `call` if it is a `require`. Returns whether it was.
    pub(super) fn require(&mut self, call: &ast::CallExpression) -> bool {
        let Some((tag, source)) = required(call) else {
            return false;
        };
        self.import(tag, Flags::empty(), call.span, source, |_| {});
        true
    }

    /// Lowers `const x = require("m")`, or a plain destructuring of it, as an import. Returns
    /// whether the declarator had that form.
    pub(super) fn bound_require(&mut self, declarator: &ast::VariableDeclarator) -> bool {
        let (module, member) = match &declarator.init {
            Some(Expression::StaticMemberExpression(access)) => {
                (&access.object, Some(access.property.span))
            }
            Some(init) => (init, None),
            None => return false,
        };
        let Some((tag, source)) = loaded(module) else {
            return false;
        };
        let items = match &declarator.id {
            BindingPattern::BindingIdentifier(name) => Some(vec![(member, name.span)]),
            BindingPattern::ObjectPattern(object) if member.is_none() && object.rest.is_none() => {
                object
                    .properties
                    .iter()
                    .map(|property| match &property.value {
                        BindingPattern::BindingIdentifier(name) if !property.computed => {
                            Some((Some(property.key.span()), name.span))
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
                let tag = if name.is_some() {
                    Tag::None
                } else {
                    Tag::Whole
                };
                this.item(tag, false, name, Kind::Binding, target);
            }
        });
        true
    }

    /// Lowers `statement` if it assigns to `module.exports` or to one of the exports. Returns
    /// whether it did.
    pub(super) fn common_js_export(&mut self, statement: &ast::Statement) -> bool {
        let ast::Statement::ExpressionStatement(statement) = statement else {
            return false;
        };
        let Expression::AssignmentExpression(assignment) = &statement.expression else {
            return false;
        };
        let mut left = &assignment.left;
        let mut value = &assignment.right;
        // In `exports = module.exports = x`, in either order, only `module.exports` matters.
        if let Expression::AssignmentExpression(inner) = value
            && let Some(bare) = [left, &inner.left]
                .iter()
                .position(|side| side.span().source_text(self.text) == "exports")
        {
            if bare == 0 {
                left = &inner.left;
            }
            value = &inner.right;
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
                ast::ObjectPropertyKind::ObjectProperty(pair) if !pair.computed => {
                    self.export(pair.span, Some(pair.key.span()), |this| {
                        this.expression(&pair.value)
                    });
                }
                ast::ObjectPropertyKind::SpreadProperty(spread)
                    if loaded(&spread.argument).is_some() =>
                {
                    whole(self, spread.span, &spread.argument)
                }
                other => self.node(Kind::Opaque, other.span(), |this| {
                    this.visit_object_property_kind(other)
                }),
            }
        }
    }
}
