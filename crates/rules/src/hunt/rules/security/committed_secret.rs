//! A provider's token or a private key that is in the repository.

use coderec_source::redact;
use coderec_source::text::Lines;

use super::is_test_or_sample;
use crate::hunt::rules::prelude::*;

pub(crate) const RULE: Rule = Rule::bug(
    "committed-secret",
    Finder::Security,
    High,
    Check::File(check),
)
.harmful_anywhere()
.finds("A token in a provider's format, or a private key, in a file of the repository.")
.spares(
    "Tests, samples and documents, keys for a provider's test mode, and keys that are made to \
         be public.",
)
.known_as(&["S105", "G101", "gitleaks"]);

fn check(repo: &Repo, file: FileId, text: &str) -> Vec<Diagnostic> {
    let file = &repo.project[file];
    let is_document = matches!(
        path::extension(&file.path),
        "md" | "mdx" | "rst" | "txt" | "lock"
    ) || path::parent(&file.path)
        .split('/')
        .any(|folder| matches!(folder, "doc" | "docs"));
    if is_document || is_test_or_sample(file) {
        return Vec::new();
    }
    let lines = Lines::new(text);
    let report = |secret: std::ops::Range<usize>| {
        Diagnostic::bug(
            Anchor::line(&file.path, lines.line_of(secret.start)),
            "A credential is in the source",
            "Whoever can read the repository can use it.",
            "Revoke it, and read the new one from the environment. Taking it out of the file leaves it in the history.",
        )
    };
    redact::credentials(text).into_iter().map(report).collect()
}
