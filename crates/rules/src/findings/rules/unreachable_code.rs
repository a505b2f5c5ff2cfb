//! A statement after a `return` or a `throw` in the same block.

use coderec_syntax::Family;

use super::prelude::*;

pub(crate) const RULE: Rule = Rule::finding(
    "unreachable-code",
    Kind::DeadCode,
    Check::Nodes(&[NodeKind::Block], check),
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

/// In these languages, conditional compilation may remove the statement that leaves.
const CONDITIONALLY_COMPILED: [Family; 3] = [Family::C, Family::CSharp, Family::Rust];

/// The tree also gives calls such as `panic` as throws, but those are functions, which a project
/// may define otherwise.
const EXIT_KEYWORDS: [&str; 3] = ["return", "throw", "raise"];

fn check<'g>(file: &Code<'g>, block: Node<'g>) -> Option<Diagnostic> {
    if CONDITIONALLY_COMPILED.contains(&file.family) || file.summary.error_line.is_some() {
        return None;
    }
    let mut rest = block.children().skip_while(|node| !is_exit(*node));
    let exit = rest.next()?;
    // A jump may lead to a label.
    let unreached = rest
        .take_while(|node| !node.is(NodeKind::Labeled))
        .find(|node| does_work(*node) && node.span().start > exit.span().end)?;
    // What a here document interpolates stands after its statement. PHP's `?>` puts markup, with
    // conditions of its own, between the statements.
    if exit.text().contains("<<") || file.text().contains("?>") {
        return None;
    }
    Some(diagnostic(file, block, exit, unreached))
}

fn is_exit(statement: Node) -> bool {
    let mut words = statement.text().split(|c: char| !c.is_alphanumeric());
    matches!(statement.kind(), NodeKind::Return | NodeKind::Throw)
        && words
            .next()
            .is_some_and(|word| EXIT_KEYWORDS.contains(&word))
}

fn does_work(statement: Node) -> bool {
    use NodeKind::{Assign, Await, Binary, Call, If, List, Loop, Try};
    matches!(
        statement.kind(),
        Call | Assign | If | Loop | Await | Try | List | Binary
    )
}

fn diagnostic(file: &Code, block: Node, exit: Node, unreached: Node) -> Diagnostic {
    let at = file.anchor(unreached);
    let exit = file.anchor(exit);
    let function = file.repo.facts.around(file.unit, block);
    let subject = format!("{function} {}", file.unit.brief(unreached.span(), 40));
    let title = if function.is_empty() {
        "The rest of a block is never reached".to_owned()
    } else {
        let function = shown(function);
        format!("The rest of a block in {function} is never reached")
    };
    let steelman = format!(
        "It may be switched off for now, but {} leaves the block under no condition.",
        code(&exit)
    );
    let impact = format!(
        "A reader takes {} to run, and a change to it has no effect.",
        code(&at)
    );
    let judgement = Judgement::confirmed(Severity::Medium, steelman, impact);
    Diagnostic::new(subject, title, at, judgement)
        .evidence([format!("{} ends the block before it.", code(&exit))])
        .see(exit)
        .group("blocks whose rest is never reached".to_owned())
}
