//! Decides which of several declarations with one name a file can see, and which is nearest.

use coderec_source::path;
use coderec_syntax::{DeclKind, Family, Flags, ItemForm, Space};
use rustc_hash::FxHashSet;

use crate::resolve::{Search, Symbol, Target};
use crate::{FileId, FileRole};

/// When many files declare one name, only this many on each side of the asking file are compared.
/// Files are sorted by path, so those are the closest.
const MAX_NEIGHBOURS: usize = 32;

/// The search through `#include` lines stops after this many headers.
const MAX_INCLUDED: usize = 1000;

impl Search<'_> {
    /// Whether code in the file `from` can refer to `symbol`.
    pub(in crate::resolve) fn is_visible(&self, symbol: Symbol, from: FileId) -> bool {
        let file = &self.project[symbol.file];
        let decl = symbol.get(self.project);
        let is_open = match self.family(symbol.file) {
            Family::C if path::extension(&file.path).starts_with('h') => true,
            // A class may declare a type in its header and define it elsewhere.
            Family::C
                if decl.kind.is_type()
                    && decl.subject.is_some()
                    && decl.kind != DeclKind::Alias =>
            {
                true
            }
            // What is not in a header can only be reached through the linker.
            Family::C => {
                decl.flags.contains(Flags::PUBLIC)
                    && matches!(decl.kind, DeclKind::Function | DeclKind::Field)
            }
            // A top-level Ruby method counts only in files that require its file.
            Family::Ruby if decl.kind == DeclKind::Function && decl.parent.is_none() => {
                self.names.sources[from.index()]
                    .iter()
                    .any(|source| source.target() == Some(Target::File(symbol.file)))
            }
            Family::Kotlin => decl.flags.contains(Flags::PUBLIC),
            _ => true,
        };
        // The product never refers to what a test declares.
        symbol.file == from
            || is_open && (file.role != FileRole::Test || self.project[from].role == FileRole::Test)
    }

    /// Returns those of `symbols` that `from` can refer to, with the nearest first.
    pub(in crate::resolve) fn nearest(&self, symbols: &[Symbol], from: FileId) -> Vec<Symbol> {
        // Ruby's symbols are already sorted by `RubyRank`, which matters more than distance.
        let is_ranked = self.family(from) == Family::Ruby;
        let at = if is_ranked {
            0
        } else {
            symbols.partition_point(|symbol| symbol.file < from)
        };
        let mut near = symbols
            [at.saturating_sub(MAX_NEIGHBOURS)..symbols.len().min(at + MAX_NEIGHBOURS)]
            .to_vec();
        near.retain(|symbol| self.is_visible(*symbol, from));
        let here = self.project[from].path.split('/');
        let shared = |symbol: &Symbol| {
            self.project[symbol.file]
                .path
                .split('/')
                .zip(here.clone())
                .take_while(|(a, b)| a == b)
                .count()
        };
        if !is_ranked && near.len() > 1 {
            let is_header = |symbol: &&Symbol| {
                path::extension(&self.project[symbol.file].path).starts_with('h')
            };
            // Following the includes is costly, so it is done only if there is a choice of headers.
            let included = if near
                .iter()
                .filter(is_header)
                .any(|symbol| symbol.file != near[0].file)
            {
                self.included(from)
            } else {
                FxHashSet::default()
            };
            near.sort_by_cached_key(|symbol| {
                std::cmp::Reverse((included.contains(&symbol.file), shared(symbol)))
            });
        }
        near
    }

    /// Returns `file` and the headers that it includes, directly or indirectly.
    fn included(&self, file: FileId) -> FxHashSet<FileId> {
        let mut all = FxHashSet::from_iter([file]);
        let mut waiting = vec![file];
        while let Some(next) = waiting.pop()
            && all.len() < MAX_INCLUDED
        {
            let sources = self.names.sources[next.index()].iter();
            let headers = sources.filter_map(|source| match source.target() {
                Some(Target::File(header)) => Some(header),
                _ => None,
            });
            waiting.extend(headers.filter(|to| all.insert(*to)));
        }
        all
    }

    /// Whether an extension function is in scope in `from`.
    pub fn sees_extension(&mut self, from: FileId, function: Symbol) -> bool {
        let namespaces = &self.names.nominal;
        let decl = function.get(self.project);
        if function.file == from {
            return true;
        }
        if self.family(from) == Family::Kotlin && decl.parent.is_some() {
            let imports = self
                .summary(from)
                .imports
                .iter()
                .enumerate()
                .filter(|(_, import)| import.source.ends_with(decl.name.as_str()));
            return imports.into_iter().any(|(import, _)| {
                let imported = self.nominal_import(from, import, Space::Value);
                imported
                    .and_then(Target::symbol)
                    .is_some_and(|symbol| symbol.file == function.file)
            });
        }
        // C# declares an extension in a static class, and Kotlin at the top level.
        let holder = decl
            .parent
            .map_or(function, |decl| Symbol { decl, ..function });
        let Some(&node) = namespaces.of_decl.get(&holder) else {
            return false;
        };
        if !self.is_visible(function, from) {
            return false;
        }
        let home = namespaces.nodes[node as usize].parent;
        let own = self
            .summary(from)
            .declared()
            .filter(|(_, other)| other.kind == DeclKind::Namespace)
            .filter_map(|(decl, _)| namespaces.of_decl.get(&Symbol { file: from, decl }));
        let mut own = own.chain(namespaces.of_file.get(&from)).flat_map(|node| {
            namespaces
                .outward(*node)
                .take(if decl.parent.is_some() { usize::MAX } else { 1 })
        });
        if own.any(|node| Some(node) == home) {
            return true;
        }
        // Otherwise an import must open the extension's namespace, or name its holder.
        for file in std::iter::once(from).chain(self.shared_with(from)) {
            for (index, import) in self.summary(file).imports.iter().enumerate() {
                let is_glob = import.items.iter().any(|item| item.form == ItemForm::Glob);
                let brings_extension = match self.nominal_import(file, index, Space::Value) {
                    Some(Target::Namespace(opened)) => is_glob && Some(opened) == home,
                    Some(Target::Decl(named)) => namespaces.of_decl.get(&named) == Some(&node),
                    _ => false,
                };
                if brings_extension {
                    return true;
                }
            }
        }
        false
    }
}
