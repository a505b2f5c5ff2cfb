//! The exports and types of a file, in the source's own words.

use coderec_semantic::{FileId, Graph, Symbol, Text};
use coderec_source::hash::Digest;
use coderec_source::{Anchor, path, redact};
use coderec_syntax::{
    CompilationUnit, Decl, DeclId, DeclKind, Family, Flags, LanguageSpec, Span, Summary, Visibility,
};

/// A type with more fields than this shows only its first and last.
const MAX_FIELDS: usize = 30;
const SHOWN_FIRST: usize = 5;
const SHOWN_LAST: usize = 3;
/// A type with no fields to count, such as a long union, is cut likewise past this many lines.
const MAX_LINES: usize = 200;

/// An export with its exact signature.
#[derive(Debug)]
pub struct Contract {
    pub symbol: Symbol,
    /// `Type.member` for a member.
    pub name: String,
    pub text: String,
    pub anchor: Anchor,
    /// The hash of `text`.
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
    /// The hash of the whole text, shown or not.
    pub hash: String,
    pub fields: usize,
    /// The text, or its start and its end.
    pub pieces: Vec<String>,
}

impl TypeContract {
    pub(crate) fn new(
        text: &Text,
        symbol: Option<Symbol>,
        name: String,
        span: Span,
        fields: &[Span],
    ) -> Self {
        let span = text.with_indent(span);
        let whole = text.excerpt(span);
        let lines: Vec<&str> = whole.lines().collect();
        let anchor = text.anchor(span);
        let omitted = if fields.len() > MAX_FIELDS {
            let last_of_head = text.anchor(fields[SHOWN_FIRST - 1]).end_line;
            let first_of_tail = text.anchor(fields[fields.len() - SHOWN_LAST]).line;
            (last_of_head + 1 - anchor.line) as usize..(first_of_tail - anchor.line) as usize
        } else if fields.is_empty() && lines.len() > MAX_LINES {
            SHOWN_FIRST + 1..lines.len() - SHOWN_LAST
        } else {
            0..0
        };
        let pieces = if omitted.is_empty() || omitted.end >= lines.len() {
            vec![whole.clone()]
        } else {
            vec![
                lines[..omitted.start].join("\n"),
                lines[omitted.end..].join("\n"),
            ]
        };
        Self {
            symbol,
            name,
            anchor,
            hash: Digest::of(&whole).short(),
            fields: fields.len(),
            pieces,
        }
    }
}

/// A stretch of a type that gives its shape.
struct Stretch {
    span: Span,
    fields: Vec<Span>,
}

/// The declarations of one file.
struct Source<'s> {
    path: &'s str,
    summary: &'s Summary,
    language: &'static LanguageSpec,
}

