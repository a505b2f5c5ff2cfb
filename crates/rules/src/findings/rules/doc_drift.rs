//! What the gates of `coderec check` find in documents, as contradictions.

use crate::check::{Kind as Drift, Level, Problem};

use super::prelude::*;

/// A diagnostic for each problem of `kinds`. `argue` gives the case for leaving it, and what it costs a
/// reader.
pub(super) fn diagnostics(
    context: &Context,
    kinds: &[Drift],
    group: &str,
    argue: impl Fn(&Problem, &Anchor) -> Judgement,
) -> Vec<Diagnostic> {
    let diagnostic = |it: &Problem| {
        let at = Anchor::line(&it.file, it.line);
        let doubt = (it.level == Level::Warn)
            .then(|| "The document may mean something that is not this repository's.".to_owned());
        let evidence = Some(it.detail.clone())
            .filter(|it| !it.is_empty())
            .unwrap_or_else(|| format!("{} has {}.", code(&at), shown(&it.subject)));
        Diagnostic::new(
            &it.subject,
            format!("{} {}", code(&it.file), it.message),
            at.clone(),
            argue(it, &at).unless(doubt),
        )
        .evidence([evidence])
        .group(group.to_owned())
    };
    // A warning with nothing more to say for it is for `check` alone.
    context
        .drift
        .iter()
        .filter(|it| {
            kinds.contains(&it.kind) && (it.level == Level::Fail || it.detail.starts_with("It was"))
        })
        .map(diagnostic)
        .collect()
}
