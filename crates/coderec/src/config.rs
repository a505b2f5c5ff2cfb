//! Finds and reads the config file.

use std::fs;
use std::path::Path;

use coderec_packs::{CONFIG_FILE, Config};
use coderec_source::hash::Digest;
use coderec_source::{Tree, text};

use crate::Error;

fn read(file: &Path) -> std::io::Result<String> {
    text::decode(fs::read(file)?).ok_or_else(|| std::io::Error::other("a binary file"))
}

/// The file that is `given`, or else the one at the root of `tree`. With the first comes the digest of all that was read.
pub fn load(given: Option<&Path>, tree: &dyn Tree) -> Result<(Config, Option<Digest>), Error> {
    let unreadable = |file: &Path, cause| Error::NoConfig { file: file.to_owned(), cause };
    let Some(file) = given else {
        let text = tree.listing().has_file(CONFIG_FILE).then(|| tree.read_text(CONFIG_FILE)).transpose();
        let text = text.map_err(|cause| unreadable(Path::new(CONFIG_FILE), cause))?.unwrap_or_default();
        return Ok((Config::parse(CONFIG_FILE, &text, |name| tree.read_text(name))?, None));
    };
    let text = read(file).map_err(|cause| unreadable(file, cause))?;
    let config = Config::parse(&file.to_string_lossy(), &text, |name| read(&file.with_file_name("").join(name)))?;
    let named = config.files.iter().filter_map(|name| read(&file.with_file_name("").join(name)).ok());
    let digest = Digest::of(named.fold(text, |all, next| all + &next));
    Ok((config, Some(digest)))
}
