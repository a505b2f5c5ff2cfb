//! How a script lists the files of the repository, and loads them by a computed path. An absolute
//! path starts at the source root.

use std::collections::BTreeSet;

use coderec_formats::data::Data;
use coderec_packs::Globs;
use coderec_source::{path, redact};
use coderec_syntax::Family;

use super::{Evaluator, Host, Invocation, Item, Site, Val};
use crate::{FileId, GapKind, Target};

/// What may follow the path of a module. A path with `.js` may be that of a compiled `.ts` file.
const MODULE_ENDINGS: [&str; 6] = [".js", ".ts", ".mjs", ".cjs", "/index.js", "/index.ts"];

/// A longer JSON file is data, and no config.
const MAX_JSON_LINES: u32 = 500;
/// How the keys end under which a config has a part of a path.
const JSON_KEYS: [&str; 7] = ["id", "name", "path", "prefix", "base", "root", "version"];

fn texts<'g>(texts: impl IntoIterator<Item = impl AsRef<str>>, site: Site<'g>) -> Val<'g> {
    let items = texts.into_iter();
    let items = items.map(|text| Item::new(Val::text(text.as_ref()), site));
    Val::List(items.collect())
}

fn entry<'g>(key: &str, val: Val<'g>, site: Site<'g>) -> Item<'g> {
    Item {
        key: Some(key.into()),
        ..Item::new(val, site)
    }
}

/// Only what has the form of a name or a path is taken, and nothing that may be a secret.
fn json_value<'g>(key: &str, data: &Data, site: Site<'g>) -> Option<Val<'g>> {
    let Some(text) = data.text() else {
        let entries = data
            .entries()
            .map(|(key, inner)| entry(key, json_value(key, inner, site).unwrap_or_default(), site));
        return data.entries().next().map(|_| Val::Map(entries.collect()));
    };
    let is_plain = text
        .chars()
        .all(|c| c.is_alphanumeric() || "/:._-".contains(c));
    let is_named = JSON_KEYS
        .iter()
        .any(|known| key.to_lowercase().ends_with(known));
    (is_plain && is_named && redact::clean(text) == text).then(|| Val::text(text))
}

impl<'g, H: Host<'g>> Evaluator<'g, H> {
    /// The result of a function of paths, folders or modules.
    pub(super) fn file_function(&mut self, name: &str, call: &Invocation<'g>) -> Option<Val<'g>> {
        let site = call.site;
        let first = call.args.first()?;
        if name == "url.fileURLToPath" && first.val.name() == Some("import.meta.url") {
            return Some(Val::text(&format!("/{}", first.site.unit.path)));
        }
        let written = first.val.known()?;
        let second = call.args.get(1);
        let option = |key| second.and_then(|options| options.val.entry(key));
        Some(match name {
            "require" => self.default_export(self.module_at(written, site)?, site),
            "path.dirname" => Val::text(written.rsplit_once('/')?.0),
            "path.extname" => Val::text(&written[written.rfind('.')?..]),
            "path.basename" => {
                let ending = second.map_or(Some(""), |ending| ending.val.known())?;
                let name = path::name(written);
                Val::text(name.strip_suffix(ending).unwrap_or(name))
            }
            "path.parse" => {
                let stem = entry("name", Val::text(path::stem(written)), site);
                Val::Map([stem].into())
            }
            "url.pathToFileURL" => first.val.clone(),
            "fs.readdirSync"
            | "fs-extra.readdirSync"
            | "fs.promises.readdir"
            | "fs/promises.readdir" => {
                let dir = self.folder_at(written, site)?;
                let names = self.names_in(&dir, option("recursive").is_some());
                if option("withFileTypes").is_none() {
                    return Some(texts(names, site));
                }
                let described = names.into_iter().map(|name| {
                    Item::new(
                        Val::Map([entry("name", Val::text(name), site)].into()),
                        site,
                    )
                });
                Val::List(described.collect())
            }
            "glob.sync" | "glob.globSync" | "glob.glob" | "glob.glob.sync" | "fast-glob.sync"
                if second.is_none() =>
            {
                let (start, _) = written.split_once('*')?;
                let (start, _) = start.rsplit_once('/')?;
                let dir = self.folder_at(start, site)?;
                let globs = Globs::of(&written[start.len() + 1..])?;
                let mut names = self.names_in(&dir, true);
                names.retain(|name| globs.has(name));
                texts(names.iter().map(|name| format!("/{dir}/{name}")), site)
            }
            "require-dir" => {
                let dir = self.folder_at(written, site)?;
                let mut modules = Vec::new();
                for name in self.names_in(&dir, false) {
                    if let Some(file) = self.program.project.id_in(&dir, name)
                        && file != site.unit.id
                    {
                        let module = self.default_export(Val::Module(Target::File(file)), site);
                        modules.push(entry(path::stem(name), module, site));
                    }
                }
                Val::Map(modules.into())
            }
            _ => return None,
        })
    }

    /// The entry `name` of a JSON file that is imported: a text, or a table of those.
    pub(super) fn json_member(&self, file: FileId, name: &str, site: Site<'g>) -> Option<Val<'g>> {
        let project = self.program.project;
        let described = &project[file];
        if !self.runs_script(site)
            || path::extension(&described.path) != "json"
            || described.lines > MAX_JSON_LINES
        {
            return None;
        }
        let data = project.read_input(file, GapKind::Config, coderec_formats::data::json)?;
        json_value(name, &data[name], site)
    }

    /// The folder that a path names. A relative one starts at the working directory, which is taken
    /// to be the nearest folder above `site` that has it.
    fn folder_at(&self, written: &str, site: Site) -> Option<String> {
        if let Some(from_root) = written.strip_prefix('/') {
            return path::join("", from_root.trim_start_matches('/'));
        }
        let listing = self.program.project.listing();
        path::ancestors(path::parent(&site.unit.path))
            .filter_map(|dir| path::join(dir, written))
            .find(|dir| listing.has_folder(dir))
    }

    /// The product's scripts in `dir` and the folders that have some or, if it `is_recursive`, the
    /// paths of all its scripts.
    fn names_in(&self, dir: &str, is_recursive: bool) -> BTreeSet<&'g str> {
        let mut names = BTreeSet::new();
        for (_, file) in self.program.project.files_under(dir) {
            if file.is_product()
                && file.family() == Some(Family::Script)
                && let Some(below) = path::below(&file.path, dir)
            {
                match below.split_once('/') {
                    Some((folder, _)) if !is_recursive => names.insert(folder),
                    _ => names.insert(below),
                };
            }
        }
        names
    }

    /// The module that a computed specifier names.
    pub fn module_at(&self, specifier: &str, site: Site) -> Option<Val<'g>> {
        let full = match specifier.strip_prefix('/') {
            Some(from_root) => path::join("", from_root.trim_start_matches('/'))?,
            None if specifier.starts_with('.') => {
                path::join(path::parent(&site.unit.path), specifier)?
            }
            None => return None,
        };
        let project = self.program.project;
        let with_ending = || -> Option<FileId> {
            let bare = full.strip_suffix(".js").unwrap_or(&full);
            let mut endings = MODULE_ENDINGS.iter();
            endings.find_map(|ending| project.id(&format!("{bare}{ending}")))
        };
        let file = project.id(&full).or_else(with_ending)?;
        Some(Val::Module(Target::File(file)))
    }
}
