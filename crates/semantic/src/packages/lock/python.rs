//! The lock files of uv, Poetry, PDM and Pipenv. Keys are normalised names.

use coderec_formats::Malformed;
use coderec_formats::data::{self, Data};

use super::{Ecosystem, Lock, Locked, Table, Wanted};

pub(super) fn parse(text: &str) -> Result<Lock, Malformed> {
    let mut lock = Lock::default();
    for package in data::toml(text)?["package"].items() {
        let name = &package["name"];
        let key = Ecosystem::Python.key(name.text().unwrap_or_default());
        lock.contents.add_installed(&key, name.line);
        // uv also lists the project's own packages.
        let source = &package["source"];
        if !source["editable"].exists() && !source["virtual"].exists() {
            for needed in dependency_names(package) {
                lock.contents.needed.insert(Ecosystem::Python.key(needed));
            }
        }
        // PDM repeats a package for each of its extras.
        let versions = lock.versions.entry(key).or_default();
        if let Some(locked) = Locked::between(name, &package["version"])
            && versions.iter().all(|known| known.version != locked.version)
        {
            versions.push(locked);
        }
    }
    Ok(lock)
}

/// Poetry writes a package's dependencies as a table, uv as a list of tables, and PDM as a list of
/// requirements. uv has another list for each extra that is installed.
fn dependency_names(package: &Data) -> Vec<&str> {
    let dependencies = &package["dependencies"];
    let mut names: Vec<&str> = dependencies.entries().map(|(name, _)| name).collect();
    let extras = package["optional-dependencies"].entries();
    let of_extras = extras.flat_map(|(_, extra)| extra.items());
    for item in dependencies.items().iter().chain(of_extras) {
        let requirement = item["name"].text().or(item.text()).unwrap_or_default();
        let ends_name = |c: char| !c.is_alphanumeric() && !"._-".contains(c);
        names.extend(requirement.split(ends_name).next());
    }
    names
}

pub(super) fn pipenv(text: &str) -> Result<Lock, Malformed> {
    let data = data::json(text)?;
    let mut lock = Lock::default();
    for (name, entry) in data["develop"].entries().chain(data["default"].entries()) {
        let key = Ecosystem::Python.key(name);
        lock.contents.add_installed(&key, entry.line);
        if let Some(mut locked) = Locked::between(entry, &entry["version"]) {
            locked.version = locked.version.trim_start_matches('=').to_owned();
            lock.versions.insert(key, vec![locked]);
        }
    }
    Ok(lock)
}

pub(super) fn keys(table: &Table, wanted: &Wanted) -> Vec<String> {
    let is_listed = |name: &String| table.contains_key(&Ecosystem::Python.key(name));
    // A requirements file is installed by pip, which reads no lock file.
    let is_member = wanted.package.is_boundary
        && (wanted.below.is_empty() || wanted.package.name.as_ref().is_some_and(is_listed));
    if is_member {
        vec![Ecosystem::Python.key(&wanted.requirement.name)]
    } else {
        Vec::new()
    }
}
