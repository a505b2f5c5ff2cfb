//! The fixed checks that every finding passes first. They can refute it, find it documented or
//! lower its severity, and never confirm it.

use coderec_facts::Unit;
use coderec_semantic::{FileId, FileRole};
use coderec_source::prose::{code, cut, flat_code};
use coderec_source::{Anchor, redact};
use coderec_syntax::{Flags, Flow, Kind, Node, Role};
use rustc_hash::FxHashSet;

use crate::code::Repo;
use crate::code::tree::Syntax;
use crate::code::words::has_word;
use crate::diagnostic::Severity;
use crate::findings::{Tracked, suppressions};
use crate::hunt::pipeline::Request;
use crate::hunt::recorded::{Recorded, Triaged};
use crate::hunt::{Finder, Finding, Verdict, comments};
use crate::{Rule, findings};

/// How much of a comment a verdict quotes, in characters.
const MAX_QUOTED: usize = 200;
/// A guard with one of these words in its name lets only administrators through.
const ADMIN_WORDS: &[&str] = &[
    "admin",
    "admins",
    "administrator",
    "administrators",
    "administer",
    "superadmin",
    "sysadmin",
    "staff",
    "superuser",
];

pub(crate) struct Skeptic<'a> {
    repo: &'a Repo<'a>,
    request: &'a Request<'a>,
    recorded: &'a Recorded<'a>,
    /// The paths of the files that nothing uses.
    unused_files: FxHashSet<&'a str>,
    /// The path and the name of each declaration that nothing uses.
    unused_declarations: FxHashSet<(&'a str, &'a str)>,
}

impl<'a> Skeptic<'a> {
    pub fn new(repo: &'a Repo<'a>, request: &'a Request<'a>, recorded: &'a Recorded<'a>) -> Self {
        let mut unused_files = FxHashSet::default();
        let mut unused_declarations = FxHashSet::default();
        for finding in request.coherence {
            let is_confirmed = finding.verdict == findings::Verdict::Confirmed;
            if !is_confirmed || !Rule::named(&finding.rule).is_some_and(|rule| rule.finds_dead_code)
            {
                continue;
            }
            let path = finding.file.as_str();
            match finding
                .symbol
                .as_deref()
                .and_then(|symbol| symbol.rsplit('.').next())
            {
                Some(name) => unused_declarations.insert((path, name)),
                None => unused_files.insert(path),
            };
        }
        Self {
            repo,
            request,
            recorded,
            unused_files,
            unused_declarations,
        }
    }

    /// Settles `finding` or lowers its severity. Says whether the matter is closed, so that no
    /// judge needs to hear it.
    pub fn examine(&self, finding: &mut Finding) -> bool {
        if let Some(answer) = self.recorded.answers.get(&finding.fingerprint) {
            answer.settle(finding);
            return true;
        }
        let file = finding
            .file
            .as_deref()
            .and_then(|path| self.repo.project.id(path));
        let (Some(file), Some(line)) = (file, finding.line) else {
            return true;
        };
        // A finding of a model has no rule.
        let rule = Rule::named(&finding.rule);
        let is_harmful_anywhere = rule.is_some_and(|rule| rule.is_harmful_anywhere);
        // `coderec findings` has already argued against what is taken from it.
        let is_adopted = rule.is_some_and(|rule| rule.adoption.is_some());

        if !is_harmful_anywhere
            && !is_adopted
            && let Some(why) = self.refutation(file, line)
        {
            finding.settle(Verdict::Refuted, why);
            return true;
        }
        let aliases = rule.map_or(&[][..], |rule| rule.aliases);
        if let Some(why) = self
            .decision(finding, file)
            .or_else(|| self.comment(finding, aliases, file, line))
        {
            finding.settle(Verdict::Documented, why);
            return true;
        }
        let needs_attacker = rule.map_or(finding.category == Finder::Security, |rule| {
            rule.needs_attacker
        });
        if !is_harmful_anywhere && let Some(why) = self.harmless_place(file, line) {
            lower(finding, Severity::Low, &why);
        } else if needs_attacker && let Some(guard) = self.admin_guard(file, line) {
            let why = format!(
                "Every route to it has a guard for administrators, such as the one at {}.",
                code(guard)
            );
            lower(finding, Severity::Medium, &why);
        }
        false
    }

