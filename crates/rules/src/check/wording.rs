//! What the English of a name or a sentence says about whether it is meant literally.

use coderec_source::pattern;

/// Whether a document tells of the past or of plans, and so may name what is not there.
pub fn is_chronicle(file: &str) -> bool {
    pattern!(r"(?i-u)change_?-?log|changes|history|news|releas|upgrad|migrat|\badrs?\b|decision|rfcs?\b|proposal|\bplans?\b|blog|posts/|archive|version|todo|\bspecs?/|\d{4}-\d\d|\bv\d").is_match(file)
}

/// Whether a sentence offers what it names as an example, or as something that the reader is to
/// make. It must have no code spans, since a name in one may be any word.
pub(crate) fn is_hypothetical(prose: &str) -> bool {
    pattern!(r"(?i-u)\be\.g\b|\b(for example|for instance|examples?|such as|like|say|imagine|suppose|if|your|yours|own|creates?|created|creating|add|adds|added|new|generates?|generated|writes?|written|saves?|saved|produces?|outputs?|copy|rename[ds]?|will|would|optional|optionally|was|were|removed|deleted|no longer|former|formerly|old|legacy|not|no|never|don'?t|instead|bad|good)\b")
        .is_match(prose)
}

/// Whether a name or a path is one that people write for "any".
pub(crate) fn is_placeholder(written: &str) -> bool {
    let has_stand_in_word = || {
        pattern!(r"(?i)(^|[^a-z])(foo|bar|baz|my|your|xx+|xyz|some|example|sample|path/to|name|filename|yyyy|nnn+)([^a-z]|$)|(^|/)(my|your)[a-z]").is_match(written)
    };
    // A folder or a source file in capitals, or a file whose name is one letter.
    let has_stand_in_shape = || {
        pattern!(r"(^|/)([A-Z_]{3,}/|[a-zA-Z]\.\w+$|[A-Z]+_[A-Z_]+\.(?:[jt]sx?|py|rb|go|rs|vue)$)")
            .is_match(written)
    };
    written.contains(['<', '>', '{', '}', '*', '$', '|', '[', ']', '…'])
        || written.contains("...")
        || has_stand_in_word()
        || has_stand_in_shape()
}
