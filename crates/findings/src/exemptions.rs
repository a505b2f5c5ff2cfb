//! Exemptions in the config and suppressions in comments. Each needs a reason, and one that does nothing is a finding.

use coderec_graph::{FileId, FileRole};
use coderec_source::prose::{code, cut};
use coderec_source::{Anchor, redact};

use crate::context::{Context, pattern, shown};
use crate::draft::{Draft, Judgement};
use crate::words::Place;
use crate::{Excuse, Finding, Kind, Rule, Verdict};

pub(crate) const RULE: Rule = Rule::new("idle-exemption", Kind::Contradiction, |_| Vec::new())
    .finds("An exemption or a suppression that matches no finding, or a suppression that gives no reason.")
    .spares("An exemption in a config outside the source, and one for a rule that needs history when there is none.");

const MARK: &str = "coderec-ignore";

/// A comment such as `coderec-ignore unused-export: loaded by the host`.
struct Suppression {
    at: Anchor,
    /// The last line that it covers.
    until: u32,
    rules: Vec<String>,
    reason: String,
}

fn suppressions(context: &Context, file: FileId) -> Vec<Suppression> {
    let form = pattern!(
        r"(?://+|#+|/\*+|--|<!--|;|\{#|<%#)\s*coderec-ignore(-file)?(?:\s+([\w, -]*?))?\s*(?::(.*?))?\s*(?:\*/\}?|-->|#\}|%>)?\s*$"
    );
    let text = context.read(file).unwrap_or_default();
    let lines: Vec<&str> = text.lines().collect();
    let unit = context.unit(file).filter(|_| context.project()[file].is_source());
    let read = |(index, line): (usize, &&str)| {
        let found = form.captures(line)?;
        let (part, number) = (|at| found.get(at).map_or("", |it| it.as_str()), index as u32 + 1);
        let offset = line.as_ptr() as usize - text.as_ptr() as usize + found.get(0)?.start();
        let in_string = unit.is_some_and(|it| !it.is_comment(offset as u32) && !part(0).starts_with('<'));
        let is_alone = line[..found.get(0)?.start()].trim().len() < 2;
        // Comments and decorators may stand between it and what it is about.
        let between = lines[index + 1..]
            .iter()
            .take_while(|it| ["@", "#", "//", "/*", "*", "["].iter().any(|mark| it.trim_start().starts_with(mark)));
        let until =
            if part(1).is_empty() { number + u32::from(is_alone) * (between.count() as u32 + 1) } else { u32::MAX };
        let rules = part(2).split([',', ' ']).filter(|it| !it.is_empty()).map(str::to_lowercase).collect();
        (!in_string).then(|| Suppression { at: context.at(file, number), until, rules, reason: reason(part(3)) })
    };
    lines.iter().enumerate().filter_map(read).collect()
}

fn reason(written: &str) -> String {
    cut(&redact::clean(&written.split_whitespace().collect::<Vec<_>>().join(" ")), 400)
}

/// Drops the findings that `matches`. Says whether there are any.
fn excuse(all: &mut [Finding], excuse: &Excuse, matches: impl Fn(&Finding) -> bool) -> bool {
    let matching = all.iter_mut().filter(|it| matches(it));
    matching.map(|it| (it.verdict, it.exemption) = (Verdict::Dropped, Some(excuse.clone()))).count() > 0
}

/// Drops what is exempt, and gives a finding for each exemption that does nothing.
pub(crate) fn apply(context: &Context, all: &mut [Finding]) -> Vec<Draft> {
    let (policy, mut idle) = (&context.graph.policy, Vec::new());
    let is_unseen =
        |rule: &str| rule == "co-change" && context.log.commits().len() < 2 || policy.other_rules.contains(&rule);
    let is_of_hunt = |id: &str| id.to_uppercase().starts_with("H-");
    let unmatched = |subject: &str, at: Anchor| {
        let steelman = format!("What {} excused may come back, and until then it hides nothing.", code(&at));
        let impact =
            "A later finding that it happens to match would be dropped for a reason that was not written for it.";
        Draft::new(subject, "An exemption matches no finding".to_owned(), at, Judgement::downgraded(steelman, impact))
            .evidence([format!("Its reason is {}.", shown(subject))])
            .group("exemptions that match no finding".to_owned())
    };
    for (it, line) in &policy.exemptions {
        let given =
            Excuse { reason: reason(&it.reason), anchor: policy.is_inside.then(|| Anchor::line(&policy.file, *line)) };
        let has_id = |finding: &Finding, id: &str| {
            finding.tracking.aliases.iter().chain([&finding.id]).any(|own| own.eq_ignore_ascii_case(id))
        };
        let is_used = excuse(all, &given, |finding| {
            it.id.as_ref().is_none_or(|id| has_id(finding, id))
                && it.rule.as_ref().is_none_or(|rule| *rule == finding.rule)
                && (it.symbol.is_none() || it.symbol == finding.symbol)
                && (it.paths.is_empty()
                    || coderec_source::path::ancestors(&finding.file).any(|path| it.paths.has(path)))
        });
        idle.extend(
            given
                .anchor
                .filter(|_| {
                    !is_used && !it.rule.as_deref().is_some_and(is_unseen) && !it.id.as_deref().is_some_and(is_of_hunt)
                })
                .map(|at| unmatched(&given.reason, at)),
        );
    }
    let mut files: Vec<FileId> = [MARK, "coderec-ignore-file"]
        .iter()
        .flat_map(|it| context.words.all(it))
        .filter(|it| it.place != Place::Doc && context.project()[it.file].role != FileRole::Test)
        .map(|it| it.file)
        .collect();
    files.sort_unstable();
    files.dedup();
    for it in files.into_iter().flat_map(|file| suppressions(context, file)) {
        if it.reason.is_empty() {
            let steelman =
                format!("Whoever wrote {} may have had a reason, but the next reader cannot check it.", code(&it.at));
            let judgement = Judgement::downgraded(steelman, "The finding that it is meant to drop stays open.");
            let form = format!("The form is {}.", code(format!("{MARK} RULE: REASON")));
            idle.push(
                Draft::new(MARK, "A suppression gives no reason, and does not count".to_owned(), it.at, judgement)
                    .evidence([form]),
            );
            continue;
        }
        let first = if it.until == u32::MAX { 1 } else { it.at.line };
        let covers = |file: &str, line| file == it.at.file && (first..=it.until).contains(&line);
        let is_used = excuse(all, &Excuse { reason: it.reason.clone(), anchor: Some(it.at.clone()) }, |finding| {
            let is_named = it.rules.is_empty()
                || it.rules.iter().any(|name| *name == finding.rule || name.eq_ignore_ascii_case(&finding.id));
            let is_of_file =
                finding.line == 1 && finding.symbol.is_none() && !it.rules.is_empty() && finding.file == it.at.file;
            is_named && (covers(&finding.file, finding.line) || is_of_file)
        });
        idle.extend(
            (!is_used && !it.rules.iter().any(|rule| is_unseen(rule))).then(|| unmatched(&it.reason, it.at.clone())),
        );
    }
    idle
}
