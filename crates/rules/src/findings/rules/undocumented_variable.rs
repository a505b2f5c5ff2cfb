use std::collections::BTreeMap;

use coderec_facts::Variable;
use coderec_semantic::FileRole;

use super::platform::is_platforms;
use crate::check::is_chronicle;
use coderec_facts::words::{Mention, Place};

use super::prelude::*;

pub(crate) const RULE: Rule = Rule::finding(
    "undocumented-variable",
    Kind::Contradiction,
    Check::Repository(check),
)
.project_wide()
.claiming_absence()
.finds(
    "An environment variable that the product reads, and that no document or example names, \
         where they name most of the others.",
)
.spares(
    "Variables of systems, hosts and common libraries, and those that are read only to warn \
         that they are deprecated. One that has a default is at most DOWNGRADED.",
);

fn check(context: &Context) -> Vec<Diagnostic> {
    let project = context.project();
    let is_core_read = |at: &&Anchor| {
        project.id(&at.file).is_some_and(|id| is_core(&project[id]))
            && !at.file.contains(".config.")
            && !at.file.ends_with(".rake")
    };
    let own = context
        .wiring
        .env
        .variables
        .iter()
        .filter(|it| !is_platforms(&it.name) && it.reads.iter().any(|at| is_core_read(&at)));
    let telling = |it: &Variable| -> Vec<FileId> {
        let tells = |found: &&Mention| {
            let file = &project[found.file];
            if found.place == Place::Doc {
                !is_chronicle(&file.path)
            } else {
                !file.is_source() && file.role != FileRole::Test
            }
        };
        let mut files: Vec<FileId> = context
            .words
            .all(&it.name)
            .iter()
            .filter(tells)
            .map(|it| it.file)
            .collect();
        files.extend(it.declared.iter().filter_map(|at| project.id(&at.file)));
        files.sort_unstable();
        files.dedup();
        files
    };
    let (told, untold): (Vec<_>, Vec<_>) = own
        .map(|it| (it, telling(it)))
        .partition(|(_, files)| !files.is_empty());
    let mut counts: BTreeMap<FileId, usize> = BTreeMap::new();
    for file in told.iter().flat_map(|(_, files)| files) {
        *counts.entry(*file).or_default() += 1;
    }
    let best = counts
        .into_iter()
        .max_by_key(|(file, number)| (*number, std::cmp::Reverse(*file)));
    let Some((reference, number)) =
        best.filter(|(_, number)| *number >= 4 && *number >= untold.len() * 2)
    else {
        return Vec::new();
    };
    project.record_dependency(reference);
    let diagnostic = |(it, _): (&Variable, _)| {
        let at = it.reads.iter().find(is_core_read)?;
        let name = shown(&it.name);
        let reference = code(context.path(reference));
        let text = context.read(project.id(&at.file)?)?;
        let near: String = text
            .lines()
            .skip(at.line.saturating_sub(3) as usize)
            .take(6)
            .collect();
        let searched = format!(
            "{reference} lists {number} other variables, and no document, example or config has {name}."
        );
        let judgement = // A field of a class of settings may be given its value by code.
        match it.required && !near.contains(&format!(" {}:", it.name)) {
            true => Judgement::confirmed(
                Severity::Medium,
                format!("It could be internal, but {} fails without it. {searched}", code(at)),
                format!("Someone who sets all that {reference} lists still fails at {}.", code(at)),
            ),
            false => Judgement::downgraded(
                format!("It may be internal, and {} works without it. {searched}", code(at)),
                format!("An operator cannot learn of {name} without reading {}.", code(&at.file)),
            ),
        };
        let diagnostic = Diagnostic::new(
            &it.name,
            format!("{name} is read, but documented nowhere"),
            at.clone(),
            judgement,
        )
        .evidence([format!("It is read at {}.", listed(&it.reads))]);
        // The build may set it, or it may only be the start of other names.
        let is_set = context.words.active(&it.name).any(|found| {
            project[found.file].is_source()
                && (!is_core(&project[found.file]) && project[found.file].is_product()
                    || project[found.file].path.contains(".config."))
        });
        let assigns = |found: &Mention| {
            it.reads
                .iter()
                .all(|at| at.file != project[found.file].path)
                && context.unit(found.file).is_some_and(|unit| {
                    [" = ", ": "]
                        .iter()
                        .any(|mark| unit.body.text().contains(&format!("{}{mark}", it.name)))
                })
        };
        let is_old = is_set
            || context
                .words
                .active(&it.name)
                .filter(|it| project[it.file].is_product())
                .any(assigns)
            || text.contains(&format!("\"{}_\"", it.name.to_lowercase()))
            || pattern!(r"(?i)deprecat|legacy|backward|no longer").is_match(&near);
        (!is_old).then(|| {
            diagnostic
                .symbol(&it.name)
                .group(format!("environment variables that {reference} lacks"))
        })
    };
    untold.into_iter().filter_map(diagnostic).collect()
}
