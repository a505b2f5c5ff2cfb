//! One repository that is asked many questions. What it has derived is kept, in memory and in the
//! cache, while no file changes.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use coderec_facts::Facts;
use coderec_facts::snapshot::{Detail, Node, Snapshot, SpecConfig, SymbolKind};
use coderec_query::{
    EndpointFilter, EndpointList, FindKind, Impact, Shown, Target, TargetError, Walk,
};
use coderec_report::terminal;
use coderec_rules::warnings::{self, Warnings};
use coderec_semantic::{Graph, Modules};
use coderec_source::history::{Log, WINDOW};
use coderec_source::records::{self, RecordFile};
use coderec_source::{Source, Stamp, Tree, path, stored};
use serde::{Deserialize, Serialize};

use crate::analysis::{Analysis, Wired};
use crate::findings::Examination;
use crate::freshness::{Cached, Kept, RestsOn, renew};
use crate::session::Reading;
use crate::unread::{self, Answered, Unread};
use crate::{Error, Found, Session, SourceOptions, full, map, places};

/// What takes a whole analysis, as plain text.
#[derive(Serialize, Deserialize)]
struct Pages {
    overview: String,
    /// By the path of each module.
    briefings: BTreeMap<String, String>,
}

impl Cached for Pages {
    const EXTENSION: &str = "pages";

    fn load(file: &Path, source: &Source) -> Option<(Stamp, Self)> {
        stored::load::<(Stamp, Self)>(file).filter(|(stamp, _)| stamp.holds(source))
    }

    fn store(&self, stamp: &Stamp, file: &Path) -> Option<()> {
        stored::store(file, &(stamp, self))
    }
}

/// What queries are answered from.
struct Indexed {
    snapshot: Arc<Snapshot>,
    warnings: Warnings,
}

/// The first record has the stamp and the warnings, so a snapshot that is out of date is not read.
impl Cached for Indexed {
    const EXTENSION: &str = "index";

    fn load(file: &Path, source: &Source) -> Option<(Stamp, Self)> {
        let mut file = RecordFile::open(file)?;
        let mut buffer = Vec::new();
        let head = file.read(0..1, &mut buffer)?;
        let (stamp, warnings): (Stamp, Warnings) = postcard::from_bytes(head[0]).ok()?;
        if !stamp.holds(source) {
            return None;
        }
        let records = file.read(1..file.count(), &mut buffer)?;
        let snapshot = Arc::new(Snapshot::from_records(&records)?);
        Some((stamp, Self { snapshot, warnings }))
    }

    fn store(&self, stamp: &Stamp, file: &Path) -> Option<()> {
        let mut all = vec![postcard::to_stdvec(&(stamp, &self.warnings)).ok()?];
        all.extend(self.snapshot.to_records()?);
        records::store(file, &all)
    }
}

pub struct Workspace<'s> {
    pub(crate) session: &'s Session,
    pub(crate) source: Source,
    pub(crate) options: SourceOptions,
    indexed: Kept<Indexed>,
    pages: Kept<Pages>,
    findings: Kept<Examination>,
}

impl Session {
    /// Refuses a home directory and the root of a file system. Reads nothing yet.
    pub fn open(&self, root: &Path, options: &SourceOptions) -> Result<Workspace<'_>, Error> {
        let source = map::bind(root, options)?;
        Ok(Workspace {
            session: self,
            source,
            options: options.clone(),
            indexed: None,
            pages: None,
            findings: None,
        })
    }
}

