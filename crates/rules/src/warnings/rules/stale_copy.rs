//! Which of several files that could be mistaken for each other is the one to keep.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use coderec_source::path;
use coderec_source::prose::some_of;

use super::warning;
use crate::Rule;
use crate::diagnostic::{Diagnostic, Severity};
use crate::warnings::context::users;
use crate::warnings::copies::Fingerprint;
use crate::warnings::{Context, Fields, Reason};

pub(crate) const RULE: Rule = Rule::warning("stale-copy", check)
    .finds("Files that could be mistaken for each other, with the one to keep.")
    .spares("Files for different platforms, and drivers or packages that stand side by side.");

fn check(context: &Context) -> Vec<Diagnostic> {
    let copies = &context.copies;
    let mut clusters: Vec<BTreeSet<usize>> = Vec::new();
    for pair in copies.pairs.iter().filter(|pair| pair.is_mistakable) {
        let mut joined = BTreeSet::from(pair.ends);
        let touched = clusters.extract_if(.., |cluster| {
            pair.ends.iter().any(|end| cluster.contains(end))
        });
        joined.extend(touched.flatten());
        clusters.push(joined);
    }
    clusters.sort();
    let report = |positions: &BTreeSet<usize>| {
        let files = positions
            .iter()
            .map(|position| &copies.files[*position])
            .collect();
        Cluster { context, files }.report()
    };
    clusters.iter().map(report).collect()
}

/// Two or more files, in the order of their paths.
struct Cluster<'a> {
    context: &'a Context<'a>,
    files: Vec<&'a Fingerprint<'a>>,
}

impl Cluster<'_> {
    /// A name that two files declare may be resolved to either, but the language loads the file
    /// that is named after it.
    fn runs(&self, file: &Fingerprint) -> bool {
        let mut rivals = self
            .files
            .iter()
            .filter(|other| other.is_misnamed != file.is_misnamed && other.shares_exports(file));
        if file.is_misnamed {
            file.runs && rivals.next().is_none()
        } else {
            file.runs || !file.is_leftover && rivals.any(|rival| rival.runs)
        }
    }

    /// Whether it is `cart2.py` beside `cart.py`.
    fn is_numbered(&self, file: &Fingerprint) -> bool {
        let stem = path::stem(file.path);
        let unnumbered = stem.trim_end_matches(char::is_numeric);
        unnumbered != stem
            && self
                .files
                .iter()
                .any(|other| path::stem(other.path) == unnumbered)
    }

    fn last_change(&self, file: &Fingerprint) -> Option<impl Ord + use<>> {
        self.context
            .facts
            .log
            .of_file(file.path)
            .next()
            .map(|commit| commit.time)
    }

    fn lines(&self, file: &Fingerprint) -> u32 {
        self.context.snapshot.files[file.file as usize].lines
    }

    /// The likeliest original first.
    fn ranked(&self) -> Vec<&Fingerprint<'_>> {
        let mut ranked = self.files.clone();
        ranked.sort_by_cached_key(|file| {
            let runs = self.runs(file);
            // Of several that run, the one with the longer history is the one that was copied.
            let commits = if runs {
                self.context.facts.log.of_file(file.path).count()
            } else {
                0
            };
            // A leftover is often the later commit, since making it is a change too. So a plain
            // name outranks a date.
            Reverse((
                runs,
                !file.is_leftover,
                !self.is_numbered(file),
                commits,
                self.last_change(file),
                self.lines(file),
            ))
        });
        ranked
    }

    /// Such as "cart.py is used by main.py".
    fn usage(&self, file: &Fingerprint) -> String {
        let snapshot = self.context.snapshot;
        let is_outside = |user: &u32| self.files.iter().all(|own| own.file != *user);
        match users(snapshot, file.file).into_iter().find(is_outside) {
            Some(user) => format!("{} is used by {}", file.path, snapshot.path(user)),
            None => format!("{} is loaded", file.path),
        }
    }

    /// Why `first` ranks before `second`. `others` names all but the first.
    fn reason(&self, first: &Fingerprint, second: &Fingerprint, others: &str) -> (Reason, String) {
        let kept = first.path;
        let is_named_alike = first.is_leftover == second.is_leftover;
        if self.runs(second) {
            let usages = format!("{}, and {}", self.usage(first), self.usage(second));
            (Reason::Ambiguous, format!("Two copies run: {usages}."))
        } else if self.runs(first) {
            let why = format!(
                "{}. Nothing that runs uses {others}, so an edit there changes nothing.",
                self.usage(first)
            );
            (Reason::ImportGraphReachability, why)
        } else if is_named_alike && self.last_change(first) != self.last_change(second) {
            let why =
                format!("No import tells them apart, and {kept} changed later than {others}.");
            (Reason::MostRecentCommit, why)
        } else if !is_named_alike || self.lines(first) != self.lines(second) {
            let why = format!(
                "No import tells them apart, and {kept} is longer or more plainly named than \
                 {others}."
            );
            (Reason::LocAndNaming, why)
        } else {
            let why = format!("Nothing tells {kept} from {others}; the choice is arbitrary.");
            (Reason::AlphabeticalTiebreak, why)
        }
    }

    fn report(&self) -> Diagnostic {
        let ranked = self.ranked();
        let stale = &ranked[1..];
        let others = some_of(stale.iter().map(|file| file.path.to_owned()), 3);
        let (reason, concern) = self.reason(ranked[0], stale[0], &others);
        let severity = match reason {
            Reason::MostRecentCommit | Reason::LocAndNaming => Severity::Medium,
            // The warning on the backup folder is the high one.
            Reason::ImportGraphReachability if stale.iter().all(|file| file.is_in_backup) => {
                Severity::Medium
            }
            _ => Severity::High,
        };
        let action = if reason == Reason::Ambiguous {
            "Merge them, and point every user at one.".to_owned()
        } else {
            format!("Delete {others}, once you have checked that nothing in it is wanted.")
        };
        let paths = self.files.iter().map(|file| file.path);
        warning(
            Fields::Designation(reason),
            ranked[0].path,
            paths,
            concern,
            &action,
        )
        .at(severity)
    }
}
