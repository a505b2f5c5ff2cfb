//! What a rule gives when it fires. Each command turns it into the row that it stores or prints.
//!
//! Messages are plain text in which names, paths and anchors are code spans.

use coderec_semantic::ModuleId;
use coderec_source::Anchor;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub(crate) const NO_IMPACT: &str = "None found.";

/// The gravest sorts first.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Critical,
    High,
    Medium,
    Low,
}

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "UPPERCASE")]
pub enum Verdict {
    /// The steelman fails, and the cost is concrete.
    Confirmed,
    /// True, but partly excused or unlikely to hurt.
    Downgraded,
    /// The steelman holds.
    Dropped,
}

/// The outcome of arguing against a diagnostic.
#[derive(Clone, Debug)]
pub(crate) struct Judgement {
    pub verdict: Verdict,
    /// `None` stands for the usual severity of its rule.
    pub severity: Option<Severity>,
    /// The best case for leaving the code as it is.
    pub steelman: String,
    /// What goes wrong, and for whom.
    pub impact: String,
}

impl Default for Judgement {
    fn default() -> Self {
        Self {
            verdict: Verdict::Confirmed,
            severity: None,
            steelman: String::new(),
            impact: String::new(),
        }
    }
}

impl Judgement {
    pub fn confirmed(severity: Severity, steelman: String, impact: String) -> Self {
        Self {
            verdict: Verdict::Confirmed,
            severity: Some(severity),
            steelman,
            impact,
        }
    }

    pub fn downgraded(steelman: String, impact: impl Into<String>) -> Self {
        Self {
            verdict: Verdict::Downgraded,
            severity: Some(Severity::Low),
            steelman,
            impact: impact.into(),
        }
    }

    pub fn dropped(steelman: String) -> Self {
        Self {
            verdict: Verdict::Dropped,
            severity: Some(Severity::Low),
            steelman,
            impact: NO_IMPACT.to_owned(),
        }
    }

    /// The same judgement at another severity.
    pub fn at(mut self, severity: Severity) -> Self {
        self.severity = Some(severity);
        self
    }

    /// Lowers the verdict by one step, and puts `reason` before the steelman.
    pub fn downgrade(&mut self, reason: String) {
        let steelman = format!("{reason} {}", self.steelman);
        *self = match self.verdict {
            Verdict::Confirmed => Self::downgraded(steelman, self.impact.clone()),
            Verdict::Downgraded | Verdict::Dropped => Self::dropped(steelman),
        };
    }

    /// The same judgement, one step lower if there is a `reason` for that.
    pub fn unless(mut self, reason: Option<String>) -> Self {
        if let Some(reason) = reason {
            self.downgrade(reason);
        }
        self
    }
}

/// The fields that only one output has.
#[derive(Clone, Debug, Default)]
pub(crate) enum Detail {
    #[default]
    None,
    /// What kind of thing in a document a gate found fault with.
    Document(crate::check::Kind),
    Warning(crate::warnings::Fields),
    Flag(crate::flags::Shown),
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Diagnostic {
    /// What it is about. The id of a finding is made from this, so it has no line or count in it,
    /// and no path if that can be avoided.
    pub subject: String,
    pub title: String,
    /// It is reported at the first anchor, and the others are related places.
    pub anchors: Vec<Anchor>,
    /// What was seen, one fact to an entry.
    pub evidence: Vec<String>,
    pub judgement: Judgement,
    /// What to do about it.
    pub fix: String,
    /// Whether it rests on names and conventions. As a finding it is then at best DOWNGRADED, and
    /// as a bug it is a candidate that only a judge can confirm.
    pub is_speculative: bool,
    /// The declaration that it is about, by which an exemption can name it.
    pub symbol: Option<String>,
    /// What the diagnostics of the same cause are called, in the plural.
    pub group: Option<String>,
    /// If this is empty, the modules of the anchors are taken.
    pub modules: Vec<ModuleId>,
    /// If this is zero, the number of files among the anchors is taken.
    pub blast_radius: usize,
    /// The name of the rule in `coderec.toml` that gave it.
    pub own_rule: Option<String>,
    pub detail: Detail,
}

impl Diagnostic {
    pub fn new(
        subject: impl Into<String>,
        title: String,
        at: Anchor,
        judgement: Judgement,
    ) -> Self {
        Self {
            subject: subject.into(),
            title,
            anchors: vec![at],
            judgement,
            ..Self::default()
        }
    }

    /// A fault that needs no steelman, at the usual severity of its rule.
    pub fn bug(
        at: Anchor,
        title: impl Into<String>,
        impact: impl Into<String>,
        fix: impl Into<String>,
    ) -> Self {
        let title = title.into();
        let judgement = Judgement {
            impact: impact.into(),
            ..Judgement::default()
        };
        Self {
            fix: fix.into(),
            ..Self::new(title.clone(), title, at, judgement)
        }
    }

    /// Where it is reported.
    pub fn anchor(&self) -> &Anchor {
        &self.anchors[0]
    }

    /// The same diagnostic at another severity.
    pub fn at(mut self, severity: Severity) -> Self {
        self.judgement.severity = Some(severity);
        self
    }

    pub fn low_if(self, condition: bool) -> Self {
        if condition {
            self.at(Severity::Low)
        } else {
            self
        }
    }

    /// Adds one related place.
    pub fn see(self, anchor: Anchor) -> Self {
        self.related([anchor])
    }

    pub fn related(mut self, anchors: impl IntoIterator<Item = Anchor>) -> Self {
        self.anchors.extend(anchors);
        self
    }

    pub fn evidence(mut self, facts: impl IntoIterator<Item = String>) -> Self {
        self.evidence.extend(facts);
        self
    }

    pub fn symbol(mut self, name: impl Into<String>) -> Self {
        self.symbol = Some(name.into());
        self
    }

    pub fn group(mut self, plural: String) -> Self {
        self.group = Some(plural);
        self
    }

    pub fn speculative(self) -> Self {
        self.speculative_if(true)
    }

    pub fn speculative_if(mut self, condition: bool) -> Self {
        self.is_speculative = condition;
        self
    }
}
