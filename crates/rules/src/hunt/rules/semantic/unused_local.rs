//! A local variable whose value nothing reads.

use super::reads_variables_by_name;
use crate::hunt::rules::prelude::*;

pub(crate) const RULE: Rule = Rule::bug(
    "unused-local",
    Finder::Semantic,
    Low,
    Check::Nodes(&[Kind::Var], check),
)
.languages(&[Python, Script, Ruby, Php, Java, CSharp, Kotlin])
.finds("A local variable that is assigned and never read.")
.spares(
    "Names that start with `_`, patterns, resources, and functions that read their variables \
         by name.",
)
.known_as(&[
    "F841",
    "no-unused-vars",
    "unused-variable",
    "UselessAssignment",
    "unused",
]);

/// A name with one of these words says that its value is not wanted.
const DISCARD_WORDS: &[&str] = &["unused", "ignore", "ignored", "dummy"];

fn check<'g>(code: &Code<'g>, variable: Node<'g>) -> Option<Diagnostic> {
    let name = variable.binding()?;
    if variable.value().is_none() || !code.is_statement(variable) {
        return None;
    }
    let owner = code
        .ancestors(variable)
        .find(|outer| outer.is_function() || outer.is(Kind::Class))?;
    let is_declared_here = code.declarer(name)?.id() == variable.id();
    if !owner.is_function() || !is_declared_here || !code.is_local_to(name, owner) {
        return None;
    }
    if code.uses(name).any(|used| !used.is(Kind::Binding)) {
        return None;
    }
    let word = name.text().trim_start_matches('$');
    if word.starts_with('_') || has_word(word, DISCARD_WORDS) || code.is_managed_resource(variable)
    {
        return None;
    }
    // A string, or syntax that is not lowered, may read it.
    let is_named_elsewhere = occurrences(owner.text(), word) != code.uses(name).count() + 1;
    if is_named_elsewhere || reads_variables_by_name(code, owner) {
        return None;
    }
    Some(code.report(
        variable,
        format!("{} is assigned and never read", code.show(name)),
        "Either the line is left over, or the code after it uses another value than was meant.",
        "Use it, or drop the assignment.",
    ))
}
