//! What a gate found.

use std::collections::BTreeMap;

use coderec_source::{Anchor, redact};
use schemars::JsonSchema;
use serde::Serialize;

use crate::diagnostic::{self, Detail, Diagnostic, Judgement};

/// Of two, the greater is that of both together.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[serde(rename_all = "UPPERCASE")]
pub enum Verdict {
    /// There was nothing to check, which is not a pass.
    #[default]
    Empty,
    Pass,
    Warn,
    Fail,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    Fail,
    /// The gate cannot judge it. `--strict` makes it fatal.
    Warn,
    /// It never changes a result.
    Note,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Link,
    Path,
    Anchor,
    Symbol,
    Script,
    Flag,
    Index,
    Mirror,
    Table,
    Frontmatter,
    Size,
    Leak,
    /// A file that could not be read, or a suppression with no reason.
    Input,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
pub struct Problem {
    pub file: String,
    pub line: u32,
    pub level: Level,
    pub kind: Kind,
    /// What it is about, as it is written, with no line in it.
    pub subject: String,
    /// A clause of which the document is the subject, such as "points to `a.md`, which does not
    /// exist".
    pub message: String,
    /// A sentence with what else is known, or the way out.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub detail: String,
}

/// A diagnostic in the words of `check`.
impl Diagnostic {
    /// A diagnostic that fails its gate. `message` is a clause of which the document is the subject.
    pub fn in_document(
        file: &str,
        line: u32,
        kind: Kind,
        subject: &str,
        message: String,
    ) -> Diagnostic {
        let one_line = |text: &str| redact::clean(text).replace('\n', " ");
        let at = Anchor::line(file, line);
        Diagnostic {
            detail: Detail::Document(kind),
            ..Diagnostic::new(
                one_line(subject),
                one_line(&message),
                at,
                Judgement::default(),
            )
        }
    }

    pub fn level(mut self, level: Level) -> Self {
        self.judgement.verdict = match level {
            Level::Fail => diagnostic::Verdict::Confirmed,
            Level::Warn => diagnostic::Verdict::Downgraded,
            Level::Note => diagnostic::Verdict::Dropped,
        };
        self
    }

    /// It fails its gate if `is_sure`, and else it is a warning.
    pub fn sure_if(self, is_sure: bool) -> Self {
        self.level(if is_sure { Level::Fail } else { Level::Warn })
    }

    /// Sets the sentence that says what else is known, or the way out.
    pub fn detail(mut self, sentence: impl AsRef<str>) -> Self {
        self.evidence = vec![redact::clean(sentence.as_ref()).into_owned()];
        self
    }
}

impl From<Diagnostic> for Problem {
    fn from(diagnostic: Diagnostic) -> Self {
        let Anchor { file, line, .. } = diagnostic.anchor().clone();
        Self {
            file,
            line,
            level: match diagnostic.judgement.verdict {
                diagnostic::Verdict::Confirmed => Level::Fail,
                diagnostic::Verdict::Downgraded => Level::Warn,
                diagnostic::Verdict::Dropped => Level::Note,
            },
            kind: match diagnostic.detail {
                Detail::Document(kind) => kind,
                _ => Kind::Input,
            },
            subject: diagnostic.subject,
            message: diagnostic.title,
            detail: diagnostic.evidence.join(" "),
        }
    }
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Exempt {
    #[serde(flatten)]
    pub problem: Problem,
    pub reason: String,
}

#[derive(Clone, Debug, Default, Serialize, JsonSchema)]
pub struct Outcome {
    pub name: &'static str,
    pub result: Verdict,
    pub checked: usize,
    pub not_checked: usize,
    /// How many were not checked, by the reason.
    pub unchecked: BTreeMap<&'static str, usize>,
    /// The failures and the warnings.
    pub findings: Vec<Problem>,
    pub notes: Vec<Problem>,
    pub exempt: Vec<Exempt>,
}

/// What became of one thing that a gate looked at.
#[expect(
    clippy::large_enum_variant,
    reason = "a gate's looks are counted and dropped at once"
)]
pub(crate) enum Look {
    Holds,
    /// With the reason.
    Unchecked(&'static str),
    Wrong(Diagnostic),
}

impl FromIterator<Look> for Outcome {
    fn from_iter<I: IntoIterator<Item = Look>>(looks: I) -> Self {
        let mut all = Self::default();
        for look in looks {
            match look {
                Look::Holds => all.checked += 1,
                Look::Unchecked(reason) => {
                    all.not_checked += 1;
                    *all.unchecked.entry(reason).or_default() += 1;
                }
                Look::Wrong(diagnostic) => {
                    let problem = Problem::from(diagnostic);
                    if problem.level == Level::Note {
                        all.notes.push(problem);
                    } else {
                        all.checked += 1;
                        all.findings.push(problem);
                    }
                }
            }
        }
        all
    }
}
