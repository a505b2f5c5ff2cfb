//! The files that build, test, ship and run the product, and the commands with which CI tests it.

use coderec_semantic::{FileId, FileRole, Graph};
use coderec_source::{Anchor, pattern};

/// A longer line is a script, and no command to copy.
const MAX_COMMAND: usize = 160;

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
    let mut operations = Vec::new();
    for framework in &graph.frameworks {
        for rule in &framework.pack.operation {
            let mut files = Vec::new();
            for (id, file) in graph.project.files() {
                let is_empty_code = file.language.is_some() && file.lines == 0;
                if file.role != FileRole::Test
                    && !is_empty_code
                    && framework.has_file(&rule.files, &file.path)
                {
                    graph.project.record_dependency(id);
                    files.push(id);
                }
            }
            if !files.is_empty() {
                let kind = coderec_source::redact::clean(&rule.kind).into_owned();
                operations.push(Operation { kind, files });
            }
        }
    }
    operations
}

/// The command on a line of a CI file, if it runs tests.
fn test_command(line: &str) -> Option<&str> {
    let runs_tests = pattern!(
        r"^(?:- )?(?:(?:run|script|command): )?((?:[\w./$={}-]+ ){0,5}[\w./]*\b(?:pytest|tox|phpunit|rspec|vitest|jest|manage\.py test|(?:go|cargo|mix|dotnet|rails|make|composer|deno|bun|cross) (?:\+\S+ )?(?:test|nextest)\b|(?:npm|yarn|pnpm)(?: run)? test|(?:mvnw?|gradlew?)\b.*\b(?:test|verify|check|build)\b)(?:[ :].*)?)$"
    );
    let command = runs_tests
        .captures(line)?
        .get(1)?
        .as_str()
        .trim_end_matches([' ', '\\']);
    (!command.contains("install ") && command.len() < MAX_COMMAND).then_some(command)
}

pub(crate) fn test_commands(graph: &Graph, operations: &[Operation]) -> Vec<TestCommand> {
    let ci = operations.iter().filter(|operation| operation.kind == "CI");
    let files = ci.flat_map(|operation| &operation.files);
    let mut commands: Vec<TestCommand> = Vec::new();
    for text in files.filter_map(|id| graph.project.text(*id)) {
        for line in (1..).map_while(|number| text.line(number)) {
            if let Some(command) = test_command(&line.text)
                && commands.iter().all(|known| known.command != command)
            {
                commands.push(TestCommand {
                    command: command.to_owned(),
                    anchor: line.anchor,
                });
            }
        }
    }
    commands
}
