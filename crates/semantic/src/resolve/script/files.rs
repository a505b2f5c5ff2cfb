//! The virtual file system that `oxc_resolver` sees. It has the tree at `/`, as it would be after
//! installing and building.
//!
//! Each workspace member appears in a `node_modules` folder. Seen through that folder, a file that
//! a build would write resolves to the source that it would be built from.

use std::io;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use coderec_source::{Tree, path};
use oxc_resolver::{FileMetadata, FileSystem, ResolveError};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::{Ecosystem, Packages, Project};

/// A virtual folder below which the whole tree appears as if it had been built.
const BUILT: &str = "<built>";

/// Folder names that builds commonly put in front of their output, as in `dist/esm/index.js`.
const OUTPUT_FOLDERS: [&str; 17] = [
    "dist", "build", "lib", "out", "esm", "cjs", "mjs", "es", "umd", "types", "typings", "dts",
    "dev", "prod", "node", "commonjs", "src",
];

pub(super) fn as_built(dir: &str) -> String {
    path::child(BUILT, dir)
}

pub(super) struct Layout {
    tree: Arc<dyn Tree>,
    /// Each `package.json` that could be read, by its folder, as plain JSON.
    manifests: FxHashMap<String, String>,
    /// The target of each `node_modules/<name>` folder and each symbolic link.
    mounts: FxHashMap<String, String>,
    /// The folders that exist only to hold mounts.
    holders: FxHashSet<String>,
    /// Each `outDir` with its `rootDir`.
    pub outputs: Vec<(String, String)>,
}

impl Layout {
    pub fn new(project: &Project, packages: &Packages) -> Self {
        let mut manifests = FxHashMap::default();
        let mut mounts = FxHashMap::default();
        let installed = |dir: &str, name: &str| path::child(dir, &format!("node_modules/{name}"));
        for package in packages.of(Ecosystem::Npm) {
            let keys = [
                "name", "main", "module", "types", "typings", "exports", "imports",
            ];
            let fields = keys
                .into_iter()
                .filter(|key| package.data[key].exists())
                .map(|key| (key, package.data[key].to_json()));
            manifests.insert(
                package.dir.clone(),
                fields.collect::<serde_json::Value>().to_string(),
            );
            if let (Some(root), Some(name)) = (&package.workspace, &package.name)
                && *root != package.dir
            {
                mounts.insert(installed(root, name), package.dir.clone());
            }
            mounts.extend(package.requirements.iter().filter_map(|requirement| {
                Some((
                    installed(&package.dir, &requirement.key),
                    requirement.local.clone()?,
                ))
            }));
        }
        let holders = mounts
            .keys()
            .flat_map(|mount| path::ancestors(path::parent(mount)))
            .map(str::to_owned)
            .collect();
        mounts.extend(project.listing().links().clone());
        Self {
            tree: project.tree().clone(),
            manifests,
            mounts,
            holders,
            outputs: Vec::new(),
        }
    }

    /// Returns the folder of the workspace member that the package `name` refers to in `dir`.
    pub fn member(&self, dir: &str, name: &str) -> Option<&str> {
        path::ancestors(dir)
            .find_map(|dir| {
                self.mounts
                    .get(&path::child(dir, &format!("node_modules/{name}")))
            })
            .map(String::as_str)
    }

    /// Converts a virtual path to a path in the tree. The flag says whether it was reached through
    /// a mount, and so appears as built.
    fn unmount(&self, seen: &Path) -> Option<(String, bool)> {
        let names = seen.components().filter_map(|part| {
            if let Component::Normal(name) = part {
                Some(name.to_str())
            } else {
                None
            }
        });
        let seen = names.collect::<Option<Vec<&str>>>()?.join("/");
        let inside = path::below(&seen, BUILT);
        let file = inside.unwrap_or(&seen);
        Some(
            match path::ancestors(file).find_map(|dir| self.mounts.get_key_value(dir)) {
                Some((mount, target)) => (path::child(target, path::below(file, mount)?), true),
                None => (file.to_owned(), inside.is_some()),
            },
        )
    }

    /// Finds the file of the tree that a virtual path refers to.
    pub fn file(&self, seen: &Path) -> Option<String> {
        let (file, is_built) = self.unmount(seen)?;
        if self.tree.listing().has_file(&file) {
            Some(file)
        } else if is_built {
            self.source_of(&file)
        } else {
            None
        }
    }

    /// Finds the source file that a build would turn into `output`.
    pub fn source_of(&self, output: &str) -> Option<String> {
        let suffixes = [".d.ts", ".d.mts", ".d.cts", ".js", ".mjs", ".cjs", ".jsx"];
        let stem = suffixes
            .iter()
            .find_map(|suffix| output.strip_suffix(suffix))?;
        let package = path::ancestors(stem)
            .skip(1)
            .find(|dir| self.manifests.contains_key(*dir))?;
        let configured = self
            .outputs
            .iter()
            .filter_map(|(out, root)| Some(path::child(root, path::below(stem, out)?)));
        let below = path::below(stem, package)?;
        // Try the path as it is, and then without each leading output folder.
        let rests = std::iter::successors(Some(below), |rest| {
            let (first, rest) = rest.split_once('/')?;
            OUTPUT_FOLDERS.contains(&first).then_some(rest)
        });
        let usual = rests.flat_map(|rest| {
            [
                path::child(&path::child(package, "src"), rest),
                path::child(package, rest),
            ]
        });
        let mut files = configured.chain(usual).flat_map(|stem| {
            [
                ".ts",
                ".tsx",
                ".mts",
                ".cts",
                ".js",
                ".jsx",
                ".mjs",
                "/index.ts",
                "/index.tsx",
                "/index.js",
            ]
            .map(|suffix| format!("{stem}{suffix}"))
        });
        files.find(|file| self.tree.listing().has_file(file))
    }

    fn manifest(&self, seen: &Path) -> Option<&String> {
        let (file, _) = self.unmount(seen)?;
        if path::name(&file) != "package.json" {
            return None;
        }
        self.manifests.get(path::parent(&file))
    }
}

/// The layout, behind `oxc_resolver`'s trait. That trait requires an empty default.
#[derive(Default)]
pub(super) struct Files(Option<Arc<Layout>>);

impl Files {
    pub fn of(layout: Arc<Layout>) -> Self {
        Self(Some(layout))
    }

    fn with<T>(&self, look: impl FnOnce(&Layout) -> Option<T>) -> io::Result<T> {
        self.0
            .as_deref()
            .and_then(look)
            .ok_or(io::ErrorKind::NotFound.into())
    }
}

impl FileSystem for Files {
    fn new() -> Self {
        Self::default()
    }

    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        self.read_to_string(path).map(String::into_bytes)
    }

    fn read_to_string(&self, path: &Path) -> io::Result<String> {
        self.with(|layout| layout.manifest(path).cloned())
    }

    fn metadata(&self, path: &Path) -> io::Result<FileMetadata> {
        self.with(|layout| {
            let (real, _) = layout.unmount(path)?;
            let is_dir = layout.holders.contains(&real) || layout.tree.listing().has_folder(&real);
            (is_dir || layout.file(path).is_some())
                .then(|| FileMetadata::new(!is_dir, is_dir, false))
        })
    }

    fn symlink_metadata(&self, path: &Path) -> io::Result<FileMetadata> {
        self.metadata(path)
    }

    fn read_link(&self, path: &Path) -> Result<PathBuf, ResolveError> {
        Err(ResolveError::PathNotSupported(path.to_owned()))
    }

    fn canonicalize(&self, path: &Path) -> io::Result<PathBuf> {
        Ok(path.to_owned())
    }
}
