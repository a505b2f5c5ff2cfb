//! GraphQL's schema definition language: object types, their fields, and which types are roots.

use apollo_parser::Parser;
use apollo_parser::cst::{self, CstChildren, CstNode};
use coderec_source::text::Lines;

use crate::{Malformed, Parsed};

/// What the root types are called unless a schema says otherwise.
pub const OPERATIONS: [&str; 3] = ["Query", "Mutation", "Subscription"];

#[derive(Debug, Default)]
pub struct Schema {
    /// Each of [`OPERATIONS`] that a `schema { … }` lists, with the name of its type.
    pub roots: Vec<(&'static str, String)>,
    pub types: Vec<ObjectType>,
}

#[derive(Debug)]
pub struct ObjectType {
    pub name: String,
    /// Whether it starts with `extend`.
    pub is_extension: bool,
    pub directives: Vec<Directive>,
    pub fields: Vec<Field>,
}

#[derive(Clone, Debug)]
pub struct Field {
    pub name: String,
    pub line: u32,
    pub directives: Vec<Directive>,
}

#[derive(Clone, Debug)]
pub struct Directive {
    /// Without its `@`.
    pub name: String,
    pub line: u32,
    /// The name of each argument, with the strings and the members of enums in its value.
    pub arguments: Vec<(String, Vec<String>)>,
}

/// Whether `text` may define an object type or a schema. It spares parsing a client's queries.
pub fn may_define_types(text: &str) -> bool {
    let defines = |(start, _): (usize, &str)| {
        let before = text[..start].trim_end_matches([' ', '\t']);
        before.is_empty() || before.ends_with(['\n', '\r', '}', '"']) || before.ends_with("extend")
    };
    let keywords = text.match_indices("type ");
    text.contains('{') && keywords.chain(text.match_indices("schema")).any(defines)
}

pub fn parse(text: &str) -> Parsed<Schema> {
    let tree = Parser::new(text).parse();
    let lines = Lines::new(text);
    let mut schema = Schema::default();
    for definition in tree.document().definitions() {
        let (directives, fields) = match &definition {
            cst::Definition::ObjectTypeDefinition(object) => {
                (object.directives(), object.fields_definition())
            }
            cst::Definition::ObjectTypeExtension(object) => {
                (object.directives(), object.fields_definition())
            }
            cst::Definition::SchemaDefinition(listed) => {
                add_roots(&mut schema, listed.root_operation_type_definitions());
                continue;
            }
            cst::Definition::SchemaExtension(listed) => {
                add_roots(&mut schema, listed.root_operation_type_definitions());
                continue;
            }
            _ => continue,
        };
        let Some((name, _)) = name_and_line(definition.name(), &lines) else {
            continue;
        };
        let fields = fields.iter().flat_map(|all| all.field_definitions());
        schema.types.push(ObjectType {
            name,
            is_extension: definition.is_extension_definition(),
            directives: read_directives(directives, &lines),
            fields: fields
                .filter_map(|field| read_field(&field, &lines))
                .collect(),
        });
    }
    let fault =
        |error: &apollo_parser::Error| Malformed::at(lines.line_of(error.index()), error.message());
    Parsed {
        value: schema,
        faults: tree.errors().map(fault).collect(),
    }
}

fn add_roots(schema: &mut Schema, listed: CstChildren<cst::RootOperationTypeDefinition>) {
    for root in listed {
        let (Some(keyword), Some(named)) = (root.operation_type(), root.named_type()) else {
            continue;
        };
        let is_meant = |operation: &&str| operation.eq_ignore_ascii_case(&first_token(&keyword));
        if let Some(operation) = OPERATIONS.into_iter().find(is_meant) {
            schema.roots.push((operation, first_token(&named)));
        }
    }
}

fn first_token(node: &impl CstNode) -> String {
    let token = node.syntax().first_token();
    token
        .map(|token| token.text().to_owned())
        .unwrap_or_default()
}

fn name_and_line(name: Option<cst::Name>, lines: &Lines) -> Option<(String, u32)> {
    let token = name?.ident_token()?;
    let line = lines.line_of(token.text_range().start().into());
    Some((token.text().to_owned(), line))
}

fn read_field(field: &cst::FieldDefinition, lines: &Lines) -> Option<Field> {
    // A word with no type is what recovery from a fault leaves behind.
    field.ty()?;
    let (name, line) = name_and_line(field.name(), lines)?;
    Some(Field {
        name,
        line,
        directives: read_directives(field.directives(), lines),
    })
}

fn read_directives(directives: Option<cst::Directives>, lines: &Lines) -> Vec<Directive> {
    let mut found = Vec::new();
    for directive in directives.iter().flat_map(|all| all.directives()) {
        let Some((name, line)) = name_and_line(directive.name(), lines) else {
            continue;
        };
        let mut arguments = Vec::new();
        for argument in directive.arguments().iter().flat_map(|all| all.arguments()) {
            if let Some((key, _)) = name_and_line(argument.name(), lines) {
                arguments.push((key, argument.value().map(words).unwrap_or_default()));
            }
        }
        found.push(Directive {
            name,
            line,
            arguments,
        });
    }
    found
}

fn words(value: cst::Value) -> Vec<String> {
    match value {
        cst::Value::StringValue(text) => vec![first_token(&text).trim_matches('"').to_owned()],
        cst::Value::EnumValue(member) => vec![first_token(&member)],
        cst::Value::ListValue(list) => list.values().flat_map(words).collect(),
        _ => Vec::new(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn roots_fields_and_directives_have_their_lines() {
        let text = "schema { query: Root }\nextend type Root @auth {\n  \"é, type X { y: Z }\"\n  \
            loans(first: Int = 2): [Loan] @can(roles: [CLERK, \"a:b\"])\n}";
        let parsed = parse(text);
        assert!(parsed.faults.is_empty());
        assert_eq!(parsed.value.roots, [("Query", "Root".to_owned())]);
        let [root] = &parsed.value.types[..] else {
            panic!("one type is defined");
        };
        assert!(root.is_extension && root.directives[0].name == "auth");
        let field = &root.fields[0];
        assert_eq!((field.name.as_str(), field.line), ("loans", 4));
        assert_eq!(field.directives[0].arguments[0].1, ["CLERK", "a:b"]);
    }

    #[test]
    fn a_text_that_breaks_off_keeps_the_types_before_the_fault() {
        let whole = "type Query { a: Int }\ntype Mutation { é(b: \"é\") @c(d: [E]): Int }";
        for (end, _) in whole.char_indices().skip(22) {
            assert_eq!(parse(&whole[..end]).value.types[0].fields[0].name, "a");
        }
    }

    #[test]
    fn a_query_defines_no_types() {
        assert!(!may_define_types("query { user { account_type name } }"));
        assert!(may_define_types(
            "scalar Date\n  extend type Query { a: Int }"
        ));
    }
}
