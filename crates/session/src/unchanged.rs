//! What the last `map` said, kept in the cache so that the next can say it again while nothing
//! changes.

use std::path::{Path, PathBuf};

use coderec_report::codemap::store::{self, Changes};
use coderec_report::codemap::{Counts, stages};
use coderec_rules::warnings::built_files;
use coderec_semantic::Gap;
use coderec_source::hash::Digest;
use coderec_source::{Source, Stamp, stored};
use serde::{Deserialize, Serialize};

use crate::map::{MapOptions, Mapped};
use crate::{Session, places};

/// The summary of a run, and what it rests on.
#[derive(Serialize, Deserialize)]
struct LastRun {
    stamp: Stamp,
    /// The folders in which a build may leave files. Git ignores them, so the stamp does not cover
    /// them.
    output_folders: Vec<String>,
    /// A digest of the state of what is in those folders, and of the map's own files.
    outputs_digest: String,
    files: usize,
    warnings: Counts,
    high: Vec<[String; 2]>,
    notes: Vec<String>,
    gaps: Vec<Gap>,
}

pub(crate) struct Memo<'m> {
    file: PathBuf,
    source: &'m Source,
    out: &'m Path,
    options: &'m MapOptions,
}

impl<'m> Memo<'m> {
    /// There is none without a cache, or with a model, whose answers may be new.
    pub fn of(
        session: &Session,
        source: &'m Source,
        out: &'m Path,
        options: &'m MapOptions,
    ) -> Option<Self> {
        if !session.models.names().is_empty() {
            return None;
        }
        let config = session.config.as_deref().map(places::resolved);
        let inputs = (
            source.root(),
            out,
            config,
            &options.source,
            options.without_calls,
        );
        let key = Digest::of(format!("{inputs:?}"));
        let dir = session.cache_dir(source)?;
        Some(Self {
            file: dir.join(format!("{key}.map")),
            source,
            out,
            options,
        })
    }

    fn outputs_digest(&self, output_folders: &[String]) -> String {
        let built: Vec<_> = output_folders
            .iter()
            .map(|dir| built_files(self.source, dir))
            .collect();
        let own = store::NAMES.map(|name| Stamp::of_file(&self.out.join(name)));
        Digest::of(format!("{:?}", (built, own))).to_string()
    }

    /// The last run's summary, if nothing has changed since.
    pub fn recall(&self) -> Option<Mapped> {
        if self.options.full {
            return None;
        }
        let last: LastRun = stored::load(&self.file)?;
        if last.outputs_digest != self.outputs_digest(&last.output_folders)
            || !last.stamp.holds(self.source)
        {
            return None;
        }
        Some(Mapped {
            out: self.out.to_owned(),
            files: last.files,
            changes: Changes::default(),
            stages_run: stages(!self.options.without_calls),
            warnings: last.warnings,
            high: last.high,
            notes: last.notes,
            gaps: last.gaps,
            stamp: last.stamp,
        })
    }

    pub fn keep(&self, mapped: &Mapped, output_folders: Vec<String>) {
        let last = LastRun {
            stamp: mapped.stamp.clone(),
            outputs_digest: self.outputs_digest(&output_folders),
            output_folders,
            files: mapped.files,
            warnings: mapped.warnings,
            high: mapped.high.clone(),
            notes: mapped.notes.clone(),
            gaps: mapped.gaps.clone(),
        };
        stored::store(&self.file, &last);
    }
}
