//! What a gate found.

use std::collections::BTreeMap;

use coderec_source::redact;
use schemars::JsonSchema;
use serde::Serialize;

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

impl Problem {
    pub(crate) fn new(file: &str, line: u32, kind: Kind, subject: &str, message: String) -> Self {
        let [subject, message] = [subject, &message].map(|it| redact::clean(it).replace('\n', " "));
        Self {
            file: file.to_owned(),
            line,
            level: Level::Fail,
            kind,
            subject,
            message,
            detail: String::new(),
        }
    }

    pub(crate) fn at(self, level: Level) -> Self {
        Self { level, ..self }
    }

    pub(crate) fn sure_if(self, is_sure: bool) -> Self {
        self.at(if is_sure { Level::Fail } else { Level::Warn })
    }

    pub(crate) fn detail(self, detail: impl AsRef<str>) -> Self {
        Self {
            detail: redact::clean(detail.as_ref()).into_owned(),
            ..self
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
pub(crate) enum Look {
    Holds,
    /// With the reason.
    Unchecked(&'static str),
    Wrong(Problem),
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
                Look::Wrong(it) if it.level == Level::Note => all.notes.push(it),
                Look::Wrong(it) => {
                    all.checked += 1;
                    all.findings.push(it);
                }
            }
        }
        all
    }
}
