//! A schema of Prisma, Rails or Django that its migrations do not build.

use std::collections::BTreeMap;

use coderec_facts::RailsSchema;
use coderec_formats::sql::{self, ChangeKind, StatementKind};
use coderec_formats::{Format, prisma};
use coderec_packs::KnownKind;
use coderec_semantic::FileRole;
use coderec_source::text::Lines;
use coderec_syntax::DeclKind;

use super::prelude::*;

pub(crate) const RULE: Rule = Rule::finding(
    "schema-drift",
    Kind::Contradiction,
    Check::Repository(check),
)
.project_wide()
.claiming_absence()
.finds(
    "A schema that its migrations do not build: Prisma relations whose foreign keys the \
     migrations drop, Prisma or Django fields that no migration has, and a Rails schema that \
     is older than a migration.",
)
.spares(
    "Prisma schemas that emulate relations, Django models that are abstract, unmanaged or in \
     an app with no migrations, and fields that any migration names.",
);

/// Rails numbers a migration with a timestamp of this many digits.
const TIMESTAMP_DIGITS: usize = 14;

/// A file among Django's migrations with no more lines than this is their `__init__.py`.
const MAX_EMPTY_MIGRATION_LINES: u32 = 3;

/// The options of a model's `Meta`, with their values, for which Django builds no table.
const OPTIONS_WITHOUT_TABLE: [(&str, &str); 2] = [("abstract", "True"), ("managed", "False")];

fn check(context: &Context) -> Vec<Diagnostic> {
    let mut diagnostics = Vec::new();
    for (id, file) in context.project().files() {
        if file.role == FileRole::Test {
            continue;
        }
        match path::name(&file.path) {
            "schema.prisma" => diagnostics.extend(check_prisma(context, id)),
            "schema.rb" if Format::RailsSchema.matches(&file.path) => {
                diagnostics.extend(check_rails(context, id));
            }
            "models.py" if context.libraries.has_pack("django") => {
                diagnostics.extend(check_django(context, id));
            }
            _ => {}
        }
    }
    diagnostics
}

/// The path of the folder `name` beside `file`.
fn folder_beside(context: &Context, file: FileId, name: &str) -> String {
    path::child(path::parent(context.path(file)), name)
}

/// A field that none of the `migrations` in `folder` names.
fn unmigrated_field(name: &str, at: Anchor, folder: &str, migrations: usize) -> Diagnostic {
    let field = shown(name);
    let folder = code(folder);
    let steelman = format!(
        "The database could be changed by other means, but {folder} has {}, and none names the \
         field.",
        count(migrations, "migration")
    );
    let impact = format!("On a database built from {folder}, a query that selects {field} fails.");
    let evidence = format!("{} declares it.", code(&at));
    let judgement = Judgement::confirmed(Severity::High, steelman, impact);
    Diagnostic::new(name, format!("No migration adds {field}"), at, judgement)
        .evidence([evidence])
        .group(format!("fields that no migration in {folder} adds"))
}

fn check_prisma(context: &Context, schema: FileId) -> Vec<Diagnostic> {
    let folder = folder_beside(context, schema, "migrations");
    let files = context.project().files_under(&folder);
    let migrations: Vec<FileId> = files
        .filter(|(_, file)| Format::Sql.matches(&file.path))
        .map(|(id, _)| id)
        .collect();
    if migrations.is_empty() {
        return Vec::new();
    }
    let text = context.text(schema);
    let blocks = prisma::parse(&text);
    let dropped = if blocks.iter().any(emulates_relations) {
        BTreeMap::new()
    } else {
        dropped_constraints(context, &migrations)
    };
    let is_migrated = |column: &str| migrations.iter().any(|id| context.words.has(column, *id));

    let mut diagnostics = Vec::new();
    for model in &blocks {
        if model.keyword != "model" || model.attribute("ignore").is_some() {
            continue;
        }
        for field in &model.fields {
            let at = context.at(schema, field.line);
            if field.is_scalar() && !is_migrated(field.column()) {
                let name = format!("{}.{}", model.name, field.name);
                diagnostics.push(unmigrated_field(&name, at, &folder, migrations.len()));
            } else if let Some(key) = foreign_key_name(model, field)
                && let Some(dropped_at) = dropped.get(&key)
            {
                diagnostics.push(unenforced_relation(model, field, at, dropped_at));
            }
        }
    }
    diagnostics
}

/// Whether `block` has Prisma enforce relations itself, with no foreign keys.
fn emulates_relations(block: &prisma::Block) -> bool {
    block.fields.iter().any(|setting| {
        matches!(setting.name, "relationMode" | "referentialIntegrity") && setting.value == "prisma"
    })
}

/// The constraints that a migration drops and no later one adds again, by name.
fn dropped_constraints(context: &Context, migrations: &[FileId]) -> BTreeMap<String, Anchor> {
    let mut dropped = BTreeMap::new();
    for &file in migrations {
        let text = context.text(file);
        let parsed = sql::parse(&text);
        let is_whole = parsed.faults.is_empty();
        for statement in context.project().salvage(file, parsed) {
            let mut added = Vec::new();
            match statement.kind {
                StatementKind::CreateTable(table) => {
                    added.extend(table.constraints.into_iter().filter_map(|key| key.name));
                }
                StatementKind::AlterTable { changes, .. } => {
                    for change in changes {
                        match change.kind {
                            ChangeKind::DropConstraint(name) => {
                                dropped.insert(name, context.at(file, change.place.line));
                            }
                            ChangeKind::AddConstraint(constraint) => added.extend(constraint.name),
                            ChangeKind::RenameConstraint { to, .. } => added.push(to),
                            _ => {}
                        }
                    }
                }
                _ => {}
            }
            for name in added {
                dropped.remove(&name);
            }
        }
        // The part that could not be read may be the one that adds a constraint again.
        if !is_whole {
            dropped.retain(|name, _| !text.contains(name.as_str()));
        }
    }
    dropped
}

