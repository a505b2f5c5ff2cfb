//! What sort of module a card describes.

use coderec_facts::Facts;
use coderec_packs::{EntryKind, MarkKind};
use coderec_semantic::{FileId, Module};
use coderec_source::path;
use coderec_syntax::Family;

/// A module is the first of these that fits.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ModuleType {
    Middleware,
    ApiRoute,
    Page,
    Component,
    Service,
    Utility,
    Library,
}

/// What the card has found in a module.
pub(super) struct Contents {
    /// How many of its files answer routes that are no pages.
    pub handlers: usize,
    /// How many of its files are components of a user interface.
    pub components: usize,
    pub has_program: bool,
    pub has_render_tree: bool,
}

const WORKERS: [EntryKind; 5] = [
    EntryKind::Job,
    EntryKind::Command,
    EntryKind::Listener,
    EntryKind::Schedule,
    EntryKind::Model,
];
const SIDE_EFFECTS: [MarkKind; 4] = [
    MarkKind::Write,
    MarkKind::Transaction,
    MarkKind::Enqueue,
    MarkKind::Request,
];
const UTILITY_WORDS: [&str; 6] = ["util", "helper", "common", "shared", "support", "tools"];

impl ModuleType {
    pub(super) fn of(facts: Facts, module: &Module, contents: &Contents) -> Self {
        let count_files =
            |test: &dyn Fn(FileId) -> bool| module.files.iter().filter(|file| test(**file)).count();
        let with_entry = |kinds: &[EntryKind]| {
            count_files(&|file| {
                facts
                    .registered(file)
                    .iter()
                    .any(|entry| kinds.contains(&entry.kind))
            })
        };
        let with_side_effect = count_files(&|file| {
            facts
                .marks(file)
                .iter()
                .any(|mark| SIDE_EFFECTS.contains(&mark.kind))
        });
        // One file among hundreds does not give a module its type. A few handlers do, since most of
        // the code behind them is their helpers.
        let is_one_in =
            |parts: usize, files: usize| files > 0 && files * parts >= module.product_files;
        let name = path::name(&module.dir).to_lowercase();
        // Elsewhere, a component is what a container injects, and has no user interface.
        let is_script = module
            .files
            .first()
            .is_some_and(|file| facts.project()[*file].family() == Some(Family::Script));

        if is_one_in(2, with_entry(&[EntryKind::Middleware])) || name.starts_with("middleware") {
            Self::Middleware
        } else if is_one_in(20, contents.handlers + with_entry(&[EntryKind::Operation])) {
            Self::ApiRoute
        } else if contents.has_render_tree
            && is_one_in(5, with_entry(&[EntryKind::Page, EntryKind::Layout]))
        {
            Self::Page
        } else if is_one_in(3, contents.components)
            || (is_script && is_one_in(2, with_entry(&[EntryKind::Component])))
        {
            Self::Component
        } else if contents.has_program
            || is_one_in(10, with_entry(&WORKERS) + with_side_effect)
            || name.starts_with("service")
        {
            Self::Service
        } else if name == "lib" || UTILITY_WORDS.iter().any(|word| name.contains(word)) {
            Self::Utility
        } else {
            Self::Library
        }
    }
}
