//! Every word of every file, so that a rule can ask whether a name is written anywhere else.
//!
//! It covers what the graph cannot: templates, scripts, dotfiles, config and languages with no
//! parser.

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
    /// The first.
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
    /// By the stem of their last name.
    paths: Vec<Phrase>,
    /// Strings with which a name may be assembled at run time, by their text.
    starts: Vec<Phrase>,
    ends: Vec<Phrase>,
}

fn key(word: &str) -> u64 {
    FxBuildHasher.hash_one(word)
}

/// A file's name up to its first dot.
pub fn base(file: &str) -> &str {
    path::name(file)
        .split('.')
        .find(|it| !it.is_empty())
        .unwrap_or_default()
}

pub fn is_doc(file: &str) -> bool {
    let extension = path::extension(file);
    let is_list = path::name(file).contains("requirements") || path::name(file) == "CMakeLists.txt";
    ["md", "mdx", "markdown", "rst", "adoc", "1", "5", "8"].contains(&extension)
        || (extension == "txt" && !is_list && !file.contains("templates/"))
        || [
            "README",
            "CHANGELOG",
            "ChangeLog",
            "NEWS",
            "CHANGES",
            "LICENSE",
        ]
        .contains(&path::name(file))
}

/// Whether the words of a file could say anything about the code. Lock files and lists of what to
/// skip name much that nothing uses.
pub fn is_telling(file: &File) -> bool {
    const DATA: [&str; 16] = [
        "lock", "lockb", "sum", "map", "snap", "zip", "gz", "jar", "wasm", "po", "pot", "mo",
        "csv", "tsv", "patch", "log",
    ];
    let name = path::name(&file.path);
    let is_list = [
        "-lock.",
        ".lock.",
        "shrinkwrap",
        "baseline",
        "CODEOWNERS",
        "_todo.",
        "coderec.toml",
    ]
    .iter()
    .any(|it| name.contains(it))
        || (name.starts_with('.') && name.ends_with("ignore"));
    let is_fixture = file.role == FileRole::Test
        && file.language.is_none()
        && !name.contains("config")
        && name != "package.json";
    !DATA.contains(&path::extension(name))
        && !path::is_media(name)
        && !is_list
        && !is_fixture
        && file.role != FileRole::Minified
}

impl Words {
    pub fn of(facts: &Facts) -> Self {
        Self::up_to(facts, Place::Doc)
    }

    /// Without comments and documents, for a reader that passes over them anyway.
    pub fn of_active(facts: &Facts) -> Self {
        Self::up_to(facts, Place::Import)
    }

    fn up_to(facts: &Facts, last: Place) -> Self {
        let project = facts.project();
        let sources = project.files().filter(|(_, file)| file.is_source());
        let names: FxHashSet<&str> = sources
            .flat_map(|(_, file)| path::ancestors(&file.path).map(base))
            .collect();
        let files = project.par_files().filter(|(_, file)| is_telling(file));
        let each: Vec<Self> = files
            .filter_map(|(id, _)| scan::file(facts, id, &names, last))
            .collect();
        let mut all = Self::default();
        all.mentions
            .reserve_exact(each.iter().map(|it| it.mentions.len()).sum());
        for next in each {
            all.files += next.files;
            all.mentions.extend(next.mentions);
            all.paths.extend(next.paths);
            all.starts.extend(next.starts);
            all.ends.extend(next.ends);
        }
        all.mentions.par_sort_unstable_by_key(|it| {
            u128::from(it.word) << 64 | (it.file.index() as u128) << 8 | it.place as u128
        });
        for it in [&mut all.paths, &mut all.starts, &mut all.ends] {
            it.par_sort_unstable();
        }
        all
    }

    /// Where `word` stands: an identifier, or a run of them with `.`, `/`, `-` or `@` between.
    pub fn all(&self, word: &str) -> &[Mention] {
        run_of(&self.mentions, key(word), |it| it.word)
    }

    /// The same without comments and documents.
    pub fn active(&self, word: &str) -> impl Iterator<Item = &Mention> + Clone + use<'_> {
        self.all(word).iter().filter(|it| it.place.is_active())
    }

    pub fn in_file(&self, word: &str, file: FileId) -> impl Iterator<Item = &Mention> + use<'_> {
        run_of(self.all(word), file, |it| it.file)
            .iter()
            .filter(|it| it.place.is_active())
    }

    pub fn has(&self, word: &str, file: FileId) -> bool {
        self.in_file(word, file).next().is_some()
    }

    /// The paths and dotted names that may end in the file or folder `name`, which has no dot in
    /// it.
    pub fn paths_to(&self, name: &str) -> &[Phrase] {
        run_of(&self.paths, key(name), |it| it.key)
    }

    /// The strings that `name` starts with, and to which a program may add the rest.
    pub fn starts_of(&self, name: &str) -> impl Iterator<Item = &Phrase> {
        let cuts = name
            .char_indices()
            .skip(2)
            .filter(|(at, c)| c.is_uppercase() || name[..*at].ends_with(['_', '.', '-', '/']));
        cuts.flat_map(|(at, _)| run_of(&self.starts, key(&name[..at]), |it| it.key))
    }

    /// The same for its end.
    pub fn ends_of(&self, name: &str) -> impl Iterator<Item = &Phrase> {
        let cuts = name
            .char_indices()
            .skip(1)
            .filter(|(_, c)| c.is_uppercase() || "_.-".contains(*c));
        cuts.flat_map(|(at, _)| run_of(&self.ends, key(&name[at..]), |it| it.key))
    }
}
