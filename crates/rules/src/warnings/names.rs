//! Files and folders whose names say that they are left over.

use std::collections::BTreeSet;

use coderec_facts::Reach;
use coderec_source::prose::count;
use coderec_source::{path, pattern};

use super::{BackupDirectory, Level, SuspiciousName, users};
use coderec_facts::snapshot::{FileKind, Snapshot};

/// The pattern that a file's name fits, the name without its mark, and whether an ordinary name
/// could have that mark.
pub(super) fn mark(name: &str) -> Option<(&'static str, String, bool)> {
    let forms = [
        ("*.old.*", pattern!(r"(?i)\.old(\.|$)"), false),
        (
            "*.bak.*",
            pattern!(r"(?i)\.(bak|bkp|orig)(\.|$)|~()$"),
            false,
        ),
        ("*.backup.*", pattern!(r"(?i)\.backup(\.|$)"), true),
        (
            "*DELETE*",
            pattern!(
                r"[_. -](?:TODO_)?(?:DELETE|REMOVE)(?:_?ME)?([_.])|^(?:TODO_)?(?:DELETE|REMOVE)(?:_?ME)?_()"
            ),
            false,
        ),
        (
            "Untitled.*",
            pattern!(r"(?i)^(?:untitled|new file)[ _-]?\d*(\.)"),
            false,
        ),
        ("*_old.*", pattern!(r"(?i)[_-]old(\.)"), false),
        (
            "*_backup.*",
            pattern!(r"(?i)[_-](?:backup|archive)(\.)"),
            true,
        ),
        ("*_v[0-9]+.*", pattern!(r"[_-]v\d+(\.[A-Za-z])"), true),
        (
            "* copy*",
            pattern!(r"(?i)(?: -)? copy(?: \(?\d+\)?)?(\.)| \(\d\)(\.)"),
            false,
        ),
        ("*_copy*", pattern!(r"(?:[_-]copy|Copy)\d*(\.)"), true),
    ];
    forms.into_iter().find_map(|(label, form, is_ordinary)| {
        let found = form.captures(name)?;
        let rest = found
            .iter()
            .skip(1)
            .flatten()
            .last()
            .map_or(found.get(0)?.end(), |it| it.start());
        Some((
            label,
            format!("{}{}", &name[..found.get(0)?.start()], &name[rest..]),
            is_ordinary,
        ))
    })
}

pub(super) fn suspicious(snapshot: &Snapshot) -> Vec<SuspiciousName> {
    let files = (0..).zip(&snapshot.files).filter(|(_, it)| {
        matches!(
            it.kind,
            FileKind::Source | FileKind::Config | FileKind::Other
        ) && !pattern!(r"(?i)migrat").is_match(&it.path)
    });
    let warning = |(at, it): (u32, &coderec_facts::snapshot::FileEntry)| {
        let (pattern, plain, is_ordinary) = mark(path::name(&it.path))?;
        let original = Some(path::child(path::parent(&it.path), &plain))
            .filter(|it| snapshot.file(it).is_some());
        let imported_by_count = users(snapshot, at).len();
        // `deep_copy.py` and `api_v2.go` are names like any other, unless they stand beside their
        // original or nothing uses them.
        if is_ordinary && original.is_none() && it.reach == Reach::Product {
            return None;
        }
        let concern = format!(
            "{} has the name of a leftover{}, and is used by {}.",
            it.path,
            original.map(|it| format!(" of {it}")).unwrap_or_default(),
            count(imported_by_count, "file")
        );
        let suggested_action = if imported_by_count == 0 {
            "Delete it; git has the history."
        } else {
            "Check that its users mean this file, and give it a plain name."
        }
        .to_owned();
        Some(SuspiciousName {
            path: it.path.clone(),
            pattern: pattern.to_owned(),
            imported_by_count,
            severity: Level::Medium,
            concern,
            suggested_action,
        })
    };
    files.filter_map(warning).collect()
}

pub(super) fn backups(snapshot: &Snapshot) -> Vec<BackupDirectory> {
    let sources = || {
        (0..)
            .zip(&snapshot.files)
            .filter(|(_, it)| it.kind == FileKind::Source)
    };
    let folders: BTreeSet<&str> = sources()
        .flat_map(|(_, it)| path::ancestors(&it.path).skip(1))
        .collect();
    let sure = pattern!(
        r"^(OLD|BACKUP|ARCHIVE)([_-]|$)|[_.-](?i:old|bak)$|(?i:backup|old|bak|archive|copy).*(19|20)\d\d|_(19|20)\d\d(_\d\d_\d\d|\d{4})$"
    );
    let possible = pattern!(
        r"(?i)(^|[_. -])(backups?|archived?|old|copy)($|[_ -])|^src[_-]|[_.-](19|20)\d\d[_-]?\d\d"
    );
    let mut all: Vec<BackupDirectory> = Vec::new();
    for dir in folders.into_iter().filter(|it| {
        (sure.is_match(path::name(it)) || possible.is_match(path::name(it)))
            && !pattern!(r"(?i)migrat|snapshots|versions").is_match(it)
    }) {
        let (inside, outside): (Vec<_>, Vec<_>) =
            sources().partition(|(_, it): &(u32, _)| path::is_within(&it.path, dir));
        let names = |at: u32| {
            snapshot
                .symbols_in(at)
                .filter(|it| !it.1.kind.is_member())
                .map(|it| it.1.name.as_str())
                .collect::<BTreeSet<_>>()
        };
        let is_twin = |a: u32, b: u32| {
            path::name(snapshot.path(a)) == path::name(snapshot.path(b))
                && names(a).intersection(&names(b)).count() * 2 > names(a).len()
        };
        let twins = inside
            .iter()
            .filter(|(a, _)| outside.iter().any(|(b, _)| is_twin(*a, *b)))
            .count();
        let is_used = inside.iter().any(|(at, _)| {
            users(snapshot, *at)
                .iter()
                .any(|user| !path::is_within(snapshot.path(*user), dir))
        });
        // A folder about backups or archives is no backup. One that repeats other files is.
        let is_backup =
            twins * 2 >= inside.len() && (twins > 0 && !is_used) || sure.is_match(path::name(dir));
        if !is_backup
            || all
                .iter()
                .any(|it| path::is_within(dir, it.path.trim_end_matches('/')))
        {
            continue;
        }
        let is_built = is_used
            || !path::parent(dir).is_empty()
                && outside.iter().any(|(_, it)| {
                    it.reach == Reach::Product
                        && it.is_parsed
                        && path::is_within(&it.path, path::parent(dir))
                });
        let state = if is_used {
            "Live code imports from it."
        } else if is_built {
            "It lies among the source, where builds and searches find it."
        } else {
            "Nothing outside it uses it, so an edit there changes nothing."
        };
        all.push(BackupDirectory {
            path: format!("{dir}/"),
            severity: if is_built || twins > 0 {
                Level::High
            } else {
                Level::Medium
            },
            concern: format!(
                "{dir}/ looks like a backup of {}. {state}",
                count(inside.len(), "source file")
            ),
            suggested_action: if is_used {
                "Point its users at the current code, then delete it."
            } else {
                "Delete it; git has the history."
            }
            .to_owned(),
        });
    }
    all
}
