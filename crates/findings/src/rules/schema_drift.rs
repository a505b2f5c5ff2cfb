use std::collections::BTreeMap;

use coderec_graph::{File, FileRole};
use coderec_source::text::Lines;
use coderec_syntax::DeclKind;

use super::prelude::*;

pub(super) const RULE: Rule = Rule::new("schema-drift", Kind::Contradiction, check)
.project_wide()
.claiming_absence()
.finds("A schema that its migrations do not build: Prisma relations whose foreign keys the migrations drop, Prisma or Django fields that no migration has, and a Rails schema that is older than a migration.")
.spares("Prisma schemas that emulate relations, Django models that are abstract, unmanaged or in an app with no migrations, and fields that any migration names.");

fn check(context: &Context) -> Vec<Draft> {
    let of_file = |(id, file): (FileId, &File)| match path::name(&file.path) {
        _ if file.role == FileRole::Test => Vec::new(),
        "schema.prisma" => prisma(context, id),
        "schema.rb" => Vec::from_iter(rails(context, id)),
        "models.py" => django(context, id),
        _ => Vec::new(),
    };
    context.project().files().flat_map(of_file).collect()
}

fn unmigrated(name: String, at: Anchor, folder: &str, migrations: usize) -> Draft {
    let steelman = format!(
        "The database could be changed by other means, but {} has {}, and none names the field.",
        code(folder),
        count(migrations, "migration")
    );
    let judgement = Judgement::confirmed(
        Severity::High,
        steelman,
        format!("On a database built from {}, a query that selects {} fails.", code(folder), shown(&name)),
    );
    let draft = Draft::new(&name, format!("No migration adds {}", shown(&name)), at.clone(), judgement);
    draft
        .evidence([format!("{} declares it.", code(at))])
        .group(format!("fields that no migration in {} adds", code(folder)))
}

