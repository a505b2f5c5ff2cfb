//! Reads the lock files that have one version for each name: Bundler, Composer, Mix, Gradle and
//! NuGet. The keys of their tables are names in lower case.

use coderec_formats::{Malformed, data};

use super::{Lock, Locked, Table, Wanted};

pub(super) fn keys(_: &Table, wanted: &Wanted) -> Vec<String> {
    vec![wanted.requirement.name.to_lowercase()]
}

fn lock<'t>(entries: impl Iterator<Item = (&'t str, Locked)>) -> Lock {
    let mut table = Table::default();
    for (name, locked) in entries {
        let known = table.entry(name.to_lowercase()).or_default();
        if known.iter().all(|other| other.version != locked.version) {
            known.push(locked);
        }
    }
    Lock::from(table)
}

/// Reads a format with one package on each line. `entry` extracts a line's name and
/// version.
fn by_line<'t>(
    text: &'t str,
    entry: impl Fn(&'t str) -> Option<(&'t str, &'t str)>,
) -> Result<Lock, Malformed> {
    let lines = (1..).zip(text.lines());
    if let Some((line, _)) = lines.clone().find(|(_, text)| text.starts_with("<<<<<<<")) {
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
    Ok(lock(lines.filter_map(|(line, text)| {
        Some(locked(line, entry(text)?))
    })))
}

/// A gem is indented by four spaces, and its dependencies by six. A platform may follow its
/// version, as in `1.2.3-x86_64-linux`.
pub(super) fn bundler(text: &str) -> Result<Lock, Malformed> {
    let mut lock = by_line(text, |line| {
        let (name, rest) = line
            .strip_prefix("    ")
            .filter(|entry| !entry.starts_with(' '))?
            .split_once(" (")?;
        Some((name, rest.split([')', '-']).next()?))
    })?;
    for requirement in text.lines().filter_map(|line| line.strip_prefix("      ")) {
        let name = requirement.split(' ').next().unwrap_or_default();
        lock.contents.needed.insert(name.to_owned());
    }
    Ok(lock)
}

pub(super) fn mix(text: &str) -> Result<Lock, Malformed> {
    by_line(text, |line| {
        let (name, rest) = line.split_once("{:hex,")?;
        Some((
            name.split('"').nth(1)?,
            rest.split('"')
                .find(|part| part.starts_with(|c: char| c.is_ascii_digit()))?,
        ))
    })
}

pub(super) fn gradle(text: &str) -> Result<Lock, Malformed> {
    by_line(text, |line| line.split_once('=')?.0.rsplit_once(':'))
}

pub(super) fn composer(text: &str) -> Result<Lock, Malformed> {
    let data = data::json(text)?;
    let packages = data["packages"]
        .items()
        .iter()
        .chain(data["packages-dev"].items());
    Ok(lock(packages.filter_map(|package| {
        Some((
            package["name"].text()?,
            Locked::between(&package["name"], &package["version"])?,
        ))
    })))
}

pub(super) fn nuget(text: &str) -> Result<Lock, Malformed> {
    let data = data::json(text)?;
    let packages = data["dependencies"]
        .entries()
        .flat_map(|(_, framework)| framework.entries());
    Ok(lock(packages.filter_map(|(name, package)| {
        Some((name, Locked::between(package, &package["resolved"])?))
    })))
}
