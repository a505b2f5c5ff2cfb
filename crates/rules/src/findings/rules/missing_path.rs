use std::collections::BTreeMap;

use coderec_facts::Unit;
use coderec_formats::Format;
use coderec_semantic::{Ecosystem, FileRole};
use coderec_syntax::{Kind as Syntax, Node, Role};

use super::prelude::*;

pub(crate) const RULE: Rule = Rule::finding(
    "missing-path",
    Kind::Contradiction,
    Check::Repository(check),
)
.claiming_absence()
.finds(
    "A path or a glob in a script of `package.json`, a Dockerfile, a workflow, a Makefile or \
         a config file that matches nothing in the tree.",
)
.spares(
    "What git ignores, what a build or an install writes, and what the script itself writes. \
         Outside `package.json` and config code, history must show that the file is gone. In \
         config code a string counts as a path only where most strings beside it are paths that \
         exist.",
);

/// The part of a path or a glob that is fixed.
fn fixed(written: &str) -> &str {
    written
        .find(['*', '{', '?'])
        .map_or(written, |at| path::parent(&written[..=at]))
        .trim_end_matches('/')
}

fn check(context: &Context) -> Vec<Diagnostic> {
    let mut all = scripts(context);
    for (id, file) in context
        .project()
        .files()
        .filter(|(_, file)| file.role != FileRole::Test)
    {
        // The paths in the other formats are taken from the root, which holds only for a file that
        // is run there.
        let is_at_root = path::parent(&file.path).is_empty();
        match Format::of(&file.path) {
            Some(Format::Dockerfile) => all.extend(copies(context, id)),
            Some(Format::Workflow) => all.extend(departed(context, id)),
            Some(Format::Makefile | Format::Procfile | Format::GitlabCi | Format::Compose)
                if is_at_root =>
            {
                all.extend(departed(context, id));
            }
            _ => {}
        }
    }
    let is_config =
        |file: &str| pattern!(r"(^|/)(config/[^/]+\.rb|[^/]+\.config\.[cm]?[jt]s)$").is_match(file);
    all.extend(context.in_units(|unit| {
        if is_config(&unit.path) {
            lists(context, unit)
        } else {
            Vec::new()
        }
    }));
    all
}

fn diagnostic(
    context: &Context,
    at: Anchor,
    written: &str,
    target: &str,
    judgement: Judgement,
) -> Diagnostic {
    let group = format!("paths in {} that match nothing", code(&at.file));
    Diagnostic::new(
        written,
        format!(
            "{} names {}, which does not exist",
            code(&at.file),
            shown(written)
        ),
        at,
        judgement,
    )
    .evidence(
        [format!("The tree has no file or folder {}.", shown(target))]
            .into_iter()
            .chain(context.documents.paths.departure(target)),
    )
    .group(group)
}

fn unexplained(target: &str) -> String {
    format!(
        "A build could write it, but no `.gitignore` covers {}, and it lies in no folder of output.",
        shown(target)
    )
}

/// The files that the scripts of a `package.json` run.
fn scripts(context: &Context) -> Vec<Diagnostic> {
    let run = pattern!(
        r"(?:^|&& |; |\|\| )(?:\w+=\S+ )*(?:(?:node|tsx|ts-node|bun|sh|bash|python3?|zx|nodemon) (?:--?[\w-]+(?:=\S+)? )*([\w./-]+\.(?:[cm]?[jt]s|sh|py))|(\./[\w./-]+\.sh))(?: |$)"
    );
    let mut all = Vec::new();
    for package in context.graph.packages.all.iter().filter(|it| {
        it.ecosystem == Ecosystem::Npm && !it.is_fixture() && !it.dir.contains("template")
    }) {
        for (name, script) in package.data["scripts"].entries() {
            let command = script
                .text()
                .filter(|it| !it.contains("cd "))
                .unwrap_or_default();
            for written in run
                .captures_iter(command)
                .filter_map(|it| it.get(1).or(it.get(2)))
                .map(|it| it.as_str())
            {
                // A file at the top that never was there is what some build leaves behind.
                let is_built = |target: &str| {
                    !written.contains('/') && context.log.departure(target).is_none()
                        || pattern!(r"(^|/)(lib|es|esm|cjs)/").is_match(target)
                        || command.matches(path::name(written)).count() > 1
                };
                let Some(target) = path::join(&package.dir, written)
                    .filter(|it| context.documents.paths.is_absent(it) && !is_built(it))
                else {
                    continue;
                };
                let judgement = Judgement::confirmed(
                    Severity::Medium,
                    unexplained(&target),
                    format!("The script {} fails as it starts.", shown(name)),
                );
                all.push(diagnostic(
                    context,
                    context.at(package.manifest, script.line),
                    written,
                    &target,
                    judgement,
                ));
            }
        }
    }
    all
}

