//! Two files that pin different versions of one language's toolchain.

use std::cmp::Reverse;

use coderec_formats::data::Data;
use coderec_formats::dockerfile::Dockerfile;
use coderec_semantic::FileRole;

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

const TOOLS: [&str; 5] = ["Node", "Python", "Ruby", "Go", "Rust"];

/// The position of the patch among the numbers of a version.
const PATCH: usize = 2;

/// The kind of file that has a pin. An earlier kind has authority over a later one.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Source {
    VersionFile,
    Image,
    Workflow,
}

/// What a file says of the version of something, which need not be a tool or a number.
struct Entry<'t> {
    name: &'t str,
    version: &'t str,
    line: u32,
}

struct Pin {
    tool: &'static str,
    version: String,
    at: Anchor,
    source: Source,
}

impl Pin {
    fn folder(&self) -> &str {
        path::parent(&self.at.file)
    }

    /// The position of the first number in which two versions differ, as far as both are written.
    fn first_difference(&self, other: &Pin) -> Option<usize> {
        let mut numbers = self.version.split('.').zip(other.version.split('.'));
        numbers.position(|(a, b)| a != b)
    }

    /// Whether `other` ought to have this pin's version.
    fn governs(&self, other: &Pin) -> bool {
        let is_above = path::is_within(&other.at.file, self.folder());
        let has_authority = match (self.source, other.source) {
            // Of two version files in one folder, only one is reported.
            (Source::VersionFile, Source::VersionFile) => {
                self.folder() == other.folder() && self.at.file > other.at.file
            }
            // An image at the root, or one folder below it, is the main one.
            (Source::Image, Source::Workflow) => is_above || !self.folder().contains('/'),
            (own, others) => own < others && is_above,
        };
        self.tool == other.tool && has_authority
    }
}

fn check(context: &Context) -> Vec<Diagnostic> {
    let pins = all_pins(context);
    let mut diagnostics = Vec::new();
    for pin in &pins {
        if let Some(main) = governing(pin, &pins)
            && let Some(position) = pin.first_difference(main)
            && !is_excused(context, pin, main, position, &pins)
        {
            diagnostics.push(diagnostic(pin, main, position));
        }
    }
    diagnostics
}

/// The nearest version file that governs `pin`, or else the first image that does.
fn governing<'p>(pin: &Pin, pins: &'p [Pin]) -> Option<&'p Pin> {
    let candidates = pins.iter().filter(|other| other.governs(pin));
    candidates.min_by_key(|main| match main.source {
        Source::VersionFile => (main.source, Reverse(main.folder().len())),
        _ => (main.source, Reverse(0)),
    })
}

/// Whether `pin` is a workflow's, and differs only in the patch or is one of several that are
/// tested on purpose.
fn is_excused(context: &Context, pin: &Pin, main: &Pin, position: usize, pins: &[Pin]) -> bool {
    let has_main_too = pins.iter().any(|other| {
        other.tool == pin.tool
            && other.at.file == pin.at.file
            && other.first_difference(main).is_none()
    });
    pin.source == Source::Workflow
        && (position == PATCH || has_main_too || is_in_matrix(context, pin))
}

/// Whether some workflow lists the version among several that it tests.
fn is_in_matrix(context: &Context, pin: &Pin) -> bool {
    let tool = pin.tool.to_lowercase();
    let workflows = context.config_files.workflows.iter();
    workflows
        .flat_map(|(_, workflow)| workflow.descendants())
        .filter(|(key, _)| key.contains(&tool))
        .flat_map(|(_, list)| list.items())
        .filter_map(Data::text)
        .any(|version| version.contains(&pin.version))
}

/// The pins of each kind of source, those with the shortest paths first.
fn all_pins(context: &Context) -> Vec<Pin> {
    let mut pins = Vec::new();
    let mut add = |id: FileId, source: Source, entries: Vec<Entry>| {
        let file = context.file(id);
        if file.role != FileRole::Test && (file.path.starts_with(".github/") || !file.is_sample()) {
            pins.extend(pins_among(entries, &file.path, source));
        }
    };
    for (id, file) in context.project().files() {
        let tool = match path::name(&file.path) {
            ".nvmrc" | ".node-version" => Some("node"),
            ".python-version" => Some("python"),
            ".ruby-version" => Some("ruby"),
            ".go-version" => Some("go"),
            ".tool-versions" => None,
            _ => continue,
        };
        let text = context.text(id);
        add(id, Source::VersionFile, in_version_file(&text, tool));
    }
    for (id, dockerfile) in &context.config_files.dockerfiles {
        add(*id, Source::Image, in_dockerfile(dockerfile));
    }
    for (id, workflow) in &context.config_files.workflows {
        add(*id, Source::Workflow, in_workflow(workflow));
    }
    pins.sort_by_key(|pin| (pin.source, pin.at.file.len()));
    pins
}

