//! Documents by class, the canonical spec, and which of its sections code implements.

pub(super) mod annotations;
mod config;
pub(super) mod documents;

pub use self::config::{SPEC_CONFIG, SpecConfig, SpecConfigError};
use super::SpecRef;

/// A section that is less sure than this is not recorded.
const MIN_CONFIDENCE: f64 = 0.7;

impl SpecRef {
    /// A section that a comment names.
    fn explicit(number: &str) -> Self {
        Self {
            section: format!("§{number}"),
            source: "explicit".to_owned(),
            confidence: 1.0,
        }
    }

    fn inferred(number: &str, confidence: f64) -> Self {
        Self {
            section: format!("§{number}"),
            source: "inferred".to_owned(),
            confidence,
        }
    }

    pub(super) fn is_explicit(&self) -> bool {
        self.source == "explicit"
    }
}

/// The first reference to each section, in the order of their numbers.
pub(super) fn distinct(references: impl Iterator<Item = SpecRef>) -> Vec<SpecRef> {
    let mut references: Vec<SpecRef> = references.collect();
    references.sort_by_cached_key(|reference| {
        let parts = reference.section.trim_start_matches('§').split('.');
        parts
            .map(|part| part.parse().unwrap_or_default())
            .collect::<Vec<u32>>()
    });
    references.dedup_by(|next, kept| next.section == kept.section);
    references
}
