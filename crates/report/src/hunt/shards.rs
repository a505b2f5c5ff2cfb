//! The findings of a hunt as files of JSON lines, split by what is to be done with them.

use std::collections::BTreeMap;

use coderec_rules::findings::Severity;
use coderec_rules::hunt::{Finding, Verdict};
use coderec_source::Redacted;

use super::SEVERITIES;
use crate::names::word;
use crate::output::json_lines;

/// An agent can read a file of this size whole.
const MAX_BYTES: usize = 100_000;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum ShardKind {
    Confirmed(Severity),
    Disputed,
    Other,
}

impl ShardKind {
    fn of(finding: &Finding) -> Self {
        match finding.verdict {
            Verdict::Confirmed => Self::Confirmed(finding.severity),
            Verdict::Disputed => Self::Disputed,
            _ => Self::Other,
        }
    }

    /// The name of its file with this number, which counts from 1.
    fn file_name(self, number: usize) -> String {
        let kind = match self {
            Self::Confirmed(severity) => format!("confirmed-{}", word(severity)),
            Self::Disputed => "disputed".to_owned(),
            Self::Other => "other".to_owned(),
        };
        match number {
            1 => format!("findings-{kind}.jsonl"),
            _ => format!("findings-{kind}-{number}.jsonl"),
        }
    }
}

/// The name and the text of each file.
pub(super) fn split(findings: &[Finding]) -> Vec<(String, Redacted)> {
    let mut by_kind: BTreeMap<ShardKind, Vec<Redacted>> = BTreeMap::new();
    for finding in findings {
        let shards = by_kind.entry(ShardKind::of(finding)).or_default();
        let line = json_lines([finding]);
        match shards.last_mut() {
            Some(last) if last.len() + line.len() <= MAX_BYTES => last.push(&line),
            _ => shards.push(line),
        }
    }
    let mut files = Vec::new();
    for (kind, shards) in by_kind {
        files.extend(
            (1..)
                .zip(shards)
                .map(|(number, text)| (kind.file_name(number), text)),
        );
    }
    files
}

/// Whether [`split`] can give a file this name.
pub(super) fn is_shard(name: &str) -> bool {
    let last_word = name.trim_end_matches(".jsonl").rsplit('-').next();
    let number = last_word.and_then(|word| word.parse().ok()).unwrap_or(1);
    let confirmed = SEVERITIES.map(ShardKind::Confirmed);
    let mut kinds = confirmed
        .into_iter()
        .chain([ShardKind::Disputed, ShardKind::Other]);
    kinds.any(|kind| kind.file_name(number) == name)
}

#[cfg(test)]
mod tests {
    use super::is_shard;

    #[test]
    fn only_a_name_that_a_hunt_gives_is_a_shard() {
        assert!(is_shard("findings-other.jsonl"));
        assert!(is_shard("findings-confirmed-high-12.jsonl"));
        assert!(!is_shard("findings-confirmed-mine.jsonl"));
        assert!(!is_shard("findings-other-2.jsonl.bak"));
    }
}
