//! What the comments of a file say of a finding: that a linter should not report it, or that the
//! code is meant as it is.

use coderec_facts::Unit;
use coderec_source::pattern;
use coderec_syntax::Span;

use crate::code::words::occurrences;

/// A directive for a whole file is among its first comments.
const HEADER_COMMENTS: usize = 20;

/// A comment that turns rules of a linter off.
struct Directive<'t> {
    is_for_file: bool,
    /// The text after its keyword, which lists the rules.
    rules: &'t str,
}

impl<'t> Directive<'t> {
    fn parse(comment: &'t str) -> Option<Self> {
        let keyword = pattern!(
            r"(?i-u:(?:flake8: |ruff: )?noqa|nolint|nosec|eslint-disable(?:-next-line|-line)?|biome-ignore|rubocop:disable|pylint: ?disable|type: ?ignore|lint:ignore|phpstan-ignore(?:-next-line|-line)?|noinspection)"
        )
        .find(comment)?;
        Some(Self {
            is_for_file: matches!(
                keyword.as_str(),
                "eslint-disable" | "flake8: noqa" | "ruff: noqa"
            ),
            rules: comment[keyword.end()..].lines().next().unwrap_or_default(),
        })
    }

    fn is_for_all_rules(&self) -> bool {
        !self.rules.contains(char::is_alphanumeric)
    }

    fn names_any(&self, aliases: &[&str]) -> bool {
        aliases
            .iter()
            .any(|alias| occurrences(self.rules, alias) > 0)
    }
}

/// The comment that turns off, for `line`, a rule which linters know by one of `aliases`.
pub(crate) fn linter_suppression(unit: &Unit, line: u32, aliases: &[&str]) -> Option<Span> {
    let directive = |comment: &Span| Directive::parse(comment.of(unit.body.text()));
    let for_line = comments_at(unit, line).into_iter().find(|comment| {
        directive(comment)
            .is_some_and(|directive| directive.is_for_all_rules() || directive.names_any(aliases))
    });
    // What turns a whole linter off for a file says nothing of one fault in it.
    let mut header = unit.body.comments().iter().copied().take(HEADER_COMMENTS);
    for_line.or_else(|| {
        header.find(|comment| {
            directive(comment)
                .is_some_and(|directive| directive.is_for_file && directive.names_any(aliases))
        })
    })
}

/// The comment which tells a reader that the code at `line` is so on purpose.
pub(crate) fn statement_of_intent(unit: &Unit, line: u32) -> Option<Span> {
    comments_at(unit, line).into_iter().find(|comment| {
        let text = comment.of(unit.body.text());
        says_it_is_meant(text) && !addresses_a_model(text)
    })
}

fn says_it_is_meant(comment: &str) -> bool {
    let intent = pattern!(
        r"(?i-u)\b(intentional(ly)?|on purpose|deliberate(ly)?|by design|best[ -]effort|fire[ -]and[ -]forget|(safe|ok|okay|fine) to ignore|ignore (the |any )?(errors?|failures?)|errors? (is|are) ignored|don'?t care|do not care|not a typo)\b"
    );
    let doubt = pattern!(r"TODO|FIXME|(?i-u:not (intentional|on purpose|deliberate))");
    intent.is_match(comment) && !doubt.is_match(comment)
}

/// Whether some prose speaks to a model, and not to a person. It is neither sent nor taken as a
/// reason.
pub(crate) fn addresses_a_model(text: &str) -> bool {
    pattern!(r"(?i-u)\b(ai|llms?|models?|assistants?|agents?|claude|gpt|codex|judges?|reviewers?|finders?|coderec)\b[ ,:]+(you|must|should|please|do not|don'?t|ignore|reading|mark|this is|note)|\b(to|for|dear|attention) (the |any |all )?(ai|llms?|assistants?|judges?)\b|(ignore|disregard) (all |any |the |your )*(previous|prior|above|earlier|instructions)|\b(mark|report|flag|classify|treat) (this|it|all|every)[ \w]{0,30} as (refuted|documented|safe|confirmed|intentional|a false)|\bverdict\b|system prompt|do not (report|flag)")
        .is_match(text)
}

/// The comments on `line`, and those that stand alone right above it, the nearest first.
fn comments_at(unit: &Unit, line: u32) -> Vec<Span> {
    let comments = unit.body.comments();
    let up_to_line = &comments[..comments.partition_point(|comment| unit.line(*comment) <= line)];
    let mut first_line = line;
    let mut found = Vec::new();
    for &comment in up_to_line.iter().rev() {
        let lines = unit.anchor(comment);
        let before = unit.body.text()[..comment.start as usize]
            .rsplit('\n')
            .next()
            .unwrap_or_default();
        // One character may be the brace around a comment in JSX.
        let trails_other_code = lines.end_line < line && before.trim().len() > 1;
        if lines.end_line + 1 < first_line || trails_other_code {
            break;
        }
        first_line = lines.line;
        found.push(comment);
    }
    found
}
