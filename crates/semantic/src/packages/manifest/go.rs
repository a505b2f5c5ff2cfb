//! `go.mod` and `go.work`.

use coderec_formats::Malformed;
use coderec_source::{Anchor, path};

use super::{Group, Package, Requirement};
use crate::{GapKind, Project};

/// One line of `go.mod`. Inside a block such as `require ( ... )`, it takes the block's verb.
struct Directive {
    verb: String,
    words: Vec<String>,
    is_indirect: bool,
    line: u32,
}

fn directives(text: &str) -> Result<Vec<Directive>, Malformed> {
    const VERBS: [&str; 11] = [
        "module",
        "go",
        "toolchain",
        "godebug",
        "require",
        "replace",
        "exclude",
        "retract",
        "tool",
        "ignore",
        "use",
    ];
    let mut found = Vec::new();
    let mut block = None;
    for (line, written) in (1..).zip(text.lines()) {
        let (code, comment) = written.split_once("//").unwrap_or((written, ""));
        let code = code.replace('(', " ( ").replace(')', " ) ");
        let mut words: Vec<String> = code
            .split_whitespace()
            .map(|word| word.trim_matches(['"', '`']).to_owned())
            .collect();
        if words.is_empty() {
            continue;
        }
        let verb = block
            .as_ref()
            .map_or_else(|| words.remove(0), |(verb, _)| String::clone(verb));
        match words.last().map(String::as_str) {
            _ if !VERBS.contains(&verb.as_str()) => {
                return Err(Malformed::at(line, "an unknown directive"));
            }
            Some("(") => block = Some((verb, line)),
            Some(")") => block = None,
            _ if verb == "require" && words.len() != 2 => {
                return Err(Malformed::at(
                    line,
                    "a requirement needs a module and a version",
                ));
            }
            _ => found.push(Directive {
                verb,
                words,
                is_indirect: comment.trim_start().starts_with("indirect"),
                line,
            }),
        }
    }
    match block {
        Some((_, line)) => Err(Malformed::at(line, "a block that is never closed")),
        None => Ok(found),
    }
}

pub(super) fn read(project: &Project, mut package: Package) -> Package {
    let file = &project[package.manifest].path;
    // The module's name is all that imports need, so it is kept even if the rest is malformed.
    let read = project.read_input(package.manifest, GapKind::Manifest, |text| {
        let named = text.lines().find_map(|line| {
            line.trim()
                .strip_prefix("module")?
                .split_whitespace()
                .next()
        });
        package.name = named.map(|name| name.trim_matches('"').to_owned());
        directives(text)
    });
    let all = read.unwrap_or_default();
    for directive in all.iter().filter(|directive| directive.verb == "require") {
        let group = if directive.is_indirect {
            Group::Indirect
        } else {
            Group::Runtime
        };
        let mut requirement = Requirement::new(
            &directive.words[0],
            &directive.words[1],
            group,
            file,
            directive.line,
        );
        requirement.pin = Some(requirement.specifier.clone());
        for replace in all.iter().filter(|other| other.verb == "replace") {
            let Some(arrow) = replace.words.iter().position(|word| word == "=>") else {
                continue;
            };
            match &replace.words[arrow + 1..] {
                _ if arrow == 0 || !directive.words.starts_with(&replace.words[..arrow]) => {}
                [folder] => {
                    requirement.local = path::join(&package.dir, folder);
                    requirement.pin = None;
                }
                [name, version] => {
                    requirement.name = name.clone();
                    requirement.pin = Some(version.clone());
                    requirement.declared = Anchor::line(file, replace.line);
                }
                _ => {}
            }
        }
        package.requirements.push(requirement);
    }
    package
}

/// Returns the folder of each `go.work`, with the folders of the modules that it uses.
pub(in crate::packages) fn workspaces(project: &Project) -> Vec<(String, Vec<String>)> {
    let files = project
        .files()
        .filter(|(_, file)| path::name(&file.path) == "go.work");
    let read = files.map(|(id, file)| {
        let dir = path::parent(&file.path);
        let all = project
            .read_input(id, GapKind::Manifest, directives)
            .unwrap_or_default();
        let used = all
            .iter()
            .filter(|directive| directive.verb == "use")
            .filter_map(|directive| path::join(dir, directive.words.first()?));
        (dir.to_owned(), used.collect())
    });
    read.collect()
}
