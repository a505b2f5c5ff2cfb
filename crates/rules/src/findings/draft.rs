//! A finding as its rule gives it, with the outcome of arguing against it.

use coderec_semantic::ModuleId;
use coderec_source::Anchor;

use crate::findings::{Severity, Verdict};

pub(crate) const NO_IMPACT: &str = "None found.";

pub(crate) struct Judgement {
    pub verdict: Verdict,
    pub severity: Severity,
    pub steelman: String,
    pub impact: String,
}

impl Default for Judgement {
    fn default() -> Self {
        Self::dropped(String::new())
    }
}

impl Judgement {
    pub fn confirmed(severity: Severity, steelman: String, impact: String) -> Self {
        Self {
            verdict: Verdict::Confirmed,
            severity,
            steelman,
            impact,
        }
    }

    pub fn downgraded(steelman: String, impact: impl Into<String>) -> Self {
        Self {
            verdict: Verdict::Downgraded,
            severity: Severity::Low,
            steelman,
            impact: impact.into(),
        }
    }

    pub fn dropped(steelman: String) -> Self {
        Self {
            verdict: Verdict::Dropped,
            severity: Severity::Low,
            steelman,
            impact: NO_IMPACT.to_owned(),
        }
    }

    /// The same, at another severity.
    pub fn at(self, severity: Severity) -> Self {
        Self { severity, ..self }
    }

    /// Lowers the verdict by one step.
    pub fn excuse(&mut self, reason: String) {
        let steelman = format!("{reason} {}", self.steelman);
        *self = match self.verdict {
            Verdict::Confirmed => Self::downgraded(steelman, self.impact.clone()),
            _ => Self::dropped(steelman),
        };
    }

    /// The same, one step lower if there is a `reason`.
    pub fn unless(mut self, reason: Option<String>) -> Self {
        if let Some(reason) = reason {
            self.excuse(reason);
        }
        self
    }
}

#[derive(Default)]
pub(crate) struct Draft {
    /// What it is about, with no line or count in it, and if it can be, no path. The id is made
    /// from this.
    pub subject: String,
    pub title: String,
    /// The first is where it is reported.
    pub anchors: Vec<Anchor>,
    pub evidence: Vec<String>,
    pub judgement: Judgement,
    /// With none, those of its anchors.
    pub modules: Vec<ModuleId>,
    /// With zero, the number of files among its anchors.
    pub blast_radius: usize,
    pub symbol: Option<String>,
    /// What the findings of its cause are, in the plural.
    pub group: Option<String>,
    /// Whether it rests on names and conventions. It is then at best DOWNGRADED.
    pub is_speculative: bool,
    /// The name of the config's rule that gave it.
    pub own_rule: Option<String>,
}

impl Draft {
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

    pub fn related(mut self, anchors: impl IntoIterator<Item = Anchor>) -> Self {
        self.anchors.extend(anchors);
        self
    }

    pub fn evidence(mut self, facts: impl IntoIterator<Item = String>) -> Self {
        self.evidence.extend(facts);
        self
    }

    pub fn symbol(self, name: impl Into<String>) -> Self {
        Self {
            symbol: Some(name.into()),
            ..self
        }
    }

    pub fn group(self, of: String) -> Self {
        Self {
            group: Some(of),
            ..self
        }
    }

    pub fn speculative(self) -> Self {
        Self {
            is_speculative: true,
            ..self
        }
    }
}
