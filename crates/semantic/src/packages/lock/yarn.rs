//! Reads `yarn.lock`, both in its first format and in the YAML of later versions. The two are alike
//! enough to be read line by line.

use coderec_formats::Malformed;

use super::contents::PEER_FIELDS;
use super::{Lock, Locked, Table, Wanted};

/// The line that starts an entry, with the `name@range` of each requirement that it satisfies.
#[derive(Clone, Copy, Default)]
struct Header<'t> {
    keys: &'t str,
    line: u32,
}

impl<'t> Header<'t> {
    fn keys(self) -> impl Iterator<Item = &'t str> {
        self.keys.split(',').map(unquote)
    }

    fn package(self) -> &'t str {
        name_in(self.keys().next().unwrap_or_default())
    }
}

fn unquote(text: &str) -> &str {
    text.trim_matches(['"', ' '])
}

/// The name in `name@range`. That of a scoped package starts with an `@` of its own.
fn name_in(key: &str) -> &str {
    let separator = key.match_indices('@').find(|(at, _)| *at > 0);
    separator.map_or(key, |(at, _)| &key[..at])
}

/// Keys are `name@range`, and the bare name for all of its versions.
pub(super) fn parse(text: &str) -> Result<Lock, Malformed> {
    let mut lock = Lock::default();
    let mut header = Header::default();
    let mut field = "";
    for (line, written) in (1..).zip(text.lines()) {
        let content = written.trim();
        if content.is_empty() || written.starts_with('#') {
            continue;
        }
        let (key, value) = content.split_once(' ').unwrap_or((content, ""));
        let key = unquote(key.trim_end_matches(':'));
        let indent = written.len() - written.trim_start_matches(' ').len();
        match indent {
            0 => {
                let keys = content
                    .strip_suffix(':')
                    .ok_or_else(|| Malformed::at(line, "not an entry of a yarn lock file"))?;
                header = Header { keys, line };
                lock.contents.add_installed(header.package(), line);
            }
            2 if header.line > 0 => {
                field = key;
                lock.contents.records_peers |= field == "peerDependencies";
                if field == "version" {
                    add_version(&mut lock.versions, header, unquote(value), line);
                } else if field == "bin" {
                    lock.contents.programs.insert(header.package().to_owned());
                }
            }
            4 if PEER_FIELDS.contains(&field) => {
                lock.contents.peers.insert(key.to_owned());
            }
            _ => {}
        }
    }
    Ok(lock)
}

fn add_version(table: &mut Table, header: Header, version: &str, line: u32) {
    let locked = Locked {
        version: version.to_owned(),
        line: header.line,
        end_line: line,
    };
    for key in header.keys() {
        let versions = table.entry(name_in(key).to_owned()).or_default();
        if versions.iter().all(|known| known.version != version) {
            versions.push(locked.clone());
        }
        table.insert(key.to_owned(), vec![locked.clone()]);
    }
}

pub(super) fn keys(table: &Table, wanted: &Wanted) -> Vec<String> {
    if !wanted.below.is_empty() && wanted.package.workspace.is_none() {
        return Vec::new();
    }
    let key = &wanted.requirement.key;
    let range = &wanted.requirement.specifier;
    // A `resolutions` entry replaces the range in the key. In that case the name alone will do, if
    // only one version is locked.
    let only = table
        .get(key)
        .filter(|versions| versions.len() == 1)
        .map(|_| key.clone());
    [format!("{key}@{range}"), format!("{key}@npm:{range}")]
        .into_iter()
        .chain(only)
        .collect()
}
