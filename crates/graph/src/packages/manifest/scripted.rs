//! Manifests that are programs, read line by line and never run: `Gemfile`, `.gemspec` and `mix.exs`.

use std::sync::LazyLock;

use coderec_source::path;
use regex::Regex;

use super::{Group, Package, Requirement, whole_version};
use crate::{GapKind, Project};

static GEM: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r#"^\s*(gem|\w+\.add_\w*dependency)[ (]+["']([\w.-]+)["']((?:\s*,\s*\[?["'][^"']*["'])*)([^#]*)"#;
    Regex::new(pattern).expect("a valid pattern")
});
static HEX: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r#"\{:(\w+),\s*(?:"([~<>=\d][^"]*)"|(?:git|github|path|in_umbrella):)([^}]*)"#;
    Regex::new(pattern).expect("a valid pattern")
});

fn text(project: &Project, package: &Package) -> String {
    project.read_input(package.manifest, GapKind::Manifest, |text| Ok(text.to_owned())).unwrap_or_default()
}

/// Whether a list of groups or environments keeps a dependency out of production.
fn is_for_development(groups: &str) -> bool {
    (groups.contains("test") || groups.contains("dev")) && !groups.contains("prod")
}

pub(super) fn gems(project: &Project, mut package: Package) -> Package {
    let (file, text) = (&project[package.manifest].path, text(project, &package));
    package.name = (path::extension(file) == "gemspec").then(|| path::stem(file).to_owned());
    // For each open block, whether it is a group for development.
    let mut blocks: Vec<bool> = Vec::new();
    for (line, written) in (1..).zip(text.lines()) {
        let code = written.split(" #").next().unwrap_or_default().trim();
        if code == "end" {
            blocks.pop();
        } else if code.ends_with(" do") || code.ends_with('|') || code.starts_with("if ") || code.starts_with("unless ")
        {
            blocks.push(code.starts_with("group") && is_for_development(code));
        }
        let Some(found) = GEM.captures(written) else { continue };
        let bounds: Vec<&str> = found[3].split(['"', '\'']).skip(1).step_by(2).collect();
        let groups = found[4].split_once("group").map_or("", |(_, groups)| groups);
        let is_dev = blocks.contains(&true) || is_for_development(groups) || found[1].contains("development");
        let mut it = Requirement::new(
            &found[2],
            &bounds.join(", "),
            if is_dev { Group::Dev } else { Group::Runtime },
            file,
            line,
        );
        it.pin = whole_version(it.specifier.trim_start_matches("= "));
        it.local = found[4]
            .split_once("path:")
            .and_then(|(_, rest)| path::join(&package.dir, rest.split(['"', '\'']).nth(1)?));
        package.requirements.push(it);
    }
    package
}

pub(super) fn mix(project: &Project, mut package: Package) -> Package {
    let (file, text) = (&project[package.manifest].path, text(project, &package));
    let app = text.split_once("app: :").and_then(|(_, rest)| rest.split([',', '\n', ']']).next());
    package.name = app.map(str::to_owned);
    for (line, written) in (1..).zip(text.lines()).filter(|(_, it)| !it.trim_start().starts_with('#')) {
        for found in HEX.captures_iter(written).filter(|it| !it[0].contains("in_umbrella") && !it[0].contains("path:"))
        {
            let is_dev = found[3].split_once("only:").is_some_and(|(_, environments)| is_for_development(environments));
            let group = if found[3].contains("optional: true") { Group::Optional } else { Group::Runtime };
            let specifier = found.get(2).map_or("", |it| it.as_str());
            let mut it = Requirement::new(&found[1], specifier, if is_dev { Group::Dev } else { group }, file, line);
            it.pin = whole_version(specifier.trim_start_matches("== "));
            package.requirements.push(it);
        }
    }
    package
}
