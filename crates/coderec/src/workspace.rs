//! One repository that is asked many questions. What it has derived is kept, in memory and in the cache, while no file changes.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use coderec_codemap::{Index, SPEC_CONFIG, SpecConfig};
use coderec_graph::{Graph, Modules};
use coderec_history::{Log, WINDOW};
use coderec_query::{FindKind, Impact, Shown, Target, Walk};
use coderec_report::terminal;
use coderec_source::hash::Digest;
use coderec_source::{Source, Stamp, Tree, stored};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::analysis::{Analysis, Wired};
use crate::findings::Examined;
use crate::session::{Reading, require_source};
use crate::{Error, Found, Session, SourceOptions, full, map, places};

/// What takes a whole analysis, as plain text.
#[derive(Serialize, Deserialize)]
struct Pages {
    overview: String,
    /// By the path of each module.
    briefings: BTreeMap<String, String>,
}

/// Something derived, and the state of the tree that it was derived from.
type Kept<T> = Option<(Stamp, Arc<T>)>;

pub struct Workspace<'s> {
    pub(crate) session: &'s Session,
    pub(crate) source: Source,
    options: SourceOptions,
    index: Kept<Index>,
    pages: Kept<Pages>,
    findings: Kept<Examined>,
}

impl Session {
    /// Refuses a home directory and the root of a file system. Reads nothing yet.
    pub fn open(&self, root: &Path, options: &SourceOptions) -> Result<Workspace<'_>, Error> {
        let source = map::bind(root, options)?;
        Ok(Workspace { session: self, source, options: options.clone(), index: None, pages: None, findings: None })
    }

    /// The stamp of a tree that was listed from `began` on, and of the config that `graph` was built with.
    pub(crate) fn stamp(&self, source: &Source, graph: &Graph, others: &[PathBuf], began: SystemTime) -> Stamp {
        let config = self.config.iter().flat_map(|file| {
            [file.clone()].into_iter().chain(graph.config_files.iter().map(|it| file.with_file_name(it)))
        });
        let others: Vec<PathBuf> = config.map(|it| places::resolved(&it)).chain(others.iter().cloned()).collect();
        Stamp::of(source, graph.project.listing(), &graph.project.ignore_rules(), &others, began)
    }
}

