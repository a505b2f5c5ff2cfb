use coderec_graph::{FileRole, is_auxiliary};

use super::prelude::*;

pub(super) const RULE: Rule = Rule::new("tool-version", Kind::Contradiction, check)
.finds("A version file, an image or a workflow that pins another version of Node, Python, Ruby, Go or Rust than the version file or the main image does.")
.spares("Minimums, ranges and matrices; versions that agree as far as the shorter is written; and packages with a version file of their own. A workflow that differs is at most DOWNGRADED.")
.reading_docs();

struct Pin {
    tool: &'static str,
    version: String,
    at: Anchor,
    /// Version files come first, then images, then workflows.
    rank: u8,
}

fn pins(context: &Context, id: FileId) -> Vec<Pin> {
    let file = context.path(id);
    let (form, rank) = match path::name(file) {
        ".nvmrc" | ".node-version" | ".python-version" | ".ruby-version" | ".go-version" => {
            (pattern!(r"^()(?:v|ruby-)?(\d[\d.]*)\s*$"), 0)
        }
        ".tool-versions" => (pattern!(r"^(\w+) +(\d[\d.]*)\s*$"), 0),
        name if name.starts_with("Dockerfile") || name.ends_with(".Dockerfile") => (
            pattern!(
                r"^(?:FROM +(?:--\S+ +)?(?:\S+/)?(node|python|ruby|golang|rust):|ARG +(NODE|PYTHON|RUBY|GO|RUST)_VERSION=)(\d[\d.]*)"
            ),
            1,
        ),
        _ if file.starts_with(".github/workflows/") => {
            (pattern!(r#"^\s*(node|python|ruby|go)-version: *["']?(\d[\d.]*?)(?:\.x)?["']?\s*$"#), 2)
        }
        _ => return Vec::new(),
    };
    let read = |(line, text)| {
        let found = form.captures(text)?;
        let parts: Vec<&str> = found.iter().skip(1).flatten().map(|it| it.as_str()).collect();
        let named = if parts[0].is_empty() { path::name(file).replace("nvm", "node") } else { parts[0].to_lowercase() };
        let tool = ["Node", "Python", "Ruby", "Go", "Rust"]
            .into_iter()
            .find(|it| named.trim_start_matches('.').starts_with(&it.to_lowercase()))?;
        Some(Pin { tool, version: parts.last()?.trim_end_matches('.').to_owned(), at: context.at(id, line), rank })
    };
    (1..).zip(context.read(id).unwrap_or_default().lines()).filter_map(read).collect()
}

/// Whether some workflow lists the version among several that it tests.
fn is_in_matrix(context: &Context, pin: &Pin) -> bool {
    let lists =
        |line: &str| line.contains('[') && line.contains(&pin.tool.to_lowercase()) && line.contains(&pin.version);
    context
        .project()
        .files_under(".github/workflows")
        .filter_map(|(id, _)| context.read(id))
        .any(|text| text.lines().any(lists))
}

fn check(context: &Context) -> Vec<Draft> {
    let files = context
        .project()
        .files()
        .filter(|(_, it)| it.role != FileRole::Test && (it.path.starts_with(".github/") || !is_auxiliary(&it.path)));
    let mut all: Vec<Pin> = files.flat_map(|(id, _)| pins(context, id)).collect();
    all.sort_by_key(|it| (it.rank, it.at.file.len()));
    let draft = |it: &Pin| {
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
            (main.rank, std::cmp::Reverse(if main.rank == 0 { path::parent(&main.at.file).len() } else { 0 }))
        })?;
        let differs = |a: &Pin| a.version.split('.').zip(main.version.split('.')).position(|(a, b)| a != b);
        let place = differs(it)?;
        // A workflow that also has the main version tests several on purpose.
        if it.rank == 2
            && (place == 2
                || all
                    .iter()
                    .any(|other| other.tool == it.tool && other.at.file == it.at.file && differs(other).is_none()))
        {
            return None;
        }
        if it.rank == 2 && is_in_matrix(context, it) {
            return None;
        }
        let (tool, here, there) = (it.tool, code(&it.at), code(&main.at));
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
                if place == 2 { Severity::Low } else { Severity::Medium },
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
        let draft =
            Draft::new(format!("{tool} {}", it.at.file), title, it.at.clone(), judgement).related([main.at.clone()]);
        Some(
            draft
                .evidence([format!("{here} pins {}, and {there} pins {}.", it.version, main.version)])
                .group(format!("pins of {tool} that differ from {}", code(&main.at.file))),
        )
    };
    all.iter().filter_map(draft).collect()
}
