use coderec_formats::Format;
use coderec_formats::data::{self, Data};
use coderec_semantic::{FileRole, GapKind, is_sample_or_script};

use super::prelude::*;

pub(crate) const RULE: Rule = Rule::finding(
    "tool-version",
    Kind::Contradiction,
    Check::Repository(check),
)
.reading_docs()
.finds(
    "A version file, an image or a workflow that pins another version of Node, Python, Ruby, \
         Go or Rust than the version file or the main image does.",
)
.spares(
    "Minimums, ranges and matrices; versions that agree as far as the shorter is written; and \
         packages with a version file of their own. A workflow that differs is at most \
         DOWNGRADED.",
);

struct Pin {
    tool: &'static str,
    version: String,
    at: Anchor,
    /// Version files come first, then images, then workflows.
    rank: u8,
}

const TOOLS: [&str; 5] = ["Node", "Python", "Ruby", "Go", "Rust"];

/// A tool's name as some file spells it, what it says of the version, and the line.
type Written = (String, String, u32);

fn tool_named(name: &str) -> Option<&'static str> {
    let name = match name {
        "nodejs" => "node",
        "golang" => "go",
        other => other,
    };
    TOOLS
        .into_iter()
        .find(|tool| tool.eq_ignore_ascii_case(name))
}

/// The digits and dots that `text` starts with.
fn leading_number(text: &str) -> &str {
    text.split(|c: char| !c.is_ascii_digit() && c != '.')
        .next()
        .unwrap_or_default()
}

fn pins(context: &Context, id: FileId) -> Vec<Pin> {
    let file = context.path(id);
    let (written, rank) = match (Format::of(file), path::name(file)) {
        (Some(Format::Dockerfile), _) => (in_dockerfile(context, id), 1),
        (Some(Format::Workflow), _) => (in_workflow(context, id), 2),
        (_, ".nvmrc" | ".node-version") => (in_version_file(context, id, Some("node")), 0),
        (_, ".python-version") => (in_version_file(context, id, Some("python")), 0),
        (_, ".ruby-version") => (in_version_file(context, id, Some("ruby")), 0),
        (_, ".go-version") => (in_version_file(context, id, Some("go")), 0),
        (_, ".tool-versions") => (in_version_file(context, id, None), 0),
        _ => return Vec::new(),
    };
    let mut pins = Vec::new();
    for (name, version, line) in written {
        let is_number = version.starts_with(|c: char| c.is_ascii_digit())
            && leading_number(&version) == version;
        if is_number && let Some(tool) = tool_named(&name) {
            pins.push(Pin {
                tool,
                version: version.trim_end_matches('.').to_owned(),
                at: context.at(id, line),
                rank,
            });
        }
    }
    // An alias repeats the lines of its anchor.
    pins.sort_by_key(|pin| pin.at.line);
    pins.dedup_by_key(|pin| (pin.at.line, pin.tool));
    pins
}

/// Where the file is not for one `tool`, each line starts with the name of its own.
fn in_version_file(context: &Context, id: FileId, tool: Option<&str>) -> Vec<Written> {
    let mut found = Vec::new();
    for (line, written) in (1..).zip(context.read(id).unwrap_or_default().lines()) {
        let Some((name, version)) = tool.map(|name| (name, written)).or(written.split_once(' '))
        else {
            continue;
        };
        let version = version
            .trim()
            .trim_start_matches('v')
            .trim_start_matches("ruby-");
        found.push((name.to_owned(), version.to_owned(), line));
    }
    found
}

fn in_dockerfile(context: &Context, id: FileId) -> Vec<Written> {
    let file = context.project().dockerfile(id).unwrap_or_default();
    let mut found = Vec::new();
    for argument in &file.arguments {
        if let (Some(name), Some(version)) =
            (argument.name.strip_suffix("_VERSION"), &argument.value)
        {
            found.push((
                name.to_owned(),
                leading_number(version).to_owned(),
                argument.line,
            ));
        }
    }
    for stage in &file.stages {
        if let Some((image, tag)) = path::name(&stage.base).split_once(':') {
            found.push((image.to_owned(), leading_number(tag).to_owned(), stage.line));
        }
    }
    found
}

