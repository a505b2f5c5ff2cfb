//! Code spans that name a function, `name()`, or a member, `Type.name`.

use coderec_semantic::{FileId, FileRole};
use coderec_syntax::{Decl, Family};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::paths;
use crate::check::gates::prelude::*;

pub(super) fn has_word(text: &str, word: &str) -> bool {
    let is_letter = |c: char| c.is_alphanumeric() || c == '_';
    text.match_indices(word).any(|(at, _)| {
        !text[..at].ends_with(is_letter) && !text[at + word.len()..].starts_with(is_letter)
    })
}

type Declared<'g> = FxHashMap<&'g str, Vec<(FileId, &'g Decl)>>;

/// A name that nothing declares, and the problem that it is if no file has it at all.
struct Suspect(String, Diagnostic);

/// Whether a type can have no member that the repository does not spell out.
fn is_closed(
    context: &Context,
    declared: &Declared,
    (file, decl): (FileId, &Decl),
    depth: u8,
) -> bool {
    let is_own = |base: &str| {
        declared.get(base).is_some_and(|all| {
            depth > 0
                && all
                    .iter()
                    .all(|it| it.1.kind.is_type() && is_closed(context, declared, *it, depth - 1))
        })
    };
    decl.kind.is_type()
        && decl.kind != coderec_syntax::DeclKind::Alias
        && context.project[file].family() != Some(Family::Ruby)
        && decl.bases.iter().all(|it| is_own(it))
}

fn examine(
    context: &Context,
    declared: &Declared,
    document: &Document,
    span: &Piece,
) -> Option<Result<Look, Suspect>> {
    let found = pattern!(r"^(?:([A-Z]\w*[a-z]\w*)(?:\.|::|#|->))?([A-Za-z_]\w{2,})(\([^()]*\))?$")
        .captures(&span.text)?;
    let owner = found.get(1).map(|it| it.as_str());
    let name = &found[2];
    let is_call = found.get(3).is_some();
    // `Cargo.toml` has the same form.
    if !is_call
        && (owner.is_none()
            || name.len() < 6
            || context.paths.ending_in(&span.text).next().is_some())
    {
        return None;
    }
    if declared.contains_key(name) && owner.is_none_or(|it| declared.contains_key(it)) {
        return Some(Ok(Holds));
    }
    let words = document.words(span);
    if let Some(why) = context
        .excuse(document)
        .or((is_placeholder(name) || is_hypothetical(words)).then_some("an example"))
    {
        return Some(Ok(Unchecked(why)));
    }
    let beside = document.spans[document
        .spans
        .partition_point(|it| it.around.start < span.around.start)..]
        .iter()
        .take_while(|it| it.around == span.around);
    let file = beside
        .filter_map(|it| paths::resolved(context, document, paths::parts(&it.text)?.0))
        .find(|it| {
            context
                .project
                .id(it)
                .is_some_and(|id| context.project[id].is_source())
        });
    let is_sure = match owner {
        Some(owner)
            if declared
                .get(owner)
                .is_some_and(|all| all.iter().all(|it| is_closed(context, declared, *it, 8))) =>
        {
            true
        }
        None if file.is_some() => true,
        None if context.is_guide(document)
            && pattern!(r"[a-z][_A-Z]").is_match(name)
            && !document.blocks.iter().any(|it| has_word(&it.text, name)) =>
        {
            false
        }
        _ => return Some(Ok(Unchecked("a name that may come from outside"))),
    };
    let problem = Diagnostic::in_document(
        &document.path,
        span.line,
        Kind::Symbol,
        &span.text,
        format!("names {}, which the source does not have", code(&span.text)),
    );
    Some(Err(Suspect(name.to_owned(), problem.sure_if(is_sure))))
}

pub(super) fn look(context: &Context) -> Vec<Look> {
    let project = context.project;
    let mut declared = Declared::default();
    for (id, file) in project.files() {
        for it in file.summary().into_iter().flat_map(|it| &it.decls) {
            declared.entry(&it.name).or_default().push((id, it));
        }
    }
    let all = context.each(|document| {
        document
            .spans
            .iter()
            .filter_map(|it| examine(context, &declared, document, it))
            .collect()
    });
    let wanted: FxHashSet<&str> = all
        .iter()
        .filter_map(|it| Some(it.as_ref().err()?.0.as_str()))
        .collect();
    // A name that is written anywhere in the code is a field, a key or a library's, and so is
    // there.
    let sources = project
        .par_files()
        .filter(|(_, it)| !wanted.is_empty() && it.is_source() && it.role != FileRole::Minified);
    let in_file = |(_, file): (_, &coderec_semantic::File)| {
        let text = project.tree().read_text(&file.path).unwrap_or_default();
        text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_')
            .filter_map(|word| wanted.get(word).map(|it| (*it).to_owned()))
            .collect::<FxHashSet<_>>()
    };
    let written: FxHashSet<String> = sources.flat_map_iter(in_file).collect();
    all.into_iter()
        .map(|it| {
            it.unwrap_or_else(|Suspect(name, problem)| {
                if written.contains(&name) {
                    Holds
                } else {
                    Wrong(problem)
                }
            })
        })
        .collect()
}
