//! A file whose name says that it is left over.

use coderec_facts::Reach;
use coderec_facts::snapshot::{FileEntry, FileKind};
use coderec_source::path;
use coderec_source::prose::count;

use super::{DELETE_IT, warning};
use crate::Rule;
use crate::diagnostic::Diagnostic;
use crate::warnings::context::users;
use crate::warnings::leftovers::Mark;
use crate::warnings::{Context, Fields};

pub(crate) const RULE: Rule = Rule::warning("suspicious-name", check)
    .finds("A file with the name of a leftover, such as `auth.old.ts` or `auth copy.ts`.")
    .spares(
        "Migrations, and a mark that ordinary names have too, such as `_v2`, on a used file that \
         does not stand beside its original.",
    );

fn check(context: &Context) -> Vec<Diagnostic> {
    context
        .files()
        .filter_map(|(position, file)| report(context, position, file))
        .collect()
}

fn report(context: &Context, position: u32, file: &FileEntry) -> Option<Diagnostic> {
    if !matches!(
        file.kind,
        FileKind::Source | FileKind::Config | FileKind::Other
    ) {
        return None;
    }
    let path = file.path.as_str();
    let mark = Mark::of(path::name(path))?;
    // A migration is named for what it does, which may be to copy or to archive.
    if path.to_lowercase().contains("migrat") {
        return None;
    }
    let original = path::child(path::parent(path), &mark.original);
    let has_original = context.snapshot.file(&original).is_some();
    if mark.is_ambiguous && !has_original && file.reach == Reach::Product {
        return None;
    }
    let users = users(context.snapshot, position).len();
    let of_original = if has_original {
        format!(" of {original}")
    } else {
        String::new()
    };
    let concern = format!(
        "{path} has the name of a leftover{of_original}, and is used by {}.",
        count(users, "file")
    );
    let action = if users == 0 {
        DELETE_IT
    } else {
        "Check that its users mean this file, and give it a plain name."
    };
    let fields = Fields::SuspiciousName {
        pattern: mark.pattern,
        users,
    };
    Some(warning(fields, path, [path], concern, action))
}
