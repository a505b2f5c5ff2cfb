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
        let target: Self = parse_toml(file, text)?;
        let fault = |(kind, it): (&String, &Advice)| {
            let deletes = || {
                "DELETE follows only from the check of consumers, so no kind can have it".to_owned()
            };
            let cause =
                unknown_kind(kind).or_else(|| (it.verdict == Verdict::Delete).then(deletes))?;
            let has_key = |line: &str| {
                line.split('=')
                    .next()
                    .is_some_and(|key| key.contains(kind.as_str()))
            };
            let line = text.lines().position(has_key).map_or(1, |at| at as u32 + 1);
            Some(ConfigError {
                file: file.to_owned(),
                line,
                cause,
            })
        };
        match target.kinds.iter().find_map(fault) {
            Some(error) => Err(error),
            None => Ok(Self {
                name: redact::clean(&target.name).into_owned(),
                ..target
            }),
        }
    }

    pub(crate) fn judge(&self, it: &mut Mechanism) {
        let category = toml::Value::try_from(it.category).ok();
        let advice = self
            .kinds
            .get(&it.kind)
            .or_else(|| self.kinds.get(category.as_ref()?.as_str()?));
        let is_open = matches!(it.evidence, Label::Unknown | Label::Disputed);
        let (verdict, confidence) = match advice {
            _ if it.tags.contains(&Tag::Historical) => (Verdict::Delete, Confidence::Med),
            None => (Verdict::Undecided, Confidence::Low),
            // What maps one to one can be carried over unexplained. What must be built anew cannot.
            Some(own)
                if it.evidence == Label::Disputed
                    || is_open && !matches!(own.verdict, Verdict::Map | Verdict::Keep) =>
            {
                (Verdict::Undecided, Confidence::Low)
            }
            Some(own) if is_open => (own.verdict, own.confidence.min(Confidence::Med)),
            Some(own) => (own.verdict, own.confidence),
        };
        let advice = advice.filter(|_| verdict != Verdict::Delete);
        it.target = advice.map(|own| redact::clean(&own.target).into_owned());
        it.why_not_map =
            advice.and_then(|own| Some(redact::clean(own.note.as_ref()?).into_owned()));
        if confidence == Confidence::Low || verdict == Verdict::Undecided {
            it.question.get_or_insert_with(|| match advice {
                Some(_) => {
                    format!("Does the candidate keep what this does today? A trial in {} would settle it.", self.name)
                }
                None => format!(
                    "What stands for this in {}? An entry for `{}` in the target would settle it.",
                    self.name, it.kind
                ),
            });
        }
        (it.verdict, it.confidence) = (Some(verdict), Some(confidence));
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
        for (kind, it) in &target.kinds {
            assert!(
                it.note.is_some() || !matches!(it.verdict, Verdict::Replace | Verdict::Shim),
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
