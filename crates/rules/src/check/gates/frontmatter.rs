//! An installer can load each skill.

use std::ops::RangeInclusive;

use coderec_formats::Malformed;
use coderec_formats::data::{self, Data};
use heck::ToKebabCase;

use super::prelude::*;
use crate::check::document::SKILL_FILE;
use crate::check::mentions::PathMention;

pub(crate) const RULE: Rule = Rule::gate("frontmatter", 3, look)
    .finds(
        "Each `SKILL.md` starts with valid YAML. Its `name` is that of its folder, in lower-case \
         words joined by single hyphens, with at most 64 characters. Its `description` has 40 to \
         1,024. The paths in its `metadata` exist. A skill that lies below another is shadowed, \
         which is a warning.",
    )
    .spares("The name of a skill at the root, whose folder is named by whoever clones it.");

/// The most that installers take.
const MAX_NAME: usize = 64;

/// Installers take no more, and an agent cannot choose a skill by less.
const DESCRIPTION_LENGTH: RangeInclusive<usize> = 40..=1024;

/// A value with no folder is a file only with one of these, since `example.com` has the same shape.
const BARE_EXTENSIONS: [&str; 10] = [
    "md", "json", "yml", "yaml", "toml", "py", "sh", "csv", "tsv", "txt",
];

fn look(context: &Context) -> Vec<Look> {
    context.each(|document| {
        if document.is_skill() {
            check_skill(context, document)
        } else {
            Vec::new()
        }
    })
}

/// `line` is that of the YAML, which starts on the second line of the file.
fn problem(skill: &Document, line: u32, subject: &str, message: String) -> Diagnostic {
    skill.problem(line + 1, Kind::Frontmatter, subject, message)
}

fn check_skill(context: &Context, skill: &Document) -> Vec<Look> {
    if let Some(outer) = &skill.traits.skill
        && outer != skill.dir()
    {
        let outer = code(path::child(outer, SKILL_FILE));
        let message = format!("is shadowed by {outer}, so an installer never finds it");
        return vec![Wrong(
            problem(skill, 0, "shadowed", message).level(Level::Warn),
        )];
    }
    let Some(bytes) = skill.front_matter.clone() else {
        let message = "has no front matter between two lines of `---`".to_owned();
        return vec![Wrong(problem(skill, 0, "yaml", message))];
    };
    let fields = match data::yaml(&skill.text[bytes]) {
        Ok(fields) => fields,
        Err(fault) => return vec![Wrong(invalid_yaml(skill, &fault))],
    };
    let mut looks = vec![
        check_keys(skill, &fields),
        check_name(skill, &fields["name"]),
        check_description(skill, &fields["description"]),
    ];
    looks.extend(check_metadata(context, skill, &fields["metadata"]));
    looks
}

fn invalid_yaml(skill: &Document, fault: &Malformed) -> Diagnostic {
    let line = fault.line.unwrap_or(1);
    let written = skill.text.lines().nth(line as usize).unwrap_or_default();
    let hint = if written.matches(": ").count() > 1 {
        "Put quotes around a value that has a colon and a space in it."
    } else {
        ""
    };
    let message = format!("has front matter that is {}", fault.cause);
    problem(skill, line, "yaml", message).detail(hint)
}

fn check_keys(skill: &Document, fields: &Data) -> Look {
    // A lookup gives the first value of a key.
    match fields
        .entries()
        .find(|(key, value)| fields[key].line != value.line)
    {
        Some((key, value)) => {
            let message = format!("has the key {} twice", code(key));
            Wrong(problem(skill, value.line, "yaml", message))
        }
        None => Holds,
    }
}

fn check_name(skill: &Document, field: &Data) -> Look {
    let name = field.text().unwrap_or_default();
    let folder = path::name(skill.dir());
    let wrong = |message| Wrong(problem(skill, field.line, "name", message));
    if name.is_empty() {
        wrong("has no `name`".to_owned())
    } else if !name.is_ascii() || name.len() > MAX_NAME || name != name.to_kebab_case() {
        wrong(format!(
            "has the name {}, which is not at most {MAX_NAME} characters of lower-case words and \
             single hyphens",
            code(name)
        ))
    } else if name == folder {
        Holds
    } else if folder.is_empty() {
        Unchecked("the folder of a skill at the root")
    } else if folder.trim_matches(['_', '.']) == "template" {
        Unchecked("the folder of a template")
    } else {
        wrong(format!(
            "has the name {}, and its folder is {}",
            code(name),
            code(folder)
        ))
    }
}

fn check_description(skill: &Document, field: &Data) -> Look {
    let length = field.text().unwrap_or_default().trim().chars().count();
    if DESCRIPTION_LENGTH.contains(&length) {
        return Holds;
    }
    let message = format!(
        "has a `description` of {}, and needs {} to {}",
        count(length, "character"),
        DESCRIPTION_LENGTH.start(),
        thousands(*DESCRIPTION_LENGTH.end())
    );
    Wrong(problem(skill, field.line, "description", message))
}

fn is_path(value: &str) -> bool {
    let is_explicit = value.starts_with("./") && !value.contains([' ', '*', '<', '{']);
    let has_shape = PathMention::parse(value).is_some_and(|mention| {
        let folder = path::parent(value);
        let is_folder = mention.path == value && value.ends_with('/') && !value.starts_with('.');
        // A folder with a dot in it is more often a host, as in `example.com/skill.md`.
        let is_file = if folder.is_empty() {
            BARE_EXTENSIONS.contains(&path::extension(value))
        } else {
            !folder.contains('.')
        };
        is_folder || is_file && mention.is_plain_file()
    });
    is_explicit || has_shape
}

fn check_metadata(context: &Context, skill: &Document, metadata: &Data) -> Vec<Look> {
    let nested = metadata.descendants().into_iter().map(|(_, value)| value);
    let mut looks = Vec::new();
    for value in std::iter::once(metadata).chain(nested) {
        let written = value.text().and_then(|text| text.split('#').next());
        let Some(written) = written.filter(|written| is_path(written)) else {
            continue;
        };
        let candidates = skill.candidates(written);
        if context.paths.are_absent(&candidates) {
            let message = format!(
                "names {} in its `metadata`, which does not exist",
                code(written)
            );
            let hint = context.paths.whereabouts(&candidates);
            looks.push(Wrong(
                problem(skill, value.line, written, message).detail(hint),
            ));
        } else {
            looks.push(Holds);
        }
    }
    looks
}
