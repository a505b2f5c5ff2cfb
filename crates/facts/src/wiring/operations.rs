//! The files that build, test, ship and run the product, and the commands with which CI tests it.

use std::sync::LazyLock;

use coderec_semantic::{FileId, FileRole, Graph};
use coderec_source::Anchor;
use regex::Regex;

static TEST: LazyLock<Regex> = LazyLock::new(|| {
    let runners = r"pytest|tox|phpunit|rspec|vitest|jest|manage\.py test|(?:go|cargo|mix|dotnet|rails|make|composer|deno|bun|cross) (?:\+\S+ )?(?:test|nextest)\b|(?:npm|yarn|pnpm)(?: run)? test|(?:mvnw?|gradlew?)\b.*\b(?:test|verify|check|build)\b";
    Regex::new(&format!(
        r"^(?:- )?(?:(?:run|script|command): )?((?:[\w./$={{}}-]+ ){{0,5}}[\w./]*\b(?:{runners})(?:[ :].*)?)$"
    ))
    .expect("a valid pattern")
});

#[derive(Debug)]
pub struct Operation {
    /// Such as `CI` or `Containers`.
    pub kind: String,
    pub files: Vec<FileId>,
}

#[derive(Debug)]
pub struct TestCommand {
    pub command: String,
    pub anchor: Anchor,
}

pub(crate) fn find(graph: &Graph) -> Vec<Operation> {
    let rules = graph
        .frameworks
        .iter()
        .flat_map(|it| it.pack.operation.iter().map(move |rule| (it, rule)));
    let operation =
        |(framework, rule): (&coderec_semantic::Framework, &coderec_packs::Operation)| {
            let files = graph.project.files().filter(|(_, it)| {
                it.role != FileRole::Test && framework.has_file(&rule.files, &it.path)
            });
            let files = files
                .filter(|(_, it)| it.language.is_none() || it.lines > 0)
                .map(|(id, _)| id);
            Operation {
                kind: coderec_source::redact::clean(&rule.kind).into_owned(),
                files: files
                    .inspect(|id| graph.project.record_dependency(*id))
                    .collect(),
            }
        };
    rules
        .map(operation)
        .filter(|it| !it.files.is_empty())
        .collect()
}

pub(crate) fn test_commands(graph: &Graph, operations: &[Operation]) -> Vec<TestCommand> {
    let mut commands: Vec<TestCommand> = Vec::new();
    for text in operations
        .iter()
        .filter(|it| it.kind == "CI")
        .flat_map(|it| &it.files)
        .filter_map(|id| graph.project.text(*id))
    {
        for line in (1..).map_while(|number| text.line(number)) {
            let command = TEST
                .captures(&line.text)
                .map(|groups| groups[1].trim_end_matches([' ', '\\']).to_owned())
                .filter(|it| !it.contains("install ") && it.len() < 160);
            let new = command.filter(|it| !commands.iter().any(|known| known.command == *it));
            commands.extend(new.map(|command| TestCommand {
                command,
                anchor: line.anchor,
            }));
        }
    }
    commands
}
