//! Every word of every file, so that a rule can ask whether a name is written anywhere else.
//!
//! It covers what the graph cannot: templates, scripts, dotfiles, config and languages with no
//! parser.

mod regions;
mod scan;

use std::hash::BuildHasher;

use coderec_semantic::{File, FileId, FileRole, run_of};
use coderec_source::path;
use rayon::prelude::*;
use rustc_hash::{FxBuildHasher, FxHashSet};

use crate::Facts;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Place {
    Code,
    /// A string, a template or a config file.
    Text,
    /// The specifier of an import.
    Import,
    Comment,
    Doc,
}

impl Place {
    /// Whether a program may act on what stands there.
    pub fn is_active(self) -> bool {
        self < Self::Comment
    }
}

/// A word in one kind of place in one file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Mention {
    word: u64,
    pub file: FileId,
    pub place: Place,
    /// The first line that has it.
    pub line: u32,
    pub count: u32,
}

/// Text that is kept whole: a path, or a part of a name.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Phrase {
    key: u64,
    pub file: FileId,
    pub line: u32,
    pub place: Place,
    pub text: Box<str>,
}

#[derive(Default)]
pub struct Words {
    /// How many files of code or markup were read.
    pub files: usize,
    mentions: Vec<Mention>,
    /// Sorted by the stem of their last name.
    paths: Vec<Phrase>,
    /// Strings with which a name that is assembled at run time may start, sorted by their text.
    starts: Vec<Phrase>,
    /// The same for its end.
    ends: Vec<Phrase>,
}

/// The only words that a reader will ask for. To leave the others out saves most of the index.
#[derive(Default)]
pub(crate) struct Vocabulary {
    keys: FxHashSet<u64>,
    /// Whether any of them counts in code, and not only in strings.
    counts_in_code: bool,
}

impl Vocabulary {
    pub fn add(&mut self, word: &str, counts_in_code: bool) {
        self.keys.insert(key(word));
        self.counts_in_code |= counts_in_code;
    }
}

/// What a scan records.
struct Scope<'s> {
    /// The names of source files and their folders, in which a path must end.
    path_names: FxHashSet<&'s str>,
    /// With a vocabulary, comments and documents are skipped too.
    vocabulary: Option<&'s Vocabulary>,
}

fn key(word: &str) -> u64 {
    FxBuildHasher.hash_one(word)
}

/// A file's name up to its first dot.
pub fn base(file: &str) -> &str {
    path::name(file)
        .split('.')
        .find(|part| !part.is_empty())
        .unwrap_or_default()
}

/// Whether a file is a document for people, by its path.
pub fn is_doc(file: &str) -> bool {
    const EXTENSIONS: [&str; 8] = ["md", "mdx", "markdown", "rst", "adoc", "1", "5", "8"];
    const NAMES: [&str; 6] = [
        "README",
        "CHANGELOG",
        "ChangeLog",
        "NEWS",
        "CHANGES",
        "LICENSE",
    ];
    let name = path::name(file);
    let extension = path::extension(file);
    if extension == "txt" {
        let is_read_by_tool = name.contains("requirements")
            || name == "CMakeLists.txt"
            || file.contains("templates/");
        return !is_read_by_tool;
    }
    EXTENSIONS.contains(&extension) || NAMES.contains(&name)
}

/// Whether the words of a file could say anything about the code. Lock files and lists of what to
/// skip name much that nothing uses.
pub fn is_telling(file: &File) -> bool {
    const DATA_EXTENSIONS: [&str; 16] = [
        "lock", "lockb", "sum", "map", "snap", "zip", "gz", "jar", "wasm", "po", "pot", "mo",
        "csv", "tsv", "patch", "log",
    ];
    const LIST_MARKS: [&str; 7] = [
        "-lock.",
        ".lock.",
        "shrinkwrap",
        "baseline",
        "CODEOWNERS",
        "_todo.",
        "coderec.toml",
    ];
    let name = path::name(&file.path);
    let is_list = LIST_MARKS.iter().any(|mark| name.contains(mark))
        || (name.starts_with('.') && name.ends_with("ignore"));
    let is_fixture = file.role == FileRole::Test
        && file.language.is_none()
        && !name.contains("config")
        && name != "package.json";
    !DATA_EXTENSIONS.contains(&path::extension(name))
        && !path::is_media(name)
        && !is_list
        && !is_fixture
        && file.role != FileRole::Minified
}

