//! Who calls or names an export, in a few words.

use coderec_semantic::{Call, FileId, Symbol, Via};
use coderec_source::prose::count;
use rustc_hash::FxHashSet;

use super::Report;
use crate::document::{Spans, code, some_of};
use crate::phrases::inferred;
use crate::spans;

/// How many places are named for each kind of use.
const MAX_SITES: usize = 3;

/// Converts to its text only if it is shown. A popular function has thousands of callers.
struct CallSite<'r> {
    report: &'r Report<'r>,
    call: &'r Call,
}

impl From<CallSite<'_>> for Spans {
    fn from(CallSite { report, call }: CallSite) -> Self {
        let anchor = report.anchor(call.from, call.line);
        let Some(decl) = call.caller else {
            return anchor.into();
        };
        let file = call.from;
        let caller = Symbol { file, decl }.qualified(&report.graph.project);
        if caller.is_empty() {
            anchor.into()
        } else {
            spans![code(caller), " at ", anchor]
        }
    }
}

/// A phrase for each kind of use that `symbol` is known to have.
pub(super) fn of(report: &Report, symbol: Symbol) -> Vec<Spans> {
    let home = report.modules.of(symbol.file);
    // A use from further away says more, so it sorts first.
    let nearness = |file: FileId| (report.modules.of(file) == home, file == symbol.file);
    let is_recursive = |call: &Call| call.from == symbol.file && call.caller == Some(symbol.decl);
    let calls: Vec<&Call> = report
        .calls
        .to(report.graph, symbol)
        .filter(|call| call.via != Via::Name && !is_recursive(call))
        .collect();
    let callers = |vias: &[Via]| {
        let mut sites = calls.clone();
        sites.retain(|call| !call.is_auxiliary && vias.contains(&call.via));
        sites.sort_by_key(|call| (nearness(call.from), call.from, call.caller, call.line));
        sites.dedup_by_key(|call| (call.from, call.caller));
        some_of(
            sites.into_iter().map(|call| CallSite { report, call }),
            MAX_SITES,
        )
    };

    let mut using_files: FxHashSet<FileId> = calls.iter().map(|call| call.from).collect();
    let references = report.graph.imports.references_to(symbol);
    let mut other_uses: Vec<_> = references
        .iter()
        .filter(|reference| !reference.is_auxiliary && !using_files.contains(&reference.file))
        .collect();
    other_uses.sort_by_key(|reference| nearness(reference.file));
    let other_uses = other_uses
        .iter()
        .map(|reference| report.anchor(reference.file, reference.line));

    let mut phrases = Vec::new();
    let certain = callers(&[Via::Binding]);
    if !certain.is_empty() {
        phrases.push(spans!["called by ", certain]);
    }
    let possible = callers(&[Via::Possible, Via::Held, Via::Override]);
    if !possible.is_empty() {
        phrases.push(spans!["may be called ", inferred(), " by ", possible]);
    }
    let passing = callers(&[Via::Value]);
    if !passing.is_empty() {
        phrases.push(spans!["passed on by ", passing]);
    }
    let naming = some_of(other_uses, MAX_SITES);
    if !naming.is_empty() {
        phrases.push(spans!["used by ", naming]);
    }
    if phrases.is_empty() {
        using_files.extend(references.iter().map(|reference| reference.file));
        if !using_files.is_empty() {
            let files = count(using_files.len(), "test or migration file");
            phrases.push(spans!["seen used only by ", files]);
        }
    }
    phrases
}
