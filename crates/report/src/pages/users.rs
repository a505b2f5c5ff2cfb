//! Who calls or names an export, in a few words.

use coderec_semantic::{Call, FileId, Symbol, Via};
use coderec_source::Anchor;
use coderec_source::prose::{code, count, some_of};
use rustc_hash::FxHashSet;

use super::{INFERRED, Report};

const SHOWN: usize = 3;

/// Each part starts with a separator. Where nothing is known to use it, there is none.
pub(super) fn of(report: &Report, symbol: Symbol) -> String {
    let graph = report.graph;
    let project = &report.graph.project;
    let home = report.modules.of(symbol.file);
    // The further away, the more it says.
    let distance = |file: FileId| (report.modules.of(file) == home, file == symbol.file);
    let place = |file: FileId, line| code(Anchor::line(&project[file].path, line));
    let calls = report.calls.to(graph, symbol).filter(|it| {
        it.via != Via::Name && (it.from, it.caller) != (symbol.file, Some(symbol.decl))
    });
    let sites = |vias: &[Via]| {
        let mut sites: Vec<&Call> = calls
            .clone()
            .filter(|it| !it.is_auxiliary && vias.contains(&it.via))
            .collect();
        sites.sort_by_key(|it| (distance(it.from), it.from, it.caller, it.line));
        sites.dedup_by_key(|it| (it.from, it.caller));
        let caller = |it: &Call| {
            it.caller
                .map(|decl| {
                    Symbol {
                        file: it.from,
                        decl,
                    }
                    .qualified(project)
                })
                .filter(|name| !name.is_empty())
        };
        let told = |it: &Call| {
            caller(it).map_or(String::new(), |name| format!("{} at ", code(name)))
                + &place(it.from, it.line)
        };
        let shown = sites
            .iter()
            .enumerate()
            .map(|(at, it)| if at <= SHOWN { told(it) } else { String::new() });
        some_of(shown, SHOWN)
    };
    let calling: FxHashSet<FileId> = calls.clone().map(|it| it.from).collect();
    let references = graph.imports.references_to(symbol);
    let mut others: Vec<_> = references
        .iter()
        .filter(|it| !it.is_auxiliary && !calling.contains(&it.file))
        .collect();
    others.sort_by_key(|it| distance(it.file));
    let parts = [
        ("called by".to_owned(), sites(&[Via::Binding])),
        (
            format!("may be called {INFERRED} by"),
            sites(&[Via::Possible, Via::Held, Via::Override]),
        ),
        ("passed on by".to_owned(), sites(&[Via::Value])),
        (
            "used by".to_owned(),
            some_of(others.iter().map(|it| place(it.file, it.line)), SHOWN),
        ),
    ];
    let told: String = parts
        .iter()
        .filter(|(_, list)| !list.is_empty())
        .map(|(verb, list)| format!(" · {verb} {list}"))
        .collect();
    let aside: FxHashSet<FileId> = calling
        .into_iter()
        .chain(references.iter().map(|it| it.file))
        .collect();
    if told.is_empty() && !aside.is_empty() {
        format!(
            " · seen used only by {}",
            count(aside.len(), "test or migration file")
        )
    } else {
        told
    }
}
