//! Uses that no edge of the graph shows: a path in a script or a string, and a name that was not
//! resolved.

use coderec_semantic::{FileId, Symbol};
use coderec_source::path;
use coderec_syntax::{DeclKind, Family};

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::Facts;
use crate::words::{Mention, Phrase, Place, Words, base};
use coderec_source::pattern;

const OUTPUTS: [&str; 8] = ["dist", "build", "out", "lib", "src", "esm", "cjs", "js"];

/// The names of a written path that say where it leads, the last without its extension.
fn names(written: &str) -> Vec<&str> {
    let mut names: Vec<&str> = written
        .split('/')
        .filter(|it| !["", ".", "..", "@"].contains(it))
        .collect();
    if let Some(last) = names
        .last_mut()
        .filter(|it| coderec_source::Language::of(it).is_some())
    {
        *last = path::stem(last);
    }
    names
}

/// Whether `phrase` may be the path, the dotted name or the built output of `file`, which has the
/// names `own`.
fn is_path_of(facts: &Facts, phrase: &Phrase, file: FileId, own: &[&str]) -> bool {
    let project = facts.project();
    let target = facts.path(file);
    let is_index =
        ["index", "__init__"].contains(&base(target)) && base(&phrase.text) != base(target);
    let own = &own[..own.len() - usize::from(is_index)];
    // Most phrases are the dotted names of namesakes in other packages.
    if let [.., package, _] = own
        && project[file].family() == Some(Family::Python)
        && !phrase.text.starts_with('.')
        && ["/", ".py", package]
            .iter()
            .all(|it| !phrase.text.contains(it))
    {
        return false;
    }
    let language = coderec_source::Language::of(&phrase.text);
    if project[file].family() == Some(Family::Python)
        && !phrase.text.contains('/')
        && language.is_none()
    {
        let written: Vec<&str> = phrase.text.split('.').filter(|it| !it.is_empty()).collect();
        // One word is a module only where a command line or a manifest has it.
        let least = if project[phrase.file].summary().is_none() && own.len() == 1
            || phrase.text.starts_with('.')
        {
            1
        } else {
            2
        };
        return [0, 1].iter().any(|less| {
            written.len() >= least + less && own.ends_with(&written[..written.len() - less])
        });
    }
    let is_web = |name: &str| matches!(name, "TypeScript" | "JavaScript");
    let fits = language
        .zip(project[file].language)
        .is_none_or(|(a, b)| a == b || is_web(a.name) && is_web(b.name));
    let written = names(&phrase.text);
    let rest = &written[written
        .iter()
        .rposition(|it| OUTPUTS.contains(it))
        .map_or(0, |at| at + 1)
        .min(written.len().saturating_sub(1))..];
    let is_relative = phrase.text.starts_with("./") || phrase.text.starts_with("../");
    if written.len() == 1 {
        let is_beside = path::ancestors(path::parent(facts.path(phrase.file)))
            .any(|dir| names(dir) == own[..own.len().saturating_sub(1)]);
        return fits
            && own.ends_with(&written)
            && (language.is_some() && base(target) != "index"
                || is_beside && (is_relative || language.is_some()));
    }
    // A path without an extension may as well be an address or a key.
    let is_address = language.is_none() && phrase.text.starts_with('/');
    fits && !is_address
        && !phrase.text.contains('*')
        && (own.ends_with(&written)
            || language.is_some() && own.ends_with(rest) && rest.len() < written.len()
            || own.len() > 1 && written.ends_with(own))
}

/// Matches code that lists a folder, or loads a module whose name is computed.
pub(super) fn lister() -> &'static regex::Regex {
    pattern!(
        r"(?i)readdir|glob(Sync|by)?[(<]|require\.context|listdir|scandir|iterdir|import_module|import_string|__import__|(?-i:\bDir[.\[])|walk_packages|iter_modules|require_?(dir|all)|autoload|(?-i:Finder)|File::(all)?files|DirectoryIterator|\b(import|require)\(.*(\$\{|\+)"
    )
}

/// Whether a program may load the files of the folder that `phrase` names.
fn is_folder_of(facts: &Facts, phrase: &Phrase, dir: &str) -> bool {
    let from = &facts.project()[phrase.file];
    if !from.is_product() {
        return false;
    }
    let written = phrase.text.split('*').next().unwrap_or_default();
    let dotted = written.replace('.', "/");
    let written = names(if written.contains('/') {
        written
    } else {
        &dotted
    });
    let is_glob = phrase.text.contains('*') && !from.path.contains("config");
    !written.is_empty()
        && (names(dir).ends_with(&written)
            || is_glob && written.len() > 1 && names(dir).ends_with(&written[1..]))
        && !["src", "app", "lib"].contains(&path::name(dir))
        && (is_glob || facts.is_near(phrase.file, phrase.line, lister()))
}

/// For each folder, the strings with which a program may list it.
pub(super) type Listings<'w> = FxHashMap<&'w str, Vec<&'w Phrase>>;

