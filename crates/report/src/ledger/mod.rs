//! The ledger of mechanisms and its inventory, as files and as a summary.

mod folder;
mod inventory;
mod page;

use std::collections::BTreeMap;

use coderec_explain::mechanisms::{Basis, Label, Ledger, Mechanism};
use coderec_semantic::Quote;
use coderec_source::prose::{code, count, cut, some_of};
use coderec_source::{Anchor, redact};

pub use self::folder::{Header, InventoryFile, LedgerFile, write};
use crate::markdown::{self, message};
use crate::names::word;

const RISKIEST: usize = 5;

/// A purpose, with where it comes from.
fn purpose(it: &Mechanism) -> String {
    match &it.basis {
        Some(Basis::Comment { anchor }) => markdown::quote(&Quote {
            text: it.purpose.clone(),
            anchor: anchor.clone(),
        }),
        Some(Basis::Commit(change)) => markdown::said(&it.purpose, &change.commit, &change.date),
        Some(Basis::Test { name, anchor }) => {
            format!(
                "{} Tested by {} {}",
                message(&it.purpose),
                code(name),
                code(anchor)
            )
        }
        Some(Basis::Model {
            model,
            quote,
            anchor,
        }) => {
            let cited = coderec_assist::models::Cited {
                quote: quote.clone(),
                anchor: anchor.clone(),
            };
            format!(
                "By {}: {}",
                code(model),
                markdown::cited(&it.purpose, &cited)
            )
        }
        None => message(&it.purpose),
    }
}

/// A mechanism on one line of a card.
pub(crate) fn line(it: &Mechanism) -> String {
    let told = if it.evidence == Label::Unknown {
        message(&it.does)
    } else {
        purpose(it)
    };
    let label = if it.evidence == Label::Unknown {
        "purpose unknown".to_owned()
    } else {
        word(it.evidence)
    };
    format!(
        "{} {}: {told} *({label})*",
        message(&it.name),
        code(&it.anchors[0])
    )
}

/// Whether the line of a mechanism already has what stands at `anchor`.
pub(crate) fn quotes(it: &Mechanism, anchor: &Anchor) -> bool {
    let overlaps = |own: &Anchor| {
        own.file == anchor.file && own.line <= anchor.end_line && anchor.line <= own.end_line
    };
    overlaps(&it.anchors[0])
        || matches!(&it.basis, Some(Basis::Comment { anchor }) if overlaps(anchor))
}

/// How often each value occurs, as `word 3`.
fn tally<T: Ord + serde::Serialize>(values: impl Iterator<Item = T>) -> String {
    let mut counts: BTreeMap<T, usize> = BTreeMap::new();
    for it in values {
        *counts.entry(it).or_default() += 1;
    }
    some_of(
        counts
            .into_iter()
            .map(|(value, number)| format!("{} {number}", word(value))),
        usize::MAX,
    )
}

/// What was not investigated, in a few words each.
fn gaps(ledger: &Ledger) -> Vec<String> {
    let it = &ledger.coverage;
    let files = [
        (it.out_of_scope, "outside the scope"),
        (it.unparsed.len(), "not parsed"),
        (it.missing_objects.len(), "without old versions in git"),
    ];
    let files = files
        .into_iter()
        .filter(|it| it.0 > 0)
        .map(|(number, why)| format!("{} {why}", count(number, "file")));
    let budgets = it
        .frontier
        .iter()
        .map(|(flag, left)| format!("{} beyond {flag}", count(left.len(), "file")));
    let history = (it.history != "present").then(|| format!("history: {}", it.history));
    let cut = it
        .is_history_cut
        .then(|| format!("commits beyond the last {}", it.commits));
    let generic = (!it.generic_only.is_empty())
        .then(|| format!("only generic probes for {}", it.generic_only.join(", ")));
    history
        .into_iter()
        .chain(cut)
        .chain(files)
        .chain(budgets)
        .chain(generic)
        .collect()
}

/// For a terminal, in fewer than 15 lines.
pub fn summary(ledger: &Ledger, page: &std::path::Path) -> Vec<String> {
    let all = &ledger.mechanisms;
    let labelled =
        |label: &str, told: String| (!told.is_empty()).then(|| format!("{label}: {told}"));
    let mut lines = vec![format!(
        "{} in {}",
        count(all.len(), "mechanism"),
        count(ledger.coverage.files, "file")
    )];
    lines.extend(labelled("Tags", tally(all.iter().flat_map(|it| &it.tags))));
    lines.extend(labelled(
        "Evidence",
        tally(all.iter().map(|it| it.evidence)),
    ));
    lines.extend(labelled(
        "Verdicts",
        tally(all.iter().filter_map(|it| it.verdict)),
    ));
    for (at, it) in ledger
        .foremost(|_| true)
        .into_iter()
        .take(RISKIEST)
        .enumerate()
    {
        lines.extend((at == 0).then(|| "Highest risk:".to_owned()));
        let name = it.name.replace('`', "");
        let first = &it.anchors[0];
        lines.push(format!(
            "  {} {name}, {}:{}: {}",
            it.id,
            first.file,
            first.line,
            cut(&it.purpose, 110)
        ));
    }
    lines.extend(labelled("Not investigated", gaps(ledger).join("; ")));
    lines.push(format!("Written to {}", page.display()));
    lines
        .into_iter()
        .map(|it| it.replace(redact::is_unprintable, " ").replace('\n', " "))
        .collect()
}
