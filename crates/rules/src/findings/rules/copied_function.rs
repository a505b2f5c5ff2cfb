use coderec_syntax::{Flags, Role};

use crate::findings::copies::Function;
use coderec_facts::liveness::Reach;

use super::prelude::*;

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

fn check(context: &Context) -> Vec<Diagnostic> {
    let diagnostic = |set: &Vec<Function>| {
        let live: Vec<&Function> = set
            .iter()
            .filter(|it| context.liveness.reach(it.symbol.file) == Reach::Product)
            .collect();
        let [first, second, ..] = live[..] else {
            return None;
        };
        let sites: Vec<Anchor> = live
            .iter()
            .map(|it| context.declared_at(it.symbol))
            .collect();
        let decl = first.symbol.get(context.project());
        let steelman = format!(
            "They could be alike by chance, but all {} of {} and {} have the same calls, literals and structure.",
            count(first.lines as usize, "line"),
            code(&sites[0]),
            code(&sites[1])
        );
        let impact = format!(
            "A fix made at {} leaves the fault in {}.",
            code(&sites[0]),
            listed(&sites[1..])
        );
        let is_method =
            decl.parent.is_some() && !decl.flags.contains(Flags::STATIC) || decl.is_attached();
        let doubt = apart(context, first.symbol.file, second.symbol.file)
            .or_else(|| parallel(context, first.symbol.file, second.symbol.file))
            .or_else(|| retyped(context, first, second))
            .or_else(|| {
                is_method
                    .then(|| "They are methods, and sharing them takes a common base.".to_owned())
            });
        let severity = if first.lines * (live.len() as u32 - 1) >= 40 {
            Severity::Medium
        } else {
            Severity::Low
        };
        let diagnostic = Diagnostic::new(
            name(context, first),
            format!(
                "The function {} is written {} times",
                shown(&name(context, first)),
                live.len()
            ),
            sites[0].clone(),
            Judgement::confirmed(severity, steelman, impact).unless(doubt),
        );
        let group = format!(
            "functions that are copied between {} and {}",
            context.module_of(&sites[0].file),
            context.module_of(&sites[sites.len() - 1].file)
        );
        Some(
            diagnostic
                .evidence([format!("The copies are at {}.", listed(&sites))])
                .related(sites)
                .symbol(decl.name.as_str())
                .group(group),
        )
    };
    context
        .copies
        .functions
        .iter()
        .filter_map(diagnostic)
        .collect()
}

/// Says so if the parameters of two functions have different types.
fn retyped(context: &Context, a: &Function, b: &Function) -> Option<String> {
    let types = |it: &Function| {
        let node = context
            .unit(it.symbol.file)?
            .body
            .node(it.symbol.get(context.project()).node);
        Some(
            node.all(Role::Param)
                .filter_map(|it| it.get(Role::Type))
                .map(|it| it.text())
                .collect::<Vec<_>>(),
        )
    };
    (types(a) != types(b)).then(|| {
        format!(
            "{} takes other types, so sharing the code may not be simple.",
            code(context.declared_at(b.symbol))
        )
    })
}

/// Says so if two files have one name in folders side by side, as the drivers behind one interface
/// do.
pub(super) fn parallel(context: &Context, a: FileId, b: FileId) -> Option<String> {
    let [a, b] = [a, b].map(|it| context.path(it));
    let is_parallel = path::name(a) == path::name(b)
        && path::parent(path::parent(a)) == path::parent(path::parent(b));
    let names = |file: &str| {
        context
            .project()
            .listing()
            .files_under(path::parent(file))
            .iter()
            .map(|it| path::name(it))
            .collect::<Vec<_>>()
    };
    (is_parallel
        && names(a).iter().filter(|it| names(b).contains(it)).count() * 3 >= names(a).len() * 2)
        .then(|| {
            format!(
                "{} and {} are parallel implementations, which may be kept whole on purpose.",
                folder_of(a),
                folder_of(b)
            )
        })
}

/// Its name or, if it has none, its file's.
pub(super) fn name(context: &Context, function: &Function) -> String {
    let own = &function.symbol.get(context.project()).name;
    if own == "default" {
        path::name(context.path(function.symbol.file)).to_owned()
    } else {
        own.to_string()
    }
}

/// A reason why two files cannot share code.
pub(super) fn apart(context: &Context, a: FileId, b: FileId) -> Option<String> {
    let home = |file| context.graph.packages.home_of(context.path(file));
    (home(a) != home(b)).then(|| {
        format!(
            "{} and {} are in different packages, which may be kept apart on purpose.",
            code(context.path(a)),
            code(context.path(b))
        )
    })
}