pub(super) fn listings<'w>(facts: &Facts<'w>, words: &'w Words) -> Listings<'w> {
    let files = facts.project().files().filter(|(_, it)| it.is_product());
    let folders: FxHashSet<&str> = files
        .flat_map(|(_, it)| path::ancestors(&it.path).skip(1))
        .collect();
    let of_folder = |dir: &'w str| {
        (
            dir,
            words
                .paths_to(base(dir))
                .iter()
                .filter(|it| it.place == Place::Text && is_folder_of(facts, it, dir))
                .collect(),
        )
    };
    folders.into_par_iter().map(of_folder).collect()
}

/// The files that name `file` by its path, or list its folder, and whether each does so in an
/// import.
pub(super) fn of_path(
    facts: &Facts,
    words: &Words,
    listings: &Listings,
    file: FileId,
) -> Vec<(FileId, bool)> {
    let target = facts.path(file);
    let imports = &facts.graph.imports;
    let is_open = |it: &&Phrase| {
        // An import counts only if it was not resolved, or names a package that is not declared.
        let is_resolved = imports
            .from(it.file)
            .iter()
            .any(|edge| edge.to == file && it.place == Place::Import || edge.line == it.line)
            || coderec_semantic::run_of(&facts.wiring.links, it.file, |link| link.from)
                .iter()
                .any(|link| link.to == file);
        let is_import = it.place == Place::Import || it.place == Place::Code;
        let is_placed = is_import
            && it.text.starts_with('.')
            && path::join(path::parent(facts.path(it.file)), &it.text)
                .is_some_and(|found| !target.starts_with(names(&found).join("/").as_str()));
        it.file != file && it.place.is_active() && !is_resolved && !is_placed
    };
    let is_index = ["index", "__init__"].contains(&base(target));
    let own = [base(target)]
        .into_iter()
        .chain(is_index.then(|| base(path::parent(target))));
    let path = names(target);
    let direct = own
        .flat_map(|name| words.paths_to(name))
        .filter(|it| is_path_of(facts, it, file, &path));
    let listed = path::ancestors(target)
        .skip(1)
        .take(3)
        .filter_map(|dir| listings.get(dir))
        .flatten()
        .copied();
    let mut all: Vec<_> = direct
        .chain(listed)
        .filter(is_open)
        .map(|it| (it.file, it.place == Place::Import))
        .collect();
    all.sort_unstable();
    all.dedup();
    all
}

/// Whether a mention of the name of `symbol` is known to mean something else.
pub(super) fn is_namesake(facts: &Facts, mention: &Mention, symbol: Symbol) -> bool {
    let project = facts.project();
    let imports = &facts.graph.imports;
    let name = &symbol.get(project).name;
    let family = project[symbol.file].family();
    let Some(summary) = project[mention.file]
        .summary()
        .filter(|_| mention.place != Place::Text)
    else {
        return false;
    };
    let other = project[mention.file].family();
    if other != family {
        let is_jvm = |it| matches!(it, Some(Family::Java | Family::Kotlin));
        return !(is_jvm(other) && is_jvm(family)) && other != Some(Family::Template);
    }
    let leads_there = imports
        .from(mention.file)
        .iter()
        .any(|it| it.to == symbol.file);
    let declares = |file: FileId| {
        project[file].summary().is_some_and(|it| {
            it.declared().any(|(_, decl)| {
                decl.name == name && (file == mention.file || decl.kind == symbol.get(project).kind)
            })
        })
    };
    let is_partial = family == Some(Family::CSharp)
        && facts.unit(symbol.file).is_some_and(|it| {
            symbol
                .get(project)
                .signature
                .of(it.body.text())
                .contains("partial")
        });
    let is_imported = summary
        .imports
        .iter()
        .flat_map(|it| &it.items)
        .any(|it| it.name == name || it.local == name);
    let is_elsewhere = is_imported || imports.from(mention.file).iter().any(|it| declares(it.to));
    let refers = |to: FileId| {
        imports
            .references_into(to)
            .iter()
            .any(|it| it.file == mention.file && it.symbol.get(project).name == name)
    };
    let is_resolved = is_imported
        && imports
            .from(mention.file)
            .iter()
            .any(|it| it.to != symbol.file && refers(it.to));
    !is_partial
        && (is_resolved
            || declares(mention.file) && family != Some(Family::Ruby)
            || !leads_there && (is_elsewhere || declares(mention.file)))
}

/// Whether a framework may hand the exports of `file` to scripts that do not import them.
pub(super) fn is_auto_imported(facts: &Facts, file: FileId) -> bool {
    let graph = facts.graph;
    let is_on = || {
        graph
            .frameworks
            .iter()
            .any(|it| !it.pack.auto_import.is_empty() && it.root_of(facts.path(file)).is_some())
            || graph
                .packages
                .dependencies
                .iter()
                .any(|it| it.name == "unplugin-auto-import")
    };
    pattern!(r"(^|/)(composables|utils|stores?|hooks|constants|logic)/").is_match(facts.path(file))
        && is_on()
}

