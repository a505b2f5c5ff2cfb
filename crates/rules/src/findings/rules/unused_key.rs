//! A key of a catalog of translations that nothing looks up.

use coderec_facts::words::Place;
use rustc_hash::FxHashSet;

use super::prelude::*;
use crate::check::is_chronicle;
use crate::findings::catalogs::{Catalog, is_plain_key, without_variant};

pub(crate) const RULE: Rule = Rule::finding("unused-key", Kind::DeadCode, Check::Repository(check))
    .claiming_absence()
    .finds("A key of an English catalog of translations that nothing looks up.")
    .spares(
        "Catalogs of which code spells out less than two thirds; keys whose start, end or parent \
         is a string in the code, and so may be assembled; and sections of which no key is \
         written anywhere, which a library may read.",
    );

/// The code spells its keys out if it has at least this many of a catalog's,
const MIN_WRITTEN_KEYS: usize = 5;
/// and this many for each one that it lacks.
const WRITTEN_PER_UNWRITTEN: usize = 2;

/// A shorter string with no dot in it starts or ends a key by chance.
const MIN_PART_BYTES: usize = 6;

/// The search for the uses of one catalog's keys.
struct Search<'c> {
    context: &'c Context<'c>,
    catalog: &'c Catalog,
    /// The folder that holds the catalogs of all languages.
    folder: &'c str,
}

fn check(context: &Context) -> Vec<Diagnostic> {
    let catalogs = context.catalogs.all.iter();
    catalogs
        .flat_map(|catalog| check_catalog(&Search::new(context, catalog)))
        .collect()
}

fn check_catalog(search: &Search) -> Vec<Diagnostic> {
    let keys = search.catalog.keys.keys().map(String::as_str);
    let (written, unwritten): (Vec<&str>, Vec<&str>) =
        keys.partition(|key| search.is_written(key) || search.is_written(without_variant(key)));
    if written.len() < MIN_WRITTEN_KEYS.max(unwritten.len() * WRITTEN_PER_UNWRITTEN) {
        return Vec::new();
    }
    let used_sections: FxHashSet<&str> = written.iter().map(|key| section(key)).collect();
    let mut diagnostics = Vec::new();
    for key in unwritten {
        // A section of which no key is written may be a library's.
        let is_in_used_section = !key.contains('.') || used_sections.contains(section(key));
        if is_plain_key(key) && is_in_used_section && !search.may_be_used(key) {
            diagnostics.push(diagnostic(search, key, written.len()));
        }
    }
    diagnostics
}

/// The first name of `key`.
fn section(key: &str) -> &str {
    key.split('.').next().unwrap_or_default()
}

fn dots(key: &str) -> impl Iterator<Item = usize> {
    key.match_indices('.').map(|(dot, _)| dot)
}

impl<'c> Search<'c> {
    fn new(context: &'c Context<'c>, catalog: &'c Catalog) -> Self {
        // Each language has either a file or a folder of its own.
        let mut folder = path::parent(context.path(catalog.file));
        if path::name(folder).starts_with("en") {
            folder = path::parent(folder);
        }
        Self {
            context,
            catalog,
            folder,
        }
    }

    fn extension(&self) -> &str {
        path::extension(self.context.path(self.catalog.file))
    }

    /// Whether `file` may look keys up, and is not another language's catalog.
    fn is_user(&self, file: FileId) -> bool {
        let file = self.context.file(file);
        !path::is_within(&file.path, self.folder)
            || file.is_source() && path::extension(&file.path) != self.extension()
    }

    fn is_written(&self, text: &str) -> bool {
        let mut mentions = self.context.words.active(text);
        mentions.any(|mention| self.is_user(mention.file))
    }

    /// Whether `key` may be looked up although it is written nowhere as a whole.
    fn may_be_used(&self, key: &str) -> bool {
        self.context.libraries.owns_translation_key(key)
            || self.may_be_assembled(key)
            || dots(key).any(|dot| self.may_be_scoped(key, dot))
            || self.may_be_relative(key)
            || self.may_be_picked_by_context(key)
            || self.is_read_as_member(key)
            || self.is_named_in_catalog(key)
    }

    fn may_be_assembled(&self, key: &str) -> bool {
        let words = &self.context.words;
        words.starts_of(key).chain(words.ends_of(key)).any(|part| {
            self.is_user(part.file)
                && (part.text.contains('.') || part.text.len() >= MIN_PART_BYTES)
        })
    }