/// The `entries` of `file` that give a plain number for one of the [`TOOLS`].
fn pins_among(entries: Vec<Entry>, file: &str, source: Source) -> Vec<Pin> {
    let mut pins = Vec::new();
    for entry in entries {
        let is_number = entry.version.starts_with(|c: char| c.is_ascii_digit())
            && leading_number(entry.version) == entry.version;
        if is_number && let Some(tool) = tool_named(entry.name) {
            pins.push(Pin {
                tool,
                version: entry.version.trim_end_matches('.').to_owned(),
                at: Anchor::line(file, entry.line),
                source,
            });
        }
    }
    // An alias of YAML repeats the lines of its anchor.
    pins.sort_by_key(|pin| pin.at.line);
    pins.dedup_by_key(|pin| (pin.at.line, pin.tool));
    pins
}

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

/// Where the file is not for one `tool`, each line starts with the name of its own.
fn in_version_file<'t>(text: &'t str, tool: Option<&'t str>) -> Vec<Entry<'t>> {
    let mut entries = Vec::new();
    for (line, written) in (1..).zip(text.lines()) {
        let (name, version) = match tool {
            Some(tool) => (tool, written),
            None => written.split_once(' ').unwrap_or_default(),
        };
        let version = version.trim().trim_start_matches('v');
        entries.push(Entry {
            name,
            version: version.trim_start_matches("ruby-"),
            line,
        });
    }
    entries
}

fn in_dockerfile(dockerfile: &Dockerfile) -> Vec<Entry<'_>> {
    let mut entries = Vec::new();
    for argument in &dockerfile.arguments {
        if let Some(name) = argument.name.strip_suffix("_VERSION")
            && let Some(value) = &argument.value
        {
            entries.push(Entry {
                name,
                version: leading_number(value),
                line: argument.line,
            });
        }
    }
    for stage in &dockerfile.stages {
        if let Some((name, tag)) = path::name(&stage.base).split_once(':') {
            entries.push(Entry {
                name,
                version: leading_number(tag),
                line: stage.line,
            });
        }
    }
    entries
}

fn in_workflow(workflow: &Data) -> Vec<Entry<'_>> {
    let mut entries = Vec::new();
    for (key, value) in workflow.descendants() {
        if let Some(name) = key.strip_suffix("-version")
            && let Some(version) = value.text()
        {
            entries.push(Entry {
                name,
                version: version.trim_end_matches(".x"),
                line: value.line,
            });
        }
    }
    entries
}

/// `position` is that of the first number in which `pin` differs from `main`.
fn diagnostic(pin: &Pin, main: &Pin, position: usize) -> Diagnostic {
    let Pin { tool, version, .. } = pin;
    let expected = &main.version;
    let here = code(&pin.at);
    let there = code(&main.at);
    let file = code(&pin.at.file);
    let main_file = code(&main.at.file);
    let title = format!("{file} has {tool} {version}, and {main_file} has {expected}");
    let impact = format!(
        "What works on {tool} {expected} may fail on {version}, and only {file} would show it."
    );
    let judgement = if pin.source == Source::Workflow {
        let steelman = format!(
            "{here} may run only tools, for which the version matters little. But it is a pin, \
             and {there} has another."
        );
        Judgement::downgraded(steelman, impact)
    } else {
        let severity = match position {
            PATCH => Severity::Low,
            _ => Severity::Medium,
        };
        let steelman =
            format!("One could be a minimum, but {here} and {there} both pin a version.");
        Judgement::confirmed(severity, steelman, impact)
    };
    let subject = format!("{tool} {}", pin.at.file);
    let evidence = format!("{here} pins {version}, and {there} pins {expected}.");
    Diagnostic::new(subject, title, pin.at.clone(), judgement)
        .evidence([evidence])
        .see(main.at.clone())
        .group(format!("pins of {tool} that differ from {main_file}"))
}
