//! Reads the import aliases in bundlers' config files. The files are evaluated as constants, and
//! never run.

use coderec_formats::data;
use coderec_source::path;
use coderec_syntax::{Family, Kind, Node, Role};
use regex::Regex;

use crate::value::ConfigScript;
use crate::{FileId, GapKind, Project, Value};

/// The tools whose config files, such as `vite.config.ts`, may define aliases.
const BUNDLERS: [&str; 16] = [
    "vite",
    "vitest",
    "webpack",
    "rspack",
    "rsbuild",
    "rollup",
    "craco",
    "next",
    "astro",
    "nuxt",
    "svelte",
    "babel",
    "vue",
    "electron",
    "tsup",
    "docusaurus",
];

struct Alias {
    find: Regex,
    /// A path from the root, in which `$1` stands for a group of the pattern.
    replacement: String,
}

/// The aliases of each package, by its folder, with the innermost package first.
pub(super) struct Aliases(Vec<(String, Vec<Alias>)>);

impl Aliases {
    pub fn read(project: &Project) -> Self {
        let mut found = Vec::new();
        for (id, file) in project.files() {
            let name = path::name(&file.path);
            let tool = name
                .split(['.', '-'])
                .next()
                .filter(|tool| BUNDLERS.contains(tool) && name.matches('.').count() > 1);
            if tool.is_none() && name != ".babelrc" {
                continue;
            }
            // Some projects keep their configs in a folder below the package.
            let dir = path::parent(&file.path);
            let package = path::ancestors(dir)
                .find(|dir| project.id_in(dir, "package.json").is_some())
                .unwrap_or(dir);
            let mut reader = AliasReader {
                project,
                id,
                dir: package,
                aliases: Vec::new(),
            };
            match tool {
                Some(tool) if file.family() == Some(Family::Script) => reader.script(tool),
                Some(_) => {}
                None => reader.babelrc(),
            }
            found.push((package.to_owned(), reader.aliases));
        }
        found.sort_by_key(|(dir, _)| std::cmp::Reverse(dir.len()));
        Self(found)
    }

    /// Returns the paths that `specifier` maps to in the configs above `file`, up to the folder
    /// `top`.
    pub fn apply(&self, file: &str, specifier: &str, top: &str) -> Vec<String> {
        let above = self
            .0
            .iter()
            .filter(|(dir, _)| path::is_within(file, dir) && path::is_within(dir, top));
        let matching = above
            .flat_map(|(_, aliases)| aliases)
            .filter(|alias| alias.find.is_match(specifier));
        matching
            .filter_map(|alias| {
                path::join(
                    "",
                    alias
                        .find
                        .replace(specifier, &alias.replacement)
                        .trim_start_matches('/'),
                )
            })
            .collect()
    }
}

struct AliasReader<'p> {
    project: &'p Project,
    id: FileId,
    dir: &'p str,
    aliases: Vec<Alias>,
}

