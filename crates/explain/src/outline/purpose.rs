//! What a repository or a module is for: its own words if it has any, else what others use of it.

use std::cmp::Reverse;

use coderec_facts::{is_telling, summary_of};
use coderec_semantic::{FileId, Graph, Module, ModuleId, Modules, Package, Project, Quote, Symbol};
use coderec_source::{Anchor, path, prose, redact};
use coderec_syntax::{CompilationUnit, Decl, DeclKind, Flags};

use crate::outline::{Contract, TypeContract, readme};

/// A module with no words of its own is described by this many names.
const MAX_NAMES: usize = 4;
/// A string in a manifest may start on the next line and run over several.
const MAX_DESCRIPTION_LINES: u32 = 8;
/// The stems of the files whose doc comment speaks for their folder.
const HEAD_STEMS: [&str; 5] = ["__init__", "lib", "main", "mod", "index"];

#[derive(Debug)]
pub enum Purpose {
    /// The first sentence of its doc, its README or its manifest's description.
    Stated(Quote),
    /// The names that other modules use most.
    Provides(Vec<String>),
    /// No other module names anything in it. These are its largest exports.
    Declares(Vec<String>),
}

pub(crate) fn of_repository(graph: &Graph) -> Option<Quote> {
    readme::first_sentence(graph, "").or_else(|| described_in(graph, ""))
}

pub(crate) fn of_module(
    graph: &Graph,
    modules: &Modules,
    id: ModuleId,
    exports: &[Contract],
    types: &[TypeContract],
) -> Purpose {
    if let Some(quote) = stated(graph, modules, &modules[id]) {
        return Purpose::Stated(quote);
    }
    let symbols = exports
        .iter()
        .map(|export| export.symbol)
        .chain(types.iter().filter_map(|contract| contract.symbol));
    let mut ranked: Vec<(usize, &Decl)> = Vec::new();
    for symbol in symbols.filter(|symbol| stands_alone(&graph.project, *symbol)) {
        let references = graph.imports.references_to(symbol).iter();
        let users = references
            .filter(|reference| !reference.is_auxiliary && modules.of(reference.file) != Some(id));
        ranked.push((users.count(), symbol.get(&graph.project)));
    }
    ranked.sort_by_key(|(users, decl)| Reverse((*users, decl.span.range().len())));
    let is_used = ranked.first().is_some_and(|(users, _)| *users > 0);
    let mut names = Vec::new();
    for (users, decl) in ranked {
        if names.len() == MAX_NAMES || (is_used && users == 0) {
            break;
        }
        let name = redact::clean(&decl.name).into_owned();
        if !names.contains(&name) {
            names.push(name);
        }
    }
    if is_used {
        Purpose::Provides(names)
    } else {
        Purpose::Declares(names)
    }
}

fn stated(graph: &Graph, modules: &Modules, module: &Module) -> Option<Quote> {
    if let Some(quote) = documented(&graph.project, module) {
        return Some(quote);
    }
    // The root's words are about the whole repository, which is more than the root's own files.
    if module.dir.is_empty() && modules.all().len() > 1 {
        return None;
    }
    described_in(graph, &module.dir).or_else(|| readme::first_sentence(graph, &module.dir))
}

/// The doc comment of a file that speaks for the whole module.
fn documented(project: &Project, module: &Module) -> Option<Quote> {
    let is_head = |id: &FileId| {
        let file = &project[*id];
        let below = path::below(&file.path, &module.dir).unwrap_or_default();
        let in_source = below.strip_prefix("src/").unwrap_or(below);
        let is_named_head = in_source
            .rsplit_once('.')
            .is_some_and(|(stem, _)| HEAD_STEMS.contains(&stem));
        // Where a folder is one package, any of its files may have the package's comment.
        let is_package = file
            .family()
            .is_some_and(|family| family.spec().unit == CompilationUnit::Folder);
        is_named_head || (is_package && !below.contains('/'))
    };
    // The root of a Rust module may stand beside its folder.
    let beside = project.id(&format!("{}.rs", module.dir));
    let heads = module.files.iter().copied().filter(is_head).chain(beside);
    heads
        .filter(|file| project[*file].is_product())
        .find_map(|file| {
            let doc = project[file].summary()?.doc?;
            summary_of(&project.text(file)?, doc)
        })
}

/// Whether a declaration is public, and has a name that means something without its owner's.
fn stands_alone(project: &Project, symbol: Symbol) -> bool {
    let decl = symbol.get(project);
    let is_method = decl.kind == DeclKind::Function && decl.subject.is_some();
    if is_method || !decl.flags.contains(Flags::PUBLIC) || decl.name == "default" {
        return false;
    }
    let Some(parent) = decl.parent else {
        return true;
    };
    let owner = Symbol {
        decl: parent,
        ..symbol
    }
    .get(project);
    let is_nominal = project[symbol.file]
        .family()
        .is_some_and(|family| family.is_nominal());
    is_nominal && (owner.kind == DeclKind::Namespace || decl.kind.is_type())
}

/// The description of a package in `dir`.
fn described_in(graph: &Graph, dir: &str) -> Option<Quote> {
    let packages = graph
        .packages
        .all
        .iter()
        .filter(|package| package.dir == dir);
    packages
        .filter_map(|package| description(&graph.project, package))
        .find(is_telling)
}

fn description(project: &Project, package: &Package) -> Option<Quote> {
    let (text, first_line) = package.description.as_ref()?;
    let flat = prose::flatten(&redact::clean(text));
    let sentence = &flat[prose::sentences(&flat).into_iter().next()?];
    let source = project.text(package.manifest)?;
    let mut seen = String::new();
    for line in *first_line..first_line + MAX_DESCRIPTION_LINES {
        if let Some(quote) = source.line(line) {
            seen.push_str(&prose::flatten(&quote.text));
        }
        if prose::letters(&seen).contains(&prose::letters(sentence)) {
            return Some(Quote {
                text: sentence.to_owned(),
                anchor: Anchor::new(&project[package.manifest].path, *first_line, line),
            });
        }
    }
    None
}
