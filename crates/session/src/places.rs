//! Where a CID and the cache go. Neither is ever inside the source root.

use std::env;
use std::path::{Component, Path, PathBuf};

use coderec_source::hash::Digest;

use crate::Error;

/// The folder for a CID in the current directory.
pub const LOCAL_CID: &str = "CID";

/// Linux gives up on a path after this many symbolic links too. The limit ends a cycle of links.
const MAX_LINKS: u8 = 40;

/// A data folder is named after at most this many characters of the root's name.
const MAX_NAME_CHARS: usize = 40;

/// Resolves the links and `..` in `path`. Unlike `canonicalize`, it also works if the last
/// components do not exist yet.
pub fn resolved(path: &Path) -> PathBuf {
    follow(path, MAX_LINKS)
}

fn follow(path: &Path, links_left: u8) -> PathBuf {
    let mut real = PathBuf::new();
    for part in std::path::absolute(path)
        .unwrap_or_else(|_| path.to_owned())
        .components()
    {
        match part {
            Component::ParentDir => {
                real.pop();
            }
            part => real.push(part),
        }
        real = match (dunce::canonicalize(&real), real.read_link()) {
            (Ok(existing), _) => existing,
            // This is a link whose target does not exist yet.
            (_, Ok(target)) if links_left > 0 => {
                follow(&real.with_file_name("").join(target), links_left - 1)
            }
            _ => real,
        };
    }
    real
}

/// Resolves `dir`, and refuses it if a file of a CID written there would land inside `root`.
pub fn outside(dir: &Path, root: &Path) -> Result<PathBuf, Error> {
    let real = resolved(dir);
    if real.starts_with(root) || resolved(&real.join("modules")).starts_with(root) {
        return Err(Error::OutInsideRoot {
            out: dir.to_owned(),
            root: root.to_owned(),
        });
    }
    Ok(real)
}

/// The folder for the CID of `root` in the user's data directory.
pub fn data_folder(root: &Path) -> Option<PathBuf> {
    let name: String = root
        .file_name()
        .unwrap_or_default()
        .to_string_lossy()
        .chars()
        .filter(|c| c.is_alphanumeric() || "._-".contains(*c))
        .take(MAX_NAME_CHARS)
        .collect();
    // The hash of the whole path tells apart repositories that have the same name.
    Some(dirs::data_local_dir()?.join("coderec").join(format!(
        "{name}-{}",
        Digest::of(root.as_os_str().as_encoded_bytes()).short()
    )))
}

/// Returns `CODEREC_CACHE_DIR`, or else a folder in the user's cache directory.
pub fn cache_folder() -> Option<PathBuf> {
    env::var_os("CODEREC_CACHE_DIR")
        .filter(|dir| !dir.is_empty())
        .map(PathBuf::from)
        .or_else(|| Some(dirs::cache_dir()?.join("coderec")))
}

/// Makes an absolute `path` relative to `root`. Returns `None` if it is relative or lies outside.
pub fn inside(path: &str, root: &Path) -> Option<String> {
    let path = Path::new(path);
    if !path.is_absolute() {
        return None;
    }
    let real = resolved(path);
    Some(real.strip_prefix(root).ok()?.to_str()?.replace('\\', "/"))
}
