//! The programs that run in production, from the files that start them.

use coderec_graph::data::{self, Data};
use coderec_graph::{FileId, FileRole, GapKind, Graph, Project, Text, is_auxiliary};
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

pub(crate) fn is_compose(file: &str) -> bool {
    let name = path::name(file);
    ["yml", "yaml"].contains(&path::extension(file))
        && (name.starts_with("docker-compose") || name.starts_with("compose"))
}

pub(crate) fn is_dockerfile(file: &str) -> bool {
    let name = path::name(file).to_lowercase();
    ["dockerfile", "containerfile"].iter().any(|it| name.split(['.', '-']).any(|part| part == *it))
        && !name.ends_with("ignore")
}

pub(crate) fn compose(project: &Project, id: FileId) -> Option<Data> {
    project.read_input(id, GapKind::Config, data::yaml)
}

/// A name, a command and its line.
type Started = (String, String, u32);

fn lines(text: &Text) -> impl Iterator<Item = (String, u32)> {
    (1..)
        .map_while(|number| text.line(number))
        .map(|it| (it.text, it.anchor.line))
        .filter(|(it, _)| !it.starts_with(['#', ';']))
}

fn procfile(text: &Text) -> Vec<Started> {
    lines(text)
        .filter_map(|(it, line)| it.split_once(':').map(|(name, run)| (name.to_owned(), run.to_owned(), line)))
        .collect()
}

/// A stage of a Dockerfile, with what it runs and where that is said.
#[derive(Clone, Default)]
struct Stage {
    name: String,
    entry: Option<(String, u32)>,
    command: Option<(String, u32)>,
}

/// What the last stage runs or, if that is nothing, the one that is named as the release.
fn dockerfile(text: &Text) -> Vec<Started> {
    let (mut earlier, mut stage) = (Vec::<Stage>::new(), Stage::default());
    for (written, line) in lines(text) {
        let (word, rest) = written.split_once(' ').unwrap_or_default();
        let run = Some((
            rest.trim().trim_matches(['[', ']']).replace("\", \"", " ").replace("\",\"", " ").replace('"', ""),
            line,
        ));
        match word {
            "FROM" => {
                let words: Vec<&str> = rest.split_whitespace().filter(|it| !it.starts_with("--")).collect();
                earlier.push(stage);
                let base = earlier.iter().find(|it| words.first() == Some(&&*it.name)).cloned().unwrap_or_default();
                stage = Stage { name: words.get(2).copied().unwrap_or_default().to_owned(), ..base };
            }
            "ENTRYPOINT" => {
                // It clears the command of the stage that this one starts from.
                stage.command.take_if(|it| earlier.iter().any(|base| base.command.as_ref() == Some(it)));
                stage.entry = run;
            }
            "CMD" if !text.line(line - 1).is_some_and(|before| before.text.ends_with('\\')) => stage.command = run,
            _ => {}
        }
    }
    let released = earlier.into_iter().filter(|it| ["release", "production", "prod", "runtime"].contains(&&*it.name));
    let Stage { entry, command, .. } =
        [stage].into_iter().chain(released).find(|it| it.entry.is_some() || it.command.is_some()).unwrap_or_default();
    let line = command.as_ref().or(entry.as_ref()).map(|(_, line)| *line);
    let run = entry.into_iter().chain(command).map(|(run, _)| run).collect::<Vec<_>>().join(" ");
    line.map(|line| (String::new(), run, line)).into_iter().collect()
}

/// The values of `keys` in a file of sections. Each is named after its section if that starts with `program:`.
fn ini(text: &Text, keys: &[&str]) -> Vec<Started> {
    let mut name = String::new();
    let started = lines(text).filter_map(|(written, line)| {
        if let Some(section) = written.strip_prefix('[') {
            name = section.strip_prefix("program:").unwrap_or_default().trim_end_matches(']').to_owned();
        }
        written
            .split_once('=')
            .filter(|(key, _)| keys.contains(&key.trim()))
            .map(|(_, run)| (name.clone(), run.to_owned(), line))
    });
    started.collect()
}

fn words(data: &Data) -> String {
    data.texts().collect::<Vec<_>>().join(" ")
}

