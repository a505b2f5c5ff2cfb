use coderec_source::redact;

use crate::rules::prelude::*;

pub(crate) const RULE: Rule = Rule::new("committed-env-file", Finder::Security, Medium, Check::Text(check))
    .finds("A `.env` file with a secret in it that git does not ignore.")
    .spares("Samples, files for development or tests, and variables that a bundler makes public.");

fn check(repo: &Repo, file: FileId, text: &str) -> Vec<Hit> {
    let path = &repo.project[file].path;
    if !pattern!(r"(^|/)\.env(\.(local|prod|production|staging))?$").is_match(path)
        || pattern!(r"test|example|sample|demo|dev").is_match(path)
    {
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
            && !redact::find(line).is_empty()
    };
    let fix = "Change the secrets, add the file to `.gitignore`, and commit a sample without values.";
    let hit = |at: usize| {
        Hit::new(
            at as u32 + 1,
            "An environment file with secrets is not ignored",
            "Whoever can read the repository has its secrets.",
            fix,
        )
    };
    text.lines().position(is_secret).map(hit).into_iter().collect()
}
