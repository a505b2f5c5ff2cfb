//! Where execution may start.

use coderec_packs::EntryKind;
use coderec_semantic::{FileId, FileRole, Symbol, is_sample_or_script};
use coderec_source::path;
use coderec_syntax::{DeclKind, Family, Flags, ItemForm, Kind, Role, Summary};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Audience, Lineage, Liveness, Reach, api};
use crate::Facts;
use crate::words::{Words, base};
use coderec_source::pattern;

/// Tests, and the stories that show components.
pub(super) fn tests(facts: &Facts) -> FxHashSet<FileId> {
    let registered = facts
        .wiring
        .registered
        .iter()
        .filter(|it| it.kind == EntryKind::Test && it.line == 1);
    let files = facts
        .project()
        .files()
        .filter(|(_, file)| file.role == FileRole::Test || file.path.contains(".stories."));
    files
        .map(|(id, _)| id)
        .chain(registered.map(|it| it.file))
        .collect()
}

/// The entry points that are known or may be. Those whose exports a tool may read are also exposed.
pub(super) fn of_product(
    facts: &Facts,
    words: &Words,
    tests: &FxHashSet<FileId>,
    liveness: &mut Liveness,
) -> Vec<FileId> {
    let project = facts.project();
    let wiring = facts.wiring;
    let is_orphan = |file: FileId| liveness.users(file).iter().all(|it| tests.contains(it));
    let is_script = |file: FileId| project[file].family() == Some(Family::Script);
    let mut exposed: Vec<FileId> = api::entries(facts);
    let routes = || {
        wiring
            .routes
            .known
            .iter()
            .chain(&wiring.routes.unknown)
            .chain(&wiring.routes.library)
    };
    let mut plain: Vec<FileId> = routes()
        .filter_map(|it| project.id(&it.declared.file))
        .collect();
    plain.extend(
        wiring
            .processes
            .iter()
            .filter_map(|it| project.id(it.program.as_ref()?)),
    );
    for it in &wiring.registered {
        let is_placed = it.symbol.is_none() && it.line == 1 && it.kind != EntryKind::Component;
        if is_placed || (is_script(it.file) && it.kind != EntryKind::Start) {
            &mut exposed
        } else {
            &mut plain
        }
        .push(it.file);
    }
    let mut orphans = Vec::new();
    for (id, file) in project.files().filter(|(id, _)| !tests.contains(id)) {
        match file
            .summary()
            .zip(file.family())
            .filter(|_| file.is_product())
        {
            None | Some((_, Family::C | Family::Template)) => exposed.push(id),
            Some((summary, _))
                if summary.error_line.is_some()
                    || is_sample_or_script(&file.path)
                    || is_special(&file.path) =>
            {
                exposed.push(id)
            }
            Some((summary, Family::Script)) if is_route_module(&file.path, summary) => {
                exposed.push(id)
            }
            Some((summary, Family::Go)) if is_plugin(facts, id, summary) => exposed.push(id),
            Some(_) if liveness.audience(id) == Audience::World => plain.push(id),
            Some((summary, family)) if summary.main.is_some() && family != Family::Rust => {
                plain.push(id)
            }
            Some((summary, _))
                if facts.graph.names.is_binary_root(id) && summary.main.is_some() =>
            {
                plain.push(id)
            }
            Some((summary, family)) if is_found_by_scan(facts, words, id, summary, family) => {
                plain.push(id)
            }
            Some((summary, family)) if is_orphan(id) && is_program(facts, id, summary, family) => {
                plain.push(id)
            }
            Some(_) if is_orphan(id) => orphans.push(id),
            Some(_) => {}
        }
    }
    let known: FxHashSet<FileId> = exposed.iter().chain(&plain).copied().collect();
    orphans.retain(|it| !known.contains(it));
    exposed.extend(by_convention(facts, &orphans));
    exposed.extend(
        self_listing(facts, words)
            .flat_map(|dir| project.files_under(dir))
            .map(|(id, _)| id)
            .filter(|it| is_orphan(*it)),
    );
    exposed.extend(plain.iter().filter(|it| is_script(**it) && is_orphan(**it)));
    liveness.exposed.extend(&exposed);
    plain.extend(exposed);
    plain.retain(|it| !tests.contains(it));
    plain.sort_unstable();
    plain.dedup();
    plain
}

