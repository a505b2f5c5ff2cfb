//! The pages of a CID. Each builds a [`Document`].

mod briefing;
mod card;
mod coherence;
mod coverage;
mod dependencies;
mod endpoints;
mod first_screen;
mod history;
mod neighbours;
mod phrases;
mod register;
mod rules;
mod runtime;
mod status;
mod structure;
mod system_map;
mod users;

use std::collections::BTreeMap;

use coderec_explain::mechanisms::Ledger;
use coderec_explain::outline::Outline;
use coderec_facts::{Coverage, Facts, Wiring};
use coderec_rules::findings::{Decision, Finding};
use coderec_semantic::{Calls, FileId, Graph, ModuleId, Modules};
use coderec_source::history::Log;
use coderec_source::{Anchor, Redacted};
use coderec_verify::{DIGESTS_FILE, JSON_FILE};
use rayon::prelude::*;
use rustc_hash::FxHashSet;

pub use self::card::stale_card;
use self::card::{Card, CardContext};
pub(crate) use self::first_screen::{NEXT_SECTION, REASONS_SECTION};
pub use self::rules::rules_page;
pub use self::status::status_page;
pub(crate) use self::status::{DIRTY_NOTE, headline};
use crate::cid::{COHERENCE_FILE, FIRST_SCREEN_FILE, MAP_FILE, REGISTER_FILE};
use crate::document::{Document, markdown, terminal};
use crate::{Cid, Metadata, names};

/// An analysis, and all that follows from it for the pages.
pub struct Report<'a> {
    pub(crate) graph: &'a Graph,
    calls: &'a Calls,
    pub(crate) modules: &'a Modules,
    wiring: &'a Wiring,
    pub(crate) coverage: &'a Coverage,
    outline: &'a Outline,
    pub(crate) log: Option<&'a Log>,
    pub(crate) ledger: Option<&'a Ledger>,
    /// For each module, the path of its card if it has a current one.
    cards: Vec<Option<String>>,
    /// Its verification is empty until the gates have run.
    pub cid: Cid,
}

/// The files of a CID, and the trees of the parts that are also shown in other forms.
pub struct CidPages {
    /// Every file but those that users and the gates write, by its path in the CID.
    pub files: BTreeMap<String, Redacted>,
    /// A CID that is only a map has no file for it.
    pub first_screen: Document,
    /// The top of each current card.
    pub(crate) briefings: BTreeMap<ModuleId, Document>,
}

impl<'a> Report<'a> {
    pub fn new(
        facts: Facts<'a>,
        outline: &'a Outline,
        findings: &[Finding],
        decisions: &[Decision],
        metadata: Metadata,
    ) -> Self {
        let modules = facts.modules;
        let cards: Vec<Option<String>> = modules
            .all()
            .zip(names::cards(modules))
            .map(|((_, module), card)| metadata.covers(module.path()).then_some(card))
            .collect();
        Self {
            graph: facts.graph,
            calls: facts.calls,
            modules,
            wiring: facts.wiring,
            coverage: facts.coverage(),
            outline,
            log: None,
            ledger: None,
            cid: Cid::new(facts, outline, &cards, findings, decisions, metadata),
            cards,
        }
    }

    /// Adds each module's history to its card.
    pub fn with_log(mut self, log: &'a Log) -> Self {
        self.log = Some(log);
        self
    }

    /// Adds the mechanisms that must not break.
    pub fn with_ledger(mut self, ledger: &'a Ledger) -> Self {
        self.ledger = Some(ledger);
        self
    }

    pub fn pages(&self) -> CidPages {
        let mut files = BTreeMap::new();
        let mut briefings = BTreeMap::new();
        let cards = self.map_cards(|card| {
            let name = self.card_name(card.id)?;
            let briefing = card.briefing();
            let text = markdown::page_of_parts(&[&briefing, &card.reference()]);
            Some((card.id, briefing, name, text))
        });
        for (id, briefing, name, text) in cards {
            files.insert(name.to_owned(), text);
            briefings.insert(id, briefing);
        }

        let first_screen = self.first_screen();
        let mut add_page = |name: &str, page: &Document| {
            files.insert(name.to_owned(), markdown::page(page));
        };
        add_page(MAP_FILE, &system_map::build(self));
        if !self.is_map() {
            add_page(FIRST_SCREEN_FILE, &first_screen);
            add_page(COHERENCE_FILE, &coherence::build(self));
            add_page(REGISTER_FILE, &register::build(self));
        }
        files.insert(JSON_FILE.to_owned(), self.cid.to_json());
        files.insert(DIGESTS_FILE.to_owned(), self.digests());
        CidPages {
            files,
            first_screen,
            briefings,
        }
    }

    /// A line for each file that the CID rests on, with its digest.
    fn digests(&self) -> Redacted {
        let mut lines = Redacted::new();
        for (file, digest) in self.graph.project.foundations() {
            lines.push_escaped(file, |file, lines| {
                lines.push_str(&format!("{file}\t{digest}\n"));
            });
        }
        lines
    }

    /// The briefing of each module as plain text, by the module's path.
    pub fn briefings(&self) -> BTreeMap<String, String> {
        let briefings = self.map_cards(|card| {
            let path = self.modules[card.id].path().to_owned();
            Some((path, terminal::render(&card.briefing()).into()))
        });
        briefings.into_iter().collect()
    }

    /// Calls `build` for the card of every module, in parallel.
    fn map_cards<T: Send>(&self, build: impl Fn(Card) -> Option<T> + Sync) -> Vec<T> {
        let context = CardContext::of(self);
        let ids: Vec<ModuleId> = self.modules.all().map(|(id, _)| id).collect();
        ids.into_par_iter()
            .filter_map(|id| {
                build(Card {
                    report: self,
                    context: &context,
                    id,
                })
            })
            .collect()
    }

    pub fn first_screen(&self) -> Document {
        first_screen::build(self)
    }

    /// Whether the CID is the system map alone.
    pub fn is_map(&self) -> bool {
        self.cid.metadata.is_map_only()
    }

    /// The open findings that nobody has accepted.
    fn pending(&self) -> impl Iterator<Item = &Finding> {
        let ratified = &self.cid.metadata.ratified;
        let accepted: FxHashSet<&str> = ratified.iter().map(|entry| entry.id.as_str()).collect();
        self.cid
            .findings
            .iter()
            .filter(move |finding| finding.is_open() && !accepted.contains(finding.id.as_str()))
    }

    pub(crate) fn card_name(&self, module: ModuleId) -> Option<&str> {
        self.cards[module.index()].as_deref()
    }

    fn path(&self, file: FileId) -> &str {
        &self.graph.project[file].path
    }

    fn anchor(&self, file: FileId, line: u32) -> Anchor {
        Anchor::line(self.path(file), line)
    }

    /// The module of a file of any kind.
    fn module_of(&self, file: &str) -> Option<ModuleId> {
        self.graph
            .project
            .id(file)
            .and_then(|id| self.modules.of(id))
            .or_else(|| self.modules.around(file))
    }
}
