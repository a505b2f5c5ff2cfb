//! What the packs that apply know of the names of libraries, for rules to ask.

use coderec_packs::KnownKind;
use coderec_semantic::{Framework, Graph};
use coderec_syntax::{Family, Kind, Node, Role};
use rustc_hash::FxHashMap;

use crate::code::tree::Syntax;

/// The patterns of one kind.
#[derive(Default)]
struct Patterns<'g> {
    by_last_name: FxHashMap<&'g str, Vec<(&'g str, &'g Framework)>>,
    /// Those with a `*` in their last name.
    open: Vec<(&'g str, &'g Framework)>,
}

pub(crate) struct Known<'g>(FxHashMap<KnownKind, Patterns<'g>>);

impl<'g> Known<'g> {
    pub fn of(graph: &'g Graph) -> Self {
        let mut all: FxHashMap<KnownKind, Patterns> = FxHashMap::default();
        for framework in &graph.frameworks {
            for (kind, names) in &framework.pack.known {
                let patterns = all.entry(*kind).or_default();
                for pattern in names.iter() {
                    let last = last_name(pattern);
                    if last.contains('*') {
                        patterns.open.push((pattern, framework));
                    } else {
                        patterns
                            .by_last_name
                            .entry(last)
                            .or_default()
                            .push((pattern, framework));
                    }
                }
            }
        }
        Self(all)
    }

    /// Whether any name of `kind` ends in `last`. It is a cheap test before a name is resolved.
    pub fn may_end_in(&self, kind: KnownKind, last: &str) -> bool {
        self.0.get(&kind).is_some_and(|patterns| {
            patterns.by_last_name.contains_key(last)
                || patterns
                    .open
                    .iter()
                    .any(|(pattern, _)| part_fits(last_name(pattern), last))
        })
    }

    /// Whether the dotted `name` is one of `kind` in code of `family`. With no family, it is a name
    /// that belongs to no language, and every pack that applies may know it.
    pub fn has(&self, kind: KnownKind, family: Option<Family>, name: &str) -> bool {
        let Some(patterns) = self.0.get(&kind) else {
            return false;
        };
        let same_end = patterns.by_last_name.get(last_name(name));
        let mut candidates = same_end.into_iter().flatten().chain(&patterns.open);
        candidates.any(|(pattern, framework)| {
            (family.is_none() || framework.speaks(family)) && fits(pattern, name)
        })
    }

    /// Whether `node`, or what it calls, is written as a name of `kind`.
    pub fn is_spelling(&self, kind: KnownKind, family: Family, node: Node) -> bool {
        let named = node.get(Role::Callee).unwrap_or(node);
        named
            .last_name()
            .is_some_and(|last| self.may_end_in(kind, last))
            && self.has(kind, Some(family), &named.written_path())
    }

    /// Whether any name or member in `node` is written as a name of `kind`.
    pub fn is_mentioned(&self, kind: KnownKind, family: Family, node: Node) -> bool {
        node.walk()
            .filter(|inner| matches!(inner.kind(), Kind::Name | Kind::Member))
            .any(|named| self.is_spelling(kind, family, named))
    }
}

fn last_name(name: &str) -> &str {
    name.rsplit('.').next().unwrap_or(name)
}

/// Whether a dotted `pattern` matches `name`. `**` stands for any number of parts.
fn fits(pattern: &str, name: &str) -> bool {
    match (pattern.split_once('.'), name.split_once('.')) {
        (Some(("**", rest)), more) => {
            fits(rest, name) || more.is_some_and(|(_, tail)| fits(pattern, tail))
        }
        (Some((part, rest)), Some((head, tail))) => part_fits(part, head) && fits(rest, tail),
        (None, None) => part_fits(pattern, name),
        _ => false,
    }
}

/// Whether one part of a pattern, in which `*` stands for any text, matches one part of a name.
fn part_fits(pattern: &str, part: &str) -> bool {
    let Some((start, rest)) = pattern.split_once('*') else {
        return pattern == part;
    };
    part.strip_prefix(start).is_some_and(|tail| {
        let mut cuts = tail.char_indices().map(|(at, _)| at).chain([tail.len()]);
        cuts.any(|at| part_fits(rest, &tail[at..]))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_star_stays_within_a_part_and_two_span_parts() {
        assert!(fits("**.Fatal*", "log.Fatalf") && fits("**.Fatal*", "Fatal"));
        assert!(fits("AWS_*", "AWS_REGION") && fits("*-loader", "css-loader"));
        assert!(!fits("AWS_*", "MY_AWS_KEY") && !fits("exit", "sys.exit"));
        assert!(!fits("req.*.id", "req.id") && !fits("os.Open*", "os.Open.Close"));
    }
}
