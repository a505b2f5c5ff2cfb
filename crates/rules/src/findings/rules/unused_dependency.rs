//! A package that a manifest asks for, and that nothing imports or names.

use coderec_facts::liveness::is_for_tests;
use coderec_facts::words::{Mention, Place};
use coderec_semantic::{Dependency, Ecosystem, Group, LockContents};
use rustc_hash::FxHashMap;

use super::prelude::*;

pub(crate) const RULE: Rule = Rule::finding(
    "unused-dependency",
    Kind::DeadCode,
    Check::Repository(check),
)
.claiming_absence()
.finds(
    "A package that a manifest of npm, Python, Cargo or Bundler asks for, and that nothing \
     imports or names.",
)
.spares(
    "Peers and programs according to the lock file; packages that a script, a config file or \
     a string names; drivers, plugins and types that tools load on their own; lists of \
     requirements that pin what other packages need; and every gem that works without its \
     name being written.",
);

/// Up to this many unused packages are believed, however short their manifest is.
const ALWAYS_PLAUSIBLE: usize = 2;

/// The words of npm's names after which comes the short name that a config uses, as `react` is for
/// `eslint-plugin-react`.
const EXTENSION_KINDS: [&str; 7] = [
    "plugin-",
    "preset-",
    "config-",
    "theme-",
    "adapter-",
    "reporter-",
    "transport-",
];

/// The words of a Python distribution's name that say what it is for, and that its module lacks.
const PLATFORM_WORDS: [&str; 4] = ["python", "py", "django", "flask"];

/// The words of a list of requirements that holds tools or pins, which no code imports.
const TOOLING_WORDS: &[&str] = &["dev*", "test*", "doc*", "lint*", "constraint*", "lock*"];

/// The endings of crates that generate code which needs the crate without that ending.
const GENERATOR_SUFFIXES: [&str; 2] = ["build", "codegen"];

/// The files that import each outside package.
type Importers<'g> = FxHashMap<&'g str, Vec<FileId>>;

fn check(context: &Context) -> Vec<Diagnostic> {
    let mut importers = Importers::default();
    for import in &context.graph.imports.externals {
        let files = importers.entry(&import.package).or_default();
        files.push(import.file);
    }
    let direct = context.graph.packages.dependencies.iter().filter(|direct| {
        let manifest = &direct.declared.file;
        matches!(direct.group, Group::Runtime | Group::Dev)
            && !context.project().is_sample(manifest)
            && !is_for_tests(path::parent(manifest))
    });

    let mut diagnostics = Vec::new();
    for declared in group_by(direct, |direct| &direct.declared.file).into_values() {
        let mut unused = declared.clone();
        unused.retain(|dependency| !may_be_used(context, &importers, dependency));
        if is_plausible(&unused, declared.len()) {
            diagnostics.extend(unused.iter().filter_map(|one| diagnostic(context, one)));
        }
    }
    diagnostics
}

/// A manifest of which too much seems unused is a frozen list, or belongs to code that is not here.
/// Python's lists are frozen so often that a fifth is too much. Elsewhere it takes half.
fn is_plausible(unused: &[&Dependency], declared: usize) -> bool {
    if unused.len() <= ALWAYS_PLAUSIBLE {
        return true;
    }
    match unused[0].ecosystem {
        Ecosystem::Python => unused.len() * 5 <= declared,
        _ => unused.len() * 2 <= declared,
    }
}

fn may_be_used(context: &Context, importers: &Importers, dependency: &Dependency) -> bool {
    let libraries = context.libraries;
    let name = dependency.alias.as_deref().unwrap_or(&dependency.name);
    let is_named = match dependency.ecosystem {
        Ecosystem::Npm => is_npm_package_named,
        Ecosystem::Cargo => is_crate_named,
        Ecosystem::Python => is_distribution_named,
        Ecosystem::Gem => is_gem_named,
        _ => return true,
    };
    is_named(context, dependency, name)
        || libraries.is_loaded_implicitly(dependency.ecosystem, &dependency.name)
        || is_imported(context, importers, dependency)
}

fn is_imported(context: &Context, importers: &Importers, dependency: &Dependency) -> bool {
    // A distribution's name often has its module's inside it. A very short one may be there by
    // chance.
    let lower_name = dependency.name.to_lowercase();
    let is_its_module = |module: &str| {
        dependency.ecosystem == Ecosystem::Python && module.len() > 3 && lower_name.contains(module)
    };
    // A file whose own package does not ask for the dependency relies on another's entry.
    let relies_on_entry = |file: FileId| {
        let mut entries = context.graph.packages.dependencies.iter();
        serves(context, dependency, file)
            || !entries.any(|own| own.name == dependency.name && serves(context, own, file))
    };
    importers
        .iter()
        .filter(|(package, _)| dependency.is_imported_as(package) || is_its_module(package))
        .any(|(_, files)| files.iter().copied().any(relies_on_entry))
}

