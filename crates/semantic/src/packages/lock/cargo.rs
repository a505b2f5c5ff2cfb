//! `Cargo.lock`. Keys are `<member> <dependency>`.

use coderec_formats::{Malformed, data};

use super::{Locked, Table, Wanted};

pub(super) fn parse(text: &str) -> Result<Table, Malformed> {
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
                .filter(|it| version.is_none_or(|version| it.version == version));
            table
                .entry(format!(
                    "{} {name}",
                    member["name"].text().unwrap_or_default()
                ))
                .or_default()
                .extend(locked.cloned());
        }
    }
    Ok(table)
}

pub(super) fn keys(_: &Table, wanted: &Wanted) -> Vec<String> {
    wanted
        .package
        .name
        .iter()
        .map(|member| format!("{member} {}", wanted.requirement.name))
        .collect()
}
