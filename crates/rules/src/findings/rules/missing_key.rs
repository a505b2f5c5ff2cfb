//! A translation key that is looked up, and that no catalog has.

use super::prelude::*;
use crate::findings::lookups::KeyLookup;

pub(crate) const RULE: Rule =
    Rule::finding("missing-key", Kind::Contradiction, Check::Repository(check))
        .project_wide()
        .claiming_absence()
        .finds(
            "A translation key that code or a template looks up, and that no English catalog has.",
        )
        .spares(
            "Keys that are joined to something computed or that come with a default; keys that a \
             scope could complete; and keys of a section that the catalogs lack altogether, which \
             a library may bring. A function counts as a lookup only if most of its keys are in a \
             catalog.",
        );

fn check(context: &Context) -> Vec<Diagnostic> {
    let catalogs = &context.catalogs;
    let is_in_known_section = |key: &str| {
        key.split_once('.')
            .is_some_and(|(section, _)| catalogs.has(section))
    };
    let failing = catalogs.lookups.iter().filter(|lookup| {
        !lookup.has_default && !catalogs.has(&lookup.key) && is_in_known_section(&lookup.key)
    });
    let mut diagnostics = Vec::new();
    for (key, lookups) in group_by(failing, |lookup| lookup.key.as_str()) {
        if !catalogs.has_ending(key) && !context.libraries.owns_translation_key(key) {
            diagnostics.push(diagnostic(context, key, &lookups));
        }
    }
    diagnostics
}

fn diagnostic(context: &Context, key: &str, lookups: &[&KeyLookup]) -> Diagnostic {
    let catalogs = &context.catalogs;
    let function = &lookups[0].function;
    let sites: Vec<Anchor> = lookups
        .iter()
        .map(|lookup| context.at(lookup.file, lookup.line))
        .collect();
    let files = catalogs
        .all
        .iter()
        .map(|catalog| context.path(catalog.file));
    let successful = catalogs
        .lookups
        .iter()
        .filter(|lookup| lookup.function == *function && catalogs.has(&lookup.key));
    let title = format!("No catalog has the translation key {}", shown(key));
    let steelman = format!(
        "It could be another kind of string, but {} is given a key of {} in {}. This one is \
         whole, and has no default.",
        shown(function),
        listed(files),
        count(successful.count(), "other call")
    );
    let impact = format!(
        "Whoever reaches {} sees the raw key, or no text.",
        code(&sites[0])
    );
    let judgement = Judgement::confirmed(Severity::Medium, steelman, impact);
    Diagnostic::new(key, title, sites[0].clone(), judgement)
        .evidence([format!("It is looked up at {}.", listed(&sites))])
        .related(sites)
        .symbol(key)
        .group("translation keys that no catalog has".to_owned())
}
