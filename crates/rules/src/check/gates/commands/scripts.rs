//! Commands that run a file or a folder by its path.

use coderec_formats::shell::Word;
use coderec_semantic::FileId;

use super::{Checker, FOREIGN_COMMAND, Place, programs};
use crate::check::gates::prelude::*;

/// A skill may start a path with a variable for its own folder.
fn without_skill_folder(script: &Word) -> &str {
    match script.below_variable() {
        Some((variable, rest)) if variable.contains("SKILL") || variable.contains("PLUGIN") => rest,
        _ => script.text.trim_start_matches("{baseDir}/"),
    }
}

/// Whether a tutorial would give this name to a file of its reader's.
fn has_generic_name(script: &str) -> bool {
    pattern!(r"^(app|main|script|test|server|index|run|demo|hello|client|install|setup)[._-]")
        .is_match(path::name(script))
}

/// Whether the document tells its reader to write or to fetch the script.
fn is_introduced(document: &Document, script: &str) -> bool {
    let verbs = pattern!(
        r"(?i-u)\b(create|save|write|curl|wget|download|cat|touch|chmod|cp|named|called)\b"
    );
    let mut lines = document.text.lines();
    lines.any(|line| line.contains(path::name(script)) && verbs.is_match(line))
}

impl Checker<'_> {
    /// The paths that `written` may mean, the likeliest first. A `cd` counts only if it leads to a
    /// folder of the tree, since it often enters the clone itself.
    fn candidates(&self, place: &Place, written: &str) -> Vec<String> {
        let mut candidates = Vec::new();
        if !place.directory.is_empty() {
            for folder in place.document.candidates(place.directory) {
                if self.context.project.listing().has_folder(&folder) {
                    candidates.extend(path::join(&folder, written));
                }
            }
        }
        candidates.extend(place.document.candidates(written));
        candidates
    }

    pub(super) fn folder(&self, place: &Place, folder: &Word, arguments: &[Word]) -> Vec<Look> {
        // Messages name the file that a program starts in by convention.
        let written = format!("{}/main.go", folder.text.trim_end_matches('/'));
        let entry = self
            .candidates(place, &folder.text)
            .iter()
            .find_map(|candidate| programs::main_file(self.context.project, candidate));
        match entry {
            Some(entry) => self.found(place, &written, entry, arguments),
            None => self.file(place, &written, folder.line, arguments),
        }
    }

    pub(super) fn script(&self, place: &Place, script: &Word, arguments: &[Word]) -> Vec<Look> {
        self.file(place, without_skill_folder(script), script.line, arguments)
    }

    fn found(&self, place: &Place, written: &str, entry: FileId, arguments: &[Word]) -> Vec<Look> {
        let mut looks = vec![Holds];
        looks.extend(self.flags(place, written, entry, arguments));
        looks
    }

    fn file(&self, place: &Place, written: &str, line: u32, arguments: &[Word]) -> Vec<Look> {
        let project = self.context.project;
        let paths = &self.context.paths;
        let candidates = self.candidates(place, written);
        let mut elsewhere = paths.ending_in(written);
        elsewhere.retain(|file| place.document.is_within_skill(file));
        let entry = match elsewhere[..] {
            _ if let Some(near) = candidates.iter().find_map(|file| project.id(file)) => Some(near),
            [only] => project.id(only),
            _ => None,
        };
        if let Some(entry) = entry {
            return self.found(place, written, entry, arguments);
        }
        let look = if paths.exists_anywhere(written, &candidates) {
            Holds
        } else if is_placeholder(written) {
            Unchecked("an example")
        } else if candidates.is_empty() || !paths.are_absent(&candidates) {
            Unchecked("a file that a build or the reader makes")
        } else if !self.is_meant_to_be_here(place, written, &candidates) {
            FOREIGN_COMMAND
        } else {
            let message = format!("runs {}, which does not exist", code(written));
            let problem = place.document.problem(line, Kind::Script, written, message);
            Wrong(problem.detail(paths.whereabouts(&candidates)))
        };
        vec![look]
    }

    /// Whether a script that does not exist is one that this repository should have.
    fn is_meant_to_be_here(&self, place: &Place, written: &str, candidates: &[String]) -> bool {
        let document = place.document;
        let paths = &self.context.paths;
        if !place.is_foreign && candidates.iter().any(|file| paths.was_removed(file)) {
            return true;
        }
        if is_introduced(document, written) {
            return false;
        }
        if !written.trim_start_matches("./").contains('/') {
            return !place.is_foreign && !has_generic_name(written);
        }
        let has_own_folder = candidates
            .iter()
            .any(|file| document.is_within_skill(file) && paths.has_parent(file));
        // A skill runs its own scripts, whatever project it is used in.
        has_own_folder && (!place.is_foreign || document.traits.skill.is_some())
    }
}
