//! One repository that is asked many questions. What it has derived is kept, in memory and in the
//! cache, while no file changes.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use coderec_facts::snapshot::{Detail, Node, SPEC_CONFIG, Snapshot, SpecConfig};
use coderec_query::{FindKind, Impact, Shown, Target, TargetError, Walk};
use coderec_report::terminal;
use coderec_rules::warnings::{self, Warnings};
use coderec_semantic::{Graph, Modules};
use coderec_source::hash::Digest;
use coderec_source::history::{Log, WINDOW};
use coderec_source::{IgnoreRules, Source, Stamp, Tree, path, stored};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::analysis::{Analysis, Wired};
use crate::findings::Examination;
use crate::session::{Reading, require_source};
use crate::unread::{self, Answered, Unread};
use crate::{Error, Found, Session, SourceOptions, full, map, places};

/// What takes a whole analysis, as plain text.
#[derive(Serialize, Deserialize)]
struct Pages {
    overview: String,
    /// By the path of each module.
    briefings: BTreeMap<String, String>,
}

/// What queries are answered from.
#[derive(Serialize, Deserialize)]
struct Indexed {
    snapshot: Arc<Snapshot>,
    warnings: Warnings,
}

/// Which files can change something derived. Findings are checked against the whole repository.
#[derive(Clone, Copy, PartialEq)]
enum RestsOn {
    Root,
    Repository,
}

/// Something derived, and the state of the tree that it was derived from.
type Kept<T> = Option<(Stamp, Arc<T>)>;

pub struct Workspace<'s> {
    pub(crate) session: &'s Session,
    pub(crate) source: Source,
    options: SourceOptions,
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

    /// The stamp of a tree that was listed from `began` on, and of the config that `graph` was
    /// built with.
    pub(crate) fn stamp(
        &self,
        source: &Source,
        graph: &Graph,
        others: &[PathBuf],
        began: SystemTime,
    ) -> Stamp {
        let config = self.config.iter().flat_map(|file| {
            [file.clone()]
                .into_iter()
                .chain(graph.config_files.iter().map(|it| file.with_file_name(it)))
        });
        let others: Vec<PathBuf> = config
            .map(|it| places::resolved(&it))
            .chain(others.iter().cloned())
            .collect();
        Stamp::of(
            source,
            graph.project.listing(),
            &graph.project.ignore_rules(),
            &others,
            began,
        )
    }
}