/// The folders in which a file lists what lies beside it.
fn self_listing<'g>(facts: &Facts<'g>, words: &Words) -> impl Iterator<Item = &'g str> {
    let here = ["__DIR__", "__dirname", "__dir__", "__file__", "__path__"]
        .into_iter()
        .flat_map(|it| words.active(it));
    let lists = pattern!(
        r"(?i)(readdir\w*|glob|listdir|scandir|iter_modules|\bDir|Iterator|files|->in)[(\[][^\n]*__(dir|file|path)|(dir|load|require|scan)\w*(<.*>)?\(\s*__dirname\s*[,)]|__(dir|file)__\W*(parent\W*)?(glob|iterdir)"
    );
    let files = here.filter(|it| {
        facts.project()[it.file].is_product()
            && facts
                .unit(it.file)
                .is_some_and(|unit| lists.is_match(unit.body.text()))
    });
    files
        .map(|it| path::parent(facts.path(it.file)))
        .filter(|dir| dir.contains('/'))
}

/// Whether a file's path says that a tool, a browser or a person picks it up.
fn is_special(file: &str) -> bool {
    let form = pattern!(
        r"(?x) (^|/) ( \.[^/]* | __main__\.py | lib\.rs | (manage|wsgi|asgi|conf|fabfile|tasks|dodo|_?version|hook-[^/]*)\.py
          | (package|module)-info\.java | (Global[^/]*|AssemblyInfo)\.cs | doc\.go | tools\.go | [^/]*\.pyi | [^/]*\.(exs|rake|ru|jbuilder|astro)
          | [^/]*([.-]config|\.conf|rc|\.setup|\.dist|\.example|\.sample|\.template|\.worker|\.(ios|android|native|web))\.[^/]+ | [^/]*settings[^/]*(/[^/]+)?\.py ) $
        | (^|/) (public|static|wwwroot|bin|templates?|stubs|fixtures|mocks|seeds?|seeders|migrations?|snippets|generators|environments|typings|@types|playwright|testing) /"
    );
    // A package of a JVM project may have any name.
    form.is_match(if matches!(path::extension(file), "java" | "kt" | "go") {
        path::name(file)
    } else {
        file
    })
}

/// Whether a script lies among routes, and exports what routers that go by files ask for.
fn is_route_module(file: &str, summary: &Summary) -> bool {
    let asked = pattern!(
        r"^(loader|action|client(Loader|Action)|meta|links|ErrorBoundary|Route|getStaticPaths|prerender|GET|POST|on(Get|Post|Request))$"
    );
    let passed = summary
        .imports
        .iter()
        .filter(|it| it.flags.contains(Flags::PUBLIC))
        .flat_map(|it| &it.items);
    pattern!(r"(^|/)(routes|pages)/").is_match(file)
        && summary
            .exports
            .iter()
            .map(|it| &it.name)
            .chain(passed.map(|it| &it.local))
            .any(|it| asked.is_match(it))
}

/// Whether a Go file is in a `main` package that has no `main`, from which a host takes symbols by
/// name.
fn is_plugin(facts: &Facts, file: FileId, summary: &Summary) -> bool {
    let mut package = facts.project().files_under(path::parent(facts.path(file)));
    summary.package.as_deref() == Some("main")
        && !package.any(|(_, it)| it.summary().is_some_and(|it| it.main.is_some()))
}

