//! A copied statement in which one word was changed in all places but one.

use std::ops::Range;

use crate::hunt::rules::prelude::*;

pub(crate) const RULE: Rule = Rule::bug(
    "unrenamed-copy",
    Finder::Comparison,
    Medium,
    Check::Nodes(
        &[Kind::If, Kind::Assign, Kind::Var, Kind::Pair, Kind::Call],
        check,
    ),
)
.finds(
    "A statement that is a copy of the one before it with one word changed to its opposite, \
         as `min` to `max`, in all places but one.",
)
.spares("Copies that differ in any other way.");

const OPPOSITES: [(&str, &str); 16] = [
    ("x", "y"),
    ("width", "height"),
    ("min", "max"),
    ("gte", "lte"),
    ("gt", "lt"),
    ("start", "end"),
    ("left", "right"),
    ("top", "bottom"),
    ("first", "last"),
    ("row", "col"),
    ("lat", "lng"),
    ("latitude", "longitude"),
    ("net", "gross"),
    ("shipping", "billing"),
    ("read", "write"),
    ("src", "dst"),
];
/// The end of a thing is often computed from its start, so these may stay in a sum.
const ORIGIN_WORDS: &[&str] = &["start", "min", "left", "top", "first"];
/// How far above a word a sum is looked for.
const SUM_DEPTH: usize = 3;
/// In nodes. Smaller statements are alike by chance, and larger ones cost too much to compare.
const STATEMENT_SIZES: Range<usize> = 6..200;

/// One word of an identifier or a literal.
struct Token<'g> {
    word: String,
    leaf: Node<'g>,
}

fn tokens(statement: Node<'_>) -> Vec<Token<'_>> {
    let leaves = statement.walk().filter(|node| node.size() == 1);
    leaves
        .flat_map(|leaf| {
            words(leaf.text())
                .into_iter()
                .map(move |word| Token { word, leaf })
        })
        .collect()
}

fn check<'g>(code: &Code<'g>, first: Node<'g>) -> Option<Diagnostic> {
    let second = code.next(first)?;
    if !STATEMENT_SIZES.contains(&first.size()) || second.size() != first.size() {
        return None;
    }
    let has_same_shape = first
        .walk()
        .zip(second.walk())
        .all(|(a, b)| a.kind() == b.kind());
    if !has_same_shape || !(first.is(Kind::Pair) || code.is_statement(first)) {
        return None;
    }
    let original = tokens(first);
    let copy = tokens(second);
    let (old, new) = renaming(&original, &copy)?;
    let kept: Vec<&Token> = copy.iter().filter(|token| token.word == old).collect();
    let [Token { leaf, .. }] = kept[..] else {
        return None;
    };
    let leaf = *leaf;

    // `Math.max` is a function, and no side of anything.
    let is_function = leaf.role() == Role::Callee || code.parent(leaf).role() == Role::Callee;
    let is_in_sum = code
        .ancestors(leaf)
        .take(SUM_DEPTH)
        .any(|outer| matches!(outer.tag(), Tag::Add | Tag::Subtract));
    if is_function
        || leaf.is(Kind::Str)
        || is_in_sum && ORIGIN_WORDS.contains(&old)
        || !has_counterpart(code, leaf, old, new)
    {
        return None;
    }
    let diagnostic = code.report(
        leaf,
        format!("{} was not renamed in a copy", code.show(leaf)),
        format!(
            "Everywhere else the copy has {} for {}, so here it uses the wrong one of the two.",
            shown(new),
            shown(old)
        ),
        format!("Change {} to {} here too.", shown(old), shown(new)),
    );
    Some(diagnostic.see(code.anchor(first)))
}

/// The old and the new word, if the only difference is that one word became its opposite in two or
/// more places.
fn renaming<'t>(original: &'t [Token], copy: &'t [Token]) -> Option<(&'t str, &'t str)> {
    if original.len() != copy.len() {
        return None;
    }
    let pairs = original
        .iter()
        .zip(copy)
        .map(|(a, b)| (a.word.as_str(), b.word.as_str()));
    let changes: Vec<(&str, &str)> = pairs.filter(|(old, new)| old != new).collect();
    let (old, new) = *changes.first()?;
    let is_consistent = changes.len() > 1 && changes.iter().all(|change| *change == (old, new));
    let is_opposite = OPPOSITES.contains(&(old, new)) || OPPOSITES.contains(&(new, old));
    let mixes_both = original.iter().any(|token| token.word == new);
    (is_consistent && is_opposite && !mixes_both).then_some((old, new))
}

/// Whether the name that `leaf` would have after the renaming exists.
fn has_counterpart(code: &Code, leaf: Node, old: &str, new: &str) -> bool {
    // A lookup of Django, such as `date__gte`, exists for every field.
    if leaf.text().ends_with(&format!("__{old}")) {
        return true;
    }
    let leaf_words = words(leaf.text());
    let meant: Vec<&str> = leaf_words
        .iter()
        .map(|word| if word == old { new } else { word })
        .collect();
    // Opposites differ little in length, which spares splitting most names of the file.
    let is_similar = |node: Node| {
        node.kind() == leaf.kind() && node.text().len().abs_diff(leaf.text().len()) < 4
    };
    code.root
        .walk()
        .any(|node| is_similar(node) && words(node.text()) == meant)
}
