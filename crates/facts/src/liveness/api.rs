//! Tells a library's public API, which strangers may use, from an application's insides.

use coderec_formats::data::Data;
use coderec_packs::{EntryKind, LinkKind};
use coderec_semantic::{
    Ecosystem, EdgeKind, FileId, Lookup, Package, Resolution, Target, is_sample_or_script,
};
use coderec_source::path;
use coderec_syntax::{Family, Flags, Import, ItemForm, Kind, Role, Space};
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::Liveness;
use crate::Facts;
use crate::is_core;
use crate::words::Words;
use coderec_source::pattern;

/// Who can use what a file makes public.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Audience {
    Repository,
    /// It is no API, but a stranger can import it all the same.
    Trespassers,
    World,
}

fn ecosystem(family: Family) -> Option<Ecosystem> {
    Some(match family {
        Family::Script => Ecosystem::Npm,
        Family::Python => Ecosystem::Python,
        Family::Go => Ecosystem::Go,
        Family::Rust => Ecosystem::Cargo,
        Family::Java | Family::Kotlin => Ecosystem::Maven,
        Family::CSharp => Ecosystem::Nuget,
        Family::Ruby => Ecosystem::Gem,
        Family::Php => Ecosystem::Composer,
        Family::Elixir => Ecosystem::Hex,
        Family::C | Family::Template => return None,
    })
}

/// The files in which a program of the product starts, or a server takes requests.
fn starts(facts: &Facts) -> Vec<FileId> {
    let project = facts.project();
    let wiring = facts.wiring;
    let mains = project.files().filter(|(_, it)| {
        it.summary().is_some_and(|it| it.main.is_some()) && it.family() != Some(Family::Python)
    });
    let registered = wiring
        .registered
        .iter()
        .filter(|it| it.kind == EntryKind::Start)
        .map(|it| it.file);
    let routes = wiring
        .routes
        .known
        .iter()
        .filter_map(|it| project.id(&it.declared.file));
    mains
        .map(|(id, _)| id)
        .chain(registered)
        .chain(routes)
        .filter(|it| is_core(&project[*it]))
        .collect()
}

/// Whether a package is made to be installed by others.
fn is_library(facts: &Facts, words: &Words, package: &Package, starts: &[FileId]) -> bool {
    let project = facts.project();
    let data = &package.data;
    let around = || {
        facts.graph.packages.all.iter().filter(|it| {
            it.ecosystem == package.ecosystem && path::is_within(&package.dir, &it.dir)
        })
    };
    let says =
        |all: &[&str]| around().any(|it| all.iter().any(|word| words.has(word, it.manifest)));
    let own_starts = || {
        starts
            .iter()
            .filter(|it| project[**it].family().and_then(ecosystem) == Some(package.ecosystem))
    };
    let has_start = own_starts().next().is_some();
    match package.ecosystem {
        Ecosystem::Npm => {
            !data["private"].is_true()
                && data["name"].exists()
                && ["main", "module", "exports", "types"]
                    .iter()
                    .any(|it| data[it].exists())
        }
        Ecosystem::Python => {
            let is_served = own_starts().any(|it| path::is_within(facts.path(*it), &package.dir))
                && (project.id_in(&package.dir, "manage.py").is_some() || !says(&["classifiers"]));
            let is_top = |file: &str| {
                path::name(file) == "__init__.py"
                    && project
                        .id_in(path::parent(path::parent(file)), "__init__.py")
                        .is_none()
            };
            let offers = project.files_under(&package.dir).any(|(id, it)| {
                is_core(it) && is_top(&it.path) && !facts.graph.imports.from(id).is_empty()
            });
            let is_packaged = package.name.is_some()
                || path::name(facts.path(package.manifest)).starts_with("setup.");
            is_packaged
                && !is_served
                && !says(&["package-mode"])
                && (package.commands.is_empty()
                    && !project
                        .files_under(&package.dir)
                        .any(|(_, it)| it.path.ends_with("/__main__.py"))
                    || offers
                    || says(&["Libraries"]))
        }
        Ecosystem::Go => true,
        Ecosystem::Cargo => {
            let is_kept = |it: &Package| {
                [
                    &it.data["package"]["publish"],
                    &it.data["workspace"]["package"]["publish"],
                ]
                .iter()
                .any(|it| it.exists() && it.entries().next().is_none() && !it.is_true())
            };
            (data["lib"].exists() || project.id_in(&package.dir, "src/lib.rs").is_some())
                && (data["lib"]["crate-type"].exists() || !around().any(is_kept))
        }
        Ecosystem::Maven => {
            !has_start
                || says(&[
                    "maven-publish",
                    "distributionManagement",
                    "maven-gpg-plugin",
                    "publishing",
                    "mavenPublishing",
                    "maven-source-plugin",
                ])
        }
        Ecosystem::Nuget => {
            !has_start
                || says(&["PackageId", "GeneratePackageOnBuild", "PackageTags"])
                || project.files().any(|(id, it)| {
                    it.path.ends_with("Directory.Build.props")
                        && words.has("PackageLicenseExpression", id)
                })
        }
        Ecosystem::Gem => facts
            .graph
            .packages
            .all
            .iter()
            .any(|it| it.dir == package.dir && facts.path(it.manifest).ends_with(".gemspec")),
        Ecosystem::Composer => data["type"]
            .text()
            .map_or(data["name"].exists() && !has_start, |it| it != "project"),
        Ecosystem::Hex => says(&["package"]) || !(has_start || says(&["escript", "releases"])),
    }
}

