use coderec_semantic::{Dependency, FileRole, Group};
use rustc_hash::FxHashMap;

use crate::check::is_chronicle;
use coderec_facts::words::is_doc;

use super::prelude::*;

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

fn check(context: &Context) -> Vec<Diagnostic> {
    let plain = |name: &str| name.to_lowercase().trim_end_matches(".js").to_owned();
    let mut installed: FxHashMap<String, Vec<&Dependency>> = FxHashMap::default();
    let direct = context
        .graph
        .packages
        .dependencies
        .iter()
        .filter(|it| it.version.is_some() && it.group == Group::Runtime);
    for it in direct {
        installed.entry(plain(&it.name)).or_default().push(it);
    }
    // These are also the names of servers.
    installed.retain(|name, _| {
        ![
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
        ]
        .contains(&name.as_str())
    });
    let item =
        pattern!(r"^\s*[*-] +\**\[?([A-Za-z][\w.-]+)(?:\]\([^)]*\))?\** +v?(\d+(?:\.\d+)*)\**\s*$");
    let mut all = Vec::new();
    for (file, _) in context.project().files().filter(|(_, it)| {
        is_doc(&it.path) && it.role == FileRole::Product && !is_chronicle(&it.path)
    }) {
        let text = context.read(file).unwrap_or_default();
        let listed: Vec<_> = (1..)
            .zip(text.lines())
            .filter_map(|(line, text)| Some((line, item.captures(text)?)))
            .collect();
        for (line, found) in &listed {
            let agrees = |it: &&Dependency| {
                it.version.iter().any(|own| {
                    own.trim_start_matches('v')
                        .split('.')
                        .zip(found[2].split('.'))
                        .all(|(a, b)| a == b)
                })
            };
            let is_one_of_several = listed
                .iter()
                .filter(|(_, other)| other[1] == found[1])
                .count()
                > 1;
            let Some(own) = installed
                .get(&plain(&found[1]))
                .filter(|it| !it.iter().any(agrees) && !is_one_of_several)
                .map(|it| it[0])
            else {
                continue;
            };
            let at = context.at(file, *line);
            let name = shown(&own.name);
            let version = shown(own.version.as_deref().unwrap_or_default());
            let steelman = format!(
                "It could be a minimum, but {} gives the version with no sign of one.",
                code(&at)
            );
            let judgement = Judgement::confirmed(
                Severity::Low,
                steelman,
                format!(
                    "A reader of {} prepares for, or looks up, the wrong release of {name}.",
                    code(&at.file)
                ),
            );
            let diagnostic = Diagnostic::new(
                &own.name,
                format!(
                    "{} says {name} {}, but {version} is installed",
                    code(&at.file),
                    &found[2]
                ),
                at,
                judgement,
            );
            all.push(
                diagnostic
                    .evidence([format!(
                        "{} asks for {}.",
                        code(&own.declared),
                        shown(&own.specifier)
                    )])
                    .related([own.declared.clone()])
                    .group("versions in documents that are not the installed ones".to_owned()),
            );
        }
    }
    all
}
