//! What a pack says about the files and symbols that queries and the codemap show.

use serde::Deserialize;

use crate::{EntryKind, Names};

/// The tags of the codemap that an import can earn.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum ImportTag {
    Auth,
    Cache,
    Cli,
    Concurrency,
    Crypto,
    Db,
    Events,
    ExternalApi,
    Ui,
}

impl ImportTag {
    pub fn name(self) -> &'static str {
        match self {
            Self::Auth => "auth",
            Self::Cache => "cache",
            Self::Cli => "cli",
            Self::Concurrency => "concurrency",
            Self::Crypto => "crypto",
            Self::Db => "db",
            Self::Events => "events",
            Self::ExternalApi => "external-api",
            Self::Ui => "ui",
        }
    }
}

/// The imports that earn a file a tag.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct TagRule {
    pub tag: ImportTag,
    /// Each of these, and every module below it.
    #[serde(default)]
    pub packages: Names,
    /// Each of these, and nothing below it.
    #[serde(default)]
    pub modules: Names,
    /// Any module that has one of these among the words of its name, in any letter case.
    #[serde(default)]
    pub words: Names,
}

impl TagRule {
    pub fn has_word_of(&self, module: &str) -> bool {
        !self.words.is_empty()
            && module.split(['.', '/', '@', '-']).any(|word| {
                let mut known = self.words.iter();
                known.any(|known| known.eq_ignore_ascii_case(word))
            })
    }
}

/// Calls whose closure is a test, a listener or the like.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ClosureRule {
    pub kind: EntryKind,
    /// The last one or two names of the callee, as they are written.
    pub call: Names,
}

/// Calls whose arguments name methods by symbols, as `before_action :sign_in` does.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct CallbackRule {
    /// The last name of the callee.
    pub call: Names,
    /// Or how that name starts.
    pub prefix: Names,
    /// The named arguments whose symbols are something else.
    pub except: Names,
}

impl CallbackRule {
    pub fn applies_to(&self, callee: &str) -> bool {
        self.call.has(callee) || self.prefix.iter().any(|prefix| callee.starts_with(prefix))
    }
}
