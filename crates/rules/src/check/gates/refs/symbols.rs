//! Code spans that name a function, `name()`, or a member, `Type.name`.

use aho_corasick::{AhoCorasick, MatchKind};
use coderec_semantic::{File, FileRole, Project};
use coderec_syntax::{Decl, DeclKind};
use heck::ToSnakeCase;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::paths::source_file;
use crate::check::gates::prelude::*;
use crate::check::mentions::PathMention;

/// `Cargo.toml` has the shape of a member, so a name without parentheses must be longer than the
/// usual extension.
const MIN_BARE_MEMBER: usize = 6;

/// Base types are followed this far, which also ends a cycle of them.
const MAX_BASE_DEPTH: u8 = 8;

/// A name in a document.
struct Mention<'d> {
    document: &'d Document,
    span: &'d Inline,
    owner: Option<&'d str>,
    name: &'d str,
}

/// What the declarations alone say of a mention.
enum Judged {
    Settled(Look),
    /// Nothing declares the name. It is this problem unless the source spells it somewhere.
    Undeclared(Diagnostic),
}

pub(super) fn look(context: &Context) -> Vec<Look> {
    let mentions = context.each(|document| {
        let spans = document.body_spans();
        spans
            .filter_map(|span| mention(context, document, span))
            .collect()
    });
    if mentions.is_empty() {
        return Vec::new();
    }
    let declared = Declared::of(context.project);
    let judged: Vec<(&str, Judged)> = mentions
        .par_iter()
        .map(|mention| (mention.name, judge(context, &declared, mention)))
        .collect();
    let undeclared: Vec<&str> = judged
        .iter()
        .filter(|(_, judged)| matches!(judged, Judged::Undeclared(_)))
        .map(|(name, _)| *name)
        .collect();
    // A name that is written anywhere in the code may be a field, a key or a library's.
    let written = written_in_source(context.project, &undeclared);
    let settle = |(name, judged)| match judged {
        Judged::Settled(look) => look,
        Judged::Undeclared(_) if written.contains(name) => Holds,
        Judged::Undeclared(problem) => Wrong(problem),
    };
    judged.into_iter().map(settle).collect()
}

fn mention<'d>(context: &Context, document: &'d Document, span: &'d Inline) -> Option<Mention<'d>> {
    // Most code spans are plain names, and this is much cheaper than the search.
    if !span.text.contains(['(', '.', ':', '#', '>']) {
        return None;
    }
    let found = pattern!(r"^(?:([A-Z]\w*[a-z]\w*)(?:\.|::|#|->))?([A-Za-z_]\w{2,})(\([^()]*\))?$")
        .captures(&span.text)?;
    let owner = found.get(1).map(|owner| owner.as_str());
    let name = found.get(2)?.as_str();
    let is_call = found.get(3).is_some();
    let is_member = owner.is_some()
        && name.len() >= MIN_BARE_MEMBER
        && context.paths.ending_in(&span.text).is_empty();
    (is_call || is_member).then_some(Mention {
        document,
        span,
        owner,
        name,
    })
}

fn judge(context: &Context, declared: &Declared, mention: &Mention) -> Judged {
    let Mention {
        document,
        span,
        owner,
        name,
    } = *mention;
    if declared.has(name) && owner.is_none_or(|owner| declared.has(owner)) {
        return Judged::Settled(Holds);
    }
    if let Some(excuse) = document.traits.excuse {
        return Judged::Settled(Unchecked(excuse));
    }
    if is_placeholder(name) || is_hypothetical(&document.prose(&span.block)) {
        return Judged::Settled(Unchecked("an example"));
    }
    let is_sure = match owner {
        Some(owner) if declared.is_closed(owner, MAX_BASE_DEPTH) => true,
        None if is_beside_source_file(context, mention) => true,
        None if looks_like_own_function(mention) => false,
        _ => return Judged::Settled(Unchecked("a name that may come from outside")),
    };
    let message = format!("names {}, which the source does not have", code(&span.text));
    let problem = document.problem(span.line, Kind::Symbol, &span.text, message);
    Judged::Undeclared(problem.sure_if(is_sure))
}

