//! A comment that says that work is left.

use coderec_source::{pattern, prose};

use super::prelude::*;

pub(crate) const RULE: Rule = Rule::flag("debt-comment", FlagKind::Debt, Check::File(check))
    .finds("A sentence of a comment that starts with `TODO`, `FIXME`, `HACK` or `XXX`.")
    .spares("Those words inside a sentence, and code that is commented out.");

/// A longer sentence is more likely code or a list.
const MAX_SENTENCE_BYTES: usize = 300;

fn check(repo: &Repo, file: FileId, source: &str) -> Vec<Diagnostic> {
    let marker = pattern!(r"(?:@?TODO|FIXME|HACK|XXX)(?-u:\b)");
    let comments = repo.project[file]
        .summary()
        .into_iter()
        .flat_map(|summary| &summary.comments);
    let mut marked = comments
        .filter(|comment| marker.is_match(comment.of(source)))
        .peekable();
    // To quote a file it must be searched for secrets, which most files can be spared.
    let Some(text) = marked.peek().and_then(|_| repo.project.text(file)) else {
        return Vec::new();
    };
    let is_debt = |sentence: &str| {
        marker
            .find(sentence)
            .is_some_and(|found| found.start() == 0)
            && sentence.len() <= MAX_SENTENCE_BYTES
            && !sentence.contains("</")
    };
    let mut diagnostics = Vec::new();
    for comment in marked {
        let paragraphs = text.paragraphs(*comment, |line| {
            prose::uncomment(line).trim_start_matches("<p>")
        });
        if let Some(sentence) = paragraphs
            .into_iter()
            .flatten()
            .find(|sentence| is_debt(&sentence.text))
        {
            let mut diagnostic = flag(sentence.anchor.clone(), String::new());
            diagnostic.detail = Detail::Flag(Shown::Sentence(sentence));
            diagnostics.push(diagnostic);
        }
    }
    diagnostics
}
