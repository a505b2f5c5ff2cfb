use coderec_syntax::Family;
use rustc_hash::FxHashSet;

use crate::check::is_chronicle;
use crate::findings::keys::{Catalog, is_frameworks, singular};
use coderec_facts::words::Place;

use super::prelude::*;

pub(crate) const RULE: Rule = Rule::finding("unused-key", Kind::DeadCode, Check::Repository(check))
    .claiming_absence()
    .finds("A key of an English catalog of translations that nothing looks up.")
    .spares(
        "Catalogs of which code spells out less than two thirds; keys whose start, end or parent \
         is a string in the code, and so may be assembled; and sections of which no key is \
         written anywhere, which a library may read.",
    );

fn check(context: &Context) -> Vec<Diagnostic> {
    context
        .catalogs
        .all
        .iter()
        .flat_map(|it| unused(context, it))
        .collect()
}

/// Whether a script reads the catalog as an object, and takes `key` or any member of a section
/// around it.
fn is_read_as_member(context: &Context, key: &str) -> bool {
    let sections = key
        .match_indices('.')
        .skip(1)
        .map(|(at, _)| format!("{}[", &key[..at]));
    sections
        .chain(key.contains('.').then(|| key.to_owned()))
        .any(|written| {
            let last = written
                .trim_end_matches('[')
                .rsplit('.')
                .next()
                .unwrap_or_default();
            let units = context.words.active(last).filter(|it| {
                it.place == Place::Code
                    && context.project()[it.file].family() == Some(Family::Script)
            });
            let is_whole = |text: &str| {
                text.split(&written).skip(1).any(|rest| {
                    written.ends_with('[')
                        || !rest.starts_with(|c: char| c.is_alphanumeric() || "_-.".contains(c))
                })
            };
            units
                .filter(|it| {
                    context.words.has("readFile", it.file)
                        || context
                            .graph
                            .imports
                            .from(it.file)
                            .iter()
                            .any(|edge| context.path(edge.to).ends_with(".json"))
                })
                .filter_map(|it| context.unit(it.file))
                .any(|unit| is_whole(unit.body.text()))
        })
}

fn unused(context: &Context, catalog: &Catalog) -> Vec<Diagnostic> {
    let home = path::parent(context.path(catalog.file));
    let home = if path::name(home).starts_with("en") {
        path::parent(home)
    } else {
        home
    };
    let is_user = |file: FileId| {
        let own = &context.project()[file];
        !path::is_within(&own.path, home)
            || own.is_source()
                && path::extension(&own.path) != path::extension(context.path(catalog.file))
    };
    let is_written = |key: &str| context.words.active(key).any(|it| is_user(it.file));
    let (used, rest): (Vec<_>, Vec<_>) = catalog
        .keys
        .iter()
        .partition(|(key, _)| is_written(key) || is_written(singular(key)));
    let section = |key: &str| key.split('.').next().unwrap_or_default().to_owned();
    let sections: FxHashSet<String> = used.iter().map(|(key, _)| section(key)).collect();
    if used.len() < 5 || used.len() < rest.len() * 2 {
        return Vec::new();
    }
    let may_be_assembled = |key: &str| {
        let dots = || key.match_indices('.').map(|(at, _)| at);
        let is_scope = |at: usize| {
            context
                .words
                .active(&key[..at])
                .any(|it| is_user(it.file) && it.place == Place::Text)
                && (key[..at].contains('.')
                    || key[at + 1..].contains('.') && is_written(&key[at + 1..]))
        };
        let is_lazy = || {
            context.path(catalog.file).ends_with("ml") && dots().any(|at| is_written(&key[at..]))
        };
        let has_context = || {
            key.rsplit_once('_').is_some_and(|(stem, _)| {
                context
                    .words
                    .active(stem)
                    .any(|it| context.words.has("context", it.file) && it.place == Place::Text)
                    && catalog.keys.contains_key(stem)
            })
        };
        context
            .words
            .starts_of(key)
            .chain(context.words.ends_of(key))
            .any(|it| is_user(it.file) && (it.text.contains('.') || it.text.len() > 5))
            || dots().any(is_scope)
            || is_lazy()
            || has_context()
    };
    // A text of the catalog may tell users to pick the key.
    let is_told = |key: &str| {
        key.contains('.')
            && context
                .words
                .active(key)
                .any(|it| it.count > 1 || context.path(it.file).ends_with(".php"))
    };
    let is_plain = |key: &str| {
        key.chars()
            .all(|c| c.is_alphanumeric() || "._-".contains(c))
    };
    let is_ours = |key: &str| {
        (sections.contains(&section(key)) || !key.contains('.'))
            && !is_frameworks(key)
            && !key.contains("needle")
    };
    let diagnostic = |(key, line): (&String, &u32)| {
        let file = code(context.path(catalog.file));
        let steelman = format!(
            "It could be assembled, but no string in {} starts or ends it, while {} of {file} are spelled out.",
            context.searched(),
            count(used.len(), "key")
        );
        let documented = context.words.all(key).iter().find(|it| {
            it.place == Place::Doc
                && key.contains(['.', '_'])
                && !is_chronicle(context.path(it.file))
        });
        let documented = documented.map(|it| {
            format!(
                "{} names it, so users may look it up.",
                code(context.at(it.file, it.line))
            )
        });
        let impact = format!(
            "Translators keep up a text in {} that nobody sees.",
            code(path::shown(home))
        );
        Diagnostic::new(
            key,
            format!("Nothing looks up the translation key {}", shown(key)),
            context.at(catalog.file, *line),
            Judgement::confirmed(Severity::Low, steelman, impact).unless(documented),
        )
        .evidence([format!(
            "Outside {}, no code, template or config has {}.",
            code(path::shown(home)),
            shown(key)
        )])
        .symbol(key)
        .group(format!(
            "unused translation keys in {}",
            code(path::shown(home))
        ))
    };
    rest.into_iter()
        .filter(|(key, _)| {
            is_plain(key)
                && is_ours(key)
                && !may_be_assembled(key)
                && !is_read_as_member(context, key)
                && !is_told(key)
        })
        .map(diagnostic)
        .collect()
}
