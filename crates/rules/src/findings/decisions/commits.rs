//! The choices that commits record: adoptions, migrations, removals, reverts and workarounds.

use std::collections::BTreeMap;

use coderec_semantic::{FileId, Graph, ModuleId, Modules};
use coderec_source::history::{Log, is_evidence, is_revert, message};
use coderec_source::prose::{cut, sentences};
use coderec_source::{Anchor, Commit, pattern};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::reasons::{MAX_QUOTE_BYTES, gives_reason, is_continuation};
use super::{Confidence, Decision, Evidence};
use crate::findings::finding::id;

/// How many of the last commits of each module are read.
pub const MODULE_WINDOW: usize = 200;
/// Choices with no reason say little, so only the newest are kept.
const MAX_UNEXPLAINED: usize = 25;
/// A reason that comes later in a message is most often that of a detail.
const MAX_SENTENCES: usize = 5;
/// Within one module, a change of fewer files is too small to be a decision of the project.
const MIN_UNEXPLAINED_FILES: usize = 3;
const MAX_TITLE_BYTES: usize = 120;

/// The files of the product that a commit changes, by module.
type Changes = BTreeMap<ModuleId, Vec<FileId>>;

/// The subject of a commit and the sentence that says why it was made, if it has one.
pub fn rationale(commit: &Commit) -> Option<String> {
    // The items of a squashed branch are about its steps, and not about the whole.
    let items = commit.body.lines().filter(|line| line.starts_with("* "));
    let text = if items.count() > 1 {
        commit.subject.clone()
    } else {
        message(commit)
    };
    let sentences: Vec<&str> = sentences(&text)
        .into_iter()
        .map(|bytes| &text[bytes])
        .collect();
    let last = sentences
        .iter()
        .take(MAX_SENTENCES)
        .position(|sentence| is_reason(sentence))?;

    // The subject, then the sentences from `first` to the reason.
    let quote_from = |first: usize| match first {
        0 | 1 => sentences[..=last].join(" "),
        _ => format!("{} … {}", sentences[0], sentences[first..=last].join(" ")),
    };
    if last > 0 && needs_previous(sentences[last]) {
        let quote = quote_from(last - 1);
        if quote.len() <= MAX_QUOTE_BYTES {
            return Some(quote);
        }
    }
    let quote = quote_from(last);
    Some(if quote.len() <= MAX_QUOTE_BYTES {
        quote
    } else {
        cut(&quote, MAX_QUOTE_BYTES)
    })
}

/// Whether a sentence of a message refers to the one before it. "The reason" there refers to the
/// subject, which is quoted anyway.
fn needs_previous(sentence: &str) -> bool {
    let sentence = sentence.to_lowercase();
    let opening: Vec<&str> = sentence.split([' ', ',']).take(3).collect();
    match opening[..] {
        ["the", "reason", _] => false,
        ["to", _, "this" | "that" | "it"] => true,
        _ => is_continuation(&sentence),
    }
}

fn is_reason(sentence: &str) -> bool {
    let states_purpose = || {
        pattern!(r"(?i-u)\b(?:in order to|due to|to (?:reduce|speed up|ensure|save|protect)|(?:this|which) (?:reduces|ensures|saves|speeds up|protects|caused|causes|broke|breaks))\b [!-~]+ [!-~]+").is_match(sentence)
    };
    // The text of a pull request's template, or the complaint of a tool.
    let is_boilerplate = || {
        pattern!(r"(?i-u)want to merge this|\[[ x]\]|<!--|\b(?:lint\w*|mypy|flake8|clippy|phpstan|compiler?) (?:warning|error|complain)").is_match(sentence)
    };
    // These speak of the making of the commit, and not of what it chose.
    let is_about_making = || {
        pattern!(r"(?i-u)^(?:tested|currently|also|oh|compared|note|ps|unfortunately)\b|\btests? (?:still )?(?:pass|cover|fail)|still passes|backport|breaking change|\bjust because|haven't had").is_match(sentence)
    };
    (gives_reason(sentence) || states_purpose()) && !is_boilerplate() && !is_about_making()
}

