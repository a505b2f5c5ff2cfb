//! The tools: their schemas, and what each answers.

use std::num::NonZeroUsize;
use std::sync::LazyLock;

use coderec_session::{
    Access, AgentSession, EndpointFilter, EndpointList, Error, FindKind, Job, Matches, Protocol,
    Shown, Walk, Workspace, listing,
};
use coderec_source::{Redacted, prose, redact};
use rmcp::model::{JsonObject, Tool, ToolAnnotations};
use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use schemars::transform::{RestrictFormats, Transform};
use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::page::Paging;
use super::tasks::{self, Claims, Submission};

const DEFAULT_DEPTH: usize = 2;
const MAX_ERROR_BYTES: usize = 3000;

#[derive(Deserialize, JsonSchema)]
struct Find {
    /// A name, some words, an endpoint such as `POST /users/7`, or a variable. Filters:
    /// `tag:db`, `spec:8.1`.
    query: String,
    /// Only results of this kind.
    kind: Option<FindKind>,
}

#[derive(Deserialize, JsonSchema)]
struct Target {
    /// A file, a folder, `file:line`, `file::symbol`, a bare name, or an endpoint such as
    /// `POST /users/7`.
    target: String,
}

#[derive(Deserialize, JsonSchema)]
struct Impact {
    /// A file, a folder, `file:line`, `file::symbol`, a bare name or an endpoint. Without it, the
    /// uncommitted changes.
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
struct Endpoints {
    /// Only those at or below a path such as `/api/orders`, or with these words in their name,
    /// handler, file, guard or role.
    query: Option<String>,
    /// Only those of this protocol.
    protocol: Option<Protocol>,
    /// Only those with this access.
    access: Option<Access>,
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
fn reader<T: JsonSchema>(name: &'static str, description: &'static str) -> Tool {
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
        reader::<Nothing>(
            "overview",
            "What the repository is: its stack, processes, stores, what to read first, the main write path and the top findings.",
        ),
        reader::<Find>(
            "find",
            "Files, symbols, endpoints and environment variables, ranked, each with its file and line.",
        ),
        reader::<Target>(
            "show",
            "A symbol's source with its callers and callees, a file's outline and whether it is the copy that runs, a module's briefing, or an endpoint with its guards and its handler.",
        ),
        reader::<Impact>(
            "impact",
            "What a change reaches: callers level by level, then endpoints, tests and spec sections. A lower bound.",
        ),
        reader::<Endpoints>(
            "endpoints",
            "Every way into the system (HTTP, gRPC, GraphQL, tRPC, WebSockets, queues, commands), each with its handler and whether it is public, protected or unknown. It first says whether access is open or closed by default, and what could not be explained.",
        ),
        reader::<Target>(
            "why",
            "The comments, commits, documents and tests that explain a line, a symbol or a file. Use it before you remove something odd.",
        ),
        reader::<Findings>(
            "findings",
            "What is wrong: dead code, contradictions, hidden coupling, copies and version conflicts, the gravest first.",
        ),
        reader::<Nothing>(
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

/// Why a call has no reply, in words for the agent.
struct Refusal(String);

impl From<String> for Refusal {
    fn from(cause: String) -> Self {
        Self(cause)
    }
}

impl From<Error> for Refusal {
    fn from(error: Error) -> Self {
        Self(error.to_string())
    }
}

/// The whole reply of a tool that only reads.
fn read(workspace: &mut Workspace, name: &str, arguments: &JsonObject) -> Result<String, Refusal> {
    let lines = match name {
        "overview" => return Ok(workspace.overview()?),
        "findings" => return findings(workspace, parse(arguments)?),
        "find" => {
            let Find { query, kind } = parse(arguments)?;
            workspace
                .find(&query, kind, usize::MAX)?
                .lines(Matches::lines)
        }
        "show" => {
            let Target { target } = parse(arguments)?;
            workspace.show(&target)?.lines(Shown::lines)
        }
        "why" => {
            let Target { target } = parse(arguments)?;
            workspace.why(&target)?.lines()
        }
        "impact" => impact(workspace, parse(arguments)?)?,
        "endpoints" => {
            let Endpoints {
                query,
                protocol,
                access,
            } = parse(arguments)?;
            let filter = EndpointFilter {
                protocols: protocol.into_iter().collect(),
                access: access.into_iter().collect(),
                query: query.unwrap_or_default(),
            };
            workspace.endpoints(&filter)?.lines(EndpointList::lines)
        }
        _ => stale_copies(workspace)?,
    };
    Ok(lines.iter().flat_map(|line| [line, "\n"]).collect())
}

fn impact(workspace: &mut Workspace, arguments: Impact) -> Result<Vec<String>, Refusal> {
    let walk = Walk {
        depth: arguments.depth.map_or(DEFAULT_DEPTH, usize::from),
        is_backward: arguments.backward,
    };
    let impact = match (arguments.target, arguments.diff) {
        (Some(_), Some(_)) => {
            return Err(Refusal("give `target` or `diff`, and not both".to_owned()));
        }
        (Some(target), None) => workspace.impact(&target, walk)?,
        (None, base) => workspace.impact_of_diff(base.as_deref().unwrap_or("HEAD"), walk)?,
    };
    Ok(impact.lines(coderec_session::Impact::lines))
}

fn findings(workspace: &mut Workspace, arguments: Findings) -> Result<String, Refusal> {
    let dir = workspace.within(arguments.path.as_deref().unwrap_or("."))?;
    let found = workspace.findings(arguments.since.as_deref())?;
    Ok(listing::text(&found.into_findings_within(&dir), arguments.detailed).into())
}

fn stale_copies(workspace: &mut Workspace) -> Result<Vec<String>, Refusal> {
    let mut lines = Vec::new();
    for (level, concern, action) in workspace.warnings()?.all() {
        lines.push(format!("{level:?}: {concern} {action}"));
    }
    if lines.is_empty() {
        lines.push("All seven detectors ran, and found nothing.".to_owned());
    }
    Ok(lines)
}

/// A misspelled argument would otherwise be ignored, and the reply would mislead.
fn require_known_arguments(name: &str, arguments: &JsonObject) -> Result<(), String> {
    let tool = ALL.iter().find(|tool| tool.name == name);
    let properties = tool.and_then(|tool| tool.input_schema.get("properties")?.as_object());
    let known: Vec<&str> = properties
        .into_iter()
        .flatten()
        .map(|(key, _)| key.as_str())
        .collect();
    match arguments.keys().find(|key| !known.contains(&key.as_str())) {
        Some(unknown) => Err(format!(
            "unknown argument `{unknown}`; the tool takes {}",
            known.join(", ")
        )),
        None => Ok(()),
    }
}

fn answer(
    workspace: &mut Workspace,
    agent: &mut AgentSession,
    name: &str,
    arguments: &JsonObject,
) -> Result<Redacted, Refusal> {
    require_known_arguments(name, arguments)?;
    Ok(match name {
        "claims" => tasks::claims(agent, parse(arguments)?)?,
        "next_task" => tasks::next_task(agent, parse(arguments)?)?,
        "submit_answer" => tasks::submit_answer(agent, parse(arguments)?)?,
        _ => {
            let paging: Paging = parse(arguments)?;
            paging.page(&read(workspace, name, arguments)?)?
        }
    })
}

/// The reply of a tool of [`ALL`], or what is wrong with the call.
pub fn call(
    workspace: &mut Workspace,
    agent: &mut AgentSession,
    name: &str,
    arguments: &JsonObject,
) -> Result<Redacted, Redacted> {
    answer(workspace, agent, name, arguments).map_err(|Refusal(cause)| {
        Redacted::of(&prose::cut(&redact::clean(&cause), MAX_ERROR_BYTES))
    })
}
