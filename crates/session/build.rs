//! Identifies this build by a hash of the workspace's code.
//!
//! A cache must not outlive a change to the code that filled it, and `verify` compares a CID's
//! wording only with that of the build that wrote it.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::{fs, io};

fn sorted_entries(dir: &Path) -> io::Result<Vec<PathBuf>> {
    let mut paths = fs::read_dir(dir)?
        .map(|entry| Ok(entry?.path()))
        .collect::<io::Result<Vec<_>>>()?;
    paths.sort();
    Ok(paths)
}

fn hash(path: &Path, hasher: &mut DefaultHasher) -> io::Result<()> {
    if path.is_dir() {
        for entry in sorted_entries(path)? {
            hash(&entry, hasher)?;
        }
    } else {
        fs::read(path)?.hash(hasher);
    }
    Ok(())
}

fn main() -> io::Result<()> {
    let mut hasher = DefaultHasher::new();
    // A packaged crate has no workspace around it, so its version alone identifies the build.
    let lock_file = Path::new("../../Cargo.lock");
    if lock_file.exists() {
        let sources = sorted_entries(Path::new(".."))?
            .into_iter()
            .map(|package| package.join("src"));
        for input in sources
            .chain([lock_file.to_owned()])
            .filter(|input| input.exists())
        {
            println!("cargo::rerun-if-changed={}", input.display());
            hash(&input, &mut hasher)?;
        }
    }
    println!(
        "cargo::rustc-env=CODEREC_BUILD={}+{:016x}",
        env!("CARGO_PKG_VERSION"),
        hasher.finish()
    );
    Ok(())
}
