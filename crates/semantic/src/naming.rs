//! The names of symbols and modules: as coderec shows them, as their languages write them, and as
//! users type them.

use coderec_source::{path, redact};
use coderec_syntax::{CompilationUnit, DeclKind, Family};

use crate::{FileId, Graph, Project, Symbol};

/// Files that stand for their folder in a module's path.
const FOLDER_MODULES: [&str; 5] = ["__init__", "index", "lib", "main", "mod"];

impl Symbol {
    /// Its name after those of the types and functions around it, fit to be shown.
    pub fn qualified(self, project: &Project) -> String {
        let file = &project[self.file];
        let Some(summary) = file.summary() else {
            return String::new();
        };
        let is_nominal = file.family().is_some_and(Family::is_nominal);
        let mut names: Vec<&str> = Vec::new();
        for decl in summary.outward(Some(self.decl)).map(|id| summary.decl(id)) {
            if decl.kind == DeclKind::Namespace && is_nominal {
                continue;
            }
            names.push(&decl.name);
            // `class Admin::Users` has its module in its own name.
            let has_owner = decl.is_attached()
                || decl.kind == DeclKind::Impl
                || file.family() == Some(Family::Ruby);
            if has_owner && let Some(subject) = &decl.subject {
                names.extend(subject.rsplit('.').next());
            }
        }
        joined(names)
    }

    /// Its name after those of all the namespaces and types around it, with dots between.
    pub fn full_name(self, project: &Project) -> String {
        let mut names: Vec<&str> = Vec::new();
        if let Some(summary) = project[self.file].summary() {
            for decl in summary.outward(Some(self.decl)).map(|id| summary.decl(id)) {
                names.push(&decl.name);
                names.extend(decl.subject.as_deref());
            }
        }
        names.reverse();
        names.join(".")
    }

    /// Its name with its package and namespaces, in a language whose names do not depend on files.
    pub fn namespaced(self, project: &Project) -> Option<String> {
        let file = &project[self.file];
        if !file.family()?.is_nominal() {
            return None;
        }
        let summary = file.summary()?;
        let mut names: Vec<&str> = Vec::new();
        for decl in summary.outward(Some(self.decl)).map(|id| summary.decl(id)) {
            names.push(&decl.name);
            // The subject of an alias is what it stands for, and not its owner.
            if decl.kind != DeclKind::Alias {
                names.extend(decl.subject.as_deref());
            }
        }
        names.extend(summary.package.as_deref());
        Some(joined(names).replace('\\', "."))
    }
}

/// Joins names that are given from the inside out.
fn joined(mut names: Vec<&str>) -> String {
    names.retain(|name| !name.is_empty());
    names.reverse();
    redact::clean(&names.join(".")).replace(['\t', '\n'], " ")
}

impl Graph {
    /// The name of a file's package, and then its path in that package, with dots between:
    /// `shop.orders.cart`.
    pub fn module_name(&self, file: FileId) -> String {
        let file = &self.project[file];
        let home = self.packages.home_of(&file.path).unwrap_or_default();
        let package = self
            .packages
            .all
            .iter()
            .find(|package| package.is_boundary && package.dir == home);
        let inside = path::below(&file.path, home).unwrap_or(&file.path);
        let folder = path::parent(inside.strip_prefix("src/").unwrap_or(inside));

        let package_name = package.and_then(|package| package.name.as_deref());
        let mut names = vec![package_name.unwrap_or_default(), folder];
        let unit = file.family().map(|family| family.spec().unit);
        if unit != Some(CompilationUnit::Folder) && !FOLDER_MODULES.contains(&path::stem(inside)) {
            names.push(path::stem(inside));
        }
        names.reverse();
        joined(names).replace('/', ".").replace('-', "_")
    }
}

/// A name as a user typed it, in the notation of any language.
#[derive(Debug)]
pub struct TypedName<'t> {
    written: &'t str,
    /// With `.` as its only separator, and without arguments or an arity.
    dotted: String,
}

impl<'t> TypedName<'t> {
    pub fn new(written: &'t str) -> Self {
        let mut name = written;
        if let Some((before, arity)) = name.rsplit_once('/')
            && arity.parse::<u8>().is_ok()
        {
            name = before;
        }
        if name.ends_with(')')
            && let Some((before, _)) = name.rsplit_once('(')
        {
            name = before;
        }
        // Go writes a method as `(*Cart).Total`.
        let mut dotted = name.replace(['(', '*', ')'], "");
        for separator in ["::", "->", "\\", "/", ":", ".$"] {
            dotted = dotted.replace(separator, ".");
        }
        // Ruby writes `Cart#total`, but `Cart.#total` is a private member of a script.
        if !dotted.contains(".#") && !dotted.starts_with('#') {
            dotted = dotted.replace('#', ".");
        }
        let dotted = dotted.trim_start_matches('.');
        Self {
            written,
            dotted: dotted
                .strip_prefix("crate.")
                .unwrap_or(dotted)
                .replace('-', "_"),
        }
    }

    /// Whether it has more than one part.
    pub fn is_qualified(&self) -> bool {
        self.dotted.contains('.')
    }

    /// Whether `name` may be the last part of it.
    pub fn ends_with(&self, name: &str) -> bool {
        [self.written, &self.dotted]
            .iter()
            .any(|typed| typed.ends_with(name))
    }

    pub fn is(&self, name: &str) -> bool {
        name == self.written || name == self.dotted
    }

    /// Whether it is `name`, or the last parts of it.
    pub fn is_tail_of(&self, name: &str) -> bool {
        let is_tail = |typed: &str| {
            name.strip_suffix(typed)
                .is_some_and(|rest| rest.is_empty() || rest.ends_with('.'))
        };
        is_tail(self.written) || !self.dotted.is_empty() && is_tail(&self.dotted)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_languages_notation_names_the_same_method() {
        for written in [
            "shop.Cart.total",
            "shop.Cart.total()",
            "shop:Cart.total",
            "\\shop\\Cart::total",
            "Cart->total",
            "Cart::$total",
            "::shop::Cart#total",
            "crate::Cart::total",
            "example.com/shop.(*Cart).total",
            "Cart.total/2",
            "Cart#total(int, String)",
        ] {
            assert!(
                TypedName::new(written).is_tail_of("example.com.shop.Cart.total"),
                "{written}"
            );
        }
    }

    #[test]
    fn a_part_of_a_name_is_not_that_name() {
        assert!(!TypedName::new("art.total").is_tail_of("Cart.total"));
        assert!(!TypedName::new("Cart.#total").is_tail_of("Cart.total"));
        assert!(TypedName::new("Cart.#total").is_tail_of("Cart.#total"));
        assert!(TypedName::new("operator()").is_tail_of("Less.operator()"));
    }
}
