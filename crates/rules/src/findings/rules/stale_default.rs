//! A document that gives another default for an environment variable than the code has.

use coderec_facts::Variable;
use coderec_facts::words::Place;

use super::prelude::*;
use crate::check::is_chronicle;

pub(crate) const RULE: Rule = Rule::finding(
    "stale-default",
    Kind::Contradiction,
    Check::Repository(check),
)
.reading_docs()
.finds("A document that gives another default for an environment variable than the code has.")
.spares(
    "Defaults that are no plain number or switch on both sides; `0` against `false`, and `1` \
     against `true`; variables that are read in several places; and changelogs.",
);

/// A default is looked for in this many lines, from the one that introduces the variable. Further
/// down, the text may be about something else.
const ENTRY_LINES: usize = 7;

fn check(context: &Context) -> Vec<Diagnostic> {
    let variables = context.wiring.env.variables.iter();
    variables
        .filter_map(|variable| check_variable(context, variable))
        .collect()
}

fn check_variable(context: &Context, variable: &Variable) -> Option<Diagnostic> {
    // Several reads may each have a default of their own.
    let [read] = &variable.reads[..] else {
        return None;
    };
    let actual = variable.default.as_deref()?;
    as_number(actual)?;
    for mention in context.words.all(&variable.name) {
        if mention.place != Place::Doc || is_chronicle(context.path(mention.file)) {
            continue;
        }
        let text = context.text(mention.file);
        if let Some((line, stated)) = stated_default(&text, &variable.name)
            && disagree(stated, actual)
        {
            let at = context.at(mention.file, line);
            return Some(diagnostic(variable, read, actual, at, stated));
        }
    }
    None
}

/// A number as it is, and a switch as 0 or 1.
fn as_number(written: &str) -> Option<i64> {
    let value = written.trim_matches(['"', '\'', '`']).to_lowercase();
    match value.as_str() {
        "true" | "yes" | "on" => Some(1),
        "false" | "no" | "off" => Some(0),
        number => number.parse().ok(),
    }
}

fn disagree(stated: &str, actual: &str) -> bool {
    let (Some(a), Some(b)) = (as_number(stated), as_number(actual)) else {
        return false;
    };
    // A switch and a number larger than 1 are not about the same thing.
    let is_digits = |written: &str| written.parse::<i64>().is_ok();
    let is_comparable = is_digits(stated) == is_digits(actual) || a.max(b) == 1;
    is_comparable && a != b
}

/// The default that the entry for the variable `name` states, with its line.
///
/// Such entries are headings, items, rows or comments of a sample, in any format of document. So
/// they are read by their lines, and not as Markdown.
fn stated_default<'t>(text: &'t str, name: &str) -> Option<(u32, &'t str)> {
    let default = pattern!(concat!(
        r"(?i)\bdefaults?(?: value)?(?:\W{0,2}:\W{0,2}| is | to |=) ?",
        r#"[`"']?(\w+)[`"']?\.?\)?\.?\s*(?:$|\|)"#,
    ));
    let introduces_it = |line: &str| line.contains(name) && introduced(line) == Some(name);
    let lines = (1..).zip(text.lines());
    let entry = lines.skip_while(|(_, line)| !introduces_it(line));
    for (index, (number, line)) in entry.take(ENTRY_LINES).enumerate() {
        let starts_next_entry = introduced(line).is_some() || line.starts_with('#');
        if index > 0 && starts_next_entry {
            break;
        }
        if let Some(found) = default.captures(line) {
            return Some((number, found.get(1)?.as_str()));
        }
    }
    None
}

/// The variable whose entry starts at `line`.
fn introduced(line: &str) -> Option<&str> {
    let name_after_markup = pattern!(r"^\s*[#*`|-][\s#*`|\[-]*([A-Z][A-Z0-9]*_\w+|[A-Z]{4,})\b");
    Some(name_after_markup.captures(line)?.get(1)?.as_str())
}

fn diagnostic(
    variable: &Variable,
    read: &Anchor,
    actual: &str,
    at: Anchor,
    stated: &str,
) -> Diagnostic {
    let name = shown(&variable.name);
    let document = code(&at.file);
    let actual = shown(actual);
    let stated = shown(stated);
    let title = format!("{document} says that {name} defaults to {stated}, but it is {actual}");
    let steelman = format!(
        "An image or an example could set the documented value, but {} is the only read, and it \
         falls back on {actual}.",
        code(read)
    );
    let impact = format!("Someone who leaves {name} unset, trusting {document}, gets {actual}.");
    let mut judgement = Judgement::confirmed(Severity::Medium, steelman, impact);
    if let Some(set_at) = variable.declared.first() {
        let set_at = code(set_at);
        judgement.downgrade(format!("{set_at} sets it, so few may meet the default."));
    }
    Diagnostic::new(&variable.name, title, at, judgement)
        .evidence([format!("The default is at {}.", code(read))])
        .see(read.clone())
        .symbol(&variable.name)
        .group("documented defaults that are not the code's".to_owned())
}
