//! Lists the rules, so that adding one takes only its file and its `mod` line.
//!
//! The `mod` lines cannot go in a macro that also builds the list, because rustfmt does not follow
//! modules that a macro declares.

use std::path::Path;
use std::{env, fs, io};

/// Adds the path of each `RULE` under `folder`, which holds the module `module`.
fn collect(folder: &Path, module: &str, rules: &mut Vec<String>) -> io::Result<()> {
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        let name = path.file_stem().unwrap_or_default().to_string_lossy();
        let inner = match name.as_ref() {
            "mod" => module.to_owned(),
            _ => format!("{module}::{name}"),
        };
        if path.is_dir() {
            collect(&path, &inner, rules)?;
        } else if path.extension().is_some_and(|extension| extension == "rs")
            && fs::read_to_string(&path)?.contains("const RULE: Rule")
        {
            rules.push(format!("{inner}::RULE"));
        }
    }
    Ok(())
}

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=src");
    let mut rules = Vec::new();
    collect(Path::new("src"), "crate", &mut rules)?;
    rules.sort();
    let out = env::var_os("OUT_DIR").expect("cargo sets OUT_DIR for a build script");
    let list = format!("&[\n{}\n]\n", rules.join(",\n"));
    fs::write(Path::new(&out).join("rules.rs"), list)
}