/// Whether the same paragraph names a source file, as in "`total()` in `cart.py`".
fn is_beside_source_file(context: &Context, mention: &Mention) -> bool {
    let document = mention.document;
    let neighbours = document.spans_in(&mention.span.block).iter();
    neighbours
        .filter(|span| span.block == mention.span.block)
        .filter_map(|span| PathMention::parse(&span.text))
        .any(|file| source_file(context, document, file.path).is_some())
}

/// Whether a guide gives a name of several words that none of its own examples defines.
fn looks_like_own_function(mention: &Mention) -> bool {
    let mut examples = mention.document.code_blocks.iter();
    // A constant or a macro in capitals is more often a library's.
    mention.document.traits.is_guide
        && mention.name.contains(char::is_lowercase)
        && mention.name.to_snake_case().contains('_')
        && !examples.any(|example| has_word(&example.text, mention.name))
}

/// The declarations of the repository.
#[derive(Default)]
struct Declared<'g> {
    types: FxHashMap<&'g str, Vec<(&'g File, &'g Decl)>>,
    /// The names of all that is no type.
    others: FxHashSet<&'g str>,
}

impl<'g> Declared<'g> {
    fn of(project: &'g Project) -> Self {
        let mut declared = Self::default();
        for (_, file) in project.files() {
            for decl in file
                .summary()
                .into_iter()
                .flat_map(|summary| &summary.decls)
            {
                if decl.kind.is_type() && decl.kind != DeclKind::Alias {
                    declared
                        .types
                        .entry(&decl.name)
                        .or_default()
                        .push((file, decl));
                } else {
                    declared.others.insert(&decl.name);
                }
            }
        }
        declared
    }

    fn has(&self, name: &str) -> bool {
        self.types.contains_key(name) || self.others.contains(name)
    }

    /// Whether `name` is a type that can have no member which the repository does not spell out.
    fn is_closed(&self, name: &str, depth: u8) -> bool {
        let is_closed = |(file, decl): &(&File, &Decl)| {
            // Where symbols name methods, a macro such as `has_many :items` defines others by them.
            let has_generated_members = file
                .family()
                .is_some_and(|family| family.spec().has_symbol_literals);
            let mut bases = decl.bases.iter();
            !has_generated_members && bases.all(|base| depth > 0 && self.is_closed(base, depth - 1))
        };
        let namesakes = self.types.get(name);
        !self.others.contains(name) && namesakes.is_some_and(|types| types.iter().all(is_closed))
    }
}

/// Those of `names` that some source file has as a whole word.
fn written_in_source<'n>(project: &Project, names: &[&'n str]) -> FxHashSet<&'n str> {
    if names.is_empty() {
        return FxHashSet::default();
    }
    let searcher = AhoCorasick::builder()
        .match_kind(MatchKind::LeftmostLongest)
        .build(names);
    let Ok(searcher) = searcher else {
        return names.iter().copied().collect();
    };
    let sources = project
        .par_files()
        .filter(|(_, file)| file.is_source() && file.role != FileRole::Minified);
    let found = sources.flat_map_iter(|(id, _)| {
        let text = project.read_text(id).unwrap_or_default();
        let matches = searcher.find_iter(&text);
        let words = matches.filter(|found| is_whole_word(&text, found.start(), found.end()));
        words
            .map(|found| names[found.pattern()])
            .collect::<FxHashSet<_>>()
    });
    found.collect()
}

fn is_whole_word(text: &str, start: usize, end: usize) -> bool {
    let is_word = |c: char| c.is_alphanumeric() || c == '_';
    !text[..start].ends_with(is_word) && !text[end..].starts_with(is_word)
}

pub(super) fn has_word(text: &str, word: &str) -> bool {
    let mut matches = text.match_indices(word);
    matches.any(|(start, _)| is_whole_word(text, start, start + word.len()))
}
