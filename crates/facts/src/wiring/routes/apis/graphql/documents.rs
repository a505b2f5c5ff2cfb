//! The schemas that are written in SDL, in files of their own and in strings.

use coderec_formats::graphql::{self, OPERATIONS, Schema};
use coderec_packs::Graphql;
use coderec_semantic::value::{RouterKind, Site, Unit};
use coderec_semantic::{File, FileId, FileRole};
use coderec_source::{Language, path};
use coderec_syntax::{Kind, Role};

use super::super::package_of;
use crate::wiring::routes::builder::RouteBuilder;

pub(super) struct Document<'g> {
    pub file: &'g File,
    pub package: &'g str,
    /// How many lines of the file come before it.
    pub offset: u32,
    pub schema: Schema,
}

/// A field of a root type in a document.
pub(super) struct RootField<'d> {
    pub operation: &'static str,
    pub owner: &'d graphql::ObjectType,
    pub field: &'d graphql::Field,
}

/// Which of [`OPERATIONS`] the type `name` is the root of, in the schemas of `package`.
pub(super) fn operation_of(
    documents: &[Document],
    package: &str,
    name: &str,
) -> Option<&'static str> {
    let near = documents
        .iter()
        .filter(|document| document.package == package);
    let mut listed = near.flat_map(|document| &document.schema.roots);
    match listed.find(|(_, root)| root == name) {
        Some((operation, _)) => Some(operation),
        None => OPERATIONS.into_iter().find(|operation| *operation == name),
    }
}

impl Document<'_> {
    pub fn root_fields(&self, documents: &[Document]) -> Vec<RootField<'_>> {
        let mut found = Vec::new();
        for owner in &self.schema.types {
            let roots = &self.schema.roots;
            let operation = match roots.iter().find(|(_, root)| *root == owner.name) {
                Some((operation, _)) => Some(*operation),
                // Where a schema has another root, `Subscription` is an ordinary type.
                None if !roots.is_empty() && !owner.is_extension => None,
                None => operation_of(documents, self.package, &owner.name),
            };
            let Some(operation) = operation else {
                continue;
            };
            found.extend(owner.fields.iter().map(|field| RootField {
                operation,
                owner,
                field,
            }));
        }
        found
    }
}

pub(super) fn root_names(documents: &[Document]) -> Vec<String> {
    let listed = documents.iter().flat_map(|document| &document.schema.roots);
    let mut names: Vec<String> = listed.map(|(_, name)| name.clone()).collect();
    names.extend(OPERATIONS.map(str::to_owned));
    names
}

fn is_sdl(file: &File) -> bool {
    let language = Language::of(&file.path);
    language.is_some_and(|language| language.name == "GraphQL")
        || path::extension(&file.path) == "graphqls"
}

pub(super) fn read<'g>(
    builder: &mut RouteBuilder<'_, 'g>,
    kinds: &[(RouterKind<'g>, &Graphql)],
) -> Vec<Document<'g>> {
    let world = builder.world;
    let mut documents = Vec::new();
    for (id, file) in world.project.files() {
        if file.is_sample() || !matches!(file.role, FileRole::Product | FileRole::Generated) {
            continue;
        }
        let has_strings_of_sdl = |(kind, rules): &(RouterKind, &Graphql)| {
            rules.sdl && kind.framework.speaks(file.family())
        };
        let mut schemas = Vec::new();
        if is_sdl(file) {
            schemas.extend(read_file(builder, id).map(|schema| (0, schema)));
        } else if file.is_product()
            && kinds.iter().any(has_strings_of_sdl)
            && let Some(unit) = world.unit(id)
        {
            builder.fuelled(unit, |this| schemas = read_strings(this, unit));
        }
        documents.extend(schemas.into_iter().map(|(offset, schema)| Document {
            file,
            package: package_of(world, &file.path),
            offset,
            schema,
        }));
    }
    documents
}

fn read_file(builder: &RouteBuilder, id: FileId) -> Option<Schema> {
    let project = builder.world.project;
    project.record_dependency(id);
    let text = project.read_text(id)?;
    graphql::may_define_types(&text).then(|| project.salvage(id, graphql::parse(&text)))
}

/// The schemas in the strings of a file, each with the number of lines before it.
fn read_strings<'g>(builder: &mut RouteBuilder<'_, 'g>, unit: &'g Unit) -> Vec<(u32, Schema)> {
    let mut schemas = Vec::new();
    for node in unit.body.root().walk() {
        let is_string =
            matches!(node.kind(), Kind::Str | Kind::Template) && node.role() != Role::Doc;
        if !is_string || !node.text().contains('{') {
            continue;
        }
        let site = Site { unit, node };
        let content = node.text().trim_start_matches(char::is_alphabetic);
        if !graphql::may_define_types(content.trim_start_matches(['`', '\''])) {
            continue;
        }
        let mut parsed = graphql::parse(&text_of(builder, site));
        let offset = site.line() - 1;
        // Other languages define types too, and a string of theirs is no schema with faults.
        let is_root = |object: &graphql::ObjectType| OPERATIONS.contains(&object.name.as_str());
        if parsed.value.types.iter().any(is_root) {
            for fault in &mut parsed.faults {
                fault.line = fault.line.map(|line| line + offset);
            }
        } else {
            parsed.faults.clear();
        }
        schemas.push((offset, builder.world.project.salvage(unit.id, parsed)));
    }
    schemas
}

/// The text of a string, with its lines where they are. What is interpolated among the fields of a
/// type is put in. Elsewhere it is a document of its own, and is left out.
fn text_of<'g>(builder: &mut RouteBuilder<'_, 'g>, string: Site<'g>) -> String {
    if string.node.kind() == Kind::Str {
        let written = string.node.text().trim_start_matches(char::is_alphabetic);
        let quote = ["\"\"\"", "'''", "\"", "'", "`"]
            .into_iter()
            .find(|quote| written.starts_with(quote));
        let quote = quote.unwrap_or_default();
        let inner = written
            .strip_prefix(quote)
            .and_then(|rest| rest.strip_suffix(quote));
        return without_escapes(inner.unwrap_or(written));
    }
    let at = builder.beside(string);
    let mut text = String::new();
    let mut line = string.line();
    for part in string.node.children() {
        let start = string.with(part).line();
        text.extend((line..start).map(|_| '\n'));
        line = line.max(start);
        if part.kind() == Kind::Text {
            text += &without_escapes(part.text());
            line += part.text().matches('\n').count() as u32;
        } else if text.matches('{').count() > text.matches('}').count() {
            let value = builder.eval(part, at);
            // A carriage return ends a comment of GraphQL's, and is not counted as a line here.
            text += &value.known().unwrap_or_default().replace('\n', "\r");
        }
    }
    text
}

fn without_escapes(written: &str) -> String {
    written
        .replace("\\n", "\r")
        .replace("\\\"", "\"")
        .replace("\\`", "`")
}
