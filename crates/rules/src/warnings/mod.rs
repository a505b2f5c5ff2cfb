//! The warnings of a codemap, about code that is not the code that runs.

mod backups;
mod context;
mod copies;
mod leftovers;
mod output;
mod rows;
pub(crate) mod rules;

use coderec_facts::Facts;
use coderec_facts::snapshot::Snapshot;

pub(crate) use self::context::Context;
pub use self::output::{built_files, output_folders, stale_output};
pub(crate) use self::rows::Fields;
pub use self::rows::{
    BackupDirectory, DETECTORS, Designation, DuplicateBasename, Level, NearDuplicate, Orphan,
    Reason, StaleOutput, SuspiciousName, Warnings,
};
use crate::{Output, RULES, Rule, exemption, runner};

/// All warnings but those of [`stale_output`].
pub fn detect(snapshot: &Snapshot, facts: &Facts) -> Warnings {
    let context = Context::of(snapshot, *facts);
    let rules: Vec<&Rule> = RULES
        .iter()
        .filter(|rule| rule.output == Output::Warning)
        .collect();
    let mut warnings = Warnings::default();
    for (rule, diagnostic) in runner::on_snapshot(&context, &rules) {
        if !exemption::names(facts, rule, &diagnostic) {
            warnings.add(diagnostic);
        }
    }
    warnings
}
