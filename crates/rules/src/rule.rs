//! A rule: what it is called, how it looks at a repository, and which command reports it.

use coderec_semantic::{FileId, Graph};
use coderec_syntax::{Family, Kind as NodeKind, Node};

use crate::code::{Code, Repo};
use crate::diagnostic::{Diagnostic, Severity};
use crate::flags::FlagKind;
use crate::hunt::Finder;
use crate::{check, findings, warnings};

/// Every rule, in the order of their files. `build.rs` makes the list from the `mod` lines.
pub const RULES: &[Rule] = include!(concat!(env!("OUT_DIR"), "/rules.rs"));

pub(crate) type NodeCheck = for<'g> fn(&Code<'g>, Node<'g>) -> Option<Diagnostic>;

/// What a rule is given to look at.
#[derive(Clone, Copy)]
pub(crate) enum Check {
    /// Each node of these kinds. One walk of a file's tree serves all such rules.
    Nodes(&'static [NodeKind], NodeCheck),
    /// Each file with its text, whether it was parsed or not.
    File(fn(&Repo, FileId, &str) -> Vec<Diagnostic>),
    /// Each file, with the graphs from before and after a change. It runs only on a diff.
    Change(fn(&Graph, &Graph, FileId) -> Vec<Diagnostic>),
    /// The whole repository at once, with what is live in it.
    Repository(fn(&findings::context::Context) -> Vec<Diagnostic>),
    /// The Markdown documents. It says of each thing in them whether it holds.
    Documents(fn(&check::Context) -> Vec<check::Look>),
    /// The snapshot, with the files in it that are copies of each other.
    Snapshot(fn(&warnings::Context) -> Vec<Diagnostic>),
}

/// Where the diagnostics of a rule are reported.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Output {
    /// By `coderec findings`, and in a CID.
    Finding(findings::Kind),
    /// By `coderec hunt`.
    Bug(Bug),
    /// By `coderec check`, at this position among the gates.
    Gate(u8),
    /// By `coderec map`, among the warnings of the codemap.
    Warning,
    /// On the card of its module, among the quality flags.
    Flag(FlagKind),
}

/// How `hunt` reports a rule.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Bug {
    pub finder: Finder,
    /// The severity of its findings, unless one says otherwise.
    pub severity: Severity,
}

/// How `hunt` takes over the findings of a rule of `findings`.
#[derive(Clone, Copy)]
pub(crate) struct Adoption {
    pub bug: Bug,
    pub fix: &'static str,
    /// Whether only a judge can confirm them as bugs.
    pub is_candidate: bool,
}

pub struct Rule {
    /// Ids, exemptions and suppressions go by this name, so it never changes.
    pub name: &'static str,
    pub output: Output,
    /// What it reports, with names as code spans. For a gate, what must hold.
    pub finds: &'static str,
    /// What it leaves alone, with names as code spans.
    pub spares: &'static str,
    /// The languages whose nodes it is given. If this is empty, it is given those of all.
    pub languages: &'static [Family],
    pub(crate) check: Check,
    pub(crate) adoption: Option<Adoption>,
    /// What linters call it. A comment that turns one of these off counts for this rule.
    pub(crate) aliases: &'static [&'static str],
    /// Whether documents and samples are its subject, so that their place among the examples
    /// excuses nothing.
    pub(crate) reads_docs: bool,
    /// Whether it says that something is nowhere, which a part of a repository cannot show.
    pub(crate) claims_absence: bool,
    /// Whether its subject belongs to the whole project, so that a decision holds in whichever file
    /// it is reported.
    pub(crate) is_project_wide: bool,
    /// Whether the fault does harm even in code that never runs, as a leaked secret does.
    pub(crate) is_harmful_anywhere: bool,
    /// Whether the fault does harm only through a hostile request, so that it is less grave behind
    /// a guard for administrators.
    pub(crate) needs_attacker: bool,
    /// Whether the product never runs what it reports, so that a bug there is less grave.
    pub(crate) finds_dead_code: bool,
}

impl Rule {
    const fn new(name: &'static str, output: Output, check: Check) -> Self {
        Self {
            name,
            output,
            finds: "",
            spares: "",
            languages: &[],
            check,
            adoption: None,
            aliases: &[],
            reads_docs: false,
            claims_absence: false,
            is_project_wide: false,
            is_harmful_anywhere: false,
            needs_attacker: false,
            finds_dead_code: false,
        }
    }

    pub(crate) const fn finding(name: &'static str, kind: findings::Kind, check: Check) -> Self {
        assert!(
            matches!(
                check,
                Check::Nodes(..) | Check::File(_) | Check::Repository(_)
            ),
            "a rule of `findings` checks nodes, files or the repository"
        );
        Self::new(name, Output::Finding(kind), check)
    }