fn prisma(context: &Context, schema: FileId) -> Vec<Draft> {
    let (text, folder) =
        (context.read(schema).unwrap_or_default(), path::child(path::parent(context.path(schema)), "migrations"));
    let migrations: Vec<(FileId, String)> = context
        .project()
        .files_under(&folder)
        .filter(|(_, it)| it.path.ends_with(".sql"))
        .filter_map(|(id, _)| Some((id, context.read(id)?)))
        .collect();
    // By the names that Prisma gives them: a table, its columns, and `fkey`.
    let mut dropped: BTreeMap<String, Anchor> = BTreeMap::new();
    for (file, line, sql) in
        migrations.iter().flat_map(|(file, text)| (1..).zip(text.lines()).map(move |(line, sql)| (*file, line, sql)))
    {
        match pattern!(r#"(DROP FOREIGN KEY|DROP CONSTRAINT|CONSTRAINT) [`"](\w+)_fkey"#).captures(sql) {
            Some(it) if &it[1] == "CONSTRAINT" => drop(dropped.remove(&it[2])),
            Some(it) => drop(dropped.insert(it[2].to_owned(), context.at(file, line))),
            None => {}
        }
    }
    let (lines, mut all) = (Lines::new(&text), Vec::new());
    let is_emulated = pattern!(r#"(relationMode|referentialIntegrity)\s*=\s*"prisma""#).is_match(&text);
    for model in pattern!(r"(?ms)^model (\w+) \{(.*?)^\}")
        .captures_iter(&text)
        .filter(|it| !migrations.is_empty() && !it[2].contains("@@ignore"))
    {
        let table = pattern!(r#"@@map\((?:name: *)?"(\w+)""#)
            .captures(&model[2])
            .map_or(model[1].to_owned(), |it| it[1].to_owned());
        for field in pattern!(r"(?m)^ +(\w+) +(\w+)(.*)$").captures_iter(&model[2]) {
            let at = context.at(
                schema,
                lines.line_of(model.get(2).map_or(0, |it| it.start()) + field.get(1).map_or(0, |it| it.start())),
            );
            let (name, column) = (
                format!("{}.{}", &model[1], &field[1]),
                pattern!(r#"@map\((?:name: *)?"(\w+)""#)
                    .captures(&field[3])
                    .map_or(field[1].to_owned(), |it| it[1].to_owned()),
            );
            let is_scalar = ["String", "Int", "BigInt", "Boolean", "DateTime", "Float", "Decimal", "Json", "Bytes"]
                .contains(&&field[2]);
            if is_scalar && !migrations.iter().any(|(file, _)| context.words.has(&column, *file)) {
                all.push(unmigrated(name, at, &folder, migrations.len()));
            } else if let Some(key) = pattern!(r"fields: *\[(\w+)\]").captures(&field[3]).filter(|_| !is_emulated)
                && let Some(drop) = dropped.get(&format!("{table}_{}", &key[1]))
            {
                let steelman = format!(
                    "Prisma could enforce the relation itself, but {} does not set `relationMode`, and no later migration adds the key again.",
                    code(&at.file)
                );
                let judgement = Judgement::confirmed(
                    Severity::High,
                    steelman,
                    format!(
                        "On a migrated database, deleting a {} leaves rows of {} that point at nothing.",
                        shown(&field[2]),
                        shown(&table)
                    ),
                );
                let draft = Draft::new(
                    &name,
                    format!("The migrations drop the foreign key of {}", shown(&name)),
                    drop.clone(),
                    judgement,
                );
                let draft =
                    draft.evidence([format!("{} declares the relation, and {} drops its key.", code(&at), code(drop))]);
                all.push(draft.related([at]).group("relations whose foreign keys the migrations drop".to_owned()));
            }
        }
    }
    all
}

fn rails(context: &Context, schema: FileId) -> Option<Draft> {
    let text = context.read(schema)?;
    let found = pattern!(r"define\(version: ([\d_]{14,})\)").captures(&text)?;
    let (version, at) =
        (found[1].replace('_', ""), context.at(schema, Lines::new(&text).line_of(found.get(0)?.start())));
    let folder = path::child(path::parent(context.path(schema)), "migrate");
    let is_later = |name: &str| {
        name.split('_').next().is_some_and(|it| it.len() == 14 && *it > *version && it.parse::<u64>().is_ok())
    };
    let (later, _) = context.project().files_under(&folder).find(|(_, it)| is_later(path::name(&it.path)))?;
    let steelman = format!("The migration may change only data, but Rails records every one in {}.", code(&at));
    let judgement = Judgement::confirmed(
        Severity::Medium,
        steelman,
        format!("A database loaded from {} has a pending migration, and the tests refuse to run.", code(&at.file)),
    );
    let draft = Draft::new(&at.file, format!("{} is older than a migration", code(&at.file)), at.clone(), judgement);
    Some(
        draft
            .evidence([format!("It is at version {version}, before {}.", code(context.path(later)))])
            .related([context.at(later, 1)]),
    )
}

fn django(context: &Context, file: FileId) -> Vec<Draft> {
    let (project, folder) = (context.project(), path::child(path::parent(context.path(file)), "migrations"));
    let migrations: Vec<FileId> = project
        .files_under(&folder)
        .filter(|(_, it)| it.role == FileRole::Migration && it.lines > 3)
        .map(|(id, _)| id)
        .collect();
    let Some((unit, summary)) = context.unit(file).zip(project[file].summary()).filter(|_| !migrations.is_empty())
    else {
        return Vec::new();
    };
    let is_migrated = |word: &str| context.words.active(word).any(|it| project[it.file].role == FileRole::Migration);
    let models = summary.declared().filter(|(_, it)| {
        it.kind == DeclKind::Class
            && is_migrated(&it.name)
            && !pattern!(r"abstract = True|managed = False").is_match(it.span.of(unit.body.text()))
    });
    let fields = models.flat_map(|(id, model)| summary.members(id).map(move |(_, field)| (model, field)));
    let lost = fields.filter(|(_, it)| {
        pattern!(r"^\w+(: [^=]+)? = models\.\w+(Field|Key)\(").is_match(it.span.of(unit.body.text()))
            && !is_migrated(&it.name)
    });
    lost.map(|(model, it)| {
        unmigrated(format!("{}.{}", model.name, it.name), context.at(file, it.line), &folder, migrations.len())
    })
    .collect()
}