/// For each file, who can use it.
pub(super) fn audiences(facts: &Facts, words: &Words) -> Vec<Audience> {
    let project = facts.project();
    let starts = starts(facts);
    let packages = facts
        .graph
        .packages
        .all
        .par_iter()
        .filter(|it| it.is_boundary || it.ecosystem != Ecosystem::Python);
    let packages: Vec<(&Package, bool)> = packages
        .map(|it| (it, is_library(facts, words, it, &starts)))
        .collect();
    let of_file = |(_, file): (FileId, &coderec_semantic::File)| {
        let (Some(family), name) = (file.family(), &file.path) else {
            return Audience::Repository;
        };
        let around = packages.iter().filter(|(it, _)| {
            Some(it.ecosystem) == ecosystem(family) && path::is_within(name, &it.dir)
        });
        let Some((package, is_library)) =
            around.max_by_key(|(it, is_library)| (it.dir.len(), *is_library))
        else {
            let has_start = starts
                .iter()
                .any(|it| project[*it].family() == Some(family));
            return if has_start || family.is_dynamic() {
                Audience::Repository
            } else {
                Audience::World
            };
        };
        let has_folder = |is: &dyn Fn(&str) -> bool| {
            path::below(name, &package.dir).is_some_and(|it| it.split('/').any(is))
        };
        match family {
            _ if !is_library => Audience::Repository,
            Family::Script if package.data["exports"].exists() => Audience::Repository,
            Family::Script => Audience::Trespassers,
            Family::Python if has_folder(&|it| it.starts_with('_') && !it.starts_with("__")) => {
                Audience::Repository
            }
            Family::Go
                if has_folder(&|it| it == "internal")
                    || file
                        .summary()
                        .is_some_and(|it| it.package.as_deref() == Some("main")) =>
            {
                Audience::Repository
            }
            // A file that no `mod` names is in no crate, whatever it makes public.
            Family::Rust => Audience::Trespassers,
            _ => Audience::World,
        }
    };
    project.par_files().map(of_file).collect()
}

