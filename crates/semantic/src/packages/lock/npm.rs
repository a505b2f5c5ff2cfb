//! The lock files of npm, pnpm and bun.

use coderec_formats::Malformed;
use coderec_formats::data::{self, Data};
use coderec_source::path;

use super::{Locked, Table, Wanted};

/// What follows the name in `name@1.2.3`.
fn after_name(text: &str) -> &str {
    text.rsplit_once('@').map_or(text, |(_, version)| version)
}

/// Keys are install paths, such as `apps/web/node_modules/react`. A member's own folder is a key
/// with no version.
pub(super) fn npm(text: &str) -> Result<Table, Malformed> {
    let data = data::json(text)?;
    let first_format = data["dependencies"]
        .entries()
        .map(|(name, entry)| (format!("node_modules/{name}"), entry));
    let entries = first_format.chain(
        data["packages"]
            .entries()
            .map(|(key, entry)| (key.to_owned(), entry)),
    );
    let locked = |entry: &Data| {
        Locked::between(entry, &entry["version"]).map(|it| Locked {
            version: after_name(&it.version).to_owned(),
            ..it
        })
    };
    Ok(entries
        .map(|(key, entry)| (key, locked(entry).into_iter().collect()))
        .collect())
}

pub(super) fn npm_keys(table: &Table, wanted: &Wanted) -> Vec<String> {
    let is_member = wanted.below.is_empty() || table.contains_key(wanted.below);
    let dirs = path::ancestors(wanted.below).filter(|_| is_member);
    dirs.map(|dir| path::child(dir, &format!("node_modules/{}", wanted.requirement.key)))
        .collect()
}

/// Keys are `<member's folder> <name>`.
pub(super) fn pnpm(text: &str) -> Result<Table, Malformed> {
    let data = data::yaml(text)?;
    let mut table = Table::default();
    for (member, importer) in data["importers"].entries().chain([(".", &data)]) {
        let groups = ["dependencies", "devDependencies", "optionalDependencies"];
        for (name, entry) in groups
            .into_iter()
            .flat_map(|group| importer[group].entries())
        {
            let Some(locked) = Locked::between(
                entry,
                if entry.text().is_some() {
                    entry
                } else {
                    &entry["version"]
                },
            ) else {
                continue;
            };
            // Peers follow in brackets, or in format 5 after an underscore. An alias starts with
            // the real name.
            let bare = locked.version.split('(').next().unwrap_or_default();
            let is_number =
                |part: &&str| part.starts_with(|c: char| c.is_ascii_digit()) && part.contains('.');
            let version = bare
                .split(['/', '@'])
                .find(is_number)
                .filter(|_| !bare.contains(':'))
                .and_then(|it| it.split('_').next());
            let version = version.map(|version| Locked {
                version: version.to_owned(),
                ..locked.clone()
            });
            table.insert(format!("{member} {name}"), version.into_iter().collect());
        }
    }
    Ok(table)
}

pub(super) fn pnpm_keys(_: &Table, wanted: &Wanted) -> Vec<String> {
    vec![format!(
        "{} {}",
        path::shown(wanted.below),
        wanted.requirement.key
    )]
}

/// Keys are names, with a member's name in front where it has a version of its own.
pub(super) fn bun(text: &str) -> Result<Table, Malformed> {
    let data = data::json(text)?;
    let packages = data["packages"].entries().map(|(key, entry)| {
        let locked = entry
            .items()
            .first()
            .and_then(|first| Locked::between(entry, first));
        let locked = locked.map(|it| Locked {
            version: after_name(&it.version).to_owned(),
            ..it
        });
        (
            key.to_owned(),
            locked
                .into_iter()
                .filter(|it| it.version.starts_with(|c: char| c.is_ascii_digit()))
                .collect(),
        )
    });
    Ok(packages
        .chain(
            data["workspaces"]
                .entries()
                .map(|(dir, _)| (format!("./{dir}"), Vec::new())),
        )
        .collect())
}

pub(super) fn bun_keys(table: &Table, wanted: &Wanted) -> Vec<String> {
    let key = &wanted.requirement.key;
    let own = wanted
        .package
        .name
        .as_ref()
        .filter(|_| !wanted.below.is_empty())
        .map(|member| format!("{member}/{key}"));
    own.into_iter()
        .chain([key.clone()])
        .filter(|_| table.contains_key(&format!("./{}", wanted.below)))
        .collect()
}