/// Whether `dependency` is installed for `file`. Python has one environment for all.
fn serves(context: &Context, dependency: &Dependency, file: FileId) -> bool {
    dependency.workspace == "."
        || dependency.ecosystem == Ecosystem::Python
        || path::is_within(context.path(file), &dependency.workspace)
}

/// Whether `word` stands anywhere that could be a use of `dependency`.
fn is_written(context: &Context, dependency: &Dependency, word: &str) -> bool {
    // A plain word in code is a variable. Only a string can name a package of npm.
    let needs_string = dependency.ecosystem == Ecosystem::Npm && !word.contains('-');
    context
        .words
        .active(word)
        .filter(|mention| !needs_string || mention.place != Place::Code)
        .any(|mention| may_be_use(context, dependency, mention))
}

fn may_be_use(context: &Context, dependency: &Dependency, mention: &Mention) -> bool {
    let file = context.file(mention.file);
    let mut packages = context.graph.packages.all.iter();
    if packages.any(|package| package.manifest == mention.file) {
        // In a manifest, only a second mention in its own counts, as one in a script does.
        let declared = &dependency.declared;
        file.path == declared.file && (mention.count > 1 || mention.line != declared.line)
    } else {
        serves(context, dependency, mention.file) || !file.is_core()
    }
}

fn is_npm_package_named(context: &Context, dependency: &Dependency, name: &str) -> bool {
    let short_names = EXTENSION_KINDS
        .iter()
        .filter_map(|kind| Some(name.split_once(kind)?.1));
    let mut names = std::iter::once(name).chain(short_names);
    names.any(|name| is_written(context, dependency, name))
}

fn is_crate_named(context: &Context, dependency: &Dependency, name: &str) -> bool {
    let spellings = [
        name.replace('-', "_"),
        name.to_owned(),
        name.replace('-', ""),
    ];
    if spellings
        .iter()
        .any(|name| is_written(context, dependency, name))
    {
        return true;
    }
    let has_generator = |manifest: FileId| {
        let mut generators = GENERATOR_SUFFIXES.iter().map(|end| format!("{name}-{end}"));
        generators.any(|generator| context.words.has(&generator, manifest))
    };
    let manifest = context.project().id(&dependency.declared.file);
    // A library may have its package's name without the first or the last word.
    let snake_name = &spellings[0];
    let without_first = snake_name.split_once('_').map(|(_, rest)| rest);
    let without_last = snake_name.rsplit_once('_').map(|(rest, _)| rest);
    let mut shortened = without_first.into_iter().chain(without_last);
    manifest.is_some_and(has_generator)
        || shortened.any(|library| is_unclaimed_path_root(context, dependency, library))
}

/// Whether code that `dependency` serves starts a path with `library`, which no dependency is
/// called.
fn is_unclaimed_path_root(context: &Context, dependency: &Dependency, library: &str) -> bool {
    let start = format!("{library}::");
    let starts_path = |file: FileId| {
        let unit = context.unit(file);
        unit.is_some_and(|unit| unit.body.text().contains(&start))
    };
    let mut files = context.words.active(library).map(|mention| mention.file);
    let mut others = context.graph.packages.dependencies.iter();
    files.any(|file| serves(context, dependency, file) && starts_path(file))
        && !others.any(|other| other.name.replace('-', "_") == library)
}

fn is_distribution_named(context: &Context, dependency: &Dependency, name: &str) -> bool {
    let manifest = path::name(&dependency.declared.file);
    if dependency.group == Group::Dev || has_word(manifest, TOOLING_WORDS) {
        return true;
    }
    let lower = name.to_lowercase();
    let mut parts: Vec<&str> = lower.split(['-', '_', '.']).collect();
    parts.retain(|part| !PLATFORM_WORDS.contains(part));
    let spellings = [
        parts.join("_"),
        parts.concat(),
        lower.replace('-', "_"),
        lower.clone(),
        name.to_owned(),
    ];
    let mut modules = context.libraries.used_as(Ecosystem::Python, name);
    modules.extend(&parts);
    for spelling in &spellings {
        modules.push(spelling);
        modules.push(spelling.trim_start_matches("py"));
        modules.push(spelling.trim_end_matches("py"));
        modules.push(spelling.trim_end_matches(char::is_numeric));
    }
    modules.into_iter().any(|module| {
        is_written(context, dependency, module)
            || is_written(context, dependency, &format!("{module}s"))
    })
}

