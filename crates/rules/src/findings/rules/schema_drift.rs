use std::collections::BTreeMap;

use coderec_facts::RailsSchema;
use coderec_formats::sql::{self, ChangeKind, StatementKind};
use coderec_formats::{Format, prisma};
use coderec_semantic::{File, FileRole};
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

fn check(context: &Context) -> Vec<Diagnostic> {
    let of_file = |(id, file): (FileId, &File)| match path::name(&file.path) {
        _ if file.role == FileRole::Test => Vec::new(),
        "schema.prisma" => prisma_drift(context, id),
        _ if Format::RailsSchema.matches(&file.path) => Vec::from_iter(rails(context, id)),
        "models.py" => django(context, id),
        _ => Vec::new(),
    };
    context.project().files().flat_map(of_file).collect()
}

fn unmigrated(name: String, at: Anchor, folder: &str, migrations: usize) -> Diagnostic {
    let steelman = format!(
        "The database could be changed by other means, but {} has {}, and none names the field.",
        code(folder),
        count(migrations, "migration")
    );
    let judgement = Judgement::confirmed(
        Severity::High,
        steelman,
        format!(
            "On a database built from {}, a query that selects {} fails.",
            code(folder),
            shown(&name)
        ),
    );
    let diagnostic = Diagnostic::new(
        &name,
        format!("No migration adds {}", shown(&name)),
        at.clone(),
        judgement,
    );
    diagnostic
        .evidence([format!("{} declares it.", code(at))])
        .group(format!("fields that no migration in {} adds", code(folder)))
}

