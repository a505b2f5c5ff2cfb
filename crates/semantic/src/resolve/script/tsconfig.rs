//! Reads `tsconfig.json` and `jsconfig.json`, with their `extends` and `references`.
//!
//! We read them ourselves because `oxc_resolver` gives up on every import of a project whose config
//! is malformed or extends a package that is not installed.

use coderec_formats::data::{self, Data};
use coderec_source::path;
use globset::{GlobBuilder, GlobSet, GlobSetBuilder};
use rustc_hash::FxHashMap;

use super::files::Layout;
use crate::{FileId, GapKind, Project};

/// At most this many `extends` are followed for one config, which also ends a cycle.
const MAX_EXTENDS: u8 = 12;

/// A config merged with everything that it extends. Its paths are relative to the root.
#[derive(Clone, Default)]
pub(super) struct TsConfig {
    pub base_url: Option<String>,
    /// The patterns of `paths`, with their targets.
    paths: Vec<(String, Vec<String>)>,
    /// The folder that the targets are relative to if there is no `baseUrl`.
    paths_dir: String,
    root_dirs: Vec<String>,
    root_dir: Option<String>,
    out_dirs: Vec<String>,
    conditions: Vec<String>,
    include: Option<Vec<String>>,
    files: Option<Vec<String>>,
    exclude: Vec<String>,
}

impl TsConfig {
    /// Returns the paths that `paths` maps `specifier` to, and whether it only matched the
    /// catch-all pattern `*`.
    pub fn mapped(&self, specifier: &str) -> (Vec<String>, bool) {
        let matches =
            self.paths
                .iter()
                .filter_map(|(pattern, targets)| match pattern.split_once('*') {
                    Some((before, after)) => Some((
                        before.len(),
                        specifier.strip_prefix(before)?.strip_suffix(after)?,
                        pattern,
                        targets,
                    )),
                    None => (pattern == specifier).then_some((usize::MAX, "", pattern, targets)),
                });
        // As in TypeScript, an exact pattern wins, then the longest prefix, then the first written.
        let Some((_, star, pattern, targets)) = matches.rev().max_by_key(|(length, ..)| *length)
        else {
            return Default::default();
        };
        let base = self.base_url.as_ref().unwrap_or(&self.paths_dir);
        let stems = targets.iter().map(|target| target.replacen('*', star, 1));
        let stems = stems.filter_map(|stem| {
            stem.strip_prefix('/')
                .map_or_else(|| path::join(base, &stem), |rooted| path::join("", rooted))
        });
        (
            stems
                .filter(|stem| !stem.contains("node_modules"))
                .collect(),
            pattern == "*",
        )
    }

    /// Yields the equivalent of `stem` in each of the folders that `rootDirs` merges.
    pub fn in_other_roots<'a>(&'a self, stem: &'a str) -> impl Iterator<Item = String> {
        let below = self
            .root_dirs
            .iter()
            .filter_map(|root| path::below(stem, root))
            .min_by_key(|below| below.len());
        below.into_iter().flat_map(|below| {
            self.root_dirs
                .iter()
                .map(move |root| path::child(root, below))
        })
    }

    /// Overrides the settings with those of the file `data`, which is in `dir`. `${configDir}`
    /// expands to `own_dir`, the folder of the config at the end of the chain.
    fn apply(&mut self, data: &Data, dir: &str, own_dir: &str) {
        let place = |text: &str| match text.strip_prefix("${configDir}") {
            Some(rest) => path::join(own_dir, rest.trim_start_matches('/')),
            None => path::join(dir, text),
        };
        let places = |list: &Data| {
            list.exists()
                .then(|| list.texts().filter_map(place).collect::<Vec<_>>())
        };
        let options = &data["compilerOptions"];
        self.base_url = options["baseUrl"]
            .text()
            .and_then(place)
            .or(self.base_url.take());
        self.root_dir = options["rootDir"]
            .text()
            .and_then(place)
            .or(self.root_dir.take());
        self.out_dirs.extend(
            ["outDir", "declarationDir"]
                .iter()
                .filter_map(|key| options[key].text().and_then(place)),
        );
        self.conditions
            .extend(options["customConditions"].texts().map(str::to_owned));
        self.root_dirs =
            places(&options["rootDirs"]).unwrap_or(std::mem::take(&mut self.root_dirs));
        self.include = places(&data["include"]).or(self.include.take());
        self.files = places(&data["files"]).or(self.files.take());
        self.exclude = places(&data["exclude"]).unwrap_or(std::mem::take(&mut self.exclude));
        if options["paths"].exists() {
            let targets = |list: &Data| {
                list.texts()
                    .map(|target| {
                        target
                            .replace("${configDir}", &format!("/{own_dir}"))
                            .replace("//", "/")
                    })
                    .collect()
            };
            self.paths = options["paths"]
                .entries()
                .map(|(pattern, list)| (pattern.to_owned(), targets(list)))
                .collect();
            self.paths_dir = dir.to_owned();
        }
    }
}

/// A config, with the globs that say which files it applies to.
struct ScopedConfig {
    config: TsConfig,
    include: GlobSet,
    exclude: GlobSet,
}