    /// Why the code at a line is not the project's, or never runs.
    fn refutation(&self, file: FileId, line: u32) -> Option<&'static str> {
        let source = &self.repo.project[file];
        if source.role.is_foreign() {
            return Some("Its file is generated, or copied from another project.");
        }
        if self.request.stale.contains(&source.path) {
            return Some("Its file is a stale copy, and another one runs.");
        }
        why_unreachable(self.repo.unit(file)?, line)
    }

    /// The words by which triage or the config has accepted `finding`.
    fn decision(&self, finding: &Finding, file: FileId) -> Option<String> {
        if let Some(Triaged::Accepted(why)) = self.recorded.decisions.get(&finding.fingerprint) {
            return Some(format!("It was accepted in triage: \"{}\"", flat_code(why)));
        }
        let path = &self.repo.project[file].path;
        let ids = finding.ids();
        let mut exemptions = self.repo.facts.graph.policy.exemptions.iter();
        let (exemption, _) =
            exemptions.find(|(exemption, _)| exemption.is_for(&finding.rule, &ids, path, None))?;
        Some(format!(
            "The config exempts it: \"{}\"",
            flat_code(&exemption.reason)
        ))
    }

    /// The words by which a comment has chosen what `finding` reports.
    fn comment(
        &self,
        finding: &Finding,
        aliases: &[&str],
        file: FileId,
        line: u32,
    ) -> Option<String> {
        let quote = |at: Anchor, text: &str| {
            format!(
                "A comment at {} says so: {}",
                code(at),
                code(cut(&flat_code(text), MAX_QUOTED))
            )
        };
        let unit = self.repo.unit(file);
        let text = self.repo.text(file)?;
        let suppression = suppressions(&text, unit).into_iter().find(|found| {
            found.covered.contains(&line)
                && found.comment.is_for(&finding.rule, &finding.ids())
                && !found.comment.reason.is_empty()
        });
        if let Some(found) = suppression {
            let at = Anchor::line(&self.repo.project[file].path, found.line);
            return Some(quote(at, &redact::clean(found.comment.reason)));
        }
        let unit = unit?;
        let comment = match comments::linter_suppression(unit, line, aliases) {
            Some(directive) => directive,
            // A remark in passing does not excuse a critical fault.
            None if finding.severity == Severity::Critical => return None,
            None => comments::statement_of_intent(unit, line)?,
        };
        Some(quote(unit.anchor(comment), &unit.excerpt(comment)))
    }

    /// Why a fault at this place does little harm, if it does.
    fn harmless_place(&self, file: FileId, line: u32) -> Option<String> {
        let source = &self.repo.project[file];
        let symbols = self.repo.symbols_at(file, line);
        let mut around = symbols.iter().map(|symbol| symbol.get(self.repo.project));
        if source.role == FileRole::Test
            || around.clone().any(|decl| decl.flags.contains(Flags::TEST))
        {
            return Some("It is in a test.".to_owned());
        }
        if source.is_sample() {
            return Some("It is in an example or a script, and no part of the product.".to_owned());
        }
        if self.unused_files.contains(source.path.as_str()) {
            return Some("Nothing in the product uses its file.".to_owned());
        }
        let unused = around.find(|decl| {
            self.unused_declarations
                .contains(&(source.path.as_str(), decl.name.as_str()))
        })?;
        Some(format!(
            "Nothing in the product uses {}.",
            code(&unused.name)
        ))
    }

    /// A guard for administrators, if every route to the handler around a line has one.
    fn admin_guard(&self, file: FileId, line: u32) -> Option<&Anchor> {
        let project = self.repo.project;
        let start = self.repo.unit(file)?.span_of(line)?;
        let mut last_guard = None;
        for route in self.repo.facts.wiring.routes.own() {
            let leads_here = route.symbol.is_some_and(|handler| {
                handler.file == file && handler.get(project).span.contains(start)
            });
            if leads_here {
                let guard = route
                    .guards
                    .iter()
                    .find(|guard| has_word(&guard.name, ADMIN_WORDS))?;
                last_guard = Some(&guard.anchor);
            }
        }
        last_guard
    }
}

fn lower(finding: &mut Finding, severity: Severity, why: &str) {
    // The gravest severity is the least.
    if finding.severity < severity {
        finding.severity = severity;
        finding.verification = format!("Its severity is lowered. {why}");
    }
}

/// Why the statement at `line` never runs, if it does not.
fn why_unreachable(unit: &Unit, line: u32) -> Option<&'static str> {
    let start = unit.span_of(line)?;
    let path: Vec<Node> = unit.body.root().path_to(start).collect();
    let is_switched_off = |branch: Node, inner: Node| {
        inner.role() == Role::Then
            && branch
                .get(Role::Cond)
                .is_some_and(|test| test.is(Kind::Bool) && !test.is_true())
    };
    if path
        .windows(2)
        .any(|pair| is_switched_off(pair[0], pair[1]))
    {
        return Some("It stands under a condition that is the literal `false`.");
    }
    let function = *path.iter().rfind(|node| node.is_function())?;
    // The flow gives the first statement of each dead run, and the rest of its block is dead too.
    let starts_dead_run = |first: &Node| {
        let mut statements_around = path
            .iter()
            .filter(|node| node.is(Kind::Block))
            .flat_map(|block| block.children());
        first.span().start <= start.start
            && statements_around.any(|statement| statement.id() == first.id())
    };
    let unreachable = Flow::of(function).unreachable(function);
    unreachable
        .iter()
        .any(starts_dead_run)
        .then_some("No path of its function reaches it.")
}