impl Words {
    pub fn of(facts: &Facts) -> Self {
        Self::of_tree(facts, None)
    }

    /// All paths and parts of names, but only the words of `vocabulary`, and nothing from comments
    /// and documents.
    pub(crate) fn limited_to(facts: &Facts, vocabulary: &Vocabulary) -> Self {
        Self::of_tree(facts, Some(vocabulary))
    }

    /// The words of a few files, without their paths.
    pub(crate) fn of_files(facts: &Facts, files: &[FileId]) -> Self {
        let scope = Scope {
            path_names: FxHashSet::default(),
            vocabulary: None,
        };
        Self::scan(facts, files, &scope)
    }

    fn of_tree(facts: &Facts, vocabulary: Option<&Vocabulary>) -> Self {
        let mut files = Vec::new();
        let mut path_names = FxHashSet::default();
        for (id, file) in facts.project().files() {
            if file.is_source() {
                path_names.extend(path::ancestors(&file.path).map(base));
            }
            if is_telling(file) {
                files.push(id);
            }
        }
        Self::scan(
            facts,
            &files,
            &Scope {
                path_names,
                vocabulary,
            },
        )
    }

    fn scan(facts: &Facts, files: &[FileId], scope: &Scope) -> Self {
        let parts: Vec<Self> = files
            .par_iter()
            .filter_map(|file| scan::file(facts, *file, scope))
            .collect();
        let mut all = Self::default();
        all.mentions
            .reserve_exact(parts.iter().map(|part| part.mentions.len()).sum());
        for part in parts {
            all.files += part.files;
            all.mentions.extend(part.mentions);
            all.paths.extend(part.paths);
            all.starts.extend(part.starts);
            all.ends.extend(part.ends);
        }
        // One integer compares faster than the three fields that it packs.
        all.mentions.par_sort_unstable_by_key(|mention| {
            u128::from(mention.word) << 64
                | (mention.file.index() as u128) << 8
                | mention.place as u128
        });
        for phrases in [&mut all.paths, &mut all.starts, &mut all.ends] {
            phrases.par_sort_unstable();
        }
        all
    }

    /// Where `word` stands: an identifier, or a run of them with `.`, `/`, `-` or `@` between.
    pub fn all(&self, word: &str) -> &[Mention] {
        run_of(&self.mentions, key(word), |mention| mention.word)
    }

    /// The same without comments and documents.
    pub fn active(&self, word: &str) -> impl Iterator<Item = &Mention> + Clone + use<'_> {
        self.all(word)
            .iter()
            .filter(|mention| mention.place.is_active())
    }

    pub fn in_file(&self, word: &str, file: FileId) -> impl Iterator<Item = &Mention> + use<'_> {
        run_of(self.all(word), file, |mention| mention.file)
            .iter()
            .filter(|mention| mention.place.is_active())
    }

    pub fn has(&self, word: &str, file: FileId) -> bool {
        self.in_file(word, file).next().is_some()
    }

    /// The paths and dotted names that may end in the file or folder `name`, which has no dot in
    /// it.
    pub fn paths_to(&self, name: &str) -> &[Phrase] {
        run_of(&self.paths, key(name), |phrase| phrase.key)
    }

    /// The strings that `name` starts with, and to which a program may add the rest.
    pub fn starts_of(&self, name: &str) -> impl Iterator<Item = &Phrase> {
        let cuts = name
            .char_indices()
            .skip(2)
            .filter(|(at, c)| c.is_uppercase() || name[..*at].ends_with(['_', '.', '-', '/']));
        cuts.flat_map(|(at, _)| run_of(&self.starts, key(&name[..at]), |phrase| phrase.key))
    }

    /// The same for its end.
    pub fn ends_of(&self, name: &str) -> impl Iterator<Item = &Phrase> {
        let cuts = name
            .char_indices()
            .skip(1)
            .filter(|(_, c)| c.is_uppercase() || "_.-".contains(*c));
        cuts.flat_map(|(at, _)| run_of(&self.ends, key(&name[at..]), |phrase| phrase.key))
    }
}