    pub(crate) const fn bug(
        name: &'static str,
        finder: Finder,
        severity: Severity,
        check: Check,
    ) -> Self {
        assert!(
            matches!(check, Check::Nodes(..) | Check::File(_) | Check::Change(_)),
            "a rule of `hunt` checks nodes, files or a change; see `also_a_bug` for the others"
        );
        Self::new(name, Output::Bug(Bug { finder, severity }), check)
    }

    pub(crate) const fn gate(
        name: &'static str,
        position: u8,
        look: fn(&check::Context) -> Vec<check::Look>,
    ) -> Self {
        Self::new(name, Output::Gate(position), Check::Documents(look))
    }

    pub(crate) const fn warning(
        name: &'static str,
        check: fn(&warnings::Context) -> Vec<Diagnostic>,
    ) -> Self {
        Self::new(name, Output::Warning, Check::Snapshot(check))
    }

    pub(crate) const fn flag(name: &'static str, kind: FlagKind, check: Check) -> Self {
        assert!(
            matches!(check, Check::Nodes(..) | Check::File(_)),
            "a rule for a flag checks nodes or files"
        );
        Self::new(name, Output::Flag(kind), check)
    }

    pub(crate) const fn finds(self, finds: &'static str) -> Self {
        Self { finds, ..self }
    }

    pub(crate) const fn spares(self, spares: &'static str) -> Self {
        Self { spares, ..self }
    }

    pub(crate) const fn languages(self, languages: &'static [Family]) -> Self {
        Self { languages, ..self }
    }

    pub(crate) const fn known_as(self, aliases: &'static [&'static str]) -> Self {
        Self { aliases, ..self }
    }

    pub(crate) const fn claiming_absence(mut self) -> Self {
        self.claims_absence = true;
        self
    }

    pub(crate) const fn project_wide(mut self) -> Self {
        self.is_project_wide = true;
        self
    }

    pub(crate) const fn reading_docs(mut self) -> Self {
        self.reads_docs = true;
        self
    }

    pub(crate) const fn harmful_anywhere(mut self) -> Self {
        self.is_harmful_anywhere = true;
        self
    }

    pub(crate) const fn needing_attacker(mut self) -> Self {
        self.needs_attacker = true;
        self
    }

    pub(crate) const fn finding_dead_code(mut self) -> Self {
        self.finds_dead_code = true;
        self
    }

    /// Has `hunt` report the confirmed findings of this rule too, at no more than `severity`.
    pub(crate) const fn also_a_bug(
        mut self,
        finder: Finder,
        severity: Severity,
        fix: &'static str,
    ) -> Self {
        self.adoption = Some(Adoption {
            bug: Bug { finder, severity },
            fix,
            is_candidate: false,
        });
        self
    }

    /// Has `hunt` put the open findings of this rule before its judges.
    pub(crate) const fn also_a_candidate(
        mut self,
        finder: Finder,
        severity: Severity,
        fix: &'static str,
    ) -> Self {
        self.adoption = Some(Adoption {
            bug: Bug { finder, severity },
            fix,
            is_candidate: true,
        });
        self
    }

    pub fn named(name: &str) -> Option<&'static Self> {
        RULES.iter().find(|rule| rule.name == name)
    }

    /// The kind of its findings, if it is a rule of `findings`.
    pub fn kind(&self) -> Option<findings::Kind> {
        match self.output {
            Output::Finding(kind) => Some(kind),
            _ => None,
        }
    }

    /// How `hunt` reports it, as a rule of its own or as one that it takes from `findings`.
    pub fn in_hunt(&self) -> Option<Bug> {
        match self.output {
            Output::Bug(bug) => Some(bug),
            _ => self.adoption.map(|adoption| adoption.bug),
        }
    }

    /// Whether it runs only on a diff.
    pub fn needs_change(&self) -> bool {
        matches!(self.check, Check::Change(_))
    }

    pub(crate) fn reads(&self, family: Family) -> bool {
        self.languages.is_empty() || self.languages.contains(&family)
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    #[test]
    fn every_rule_has_a_name_of_its_own_and_says_what_it_finds_and_spares() {
        let mut names = HashSet::new();
        for rule in RULES {
            assert!(names.insert(rule.name), "{} is taken twice", rule.name);
            assert!(!rule.finds.is_empty(), "{} lacks `finds`", rule.name);
            assert!(!rule.spares.is_empty(), "{} lacks `spares`", rule.name);
        }
    }
}
