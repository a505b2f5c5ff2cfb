//! The lock files of npm, pnpm and bun.

use coderec_formats::Malformed;
use coderec_formats::data::{self, Data};
use coderec_source::path;

use super::{Lock, LockContents, Locked, Table, Wanted};

/// Keeps only the version of `name@1.2.3`.
fn without_name(mut locked: Locked) -> Locked {
    if let Some((_, version)) = locked.version.rsplit_once('@') {
        locked.version = version.to_owned();
    }
    locked
}

/// The keys are install paths, such as `apps/web/node_modules/react`. A workspace member's own
/// folder is a key with no version.
pub(super) fn npm(text: &str) -> Result<Lock, Malformed> {
    let data = data::json(text)?;
    let first_format = data["dependencies"]
        .entries()
        .map(|(name, entry)| (format!("node_modules/{name}"), entry));
    let later_formats = data["packages"]
        .entries()
        .map(|(key, entry)| (key.to_owned(), entry));
    let mut lock = Lock::default();
    for (key, entry) in first_format.chain(later_formats) {
        let (parent, name) = key.rsplit_once("node_modules/").unwrap_or((&key, ""));
        lock.contents.add_npm_fields(name, entry);
        // The second format lists each package in both ways, and the later entry counts.
        if parent.is_empty() {
            lock.contents.lines.insert(name.to_owned(), entry.line);
        }
        let locked = Locked::between(entry, &entry["version"]).map(without_name);
        lock.versions.insert(key, Vec::from_iter(locked));
    }
    Ok(lock)
}

pub(super) fn npm_keys(table: &Table, wanted: &Wanted) -> Vec<String> {
    let is_member = wanted.below.is_empty() || table.contains_key(wanted.below);
    if !is_member {
        return Vec::new();
    }
    path::ancestors(wanted.below)
        .map(|dir| path::child(dir, &format!("node_modules/{}", wanted.requirement.key)))
        .collect()
}

/// Keys are `<member's folder> <name>`.
pub(super) fn pnpm(text: &str) -> Result<Lock, Malformed> {
    let data = data::yaml(text)?;
    let mut versions = Table::default();
    for (member, importer) in data["importers"].entries().chain([(".", &data)]) {
        for group in ["dependencies", "devDependencies", "optionalDependencies"] {
            for (name, entry) in importer[group].entries() {
                let resolved = match entry.text() {
                    Some(_) => entry,
                    None => &entry["version"],
                };
                let Some(locked) = Locked::between(entry, resolved) else {
                    continue;
                };
                let locked = pnpm_version(&locked.version).map(|version| Locked {
                    version: version.to_owned(),
                    ..locked
                });
                versions.insert(format!("{member} {name}"), Vec::from_iter(locked));
            }
        }
    }
    Ok(Lock {
        versions,
        contents: pnpm_contents(&data),
    })
}

/// The number in what pnpm resolved a dependency to. Peer dependencies follow it in brackets, or
/// after an underscore in format 5. An alias starts with the real name.
fn pnpm_version(resolved: &str) -> Option<&str> {
    let bare = resolved.split('(').next()?;
    // A value with a protocol, such as `link:` or `file:`, has no version.
    if bare.contains(':') {
        return None;
    }
    let is_number =
        |part: &&str| part.starts_with(|c: char| c.is_ascii_digit()) && part.contains('.');
    bare.split(['/', '@']).find(is_number)?.split('_').next()
}

fn pnpm_contents(lock: &Data) -> LockContents {
    let mut contents = LockContents::default();
    for (key, entry) in lock["packages"]
        .entries()
        .chain(lock["snapshots"].entries())
    {
        let name = leading_name(key.trim_start_matches('/'));
        contents.add_installed(name, entry.line);
        contents.add_npm_fields(name, entry);
    }
    contents
}

/// The name that `name@1.2.3` or `name/1.2.3` starts with, where it may have a scope.
fn leading_name(text: &str) -> &str {
    let scope_length = match text.find('/') {
        Some(slash) if text.starts_with('@') => slash + 1,
        _ => 0,
    };
    match text[scope_length..].find(['@', '/']) {
        Some(length) => &text[..scope_length + length],
        None => text,
    }
}

pub(super) fn pnpm_keys(_: &Table, wanted: &Wanted) -> Vec<String> {
    vec![format!(
        "{} {}",
        path::shown(wanted.below),
        wanted.requirement.key
    )]
}

/// The keys are names. A workspace member's name comes in front if it has a version of its own.
pub(super) fn bun(text: &str) -> Result<Lock, Malformed> {
    let data = data::json(text)?;
    let mut lock = Lock::default();
    for (key, entry) in data["packages"].entries() {
        // An entry is a list that starts with `name@1.2.3`, and has a table of fields further on.
        let resolved = entry.items().first();
        let name = leading_name(resolved.and_then(Data::text).unwrap_or(key));
        if name == key {
            lock.contents.add_installed(name, entry.line);
        }
        for fields in entry.items() {
            lock.contents.add_npm_fields(name, fields);
        }
        let locked = resolved
            .and_then(|resolved| Locked::between(entry, resolved))
            .map(without_name)
            .filter(|locked| locked.version.starts_with(|c: char| c.is_ascii_digit()));
        lock.versions.insert(key.to_owned(), Vec::from_iter(locked));
    }
    for (folder, _) in data["workspaces"].entries() {
        lock.versions.insert(format!("./{folder}"), Vec::new());
    }
    Ok(lock)
}

pub(super) fn bun_keys(table: &Table, wanted: &Wanted) -> Vec<String> {
    let is_member = table.contains_key(&format!("./{}", wanted.below));
    if !is_member {
        return Vec::new();
    }
    let key = &wanted.requirement.key;
    match &wanted.package.name {
        Some(member) if !wanted.below.is_empty() => vec![format!("{member}/{key}"), key.clone()],
        _ => vec![key.clone()],
    }
}
