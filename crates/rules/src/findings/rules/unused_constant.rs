//! A constant of a class whose name is written nowhere else.

use coderec_facts::Lineage;
use coderec_facts::liveness::{Audience, Idle, Usage};
use coderec_packs::KnownKind;
use coderec_semantic::Symbol;
use coderec_syntax::{CompilationUnit, Decl, DeclId, DeclKind, Summary};

use super::prelude::*;
use super::unused;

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

/// This many constants with the same first word are a series, such as the codes of a protocol. A
/// series documents the whole, even where only some of it is used.
const MIN_SERIES: usize = 3;

fn check(context: &Context) -> Vec<Diagnostic> {
    context.in_units(|unit| check_file(context, unit))
}

fn check_file(context: &Context, unit: &Unit) -> Vec<Diagnostic> {
    // Where a linker joins the files, a macro may build any name.
    let language = unit.family.spec();
    let is_closed = language.is_nominal
        && language.unit != CompilationUnit::Linked
        && context.is_live(unit.id)
        && context.liveness.audience(unit.id) == Audience::Repository;
    if !is_closed {
        return Vec::new();
    }
    let Some(summary) = context.file(unit.id).summary() else {
        return Vec::new();
    };
    let mut idle = Vec::new();
    for (decl, class) in summary.declared() {
        if class.kind == DeclKind::Class {
            let file = unit.id;
            idle.extend(unused_constants(context, summary, Symbol { file, decl }));
        }
    }
    if idle.is_empty() || looks_up_constants(context, unit) {
        return Vec::new();
    }
    let file = code(&unit.path);
    let ruled_out = format!("Reflection could list it, but {file} has none.");
    idle.iter()
        .map(|idle| unused::diagnostic(context, idle, &ruled_out, "unused constants"))
        .collect()
}

fn unused_constants(context: &Context, summary: &Summary, class: Symbol) -> Vec<Idle> {
    let members = summary.members(class.decl);
    let constants: Vec<(DeclId, &Decl)> = members.filter(|(_, decl)| is_constant(decl)).collect();
    let series_length = |constant: &Decl| {
        let first_word = constant.name.split('_').next();
        let others = constants.iter().map(|(_, other)| &other.name);
        others
            .filter(|name| name.split('_').next() == first_word)
            .count()
    };
    let mut idle = Vec::new();
    for &(decl, constant) in &constants {
        let symbol = Symbol { decl, ..class };
        if !may_be_named(context, &constant.name)
            && series_length(constant) < MIN_SERIES
            && !may_be_read_by_library(context, class, &constant.name)
            && context.decorators(symbol).is_empty()
        {
            idle.push(Idle {
                symbol,
                name: constant.name.to_string(),
                owner: Some(summary.decl(class.decl).name.to_string()),
                usage: Usage::None,
            });
        }
    }
    idle
}

/// A name of one word is left out, since a search for it proves little.
fn is_constant(decl: &Decl) -> bool {
    matches!(decl.kind, DeclKind::Field | DeclKind::Variable)
        && pattern!(r"^[A-Z][A-Z0-9]*(_[A-Z0-9]+)+$").is_match(&decl.name)
}

/// Whether `name` is written anywhere but in its declaration, or could be assembled.
fn may_be_named(context: &Context, name: &str) -> bool {
    let words = &context.words;
    let times_written: u32 = words.active(name).map(|mention| mention.count).sum();
    times_written != 1
        || words
            .starts_of(name)
            .chain(words.ends_of(name))
            .next()
            .is_some()
}

fn may_be_read_by_library(context: &Context, class: Symbol, name: &str) -> bool {
    let libraries = context.libraries;
    let bases = Lineage::of(context, class).outside;
    libraries.reads_constant(name) || bases.iter().any(|base| libraries.may_read_constants(base))
}

/// Whether `unit` lists constants, or finds one by its name, through reflection.
fn looks_up_constants(context: &Context, unit: &Unit) -> bool {
    context.code(unit).is_some_and(|file| {
        file.root.walk().any(|node| {
            matches!(node.kind(), NodeKind::Name | NodeKind::Member)
                && file.is_known(KnownKind::ConstantLookup, node)
        })
    })
}
