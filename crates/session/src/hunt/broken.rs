//! What a change broke in the files that it did not touch.

use std::collections::HashSet;

use coderec_rules::hunt::{Finding, Hunter};
use coderec_semantic::{FileId, Modules};
use coderec_source::{Base, Source};

use crate::analysis::Wired;
use crate::{Error, Session};

/// What makes two findings the same before and after a change. A file that did not change has its
/// findings on the same lines. A suspicion that has become certain counts as new.
fn key(finding: &Finding) -> (&str, &Option<String>, Option<u32>, bool) {
    (
        &finding.rule,
        &finding.file,
        finding.line,
        finding.is_confirmed(),
    )
}

impl Session {
    /// What the rules find in the untouched files now and did not find there at `base`, and what
    /// the rules that compare the two states find in any target.
    pub(super) fn broken_since(
        &self,
        source: &Source,
        base: &Base,
        hunter: &Hunter,
        coherence: &[coderec_rules::findings::Finding],
        (changed, untouched): (&[FileId], &[FileId]),
    ) -> Result<Vec<Finding>, Error> {
        if changed.is_empty() && untouched.is_empty() {
            return Ok(Vec::new());
        }
        let (graph, log) =
            self.graph_and_log(source, base.tree.clone(), None, base.commit.as_deref())?;
        let compared = hunter.run_change_rules(&graph, &[changed, untouched].concat());
        let mut found = hunter.run_rules(untouched, coherence);
        if found.is_empty() {
            base.require_complete()?;
            return Ok(compared);
        }
        let wired = Wired::of(&graph, &*self.listener);
        let modules = Modules::draw(&graph);
        let earlier_inputs = wired.facts(&graph, &modules, &log);
        let examined = self.examine(source, earlier_inputs, base.commit.as_deref());
        let mut files: Vec<FileId> = found
            .iter()
            .filter_map(|finding| graph.project.id(finding.file.as_ref()?))
            .collect();
        files.sort_unstable();
        files.dedup();
        let earlier = Hunter::new(earlier_inputs)
            .run_rules(&files, &[examined.findings, examined.unsettled].concat());
        base.require_complete()?;
        let known: HashSet<_> = earlier.iter().map(key).collect();
        found.retain(|finding| !known.contains(&key(finding)));
        found.extend(compared);
        Ok(found)
    }
}
