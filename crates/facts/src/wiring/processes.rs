//! The programs that run in production, from the files that start them.

use coderec_formats::Format;
use coderec_formats::data::{self, Data};
use coderec_formats::dockerfile::{Dockerfile, Stage};
use coderec_formats::ini::{self, Continuation};
use coderec_semantic::{FileId, FileRole, GapKind, Graph, Project, is_sample_or_script};
use coderec_source::{Anchor, path, prose, redact};
use schemars::JsonSchema;
use serde::Serialize;

const MAX_COMMAND: usize = 160;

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
            let scripts = &graph.packages.all.iter().find(|it| it.manifest == id)?.data["scripts"];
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
                .filter(|(_, it)| it["build"].exists() && it["command"].exists());
            (
                "compose",
                own.map(|(name, it)| (name.to_owned(), words(&it["command"]), it["command"].line))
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
        .filter(|it| !it.is_empty() && !it.starts_with('-'))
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

/// Those that a process manager starts come first.
pub(crate) fn find(graph: &Graph) -> Vec<Process> {
    let project = &graph.project;
    let is_for_development = |file: &str| {
        file.to_lowercase().split(['/', '.', '-', '_']).any(|word| {
            ["dev", "development", "test", "override", "ci", "playwright"].contains(&word)
        })
    };
    let files = project
        .files()
        .filter(|(_, it)| it.language.is_none() && it.role == FileRole::Product);
    let mut all = Vec::new();
    for (id, file) in
        files.filter(|(_, it)| !is_sample_or_script(&it.path) && !is_for_development(&it.path))
    {
        let Some((source, started)) = of_file(graph, id) else {
            continue;
        };
        for (name, run, line) in started
            .into_iter()
            .filter(|(_, run, _)| !run.trim().is_empty())
        {
            let command = prose::flat_code(&redact::clean_in(&file.path, &run));
            let program = program(project, &file.path, &command).map(|it| project[it].path.clone());
            let first = command
                .split(' ')
                .find(|word| !word.contains('='))
                .unwrap_or_default();
            let own = program
                .as_deref()
                .map(|it| path::stem(it.trim_end_matches("/__init__.py")))
                .unwrap_or(path::name(first));
            let name = redact::clean(if name.is_empty() { own } else { name.trim() }).into_owned();
            let command = prose::cut(&command, MAX_COMMAND);
            all.push(Process {
                name,
                command,
                source,
                anchor: Anchor::line(&file.path, line),
                program,
            });
        }
    }
    all.sort_by_key(|it| {
        (
            ["Dockerfile", "compose", "package script"]
                .iter()
                .position(|source| *source == it.source),
            it.anchor.file.matches('/').count(),
        )
    });
    all
}
