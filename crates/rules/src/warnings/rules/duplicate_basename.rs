//! Files of one name, of which an edit or an import may pick the wrong one.

use std::collections::{BTreeMap, BTreeSet};

use coderec_source::path;
use coderec_source::prose::some_of;

use super::warning;
use crate::Rule;
use crate::diagnostic::{Diagnostic, Severity};
use crate::warnings::{Context, Fields};

pub(crate) const RULE: Rule = Rule::warning("duplicate-basename", check)
    .finds("Files of one name that share their exports or their content.")
    .spares("Names that convention repeats, such as `index.ts`, unless one file is a leftover.");

fn check(context: &Context) -> Vec<Diagnostic> {
    let copies = &context.copies;
    let mut namesakes: BTreeMap<&str, BTreeSet<usize>> = BTreeMap::new();
    for pair in copies.pairs.iter().filter(|pair| pair.is_mistakable) {
        let [name, other] = copies.ends(pair).map(|file| path::name(file.path));
        if name == other {
            namesakes.entry(name).or_default().extend(pair.ends);
        }
    }
    let mut diagnostics = Vec::new();
    for (name, positions) in namesakes {
        let files = positions.iter().map(|position| &copies.files[*position]);
        let paths = files.clone().map(|file| file.path);
        let concern = format!(
            "{} share their name and much of what they hold, so an edit or an import may pick \
             the wrong one.",
            some_of(paths.clone().map(str::to_owned), 4)
        );
        let action = "Keep one, or rename them for what tells them apart.";
        let several_run = files.filter(|file| file.runs).count() > 1;
        let severity = if several_run {
            Severity::High
        } else {
            Severity::Medium
        };
        diagnostics
            .push(warning(Fields::DuplicateBasename, name, paths, concern, action).at(severity));
    }
    diagnostics
}