/// A subject without its `[area]` tags and its Conventional Commits prefixes, such as `fix(ui)!:`.
fn without_prefixes(mut subject: &str) -> &str {
    loop {
        let rest = match subject.strip_prefix('[') {
            Some(tagged) => tagged.split_once(']').map(|(_, rest)| rest),
            None => after_conventional_prefix(subject),
        };
        match rest {
            Some(rest) => subject = rest.trim_start(),
            None => return subject,
        }
    }
}

fn after_conventional_prefix(subject: &str) -> Option<&str> {
    let (prefix, rest) = subject.split_once(": ")?;
    let kind = prefix.split(['(', '!']).next()?;
    let is_word = !kind.is_empty()
        && kind
            .chars()
            .all(|c| c.is_alphanumeric() || "_/.-".contains(c));
    is_word.then_some(rest)
}

/// Whether a subject says that one way was taken over another, whatever the reason.
fn is_change_of_course(commit: &Commit) -> bool {
    let change = pattern!(
        r"(?i-u)^(?:(?:switch|migrat|port)\w* (?:[!-~]+ ){0,3}(?:from|to) |replac\w+ (?:[!-~]+ ){1,4}(?:with|by) |us(?:e|ing) (?:[!-~]+ ){1,4}(?:instead of|rather than) |drop\w* (?:support for |[!-~]+ (?:[!-~]+ )?support)|adopt|(?:add )?(?:a )?work[ -]?around )"
    );
    change.is_match(without_prefixes(&commit.subject)) || is_revert(commit)
}

/// Whether a subject tells of a choice in the product, and not of upkeep.
fn is_choice(commit: &Commit) -> bool {
    let choice = pattern!(
        r"(?i-u)^(?:use|switch|replace|migrate|move|drop|remove|disable|enable|stop|avoid|prefer|limit|require|allow|disallow|keep|make|change|introduce|cache|store|run|skip|reject|increase|reduce|raise|lower|always|never|only|do not|don't|no longer|deprecate|restrict|prevent|default)\w*\b"
    );
    let upkeep = pattern!(
        r"(?i-u)^(?:tests?|docs?|ci|style|chore|build)\b|\b(?:tests?|typos?|comments?|unused|dead code|warnings?)\b"
    );
    (choice.is_match(without_prefixes(&commit.subject)) || is_change_of_course(commit))
        && !upkeep.is_match(&commit.subject)
}

/// The id in the line that `git revert` writes.
fn reverted_id(commit: &Commit) -> Option<&str> {
    let (_, rest) = commit.body.split_once("This reverts commit ")?;
    rest.split(|c: char| !c.is_ascii_hexdigit()).next()
}

/// The newest first.
pub(super) fn find(graph: &Graph, modules: &Modules, log: &Log) -> Vec<Decision> {
    if log.absence().is_some() {
        return Vec::new();
    }
    let changes = changes_by_commit(graph, modules, log);
    let mut reverts: FxHashMap<&str, &Commit> = FxHashMap::default();
    for commit in log.commits() {
        if let Some(reverted) = reverted_id(commit)
            && is_revert(commit)
        {
            reverts.insert(reverted, commit);
        }
    }
    let mut decisions: Vec<Decision> = log
        .commits()
        .par_iter()
        .filter_map(|commit| {
            let revert = reverts.get(commit.id.as_str()).copied();
            decision(
                graph,
                modules,
                commit,
                changes.get(commit.id.as_str())?,
                revert,
            )
        })
        .collect();

    // A revert that is quoted against the commit that it undoes is not told again.
    let quoted_reverts: FxHashSet<String> = decisions
        .iter()
        .filter_map(|decision| decision.evidence.get(1)?.commit.clone())
        .collect();
    let mut unexplained = 0;
    decisions.retain(|decision| {
        if decision.confidence == Confidence::InferredLow {
            unexplained += 1;
            if unexplained > MAX_UNEXPLAINED {
                return false;
            }
        }
        let commit = decision.evidence[0].commit.as_ref();
        commit.is_none_or(|id| !quoted_reverts.contains(id))
    });
    decisions
}

