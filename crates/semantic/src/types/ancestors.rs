//! What a type inherits from, for the layers above this one.

use coderec_syntax::{Term, TermId};

use super::ty::Args;
use super::{Extensions, Ty, Types};
use crate::{FileId, Graph, Symbol};

/// All that a type extends, implements or mixes in, directly or through its bases.
#[derive(Debug, Default)]
pub struct Ancestors<'g> {
    /// The types of the repository, in the order in which members are searched.
    pub own: Vec<Symbol>,
    /// The bases that are no types of the repository, or could not be resolved. Each is as it is
    /// written, with the declaration that names it.
    pub external: Vec<(Symbol, &'g str)>,
}

impl Graph {
    /// The bases that the declaration of `class` names, and theirs. A trait that a separate block
    /// implements for it is not among them.
    pub fn ancestors(&self, class: Symbol) -> Ancestors<'_> {
        let extensions = Extensions::default();
        let mut types = Types::new(self, &extensions);
        let mut ancestors = Ancestors::default();
        let lineage = types.lineage(&Ty::Own(class, Args::default()));
        for ancestor in lineage.iter().skip(1) {
            if let Ty::Own(symbol, _) = ancestor {
                ancestors.own.push(*symbol);
            }
        }
        for symbol in std::iter::once(&class).chain(&ancestors.own) {
            for part in types.search.parts(*symbol) {
                let resolved = types.own_base_names(part);
                for base in &part.get(&self.project).bases {
                    if !resolved
                        .iter()
                        .any(|name| name == base.trim_start_matches('.'))
                    {
                        ancestors.external.push((part, base));
                    }
                }
            }
        }
        ancestors
    }
}

impl Types<'_> {
    /// How `class` spells those of its direct bases that are types of the repository.
    fn own_base_names(&mut self, class: Symbol) -> Vec<String> {
        let Term::Class { bases, .. } = self.term_of(class) else {
            return Vec::new();
        };
        let mut names = Vec::new();
        for base in self.terms(class.file).list(bases) {
            // A class may take the name of the outside class that it extends.
            if matches!(self.of(class.file, *base), Ty::Own(symbol, _) if symbol != class) {
                names.extend(self.spelling(class.file, *base));
            }
        }
        names
    }

    /// The path that a term was written as, with `.` between its names.
    fn spelling(&self, file: FileId, id: TermId) -> Option<String> {
        let terms = self.terms(file);
        match terms.get(id) {
            Term::Instance { of, .. } | Term::Static(of) => self.spelling(file, of),
            Term::Free { name, .. } | Term::Imported { name, .. } => {
                Some(terms.word(name).to_owned())
            }
            Term::Decl(decl) => Some(Symbol { file, decl }.get(self.project).name.to_string()),
            Term::Member { of, name, .. } => {
                let path = format!("{}.{}", self.spelling(file, of)?, terms.word(name));
                Some(path.trim_start_matches('.').to_owned())
            }
            _ => None,
        }
    }
}
