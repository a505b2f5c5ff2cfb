//! From files to a ledger, within the budgets.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use coderec_rules::findings::{Finding, Kind as Fault, Verdict as Ruling, id};
use coderec_semantic::{File, FileId, FileRole, Quote, is_sample_or_script};
use coderec_source::history::{Origins, Part, Tracer, Wanted, is_race_fix};
use coderec_source::prose::{code, cut, flat_code};
use coderec_source::{Commit, path, pattern};
use coderec_syntax::Family;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::mechanisms::consumers::Consumers;
use crate::mechanisms::probes::Probes;
use crate::mechanisms::rows::{self, Row};
use crate::mechanisms::sheet::{Place, Sheet};
use crate::mechanisms::{
    Basis, Coverage, Label, Ledger, Mechanism, Tag, Target, places, purpose, shapes, wrappers,
};

const MAX_CODE: usize = 120;

#[derive(Clone, Copy)]
pub struct Sources<'a> {
    pub layers: coderec_facts::Facts<'a>,
    pub findings: &'a [Finding],
    /// Without one, no line is traced through history.
    pub tracer: Option<&'a Tracer<'a>>,
}

#[derive(Clone, Debug, Default)]
pub struct Options {
    /// Files or folders, from the root. With none, the whole application.
    pub scope: Vec<String>,
    pub target: Option<Target>,
    pub max_files: Option<usize>,
    pub max_bytes: Option<u64>,
    pub max_rows: Option<usize>,
}

impl Options {
    pub(crate) fn covers(&self, file: &str) -> bool {
        self.scope.is_empty()
            || self
                .scope
                .iter()
                .any(|it| it == file || path::below(file, it).is_some())
    }
}

/// Whether the probes of its language apply to a file.
pub(crate) fn is_source(file: &File) -> bool {
    let is_fixture = pattern!(r"(?:^|/)(?:setup-?[tT]ests\.|(?:jest|vitest)\.setup\.|seeders/)")
        .is_match(&file.path);
    file.is_product()
        && !is_sample_or_script(&file.path)
        && !is_fixture
        && file.family().is_some_and(|it| it != Family::Template)
}

/// The files to search: those with the most fixes first, as far as the budgets go.
fn sheets<'a>(
    inputs: Sources<'a>,
    probes: &Probes,
    options: &Options,
    coverage: &mut Coverage,
) -> Vec<Sheet<'a>> {
    let coderec_facts::Facts { graph, log, .. } = inputs.layers;
    let naming: Vec<_> = probes
        .all
        .iter()
        .filter(|it| !it.probe.files.is_empty())
        .collect();
    let is_named = |file: &File| {
        let is_auxiliary = file.role == FileRole::Test || is_sample_or_script(&file.path);
        !is_auxiliary && naming.iter().any(|it| it.names_file(&file.path))
    };
    let all = graph
        .project
        .par_files()
        .filter(|(_, it)| is_source(it) || is_named(it));
    let (mut files, outside): (Vec<(FileId, &File)>, Vec<_>) =
        all.partition(|(_, it)| options.covers(&it.path));
    if log.absence().is_none() && (options.max_files.is_some() || options.max_bytes.is_some()) {
        files.sort_by_cached_key(|(_, it)| Reverse(log.fixes(&it.path).count()));
    }
    let within = &files[..options.max_files.unwrap_or(usize::MAX).min(files.len())];
    let mut sheets: Vec<Sheet> = within
        .par_iter()
        .filter_map(|it| Sheet::open(inputs.layers, it.0))
        .collect();
    let totals = sheets.iter().scan(0, |total, it| {
        Some(*total + it.raw().len() as u64).inspect(|sum| *total = *sum)
    });
    let fitting: Vec<u64> = totals
        .take_while(|it| *it <= options.max_bytes.unwrap_or(u64::MAX))
        .collect();
    let mut left: Vec<String> = sheets
        .drain(fitting.len()..)
        .map(|it| it.path.to_owned())
        .collect();
    let flag = if left.is_empty() {
        "--max-files"
    } else {
        "--max-bytes"
    };
    left.extend(files[within.len()..].iter().map(|it| it.1.path.clone()));
    coverage
        .frontier
        .extend((!left.is_empty()).then(|| (flag.to_owned(), left)));
    (coverage.files, coverage.bytes, coverage.out_of_scope) = (
        sheets.len(),
        fitting.last().map_or(0, |it| *it),
        outside.len(),
    );

    let product = || {
        graph
            .project
            .files()
            .map(|it| it.1)
            .filter(|it| it.is_product() && options.covers(&it.path))
    };
    coverage.unparsed = product()
        .filter(|it| it.summary().is_none() && it.lines > 0)
        .map(|it| it.path.clone())
        .collect();
    let has_probes = |file: &File| {
        let mut speaking = graph
            .frameworks
            .iter()
            .filter(|it| it.pack.language.is_some() && it.speaks(file.family()));
        speaking.any(|it| probes.packs.contains(&it.pack.name))
    };
    let generic = product()
        .filter(|it| is_source(it) && !has_probes(it))
        .filter_map(|it| it.language);
    coverage.generic_only = generic
        .map(|it| it.name.to_owned())
        .collect::<BTreeSet<_>>()
        .into_iter()
        .collect();
    sheets
}