fn globs(patterns: impl Iterator<Item = String>) -> GlobSet {
    let mut set = GlobSetBuilder::new();
    for pattern in patterns.flat_map(|pattern| [path::child(&pattern, "**"), pattern]) {
        // tsconfig has only `*` and `?`, so the brackets of a path such as `[id]` are literal.
        let literal = pattern
            .replace('[', "[[]")
            .replace('{', "[{]")
            .replace('}', "[}]");
        if let Ok(glob) = GlobBuilder::new(&literal).literal_separator(true).build() {
            set.add(glob);
        }
    }
    set.build().unwrap_or_default()
}

/// For each folder with a config, that config followed by those that it references.
pub(super) struct Configs(FxHashMap<String, Vec<ScopedConfig>>);

impl Configs {
    pub fn read(project: &Project, layout: &Layout) -> Self {
        let mut reader = ConfigReader {
            project,
            layout,
            parsed: FxHashMap::default(),
        };
        let mut configs = FxHashMap::default();
        for (id, file) in project.files().filter(|(_, file)| {
            ["jsconfig.json", "tsconfig.json"].contains(&path::name(&file.path))
        }) {
            let dir = path::parent(&file.path);
            // A reference to a folder needs nothing here, since that folder has its own entry.
            let references = reader.data(id)["references"]
                .items()
                .iter()
                .filter_map(|reference| project.id(&path::join(dir, reference["path"].text()?)?))
                .collect::<Vec<_>>();
            configs.insert(
                dir.to_owned(),
                [id].into_iter()
                    .chain(references)
                    .map(|id| reader.listed(id))
                    .collect(),
            );
        }
        Self(configs)
    }

    /// Finds the config for `file`. That is the nearest one that includes the file, or else the
    /// nearest one inside the folder `within`, preferring one that has `paths`.
    pub fn of(&self, file: &str, within: &str) -> Option<&TsConfig> {
        let near = || path::ancestors(file).filter_map(|dir| self.0.get_key_value(dir));
        let nearest = near()
            .next()
            .filter(|(dir, _)| path::is_within(dir, within))
            .map_or(&[][..], |(_, all)| all);
        let listed = near()
            .flat_map(|(_, all)| all)
            .find(|listed| listed.include.is_match(file) && !listed.exclude.is_match(file));
        Some(
            &listed
                .or(nearest
                    .iter()
                    .find(|listed| !listed.config.paths.is_empty()))
                .or(nearest.first())?
                .config,
        )
    }

    fn all(&self) -> impl Iterator<Item = (&String, &TsConfig)> {
        self.0
            .iter()
            .flat_map(|(dir, listed)| listed.iter().map(move |listed| (dir, &listed.config)))
    }

    pub fn conditions(&self) -> impl Iterator<Item = String> {
        self.all().flat_map(|(_, config)| config.conditions.clone())
    }

    /// Pairs each output folder with the folder of its sources, with the innermost first.
    pub fn outputs(&self) -> Vec<(String, String)> {
        let pairs = self.all().flat_map(|(dir, config)| {
            let included = config
                .include
                .iter()
                .flatten()
                .map(|pattern| pattern.split("/*").next().unwrap_or_default());
            let roots = config
                .root_dir
                .as_deref()
                .into_iter()
                .chain(included)
                .chain([dir.as_str()]);
            roots.flat_map(|root| {
                config
                    .out_dirs
                    .iter()
                    .map(move |out| (out.clone(), root.to_owned()))
            })
        });
        let mut pairs: Vec<_> = pairs.collect();
        pairs.sort_by(|a, b| b.cmp(a));
        pairs.dedup();
        pairs
    }
}

struct ConfigReader<'p> {
    project: &'p Project,
    layout: &'p Layout,
    parsed: FxHashMap<FileId, Data>,
}

impl ConfigReader<'_> {
    fn data(&mut self, id: FileId) -> &Data {
        self.parsed.entry(id).or_insert_with(|| {
            self.project
                .read_input(id, GapKind::Config, data::json)
                .unwrap_or_default()
        })
    }

    fn listed(&mut self, id: FileId) -> ScopedConfig {
        let mut config = TsConfig::default();
        let dir = path::parent(&self.project[id].path);
        let mut budget = MAX_EXTENDS;
        self.inherit(&mut config, id, dir, &mut budget);
        let everything =
            (config.include.is_none() && config.files.is_none()).then(|| dir.to_owned());
        let include = globs(
            config
                .include
                .iter()
                .chain(&config.files)
                .flatten()
                .cloned()
                .chain(everything),
        );
        ScopedConfig {
            include,
            exclude: globs(config.exclude.iter().cloned()),
            config,
        }
    }

    /// Applies to `config` everything that the file `id` extends, and then that file itself.
    fn inherit(&mut self, config: &mut TsConfig, id: FileId, own_dir: &str, budget: &mut u8) {
        let data = self.data(id).clone();
        let dir = path::parent(&self.project[id].path);
        for base in data["extends"].texts() {
            let package = super::package_name(base);
            let file = match self.layout.member(dir, package) {
                Some(member) => path::below(base, package).map(|below| path::child(member, below)),
                None if base.starts_with('.') => path::join(dir, base),
                None => None,
            };
            let found = file.and_then(|file| {
                ["", ".json", "/tsconfig.json"]
                    .iter()
                    .find_map(|suffix| self.project.id(&format!("{file}{suffix}")))
            });
            if let Some(found) = found
                && *budget > 0
            {
                *budget -= 1;
                self.inherit(config, found, own_dir, budget);
            }
        }
        config.apply(&data, dir, own_dir);
    }
}
