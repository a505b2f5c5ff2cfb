//! Lock files with one version for each name: Bundler, Composer, Mix, Gradle and NuGet. Keys are
//! names in lower case.

use coderec_formats::{Malformed, data};

use super::{Locked, Table, Wanted};

pub(super) fn keys(_: &Table, wanted: &Wanted) -> Vec<String> {
    vec![wanted.requirement.name.to_lowercase()]
}

fn table<'t>(entries: impl Iterator<Item = (&'t str, Locked)>) -> Table {
    let mut table = Table::default();
    for (name, locked) in entries {
        let known = table.entry(name.to_lowercase()).or_default();
        known.extend(
            known
                .iter()
                .all(|it| it.version != locked.version)
                .then_some(locked),
        );
    }
    table
}

/// A table of the names and versions that `entry` finds on single lines.
fn by_line<'t>(
    text: &'t str,
    entry: impl Fn(&'t str) -> Option<(&'t str, &'t str)>,
) -> Result<Table, Malformed> {
    let lines = (1..).zip(text.lines());
    if let Some((line, _)) = lines.clone().find(|(_, it)| it.starts_with("<<<<<<<")) {
        return Err(Malformed::at(line, "an unresolved merge conflict"));
    }
    let locked = |line, (name, version): (&'t str, &str)| {
        (
            name,
            Locked {
                version: version.to_owned(),
                line,
                end_line: line,
            },
        )
    };
    Ok(table(
        lines.filter_map(|(line, it)| Some(locked(line, entry(it)?))),
    ))
}

/// A gem is indented by four blanks, and what it needs by six. A platform may follow its version.
pub(super) fn bundler(text: &str) -> Result<Table, Malformed> {
    by_line(text, |line| {
        let (name, rest) = line
            .strip_prefix("    ")
            .filter(|it| !it.starts_with(' '))?
            .split_once(" (")?;
        Some((name, rest.split([')', '-']).next()?))
    })
}

pub(super) fn mix(text: &str) -> Result<Table, Malformed> {
    by_line(text, |line| {
        let (name, rest) = line.split_once("{:hex,")?;
        Some((
            name.split('"').nth(1)?,
            rest.split('"')
                .find(|it| it.starts_with(|c: char| c.is_ascii_digit()))?,
        ))
    })
}

pub(super) fn gradle(text: &str) -> Result<Table, Malformed> {
    by_line(text, |line| line.split_once('=')?.0.rsplit_once(':'))
}

pub(super) fn composer(text: &str) -> Result<Table, Malformed> {
    let data = data::json(text)?;
    let packages = data["packages"]
        .items()
        .iter()
        .chain(data["packages-dev"].items());
    Ok(table(packages.filter_map(|it| {
        Some((
            it["name"].text()?,
            Locked::between(&it["name"], &it["version"])?,
        ))
    })))
}

pub(super) fn nuget(text: &str) -> Result<Table, Malformed> {
    let data = data::json(text)?;
    let packages = data["dependencies"]
        .entries()
        .flat_map(|(_, framework)| framework.entries());
    Ok(table(packages.filter_map(|(name, it)| {
        Some((name, Locked::between(it, &it["resolved"])?))
    })))
}
