//! The mechanical skeptic. It can refute a finding, document it or lower it, and never confirms
//! one.

use crate::findings::{Finding as Coherence, Severity, Tracked, suppressions};
use coderec_facts::Unit;
use coderec_semantic::{FileId, FileRole, is_sample_or_script};
use coderec_source::prose::{code, cut, flat_code};
use coderec_source::{Anchor, pattern, redact};
use coderec_syntax::{Flags, Flow, Kind, Node, Role, Span};
use rustc_hash::FxHashSet;

use crate::Rule;
use crate::code::Repo;
use crate::code::tree::{Syntax, occurrences};
use crate::hunt::passages::addresses_a_model;
use crate::hunt::pipeline::Request;
use crate::hunt::recorded::{Recorded, Triaged};
use crate::hunt::{Finder, Finding, Verdict};

pub(crate) struct Skeptic<'a> {
    repo: &'a Repo<'a>,
    request: &'a Request<'a>,
    said: &'a Recorded<'a>,
    /// Each file that nothing uses with an empty name, and each such declaration with its own.
    unused: FxHashSet<(&'a str, &'a str)>,
}

/// The comments on `line`, and those that stand alone right above it.
fn comments_at(unit: &Unit, line: u32) -> Vec<Span> {
    let comments = unit.body.comments();
    let text = unit.body.text();
    let mut wanted = line;
    let mut found = Vec::new();
    for comment in comments[..comments.partition_point(|it| unit.line(*it) <= line)]
        .iter()
        .rev()
    {
        let lines = unit.anchor(*comment);
        let before = text[..comment.start as usize]
            .rsplit('\n')
            .next()
            .unwrap_or_default();
        if lines.end_line + 1 < wanted || lines.end_line < line && before.trim().len() > 1 {
            break;
        }
        wanted = lines.line;
        found.push(*comment);
    }
    found
}

/// Whether `comment` turns off a linter's counterpart of the rule `name`, or all of a linter's
/// rules.
fn suppresses(comment: &str, name: &str) -> bool {
    let aliases = Rule::named(name).map_or(&[][..], |rule| rule.aliases);
    let mark = pattern!(
        r"(?i-u:noqa|nolint|nosec|eslint-disable(?:-next-line|-line)?|biome-ignore|rubocop:disable|pylint: ?disable|type: ?ignore|lint:ignore|phpstan-ignore(?:-next-line|-line)?|noinspection)(.*)"
    );
    mark.captures(comment).is_some_and(|it| {
        !it[1]
            .trim_end_matches(['*', '/', '}', ' '])
            .contains(char::is_alphanumeric)
            || aliases.iter().any(|alias| occurrences(&it[1], alias) > 0)
    })
}

fn is_harmful_anywhere(finding: &Finding) -> bool {
    Rule::named(&finding.rule).is_some_and(|rule| rule.is_harmful_anywhere)
}

fn says_it_is_meant(comment: &str) -> bool {
    pattern!(r"(?i-u)\b(intentional(ly)?|on purpose|deliberate(ly)?|by design|best[ -]effort|fire[ -]and[ -]forget|(safe|ok|okay|fine) to ignore|ignore (the |any )?(errors?|failures?)|errors? (is|are) ignored|don'?t care|do not care|not a typo)\b")
        .is_match(comment)
        && !pattern!(r"TODO|FIXME|(?i-u:not (intentional|on purpose|deliberate))").is_match(comment)
}

/// Why the statement at `start` never runs, if it does not.
fn dead_end(unit: &Unit, start: Span) -> Option<&'static str> {
    let path: Vec<Node> = unit.body.root().path_to(start).collect();
    let is_off = |pair: &[Node]| {
        pair[1].role() == Role::Then
            && pair[0]
                .get(Role::Cond)
                .is_some_and(|it| it.is(Kind::Bool) && it.text().eq_ignore_ascii_case("false"))
    };
    if path.windows(2).any(is_off) {
        return Some("It stands under a condition that is the literal `false`.");
    }
    let function = *path.iter().rfind(|it| it.is_function())?;
    let unreachable = Flow::of(function).unreachable(function);
    let is_cut_off = |first: &Node| {
        path.iter()
            .any(|block| block.is(Kind::Block) && block.children().any(|it| it.id() == first.id()))
            && first.span().start <= start.start
    };
    unreachable
        .iter()
        .any(is_cut_off)
        .then_some("No path of its function reaches it.")
}