pub(crate) fn of_file(
    graph: &Graph,
    id: FileId,
    text: &Text,
) -> (Vec<Contract>, Vec<TypeContract>) {
    let file = &graph.project[id];
    let (Some(summary), Some(family), true) = (file.summary(), file.family(), file.is_product())
    else {
        return Default::default();
    };
    let source = Source {
        path: &file.path,
        summary,
        language: family.spec(),
    };
    let mut exports = Vec::new();
    let mut types = Vec::new();
    for (decl_id, decl) in summary.declared() {
        let symbol = Symbol {
            file: id,
            decl: decl_id,
        };
        // Where only a convention keeps a name private, one that others use is part of the contract.
        let is_public = decl.flags.contains(Flags::PUBLIC)
            || (source.language.visibility == Visibility::Convention
                && graph
                    .imports
                    .references_to(symbol)
                    .iter()
                    .any(|reference| !reference.is_auxiliary));
        if !is_public
            || decl.flags.contains(Flags::TEST)
            || !is_identifier(&decl.name)
            || !source.is_listed(decl_id)
        {
            continue;
        }
        let Some(name) = source.exported_name(decl) else {
            continue;
        };
        if decl.kind.is_type() {
            let stretches = source.stretches(decl_id);
            for (index, stretch) in stretches.iter().enumerate() {
                let name = match index {
                    0 => name.clone(),
                    _ => format!("{name} (part {})", index + 1),
                };
                types.push(TypeContract::new(
                    text,
                    Some(symbol),
                    name,
                    stretch.span,
                    &stretch.fields,
                ));
            }
            // A class is a constructor too. Of any other type, the quotation is all there is to say.
            if !stretches.is_empty() && decl.kind != DeclKind::Class {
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

/// A config file's exports are any strings.
fn is_identifier(name: &str) -> bool {
    !name.is_empty()
        && name
            .chars()
            .all(|c| c.is_alphanumeric() || "_$?!".contains(c))
}

fn is_function_with_body(decl: &Decl) -> bool {
    decl.kind == DeclKind::Function && decl.signature.end < decl.span.end
}

impl Source<'_> {
    /// Whether a declaration says something that no other does.
    fn is_listed(&self, id: DeclId) -> bool {
        let decl = self.summary.decl(id);
        if decl.signature.range().is_empty()
            || (decl.kind == DeclKind::Namespace && self.language.is_nominal)
        {
            return false;
        }
        if self.language.unit == CompilationUnit::Linked {
            // A header has the interface, and a source file the functions that it defines.
            let is_header = path::extension(self.path).starts_with('h');
            return is_header || (is_function_with_body(decl) && !decl.is_attached());
        }
        if self.language.family == Family::Elixir && decl.kind == DeclKind::Function {
            // The first clause of a function stands for all.
            let mut decls = self.summary.decls.iter();
            return decls.find(|clause| clause.parent == decl.parent && clause.name == decl.name)
                == Some(decl);
        }
        true
    }

    /// The name under which a declaration is listed, if it is of a kind that is, and its owners are
    /// public.
    fn exported_name(&self, decl: &Decl) -> Option<String> {
        let name = redact::clean(&decl.name);
        let Some(parent) = decl.parent else {
            return Some(match &decl.subject {
                Some(receiver) if decl.kind == DeclKind::Function => format!("{receiver}.{name}"),
                _ => name.into_owned(),
            });
        };
        let owner = self.summary.decl(parent);
        let is_nested_type = self.language.is_nominal && decl.kind.is_type();
        match (owner.kind, decl.kind) {
            // The path of its file says which namespace it is in.
            (DeclKind::Namespace, _) if self.language.is_nominal => Some(name.into_owned()),
            (DeclKind::Interface, DeclKind::Function) if self.language.has_module_methods => {
                Some(format!("{}.{name}", owner.name))
            }
            // The quotation of their type shows these.
            (_, DeclKind::Field | DeclKind::Variant)
            | (DeclKind::Interface | DeclKind::Alias, _) => None,
            // What implements a trait has the trait's signature.
            (DeclKind::Impl, _) if !owner.bases.is_empty() => None,
            (DeclKind::Impl, _) => {
                let subject = owner.subject.as_ref()?.rsplit('.').next()?;
                Some(format!("{subject}.{name}"))
            }
            (DeclKind::Class, kind) if kind != DeclKind::Function && !is_nested_type => None,
            _ if !owner.flags.contains(Flags::PUBLIC) => None,
            _ => Some(format!("{}.{name}", self.exported_name(owner)?)),
        }
    }

    /// The stretches of a type that give its shape, without the bodies of its methods.
    fn stretches(&self, id: DeclId) -> Vec<Stretch> {
        let decl = self.summary.decl(id);
        let members: Vec<&Decl> = self.summary.members(id).map(|(_, member)| member).collect();
        let spans = |members: &[&Decl]| members.iter().map(|member| member.span).collect();
        let has_code = decl.kind == DeclKind::Class
            || self.language.has_module_methods
            || members.iter().any(|member| is_function_with_body(member));
        if !has_code {
            if members.is_empty() && decl.signature == decl.span && decl.kind != DeclKind::Alias {
                return Vec::new();
            }
            return vec![Stretch {
                span: decl.span,
                fields: spans(&members),
            }];
        }

        let mut stretches = Vec::new();
        let runs = members.chunk_by(|a, b| self.is_shape(decl, a) == self.is_shape(decl, b));
        for (index, run) in runs.enumerate() {
            let has_public = run
                .iter()
                .any(|member| member.flags.contains(Flags::PUBLIC));
            if !self.is_shape(decl, run[0]) || !has_public {
                continue;
            }
            let start = if index == 0 {
                decl.span.start
            } else {
                run[0].span.start
            };
            // Fields may stand in the header, as the parameters of a constructor.
            let end = run[run.len() - 1].span.end.max(decl.signature.end);
            stretches.push(Stretch {
                span: Span::new(start, end),
                fields: spans(run),
            });
        }
        stretches
    }

    /// Whether a member says what values of its type are like, and not what they do.
    fn is_shape(&self, owner: &Decl, member: &Decl) -> bool {
        match member.kind {
            // In these languages a field may hold a whole function or a long value.
            DeclKind::Field
                if self.language.family == Family::Script || self.language.is_nominal =>
            {
                member.signature.end == member.span.end
            }
            DeclKind::Field | DeclKind::Variable | DeclKind::Alias | DeclKind::Variant => true,
            DeclKind::Function => {
                owner.kind == DeclKind::Interface && !is_function_with_body(member)
            }
            _ => false,
        }
    }
}
