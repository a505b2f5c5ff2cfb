//! `inventory.json`: where to start reading.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use coderec_facts::Facts;
use coderec_rules::findings::{Decision, EvidenceKind};
use coderec_semantic::Quote;
use coderec_source::history::is_race_fix;
use schemars::JsonSchema;
use serde::Serialize;

use crate::mechanisms::selection::is_source;
use crate::mechanisms::{Category, Change, Ledger, Options};

// The inventory says where to start, so each of its lists is short.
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
        let mut why_comments = Vec::new();
        for evidence in decisions.iter().flat_map(|decision| &decision.evidence) {
            if evidence.kind == EvidenceKind::Comment
                && let Some(anchor) = &evidence.anchor
                && options.covers(&anchor.file)
            {
                why_comments.push(Quote {
                    text: evidence.text.clone(),
                    anchor: anchor.clone(),
                });
            }
        }
        let log = facts.log;
        let mut files: Vec<&str> = Vec::new();
        for (_, file) in facts.graph.project.files() {
            if log.absence().is_none() && is_source(facts.graph, file) && options.covers(&file.path)
            {
                files.push(&file.path);
            }
        }
        let hotspots = log
            .hotspots(files.iter().copied())
            .into_iter()
            .take(MAX_HOTSPOTS);
        let hotspots = hotspots.map(|hotspot| HotFile {
            file: hotspot.file.to_owned(),
            commits: hotspot.commits,
            fix_commits: hotspot.fixes.len(),
            race_fixes: hotspot.fixes.iter().filter(|fix| is_race_fix(fix)).count(),
        });
        let mut fixes: Vec<_> = files.iter().flat_map(|file| log.fixes(file)).collect();
        fixes.sort_by_cached_key(|fix| (!is_race_fix(fix), Reverse(fix.time), &fix.id));
        fixes.dedup_by_key(|fix| &fix.id);
        Self {
            mechanism_hints: hints(ledger),
            why_comments,
            history: ledger.coverage.history.clone(),
            hotspots: hotspots.collect(),
            fix_subjects_sample: fixes.into_iter().take(MAX_FIXES).map(Into::into).collect(),
        }
    }
}

fn hints(ledger: &Ledger) -> BTreeMap<Category, Vec<Hint>> {
    let mut counts: BTreeMap<(Category, &str), usize> = BTreeMap::new();
    for mechanism in &ledger.mechanisms {
        for anchor in &mechanism.anchors {
            *counts
                .entry((mechanism.category, &anchor.file))
                .or_default() += 1;
        }
    }
    let mut by_category: BTreeMap<Category, Vec<Hint>> = BTreeMap::new();
    for ((category, file), places) in counts {
        let file = file.to_owned();
        by_category
            .entry(category)
            .or_default()
            .push(Hint { file, places });
    }
    for hints in by_category.values_mut() {
        hints.sort_by_key(|hint| Reverse(hint.places));
        hints.truncate(MAX_HINTS);
    }
    by_category
}
