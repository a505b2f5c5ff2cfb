//! The tools: their schemas, and what each answers.

use std::num::NonZeroUsize;
use std::sync::LazyLock;

use coderec_session::{FindKind, Walk, Workspace, listing};
use coderec_source::{path, redact};
use rmcp::model::{JsonObject, Tool, ToolAnnotations};
use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use schemars::transform::{RestrictFormats, Transform};
use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::page::Paging;
use super::tasks::{Claims, Desk, Job, Submission};

#[derive(Deserialize, JsonSchema)]
struct Find {
    /// A name, some words, a route such as `POST /users/7`, or a variable. Filters: `tag:db`,
    /// `spec:8.1`.
    query: String,
    /// Only results of this kind.
    kind: Option<FindKind>,
}

#[derive(Deserialize, JsonSchema)]
struct Show {
    /// A file, a folder, `file:line`, `file::symbol` or a bare name.
    target: String,
}

#[derive(Deserialize, JsonSchema)]
struct Impact {
    /// A file, a folder, `file:line`, `file::symbol` or a bare name. Without it, the uncommitted
    /// changes.
    target: Option<String>,
    /// In place of a target: the commit to compare the tree with.
    diff: Option<String>,
    /// Follow what it depends on, and not what depends on it.
    #[serde(default)]
    backward: bool,
    /// How many edges to go. By default 2.
    depth: Option<NonZeroUsize>,
}

#[derive(Deserialize, JsonSchema)]
struct Findings {
    /// Only those in this file or folder.
    path: Option<String>,
    /// Only those that this commit does not have.
    since: Option<String>,
    /// Give every finding of a group, with its evidence and its steelman.
    #[serde(default)]
    detailed: bool,
}

#[derive(Deserialize, JsonSchema)]
struct Nothing {}

#[derive(JsonSchema)]
#[expect(dead_code, reason = "it only gives the schema")]
struct Paged<T> {
    #[serde(flatten)]
    own: T,
    #[serde(flatten)]
    paging: Paging,
}

/// A tool that only reads, and whose reply comes in pages.
fn tool<T: JsonSchema>(name: &'static str, description: &'static str) -> Tool {
    writer::<Paged<T>>(name, description).annotate(
        ToolAnnotations::new()
            .read_only(true)
            .idempotent(true)
            .open_world(false),
    )
}

/// A tool that writes coderec's own output, and never the source.
fn writer<T: JsonSchema>(name: &'static str, description: &'static str) -> Tool {
    let mut settings = SchemaSettings::draft2020_12();
    settings.inline_subschemas = true;
    let mut schema = settings.into_generator().into_root_schema_for::<T>();
    // Formats such as `uint` are the generator's own, and a client's validator warns of them or
    // refuses the tool.
    RestrictFormats::default().transform(&mut schema);
    let mut schema = schema.as_object().cloned().unwrap_or_default();
    schema.remove("$schema");
    schema.remove("title");
    schema.insert("additionalProperties".to_owned(), false.into());
    Tool::new(name, description, schema).annotate(
        ToolAnnotations::new()
            .read_only(false)
            .destructive(false)
            .open_world(false),
    )
}

pub static ALL: LazyLock<Vec<Tool>> = LazyLock::new(|| {
    vec![
        tool::<Nothing>(
            "overview",
            "What the repository is: its stack, processes, stores, what to read first, the main write path and the top findings.",
        ),
        tool::<Find>(
            "find",
            "Files, symbols, routes and environment variables, ranked, each with its file and line.",
        ),
        tool::<Show>(
            "show",
            "A symbol's source with its callers and callees, a file's outline and whether it is the copy that runs, or a module's briefing.",
        ),
        tool::<Impact>(
            "impact",
            "What a change reaches: callers level by level, then routes, tests and spec sections. A lower bound.",
        ),
        tool::<Show>(
            "why",
            "The comments, commits, documents and tests that explain a line, a symbol or a file. Use it before you remove something odd.",
        ),
        tool::<Findings>(
            "findings",
            "What is wrong: dead code, contradictions, hidden coupling, copies and version conflicts, the gravest first.",
        ),
        tool::<Nothing>(
            "stale_copies",
            "Backups, near-duplicates, orphans and stale build output, and which copy runs. Use it when an edit seems to have no effect.",
        ),
        writer::<Job>(
            "next_task",
            "Lends you to coderec as its model: gives the next task of a job, with its evidence and the schema of the answer. With none left, it writes the job's output. For a hunt by the rules alone, set finish.",
        ),
        writer::<Claims>(
            "claims",
            "Records what you have established about the code, with its anchors and its grade, so that later readers can rely on it; or downgrades a claim that a measurement contradicts; or lists them.",
        ),
        writer::<Submission>(
            "submit_answer",
            "Answers a task from next_task. Each citation is checked against the source.",
        ),
    ]
});

