//! Resolves TypeScript and JavaScript. It tries tsconfig paths and bundler aliases first, and then
//! Node's rules through `oxc_resolver`.

mod aliases;
mod auto_imports;
mod exports;
mod files;
mod tsconfig;

use std::path::Path;
use std::sync::Arc;

use coderec_source::path;
use coderec_syntax::{Flags, Import, ImportForm};
use oxc_resolver::{ResolveError, ResolveOptions, ResolverGeneric};
use rustc_hash::FxHashSet;

use self::aliases::Aliases;
pub(super) use self::auto_imports::AutoImports;
use self::files::{Files, Layout};
use self::tsconfig::Configs;
use super::{Absences, ImportSource, Target, UnresolvedKind};
use crate::{Ecosystem, FileId, Packages, Project};

/// The extensions in the order in which the TypeScript compiler tries them, followed by those that
/// only bundlers know.
const EXTENSIONS: [&str; 12] = [
    ".ts", ".tsx", ".d.ts", ".js", ".jsx", ".mjs", ".cjs", ".mts", ".cts", ".json", ".vue",
    ".svelte",
];

/// An import may name the compiled file, as in `./a.js` for `a.ts`. These are the extensions to try
/// in place of each written one.
const SOURCES_OF: [(&str, &[&str]); 4] = [
    (".js", &[".ts", ".tsx", ".d.ts", ".js", ".jsx"]),
    (".jsx", &[".tsx", ".ts", ".jsx"]),
    (".mjs", &[".mts", ".d.mts", ".mjs"]),
    (".cjs", &[".cts", ".d.cts", ".cjs"]),
];

pub(super) struct Resolver<'p> {
    project: &'p Project,
    absences: &'p Absences<'p>,
    layout: Arc<Layout>,
    node: ResolverGeneric<Files>,
    configs: Configs,
    aliases: Aliases,
    /// The folder of each package, paired with each external package that it depends on.
    declared: FxHashSet<(&'p str, &'p str)>,
}

/// Returns the package of a bare specifier: its first segment, or its first two if it has a scope.
fn package_name(specifier: &str) -> &str {
    let mut slashes = specifier.match_indices('/').map(|(at, _)| at);
    let end = slashes.nth(usize::from(specifier.starts_with('@')));
    &specifier[..end.unwrap_or(specifier.len())]
}

impl<'p> Resolver<'p> {
    pub fn new(project: &'p Project, packages: &'p Packages, absences: &'p Absences) -> Self {
        let mut layout = Layout::new(project, packages);
        let configs = Configs::read(project, &layout);
        layout.outputs = configs.outputs();
        let layout = Arc::new(layout);
        let strings = |list: &[&str]| {
            list.iter()
                .map(|text| (*text).to_owned())
                .collect::<Vec<_>>()
        };
        let conditions = strings(&[
            "types",
            "import",
            "require",
            "node",
            "module",
            "development",
        ]);
        let options = ResolveOptions {
            condition_names: conditions.into_iter().chain(configs.conditions()).collect(),
            extensions: strings(&EXTENSIONS),
            extension_alias: SOURCES_OF
                .iter()
                .map(|(written, real)| ((*written).to_owned(), strings(real)))
                .collect(),
            main_fields: strings(&["types", "typings", "main", "module"]),
            builtin_modules: true,
            symlinks: false,
            node_path: false,
            ..ResolveOptions::default()
        };
        let node = ResolverGeneric::new_with_file_system(Files::of(layout.clone()), options);
        let declared = packages.of(Ecosystem::Npm).flat_map(|package| {
            package
                .requirements
                .iter()
                .filter(|requirement| requirement.local.is_none())
                .map(|requirement| (package.dir.as_str(), requirement.key.as_str()))
        });
        Self {
            project,
            absences,
            layout,
            node,
            configs,
            aliases: Aliases::read(project),
            declared: declared.collect(),
        }
    }

    /// Resolves `specifier` from the folder `dir` as Node would.
    fn resolve_like_node(
        &self,
        dir: &str,
        specifier: &str,
    ) -> Result<Option<FileId>, ResolveError> {
        let found = self.node.resolve(Path::new("/").join(dir), specifier)?;
        Ok(self
            .layout
            .file(found.path())
            .and_then(|file| self.project.id(&file)))
    }

