//! Exemptions in the config and suppressions in comments. Each needs a reason, and one that does
//! nothing is a finding.

use std::ops::RangeInclusive;

use coderec_facts::Unit;
use coderec_packs::Suppression;
use coderec_semantic::{FileId, FileRole};
use coderec_source::prose::{code, cut};
use coderec_source::{Anchor, redact};

use crate::diagnostic::{Diagnostic, Judgement};
use crate::findings::context::{Context, shown};
use crate::findings::{Excuse, Finding, Kind, Tracked, Verdict};
use crate::rule::{Check, Rule};
use coderec_facts::words::Place;

pub(crate) const RULE: Rule = Rule::finding(
    "idle-exemption",
    Kind::Contradiction,
    Check::Repository(|_| Vec::new()),
)
.finds(
    "An exemption or a suppression that matches no finding, or a suppression that gives no \
         reason.",
)
.spares(
    "An exemption in a config outside the source, and one for a rule that needs history when \
         there is none.",
);

/// A suppression in a file, with the lines that it covers.
pub struct Suppressed<'t> {
    pub comment: Suppression<'t>,
    pub line: u32,
    pub covered: RangeInclusive<u32>,
}

/// The suppressions in `text`. `unit` tells its comments from its strings, if the file was parsed.
pub fn suppressions<'t>(text: &'t str, unit: Option<&Unit>) -> Vec<Suppressed<'t>> {
    if !text.contains(Suppression::MARK) {
        return Vec::new();
    }
    let lines: Vec<&str> = text.split_inclusive('\n').collect();
    let mut found = Vec::new();
    let mut next_offset = 0;
    for (index, text) in lines.iter().enumerate() {
        let offset = next_offset;
        next_offset += text.len();
        let Some(comment) = Suppression::parse(text.trim_end()) else {
            continue;
        };
        // The parser of a component sees only its script, and not the comments of its markup.
        let is_markup = text[comment.start..].starts_with('<');
        let start = offset + comment.start;
        let is_comment = |unit: &Unit| {
            let mut strings = unit
                .body
                .root()
                .walk()
                .filter(|node| node.kind() == coderec_syntax::Kind::Str);
            unit.is_comment(start as u32)
                || is_markup && !strings.any(|string| string.span().range().contains(&start))
        };
        if !unit.is_none_or(is_comment) {
            continue;
        }
        let line = index as u32 + 1;
        // A brace may stand before a comment in JSX.
        let stands_alone = text[..comment.start].trim().len() < 2;
        let covered = if comment.is_for_file {
            1..=u32::MAX
        } else if stands_alone {
            // Comments and decorators may stand between it and what it is about.
            let is_between = |line: &&&str| {
                ["@", "#", "//", "/*", "*", "["]
                    .iter()
                    .any(|mark| line.trim_start().starts_with(mark))
            };
            line..=line + 1 + lines[index + 1..].iter().take_while(is_between).count() as u32
        } else {
            line..=line
        };
        found.push(Suppressed {
            comment,
            line,
            covered,
        });
    }
    found
}

fn reason(written: &str) -> String {
    cut(
        &redact::clean(&written.split_whitespace().collect::<Vec<_>>().join(" ")),
        400,
    )
}

/// Drops the findings that `matches`. Says whether there are any.
fn excuse(all: &mut [Finding], excuse: &Excuse, matches: impl Fn(&Finding) -> bool) -> bool {
    let matching = all.iter_mut().filter(|it| matches(it));
    matching
        .map(|it| (it.verdict, it.exemption) = (Verdict::Dropped, Some(excuse.clone())))
        .count()
        > 0
}

/// Drops what is exempt, and gives a finding for each exemption that does nothing.
pub(crate) fn apply(context: &Context, all: &mut [Finding]) -> Vec<Diagnostic> {
    let policy = &context.graph.policy;
    let mut idle = Vec::new();
    let is_unseen = |rule: &str| {
        rule == "co-change" && context.log.commits().len() < 2
            || Rule::named(rule).is_some_and(|rule| rule.kind().is_none())
    };
    let is_of_hunt = |id: &str| id.to_uppercase().starts_with("H-");
    let unmatched = |subject: &str, at: Anchor| {
        let steelman = format!(
            "What {} excused may come back, and until then it hides nothing.",
            code(&at)
        );
        let impact = "A later finding that it happens to match would be dropped for a reason that was not written for it.";
        Diagnostic::new(
            subject,
            "An exemption matches no finding".to_owned(),
            at,
            Judgement::downgraded(steelman, impact),
        )
        .evidence([format!("Its reason is {}.", shown(subject))])
        .group("exemptions that match no finding".to_owned())
    };
    for (it, line) in &policy.exemptions {
        let given = Excuse {
            reason: reason(&it.reason),
            anchor: policy.is_inside.then(|| Anchor::line(&policy.file, *line)),
        };
        let is_used = excuse(all, &given, |finding| {
            it.is_for(
                &finding.rule,
                &finding.ids(),
                &finding.file,
                finding.symbol.as_deref(),
            )
        });
        idle.extend(
            given
                .anchor
                .filter(|_| {
                    !is_used
                        && !it.rule.as_deref().is_some_and(is_unseen)
                        && !it.id.as_deref().is_some_and(is_of_hunt)
                })
                .map(|at| unmatched(&given.reason, at)),
        );
    }
    let mut files: Vec<FileId> = [Suppression::MARK, "coderec-ignore-file"]
        .iter()
        .flat_map(|it| context.words.all(it))
        .filter(|it| it.place != Place::Doc && context.project()[it.file].role != FileRole::Test)
        .map(|it| it.file)
        .collect();
    files.sort_unstable();
    files.dedup();
    for file in files {
        let text = context.read(file).unwrap_or_default();
        let unit = context
            .unit(file)
            .filter(|_| context.project()[file].is_source());
        for Suppressed {
            comment,
            line,
            covered,
        } in suppressions(&text, unit)
        {
            let at = context.at(file, line);
            if comment.reason.is_empty() {
                idle.push(without_reason(at));
                continue;
            }
            let given = Excuse {
                reason: reason(comment.reason),
                anchor: Some(at.clone()),
            };
            let is_used = excuse(all, &given, |finding| {
                // A finding about a whole file is at its first line, where no comment can stand
                // above it.
                let is_of_file =
                    finding.line == 1 && finding.symbol.is_none() && !comment.names.is_empty();
                finding.file == at.file
                    && (covered.contains(&finding.line) || is_of_file)
                    && comment.is_for(&finding.rule, &finding.ids())
            });
            let may_be_of_other = comment
                .names
                .iter()
                .any(|name| is_unseen(&name.to_lowercase()) || is_of_hunt(name));
            if !is_used && !may_be_of_other {
                idle.push(unmatched(&given.reason, at));
            }
        }
    }
    idle
}

fn without_reason(at: Anchor) -> Diagnostic {
    let steelman = format!(
        "Whoever wrote {} may have had a reason, but the next reader cannot check it.",
        code(&at)
    );
    let judgement =
        Judgement::downgraded(steelman, "The finding that it is meant to drop stays open.");
    let form = format!(
        "The form is {}.",
        code(format!("{} RULE: REASON", Suppression::MARK))
    );
    Diagnostic::new(
        Suppression::MARK,
        "A suppression gives no reason, and does not count".to_owned(),
        at,
        judgement,
    )
    .evidence([form])
}
