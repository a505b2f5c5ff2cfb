//! TypeScript and JavaScript, through oxc.
//!
//! The visitor sends each family of syntax to its own file. What none of them takes is walked, so
//! that its expressions are kept.

mod declarations;
mod expressions;
mod modules;
mod recover;
mod statements;
mod types;

use oxc_allocator::Allocator;
use oxc_ast::ast;
use oxc_ast_visit::Visit;
use oxc_syntax::scope::ScopeFlags;

use super::builder::{Builder, Lower};
use crate::{Dialect, Flags, Kind, Span};

struct Script<'s> {
    builder: Builder,
    text: &'s str,
    /// Whether `$name` reads the store `name`, as in Svelte.
    has_stores: bool,
}

impl Lower for Script<'_> {
    fn builder(&mut self) -> &mut Builder {
        &mut self.builder
    }
}

impl From<oxc_span::Span> for Span {
    fn from(span: oxc_span::Span) -> Self {
        Self::new(span.start, span.end)
    }
}

pub(crate) fn lower(text: &str, dialect: Dialect) -> Builder {
    let mut builder = Builder::default();
    builder.node(Kind::File, Span::new(0, text.len() as u32), |builder| {
        builder.flag(Flags::TYPE_ONLY.when(dialect == Dialect::Declarations));
        program(builder, text, dialect, false);
    });
    builder
}

fn lend(builder: &mut Builder, text: &str, has_stores: bool, lower: impl FnOnce(&mut Script)) {
    let mut script = Script {
        builder: std::mem::take(builder),
        text,
        has_stores,
    };
    lower(&mut script);
    *builder = script.builder;
}

/// Adds the statements of `text`, and says whether one is a default export.
pub(super) fn program(
    builder: &mut Builder,
    text: &str,
    dialect: Dialect,
    has_stores: bool,
) -> bool {
    if !builder.admits(text, crate::Family::Script) {
        return false;
    }
    let allocator = Allocator::default();
    let (program, errors) = recover::parse(&allocator, text, dialect);
    for offset in errors {
        builder.error(offset);
    }
    lend(builder, text, has_stores, |script| {
        for comment in &program.comments {
            script.builder.comment(comment.span.into());
            script.reference_directive(comment.span.into());
        }
        script.visit_directives(&program.directives);
        for statement in &program.body {
            if !script.common_js_export(statement) {
                script.statement(statement);
            }
        }
    });
    program
        .body
        .iter()
        .any(|it| matches!(it, ast::Statement::ExportDefaultDeclaration(_)))
}

/// Adds the expression, or else the statements, at `span` of a template.
pub(super) fn fragment(builder: &mut Builder, text: &str, span: Span, has_stores: bool) {
    let allocator = Allocator::default();
    let code = span.of(text);
    if !builder.admits(code, crate::Family::Script) {
        return;
    }
    builder.shift = span.start.into();
    match oxc_parser::Parser::new(&allocator, code, oxc_span::SourceType::ts()).parse_expression() {
        Ok(expression) if !code.contains(';') || code.trim_start().starts_with(['(', '{', '[']) => {
            lend(builder, code, has_stores, |script| {
                script.expression(&expression)
            });
        }
        _ => _ = program(builder, code, Dialect::TypeScript, has_stores),
    }
    builder.shift = 0;
}

