//! The grade that each claim has now, given the source as it is.
//!
//! A downgrade that coderec made for a changed source stays in the ledger, but counts only while
//! the source differs. So a claim is observed again once its branch is checked out again.

use std::collections::HashSet;
use std::sync::OnceLock;

use coderec_report::claims::{self, Downgrade, Entry, Grade, Graded};
use coderec_source::history::{DEPTH, Log};
use coderec_source::{Anchor, Source, Tree};

use super::{measurement, pins};
use crate::{BUILD, Error, Session, full};

/// The claims of a ledger, checked against the present source.
pub(super) struct Standing {
    pub claims: Vec<Graded>,
    /// A downgrade for each claim whose source has changed since the ledger was last written.
    pub new_downgrades: Vec<Entry>,
    /// A sentence that explains each of `new_downgrades`.
    pub changes: Vec<String>,
}

fn automatic_downgrade(claim: &str, anchor: &Anchor, lines_now: &str) -> Result<Entry, Error> {
    Ok(Entry::Downgrade(Downgrade {
        claim: claim.to_owned(),
        grade: Grade::Unverified,
        weak_link: format!("The source at {anchor} has changed."),
        text: None,
        measurement: measurement(
            "coderec full".to_owned(),
            lines_now,
            None,
            format!("coderec {BUILD}"),
        ),
        automatic: true,
        by: "coderec".to_owned(),
        at: full::now()?,
    }))
}

impl Session {
    /// Locates every pin of `entries` in `tree`, and grades the claims accordingly.
    pub(super) fn standing(
        &self,
        source: &Source,
        tree: &dyn Tree,
        mut entries: Vec<Entry>,
    ) -> Result<Standing, Error> {
        // History is read only once a claim's file turns out to be gone.
        let log = OnceLock::new();
        let read_log = || {
            let head = source.commit("HEAD").ok()?;
            let log =
                Log::read_deep(source, &head, DEPTH, self.cache_dir(source).as_deref()).ok()?;
            Some(log.with_renames(tree.renamed_since(&head)))
        };
        let renamed = |file: &str| {
            Some(
                log.get_or_init(read_log)
                    .as_ref()?
                    .renamed(file)?
                    .to_owned(),
            )
        };

        let mut present_anchors = Vec::new();
        let mut unchanged_claims = HashSet::new();
        let mut new_downgrades = Vec::new();
        let mut changes = Vec::new();
        for claim in claims::graded(&entries) {
            let mut anchors = Vec::new();
            let mut first_change = None;
            for pin in &claim.recorded.anchors {
                // A file outside a sparse checkout is not gone, and cannot have been edited here.
                let file = &pin.anchor.file;
                if tree.listing().is_sparse(file)
                    || tree.read(file).is_err() && tree.missing().contains(file)
                {
                    anchors.push(pin.anchor.clone());
                    continue;
                }
                match self.run(|| pins::locate(tree, pin, renamed)) {
                    Ok(anchor) => anchors.push(anchor),
                    Err(lines_now) => {
                        anchors.push(pin.anchor.clone());
                        first_change.get_or_insert((&pin.anchor, lines_now));
                    }
                }
            }
            let is_unverified = claim.recorded.grade == Grade::Unverified
                || claim
                    .downgrades
                    .iter()
                    .any(|downgrade| downgrade.grade == Grade::Unverified);
            match first_change {
                None => {
                    unchanged_claims.insert(claim.id.clone());
                }
                Some((anchor, lines_now)) if !is_unverified => {
                    new_downgrades.push(automatic_downgrade(&claim.id, anchor, &lines_now)?);
                    changes.push(format!(
                        "{} rests on {anchor}, which has changed: {}",
                        claim.id, claim.text
                    ));
                }
                Some(_) => {}
            }
            present_anchors.push(anchors);
        }

        // An automatic downgrade stops counting once the source matches again.
        entries.retain(|entry| match entry {
            Entry::Downgrade(downgrade) => {
                !(downgrade.automatic && unchanged_claims.contains(&downgrade.claim))
            }
            Entry::Claim(_) => true,
        });
        entries.extend(new_downgrades.iter().cloned());
        let mut claims = claims::graded(&entries);
        for (claim, anchors) in claims.iter_mut().zip(present_anchors) {
            claim.anchors = anchors;
        }
        Ok(Standing {
            claims,
            new_downgrades,
            changes,
        })
    }
}