    /// Finds the file at a path from the root, which may lack its extension.
    fn at(&self, stem: &str) -> Option<FileId> {
        self.resolve_like_node("", &format!("./{stem}"))
            .ok()
            .flatten()
    }

    pub fn resolve(&self, file: FileId, import: &Import) -> ImportSource {
        // webpack's loaders come before the specifier, and a query after it.
        let specifier = import
            .source
            .rsplit('!')
            .next()
            .and_then(|request| request.split('?').next())
            .unwrap_or_default();
        let is_relative = [".", ".."].contains(&specifier.split('/').next().unwrap_or_default());
        let source = match specifier.strip_prefix('/') {
            _ if is_relative || import.form == ImportForm::Module => self.relative(file, specifier),
            Some(rest)
                if self
                    .aliases
                    .apply(&self.project[file].path, specifier, "")
                    .is_empty() =>
            {
                self.at_site_root(file, rest)
            }
            _ => self.bare(file, specifier),
        };
        match source {
            ImportSource::Unresolved(kind)
                if kind.is_fault() && import.flags.contains(Flags::OPTIONAL) =>
            {
                ImportSource::Unresolved(UnresolvedKind::Optional)
            }
            ImportSource::Found {
                target: Target::File(found),
                ..
            } => {
                self.project.record_dependency(found);
                source
            }
            _ => source,
        }
    }

    /// Says why there is no file at `stem`.
    fn explain_absence(&self, stem: &str) -> UnresolvedKind {
        // Type declarations that SvelteKit and React Router write beside each route.
        if path::stem(stem) == "$types" || path::name(path::parent(stem)) == "+types" {
            return UnresolvedKind::Generated;
        }
        let has_extension = ["js", "mjs", "cjs", "jsx"].contains(&path::extension(stem));
        let kind = self
            .absences
            .explain(stem, &["", ".ts", ".tsx", "/index.ts"]);
        // Many projects ignore all `.js` files as the output of their `.ts` files, so an ignored
        // `.js` is weaker evidence that the module is generated.
        let plain = self
            .absences
            .explain(stem, &[".js", ".jsx", "/index.js", ".json"]);
        if kind == UnresolvedKind::Missing && (has_extension || plain == UnresolvedKind::Excluded) {
            plain
        } else {
            kind
        }
    }

    fn relative(&self, file: FileId, specifier: &str) -> ImportSource {
        let from = &self.project[file].path;
        let Some(stem) = path::join(path::parent(from), specifier) else {
            return ImportSource::Unresolved(UnresolvedKind::Excluded);
        };
        let is_folder = specifier.ends_with(['/', '.']);
        let found = self.at(&if is_folder {
            format!("{stem}/")
        } else {
            stem.clone()
        });
        let found = found.or_else(|| {
            self.configs
                .of(from, "")?
                .in_other_roots(&stem)
                .find_map(|other| self.at(&other))
        });
        found.map_or_else(
            || ImportSource::Unresolved(self.explain_absence(&stem)),
            |found| ImportSource::found(Target::File(found)),
        )
    }

    /// Resolves a specifier such as `/src/x`, which a dev server looks up in the folder that it
    /// serves.
    fn at_site_root(&self, file: FileId, rest: &str) -> ImportSource {
        let dirs = path::ancestors(path::parent(&self.project[file].path))
            .flat_map(|dir| [dir.to_owned(), path::child(dir, "public")]);
        let found = dirs
            .into_iter()
            .find_map(|dir| self.at(&path::join(&dir, rest)?));
        found.map_or(ImportSource::External("".into()), |found| {
            ImportSource::found(Target::File(found))
        })
    }

    /// Applies the aliases of Nuxt and SvelteKit, whose configs exist only after a build.
    fn built_in_alias(&self, dir: &str, specifier: &str) -> Vec<String> {
        let (alias, rest) = specifier.split_once('/').unwrap_or((specifier, ""));
        let (framework, folders): (_, &[&str]) = match alias {
            "~" | "@" => ("nuxt", &["app", "src", ""]),
            "~~" | "@@" => ("nuxt", &[""]),
            "$lib" => ("@sveltejs/kit", &["src/lib"]),
            _ => return Vec::new(),
        };
        let root = path::ancestors(dir).find(|dir| self.declared.contains(&(*dir, framework)));
        folders
            .iter()
            .filter_map(|folder| path::join(&path::child(root?, folder), rest))
            .collect()
    }

