//! The exports and types of a file, in the source's own words.

use coderec_source::Anchor;
use coderec_source::hash::Digest;
use coderec_syntax::{Decl, DeclId, DeclKind, Family, Flags, Span, Summary};

use coderec_semantic::{FileId, Graph, Symbol, Text};

/// A type with more fields than this shows only its first and last.
const MAX_FIELDS: usize = 30;
const SHOWN_FIRST: usize = 5;
const SHOWN_LAST: usize = 3;
/// A type with no fields to count, such as a long union, shows as many lines past this many.
const MAX_LINES: usize = 200;

/// An export with its exact signature.
#[derive(Debug)]
pub struct Contract {
    pub symbol: Symbol,
    /// `Type.member` for a member.
    pub name: String,
    pub text: String,
    pub anchor: Anchor,
    /// Of `text`.
    pub hash: String,
}

/// A type as it is written. A class ends at its last field before a method; later fields are a
/// further entry.
#[derive(Debug)]
pub struct TypeContract {
    /// A schema outside the code has none.
    pub symbol: Option<Symbol>,
    pub name: String,
    pub anchor: Anchor,
    /// Of the whole text, shown or not.
    pub hash: String,
    pub fields: usize,
    /// The text, or its start and its end.
    pub pieces: Vec<String>,
}

pub(crate) fn of_file(
    graph: &Graph,
    file: FileId,
    text: &Text,
) -> (Vec<Contract>, Vec<TypeContract>) {
    let project = &graph.project;
    let Some(summary) = project[file]
        .summary()
        .filter(|_| project[file].is_product())
    else {
        return Default::default();
    };
    let Some(family) = project[file].family() else {
        return Default::default();
    };
    let mut exports = Vec::new();
    let mut types = Vec::new();
    for (id, decl) in summary
        .declared()
        .filter(|(_, decl)| !decl.flags.contains(Flags::TEST) && is_identifier(&decl.name))
    {
        if !is_listed(graph, Symbol { file, decl: id }) {
            continue;
        }
        let symbol = Symbol { file, decl: id };
        let Some(name) = exported_name(summary, decl, family) else {
            continue;
        };
        let is_used = graph
            .imports
            .references_to(symbol)
            .iter()
            .any(|it| !it.is_auxiliary);
        // Go's and Rust's private names reach other files too, but only those of their own package.
        if !(decl.flags.contains(Flags::PUBLIC) || is_used && family == Family::Python) {
            continue;
        }
        if decl.kind.is_type() {
            let before = types.len();
            types.extend(type_runs(summary, id, family).into_iter().enumerate().map(
                |(index, (span, fields))| {
                    type_contract(
                        text,
                        Some(symbol),
                        if index == 0 {
                            name.clone()
                        } else {
                            format!("{name} (part {})", index + 1)
                        },
                        span,
                        &fields,
                    )
                },
            ));
            // A class is a constructor too. Of any other type, the quotation is all there is to
            // say.
            if types.len() > before && decl.kind != DeclKind::Class {
                continue;
            }
        }
        let span = text.with_indent(decl.signature);
        let signature = text.excerpt(span);
        exports.push(Contract {
            symbol,
            name,
            hash: Digest::of(&signature).short(),
            anchor: text.anchor(span),
            text: signature,
        });
    }
    (exports, types)
}

/// Whether a declaration says something that no other does.
fn is_listed(graph: &Graph, symbol: Symbol) -> bool {
    let file = &graph.project[symbol.file];
    let decl = symbol.get(&graph.project);
    let (Some(summary), Some(family)) = (file.summary(), file.family()) else {
        return false;
    };
    let in_header = coderec_source::path::extension(&file.path).starts_with('h');
    match (family, decl.kind) {
        _ if decl.signature.start == decl.signature.end => false,
        (_, DeclKind::Namespace) if family.is_nominal() => false,
        // A header has the interface, and a source file the functions that it defines.
        (Family::C, DeclKind::Function) if !in_header => {
            summary.has_body(symbol.decl) && !decl.is_attached()
        }
        (Family::C, _) => in_header,
        // Of a function's clauses, the first.
        (Family::Elixir, DeclKind::Function) => {
            summary
                .decls
                .iter()
                .find(|it| (it.parent, &it.name) == (decl.parent, &decl.name))
                == Some(decl)
        }
        _ => true,
    }
}

/// A config file's exports are any strings.
fn is_identifier(name: &str) -> bool {
    !name.is_empty()
        && name
            .chars()
            .all(|c| c.is_alphanumeric() || "_$?!".contains(c))
}

