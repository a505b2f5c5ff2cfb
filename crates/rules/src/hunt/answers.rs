//! What a person says of a finding. It settles that finding in every later run.

use crate::findings::{Reference, Tracked};
use coderec_source::redact;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::hunt::{Finding, Verdict};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Reply {
    /// It is a bug.
    Bug,
    /// The code does this on purpose.
    Intended,
    /// The code does not do what the finding says.
    Wrong,
}

/// One line of `answers.jsonl`, or of the team's file.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "type", rename = "answer")]
pub struct Answer {
    /// The finding's fingerprint.
    pub id: String,
    pub answer: Reply,
    #[serde(default)]
    pub why: String,
    /// The finding's title when it was answered.
    #[serde(default)]
    pub question: String,
    /// The finding's file and digest then, which tell it from a namesake and find it after a
    /// rename.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub file: String,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub digest: String,
}

impl Answer {
    pub fn new(finding: &Finding, answer: Reply, why: String) -> Self {
        let Reference { id, file, digest } = finding.reference();
        let question = finding.title.clone();
        Self {
            id: id.to_owned(),
            answer,
            why,
            question,
            file: file.to_owned(),
            digest: digest.to_owned(),
        }
    }

    pub fn reference(&self) -> Reference<'_> {
        Reference {
            id: &self.id,
            file: &self.file,
            digest: &self.digest,
        }
    }

    pub fn settle(&self, finding: &mut Finding) {
        let (verdict, said) = match self.answer {
            Reply::Bug => (Verdict::Confirmed, "it is a bug"),
            Reply::Intended => (Verdict::Documented, "it is intended"),
            Reply::Wrong => (Verdict::Refuted, "the finding is wrong"),
        };
        let why = if self.why.is_empty() {
            String::new()
        } else {
            format!(" \"{}\"", redact::clean(&self.why))
        };
        finding.settle(verdict, format!("A person answered that {said}.{why}"));
    }
}
