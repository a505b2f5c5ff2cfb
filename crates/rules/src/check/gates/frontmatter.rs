//! An installer can load each skill.

use coderec_formats::data::{self, Data};

use super::prelude::*;
use crate::check::document::front_matter;

pub(crate) const RULE: Rule = Rule::gate("frontmatter", 3, look)
    .finds(
        "Each `SKILL.md` starts with valid YAML. Its `name` is that of its folder, in lower-case \
         words joined by single hyphens, with at most 64 characters. Its `description` has 40 to \
         1,024. The paths in its `metadata` exist. A skill that lies below another is shadowed, \
         which is a warning.",
    )
    .spares("The name of a skill at the root, whose folder is named by whoever clones it.");

/// Every text below `data`, with its line.
fn texts<'d>(data: &'d Data, found: &mut Vec<(u32, &'d str)>) {
    found.extend(data.text().map(|it| (data.line, it)));
    for it in data.items().iter().chain(data.entries().map(|it| it.1)) {
        texts(it, found);
    }
}

fn skill(context: &Context, document: &Document) -> Vec<Look> {
    // The YAML starts on the second line of the file.
    let problem = |line: u32, subject: &str, message: String| {
        Diagnostic::in_document(
            &document.path,
            line + 1,
            Kind::Frontmatter,
            subject,
            message,
        )
    };
    let test = |holds: bool, line: u32, subject: &str, message: String| {
        if holds {
            Holds
        } else {
            Wrong(problem(line, subject, message))
        }
    };
    if let Some(outer) = context
        .skill_of(&document.path)
        .filter(|it| *it != document.dir())
    {
        let message = format!(
            "is shadowed by {}, so an installer never finds it",
            code(path::child(outer, "SKILL.md"))
        );
        return vec![Wrong(problem(0, "shadowed", message).level(Level::Warn))];
    }
    let data = match front_matter(&document.text).map(data::yaml) {
        None => {
            return vec![Wrong(problem(
                0,
                "yaml",
                "has no front matter between two lines of `---`".to_owned(),
            ))];
        }
        Some(Err(fault)) => {
            let line = fault.line.unwrap_or(1);
            let has_colon = document
                .text
                .lines()
                .nth(line as usize)
                .is_some_and(|it| it.matches(": ").count() > 1);
            let hint = if has_colon {
                "Put quotes around a value that has a colon and a space in it."
            } else {
                ""
            };
            return vec![Wrong(
                problem(
                    line,
                    "yaml",
                    format!("has front matter that is {}", fault.cause),
                )
                .detail(hint),
            )];
        }
        Some(Ok(data)) => data,
    };
    let twice = data
        .entries()
        .find(|(key, value)| data[key].line != value.line);
    let mut looks = vec![twice.map_or(Holds, |(key, it)| {
        Wrong(problem(
            it.line,
            "yaml",
            format!("has the key {} twice", code(key)),
        ))
    })];
    let (name, folder) = (
        data["name"].text().unwrap_or_default(),
        path::name(document.dir()),
    );
    let is_plain = pattern!(r"^[a-z0-9]+(-[a-z0-9]+)*$").is_match(name) && name.len() <= 64;
    looks.push(match name {
        "" => test(false, data["name"].line, "name", "has no `name`".to_owned()),
        _ if !is_plain => test(
            false,
            data["name"].line,
            "name",
            format!(
                "has the name {}, which is not at most 64 characters of lower-case words and single hyphens",
                code(name)
            ),
        ),
        _ if folder.is_empty() => Unchecked("the folder of a skill at the root"),
        _ if name != folder && folder.trim_matches(['_', '.']) == "template" => Unchecked("the folder of a template"),
        _ => test(
            name == folder,
            data["name"].line,
            "name",
            format!("has the name {}, and its folder is {}", code(name), code(folder)),
        ),
    });
    let length = data["description"]
        .text()
        .unwrap_or_default()
        .trim()
        .chars()
        .count();
    looks.push(test(
        (40..=1024).contains(&length),
        data["description"].line,
        "description",
        format!(
            "has a `description` of {}, and needs 40 to 1,024",
            count(length, "character")
        ),
    ));
    let mut values = Vec::new();
    texts(&data["metadata"], &mut values);
    let is_path = pattern!(
        r"^(?:\./[\w./-]+|(?:[\w-][\w.-]*/)+|(?:[\w-]+/)+[\w.-]+\.[a-z]\w{0,4}|[\w-]+\.(?:md|json|ya?ml|toml|py|sh|csv|tsv|txt))$"
    );
    for (line, written) in values
        .into_iter()
        .map(|(line, it)| (line, it.split('#').next().unwrap_or(it)))
        .filter(|it| is_path.is_match(it.1))
    {
        let targets = context.targets(document, written);
        looks.push(match targets.iter().all(|it| context.paths.is_absent(it)) {
            true => Wrong(
                problem(
                    line,
                    written,
                    format!(
                        "names {} in its `metadata`, which does not exist",
                        code(written)
                    ),
                )
                .detail(context.paths.whereabouts(&targets)),
            ),
            false => Holds,
        });
    }
    looks
}

fn look(context: &Context) -> Vec<Look> {
    context.each(|it| {
        if it.is_skill() {
            skill(context, it)
        } else {
            Vec::new()
        }
    })
}
