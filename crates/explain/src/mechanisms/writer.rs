//! Writes a row as a mechanism, with its purpose, its evidence and its risk.

use coderec_facts::Facts;
use coderec_rules::findings::{
    Finding, Kind as FindingKind, Verdict as FindingVerdict, gives_reason,
};
use coderec_semantic::{FileRole, Quote};
use coderec_source::history::{Part, is_race_fix};
use coderec_source::prose::code;
use coderec_source::{Commit, redact};
use coderec_syntax::Decl;
use rustc_hash::FxHashMap;

use crate::mechanisms::consumers::Consumers;
use crate::mechanisms::rows::Row;
use crate::mechanisms::{Basis, Label, Mechanism, Tag, purpose};

/// What a written reason adds to the risk: someone found the mechanism worth explaining.
const EXPLAINED_RISK: u32 = 3;
/// What the fix of a race adds. Any other fix adds one.
const RACE_RISK: u32 = 3;
/// All fixes together add no more, so that they never outweigh the kind.
const MAX_FAILURE_RISK: u32 = 4;
/// A mechanism with this many consumers has one more point of risk.
const MANY_CONSUMERS: usize = 10;

/// Why a mechanism is there.
struct Purpose {
    text: String,
    evidence: Label,
    basis: Option<Basis>,
    /// Whether someone gave it as a reason, and did not only describe the mechanism.
    is_reason: bool,
}

pub(crate) struct Writer<'a> {
    facts: Facts<'a>,
    consumers: Consumers<'a>,
    /// The confirmed findings, by file.
    findings: FxHashMap<&'a str, Vec<&'a Finding>>,
}

impl<'a> Writer<'a> {
    pub fn new(facts: Facts<'a>, findings: &'a [Finding]) -> Self {
        let mut by_file: FxHashMap<&str, Vec<&Finding>> = FxHashMap::default();
        for finding in findings
            .iter()
            .filter(|finding| finding.verdict == FindingVerdict::Confirmed)
        {
            by_file.entry(&finding.file).or_default().push(finding);
        }
        Self {
            facts,
            consumers: Consumers::of(facts),
            findings: by_file,
        }
    }

    /// `trail` has the commits behind the row's line, and `first_line` is its code.
    pub fn mechanism(
        &self,
        row: &Row,
        comment: Option<&Quote>,
        trail: &[(&Commit, Part)],
        first_line: String,
    ) -> Mechanism {
        let facts = self.facts;
        let kind = row.kind;
        let mut uses = Vec::new();
        if let Some(definition) = row.definition {
            uses = self.consumers.uses(definition, FileRole::Product);
            if row.is_registered {
                uses.extend(self.consumers.macro_uses(definition));
            }
        }
        let anchors = row.anchors(facts, uses.iter().map(|used| (used.file, used.line)));
        let consumers = self.consumers.of_row(row, &uses);
        let of_probe = row.places.iter().find_map(|place| place.does);
        let does = of_probe.map_or_else(
            || kind.does.clone(),
            |does| redact::clean(does).into_owned(),
        );
        let is_evident = kind.settle.is_none() || of_probe.is_some();
        let mut purpose = self.purpose(row, comment, trail, &does, is_evident);

        let mut question = None;
        let mut tags = kind.tags.clone();
        if purpose.evidence == Label::Unknown {
            question.clone_from(&kind.settle);
        }
        if purpose.evidence == Label::Unknown || tags.is_empty() {
            tags = vec![Tag::Unknown];
        }
        let dead_code = if consumers.is_empty() {
            self.dead_code(row)
        } else {
            None
        };
        let mut dispute = comment.and_then(|comment| self.contradiction(comment));
        if purpose.evidence == Label::Documented {
            dispute = dispute.or(dead_code);
        }
        if let Some(finding) = dispute {
            purpose.evidence = Label::Disputed;
            purpose.is_reason = false;
            question = Some(format!(
                "Which is right, what is said of it or the finding {}? {}.",
                code(&finding.id),
                finding.title
            ));
        }

        let failures = match facts.log.absence() {
            None => purpose::failures(facts, row, trail),
            Some(_) => Vec::new(),
        };
        let mut risk = risk(row, &purpose, &failures, consumers.len());
        if dead_code.is_some() {
            tags = vec![Tag::Historical];
            risk = 1;
        }
        let introduced = match trail.first() {
            Some(&(commit, Part::Introduced)) => Some(commit.into()),
            _ => None,
        };
        let (home, _) = row.home(facts);
        let module = facts
            .modules
            .of(home)
            .or_else(|| facts.modules.around(&anchors[0].file));
        Mechanism {
            id: String::new(),
            name: row.name(facts),
            category: kind.category,
            kind: kind.name.clone(),
            anchors,
            code: first_line,
            does,
            purpose: purpose.text,
            evidence: purpose.evidence,
            basis: purpose.basis,
            question,
            tags,
            guarantees: kind.guarantees.clone(),
            consumers,
            introduced,
            failures: failures.into_iter().map(Into::into).collect(),
            verdict: None,
            target: None,
            confidence: None,
            why_not_map: None,
            risk,
            module: module.map(|module| facts.modules[module].path().to_owned()),
        }
    }

