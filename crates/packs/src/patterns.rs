//! Globs and regular expressions, checked as a pack is read.

use std::sync::OnceLock;

use globset::{Glob, GlobBuilder, GlobSet, GlobSetBuilder};
use regex::{Regex, RegexBuilder};
use serde::Deserialize;

use crate::names::Strings;

/// Paths, in which `*` stays within a folder and `**` does not.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(try_from = "Strings")]
pub struct Globs {
    globs: Vec<Glob>,
    set: OnceLock<GlobSet>,
}

impl TryFrom<Strings> for Globs {
    type Error = String;

    fn try_from(written: Strings) -> Result<Self, String> {
        let build = |glob: &String| {
            GlobBuilder::new(glob)
                .literal_separator(true)
                .empty_alternates(true)
                .build()
        };
        let globs = written
            .into_list()
            .iter()
            .map(build)
            .collect::<Result<_, _>>();
        Ok(Self {
            globs: globs.map_err(|error| error.to_string())?,
            set: OnceLock::new(),
        })
    }
}

impl Globs {
    pub fn of(glob: &str) -> Option<Self> {
        Self::try_from(Strings::One(glob.to_owned())).ok()
    }

    pub fn is_empty(&self) -> bool {
        self.globs.is_empty()
    }

    pub fn has(&self, path: &str) -> bool {
        let build = || {
            let mut set = GlobSetBuilder::new();
            for glob in self.globs.iter() {
                let _ = set.add(glob.clone());
            }
            set.build().unwrap_or_default()
        };
        !self.is_empty() && self.set.get_or_init(build).is_match(path)
    }
}

/// A regular expression, in which `^` and `$` are the ends of a line.
#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "String")]
pub struct Pattern(pub Regex);

impl TryFrom<String> for Pattern {
    type Error = String;

    fn try_from(written: String) -> Result<Self, String> {
        RegexBuilder::new(&written)
            .multi_line(true)
            .build()
            .map(Self)
            .map_err(|error| {
                let told = error.to_string();
                format!(
                    "not a regular expression: {}",
                    told.rsplit("error: ").next().unwrap_or_default()
                )
            })
    }
}
