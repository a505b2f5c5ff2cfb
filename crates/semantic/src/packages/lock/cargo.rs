//! Reads `Cargo.lock`. The keys of its table are `<member> <dependency>`.

use coderec_formats::Malformed;
use coderec_formats::data::{self, Data};
use rustc_hash::FxHashSet;

use super::{Ecosystem, Lock, LockContents, Locked, Table, Wanted};

pub(super) fn parse(text: &str) -> Result<Lock, Malformed> {
    let data = data::toml(text)?;
    let mut versions = Table::default();
    for package in data["package"].items() {
        let locked = Locked::between(&package["name"], &package["version"]);
        versions
            .entry(package["name"].text().unwrap_or_default().to_owned())
            .or_default()
            .extend(locked);
    }
    let mut table = Table::default();
    // Only the workspace's own members have no `source`.
    for member in data["package"]
        .items()
        .iter()
        .filter(|package| !package["source"].exists())
    {
        // The version is written only where the name alone would be ambiguous.
        for mut words in member["dependencies"]
            .texts()
            .map(|dependency| dependency.split(' '))
        {
            let name = words.next().unwrap_or_default();
            let version = words.next();
            let locked = versions
                .get(name)
                .into_iter()
                .flatten()
                .filter(|locked| version.is_none_or(|version| locked.version == version));
            table
                .entry(format!(
                    "{} {name}",
                    member["name"].text().unwrap_or_default()
                ))
                .or_default()
                .extend(locked.cloned());
        }
    }
    Ok(Lock {
        versions: table,
        contents: contents(&data),
    })
}

fn contents(lock: &Data) -> LockContents {
    let mut contents = LockContents::default();
    let mut asked_for = FxHashSet::default();
    for package in lock["package"].items() {
        let is_member = !package["source"].exists();
        for dependency in package["dependencies"].texts() {
            let name = dependency.split(' ').next().unwrap_or_default();
            // Cargo builds a crate once for the whole workspace, so a second member counts too.
            if !is_member || !asked_for.insert(name) {
                contents.needed.insert(Ecosystem::Cargo.key(name));
            }
        }
    }
    contents
}

pub(super) fn keys(_: &Table, wanted: &Wanted) -> Vec<String> {
    wanted
        .package
        .name
        .iter()
        .map(|member| format!("{member} {}", wanted.requirement.name))
        .collect()
}
