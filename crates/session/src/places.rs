//! Where a CID and the cache go. Neither is ever inside the source root.

use std::env;
use std::path::{Component, Path, PathBuf};

use coderec_source::hash::Digest;

use crate::Error;

/// The folder for a CID in the current directory.
pub const LOCAL_CID: &str = "CID";

/// Where `path` leads, through links and `..`, even if its last parts do not exist yet.
pub fn resolved(path: &Path) -> PathBuf {
    follow(path, 40)
}

fn follow(path: &Path, links: u8) -> PathBuf {
    let mut real = PathBuf::new();
    for part in std::path::absolute(path)
        .unwrap_or_else(|_| path.to_owned())
        .components()
    {
        match part {
            Component::ParentDir => _ = real.pop(),
            part => real.push(part),
        }
        real = match (dunce::canonicalize(&real), real.read_link()) {
            (Ok(existing), _) => existing,
            // A link to what does not exist yet.
            (_, Ok(target)) if links > 0 => {
                follow(&real.with_file_name("").join(target), links - 1)
            }
            _ => real,
        };
    }
    real
}

/// `dir` as a real path, unless a file of a CID in it would land inside `root`.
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
        .take(40)
        .collect();
    Some(dirs::data_local_dir()?.join("coderec").join(format!(
        "{name}-{}",
        Digest::of(root.as_os_str().as_encoded_bytes()).short()
    )))
}

pub fn cache_folder() -> Option<PathBuf> {
    env::var_os("CODEREC_CACHE_DIR")
        .filter(|dir| !dir.is_empty())
        .map(PathBuf::from)
        .or_else(|| Some(dirs::cache_dir()?.join("coderec")))
}

/// An absolute path as seen from `root`, if it lies inside.
pub fn inside(path: &str, root: &Path) -> Option<String> {
    let real = resolved(Some(Path::new(path)).filter(|it| it.is_absolute())?);
    Some(real.strip_prefix(root).ok()?.to_str()?.replace('\\', "/"))
}
