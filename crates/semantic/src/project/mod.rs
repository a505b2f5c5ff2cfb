//! The files of a tree, each read, classed and summarised.

mod cache;
mod gaps;
mod inputs;
mod load;
mod role;
mod text;
mod vendored;

use std::collections::{BTreeMap, BTreeSet};
use std::ops::{Index, Range};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use coderec_source::hash::Digest;
use coderec_source::{Language, Listing, Tree, path, redact};
use coderec_syntax::{Dialect, Family, Node, NodeId, Scopes, Span, Summary};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

pub use cache::Cache;
pub use gaps::{Gap, GapKind};
pub use role::FileRole;
pub(crate) use role::is_test_folder;
pub use text::{Quote, Text};
pub use vendored::is_licence;

/// Is told how far a long run has come.
pub trait Progress: Sync {
    /// A phase starts. It has `steps` steps, or zero if they are not counted.
    fn phase(&self, name: &str, steps: usize);
    fn step(&self);
}

/// Ignores all progress.
impl Progress for () {
    fn phase(&self, _: &str, _: usize) {}
    fn step(&self) {}
}

/// A position in the tree's listing, so ids sort as paths do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FileId(u32);

impl FileId {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Debug)]
pub struct File {
    pub path: String,
    /// Only files with a language are read and sized.
    pub language: Option<Language>,
    pub role: FileRole,
    is_sample: bool,
    pub lines: u32,
    /// Present if the file was parsed.
    parsed: Option<(Dialect, Summary)>,
    /// The hash of its bytes, if it was read.
    digest: Option<Digest>,
    /// The bytes of a file of the product, which every later stage reads again.
    kept: Option<Vec<u8>>,
    /// Its tree, if it is the product's and was parsed in this run, until its body is first asked
    /// for.
    lowered: Mutex<Option<coderec_syntax::Tree>>,
    /// The bytes that must be masked, found when they are first asked for.
    secrets: OnceLock<Arc<[Range<usize>]>>,
    public_digest: OnceLock<Digest>,
}

impl File {
    pub fn summary(&self) -> Option<&Summary> {
        self.parsed.as_ref().map(|(_, summary)| summary)
    }

    pub fn family(&self) -> Option<Family> {
        self.parsed.as_ref().map(|(dialect, _)| dialect.family())
    }

    /// Whether its code stands in markup, as that of a template or a single-file component does.
    pub fn is_embedded(&self) -> bool {
        self.parsed
            .as_ref()
            .is_some_and(|(dialect, _)| dialect.file_type().is_embedded)
    }

    /// Whether it is in a programming language, parsed or not.
    pub fn is_source(&self) -> bool {
        self.language.is_some_and(|language| language.is_program)
    }

    /// Whether it is source that people wrote for the product itself.
    pub fn is_product(&self) -> bool {
        self.is_source() && self.role == FileRole::Product
    }

    /// Whether it is an example, a build step or a maintenance script. A sample keeps its role,
    /// since an example has its own product, tests and migrations.
    pub fn is_sample(&self) -> bool {
        self.is_sample
    }

    /// Whether it is the product's own source, and no sample.
    pub fn is_core(&self) -> bool {
        self.is_product() && !self.is_sample
    }
}

/// A parsed file's text, neutral tree and scopes.
pub struct Body {
    text: String,
    tree: coderec_syntax::Tree,
    pub scopes: Scopes,
}

impl Body {
    pub fn root(&self) -> Node<'_> {
        self.tree.root(&self.text)
    }

    /// The whole text, with its secrets.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// Every comment, in order.
    pub fn comments(&self) -> &[Span] {
        &self.tree.comments
    }

    pub fn node(&self, id: NodeId) -> Node<'_> {
        self.tree.node(&self.text, id)
    }
}

pub struct Project {
    tree: Arc<dyn Tree>,
    cache: Option<Cache>,
    files: Vec<File>,
    ids: FxHashMap<String, FileId>,
    gaps: Mutex<BTreeSet<Gap>>,
    /// Files with no language that the analysis rests on all the same.
    inputs: Mutex<BTreeSet<FileId>>,
    /// The hash of a config file that is given from outside the tree.
    pub config_digest: Option<Digest>,
    /// The hash of what was drawn from a search of every file and from the log, which no list of
    /// files would pin.
    pub search_digest: Option<Digest>,
}

impl Index<FileId> for Project {
    type Output = File;

    fn index(&self, id: FileId) -> &File {
        &self.files[id.index()]
    }
}

impl Project {
    pub(crate) fn load(tree: Arc<dyn Tree>, cache: Option<Cache>, progress: &dyn Progress) -> Self {
        let paths = tree.listing().files();
        progress.phase("Reading files", paths.len());
        let vendored = vendored::Vendored::find(&*tree);
        let (files, gaps): (Vec<File>, Vec<Vec<Gap>>) = paths
            .par_iter()
            .map(|path| load::file(&*tree, cache.as_ref(), path, &vendored))
            .inspect(|_| progress.step())
            .unzip();
        let ids = paths.iter().cloned().zip((0..).map(FileId)).collect();
        Self {
            tree,
            cache,
            files,
            ids,
            gaps: Mutex::new(gaps.into_iter().flatten().collect()),
            inputs: Mutex::default(),
            config_digest: None,
            search_digest: None,
        }
    }

    pub fn tree(&self) -> &Arc<dyn Tree> {
        &self.tree
    }

    /// The folder of the cache, if one is used.
    pub fn cache_dir(&self) -> Option<&std::path::Path> {
        self.cache.as_ref().map(Cache::dir)
    }

    pub fn listing(&self) -> &Listing {
        self.tree.listing()
    }

    pub fn id(&self, path: &str) -> Option<FileId> {
        self.ids.get(path).copied()
    }

