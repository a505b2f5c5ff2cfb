//! The flags that a program takes.

use std::collections::BTreeSet;

use coderec_packs::FlagParser;
use coderec_semantic::{FileId, FileRole, Framework, Graph};
use coderec_source::path;
use coderec_syntax::CompilationUnit;
use rustc_hash::FxHashSet;

use super::declarations;

/// A parser is looked for in at most this many of the files that a program imports.
const MAX_FILES: usize = 400;

/// Parsers add these by themselves.
const BUILT_IN: [&str; 5] = ["-h", "--help", "-help", "--version", "-V"];

/// A declared flag is offered in place of a wrong one if they start with this many equal
/// characters, dashes included.
const MIN_SHARED_START: usize = 5;

/// The flags of a program and of all its subcommands together.
#[derive(Default)]
pub(super) struct Flags {
    /// With their dashes.
    pub names: BTreeSet<String>,
    pub has_parser: bool,
    /// Whether it takes flags that cannot be listed.
    pub is_open: bool,
    pub takes_prefixes: bool,
    pub takes_negations: bool,
}

impl Flags {
    /// Those of the program that starts in `entry`, wherever in its files the parser is.
    pub fn of(graph: &Graph, entry: FileId) -> Self {
        let project = &graph.project;
        let mut flags = Self::default();
        let Some(family) = project[entry].family() else {
            return flags;
        };
        let shares_folders = family.spec().unit == CompilationUnit::Folder;
        let files = if shares_folders {
            // Any file of any package may add a command as the package is loaded.
            let all = project.summaries(family).map(|(id, _)| id);
            all.filter(|id| project[*id].is_product()).collect()
        } else {
            imported_files(graph, entry)
        };
        let frameworks = graph.frameworks.iter();
        let parsers = frameworks
            .filter(|framework| framework.speaks(Some(family)))
            .flat_map(|framework| &framework.pack.flag_parser);
        for parser in parsers {
            let importers: FxHashSet<FileId> = files
                .iter()
                .copied()
                .filter(|file| imports_library(graph, *file, parser))
                .collect();
            if importers.is_empty() {
                continue;
            }
            if parser.declare.is_empty() {
                flags.is_open = true;
                continue;
            }
            let folder_of = |file: &FileId| path::parent(&project[*file].path);
            let folders: FxHashSet<&str> = importers.iter().map(folder_of).collect();
            for file in &files {
                // Without declared types a file can be handed the parser, and so needs no import.
                // Elsewhere a method of the same name in such a file is another's.
                let may_hold_parser = importers.contains(file)
                    || family.spec().is_dynamic
                    || shares_folders && folders.contains(folder_of(file));
                // Loading a tree is what costs time here, so the text is asked first.
                if importers.contains(file)
                    || may_name_parser(graph, *file, parser, may_hold_parser)
                {
                    declarations::read(graph, *file, parser, may_hold_parser, &mut flags);
                }
            }
        }
        flags
    }

    /// Whether the program takes `flag`. `None` if that cannot be known.
    pub fn has(&self, flag: &str) -> Option<bool> {
        if !self.has_parser {
            return None;
        }
        let is_prefix = || self.names.iter().any(|name| name.starts_with(flag));
        let is_negation = || self.names.contains(&flag.replacen("--no-", "--", 1));
        // A short flag may be joined to others, or to its value.
        let starts_with_short = flag
            .get(..2)
            .is_some_and(|short| self.names.contains(short));
        if self.names.contains(flag)
            || BUILT_IN.contains(&flag)
            || starts_with_short
            || self.takes_prefixes && is_prefix()
            || self.takes_negations && is_negation()
        {
            Some(true)
        } else if self.is_open {
            None
        } else {
            Some(false)
        }
    }

    /// The declared flag that `flag` was most likely meant to be.
    pub fn nearest(&self, flag: &str) -> Option<&str> {
        let shared_start = |name: &str| {
            let pairs = name.bytes().zip(flag.bytes());
            pairs.take_while(|(left, right)| left == right).count()
        };
        let nearest = self.names.iter().max_by_key(|name| shared_start(name))?;
        (shared_start(nearest) >= MIN_SHARED_START).then_some(nearest)
    }
}

/// `entry` and what it imports, nearest first.
fn imported_files(graph: &Graph, entry: FileId) -> Vec<FileId> {
    let mut files = vec![entry];
    let mut seen = FxHashSet::from_iter([entry]);
    let mut next = 0;
    while let Some(&file) = files.get(next) {
        next += 1;
        for edge in graph.imports.from(file) {
            let is_test = graph.project[edge.to].role == FileRole::Test;
            if files.len() < MAX_FILES && !is_test && seen.insert(edge.to) {
                files.push(edge.to);
            }
        }
    }
    files
}

fn imports_library(graph: &Graph, file: FileId, parser: &FlagParser) -> bool {
    let Some(summary) = graph.project[file].summary() else {
        return false;
    };
    let imported = summary.imports.iter().map(|import| import.source.as_str());
    // In a tree of modules, a full path such as `clap::Parser` needs no import.
    let has_full_paths = graph.project[file]
        .family()
        .is_some_and(|family| family.spec().unit == CompilationUnit::ModuleTree);
    let uses = if has_full_paths {
        &summary.uses[..]
    } else {
        &[]
    };
    let mut names = imported.chain(uses.iter().map(|used| used.path.as_str()));
    names.any(|name| Framework::names_package(&parser.library, name))
}

/// Whether the text of `file` has a name that declares a flag or changes the parser's behaviour.
fn may_name_parser(
    graph: &Graph,
    file: FileId,
    parser: &FlagParser,
    may_hold_parser: bool,
) -> bool {
    let mut called: Vec<&str> = parser
        .attributes
        .iter()
        .chain(parser.macros.iter())
        .collect();
    let mut markers: Vec<&String> = Vec::new();
    if may_hold_parser {
        called.extend(parser.declare.iter().flat_map(|rule| rule.call.iter()));
        markers.extend(
            parser
                .open
                .iter()
                .chain(&parser.raw_arguments)
                .chain(&parser.prefixes),
        );
    }
    if called.is_empty() {
        return false;
    }
    let text = graph.project.read_text(file).unwrap_or_default();
    let is_called = |name: &str| {
        text.match_indices(name).any(|(start, _)| {
            let after = text[start + name.len()..].trim_start();
            after.starts_with(['(', '!']) && !text[..start].ends_with(char::is_alphanumeric)
        })
    };
    called.into_iter().any(is_called) || markers.iter().any(|marker| text.contains(*marker))
}
