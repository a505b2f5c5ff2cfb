//! Lowers TypeScript and JavaScript through oxc.
//!
//! The visitor sends each family of syntax to its own file. Syntax that none of them handles is
//! still walked, so that the expressions in it are kept.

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

/// Runs `lower` with a [`Script`] that has taken over `builder` for the duration.
fn lend(builder: &mut Builder, text: &str, has_stores: bool, lower: impl FnOnce(&mut Script)) {
    let mut script = Script {
        builder: std::mem::take(builder),
        text,
        has_stores,
    };
    lower(&mut script);
    *builder = script.builder;
}

/// Adds the statements of `text`. Returns whether one of them is a default export.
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
        .any(|statement| matches!(statement, ast::Statement::ExportDefaultDeclaration(_)))
}

/// Adds the code at `span` of a template, as an expression if possible and otherwise as statements.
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
        _ => {
            program(builder, code, Dialect::TypeScript, has_stores);
        }
    }
    builder.shift = 0;
}

impl<'a> Visit<'a> for Script<'_> {
    fn visit_statement(&mut self, node: &ast::Statement<'a>) {
        self.statement(node);
    }

    fn visit_block_statement(&mut self, node: &ast::BlockStatement<'a>) {
        self.node(Kind::Block, node.span, |this| {
            this.visit_statements(&node.body)
        });
    }

    fn visit_function_body(&mut self, node: &ast::FunctionBody<'a>) {
        self.node(Kind::Block, node.span, |this| {
            this.visit_directives(&node.directives);
            this.visit_statements(&node.statements);
        });
    }

    fn visit_variable_declaration(&mut self, node: &ast::VariableDeclaration<'a>) {
        self.variables(node, Default::default());
    }

    fn visit_function(&mut self, node: &ast::Function<'a>, _: ScopeFlags) {
        self.function(node, Default::default());
    }

    fn visit_class(&mut self, node: &ast::Class<'a>) {
        self.class(node, Default::default());
    }

    fn visit_decorator(&mut self, node: &ast::Decorator<'a>) {
        self.wrap(Kind::Decorator, node.span, Some(&node.expression));
    }

    fn visit_binding_pattern(&mut self, node: &ast::BindingPattern<'a>) {
        self.pattern(node);
    }

    fn visit_expression(&mut self, node: &ast::Expression<'a>) {
        self.expression(node);
    }

    fn visit_call_expression(&mut self, node: &ast::CallExpression<'a>) {
        self.call(node);
    }

    fn visit_member_expression(&mut self, node: &ast::MemberExpression<'a>) {
        self.member(node);
    }

    fn visit_spread_element(&mut self, node: &ast::SpreadElement<'a>) {
        self.wrap(Kind::Spread, node.span, Some(&node.argument));
    }

    fn visit_assignment_target_pattern(&mut self, node: &ast::AssignmentTargetPattern<'a>) {
        self.assignment_pattern(node);
    }

    fn visit_jsx_element(&mut self, node: &ast::JSXElement<'a>) {
        self.element(node);
    }

    fn visit_jsx_fragment(&mut self, node: &ast::JSXFragment<'a>) {
        self.node(Kind::Element, node.span, |this| {
            this.visit_jsx_children(&node.children)
        });
    }

    fn visit_jsx_member_expression(&mut self, node: &ast::JSXMemberExpression<'a>) {
        self.dotted(node.span, node.property.span, |this| {
            this.visit_jsx_member_expression_object(&node.object)
        });
    }

    fn visit_jsx_text(&mut self, node: &ast::JSXText<'a>) {
        if !node.value.trim().is_empty() {
            self.leaf(Kind::Text, node.span);
        }
    }

    fn visit_ts_type(&mut self, node: &ast::TSType<'a>) {
        self.type_(node);
    }

    fn visit_ts_import_type(&mut self, node: &ast::TSImportType<'a>) {
        self.import_type(node);
    }

    fn visit_ts_type_parameter(&mut self, node: &ast::TSTypeParameter<'a>) {
        self.type_parameter(node);
    }

    fn visit_ts_qualified_name(&mut self, node: &ast::TSQualifiedName<'a>) {
        self.dotted(node.span, node.right.span, |this| {
            this.visit_ts_type_name(&node.left)
        });
    }

    fn visit_identifier_reference(&mut self, node: &ast::IdentifierReference<'a>) {
        // Svelte's runes, such as `$state`, look like stores but are not.
        const RUNES: [&str; 7] = [
            "state", "derived", "effect", "props", "bindable", "inspect", "host",
        ];
        match node
            .name
            .strip_prefix('$')
            .filter(|name| self.has_stores && name.starts_with(char::is_alphabetic))
        {
            Some(name) if !RUNES.contains(&name) => {
                self.node(Kind::Opaque, node.span, |this| {
                    this.leaf(Kind::Name, Span::new(node.span.start + 1, node.span.end))
                });
            }
            _ => {
                let kind = if node.name == "undefined" {
                    Kind::Null
                } else {
                    Kind::Name
                };
                self.leaf(kind, node.span)
            }
        }
    }

    fn visit_binding_identifier(&mut self, node: &ast::BindingIdentifier<'a>) {
        self.leaf(Kind::Binding, node.span);
    }

    fn visit_identifier_name(&mut self, node: &ast::IdentifierName<'a>) {
        self.leaf(Kind::Key, node.span);
    }

    fn visit_private_identifier(&mut self, node: &ast::PrivateIdentifier<'a>) {
        self.leaf(Kind::Key, node.span);
    }

    fn visit_jsx_identifier(&mut self, node: &ast::JSXIdentifier<'a>) {
        self.leaf(Kind::Key, node.span);
    }

    fn visit_this_expression(&mut self, node: &ast::ThisExpression) {
        self.leaf(Kind::This, node.span);
    }

    fn visit_string_literal(&mut self, node: &ast::StringLiteral<'a>) {
        self.leaf(Kind::Str, node.span);
    }
}