impl Workspace<'_> {
    /// Derives something from the tree as it is.
    fn derive<T>(
        &self,
        reading: Reading,
        rests_on: RestsOn,
        from: impl FnOnce(Graph, Log) -> Result<T, Error>,
    ) -> Result<(Stamp, T), Error> {
        let began = SystemTime::now();
        let commit = self.source.commit("HEAD").ok();
        self.session.listener.phase("Listing files", 0);
        let tree = self.source.working_tree()?;
        require_source(&self.source, &*tree)?;
        let (graph, log) =
            self.session
                .graph_and_commits(&self.source, tree, None, commit.as_deref(), reading)?;
        let mut others = vec![self.source.root().join(map::FOLDER).join(SPEC_CONFIG)];
        if rests_on == RestsOn::Repository
            && let Some(whole) = self
                .source
                .whole()
                .filter(|_| graph.project.listing().is_partial())
        {
            let stamp = Stamp::of(
                &whole,
                whole.working_tree()?.listing(),
                &IgnoreRules::default(),
                &[],
                began,
            );
            others.extend(stamp.watched(&whole));
        }
        let stamp = self
            .session
            .stamp(&self.source, &graph, &others, began)
            .at(commit);
        Ok((stamp, from(graph, log)?))
    }

    /// `kept` if it still holds, else what the cache has under `name` if that does, else what
    /// `from` derives.
    fn fresh<T: Serialize + DeserializeOwned>(
        &self,
        kept: &Kept<T>,
        name: &str,
        reading: Reading,
        rests_on: RestsOn,
        from: impl FnOnce(Graph, Log) -> Result<T, Error>,
    ) -> Result<Kept<T>, Error> {
        if kept.as_ref().is_some_and(|it| it.0.holds(&self.source)) {
            return Ok(None);
        }
        let key = Digest::of(format!(
            "{:?}",
            (
                self.source.root(),
                &self.options,
                self.session.config.as_deref().map(places::resolved)
            )
        ));
        let file = self
            .session
            .cache_dir(&self.source)
            .map(|it| it.join(format!("{key}.{name}")));
        if let Some((stamp, value)) = file
            .as_deref()
            .and_then(stored::load::<(Stamp, T)>)
            .filter(|it| it.0.holds(&self.source))
        {
            return Ok(Some((stamp, Arc::new(value))));
        }
        let (stamp, value) = self.derive(reading, rests_on, from)?;
        for file in file.iter() {
            let _ = stored::store(file, &(&stamp, &value));
        }
        Ok(Some((stamp, Arc::new(value))))
    }

    fn flatten(&self, graph: &Graph, log: &Log) -> Result<Indexed, Error> {
        let config = SpecConfig::parse(
            &map::spec_config(&self.source.root().join(map::FOLDER))?.unwrap_or_default(),
        )?;
        let wired = Wired::of(graph, &*self.session.listener);
        self.session.listener.phase("Indexing", 0);
        let modules = Modules::draw(graph);
        let facts = wired.facts(graph, &modules, log);
        let snapshot = Snapshot::of(facts, &config, Detail::Uses);
        Ok(Indexed {
            warnings: warnings::detect(&snapshot, &facts),
            snapshot: Arc::new(snapshot),
        })
    }

    /// The snapshot of the tree as it is now.
    pub fn snapshot(&mut self) -> Result<Arc<Snapshot>, Error> {
        Ok(self.indexed()?.snapshot.clone())
    }

    fn indexed(&mut self) -> Result<Arc<Indexed>, Error> {
        let new = self.session.run(|| {
            self.fresh(
                &self.indexed,
                "index",
                Reading::Last(WINDOW),
                RestsOn::Root,
                |graph, log| self.flatten(&graph, &log),
            )
        })?;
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
        let new = self.session.run(|| {
            self.fresh(
                &self.pages,
                "pages",
                Reading::REASONS,
                RestsOn::Repository,
                render,
            )
        })?;
        Ok(renew(&mut self.pages, new))
    }

    /// The first screen of a CID, as plain text.
    pub fn overview(&mut self) -> Result<String, Error> {
        Ok(self.pages()?.overview.clone())
    }

    /// The findings, with the decisions on them. With `since`, those that this commit does not
    /// have.
    pub fn findings(&mut self, since: Option<&str>) -> Result<Found, Error> {
        let is_current = || {
            self.findings
                .as_ref()
                .is_some_and(|it| it.0.holds(&self.source))
        };
        let examine = |graph, log| Ok(self.session.examine_graph(&self.source, &graph, &log, None));
        let new = self.session.run(|| {
            (!is_current())
                .then(|| self.derive(Reading::Last(WINDOW), RestsOn::Repository, examine))
                .transpose()
        })?;
        let examined = renew(
            &mut self.findings,
            new.map(|(stamp, it)| (stamp, Arc::new(it))),
        );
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
        most: usize,
    ) -> Result<Answered<coderec_query::Found>, Error> {
        let indexed = self.indexed()?;
        let snapshot = indexed.snapshot.clone();
        let copies = &indexed.warnings.canonical_designations;
        let answer = coderec_query::find(&snapshot, copies, query, only, most)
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
            Some(symbol) => symbol.bare(),
            None => path::stem(snapshot.path(node.file)),
        };
        let unread = unread::with_names(snapshot, &self.source, nodes.iter().map(name));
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
            Target::Symbols(all) => snapshot.path(snapshot.node(all[0]).file).to_owned(),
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
                .any(|it| it.module.as_deref() == Some(coderec_source::path::shown(dir)))
        };
        let pages = matches!(&target, Target::Folder(dir) if is_module(dir))
            .then(|| self.pages())
            .transpose()?;
        // Only the target's own file is worth asking git for, in case the disk has another version.
        let own = snapshot.path(target.named(&snapshot).first().map_or(0, |node| node.file));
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
        Ok(self.answered(&snapshot, &target.named(&snapshot), shown))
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
            self.flatten(
                &self.session.graph(&self.source, base.tree.clone())?,
                &Log::default(),
            )
        })?;
        base.require_complete()?;
        let before = before.snapshot;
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

    /// The warnings of the codemap.
    pub fn warnings(&mut self) -> Result<Warnings, Error> {
        let indexed = self.indexed()?;
        Ok(Warnings {
            stale_build_output: warnings::stale_output(&indexed.snapshot, &self.source),
            ..indexed.warnings.clone()
        })
    }
}

/// Puts `new` in the place of `kept`. There is always one of the two.
fn renew<T>(kept: &mut Kept<T>, new: Kept<T>) -> Arc<T> {
    let current = new.or(kept.take()).expect("what does not hold is derived");
    kept.insert(current).1.clone()
}