impl<'a> Visit<'a> for Script<'_> {
    fn visit_statement(&mut self, it: &ast::Statement<'a>) {
        self.statement(it);
    }

    fn visit_block_statement(&mut self, it: &ast::BlockStatement<'a>) {
        self.node(Kind::Block, it.span, |this| this.visit_statements(&it.body));
    }

    fn visit_function_body(&mut self, it: &ast::FunctionBody<'a>) {
        self.node(Kind::Block, it.span, |this| {
            this.visit_directives(&it.directives);
            this.visit_statements(&it.statements);
        });
    }

    fn visit_variable_declaration(&mut self, it: &ast::VariableDeclaration<'a>) {
        self.variables(it, Default::default());
    }

    fn visit_function(&mut self, it: &ast::Function<'a>, _: ScopeFlags) {
        self.function(it, Default::default());
    }

    fn visit_class(&mut self, it: &ast::Class<'a>) {
        self.class(it, Default::default());
    }

    fn visit_decorator(&mut self, it: &ast::Decorator<'a>) {
        self.wrap(Kind::Decorator, it.span, Some(&it.expression));
    }

    fn visit_binding_pattern(&mut self, it: &ast::BindingPattern<'a>) {
        self.pattern(it);
    }

    fn visit_expression(&mut self, it: &ast::Expression<'a>) {
        self.expression(it);
    }

    fn visit_call_expression(&mut self, it: &ast::CallExpression<'a>) {
        self.call(it);
    }

    fn visit_member_expression(&mut self, it: &ast::MemberExpression<'a>) {
        self.member(it);
    }

    fn visit_spread_element(&mut self, it: &ast::SpreadElement<'a>) {
        self.wrap(Kind::Spread, it.span, Some(&it.argument));
    }

    fn visit_assignment_target_pattern(&mut self, it: &ast::AssignmentTargetPattern<'a>) {
        self.assignment_pattern(it);
    }

    fn visit_jsx_element(&mut self, it: &ast::JSXElement<'a>) {
        self.element(it);
    }

    fn visit_jsx_fragment(&mut self, it: &ast::JSXFragment<'a>) {
        self.node(Kind::Element, it.span, |this| {
            this.visit_jsx_children(&it.children)
        });
    }

    fn visit_jsx_member_expression(&mut self, it: &ast::JSXMemberExpression<'a>) {
        self.dotted(it.span, it.property.span, |this| {
            this.visit_jsx_member_expression_object(&it.object)
        });
    }

    fn visit_jsx_text(&mut self, it: &ast::JSXText<'a>) {
        if !it.value.trim().is_empty() {
            self.leaf(Kind::Text, it.span);
        }
    }

    fn visit_ts_type(&mut self, it: &ast::TSType<'a>) {
        self.type_(it);
    }

    fn visit_ts_import_type(&mut self, it: &ast::TSImportType<'a>) {
        self.import_type(it);
    }

    fn visit_ts_type_parameter(&mut self, it: &ast::TSTypeParameter<'a>) {
        self.type_parameter(it);
    }

    fn visit_ts_qualified_name(&mut self, it: &ast::TSQualifiedName<'a>) {
        self.dotted(it.span, it.right.span, |this| {
            this.visit_ts_type_name(&it.left)
        });
    }

    fn visit_identifier_reference(&mut self, it: &ast::IdentifierReference<'a>) {
        const RUNES: [&str; 7] = [
            "state", "derived", "effect", "props", "bindable", "inspect", "host",
        ];
        match it
            .name
            .strip_prefix('$')
            .filter(|name| self.has_stores && name.starts_with(char::is_alphabetic))
        {
            Some(name) if !RUNES.contains(&name) => {
                self.node(Kind::Opaque, it.span, |this| {
                    this.leaf(Kind::Name, Span::new(it.span.start + 1, it.span.end))
                });
            }
            _ => self.leaf(
                if it.name == "undefined" {
                    Kind::Null
                } else {
                    Kind::Name
                },
                it.span,
            ),
        }
    }

    fn visit_binding_identifier(&mut self, it: &ast::BindingIdentifier<'a>) {
        self.leaf(Kind::Binding, it.span);
    }

    fn visit_identifier_name(&mut self, it: &ast::IdentifierName<'a>) {
        self.leaf(Kind::Key, it.span);
    }

    fn visit_private_identifier(&mut self, it: &ast::PrivateIdentifier<'a>) {
        self.leaf(Kind::Key, it.span);
    }

    fn visit_jsx_identifier(&mut self, it: &ast::JSXIdentifier<'a>) {
        self.leaf(Kind::Key, it.span);
    }

    fn visit_this_expression(&mut self, it: &ast::ThisExpression) {
        self.leaf(Kind::This, it.span);
    }

    fn visit_string_literal(&mut self, it: &ast::StringLiteral<'a>) {
        self.leaf(Kind::Str, it.span);
    }
}
