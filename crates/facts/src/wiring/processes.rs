//! The programs that run in production, from the files that start them.

use coderec_formats::Format;
use coderec_formats::data::{self, Data};
use coderec_formats::dockerfile::{Dockerfile, Stage};
use coderec_formats::ini::{self, Continuation};
use coderec_semantic::{FileId, FileRole, GapKind, Graph, Project};
use coderec_source::{Anchor, path, prose, redact};
use schemars::JsonSchema;
use serde::Serialize;

/// A command is cut after this many bytes, to fit in a table.
const MAX_COMMAND: usize = 160;
/// A file with one of these words in its path does not start production.
const DEVELOPMENT_WORDS: [&str; 6] = ["dev", "development", "test", "override", "ci", "playwright"];
/// These say how a program may be started, and come after the process managers that say how it is.
const FALLBACK_SOURCES: [&str; 3] = ["Dockerfile", "compose", "package script"];

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Process {
    pub name: String,
    pub command: String,
    /// Such as `Procfile` or `systemd`.
    pub source: &'static str,
    pub anchor: Anchor,
    /// The file of the repository that the command names.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub program: Option<String>,
}

pub(crate) fn compose(project: &Project, id: FileId) -> Option<Data> {
    project.read_input(id, GapKind::Config, data::yaml)
}

/// A name, a command and its line.
type Started = (String, String, u32);

fn procfile(text: &str) -> Vec<Started> {
    let mut started = Vec::new();
    for (line, written) in (1..).zip(text.lines()) {
        if !written.trim_start().starts_with('#')
            && let Some((name, run)) = written.split_once(':')
        {
            started.push((name.to_owned(), run.to_owned(), line));
        }
    }
    started
}

/// What the last stage runs or, if that is nothing, the one that is named as the release.
fn image_command(file: &Dockerfile) -> Option<Started> {
    let is_release = |stage: &&Stage| {
        matches!(
            stage.name.as_deref(),
            Some("release" | "production" | "prod" | "runtime")
        )
    };
    let mut candidates = file
        .stages
        .last()
        .into_iter()
        .chain(file.stages.iter().filter(is_release));
    let stage = candidates.find(|stage| stage.entrypoint.is_some() || stage.command.is_some())?;
    let parts: Vec<&str> = stage
        .entrypoint
        .iter()
        .chain(&stage.command)
        .map(|part| part.text.as_str())
        .collect();
    let line = stage.command.as_ref().or(stage.entrypoint.as_ref())?.line;
    Some((String::new(), parts.join(" "), line))
}

/// The values of `keys` in a file of sections. Each is named after its section if that starts with
/// `program:`.
fn ini_commands(text: &str, continuation: Continuation, keys: &[&str]) -> Vec<Started> {
    let mut started = Vec::new();
    for entry in ini::parse(text, continuation)
        .iter()
        .filter(|entry| keys.contains(&entry.key))
    {
        let name = entry.section.strip_prefix("program:").unwrap_or_default();
        started.push((name.to_owned(), entry.value(), entry.line));
    }
    started
}

fn words(data: &Data) -> String {
    data.texts().collect::<Vec<_>>().join(" ")
}

