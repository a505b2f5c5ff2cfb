//! A function that is written again in another module.

use coderec_syntax::Flags;

use super::duplication::{are_in_different_packages, are_parallel, function_name};
use super::prelude::*;
use crate::findings::copies::Function;

pub(crate) const RULE: Rule = Rule::finding(
    "copied-function",
    Kind::Duplication,
    Check::Repository(check),
)
.also_a_bug(
    Finder::Structure,
    Severity::Low,
    "Keep one copy, and call it from the other place.",
)
.finds(
    "A function that is written again in another module, the same but for its own name and \
     those of its variables.",
)
.spares(
    "Constructors, short functions, tests and generated code. Copies in packages that cannot \
     import each other, and methods, which may need their own class, are DOWNGRADED.",
);

/// From this many surplus lines on, keeping the copies in step is real work.
const MEDIUM_LINES: usize = 40;

fn check(context: &Context) -> Vec<Diagnostic> {
    let mut diagnostics = Vec::new();
    for copies in &context.copies.functions {
        let mut live = copies.clone();
        live.retain(|copy| context.is_live(copy.symbol.file));
        if live.len() > 1 {
            diagnostics.push(diagnostic(context, &live));
        }
    }
    diagnostics
}

fn diagnostic(context: &Context, copies: &[Function]) -> Diagnostic {
    let first = &copies[0];
    let name = function_name(context, first);
    let lines = first.lines as usize;
    let sites: Vec<Anchor> = copies
        .iter()
        .map(|copy| context.declared_at(copy.symbol))
        .collect();
    let title = format!(
        "The function {} is written {} times",
        shown(name),
        copies.len()
    );
    let steelman = format!(
        "They could be alike by chance, but all {} of {} and {} have the same calls, literals and \
         structure.",
        count(lines, "line"),
        code(&sites[0]),
        code(&sites[1])
    );
    let impact = format!(
        "A fix made at {} leaves the fault in {}.",
        code(&sites[0]),
        listed(&sites[1..])
    );
    let severity = if lines * (copies.len() - 1) >= MEDIUM_LINES {
        Severity::Medium
    } else {
        Severity::Low
    };
    let judgement = Judgement::confirmed(severity, steelman, impact)
        .unless(obstacle_to_sharing(context, first, &copies[1]));
    let group = format!(
        "functions that are copied between {} and {}",
        context.module_of(&sites[0].file),
        context.module_of(&sites[sites.len() - 1].file)
    );
    Diagnostic::new(name, title, sites[0].clone(), judgement)
        .evidence([format!("The copies are at {}.", listed(&sites))])
        .related(sites)
        .symbol(first.symbol.get(context.project()).name.as_str())
        .group(group)
}

/// A reason why one function could not simply stand for both.
fn obstacle_to_sharing(context: &Context, a: &Function, b: &Function) -> Option<String> {
    let first = context.path(a.symbol.file);
    let second = context.path(b.symbol.file);
    if are_in_different_packages(context, a.symbol.file, b.symbol.file) {
        return Some(format!(
            "{} and {} are in different packages, which may be kept apart on purpose.",
            code(first),
            code(second)
        ));
    }
    if are_parallel(context, a.symbol.file, b.symbol.file) {
        return Some(format!(
            "{} and {} are parallel implementations, which may be kept whole on purpose.",
            folder_of(first),
            folder_of(second)
        ));
    }
    if parameter_types(context, a) != parameter_types(context, b) {
        return Some(format!(
            "{} takes other types, so sharing the code may not be simple.",
            code(context.declared_at(b.symbol))
        ));
    }
    let decl = a.symbol.get(context.project());
    let is_method =
        decl.is_attached() || decl.parent.is_some() && !decl.flags.contains(Flags::STATIC);
    is_method.then(|| "They are methods, and sharing them takes a common base.".to_owned())
}

fn parameter_types<'g>(context: &Context<'g>, function: &Function) -> Vec<&'g str> {
    let Some(node) = context.repo.node(function.symbol) else {
        return Vec::new();
    };
    node.all(Role::Param)
        .filter_map(|parameter| parameter.get(Role::Type))
        .map(Node::text)
        .collect()
}
