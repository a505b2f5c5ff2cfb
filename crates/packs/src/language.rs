//! The `language` of a pack, which must be a name from the table of languages.

use std::sync::LazyLock;

use coderec_syntax::{Ecosystem, Family, LANGUAGES};
use serde::de::Error;
use serde::{Deserialize, Deserializer};

/// The languages that a pack calls by one name, such as `jvm` for Java and Kotlin.
#[derive(Clone, Copy, Debug)]
pub struct Language(Family);

impl Language {
    pub fn includes(self, family: Family) -> bool {
        self.0.shares_names_with(family)
    }

    pub fn ecosystem(self) -> Option<Ecosystem> {
        self.0.spec().ecosystem
    }
}

impl<'de> Deserialize<'de> for Language {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        static NAMES: LazyLock<Vec<&str>> = LazyLock::new(|| {
            let mut names: Vec<&str> = LANGUAGES.iter().filter_map(|row| row.pack_name).collect();
            names.dedup();
            names
        });
        let name = String::deserialize(deserializer)?;
        match LANGUAGES.iter().find(|row| row.pack_name == Some(&name)) {
            Some(row) => Ok(Self(row.family)),
            None => Err(D::Error::unknown_variant(&name, &NAMES)),
        }
    }
}
