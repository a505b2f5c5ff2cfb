//! Lists the files on disk. They come from git or, for a snapshot, from a walk of the folder.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::exclude::{IGNORE_FILE, INSTALLED};
use super::objects::{LINK, Objects};
use super::{Listing, MAX_FILE_BYTES, Omission, Tree, too_large};
use crate::git::{GITLINK, Git};
use crate::hash::Digest;
use crate::{Error, IgnoreRules, Options, path, text};

/// Folders that tools fill, wherever they are.
const CACHES: [&str; 12] = [
    "__pycache__",
    ".cache",
    ".next",
    ".nuxt",
    ".svelte-kit",
    ".turbo",
    ".tox",
    ".venv",
    ".mypy_cache",
    ".pytest_cache",
    ".ruff_cache",
    ".gradle",
];

/// Folders that hold build output if they are beside a manifest, and may hold source anywhere else.
const OUTPUTS: [&str; 6] = ["dist", "build", "out", "coverage", "target", "vendor"];

const MANIFESTS: [&str; 7] = [
    "package.json",
    "Cargo.toml",
    "go.mod",
    "pyproject.toml",
    "setup.py",
    "pom.xml",
    "composer.json",
];

/// Ignored folders are searched for nested clones only this deep, and only through this many
/// entries each, since they can be huge.
const CLONE_SEARCH_DEPTH: u8 = 2;
const CLONE_SEARCH_WIDTH: usize = 500;

pub(crate) struct WorkingTree {
    root: PathBuf,
    git: Option<Git>,
    listing: Listing,
    /// The text of every symbolic link, which is its content in a snapshot hash.
    link_texts: BTreeMap<String, PathBuf>,
    /// The files that are read from git's index, and not from the disk.
    objects: Objects,
}

impl WorkingTree {
    pub fn open(root: &Path, git: Option<&Git>, options: &Options) -> Result<Self, Error> {
        let tree = Self {
            root: root.to_owned(),
            git: git.cloned(),
            listing: Listing {
                is_partial: git.is_some_and(|git| !git.prefix().is_empty()),
                ..Listing::default()
            },
            link_texts: BTreeMap::new(),
            objects: Objects::default(),
        };
        let mut lister = Lister {
            tree,
            options,
            real_folders: FxHashMap::default(),
        };
        match git {
            Some(git) => lister.add_repository(git, "")?,
            None => lister.walk("", &mut IgnoreRules::default()),
        }
        let mut tree = lister.tree;
        let patterns = tree.plain_text(IGNORE_FILE);
        // The ignore file counts as source even if git ignores it.
        if patterns.is_some() {
            tree.listing.files.push(IGNORE_FILE.to_owned());
        }
        tree.listing
            .exclude(patterns.as_deref(), options.accept_ignore)?;
        Ok(tree)
    }

    /// The hash of every listed file's bytes and every link's text.
    pub fn snapshot_hash(&self) -> String {
        let hash = |file: &str| {
            File::open(self.root.join(file))
                .and_then(Digest::of_reader)
                .unwrap_or_default()
        };
        let files = self
            .listing
            .files
            .par_iter()
            .filter(|file| !self.link_texts.contains_key(*file));
        let files: Vec<_> = files.map(|file| (file.as_str(), hash(file))).collect();
        let links = self.link_texts.iter();
        let links = links.map(|(link, text)| {
            (
                link.as_str(),
                Digest::of(text.as_os_str().as_encoded_bytes()),
            )
        });
        Digest::of_files(files.into_iter().chain(links)).to_string()
    }

    /// Reads a regular file that affects the listing, before the listing exists.
    fn plain_text(&self, file: &str) -> Option<String> {
        let file = self.root.join(file);
        if !fs::symlink_metadata(&file).ok()?.is_file() {
            return None;
        }
        text::decode(read_capped(&file).ok()?)
    }
}

fn read_capped(file: &Path) -> io::Result<Vec<u8>> {
    let mut file = File::open(file)?;
    let size = file.metadata()?.len();
    if size > MAX_FILE_BYTES {
        return Err(too_large());
    }
    let mut bytes = Vec::with_capacity(size as usize + 1);
    file.read_to_end(&mut bytes)?;
    Ok(bytes)
}

impl Tree for WorkingTree {
    fn listing(&self) -> &Listing {
        &self.listing
    }