/// Prisma names a foreign key after its table and its columns, unless the relation gives it a name.
fn foreign_key_name(model: &prisma::Block, field: &prisma::Field) -> Option<String> {
    let relation = field.attribute("relation")?;
    if let Some(name) = relation.argument("map") {
        return Some(name.to_owned());
    }
    let mut columns = Vec::new();
    for name in relation.fields() {
        let key_field = model.fields.iter().find(|own| own.name == name)?;
        columns.push(key_field.column());
    }
    Some(format!("{}_{}_fkey", model.table(), columns.join("_")))
}

fn unenforced_relation(
    model: &prisma::Block,
    relation: &prisma::Field,
    declared_at: Anchor,
    dropped_at: &Anchor,
) -> Diagnostic {
    let name = format!("{}.{}", model.name, relation.name);
    let title = format!("The migrations drop the foreign key of {}", shown(&name));
    let steelman = format!(
        "Prisma could enforce the relation itself, but {} does not set `relationMode`, and no \
         later migration adds the key again.",
        code(&declared_at.file)
    );
    let impact = format!(
        "On a migrated database, deleting a {} leaves rows of {} that point at nothing.",
        shown(relation.value),
        shown(model.table())
    );
    let evidence = format!(
        "{} declares the relation, and {} drops its key.",
        code(&declared_at),
        code(dropped_at)
    );
    let judgement = Judgement::confirmed(Severity::High, steelman, impact);
    Diagnostic::new(name, title, dropped_at.clone(), judgement)
        .evidence([evidence])
        .see(declared_at)
        .group("relations whose foreign keys the migrations drop".to_owned())
}

fn check_rails(context: &Context, schema: FileId) -> Option<Diagnostic> {
    let is_timestamp = |text: &str| text.len() == TIMESTAMP_DIGITS && text.parse::<u64>().is_ok();
    let (version, span) = RailsSchema::read(context.project(), schema).version?;
    if !is_timestamp(&version) {
        return None;
    }
    let folder = folder_beside(context, schema, "migrate");
    let (pending, _) = context.project().files_under(&folder).find(|(_, file)| {
        let number = path::name(&file.path).split('_').next().unwrap_or_default();
        is_timestamp(number) && *number > *version
    })?;

    let line = Lines::new(&context.text(schema)).line_of(span.start as usize);
    let at = context.at(schema, line);
    let file = code(&at.file);
    let title = format!("{file} is older than a migration");
    let steelman = format!(
        "The migration may change only data, but Rails records every one in {}.",
        code(&at)
    );
    let impact = format!(
        "A database loaded from {file} has a pending migration, and the tests refuse to run."
    );
    let evidence = format!(
        "It is at version {version}, before {}.",
        code(context.path(pending))
    );
    let judgement = Judgement::confirmed(Severity::Medium, steelman, impact);
    let diagnostic = Diagnostic::new(context.path(schema), title, at, judgement)
        .evidence([evidence])
        .see(context.at(pending, 1));
    Some(diagnostic)
}

fn check_django(context: &Context, models: FileId) -> Vec<Diagnostic> {
    let folder = folder_beside(context, models, "migrations");
    let files = context.project().files_under(&folder);
    let migrations = files
        .filter(|(_, file)| file.role == FileRole::Migration)
        .filter(|(_, file)| file.lines > MAX_EMPTY_MIGRATION_LINES)
        .count();
    if migrations == 0 {
        return Vec::new();
    }
    let Some(file) = context.unit(models).and_then(|unit| context.code(unit)) else {
        return Vec::new();
    };
    // A model may have moved from another app, so the migrations of all apps count.
    let is_migrated = |name: &str| {
        let mut mentions = context.words.active(name);
        mentions.any(|mention| context.file(mention.file).role == FileRole::Migration)
    };

    let mut diagnostics = Vec::new();
    for (_, model) in file.summary.declared() {
        let class = file.root.at(model.node);
        if model.kind != DeclKind::Class || !is_migrated(&model.name) || !has_table(class) {
            continue;
        }
        for field in model_fields(&file, class) {
            if !is_migrated(field.text()) {
                let name = format!("{}.{}", model.name, field.text());
                let at = file.anchor(field);
                diagnostics.push(unmigrated_field(&name, at, &folder, migrations));
            }
        }
    }
    diagnostics
}

fn has_table(class: Node) -> bool {
    let mut variables = class.walk().filter(|node| node.is(NodeKind::Var));
    !variables.any(|variable| match (variable.binding(), variable.value()) {
        (Some(name), Some(value)) => OPTIONS_WITHOUT_TABLE.contains(&(name.text(), value.text())),
        _ => false,
    })
}

/// The names of the fields that `class` stores.
fn model_fields<'g>(file: &Code<'g>, class: Node<'g>) -> Vec<Node<'g>> {
    let is_field = |value: Node<'g>| value.is_call() && file.is_known(KnownKind::ModelField, value);
    let statements = class.all(Role::Body).flat_map(Node::children);
    statements
        .filter(|statement| statement.value().is_some_and(is_field))
        .filter_map(Syntax::binding)
        .collect()
}
