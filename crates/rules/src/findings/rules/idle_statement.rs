//! A statement that computes a value and drops it.

use coderec_syntax::{Family, Tag};

use super::prelude::*;

pub(crate) const RULE: Rule = Rule::finding(
    "idle-statement",
    Kind::DeadCode,
    Check::Nodes(&[NodeKind::Null, NodeKind::Bool, NodeKind::Binary], check),
)
.languages(&[Family::Script, Family::Python])
.also_a_bug(
    Finder::Semantic,
    Severity::Medium,
    "Assign, return or assert it, or remove it.",
)
.finds("A statement that computes a value and drops it, such as a bare `null` or a comparison.")
.spares(
    "Languages in which the last expression is a result, and a Python comparison inside \
     `with` or `try`, where it may be meant to raise.",
);

fn check<'g>(file: &Code<'g>, node: Node<'g>) -> Option<Diagnostic> {
    let is_idle = match node.kind() {
        NodeKind::Binary => matches!(node.tag(), Tag::Equal | Tag::NotEqual),
        // Python writes `None` where a block may not be empty.
        _ => node.text() != "None",
    };
    if !is_idle || node.role() != Role::Child || !fills_its_lines(file.text(), node) {
        return None;
    }
    // In a component, the expressions of the markup stand in a block too.
    if file.is_embedded() || !file.parent(node).is(NodeKind::Block) {
        return None;
    }
    let catches = |outer: Node| matches!(outer.kind(), NodeKind::With | NodeKind::Try);
    if file.family == Family::Python && file.ancestors(node).any(catches) {
        return None;
    }
    Some(diagnostic(file, node))
}

/// Whether `node` has its lines to itself, and does not continue a bracket or an arrow above it.
fn fills_its_lines(text: &str, node: Node) -> bool {
    let before = &text[..node.span().start as usize];
    let after = &text[node.span().end as usize..];
    before.trim_end_matches([' ', '\t']).ends_with('\n')
        && after.trim_start_matches([' ', ';', '\r']).starts_with('\n')
        && !before.trim_end().ends_with(['(', '>'])
}

fn diagnostic(file: &Code, node: Node) -> Diagnostic {
    let at = file.anchor(node);
    let text = file.unit.brief(node.span(), 60);
    let subject = format!("{} {text}", file.repo.facts.around(file.unit, node));
    let statement = code(&text);
    let meant = if node.is(NodeKind::Binary) {
        "an assignment or an assertion"
    } else {
        "a `return`"
    };
    let title = format!("The statement {statement} does nothing");
    let steelman = format!(
        "It could be a result, but {} is a statement of its own, and nothing receives its value.",
        code(&at)
    );
    let impact = format!(
        "If {meant} was meant, the code after {} runs as if the line were not there.",
        code(&at)
    );
    let evidence = format!("{statement} is neither returned, assigned nor tested.");
    let judgement = Judgement::confirmed(Severity::Medium, steelman, impact);
    Diagnostic::new(subject, title, at, judgement)
        .evidence([evidence])
        .group("statements that do nothing".to_owned())
}