/// Traces the lines of the rows. The files of risky rows that no comment explains come first.
fn trace<'a>(
    inputs: Sources<'a>,
    rows: &[Row],
    comments: &[Option<Quote>],
    sheets: &FxHashMap<FileId, &Sheet>,
) -> Origins<'a> {
    let (layers, Some(tracer)) = (inputs.layers, inputs.tracer) else {
        return Origins::default();
    };
    let mut files: BTreeMap<FileId, (Vec<u32>, Vec<u32>)> = BTreeMap::new();
    for (row, comment) in rows
        .iter()
        .zip(comments)
        .filter(|_| layers.log.absence().is_none())
    {
        let (file, line) = row.home(layers);
        let (needs, lines) = files.entry(file).or_default();
        needs.push(row.kind.risk.pow(2) / if comment.is_some() { 2 } else { 1 });
        lines.push(line);
    }
    let mut wanted: Vec<(u32, Wanted)> = Vec::new();
    for (file, (mut needs, lines)) in files {
        let Some(sheet) = sheets.get(&file) else {
            continue;
        };
        needs.sort_by_key(|it| Reverse(*it));
        let races = layers
            .log
            .fixes(sheet.path)
            .filter(|it| is_race_fix(it))
            .take(3)
            .count() as u32;
        let need = needs[0] * 2 + needs.iter().take(4).sum::<u32>() + races * 10;
        wanted.push((
            need,
            Wanted {
                file: sheet.path,
                text: sheet.raw(),
                lines,
            },
        ));
    }
    wanted.sort_by_key(|it| Reverse(it.0));
    tracer.origins(
        layers.log,
        &wanted.into_iter().map(|it| it.1).collect::<Vec<_>>(),
    )
}

struct Writer<'a> {
    inputs: Sources<'a>,
    consumers: Consumers<'a>,
    /// The confirmed findings of dead code and of contradictions, by file.
    faults: FxHashMap<&'a str, Vec<&'a Finding>>,
}

