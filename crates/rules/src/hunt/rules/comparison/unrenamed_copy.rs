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

/// The words of a statement, each with its identifier.
fn tokens(statement: Node<'_>) -> Vec<(String, Node<'_>)> {
    let leaves = statement.walk().filter(|it| it.children().next().is_none());
    leaves
        .flat_map(|leaf| words(leaf.text()).into_iter().map(move |word| (word, leaf)))
        .collect()
}

fn check<'g>(code: &Code<'g>, first: Node<'g>) -> Option<Diagnostic> {
    let size = |it: Node| it.after().index() - it.id().index();
    let second = code
        .next(first)
        .filter(|it| size(*it) == size(first) && (6..200).contains(&size(first)))?;
    need(
        (code.is_statement(first) || first.is(Kind::Pair))
            && first
                .walk()
                .zip(second.walk())
                .all(|(a, b)| a.kind() == b.kind()),
    )?;
    let ours = tokens(first);
    let theirs = tokens(second);
    let changes: Vec<(&str, &str)> = ours
        .iter()
        .zip(&theirs)
        .map(|(a, b)| (a.0.as_str(), b.0.as_str()))
        .filter(|(a, b)| a != b)
        .collect();
    let (old, new) = *changes.first().filter(|first| {
        ours.len() == theirs.len() && changes.len() > 1 && changes.iter().all(|it| it == *first)
    })?;
    need(
        (OPPOSITES.contains(&(old, new)) || OPPOSITES.contains(&(new, old)))
            && ours.iter().all(|it| it.0 != new),
    )?;
    let mut kept = theirs.iter().filter(|it| it.0 == old).map(|it| it.1);
    let leaf = kept.next().filter(|_| kept.next().is_none())?;
    // `Math.max` is a function, and no side of anything.
    need(
        leaf.role() != Role::Callee
            && code.parent(leaf).role() != Role::Callee
            && !leaf.is(Kind::Str),
    )?;
    // The end of a thing is often its start plus a length.
    need(
        !among(old, "start min left top first")
            || !code
                .above(leaf)
                .take(3)
                .any(|it| matches!(it.tag(), Tag::Add | Tag::Subtract)),
    )?;
    let meant = words(leaf.text())
        .into_iter()
        .map(|it| if it == old { new.to_owned() } else { it })
        .collect::<Vec<_>>();
    let is_lookup = leaf.text().ends_with(&format!("__{old}"));
    need(
        is_lookup
            || code.root.walk().any(|it| {
                it.kind() == leaf.kind()
                    && it.text().len().abs_diff(leaf.text().len()) < 4
                    && words(it.text()) == meant
            }),
    )?;
    let title = format!("{} was not renamed in a copy", code.show(leaf));
    let impact = format!(
        "Everywhere else the copy has {} for {}, so here it uses the wrong one of the two.",
        shown(new),
        shown(old)
    );
    Some(
        code.report(
            leaf,
            title,
            impact,
            format!("Change {} to {} here too.", shown(old), shown(new)),
        )
        .see(code.anchor(first)),
    )
}
