//! The lock files of uv, Poetry, PDM and Pipenv. Keys are normalised names.

use coderec_formats::{Malformed, data};

use super::{Ecosystem, Locked, Table, Wanted};

pub(super) fn parse(text: &str) -> Result<Table, Malformed> {
    let mut table = Table::default();
    for package in data::toml(text)?["package"].items() {
        let versions = table
            .entry(Ecosystem::Python.key(package["name"].text().unwrap_or_default()))
            .or_default();
        let locked = Locked::between(&package["name"], &package["version"]);
        // PDM repeats a package for each of its extras.
        let is_new =
            |locked: &Locked| !versions.iter().any(|known| known.version == locked.version);
        let locked = locked.filter(is_new);
        versions.extend(locked);
    }
    Ok(table)
}

pub(super) fn pipenv(text: &str) -> Result<Table, Malformed> {
    let data = data::json(text)?;
    let entries = data["develop"]
        .entries()
        .chain(data["default"].entries())
        .filter_map(|(name, entry)| {
            let locked = Locked::between(entry, &entry["version"])?;
            Some((
                Ecosystem::Python.key(name),
                vec![Locked {
                    version: locked.version.trim_start_matches('=').to_owned(),
                    ..locked
                }],
            ))
        });
    Ok(entries.collect())
}

pub(super) fn keys(table: &Table, wanted: &Wanted) -> Vec<String> {
    let is_listed = |name: &String| table.contains_key(&Ecosystem::Python.key(name));
    // A requirements file is installed by pip, which reads no lock file.
    let is_member = wanted.package.is_boundary
        && (wanted.below.is_empty() || wanted.package.name.as_ref().is_some_and(is_listed));
    is_member
        .then(|| Ecosystem::Python.key(&wanted.requirement.name))
        .into_iter()
        .collect()
}
