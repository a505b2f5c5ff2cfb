//! A cache key that is only set, only read or only deleted.

use std::collections::BTreeSet;

use coderec_semantic::FileRole;

use super::prelude::*;

pub(crate) const RULE: Rule =
    Rule::finding("cache-key", Kind::Contradiction, Check::Repository(check))
        .project_wide()
        .finds("A cache key that is deleted or read but never set, or set but never read.")
        .spares(
            "Keys whose fixed text is written anywhere else in the repository, and keys that \
             start with something computed. Since another program may share the cache, it is \
             CONFIRMED only where a key that is set is spelled nearly alike.",
        );

/// The last words of the names by which projects hold a cache, as in `page_cache`.
const CACHE_WORDS: [&str; 2] = ["cache", "redis"];

/// A key needs this much fixed text at its start for a search to say anything about it.
const MIN_PREFIX_BYTES: usize = 4;

/// Keys that differ by at most this many characters were very likely meant to be one.
const MAX_TYPO_DISTANCE: usize = 2;

#[derive(Clone, Copy, PartialEq)]
enum Operation {
    Set,
    Read,
    Delete,
}

struct Access {
    operation: Operation,
    /// With `{}` for what is computed.
    key: String,
    at: Anchor,
}

impl Access {
    /// The text before anything that is computed.
    fn prefix(&self) -> &str {
        self.key.split(['{', '%']).next().unwrap_or_default()
    }
}

fn check(context: &Context) -> Vec<Diagnostic> {
    let accesses = context.in_units(|unit| {
        let calls = unit.body.root().walk().filter(|node| node.is_call());
        calls.filter_map(|call| access(unit, call)).collect()
    });
    let mut diagnostics = Vec::new();
    for same_key in group_by(&accesses, |access| access.prefix()).values() {
        let has = |operation| same_key.iter().any(|access| access.operation == operation);
        let first = same_key[0];
        let is_used =
            has(Operation::Set) && (has(Operation::Read) || first.operation == Operation::Delete);
        if !is_used && !may_be_used_elsewhere(context, first.prefix(), same_key.len()) {
            diagnostics.push(diagnostic(context, same_key, misspelling(first, &accesses)));
        }
    }
    diagnostics
}

fn access(unit: &Unit, call: Node) -> Option<Access> {
    if !is_cache(call.receiver()?) {
        return None;
    }
    let operation = match call.called()?.to_lowercase().as_str() {
        "set" | "setex" | "write" | "put" | "forever" => Operation::Set,
        "get" | "read" => Operation::Read,
        "delete" | "del" | "forget" | "remove" => Operation::Delete,
        _ => return None,
    };
    // The key may follow a context, as it does in Go.
    let key = call.all(Role::Arg).take(2).find_map(string_shape)?;
    let access = Access {
        operation,
        key,
        at: Anchor::line(&unit.path, unit.line(call.span())),
    };
    (access.prefix().len() >= MIN_PREFIX_BYTES).then_some(access)
}

/// Whether `receiver` is named as a cache or its client is, or is a call of such a name.
fn is_cache(receiver: Node) -> bool {
    let name = match receiver.get(Role::Arg) {
        None => receiver.called().or(receiver.last_name()),
        Some(_) => None,
    };
    let name = name.unwrap_or_default().to_ascii_lowercase();
    let held = name.trim_end_matches("client").trim_end_matches('_');
    let last_word = held.rsplit(['_', '$', '@']).next().unwrap_or_default();
    CACHE_WORDS.contains(&last_word)
}

/// Whether `prefix` is written more often than in the known `accesses`, as it is when a helper or a
/// constant has it too, or whether it could be assembled.
fn may_be_used_elsewhere(context: &Context, prefix: &str, accesses: usize) -> bool {
    let words = prefix.split(|c: char| !c.is_alphanumeric() && c != '_');
    let longest_word = words.max_by_key(|word| word.len()).unwrap_or_default();
    let files: BTreeSet<FileId> = context
        .words
        .active(longest_word)
        .map(|mention| mention.file)
        .filter(|file| context.file(*file).role != FileRole::Test)
        .collect();
    let times_written: usize = files
        .into_iter()
        .map(|file| context.text(file).matches(prefix).count())
        .sum();
    times_written != accesses || context.words.starts_of(prefix).next().is_some()
}

/// An access of another kind whose key is spelled nearly like that of `access`.
fn misspelling<'a>(access: &Access, all: &'a [Access]) -> Option<&'a Access> {
    all.iter().find(|other| {
        let distance = strsim::levenshtein(other.prefix(), access.prefix());
        other.operation != access.operation && (1..=MAX_TYPO_DISTANCE).contains(&distance)
    })
}

fn diagnostic(context: &Context, accesses: &[&Access], twin: Option<&Access>) -> Diagnostic {
    let first = accesses[0];
    let (fault, impact) = match first.operation {
        Operation::Set => (
            "set, but never read",
            "The work of filling the entry is wasted.",
        ),
        Operation::Read => ("read, but never set", "The read always misses."),
        Operation::Delete => (
            "deleted, but never set",
            "The delete matches nothing, so what it was meant to clear stays stale.",
        ),
    };
    let searched = format!("Its fixed text is nowhere else in {}.", context.searched());
    let judgement = if let Some(twin) = twin {
        let steelman = format!(
            "Another program could share the cache, but {} uses {}, which is spelled nearly \
             alike. {searched}",
            code(&twin.at),
            shown(&twin.key)
        );
        Judgement::confirmed(Severity::Medium, steelman, impact.to_owned())
    } else {
        let file = code(&first.at.file);
        let steelman = format!("Another program may share the cache with {file}. {searched}");
        Judgement::downgraded(steelman, impact)
    };
    let title = format!("The cache key {} is {fault}", shown(&first.key));
    let sites = listed(accesses.iter().map(|access| &access.at));
    Diagnostic::new(&first.key, title, first.at.clone(), judgement)
        .related(twin.map(|twin| twin.at.clone()))
        .evidence([format!("It is used at {sites}.")])
}