/// The files that a workflow, a Makefile or the like names, and that history shows to be gone.
fn departed(context: &Context, file: FileId) -> Vec<Diagnostic> {
    let text = context.read(file).unwrap_or_default();
    let mut all = Vec::new();
    for (line, written) in (1..)
        .zip(text.lines())
        .filter(|(_, it)| !it.trim_start().starts_with('#'))
    {
        for source in pattern!(r#"(?:^|[\s"'=])((?:\./)?[\w-]+(?:/[\w.-]+)+\.\w+)"#)
            .captures_iter(written)
            .filter_map(|it| it.get(1))
            .map(|it| it.as_str())
        {
            let target = source.trim_start_matches("./");
            // The file may be written first, or be seen from another folder.
            let is_made = written.contains('>')
                || written.contains("rm ")
                || written.contains(" -o")
                || text.matches(target).count() > 1;
            let is_elsewhere = || {
                context
                    .project()
                    .listing()
                    .files()
                    .iter()
                    .any(|it| it.ends_with(&format!("/{target}")))
            };
            if context.log.departure(target).is_some()
                && context.documents.paths.is_absent(target)
                && !is_made
                && !is_elsewhere()
            {
                let judgement = Judgement::confirmed(
                    Severity::Medium,
                    unexplained(target),
                    format!(
                        "What {} does with it fails, or never happens.",
                        code(context.at(file, line))
                    ),
                );
                all.push(diagnostic(
                    context,
                    context.at(file, line),
                    source,
                    target,
                    judgement,
                ));
            }
        }
    }
    all
}

/// What a Dockerfile copies. Its context may be any folder, so only a path that history shows to be
/// gone counts.
fn copies(context: &Context, file: FileId) -> Vec<Diagnostic> {
    let mut all = Vec::new();
    for stage in context
        .project()
        .dockerfile(file)
        .unwrap_or_default()
        .stages
    {
        for copied in stage
            .copied
            .iter()
            .filter(|copied| !copied.text.contains(['$', '*', '[', '?']))
        {
            let source = &copied.text;
            let targets: Vec<String> = path::ancestors(path::parent(context.path(file)))
                .filter_map(|dir| path::join(dir, source))
                .collect();
            let Some(target) = targets
                .iter()
                .find(|it| context.log.departure(it).is_some())
                .filter(|_| {
                    targets
                        .iter()
                        .all(|it| context.documents.paths.is_absent(it))
                })
            else {
                continue;
            };
            let judgement = Judgement::confirmed(
                Severity::High,
                unexplained(target),
                format!(
                    "A build of {} stops at this line.",
                    code(context.path(file))
                ),
            );
            all.push(diagnostic(
                context,
                context.at(file, copied.line),
                source,
                target,
                judgement,
            ));
        }
    }
    all
}

/// Strings of config code that stand in one list, or are given to one function.
fn lists(context: &Context, unit: &Unit) -> Vec<Diagnostic> {
    let mut sets: BTreeMap<String, Vec<Node>> = BTreeMap::new();
    for node in unit.body.root().walk() {
        match called(node) {
            Some(name) => sets
                .entry(name.to_owned())
                .or_default()
                .extend(node.get(Role::Arg)),
            None if node.kind() == Syntax::List => sets
                .entry(node.id().index().to_string())
                .or_default()
                .extend(node.children()),
            None => {}
        }
    }
    let home = path::parent(&unit.path);
    let home = if unit.path.ends_with(".rb") {
        path::parent(home)
    } else {
        home
    };
    let mut all = Vec::new();
    for nodes in sets.values() {
        let place = |node: &Node| {
            let written = node
                .string()
                .filter(|it| it.contains('/') && !it.contains([' ', ':', '!', '<', '@']))?
                .into_owned();
            Some((
                unit.line(node.span()),
                path::join(home, fixed(&written)).filter(|it| !it.is_empty())?,
                written,
            ))
        };
        let (present, missing): (Vec<_>, Vec<_>) = nodes
            .iter()
            .filter_map(place)
            .partition(|(_, target, _)| context.documents.paths.exists(target));
        for (line, target, written) in missing.iter().filter(|(_, target, _)| {
            present.len() >= 2
                && present.len() > missing.len()
                && context.documents.paths.is_absent(target)
        }) {
            let steelman = format!(
                "It does no harm while it matches nothing, and may be kept for later. {} The {} beside it exist.",
                unexplained(target),
                count(present.len(), "path")
            );
            let impact = format!(
                "If {} was meant to cover files that now lie elsewhere, it silently misses them.",
                shown(written)
            );
            all.push(diagnostic(
                context,
                context.at(unit.id, *line),
                written,
                target,
                Judgement::downgraded(steelman, impact),
            ));
        }
    }
    all
}