fn of_file(graph: &Graph, id: FileId) -> Option<(&'static str, Vec<Started>)> {
    let (project, file) = (&graph.project, graph.project[id].path.as_str());
    let (name, extension) = (path::name(file), path::extension(file));
    Some(match name {
        "Procfile" => ("Procfile", procfile(&project.text(id)?)),
        "fly.toml" => {
            let data = project.read_input(id, GapKind::Config, data::toml)?;
            ("Fly", data["processes"].entries().map(|(name, run)| (name.to_owned(), words(run), run.line)).collect())
        }
        "package.json" => {
            let scripts = &graph.packages.all.iter().find(|it| it.manifest == id)?.data["scripts"];
            let started =
                scripts.entries().filter(|(name, _)| ["start", "start:prod", "worker", "start:worker"].contains(name));
            ("package script", started.map(|(name, run)| (name.to_owned(), words(run), run.line)).collect())
        }
        _ if is_dockerfile(file) => ("Dockerfile", dockerfile(&project.text(id)?)),
        _ if is_compose(file) => {
            let data = compose(project, id)?;
            let own = data["services"].entries().filter(|(_, it)| it["build"].exists() && it["command"].exists());
            ("compose", own.map(|(name, it)| (name.to_owned(), words(&it["command"]), it["command"].line)).collect())
        }
        _ if extension == "service" => {
            let started = ini(&project.text(id)?, &["ExecStart"]).into_iter();
            ("systemd", started.map(|(_, run, line)| (path::stem(file).to_owned(), run, line)).collect())
        }
        _ if extension == "ini" && name.contains("uwsgi") => {
            ("uWSGI", ini(&project.text(id)?, &["module", "wsgi-file", "attach-daemon", "smart-attach-daemon"]))
        }
        _ if name.starts_with("supervisor") && ["conf", "ini"].contains(&extension) => {
            ("supervisord", ini(&project.text(id)?, &["command"]))
        }
        _ => return None,
    })
}

/// The source file that a word of `command` names: by its path, its dotted path, or as a command of `manage.py`.
fn program(project: &Project, from: &str, command: &str) -> Option<FileId> {
    let words: Vec<&str> =
        command.split([' ', '=', '"', '\'']).filter(|it| !it.is_empty() && !it.starts_with('-')).collect();
    let managed = words.windows(2).find(|pair| pair[0].ends_with("manage.py")).and_then(|pair| {
        let tail = format!("/management/commands/{}.py", pair[1]);
        project.files().find(|(_, file)| file.path.ends_with(&tail)).map(|(id, _)| id)
    });
    let named = words.iter().filter(|word| word.contains(['.', '/'])).find_map(|word| {
        let module = word.split(':').next()?.replace('.', "/");
        let names = [word.trim_start_matches('/').to_owned(), format!("{module}.py"), format!("{module}/__init__.py")];
        path::ancestors(path::parent(from))
            .find_map(|dir| names.iter().find_map(|name| project.id(&path::join(dir, name)?)))
    });
    managed.or(named.filter(|id| project[*id].is_source()))
}

/// Those that a process manager starts come first.
pub(crate) fn find(graph: &Graph) -> Vec<Process> {
    let project = &graph.project;
    let is_for_development = |file: &str| {
        file.to_lowercase()
            .split(['/', '.', '-', '_'])
            .any(|word| ["dev", "development", "test", "override", "ci", "playwright"].contains(&word))
    };
    let files = project.files().filter(|(_, it)| it.language.is_none() && it.role == FileRole::Product);
    let mut all = Vec::new();
    for (id, file) in files.filter(|(_, it)| !is_auxiliary(&it.path) && !is_for_development(&it.path)) {
        let Some((source, started)) = of_file(graph, id) else { continue };
        for (name, run, line) in started.into_iter().filter(|(_, run, _)| !run.trim().is_empty()) {
            let command = prose::flat_code(&redact::clean_in(&file.path, &run));
            let program = program(project, &file.path, &command).map(|it| project[it].path.clone());
            let first = command.split(' ').find(|word| !word.contains('=')).unwrap_or_default();
            let own = program
                .as_deref()
                .map(|it| path::stem(it.trim_end_matches("/__init__.py")))
                .unwrap_or(path::name(first));
            let name = redact::clean(if name.is_empty() { own } else { name.trim() }).into_owned();
            let command = prose::cut(&command, MAX_COMMAND);
            all.push(Process { name, command, source, anchor: Anchor::line(&file.path, line), program });
        }
    }
    all.sort_by_key(|it| {
        (
            ["Dockerfile", "compose", "package script"].iter().position(|source| *source == it.source),
            it.anchor.file.matches('/').count(),
        )
    });
    all
}
