//! Folders that are backups of other code.

use std::collections::BTreeSet;

use coderec_facts::snapshot::{FileKind, Snapshot};
use coderec_source::{path, pattern};

use super::context::users;

pub(crate) struct Backup<'a> {
    pub folder: &'a str,
    /// Its source files, by their positions in the snapshot.
    pub files: Vec<u32>,
    /// Whether any of them repeats a file outside it.
    pub has_twins: bool,
    /// Whether code outside it uses any of them.
    pub is_used: bool,
}

/// Whether a folder's name says outright that it is a backup: `OLD`, `src.bak`, `backup_2023`.
fn is_named_as_backup(name: &str) -> bool {
    pattern!(
        r"(?x-u) ^(OLD|BACKUP|ARCHIVE)([_-]|$) | [_.-](?i:old|bak)$
        | (?i:backup|old|bak|archive|copy)(?u:.*)(19|20)\d\d | _(19|20)\d\d(_\d\d_\d\d|\d{4})$"
    )
    .is_match(name)
}

/// Whether a backup could have this name, as could a folder of code that makes backups.
fn may_be_backup(name: &str) -> bool {
    pattern!(
        r"(?i-u)(^|[_. -])(backups?|archived?|old|copy)($|[_ -])|^src[_-]|[_.-](19|20)\d\d[_-]?\d\d"
    )
    .is_match(name)
}

/// Migrations and snapshots are dated, and repeat each other, by design.
fn is_history(folder: &str) -> bool {
    let folder = folder.to_lowercase();
    ["migrat", "snapshots", "versions"]
        .iter()
        .any(|word| folder.contains(word))
}

/// Whether `copy` has the name of `original`, and most of its symbols are there too.
fn is_twin(snapshot: &Snapshot, copy: u32, original: u32) -> bool {
    if path::name(snapshot.path(copy)) != path::name(snapshot.path(original)) {
        return false;
    }
    let names = |file: u32| -> BTreeSet<&str> {
        let symbols = snapshot.symbols_in(file).map(|(_, symbol)| symbol);
        symbols
            .filter(|symbol| !symbol.kind.is_member())
            .map(|symbol| symbol.name.as_str())
            .collect()
    };
    let copied = names(copy);
    copied.intersection(&names(original)).count() * 2 > copied.len()
}

/// The outermost backups, in the order of their paths.
pub(super) fn find(snapshot: &Snapshot) -> Vec<Backup<'_>> {
    let sources: Vec<u32> = (0..)
        .zip(&snapshot.files)
        .filter(|(_, file)| file.kind == FileKind::Source)
        .map(|(position, _)| position)
        .collect();
    let folders: BTreeSet<&str> = sources
        .iter()
        .flat_map(|file| path::ancestors(snapshot.path(*file)).skip(1))
        .collect();
    let mut backups: Vec<Backup> = Vec::new();
    for folder in folders {
        let is_named = is_named_as_backup(path::name(folder));
        let is_nested = backups
            .iter()
            .any(|outer| path::is_within(folder, outer.folder));
        if !is_named && !may_be_backup(path::name(folder)) || is_history(folder) || is_nested {
            continue;
        }
        let is_inside = |file: &u32| path::is_within(snapshot.path(*file), folder);
        let (files, outside): (Vec<u32>, Vec<u32>) = sources.iter().copied().partition(is_inside);
        let has_twin = |file: &&u32| {
            outside
                .iter()
                .any(|other| is_twin(snapshot, **file, *other))
        };
        let twins = files.iter().filter(has_twin).count();
        let is_used = files
            .iter()
            .any(|file| !users(snapshot, *file).iter().all(is_inside));
        // A folder about backups or archives is no backup. One that repeats other files is.
        let repeats_others = twins > 0 && twins * 2 >= files.len() && !is_used;
        if is_named || repeats_others {
            backups.push(Backup {
                folder,
                files,
                has_twins: twins > 0,
                is_used,
            });
        }
    }
    backups
}
