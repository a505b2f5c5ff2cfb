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

#[derive(Serialize, Deserialize)]
struct Kept {
    stamp: Stamp,
    /// The folders in which a build may leave files. Git ignores them, so the stamp does not cover
    /// them.
    outputs: Vec<String>,
    /// Of what is in those, and of the map's own files.
    others: String,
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
        let config = session.config.as_deref().map(places::resolved);
        let key = Digest::of(format!(
            "{:?}",
            (
                source.root(),
                out,
                config,
                &options.source,
                options.without_calls
            )
        ));
        let dir = session
            .cache_dir(source)
            .filter(|_| session.models.names().is_empty())?;
        Some(Self {
            file: dir.join(format!("{key}.map")),
            source,
            out,
            options,
        })
    }

    fn others(&self, outputs: &[String]) -> String {
        let built: Vec<_> = outputs
            .iter()
            .map(|dir| built_files(self.source, dir))
            .collect();
        let own = store::NAMES.map(|name| Stamp::of_file(&self.out.join(name)));
        Digest::of(format!("{:?}", (built, own))).to_string()
    }

    pub fn recall(&self) -> Option<Mapped> {
        let kept = stored::load::<Kept>(&self.file).filter(|_| !self.options.full);
        let Kept {
            stamp,
            files,
            warnings,
            high,
            notes,
            gaps,
            ..
        } =
            kept.filter(|it| it.others == self.others(&it.outputs) && it.stamp.holds(self.source))?;
        let out = self.out.to_owned();
        let stages_run = stages(!self.options.without_calls);
        Some(Mapped {
            out,
            files,
            changes: Changes::default(),
            stages_run,
            warnings,
            high,
            notes,
            gaps,
            stamp,
        })
    }

    pub fn keep(&self, mapped: &Mapped, outputs: Vec<String>) {
        let Mapped {
            stamp,
            files,
            warnings,
            high,
            notes,
            gaps,
            ..
        } = mapped;
        let stamp = stamp.clone();
        let high = high.clone();
        let notes = notes.clone();
        let gaps = gaps.clone();
        let others = self.others(&outputs);
        stored::store(
            &self.file,
            &Kept {
                stamp,
                outputs,
                others,
                files: *files,
                warnings: *warnings,
                high,
                notes,
                gaps,
            },
        );
    }
}
