//! What is true of every mechanism of one kind.

use std::collections::BTreeMap;
use std::sync::{LazyLock, OnceLock};

use coderec_source::pattern::{Regex, compile};
use serde::Deserialize;

use crate::mechanisms::{Category, Guarantee, Tag};

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Kind {
    #[serde(skip)]
    pub name: String,
    pub category: Category,
    pub noun: String,
    pub does: String,
    #[serde(default)]
    pub tags: Vec<Tag>,
    #[serde(default)]
    pub guarantees: Vec<Guarantee>,
    /// From 1 to 5: how easily it is lost, and how much that hurts.
    pub risk: u32,
    /// Matches a comment or a commit that speaks of such a mechanism.
    topic: String,
    /// A filter or a decorator whose name this matches is of this kind.
    named: Option<String>,
    /// If its purpose does not follow from what it does: the question that would settle it.
    pub settle: Option<String>,
    /// Whether its arguments name no code of the repository.
    #[serde(default)]
    pub is_inline: bool,
    /// Whether each use of its definition registers it.
    #[serde(default)]
    pub is_registered: bool,
    #[serde(skip)]
    compiled: [OnceLock<Regex>; 2],
}

static KINDS: LazyLock<BTreeMap<String, Kind>> = LazyLock::new(|| {
    let mut all: BTreeMap<String, Kind> =
        toml::from_str(include_str!("kinds.toml")).expect("the kinds are valid");
    for (name, kind) in all.iter_mut() {
        kind.name = name.clone();
    }
    all
});

/// The order in which a name is tried: `csrf_exempt` is an exemption, and `SessionAuth` a check of
/// access.
const NAMED: [&str; 8] = [
    "exemption",
    "csrf",
    "rate-limit",
    "headers",
    "method-check",
    "error-handler",
    "access",
    "session",
];

impl Kind {
    pub fn find(name: &str) -> Option<&'static Self> {
        KINDS.get(name)
    }

    /// For a name in this crate's own code.
    pub fn of(name: &str) -> &'static Self {
        &KINDS[name]
    }

    pub fn names() -> impl Iterator<Item = &'static str> {
        KINDS.keys().map(String::as_str)
    }

    pub fn is_topic_of(&self, text: &str) -> bool {
        self.compiled[0]
            .get_or_init(|| compile(&format!("(?i-u){}", self.topic)))
            .is_match(text)
    }

    pub fn names_code(&self) -> bool {
        self.category.is_handler() && !self.is_inline
    }

    /// The narrower kind that `name` shows a filter to be.
    pub fn refined(&'static self, name: &str) -> &'static Self {
        let fits = |kind: &&Self| {
            let form = || {
                compile(&format!(
                    "(?i-u){}",
                    kind.named.as_deref().unwrap_or_default()
                ))
            };
            kind.compiled[1].get_or_init(form).is_match(name)
        };
        let is_wide = ["filter", "decorator"].contains(&self.name.as_str());
        NAMED
            .into_iter()
            .filter(|_| is_wide)
            .map(Self::of)
            .find(fits)
            .unwrap_or(self)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_kind_has_a_purpose_or_a_question_and_its_patterns_compile() {
        for kind in KINDS.values() {
            assert!(
                kind.settle.is_some() == kind.tags.is_empty() || kind.name == "model-callback",
                "{}",
                kind.name
            );
            assert!(!kind.is_topic_of(""), "{}", kind.name);
            assert_eq!(
                kind.named.is_some(),
                NAMED.contains(&kind.name.as_str()),
                "{}",
                kind.name
            );
        }
    }

    #[test]
    fn a_filter_is_told_by_its_name() {
        let kinds = [
            "csrf_exempt",
            "VerifyCsrfToken",
            "requireLogin",
            "set_author",
            "gzip",
        ];
        assert_eq!(
            kinds.map(|it| Kind::of("filter").refined(it).name.as_str()),
            ["exemption", "csrf", "access", "filter", "filter"]
        );
    }
}