impl AliasReader<'_> {
    fn script(&mut self, tool: &str) {
        let Some(script) = ConfigScript::load(self.project, self.id) else {
            return;
        };
        let is_alias = |node: Option<Node>| {
            node.and_then(Node::name)
                .is_some_and(|name| ["alias", "resolveAlias", "entries"].contains(&name))
        };
        for node in script.unit.body.root().walk() {
            let target = node.get(Role::Target);
            let value = node.get(Role::Value);
            match (node.kind(), value) {
                (Kind::Pair, Some(value)) if is_alias(Some(node)) => {
                    self.table(script.value_of(value.id()))
                }
                (Kind::Assign, Some(value)) if is_alias(target) => {
                    self.table(script.value_of(value.id()))
                }
                (Kind::Assign, Some(value))
                    if is_alias(target.and_then(|target| target.get(Role::Receiver))) =>
                {
                    let key = target.and_then(|target| {
                        target
                            .get(Role::Value)
                            .and_then(Node::string)
                            .or(target.name().map(Into::into))
                    });
                    if let Some(key) = key {
                        self.add(&key, &script.value_of(value.id()));
                    }
                }
                (Kind::Map, _) => self.entry(&script, node),
                _ => {}
            }
        }
        // Some frameworks have aliases that no config mentions.
        let defaults: &[(&str, &str)] = match tool {
            "svelte" => &[("$lib", "./src/lib")],
            "nuxt" => &[
                ("~", "./app"),
                ("@", "./app"),
                ("~", "."),
                ("@", "."),
                ("~~", "."),
                ("@@", "."),
            ],
            "vue" => &[("@", "./src")],
            "docusaurus" => &[("@site", ".")],
            _ => &[],
        };
        for (key, target) in defaults.iter() {
            self.add(key, &Value::Text((*target).to_owned()));
        }
    }

    fn babelrc(&mut self) {
        let config = self
            .project
            .read_input(self.id, GapKind::Config, data::json)
            .unwrap_or_default();
        let options = config["plugins"]
            .items()
            .iter()
            .filter_map(|plugin| plugin.items().get(1));
        for (key, target) in options.flat_map(|options| options["alias"].entries()) {
            self.add(
                key,
                &Value::Text(target.text().unwrap_or_default().to_owned()),
            );
        }
    }

    /// Reads an object that maps aliases to their targets.
    fn table(&mut self, table: Value) {
        if let Value::Map(entries) = table {
            for (key, target) in entries.iter() {
                self.add(key, target);
            }
        }
    }

    /// Reads an object of the form `{ find, replacement }`, wherever in the config it is.
    fn entry(&mut self, script: &ConfigScript, entry: Node) {
        let field = |name| {
            entry
                .children()
                .find(|pair| pair.name() == Some(name))
                .and_then(|pair| pair.get(Role::Value))
        };
        let (Some(find), Some(replacement)) = (field("find"), field("replacement")) else {
            return;
        };
        let target = script.value_of(replacement.id());
        let pattern = find
            .text()
            .strip_prefix('/')
            .and_then(|literal| literal.rsplit_once('/'));
        match (
            script.value_of(find.id()).text(),
            pattern,
            self.target_path(&target),
        ) {
            (Some(key), ..) => self.add(key, &target),
            (_, Some((pattern, _)), Some(replacement)) => {
                // JavaScript's `$1x` means group 1 and then `x`, which `regex` writes as `${1}x`.
                let replacement = (1..10).fold(replacement, |text, group| {
                    text.replace(&format!("${group}"), &format!("${{{group}}}"))
                });
                self.aliases
                    .extend(Regex::new(pattern).map(|find| Alias { find, replacement }));
            }
            _ => {}
        }
    }

    /// Converts an alias's target to a path from the root. Returns `None` if it names another
    /// package.
    fn target_path(&self, target: &Value) -> Option<String> {
        let text = target.text()?;
        let is_there =
            |dir: &String| self.project.listing().has_folder(dir) || self.project.id(dir).is_some();
        let target_path = match text.strip_prefix('/') {
            // To Vite, a leading slash is the project's own folder.
            Some(rooted) => Some(path::join(self.dir, rooted)?)
                .filter(|own| !path::is_within(rooted, self.dir) && is_there(own))
                .or(path::join("", rooted)),
            None => path::join(self.dir, text).filter(|own| text.starts_with('.') || is_there(own)),
        };
        Some(format!(
            "{}{}",
            target_path.filter(|target_path| !target_path.contains("node_modules"))?,
            if text.ends_with('/') { "/" } else { "" }
        ))
    }

    fn add(&mut self, key: &str, target: &Value) {
        let Some(target_path) = self.target_path(target) else {
            return;
        };
        // To webpack, a key that ends in `$` matches only in full.
        let (key, rest) = key
            .strip_suffix('$')
            .map_or((key, "(/.*)?"), |exact| (exact, "()"));
        let find = Regex::new(&format!(
            "^{}{rest}$",
            regex::escape(key.trim_end_matches("/*").trim_end_matches('/'))
        ));
        let replacement = format!(
            "{}${{1}}",
            target_path.trim_end_matches("/*").replace('$', "$$")
        );
        self.aliases
            .extend(find.map(|find| Alias { find, replacement }));
    }
}
