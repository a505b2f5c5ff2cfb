//! Imports that name a file: `#include`, `require`, and one template in another.

use coderec_source::path;
use coderec_syntax::{Family, Flags, Import, ImportForm, Name};
use rustc_hash::FxHashMap;

use crate::resolve::{Absences, Source, Target, UnresolvedKind};
use crate::{FileId, Project};

/// Folders of the system's own headers.
const SYSTEM: [&str; 7] = ["sys", "linux", "netinet", "arpa", "net", "asm", "mach"];

pub(in crate::resolve) struct Files<'p> {
    project: &'p Project,
    absences: &'p Absences<'p>,
    by_name: FxHashMap<&'p str, Vec<FileId>>,
}

impl<'p> Files<'p> {
    pub fn new(project: &'p Project, absences: &'p Absences) -> Self {
        let mut by_name: FxHashMap<&str, Vec<FileId>> = FxHashMap::default();
        for (id, file) in project.files() {
            by_name.entry(path::name(&file.path)).or_default().push(id);
        }
        Self {
            project,
            absences,
            by_name,
        }
    }

    /// The file nearest to `from` that is `wanted` below a folder which `is_root` accepts. Of two
    /// as near, neither.
    fn below_any(
        &self,
        from: FileId,
        wanted: &str,
        is_root: impl Fn(&str) -> bool,
    ) -> Option<FileId> {
        let here = self.project[from].path.split('/');
        let fitting = self
            .by_name
            .get(path::name(wanted))?
            .iter()
            .filter(|it| **it != from)
            .filter_map(|&file| {
                let root = self.project[file]
                    .path
                    .strip_suffix(wanted)
                    .filter(|it| it.is_empty() || it.ends_with('/'))?
                    .trim_end_matches('/');
                let shared = root
                    .split('/')
                    .zip(here.clone())
                    .take_while(|(a, b)| a == b)
                    .count();
                is_root(root).then_some((std::cmp::Reverse(shared), root.split('/').count(), file))
            });
        let mut fitting: Vec<_> = fitting.collect();
        fitting.sort_unstable();
        let best = fitting.first()?;
        fitting
            .get(1)
            .is_none_or(|next| (next.0, next.1) != (best.0, best.1))
            .then_some(best.2)
    }

    fn beside(&self, from: FileId, wanted: &str) -> Option<String> {
        path::join(
            path::parent(&self.project[from].path),
            wanted.trim_start_matches('/'),
        )
    }

    /// What an import without items names. Those with items name no file, but for a template's
    /// `load`.
    pub fn resolve(&self, file: FileId, family: Family, import: &Import) -> Source {
        let project = self.project;
        let source = import.source.as_str();
        let named = |names: &'static [&str]| move |root: &str| names.contains(&path::name(root));
        let ruby = format!("{}.rb", source.trim_end_matches(".rb"));
        let (found, otherwise) = match (family, import.form) {
            (Family::Template, ImportForm::Plain) => (
                self.below_any(file, &format!("{source}.py"), named(&["templatetags"])),
                None,
            ),
            (Family::Template, _) => (
                self.below_any(file, source, |root| {
                    path::name(root).contains("template") || path::name(root) == "jinja2"
                }),
                None,
            ),
            _ if !import.items.is_empty() => (None, None),
            (Family::Php, ImportForm::Located) => (
                self.below_any(
                    file,
                    &format!("{}.blade.php", source.replace('.', "/")),
                    named(&["views"]),
                ),
                None,
            ),
            (Family::Php, _) => {
                let beside = self.beside(file, source);
                (
                    beside
                        .as_ref()
                        .and_then(|it| project.id(it))
                        .or_else(|| self.below_any(file, source, |_| true)),
                    beside.filter(|_| source.starts_with('/')),
                )
            }
            (Family::Ruby, ImportForm::Module) => {
                let beside = self.beside(file, &ruby);
                (beside.as_ref().and_then(|it| project.id(it)), beside)
            }
            (Family::Ruby, _) => (
                self.below_any(file, &ruby, named(&["lib", "test", "spec"])),
                None,
            ),
            _ => {
                let is_quoted = import.flags.contains(Flags::STATIC);
                let beside = self
                    .beside(file, source)
                    .filter(|_| is_quoted)
                    .and_then(|it| project.id(&it));
                // A name in angle brackets is the system's, unless the repository offers it for
                // inclusion.
                let is_root = |root: &str| {
                    is_quoted
                        || source.contains('/') && !SYSTEM.contains(&path::parent(source))
                        || path::name(root) == "include"
                };
                (
                    beside.or_else(|| self.below_any(file, source, is_root)),
                    None,
                )
            }
        };
        found.inspect(|it| project.record_dependency(*it));
        match (found, otherwise) {
            (Some(found), _) => Source::found(Target::File(found)),
            (_, Some(expected)) if expected.contains("vendor/") => {
                Source::Lost(UnresolvedKind::Generated)
            }
            (_, Some(expected)) => Source::Lost(self.absences.explain(&expected, &[""])),
            _ => Source::External(outside_package(family, source)),
        }
    }
}

/// The package that an import of something outside belongs to. A part of the language has no name.
fn outside_package(family: Family, source: &str) -> Name {
    let names = |most: usize| {
        source
            .split('.')
            .take(most)
            .take_while(|it| family == Family::CSharp || !it.starts_with(char::is_uppercase))
    };
    match (family, source.split(['.', '/']).next().unwrap_or_default()) {
        (Family::Java | Family::Kotlin, "java" | "javax" | "kotlin")
        | (Family::CSharp, "System")
        | (Family::Template, _) => Name::default(),
        (Family::Java | Family::Kotlin | Family::CSharp, _) => {
            names(3).collect::<Vec<_>>().join(".").into()
        }
        (Family::C, first) if SYSTEM.contains(&first) || !source.contains('/') => Name::default(),
        (Family::Php, _) if !source.contains('.') => Name::default(),
        (_, first) => first.into(),
    }
}
