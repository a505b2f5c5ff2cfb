use rustc_hash::FxHashMap;

use crate::hunt::rules::prelude::*;

pub(crate) const RULE: Rule = Rule::bug(
    "repeated-literal",
    Finder::Structure,
    Low,
    Check::Nodes(&[Kind::File], check),
)
.finds(
    "A literal with the same eight or more fields that one file builds in five or more \
         functions.",
)
.spares("Rows of one table.");

fn check<'g>(code: &Code<'g>, file: Node<'g>) -> Option<Diagnostic> {
    let mut shapes: FxHashMap<Vec<&str>, Vec<Node>> = FxHashMap::default();
    for literal in file.walk().filter(|it| {
        (it.is(Kind::Map) || it.is(Kind::Record))
            && it.role() != Role::Target
            && it.pairs().nth(7).is_some()
    }) {
        let mut keys: Vec<&str> = literal.pairs().filter_map(Syntax::key).collect();
        keys.sort_unstable();
        let all = shapes.entry(keys).or_default();
        let function = code.function(literal).map(Node::id);
        if function.is_some()
            && all
                .last()
                .is_none_or(|it| code.function(*it).map(Node::id) != function)
        {
            all.push(literal);
        }
    }
    let (keys, all) = shapes
        .into_iter()
        .filter(|(keys, all)| keys.len() > 7 && all.len() > 4)
        .min_by_key(|(_, all)| all[0].id())?;
    let title = format!(
        "One literal of {} fields is built in {} places",
        keys.len(),
        all.len()
    );
    let diagnostic = code.report(
        all[0],
        title,
        "A new field has to be added to each, and one is easily missed.",
        "Build it in one function.",
    );
    Some(all[1..].iter().fold(diagnostic, |diagnostic, it| {
        diagnostic.see(code.anchor(*it))
    }))
}
