//! The choices that commits record: adoptions, migrations, removals, reverts and workarounds.

use std::collections::BTreeMap;

use coderec_semantic::{FileId, Graph, ModuleId, Modules};
use coderec_source::history::{Log, is_evidence, is_revert, message};
use coderec_source::prose::{cut, sentences};
use coderec_source::{Anchor, Commit, pattern};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::{Confidence, Decision, Evidence, gives_reason};
use crate::findings::finding::id;

/// How many of the last commits of each module are read.
pub const MODULE_WINDOW: usize = 200;
/// Choices with no reason say little, so only the newest are kept.
const MAX_UNEXPLAINED: usize = 25;
const MAX_QUOTE: usize = 420;
/// A reason that comes later in a message is most often that of a detail.
const MAX_SENTENCES: usize = 5;

/// The subject of a commit and the sentence that says why it was made, if it has one.
pub fn rationale(commit: &Commit) -> Option<String> {
    // The items of a squashed branch are about its steps, and not about the whole.
    let is_list = commit
        .body
        .lines()
        .filter(|it| it.starts_with("* "))
        .count()
        > 1;
    let whole = if is_list {
        commit.subject.clone()
    } else {
        message(commit)
    };
    let all: Vec<&str> = sentences(&whole).into_iter().map(|it| &whole[it]).collect();
    let purpose = pattern!(
        r"(?i-u)\b(?:in order to|due to|to (?:reduce|speed up|ensure|save|protect)|(?:this|which) (?:reduces|ensures|saves|speeds up|protects|caused|causes|broke|breaks))\b [!-~]+ [!-~]+"
    );
    let is_form = pattern!(
        r"(?i-u)want to merge this|\[[ x]\]|<!--|\b(?:lint\w*|mypy|flake8|clippy|phpstan|compiler?) (?:warning|error|complain)"
    );
    // These speak of the making of the commit, and not of what it chose.
    let is_auxiliary = pattern!(
        r"(?i-u)^(?:tested|currently|also|oh|compared|note|ps|unfortunately)\b|\btests? (?:still )?(?:pass|cover|fail)|still passes|backport|breaking change|\bjust because|haven't had"
    );
    let is_reason = |it: &&str| {
        (gives_reason(it) || purpose.is_match(it))
            && !is_form.is_match(it)
            && !is_auxiliary.is_match(it)
    };
    let at = all.iter().take(MAX_SENTENCES).position(is_reason)?;
    let leans = pattern!(
        r"(?i-u)^(?:this|that|it|these|otherwise|but|so|because|to \w+ (?:this|that|it))\b"
    )
    .is_match(all[at]);
    let with = |first: usize| {
        let gap = if first > 1 { " … " } else { " " };
        if first == 0 {
            all[..=at].join(" ")
        } else {
            format!("{}{gap}{}", all[0], all[first..=at].join(" "))
        }
    };
    let quote = [at.saturating_sub(usize::from(leans)), at]
        .into_iter()
        .map(with)
        .find(|it| it.len() <= MAX_QUOTE);
    Some(quote.unwrap_or_else(|| cut(&with(at), MAX_QUOTE)))
}

/// The subject without a prefix such as `fix(ui):`.
fn gist(commit: &Commit) -> &str {
    let prefix = pattern!(r"^(?:\[[^\]]*\] *|[\w/.-]+(?:\([^)]*\))?!?: +)+").find(&commit.subject);
    &commit.subject[prefix.map_or(0, |it| it.end())..]
}

/// Whether a subject says that one way was taken over another, whatever the reason.
fn is_turn(commit: &Commit) -> bool {
    let turn = pattern!(
        r"(?i-u)^(?:(?:switch|migrat|port)\w* (?:[!-~]+ ){0,3}(?:from|to) |replac\w+ (?:[!-~]+ ){1,4}(?:with|by) |us(?:e|ing) (?:[!-~]+ ){1,4}(?:instead of|rather than) |drop\w* (?:support for |[!-~]+ (?:[!-~]+ )?support)|adopt|(?:add )?(?:a )?work[ -]?around )"
    );
    turn.is_match(gist(commit)) || is_revert(commit)
}

