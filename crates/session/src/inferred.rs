//! Chooses the source that models are shown, and stores what they say in a CID, a codemap or a
//! ledger.

use coderec_assist::models::{Models, Passage, Subject};
use coderec_explain::mechanisms::{Basis, Label, Ledger};
use coderec_report::codemap::Structure;
use coderec_report::{Cid, Note, NoteKind};
use coderec_rules::findings::Severity;
use coderec_semantic::Project;
use coderec_source::Anchor;

use crate::analysis::Analysis;

/// A file with fewer lines than this is quicker to read than its description.
const MIN_DESCRIBED_LINES: u32 = 20;

/// A prompt about a module or a finding quotes at most this many places, to keep it short.
const MAX_PASSAGES: usize = 3;

/// The share of the models' budget that modules may use. The rest is left for findings.
const MODULES_SHARE: f64 = 0.7;

/// Returns the redacted source from `before` lines above `at` to `after` lines below it.
fn passage(project: &Project, at: &Anchor, before: u32, after: u32) -> Option<Passage> {
    let text = project.text(project.id(&at.file).filter(|id| project[*id].is_source())?)?;
    Some(Passage::of(
        &at.file,
        &text.excerpt(text.whole()),
        at.line.saturating_sub(before),
        at.line + after,
    ))
}

/// Asks the models for notes on the modules and the findings that `cid` covers.
pub(crate) fn notes(models: &Models, analysis: &Analysis, cid: &Cid) -> Vec<Note> {
    let mut notes = module_notes(models, analysis, cid);
    notes.extend(finding_notes(models, &analysis.graph.project, cid));
    notes
}

/// Asks for the purpose and the assumptions of each module that has a card.
fn module_notes(models: &Models, analysis: &Analysis, cid: &Cid) -> Vec<Note> {
    let project = &analysis.graph.project;
    let mut subjects = Vec::new();
    for (id, module) in analysis.modules.all() {
        let path = module.path();
        let has_card = cid.artifacts.modules.iter().any(|card| card.path == path);
        if module.product_files == 0 || !has_card {
            continue;
        }
        let first_to_read = analysis.outline.card(id).reading.iter().take(MAX_PASSAGES);
        let passages: Vec<Passage> = first_to_read
            .filter_map(|place| passage(project, &place.anchor, 20, 80))
            .collect();
        if !passages.is_empty() {
            subjects.push(Subject {
                name: path.to_owned(),
                facts: format!("The module {path}, by the files to read first."),
                passages,
            });
        }
    }

    let paths: Vec<String> = subjects
        .iter()
        .map(|subject| subject.name.clone())
        .collect();
    let mut notes = Vec::new();
    for (path, description) in paths.iter().zip(models.describe(subjects, MODULES_SHARE)) {
        let Some(description) = description else {
            continue;
        };
        let note = |kind, statement| Note {
            kind,
            of: path.clone(),
            statement,
        };
        if let Some(purpose) = description.purpose {
            notes.push(note(NoteKind::Purpose, purpose));
        }
        for assumption in description.assumptions {
            notes.push(note(NoteKind::Assumption, assumption));
        }
    }
    notes
}

/// Asks for the best defence of the code at each open finding above low severity.
fn finding_notes(models: &Models, project: &Project, cid: &Cid) -> Vec<Note> {
    let open = cid.findings.iter().filter(|finding| finding.is_open());
    let mut subjects = Vec::new();
    for group in coderec_rules::findings::rows(open) {
        // The findings of a group have one cause, so the first stands for all of them.
        let finding = group[0];
        if finding.severity >= Severity::Low {
            continue;
        }
        let passages: Vec<Passage> = [finding.anchor()]
            .iter()
            .chain(&finding.related)
            .take(MAX_PASSAGES)
            .filter_map(|anchor| passage(project, anchor, 20, 40))
            .collect();
        if !passages.is_empty() {
            subjects.push(Subject {
                name: finding.id.clone(),
                facts: format!(
                    "The report: {}. {}",
                    finding.title,
                    finding.evidence.join(" ")
                ),
                passages,
            });
        }
    }

    let ids: Vec<String> = subjects
        .iter()
        .map(|subject| subject.name.clone())
        .collect();
    ids.into_iter()
        .zip(models.defend(subjects))
        .filter_map(|(id, defence)| {
            Some(Note {
                kind: NoteKind::Steelman,
                of: id,
                statement: defence?,
            })
        })
        .collect()
}

/// Adds to the codemap a model's description of each product file, based on its opening lines.
pub(crate) fn describe_files(models: &Models, project: &Project, structure: &mut Structure) {
    let paths: Vec<&str> = project
        .files()
        .filter(|(_, file)| file.is_product() && file.lines >= MIN_DESCRIBED_LINES)
        .map(|(_, file)| file.path.as_str())
        .collect();
    let subject = |path: &&str| Subject {
        name: (*path).to_owned(),
        facts: String::new(),
        passages: passage(project, &Anchor::line(*path, 1), 0, 200)
            .into_iter()
            .collect(),
    };
    for (path, description) in paths
        .iter()
        .zip(models.describe(paths.iter().map(subject).collect(), 1.0))
    {
        if let Some(description) = description {
            structure.describe(path, description);
        }
    }
}

/// Gives the mechanisms whose purpose is unknown an inferred one. Their questions stay, since only
/// a person can settle those.
pub(crate) fn explain(models: &Models, project: &Project, ledger: &mut Ledger) {
    let subject = |mechanism: &coderec_explain::mechanisms::Mechanism| {
        let places = mechanism.anchors.iter().take(2).chain(
            mechanism
                .consumers
                .iter()
                .take(2)
                .map(|consumer| &consumer.anchor),
        );
        Subject {
            name: mechanism.name.clone(),
            facts: format!(
                "The mechanism: {}, at {}. {}",
                mechanism.name, mechanism.anchors[0], mechanism.does
            ),
            passages: places
                .filter_map(|at| passage(project, at, 15, 35))
                .collect(),
        }
    };
    let mut subjects = Vec::new();
    let mut rows = Vec::new();
    for row in &mut ledger.mechanisms {
        if row.evidence != Label::Unknown {
            continue;
        }
        let subject = subject(row);
        if !subject.passages.is_empty() {
            subjects.push(subject);
            rows.push(row);
        }
    }
    for (row, answer) in rows.into_iter().zip(models.explain(subjects)) {
        let Some(answer) = answer else {
            continue;
        };
        row.purpose = answer.text;
        row.evidence = Label::Inferred;
        row.basis = Some(Basis::Model {
            model: answer.model,
            quote: answer.cited.quote,
            anchor: answer.cited.anchor,
        });
    }
}
