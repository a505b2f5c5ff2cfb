//! A name that exists for the type checker alone, and is needed at run time.

use super::is_in_annotation;
use crate::hunt::rules::prelude::*;

pub(crate) const RULE: Rule = Rule::bug(
    "typing-only-import",
    Finder::Semantic,
    High,
    Check::Nodes(&[Kind::Name], check),
)
.languages(&[Python])
.finds("A name that is imported only under `TYPE_CHECKING`, and used when the program runs.")
.spares("Annotations, and a name that is imported a second time.")
.known_as(&["TC004", "TCH004", "used-before-assignment"]);

fn check<'g>(code: &Code<'g>, name: Node<'g>) -> Option<Diagnostic> {
    let import = code.declarer(name)?.of(Kind::Import)?;
    if !is_for_checker(code, import) || is_for_checker(code, name) || is_in_annotation(code, name) {
        return None;
    }
    // A stub never runs, and another import may give the name at run time.
    if code.unit.path.ends_with(".pyi") || code.is_reassigned(name) || code.has_star_import() {
        return None;
    }
    let diagnostic = code.report(
        name,
        format!(
            "{} is used at run time, but imported for the type checker alone",
            code.show(name)
        ),
        "A `NameError` is raised when this line is evaluated.",
        "Import it outside `if TYPE_CHECKING:`, or inside the function if that would make a cycle.",
    );
    Some(diagnostic.see(code.anchor(import)))
}

fn is_for_checker<'g>(code: &Code<'g>, node: Node<'g>) -> bool {
    code.ancestors(node)
        .any(|outer| outer.role() == Role::Then && code.parent(outer).has(Flags::TYPE_ONLY))
}
