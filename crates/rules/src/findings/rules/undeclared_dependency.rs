//! A package that the product imports, and that is installed only because another one needs it.

use std::collections::BTreeMap;

use coderec_semantic::{Dependency, Ecosystem, External, Package};
use coderec_syntax::{Flags, Import, Item, Summary, Timing};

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

/// The ecosystems whose installers let code import a package that it did not ask for.
const FLAT_ECOSYSTEMS: [Ecosystem; 2] = [Ecosystem::Npm, Ecosystem::Python];

fn check(context: &Context) -> Vec<Diagnostic> {
    let mut undeclared: BTreeMap<(FileId, &str), (&Package, Vec<Anchor>)> = BTreeMap::new();
    for import in &context.graph.imports.externals {
        if let Some(importer) = undeclaring_package(context, import) {
            let key = (importer.manifest, import.package.as_str());
            let (_, sites) = undeclared.entry(key).or_insert((importer, Vec::new()));
            sites.push(context.at(import.file, import.line));
        }
    }
    undeclared
        .into_iter()
        .filter_map(|((_, name), (importer, sites))| check_package(context, importer, name, sites))
        .collect()
}

/// The package that has `import`, if the product needs it and no manifest around it has its name.
fn undeclaring_package<'g>(context: &Context<'g>, import: &External) -> Option<&'g Package> {
    let file = context.file(import.file);
    let ecosystem = file.family()?.spec().ecosystem?;
    let is_of_product = !import.is_auxiliary && file.is_core() && context.is_live(import.file);
    if !is_of_product || !FLAT_ECOSYSTEMS.contains(&ecosystem) {
        return None;
    }
    let name = import.package.as_str();
    let packages = &context.graph.packages.all;
    let around = packages
        .iter()
        .filter(|package| package.ecosystem == ecosystem)
        .filter(|package| path::is_within(&file.path, &package.dir));
    let is_named_by = |package: &Package| {
        context.words.has(name, package.manifest)
            || context
                .words
                .has(&format!("@types/{name}"), package.manifest)
    };
    let is_workspace_member = |package: &Package| package.name.as_deref() == Some(name);
    if around.clone().any(is_named_by) || packages.iter().any(is_workspace_member) {
        return None;
    }
    let summary = file.summary()?;
    let mut statements = summary.imports.iter().filter(|own| own.line == import.line);
    if !statements.any(|statement| is_needed_at_run_time(summary, statement)) {
        return None;
    }
    around.max_by_key(|package| package.dir.len())
}

fn is_needed_at_run_time(summary: &Summary, import: &Import) -> bool {
    if import.flags.contains(Flags::OPTIONAL)
        || import.timing == Timing::Types
        || import.source.starts_with("node:")
    {
        return false;
    }
    // TypeScript erases an import whose names are used only as types.
    let is_used_as_value = |item: &Item| {
        !item.is_type
            && summary.uses.iter().any(|used| {
                used.timing != Timing::Types && used.path.split('.').next() == Some(&item.local)
            })
    };
    import.items.is_empty()
        || import.flags.contains(Flags::PUBLIC)
        || import.items.iter().any(is_used_as_value)
}

/// Reports `name`, which `importer` imports at `sites`, if the lock file has it.
fn check_package(
    context: &Context,
    importer: &Package,
    name: &str,
    sites: Vec<Anchor>,
) -> Option<Diagnostic> {
    let packages = &context.graph.packages;
    let manifest = context.path(importer.manifest);
    let declared: Vec<&Dependency> = packages
        .dependencies
        .iter()
        .filter(|dependency| dependency.ecosystem == importer.ecosystem)
        .filter(|dependency| path::is_within(manifest, path::parent(&dependency.declared.file)))
        .collect();
    if declared.iter().any(|direct| direct.is_imported_as(name))
        || context.libraries.is_bundled(importer.ecosystem, name)
    {
        return None;
    }
    let lock = declared
        .iter()
        .find_map(|direct| direct.lock_file.as_deref())?;
    let line = packages
        .lock(lock)?
        .line_of(&importer.ecosystem.key(name))?;
    let relative = declared
        .iter()
        .find(|direct| is_relative(&direct.name, name));
    let locked_at = Anchor::line(lock, line);
    Some(diagnostic(
        name,
        manifest,
        sites,
        &locked_at,
        relative.copied(),
    ))
}

/// Whether the `declared` package is, by its name, released together with the `imported` one.
fn is_relative(declared: &str, imported: &str) -> bool {
    let family = |name| str::split(name, ['/', '-', '_']).next().unwrap_or_default();
    let is_in_same_scope = imported.starts_with('@') && family(declared) == family(imported);
    is_in_same_scope
        || declared == family(imported)
        || declared.starts_with(&format!("{imported}-"))
}

fn diagnostic(
    name: &str,
    manifest: &str,
    sites: Vec<Anchor>,
    locked_at: &Anchor,
    relative: Option<&Dependency>,
) -> Diagnostic {
    let package = shown(name);
    let manifest = code(manifest);
    let title = format!("{package} is imported, but {manifest} does not ask for it");
    let steelman = format!(
        "It is installed today, as {} shows. But that is for another package, and neither \
         {manifest} nor a manifest above it names it.",
        code(locked_at)
    );
    let impact = format!(
        "When the package that brings {package} drops it or moves to another major version, {} \
         breaks with no change of its own.",
        code(&sites[0])
    );
    let mut judgement = Judgement::confirmed(Severity::Medium, steelman, impact);
    if let Some(relative) = relative {
        let relative = shown(&relative.name);
        judgement.downgrade(format!("It comes with {relative}, which is asked for."));
    }
    let group = format!("packages that are imported, but that {manifest} does not ask for");
    Diagnostic::new(name, title, sites[0].clone(), judgement)
        .evidence([format!("It is imported at {}.", listed(&sites))])
        .related(sites)
        .symbol(name)
        .group(group)
}
