//! Settles the version of each requirement: from a lock file, else from an exact pin.

use coderec_formats::Malformed;
use coderec_source::{Anchor, path, redact};
use rustc_hash::{FxHashMap, FxHashSet};

use super::lock::{FORMATS, Table, Wanted};
use super::{Dependency, Ecosystem, Package, Pinning, Requirement};
use crate::{FileId, GapKind, Project};

pub(super) fn dependencies(project: &Project, packages: &[Package]) -> Vec<Dependency> {
    let mut locks = Locks {
        project,
        tables: FxHashMap::default(),
    };
    let mut all = Vec::new();
    for package in packages.iter().filter(|package| !package.is_fixture()) {
        let is_outside =
            |it: &&Requirement| it.local.is_none() && !it.specifier.starts_with("workspace:");
        for requirement in package.requirements.iter().filter(is_outside) {
            let unlocked = unlocked(package, requirement);
            let locked = locks.versions(package, requirement);
            all.extend(locked.is_empty().then(|| unlocked.clone()));
            all.extend(
                locked
                    .into_iter()
                    .map(|(version, evidence)| with_lock(unlocked.clone(), version, evidence)),
            );
        }
    }
    lock_by_requirements(&mut all);
    all.sort_by_cached_key(|it| {
        (
            it.workspace.clone(),
            it.ecosystem,
            it.group,
            it.name.to_lowercase(),
            it.version.clone(),
        )
    });
    let mut seen = FxHashSet::default();
    all.retain(|it| {
        seen.insert((
            it.workspace.clone(),
            it.ecosystem,
            it.ecosystem.key(&it.name),
            it.alias.clone(),
            it.version.clone(),
        ))
    });
    all
}

fn unlocked(package: &Package, requirement: &Requirement) -> Dependency {
    let clean = |text: &str| redact::clean(text).into_owned();
    let written = requirement
        .inherited
        .as_ref()
        .unwrap_or(&requirement.declared);
    Dependency {
        name: clean(&requirement.name),
        version: requirement.pin.as_deref().map(clean),
        specifier: clean(&requirement.specifier),
        lock_file: None,
        workspace: path::shown(&package.dir).to_owned(),
        ecosystem: package.ecosystem,
        group: requirement.group,
        state: match (&requirement.inherited, &requirement.pin) {
            (Some(_), _) => Pinning::Inherited,
            (_, Some(_)) => Pinning::Pinned,
            _ => Pinning::Ranged,
        },
        alias: (requirement.key != requirement.name).then(|| clean(&requirement.key)),
        pin: requirement.pin.as_deref().map(clean),
        declared: requirement.declared.clone(),
        evidence: requirement.pin.as_ref().map(|_| written.clone()),
    }
}

fn with_lock(dependency: Dependency, version: String, evidence: Anchor) -> Dependency {
    let version = Some(redact::clean(&version).into_owned());
    let lock_file = Some(evidence.file.clone());
    Dependency {
        version,
        lock_file,
        state: Pinning::Locked,
        evidence: Some(evidence),
        ..dependency
    }
}

/// Where a Python project gives a range and a requirements file beside it pins one version, that
/// file is its lock.
fn lock_by_requirements(all: &mut Vec<Dependency>) {
    let key = |it: &Dependency| (it.workspace.clone(), it.ecosystem.key(&it.name));
    let mut pins: FxHashMap<_, Vec<(String, Anchor)>> = FxHashMap::default();
    for it in all
        .iter()
        .filter(|it| it.ecosystem == Ecosystem::Python && it.state == Pinning::Pinned)
    {
        pins.entry(key(it))
            .or_default()
            .extend(it.version.clone().zip(it.evidence.clone()));
    }
    let mut locked = Vec::new();
    all.retain(|it| {
        let pins = pins
            .get(&key(it))
            .filter(|_| it.ecosystem == Ecosystem::Python && it.state == Pinning::Ranged);
        let agreed = pins.and_then(|pins| {
            pins.first()
                .filter(|first| pins.iter().all(|pin| pin.0 == first.0))
        });
        locked.extend(
            agreed.map(|(version, evidence)| {
                with_lock(it.clone(), version.clone(), evidence.clone())
            }),
        );
        agreed.is_none()
    });
    all.splice(0..0, locked);
}

struct Locks<'p> {
    project: &'p Project,
    tables: FxHashMap<FileId, Table>,
}

impl Locks<'_> {
    /// The locked versions of a requirement. A Python lock may have one for each platform.
    fn versions(&mut self, package: &Package, requirement: &Requirement) -> Vec<(String, Anchor)> {
        let project = self.project;
        // A member is installed from the lock file of its workspace, whatever lies in its own
        // folder.
        for dir in package
            .workspace
            .as_deref()
            .into_iter()
            .chain(path::ancestors(&package.dir))
        {
            let mut formats: Vec<_> = FORMATS
                .iter()
                .filter(|format| format.ecosystem == package.ecosystem)
                .collect();
            let manager = package.data["packageManager"]
                .text()
                .and_then(|it| it.split('@').next());
            formats.sort_by_key(|format| {
                !manager
                    .is_some_and(|name| format.file.replace("package-", "npm").starts_with(name))
            });
            let present: Vec<_> = formats
                .into_iter()
                .filter_map(|format| Some((project.id_in(dir, format.file)?, format)))
                .collect();
            for &(id, format) in &present {
                let read = || {
                    project
                        .read_input(id, GapKind::Manifest, format.parse)
                        .unwrap_or_default()
                };
                let table = self.tables.entry(id).or_insert_with(read);
                let wanted = Wanted {
                    package,
                    below: path::below(&package.dir, dir).unwrap_or_default(),
                    requirement,
                };
                if let Some(found) = (format.keys)(table, &wanted)
                    .iter()
                    .find_map(|key| table.get(key))
                {
                    let anchor = |line, end_line| Anchor::new(&project[id].path, line, end_line);
                    let mut found: Vec<_> = found
                        .iter()
                        .map(|it| (it.version.clone(), anchor(it.line, it.end_line)))
                        .collect();
                    narrow(&mut found, package, requirement);
                    return found;
                }
            }
            if !present.is_empty() {
                break;
            }
            if let (Ecosystem::Npm, Some(id)) = (package.ecosystem, project.id_in(dir, "bun.lockb"))
            {
                project.read_input::<()>(id, GapKind::Manifest, |_| {
                    Err(Malformed {
                        line: None,
                        cause: "a binary file".to_owned(),
                    })
                });
            }
        }
        Vec::new()
    }
}

/// Of several locked versions, keeps those that the requirement itself points to, if it points to
/// any.
fn narrow(found: &mut Vec<(String, Anchor)>, package: &Package, requirement: &Requirement) {
    // Cargo allows one version for each leftmost number that is not zero.
    let series = |version: &str| {
        let numbers: Vec<&str> = version
            .trim_start_matches(['^', '~', '=', ' '])
            .split('.')
            .collect();
        numbers[..numbers
            .iter()
            .position(|number| *number != "0")
            .map_or(numbers.len(), |at| at + 1)]
            .join(".")
    };
    let fits = |version: &String| match package.ecosystem {
        Ecosystem::Cargo => series(version) == series(&requirement.specifier),
        _ => requirement.pin.as_ref() == Some(version),
    };
    if found.iter().any(|(version, _)| fits(version)) {
        found.retain(|(version, _)| fits(version));
    }
}
