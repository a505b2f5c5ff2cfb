//! TypeScript and JavaScript: tsconfig paths and bundler aliases first, then Node's rules through
//! `oxc_resolver`.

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
use super::{Absences, Source, Target, UnresolvedKind};
use crate::{Ecosystem, FileId, Packages, Project};

/// In the order in which the TypeScript compiler tries them, then those that only bundlers know.
const EXTENSIONS: [&str; 12] = [
    ".ts", ".tsx", ".d.ts", ".js", ".jsx", ".mjs", ".cjs", ".mts", ".cts", ".json", ".vue",
    ".svelte",
];

/// What a file may be called when an import names its compiled form.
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
    /// Each package's folder with the name of an outside package that it needs.
    declared: FxHashSet<(&'p str, &'p str)>,
}

/// The package of a bare specifier.
fn package_name(specifier: &str) -> &str {
    let slashes = specifier.match_indices('/').map(|(at, _)| at);
    &specifier[..slashes
        .into_iter()
        .nth(usize::from(specifier.starts_with('@')))
        .unwrap_or(specifier.len())]
}

impl<'p> Resolver<'p> {
    pub fn new(project: &'p Project, packages: &'p Packages, absences: &'p Absences) -> Self {
        let mut layout = Layout::new(project, packages);
        let configs = Configs::read(project, &layout);
        layout.outputs = configs.outputs();
        let layout = Arc::new(layout);
        let strings = |list: &[&str]| list.iter().map(|it| (*it).to_owned()).collect::<Vec<_>>();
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
                .filter(|it| it.local.is_none())
                .map(|it| (package.dir.as_str(), it.key.as_str()))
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

    /// Node's answer for `specifier` in the folder `dir`.
    fn ask(&self, dir: &str, specifier: &str) -> Result<Option<FileId>, ResolveError> {
        let found = self.node.resolve(Path::new("/").join(dir), specifier)?;
        Ok(self
            .layout
            .file(found.path())
            .and_then(|file| self.project.id(&file)))
    }

    /// The file that a path from the root names, with or without its extension.
    fn at(&self, stem: &str) -> Option<FileId> {
        self.ask("", &format!("./{stem}")).ok().flatten()
    }

    pub fn resolve(&self, file: FileId, import: &Import) -> Source {
        // Loaders stand before the specifier, and a query after it.
        let specifier = import
            .source
            .rsplit('!')
            .next()
            .and_then(|it| it.split('?').next())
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
            Source::Lost(kind) if kind.is_fault() && import.flags.contains(Flags::OPTIONAL) => {
                Source::Lost(UnresolvedKind::Optional)
            }
            Source::Found {
                target: Target::File(found),
                ..
            } => {
                self.project.record_dependency(found);
                source
            }
            _ => source,
        }
    }

    fn absent(&self, stem: &str) -> UnresolvedKind {
        // Type declarations that SvelteKit and React Router write beside each route.
        if path::stem(stem) == "$types" || path::name(path::parent(stem)) == "+types" {
            return UnresolvedKind::Generated;
        }
        let has_extension = ["js", "mjs", "cjs", "jsx"].contains(&path::extension(stem));
        let kind = self
            .absences
            .explain(stem, &["", ".ts", ".tsx", "/index.ts"]);
        // Many projects ignore every `.js`, as the output of their `.ts`.
        let plain = self
            .absences
            .explain(stem, &[".js", ".jsx", "/index.js", ".json"]);
        if kind == UnresolvedKind::Missing && (has_extension || plain == UnresolvedKind::Excluded) {
            plain
        } else {
            kind
        }
    }

    fn relative(&self, file: FileId, specifier: &str) -> Source {
        let from = &self.project[file].path;
        let Some(stem) = path::join(path::parent(from), specifier) else {
            return Source::Lost(UnresolvedKind::Excluded);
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
            || Source::Lost(self.absent(&stem)),
            |found| Source::found(Target::File(found)),
        )
    }

    /// `/src/x`, which a dev server looks up in the folder that it serves.
    fn at_site_root(&self, file: FileId, rest: &str) -> Source {
        let dirs = path::ancestors(path::parent(&self.project[file].path))
            .flat_map(|dir| [dir.to_owned(), path::child(dir, "public")]);
        let found = dirs
            .into_iter()
            .find_map(|dir| self.at(&path::join(&dir, rest)?));
        found.map_or(Source::External("".into()), |found| {
            Source::found(Target::File(found))
        })
    }

    /// The aliases of Nuxt and SvelteKit, whose configs only a build writes.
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

    fn bare(&self, file: FileId, specifier: &str) -> Source {
        let from = &self.project[file].path;
        let package = package_name(specifier);
        let dir = path::parent(from);
        // A package that installs the name itself is not built by the tools of a package around it.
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
            return Source::Found {
                target: Target::File(found),
                by_alias: true,
            };
        }
        if installer
            .is_some_and(|own| self.layout.member(dir, package) == self.layout.member(own, package))
        {
            return Source::External(package.into());
        }
        let answer = self.ask(dir, specifier);
        let is_exported = !matches!(answer, Err(ResolveError::PackagePathNotExported { .. }));
        let found = match answer {
            Err(ResolveError::Builtin { .. }) => return Source::External("".into()),
            found => found
                .ok()
                .flatten()
                .or_else(|| self.ask(&files::as_built(dir), specifier).ok().flatten()),
        };
        let member = self.layout.member(dir, package);
        let found = found.or_else(|| {
            let below = path::below(specifier, package)?;
            [path::child(member?, "src"), member?.to_owned()]
                .iter()
                .find_map(|dir| self.at(&path::child(dir, below)))
        });
        if let Some(found) = found {
            return Source::Found {
                target: Target::File(found),
                by_alias: specifier.starts_with('#'),
            };
        }
        let looks_like_alias = ["@/", "~/", "@@/", "~~/", "#/"]
            .iter()
            .any(|start| specifier.starts_with(start));
        let stems = stems.into_iter().filter(|_| is_alias).chain(
            member.map(|dir| path::child(dir, path::below(specifier, package).unwrap_or_default())),
        );
        let explained = stems.map(|stem| self.absent(&stem)).max();
        match explained {
            Some(UnresolvedKind::Missing)
                if is_exported
                    && member.is_some_and(|dir| {
                        self.absent(&path::child(dir, "dist/index")) == UnresolvedKind::Generated
                    }) =>
            {
                Source::Lost(UnresolvedKind::Generated)
            }
            Some(UnresolvedKind::Missing) if member.is_some() => {
                Source::Lost(UnresolvedKind::Missing)
            }
            Some(kind) if kind != UnresolvedKind::Missing => Source::Lost(kind),
            _ if is_alias || looks_like_alias => Source::Lost(UnresolvedKind::Alias),
            // Modules that a runtime or a bundler makes up, and URLs.
            _ if specifier.contains(':') || specifier.starts_with(['#', '$']) => {
                Source::External("".into())
            }
            _ => Source::External(package.into()),
        }
    }
}
