use coderec_facts::Variable;

use crate::check::is_chronicle;
use coderec_facts::words::Place;

use super::prelude::*;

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

/// A number as it is, and a switch as 0 or 1.
fn plain(written: &str) -> Option<i64> {
    match written
        .trim_matches(['"', '\'', '`'])
        .to_lowercase()
        .as_str()
    {
        "true" | "yes" | "on" => Some(1),
        "false" | "no" | "off" => Some(0),
        number => number.parse().ok(),
    }
}

/// The default that `text` states for `name`, on the line that starts with the name or in the few
/// below it.
fn stated<'t>(text: &'t str, name: &str) -> Option<(u32, &'t str)> {
    let subject = pattern!(r"^\s*[#*`|-][\s#*`|\[-]*([A-Z][A-Z0-9]*_\w+|[A-Z]{4,})\b");
    let default = pattern!(
        r#"(?i)\bdefaults?(?: value)?(?:\W{0,2}:\W{0,2}| is | to |=) ?[`"']?(\w+)[`"']?(?:\.?\)?\.?\s*(?:$|\|))"#
    );
    let about = |line: &'t str| {
        subject
            .captures(line)
            .and_then(|it| it.get(1))
            .map(|it| it.as_str())
    };
    let from = (1..)
        .zip(text.lines())
        .skip_while(|(_, it)| about(it) != Some(name));
    let mut section = from
        .take(7)
        .enumerate()
        .take_while(|(at, (_, it))| *at == 0 || about(it).is_none() && !it.starts_with('#'));
    section.find_map(|(_, (line, it))| Some((line, default.captures(it)?.get(1)?.as_str())))
}

fn check(context: &Context) -> Vec<Diagnostic> {
    let of_variable = |it: &Variable| {
        let ([read], Some(default)) = (&it.reads[..], it.default.as_deref()) else {
            return None;
        };
        let documents =
            context.words.all(&it.name).iter().filter(|found| {
                found.place == Place::Doc && !is_chronicle(context.path(found.file))
            });
        documents.into_iter().find_map(|found| {
            let text = context.read(found.file)?;
            let (line, said) = stated(&text, &it.name)?;
let at = context.at(found.file, line);
let name = shown(&it.name);
            let steelman = format!("An image or an example could set the documented value, but {} is the only read, and it falls back on {}.", code(read), shown(default));
            let judgement = Judgement::confirmed(Severity::Medium, steelman, format!("Someone who leaves {name} unset, trusting {}, gets {}.", code(&at.file), shown(default)));
            let is_set = it.declared.first().map(|at| format!("{} sets it, so few may meet the default.", code(at)));
            let diagnostic = Diagnostic::new(&it.name, format!("{} says that {name} defaults to {}, but it is {}", code(&at.file), shown(said), shown(default)), at, judgement.unless(is_set));
            let diagnostic = diagnostic.evidence([format!("The default is at {}.", code(read))]).related([read.clone()]).symbol(&it.name);
            // A switch and a larger number are not about the same thing.
            let is_alike = said.parse::<i64>().is_ok() == default.parse::<i64>().is_ok() || plain(said)?.max(plain(default)?) == 1;
            (is_alike && plain(said)? != plain(default)?).then(|| diagnostic.group("documented defaults that are not the code's".to_owned()))
        })
    };
    context
        .wiring
        .env
        .variables
        .iter()
        .filter_map(of_variable)
        .collect()
}