impl Workspace<'_> {
    /// Analyses `graph` as far as queries need, and gives its snapshot to `finish`.
    fn with_snapshot<T>(
        &self,
        graph: &Graph,
        log: &Log,
        finish: impl FnOnce(Snapshot, &Facts) -> T,
    ) -> Result<T, Error> {
        let written = map::spec_config(&self.source.root().join(map::FOLDER))?;
        let config = SpecConfig::parse(&written.unwrap_or_default())?;
        let wired = Wired::of(graph, &*self.session.listener);
        self.session.listener.phase("Indexing", 0);
        let modules = Modules::draw(graph);
        let facts = wired.facts(graph, &modules, log);
        Ok(finish(Snapshot::of(facts, &config, Detail::Uses), &facts))
    }

    /// The snapshot of the tree as it is now.
    pub fn snapshot(&mut self) -> Result<Arc<Snapshot>, Error> {
        Ok(self.indexed()?.snapshot.clone())
    }

    fn indexed(&mut self) -> Result<Arc<Indexed>, Error> {
        let index = |graph: Graph, log: Log| {
            self.with_snapshot(&graph, &log, |snapshot, facts| Indexed {
                warnings: warnings::detect(&snapshot, facts),
                snapshot: Arc::new(snapshot),
            })
        };
        let new = self
            .session
            .run(|| self.fresh(&self.indexed, Reading::Last(WINDOW), RestsOn::Root, index))?;
        Ok(renew(&mut self.indexed, new))
    }

    fn pages(&mut self) -> Result<Arc<Pages>, Error> {
        let render = |graph: Graph, log| {
            let tree: Arc<dyn Tree> = graph.project.tree().clone();
            let metadata =
                full::metadata(&self.source, self.source.state()?, &*tree, &self.options)?;
            let tracer = self.session.tracer(&self.source, &graph, None);
            let analysis = Analysis::of(self.session, graph, log, &tracer);
            let report = analysis.report(metadata);
            Ok(Pages {
                overview: terminal::first_screen(&report.first_screen()).into(),
                briefings: report.briefings(),
            })
        };
        let new = self
            .session
            .run(|| self.fresh(&self.pages, Reading::REASONS, RestsOn::Repository, render))?;
        Ok(renew(&mut self.pages, new))
    }

    /// The first screen of a CID, as plain text.
    pub fn overview(&mut self) -> Result<String, Error> {
        Ok(self.pages()?.overview.clone())
    }

    /// The findings, with the decisions on them. With `since`, those that this commit does not
    /// have.
    pub fn findings(&mut self, since: Option<&str>) -> Result<Found, Error> {
        let examine = |graph, log| Ok(self.session.examine_graph(&self.source, &graph, &log, None));
        let new = self.session.run(|| -> Result<Kept<Examination>, Error> {
            if self.is_current(&self.findings) {
                return Ok(None);
            }
            let (stamp, examined) =
                self.derive(Reading::Last(WINDOW), RestsOn::Repository, examine)?;
            Ok(Some((stamp, Arc::new(examined))))
        })?;
        let examined = renew(&mut self.findings, new);
        self.session.run(|| {
            let base = since
                .map(|since| self.source.base(Some(since), &*self.source.working_tree()?))
                .transpose()?;
            self.session.triaged(&self.source, base, None, || {
                Ok(Examination::clone(&examined))
            })
        })
    }

    pub fn find(
        &mut self,
        query: &str,
        only: Option<FindKind>,
        limit: usize,
    ) -> Result<Answered<coderec_query::Found>, Error> {
        let indexed = self.indexed()?;
        let snapshot = indexed.snapshot.clone();
        let copies = &indexed.warnings.canonical_designations;
        let answer = coderec_query::find(&snapshot, copies, query, only, limit)
            .map_err(|cause| self.not_found(&snapshot, query, cause))?;
        Ok(Answered {
            answer,
            unread: unread::with_words(&snapshot, &self.source, query),
            is_partial: snapshot.is_partial,
        })
    }

    pub(crate) fn target(&mut self, written: &str) -> Result<(Arc<Snapshot>, Target), Error> {
        let snapshot = self.snapshot()?;
        let inside = places::inside(written, self.source.root());
        let name = written
            .rsplit([':', '.', '#', '\\'])
            .next()
            .unwrap_or(written);
        let target = Target::of(&snapshot, inside.as_deref().map_or(written, path::shown))
            .map_err(|cause| self.not_found(&snapshot, name, cause))?;
        Ok((snapshot, target))
    }

    /// "It is nowhere" would be a wrong claim while a file that has `words` is not parsed.
    fn not_found(&self, snapshot: &Snapshot, words: &str, cause: TargetError) -> Error {
        let caveats = unread::caveats(
            &unread::with_words(snapshot, &self.source, words),
            snapshot.is_partial,
        );
        match cause {
            TargetError::Unknown { .. } if !caveats.is_empty() => Error::TargetUnread {
                cause,
                caveats: caveats.join(" "),
            },
            _ => cause.into(),
        }
    }

    /// `answer`, with the unparsed files that name any of `nodes` and so may use them.
    fn answered<T>(&self, snapshot: &Snapshot, nodes: &[Node], answer: T) -> Answered<T> {
        let name = |node: &Node| match snapshot.symbol(*node) {
            // No other code can name a closure.
            Some(symbol) if symbol.kind == SymbolKind::Closure => None,
            Some(symbol) => Some(symbol.bare()),
            None => Some(path::stem(snapshot.path(node.file))),
        };
        let unread = unread::with_names(snapshot, &self.source, nodes.iter().filter_map(name));
        Answered {
            answer,
            unread,
            is_partial: snapshot.is_partial,
        }
    }

    /// The file or the folder that `target` names, or that it is declared in.
    pub fn within(&mut self, target: &str) -> Result<String, Error> {
        let (snapshot, target) = self.target(target)?;
        Ok(match target {
            Target::Folder(dir) => dir,
            Target::File(file) => snapshot.path(file).to_owned(),
            Target::Symbols(overloads) => {
                snapshot.path(snapshot.node(overloads[0]).file).to_owned()
            }
            Target::Endpoints(positions) => {
                let entry = &snapshot.endpoints[positions[0] as usize];
                let file = entry
                    .handler
                    .map_or(entry.declared.file, |handler| handler.file);
                snapshot.path(file).to_owned()
            }
        })
    }

    pub fn show(&mut self, target: &str) -> Result<Answered<Shown>, Error> {
        let (snapshot, target) = self.target(target)?;
        let indexed = self.indexed()?;
        let copies = &indexed.warnings.canonical_designations;
        let is_module = |dir: &str| {
            snapshot
                .files
                .iter()
                .any(|file| file.module.as_deref() == Some(path::shown(dir)))
        };
        let pages = match &target {
            Target::Folder(dir) if is_module(dir) => Some(self.pages()?),
            _ => None,
        };
        let named = target.named(&snapshot);
        // Only the target's own file is worth asking git for, in case the disk has another version.
        let own = snapshot.path(named.first().map_or(0, |node| node.file));
        let read = |file: &str| {
            if file == own {
                self.source.listed_text(file)
            } else {
                self.source.file(file).ok()?
            }
        };
        let briefing = |dir: &str| pages.as_ref()?.briefings.get(dir).cloned();
        let shown = self
            .session
            .run(|| coderec_query::show(&snapshot, copies, &target, read, briefing));
        Ok(self.answered(&snapshot, &named, shown))
    }

    pub fn impact(&mut self, target: &str, walk: Walk) -> Result<Answered<Impact>, Error> {
        let (snapshot, target) = self.target(target)?;
        let impact = Impact::of(&snapshot, &target, walk);
        let followed = [target.named(&snapshot), impact.followed.clone()].concat();
        Ok(self.answered(&snapshot, &followed, impact))
    }

    /// The impact of what has changed since the current branch left `revision`, committed or not.
    pub fn impact_of_diff(
        &mut self,
        revision: &str,
        walk: Walk,
    ) -> Result<Answered<Impact>, Error> {
        let base = self
            .source
            .base(Some(revision), &*self.source.working_tree()?)?;
        let snapshot = self.snapshot()?;
        let before = self.session.run(|| {
            let graph = self.session.graph(&self.source, base.tree.clone())?;
            self.with_snapshot(&graph, &Log::default(), |snapshot, _| snapshot)
        })?;
        base.require_complete()?;
        let impact = Impact::of_diff(&snapshot, &before, walk);
        let mut answered = self.answered(&snapshot, &impact.followed.clone(), impact);
        // What a file seems to have lost may only be hidden by a syntax error that the change
        // brought.
        for gap in snapshot
            .gaps
            .iter()
            .filter(|gap| !before.gaps.contains(gap))
        {
            if answered.unread.iter().all(|unread| unread.file != gap.file) {
                answered.unread.push(Unread {
                    file: gap.file.clone(),
                    cause: gap.cause.clone(),
                });
            }
        }
        Ok(answered)
    }

    /// The ways into the system that pass `filter`, and who may use them.
    pub fn endpoints(&mut self, filter: &EndpointFilter) -> Result<Answered<EndpointList>, Error> {
        let snapshot = self.snapshot()?;
        Ok(Answered {
            answer: coderec_query::endpoints(&snapshot, filter),
            unread: unread::of_product(&snapshot),
            is_partial: snapshot.is_partial,
        })
    }

    /// The name of the root's folder.
    pub fn name(&self) -> String {
        let name = self.source.root().file_name().unwrap_or_default();
        name.to_string_lossy().into_owned()
    }

    /// The warnings of the codemap.
    pub fn warnings(&mut self) -> Result<Warnings, Error> {
        let indexed = self.indexed()?;
        Ok(Warnings {
            stale_build_output: warnings::stale_output(&indexed.snapshot, &self.source),
            ..indexed.warnings.clone()
        })
    }
}