/// The constraints that a migration drops and no later one adds again, by name.
fn dropped_constraints(context: &Context, migrations: &[FileId]) -> BTreeMap<String, Anchor> {
    let mut dropped = BTreeMap::new();
    for &file in migrations {
        let text = context.read(file).unwrap_or_default();
        let parsed = sql::parse(&text);
        let is_whole = parsed.faults.is_empty();
        for statement in context.project().salvage(file, parsed) {
            let mut added = Vec::new();
            match statement.kind {
                StatementKind::CreateTable(table) => {
                    added.extend(table.constraints.into_iter().map(|key| key.name))
                }
                StatementKind::AlterTable { changes, .. } => {
                    for change in changes {
                        match change.kind {
                            ChangeKind::DropConstraint(name) => {
                                dropped.insert(name, context.at(file, change.place.line));
                            }
                            ChangeKind::AddConstraint(constraint) => added.push(constraint.name),
                            ChangeKind::RenameConstraint { to, .. } => added.push(Some(to)),
                            _ => {}
                        }
                    }
                }
                _ => {}
            }
            for name in added.into_iter().flatten() {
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

fn prisma_drift(context: &Context, schema: FileId) -> Vec<Diagnostic> {
    let folder = path::child(path::parent(context.path(schema)), "migrations");
    let files = context.project().files_under(&folder);
    let migrations: Vec<FileId> = files
        .filter(|(_, file)| Format::Sql.matches(&file.path))
        .map(|(id, _)| id)
        .collect();
    if migrations.is_empty() {
        return Vec::new();
    }
    let text = context.read(schema).unwrap_or_default();
    let blocks = prisma::parse(&text);
    let emulates_relations = blocks
        .iter()
        .flat_map(|block| &block.fields)
        .any(|setting| {
            matches!(setting.name, "relationMode" | "referentialIntegrity")
                && setting.value == "prisma"
        });
    let dropped = if emulates_relations {
        BTreeMap::new()
    } else {
        dropped_constraints(context, &migrations)
    };
    let mut all = Vec::new();
    for model in blocks
        .iter()
        .filter(|block| block.keyword == "model" && block.attribute("ignore").is_none())
    {
        for field in &model.fields {
            let at = context.at(schema, field.line);
            let name = format!("{}.{}", model.name, field.name);
            if field.is_scalar()
                && !migrations
                    .iter()
                    .any(|file| context.words.has(field.column(), *file))
            {
                all.push(unmigrated(name, at, &folder, migrations.len()));
            } else if let Some(dropped_at) =
                foreign_key_name(model, field).and_then(|key| dropped.get(&key))
            {
                all.push(unenforced(
                    &name,
                    at,
                    dropped_at,
                    field.value,
                    model.table(),
                ));
            }
        }
    }
    all
}

/// Prisma names a foreign key after its table and its columns, unless the relation gives it a name.
fn foreign_key_name(model: &prisma::Block, field: &prisma::Field) -> Option<String> {
    let relation = field.attribute("relation")?;
    if let Some(name) = relation.argument("map") {
        return Some(name.to_owned());
    }
    let column = |name| {
        model
            .fields
            .iter()
            .find(|own| own.name == name)
            .map(prisma::Field::column)
    };
    let columns: Vec<&str> = relation
        .fields()
        .into_iter()
        .map(column)
        .collect::<Option<_>>()?;
    Some(format!("{}_{}_fkey", model.table(), columns.join("_")))
}

fn unenforced(
    name: &str,
    at: Anchor,
    dropped_at: &Anchor,
    target: &str,
    table: &str,
) -> Diagnostic {
    let steelman = format!(
        "Prisma could enforce the relation itself, but {} does not set `relationMode`, and no later migration adds the key again.",
        code(&at.file)
    );
    let impact = format!(
        "On a migrated database, deleting a {} leaves rows of {} that point at nothing.",
        shown(target),
        shown(table)
    );
    let title = format!("The migrations drop the foreign key of {}", shown(name));
    Diagnostic::new(
        name,
        title,
        dropped_at.clone(),
        Judgement::confirmed(Severity::High, steelman, impact),
    )
    .evidence([format!(
        "{} declares the relation, and {} drops its key.",
        code(&at),
        code(dropped_at)
    )])
    .related([at])
    .group("relations whose foreign keys the migrations drop".to_owned())
}

fn rails(context: &Context, schema: FileId) -> Option<Diagnostic> {
    // A migration's number is a timestamp of 14 digits.
    let (version, span) = RailsSchema::read(context.project(), schema)
        .version
        .filter(|(number, _)| number.len() == 14)?;
    let at = context.at(
        schema,
        Lines::new(&context.read(schema)?).line_of(span.start as usize),
    );
    let folder = path::child(path::parent(context.path(schema)), "migrate");
    let is_later = |name: &str| {
        name.split('_')
            .next()
            .is_some_and(|it| it.len() == 14 && *it > *version && it.parse::<u64>().is_ok())
    };
    let (later, _) = context
        .project()
        .files_under(&folder)
        .find(|(_, it)| is_later(path::name(&it.path)))?;
    let steelman = format!(
        "The migration may change only data, but Rails records every one in {}.",
        code(&at)
    );
    let judgement = Judgement::confirmed(
        Severity::Medium,
        steelman,
        format!(
            "A database loaded from {} has a pending migration, and the tests refuse to run.",
            code(&at.file)
        ),
    );
    let diagnostic = Diagnostic::new(
        &at.file,
        format!("{} is older than a migration", code(&at.file)),
        at.clone(),
        judgement,
    );
    Some(
        diagnostic
            .evidence([format!(
                "It is at version {version}, before {}.",
                code(context.path(later))
            )])
            .related([context.at(later, 1)]),
    )
}

fn django(context: &Context, file: FileId) -> Vec<Diagnostic> {
    let project = context.project();
    let folder = path::child(path::parent(context.path(file)), "migrations");
    let migrations: Vec<FileId> = project
        .files_under(&folder)
        .filter(|(_, it)| it.role == FileRole::Migration && it.lines > 3)
        .map(|(id, _)| id)
        .collect();
    let Some((unit, summary)) = context
        .unit(file)
        .zip(project[file].summary())
        .filter(|_| !migrations.is_empty())
    else {
        return Vec::new();
    };
    let is_migrated = |word: &str| {
        context
            .words
            .active(word)
            .any(|it| project[it.file].role == FileRole::Migration)
    };
    let models = summary.declared().filter(|(_, it)| {
        it.kind == DeclKind::Class
            && is_migrated(&it.name)
            && !pattern!(r"abstract = True|managed = False").is_match(it.span.of(unit.body.text()))
    });
    let fields =
        models.flat_map(|(id, model)| summary.members(id).map(move |(_, field)| (model, field)));
    let lost = fields.filter(|(_, it)| {
        pattern!(r"^\w+(: [^=]+)? = models\.\w+(Field|Key)\(")
            .is_match(it.span.of(unit.body.text()))
            && !is_migrated(&it.name)
    });
    lost.map(|(model, it)| {
        unmigrated(
            format!("{}.{}", model.name, it.name),
            context.at(file, it.line),
            &folder,
            migrations.len(),
        )
    })
    .collect()
}
