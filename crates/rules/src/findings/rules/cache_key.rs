use std::collections::BTreeSet;

use coderec_facts::Unit;
use coderec_semantic::FileRole;
use coderec_syntax::{Node, Role};

use super::prelude::*;

pub(crate) const RULE: Rule =
    Rule::finding("cache-key", Kind::Contradiction, Check::Repository(check))
        .project_wide()
        .finds("A cache key that is deleted or read but never set, or set but never read.")
        .spares(
            "Keys whose fixed text is written anywhere else in the repository, and keys that start \
         with something computed. Since another program may share the cache, it is CONFIRMED only \
         where a key that is set is spelled nearly alike.",
        );

#[derive(Clone, Copy, PartialEq)]
enum Act {
    Set,
    Read,
    Delete,
}

struct Access {
    act: Act,
    key: String,
    at: Anchor,
}

impl Access {
    /// The text before anything that is computed.
    fn start(&self) -> &str {
        self.key.split(['{', '%']).next().unwrap_or_default()
    }
}

fn access(context: &Context, unit: &Unit, call: Node) -> Option<Access> {
    let act = match called(call)?.to_lowercase().as_str() {
        "set" | "setex" | "write" | "put" | "forever" => Act::Set,
        "get" | "read" => Act::Read,
        "delete" | "del" | "forget" | "remove" => Act::Delete,
        _ => return None,
    };
    let receiver = call.get(Role::Callee)?.get(Role::Receiver)?.text();
    let key = call.all(Role::Arg).take(2).find_map(shape).filter(|_| {
        pattern!(r"(?i)(^|[.$@_])(cache|redis)(_?client)?(\(\))?$").is_match(receiver)
    })?;
    Some(Access {
        act,
        key,
        at: context.at(unit.id, unit.line(call.span())),
    })
    .filter(|it| it.start().len() >= 4)
}

fn check(context: &Context) -> Vec<Diagnostic> {
    let all = context.in_units(|unit| {
        unit.body
            .root()
            .walk()
            .filter_map(|it| access(context, unit, it))
            .collect()
    });
    let diagnostic = |it: &Access| {
        let same: Vec<&Access> = all
            .iter()
            .filter(|other| other.start() == it.start())
            .collect();
        let has = |act| same.iter().any(|it| it.act == act);
        if !std::ptr::eq(same[0], it) || has(Act::Set) && has(Act::Read) {
            return None;
        }
        // The text may also be in a helper or a constant.
        let word = it
            .start()
            .split(|c: char| !c.is_alphanumeric() && c != '_')
            .max_by_key(|it| it.len())?;
        let files: BTreeSet<FileId> = context
            .words
            .active(word)
            .filter(|it| context.project()[it.file].role != FileRole::Test)
            .map(|it| it.file)
            .collect();
        let written: usize = files
            .iter()
            .filter_map(|file| context.read(*file))
            .map(|text| text.matches(it.start()).count())
            .sum();
        if written != same.len() || context.words.starts_of(it.start()).next().is_some() {
            return None;
        }
        let twin = all.iter().find(|other| {
            other.act != it.act
                && other.start() != it.start()
                && strsim::levenshtein(other.start(), it.start()) <= 2
        });
        let (key, (what, impact)) = (
            shown(&it.key),
            match it.act {
                Act::Set => (
                    "set, but never read",
                    "The work of filling the entry is wasted.",
                ),
                Act::Read => ("read, but never set", "The read always misses."),
                Act::Delete if has(Act::Set) => return None,
                Act::Delete => (
                    "deleted, but never set",
                    "The delete matches nothing, so what it was meant to clear stays stale.",
                ),
            },
        );
        let searched = format!("Its fixed text is nowhere else in {}.", context.searched());
        let judgement = match twin {
            Some(twin) => Judgement::confirmed(
                Severity::Medium,
                format!(
                    "Another program could share the cache, but {} uses {}, which is spelled nearly alike. {searched}",
                    code(&twin.at),
                    shown(&twin.key)
                ),
                impact.to_owned(),
            ),
            None => Judgement::downgraded(
                format!(
                    "Another program may share the cache with {}. {searched}",
                    code(&it.at.file)
                ),
                impact,
            ),
        };
        let diagnostic = Diagnostic::new(
            &it.key,
            format!("The cache key {key} is {what}"),
            it.at.clone(),
            judgement,
        )
        .related(twin.map(|it| it.at.clone()));
        Some(diagnostic.evidence([format!(
            "It is used at {}.",
            listed(same.iter().map(|it| &it.at))
        )]))
    };
    all.iter().filter_map(diagnostic).collect()
}
