//! A scratch copy of the source, in which its own commands can run.

use std::path::Path;
use std::{fs, io};

use crate::Source;

impl Source {
    /// Copies the root into the empty folder `to`. What git ignores comes along, since installed
    /// dependencies are among it. Left behind are `.git`, build caches, and links to folders
    /// outside the root.
    pub fn copy_to(&self, to: &Path) -> io::Result<()> {
        let mut waiting = vec![self.root().to_owned()];
        while let Some(dir) = waiting.pop() {
            for entry in fs::read_dir(&dir)? {
                let (kind, from) = entry.and_then(|it| Ok((it.file_type()?, it.path())))?;
                let copy = to.join(from.strip_prefix(self.root()).map_err(io::Error::other)?);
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
                } else if let Ok(target) = dunce::canonicalize(&from).map(|it| {
                    it.strip_prefix(self.root())
                        .map(|inside| to.join(inside))
                        .map_err(|_| it.clone())
                }) {
                    // A link to a folder outside could lead back into the root. One to a file is
                    // how an interpreter is found.
                    match target {
                        Ok(inside) if kind.is_symlink() => link(&inside, &copy)?,
                        Err(outside) if outside.is_file() => link(&outside, &copy)?,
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

/// Making a link takes a privilege there.
#[cfg(not(unix))]
fn link(_: &Path, _: &Path) -> io::Result<()> {
    Ok(())
}
