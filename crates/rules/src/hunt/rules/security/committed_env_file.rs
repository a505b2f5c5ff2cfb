//! An environment file with a real secret that is in the repository.

use coderec_source::redact;

use super::is_test_or_sample;
use crate::hunt::rules::prelude::*;

pub(crate) const RULE: Rule = Rule::bug(
    "committed-env-file",
    Finder::Security,
    Medium,
    Check::File(check),
)
.harmful_anywhere()
.finds("A `.env` file with a secret in it that git does not ignore.")
.spares("Samples, files for development or tests, and variables that a bundler makes public.");

/// The files that a deployment reads. Each may have `.local` after its name.
const DEPLOYED_FILES: &[&str] = &[".env", ".env.prod", ".env.production", ".env.staging"];
const DEVELOPMENT_FOLDERS: &[&str] = &["dev", "development", ".devcontainer"];
/// A line with one of these is for a developer's machine, or asks to be changed.
const PLACEHOLDER_MARKS: &[&str] = &["localhost", "127.0.0.1", "change"];
/// A shorter value is a word that a person made up.
const MIN_SECRET_LENGTH: usize = 12;

fn check(repo: &Repo, file: FileId, text: &str) -> Vec<Diagnostic> {
    let file = &repo.project[file];
    if !DEPLOYED_FILES.contains(&path::name(&file.path).trim_end_matches(".local")) {
        return Vec::new();
    }
    let mut folders = path::parent(&file.path).split('/');
    if folders.any(|folder| DEVELOPMENT_FOLDERS.contains(&folder)) || is_test_or_sample(file) {
        return Vec::new();
    }
    let Some(index) = text.lines().position(|line| sets_secret(repo, line)) else {
        return Vec::new();
    };
    vec![Diagnostic::bug(
        Anchor::line(&file.path, index as u32 + 1),
        "An environment file with secrets is not ignored",
        "Whoever can read the repository has its secrets.",
        "Change the secrets, add the file to `.gitignore`, and commit a sample without values.",
    )]
}

fn sets_secret(repo: &Repo, line: &str) -> bool {
    let Some((name, value)) = line.split_once('=') else {
        return false;
    };
    let name = name.trim().trim_start_matches("export ");
    if name.starts_with('#') || repo.known.has(KnownKind::PublicVariable, None, name) {
        return false;
    }
    let lowered = line.to_lowercase();
    let is_placeholder = PLACEHOLDER_MARKS.iter().any(|mark| lowered.contains(mark));
    let looks_generated =
        value.len() >= MIN_SECRET_LENGTH && value.contains(|c: char| c.is_ascii_digit());
    looks_generated && !is_placeholder && !redact::by_position(line).is_empty()
}
