use coderec_semantic::Symbol;
use coderec_syntax::{Decl, DeclKind, Family, Summary};

use super::unused;
use coderec_facts::liveness::{Audience, Idle, Lineage, Reach, Usage};

use super::prelude::*;

pub(crate) const RULE: Rule = Rule::finding(
    "unused-constant",
    Kind::DeadCode,
    Check::Repository(check),
)
.claiming_absence()
.finds(
    "A constant of a class in Ruby, PHP, Java, Kotlin or C# whose name is written nowhere \
         else.",
)
.spares(
    "Members of enums, and of classes that list their constants by reflection or inherit from \
         outside; a library's public constants; and one of a series of three or more, which \
         documents the whole.",
);

fn check(context: &Context) -> Vec<Diagnostic> {
    context.in_units(|unit| {
        let is_open = unit.family.is_nominal()
            && !matches!(unit.family, Family::C | Family::Elixir)
            && context.liveness.reach(unit.id) == Reach::Product
            && context.liveness.audience(unit.id) == Audience::Repository;
        let reflects = || {
            pattern!(r"const_get|constants\b|[gG]et(Declared)?(Fields|Constants)|constant\(")
                .is_match(unit.body.text())
        };
        let Some(summary) = context.project()[unit.id]
            .summary()
            .filter(|_| is_open && !reflects())
        else {
            return Vec::new();
        };
        let classes = summary
            .declared()
            .filter(|(_, it)| it.kind == DeclKind::Class);
        classes
            .flat_map(|(decl, _)| {
                of_class(
                    context,
                    summary,
                    Symbol {
                        file: unit.id,
                        decl,
                    },
                )
            })
            .collect()
    })
}

fn of_class(context: &Context, summary: &Summary, class: Symbol) -> Vec<Diagnostic> {
    let is_constant = |it: &Decl| {
        matches!(it.kind, DeclKind::Field | DeclKind::Variable)
            && pattern!(r"^[A-Z][A-Z0-9]*(_[A-Z0-9]+)+$").is_match(&it.name)
    };
    let is_unused = |it: &Decl| {
        context
            .words
            .active(&it.name)
            .map(|it| it.count)
            .sum::<u32>()
            == 1
            && context
                .words
                .starts_of(&it.name)
                .chain(context.words.ends_of(&it.name))
                .next()
                .is_none()
    };
    let constants = || {
        summary
            .members(class.decl)
            .filter(|(_, it)| is_constant(it))
    };
    let series = |name: &str| name.split('_').next().map(str::to_owned);
    let stands_alone = |it: &Decl| {
        constants()
            .filter(|(_, other)| series(&other.name) == series(&it.name))
            .count()
            < 3
    };
    let is_read_by_library = |it: &Decl| {
        ["CREATED_AT", "UPDATED_AT", "DELETED_AT"].contains(&it.name.as_str())
            || Lineage::of(context, class)
                .outside
                .iter()
                .any(|base| !pattern!(r"^(Active|Action)[A-Z]").is_match(base))
    };
    let diagnostic = |(decl, it): (_, &Decl)| {
        let idle = Idle {
            symbol: Symbol { decl, ..class },
            name: it.name.to_string(),
            owner: Some(class.get(context.project()).name.to_string()),
            usage: Usage::None,
        };
        let checked = format!(
            "Reflection could list it, but {} has none.",
            code(context.path(class.file))
        );
        context
            .decorators(idle.symbol)
            .is_empty()
            .then(|| unused::diagnostic(context, &idle, checked, "unused constants"))
    };
    constants()
        .filter(|(_, it)| is_unused(it) && stands_alone(it) && !is_read_by_library(it))
        .filter_map(diagnostic)
        .collect()
}