fn is_choice(commit: &Commit) -> bool {
    let choice = pattern!(
        r"(?i-u)^(?:use|switch|replace|migrate|move|drop|remove|disable|enable|stop|avoid|prefer|limit|require|allow|disallow|keep|make|change|introduce|cache|store|run|skip|reject|increase|reduce|raise|lower|always|never|only|do not|don't|no longer|deprecate|restrict|prevent|default)\w*\b"
    );
    is_turn(commit) || choice.is_match(gist(commit))
}

/// The id of the commit that `commit` reverts.
fn reverted(commit: &Commit) -> Option<&str> {
    pattern!(r"This reverts commit ([0-9a-f]{40})")
        .captures(&commit.body)?
        .get(1)
        .map(|it| it.as_str())
}

/// The newest first.
pub(super) fn find(graph: &Graph, modules: &Modules, log: &Log) -> Vec<Decision> {
    if log.absence().is_some() {
        return Vec::new();
    }
    // For each commit in a window: the files of the product that it changes, by module.
    let mut touched: FxHashMap<&str, BTreeMap<ModuleId, Vec<FileId>>> = FxHashMap::default();
    for (module, own) in modules.all() {
        let files = || {
            own.files
                .iter()
                .copied()
                .filter(|it| graph.project[*it].is_product() && graph.project[*it].lines > 0)
        };
        let window = log.of_files(files().map(|it| graph.project[it].path.as_str()));
        let window: rustc_hash::FxHashSet<&str> = window
            .into_iter()
            .take(MODULE_WINDOW)
            .map(|it| it.id.as_str())
            .collect();
        for file in files() {
            for commit in log
                .of_file(&graph.project[file].path)
                .take_while(|it| window.contains(it.id.as_str()))
            {
                touched
                    .entry(&commit.id)
                    .or_default()
                    .entry(module)
                    .or_default()
                    .push(file);
            }
        }
    }
    let reverts: FxHashMap<&str, &Commit> = log
        .commits()
        .iter()
        .filter(|it| is_revert(it))
        .filter_map(|it| Some((reverted(it)?, it)))
        .collect();
    let is_auxiliary = pattern!(
        r"(?i-u)^(?:tests?|docs?|ci|style|chore|build)\b|\b(?:tests?|typos?|comments?|unused|dead code|warnings?)\b"
    );
    let decision = |commit: &Commit| {
        let by_module = touched.get(commit.id.as_str())?;
        if !is_evidence(commit) || !is_choice(commit) || is_auxiliary.is_match(&commit.subject) {
            return None;
        }
        let (module, files) = by_module.iter().max_by_key(|it| it.1.len())?;
        let quoted = |it: &Commit, words: &str| Evidence::of_commit(words, &it.id, &it.date);
        let (confidence, evidence) = match (rationale(commit), reverts.get(commit.id.as_str())) {
            // Each of the two gives its reason, and the newer does not outweigh the older.
            (Some(reason), Some(revert)) => (
                Confidence::Contradicted,
                vec![quoted(commit, &reason), quoted(revert, &rationale(revert)?)],
            ),
            (Some(reason), None) => (Confidence::Documented, vec![quoted(commit, &reason)]),
            // A change of one file is too small to be a decision of the project.
            (None, None)
                if is_turn(commit)
                    && (by_module.len() > 1 || files.len() > 2 || is_revert(commit)) =>
            {
                (
                    Confidence::InferredLow,
                    vec![quoted(commit, &commit.subject)],
                )
            }
            _ => return None,
        };
        Some(Decision {
            id: id("DEC", &[&commit.id]),
            title: cut(&commit.subject, 120),
            confidence,
            anchor: Anchor::line(&graph.project[files[0]].path, 1),
            evidence,
            module: Some(modules[*module].path().to_owned()),
        })
    };
    let mut all: Vec<Decision> = log.commits().par_iter().filter_map(decision).collect();
    let disputed: Vec<String> = all
        .iter()
        .filter_map(|it| it.evidence.get(1)?.commit.clone())
        .collect();
    let mut unexplained = 0;
    all.retain(|it| {
        unexplained += usize::from(it.confidence == Confidence::InferredLow);
        let is_told = it.evidence[0]
            .commit
            .as_ref()
            .is_some_and(|id| disputed.contains(id));
        !is_told && (it.confidence != Confidence::InferredLow || unexplained <= MAX_UNEXPLAINED)
    });
    all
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
