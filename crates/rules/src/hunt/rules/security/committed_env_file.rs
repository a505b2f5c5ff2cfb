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

fn check(repo: &Repo, file: FileId, text: &str) -> Vec<Diagnostic> {
    let file = &repo.project[file];
    let is_deployed = pattern!(r"^\.env(\.(prod|production|staging))?(\.local)?$")
        .is_match(path::name(&file.path));
    let is_for_development = path::parent(&file.path)
        .split('/')
        .any(|folder| among(folder, "dev development .devcontainer"));
    if !is_deployed || is_for_development || is_test_or_sample(file) {
        return Vec::new();
    }
    let is_secret = |line: &str| {
        let value = line.split_once('=').map_or("", |it| it.1);
        !pattern!(
            r"^\s*(#|(export )?(NEXT_PUBLIC|VITE|REACT_APP|PUBLIC|EXPO_PUBLIC)_)|localhost|127\.0\.0\.1|(?i-u:change)"
        )
        .is_match(line)
            && value.len() > 11
            && value.contains(|c: char| c.is_ascii_digit())
            && !redact::by_position(line).is_empty()
    };
    let fix =
        "Change the secrets, add the file to `.gitignore`, and commit a sample without values.";
    let diagnostic = |at: usize| {
        Diagnostic::bug(
            Anchor::line(&file.path, at as u32 + 1),
            "An environment file with secrets is not ignored",
            "Whoever can read the repository has its secrets.",
            fix,
        )
    };
    text.lines()
        .position(is_secret)
        .map(diagnostic)
        .into_iter()
        .collect()
}
