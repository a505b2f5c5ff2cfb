//! Gate 2: each version is the one in the lock file, or the manifest's exact pin.

use std::collections::BTreeSet;

use coderec_source::Anchor;
use coderec_source::prose::{code, count};

use super::Context;
use super::tally::{GateId, Tallies};
use crate::JSON_FILE;
use crate::documents::{MAP_FILE, array};

/// What a row of the system map, or an entry of `cid.json`, says of one dependency.
struct VersionClaim {
    document: &'static str,
    workspace: String,
    name: String,
    version: Option<String>,
    evidence: Option<Anchor>,
}

fn claims(context: &Context) -> Vec<VersionClaim> {
    let mut claims = Vec::new();
    let mut workspace = String::new();
    for statement in context
        .cid
        .statements(MAP_FILE)
        .iter()
        .filter(|statement| &*statement.section == "Dependencies")
    {
        match statement.cell("Package") {
            Some(name) => claims.push(VersionClaim {
                document: MAP_FILE,
                workspace: workspace.clone(),
                name,
                version: statement
                    .cell("Version")
                    .filter(|version| !version.is_empty()),
                evidence: statement
                    .cell("Source")
                    .and_then(|source| Anchor::parse(&source)),
            }),
            // A workspace's table follows a heading that is its path alone.
            None if statement.codes() == [statement.text()] => workspace = statement.text(),
            None => {}
        }
    }
    claims.extend(
        array(&context.cid.json["dependencies"])
            .iter()
            .map(|entry| VersionClaim {
                document: JSON_FILE,
                workspace: entry["workspace"].as_str().unwrap_or_default().to_owned(),
                name: entry["name"].as_str().unwrap_or_default().to_owned(),
                version: entry["version"].as_str().map(str::to_owned),
                evidence: serde_json::from_value(entry["evidence"].clone()).ok(),
            }),
    );
    claims
}

/// Whether `lines` name the package, and hold the version as a whole token.
///
/// Maven, Gradle and MSBuild may keep a version in a variable, whose line names no package.
fn states(lines: &str, name: &str, version: &str) -> bool {
    // Python takes `_`, `.` and `-` in a name to be the same, whatever the case.
    let spelled = |text: &str| text.to_lowercase().replace(['_', '.'], "-");
    let continues = |c: char| c.is_ascii_digit() || c == '.';
    // Bundler writes `name (1.2.3-platform)`.
    let has_platform = |at: usize| lines[..at].ends_with(" (");
    let is_whole = |at: usize| {
        !lines[..at].ends_with(continues)
            && !lines[at + version.len()..].starts_with(|c: char| {
                continues(c) || c.is_alphabetic() || c == '-' && !has_platform(at)
            })
    };
    let is_variable = name.contains(':') || lines.contains(&format!(">{version}</"));
    (is_variable || spelled(lines).contains(&spelled(name)))
        && lines.match_indices(version).any(|(at, _)| is_whole(at))
}

pub(super) fn check(context: &Context, tallies: &mut Tallies) {
    // The dependencies for which only a range of versions is known.
    let mut ranged = BTreeSet::new();
    for VersionClaim {
        document,
        workspace,
        name,
        version,
        evidence,
    } in claims(context)
    {
        let Some(version) = version else {
            ranged.insert((workspace, name));
            continue;
        };
        let current_versions = context.analysis.versions(&workspace, &name);
        let is_current = current_versions.contains(&version.as_str());
        let subject = format!(
            "{document}: {} of {} is given as {}",
            code(&name),
            code(&workspace),
            code(&version)
        );
        let found = current_versions
            .first()
            .map_or("no version".to_owned(), code);
        tallies[GateId::Versions].compare(is_current, || {
            format!("{subject}, but the source has {found}.")
        });
        let Some(anchor) = evidence else {
            tallies[GateId::Versions].check(false, || format!("{subject}, with no anchor."));
            continue;
        };
        tallies[GateId::Versions].against_source += 1;
        let lines = context
            .sources
            .get(&anchor.file)
            .and_then(|file| file.at(&anchor));
        if is_current && !lines.is_some_and(|lines| states(lines, &name, &version)) {
            context.moved(
                tallies,
                GateId::Versions,
                document,
                &anchor.file,
                format!("{subject}, but {} does not say so.", code(&anchor)),
            );
        }
    }
    let tally = &mut tallies[GateId::Versions];
    tally.not_checked += ranged.len();
    let unlocked = format!(
        "No lock file settles the range of {}.",
        count(ranged.len(), "dependency")
    );
    match (ranged.len(), tally.against_source) {
        (0, _) => {}
        (_, 0) => tally.warn(unlocked),
        _ => tally.note(unlocked),
    }
    for cause in context.analysis.quality().unread_manifests {
        tally.warn(cause);
    }
}

#[cfg(test)]
mod tests {
    use super::states;

    #[test]
    fn a_version_must_stand_whole() {
        assert!(states(
            "Typing_Extensions==4.1.0",
            "typing-extensions",
            "4.1.0"
        ));
        assert!(states("react:\n  version: 18.2.0(b@1)", "react", "18.2.0"));
        for lines in ["a==14.1.0", "a==4.1.0.1", "a==4.1.0-rc1", "b==4.1.0"] {
            assert!(!states(lines, "a", "4.1.0"), "{lines}");
        }
    }
}
