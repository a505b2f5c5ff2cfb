//! The `db/schema.rb` that Rails dumps, read from its neutral tree.

use coderec_semantic::{FileId, Project};
use coderec_syntax::{Kind, Node, Role, Span};

#[derive(Debug, Default)]
pub struct RailsSchema {
    /// The number of the last migration that it includes, without underscores, and where that is
    /// written.
    pub version: Option<(String, Span)>,
    pub tables: Vec<RailsTable>,
}

#[derive(Debug)]
pub struct RailsTable {
    pub name: String,
    pub span: Span,
    /// With the primary key, which the block does not list.
    pub columns: Vec<String>,
    /// The statements of its block: columns, indexes and constraints.
    pub members: Vec<Span>,
}

impl RailsSchema {
    /// It is empty if the file was not parsed, which is a gap already.
    pub fn read(project: &Project, file: FileId) -> Self {
        let mut schema = Self::default();
        let Some(body) = project.body(file) else {
            return schema;
        };
        for call in body.root().walk().filter(|node| node.kind() == Kind::Call) {
            match method(call) {
                "define" => {
                    let number = option(call, "version");
                    schema.version =
                        number.map(|number| (number.text().replace('_', ""), number.span()));
                }
                "create_table" => schema.tables.extend(table(call)),
                _ => {}
            }
        }
        schema
    }
}

fn table(call: Node) -> Option<RailsTable> {
    let name = names(call).next()?;
    let mut columns = vec!["id".to_owned()];
    columns.extend(
        option(call, "primary_key")
            .into_iter()
            .flat_map(Node::walk)
            .filter_map(literal),
    );
    let mut members = Vec::new();
    let block = call
        .all(Role::Arg)
        .find(|argument| argument.kind() == Kind::Lambda);
    for member in block
        .and_then(|block| block.get(Role::Body))
        .into_iter()
        .flat_map(Node::children)
    {
        members.push(member.span());
        match method(member) {
            "index" | "check_constraint" | "exclusion_constraint" | "unique_constraint" => {}
            "timestamps" => columns.extend(["created_at".to_owned(), "updated_at".to_owned()]),
            "references" | "belongs_to" => {
                columns.extend(names(member).map(|name| format!("{name}_id")))
            }
            "column" => columns.extend(names(member).next()),
            _ => columns.extend(names(member)),
        }
    }
    Some(RailsTable {
        name,
        span: call.span(),
        columns,
        members,
    })
}

fn method(call: Node<'_>) -> &str {
    call.get(Role::Callee)
        .map_or("", |callee| callee.name().unwrap_or(callee.identifier()))
}

/// The arguments that are strings or symbols.
fn names(call: Node<'_>) -> impl Iterator<Item = String> {
    call.all(Role::Arg).filter_map(literal)
}

fn literal(node: Node) -> Option<String> {
    match node.kind() {
        Kind::Key => node.text().strip_prefix(':').map(str::to_owned),
        _ => node.string().map(String::from),
    }
}

fn option<'t>(call: Node<'t>, name: &str) -> Option<Node<'t>> {
    call.all(Role::Arg)
        .find(|pair| pair.kind() == Kind::Pair && pair.name() == Some(name))?
        .get(Role::Value)
}
