//! A folder that holds an old state of the code.

use coderec_facts::Reach;
use coderec_facts::snapshot::FileKind;
use coderec_source::path;
use coderec_source::prose::count;

use super::{DELETE_IT, warning};
use crate::Rule;
use crate::diagnostic::{Diagnostic, Severity};
use crate::warnings::backups::Backup;
use crate::warnings::{Context, Fields};

pub(crate) const RULE: Rule = Rule::warning("backup-directory", check)
    .finds("A folder that is named as old or dated, or a `backup` that repeats other files.")
    .spares("Code that makes backups or archives, migrations and snapshots.");

fn check(context: &Context) -> Vec<Diagnostic> {
    context
        .backups
        .iter()
        .map(|backup| report(context, backup))
        .collect()
}

/// Whether it lies in a folder, other than the root, that also holds live code.
fn is_among_source(context: &Context, folder: &str) -> bool {
    let parent = path::parent(folder);
    !parent.is_empty()
        && context.files().any(|(_, file)| {
            file.kind == FileKind::Source
                && file.reach == Reach::Product
                && file.is_parsed
                && path::is_within(&file.path, parent)
                && !path::is_within(&file.path, folder)
        })
}

fn report(context: &Context, backup: &Backup) -> Diagnostic {
    let is_built = backup.is_used || is_among_source(context, backup.folder);
    let (state, action) = if backup.is_used {
        (
            "Live code imports from it.",
            "Point its users at the current code, then delete it.",
        )
    } else if is_built {
        (
            "It lies among the source, where builds and searches find it.",
            DELETE_IT,
        )
    } else {
        (
            "Nothing outside it uses it, so an edit there changes nothing.",
            DELETE_IT,
        )
    };
    let folder = format!("{}/", backup.folder);
    let size = count(backup.files.len(), "source file");
    let concern = format!("{folder} looks like a backup of {size}. {state}");
    let files = backup.files.iter().map(|file| context.snapshot.path(*file));
    let severity = if is_built || backup.has_twins {
        Severity::High
    } else {
        Severity::Medium
    };
    warning(Fields::BackupDirectory, &folder, files, concern, action).at(severity)
}
