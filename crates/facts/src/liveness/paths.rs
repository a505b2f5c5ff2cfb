//! Uses of a file by its path: in a script, a config file, a string or an unresolved import.

use coderec_semantic::{FileId, run_of};
use coderec_source::{Language, path};
use coderec_syntax::LANGUAGES;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::language_of;
use super::lookups::Lookups;
use crate::Facts;
use crate::words::{Phrase, Place, Words, base};

/// The path of a built file has one of these where that of its source has another.
const OUTPUT_FOLDERS: [&str; 8] = ["dist", "build", "out", "lib", "src", "esm", "cjs", "js"];
/// Tools list these to build or lint a whole project, and not to load its files.
const SOURCE_ROOTS: [&str; 3] = ["src", "app", "lib"];
/// A listing of a folder is taken to reach files this many levels below it.
const LISTING_DEPTH: usize = 3;

/// A file that names another by its path, or lists its folder.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct PathUse {
    pub from: FileId,
    pub to: FileId,
    pub is_import: bool,
}

/// For each folder, the strings with which a program may list it.
type Listings<'w> = FxHashMap<&'w str, Vec<&'w Phrase>>;

/// The uses of the product's files that no edge of the graph shows.
pub(super) fn uses(facts: &Facts, words: &Words, lookups: &Lookups) -> Vec<PathUse> {
    let listings = listings(facts, words, lookups);
    facts
        .project()
        .par_files()
        .filter(|(_, file)| file.is_product())
        .flat_map_iter(|(id, _)| uses_of(facts, words, &listings, id))
        .collect()
}

fn uses_of(facts: &Facts, words: &Words, listings: &Listings, file: FileId) -> Vec<PathUse> {
    let target = facts.path(file);
    let own_names = path_names(target);
    let mut phrases: Vec<&Phrase> = words.paths_to(base(target)).iter().collect();
    if is_folder_module(target) {
        phrases.extend(words.paths_to(base(path::parent(target))));
    }
    phrases.retain(|phrase| may_name(facts, phrase, file, &own_names));
    for folder in path::ancestors(target).skip(1).take(LISTING_DEPTH) {
        phrases.extend(listings.get(folder).into_iter().flatten());
    }
    let mut uses: Vec<PathUse> = phrases
        .into_iter()
        .filter(|phrase| {
            phrase.file != file && phrase.place.is_active() && !is_explained(facts, phrase, file)
        })
        .map(|phrase| PathUse {
            from: phrase.file,
            to: file,
            is_import: phrase.place == Place::Import,
        })
        .collect();
    uses.sort_unstable();
    uses.dedup();
    uses
}

/// Whether a path to a folder loads this file at run time, as it does an `index.js`.
fn is_folder_module(file: &str) -> bool {
    let stem = base(file);
    LANGUAGES
        .iter()
        .any(|language| language.is_dynamic && language.folder_module == Some(stem))
}

/// Whether the graph has what `phrase` leads to already, or it leads elsewhere than to `file`.
fn is_explained(facts: &Facts, phrase: &Phrase, file: FileId) -> bool {
    let is_resolved =
        facts.graph.imports.from(phrase.file).iter().any(|edge| {
            edge.line == phrase.line || (edge.to == file && phrase.place == Place::Import)
        });
    let links = run_of(&facts.wiring.links, phrase.file, |link| link.from);
    if is_resolved || links.iter().any(|link| link.to == file) {
        return true;
    }
    let is_relative_import =
        matches!(phrase.place, Place::Import | Place::Code) && phrase.text.starts_with('.');
    is_relative_import
        && path::join(path::parent(facts.path(phrase.file)), &phrase.text)
            .is_some_and(|joined| !facts.path(file).starts_with(&path_names(&joined).join("/")))
}

/// The names of a written path that say where it leads, the last without its extension.
fn path_names(written: &str) -> Vec<&str> {
    let mut names: Vec<&str> = written
        .split('/')
        .filter(|name| !["", ".", "..", "@"].contains(name))
        .collect();
    if let Some(last) = names.last_mut()
        && Language::of(last).is_some()
    {
        *last = path::stem(last);
    }
    names
}

/// Whether `phrase` may be the path, the dotted name or the built output of `file`, whose path has
/// the names `own`.
fn may_name(facts: &Facts, phrase: &Phrase, file: FileId, mut own: &[&str]) -> bool {
    let target = facts.path(file);
    if is_folder_module(target) && base(&phrase.text) != base(target) {
        own = &own[..own.len() - 1];
    }
    if language_of(facts, file).is_some_and(|language| language.has_dotted_modules)
        && !phrase.text.contains('/')
    {
        // Most phrases are the dotted names of namesakes in other packages.
        if let [.., package, _] = own
            && !phrase.text.starts_with('.')
            && !phrase.text.contains(package)
            && Language::of(&phrase.text).is_none()
        {
            return false;
        }
        if Language::of(&phrase.text).is_none() {
            return may_be_dotted_name(facts, phrase, own);
        }
    }
    may_be_path(facts, phrase, file, own)
}

