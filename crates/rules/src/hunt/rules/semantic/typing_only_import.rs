use super::undefined_name::is_annotation;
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

fn is_for_checker<'g>(code: &Code<'g>, node: Node<'g>) -> bool {
    code.above(node)
        .any(|it| it.role() == Role::Then && code.parent(it).has(Flags::TYPE_ONLY))
}

fn check<'g>(code: &Code<'g>, name: Node<'g>) -> Option<Diagnostic> {
    let import = code.declarer(name)?.of(Kind::Import)?;
    need(
        !code.is_reassigned(name)
            && is_for_checker(code, import)
            && !is_for_checker(code, name)
            && !is_annotation(code, name),
    )?;
    need(!code.unit.path.ends_with(".pyi") && !code.text().contains("import *"))?;
    let title = format!(
        "{} is used at run time, but imported for the type checker alone",
        code.show(name)
    );
    let fix =
        "Import it outside `if TYPE_CHECKING:`, or inside the function if that would make a cycle.";
    Some(
        code.report(
            name,
            title,
            "A `NameError` is raised when this line is evaluated.",
            fix,
        )
        .see(code.anchor(import)),
    )
}
