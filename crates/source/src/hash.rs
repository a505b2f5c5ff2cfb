//! SHA-256 in the forms that a CID uses.

use std::fmt;
use std::io::{self, Read};

use sha2::{Digest as _, Sha256};

/// A SHA-256 value. It displays as 64 hex digits.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Digest([u8; 32]);

impl Digest {
    pub fn of(bytes: impl AsRef<[u8]>) -> Self {
        Self(Sha256::digest(bytes).into())
    }

    /// Hashes a stream without holding it in memory.
    pub fn of_reader(mut reader: impl Read) -> io::Result<Self> {
        let mut hasher = Sha256::new();
        io::copy(&mut reader, &mut hasher)?;
        Ok(Self(hasher.finalize().into()))
    }

    /// Hashes the lines `<path>\t<digest>\n`, sorted by the bytes of the path.
    pub fn of_files<'a>(files: impl IntoIterator<Item = (&'a str, Digest)>) -> Self {
        let mut files: Vec<_> = files.into_iter().collect();
        files.sort_unstable_by_key(|(path, _)| *path);
        files.dedup();
        let mut hasher = Sha256::new();
        for (path, digest) in files {
            hasher.update(format!("{path}\t{digest}\n"));
        }
        Self(hasher.finalize().into())
    }

    /// The first 16 hex digits.
    pub fn short(self) -> String {
        let mut hex = self.to_string();
        hex.truncate(16);
        hex
    }
}

impl fmt::Display for Digest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0
            .as_chunks()
            .0
            .iter()
            .try_for_each(|half| write!(f, "{:032x}", u128::from_be_bytes(*half)))
    }
}

/// The id of the module at `path`, where the root is `.`.
pub fn module_id(path: &str) -> String {
    format!("mod_{}", Digest::of(path).short())
}

/// Parses the id of a finding, a decision or a claim, such as `H-1a2b3c4d`, and returns the capital
/// letters that say which kind it is. Returns `None` if `id` does not have that form.
pub fn id_prefix(id: &str) -> Option<&str> {
    let found = crate::pattern!(r"^([A-Z]{1,3})-[0-9a-f]{8}$").captures(id)?;
    Some(found.get(1)?.as_str())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ids_and_file_lists_follow_their_recipes() {
        assert_eq!(module_id("."), "mod_cdb4ee2aea69cc6a");
        let a = Digest::of("1");
        let b = Digest::of("2");
        let expected = Digest::of(format!("a.b\t{a}\na/b\t{b}\n"));
        assert_eq!(Digest::of_files([("a/b", b), ("a.b", a)]), expected);
    }
}