/// Whether a file does something when it is run, rather than only offer declarations.
fn is_program(facts: &Facts, file: FileId, summary: &Summary, family: Family) -> bool {
    let Some(unit) = facts.unit(file) else {
        return true;
    };
    let is_component = matches!(path::extension(&unit.path), "vue" | "svelte");
    let acts = |it: coderec_syntax::Node| {
        matches!(
            it.kind(),
            Kind::Call | Kind::Await | Kind::Loop | Kind::With | Kind::New
        ) && !it.text().starts_with("require")
    };
    let offers = match family {
        Family::Script => {
            !summary.exports.is_empty()
                || summary
                    .imports
                    .iter()
                    .any(|it| it.flags.contains(Flags::PUBLIC))
        }
        Family::Rust | Family::Go => true,
        Family::Php | Family::Ruby => summary.decls.iter().any(|it| {
            it.kind.is_type() || it.kind == DeclKind::Namespace && family == Family::Ruby
        }),
        _ => !summary.decls.is_empty(),
    };
    let is_ambient = unit.path.ends_with(".d.ts")
        || unit.body.text().contains("declare global")
        || unit.body.text().contains("declare module");
    let is_main = [
        "index",
        "main",
        "app",
        "App",
        "server",
        "handler",
        "worker",
        "cli",
        "lambda_function",
    ]
    .contains(&base(&unit.path))
        && {
            let dir = path::parent(&unit.path);
            let home = if path::name(dir) == "src" {
                path::parent(dir)
            } else {
                dir
            };
            home.is_empty() || facts.graph.packages.all.iter().any(|it| it.dir == home)
        };
    is_main
        || is_ambient
        || unit.body.text().starts_with("#!")
        || !is_component
            && (!offers || family.is_dynamic() && unit.body.root().children().any(acts))
}

/// Whether a framework may find the file by what it declares: an annotation, a base of its own, or
/// a name.
fn is_found_by_scan(
    facts: &Facts,
    words: &Words,
    file: FileId,
    summary: &Summary,
    family: Family,
) -> bool {
    let tops = summary.declared().filter(|(_, it)| {
        it.parent
            .is_none_or(|parent| summary.decl(parent).kind == DeclKind::Namespace)
    });
    let symbols = || tops.map(|(decl, _)| Symbol { file, decl });
    match family {
        Family::Script | Family::Rust | Family::Go => false,
        Family::Python => {
            let package = facts
                .project()
                .id_in(path::parent(facts.path(file)), "__init__.py");
            package.is_some_and(|it| {
                [
                    "iter_modules",
                    "walk_packages",
                    "import_module",
                    "__import__",
                ]
                .iter()
                .any(|word| words.has(word, it))
            })
        }
        Family::Elixir => {
            summary
                .imports
                .iter()
                .flat_map(|it| &it.items)
                .any(|it| it.form == ItemForm::Macros)
                || words.has("defimpl", file)
        }
        _ => {
            let is_named = pattern!(
                r"(Policy|Serializer|Decorator|Validator|Helper|Input|Dashboard|Preview|Component|Controller|Ability|Cell|Drop|Resource)\.(rb)$|(Controller|Hints)\.\w+$|\.(razor|cshtml|xaml|Designer)\.cs$"
            );
            let has_annotated = facts.unit(file).is_some_and(|unit| {
                let is_telling = |it: &coderec_syntax::Node| {
                    !["Override", "Deprecated", "SuppressWarnings", "Nullable"]
                        .iter()
                        .any(|name| it.text().contains(name))
                };
                unit.body
                    .root()
                    .walk()
                    .filter(|it| it.role() == Role::Decorator)
                    .any(|it| is_telling(&it))
            });
            is_named.is_match(facts.path(file))
                || has_annotated
                || symbols().any(|it| !Lineage::of(facts, it).outside.is_empty())
        }
    }
}

