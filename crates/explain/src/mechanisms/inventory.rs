//! `inventory.json`: where to start reading.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use coderec_facts::Facts;
use coderec_rules::findings::{Decision, EvidenceKind};
use coderec_semantic::Quote;
use coderec_source::history::is_race_fix;
use schemars::JsonSchema;
use serde::Serialize;

use crate::mechanisms::run::is_source;
use crate::mechanisms::{Category, Change, Ledger, Options};

const MAX_HINTS: usize = 10;
const MAX_HOTSPOTS: usize = 20;
const MAX_FIXES: usize = 30;

#[derive(Debug, Serialize, JsonSchema)]
pub struct Hint {
    pub file: String,
    /// How many places of the category it has.
    pub places: usize,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct HotFile {
    pub file: String,
    pub commits: usize,
    pub fix_commits: usize,
    /// The fixes among them that speak of races or deadlocks.
    pub race_fixes: usize,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Inventory {
    /// For each category, the files that have most of it.
    pub mechanism_hints: BTreeMap<Category, Vec<Hint>>,
    /// The comments that give a reason, the weightiest first.
    pub why_comments: Vec<Quote>,
    /// `present`, or `absent (reason)`. The next two are then empty.
    pub history: String,
    pub hotspots: Vec<HotFile>,
    /// Those of races first, and then the newest.
    pub fix_subjects_sample: Vec<Change>,
}

impl Inventory {
    pub fn of(facts: Facts, ledger: &Ledger, decisions: &[Decision], options: &Options) -> Self {
        let mut counts: BTreeMap<(Category, &str), usize> = BTreeMap::new();
        for it in &ledger.mechanisms {
            for at in it.anchors.iter() {
                *counts.entry((it.category, &at.file)).or_default() += 1;
            }
        }
        let mut mechanism_hints: BTreeMap<Category, Vec<Hint>> = BTreeMap::new();
        for ((category, file), places) in counts {
            mechanism_hints.entry(category).or_default().push(Hint {
                file: file.to_owned(),
                places,
            });
        }
        for hints in mechanism_hints.values_mut() {
            hints.sort_by_key(|it| Reverse(it.places));
            hints.truncate(MAX_HINTS);
        }
        let comments = decisions
            .iter()
            .flat_map(|it| &it.evidence)
            .filter(|it| it.kind == EvidenceKind::Comment);
        let quotes = comments.filter_map(|it| {
            Some(Quote {
                text: it.text.clone(),
                anchor: it.anchor.clone()?,
            })
        });

        let log = facts.log;
        let has_history = facts.log.absence().is_none();
        let files = facts
            .graph
            .project
            .files()
            .map(|it| it.1)
            .filter(|it| has_history && is_source(it));
        let files: Vec<&str> = files
            .map(|it| it.path.as_str())
            .filter(|it| options.covers(it))
            .collect();
        let hotspots = log
            .hotspots(files.iter().copied())
            .into_iter()
            .take(MAX_HOTSPOTS)
            .map(|it| HotFile {
                file: it.file.to_owned(),
                commits: it.commits,
                fix_commits: it.fixes.len(),
                race_fixes: it.fixes.iter().filter(|it| is_race_fix(it)).count(),
            });
        let mut fixes: Vec<_> = files.iter().flat_map(|it| log.fixes(it)).collect();
        fixes.sort_by_cached_key(|it| (!is_race_fix(it), Reverse(it.time), &it.id));
        fixes.dedup_by_key(|it| &it.id);
        Self {
            mechanism_hints,
            why_comments: quotes
                .filter(|it| options.covers(&it.anchor.file))
                .collect(),
            history: ledger.coverage.history.clone(),
            hotspots: hotspots.collect(),
            fix_subjects_sample: fixes.into_iter().take(MAX_FIXES).map(Into::into).collect(),
        }
    }
}
