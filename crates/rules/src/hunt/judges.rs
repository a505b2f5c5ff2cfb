//! The judges: models that see a finding with its callers and the documents, and try to kill it.

use crate::findings::Severity;
use coderec_assist::models::{Citation, Models, Passage, Task};
use coderec_semantic::Symbol;
use coderec_source::{Anchor, path, pattern};
use coderec_syntax::DeclKind;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::code::Repo;
use crate::hunt::model_finders::{SEVERITIES, severity};
use crate::hunt::passages::{self, Documents, addresses_a_model, is_document};
use crate::hunt::{Finding, Grade, Judgement, Ruling};

const BRIEF: &str =
    "You judge one reported bug, which bears the burden of proof. Try these in order, and stop at the first that holds.
1. The code, traced through, behaves otherwise than the report says: REFUTED.
2. A type, a schema or a guard makes the state impossible: REFUTED.
3. A document or a comment chooses this very behaviour: DOCUMENTED. If one promises another behaviour: DOC-DRIFT.
4. The fault is real, and its severity too high: OVERSTATED, with the right severity.
If none holds: CONFIRMED.
If the report is a question, say ANSWERED where a document or a comment settles it, and OPEN where nothing shown does.
Set `breaks_decision` if the code goes against the decision that you cite.
For CONFIRMED, OVERSTATED, REFUTED and OPEN, cite code. For the others, cite the document or the comment.";

#[derive(Deserialize, JsonSchema)]
struct Said {
    /// Two or three sentences.
    argument: String,
    citation: Citation,
    #[schemars(schema_with = "ruling")]
    verdict: Ruling,
    #[schemars(schema_with = "severity")]
    severity: Severity,
    breaks_decision: bool,
}

fn ruling(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
    schemars::json_schema!({"type": "string", "enum": ["CONFIRMED", "OVERSTATED", "REFUTED", "DOCUMENTED", "DOC-DRIFT", "ANSWERED", "OPEN"]})
}

/// The places that bear on `finding`, and the names by which a document may know it.
fn surroundings<'g>(repo: &Repo<'g>, finding: &'g Finding) -> Option<(Vec<Anchor>, Vec<&'g str>)> {
    let (at, near) = (finding.anchor()?, |at: &Anchor, before: u32, after: u32| {
        Anchor::new(&at.file, at.line.saturating_sub(before), at.line + after)
    });
    let file = repo.project.id(&at.file)?;
    let function = repo
        .unit(file)
        .zip(repo.project[file].summary())
        .and_then(|(unit, summary)| {
            let decl = summary
                .outward(summary.around(unit.span_of(at.line)?))
                .find(|it| summary.decl(*it).kind == DeclKind::Function)?;
            Some((Symbol { file, decl }, unit.anchor(summary.decl(decl).span)))
        });
    let (first, last) = function.as_ref().map_or((at.line, at.line), |(_, it)| {
        (
            it.line.max(at.line.saturating_sub(80)),
            it.end_line.min(at.line + 60),
        )
    });
    let mut places = vec![Anchor::new(&at.file, first.saturating_sub(12), last + 12)];
    places.extend(finding.related.iter().take(3).map(|it| near(it, 3, 25)));
    let callers = function
        .iter()
        .flat_map(|it| repo.uses(it.0))
        .filter(|it| !it.is_auxiliary)
        .take(3);
    places
        .extend(callers.map(|it| near(&Anchor::line(&repo.project[it.from].path, it.line), 12, 6)));
    let own = places[0].clone();
    places.retain(|it| {
        *it == own || it.file != own.file || it.line < own.line || it.end_line > own.end_line + 12
    });
    let mut names: Vec<&str> = pattern!(r"[A-Za-z_]\w{5,}")
        .find_iter(&finding.evidence)
        .map(|it| it.as_str())
        .collect();
    names.extend(function.map(|it| it.0.get(repo.project).name.as_str()));
    names.push(path::name(&repo.project[file].path));
    Some((places, names))
}

fn task(
    repo: &Repo,
    documents: &Documents,
    finding: &Finding,
    hides: fn(&str) -> bool,
) -> Option<Task> {
    let ((places, names), at) = (surroundings(repo, finding)?, finding.anchor()?);
    let code = places.iter().filter_map(|it| {
        Some(Passage::of(
            &it.file,
            &passages::text(repo, repo.project.id(&it.file)?, hides),
            it.line,
            it.end_line,
        ))
    });
    let kind = if finding.is_question {
        "question"
    } else {
        "report"
    };
    let severity = format!("{:?}", finding.severity).to_lowercase();
    Some(Task {
        label: format!("judge {at}"),
        instructions: format!("{BRIEF}\n{SEVERITIES}"),
        context: format!(
            "The {kind}, on line {} of {}: {}\nIts severity: {severity}\nIts impact: {}",
            at.line, at.file, finding.title, finding.impact
        ),
        passages: code.chain(documents.about(&names)).collect(),
    })
}

/// What a judge said, if its citation holds and is of the kind that its verdict needs.
fn checked(
    finding: &Finding,
    [shown, bare]: &[Task; 2],
    model: &str,
    said: Said,
) -> Option<Judgement> {
    let argument = shown.statement(model, &said.argument, &said.citation)?;
    let is_code = !is_document(&argument.cited.anchor.file) && bare.check(&said.citation).is_some();
    let is_valid = match said.verdict {
        Ruling::Confirmed | Ruling::Refuted => is_code,
        Ruling::Overstated => is_code && said.severity > finding.severity,
        Ruling::Open => finding.grade == Grade::Inferred,
        Ruling::Documented | Ruling::DocDrift | Ruling::Answered => !is_code,
    };
    is_valid.then_some(Judgement {
        verdict: said.verdict,
        severity: said.severity.max(finding.severity),
        breaks_decision: said.breaks_decision,
        argument,
    })
}

/// Gives each of `findings` the judgements that hold.
pub(crate) fn judge(repo: &Repo, models: &Models, findings: &mut [&mut Finding]) {
    let documents = Documents::of(repo);
    let names = models.names();
    // The skeptic has read the comments around what a rule decides. A judge does not see them, and
    // so cannot be told by one.
    let of = |it: &Finding| {
        let bare = task(repo, &documents, it, |_| true)?;
        Some([
            if it.grade == Grade::Observed {
                bare.clone()
            } else {
                task(repo, &documents, it, addresses_a_model)?
            },
            bare,
        ])
    };
    let cases: Vec<(usize, [Task; 2])> = findings
        .iter()
        .enumerate()
        .filter_map(|(at, it)| Some((at, of(it)?)))
        .collect();
    let tasks: Vec<(usize, Task)> = cases
        .iter()
        .flat_map(|(_, case)| (0..names.len()).map(|model| (model, case[0].clone())))
        .collect();
    for (number, said) in models.ask::<Said>(&tasks, 1.0).into_iter().enumerate() {
        let (at, case) = &cases[number / names.len()];
        let judgement =
            said.and_then(|it| checked(findings[*at], case, names[number % names.len()], it));
        findings[*at].judgements.extend(judgement);
    }
}
