use std::collections::BTreeMap;

use crate::findings::keys::{Lookup, is_frameworks};

use super::prelude::*;

pub(crate) const RULE: Rule =
    Rule::finding("missing-key", Kind::Contradiction, Check::Repository(check))
        .project_wide()
        .claiming_absence()
        .finds(
            "A translation key that code or a template looks up, and that no English catalog has.",
        )
        .spares(
            "Keys that are joined to something computed or that come with a default; keys that a \
         scope could complete; and keys of a section that the catalogs lack altogether, which a \
         library may bring. A function counts as a lookup only if most of its keys are in a \
         catalog.",
        );

fn check(context: &Context) -> Vec<Diagnostic> {
    let catalogs = &context.catalogs;
    let mut missing: BTreeMap<&str, Vec<&Lookup>> = BTreeMap::new();
    let is_ours = |key: &str| {
        key.split_once('.')
            .is_some_and(|(section, _)| catalogs.has(section))
    };
    for it in catalogs
        .lookups
        .iter()
        .filter(|it| !it.has_default && !catalogs.has(&it.key) && is_ours(&it.key))
    {
        missing.entry(&it.key).or_default().push(it);
    }
    let diagnostic = |(key, lookups): (&str, Vec<&Lookup>)| {
        let sites: Vec<Anchor> = lookups
            .iter()
            .map(|it| context.at(it.file, it.line))
            .collect();
        let files = listed(catalogs.all.iter().map(|it| context.path(it.file)));
        let known = catalogs
            .lookups
            .iter()
            .filter(|it| it.function == lookups[0].function && catalogs.has(&it.key))
            .count();
        let steelman = format!(
            "It could be another kind of string, but {} is given a key of {files} in {}. This one is whole, and has no default.",
            shown(&lookups[0].function),
            count(known, "other call")
        );
        let impact = format!(
            "Whoever reaches {} sees the raw key, or no text.",
            code(&sites[0])
        );
        Diagnostic::new(
            key,
            format!("No catalog has the translation key {}", shown(key)),
            sites[0].clone(),
            Judgement::confirmed(Severity::Medium, steelman, impact),
        )
        .evidence([format!("It is looked up at {}.", listed(&sites))])
        .related(sites)
        .symbol(key)
        .group("translation keys that no catalog has".to_owned())
    };
    missing
        .into_iter()
        .filter(|(key, _)| !catalogs.has_ending(key) && !is_frameworks(key))
        .map(diagnostic)
        .collect()
}
