//! `package.json`, with the workspaces and catalogs of npm, yarn, pnpm and bun.

use coderec_formats::data::{self, Data};
use coderec_source::{Anchor, path};
use globset::GlobBuilder;
use rustc_hash::FxHashMap;

use super::{Ecosystem, Group, Package, Requirement, whole_version};
use crate::{GapKind, Project};

const GROUPS: [(&str, Group); 4] = [
    ("dependencies", Group::Runtime),
    ("optionalDependencies", Group::Optional),
    ("devDependencies", Group::Dev),
    ("peerDependencies", Group::Peer),
];

pub(super) fn read(file: &str, mut package: Package) -> Package {
    let data = std::mem::take(&mut package.data);
    package.describe(&data);
    for (table, group) in GROUPS {
        for (key, specifier) in data[table].entries() {
            if !package.requirements.iter().any(|known| known.key == key) {
                let mut requirement = Requirement::new(key, "", group, file, specifier.line);
                specify(
                    &mut requirement,
                    specifier.text().unwrap_or_default(),
                    &package.dir,
                );
                package.requirements.push(requirement);
            }
        }
    }
    let own_name = package
        .name
        .as_deref()
        .map(path::name)
        .map(|name| (name, &data["bin"]));
    let scripts = data["scripts"]
        .entries()
        .filter(|(name, _)| *name == "start");
    let commands = own_name
        .into_iter()
        .chain(data["bin"].entries())
        .chain(scripts);
    package.commands = commands
        .filter_map(|(name, run)| Some((name.to_owned(), run.text()?.to_owned(), run.line)))
        .collect();
    // A `package.json` that only sets the module system does not make a package.
    package.is_boundary = !data.exists()
        || data
            .entries()
            .any(|(key, _)| !["type", "sideEffects", "private"].contains(&key));
    Package { data, ..package }
}

fn specify(requirement: &mut Requirement, specifier: &str, dir: &str) {
    requirement.specifier = specifier.to_owned();
    let mut range = specifier;
    // `npm:real@range` installs a package under another name.
    if let Some(real) = specifier
        .strip_prefix("npm:")
        .filter(|real| real.starts_with(|c: char| c == '@' || c.is_alphabetic()))
    {
        let (name, rest) = real
            .rsplit_once('@')
            .filter(|(name, _)| !name.is_empty())
            .unwrap_or((real, ""));
        requirement.name = name.to_owned();
        range = rest;
    }
    requirement.pin = whole_version(range.trim_start_matches(['=', 'v']));
    let folder = ["file:", "link:", "portal:"]
        .iter()
        .find_map(|scheme| specifier.strip_prefix(scheme));
    requirement.local = folder
        .filter(|folder| !folder.ends_with(".tgz"))
        .and_then(|folder| path::join(dir, folder));
}

/// An npm, yarn, pnpm or bun workspace.
struct Workspace {
    dir: String,
    /// The patterns of its members. The flag is `false` for one that excludes.
    patterns: Vec<(bool, globset::GlobMatcher)>,
    /// The files that may hold its catalogs, by path.
    catalogs: Vec<(String, Data)>,
}

impl Workspace {
    fn at(project: &Project, dir: &str, package: Option<&Package>) -> Option<Self> {
        let beside = |name, parse: fn(&str) -> _| {
            let id = project.id_in(dir, name)?;
            Some((
                project[id].path.clone(),
                project.read_input(id, GapKind::Manifest, parse)?,
            ))
        };
        let own = package.into_iter().flat_map(|package| {
            [&package.data["workspaces"], &package.data]
                .map(|data| (project[package.manifest].path.clone(), data.clone()))
        });
        let files = [
            beside("pnpm-workspace.yaml", data::yaml),
            beside("lerna.json", data::json),
            beside(".yarnrc.yml", data::yaml),
        ];
        let catalogs: Vec<(String, Data)> = files.into_iter().flatten().chain(own).collect();
        let patterns = catalogs
            .iter()
            .flat_map(|(_, data)| data.texts().chain(data["packages"].texts()))
            .filter_map(|pattern| {
                let glob = pattern
                    .trim_start_matches('!')
                    .trim_start_matches("./")
                    .trim_end_matches('/');
                Some((
                    !pattern.starts_with('!'),
                    GlobBuilder::new(glob)
                        .literal_separator(true)
                        .build()
                        .ok()?
                        .compile_matcher(),
                ))
            });
        let patterns: Vec<_> = patterns.collect();
        let has_catalog = catalogs
            .iter()
            .any(|(_, data)| data["catalog"].exists() || data["catalogs"].exists());
        (!patterns.is_empty() || has_catalog).then(|| Self {
            dir: dir.to_owned(),
            patterns,
            catalogs,
        })
    }

