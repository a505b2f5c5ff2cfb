//! Names this build by a hash of the workspace's code.
//!
//! A cache must not outlive a change to the code that filled it, and `verify` compares a CID's
//! wording only with that of the build that wrote it.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::{fs, io};

fn entries(dir: &Path) -> io::Result<Vec<PathBuf>> {
    let mut entries = fs::read_dir(dir)?
        .map(|entry| Ok(entry?.path()))
        .collect::<io::Result<Vec<_>>>()?;
    entries.sort();
    Ok(entries)
}

fn hash(path: &Path, hasher: &mut DefaultHasher) -> io::Result<()> {
    if path.is_dir() {
        return entries(path)?
            .iter()
            .try_for_each(|entry| hash(entry, hasher));
    }
    fs::read(path).map(|bytes| bytes.hash(hasher))
}

fn main() -> io::Result<()> {
    let mut hasher = DefaultHasher::new();
    // Outside the workspace, the version alone names the build.
    let lock_file = Path::new("../../Cargo.lock");
    if lock_file.exists() {
        let sources = entries(Path::new(".."))?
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