impl Workspace<'_> {
    /// Derives something from the tree as it is.
    fn derive<T>(
        &self,
        reading: Reading,
        from: impl FnOnce(Graph, Log) -> Result<T, Error>,
    ) -> Result<(Stamp, T), Error> {
        let (began, commit) = (SystemTime::now(), self.source.commit("HEAD").ok());
        self.session.listener.phase("Listing files", 0);
        let tree = self.source.working_tree()?;
        require_source(&self.source, &*tree)?;
        let (graph, log) = self.session.graph_and_commits(&self.source, tree, None, commit.as_deref(), reading)?;
        let spec_config = self.source.root().join(map::FOLDER).join(SPEC_CONFIG);
        let stamp = self.session.stamp(&self.source, &graph, &[spec_config], began).at(commit);
        Ok((stamp, from(graph, log)?))
    }

    /// `kept` if it still holds, else what the cache has under `name` if that does, else what `from` derives.
    fn fresh<T: Serialize + DeserializeOwned>(
        &self,
        kept: &Kept<T>,
        name: &str,
        reading: Reading,
        from: impl FnOnce(Graph, Log) -> Result<T, Error>,
    ) -> Result<Kept<T>, Error> {
        if kept.as_ref().is_some_and(|it| it.0.holds(&self.source)) {
            return Ok(None);
        }
        let key = Digest::of(format!(
            "{:?}",
            (self.source.root(), &self.options, self.session.config.as_deref().map(places::resolved))
        ));
        let file = self.session.cache_dir(&self.source).map(|it| it.join(format!("{key}.{name}")));
        if let Some((stamp, value)) =
            file.as_deref().and_then(stored::load::<(Stamp, T)>).filter(|it| it.0.holds(&self.source))
        {
            return Ok(Some((stamp, Arc::new(value))));
        }
        let (stamp, value) = self.derive(reading, from)?;
        file.iter().for_each(|file| _ = stored::store(file, &(&stamp, &value)));
        Ok(Some((stamp, Arc::new(value))))
    }

    fn flatten(&self, graph: &Graph, log: &Log) -> Result<Index, Error> {
        let config = SpecConfig::parse(&map::spec_config(&self.source.root().join(map::FOLDER))?.unwrap_or_default())?;
        let wired = Wired::of(graph, &*self.session.listener);
        self.session.listener.phase("Indexing", 0);
        Ok(Index::of(wired.with_log(graph, &Modules::draw(graph), log), &config))
    }

    /// The index of the tree as it is now.
    pub fn index(&mut self) -> Result<Arc<Index>, Error> {
        let new = self
            .session
            .run(|| self.fresh(&self.index, "index", Reading::Last(WINDOW), |graph, log| self.flatten(&graph, &log)))?;
        Ok(renew(&mut self.index, new))
    }

    fn pages(&mut self) -> Result<Arc<Pages>, Error> {
        let render = |graph: Graph, log| {
            let tree: Arc<dyn Tree> = graph.project.tree().clone();
            let metadata = full::metadata(&self.source, self.source.state()?, &*tree, &self.options)?;
            let tracer = self.session.tracer(&self.source, &graph, None);
            let analysis = Analysis::of(graph, log, &tracer, &*self.session.listener);
            let report = analysis.report(metadata);
            let briefings = report.briefings().into_iter().map(|(path, page)| (path, terminal::plain(&page))).collect();
            Ok(Pages { overview: terminal::first_screen(&report.first_screen()), briefings })
        };
        let new = self.session.run(|| self.fresh(&self.pages, "pages", Reading::REASONS, render))?;
        Ok(renew(&mut self.pages, new))
    }

    /// The first screen of a CID, as plain text.
    pub fn overview(&mut self) -> Result<String, Error> {
        Ok(self.pages()?.overview.clone())
    }

    /// The findings, with the decisions on them. With `since`, those that this commit does not have.
    pub fn findings(&mut self, since: Option<&str>) -> Result<Found, Error> {
        let is_current = || self.findings.as_ref().is_some_and(|it| it.0.holds(&self.source));
        let new = self.session.run(|| {
            (!is_current())
                .then(|| self.derive(Reading::Last(WINDOW), |graph, log| Ok(self.session.examine(&graph, &log))))
                .transpose()
        })?;
        let examined = renew(&mut self.findings, new.map(|(stamp, it)| (stamp, Arc::new(it))));
        self.session.run(|| self.session.triaged(&self.source, since, None, || Ok(Examined::clone(&examined))))
    }

    pub fn find(&mut self, query: &str, only: Option<FindKind>, most: usize) -> Result<coderec_query::Found, Error> {
        Ok(coderec_query::find(&*self.index()?, query, only, most)?)
    }

    pub(crate) fn target(&mut self, written: &str) -> Result<(Arc<Index>, Target), Error> {
        let (index, inside) = (self.index()?, places::inside(written, self.source.root()));
        let target = Target::of(&index, inside.as_deref().map_or(written, coderec_source::path::shown))?;
        Ok((index, target))
    }

    /// The file or the folder that `target` names, or that it is declared in.
    pub fn within(&mut self, target: &str) -> Result<String, Error> {
        let (index, target) = self.target(target)?;
        Ok(match target {
            Target::Folder(dir) => dir,
            Target::File(file) => index.path(file).to_owned(),
            Target::Symbols(all) => index.path(index.node(all[0]).file).to_owned(),
        })
    }

    pub fn show(&mut self, target: &str) -> Result<Shown, Error> {
        let (index, target) = self.target(target)?;
        let is_module =
            |dir: &str| index.files.iter().any(|it| it.module.as_deref() == Some(coderec_source::path::shown(dir)));
        let pages = matches!(&target, Target::Folder(dir) if is_module(dir)).then(|| self.pages()).transpose()?;
        let read = |file: &str| self.source.file(file).ok().flatten().unwrap_or_default();
        Ok(coderec_query::show(&index, &target, read, |dir| pages.as_ref()?.briefings.get(dir).cloned()))
    }

    pub fn impact(&mut self, target: &str, walk: Walk) -> Result<Impact, Error> {
        let (index, target) = self.target(target)?;
        Ok(Impact::of(&index, &target, walk))
    }

    /// The impact of what differs between the commit `base` and the tree as it is.
    pub fn impact_of_diff(&mut self, base: &str, walk: Walk) -> Result<Impact, Error> {
        let (tree, index) = (self.source.tree_at(base)?, self.index()?);
        let before = self.session.run(|| self.flatten(&self.session.graph(&self.source, tree)?, &Log::default()))?;
        Ok(Impact::of_diff(&index, &before, walk))
    }

    /// The warnings of the codemap.
    pub fn warnings(&mut self) -> Result<coderec_codemap::warnings::Warnings, Error> {
        let index = self.index()?;
        Ok(coderec_codemap::warnings::Warnings {
            stale_build_output: coderec_codemap::warnings::stale_output(&index, &self.source),
            ..index.warnings.clone()
        })
    }
}

/// Puts `new` in the place of `kept`. There is always one of the two.
fn renew<T>(kept: &mut Kept<T>, new: Kept<T>) -> Arc<T> {
    let current = new.or(kept.take()).expect("what does not hold is derived");
    kept.insert(current).1.clone()
}