fn may_be_dotted_name(facts: &Facts, phrase: &Phrase, own: &[&str]) -> bool {
    let written: Vec<&str> = phrase
        .text
        .split('.')
        .filter(|name| !name.is_empty())
        .collect();
    // One word is a module only if it is relative, or a command line or a manifest has it.
    let is_in_config = facts.project()[phrase.file].summary().is_none();
    let may_be_one_word = phrase.text.starts_with('.') || (is_in_config && own.len() == 1);
    let least = if may_be_one_word { 1 } else { 2 };
    let is_module = |names: &[&str]| names.len() >= least && own.ends_with(names);
    // The last name may be that of a declaration in the module.
    is_module(&written)
        || written
            .split_last()
            .is_some_and(|(_, module)| is_module(module))
}

fn may_be_path(facts: &Facts, phrase: &Phrase, file: FileId, own: &[&str]) -> bool {
    let language = Language::of(&phrase.text);
    let has_extension = language.is_some();
    if let Some((written, actual)) = language.zip(facts.project()[file].language) {
        // TypeScript is built to JavaScript, and named as either.
        let is_script = |language: Language| matches!(language.name, "TypeScript" | "JavaScript");
        if written != actual && !(is_script(written) && is_script(actual)) {
            return false;
        }
    }
    let written = path_names(&phrase.text);
    if written.len() == 1 {
        if !own.ends_with(&written) {
            return false;
        }
        if has_extension && base(facts.path(file)) != "index" {
            return true;
        }
        let is_relative = phrase.text.starts_with("./") || phrase.text.starts_with("../");
        return (is_relative || has_extension)
            && path::ancestors(path::parent(facts.path(phrase.file)))
                .any(|folder| path_names(folder) == own[..own.len() - 1]);
    }
    // A path without an extension may as well be an address.
    let is_address = !has_extension && phrase.text.starts_with('/');
    if is_address || phrase.text.contains('*') {
        return false;
    }
    let output = written
        .iter()
        .rposition(|name| OUTPUT_FOLDERS.contains(name));
    let is_built = has_extension
        && output.is_some_and(|at| own.ends_with(&written[(at + 1).min(written.len() - 1)..]));
    own.ends_with(&written) || is_built || (own.len() > 1 && written.ends_with(own))
}

fn listings<'w>(facts: &Facts<'w>, words: &'w Words, lookups: &Lookups) -> Listings<'w> {
    let folders: FxHashSet<&str> = facts
        .project()
        .files()
        .filter(|(_, file)| file.is_product())
        .flat_map(|(_, file)| path::ancestors(&file.path).skip(1))
        .filter(|folder| !SOURCE_ROOTS.contains(&path::name(folder)))
        .collect();
    let listing_of = |folder: &'w str| {
        let own = path_names(folder);
        let phrases = words.paths_to(base(folder)).iter();
        let listers = phrases.filter(|phrase| may_list(facts, lookups, phrase, &own));
        (folder, listers.collect())
    };
    folders.into_par_iter().map(listing_of).collect()
}

/// Whether a program may use `phrase` to load the files of the folder with the names `own`.
fn may_list(facts: &Facts, lookups: &Lookups, phrase: &Phrase, own: &[&str]) -> bool {
    let from = &facts.project()[phrase.file];
    // The `.js` at the end of a computed path is no folder `js`.
    let is_extension = phrase.text.strip_prefix('.') == Some(path::extension(&phrase.text))
        && Language::of(&phrase.text).is_some();
    if phrase.place != Place::Text || !from.is_product() || is_extension {
        return false;
    }
    let fixed_part = phrase.text.split('*').next().unwrap_or_default();
    let with_slashes = if fixed_part.contains('/') {
        fixed_part.to_owned()
    } else {
        fixed_part.replace('.', "/")
    };
    let written = path_names(&with_slashes);
    if written.is_empty() {
        return false;
    }
    // The globs of a tool's config choose what it checks or bundles.
    if phrase.text.contains('*') && !from.path.contains("config") {
        // The first name may be an alias.
        return own.ends_with(&written) || (written.len() > 1 && own.ends_with(&written[1..]));
    }
    own.ends_with(&written) && lookups.may_find_files(phrase.file, phrase.line)
}
