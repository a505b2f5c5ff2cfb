//! The release archive: the program, its manual, its completions and its licences.

use std::env::consts::{ARCH, OS};
use std::fs;
use std::path::Path;
use std::process::Command;

use sha2::{Digest, Sha256};

use crate::{Result, build, output, workspace};

const FILES: [&str; 3] = ["README.md", "LICENSE-MIT", "LICENSE-APACHE"];
const FOLDERS: [&str; 2] = ["docs", "skills"];
const COMPLETIONS: [(&str, &str); 4] = [
    ("bash", "coderec.bash"),
    ("zsh", "_coderec"),
    ("fish", "coderec.fish"),
    ("powershell", "_coderec.ps1"),
];

fn copy_folder(from: &Path, to: &Path) -> Result<()> {
    fs::create_dir_all(to)?;
    for entry in fs::read_dir(from)? {
        let entry = entry?;
        let target = to.join(entry.file_name());
        if entry.file_type()?.is_dir() {
            copy_folder(&entry.path(), &target)?;
        } else {
            fs::copy(entry.path(), target)?;
        }
    }
    Ok(())
}

pub fn run() -> Result<()> {
    let program = build()?;
    let staging = tempfile::tempdir()?;
    let name = format!("coderec-{}-{ARCH}-{OS}", env!("CARGO_PKG_VERSION"));
    let dir = staging.path().join(&name);
    fs::create_dir_all(dir.join("completions"))?;
    fs::copy(
        &program,
        dir.join(program.file_name().ok_or("the program has no name")?),
    )?;
    for file in FILES {
        fs::copy(workspace().join(file), dir.join(file))?;
    }
    fs::copy(
        workspace().join("crates/report/src/html/vendor/LICENSES.txt"),
        dir.join("LICENSES-OF-THE-PAGE.txt"),
    )?;
    for folder in FOLDERS {
        copy_folder(&workspace().join(folder), &dir.join(folder))?;
    }
    fs::write(
        dir.join("coderec.1"),
        output(Command::new(&program).arg("man"))?,
    )?;
    for (shell, file) in COMPLETIONS {
        fs::write(
            dir.join("completions").join(file),
            output(Command::new(&program).args(["completions", shell]))?,
        )?;
    }

    // The archive is named without its folder: some builds of tar take `C:` for a host.
    let archive = format!("{name}.tar.gz");
    let out = workspace().join("target/dist");
    output(
        Command::new("tar")
            .args(["-czf", &archive, &name])
            .current_dir(staging.path()),
    )?;
    let bytes = fs::read(staging.path().join(&archive))?;
    fs::create_dir_all(&out)?;
    fs::write(
        out.join(format!("{archive}.sha256")),
        format!("{:x}  {archive}\n", Sha256::digest(&bytes)),
    )?;
    fs::write(out.join(&archive), bytes)?;
    println!("{}", out.join(archive).display());
    Ok(())
}
