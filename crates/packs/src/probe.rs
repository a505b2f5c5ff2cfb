//! The rules that find mechanisms.

use serde::Deserialize;

use crate::{Globs, Names, Pattern};

/// Which of the places that a probe finds share a row of the ledger.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Per {
    #[default]
    Site,
    /// Those in one function or class.
    Holder,
    File,
    /// Those that name the same thing.
    Subject,
    All,
}

/// One way in which a kind of mechanism shows. Each of `call`, `base`, `declares`, `lists` and
/// `pattern` finds places.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Probe {
    pub kind: String,
    /// Outside functions, methods or annotations.
    pub call: Names,
    /// Outside types, which a class inherits from.
    pub base: Names,
    /// Matches the name of a declaration.
    pub declares: Option<Pattern>,
    /// Matches up to the bracket of a list or a table. Each of its items is a place.
    pub lists: Option<Pattern>,
    /// Matches in code, outside comments. Its group `name` is the subject, and the place is its
    /// group `at` if it has one.
    pub pattern: Option<Pattern>,
    /// The only files to look in, which need not be source.
    pub files: Globs,
    /// Must match the code of the place, and must not.
    pub with: Option<Pattern>,
    pub without: Option<Pattern>,
    /// Must match somewhere in the file.
    pub beside: Option<Pattern>,
    /// What it does, in place of what its kind says.
    pub does: Option<String>,
    pub per: Per,
}

impl Probe {
    pub(crate) fn finds_nothing(&self) -> bool {
        self.call.is_empty()
            && self.base.is_empty()
            && [&self.declares, &self.lists, &self.pattern]
                .iter()
                .all(|it| it.is_none())
    }
}