fn parse<T: DeserializeOwned>(arguments: &JsonObject) -> Result<T, String> {
    serde_json::from_value(arguments.clone().into())
        .map_err(|cause| format!("{cause}; see the tool's schema"))
}

fn lines(
    workspace: &mut Workspace,
    name: &str,
    arguments: &JsonObject,
) -> Result<Result<Vec<String>, coderec_session::Error>, String> {
    let split = |text: String| text.lines().map(str::to_owned).collect();
    Ok(match name {
        "overview" => workspace.overview().map(split),
        "find" => {
            let Find { query, kind } = parse(arguments)?;
            workspace
                .find(&query, kind, usize::MAX)
                .map(|found| found.lines(coderec_session::Matches::lines))
        }
        "show" => workspace
            .show(&parse::<Show>(arguments)?.target)
            .map(|shown| shown.lines(coderec_session::Shown::lines)),
        "why" => workspace
            .why(&parse::<Show>(arguments)?.target)
            .map(|it| it.lines()),
        "impact" => {
            let Impact {
                target,
                diff,
                backward,
                depth,
            } = parse(arguments)?;
            let walk = Walk {
                depth: depth.map_or(2, usize::from),
                is_backward: backward,
            };
            let impact = match (target, diff) {
                (Some(_), Some(_)) => {
                    return Err("give `target` or `diff`, and not both".to_owned());
                }
                (Some(target), _) => workspace.impact(&target, walk),
                (_, base) => workspace.impact_of_diff(base.as_deref().unwrap_or("HEAD"), walk),
            };
            impact.map(|impact| impact.lines(coderec_session::Impact::lines))
        }
        "findings" => {
            let Findings {
                path,
                since,
                detailed,
            } = parse(arguments)?;
            workspace
                .within(path.as_deref().unwrap_or("."))
                .and_then(|dir| {
                    let mut all = workspace.findings(since.as_deref())?.findings;
                    all.retain(|it| {
                        [&it.finding.file]
                            .into_iter()
                            .chain(it.finding.related.iter().map(|it| &it.file))
                            .any(|file| path::is_within(file, &dir))
                    });
                    Ok(split(listing::text(&all, detailed)))
                })
        }
        _ => workspace.warnings().map(|warnings| {
            let all = warnings
                .all()
                .into_iter()
                .map(|(level, concern, action)| format!("{level:?}: {concern} {action}"));
            Some(all.collect::<Vec<_>>())
                .filter(|it| !it.is_empty())
                .unwrap_or_else(|| vec!["All seven detectors ran, and found nothing.".to_owned()])
        }),
    })
}

/// The reply of a tool of [`ALL`], or what is wrong with the call.
pub fn call(
    workspace: &mut Workspace,
    desk: &mut Desk,
    name: &str,
    arguments: JsonObject,
) -> Result<String, String> {
    let schema = ALL
        .iter()
        .find(|it| it.name == name)
        .map(|it| it.input_schema.clone())
        .unwrap_or_default();
    let known = || {
        schema
            .get("properties")
            .and_then(|it| it.as_object())
            .into_iter()
            .flat_map(|it| it.keys().map(String::as_str))
    };
    let mut answer = || {
        if let Some(unknown) = arguments.keys().find(|key| !known().any(|it| it == *key)) {
            return Err(format!(
                "unknown argument `{unknown}`; the tool takes {}",
                known().collect::<Vec<_>>().join(", ")
            ));
        }
        match name {
            "claims" => desk.claims(parse(&arguments)?),
            "next_task" => desk.next(parse(&arguments)?),
            "submit_answer" => desk.submit(parse(&arguments)?),
            _ => parse::<Paging>(&arguments)?
                .page(&lines(workspace, name, &arguments)?.map_err(|error| error.to_string())?),
        }
    };
    answer().map_err(|cause| coderec_source::prose::cut(&redact::clean(&cause), 3000))
}