/// A Go package that the program at its module's root builds in is part of that program, unless its
/// folder says otherwise.
pub(super) fn widen_go(facts: &Facts, next: &[Vec<FileId>], audience: &mut [Audience]) {
    let modules: Vec<&Package> = facts
        .graph
        .packages
        .all
        .iter()
        .filter(|it| it.ecosystem == Ecosystem::Go)
        .collect();
    let is_program = |file: &str| {
        modules.iter().any(|it| {
            it.dir == path::parent(file)
                || path::is_within(file, &it.dir)
                    && it.name.as_ref().is_some_and(|name| !name.contains('.'))
        })
    };
    let mains = facts
        .project()
        .summaries(Family::Go)
        .filter(|(id, it)| it.main.is_some() && is_program(facts.path(*id)));
    let (mut waiting, mut seen): (Vec<FileId>, FxHashSet<FileId>) =
        (mains.map(|(id, _)| id).collect(), FxHashSet::default());
    while let Some(file) = waiting.pop() {
        waiting.extend(next[file.index()].iter().filter(|it| seen.insert(**it)));
        let is_offered = pattern!(r"(^|/)(pkg|api|client|sdk)/").is_match(facts.path(file));
        if audience[file.index()] == Audience::World
            && !is_offered
            && facts.project()[file].family() == Some(Family::Go)
        {
            audience[file.index()] = Audience::Trespassers;
        }
    }
}

fn strings<'d>(data: &'d Data, all: &mut Vec<&'d str>) {
    all.extend(data.text());
    for it in data.items().iter().chain(data.entries().map(|(_, it)| it)) {
        strings(it, all);
    }
}

/// The sources of what each `package.json` offers, and the roots of crates.
pub(super) fn entries(facts: &Facts) -> Vec<FileId> {
    let project = facts.project();
    let mut all = Vec::new();
    let plain = |file: &str| {
        let built = pattern!(
            r"^(\./)?((dist|build|lib|out|esm|cjs|es|umd|types|typings|src|source|dev|prod)/)*"
        );
        let ending = pattern!(r"(\.(esm|cjs|umd|min|es|d))*(\.[cm]?[jt]sx?|\.vue|\.svelte)?$");
        let file = file
            .rsplit_once("/src/")
            .filter(|_| file.starts_with("./"))
            .map_or(file, |(_, rest)| rest);
        let stem = ending.replace(&built.replace(file, ""), "").into_owned();
        stem.strip_suffix("/index")
            .map_or(stem.clone(), str::to_owned)
    };
    for package in facts.graph.packages.all.iter().filter(|it| {
        it.ecosystem == Ecosystem::Npm && !is_sample_or_script(facts.path(it.manifest))
    }) {
        let mut written = Vec::new();
        for key in [
            "main", "module", "browser", "types", "typings", "exports", "bin", "source", "svelte",
            "imports",
        ]
        .iter()
        {
            strings(&package.data[key], &mut written);
        }
        let mut wanted: Vec<String> = written.iter().map(|it| plain(it)).collect();
        wanted.extend(
            (!written.is_empty() || !package.data["private"].is_true()).then(|| "index".to_owned()),
        );
        let is_offered = |file: &str| {
            let own = plain(path::below(file, &package.dir).unwrap_or(file));
            wanted.iter().any(|it| {
                it.split_once('*').map_or(*it == own, |(start, _)| {
                    own.starts_with(start) && !package.data["private"].is_true()
                })
            })
        };
        all.extend(
            project
                .files_under(&package.dir)
                .filter(|(_, it)| it.family() == Some(Family::Script) && is_offered(&it.path))
                .map(|(id, _)| id),
        );
    }
    all
}

/// Whether the module that `import` binds is used other than by naming its members.
fn escapes(facts: &Facts, file: FileId, import: &Import) -> bool {
    let wholes: Vec<&str> = import
        .items
        .iter()
        .filter(|it| matches!(it.form, ItemForm::Whole | ItemForm::Root))
        .map(|it| it.local.as_str())
        .collect();
    let Some(unit) = facts.unit(file).filter(|_| !wholes.is_empty()) else {
        return false;
    };
    let is_passed = |parent: coderec_syntax::Node| {
        let is_taken_apart = match parent.kind() {
            Kind::Member => true,
            Kind::Var => parent.get(Role::Target).is_some_and(|it| {
                it.kind() == Kind::Map && it.children().all(|it| it.kind() != Kind::Spread)
            }),
            _ => false,
        };
        !is_taken_apart
            && parent
                .children()
                .any(|it| it.kind() == Kind::Name && wholes.contains(&it.identifier()))
    };
    unit.body.root().walk().any(is_passed)
}