fn is_gem_named(context: &Context, dependency: &Dependency, name: &str) -> bool {
    // Most gems add methods to a framework, and so leave no trace in the code that uses them.
    let signs = context.libraries.used_as(Ecosystem::Gem, name);
    if signs.is_empty() || is_written(context, dependency, name) {
        return true;
    }
    // A gem's macros may be named after it, as `kredis_list` is.
    let macro_prefix = format!("{}_", name.replace('-', "_"));
    let calls_macro = |file: FileId| {
        context.unit(file).is_some_and(|unit| {
            unit.family.spec().ecosystem == Some(Ecosystem::Gem)
                && unit.body.text().contains(&macro_prefix)
        })
    };
    let mut files = context.project().files();
    signs
        .iter()
        .any(|sign| is_written(context, dependency, sign))
        || files.any(|(id, file)| file.is_core() && calls_macro(id))
}

/// How sure it is that a dependency which nothing names is unused, with the reason.
enum Certainty {
    Sure(String),
    Doubtful(&'static str),
}

/// Gives `None` if the lock file shows a reason to list the package, or may be hiding one.
fn certainty(context: &Context, dependency: &Dependency) -> Option<Certainty> {
    let lock_file = dependency.lock_file.as_deref().unwrap_or_default();
    let no_lock = LockContents::default();
    let lock = context.graph.packages.lock(lock_file).unwrap_or(&no_lock);
    let key = dependency.ecosystem.key(&dependency.name);
    // An entry may only pin, or turn on a feature of, what another package needs.
    let is_needed = lock.is_needed_by_another(&key);
    let certainty = match dependency.ecosystem {
        Ecosystem::Npm if lock.is_peer(&key) || lock.has_program(&key) => return None,
        Ecosystem::Npm if lock.records_peers() => Certainty::Sure(format!(
            "In {} it is no package's peer, and has no program.",
            code(lock_file)
        )),
        Ecosystem::Npm if dependency.group == Group::Dev => return None,
        Ecosystem::Npm => {
            Certainty::Doubtful("No lock file says whether it is another package's peer.")
        }
        Ecosystem::Cargo if is_needed && selects_features(context, dependency) => return None,
        Ecosystem::Cargo => Certainty::Sure("No feature of the crate names it either.".to_owned()),
        _ if is_needed => return None,
        Ecosystem::Gem => Certainty::Sure(
            "No other gem needs it, and no code has its constants or its macros.".to_owned(),
        ),
        _ => Certainty::Doubtful(
            "Another package may load it as a backend, or it may be imported under a name of its \
             own.",
        ),
    };
    Some(certainty)
}

/// Whether the entry for a crate says which of its features to build.
fn selects_features(context: &Context, dependency: &Dependency) -> bool {
    let key = dependency.alias.as_deref().unwrap_or(&dependency.name);
    let packages = context.graph.packages.all.iter();
    packages
        .filter(|package| context.path(package.manifest) == dependency.declared.file)
        .flat_map(|package| package.data.descendants())
        .filter(|(name, _)| *name == key)
        .any(|(_, entry)| entry["features"].exists() || entry["default-features"].exists())
}

fn diagnostic(context: &Context, dependency: &Dependency) -> Option<Diagnostic> {
    let name = shown(&dependency.name);
    let at = dependency.declared.clone();
    let manifest = code(&at.file);
    let searched = format!(
        "A script, a config file or a string could name {name}, but none of {} does.",
        context.searched()
    );
    let impact = format!(
        "Every install from {manifest} fetches {name}, and its updates and advisories need \
         attention."
    );
    let judgement = match certainty(context, dependency)? {
        Certainty::Sure(reason) => {
            Judgement::confirmed(Severity::Low, format!("{searched} {reason}"), impact)
        }
        Certainty::Doubtful(doubt) => Judgement::downgraded(format!("{doubt} {searched}"), impact),
    };
    let title = format!("Nothing uses the dependency {name}");
    let evidence = format!("{} asks for it, and no file imports it.", code(&at));
    let diagnostic = Diagnostic::new(&dependency.name, title, at, judgement)
        .evidence([evidence])
        .symbol(&dependency.name)
        .group(format!("unused dependencies in {manifest}"));
    Some(diagnostic)
}