fn workflow(context: &Context, id: FileId) -> Data {
    context
        .project()
        .read_input(id, GapKind::Config, data::yaml)
        .unwrap_or_default()
}

fn in_workflow(context: &Context, id: FileId) -> Vec<Written> {
    let mut found = Vec::new();
    for (key, value) in workflow(context, id).descendants() {
        if let (Some(name), Some(version)) = (key.strip_suffix("-version"), value.text()) {
            found.push((
                name.to_owned(),
                version.trim_end_matches(".x").to_owned(),
                value.line,
            ));
        }
    }
    found
}

/// Whether some workflow lists the version among several that it tests.
fn is_in_matrix(context: &Context, pin: &Pin) -> bool {
    let tool = pin.tool.to_lowercase();
    let lists_it = |(key, value): (&str, &Data)| {
        key.contains(&tool)
            && value
                .items()
                .iter()
                .filter_map(Data::text)
                .any(|item| item.contains(&pin.version))
    };
    let mut workflows = context
        .project()
        .files()
        .filter(|(_, file)| Format::Workflow.matches(&file.path));
    workflows.any(|(id, _)| {
        workflow(context, id)
            .descendants()
            .into_iter()
            .any(lists_it)
    })
}

fn check(context: &Context) -> Vec<Diagnostic> {
    let files = context.project().files().filter(|(_, it)| {
        it.role != FileRole::Test
            && (it.path.starts_with(".github/") || !is_sample_or_script(&it.path))
    });
    let mut all: Vec<Pin> = files.flat_map(|(id, _)| pins(context, id)).collect();
    all.sort_by_key(|it| (it.rank, it.at.file.len()));
    let diagnostic = |it: &Pin| {
        let rules = |main: &&Pin| {
            main.tool == it.tool
                && (main.rank < it.rank
                    || it.rank == 0
                        && main.rank == 0
                        && main.at.file > it.at.file
                        && path::parent(&main.at.file) == path::parent(&it.at.file))
                && (path::is_within(&it.at.file, path::parent(&main.at.file))
                    || main.rank == 1 && it.rank == 2 && main.at.file.matches('/').count() < 2)
        };
        let main = all.iter().filter(rules).min_by_key(|main| {
            (
                main.rank,
                std::cmp::Reverse(if main.rank == 0 {
                    path::parent(&main.at.file).len()
                } else {
                    0
                }),
            )
        })?;
        let differs = |a: &Pin| {
            a.version
                .split('.')
                .zip(main.version.split('.'))
                .position(|(a, b)| a != b)
        };
        let place = differs(it)?;
        // A workflow that also has the main version tests several on purpose.
        if it.rank == 2
            && (place == 2
                || all.iter().any(|other| {
                    other.tool == it.tool && other.at.file == it.at.file && differs(other).is_none()
                }))
        {
            return None;
        }
        if it.rank == 2 && is_in_matrix(context, it) {
            return None;
        }
        let tool = it.tool;
        let here = code(&it.at);
        let there = code(&main.at);
        let impact = format!(
            "What works on {tool} {} may fail on {}, and only {} would show it.",
            main.version,
            it.version,
            code(&it.at.file)
        );
        let judgement = match it.rank {
            2 => Judgement::downgraded(
                format!(
                    "{here} may run only tools, for which the version matters little. But it is a pin, and {there} has another."
                ),
                impact,
            ),
            _ => Judgement::confirmed(
                if place == 2 {
                    Severity::Low
                } else {
                    Severity::Medium
                },
                format!("One could be a minimum, but {here} and {there} both pin a version."),
                impact,
            ),
        };
        let title = format!(
            "{} has {tool} {}, and {} has {}",
            code(&it.at.file),
            it.version,
            code(&main.at.file),
            main.version
        );
        let diagnostic = Diagnostic::new(
            format!("{tool} {}", it.at.file),
            title,
            it.at.clone(),
            judgement,
        )
        .related([main.at.clone()]);
        Some(
            diagnostic
                .evidence([format!(
                    "{here} pins {}, and {there} pins {}.",
                    it.version, main.version
                )])
                .group(format!(
                    "pins of {tool} that differ from {}",
                    code(&main.at.file)
                )),
        )
    };
    all.iter().filter_map(diagnostic).collect()
}
