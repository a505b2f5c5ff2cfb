//! What each kind of mechanism may become in another stack.

use std::collections::BTreeMap;

use coderec_packs::{ConfigError, parse_toml};
use coderec_source::redact;
use serde::Deserialize;

use crate::mechanisms::probes::unknown_kind;
use crate::mechanisms::{Confidence, Label, Mechanism, Tag, Verdict};

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct Advice {
    verdict: Verdict,
    target: String,
    confidence: Confidence,
    /// Why it does not map.
    note: Option<String>,
}

/// A knowledge base.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Target {
    pub name: String,
    /// By kind. That of a category stands for the kinds in it that have none.
    kinds: BTreeMap<String, Advice>,
}

pub type TargetError = ConfigError;

impl Target {
    /// The knowledge base that ships under `name`.
    pub fn built_in(name: &str) -> Option<Self> {
        let read =
            || Self::parse(name, include_str!("targets/elixir.toml")).expect("the target is valid");
        name.eq_ignore_ascii_case("elixir").then(read)
    }

    pub fn parse(file: &str, text: &str) -> Result<Self, TargetError> {
        let mut target: Self = parse_toml(file, text)?;
        for (kind, advice) in &target.kinds {
            let cause = match unknown_kind(kind) {
                Some(cause) => cause,
                None if advice.verdict == Verdict::Delete => {
                    "DELETE follows only from the check of consumers, so no kind can have it"
                        .to_owned()
                }
                None => continue,
            };
            let has_key = |line: &str| {
                line.split('=')
                    .next()
                    .is_some_and(|key| key.contains(kind.as_str()))
            };
            return Err(ConfigError {
                file: file.to_owned(),
                line: text
                    .lines()
                    .position(has_key)
                    .map_or(1, |index| index as u32 + 1),
                cause,
            });
        }
        target.name = redact::clean(&target.name).into_owned();
        Ok(target)
    }

    /// The entry for a mechanism's kind, or else for its category.
    fn advice_for(&self, mechanism: &Mechanism) -> Option<&Advice> {
        self.kinds.get(&mechanism.kind).or_else(|| {
            let category = toml::Value::try_from(mechanism.category).ok()?;
            self.kinds.get(category.as_str()?)
        })
    }

    pub(crate) fn judge(&self, mechanism: &mut Mechanism) {
        if mechanism.tags.contains(&Tag::Historical) {
            mechanism.verdict = Some(Verdict::Delete);
            mechanism.confidence = Some(Confidence::Med);
            return;
        }
        let advice = self.advice_for(mechanism);
        let (verdict, confidence) = match (advice, mechanism.evidence) {
            // What maps one to one can be carried over unexplained. What must be built anew cannot.
            (Some(advice), Label::Unknown)
                if matches!(advice.verdict, Verdict::Map | Verdict::Keep) =>
            {
                (advice.verdict, advice.confidence.min(Confidence::Med))
            }
            (None, _) | (_, Label::Unknown | Label::Disputed) => {
                (Verdict::Undecided, Confidence::Low)
            }
            (Some(advice), _) => (advice.verdict, advice.confidence),
        };
        mechanism.verdict = Some(verdict);
        mechanism.confidence = Some(confidence);
        if let Some(advice) = advice {
            mechanism.target = Some(redact::clean(&advice.target).into_owned());
            mechanism.why_not_map = advice
                .note
                .as_ref()
                .map(|note| redact::clean(note).into_owned());
        }
        let is_open = confidence == Confidence::Low || verdict == Verdict::Undecided;
        if is_open && mechanism.question.is_none() {
            let name = &self.name;
            let kind = &mechanism.kind;
            mechanism.question = Some(match advice {
                Some(_) => format!(
                    "Does the candidate keep what this does today? A trial in {name} would settle it."
                ),
                None => format!(
                    "What stands for this in {name}? An entry for `{kind}` in the target would settle it."
                ),
            });
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::mechanisms::kinds::Kind;

    #[test]
    fn the_shipped_target_covers_every_kind_and_says_why_one_does_not_map() {
        let target = Target::built_in("elixir").unwrap();
        assert_eq!(
            target.kinds.keys().collect::<Vec<_>>(),
            Kind::names().collect::<Vec<_>>()
        );
        for (kind, advice) in &target.kinds {
            assert!(
                advice.note.is_some()
                    || !matches!(advice.verdict, Verdict::Replace | Verdict::Shim),
                "{kind}"
            );
        }
    }

    #[test]
    fn a_fault_has_its_line_and_cause() {
        let told = |entry: &str| {
            Target::parse("t.toml", &format!("name = 'Go'\n[kinds]\n{entry}"))
                .unwrap_err()
                .to_string()
        };
        let entry = |kind: &str, verdict: &str| {
            format!("{kind} = {{ verdict = '{verdict}', target = 'x', confidence = 'low' }}")
        };
        assert!(
            told(&entry("lokc", "MAP")).starts_with(
                "t.toml:3: there is no kind of mechanism `lokc` (the nearest is `lock`)"
            )
        );
        assert!(
            told(&entry("lock", "MPA"))
                .starts_with("t.toml:3: unknown value `MPA` (the nearest is `MAP`)")
        );
        assert!(told(&entry("lock", "DELETE")).starts_with("t.toml:3: DELETE follows only"));
    }
}
