//! `yarn.lock`, in the first format and in the YAML of later ones. Both are read by their lines.

use coderec_formats::Malformed;

use super::{Locked, Table, Wanted};

/// Keys are `name@range`, and the bare name for all of its versions.
pub(super) fn parse(text: &str) -> Result<Table, Malformed> {
    let mut table = Table::default();
    let mut header = None;
    for (line, written) in (1..)
        .zip(text.lines())
        .filter(|(_, it)| !it.trim().is_empty() && !it.starts_with('#'))
    {
        if !written.starts_with(' ') {
            let keys = written
                .trim_end()
                .strip_suffix(':')
                .ok_or_else(|| Malformed::at(line, "not an entry of a yarn lock file"))?;
            header = Some((keys, line));
        } else if let (Some(("version" | "version:", version)), Some((keys, first))) = (
            written.strip_prefix("  ").and_then(|it| it.split_once(' ')),
            header,
        ) {
            let locked = Locked {
                version: version.trim_matches(['"', ' ']).to_owned(),
                line: first,
                end_line: line,
            };
            for key in keys.split(',').map(|key| key.trim_matches(['"', ' '])) {
                let name = key
                    .match_indices('@')
                    .find(|(at, _)| *at > 0)
                    .map_or(key, |(at, _)| &key[..at]);
                let versions = table.entry(name.to_owned()).or_default();
                if !versions.iter().any(|known| known.version == locked.version) {
                    versions.push(locked.clone());
                }
                table.insert(key.to_owned(), vec![locked.clone()]);
            }
        }
    }
    Ok(table)
}

pub(super) fn keys(table: &Table, wanted: &Wanted) -> Vec<String> {
    if !wanted.below.is_empty() && wanted.package.workspace.is_none() {
        return Vec::new();
    }
    let key = &wanted.requirement.key;
    let range = &wanted.requirement.specifier;
    // A `resolutions` entry replaces the range in the key. The name settles it if there is one
    // version.
    let only = table
        .get(key)
        .filter(|versions| versions.len() == 1)
        .map(|_| key.clone());
    [format!("{key}@{range}"), format!("{key}@npm:{range}")]
        .into_iter()
        .chain(only)
        .collect()
}
