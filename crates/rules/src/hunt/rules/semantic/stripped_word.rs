use crate::hunt::rules::prelude::*;

pub(crate) const RULE: Rule = Rule::bug(
    "stripped-word",
    Finder::Semantic,
    Medium,
    Check::Nodes(&[Kind::Call], check),
)
.languages(&[Python, Go, Php])
.finds("`lstrip`, `TrimLeft`, `rtrim` or the like given a word. They take a set of characters.")
.spares("Sets that are plainly sets, such as digits or a run of the alphabet.")
.known_as(&["B005", "SA1024"]);

fn check<'g>(code: &Code<'g>, call: Node<'g>) -> Option<Diagnostic> {
    let (name, at, fix) = match (code.family, call.called()?) {
        (Python, name @ ("lstrip" | "rstrip")) => {
            (name, 0, "Use `removeprefix` or `removesuffix`.")
        }
        (Go, name @ ("TrimLeft" | "TrimRight")) => (name, 1, "Use `TrimPrefix` or `TrimSuffix`."),
        (Php, name @ ("ltrim" | "rtrim")) => {
            (name, 1, "Test for the word, and cut it off by its length.")
        }
        _ => return None,
    };
    let given = call.arg(at)?;
    let text = given.string()?;
    let is_ascending = |run: &str| run.as_bytes().is_sorted();
    let word = pattern!(r"[A-Z]?[a-z]{2,}")
        .find(&text)
        .filter(|it| it.len() > 2 || text.starts_with('.'))?
        .as_str();
    need(
        (word.len() < 3 || !is_ascending(word))
            && !text.contains("..")
            && (word.contains(['a', 'e', 'i', 'o', 'u']) || text.contains(['.', ':'])),
    )?;
    need(
        !text
            .chars()
            .any(|c| c.is_uppercase() && text.contains(c.to_ascii_lowercase())),
    )?;
    let title = format!(
        "{} is given the word {}, and takes it as a set of characters",
        shown(name),
        code.show(given)
    );
    Some(code.report(
        given,
        title,
        "Where the rest starts or ends with one of those characters, that is cut off too.",
        fix,
    ))
}
