//! Each test is a repository in which a comment `=> …` ends every line that has a call into the
//! repository.
//!
//! The comment lists what the line reaches: `Type.method` for a call that is bound, with `?` in
//! front if that is only possible, `~` for a dispatch, and `&` for a function that is passed on.

mod first;
mod limits;
mod nominal;
mod templates;

use std::collections::BTreeMap;

use coderec_syntax::Family;

use super::*;
use crate::tests::graph;

fn check(archive: &str) {
    let graph = graph(archive);
    assert_eq!(graph.project.gaps(), []);
    let calls = Calls::of(&graph);
    let project = &graph.project;
    let mut found: BTreeMap<(&str, u32), Vec<String>> = BTreeMap::new();
    for call in calls.bound.iter().chain(&calls.dispatched) {
        let mark = match call.via {
            Via::Binding => "",
            Via::Possible => "?",
            Via::Value => "&",
            Via::Held | Via::Override | Via::Name => "~",
        };
        found
            .entry((&project[call.from].path, call.line))
            .or_default()
            .push(format!("{mark}{}", call.callee.qualified(project)));
    }
    let mut wrong = Vec::new();
    for (_, file) in project.files() {
        for (line, text) in (1..).zip(project.tree().read_text(&file.path).unwrap().lines()) {
            let listed = text
                .rsplit_once(" => ")
                .filter(|(before, _)| before.ends_with(['/', '#', '-']));
            let mut expected: Vec<&str> = listed
                .map_or("", |(_, names)| names)
                .split_whitespace()
                .filter(|name| *name != "-->")
                .collect();
            let mut actual = found
                .remove(&(file.path.as_str(), line))
                .unwrap_or_default();
            expected.sort_unstable();
            actual.sort_unstable();
            if actual != expected {
                wrong.push(format!(
                    "{}:{line}: {} gives {actual:?}",
                    file.path,
                    text.trim()
                ));
            }
        }
    }
    assert!(
        wrong.is_empty() && !calls.bound.is_empty(),
        "\n{}",
        wrong.join("\n")
    );
}

#[test]
fn each_call_on_a_line_has_its_own_callee() {
    let graph = graph(
        "-- shop.py --
import json
def load(): pass
class Cart:
    def load(self): pass
def main(unknown):
    return load(), Cart().load(), load(), json.load(), unknown.load()
",
    );
    let calls = Calls::of(&graph);
    let (file, summary) = graph.project.summaries(Family::Python).next().unwrap();
    let callees: Vec<String> = summary
        .terms
        .sites
        .iter()
        .map(|site| match calls.callee(file, site.node) {
            Some(callee) => callee.qualified(&graph.project),
            None => "-".to_owned(),
        })
        .collect();
    assert_eq!(callees, ["load", "Cart", "Cart.load", "load", "-", "-"]);
}