/// The name under which a declaration is listed, if it is of a kind that is, and its owners are
/// public.
fn exported_name(summary: &Summary, decl: &Decl, family: Family) -> Option<String> {
    let name = coderec_source::redact::clean(&decl.name);
    let Some(owner) = decl.parent.map(|id| summary.decl(id)) else {
        let receiver = decl
            .subject
            .as_ref()
            .filter(|_| decl.kind == DeclKind::Function);
        return Some(
            receiver.map_or_else(|| name.to_string(), |receiver| format!("{receiver}.{name}")),
        );
    };
    match (owner.kind, decl.kind) {
        // The path of its file says which namespace it is in.
        (DeclKind::Namespace, _) if family.is_nominal() => Some(name.to_string()),
        (DeclKind::Interface, DeclKind::Function) if family == Family::Ruby => {
            Some(format!("{}.{name}", owner.name))
        }
        (_, DeclKind::Field | DeclKind::Variant) | (DeclKind::Interface | DeclKind::Alias, _) => {
            None
        }
        // What implements a trait has the trait's signature.
        (DeclKind::Impl, _) => owner
            .subject
            .as_ref()
            .filter(|_| owner.bases.is_empty())
            .map(|it| format!("{}.{name}", it.rsplit('.').next().unwrap_or(it))),
        (DeclKind::Class, kind)
            if kind != DeclKind::Function && !(family.is_nominal() && kind.is_type()) =>
        {
            None
        }
        _ => exported_name(summary, owner, family)
            .filter(|_| owner.flags.contains(Flags::PUBLIC))
            .map(|owner| format!("{owner}.{name}")),
    }
}

/// The stretches of a type that give its shape, each with the spans of its fields.
fn type_runs(summary: &Summary, id: DeclId, family: Family) -> Vec<(Span, Vec<Span>)> {
    let decl = summary.decl(id);
    let members: Vec<&Decl> = summary.members(id).map(|(_, member)| member).collect();
    // A trait's default methods are bodies, not shape.
    let has_body =
        |member: &Decl| member.kind == DeclKind::Function && member.signature.end < member.span.end;
    if decl.kind != DeclKind::Class
        && family != Family::Ruby
        && !members.iter().any(|member| has_body(member))
    {
        let is_told = members.is_empty()
            && decl.signature.end == decl.span.end
            && decl.signature.start == decl.span.start
            && decl.kind != DeclKind::Alias;
        return if is_told {
            Vec::new()
        } else {
            vec![(decl.span, members.iter().map(|it| it.span).collect())]
        };
    }
    let is_shape = |member: &Decl| match member.kind {
        // A field may hold a whole function or a long value.
        DeclKind::Field if family == Family::Script || family.is_nominal() => {
            member.signature.end == member.span.end
        }
        DeclKind::Field | DeclKind::Variable | DeclKind::Alias | DeclKind::Variant => true,
        kind => kind == DeclKind::Function && decl.kind == DeclKind::Interface && !has_body(member),
    };
    let runs = members
        .chunk_by(|a, b| is_shape(a) == is_shape(b))
        .enumerate()
        .filter(|(_, run)| is_shape(run[0]));
    let is_shown = |run: &[&Decl]| {
        run.iter()
            .any(|member| member.flags.contains(Flags::PUBLIC))
    };
    let runs = runs.filter(|(_, run)| is_shown(run)).map(|(index, run)| {
        let start = if index == 0 {
            decl.span.start
        } else {
            run[0].span.start
        };
        // Fields may stand in the header, as the parameters of a constructor.
        (
            Span::new(start, run[run.len() - 1].span.end.max(decl.signature.end)),
            run.iter().map(|member| member.span).collect(),
        )
    });
    runs.collect()
}

pub(crate) fn type_contract(
    text: &Text,
    symbol: Option<Symbol>,
    name: String,
    span: Span,
    fields: &[Span],
) -> TypeContract {
    let span = text.with_indent(span);
    let whole = text.excerpt(span);
    let lines: Vec<&str> = whole.lines().collect();
    let anchor = text.anchor(span);
    let line_of =
        |field: Span, of: fn(&Anchor) -> u32| (of(&text.anchor(field)) - anchor.line) as usize;
    let cut = match fields.len() {
        count if count > MAX_FIELDS => Some((
            line_of(fields[SHOWN_FIRST - 1], |it| it.end_line) + 1,
            line_of(fields[count - SHOWN_LAST], |it| it.line),
        )),
        0 if lines.len() > MAX_LINES => Some((SHOWN_FIRST + 1, lines.len() - SHOWN_LAST)),
        _ => None,
    };
    let pieces = match cut.filter(|(first, last)| first < last && *last < lines.len()) {
        Some((first, last)) => vec![lines[..first].join("\n"), lines[last..].join("\n")],
        None => vec![whole.clone()],
    };
    TypeContract {
        symbol,
        name,
        anchor,
        hash: Digest::of(&whole).short(),
        fields: fields.len(),
        pieces,
    }
}