impl Writer<'_> {
    /// The finding that says that a row's code is never reached.
    fn death(&self, row: &Row) -> Option<&Finding> {
        let layers = self.inputs.layers;
        let project = &self.inputs.layers.graph.project;
        // What a framework is told of is alive, whoever else calls it.
        let own = row
            .holder(layers)
            .filter(|it| row.definition.is_none_or(|own| own == *it))?;
        let summary = project[own.file].summary()?;
        let is_about = |it: &&&Finding| {
            let names = |decl: &coderec_syntax::Decl| {
                decl.line == it.line
                    && it
                        .symbol
                        .as_ref()
                        .is_some_and(|name| name.ends_with(decl.name.as_str()))
            };
            it.kind == Fault::DeadCode
                && summary
                    .outward(Some(own.decl))
                    .any(|decl| names(summary.decl(decl)))
        };
        self.faults
            .get(project[own.file].path.as_str())?
            .iter()
            .find(is_about)
            .copied()
    }

    fn mechanism(
        &self,
        row: &Row,
        comment: Option<&Quote>,
        trail: &[(&Commit, Part)],
        first_line: String,
    ) -> Mechanism {
        let layers = self.inputs.layers;
        let kind = row.kind;
        let mut uses = row
            .definition
            .map(|it| self.consumers.uses(it, FileRole::Product))
            .unwrap_or_default();
        uses.extend(
            row.definition
                .filter(|_| row.is_registered)
                .into_iter()
                .flat_map(|it| self.consumers.macro_uses(it)),
        );
        let anchors = row.anchors(
            layers,
            &uses.iter().map(|it| (it.file, it.line)).collect::<Vec<_>>(),
        );
        let consumers = self.consumers.of_row(row, &uses);
        let own = row
            .places
            .iter()
            .find_map(|it| it.does)
            .map(|it| coderec_source::redact::clean(it).into_owned());
        let is_plain = kind.settle.is_none() || own.is_some();
        let does = own.unwrap_or_else(|| kind.does.clone());

        let quoted = comment.map(|it| {
            (
                it.text.clone(),
                Basis::Comment {
                    anchor: it.anchor.clone(),
                },
            )
        });
        let has_reason = comment.is_some_and(|it| coderec_rules::findings::gives_reason(&it.text));
        let committed = || purpose::commit(layers, row, trail);
        let derived = match purpose::effects(layers, row) {
            Some(effects) => Some(format!("{does} {effects}")),
            None => is_plain.then(|| does.clone()),
        };
        let (mut evidence, purpose, basis) = match (
            if has_reason {
                quoted
            } else {
                committed().or(quoted)
            },
            derived,
        ) {
            (Some((words, basis)), _) => (Label::Documented, words, Some(basis)),
            (_, Some(derived)) => {
                let test = purpose::test(layers, &self.consumers, row);
                (
                    if test.is_some() {
                        Label::Observed
                    } else {
                        Label::Inferred
                    },
                    derived,
                    test,
                )
            }
            _ => (Label::Unknown, "unknown".to_owned(), None),
        };
        let mut question = kind.settle.clone().filter(|_| evidence == Label::Unknown);
        let mut tags = if kind.tags.is_empty() || evidence == Label::Unknown {
            vec![Tag::Unknown]
        } else {
            kind.tags.clone()
        };
        let death = self.death(row).filter(|_| consumers.is_empty());
        let is_at = |it: &&&Finding| {
            it.kind == Fault::Contradiction
                && comment
                    .is_some_and(|own| (own.anchor.line..=own.anchor.end_line).contains(&it.line))
        };
        let contradiction = comment.and_then(|it| {
            self.faults
                .get(it.anchor.file.as_str())?
                .iter()
                .find(is_at)
                .copied()
        });
        if let Some(finding) = contradiction.or(death.filter(|_| evidence == Label::Documented)) {
            evidence = Label::Disputed;
            question = Some(format!(
                "Which is right, what is said of it or the finding {}? {}.",
                code(&finding.id),
                finding.title
            ));
        }
        if death.is_some() {
            tags = vec![Tag::Historical];
        }

        let failures = if layers.log.absence().is_none() {
            purpose::failures(layers, row, trail)
        } else {
            Vec::new()
        };
        let is_explained = evidence == Label::Documented
            && (has_reason || matches!(basis, Some(Basis::Commit(_))));
        let risk = kind.risk * 2
            + 3 * u32::from(is_explained)
            + failures
                .iter()
                .map(|it| if is_race_fix(it) { 3 } else { 1 })
                .sum::<u32>()
                .min(4)
            + u32::from(consumers.len() >= 10);
        let introduced = trail
            .first()
            .filter(|it| it.1 == Part::Introduced)
            .map(|it| it.0.into());
        let modules = layers.modules;
        let module = modules
            .of(row.home(layers).0)
            .or_else(|| modules.around(&anchors[0].file));
        Mechanism {
            id: String::new(),
            name: row.name(layers),
            category: kind.category,
            kind: kind.name.clone(),
            code: first_line,
            guarantees: kind.guarantees.clone(),
            failures: failures.into_iter().map(Into::into).collect(),
            module: module.map(|it| modules[it].path().to_owned()),
            risk: if death.is_some() { 1 } else { risk },
            verdict: None,
            target: None,
            confidence: None,
            why_not_map: None,
            anchors,
            does,
            purpose,
            evidence,
            basis,
            question,
            tags,
            consumers,
            introduced,
        }
    }
}

