//! What a framework or a tool loads, though no code names it.

use coderec_packs::{Entry, EntryKind};
use coderec_semantic::value::{Invocation, Site, Val};
use coderec_semantic::{FileId, Framework, Symbol};
use coderec_source::path;
use coderec_syntax::Visibility;
use rayon::prelude::*;

use crate::wiring::scan::{Scanner, Scans};
use crate::wiring::world::World;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Registered {
    pub file: FileId,
    pub line: u32,
    /// The declaration. Without one, it is the file, or a call on that line.
    pub symbol: Option<Symbol>,
    pub kind: EntryKind,
    pub framework: String,
    /// Whether it is a further export of a file that is an entry, such as the metadata of a page.
    pub is_detail: bool,
}

impl<'g> Scanner<'_, 'g> {
    pub fn register(&mut self, framework: &Framework, kind: EntryKind, site: Site<'g>) {
        let symbol = self.world.around(site);
        if let (EntryKind::Component, Some(class)) = (kind, symbol) {
            self.link_interfaces(class, site);
        }
        self.found().registered.push(Registered {
            file: site.unit.id,
            line: site.line(),
            symbol,
            kind,
            framework: framework.pack.name.clone(),
            is_detail: false,
        });
    }

    pub fn register_call(&mut self, framework: &Framework, entry: &Entry, call: &Invocation<'g>) {
        let handler = match call.one(&entry.handler).map(|handler| &handler.val) {
            Some(Val::Function(function)) => Some(function.site),
            Some(Val::Type(class)) => self.world.site(*class),
            // A library's own component or middleware is no entry of the repository.
            _ if matches!(entry.kind, EntryKind::Component | EntryKind::Middleware) => return,
            _ => None,
        };
        self.register(framework, entry.kind, handler.unwrap_or(call.site));
    }
}

/// What the place of `file` makes it. Of the rules of one pack, the first that fits counts.
fn by_place(world: &World, file: FileId, framework: &Framework) -> Vec<Registered> {
    let path = &world.project[file].path;
    let mut rules = framework.pack.entry.iter();
    let Some(rule) = rules.find(|rule| framework.has_file(&rule.files, path)) else {
        return Vec::new();
    };
    let entry = |symbol: Option<Symbol>, is_detail| Registered {
        file,
        line: symbol.map_or(1, |symbol| symbol.get(world.project).line),
        symbol,
        kind: rule.kind,
        framework: framework.pack.name.clone(),
        is_detail,
    };
    let mut entries = Vec::new();
    for symbol in rule
        .exports
        .iter()
        .filter_map(|name| exported(world, file, name))
    {
        entries.push(entry(Some(symbol), !entries.is_empty()));
    }
    if entries.is_empty() {
        entries.push(entry(type_named_after(world, file), false));
    }
    entries
}

fn type_named_after(world: &World, file: FileId) -> Option<Symbol> {
    let stem = path::stem(&world.project[file].path);
    let mut declared = world.summary(file)?.declared();
    let (decl, _) = declared.find(|(_, decl)| decl.kind.is_type() && decl.name == stem)?;
    Some(Symbol { file, decl })
}

/// The declaration in `file` that it exports as `name`.
fn exported(world: &World, file: FileId, name: &str) -> Option<Symbol> {
    let summary = world.summary(file)?;
    let lists_exports = world.project[file].family()?.spec().visibility == Visibility::Exports;
    let local = match summary.exports.iter().find(|export| export.name == name) {
        Some(export) => &export.local,
        None if lists_exports => return None,
        None => name,
    };
    let mut declared = summary.declared();
    let (decl, _) = declared.find(|(_, decl)| decl.parent.is_none() && decl.name == local)?;
    Some(Symbol { file, decl })
}

pub(crate) fn gather(world: &World, scans: &Scans) -> Vec<Registered> {
    let files = world.project.par_files();
    let code = files.filter(|(_, file)| file.language.is_some() && file.lines > 0);
    let placed = code.flat_map_iter(|(id, _)| {
        let frameworks = world.graph.frameworks.iter();
        frameworks.flat_map(move |framework| by_place(world, id, framework))
    });
    let mut entries: Vec<Registered> = placed.collect();
    for (_, found) in scans {
        entries.extend_from_slice(&found.registered);
    }
    // A file that is an entry for its place says no more than its declaration that is one.
    entries.sort_by_key(|entry| (entry.file, entry.kind, entry.symbol.is_none(), entry.line));
    entries.dedup_by(|next, kept| {
        (next.file, next.kind) == (kept.file, kept.kind)
            && (next.line == kept.line || next.line == 1)
    });
    entries.sort();
    entries
}
