//! Finds the file that the name of a program stands for.

use std::env;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

/// The executable that `name` stands for: relative to `dir` if it is a path, and otherwise on the
/// `PATH`.
///
/// On Windows this tries the extensions in `PATHEXT`, as a shell does. `Command` itself tries only
/// `.exe`, and so misses `npm.cmd` and `gradlew.bat`.
pub fn find(name: impl AsRef<OsStr>, dir: &Path) -> Option<PathBuf> {
    find_on(name.as_ref(), dir, &env::var_os("PATH").unwrap_or_default())
}

fn find_on(name: &OsStr, dir: &Path, search_path: &OsStr) -> Option<PathBuf> {
    // A relative entry could lead into the repository that is being read, whose programs are not
    // trusted.
    let folders = env::split_paths(search_path).filter(|folder| folder.is_absolute());
    let search_path = env::join_paths(folders)
        .ok()
        .filter(|joined| !joined.is_empty());
    which::which_in(name, search_path, dir).ok()
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    /// Installs `npm` as Node.js does: a shell script, with a batch file beside it. Returns the one
    /// that runs here.
    fn install_npm(dir: &Path) -> PathBuf {
        fs::create_dir_all(dir).unwrap();
        fs::write(dir.join("npm"), "#!/bin/sh\n").unwrap();
        fs::write(dir.join("npm.cmd"), "@echo off\r\n").unwrap();
        #[cfg(unix)]
        fs::set_permissions(
            dir.join("npm"),
            std::os::unix::fs::PermissionsExt::from_mode(0o755),
        )
        .unwrap();
        dir.join(if cfg!(windows) { "npm.cmd" } else { "npm" })
    }

    #[test]
    fn a_name_is_found_on_the_path_and_a_path_in_the_folder() {
        let scratch = tempfile::tempdir().unwrap();
        let bin = scratch.path().join("bin");
        let npm = install_npm(&bin);
        assert_eq!(
            find_on("npm".as_ref(), Path::new("."), bin.as_ref()),
            Some(npm.clone())
        );
        assert_eq!(
            find_on("./bin/npm".as_ref(), scratch.path(), "".as_ref()),
            Some(npm)
        );
    }

    #[test]
    fn a_name_is_never_found_in_the_folder() {
        let scratch = tempfile::tempdir().unwrap();
        install_npm(scratch.path());
        assert_eq!(find_on("npm".as_ref(), scratch.path(), ".".as_ref()), None);
        assert_eq!(find_on("npm".as_ref(), scratch.path(), "".as_ref()), None);
    }
}
