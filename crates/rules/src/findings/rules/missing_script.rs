use std::collections::BTreeSet;

use crate::check::{Kind as Drift, Tasks};
use coderec_formats::Format;
use coderec_semantic::FileRole;

use super::doc_drift::diagnostics;
use super::prelude::*;

pub(crate) const RULE: Rule = Rule::finding(
    "missing-script",
    Kind::Contradiction,
    Check::Repository(check),
)
.claiming_absence()
.reading_docs()
.finds(
    "A document, a workflow or a script that runs a package script, a Make target or a just \
         recipe that none defines, or a document that runs a script which is not there.",
)
.spares(
    "Changelogs, tutorials and other documents that may be about the reader's own project; \
         Makefiles whose targets cannot be listed; and `--if-present`.",
);

fn judgement(name: &str, at: &Anchor) -> Judgement {
    let steelman = format!(
        "It could be run in another folder, but {} is nowhere in the repository.",
        shown(name)
    );
    Judgement::confirmed(
        Severity::Medium,
        steelman,
        format!("The command at {} fails.", code(at)),
    )
}

fn check(context: &Context) -> Vec<Diagnostic> {
    let tasks = Tasks::of(context.graph);
    let mut all = diagnostics(context, &[Drift::Script], "", |it, at| {
        judgement(&it.subject, at)
    });
    let is_read = |file: &str| {
        path::name(file) == "package.json"
            || matches!(
                Format::of(file),
                Some(Format::Workflow | Format::Dockerfile)
            )
    };
    let run = pattern!(
        r#"(?:^\s*(?:- )?|run: |RUN |&& |": ")(npm run|pnpm run|make) ([a-z][\w:.-]*\w)(?:\s*(?:$|["\#&]|-- ))"#
    );
    for (id, file) in context.project().files().filter(|(_, it)| {
        is_read(&it.path) && it.role != FileRole::Test && !it.path.contains("template")
    }) {
        let text = context.read(id).unwrap_or_default();
        // Such a file may run the scripts of a project that it has just made or fetched.
        let is_elsewhere = pattern!(r"npm (create|init)|npx create|repository: ").is_match(&text);
        for (line, found) in (1..)
            .zip(text.lines())
            .filter(|_| !is_elsewhere)
            .flat_map(|(line, it)| run.captures_iter(it).map(move |it| (line, it)))
        {
            let runner = found[1].trim_end_matches(" run");
            let name = &found[2];
            let at = context.at(id, line);
            // pnpm also runs the programs of dependencies, and an image may build a library with
            // its own Makefile.
            let is_others = runner == "pnpm"
                && context
                    .graph
                    .packages
                    .dependencies
                    .iter()
                    .any(|it| it.name.ends_with(name))
                || runner == "make" && name == "install";
            if let Some((false, place)) = tasks.has(runner, name).filter(|_| !is_others) {
                let title = format!(
                    "{} runs {}, which no {place} defines",
                    code(&file.path),
                    shown(name)
                );
                all.push(
                    Diagnostic::new(name, title, at.clone(), judgement(name, &at))
                        .evidence([format!("{} has the command.", code(at))]),
                );
            }
        }
    }
    let mut seen = BTreeSet::new();
    all.retain(|it| seen.insert((it.anchors[0].file.clone(), it.subject.clone())));
    all.into_iter()
        .map(|it| Diagnostic {
            group: Some(format!(
                "commands in {} that are not defined",
                code(&it.anchors[0].file)
            )),
            ..it
        })
        .collect()
}
