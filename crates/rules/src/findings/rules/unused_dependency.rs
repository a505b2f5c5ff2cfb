use std::collections::BTreeMap;

use coderec_semantic::{Dependency, Ecosystem, Group, is_sample_or_script};
use coderec_syntax::Family;
use rustc_hash::{FxHashMap, FxHashSet};

use super::implied::{is_loaded_implicitly, module_of, signs_of_gem};
use coderec_facts::liveness::is_for_tests;
use coderec_facts::words::Place;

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

/// What a lock file says of the packages that need no import.
#[derive(Default)]
struct Lock {
    /// Whether its format records peers and programs at all.
    is_telling: bool,
    peers: FxHashSet<String>,
    programs: FxHashSet<String>,
    text: String,
}

impl Lock {
    fn read(context: &Context, file: &str) -> Self {
        let text = context
            .project()
            .id(file)
            .and_then(|id| context.read(id))
            .unwrap_or_default();
        let name = pattern!(r#"^\s*["']?/?(?:.*node_modules/)?((?:@[\w.-]+/)?[\w.-]+)"#);
        let mut lock = Self {
            is_telling: text.contains("peerDependencies"),
            ..Self::default()
        };
        // Every format but Bun's nests by indentation.
        let mut around: Vec<(usize, &str)> = Vec::new();
        for line in text.lines() {
            let Some(key) = name
                .captures(line)
                .and_then(|it| it.get(1))
                .map(|it| it.as_str())
            else {
                continue;
            };
            let depth = line.len() - line.trim_start().len();
            around.truncate(around.partition_point(|(outer, _)| *outer < depth));
            match around.last().map(|(_, outer)| *outer) {
                Some("peerDependencies" | "peerDependenciesMeta" | "optionalDependencies") => {
                    lock.peers.extend([key.to_owned()])
                }
                Some(outer) if ["bin", "hasBin"].contains(&key) => {
                    lock.programs.extend([outer.to_owned()])
                }
                _ => {}
            }
            if line.contains("\"bin\": ") && line.contains("\": [\"") {
                lock.programs.insert(key.to_owned());
            }
            let inline = pattern!(r#""peerDependencies": \{([^}]+)\}"#).captures(line);
            lock.peers.extend(
                inline
                    .iter()
                    .flat_map(|it| it[1].split('"').skip(1).step_by(4))
                    .map(str::to_owned),
            );
            around.push((depth, key));
        }
        Self { text, ..lock }
    }
}

fn check(context: &Context) -> Vec<Diagnostic> {
    let mut importers: FxHashMap<&str, Vec<FileId>> = FxHashMap::default();
    for it in context.graph.imports.externals.iter() {
        importers.entry(&it.package).or_default().push(it.file);
    }
    let mut manifests: BTreeMap<&str, Vec<&Dependency>> = BTreeMap::new();
    let is_direct = |it: &&Dependency| {
        matches!(it.group, Group::Runtime | Group::Dev)
            && !is_sample_or_script(&it.declared.file)
            && !is_for_tests(path::parent(&it.declared.file))
    };
    for it in context.graph.packages.dependencies.iter().filter(is_direct) {
        manifests.entry(&it.declared.file).or_default().push(it);
    }
    let (mut locks, mut all) = (FxHashMap::<&str, Lock>::default(), Vec::new());
    for dependencies in manifests.values() {
        let is_imported = |it: &Dependency| {
            importers.iter().any(|(package, files)| {
                (it.is_imported_as(package)
                    || it.ecosystem == Ecosystem::Python
                        && package.len() > 3
                        && it.name.to_lowercase().contains(*package))
                    && files
                        .iter()
                        .any(|file| is_within(context, *file, it) || !has_own(context, *file, it))
            })
        };
        let unnamed: Vec<_> = dependencies
            .iter()
            .filter(|it| {
                !is_loaded_implicitly(it.ecosystem, &it.name)
                    && !is_named(context, it)
                    && !is_imported(it)
            })
            .collect();
        // So many are a frozen list, or belong to code that is not here.
        if unnamed.len() > 2
            && unnamed.len()
                * if dependencies[0].ecosystem == Ecosystem::Python {
                    5
                } else {
                    2
                }
                > dependencies.len()
        {
            continue;
        }
        for it in unnamed {
            let file = it.lock_file.as_deref().unwrap_or_default();
            all.extend(diagnostic(
                context,
                it,
                locks
                    .entry(file)
                    .or_insert_with(|| Lock::read(context, file)),
            ));
        }
    }
    all
}

/// Whether the package of `file` asks for the dependency itself. If it does not, it relies on
/// another's entry.
fn has_own(context: &Context, file: FileId, it: &Dependency) -> bool {
    context
        .graph
        .packages
        .dependencies
        .iter()
        .any(|own| own.name == it.name && is_within(context, file, own))
}

fn is_within(context: &Context, file: FileId, it: &Dependency) -> bool {
    it.workspace == "."
        || it.ecosystem == Ecosystem::Python
        || path::is_within(context.path(file), &it.workspace)
}

/// Whether any file has a word that a use of the dependency would have.
fn is_named(context: &Context, it: &Dependency) -> bool {
    let name = it.alias.as_deref().unwrap_or(&it.name);
    let manifest = context.project().id(&it.declared.file);
    let is_list = |file: FileId| {
        context
            .graph
            .packages
            .all
            .iter()
            .any(|it| it.manifest == file)
    };
    let has = |word: &str| {
        // A plain word in code is a variable. Only a string can name a package of npm.
        let places = context.words.active(word).filter(|found| {
            it.ecosystem != Ecosystem::Npm || found.place != Place::Code || word.contains('-')
        });
        places.into_iter().any(|found| match is_list(found.file) {
            true => {
                Some(found.file) == manifest && (found.count > 1 || found.line != it.declared.line)
            }
            false => {
                is_within(context, found.file, it)
                    || !context.project()[found.file].is_source()
                    || !is_core(&context.project()[found.file])
            }
        })
    };
    match it.ecosystem {
        Ecosystem::Npm => {
            has(name)
                || pattern!(r"(?:plugin|preset|config|theme|adapter|reporter|transport)-(.+)$")
                    .captures(name)
                    .is_some_and(|short| has(&short[1]))
        }
        Ecosystem::Cargo => {
            // A library may be named by a part of its package's name, and generated code may need
            // its generator's runtime.
            let parts: Vec<&str> = name.split(['-', '_']).collect();
            let is_root = |word: &str| {
                context.words.active(word).any(|found| {
                    is_within(context, found.file, it)
                        && context
                            .unit(found.file)
                            .is_some_and(|unit| unit.body.text().contains(&format!("{word}::")))
                })
            };
            let is_generated = ["build", "codegen"].iter().any(|tool| {
                manifest.is_some_and(|file| context.words.has(&format!("{name}-{tool}"), file))
            });
            is_generated
                || parts.len() > 1
                    && [&parts[1..], &parts[..parts.len() - 1]].iter().any(|run| {
                        is_root(&run.join("_"))
                            && !context
                                .graph
                                .packages
                                .dependencies
                                .iter()
                                .any(|other| other.name.replace('-', "_") == run.join("_"))
                    })
                || has(&name.replace('-', "_"))
                || has(name)
                || has(&name.replace('-', ""))
        }
        Ecosystem::Python => {
            let lower = name.to_lowercase();
            let parts: Vec<&str> = lower
                .split(['-', '_', '.'])
                .filter(|it| !["python", "py", "django", "flask"].contains(it))
                .collect();
            let forms = [
                parts.join("_"),
                parts.concat(),
                lower.replace('-', "_"),
                lower.clone(),
                name.to_owned(),
            ];
            let bare = forms.iter().flat_map(|it| {
                [
                    it.as_str(),
                    it.trim_start_matches("py"),
                    it.trim_end_matches("py"),
                    it.trim_end_matches(char::is_numeric),
                ]
            });
            let plural = bare
                .chain(parts.iter().copied())
                .chain(module_of(name))
                .flat_map(|it| [it.to_owned(), format!("{it}s")]);
            it.group == Group::Dev
                || pattern!(r"dev|test|doc|lint|constraint|lock")
                    .is_match(path::name(&it.declared.file))
                || plural.into_iter().any(|it| has(&it))
        }
        Ecosystem::Gem => signs_of_gem(name).is_none_or(|signs| {
            has(name) || signs.iter().any(|it| has(it)) || has_prefix(context, name)
        }),
        _ => true,
    }
}

/// Whether Ruby code calls a macro that is named after `gem`.
fn has_prefix(context: &Context, gem: &str) -> bool {
    let prefix = format!("{}_", gem.replace('-', "_"));
    !context
        .in_units(|unit| {
            Vec::from_iter(
                (unit.family == Family::Ruby && unit.body.text().contains(&prefix)).then_some(()),
            )
        })
        .is_empty()
}

fn diagnostic(context: &Context, it: &Dependency, lock: &Lock) -> Option<Diagnostic> {
    let name = shown(&it.name);
    let searched = format!(
        "A script, a config file or a string could name {name}, but none of {} does.",
        context.searched()
    );
    let impact = format!(
        "Every install from {} fetches {name}, and its updates and advisories need attention.",
        code(&it.declared.file)
    );
    let confirmed = |more: String| {
        Judgement::confirmed(Severity::Low, format!("{searched} {more}"), impact.clone())
    };
    let doubted = |more: &str| Judgement::downgraded(format!("{more} {searched}"), impact.clone());
    let file = code(it.lock_file.as_deref().unwrap_or_default());
    let is_needed = |form: String| lock.text.contains(&form);
    let judgement = match it.ecosystem {
        Ecosystem::Npm if lock.peers.contains(&it.name) || lock.programs.contains(&it.name) => {
            return None;
        }
        Ecosystem::Npm if lock.is_telling => confirmed(format!(
            "In {file} it is no package's peer, and has no program."
        )),
        Ecosystem::Npm if it.group == Group::Dev => return None,
        Ecosystem::Npm => doubted("No lock file says whether it is another package's peer."),
        Ecosystem::Gem
            if is_needed(format!("\n      {} ", it.name))
                || is_needed(format!("\n      {}\n", it.name)) =>
        {
            return None;
        }
        Ecosystem::Gem => confirmed(
            "No other gem needs it, and no code has its constants or its macros.".to_owned(),
        ),
        Ecosystem::Cargo
            if is_needed(format!("\n \"{}\",", it.name))
                && context
                    .project()
                    .id(&it.declared.file)
                    .and_then(|id| context.read(id))
                    .is_some_and(|text| {
                        text.lines()
                            .nth(it.declared.line as usize - 1)
                            .is_some_and(|line| line.contains("features"))
                    }) =>
        {
            return None;
        }
        Ecosystem::Cargo => confirmed("No feature of the crate names it either.".to_owned()),
        // It may be listed to pin what another package needs.
        _ if lock
            .text
            .matches(&format!("name = \"{}\"", it.name))
            .count()
            > 3 =>
        {
            return None;
        }
        _ => doubted(
            "Another package may load it as a backend, or it may be imported under a name of its own.",
        ),
    };
    let diagnostic = Diagnostic::new(
        &it.name,
        format!("Nothing uses the dependency {name}"),
        it.declared.clone(),
        judgement,
    );
    let diagnostic = diagnostic
        .evidence([format!(
            "{} asks for it, and no file imports it.",
            code(&it.declared)
        )])
        .symbol(&it.name);
    Some(diagnostic.group(format!(
        "unused dependencies in {}",
        code(&it.declared.file)
    )))
}
