//! Removes from a listing what is never analysed: coderec's own output, installed code, and what
//! `.coderecignore` names.

use ignore::gitignore::GitignoreBuilder;
use rustc_hash::FxHashMap;

use super::{Listing, Omission};
use crate::{Error, Language, path};

pub(super) const IGNORE_FILE: &str = ".coderecignore";

/// More files than this would take more memory than a machine is likely to have.
const MAX_FILES: usize = 500_000;

/// A folder that holds all of these is a CID.
pub(crate) const CID_MARKERS: [&str; 3] = ["cid.json", "system_map.md", "verification_status.md"];

/// Folders that only a package manager fills.
pub(super) const INSTALLED: [&str; 5] = [
    "node_modules",
    "bower_components",
    "site-packages",
    ".yarn",
    ".pnpm-store",
];

/// Whether `file` lies in a folder that belongs to coderec. In a monorepo, each project may have
/// its own.
pub(crate) fn is_own_output(file: &str) -> bool {
    // The first test is only a shortcut, since this runs for every file.
    file.contains(".code")
        && file
            .split('/')
            .any(|name| name == ".codemap" || name == ".coderec")
}

impl Listing {
    /// Applies every exclusion. `patterns` is the text of `.coderecignore`.
    pub(super) fn exclude(&mut self, patterns: Option<&str>, accept: bool) -> Result<(), Error> {
        self.files.retain(|file| !is_own_output(file));
        self.sort();
        let folders: FxHashMap<String, Omission> = self
            .files
            .iter()
            .filter_map(|file| self.foreign_folder(file))
            .collect();
        let foreign = |file: &String| path::ancestors(file).any(|dir| folders.contains_key(dir));
        if !folders.is_empty() {
            self.hidden
                .extend(self.files.extract_if(.., |file| foreign(file)));
            self.left_out.retain(|left| !foreign(&left.path));
        }
        for (folder, reason) in folders {
            self.omit(folder, reason);
        }
        if let Some(patterns) = patterns {
            self.apply_patterns(patterns, accept)?;
        }
        if self.files.len() > MAX_FILES {
            return Err(Error::TooManyFiles {
                found: self.files.len(),
                most: MAX_FILES,
            });
        }
        self.sort();
        Ok(())
    }

    /// Returns a folder that `file` shows to hold something other than the project's own source,
    /// with the reason.
    fn foreign_folder(&self, file: &str) -> Option<(String, Omission)> {
        let dir = path::parent(file);
        if let Some(installed) = path::ancestors(dir)
            .filter(|dir| INSTALLED.contains(&path::name(dir)))
            .last()
        {
            return Some((installed.to_owned(), Omission::ThirdParty));
        }
        let (folder, reason) = match path::name(file) {
            "modules.txt" | "autoload.php" if path::name(dir) == "vendor" => {
                (dir, Omission::ThirdParty)
            }
            ".cargo-checksum.json" | "pyvenv.cfg" => (dir, Omission::ThirdParty),
            "cid.json"
                if CID_MARKERS
                    .iter()
                    .all(|name| self.has_file(&path::child(dir, name))) =>
            {
                (dir, Omission::CidCopy)
            }
            _ => return None,
        };
        (!folder.is_empty()).then(|| (folder.to_owned(), reason))
    }

    fn apply_patterns(&mut self, patterns: &str, accept: bool) -> Result<(), Error> {
        let bad = |line, error: ignore::Error| Error::BadIgnore {
            line,
            message: error.to_string(),
        };
        let mut builder = GitignoreBuilder::new("");
        for (index, pattern) in patterns.lines().enumerate() {
            builder
                .add_line(None, pattern)
                .map_err(|error| bad(index + 1, error))?;
        }
        let matcher = builder.build().map_err(|error| bad(1, error))?;
        let is_ignored = |file: &str, is_dir| {
            matcher
                .matched_path_or_any_parents(file, is_dir)
                .is_ignore()
        };
        let sources = |files: &[String]| {
            files
                .iter()
                .filter(|file| Language::is_source(file))
                .count()
        };
        let total = sources(&self.files);
        let ignored: Vec<String> = self
            .files
            .extract_if(.., |file| file != IGNORE_FILE && is_ignored(file, false))
            .collect();
        let removed = sources(&ignored);
        if removed * 2 > total && !accept {
            return Err(Error::IgnoresTooMuch { removed, total });
        }
        self.left_out.retain(|left| !is_ignored(&left.path, true));
        self.ignored = ignored.len();
        self.hidden.extend(ignored);
        Ok(())
    }
}
