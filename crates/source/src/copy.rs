//! Makes a scratch copy of the source, in which the project's own commands can run.

use std::path::Path;
use std::{fs, io};

use crate::Source;

impl Source {
    /// Copies the root into the empty folder `to`.
    ///
    /// Ignored files are copied too, since installed dependencies are among them. `.git`, build
    /// caches and links to folders outside the root are left behind.
    pub fn copy_to(&self, to: &Path) -> io::Result<()> {
        let mut waiting = vec![self.root().to_owned()];
        while let Some(dir) = waiting.pop() {
            for entry in fs::read_dir(&dir)? {
                let (kind, from) =
                    entry.and_then(|entry| Ok((entry.file_type()?, entry.path())))?;
                let copy = to.join(from.strip_prefix(self.root()).map_err(io::Error::other)?);
                // Some tools tag a virtual environment as a cache, but the commands need it.
                let is_cache =
                    from.join("CACHEDIR.TAG").is_file() && !from.join("pyvenv.cfg").is_file();
                if from.ends_with(".git") || kind.is_dir() && is_cache {
                    continue;
                }
                if kind.is_dir() {
                    fs::create_dir(&copy)?;
                    waiting.push(from);
                } else if kind.is_file() {
                    fs::copy(&from, &copy)?;
                } else if let Ok(target) = dunce::canonicalize(&from) {
                    // A link to a folder outside could lead back into the root, so it is dropped. A
                    // link to a file outside is kept, since that is how a virtual environment finds
                    // its interpreter.
                    match target.strip_prefix(self.root()) {
                        Ok(inside) if kind.is_symlink() => link(&to.join(inside), &copy)?,
                        Err(_) if target.is_file() => link(&target, &copy)?,
                        _ => {}
                    }
                }
            }
        }
        Ok(())
    }
}

#[cfg(unix)]
fn link(target: &Path, at: &Path) -> io::Result<()> {
    std::os::unix::fs::symlink(target, at)
}

/// Creating a link needs a special privilege on Windows, so links are left out.
#[cfg(not(unix))]
fn link(_: &Path, _: &Path) -> io::Result<()> {
    Ok(())
}