impl Ledger {
    pub fn of(inputs: Sources, options: &Options) -> Self {
        let layers = inputs.layers;
        let log = inputs.layers.log;
        let probes = Probes::of(layers.graph);
        let guards = wrappers::guards(layers);
        let mut coverage = Coverage {
            scope: options.scope.clone(),
            packs: probes.packs.clone(),
            history: log
                .absence()
                .map_or("present".to_owned(), |reason| format!("absent ({reason})")),
            commits: log.commits().len(),
            is_history_cut: log.is_cut(),
            ..Coverage::default()
        };
        let sheets = sheets(inputs, &probes, options, &mut coverage);
        let search = |sheet: &Sheet| {
            let is_source = is_source(&layers.graph.project[sheet.id]);
            let mut found: Vec<Place> = places::find(layers, &probes, sheet, is_source);
            if is_source {
                found.extend(
                    shapes::find(layers, sheet)
                        .into_iter()
                        .chain(wrappers::find(sheet, &guards)),
                );
            }
            found
        };
        let rows = rows::gather(layers, sheets.par_iter().flat_map_iter(search).collect());
        let sheets: FxHashMap<FileId, &Sheet> = sheets.iter().map(|it| (it.id, it)).collect();
        let comments: Vec<Option<Quote>> = rows
            .par_iter()
            .map(|it| purpose::comment(layers, it))
            .collect();
        let origins = trace(inputs, &rows, &comments, &sheets);

        let mut writer = Writer {
            inputs,
            consumers: Consumers::of(layers),
            faults: FxHashMap::default(),
        };
        let confirmed = inputs
            .findings
            .iter()
            .filter(|it| it.verdict == Ruling::Confirmed);
        for it in confirmed {
            writer.faults.entry(&it.file).or_default().push(it);
        }
        let write = |(row, comment): (&Row, &Option<Quote>)| {
            let ((file, line), first) = (row.home(layers), &row.places[0]);
            let trail = origins
                .lines
                .get(&(layers.graph.project[file].path.clone(), line));
            let sheet = sheets[&first.file];
            let start = coderec_syntax::Span::new(first.span.start, first.span.start);
            let first_line = cut(&flat_code(&sheet.excerpt(sheet.lines(start))), MAX_CODE);
            writer.mechanism(
                row,
                comment.as_ref(),
                trail.map_or(&[], Vec::as_slice),
                first_line,
            )
        };
        let mut mechanisms: Vec<Mechanism> = rows.par_iter().zip(&comments).map(write).collect();
        let mut namesakes: FxHashMap<String, u32> = FxHashMap::default();
        for it in &mut mechanisms {
            let about = format!("{} {}", it.anchors[0].file, it.name);
            let earlier = namesakes
                .entry(about.clone())
                .and_modify(|it| *it += 1)
                .or_default();
            it.id = id("M", &[&about, &earlier.to_string()]);
            for target in options.target.iter() {
                target.judge(it);
            }
        }
        let implied = probes.implied(|kind| mechanisms.iter().any(|it| it.kind == kind));
        mechanisms.sort_by_key(|it| Reverse(it.risk));
        let dropped =
            mechanisms.split_off(options.max_rows.unwrap_or(usize::MAX).min(mechanisms.len()));
        let mut seen = BTreeSet::new();
        let dropped: Vec<String> = dropped
            .into_iter()
            .map(|it| it.anchors[0].file.clone())
            .filter(|it| seen.insert(it.clone()))
            .collect();
        let frontiers = [("--max-rows", dropped), ("--blame", origins.left)];
        coverage.frontier.extend(
            frontiers
                .into_iter()
                .filter(|it| !it.1.is_empty())
                .map(|(flag, left)| (flag.to_owned(), left)),
        );
        (coverage.blamed_files, coverage.missing_objects) = (origins.traced, origins.incomplete);
        Self {
            target: options.target.as_ref().map(|it| it.name.clone()),
            mechanisms,
            implied,
            coverage,
        }
    }
}