/// The orphans that some framework without a pack loads: those of a folder of routes or plugins,
/// those that fill their folder and export the same, and those of one name in several folders.
fn by_convention(facts: &Facts, orphans: &[FileId]) -> Vec<FileId> {
    let project = facts.project();
    let names = |file: FileId| -> Vec<&str> {
        let Some(summary) = project[file].summary() else {
            return Vec::new();
        };
        match project[file].family() {
            Some(Family::Script)
                if matches!(path::extension(facts.path(file)), "vue" | "svelte") =>
            {
                vec!["default"]
            }
            Some(Family::Script) => summary
                .exports
                .iter()
                .map(|it| &it.name)
                .chain(
                    summary
                        .decls
                        .iter()
                        .filter(|it| it.kind == DeclKind::Class)
                        .flat_map(|it| &it.bases),
                )
                .map(|it| it.as_str())
                .collect(),
            Some(Family::Go | Family::Rust) => Vec::new(),
            _ => summary
                .decls
                .iter()
                .filter(|it| {
                    it.parent
                        .is_none_or(|it| summary.decl(it).kind == DeclKind::Namespace)
                        && it.kind != DeclKind::Namespace
                })
                .flat_map(|it| it.bases.iter().chain([&it.name]))
                .map(|it| it.as_str())
                .collect(),
        }
    };
    let (mut shared, mut namesakes) = (
        FxHashMap::<(&str, &str), usize>::default(),
        FxHashMap::<&str, usize>::default(),
    );
    for file in orphans {
        let names: FxHashSet<&str> = names(*file).into_iter().collect();
        for name in names {
            *shared
                .entry((path::parent(facts.path(*file)), name))
                .or_default() += 1;
        }
        *namesakes.entry(path::name(facts.path(*file))).or_default() += 1;
    }
    let mut sizes: FxHashMap<&str, usize> = FxHashMap::default();
    for (_, it) in project.files().filter(|(_, it)| it.is_product()) {
        *sizes.entry(path::parent(&it.path)).or_default() += 1;
    }
    let loaded = pattern!(
        r"(^|/)(pages|routes|layouts|theme|functions|plugins|commands|middlewares?|workers?|emails|locales?|i18n|lang|dags|initializers|entrypoints|packs|api)/|[_-]controller\.[jt]s$"
    );
    let is_routed = |file: &str| {
        facts
            .graph
            .frameworks
            .iter()
            .any(|it| !it.pack.file_route.is_empty() && it.root_of(file).is_some())
    };
    let is_conventional = |file: &&FileId| {
        let path = facts.path(**file);
        let names = names(**file);
        let family = project[**file].family();
        let dir = path::parent(path);
        let has_default = names.contains(&"default") || names.contains(&"handler");
        let fills = |name: &&str| {
            shared[&(dir, *name)] >= 2 && shared[&(dir, *name)] * 2 > sizes[dir]
                || shared[&(dir, *name)] >= 4 && *name != "default"
        };
        let is_decorated = || {
            project[**file]
                .summary()
                .into_iter()
                .flat_map(Summary::declared)
                .any(|(decl, it)| {
                    it.parent.is_none()
                        && !facts.decorators(Symbol { file: **file, decl }).is_empty()
                })
        };
        names.iter().any(fills)
            || (loaded.is_match(path)
                && !is_routed(path)
                && (has_default || family == Some(Family::Python)))
            || (namesakes[path::name(path)] >= 2
                && base(path) != "index"
                && family.is_some_and(Family::is_dynamic))
            || (family == Some(Family::Python) && is_decorated())
    };
    orphans.iter().filter(is_conventional).copied().collect()
}

/// The unreached files of each package of which so much is unreached that its entry points must be
/// unknown.
pub(super) fn of_unknown_programs(
    facts: &Facts,
    tests: &FxHashSet<FileId>,
    liveness: &Liveness,
) -> Vec<FileId> {
    let homes: FxHashSet<&str> = facts
        .graph
        .packages
        .all
        .iter()
        .map(|it| it.dir.as_str())
        .collect();
    let mut packages: FxHashMap<_, (usize, Vec<FileId>)> = FxHashMap::default();
    for (id, file) in facts
        .project()
        .files()
        .filter(|(id, file)| file.is_product() && !tests.contains(id) && file.lines > 0)
    {
        let (live, dead) = packages
            .entry((
                path::ancestors(&file.path).find(|it| homes.contains(it)),
                file.family(),
            ))
            .or_default();
        if liveness.reach(id) == Reach::Product {
            *live += 1
        } else {
            dead.push(id)
        }
    }
    let unknown = packages
        .into_values()
        .filter(|(live, dead)| *live == 0 || (dead.len() > *live && dead.len() > 8));
    unknown.flat_map(|(_, dead)| dead).collect()
}
