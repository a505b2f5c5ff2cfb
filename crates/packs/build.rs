//! Lists the built-in packs, so that adding one takes only its file.

use std::path::Path;
use std::{env, fs, io};

const FOLDER: &str = "src/built_in";

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed={FOLDER}");
    let mut names = Vec::new();
    for entry in fs::read_dir(FOLDER)? {
        let file = entry?.file_name().to_string_lossy().into_owned();
        names.extend(file.strip_suffix(".toml").map(str::to_owned));
    }
    names.sort();
    let out = env::var_os("OUT_DIR").expect("cargo sets OUT_DIR for a build script");
    let list = format!("built_in!{names:?}\n");
    fs::write(Path::new(&out).join("built_in.rs"), list)
}
