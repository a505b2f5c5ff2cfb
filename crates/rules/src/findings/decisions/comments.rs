//! Comments that say why. A keyword is not enough: a clause must follow it, and the sentence must
//! be about a choice in the code, not about what a function returns or raises.

use std::sync::LazyLock;

use coderec_semantic::Quote;
use coderec_semantic::{FileId, Graph, Modules};
use coderec_source::pattern::compile;
use coderec_source::{Anchor, prose};
use rayon::prelude::*;
use regex::Regex;

use super::{Confidence, Decision, Evidence, EvidenceKind};
use crate::findings::finding::id;

const MAX_QUOTE: usize = 420;
const MAX_TITLE_WORDS: usize = 14;

fn in_any_case(form: &str) -> Regex {
    compile(&format!("(?i-u){form}"))
}

/// A word that opens a reason, and at least two words after it.
static REASON: LazyLock<Regex> = LazyLock::new(|| {
    let cues = [
        "because",
        "so that",
        r"so (?:we|it|they) (?:don't|do not|doesn't|does not|won't|can't|cannot|never)",
        r"otherwise,? (?:[\w'`.()-]+ ){0,6}(?:would|could|might|fails?|breaks?|crash(?:es)?)",
        r"to (?:avoid|prevent|work around)",
        r"(?:this|which) (?:avoids|prevents)",
        r"without (?:it|this|that|\w+ing), (?:[\w'`.(),-]+ ){0,8}(?:can|could|would|will|may|might)",
        r"work-?around for",
        r"since (?:we|it|it's|they|there|this)",
        r"the reason (?:is|for|we)",
    ];
    in_any_case(&format!(r"\b(?:{})\b[ ,:]+[!-~]+ [!-~]+", cues.join("|")))
});

/// Cheap enough to run on every comment. Each cue has one of these in it.
static HINT: LazyLock<Regex> = LazyLock::new(|| {
    in_any_case(r"because|\bso\b|otherwise|avoid|prevent|around|since|reason|without")
});

/// Openings of a sentence that describes an outcome or instructs a caller.
static DESCRIPTION: LazyLock<Regex> = LazyLock::new(|| {
    in_any_case(
        r"^(?:[@:]|(?:\w+ )?(?:returns?|returned|raises?|raised|throws?|thrown|indicates?|occurs?|reports?)\b|(?:true|whether|copyright|you|it is recommended|an? error|the error)\b|(?u:.)*\b(?:is|be) (?:raised|returned|thrown)\b|this (?:might|may|can) (?:happen|occur)|(?u:.)*\byou(?:r|'re|'ll)?\b)",
    )
});

/// Openings that lean on the sentence before.
static CONTINUATION: LazyLock<Regex> = LazyLock::new(|| {
    in_any_case(
        r"^(?:this|that|it|these|otherwise|the reason|but|and|so|because|we do (?:this|so)|to (?:avoid|prevent|work around) (?:this|that|it))\b",
    )
});

/// Signs that a choice was weighed, or that getting it wrong has hurt.
static STAKES: LazyLock<Regex> = LazyLock::new(|| {
    in_any_case(
        r"\b(?:instead of|rather than|on purpose|intentionally|deliberately|must|never|deadlocks?|races?|concurren\w+|security|attacks?|atomic\w*|transaction|lock|leaks?|corrupt\w*|backwards?|compatib\w+|data loss)\b",
    )
});

pub(super) fn find(graph: &Graph, modules: &Modules) -> Vec<Decision> {
    let product = graph
        .project
        .par_files()
        .filter(|(_, file)| file.is_product());
    let mut found: Vec<(u32, Decision)> = product
        .flat_map_iter(|(file, _)| in_file(graph, modules, file))
        .collect();
    found.sort_by_key(|(weight, _)| std::cmp::Reverse(*weight));
    found.into_iter().map(|(_, decision)| decision).collect()
}

/// Sentences that follow each other, as one quotation.
pub(super) fn joined(sentences: &[Quote]) -> Quote {
    let first = &sentences[0].anchor;
    let last = &sentences[sentences.len() - 1].anchor;
    let text = sentences
        .iter()
        .map(|it| it.text.as_str())
        .collect::<Vec<_>>()
        .join(" ");
    Quote {
        text,
        anchor: Anchor {
            end_line: last.end_line,
            ..first.clone()
        },
    }
}

