//! `coderec scope`, `cartography` and `gc`: runs that write a part of a CID, and add up with those
//! before them.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use coderec_report::{Extent, Metadata, StaleCard, Store, stale_card};
use coderec_semantic::{Confidence, ModuleId, Project};
use coderec_source::{Redacted, path};
use jiff::Timestamp;

use crate::analysis::Analysis;
use crate::full::fixed_time;
use crate::stores::{self, Opened};
use crate::{Error, FullOptions, Session, Written, places};

const SECONDS_PER_DAY: i64 = 24 * 60 * 60;

#[derive(Clone, Debug)]
pub struct ScopeOptions {
    /// Files or folders, from the source root or absolute inside it.
    pub paths: Vec<String>,
    /// How many steps of neighbours to take, in both directions.
    pub depth: usize,
    /// Go on although that is over half of all modules.
    pub force: bool,
    /// Do not let a Low confidence in the callers make the CID DEGRADED.
    pub waive_low_confidence: bool,
}

#[derive(Clone, Debug, Default)]
pub struct GcOptions {
    /// These two are found as for [`Session::verify`].
    pub root: Option<PathBuf>,
    pub cid: Option<PathBuf>,
    /// A stale card is deleted if it was last true at least this many days ago.
    pub stale_days: u32,
}

/// Which cards a run is to write, beside those that are there and current.
pub(crate) enum Wanted<'o> {
    All,
    Around(&'o ScopeOptions),
    /// None. With a number of days, the stale cards that are so old go.
    None(Option<u32>),
}

#[derive(Default)]
pub(crate) struct Plan {
    pub extent: Option<Extent>,
    /// Their texts, by their paths in the CID.
    pub stale_cards: BTreeMap<String, Redacted>,
    pub deleted: Vec<String>,
}

impl Session {
    /// Writes the system map, and the cards of the modules under some paths and of their
    /// neighbours.
    pub fn scope(
        &self,
        root: &Path,
        options: &FullOptions,
        scope: &ScopeOptions,
    ) -> Result<Written, Error> {
        self.run(|| self.write(root, options, &Wanted::Around(scope)))
    }

    /// Writes the system map. The cards of an earlier run are kept.
    pub fn cartography(&self, root: &Path, options: &FullOptions) -> Result<Written, Error> {
        self.run(|| self.write(root, options, &Wanted::None(None)))
    }

    /// Deletes old stale cards, and brings the rest of the CID up to date.
    pub fn gc(&self, options: &GcOptions) -> Result<Written, Error> {
        let Opened { store, source, .. } =
            stores::open(options.root.as_deref(), options.cid.as_deref())?;
        let full = FullOptions {
            source: source.options().clone(),
            allow_dirty: true,
            out: Some(store.dir().to_owned()),
        };
        self.run(|| {
            self.write(
                source.root(),
                &full,
                &Wanted::None(Some(options.stale_days)),
            )
        })
    }
}

/// The modules that have source under `given`.
fn under(analysis: &Analysis, root: &Path, given: &str) -> Result<Vec<ModuleId>, Error> {
    let project = &analysis.graph.project;
    let modules = &analysis.modules;
    let inside = existing(project, root, given)?;
    let files = project
        .files_under(&inside)
        .map(|(id, _)| id)
        .chain(project.id(&inside));
    let mut found: Vec<ModuleId> = files.filter_map(|file| modules.of(file)).collect();
    // Styles and templates are on the card of the module around them.
    found.extend(modules.around(&inside).filter(|_| found.is_empty()));
    if found.is_empty() {
        Err(unknown(project, given, &inside))
    } else {
        Ok(found)
    }
}

/// The file or folder `given`, as seen from the root.
pub(crate) fn existing(project: &Project, root: &Path, given: &str) -> Result<String, Error> {
    let inside = places::inside(given, root)
        .or_else(|| path::join("", given))
        .ok_or_else(|| Error::ScopeOutside(given.to_owned()))?;
    let is_there =
        inside.is_empty() || project.id(&inside).is_some() || project.listing().has_folder(&inside);
    if is_there {
        Ok(inside)
    } else {
        Err(unknown(project, given, &inside))
    }
}

fn unknown(project: &Project, given: &str, inside: &str) -> Error {
    let sources = project.files().filter(|(_, file)| file.is_source());
    let known: BTreeSet<&str> = sources
        .flat_map(|(_, file)| path::ancestors(&file.path))
        .filter(|it| !it.is_empty())
        .collect();
    // The right name in the wrong folder is nearer than a name that is a few letters off.
    let distance = |it: &&str| {
        (
            strsim::damerau_levenshtein(inside, it)
                .min(2 + 2 * strsim::damerau_levenshtein(path::name(inside), path::name(it))),
            it.len(),
        )
    };
    Error::UnknownScope {
        path: given.to_owned(),
        nearest: known
            .into_iter()
            .min_by_key(distance)
            .unwrap_or(".")
            .to_owned(),
    }
}