/// The files that name something that `file` declares, and may mean it.
pub(super) fn of_names(facts: &Facts, words: &Words, file: FileId) -> Vec<FileId> {
    let project = facts.project();
    let Some((summary, family)) = project[file].summary().zip(project[file].family()) else {
        return Vec::new();
    };
    if family == Family::Rust {
        // A macro may declare the module.
        let name = if base(facts.path(file)) == "mod" {
            base(path::parent(facts.path(file)))
        } else {
            base(facts.path(file))
        };
        let may_declare = |it: &&Mention| {
            let is_above = path::is_within(facts.path(file), path::parent(facts.path(it.file)));
            let is_known = project[it.file]
                .summary()
                .is_none_or(|own| own.imports.iter().any(|import| import.source == name));
            is_above
                && !is_known
                && facts
                    .read(it.file)
                    .is_some_and(|text| text.contains(&format!("mod {name};")))
        };
        return words
            .active(name)
            .filter(may_declare)
            .map(|it| it.file)
            .collect();
    }
    if family == Family::Script && is_auto_imported(facts, file) {
        let named = summary
            .exports
            .iter()
            .filter(|it| it.name != "default")
            .flat_map(|it| words.active(&it.name));
        return named
            .filter(|it| it.file != file && project[it.file].family() == Some(family))
            .map(|it| it.file)
            .collect();
    }
    if family == Family::Script && matches!(path::extension(facts.path(file)), "vue") {
        // A plugin may register components by their names.
        let name = coderec_syntax::pascal_case(base(facts.path(file)));
        let is_tag = |it: &&Mention| {
            it.file != file
                && facts.path(it.file).ends_with(".vue")
                && !facts
                    .graph
                    .imports
                    .from(it.file)
                    .iter()
                    .any(|edge| coderec_syntax::pascal_case(base(facts.path(edge.to))) == name)
        };
        let tags = [name.clone(), crate::snake_case(&name).replace('_', "-")];
        return tags
            .iter()
            .flat_map(|tag| {
                words.active(tag).filter(is_tag).filter(move |it| {
                    facts
                        .read(it.file)
                        .is_some_and(|text| text.contains(&format!("<{tag}")))
                })
            })
            .map(|it| it.file)
            .collect();
    }
    let is_top = |parent: Option<_>| {
        parent.is_none_or(|it| {
            summary.decl(it).kind == DeclKind::Namespace
                || matches!(family, Family::Ruby | Family::Elixir)
        })
    };
    let has_inner = |id| {
        summary.members(id).next().is_some()
            && summary
                .members(id)
                .all(|(_, it)| it.kind.is_type() || it.kind == DeclKind::Namespace)
    };
    let named = summary.declared().filter(|(id, it)| match it.kind {
        DeclKind::Namespace => matches!(family, Family::Ruby | Family::Elixir) && !has_inner(*id),
        kind if kind.is_type() => is_top(it.parent) && !(family == Family::Ruby && has_inner(*id)),
        // An extension method is called without its class.
        DeclKind::Function if family == Family::CSharp => facts
            .unit(file)
            .is_some_and(|unit| it.signature.of(unit.body.text()).contains("(this ")),
        _ => {
            matches!(family, Family::Kotlin | Family::Php)
                && it
                    .parent
                    .is_none_or(|parent| summary.decl(parent).kind == DeclKind::Namespace)
        }
    });
    let users = named.flat_map(|(decl, it)| {
        let counts = move |mention: &&Mention| match family {
            Family::Script | Family::Go => false,
            Family::Python => mention.place == Place::Text,
            _ => !is_namesake(facts, mention, Symbol { file, decl }),
        };
        // A model is named by its table or its association.
        let plain = (family == Family::Ruby)
            .then(|| crate::snake_case(&it.name))
            .filter(|it| it.contains('_'));
        let by_plain = plain
            .into_iter()
            .flat_map(|name| words.active(&name))
            .filter(|it| it.place == Place::Text);
        let plural = (family == Family::Ruby).then(|| format!("{}s", crate::snake_case(&it.name)));
        let is_symbol = move |name: &str, it: &Mention| {
            project[it.file].is_product()
                && facts
                    .unit(it.file)
                    .is_some_and(|unit| unit.body.text().contains(&format!(" :{name}")))
        };
        let by_plain = by_plain.chain(
            plural
                .into_iter()
                .flat_map(move |name| words.active(&name).filter(move |it| is_symbol(&name, it))),
        );
        let assembled = words
            .ends_of(&it.name)
            .filter(move |it| family.is_nominal() && project[it.file].family() == Some(family))
            .map(|it| it.file);
        words
            .active(it.name.rsplit('.').next().unwrap_or_default())
            .filter(counts)
            .chain(by_plain)
            .map(|it| it.file)
            .chain(assembled)
    });
    users.filter(|it| *it != file).collect()
}