    /// Whether the file at `path` is a sample, or would be one if the tree had it.
    pub fn is_sample(&self, path: &str) -> bool {
        match self.id(path) {
            Some(id) => self[id].is_sample,
            None => role::is_sample_or_script(path),
        }
    }

    /// The file `name` in `dir`.
    pub fn id_in(&self, dir: &str, name: &str) -> Option<FileId> {
        self.id(&path::child(dir, name))
    }

    pub fn files(&self) -> impl Iterator<Item = (FileId, &File)> + Clone {
        (0..).map(FileId).zip(&self.files)
    }

    pub fn par_files(&self) -> impl IndexedParallelIterator<Item = (FileId, &File)> {
        self.files
            .par_iter()
            .enumerate()
            .map(|(index, file)| (FileId(index as u32), file))
    }

    /// The files at any depth below `dir`.
    pub fn files_under(&self, dir: &str) -> impl Iterator<Item = (FileId, &File)> + Clone {
        let paths = self.listing().files_under(dir);
        let first = paths
            .first()
            .and_then(|path| self.id(path))
            .unwrap_or(FileId(0));
        (first.0..)
            .map(FileId)
            .zip(&self.files[first.index()..][..paths.len()])
    }

    /// The parsed files of one family.
    pub fn summaries(&self, family: Family) -> impl Iterator<Item = (FileId, &Summary)> {
        self.files()
            .filter(move |(_, file)| file.family() == Some(family))
            .filter_map(|(id, file)| Some((id, file.summary()?)))
    }

    pub(crate) fn mark_tests(&mut self, files: impl Iterator<Item = FileId>) {
        for id in files {
            self.files[id.index()].role = FileRole::Test;
        }
    }

    /// The bytes of any file, with its secrets.
    pub fn read(&self, id: FileId) -> Option<Vec<u8>> {
        self[id]
            .kept
            .clone()
            .or_else(|| self.tree.read(&self[id].path).ok())
    }

    /// The same as text, unless it is binary.
    pub fn read_text(&self, id: FileId) -> Option<String> {
        coderec_source::text::decode(self.read(id)?)
    }

    /// The hash of `bytes`, unless they are no longer those that were summarised.
    fn verified_digest(&self, id: FileId, bytes: &[u8]) -> Option<Digest> {
        let File { digest, kept, .. } = &self[id];
        if kept.as_deref() == Some(bytes) {
            return *digest;
        }
        let actual = Digest::of(bytes);
        digest.is_none_or(|known| known == actual).then_some(actual)
    }

    /// Loads the neutral tree of a parsed file.
    pub fn body(&self, id: FileId) -> Option<Body> {
        let dialect = self[id].parsed.as_ref()?.0;
        let digest = self[id].digest?;
        let bytes = self.read(id)?;
        self.verified_digest(id, &bytes)?;
        let text = coderec_source::text::decode(bytes)?;
        let lowered = lock(&self[id].lowered).take();
        let cached = lowered.or_else(|| self.cache.as_ref()?.tree(digest, dialect));
        let tree = cached.or_else(|| coderec_syntax::lower(&text, dialect).ok())?;
        let scopes = Scopes::of(tree.root(&text), dialect.family());
        Some(Body { text, tree, scopes })
    }

    /// Loads a file in order to quote from it.
    pub fn text(&self, id: FileId) -> Option<Text> {
        self.record_dependency(id);
        self.text_of(id, self.read(id)?)
    }

    /// The same from bytes that were just read. It settles the file's public digest too.
    pub fn text_of(&self, id: FileId, bytes: Vec<u8>) -> Option<Text> {
        self.record_dependency(id);
        let digest = self.verified_digest(id, &bytes)?;
        let Some(text) = coderec_source::text::decode(bytes) else {
            self[id].public_digest.get_or_init(|| digest);
            return None;
        };
        let secrets = self.secrets(id, &text);
        self[id].public_digest.get_or_init(|| {
            if secrets.is_empty() {
                digest
            } else {
                Digest::of(redact::excerpt(&text, &secrets, 0..text.len()))
            }
        });
        Some(Text::new(self[id].path.clone(), text, secrets))
    }

    /// Where the secrets are in `text`, which is that of the file.
    pub fn secrets(&self, id: FileId, text: &str) -> Arc<[Range<usize>]> {
        self[id]
            .secrets
            .get_or_init(|| redact::find_in(&self[id].path, text).into())
            .clone()
    }

    /// The hash of a file's bytes or, if it holds a secret, of its redacted text.
    pub fn public_digest(&self, id: FileId) -> Digest {
        let file = &self[id];
        let is_known_clean =
            file.digest.is_some() && file.secrets.get().is_some_and(|secrets| secrets.is_empty());
        if file.public_digest.get().is_none() && !is_known_clean {
            self.text(id);
        }
        file.public_digest
            .get()
            .copied()
            .or(file.digest)
            .unwrap_or_default()
    }

    /// Records that the analysis rests on a file that is not source.
    pub fn record_dependency(&self, id: FileId) {
        if self[id].language.is_none() {
            lock(&self.inputs).insert(id);
        }
    }

    /// The files that the analysis so far rests on, with their public digests: all that have a
    /// language, and each that it read or named.
    pub fn foundations(&self) -> BTreeMap<&str, Digest> {
        let inputs = lock(&self.inputs).clone();
        let files = self
            .par_files()
            .filter(|(id, file)| file.language.is_some() || inputs.contains(id));
        files
            .map(|(id, file)| (file.path.as_str(), self.public_digest(id)))
            .chain(self.config_digest.map(|digest| ("--config", digest)))
            .chain(self.search_digest.map(|digest| ("--search", digest)))
            .collect()
    }
}

/// Takes a lock even if a rule panicked while it held it, since no update is left half done.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
