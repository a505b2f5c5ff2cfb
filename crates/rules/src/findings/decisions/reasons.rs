//! Sentences that say why. A keyword is not enough: a clause must follow it, and the sentence must
//! be about a choice in the code, not about what a function returns or raises.

use std::sync::LazyLock;

use coderec_semantic::Quote;
use coderec_source::pattern::compile;
use coderec_source::{Anchor, prose};
use regex::Regex;

use super::{Confidence, Decision, Evidence, EvidenceKind};
use crate::findings::finding::id;

/// A quotation in the register is at most a few lines long.
pub(super) const MAX_QUOTE_BYTES: usize = 420;
const MIN_QUOTE_WORDS: usize = 5;
const MAX_TITLE_WORDS: usize = 14;

pub(super) fn in_any_case(form: &str) -> Regex {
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

/// Openings of a sentence that describes an outcome or instructs a caller.
static DESCRIPTION: LazyLock<Regex> = LazyLock::new(|| {
    in_any_case(
        r"^(?:[@:]|(?:\w+ )?(?:returns?|returned|raises?|raised|throws?|thrown|indicates?|occurs?|reports?)\b|(?:true|whether|copyright|you|it is recommended|an? error|the error)\b|(?u:.)*\b(?:is|be) (?:raised|returned|thrown)\b|this (?:might|may|can) (?:happen|occur)|(?u:.)*\byou(?:r|'re|'ll)?\b)",
    )
});

/// Openings that refer to the sentence before.
static CONTINUATION: LazyLock<Regex> = LazyLock::new(|| {
    in_any_case(
        r"^(?:this|that|it|these|otherwise|the reason|but|and|so|because|we do (?:this|so)|to (?:avoid|prevent|work around) (?:this|that|it))\b",
    )
});

/// Each cue of `REASON` has one of these in it.
static HINT: LazyLock<Regex> = LazyLock::new(|| {
    in_any_case(r"because|\bso\b|otherwise|avoid|prevent|around|since|reason|without")
});

/// A test that is cheap enough for every comment. A text that fails it gives no reason.
pub(super) fn may_give_reason(text: &str) -> bool {
    HINT.is_match(text)
}

/// Whether a sentence says why, and does not only describe.
pub fn gives_reason(sentence: &str) -> bool {
    REASON.is_match(sentence) && !DESCRIPTION.is_match(sentence)
}

/// Whether a sentence cannot be understood without the one before it.
pub(super) fn is_continuation(sentence: &str) -> bool {
    CONTINUATION.is_match(sentence)
}

/// The first sentence of a paragraph that gives a reason, with the one before if it continues that.
pub(super) fn in_paragraph(sentences: &[Quote]) -> Option<Quote> {
    let last = sentences
        .iter()
        .position(|sentence| gives_reason(&sentence.text))?;
    let mut quote = sentences[last].clone();
    if last > 0 && is_continuation(&quote.text) {
        let longer = join(&sentences[last - 1..=last])?;
        if longer.text.len() <= MAX_QUOTE_BYTES {
            quote = longer;
        }
    }
    let fits =
        quote.text.len() <= MAX_QUOTE_BYTES && quote.text.split(' ').count() >= MIN_QUOTE_WORDS;
    fits.then_some(quote)
}

/// Sentences that follow each other, as one quotation.
pub(super) fn join(sentences: &[Quote]) -> Option<Quote> {
    let texts: Vec<&str> = sentences.iter().map(|sentence| &*sentence.text).collect();
    Some(Quote {
        text: texts.join(" "),
        anchor: Anchor {
            end_line: sentences.last()?.anchor.end_line,
            ..sentences.first()?.anchor.clone()
        },
    })
}

/// The decision that `reason` states. Its id depends on the words alone, so that copies share it.
pub(super) fn decision(kind: EvidenceKind, reason: Quote) -> Decision {
    let words: Vec<&str> = reason.text.split(' ').collect();
    let title = if words.len() > MAX_TITLE_WORDS {
        words[..MAX_TITLE_WORDS].join(" ") + "…"
    } else {
        reason.text.clone()
    };
    Decision {
        id: id("DEC", &[&prose::letters(&reason.text)]),
        title,
        confidence: Confidence::Documented,
        anchor: reason.anchor.clone(),
        evidence: vec![Evidence::at(kind, reason.text, reason.anchor)],
        module: None,
    }
}