fn of_file(graph: &Graph, id: FileId) -> Option<(&'static str, Vec<Started>)> {
    let project = &graph.project;
    let file = graph.project[id].path.as_str();
    Some(match (Format::of(file), path::name(file)) {
        // A host starts only this one. The others, such as `Procfile.windows`, are for local runs.
        (Some(Format::Procfile), "Procfile") => {
            ("Procfile", procfile(&project.redacted_input(id)?))
        }
        (_, "fly.toml") => {
            let data = project.read_input(id, GapKind::Config, data::toml)?;
            (
                "Fly",
                data["processes"]
                    .entries()
                    .map(|(name, run)| (name.to_owned(), words(run), run.line))
                    .collect(),
            )
        }
        (_, "package.json") => {
            let scripts = &graph
                .packages
                .all
                .iter()
                .find(|package| package.manifest == id)?
                .data["scripts"];
            let started = scripts.entries().filter(|(name, _)| {
                ["start", "start:prod", "worker", "start:worker"].contains(name)
            });
            (
                "package script",
                started
                    .map(|(name, run)| (name.to_owned(), words(run), run.line))
                    .collect(),
            )
        }
        (Some(Format::Dockerfile), _) => (
            "Dockerfile",
            Vec::from_iter(image_command(&project.dockerfile(id)?)),
        ),
        (Some(Format::Compose), _) => {
            let data = compose(project, id)?;
            let own = data["services"]
                .entries()
                .filter(|(_, service)| service["build"].exists() && service["command"].exists());
            (
                "compose",
                own.map(|(name, service)| {
                    (
                        name.to_owned(),
                        words(&service["command"]),
                        service["command"].line,
                    )
                })
                .collect(),
            )
        }
        (Some(Format::SystemdService), _) => {
            let started = ini_commands(
                &project.redacted_input(id)?,
                Continuation::Backslash,
                &["ExecStart"],
            )
            .into_iter();
            (
                "systemd",
                started
                    .map(|(_, run, line)| (path::stem(file).to_owned(), run, line))
                    .collect(),
            )
        }
        (Some(Format::Uwsgi), _) => {
            let keys = [
                "module",
                "wsgi-file",
                "attach-daemon",
                "smart-attach-daemon",
            ];
            (
                "uWSGI",
                ini_commands(&project.redacted_input(id)?, Continuation::None, &keys),
            )
        }
        (Some(Format::Supervisord), _) => (
            "supervisord",
            ini_commands(
                &project.redacted_input(id)?,
                Continuation::Indent,
                &["command"],
            ),
        ),
        _ => return None,
    })
}

/// The source file that a word of `command` names: by its path, its dotted path, or as a command of
/// `manage.py`.
fn program(project: &Project, from: &str, command: &str) -> Option<FileId> {
    let words: Vec<&str> = command
        .split([' ', '=', '"', '\''])
        .filter(|word| !word.is_empty() && !word.starts_with('-'))
        .collect();
    let managed = words
        .windows(2)
        .find(|pair| pair[0].ends_with("manage.py"))
        .and_then(|pair| {
            let tail = format!("/management/commands/{}.py", pair[1]);
            project
                .files()
                .find(|(_, file)| file.path.ends_with(&tail))
                .map(|(id, _)| id)
        });
    let named = words
        .iter()
        .filter(|word| word.contains(['.', '/']))
        .find_map(|word| {
            let module = word.split(':').next()?.replace('.', "/");
            let names = [
                word.trim_start_matches('/').to_owned(),
                format!("{module}.py"),
                format!("{module}/__init__.py"),
            ];
            path::ancestors(path::parent(from)).find_map(|dir| {
                names
                    .iter()
                    .find_map(|name| project.id(&path::join(dir, name)?))
            })
        });
    managed.or(named.filter(|id| project[*id].is_source()))
}

fn process(
    project: &Project,
    file: &str,
    source: &'static str,
    (name, run, line): Started,
) -> Process {
    let command = prose::flat_code(&redact::clean_in(file, &run));
    let program = program(project, file, &command).map(|id| project[id].path.clone());
    let name = match &program {
        _ if !name.is_empty() => name.trim(),
        Some(program) => path::stem(program.trim_end_matches("/__init__.py")),
        // Variables may be set before the executable.
        None => path::name(
            command
                .split(' ')
                .find(|word| !word.contains('='))
                .unwrap_or_default(),
        ),
    };
    Process {
        name: redact::clean(name).into_owned(),
        command: prose::cut(&command, MAX_COMMAND),
        source,
        anchor: Anchor::line(file, line),
        program,
    }
}

/// Those that a process manager starts come first.
pub(crate) fn find(graph: &Graph) -> Vec<Process> {
    let is_for_development = |file: &str| {
        let lower = file.to_lowercase();
        lower
            .split(['/', '.', '-', '_'])
            .any(|word| DEVELOPMENT_WORDS.contains(&word))
    };
    let mut processes = Vec::new();
    for (id, file) in graph.project.files() {
        if file.language.is_none()
            && file.role == FileRole::Product
            && !file.is_sample()
            && !is_for_development(&file.path)
            && let Some((source, commands)) = of_file(graph, id)
        {
            let commands = commands
                .into_iter()
                .filter(|(_, run, _)| !run.trim().is_empty());
            processes.extend(
                commands.map(|started| process(&graph.project, &file.path, source, started)),
            );
        }
    }
    processes.sort_by_key(|process| {
        let fallback = FALLBACK_SOURCES
            .iter()
            .position(|source| *source == process.source);
        (fallback, process.anchor.file.matches('/').count())
    });
    processes
}
