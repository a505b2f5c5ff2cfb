//! The judges: models that see a finding with its callers and the documents, and try to refute it.

use coderec_assist::models::{Citation, Models, Passage, Task};
use coderec_semantic::Symbol;
use coderec_source::{Anchor, path};
use coderec_syntax::DeclKind;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::code::Repo;
use crate::code::words::identifiers;
use crate::diagnostic::Severity;
use crate::hunt::comments::addresses_a_model;
use crate::hunt::model_finders::{SEVERITIES, severity};
use crate::hunt::passages::{self, Documents, is_document};
use crate::hunt::{Finding, Grade, Judgement, Ruling};

/// How much code a judge is shown around a line.
#[derive(Clone, Copy)]
struct Window {
    before: u32,
    after: u32,
}

/// The most of the finding's own function, and a margin around that.
const IN_FUNCTION: Window = Window {
    before: 80,
    after: 60,
};
const MARGIN: u32 = 12;
/// A related place is mostly a declaration, whose body follows it.
const AT_RELATED: Window = Window {
    before: 3,
    after: 25,
};
/// A caller's guards come before its call.
const AT_CALLER: Window = Window {
    before: 12,
    after: 6,
};
/// How many related places, and how many callers.
const MAX_PLACES: usize = 3;
/// A shorter name is too common to find the paragraphs about this code by.
const MIN_NAME_LENGTH: usize = 6;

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

impl Window {
    fn around(self, file: &str, line: u32) -> Anchor {
        Anchor::new(file, line.saturating_sub(self.before), line + self.after)
    }
}

/// One finding as it is put before the judges.
struct Case {
    /// Its position among the findings.
    index: usize,
    task: Task,
    /// The same task with no comments, which tells a citation of code from one of a comment.
    code_only: Task,
}

impl Case {
    fn of(repo: &Repo, documents: &Documents, index: usize, finding: &Finding) -> Option<Self> {
        let code_only = task(repo, documents, finding, |_| true)?;
        // The skeptic has read the comments around what a rule decides. A judge does not see them,
        // and so cannot be told by one.
        let task = match finding.grade {
            Grade::Observed => code_only.clone(),
            Grade::Inferred => task(repo, documents, finding, addresses_a_model)?,
        };
        Some(Self {
            index,
            task,
            code_only,
        })
    }

    /// What a judge said, if its citation holds and is of the kind that its verdict needs.
    fn judgement(&self, finding: &Finding, model: &str, said: Said) -> Option<Judgement> {
        let argument = self.task.statement(model, &said.argument, &said.citation)?;
        let cites_code = !is_document(&argument.cited.anchor.file)
            && self.code_only.check(&said.citation).is_some();
        let is_valid = match said.verdict {
            Ruling::Confirmed | Ruling::Refuted => cites_code,
            Ruling::Overstated => cites_code && said.severity > finding.severity,
            Ruling::Open => finding.grade == Grade::Inferred,
            Ruling::Documented | Ruling::DocDrift | Ruling::Answered => !cites_code,
        };
        is_valid.then_some(Judgement {
            verdict: said.verdict,
            // A judge can only lower a severity.
            severity: said.severity.max(finding.severity),
            breaks_decision: said.breaks_decision,
            argument,
        })
    }
}

/// Gives each of `findings` the judgements that hold.
pub(crate) fn judge(repo: &Repo, models: &Models, findings: &mut [&mut Finding]) {
    let documents = Documents::of(repo);
    let names = models.names();
    let cases: Vec<Case> = findings
        .iter()
        .enumerate()
        .filter_map(|(index, finding)| Case::of(repo, &documents, index, finding))
        .collect();
    let hearings: Vec<(&Case, usize)> = cases
        .iter()
        .flat_map(|case| (0..names.len()).map(move |model| (case, model)))
        .collect();
    let tasks: Vec<(usize, Task)> = hearings
        .iter()
        .map(|(case, model)| (*model, case.task.clone()))
        .collect();
    for ((case, model), said) in hearings.into_iter().zip(models.ask::<Said>(&tasks, 1.0)) {
        let finding = &mut findings[case.index];
        if let Some(said) = said
            && let Some(judgement) = case.judgement(finding, names[model], said)
        {
            finding.judgements.push(judgement);
        }
    }
}

/// `hides` says which comments are left out of the code.
fn task(
    repo: &Repo,
    documents: &Documents,
    finding: &Finding,
    hides: fn(&str) -> bool,
) -> Option<Task> {
    let at = finding.anchor()?;
    let mut around = repo
        .symbols_at(repo.project.id(&at.file)?, at.line)
        .into_iter();
    let function = around.find(|symbol| symbol.get(repo.project).kind == DeclKind::Function);

    let mut passages = Vec::new();
    for place in places(repo, finding, &at, function) {
        if let Some(file) = repo.project.id(&place.file) {
            let text = passages::text(repo, file, hides);
            passages.push(Passage::of(&place.file, &text, place.line, place.end_line));
        }
    }
    let mut names: Vec<&str> = identifiers(&finding.evidence)
        .filter(|name| name.len() >= MIN_NAME_LENGTH)
        .collect();
    names.extend(function.map(|function| function.get(repo.project).name.as_str()));
    names.push(path::name(&at.file));
    passages.extend(documents.about(&names));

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
        passages,
    })
}

/// The code that bears on `finding`: its function, its related places and the function's callers.
fn places(repo: &Repo, finding: &Finding, at: &Anchor, function: Option<Symbol>) -> Vec<Anchor> {
    let mut first = at.line;
    let mut last = at.line;
    let mut others: Vec<Anchor> = finding
        .related
        .iter()
        .take(MAX_PLACES)
        .map(|related| AT_RELATED.around(&related.file, related.line))
        .collect();
    if let Some(function) = function
        && let Some(unit) = repo.unit(function.file)
    {
        let whole = unit.anchor(function.get(repo.project).span);
        let most = IN_FUNCTION.around(&at.file, at.line);
        first = whole.line.max(most.line);
        last = whole.end_line.min(most.end_line);
        let callers = repo.uses(function).iter().filter(|call| !call.is_auxiliary);
        others.extend(
            callers
                .take(MAX_PLACES)
                .map(|call| AT_CALLER.around(&repo.project[call.from].path, call.line)),
        );
    }
    let main = Anchor::new(&at.file, first.saturating_sub(MARGIN), last + MARGIN);
    // A place that lies almost wholly in the main one would only repeat it.
    others.retain(|other| {
        other.file != main.file || other.line < main.line || other.end_line > main.end_line + MARGIN
    });
    [vec![main], others].concat()
}
