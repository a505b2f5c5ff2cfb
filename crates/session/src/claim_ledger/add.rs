//! Records a new claim.

use coderec_report::claims::{Claim, Entry, Grade, Graded, Pin};
use coderec_source::prose;
use schemars::JsonSchema;
use serde::Deserialize;

use super::{DEFAULT_AUTHOR, find_claim, pins, portable, require_text};
use crate::{Error, Session, TriageOptions, full};

#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub struct NewClaim {
    pub text: String,
    /// observed needs an anchor. inferred needs an anchor, or a claim to rest on.
    pub grade: Grade,
    /// Each as `file:12` or `file:12-30`.
    #[serde(default)]
    pub anchors: Vec<String>,
    /// Code or words that must stand at one of the anchors.
    #[serde(default)]
    pub quotes: Vec<String>,
    /// The ids of claims.
    #[serde(default)]
    pub rests_on: Vec<String>,
    /// Who claims it.
    pub by: Option<String>,
}

/// Refuses a grade that the claim's evidence cannot support.
fn require_evidence(grade: Grade, anchors: &[Pin], rests_on: &[String]) -> Result<(), Error> {
    let cause = match grade {
        Grade::Observed if anchors.is_empty() => {
            "what is observed needs an anchor; give one, or a lower grade"
        }
        Grade::Inferred if anchors.is_empty() && rests_on.is_empty() => {
            "what is inferred needs an anchor or a claim to rest on; give one, or call it unverified"
        }
        _ => return Ok(()),
    };
    Err(Error::Claim(cause.to_owned()))
}

/// Whether two lists pin the same lines. The digest of the whole file is left out, because an edit
/// elsewhere in the file does not make a new claim.
fn pin_same_lines(left: &[Pin], right: &[Pin]) -> bool {
    let is_same = |(left, right): (&Pin, &Pin)| {
        left.anchor == right.anchor && left.digest == right.digest && left.context == right.context
    };
    left.len() == right.len() && left.iter().zip(right).all(is_same)
}

impl Session {
    /// Records a claim, unless an anchor or a quotation does not match the source.
    pub fn add_claim(&self, options: &TriageOptions, new: &NewClaim) -> Result<Vec<Graded>, Error> {
        self.append(options, |source, tree, claims| {
            let mut anchors = Vec::new();
            let mut pinned_texts = Vec::new();
            for anchor in &new.anchors {
                let (pin, text) = self
                    .run(|| pins::pin(source, tree, anchor))
                    .map_err(Error::Claim)?;
                anchors.push(pin);
                pinned_texts.push(text);
            }
            for quote in &new.quotes {
                let flat_quote = prose::flat_code(quote);
                if !pinned_texts.iter().any(|text| text.contains(&flat_quote)) {
                    return Err(Error::Claim(format!(
                        "\"{quote}\" stands at none of the anchors; correct the one or the other"
                    )));
                }
            }
            let mut rests_on = Vec::new();
            for id in &new.rests_on {
                rests_on.push(find_claim(claims, id)?.id.clone());
            }
            require_evidence(new.grade, &anchors, &rests_on)?;
            let text = require_text("the claim", prose::flat_code(&portable(&new.text, source)))?;

            let is_same = |claim: &&Graded| {
                let recorded = &claim.recorded;
                recorded.text == text
                    && recorded.rests_on == rests_on
                    && recorded.grade == new.grade
                    && pin_same_lines(&recorded.anchors, &anchors)
            };
            let repeats: Vec<&Graded> = claims.iter().filter(is_same).collect();
            if let Some(known) = repeats.iter().find(|claim| claim.downgrades.is_empty()) {
                return Err(Error::Claim(format!(
                    "that is recorded already, as {}",
                    known.id
                )));
            }
            // A claim that is made again after a downgrade is a new one, so the number of repeats
            // goes into its id.
            let identity = serde_json::json!([text, anchors, rests_on, new.grade, repeats.len()]);
            Ok(vec![Entry::Claim(Claim {
                id: coderec_rules::findings::id("CL", &[&identity.to_string()]),
                text,
                grade: new.grade,
                anchors,
                rests_on,
                by: portable(new.by.as_deref().unwrap_or(DEFAULT_AUTHOR), source),
                at: full::now()?,
            })])
        })
    }
}
