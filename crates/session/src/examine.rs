//! Runs the rules for findings, and keeps a part of a repository from seeming to be all of it.
//!
//! A folder of a monorepo or a sparse checkout hides users, manifests and configs. So a finding
//! there that says that something is unused or missing is kept only if an analysis of the whole
//! repository has it too. Nothing else of that analysis is used, so no text from outside the root
//! reaches any output.

use std::collections::HashSet;

use coderec_facts::Facts;
use coderec_rules::findings::Finding;
use coderec_semantic::{Gap, GapKind, Modules};
use coderec_source::{Source, path, prose};

use crate::analysis::Wired;
use crate::{Error, Session};

/// The findings before any triage decision is applied.
#[derive(Clone, Default)]
pub(crate) struct Examined {
    pub findings: Vec<Finding>,
    /// What seems unused or missing in this part of the repository, where the rest could not be
    /// read to settle it.
    pub unsettled: Vec<Finding>,
}

/// The findings of a whole repository, as far as a part of it needs them.
struct WholeFindings {
    /// The path of the analysed folder, from the top of the repository.
    prefix: String,
    /// The rule, the file and the line of each finding.
    places: HashSet<(String, String, u32)>,
}

impl WholeFindings {
    fn has(&self, finding: &Finding) -> bool {
        self.places.contains(&(
            finding.rule.clone(),
            path::child(&self.prefix, &finding.file),
            finding.line,
        ))
    }
}

impl Session {
    /// Runs the rules. `commit` is the one whose files `facts` was made from, or `None` for the
    /// working tree.
    pub(crate) fn examine(&self, source: &Source, facts: Facts, commit: Option<&str>) -> Examined {
        self.listener.phase("Looking for what is wrong", 0);
        let recent = facts.log.recent();
        let facts = Facts {
            log: recent.as_ref().unwrap_or(facts.log),
            ..facts
        };
        // The whole repository is analysed only once some finding needs it.
        let mut whole = None;
        let mut unsettled = Vec::new();
        let findings = coderec_rules::findings::examine_part(facts, |finding| {
            match whole.get_or_insert_with(|| self.examine_whole(source, commit)) {
                Ok(whole) => whole.has(finding),
                Err(cause) => {
                    if finding.is_open() {
                        facts.graph.project.report(Gap {
                            kind: GapKind::Partial,
                            file: finding.file.clone(),
                            line: None,
                            cause: format!(
                                "what is unused or missing here cannot be known, since {cause}"
                            ),
                        });
                        unsettled.push(finding.clone());
                    }
                    false
                }
            }
        });
        Examined {
            findings,
            unsettled,
        }
    }

    /// Analyses the whole repository. An error is a clause that gives the reason, and can end a
    /// sentence.
    fn examine_whole(
        &self,
        source: &Source,
        commit: Option<&str>,
    ) -> Result<WholeFindings, String> {
        let unreadable =
            |error: Error| format!("the rest of the repository cannot be read ({error})");
        let whole = source
            .whole()
            .ok_or("git cannot read the rest of the repository")?;
        let tree = match commit {
            Some(commit) => whole.tree_at(commit),
            None => whole.working_tree(),
        };
        let tree = tree.map_err(|error| unreadable(error.into()))?;
        let mut session = self.clone();
        // The paths in a config that was given for a folder mean nothing from the top.
        if !source.prefix().is_empty() {
            session.config = None;
        }
        let head = whole.commit(commit.unwrap_or("HEAD")).ok();
        let (graph, log) = session
            .graph_and_log(&whole, tree.clone(), None, head.as_deref())
            .map_err(unreadable)?;
        let wired = Wired::of(&graph, &*self.listener);
        let findings =
            coderec_rules::findings::examine(wired.facts(&graph, &Modules::draw(&graph), &log));
        let missing = tree.missing();
        if !missing.is_empty() {
            return Err(format!(
                "this partial clone lacks {} of the repository",
                prose::count(missing.len(), "file")
            ));
        }
        let places = findings
            .into_iter()
            .map(|finding| (finding.rule, finding.file, finding.line))
            .collect();
        Ok(WholeFindings {
            prefix: source.prefix(),
            places,
        })
    }
}
