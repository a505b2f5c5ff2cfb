//! `coderec map`: builds or refreshes the codemap, the one thing that is ever written under the
//! root.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use coderec_facts::snapshot::{Detail, SPEC_CONFIG, Snapshot, SpecConfig};
use coderec_report::Kept;
use coderec_report::codemap::store::{self, Changes, Run};
use coderec_report::codemap::{Codemap, Counts};
use coderec_rules::warnings::{self, Level};
use coderec_semantic::{Gap, Modules};
use coderec_source::hash::Digest;
use coderec_source::{Source, Stamp, text};
use schemars::JsonSchema;
use serde::Serialize;

use crate::analysis::Wired;
use crate::session::{Reading, require_source};
use crate::unchanged::Memo;
use crate::{Error, Session, SourceOptions, full, inferred, places, stores};

pub(crate) const FOLDER: &str = ".codemap";

/// A file that none of this many commits changes has no last commit.
pub(crate) const COMMITS: usize = 50_000;

#[derive(Clone, Debug, Default)]
pub struct MapOptions {
    pub source: SourceOptions,
    /// With `None`, `.codemap` at the root.
    pub out: Option<PathBuf>,
    /// Disregard the earlier map.
    pub full: bool,
    pub without_calls: bool,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Mapped {
    /// The folder of the codemap.
    pub out: PathBuf,
    pub files: usize,
    #[serde(flatten)]
    pub changes: Changes,
    pub stages_run: &'static [&'static str],
    pub warnings: Counts,
    /// The concern and the suggested action of each high warning.
    pub high: Vec<[String; 2]>,
    pub notes: Vec<String>,
    pub gaps: Vec<Gap>,
    #[serde(skip)]
    pub(crate) stamp: Stamp,
}

/// Binds a root that is a project, and not everything that a user or a machine has.
pub(crate) fn bind(root: &Path, options: &SourceOptions) -> Result<Source, Error> {
    let real = places::resolved(root);
    if real.parent().is_none()
        || dirs::home_dir().is_some_and(|home| places::resolved(&home).starts_with(&real))
    {
        return Err(Error::WideRoot(real));
    }
    Ok(Source::bind(root, options.clone())?)
}

/// The text of the `spec-config.yml` in `dir`, if there is one. A link is not followed.
pub(crate) fn spec_config(dir: &Path) -> Result<Option<String>, Error> {
    let file = dir.join(SPEC_CONFIG);
    let Ok(found) = file.symlink_metadata() else {
        return Ok(None);
    };
    let bytes = if found.is_file() && !dir.is_symlink() {
        fs::read(&file)
    } else {
        Err(std::io::Error::other("it is a link, or no file"))
    };
    let text = bytes.and_then(|bytes| Ok(text::decode_exactly(&bytes)?));
    text.map(Some)
        .map_err(|cause| Error::NoSpecConfig { file, cause })
}

impl Session {
    pub fn map(&self, root: &Path, options: &MapOptions) -> Result<Mapped, Error> {
        self.run(|| self.write_map(root, options))
    }

    /// Whether the source is as it was when `mapped` was made.
    pub fn is_mapped(
        &self,
        root: &Path,
        options: &MapOptions,
        mapped: &Mapped,
    ) -> Result<bool, Error> {
        self.run(|| Ok(mapped.stamp.holds(&bind(root, &options.source)?)))
    }

    fn write_map(&self, root: &Path, options: &MapOptions) -> Result<Mapped, Error> {
        self.listener.phase("Listing files", 0);
        let began = SystemTime::now();
        let source = bind(root, &options.source)?;
        let own = source.root().join(FOLDER);
        let out = match options.out.as_deref().map(places::resolved) {
            Some(given) if given != own => places::outside(&given, source.root())?,
            _ if own.is_symlink() => return Err(Error::LinkedMap(own)),
            _ => own.clone(),
        };
        stores::require_own(&out, &source)?;
        let memo = Memo::of(self, &source, &out, options);
        if let Some(mapped) = memo.as_ref().and_then(Memo::recall) {
            return Ok(mapped);
        }
        let written = match spec_config(&out)? {
            Some(text) => Some(text),
            None => spec_config(&own)?,
        };
        let config = SpecConfig::parse(written.as_deref().unwrap_or_default())?;
        let commit = source.commit("HEAD").ok();
        let tree = source.working_tree()?;
        require_source(&source, &*tree)?;
        let (graph, log) = self.graph_and_commits(
            &source,
            tree,
            None,
            commit.as_deref(),
            Reading::Bare(COMMITS),
        )?;
        let stamp = self
            .stamp(
                &source,
                &graph,
                &[out.join(SPEC_CONFIG), own.join(SPEC_CONFIG)],
                began,
            )
            .at(commit.clone());
        let wired = Wired::of(&graph, &*self.listener);
        let modules = Modules::draw(&graph);
        self.listener.phase("Indexing", 0);
        let facts = wired.facts(&graph, &modules, &log);
        let snapshot = Snapshot::of(facts, &config, Detail::Calls);
        let mut warnings = warnings::detect(&snapshot, &facts);
        warnings.stale_build_output = warnings::stale_output(&snapshot, &source);
        self.listener.phase("Writing the codemap", 0);
        let mut map = Codemap::of(&snapshot, &warnings, &facts, !options.without_calls);
        self.consult(|models| {
            inferred::describe_files(models, &graph.project, &mut map.structure)
        })?;
        let spec_config_hash = written.map(|text| format!("sha256:{}", Digest::of(text)));
        let kept = store::keep_foreign_files(&out)?
            .into_iter()
            .map(|[file, copy]| Kept::Edited { file, copy });
        self.warn_of_kept(kept.collect());
        let changes = store::write(
            &out,
            &map,
            &Run {
                now: &full::now()?,
                commit: commit.as_deref(),
                spec_config_hash,
                is_full: options.full,
            },
        )?;
        let high = warnings
            .all()
            .into_iter()
            .filter(|(level, ..)| *level == Level::High)
            .map(|(_, concern, action)| [concern.to_owned(), action.to_owned()])
            .collect();
        let outputs = warnings::output_folders(&snapshot);
        let mapped = Mapped {
            out: out.clone(),
            files: snapshot.files.len(),
            changes,
            stages_run: map.stages,
            warnings: map.warnings.summary,
            high,
            notes: snapshot.notes,
            gaps: graph.project.gaps(),
            stamp,
        };
        if let Some(memo) = memo {
            memo.keep(&mapped, outputs);
        }
        Ok(mapped)
    }
}
