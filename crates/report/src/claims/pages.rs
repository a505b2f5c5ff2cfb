//! Claims in the files of a CID. Each file has them in one block, which can be replaced with no
//! analysis.

use coderec_source::prose::count;
use coderec_source::{Redacted, path};
use coderec_verify::{CLAIMS_END, CLAIMS_START, without_claims};

use super::{Downgrade, Grade, Graded};
use crate::document::markdown::{self, MARKER};
use crate::document::{Document, Spans, code, labelled, link, message, some_of, strong, text};
use crate::listing::redacted_lines;
use crate::names::word;
use crate::{FIRST_SCREEN_FILE, ModuleEntry, phrases, spans};

pub const PAGE: &str = "claims.md";

const MAX_ANCHORS: usize = 6;

/// The text of the file `name` with `claims` in it, given its `stored` text. `None` if that file
/// has no place for claims.
pub fn patch(
    name: &str,
    stored: &str,
    claims: &[Graded],
    modules: &[ModuleEntry],
) -> Option<Redacted> {
    if name == PAGE {
        let is_needed = !claims.is_empty() || !stored.is_empty();
        return is_needed.then(|| markdown::page(&claims_page(claims)));
    }
    let mut page = Redacted::stored(without_claims(stored));
    let end = page.rfind(MARKER)?;
    let block = match name {
        FIRST_SCREEN_FILE => first_screen_block(claims),
        _ => card_block(name, claims, modules),
    };
    if let Some(block) = block {
        page.replace_range(end..end, &markdown::blocks(&block));
    }
    Some(page)
}

/// A section between the comments by which it is found again.
fn delimited(fill: impl FnOnce(&mut Document)) -> Document {
    let mut block = Document::new();
    block.comment(CLAIMS_START);
    block.section("Claims");
    fill(&mut block);
    block.comment(CLAIMS_END);
    block
}

fn first_screen_block(claims: &[Graded]) -> Option<Document> {
    if claims.is_empty() {
        return None;
    }
    let totals = [Grade::Observed, Grade::Inferred, Grade::Unverified].map(|grade| {
        let number = claims.iter().filter(|claim| claim.grade == grade).count();
        format!("{number} {}", word(grade))
    });
    let summary = spans![
        "People and agents have recorded ",
        link(count(claims.len(), "claim"), PAGE),
        format!(": {}.", totals.join(", ")),
    ];
    Some(delimited(|block| block.paragraph(summary)))
}

fn card_block(card: &str, claims: &[Graded], modules: &[ModuleEntry]) -> Option<Document> {
    let mut lines = Vec::new();
    for claim in claims {
        if claim
            .anchors
            .iter()
            .any(|anchor| card_of(&anchor.file, modules) == Some(card))
        {
            lines.push(spans![
                message(&claim.redacted().text),
                " ",
                some_of(&claim.anchors, MAX_ANCHORS),
                " ",
                phrases::grade(standing(claim)),
                " ",
                link(&claim.id, format!("../{PAGE}")),
            ]);
        }
    }
    if lines.is_empty() {
        return None;
    }
    Some(delimited(|block| block.list(lines)))
}

/// The card of the innermost module around `file`.
fn card_of<'m>(file: &str, modules: &'m [ModuleEntry]) -> Option<&'m str> {
    modules
        .iter()
        .filter(|module| module.path == "." || path::is_within(file, &module.path))
        .max_by_key(|module| module.path.trim_matches('.').len())
        .map(|module| module.card.as_str())
}

/// A claim's grade, and the one that it was recorded with if that was another.
fn standing(claim: &Graded) -> String {
    let mut standing = word(claim.grade);
    if let Some(link) = &claim.weakest_link {
        standing += &format!(", by {link}");
    }
    if claim.grade != claim.recorded.grade {
        standing += &format!("; recorded as {}", word(claim.recorded.grade));
    }
    standing
}

/// The words that a claim was recorded with, if a downgrade has replaced them.
fn first_words(claim: &Graded) -> Option<&str> {
    (claim.text != claim.recorded.text).then_some(&claim.recorded.text)
}

fn claims_page(claims: &[Graded]) -> Document {
    let mut page = Document::titled("Claims");
    page.paragraph(message(
        "People and agents recorded these with `coderec claims`. Their anchors are checked, and \
         their words are not. Each has the grade of its weakest link.",
    ));
    for claim in claims {
        let claim = &claim.redacted();
        let recorded = &claim.recorded;
        page.section(spans![&claim.id, ": ", message(&claim.text)]);
        page.list(labelled([
            ("Grade", text(standing(claim))),
            (
                "It first said",
                Spans::from(first_words(claim).map(message)),
            ),
            ("Anchors", some_of(&claim.anchors, MAX_ANCHORS)),
            ("Rests on", text(recorded.rests_on.join(", "))),
            ("Recorded", spans!["by ", &recorded.by, ", ", &recorded.at]),
        ]));
        for downgrade in &claim.downgrades {
            add_downgrade(&mut page, downgrade);
        }
    }
    page
}

fn add_downgrade(page: &mut Document, downgrade: &Downgrade) {
    let measurement = &downgrade.measurement;
    page.paragraph(spans![
        strong(format!("Downgraded to {}", word(downgrade.grade))),
        " by ",
        &downgrade.by,
        ", ",
        &downgrade.at,
        ". The weak link: ",
        message(&downgrade.weak_link),
    ]);
    page.list(labelled([
        ("Command", code(&measurement.command)),
        (
            "Tool",
            spans![&measurement.tool_version, ", on ", &measurement.host],
        ),
        ("Digest", code(&measurement.digest)),
    ]));
    page.code_block("text", &measurement.output);
}

/// Claims as a terminal shows them.
pub fn listing(claims: &[Graded]) -> Redacted {
    if claims.is_empty() {
        return Redacted::of("No claims yet; `coderec claims add` records one.\n");
    }
    let mut lines = Vec::new();
    for claim in claims {
        lines.push(format!(
            "{}  {}  [{}]",
            claim.id,
            claim.text,
            standing(claim)
        ));
        let mut grounds: Vec<String> = claim.anchors.iter().map(ToString::to_string).collect();
        grounds.extend(claim.recorded.rests_on.iter().cloned());
        if !grounds.is_empty() {
            lines.push(format!("  {}", grounds.join(", ")));
        }
        if let Some(words) = first_words(claim) {
            lines.push(format!("  It first said: {words}"));
        }
        for downgrade in &claim.downgrades {
            lines.push(format!(
                "  Downgraded to {}: {} ({})",
                word(downgrade.grade),
                downgrade.weak_link,
                downgrade.measurement.command
            ));
        }
    }
    redacted_lines(lines)
}
