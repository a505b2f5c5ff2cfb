//! Globs and regular expressions, checked as a pack is read.

use std::cell::Cell;
use std::ops::Deref;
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
pub struct Pattern(pub LazyRegex);

impl Pattern {
    /// Whether it has a group of this name. It is not compiled for that.
    pub(crate) fn has_group(&self, name: &str) -> bool {
        match self.0.compiled.get() {
            Some(regex) => regex.capture_names().any(|group| group == Some(name)),
            None => self.0.source.contains(&format!("<{name}>")),
        }
    }
}

/// A regular expression that is known to be valid, and is compiled when it is first used.
#[derive(Clone, Debug)]
pub struct LazyRegex {
    source: String,
    compiled: OnceLock<Regex>,
}

impl Deref for LazyRegex {
    type Target = Regex;

    fn deref(&self) -> &Regex {
        self.compiled
            .get_or_init(|| compile(&self.source).expect("a test compiles the built-in patterns"))
    }
}

thread_local! {
    /// Whether a built-in pack is being read. Serde gives a field no other way to know that.
    static IS_BUILT_IN: Cell<bool> = const { Cell::new(false) };
}

/// Runs `read` with patterns left uncompiled. The built-in packs have hundreds, of which a command
/// uses few.
pub(crate) fn reading_built_in<T>(read: impl FnOnce() -> T) -> T {
    IS_BUILT_IN.set(true);
    let result = read();
    IS_BUILT_IN.set(false);
    result
}

fn compile(source: &str) -> Result<Regex, regex::Error> {
    RegexBuilder::new(source).multi_line(true).build()
}

/// Words of ASCII keep both the compiling and the search fast.
fn with_ascii_classes(source: &str) -> String {
    source
        .replace(r"\b", r"(?-u:\b)")
        .replace(r"\w", "[[:word:]]")
        .replace(r"\d", "[0-9]")
}

impl TryFrom<String> for Pattern {
    type Error = String;

    fn try_from(source: String) -> Result<Self, String> {
        if IS_BUILT_IN.get() {
            let source = with_ascii_classes(&source);
            let compiled = OnceLock::new();
            // Tests check each pattern as it is read.
            #[cfg(test)]
            compile(&source).map_err(|error| error.to_string())?;
            return Ok(Self(LazyRegex { source, compiled }));
        }
        match compile(&source) {
            Ok(regex) => {
                let compiled = regex.into();
                Ok(Self(LazyRegex { source, compiled }))
            }
            Err(error) => {
                let message = error.to_string();
                let cause = message.rsplit("error: ").next().unwrap_or_default();
                Err(format!("not a regular expression: {cause}"))
            }
        }
    }
}