fn closure(
    analysis: &Analysis,
    root: &Path,
    options: &ScopeOptions,
) -> Result<BTreeSet<ModuleId>, Error> {
    let modules = &analysis.modules;
    let named: Result<Vec<_>, _> = options
        .paths
        .iter()
        .map(|it| under(analysis, root, it))
        .collect();
    let mut chosen: BTreeSet<ModuleId> = named?.into_iter().flatten().collect();
    let conventions = analysis
        .wired
        .wiring
        .links
        .iter()
        .filter_map(|it| modules.of(it.from).zip(modules.of(it.to)));
    let links: Vec<_> = modules
        .links
        .iter()
        .map(|it| (it.from, it.to))
        .chain(conventions)
        .collect();
    for _ in 0..options.depth.min(modules.all().len()) {
        let touching: Vec<_> = links
            .iter()
            .filter(|(from, to)| chosen.contains(from) != chosen.contains(to))
            .collect();
        chosen.extend(touching.into_iter().flat_map(|(from, to)| [*from, *to]));
    }
    let all = modules.all().len();
    if chosen.len() * 2 > all && all > 1 && !options.force {
        Err(Error::WideScope {
            closure: chosen.len(),
            all,
        })
    } else {
        Ok(chosen)
    }
}

/// Decides which cards are current, stale or gone. `decided` are the findings that triage holds.
pub(crate) fn plan(
    wanted: &Wanted,
    analysis: &Analysis,
    root: &Path,
    store: &Store,
    earlier: Option<&Metadata>,
    decided: Vec<String>,
) -> Result<Plan, Error> {
    let modules = &analysis.modules;
    let before = earlier.and_then(|it| it.extent.as_ref());
    let (mut covered, waives, days) = match wanted {
        Wanted::All => return Ok(Plan::default()),
        Wanted::Around(options) => (
            closure(analysis, root, options)?,
            options.waive_low_confidence,
            None,
        ),
        Wanted::None(days) => (BTreeSet::new(), false, *days),
    };
    let now = fixed_time()?.unwrap_or_else(Timestamp::now);
    let cards = store.cards()?;
    let mut plan = Plan::default();
    let mut stale = Vec::new();
    for ((id, module), name) in modules.all().zip(coderec_report::cards(modules)) {
        let card = analysis.outline.card(id);
        let path = module.path();
        let hashes = (
            card.sources_hash.to_string(),
            card.footprint_hash.to_string(),
        );
        let old = match (
            cards.iter().find(|it| it.path == path),
            before.and_then(|it| it.stale.iter().find(|it| it.path == path)),
        ) {
            _ if covered.contains(&id) => None,
            (Some(it), _) if (it.sources_hash.clone(), it.footprint_hash.clone()) == hashes => {
                covered.insert(id);
                None
            }
            (Some(it), _) => earlier.map(|earlier| (&it.card, &earlier.generated_at)),
            (_, it) => it.map(|it| (&it.card, &it.written_at)),
        };
        let Some((text, written_at)) =
            old.and_then(|(card, written_at)| Some((store.card(card)?, written_at.clone())))
        else {
            continue;
        };
        let age = written_at
            .parse::<Timestamp>()
            .map_or(i64::MAX, |then| now.as_second() - then.as_second());
        if days.is_some_and(|days| age.max(0) >= i64::from(days) * SECONDS_PER_DAY) {
            plan.deleted.push(path.to_owned());
        } else {
            plan.stale_cards.insert(name.clone(), stale_card(&text));
            stale.push(StaleCard {
                path: path.to_owned(),
                card: name,
                written_at,
            });
        }
    }
    let callers = covered
        .iter()
        .rev()
        .map(|id| analysis.outline.card(*id).callers.clone());
    let (confidence, lowered_at) = callers
        .max_by_key(|(confidence, _)| *confidence)
        .unwrap_or((Confidence::High, None));
    let waived = confidence == Confidence::Low && (waives || before.is_some_and(|it| it.waived));
    let map_only =
        covered.is_empty() && (earlier.is_none() || before.is_some_and(|it| it.map_only));
    let mut covered: Vec<String> = covered
        .iter()
        .map(|id| modules[*id].path().to_owned())
        .collect();
    covered.sort();
    plan.extent = (covered.len() < modules.all().len()).then_some(Extent {
        map_only,
        covered,
        stale,
        confidence,
        lowered_at,
        waived,
        decided,
    });
    Ok(plan)
}