/// Adds what exposed files pass on, and the modules that are handed around whole.
pub(super) fn expose(facts: &Facts, liveness: &mut Liveness) {
    let project = facts.project();
    let mut lookup = Lookup::new(facts.graph);
    let dynamic = facts
        .graph
        .imports
        .edges
        .iter()
        .filter(|it| it.kind == EdgeKind::Dynamic);
    let located = facts
        .graph
        .imports
        .edges
        .iter()
        .filter(|it| it.kind == EdgeKind::Convention)
        .filter(|edge| {
            project[edge.from]
                .summary()
                .is_some_and(|it| it.imports.iter().any(|import| import.line == edge.line))
        });
    let links = facts.wiring.links.iter().filter(|it| {
        it.symbol.is_none()
            && it.kind != LinkKind::Route
            && project[it.from].is_product()
            && path::name(facts.path(it.from)) != "importmap.rb"
    });
    let mut waiting: Vec<FileId> = dynamic
        .chain(located)
        .map(|it| it.to)
        .chain(links.map(|it| it.to))
        .chain(liveness.exposed.drain())
        .collect();
    let binders = project.par_files().filter(|(_, it)| {
        matches!(it.family(), Some(Family::Script | Family::Python)) && it.is_product()
    });
    waiting.par_extend(binders.flat_map_iter(|(id, file)| {
        let imports = file.summary().into_iter().flat_map(|it| &it.imports);
        // A `require` that is an argument or a value binds nothing, and its module goes wherever
        // that does.
        let loose = imports.filter(move |it| {
            escapes(facts, id, it) || it.items.is_empty() && file.family() == Some(Family::Script)
        });
        loose.flat_map(move |import| {
            facts
                .graph
                .imports
                .from(id)
                .iter()
                .filter(|edge| edge.line == import.line)
                .map(|edge| edge.to)
        })
    }));
    let passed = project.summaries(Family::Python).flat_map(|(id, it)| {
        it.uses
            .iter()
            .filter(move |_| project[id].is_product())
            .map(move |it| (id, it))
    });
    waiting.extend(
        passed
            .filter(|(_, it)| !it.path.contains('.'))
            .filter_map(
                |(id, it)| match lookup.name(id, None, it.line, &it.path, Space::Value) {
                    Resolution::Own(Target::File(file)) => Some(file),
                    _ => None,
                },
            ),
    );
    while let Some(file) = waiting.pop() {
        let Some(summary) = project[file]
            .summary()
            .filter(|_| liveness.exposed.insert(file))
        else {
            continue;
        };
        let is_python = project[file].family() == Some(Family::Python);
        let passes_on = |it: &&Import| {
            it.flags.contains(Flags::PUBLIC)
                || is_python && it.items.iter().any(|item| item.form == ItemForm::Glob)
        };
        for import in summary.imports.iter().filter(passes_on) {
            let Resolution::Own(module) = lookup.module(file, &import.source) else {
                continue;
            };
            for (item, space) in import
                .items
                .iter()
                .flat_map(|it| [(it, Space::Value), (it, Space::Type)])
            {
                match if item.form == ItemForm::Named {
                    lookup.member(file, module, &item.name, space)
                } else {
                    Resolution::Own(module)
                } {
                    Resolution::Own(Target::File(whole)) => waiting.push(whole),
                    Resolution::Own(Target::Decl(symbol)) => {
                        liveness.exposed_symbols.insert(symbol);
                    }
                    _ => {}
                }
            }
        }
    }
}
