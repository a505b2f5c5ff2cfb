//! The answer of `impact` as text, and as the arrows of a diagram.

use std::collections::{BTreeMap, BTreeSet};

use coderec_source::prose::{count, some_of};

use super::{Impact, Reached, ReachedEndpoint, via_label};
use crate::diff::MAX_LISTED;

/// This many unresolved uses are named. JSON has all.
const MAX_UNRESOLVED: usize = 5;

impl Impact {
    /// The totals come first, since a reader may see only the start.
    pub fn lines(&self) -> Vec<String> {
        let mut lines = vec![self.headline(), self.lower_bound.to_owned()];
        lines.extend(self.introduction.iter().cloned());
        if !self.unresolved.is_empty() {
            let uses = self.unresolved.iter();
            let places =
                uses.map(|hidden| format!("{} at {}:{}", hidden.name, hidden.file, hidden.line));
            lines.push(format!(
                "{} could hide more: {}.",
                count(self.unresolved.len(), "unresolved use"),
                some_of(places, MAX_UNRESOLVED)
            ));
        }
        if let Some(changes) = &self.changes {
            lines.extend(changes.lines());
            if !self.targets.is_empty() {
                let changed = some_of(self.targets.iter().cloned(), MAX_LISTED);
                lines.push(format!("Changed: {changed}"));
            }
        }

        for (number, level) in (1..).zip(&self.levels) {
            lines.push(format!("Level {number}"));
            let (tests, product): (Vec<_>, Vec<_>) =
                level.iter().partition(|reached| reached.is_test);
            lines.extend(product.iter().map(|reached| self.row(reached)));
            if !tests.is_empty() {
                lines.push(format!("  {} in tests", count(tests.len(), "place")));
            }
        }
        let endpoints: Vec<String> = self.endpoints.iter().map(ReachedEndpoint::text).collect();
        for (label, names) in [
            ("Endpoints", &endpoints),
            ("Tests", &self.tests),
            ("Spec sections", &self.spec_sections),
        ] {
            if !names.is_empty() {
                lines.push(format!("{label} ({})", names.len()));
                lines.extend(names.iter().map(|name| format!("  {name}")));
            }
        }
        lines
    }

    fn headline(&self) -> String {
        let subject = match self.changes {
            Some(_) => "The change".to_owned(),
            None => self.targets.concat(),
        };
        let mut headline = if self.targets.is_empty() {
            "Nothing has changed.".to_owned()
        } else if !self.levels.is_empty() {
            let verb = if self.backward { "rests on" } else { "reaches" };
            let mut extent = self.extent();
            if !self.backward && self.introduction.is_empty() && !self.endpoints.is_empty() {
                extent += &format!(" and {}", count(self.endpoints.len(), "endpoint"));
            }
            format!("{subject} {verb} {extent}, at depth {}.", self.depth)
        } else if self.backward {
            format!("{subject} rests on nothing else in the repository that the graph shows.")
        } else if self.introduction.is_empty() && !self.endpoints.is_empty() {
            let endpoints = count(self.endpoints.len(), "endpoint");
            format!("{subject} reaches {endpoints}, and no other code that the graph shows.")
        } else {
            format!("{subject} reaches nothing else that the graph shows.")
        };
        if self.has_more {
            headline += " A greater depth has more.";
        }
        headline
    }

    /// Such as `3 symbols in 2 files`.
    fn extent(&self) -> String {
        let mut files = BTreeSet::new();
        let mut symbols = 0;
        for reached in self.levels.iter().flatten() {
            files.insert(&reached.file);
            symbols += usize::from(reached.symbol.is_some());
        }
        if symbols == 0 {
            return format!("the top level of {}", count(files.len(), "file"));
        }
        format!(
            "{} in {}",
            count(symbols, "symbol"),
            count(files.len(), "file")
        )
    }

    fn row(&self, reached: &Reached) -> String {
        let origin = reached.from.as_deref().unwrap_or_default();
        let origin = origin.split_once("::").map_or(origin, |(_, symbol)| symbol);
        let via = via_label(reached.via);
        let line = reached.line;
        if self.backward {
            format!("  {}  via {via} from {origin}, line {line}", reached.name())
        } else {
            let user = reached.symbol.as_deref().unwrap_or("top level");
            format!("  {}:{line}  {user}  via {via} to {origin}", reached.file)
        }
    }

    /// The edges that were taken, each from what depends to what it depends on, with its label.
    pub fn arrows(&self) -> Vec<(String, String, &'static str)> {
        let mut labels = BTreeMap::new();
        for reached in self.levels.iter().flatten() {
            let origin = reached.from.clone().unwrap_or_default();
            let ends = if self.backward {
                (origin, reached.name())
            } else {
                (reached.name(), origin)
            };
            labels.insert(ends, via_label(reached.via));
        }
        let arrows = labels.into_iter();
        arrows
            .map(|((from, to), label)| (from, to, label))
            .collect()
    }
}
