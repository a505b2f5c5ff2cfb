//! A command that runs a task which no runner of the repository defines.

use coderec_formats::data::Data;
use coderec_formats::shell::{Command, Separator, Snippet};
use coderec_semantic::{Ecosystem, FileRole};
use rustc_hash::FxHashSet;

use super::doc_drift;
use super::prelude::*;
use crate::check::{Invocation, Kind as ProblemKind, Tasks, Tools};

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

/// The keys under which a workflow gives a script to a step or to an action.
const SCRIPT_KEYS: [&str; 2] = ["run", "command"];

/// A task that a command runs and that is not defined.
struct MissingTask<'c> {
    name: &'c str,
    line: u32,
    /// The kind of file that would define it, in Markdown.
    defined_by: &'static str,
}

fn check(context: &Context) -> Vec<Diagnostic> {
    let mut diagnostics = Vec::new();
    for problem in doc_drift::problems(context, &[ProblemKind::Script]) {
        let judgement = judgement(&problem.subject, &doc_drift::anchor(problem));
        diagnostics.push(doc_drift::diagnostic(problem, judgement));
    }
    let tools = Tools::of(context.graph);
    let tasks = Tasks::of(context.graph);
    for (file, snippets) in scripts(context) {
        // A template's scripts are those of the project that is made from it.
        if !context.path(file).contains("template") {
            diagnostics.extend(check_file(context, &tools, &tasks, file, &snippets));
        }
    }

    // One finding for each file and task is enough.
    let mut seen = FxHashSet::default();
    diagnostics.retain(|found| seen.insert((found.anchor().file.clone(), found.subject.clone())));
    for diagnostic in &mut diagnostics {
        let file = code(&diagnostic.anchor().file);
        diagnostic.group = Some(format!("commands in {file} that are not defined"));
    }
    diagnostics
}

/// The scripts of each `package.json`, workflow and Dockerfile.
fn scripts(context: &Context) -> Vec<(FileId, Vec<Snippet>)> {
    let mut scripts = Vec::new();
    for package in &context.graph.packages.all {
        let is_test = context.file(package.manifest).role == FileRole::Test;
        if package.ecosystem == Ecosystem::Npm && !is_test {
            let entries = package.data["scripts"].entries();
            let snippets = entries.filter_map(|(_, script)| script.snippet());
            scripts.push((package.manifest, snippets.collect()));
        }
    }
    for (file, workflow) in &context.config_files.workflows {
        scripts.push((*file, workflow_scripts(workflow)));
    }
    for (file, dockerfile) in &context.config_files.dockerfiles {
        let stages = dockerfile.stages.iter();
        let snippets = stages.flat_map(|stage| stage.scripts.iter().cloned());
        scripts.push((*file, snippets.collect()));
    }
    scripts
}

/// Gives none for a workflow that checks out another repository, whose tasks it may run.
fn workflow_scripts(workflow: &Data) -> Vec<Snippet> {
    let values = workflow.descendants();
    if values.iter().any(|(key, _)| key.ends_with("repository")) {
        return Vec::new();
    }
    values
        .into_iter()
        .filter(|(key, _)| SCRIPT_KEYS.contains(key))
        .filter_map(|(_, script)| script.snippet())
        .collect()
}

fn check_file(
    context: &Context,
    tools: &Tools,
    tasks: &Tasks,
    file: FileId,
    snippets: &[Snippet],
) -> Vec<Diagnostic> {
    let mut diagnostics = Vec::new();
    for snippet in snippets {
        for command in snippet.parse().value.commands {
            let invocations = tools.invocations(&command);
            // The file may go on to run the tasks of the project that it has just made.
            if let [Invocation::NewProject] = invocations[..] {
                return Vec::new();
            }
            if let [invocation] = &invocations[..]
                && is_plain(&command)
                && let Some(task) = missing_task(context, tasks, invocation)
            {
                diagnostics.push(diagnostic(context, file, &task));
            }
        }
    }
    diagnostics
}

/// Whether `command` is written out, has no options or settings of its own, and has to succeed. Any
/// other may be meant for a project that is not this one.
fn is_plain(command: &Command) -> bool {
    let mut own_words = command.words.iter().take_while(|word| word.text != "--");
    own_words.all(|word| word.is_literal && !word.text.starts_with('-') && !word.text.contains('='))
        && command.redirections.is_empty()
        && !matches!(command.followed_by, Separator::Or | Separator::Pipe)
}

fn missing_task<'c>(
    context: &Context,
    tasks: &Tasks,
    invocation: &Invocation<'c>,
) -> Option<MissingTask<'c>> {
    let &Invocation::Task {
        runner,
        name,
        line,
        may_be_subcommand: false,
        may_be_dependency,
    } = invocation
    else {
        return None;
    };
    let mut dependencies = context.graph.packages.dependencies.iter();
    let is_dependency =
        may_be_dependency && dependencies.any(|dependency| dependency.name.ends_with(name));
    // An image may build a library with that library's own Makefile, and a path names a file.
    if is_dependency || runner == "make" && name == "install" || name.contains('/') {
        return None;
    }
    let (is_defined, defined_by) = tasks.has(runner, name)?;
    (!is_defined).then_some(MissingTask {
        name,
        line,
        defined_by,
    })
}

fn diagnostic(context: &Context, file: FileId, task: &MissingTask) -> Diagnostic {
    let at = context.at(file, task.line);
    let title = format!(
        "{} runs {}, which no {} defines",
        code(&at.file),
        shown(task.name),
        task.defined_by
    );
    let evidence = format!("{} has the command.", code(&at));
    let judgement = judgement(task.name, &at);
    Diagnostic::new(task.name, title, at, judgement).evidence([evidence])
}

fn judgement(task: &str, at: &Anchor) -> Judgement {
    let steelman = format!(
        "It could be run in another folder, but {} is nowhere in the repository.",
        shown(task)
    );
    let impact = format!("The command at {} fails.", code(at));
    Judgement::confirmed(Severity::Medium, steelman, impact)
}
