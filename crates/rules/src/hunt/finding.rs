//! One finding of a hunt, and what was said of it.

use crate::findings::{Severity, Tracked, Tracking};
use coderec_assist::models::Statement;
use coderec_source::Anchor;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::hunt::Finder;

/// In the order of a report.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Verdict {
    Confirmed,
    /// The judges disagree.
    Disputed,
    /// A document says otherwise than the code does.
    DocDrift,
    /// Only a person can decide it.
    Open,
    /// A comment, a document or a decision chooses this behaviour.
    Documented,
    /// It was a question, and has its answer.
    Resolved,
    Refuted,
}

/// What one judge says.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "SCREAMING-KEBAB-CASE")]
pub enum Ruling {
    Confirmed,
    Overstated,
    Refuted,
    Documented,
    DocDrift,
    Answered,
    Open,
}

#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct Judgement {
    pub verdict: Ruling,
    /// The one that this judge would give it.
    pub severity: Severity,
    /// Whether the code goes against the decision that is cited.
    pub breaks_decision: bool,
    #[serde(flatten)]
    pub argument: Statement,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Locus {
    Source,
    /// It was seen in the running application, and has no file or line.
    Runtime,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Grade {
    /// A rule or the browser decides it.
    Observed,
    /// It rests on a model, or waits for one.
    Inferred,
}

/// What a finder says of a fault.
pub(crate) struct Message {
    pub title: String,
    pub impact: String,
    pub fix: String,
}

/// Its messages are plain text in which names are code spans.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Finding {
    /// `HNT-<stamp>-<seq>`, for this run alone. A candidate has none.
    pub id: String,
    /// The same in every run, while the line and the function around it stay. Decisions and answers
    /// go by it.
    pub fingerprint: String,
    pub rule: String,
    pub severity: Severity,
    pub category: Finder,
    pub locus: Locus,
    pub file: Option<String>,
    pub line: Option<u32>,
    pub title: String,
    /// The line of source, redacted, or what the browser saw.
    pub evidence: String,
    pub impact: String,
    pub fix: String,
    pub verdict: Verdict,
    pub grade: Grade,
    /// `rules`, `browser`, or the name of each model that found it on its own.
    pub found_by: Vec<String>,
    pub related: Vec<Anchor>,
    /// How the verdict came about.
    pub verification: String,
    pub judgements: Vec<Judgement>,
    /// Whether its finder was unsure that it is a fault.
    pub is_question: bool,
    /// Whether it is of a layer that was not asked for, and is noted since it is critical.
    pub out_of_scope: bool,
    pub tracking: Tracking,
}

impl Tracked for Finding {
    fn stable_id(&self) -> &str {
        &self.fingerprint
    }

    fn file(&self) -> &str {
        self.file.as_deref().unwrap_or_default()
    }

    fn tracking(&self) -> &Tracking {
        &self.tracking
    }

    fn involves(&self, file: &str) -> bool {
        self.related.iter().any(|anchor| anchor.file == file)
    }
}

impl Finding {
    pub fn anchor(&self) -> Option<Anchor> {
        Some(Anchor::line(self.file.as_ref()?, self.line?))
    }

    pub fn is_confirmed(&self) -> bool {
        self.verdict == Verdict::Confirmed
    }

    /// Whether someone has yet to act on it.
    pub fn is_pending(&self) -> bool {
        self.verdict <= Verdict::Open
    }

    pub(crate) fn settle(&mut self, verdict: Verdict, verification: impl Into<String>) {
        self.verdict = verdict;
        self.verification = verification.into();
    }

    /// A finding that nothing has decided yet.
    pub(crate) fn new(
        rule: &str,
        category: Finder,
        severity: Severity,
        found_by: &str,
        message: Message,
    ) -> Self {
        let Message { title, impact, fix } = message;
        Self {
            id: String::new(),
            fingerprint: String::new(),
            rule: rule.to_owned(),
            severity,
            category,
            locus: Locus::Source,
            file: None,
            line: None,
            title,
            evidence: String::new(),
            impact,
            fix,
            verdict: Verdict::Open,
            grade: Grade::Inferred,
            found_by: vec![found_by.to_owned()],
            related: Vec::new(),
            verification: String::new(),
            judgements: Vec::new(),
            is_question: false,
            out_of_scope: false,
            tracking: Tracking::default(),
        }
    }
}