    fn has_member(&self, dir: &str) -> bool {
        let matches = |below: &str, wanted| {
            self.patterns
                .iter()
                .any(|(includes, glob)| *includes == wanted && glob.is_match(below))
        };
        path::below(dir, &self.dir).is_some_and(|below| {
            below.is_empty() || (matches(below, true) && !matches(below, false))
        })
    }

    /// Replaces a `catalog:` specifier by the catalog's entry.
    fn inherit(&self, requirement: &mut Requirement) -> Option<()> {
        let catalog = requirement
            .specifier
            .strip_prefix("catalog:")
            .map(|name| if name.is_empty() { "default" } else { name })?;
        let (file, entry) = self.catalogs.iter().find_map(|(file, data)| {
            let table = if catalog == "default" && data["catalog"].exists() {
                &data["catalog"]
            } else {
                &data["catalogs"][catalog]
            };
            Some((file, &table[&requirement.key])).filter(|(_, entry)| entry.exists())
        })?;
        specify(requirement, entry.text()?, &self.dir);
        requirement.inherited = Some(Anchor::line(file, entry.line));
        Some(())
    }
}

/// Links each package to its workspace, and its requirements to catalogs and to other members.
pub(super) fn link_workspaces(project: &Project, packages: &mut [Package]) {
    let is_npm = |package: &Package| package.ecosystem == Ecosystem::Npm;
    let mut candidates: FxHashMap<&str, Option<&Package>> = FxHashMap::default();
    let markers = project
        .files()
        .filter(|(_, file)| path::name(&file.path) == "pnpm-workspace.yaml");
    candidates.extend(markers.map(|(_, file)| (path::parent(&file.path), None)));
    candidates.extend(
        packages
            .iter()
            .filter(|package| is_npm(package))
            .map(|package| (package.dir.as_str(), Some(package))),
    );
    let mut roots: Vec<Workspace> = candidates
        .into_iter()
        .filter_map(|(dir, package)| Workspace::at(project, dir, package))
        .collect();
    roots.sort_by(|a, b| a.dir.cmp(&b.dir));
    for root in &roots {
        let is_member = |package: &Package| {
            is_npm(package) && package.workspace.is_none() && root.has_member(&package.dir)
        };
        let members: FxHashMap<String, String> = packages
            .iter()
            .filter(|package| is_member(package))
            .filter_map(|package| Some((package.name.clone()?, package.dir.clone())))
            .collect();
        for package in packages.iter_mut().filter(|package| is_member(package)) {
            package.workspace = Some(root.dir.clone());
            for requirement in &mut package.requirements {
                root.inherit(requirement);
                // `workspace:other@*` installs a member under another name.
                let renamed = requirement
                    .specifier
                    .strip_prefix("workspace:")
                    .and_then(|rest| rest.rsplit_once('@'));
                let member =
                    members.get(renamed.map_or(requirement.key.as_str(), |(name, _)| name));
                let is_other =
                    requirement.specifier.starts_with("npm:") || member == Some(&package.dir);
                if requirement.local.is_none() && !is_other {
                    requirement.local = member.cloned();
                }
            }
        }
    }
}
