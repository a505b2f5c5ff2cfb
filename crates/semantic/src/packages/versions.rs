//! Settles the version of each requirement: from a lock file, else from an exact pin.

use coderec_formats::Malformed;
use coderec_source::{Anchor, path, redact};
use rustc_hash::{FxHashMap, FxHashSet};
use semver::{Version, VersionReq};

use super::lock::{FORMATS, Lock, LockContents, Wanted};
use super::{Dependency, Ecosystem, Package, Pinning, Requirement};
use crate::{FileId, GapKind, Project};

/// The dependencies of `packages`, and the contents of the lock files that were read, by their paths.
pub(super) fn dependencies(
    project: &Project,
    packages: &[Package],
) -> (Vec<Dependency>, FxHashMap<String, LockContents>) {
    let mut locks = Locks {
        project,
        files: FxHashMap::default(),
    };
    let mut all = Vec::new();
    for package in packages.iter().filter(|package| !package.is_fixture()) {
        for requirement in &package.requirements {
            if requirement.local.is_some() || requirement.specifier.starts_with("workspace:") {
                continue;
            }
            let unlocked = unlocked(package, requirement);
            let locked = locks.versions(package, requirement);
            if locked.is_empty() {
                all.push(unlocked);
                continue;
            }
            for (version, evidence) in locked {
                all.push(with_lock(unlocked.clone(), version, evidence));
            }
        }
    }
    lock_by_requirements(&mut all);
    all.sort_by_cached_key(|dependency| {
        (
            dependency.workspace.clone(),
            dependency.ecosystem,
            dependency.group,
            dependency.name.to_lowercase(),
            dependency.version.clone(),
        )
    });
    let mut seen = FxHashSet::default();
    all.retain(|dependency| {
        seen.insert((
            dependency.workspace.clone(),
            dependency.ecosystem,
            dependency.ecosystem.key(&dependency.name),
            dependency.alias.clone(),
            dependency.version.clone(),
        ))
    });
    let files = locks.files.into_iter();
    let contents = files.map(|(id, lock)| (project[id].path.clone(), lock.contents));
    (all, contents.collect())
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
    let key = |dependency: &Dependency| {
        (
            dependency.workspace.clone(),
            dependency.ecosystem.key(&dependency.name),
        )
    };
    let is_python = |dependency: &Dependency, state| {
        dependency.ecosystem == Ecosystem::Python && dependency.state == state
    };
    let mut pins: FxHashMap<_, Vec<(String, Anchor)>> = FxHashMap::default();
    for dependency in all.iter() {
        if is_python(dependency, Pinning::Pinned) {
            let pin = dependency.version.clone().zip(dependency.evidence.clone());
            pins.entry(key(dependency)).or_default().extend(pin);
        }
    }
    let mut locked = Vec::new();
    let mut others = Vec::new();
    for dependency in all.drain(..) {
        if is_python(&dependency, Pinning::Ranged)
            && let Some([(version, evidence), rest @ ..]) =
                pins.get(&key(&dependency)).map(Vec::as_slice)
            && rest.iter().all(|(other, _)| other == version)
        {
            locked.push(with_lock(dependency, version.clone(), evidence.clone()));
        } else {
            others.push(dependency);
        }
    }
    // The locked ones come first, so that they outlast their pins when duplicates are dropped.
    all.extend(locked.into_iter().chain(others));
}

struct Locks<'p> {
    project: &'p Project,
    files: FxHashMap<FileId, Lock>,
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
                .and_then(|written| written.split('@').next());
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
                let table = &self.files.entry(id).or_insert_with(read).versions;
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
                        .map(|locked| {
                            (locked.version.clone(), anchor(locked.line, locked.end_line))
                        })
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
    let fits = |version: &String| match package.ecosystem {
        Ecosystem::Cargo => match (
            VersionReq::parse(&requirement.specifier),
            Version::parse(version),
        ) {
            (Ok(range), Ok(version)) => range.matches(&version),
            _ => false,
        },
        _ => requirement.pin.as_ref() == Some(version),
    };
    if found.iter().any(|(version, _)| fits(version)) {
        found.retain(|(version, _)| fits(version));
    }
}
