//! The rules that find mechanisms.

use std::collections::BTreeMap;

use serde::Deserialize;

use crate::{Globs, MarkKind, Names, Pattern, Selector};

/// `with` and `without` see no more bytes of a call.
const MAX_CALL: usize = 600;
/// The kinds of mechanism that are held from one call until another, or to the end of a block.
const HELD: [&str; 5] = [
    "transaction",
    "lock",
    "row-lock",
    "shared-lock",
    "semaphore",
];
/// The kinds of mechanism that decide when or how often a function runs.
const RUNNING: [&str; 12] = [
    "after-commit",
    "cache",
    "job",
    "memo",
    "observer",
    "poll",
    "rate-limit",
    "retry",
    "schedule",
    "signal",
    "thread",
    "timer",
];

/// Named arguments, or keys of tables, each with the values for which it counts. With no values,
/// any does.
pub type Options = BTreeMap<String, Names>;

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

/// What other code an effect holds for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Extent {
    /// None: it is over when its call returns.
    Call,
    /// The function or block that it is given or stands on.
    Callback,
    /// That, and the code that follows it.
    Held,
}

/// One way in which a kind of mechanism shows. Each of `call`, `base`, `option`, `setting`,
/// `declares`, `lists` and `pattern` finds places.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Probe {
    pub kind: String,
    /// External functions, methods or annotations.
    pub call: Names,
    /// External types, which a class inherits from.
    pub base: Names,
    pub option: Options,
    /// Keys in the YAML `files`. Each table that has one is a place, and is named by its own key.
    pub setting: Names,
    /// Matches the name of a declaration.
    pub declares: Option<Pattern>,
    /// Matches up to the bracket of a list or a table. Each of its items is a place.
    pub lists: Option<Pattern>,
    /// Matches in code, outside comments. Its group `name` is the subject, and the place is its
    /// group `at` if it has one.
    pub pattern: Option<Pattern>,
    /// The only files to look in, which need not be source.
    pub files: Globs,
    /// Must match the code of the place.
    pub with: Option<Pattern>,
    /// Must not match it.
    pub without: Option<Pattern>,
    /// Must match somewhere in the file.
    pub beside: Option<Pattern>,
    /// Whether a `call` counts only where its result decides a branch.
    pub tested: bool,
    /// The mark that each `call` is as well.
    pub effect: Option<MarkKind>,
    /// What a `call` is about, as for a mark.
    pub subject: Selector,
    /// What it does, in place of what its kind says.
    pub does: Option<String>,
    pub per: Per,
}

impl Probe {
    pub(crate) fn finds_nothing(&self) -> bool {
        let names = [&self.call, &self.base, &self.setting];
        let patterns = [&self.declares, &self.lists, &self.pattern];
        self.option.is_empty()
            && names.into_iter().all(Names::is_empty)
            && patterns.into_iter().all(Option::is_none)
    }

    /// Whether the `code` of a place meets `with` and `without`.
    pub fn admits(&self, code: &str) -> bool {
        let matches = |pattern: &Pattern| pattern.0.is_match(code);
        self.with.as_ref().is_none_or(matches) && !self.without.as_ref().is_some_and(matches)
    }

    /// The same for a call, of which only the start is seen, and not the blocks that it is given.
    pub fn admits_call(&self, code: &str) -> bool {
        self.admits(&code[..code.floor_char_boundary(MAX_CALL)])
    }

    pub fn extent(&self) -> Extent {
        if HELD.contains(&self.kind.as_str()) {
            Extent::Held
        } else if RUNNING.contains(&self.kind.as_str()) {
            Extent::Callback
        } else {
            Extent::Call
        }
    }
}

/// A sentence on what a framework does unasked.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Implied {
    pub text: String,
    /// It is told only if the ledger has a mechanism of this kind.
    pub given: Option<String>,
    /// It is left out if the ledger has one of this kind.
    pub unless: Option<String>,
}