fn is_code(line: &str) -> bool {
    line.starts_with(">>>")
        || line.starts_with("```")
        || line.ends_with(['{', '}'])
        || line.ends_with(");")
}

fn in_file(graph: &Graph, modules: &Modules, file: FileId) -> Vec<(u32, Decision)> {
    let Some((summary, text)) = graph.project[file]
        .summary()
        .and_then(|summary| Some((summary, graph.project.text(file)?)))
    else {
        return Vec::new();
    };
    let users = graph
        .imports
        .references_into(file)
        .iter()
        .filter(|it| !it.is_auxiliary)
        .count() as u32;
    let hinted = summary
        .comments
        .iter()
        .filter(|comment| HINT.is_match(&text.excerpt(**comment)));
    let paragraphs = hinted.flat_map(|comment| {
        text.paragraphs(*comment, |line| {
            Some(prose::uncomment(line))
                .filter(|line| !is_code(line))
                .unwrap_or_default()
        })
    });
    let decision = |quote: Quote| {
        let weight = 4 * STAKES.find_iter(&quote.text).take(3).count() as u32
            + (users + 1).ilog2().min(6)
            + 3 * u32::from(quote.text.len() > 70);
        let decision = Decision {
            id: id("DEC", &[&prose::letters(&quote.text)]),
            title: title(&quote.text),
            confidence: Confidence::Documented,
            anchor: quote.anchor.clone(),
            module: modules
                .of(file)
                .map(|module| modules[module].path().to_owned()),
            evidence: vec![Evidence::at(
                EvidenceKind::Comment,
                quote.text,
                quote.anchor,
            )],
        };
        (weight, decision)
    };
    paragraphs
        .filter_map(|sentences| reason(&sentences))
        .map(decision)
        .collect()
}

pub(super) fn title(text: &str) -> String {
    let words: Vec<&str> = text.split(' ').collect();
    words[..words.len().min(MAX_TITLE_WORDS)].join(" ")
        + if words.len() > MAX_TITLE_WORDS {
            "…"
        } else {
            ""
        }
}

/// The first sentence of a paragraph that gives a reason, with the one before if it leans on that.
pub(super) fn reason(sentences: &[Quote]) -> Option<Quote> {
    let at = sentences.iter().position(|it| gives_reason(&it.text))?;
    let first = if CONTINUATION.is_match(&sentences[at].text) {
        at.saturating_sub(1)
    } else {
        at
    };
    let candidates = [first, at]
        .into_iter()
        .map(|first| joined(&sentences[first..=at]));
    candidates
        .into_iter()
        .find(|quote| quote.text.len() <= MAX_QUOTE)
        .filter(|quote| quote.text.split(' ').count() >= 5)
}

/// Whether a sentence says why, and does not only describe.
pub fn gives_reason(sentence: &str) -> bool {
    REASON.is_match(sentence) && !DESCRIPTION.is_match(sentence)
}

#[cfg(test)]
mod tests {
    use crate::findings::fixture::analyse;

    fn quoted(comment: &str) -> Vec<String> {
        let (graph, modules) = analyse(&format!("-- a.go --\npackage a\n{comment}\nvar x = 1\n"));
        crate::findings::decisions(&graph, &modules)
            .iter()
            .map(|it| format!("{} {}", it.anchor, it.evidence[0].text))
            .collect()
    }

    #[test]
    fn a_reason_is_quoted_with_what_it_leans_on() {
        assert_eq!(
            quoted("// Sorts. We lock the row\n// because two workers race."),
            ["a.go:L2-L3 We lock the row because two workers race."]
        );
        assert_eq!(
            quoted("// Without locking, two pings can lead to a deadlock.").len(),
            1
        );
        assert_eq!(
            quoted("/* Copy first. Otherwise the caller would see it change. */"),
            ["a.go:L2 Copy first. Otherwise the caller would see it change."]
        );
    }

    #[test]
    fn a_keyword_alone_is_no_reason() {
        for comment in [
            "// Just because.",
            "// Returns an error because the name is taken.",
            "// Gives the cached value, otherwise it reads the file.",
            "// Supported since version 2 of the API.",
            "// log(\"failed because of the disk\");",
        ] {
            assert_eq!(quoted(comment), [""; 0], "{comment}");
        }
    }
}
