use std::collections::BTreeSet;

use coderec_graph::{Ecosystem, FileRole};

use super::prelude::*;

pub(super) const RULE: Rule = Rule::new("missing-script", Kind::Contradiction, check)
.finds("A document, a workflow or a script that runs a script of `package.json`, or a target of a Makefile, that none defines.")
.spares("Changelogs, tutorials and documents below the top, which may be about the reader's own project; Makefiles that include others or have patterns; and `--if-present`.")
.reading_docs();

/// What the repository's Makefiles define. Nothing, if that cannot be known.
fn targets(context: &Context) -> Option<BTreeSet<String>> {
    let files = context
        .project()
        .files()
        .filter(|(_, it)| ["Makefile", "makefile", "GNUmakefile"].contains(&path::name(&it.path)));
    let texts: Vec<String> = files.filter_map(|(id, _)| context.read(id)).collect();
    let is_open = texts.iter().any(|it| pattern!(r"(?m)^(-?include |[^\s#:=]*[%$][^:=\n]*:($|[^=]))").is_match(it))
        || context.project().id("Makefile").is_none();
    let heads = texts.iter().flat_map(|it| pattern!(r"(?m)^([\w./ -]+):").captures_iter(it));
    (!is_open).then(|| heads.flat_map(|it| it[1].split_whitespace().map(str::to_owned).collect::<Vec<_>>()).collect())
}

fn check(context: &Context) -> Vec<Draft> {
    let packages = || context.graph.packages.all.iter().filter(|it| it.ecosystem == Ecosystem::Npm);
    let scripts: BTreeSet<&str> =
        packages().flat_map(|it| it.data["scripts"].entries()).map(|(name, _)| name).collect();
    let (targets, mut all) = (targets(context), Vec::new());
    let is_read = pattern!(
        r"(?i)^(\.github/)?(readme|contributing|develop\w*|hacking|agents|claude)\.md$|^\.github/workflows/|(^|/)(package\.json|Dockerfile)$"
    );
    let run = pattern!(
        r#"(?:^\s*(?:\$ |- )?|`|run: |RUN |&& |": ")(?:(?:npm|pnpm) run ([a-z][\w:.-]*\w)|make ([a-z][\w-]*\w))(?:\s*(?:$|[`"\#&]|-- ))"#
    );
    for (id, file) in context
        .project()
        .files()
        .filter(|(_, it)| is_read.is_match(&it.path) && it.role != FileRole::Test && !it.path.contains("template"))
    {
        let (text, mut seen) = (context.read(id).unwrap_or_default(), BTreeSet::new());
        // Such a file may run the scripts of a project that it has just made or fetched.
        let is_elsewhere = pattern!(r"npm (create|init)|npx create|repository: ").is_match(&text);
        for (line, found) in
            (1..).zip(text.lines()).flat_map(|(line, it)| run.captures_iter(it).map(move |it| (line, it)))
        {
            let (name, place) = match (found.get(1), found.get(2)) {
                (Some(it), _) if !scripts.is_empty() && !scripts.contains(it.as_str()) => {
                    (it.as_str(), "`package.json`")
                }
                (_, Some(it))
                    if targets.as_ref().is_some_and(|all| !all.contains(it.as_str()))
                        && !["install", "sure"].contains(&it.as_str()) =>
                {
                    (it.as_str(), "Makefile")
                }
                _ => continue,
            };
            // pnpm also runs the programs of dependencies.
            let is_program = found[0].contains("pnpm")
                && context.graph.packages.dependencies.iter().any(|it| it.name.ends_with(name));
            if !is_elsewhere && !is_program && seen.insert(name.to_owned()) {
                let at = context.at(id, line);
                let steelman = format!(
                    "It could be run in another folder, but no {place} of the repository defines {}.",
                    shown(name)
                );
                let judgement =
                    Judgement::confirmed(Severity::Medium, steelman, format!("The command at {} fails.", code(&at)));
                let draft = Draft::new(
                    name,
                    format!("{} runs {}, which no {place} defines", code(&file.path), shown(name)),
                    at.clone(),
                    judgement,
                );
                all.push(
                    draft
                        .evidence([format!("{} has the command.", code(at))])
                        .group(format!("commands in {} that are not defined", code(&file.path))),
                );
            }
        }
    }
    all
}
