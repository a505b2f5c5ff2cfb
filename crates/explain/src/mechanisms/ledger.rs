//! `mechanisms.json`.

use std::collections::BTreeMap;

use coderec_source::{Anchor, Commit};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "kebab-case")]
pub enum Category {
    Hook,
    Filter,
    Observer,
    Job,
    Schedule,
    Cache,
    Lock,
    Transaction,
    Global,
    Metaprogramming,
    RawSql,
    Crypto,
}

impl Category {
    /// Whether a mechanism of it is some code that gets called, and not a property of the code that
    /// it stands in.
    pub(crate) fn is_handler(self) -> bool {
        self <= Self::Schedule
    }
}

/// What a purpose rests on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Label {
    /// A comment or a commit says it.
    Documented,
    /// A test exercises it.
    Observed,
    /// It follows from what the mechanism does.
    Inferred,
    /// The code contradicts what is said of it.
    Disputed,
    Unknown,
}

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "lowercase")]
pub enum Tag {
    /// A rule of the product.
    Business,
    /// It holds up under crashes, retries or rivals.
    Reliability,
    /// Something outside the code depends on it.
    Contract,
    /// It works around the runtime or the host.
    Platform,
    /// Nothing uses it any more.
    Historical,
    Unknown,
}

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "lowercase")]
pub enum Guarantee {
    Atomicity,
    Durability,
    Ordering,
    Delivery,
    Authorization,
    Visibility,
}

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "UPPERCASE")]
pub enum Verdict {
    /// The target has a direct equivalent.
    Map,
    /// The purpose stays, by another means.
    Replace,
    /// It must stay exactly as it is.
    Keep,
    /// It needs a bridge while the migration lasts.
    Shim,
    /// Nothing uses it.
    Delete,
    Undecided,
}

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "lowercase")]
pub enum Confidence {
    Low,
    Med,
    High,
}

/// A commit.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct Change {
    pub commit: String,
    pub date: String,
    pub subject: String,
}

impl From<&Commit> for Change {
    fn from(commit: &Commit) -> Self {
        Self {
            commit: commit.id.clone(),
            date: commit.date.clone(),
            subject: commit.subject.clone(),
        }
    }
}

/// Where a purpose comes from.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
#[serde(tag = "kind", rename_all = "lowercase")]
pub enum Basis {
    Comment {
        anchor: Anchor,
    },
    Commit(Change),
    Test {
        name: String,
        anchor: Anchor,
    },
    Model {
        model: String,
        quote: String,
        anchor: Anchor,
    },
}

/// What uses a mechanism today.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
pub struct Consumer {
    /// A route, a declaration or a file.
    pub name: String,
    pub anchor: Anchor,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Mechanism {
    /// Comes from what the mechanism is, so it survives edits.
    pub id: String,
    pub name: String,
    pub category: Category,
    pub kind: String,
    /// Its definition if it has one, and then each place that declares or registers it.
    pub anchors: Vec<Anchor>,
    /// The first line of code at its first place.
    pub code: String,
    /// What any mechanism of its kind does.
    pub does: String,
    /// A quotation, a conclusion or `unknown`, as `evidence` tells.
    pub purpose: String,
    pub evidence: Label,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub basis: Option<Basis>,
    /// What would settle its purpose or its verdict.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub question: Option<String>,
    pub tags: Vec<Tag>,
    pub guarantees: Vec<Guarantee>,
    /// Those in the product that the graph shows. A framework that calls it is none.
    pub consumers: Vec<Consumer>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub introduced: Option<Change>,
    /// The fixes and reverts that concern it, the newest first.
    pub failures: Vec<Change>,
    /// Null without a target, as are the next two.
    pub verdict: Option<Verdict>,
    pub target: Option<String>,
    pub confidence: Option<Confidence>,
    /// Why the verdict is not MAP.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub why_not_map: Option<String>,
    /// A rank, from its kind, its failures and its reach. It has no unit.
    pub risk: u32,
    /// The path of the module of its first anchor.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub module: Option<String>,
}

/// Something that a framework does unasked.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Implied {
    pub framework: String,
    pub text: String,
}

#[derive(Clone, Debug, Default, Serialize, JsonSchema)]
pub struct Coverage {
    /// Empty for the whole application.
    pub scope: Vec<String>,
    /// The packs whose probes ran.
    pub packs: Vec<String>,
    /// The languages that only the generic probes and the shapes covered.
    pub generic_only: Vec<String>,
    pub files: usize,
    pub bytes: u64,
    /// How many files lie outside the scope.
    pub out_of_scope: usize,
    /// Source files that could not be parsed, and so were not searched.
    pub unparsed: Vec<String>,
    /// `present`, or `absent (reason)`.
    pub history: String,
    pub commits: usize,
    /// Whether the history goes back further than was read.
    pub is_history_cut: bool,
    pub blamed_files: usize,
    /// The files for whose old versions git lacks the objects.
    pub missing_objects: Vec<String>,
    /// For each budget that was reached, by its flag: the files that come next, in order.
    pub frontier: BTreeMap<String, Vec<String>>,
}

impl Coverage {
    /// Notes the `files` that the budget of `flag` left out, if there are any.
    pub(crate) fn add_frontier(&mut self, flag: &str, files: Vec<String>) {
        if !files.is_empty() {
            self.frontier.insert(flag.to_owned(), files);
        }
    }
}

#[derive(Clone, Debug, Default, Serialize, JsonSchema)]
pub struct Ledger {
    /// The name of the stack that the verdicts are for.
    pub target: Option<String>,
    /// The riskiest first.
    pub mechanisms: Vec<Mechanism>,
    pub implied: Vec<Implied>,
    pub coverage: Coverage,
}

/// The risk of a mechanism whose kind is rated 4 of 5, or 3 with a written reason.
const HIGH_RISK: u32 = 8;
/// How much risk each riskier mechanism of the same kind takes from the next, when they are ranked.
const REPEAT_PENALTY: u32 = 3;

impl Mechanism {
    /// Whether losing it would break a promise, and not only cost time.
    pub fn is_high_risk(&self) -> bool {
        let is_promise = |tag: &Tag| *tag <= Tag::Contract || *tag == Tag::Unknown;
        self.risk >= HIGH_RISK && self.tags.iter().any(is_promise)
    }
}

impl Ledger {
    /// The riskiest mechanisms that `is_wanted`. Repeats of a kind rank lower, so that one kind
    /// cannot fill the list.
    pub fn foremost(&self, is_wanted: impl Fn(&Mechanism) -> bool) -> Vec<&Mechanism> {
        let mut counts: BTreeMap<&str, u32> = BTreeMap::new();
        let mut ranked: Vec<(u32, &Mechanism)> = Vec::new();
        for mechanism in &self.mechanisms {
            if mechanism.is_high_risk() && is_wanted(mechanism) {
                let earlier = counts.entry(&mechanism.kind).or_default();
                ranked.push((
                    mechanism.risk.saturating_sub(*earlier * REPEAT_PENALTY),
                    mechanism,
                ));
                *earlier += 1;
            }
        }
        ranked.sort_by_key(|(rank, _)| std::cmp::Reverse(*rank));
        ranked.into_iter().map(|(_, mechanism)| mechanism).collect()
    }
}