    /// Resolves a specifier that is not a path. It may be an alias, a workspace member or an
    /// external package.
    fn bare(&self, file: FileId, specifier: &str) -> ImportSource {
        let from = &self.project[file].path;
        let package = package_name(specifier);
        let dir = path::parent(from);
        // If a package depends on this name itself, the configs of the packages around it do not
        // apply.
        let installer = path::ancestors(dir).find(|dir| self.declared.contains(&(*dir, package)));
        let config = self.configs.of(from, installer.unwrap_or_default());
        let (mut stems, is_catch_all) = config
            .map(|config| config.mapped(specifier))
            .unwrap_or_default();
        let mut is_alias = !stems.is_empty() && !is_catch_all;
        let aliased = self
            .aliases
            .apply(from, specifier, installer.unwrap_or_default());
        is_alias |= !aliased.is_empty();
        stems.extend(
            aliased
                .into_iter()
                .chain(self.built_in_alias(dir, specifier)),
        );
        let based = config.and_then(|config| path::join(config.base_url.as_ref()?, specifier));
        if let Some(found) = stems.iter().chain(&based).find_map(|stem| {
            self.at(stem)
                .or_else(|| self.project.id(&self.layout.source_of(stem)?))
        }) {
            return ImportSource::Found {
                target: Target::File(found),
                by_alias: true,
            };
        }
        // A declared dependency is external, unless a nearer workspace member has its name.
        if installer
            .is_some_and(|own| self.layout.member(dir, package) == self.layout.member(own, package))
        {
            return ImportSource::External(package.into());
        }
        let answer = self.resolve_like_node(dir, specifier);
        let is_exported = !matches!(answer, Err(ResolveError::PackagePathNotExported { .. }));
        let found = match answer {
            Err(ResolveError::Builtin { .. }) => return ImportSource::External("".into()),
            found => found.ok().flatten().or_else(|| {
                self.resolve_like_node(&files::as_built(dir), specifier)
                    .ok()
                    .flatten()
            }),
        };
        let member = self.layout.member(dir, package);
        // A member's manifest may point at built files that we cannot map, so try its sources.
        let found = found.or_else(|| {
            let below = path::below(specifier, package)?;
            [path::child(member?, "src"), member?.to_owned()]
                .iter()
                .find_map(|dir| self.at(&path::child(dir, below)))
        });
        if let Some(found) = found {
            return ImportSource::Found {
                target: Target::File(found),
                by_alias: specifier.starts_with('#'),
            };
        }
        // Nothing was found. What remains is to decide why.
        let looks_like_alias = ["@/", "~/", "@@/", "~~/", "#/"]
            .iter()
            .any(|start| specifier.starts_with(start));
        if !is_alias {
            stems.clear();
        }
        stems.extend(
            member.map(|dir| path::child(dir, path::below(specifier, package).unwrap_or_default())),
        );
        let explained = stems
            .into_iter()
            .map(|stem| self.explain_absence(&stem))
            .max();
        match explained {
            Some(UnresolvedKind::Missing)
                if is_exported
                    && member.is_some_and(|dir| {
                        self.explain_absence(&path::child(dir, "dist/index"))
                            == UnresolvedKind::Generated
                    }) =>
            {
                ImportSource::Unresolved(UnresolvedKind::Generated)
            }
            Some(UnresolvedKind::Missing) if member.is_some() => {
                ImportSource::Unresolved(UnresolvedKind::Missing)
            }
            Some(kind) if kind != UnresolvedKind::Missing => ImportSource::Unresolved(kind),
            _ if is_alias || looks_like_alias => ImportSource::Unresolved(UnresolvedKind::Alias),
            // These are URLs, and virtual modules that a runtime or a bundler provides.
            _ if specifier.contains(':') || specifier.starts_with(['#', '$']) => {
                ImportSource::External("".into())
            }
            _ => ImportSource::External(package.into()),
        }
    }
}