/// What each commit in the window of some module changes, by the commit's id.
fn changes_by_commit<'l>(
    graph: &Graph,
    modules: &Modules,
    log: &'l Log,
) -> FxHashMap<&'l str, Changes> {
    let project = &graph.project;
    let mut changes: FxHashMap<&str, Changes> = FxHashMap::default();
    for (module_id, module) in modules.all() {
        let mut files = module.files.clone();
        files.retain(|file| project[*file].is_product() && project[*file].lines > 0);
        let commits = log.of_files(files.iter().map(|file| project[*file].path.as_str()));
        let window: FxHashSet<&str> = commits
            .into_iter()
            .take(MODULE_WINDOW)
            .map(|commit| commit.id.as_str())
            .collect();
        for file in files {
            let commits = log.of_file(&project[file].path);
            for commit in commits.take_while(|commit| window.contains(commit.id.as_str())) {
                let by_module = changes.entry(&commit.id).or_default();
                by_module.entry(module_id).or_default().push(file);
            }
        }
    }
    changes
}

fn decision(
    graph: &Graph,
    modules: &Modules,
    commit: &Commit,
    changes: &Changes,
    revert: Option<&Commit>,
) -> Option<Decision> {
    if !is_choice(commit) || !is_evidence(commit) {
        return None;
    }
    let (module, files) = changes.iter().max_by_key(|(_, files)| files.len())?;
    let is_wide = changes.len() > 1 || files.len() >= MIN_UNEXPLAINED_FILES;
    let quote = |from: &Commit, words: &str| Evidence::of_commit(words, &from.id, &from.date);
    let (confidence, evidence) = match (rationale(commit), revert) {
        // Each of the two gives its reason, and the newer does not outweigh the older.
        (Some(reason), Some(revert)) => (
            Confidence::Contradicted,
            vec![quote(commit, &reason), quote(revert, &rationale(revert)?)],
        ),
        (Some(reason), None) => (Confidence::Documented, vec![quote(commit, &reason)]),
        (None, None) if is_revert(commit) || is_wide && is_change_of_course(commit) => (
            Confidence::InferredLow,
            vec![quote(commit, &commit.subject)],
        ),
        _ => return None,
    };
    Some(Decision {
        id: id("DEC", &[&commit.id]),
        title: cut(&commit.subject, MAX_TITLE_BYTES),
        confidence,
        anchor: Anchor::line(&graph.project[files[0]].path, 1),
        evidence,
        module: Some(modules[*module].path().to_owned()),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn told(subject: &str, body: &str) -> Option<String> {
        rationale(&Commit {
            subject: subject.into(),
            body: body.into(),
            ..Commit::default()
        })
    }

    #[test]
    fn a_reason_is_quoted_with_its_subject_and_what_it_leans_on() {
        assert_eq!(
            told(
                "Lock the row",
                "It is hot. Two workers read it at once.\n\nTo avoid this, take a lock first."
            )
            .unwrap(),
            "Lock the row. … Two workers read it at once. To avoid this, take a lock first."
        );
        assert_eq!(
            told("Use a pool to reduce open sockets", "").unwrap(),
            "Use a pool to reduce open sockets."
        );
    }

    #[test]
    fn a_subject_loses_its_prefixes() {
        for subject in [
            "Use a: b",
            "[web] fix(ui, api)!: Use a: b",
            "core: net/http:  Use a: b",
        ] {
            assert_eq!(without_prefixes(subject), "Use a: b");
        }
    }

    #[test]
    fn a_form_or_a_step_of_a_squashed_branch_is_no_reason() {
        assert_eq!(
            told(
                "Add taxes",
                "I want to merge this change because it adds taxes"
            ),
            None
        );
        assert_eq!(
            told(
                "Add taxes",
                "* Start\n\n* Rename it because the name is taken"
            ),
            None
        );
        assert_eq!(told("Fix race", ""), None);
        assert_eq!(
            told(
                "Keep the order",
                "Tested with LDAP to ensure that flows work."
            ),
            None
        );
    }
}
