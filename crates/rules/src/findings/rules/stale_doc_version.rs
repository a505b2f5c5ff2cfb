//! A list in a document that gives another version of a dependency than the installed one.

use coderec_facts::words::is_doc;
use coderec_formats::{Format, markdown};
use coderec_semantic::{Dependency, FileRole, Group};

use super::prelude::*;
use crate::check::is_chronicle;

pub(crate) const RULE: Rule = Rule::finding(
    "stale-doc-version",
    Kind::Contradiction,
    Check::Repository(check),
)
.reading_docs()
.finds(
    "A list in a document that gives another version of a dependency than the one that is \
     installed.",
)
.spares(
    "Changelogs and guides to upgrading; minimums such as `6.0+`; prose; and a version that \
     any package of the workspace has.",
);

/// A document that lists one of these means the server or the runtime, and not the package of the
/// same name.
const PROGRAMS: [&str; 10] = [
    "redis",
    "mysql",
    "mongodb",
    "sqlite",
    "sqlite3",
    "postgres",
    "elasticsearch",
    "node",
    "python",
    "docker",
];

/// An item of a list that is a name and a version, such as `- Django 4.2`.
struct ListedVersion<'t> {
    name: &'t str,
    version: &'t str,
    line: u32,
}

fn check(context: &Context) -> Vec<Diagnostic> {
    let dependencies = context.graph.packages.dependencies.iter();
    let direct =
        dependencies.filter(|direct| direct.version.is_some() && direct.group == Group::Runtime);
    let mut installed = group_by(direct, |dependency| normalize(&dependency.name));
    installed.retain(|name, _| !PROGRAMS.contains(&name.as_str()));
    if installed.is_empty() {
        return Vec::new();
    }

    let mut diagnostics = Vec::new();
    for (id, file) in context.project().files() {
        if !is_doc(&file.path) || file.role != FileRole::Product || is_chronicle(&file.path) {
            continue;
        }
        let text = context.text(id);
        let items = listed_versions(&file.path, &text);
        for item in &items {
            // A name that is listed with several versions is a table of what is supported.
            if let Some(dependencies) = installed.get(&normalize(item.name))
                && !dependencies
                    .iter()
                    .any(|one| has_version(one, item.version))
                && items.iter().filter(|other| other.name == item.name).count() == 1
            {
                let at = context.at(id, item.line);
                diagnostics.push(diagnostic(dependencies[0], item.version, at));
            }
        }
    }
    diagnostics
}

/// The form in which `Next.js` and `next` are equal.
fn normalize(name: &str) -> String {
    name.to_lowercase().trim_end_matches(".js").to_owned()
}

fn listed_versions<'t>(file: &str, text: &'t str) -> Vec<ListedVersion<'t>> {
    let name_and_version =
        pattern!(r"^\s*[*-] +\**\[?([A-Za-z][\w.-]+)(?:\]\([^)]*\))?\** +v?(\d+(?:\.\d+)*)\**\s*$");
    let mut items = Vec::new();
    for (line, written) in (1..).zip(text.lines()) {
        if let Some(found) = name_and_version.captures(written) {
            let (_, [name, version]) = found.extract();
            items.push(ListedVersion {
                name,
                version,
                line,
            });
        }
    }
    // Such a line may also stand in a block of code or in a comment. Few documents have one, so
    // only those are parsed.
    if !items.is_empty() && Format::Markdown.matches(file) {
        let lists = markdown::parse(text).lists;
        items.retain(|listed| {
            let mut real_items = lists.iter().flat_map(|list| &list.items);
            real_items.any(|item| item.line == listed.line)
        });
    }
    items
}

/// Whether the installed version agrees with `stated`, as far as the shorter of them is written.
fn has_version(dependency: &Dependency, stated: &str) -> bool {
    let installed = dependency.version.as_deref().unwrap_or_default();
    let numbers = installed.trim_start_matches('v').split('.');
    numbers.zip(stated.split('.')).all(|(a, b)| a == b)
}

fn diagnostic(dependency: &Dependency, stated: &str, at: Anchor) -> Diagnostic {
    let name = shown(&dependency.name);
    let document = code(&at.file);
    let installed = shown(dependency.version.as_deref().unwrap_or_default());
    let title = format!("{document} says {name} {stated}, but {installed} is installed");
    let steelman = format!(
        "It could be a minimum, but {} gives the version with no sign of one.",
        code(&at)
    );
    let impact =
        format!("A reader of {document} prepares for, or looks up, the wrong release of {name}.");
    let evidence = format!(
        "{} asks for {}.",
        code(&dependency.declared),
        shown(&dependency.specifier)
    );
    let judgement = Judgement::confirmed(Severity::Low, steelman, impact);
    Diagnostic::new(&dependency.name, title, at, judgement)
        .evidence([evidence])
        .see(dependency.declared.clone())
        .group("versions in documents that are not the installed ones".to_owned())
}
