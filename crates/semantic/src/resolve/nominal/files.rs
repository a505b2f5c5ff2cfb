//! Resolves the imports that name a file: `#include`, `require`, and the inclusion of one template
//! in another.

use coderec_source::path;
use coderec_syntax::{Family, Flags, Import, ImportForm, Name};
use rustc_hash::FxHashMap;

use crate::resolve::{Absences, ImportSource, Target, UnresolvedKind};
use crate::{FileId, Project};

/// Folders that hold the operating system's headers.
const SYSTEM_HEADER_FOLDERS: [&str; 7] = ["sys", "linux", "netinet", "arpa", "net", "asm", "mach"];

pub(in crate::resolve) struct FileResolver<'p> {
    project: &'p Project,
    absences: &'p Absences<'p>,
    by_name: FxHashMap<&'p str, Vec<FileId>>,
}

impl<'p> FileResolver<'p> {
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

    /// Finds the file at the relative path `wanted` below any folder that `is_root` accepts. The
    /// include path is a build setting that we do not know, so the candidate nearest to `from`
    /// wins. If two are equally near, neither does.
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
            .filter(|file| **file != from)
            .filter_map(|&file| {
                let root = self.project[file]
                    .path
                    .strip_suffix(wanted)
                    .filter(|root| root.is_empty() || root.ends_with('/'))?
                    .trim_end_matches('/');
                let shared = root
                    .split('/')
                    .zip(here.clone())
                    .take_while(|(a, b)| a == b)
                    .count();
                // A root is nearer if it shares more folders with `from`, and then if it is
                // shallower.
                let distance = (std::cmp::Reverse(shared), root.split('/').count());
                is_root(root).then_some((distance, file))
            });
        let mut fitting: Vec<_> = fitting.collect();
        fitting.sort_unstable();
        match fitting[..] {
            [(best, _), (second, _), ..] if best == second => None,
            [(_, file), ..] => Some(file),
            [] => None,
        }
    }

    fn beside(&self, from: FileId, wanted: &str) -> Option<String> {
        path::join(
            path::parent(&self.project[from].path),
            wanted.trim_start_matches('/'),
        )
    }

    /// Resolves an import that names a file. An import with items names a namespace instead, except
    /// for a template's `load`.
    pub fn resolve(&self, file: FileId, family: Family, import: &Import) -> ImportSource {
        let project = self.project;
        let source = import.source.as_str();
        let named = |names: &'static [&str]| move |root: &str| names.contains(&path::name(root));
        let ruby = format!("{}.rb", source.trim_end_matches(".rb"));
        // `expected` is the path at which the file must be, if the import says exactly where.
        let (found, expected) = match (family, import.form) {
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
                        .and_then(|file| project.id(file))
                        .or_else(|| self.below_any(file, source, |_| true)),
                    if source.starts_with('/') {
                        beside
                    } else {
                        None
                    },
                )
            }
            (Family::Ruby, ImportForm::Module) => {
                let beside = self.beside(file, &ruby);
                (beside.as_ref().and_then(|file| project.id(file)), beside)
            }
            (Family::Ruby, _) => (
                self.below_any(file, &ruby, named(&["lib", "test", "spec"])),
                None,
            ),
            _ => {
                let is_quoted = import.flags.contains(Flags::STATIC);
                let beside = if is_quoted {
                    self.beside(file, source).and_then(|path| project.id(&path))
                } else {
                    None
                };
                // A name in angle brackets is a system header, unless the repository offers it for
                // inclusion.
                let is_root = |root: &str| {
                    is_quoted
                        || source.contains('/')
                            && !SYSTEM_HEADER_FOLDERS.contains(&path::parent(source))
                        || path::name(root) == "include"
                };
                (
                    beside.or_else(|| self.below_any(file, source, is_root)),
                    None,
                )
            }
        };
        if let Some(found) = found {
            project.record_dependency(found);
        }
        match (found, expected) {
            (Some(found), _) => ImportSource::found(Target::File(found)),
            (_, Some(expected)) if expected.contains("vendor/") => {
                ImportSource::Unresolved(UnresolvedKind::Generated)
            }
            (_, Some(expected)) => {
                ImportSource::Unresolved(self.absences.explain(&expected, &[""]))
            }
            _ => ImportSource::External(external_package(family, source)),
        }
    }
}

/// Returns the package that an external import belongs to, or an empty name for the standard
/// library.
fn external_package(family: Family, source: &str) -> Name {
    let names = |most: usize| {
        source
            .split('.')
            .take(most)
            .take_while(|name| family == Family::CSharp || !name.starts_with(char::is_uppercase))
    };
    match (family, source.split(['.', '/']).next().unwrap_or_default()) {
        (Family::Java | Family::Kotlin, "java" | "javax" | "kotlin")
        | (Family::CSharp, "System")
        | (Family::Template, _) => Name::default(),
        (Family::Java | Family::Kotlin | Family::CSharp, _) => {
            names(3).collect::<Vec<_>>().join(".").into()
        }
        (Family::C, first) if SYSTEM_HEADER_FOLDERS.contains(&first) || !source.contains('/') => {
            Name::default()
        }
        (Family::Php, _) if !source.contains('.') => Name::default(),
        (_, first) => first.into(),
    }
}
