//! What models add to a CID, a codemap and a ledger: this picks what they are shown, and files what
//! they say.

use coderec_assist::models::{Models, Passage, Subject};
use coderec_explain::mechanisms::{Basis, Label, Ledger};
use coderec_report::codemap::Structure;
use coderec_report::{Cid, Note, NoteKind};
use coderec_rules::findings::Severity;
use coderec_semantic::Project;
use coderec_source::Anchor;

use crate::analysis::Analysis;

/// A file of fewer lines is read faster than its description.
const SHORTEST_FILE: u32 = 20;

/// The lines around `at`.
fn passage(project: &Project, at: &Anchor, before: u32, after: u32) -> Option<Passage> {
    let text = project.text(project.id(&at.file).filter(|it| project[*it].is_source())?)?;
    Some(Passage::of(
        &at.file,
        &text.excerpt(text.whole()),
        at.line.saturating_sub(before),
        at.line + after,
    ))
}

/// Notes on the modules and the findings that `cid` covers.
pub(crate) fn notes(models: &Models, analysis: &Analysis, cid: &Cid) -> Vec<Note> {
    let project = &analysis.graph.project;
    let mut notes = Vec::new();
    let covered = analysis.modules.all().filter(|(_, it)| {
        it.product_files > 0
            && cid
                .artifacts
                .modules
                .iter()
                .any(|entry| entry.path == it.path())
    });
    let of_module = |(id, it): (_, &coderec_semantic::Module)| {
        let passages = analysis
            .outline
            .card(id)
            .reading
            .iter()
            .take(3)
            .filter_map(|it| passage(project, &it.anchor, 20, 80))
            .collect();
        Subject {
            name: it.path().to_owned(),
            facts: format!("The module {}, by the files to read first.", it.path()),
            passages,
        }
    };
    let modules: Vec<Subject> = covered
        .map(of_module)
        .filter(|it| !it.passages.is_empty())
        .collect();
    let paths: Vec<String> = modules.iter().map(|it| it.name.clone()).collect();
    for (of, it) in paths
        .into_iter()
        .zip(models.describe(modules, 0.7))
        .filter_map(|(of, it)| Some((of, it?)))
    {
        let said = it
            .purpose
            .into_iter()
            .map(|it| (NoteKind::Purpose, it))
            .chain(
                it.assumptions
                    .into_iter()
                    .map(|it| (NoteKind::Assumption, it)),
            );
        notes.extend(said.map(|(kind, statement)| Note {
            kind,
            of: of.clone(),
            statement,
        }));
    }
    let causes = coderec_rules::findings::rows(cid.findings.iter().filter(|it| it.is_open()));
    let of_finding = |it: &coderec_rules::findings::Finding| {
        let passages = [it.anchor()]
            .iter()
            .chain(&it.related)
            .take(3)
            .filter_map(|at| passage(project, at, 20, 40))
            .collect();
        Subject {
            name: it.id.clone(),
            facts: format!("The report: {}. {}", it.title, it.evidence.join(" ")),
            passages,
        }
    };
    let findings: Vec<Subject> = causes
        .iter()
        .map(|it| it[0])
        .filter(|it| it.severity < Severity::Low)
        .map(of_finding)
        .filter(|it| !it.passages.is_empty())
        .collect();
    let ids: Vec<String> = findings.iter().map(|it| it.name.clone()).collect();
    notes.extend(
        ids.into_iter()
            .zip(models.defend(findings))
            .filter_map(|(of, it)| {
                Some(Note {
                    kind: NoteKind::Steelman,
                    of,
                    statement: it?,
                })
            }),
    );
    notes
}

pub(crate) fn describe_files(models: &Models, project: &Project, structure: &mut Structure) {
    let paths: Vec<&str> = project
        .files()
        .filter(|(_, it)| it.is_product() && it.lines >= SHORTEST_FILE)
        .map(|(_, it)| it.path.as_str())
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
        if let Some(it) = description {
            structure.describe(path, it);
        }
    }
}

/// Gives the mechanisms whose purpose is unknown an inferred one. Their questions stay, since only
/// a person can settle those.
pub(crate) fn explain(models: &Models, project: &Project, ledger: &mut Ledger) {
    let subject = |it: &coderec_explain::mechanisms::Mechanism| {
        let places = it
            .anchors
            .iter()
            .take(2)
            .chain(it.consumers.iter().take(2).map(|it| &it.anchor));
        Subject {
            name: it.name.clone(),
            facts: format!(
                "The mechanism: {}, at {}. {}",
                it.name, it.anchors[0], it.does
            ),
            passages: places
                .filter_map(|at| passage(project, at, 15, 35))
                .collect(),
        }
    };
    let unknown = ledger
        .mechanisms
        .iter_mut()
        .filter(|it| it.evidence == Label::Unknown);
    let (subjects, rows): (Vec<_>, Vec<_>) = unknown
        .map(|it| (subject(it), it))
        .filter(|it| !it.0.passages.is_empty())
        .unzip();
    for (row, said) in rows
        .into_iter()
        .zip(models.explain(subjects))
        .filter_map(|(row, it)| Some((row, it?)))
    {
        (row.purpose, row.evidence) = (said.text, Label::Inferred);
        row.basis = Some(Basis::Model {
            model: said.model,
            quote: said.cited.quote,
            anchor: said.cited.anchor,
        });
    }
}
