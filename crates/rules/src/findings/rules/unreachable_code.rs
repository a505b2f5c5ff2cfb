use coderec_facts::Unit;
use coderec_syntax::{Family, Kind as Syntax, Node};

use super::prelude::*;

pub(crate) const RULE: Rule = Rule::finding(
    "unreachable-code",
    Kind::DeadCode,
    Check::Repository(check),
)
.also_a_bug(
    Finder::Semantic,
    Severity::Medium,
    "Move it before the statement that leaves, or remove it.",
)
.finds("A statement that follows a `return` or a `throw` in the same block.")
.spares(
    "Declarations, which are hoisted; a `break` or a second `return` for the compiler's sake; \
         a `yield` that makes a generator; and files with a preprocessor or with markup between \
         the statements.",
);

fn check(context: &Context) -> Vec<Diagnostic> {
    context.in_units(|unit| {
        let is_plain = !matches!(
            unit.family,
            Family::C | Family::CSharp | Family::Rust | Family::Template
        ) && context.project()[unit.id]
            .summary()
            .is_some_and(|it| it.error_line.is_none());
        let blocks = unit.body.root().walk().filter(|it| {
            is_plain && it.kind() == Syntax::Block && !unit.body.text().contains("?>")
        });
        blocks
            .filter_map(|it| diagnostic(context, unit, it))
            .collect()
    })
}

fn diagnostic(context: &Context, unit: &Unit, block: Node) -> Option<Diagnostic> {
    let ends = |it: &Node| {
        matches!(it.kind(), Syntax::Return | Syntax::Throw)
            && pattern!(r"^(return|throw|raise)\b").is_match(it.text())
    };
    let mut rest = block.children().skip_while(|it| !ends(it));
    // What a here document interpolates stands after its statement.
    let end = rest.next().filter(|it| !it.text().contains("<<"))?;
    let acts = |it: &Node| {
        (matches!(
            it.kind(),
            Syntax::Call | Syntax::Assign | Syntax::If | Syntax::Loop | Syntax::Await | Syntax::Try
        ) || matches!(it.kind(), Syntax::List | Syntax::Binary) && unit.family == Family::Python)
            && it.span().start > end.span().end
    };
    let first = rest
        .take_while(|it| it.kind() != Syntax::Labeled)
        .find(acts)?;
    let at = context.at(unit.id, unit.line(first.span()));
    let exit = context.at(unit.id, unit.line(end.span()));
    let steelman = format!(
        "It may be switched off for now, but {} leaves the block under no condition.",
        code(&exit)
    );
    let impact = format!(
        "A reader takes {} to run, and a change to it has no effect.",
        code(&at)
    );
    let name = context.around(unit, block);
    let title = format!(
        "The rest of {} is never reached",
        if name.is_empty() {
            "a block".to_owned()
        } else {
            format!("a block in {}", shown(name))
        }
    );
    let diagnostic = Diagnostic::new(
        format!("{name} {}", unit.brief(first.span(), 40)),
        title,
        at,
        Judgement::confirmed(Severity::Medium, steelman, impact),
    );
    Some(
        diagnostic
            .evidence([format!("{} ends the block before it.", code(&exit))])
            .related([exit])
            .group("blocks whose rest is never reached".to_owned()),
    )
}
