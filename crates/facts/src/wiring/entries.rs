//! What a framework or a tool loads, though no code names it.

use coderec_packs::{Entry, EntryKind};
use coderec_semantic::{FileId, Framework, Symbol};
use coderec_source::path;
use rayon::prelude::*;

use crate::wiring::eval::{Call, Machine, Val, World};
use crate::wiring::scan::Found;
use crate::wiring::units::Site;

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

impl<'g> Machine<'g> {
    pub(crate) fn register(&mut self, framework: &Framework, kind: EntryKind, site: Site<'g>) {
        let symbol = self.world.around(site);
        let framework = framework.pack.name.clone();
        self.found.registered.push(Registered {
            file: site.unit.id,
            line: site.line(),
            symbol,
            kind,
            framework,
            is_detail: false,
        });
    }

    pub(crate) fn register_call(&mut self, framework: &Framework, entry: &Entry, call: &Call<'g>) {
        let handler = match call.one(&entry.handler).map(|it| &it.val) {
            Some(Val::Function(closure)) => Some(closure.site),
            Some(Val::Type(class)) => self.world.site(*class),
            _ if entry.kind == EntryKind::Component || entry.kind == EntryKind::Middleware => {
                return;
            }
            _ => None,
        };
        self.register(framework, entry.kind, handler.unwrap_or(call.site));
    }
}

/// What the place of `file` makes it. Of the rules of one pack, the first that fits counts.
fn by_place(world: &World, file: FileId, framework: &Framework) -> Vec<Registered> {
    let project = world.project();
    let name = &world.project()[file].path;
    let Some(rule) = framework
        .pack
        .entry
        .iter()
        .find(|it| framework.has_file(&it.files, name))
    else {
        return Vec::new();
    };
    let entry = |symbol: Option<Symbol>, is_detail| Registered {
        file,
        line: symbol.map_or(1, |it| it.get(project).line),
        symbol,
        kind: rule.kind,
        framework: framework.pack.name.clone(),
        is_detail,
    };
    let exports = rule
        .exports
        .iter()
        .filter_map(|export| exported(world, file, export));
    let mut all: Vec<Registered> = exports
        .enumerate()
        .map(|(at, symbol)| entry(Some(symbol), at > 0))
        .collect();
    let is_named_after_file = |(_, decl): &(_, &coderec_syntax::Decl)| {
        decl.kind.is_type() && decl.name == path::stem(name)
    };
    let class = project[file]
        .summary()
        .and_then(|it| it.declared().find(is_named_after_file));
    all.extend(
        all.is_empty()
            .then(|| entry(class.map(|(decl, _)| Symbol { file, decl }), false)),
    );
    all
}

/// The declaration in `file` that it exports as `name`.
pub(crate) fn exported(world: &World, file: FileId, name: &str) -> Option<Symbol> {
    let summary = world.summary(file)?;
    let local = summary
        .exports
        .iter()
        .find(|it| it.name == name)
        .map_or(name, |it| &it.local);
    let is_script = world.project()[file].family() == Some(coderec_syntax::Family::Script);
    let is_public = !is_script || summary.exports.iter().any(|it| it.name == name);
    summary
        .declared()
        .find(|(_, it)| is_public && it.parent.is_none() && it.name == local)
        .map(|(decl, _)| Symbol { file, decl })
}

pub(crate) fn gather(world: &World, found: &[Found]) -> Vec<Registered> {
    let files = world
        .project()
        .par_files()
        .filter(|(_, file)| file.language.is_some() && file.lines > 0);
    let placed = files.flat_map_iter(|(id, _)| {
        world
            .graph
            .frameworks
            .iter()
            .flat_map(move |it| by_place(world, id, it))
    });
    let mut all: Vec<Registered> = placed.collect();
    all.extend(found.iter().flat_map(|it| it.registered.iter().cloned()));
    // A file that is an entry for its place says no more than its declaration that is one.
    all.sort_by_key(|it| (it.file, it.kind, it.symbol.is_none(), it.line));
    all.dedup_by(|next, kept| {
        (next.file, next.kind) == (kept.file, kept.kind)
            && (next.line == kept.line || next.line == 1)
    });
    all.sort();
    all
}
