//! `coderec scope`, `cartography` and `gc`: runs that write part of a CID and keep what earlier
//! runs wrote.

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
    /// Files or folders, either relative to the source root or absolute and inside it.
    pub paths: Vec<String>,
    /// How many steps of neighbours to take, in both directions.
    pub depth: usize,
    /// Whether to go on even if the scope covers more than half of all modules.
    pub force: bool,
    /// Whether to accept low confidence in the list of callers, which otherwise makes the CID
    /// DEGRADED.
    pub waive_low_confidence: bool,
}

#[derive(Clone, Debug, Default)]
pub struct GcOptions {
    /// The source root. It defaults as for [`Session::verify`].
    pub root: Option<PathBuf>,
    /// The CID's folder. It defaults as for [`Session::verify`].
    pub cid: Option<PathBuf>,
    /// A stale card is deleted if it was last true at least this many days ago.
    pub stale_days: u32,
}

/// The cards that a run must write, in addition to those that exist and are current.
pub(crate) enum Wanted<'o> {
    All,
    Around(&'o ScopeOptions),
    /// No new cards. If a number of days is given, stale cards of at least that age are deleted.
    None(Option<u32>),
}

/// What a run does with the cards of a CID.
#[derive(Default)]
pub(crate) struct Plan {
    /// What the CID will cover, or `None` if it covers every module.
    pub extent: Option<Extent>,
    /// The text of each stale card that is kept, by its path in the CID.
    pub stale_cards: BTreeMap<String, Redacted>,
    /// The paths of the modules whose stale cards are deleted.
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

/// Returns the modules that have source files under the path `given`.
fn modules_under(analysis: &Analysis, root: &Path, given: &str) -> Result<Vec<ModuleId>, Error> {
    let project = &analysis.graph.project;
    let modules = &analysis.modules;
    let inside = existing(project, root, given)?;
    let files = project
        .files_under(&inside)
        .map(|(id, _)| id)
        .chain(project.id(&inside));
    let mut found: Vec<ModuleId> = files.filter_map(|file| modules.of(file)).collect();
    // Styles and templates are on the card of the module around them.
    if found.is_empty() {
        found.extend(modules.around(&inside));
    }
    if found.is_empty() {
        Err(unknown_scope(project, given, &inside))
    } else {
        Ok(found)
    }
}

/// Makes the path `given` relative to the root, and refuses it if there is no such file or folder.
pub(crate) fn existing(project: &Project, root: &Path, given: &str) -> Result<String, Error> {
    let inside = places::inside(given, root)
        .or_else(|| path::join("", given))
        .ok_or_else(|| Error::ScopeOutside(given.to_owned()))?;
    let is_there =
        inside.is_empty() || project.id(&inside).is_some() || project.listing().has_folder(&inside);
    if is_there {
        Ok(inside)
    } else {
        Err(unknown_scope(project, given, &inside))
    }
}

/// Builds the error for a path that does not exist, which suggests the nearest one that does.
fn unknown_scope(project: &Project, given: &str, inside: &str) -> Error {
    let sources = project.files().filter(|(_, file)| file.is_source());
    let known: BTreeSet<&str> = sources
        .flat_map(|(_, file)| path::ancestors(&file.path))
        .filter(|folder| !folder.is_empty())
        .collect();
    // The right name in the wrong folder is nearer than a name that is a few letters off.
    let distance = |candidate: &&str| {
        let by_path = strsim::damerau_levenshtein(inside, candidate);
        let by_name = strsim::damerau_levenshtein(path::name(inside), path::name(candidate));
        (by_path.min(2 + 2 * by_name), candidate.len())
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

/// Returns the modules under the requested paths, and their neighbours up to the requested depth.
fn modules_in_scope(
    analysis: &Analysis,
    root: &Path,
    options: &ScopeOptions,
) -> Result<BTreeSet<ModuleId>, Error> {
    let modules = &analysis.modules;
    let named: Result<Vec<_>, _> = options
        .paths
        .iter()
        .map(|path| modules_under(analysis, root, path))
        .collect();
    let mut chosen: BTreeSet<ModuleId> = named?.into_iter().flatten().collect();
    let conventions = analysis
        .wired
        .wiring
        .links
        .iter()
        .filter_map(|link| modules.of(link.from).zip(modules.of(link.to)));
    let links: Vec<_> = modules
        .links
        .iter()
        .map(|link| (link.from, link.to))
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

/// Decides which cards are current, which are stale and which are deleted. `decided` lists the
/// findings that have a triage decision.
pub(crate) fn plan(
    wanted: &Wanted,
    analysis: &Analysis,
    root: &Path,
    store: &Store,
    earlier: Option<&Metadata>,
    decided: Vec<String>,
) -> Result<Plan, Error> {
    let modules = &analysis.modules;
    let earlier_extent = earlier.and_then(|metadata| metadata.extent.as_ref());
    let (mut covered, waives, days) = match wanted {
        Wanted::All => return Ok(Plan::default()),
        Wanted::Around(options) => (
            modules_in_scope(analysis, root, options)?,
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
        if covered.contains(&id) {
            continue;
        }
        let (old_card, written_at) = match cards.iter().find(|old| old.path == path) {
            // A card whose sources have not changed is still current.
            Some(old)
                if old.sources_hash == card.sources_hash.to_string()
                    && old.footprint_hash == card.footprint_hash.to_string() =>
            {
                covered.insert(id);
                continue;
            }
            // The card was current in the last run, and has just become stale.
            Some(old) => match earlier {
                Some(earlier) => (&old.card, earlier.generated_at.clone()),
                None => continue,
            },
            None => {
                let already_stale = earlier_extent
                    .and_then(|extent| extent.stale.iter().find(|old| old.path == path));
                match already_stale {
                    Some(old) => (&old.card, old.written_at.clone()),
                    None => continue,
                }
            }
        };
        let Some(text) = store.card(old_card) else {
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
    // The scope is only as sure of its callers as its least sure card, which compares as the
    // greatest.
    let callers = covered
        .iter()
        .rev()
        .map(|id| analysis.outline.card(*id).callers.clone());
    let (confidence, lowered_at) = callers
        .max_by_key(|(confidence, _)| *confidence)
        .unwrap_or((Confidence::High, None));
    let waived = confidence == Confidence::Low
        && (waives || earlier_extent.is_some_and(|extent| extent.waived));
    let map_only = covered.is_empty()
        && (earlier.is_none() || earlier_extent.is_some_and(|extent| extent.map_only));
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
