//! Links a file of a nominal language to the files that declare the types and constants that it
//! names.

use coderec_syntax::{DeclKind, Family, Flags, Import, ItemForm, Space, Use};

use super::{EdgeKind, Linker, Site};
use crate::resolve::{Scope, Source, Symbol, Target, UnresolvedKind};

/// Classes that a repository may reopen, and does not own.
const RUBY_CORE: [&str; 12] = [
    "Object", "String", "Array", "Hash", "Integer", "Symbol", "Time", "Date", "Kernel", "Module",
    "Class", "Numeric",
];

impl Linker<'_> {
    pub(super) fn nominal_import(&mut self, index: usize, import: &Import, site: Site) {
        let spaces = [Space::Type, Space::Value]
            .map(|space| self.search.import_steps(self.file, index, space));
        let Some((steps, length)) = spaces
            .into_iter()
            .rev()
            .max_by_key(|(steps, _)| steps.len())
        else {
            return;
        };
        match (steps.last(), self.search.source(self.file, index)) {
            (Some(Target::Namespace(_)), _)
                if steps.len() + 1 == length && length > 2 && self.family == Some(Family::Php) =>
            {
                self.lost(import, UnresolvedKind::Missing, site);
            }
            (None | Some(Target::Namespace(_)), Source::External(package))
                if steps.len() < length =>
            {
                // A package of the repository may lack what a build generates.
                let is_near = steps.len() + 1 == length
                    && import.items.iter().any(|it| it.form != ItemForm::Glob)
                    && length > 2;
                self.outside(if is_near { "" } else { package }, site);
            }
            // Elixir's modules do not nest, so one of the repository's may be a prefix of
            // another's.
            (_, Source::External(package))
                if steps.len() < length && self.family == Some(Family::Elixir) =>
            {
                self.outside(package, site)
            }
            _ => {
                self.count(false, site);
                self.named(&steps, None, EdgeKind::Import, site);
            }
        }
    }

    pub(super) fn nominal_use(&mut self, it: &Use, site: Site) {
        let scope = Scope {
            file: self.file,
            inner: it.namespace,
        };
        let path = it.path.split('.').collect::<Vec<_>>();
        let family = self.search.family(self.file);
        // In an expression any name of a path may be a value, but in PHP only the last.
        let space_at = |at: usize| {
            if at + 1 < path.len() && family == Family::Php {
                Space::Type
            } else {
                it.space
            }
        };
        let mut steps: Vec<Target> = self
            .search
            .first(scope, path[0], space_at(0))
            .into_iter()
            .collect();
        while let (Some(&last), Some(name)) = (steps.last(), path.get(steps.len())) {
            let Some(next) = self.search.member(scope, last, name, space_at(steps.len())) else {
                break;
            };
            steps.push(next);
        }
        // C# names a property after its type. One that is inherited from outside is not the
        // repository's type.
        if let (Family::CSharp, Space::Value, [Target::Decl(only)]) = (family, it.space, &steps[..])
        {
            let decl = only.get(self.search.project);
            if decl.kind == DeclKind::Class && it.type_args == 0 {
                return;
            }
        }
        // Elixir's modules do not nest, so a prefix of an unknown one says nothing.
        if family != Family::Elixir
            || path
                .get(steps.len())
                .is_none_or(|next| !next.starts_with(char::is_uppercase))
        {
            self.named(
                &steps,
                Some(it.type_args).filter(|_| it.space == Space::Type),
                EdgeKind::Name,
                site,
            );
        }
    }

    /// Links what the names of a path stand for.
    fn named(&mut self, steps: &[Target], type_args: Option<u8>, kind: EdgeKind, site: Site) {
        let project = self.search.project;
        let family = self.search.family(self.file);
        let mut symbols: Vec<Symbol> = steps
            .iter()
            .filter_map(|it| {
                if let Target::Decl(symbol) = it {
                    Some(*symbol)
                } else {
                    None
                }
            })
            .collect();
        if let (Some(last), Some(count)) = (symbols.last_mut(), type_args) {
            *last = self.search.with_arity(*last, count.into());
        }
        let last_type = symbols
            .iter()
            .rposition(|it| it.get(project).kind.is_type());
        for (at, &symbol) in symbols.iter().enumerate() {
            let decl = symbol.get(project);
            let is_top = decl.parent.is_none_or(|id| {
                Symbol { decl: id, ..symbol }.get(project).kind == DeclKind::Namespace
            });
            let is_constant = decl.kind == DeclKind::Variant
                || decl.kind != DeclKind::Function
                    && decl.flags.contains(Flags::CONST | Flags::STATIC);
            let is_named = match family {
                Family::Php | Family::Elixir => {
                    Some(at) == last_type
                        || is_top && kind == EdgeKind::Import && at + 1 == symbols.len()
                }
                Family::Ruby => {
                    let is_owned = self.search.names.nominal.ruby_rank(project, symbol) < 2
                        && !(is_top && RUBY_CORE.contains(&&*decl.name));
                    is_owned && decl.name.starts_with(char::is_uppercase)
                }
                _ => decl.kind.is_type() || is_constant || is_top,
            };
            if !is_named {
                continue;
            }
            let parts = if family == Family::CSharp {
                self.search.parts(symbol)
            } else {
                vec![symbol]
            };
            for &part in parts
                .iter()
                .filter(|_| parts.iter().all(|it| it.file != self.file))
                .collect::<Vec<_>>()
            {
                self.refer(Some(Target::Decl(part)), site);
                if family != Family::C {
                    self.edge(part.file, kind, site);
                }
            }
        }
    }
}
