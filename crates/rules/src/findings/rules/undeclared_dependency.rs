use std::collections::BTreeMap;

use coderec_semantic::{Ecosystem, External};
use coderec_syntax::{Family, Flags, Item, Timing};

use coderec_facts::liveness::Reach;

use super::prelude::*;

pub(crate) const RULE: Rule = Rule::finding(
    "undeclared-dependency",
    Kind::Contradiction,
    Check::Repository(check),
)
.claiming_absence()
.finds(
    "A package of npm or Python that the product imports, that no manifest asks for, and that \
         the lock file has only because another package needs it.",
)
.spares(
    "Imports inside a `try`, imports of types, packages that a manifest further up or a \
         workspace provides, and names that the lock file lacks, which may be aliases.",
);

fn check(context: &Context) -> Vec<Diagnostic> {
    let project = context.project();
    let packages = &context.graph.packages;
    let mut users: BTreeMap<(FileId, &str), Vec<&External>> = BTreeMap::new();
    for it in context.graph.imports.externals.iter().filter(|it| {
        !it.is_auxiliary
            && is_core(&project[it.file])
            && context.liveness.reach(it.file) == Reach::Product
    }) {
        let file = &project[it.file];
        let name = it.package.as_str();
        let ecosystem = match file.family() {
            Some(Family::Script) => Ecosystem::Npm,
            Some(Family::Python) => Ecosystem::Python,
            _ => continue,
        };
        let around = || {
            packages
                .all
                .iter()
                .filter(|own| own.ecosystem == ecosystem && path::is_within(&file.path, &own.dir))
        };
        let imports = file
            .summary()
            .into_iter()
            .flat_map(|it| &it.imports)
            .filter(|import| import.line == it.line);
        let uses = || {
            file.summary()
                .into_iter()
                .flat_map(|it| &it.uses)
                .filter(|it| it.timing != Timing::Types)
        };
        let is_value = |item: &Item| {
            !item.is_type && uses().any(|it| it.path.split('.').next() == Some(&item.local))
        };
        let is_needed = imports.into_iter().any(|it| {
            !it.flags.contains(Flags::OPTIONAL)
                && it.timing != Timing::Types
                && !it.source.starts_with("node:")
                && (it.items.is_empty()
                    || it.flags.contains(Flags::PUBLIC)
                    || it.items.iter().any(is_value))
        });
        let is_known = || {
            around().any(|own| {
                context.words.has(name, own.manifest)
                    || context.words.has(&format!("@types/{name}"), own.manifest)
            }) || packages
                .all
                .iter()
                .any(|own| own.name.as_deref() == Some(name))
        };
        if let Some(home) = around()
            .max_by_key(|own| own.dir.len())
            .filter(|_| is_needed && !is_known())
        {
            users.entry((home.manifest, name)).or_default().push(it);
        }
    }
    let mut locks: BTreeMap<&str, String> = BTreeMap::new();
    let mut all = Vec::new();
    for ((manifest, name), users) in users {
        let own = || {
            packages.dependencies.iter().filter(|it| {
                path::is_within(context.path(manifest), path::parent(&it.declared.file))
                    && (it.ecosystem == Ecosystem::Npm) == context.path(manifest).ends_with(".json")
            })
        };
        let Some(lock) = own()
            .find_map(|it| it.lock_file.as_deref())
            .filter(|_| !own().any(|it| it.is_imported_as(name)))
        else {
            continue;
        };
        let text = locks.entry(lock).or_insert_with(|| {
            project
                .id(lock)
                .and_then(|id| context.read(id))
                .unwrap_or_default()
        });
        let forms = [
            format!("\"node_modules/{name}\""),
            format!("\n  /{name}@"),
            format!("\n  {name}@"),
            format!("\n  '{name}@"),
            format!("\n\"{name}@"),
            format!("\n{name}@"),
            format!("\nname = \"{}\"", name.replace('_', "-")),
        ];
        // A framework may hand on the packages that it is built of.
        let is_part = pattern!(r"^(vue|vue-router|h3|ofetch|starlette|pydantic|werkzeug|jinja2|markupsafe|click|asgiref|botocore|kombu|typing_extensions|pkg_resources|setuptools)$").is_match(name);
        if let Some(at) = forms
            .iter()
            .find_map(|it| text.find(it))
            .filter(|_| !is_part)
        {
            let locked = Anchor::line(lock, text[..=at].matches('\n').count() as u32 + 1);
            let family = |name: &str| {
                name.split(['/', '-', '_'])
                    .next()
                    .unwrap_or_default()
                    .to_owned()
            };
            let is_kin = |it: &&coderec_semantic::Dependency| {
                it.name.starts_with(&format!("{name}-"))
                    || family(&it.name) == family(name)
                        && (name.starts_with('@') || it.name == family(name))
            };
            let kin = own()
                .find(is_kin)
                .map(|it| format!("It comes with {}, which is asked for.", shown(&it.name)));
            let sites: Vec<Anchor> = users
                .iter()
                .map(|it| context.at(it.file, it.line))
                .collect();
            let package = shown(name);
            let manifest = code(context.path(manifest));
            let steelman = format!(
                "It is installed today, as {} shows. But that is for another package, and neither {manifest} nor a manifest above it names it.",
                code(&locked)
            );
            let impact = format!(
                "When the package that brings {package} drops it or moves to another major version, {} breaks with no change of its own.",
                code(&sites[0])
            );
            let diagnostic = Diagnostic::new(
                name,
                format!("{package} is imported, but {manifest} does not ask for it"),
                sites[0].clone(),
                Judgement::confirmed(Severity::Medium, steelman, impact).unless(kin),
            );
            all.push(
                diagnostic
                    .evidence([format!("It is imported at {}.", listed(&sites))])
                    .related(sites)
                    .symbol(name)
                    .group(format!(
                        "packages that are imported, but that {manifest} does not ask for"
                    )),
            );
        }
    }
    all
}
