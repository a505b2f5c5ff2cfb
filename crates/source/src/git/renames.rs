//! Detects renames that are not committed yet. Git sees one only once it is staged, but a plain
//! `mv` must count too.

use rustc_hash::FxHashSet;

use super::{Git, fields};
use crate::{Tree, path, text};

/// Comparing every old file with every new one is quadratic, so a larger change counts as having no
/// renames.
const MAX_PAIRS: usize = 400 * 400;

/// The share of their lines that two files must have in common. It is also git's default.
const MIN_SIMILARITY: f32 = 0.5;

fn lines(text: &str) -> FxHashSet<String> {
    text.lines()
        .map(str::trim)
        .filter(|line| !line.is_empty())
        .map(str::to_owned)
        .collect()
}

fn similarity(old: &FxHashSet<String>, new: &FxHashSet<String>) -> f32 {
    old.intersection(new).count() as f32 / old.len().max(new.len()).max(1) as f32
}

impl Git {
    /// Returns the old and the new path of each file of `commit` that `tree` has under another
    /// name.
    pub fn renames(&self, commit: &str, tree: &dyn Tree) -> Vec<(String, String)> {
        let Ok(listed) = self.run(&["ls-tree", "-r", "-z", "--name-only", commit]) else {
            return Vec::new();
        };
        let committed: FxHashSet<&str> = fields(&listed)
            .filter_map(|name| str::from_utf8(name).ok())
            .collect();
        let listing = tree.listing();
        let added: Vec<&String> = listing
            .files()
            .iter()
            .filter(|file| !committed.contains(file.as_str()))
            .collect();
        if added.is_empty() {
            return Vec::new();
        }
        let is_gone = |file: &&str| {
            !listing.has_file(file)
                && !listing.is_sparse(file)
                && self.dir.join(file).symlink_metadata().is_err()
        };
        let mut gone: Vec<&str> = committed.iter().copied().filter(is_gone).collect();
        if gone.is_empty() || gone.len() * added.len() > MAX_PAIRS {
            return Vec::new();
        }
        gone.sort_unstable();

        let added: Vec<_> = added
            .into_iter()
            .filter_map(|file| Some((file, lines(&tree.read_text(file).ok()?))))
            .collect();
        let mut pairs = Vec::new();
        for old in gone {
            let blob = self.run(&["cat-file", "blob", &format!("{commit}:./{old}")]);
            let Some(old_lines) = blob.ok().and_then(text::decode).map(|text| lines(&text)) else {
                continue;
            };
            for (new, new_lines) in &added {
                let score = similarity(&old_lines, new_lines);
                if score >= MIN_SIMILARITY {
                    pairs.push((score, path::name(old) == path::name(new), old, new.as_str()));
                }
            }
        }

        // The most similar pairs choose first. Among equals, a file that kept its name does.
        pairs.sort_by(
            |(left_score, left_kept_name, ..), (right_score, right_kept_name, ..)| {
                right_score
                    .total_cmp(left_score)
                    .then(right_kept_name.cmp(left_kept_name))
            },
        );
        let mut taken = FxHashSet::default();
        let mut renames = Vec::new();
        for (_, _, old, new) in pairs {
            if !taken.contains(old) && !taken.contains(new) {
                taken.extend([old, new]);
                renames.push((old.to_owned(), new.to_owned()));
            }
        }
        renames
    }
}