    /// A comment that gives a reason comes first, then a commit, then any other comment, and then
    /// what the mechanism `does`, if that `is_evident` or its code shows it.
    fn purpose(
        &self,
        row: &Row,
        comment: Option<&Quote>,
        trail: &[(&Commit, Part)],
        does: &str,
        is_evident: bool,
    ) -> Purpose {
        let facts = self.facts;
        let documented = |text: String, basis: Basis, is_reason: bool| Purpose {
            text,
            evidence: Label::Documented,
            basis: Some(basis),
            is_reason,
        };
        let has_reason = comment.is_some_and(|comment| gives_reason(&comment.text));
        if !has_reason && let Some((words, basis)) = purpose::commit(facts, row, trail) {
            return documented(words, basis, true);
        }
        if let Some(comment) = comment {
            let anchor = comment.anchor.clone();
            return documented(comment.text.clone(), Basis::Comment { anchor }, has_reason);
        }
        let text = match purpose::effects(facts, row) {
            Some(effects) => format!("{does} {effects}"),
            None if is_evident => does.to_owned(),
            None => {
                return Purpose {
                    text: "unknown".to_owned(),
                    evidence: Label::Unknown,
                    basis: None,
                    is_reason: false,
                };
            }
        };
        let test = purpose::test(facts, &self.consumers, row);
        Purpose {
            text,
            evidence: if test.is_some() {
                Label::Observed
            } else {
                Label::Inferred
            },
            basis: test,
            is_reason: false,
        }
    }

    fn findings_in(&self, file: &str, kind: FindingKind) -> impl Iterator<Item = &'a Finding> {
        let findings = self.findings.get(file).into_iter().flatten().copied();
        findings.filter(move |finding| finding.kind == kind)
    }

    /// The finding that the code contradicts a comment.
    fn contradiction(&self, comment: &Quote) -> Option<&'a Finding> {
        let lines = comment.anchor.line..=comment.anchor.end_line;
        let mut findings = self.findings_in(&comment.anchor.file, FindingKind::Contradiction);
        findings.find(|finding| lines.contains(&finding.line))
    }

    /// The finding that a row's code is never reached.
    fn dead_code(&self, row: &Row) -> Option<&'a Finding> {
        let holder = row.holder(self.facts)?;
        // What a framework is told of is alive, whoever else calls it.
        if row
            .definition
            .is_some_and(|definition| definition != holder)
        {
            return None;
        }
        let file = &self.facts.graph.project[holder.file];
        let summary = file.summary()?;
        self.findings_in(&file.path, FindingKind::DeadCode)
            .find(|finding| {
                let is_named = |decl: &Decl| {
                    decl.line == finding.line
                        && finding
                            .symbol
                            .as_ref()
                            .is_some_and(|name| name.ends_with(decl.name.as_str()))
                };
                summary
                    .outward(Some(holder.decl))
                    .any(|decl| is_named(summary.decl(decl)))
            })
    }
}

fn risk(row: &Row, purpose: &Purpose, failures: &[&Commit], consumers: usize) -> u32 {
    let of_fixes = failures
        .iter()
        .map(|fix| if is_race_fix(fix) { RACE_RISK } else { 1 });
    row.kind.risk * 2
        + EXPLAINED_RISK * u32::from(purpose.is_reason)
        + of_fixes.sum::<u32>().min(MAX_FAILURE_RISK)
        + u32::from(consumers >= MANY_CONSUMERS)
}