    /// Whether the part of `key` before `dot` is a string that may be given as a scope. A scope of
    /// one word counts only if the rest of the key is written too.
    fn may_be_scoped(&self, key: &str, dot: usize) -> bool {
        let scope = &key[..dot];
        let rest = &key[dot + 1..];
        let mut mentions = self.context.words.active(scope);
        mentions.any(|mention| mention.place == Place::Text && self.is_user(mention.file))
            && (scope.contains('.') || rest.contains('.') && self.is_written(rest))
    }

    /// In Rails, whose catalogs are YAML, a view looks up `.title` below its own path.
    fn may_be_relative(&self, key: &str) -> bool {
        matches!(self.extension(), "yml" | "yaml")
            && dots(key).any(|dot| self.is_written(&key[dot..]))
    }

    /// A lookup of `friend` with a `context` may find `friend_close`.
    fn may_be_picked_by_context(&self, key: &str) -> bool {
        let Some((stem, _)) = key.rsplit_once('_') else {
            return false;
        };
        let words = &self.context.words;
        self.catalog.keys.contains_key(stem)
            && words
                .active(stem)
                .any(|mention| mention.place == Place::Text && words.has("context", mention.file))
    }

    /// Whether a script reads the catalog as an object, and takes `key` or any member of a section
    /// around it.
    fn is_read_as_member(&self, key: &str) -> bool {
        let ends_path =
            |rest: &str| !rest.starts_with(|c: char| c.is_alphanumeric() || "_-.".contains(c));
        // A top-level section's name is too common to count.
        let mut sections = dots(key).skip(1).map(|dot| &key[..dot]);
        sections.any(|section| self.has_member_path(section, |rest| rest.starts_with('[')))
            || key.contains('.') && self.has_member_path(key, ends_path)
    }

    /// Whether a script that loads JSON has `path`, with text after it that `is_followed_by` takes.
    fn has_member_path(&self, path: &str, is_followed_by: impl Fn(&str) -> bool) -> bool {
        let context = self.context;
        let loads_json = |file: FileId| {
            let mut imports = context.graph.imports.from(file).iter();
            context.words.has("readFile", file)
                || imports.any(|edge| context.path(edge.to).ends_with(".json"))
        };
        let last_name = path.rsplit('.').next().unwrap_or_default();
        context
            .words
            .active(last_name)
            .filter(|mention| mention.place == Place::Code && loads_json(mention.file))
            .filter_map(|mention| context.unit(mention.file))
            .any(|unit| unit.body.text().split(path).skip(1).any(&is_followed_by))
    }

    /// Whether a text of a catalog names `key`, as one does that tells users to pick it. A catalog
    /// in JSON or YAML may have its own key once, and one in PHP never has it whole.
    fn is_named_in_catalog(&self, key: &str) -> bool {
        let context = self.context;
        let mut mentions = context.words.active(key);
        key.contains('.')
            && mentions.any(|found| found.count > 1 || context.path(found.file).ends_with(".php"))
    }
}

/// Where a document names `key`, if that cannot be chance.
fn documented_at(context: &Context, key: &str) -> Option<Anchor> {
    if !key.contains(['.', '_']) {
        return None;
    }
    let mut mentions = context.words.all(key).iter();
    let mention = mentions
        .find(|mention| mention.place == Place::Doc && !is_chronicle(context.path(mention.file)))?;
    Some(context.at(mention.file, mention.line))
}

/// `written` is how many keys of the catalog the code does spell out.
fn diagnostic(search: &Search, key: &str, written: usize) -> Diagnostic {
    let context = search.context;
    let at = context.at(search.catalog.file, search.catalog.keys[key]);
    let name = shown(key);
    let folder = code(path::shown(search.folder));
    let title = format!("Nothing looks up the translation key {name}");
    let steelman = format!(
        "It could be assembled, but no string in {} starts or ends it, while {} of {} are spelled \
         out.",
        context.searched(),
        count(written, "key"),
        code(&at.file)
    );
    let impact = format!("Translators keep up a text in {folder} that nobody sees.");
    let mut judgement = Judgement::confirmed(Severity::Low, steelman, impact);
    if let Some(document) = documented_at(context, key) {
        let document = code(document);
        judgement.downgrade(format!("{document} names it, so users may look it up."));
    }
    let evidence = format!("Outside {folder}, no code, template or config has {name}.");
    Diagnostic::new(key, title, at, judgement)
        .evidence([evidence])
        .symbol(key)
        .group(format!("unused translation keys in {folder}"))
}