impl<'a> Skeptic<'a> {
    pub fn new(repo: &'a Repo<'a>, request: &'a Request<'a>, said: &'a Recorded<'a>) -> Self {
        let is_unused = |it: &&Coherence| {
            it.verdict == crate::findings::Verdict::Confirmed
                && matches!(
                    it.rule.as_str(),
                    "unused-file" | "unused-export" | "unused-method" | "test-only"
                )
        };
        let name = |it: &'a Coherence| {
            (
                it.file.as_str(),
                it.symbol
                    .as_deref()
                    .and_then(|it| it.rsplit('.').next())
                    .unwrap_or_default(),
            )
        };
        Self {
            repo,
            request,
            said,
            unused: request
                .coherence
                .iter()
                .filter(is_unused)
                .map(name)
                .collect(),
        }
    }

    /// The words by which the repository or a person has chosen what `finding` reports.
    fn recorded(&self, finding: &Finding, file: FileId, line: u32) -> Option<String> {
        if let Some(Triaged::Accepted(why)) = self.said.decisions.get(&finding.fingerprint) {
            return Some(format!("It was accepted in triage: \"{}\"", flat_code(why)));
        }
        let policy = &self.repo.facts.graph.policy;
        let path = &self.repo.project[file].path;
        let ids = finding.ids();
        let exemption = policy
            .exemptions
            .iter()
            .map(|it| &it.0)
            .find(|it| it.is_for(&finding.rule, &ids, path, None));
        if let Some(it) = exemption {
            return Some(format!(
                "The config exempts it: \"{}\"",
                flat_code(&it.reason)
            ));
        }
        if let Some(said) = self.suppression(finding, file, line) {
            return Some(said);
        }
        let unit = self.repo.unit(file)?;
        // What turns a whole linter off for a file says nothing of one fault in it.
        let for_file = unit.body.comments().iter().take(20).copied().filter(|it| {
            pattern!(r"^/\*\s*eslint-disable\s+[\w@]|(flake8|ruff): noqa: *\w")
                .is_match(it.of(unit.body.text()))
        });
        let comment = comments_at(unit, line)
            .into_iter()
            .chain(for_file)
            .find(|it| {
                let text = it.of(unit.body.text());
                suppresses(text, &finding.rule)
                    || says_it_is_meant(text)
                        && !addresses_a_model(text)
                        && finding.severity != Severity::Critical
            })?;
        Some(format!(
            "A comment at {} says so: {}",
            code(unit.anchor(comment)),
            code(cut(&flat_code(&unit.excerpt(comment)), 200))
        ))
    }

    /// What a `coderec-ignore` comment says of `finding`, which is at `line` of `file`.
    fn suppression(&self, finding: &Finding, file: FileId, line: u32) -> Option<String> {
        let path = &self.repo.project[file].path;
        let unit = self.repo.unit(file);
        let text = self.repo.text(file)?;
        let found = suppressions(&text, unit).into_iter().find(|found| {
            found.covered.contains(&line)
                && found.comment.is_for(&finding.rule, &finding.ids())
                && !found.comment.reason.is_empty()
        })?;
        let reason = cut(&flat_code(&redact::clean(found.comment.reason)), 200);
        Some(format!(
            "A comment at {} says so: {}",
            code(Anchor::line(path, found.line)),
            code(reason)
        ))
    }

    /// Why a fault at this place does little harm, if it does.
    fn mitigation(&self, finding: &Finding, file: FileId, line: u32) -> Option<String> {
        let it = &self.repo.project[file];
        let summary = self.repo.project[file].summary();
        let around = self
            .repo
            .unit(file)
            .zip(summary)
            .and_then(|(unit, summary)| {
                Some(
                    summary
                        .outward(summary.around(unit.span_of(line)?))
                        .map(|it| summary.decl(it)),
                )
            });
        let around: Vec<_> = around.into_iter().flatten().collect();
        let is_unused = |name: &str| self.unused.contains(&(it.path.as_str(), name));
        if is_harmful_anywhere(finding) {
            None
        } else if it.role == FileRole::Test
            || around.iter().any(|it| it.flags.contains(Flags::TEST))
        {
            Some("It is in a test.".to_owned())
        } else if is_sample_or_script(&it.path) {
            Some("It is in an example or a script, and no part of the product.".to_owned())
        } else if is_unused("") {
            Some("Nothing in the product uses its file.".to_owned())
        } else {
            around
                .iter()
                .find(|it| is_unused(&it.name))
                .map(|it| format!("Nothing in the product uses {}.", code(&it.name)))
        }
    }

    /// An attack that only an administrator can make.
    fn guarded(&self, finding: &Finding, at: Anchor) -> Option<String> {
        let is_attack = finding.category == Finder::Security || finding.rule == "interpolated-sql";
        let routes = self.repo.facts.wiring.routes.known.iter().filter(|it| {
            is_attack && finding.rule != "unguarded-sibling" && it.handler.file == at.file
        });
        let project = self.repo.project;
        let mut guard = None;
        let start = self.repo.unit(project.id(&at.file)?)?.span_of(at.line)?;
        for route in routes.filter(|it| {
            it.symbol
                .is_some_and(|it| it.get(project).span.contains(start))
        }) {
            guard = Some(
                route
                    .guards
                    .iter()
                    .find(|it| pattern!(r"(?i-u)admin|staff|superuser").is_match(&it.name))?,
            );
        }
        guard.map(|it| {
            format!(
                "Every route to it has a guard for administrators, such as the one at {}.",
                code(&it.anchor)
            )
        })
    }

    /// Says whether the matter is closed, so that no judge needs to hear it.
    pub fn examine(&self, finding: &mut Finding) -> bool {
        if let Some(answer) = self.said.answers.get(&finding.fingerprint) {
            answer.settle(finding);
            return true;
        }
        let Some((file, line)) = finding
            .file
            .as_deref()
            .and_then(|it| self.repo.project.id(it))
            .zip(finding.line)
        else {
            return true;
        };
        let it = &self.repo.project[file];
        let is_adopted = !finding.fingerprint.starts_with("H-");
        let dead_end = || {
            self.repo
                .unit(file)
                .and_then(|unit| dead_end(unit, unit.span_of(line)?))
        };
        let refutation = match it.role {
            _ if is_harmful_anywhere(finding) || is_adopted => None,
            role if role.is_foreign() => {
                Some("Its file is generated, or copied from another project.")
            }
            _ if self.request.stale.contains(&it.path) => {
                Some("Its file is a stale copy, and another one runs.")
            }
            _ => dead_end(),
        };
        match (refutation, self.recorded(finding, file, line)) {
            (Some(why), _) => finding.settle(Verdict::Refuted, why),
            (_, Some(why)) => finding.settle(Verdict::Documented, why),
            _ => {
                let lowered = self
                    .mitigation(finding, file, line)
                    .map(|it| (Severity::Low, it));
                let lowered = lowered.or_else(|| {
                    Some((
                        Severity::Medium,
                        self.guarded(finding, Anchor::line(&it.path, line))?,
                    ))
                });
                if let Some((severity, why)) = lowered.filter(|it| it.0 > finding.severity) {
                    finding.severity = severity;
                    finding.verification = format!("Its severity is lowered. {why}");
                }
                return false;
            }
        }
        true
    }
}
