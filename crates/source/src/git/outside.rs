//! Keeps a repository's own config from leading git to a file outside of it.

use std::fs;
use std::path::Path;

use crate::pattern;

/// The settings that name a file which git reads.
pub(super) const FILE_SETTINGS: [&str; 2] = ["core.excludesfile", "core.attributesfile"];

const MAX_INCLUDES: u8 = 3;

pub(super) fn is_inside(file: &Path, top: &Path) -> bool {
    dunce::canonicalize(file).is_ok_and(|real| real.starts_with(top) && real.is_file())
}

fn includes_only_its_own(config: &Path, top: &Path, depth: u8) -> bool {
    let Some(bytes) = config.is_file().then(|| fs::read(config).ok()).flatten() else { return !config.exists() };
    let text = String::from_utf8_lossy(&bytes);
    let Some(first) = pattern!(r"(?i-u)\[include").find(&text) else { return true };
    pattern!(r"(?im)(?:^|\])[ \t]*path[ \t]*=(.*)").captures_iter(&text[first.start()..]).all(|found| {
        // Any other form is one that git expands, or reads in another way than this does.
        let Some(plain) = pattern!(r"^[\w./-]+$").find(found[1].trim().trim_matches('"')) else { return false };
        let file = config.with_file_name(plain.as_str());
        depth < MAX_INCLUDES
            && (!file.exists() || is_inside(&file, top) && includes_only_its_own(&file, top, depth + 1))
    })
}

/// Whether every file that the config includes is in the repository. Git has no switch that turns includes off.
pub(super) fn is_self_contained(top: &Path) -> bool {
    ["config", "config.worktree"].iter().all(|name| includes_only_its_own(&top.join(".git").join(name), top, 0))
}
