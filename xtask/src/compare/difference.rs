//! The rows that two builds do not share, by group.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;

use serde_json::Value;

use super::rows::Row;

/// The most characters of one row that are printed.
const WIDTH: usize = 240;

#[derive(Debug, Default, PartialEq)]
pub struct Group {
    removed: Vec<String>,
    added: Vec<String>,
    changed: Vec<String>,
}

/// The order of rows is not compared, but how often one occurs is.
pub fn between(old: &[Row], new: &[Row]) -> BTreeMap<String, Group> {
    let mut paired: BTreeMap<(&str, &str), [Vec<&Value>; 2]> = BTreeMap::new();
    for (side, rows) in [old, new].into_iter().enumerate() {
        for row in rows {
            paired.entry((&row.group, &row.subject)).or_default()[side].push(&row.value);
        }
    }

    let mut groups: BTreeMap<String, Group> = BTreeMap::new();
    for ((name, subject), [mut old, mut new]) in paired {
        old.retain(|value| match new.iter().position(|other| other == value) {
            Some(position) => {
                new.remove(position);
                false
            }
            None => true,
        });
        if old.is_empty() && new.is_empty() {
            continue;
        }
        let group = groups.entry(name.to_owned()).or_default();
        if let ([before], [after]) = (&old[..], &new[..]) {
            group
                .changed
                .push(format!("{subject} {}", change(before, after)));
        } else {
            group
                .removed
                .extend(old.iter().map(|value| whole(subject, value)));
            group
                .added
                .extend(new.iter().map(|value| whole(subject, value)));
        }
    }
    groups
}

fn whole(subject: &str, value: &Value) -> String {
    if value.is_null() {
        subject.to_owned()
    } else {
        format!("{subject} {value}")
    }
}

/// Only the fields and items that differ.
fn change(before: &Value, after: &Value) -> String {
    match (before, after) {
        (Value::Object(old), Value::Object(new)) => {
            let names: BTreeSet<&String> = old.keys().chain(new.keys()).collect();
            let differing = names
                .into_iter()
                .filter(|name| old.get(*name) != new.get(*name));
            differing
                .map(|name| format!("{name}: {}", change(&before[name], &after[name])))
                .collect::<Vec<_>>()
                .join("; ")
        }
        (Value::Array(old), Value::Array(new)) => {
            let removed = old
                .iter()
                .filter(|item| !new.contains(item))
                .map(|item| format!("-{item}"));
            let added = new
                .iter()
                .filter(|item| !old.contains(item))
                .map(|item| format!("+{item}"));
            let items: Vec<String> = removed.chain(added).collect();
            if items.is_empty() {
                "reordered".to_owned()
            } else {
                items.join(" ")
            }
        }
        _ => format!("{before} -> {after}"),
    }
}

impl Group {
    /// The counts, and up to `show` rows of each sort.
    pub fn describe(&self, name: &str, show: usize) -> String {
        let mut text = format!(
            "  {name}: -{} +{} ~{}\n",
            self.removed.len(),
            self.added.len(),
            self.changed.len()
        );
        for (sign, rows) in [
            ('-', &self.removed),
            ('+', &self.added),
            ('~', &self.changed),
        ] {
            for row in rows.iter().take(show) {
                let row: String = row.trim().chars().take(WIDTH).collect();
                writeln!(text, "    {sign} {row}").expect("a string takes any text");
            }
        }
        text
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::compare::rows::{of_json, of_page};

    fn described(old: &[Row], new: &[Row]) -> String {
        between(old, new)
            .iter()
            .map(|(name, group)| group.describe(name, 1))
            .collect()
    }

    #[test]
    fn findings_are_grouped_by_rule_and_paired_by_identity() {
        let finding = |id, rule, verdict| json!({ "id": id, "rule": rule, "verdict": verdict });
        let old = json!({ "findings": [finding("A", "x", "CONFIRMED"), finding("B", "x", "CONFIRMED"), finding("C", "y", "CONFIRMED")] });
        let new =
            json!({ "findings": [finding("B", "x", "DROPPED"), finding("A", "x", "CONFIRMED")] });
        assert_eq!(
            described(&of_json("findings", old), &of_json("findings", new)),
            "  findings: findings: x: -0 +0 ~1\n    ~ B verdict: \"CONFIRMED\" -> \"DROPPED\"\n  \
             findings: findings: y: -1 +0 ~0\n    - C {\"id\":\"C\",\"rule\":\"y\",\"verdict\":\"CONFIRMED\"}\n"
        );
    }

    #[test]
    fn the_build_and_the_numbering_of_a_run_are_no_difference() {
        let hunt =
            |build, id| json!({ "coderec": build, "findings": [{ "id": id, "fingerprint": "F" }] });
        assert_eq!(
            described(
                &of_json("hunt", hunt("1", "H-1")),
                &of_json("hunt", hunt("2", "H-2"))
            ),
            ""
        );
    }

    #[test]
    fn the_findings_of_a_gate_are_grouped_under_it() {
        let check = |findings| json!({ "gates": [{ "name": "refs", "findings": findings }] });
        let new = of_json("check", check(json!([{ "line": 3 }])));
        assert_eq!(
            described(&of_json("check", check(json!([]))), &new),
            "  check: gates: refs: -0 +1 ~0\n    + refs 3 {\"line\":3}\n"
        );
    }

    #[test]
    fn a_line_that_a_page_repeats_is_counted() {
        let old = of_page("full", "modules/a.md", "x\n");
        let new = of_page("full", "modules/a.md", "x\n\nx\n");
        assert_eq!(
            described(&old, &new),
            "  full modules: -0 +1 ~0\n    + modules/a.md: x\n"
        );
    }
}