    fn read(&self, path: &str) -> io::Result<Vec<u8>> {
        if !self.listing.has_file(path) {
            Err(io::ErrorKind::NotFound.into())
        } else if self.objects.has(path) {
            self.objects.read(path)
        } else {
            read_capped(&self.root.join(path))
        }
    }

    fn missing(&self) -> Vec<String> {
        self.objects.missing()
    }

    fn renamed_since(&self, commit: &str) -> Vec<(String, String)> {
        self.git
            .as_ref()
            .map(|git| git.renames(commit, self))
            .unwrap_or_default()
    }
}

struct Lister<'o> {
    tree: WorkingTree,
    options: &'o Options,
    /// For each folder, whether it is reached without passing through a link.
    real_folders: FxHashMap<String, bool>,
}

impl Lister<'_> {
    fn add_repository(&mut self, git: &Git, under: &str) -> Result<(), Error> {
        let store = self.tree.objects.add_store(git);
        for tracked in git.tracked()? {
            let Some(file) = self.tree.listing.checked_name(under, &tracked.path) else {
                continue;
            };
            if tracked.mode == GITLINK {
                match git.submodule(&String::from_utf8_lossy(&tracked.path)) {
                    Some(submodule) => self.add_repository(&submodule, &file)?,
                    None => self.tree.listing.omit(file, Omission::AbsentSubmodule),
                }
            } else if !tracked.is_assumed {
                self.add_known(file);
            } else if git.is_sparse()
                && !self.options.fills_sparse
                && !self.tree.root.join(&file).exists()
            {
                let absent = path::ancestors(&file)
                    .take_while(|dir| !self.tree.root.join(dir).exists())
                    .last();
                self.tree
                    .listing
                    .omit(absent.unwrap_or(&file), Omission::Sparse);
                self.tree.listing.is_partial |= !path::is_media(&file);
                self.tree.listing.hidden.push(file);
            } else if tracked.mode == LINK {
                self.add_known(file);
            } else {
                // The file on disk may hold a private edit that no commit will have, so the index's
                // version is read.
                self.tree
                    .objects
                    .insert(file.clone(), store, &tracked.object);
                self.tree.listing.files.push(file);
            }
        }
        if self.options.tracked_only {
            return Ok(());
        }
        for name in git.untracked()? {
            let folder = name.strip_suffix(b"/");
            match (
                self.tree
                    .listing
                    .checked_name(under, folder.unwrap_or(&name)),
                folder,
            ) {
                (Some(dir), Some(_)) => self.find_repositories(&dir, 0),
                (Some(file), None) => self.add_known(file),
                (None, _) => {}
            }
        }
        for dir in git.ignored_folders()? {
            self.find_repositories(&path::child(under, &dir), CLONE_SEARCH_DEPTH);
        }
        Ok(())
    }

    /// Adds a path that git named, unless a link has since taken the place of one of its folders.
    fn add_known(&mut self, file: String) {
        let dir = path::parent(&file);
        if !self.real_folders.contains_key(dir) {
            let on_disk = self.tree.root.join(dir);
            self.real_folders.insert(
                dir.to_owned(),
                dunce::canonicalize(&on_disk).is_ok_and(|real| real == on_disk),
            );
        }
        if !self.real_folders[dir] {
            return;
        }
        match fs::symlink_metadata(self.tree.root.join(&file)) {
            Ok(found) if found.is_dir() => {}
            Ok(found) => self.add_entry(file, found.file_type(), &mut IgnoreRules::default()),
            Err(error) if error.kind() == io::ErrorKind::NotFound => {}
            Err(_) => self.tree.listing.omit(file, Omission::Unreadable),
        }
    }

    /// Records as left out the clones and worktrees at `dir`, or up to `depth` folders below it.
    fn find_repositories(&mut self, dir: &str, depth: u8) {
        let name = path::name(dir);
        if INSTALLED.contains(&name)
            || CACHES.contains(&name)
            || self.omit_repository(dir)
            || depth == 0
        {
            return;
        }
        for entry in fs::read_dir(self.tree.root.join(dir))
            .into_iter()
            .flatten()
            .flatten()
            .take(CLONE_SEARCH_WIDTH)
        {
            if entry.file_type().is_ok_and(|kind| kind.is_dir())
                && let Some(name) = entry.file_name().to_str()
            {
                self.find_repositories(&path::child(dir, name), depth - 1);
            }
        }
    }

    fn omit_repository(&mut self, dir: &str) -> bool {
        let Ok(marker) = fs::symlink_metadata(self.tree.root.join(dir).join(".git")) else {
            return false;
        };
        let reason = if marker.is_dir() {
            Omission::NestedRepository
        } else {
            Omission::NestedWorktree
        };
        if let Some(dir) = self.tree.listing.checked_name("", dir.as_bytes()) {
            self.tree.listing.omit(dir, reason);
        }
        true
    }

    /// Lists `dir` without git. `ignores` holds the `.gitignore` files of the folders above it.
    fn walk(&mut self, dir: &str, ignores: &mut IgnoreRules) {
        let Ok(entries) = fs::read_dir(self.tree.root.join(dir)) else {
            return self.tree.listing.omit(dir, Omission::Unreadable);
        };
        ignores.push(
            dir,
            &self
                .tree
                .plain_text(&path::child(dir, ".gitignore"))
                .unwrap_or_default(),
        );
        for entry in entries.flatten() {
            let name = entry.file_name();
            let Ok(kind) = entry.file_type() else {
                continue;
            };
            if [".git", ".svn", ".hg"].iter().any(|vcs| name == *vcs) {
                continue;
            }
            let Some(file) = self.tree.listing.checked_name(dir, name.as_encoded_bytes()) else {
                continue;
            };
            if !ignores.is_ignored(&file, kind.is_dir()) {
                self.add_entry(file, kind, ignores);
            } else if kind.is_dir() {
                self.find_repositories(&file, CLONE_SEARCH_DEPTH);
            }
        }
        ignores.pop();
    }

    fn add_entry(&mut self, file: String, kind: fs::FileType, ignores: &mut IgnoreRules) {
        if kind.is_file() {
            self.tree.listing.files.push(file);
        } else if kind.is_symlink() {
            self.add_link(file, ignores);
        } else if !kind.is_dir() {
            self.tree.listing.omit(file, Omission::SpecialFile);
        } else if let Some(reason) = self.folder_omission(&file) {
            self.tree.listing.omit(file, reason);
        } else if !super::is_own_output(&file) {
            self.walk(&file, ignores);
        }
    }

    fn folder_omission(&self, dir: &str) -> Option<Omission> {
        let parent = path::parent(dir);
        let name = path::name(dir);
        let on_disk = |dir: &str, name: &str| self.tree.root.join(dir).join(name).exists();
        let beside_manifest =
            || parent.is_empty() || MANIFESTS.iter().any(|manifest| on_disk(parent, manifest));
        if INSTALLED.contains(&name) || on_disk(dir, "pyvenv.cfg") {
            Some(Omission::ThirdParty)
        } else if CACHES.contains(&name) || (OUTPUTS.contains(&name) && beside_manifest()) {
            Some(Omission::ToolFolder)
        } else {
            let pointer = self.tree.plain_text(&path::child(dir, ".git"))?;
            pointer
                .contains("/worktrees/")
                .then_some(Omission::NestedWorktree)
        }
    }

    fn add_link(&mut self, link: String, ignores: &mut IgnoreRules) {
        let on_disk = self.tree.root.join(&link);
        self.tree
            .link_texts
            .insert(link.clone(), fs::read_link(&on_disk).unwrap_or_default());
        let Ok(real) = dunce::canonicalize(&on_disk) else {
            return self.tree.listing.omit(link, Omission::SymlinkBroken);
        };
        let inside = real
            .strip_prefix(&self.tree.root)
            .ok()
            .and_then(Path::to_str)
            .map(|path| path.replace('\\', "/"));
        let Some(target) = inside.filter(|target| !target.split('/').any(|name| name == ".git"))
        else {
            return self.tree.listing.omit(link, Omission::SymlinkOutside);
        };
        // A link to a folder on the way here would be walked forever.
        let is_passed = |dir: &str| {
            dunce::canonicalize(self.tree.root.join(dir)).is_ok_and(|dir| dir.starts_with(&real))
        };
        if path::ancestors(path::parent(&link)).any(is_passed) {
            return self.tree.listing.omit(link, Omission::SymlinkBroken);
        }
        match fs::metadata(&real) {
            Ok(found) if self.options.follow_symlinks => {
                self.add_entry(link, found.file_type(), ignores)
            }
            _ => {
                self.tree.listing.omit(link.as_str(), Omission::Symlink);
                self.tree.listing.links.insert(link, target);
            }
        }
    }
}
