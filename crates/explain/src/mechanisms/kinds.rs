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
    compiled_topic: OnceLock<Regex>,
    #[serde(skip)]
    compiled_named: OnceLock<Regex>,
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
        let topic = self.compiled_topic.get_or_init(|| in_any_case(&self.topic));
        topic.is_match(text)
    }

    /// Whether the arguments of a mechanism of this kind name the code that it runs.
    pub fn names_code(&self) -> bool {
        self.category.is_handler() && !self.is_inline
    }

    /// Whether a name may show a mechanism of this kind to be of a narrower one.
    pub fn is_wide(&self) -> bool {
        matches!(self.name.as_str(), "filter" | "decorator")
    }

    /// The narrower kind that `name` shows a filter to be.
    pub fn refined(&'static self, name: &str) -> &'static Self {
        if !self.is_wide() {
            return self;
        }
        let fits = |kind: &&Self| {
            let form = kind.named.as_deref().unwrap_or_default();
            kind.compiled_named
                .get_or_init(|| in_any_case(form))
                .is_match(name)
        };
        NAMED.into_iter().map(Self::of).find(fits).unwrap_or(self)
    }
}

fn in_any_case(form: &str) -> Regex {
    compile(&format!("(?i-u){form}"))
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
            kinds.map(|name| Kind::of("filter").refined(name).name.as_str()),
            ["exemption", "csrf", "access", "filter", "filter"]
        );
    }
}
