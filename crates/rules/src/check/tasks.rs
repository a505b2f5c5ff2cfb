//! The names that a repository's task runners know.

use std::collections::BTreeSet;
use std::sync::OnceLock;

use coderec_formats::{Format, justfile, makefile};
use coderec_packs::TaskFile;
use coderec_semantic::{Graph, Project};
use coderec_source::path;

use crate::check::Tools;

/// The tasks in all files of one kind together, since a document seldom says in which folder to run
/// one.
#[derive(Default)]
struct Defined {
    names: BTreeSet<String>,
    /// Make's targets with a `%`.
    patterns: Vec<String>,
    /// Whether there are tasks that cannot be listed.
    is_open: bool,
}

/// Each kind of file is read when a task of its runner is first asked for.
pub struct Tasks<'g> {
    graph: &'g Graph,
    tools: Tools<'g>,
    npm: OnceLock<Defined>,
    composer: OnceLock<Defined>,
    make: OnceLock<Defined>,
    just: OnceLock<Defined>,
}

impl<'g> Tasks<'g> {
    pub fn of(graph: &'g Graph) -> Self {
        Self {
            graph,
            tools: Tools::of(graph),
            npm: OnceLock::new(),
            composer: OnceLock::new(),
            make: OnceLock::new(),
            just: OnceLock::new(),
        }
    }

    /// Whether the program `runner` has the task `name`, and the kind of file that would define it,
    /// in Markdown. `None` if that cannot be known.
    pub fn has(&self, runner: &str, name: &str) -> Option<(bool, &'static str)> {
        let graph = self.graph;
        let (defined, place) = match self.tools.named(runner)?.tasks? {
            TaskFile::PackageJson => (
                self.npm.get_or_init(|| scripts(graph, "package.json")),
                "`package.json`",
            ),
            TaskFile::ComposerJson => (
                self.composer
                    .get_or_init(|| scripts(graph, "composer.json")),
                "`composer.json`",
            ),
            TaskFile::Makefile => (
                self.make.get_or_init(|| targets(&graph.project)),
                "Makefile",
            ),
            TaskFile::Justfile => (
                self.just.get_or_init(|| recipes(&graph.project)),
                "justfile",
            ),
        };
        let mut patterns = defined.patterns.iter();
        if defined.names.contains(name) || patterns.any(|target| makefile::is_match(target, name)) {
            Some((true, place))
        } else if defined.is_open || defined.names.is_empty() {
            None
        } else {
            Some((false, place))
        }
    }
}

fn scripts(graph: &Graph, manifest: &str) -> Defined {
    let mut defined = Defined::default();
    for package in &graph.packages.all {
        if path::name(&graph.project[package.manifest].path) == manifest {
            let scripts = package.data["scripts"].entries();
            defined
                .names
                .extend(scripts.map(|(name, _)| name.to_owned()));
        }
    }
    defined
}

/// Whether what `file` includes as `written` is a file of the tree in the same format, whose tasks
/// are therefore listed too.
fn is_listed(project: &Project, file: &str, written: &str) -> bool {
    path::join(path::parent(file), written).is_some_and(|included| {
        project.id(&included).is_some() && Format::of(&included) == Format::of(file)
    })
}

fn targets(project: &Project) -> Defined {
    let mut defined = Defined::default();
    for (id, file) in project.files() {
        // CMake and Automake write the Makefile.
        defined.is_open |= path::name(&file.path) == "CMakeLists.txt";
        if !Format::Makefile.matches(&file.path) {
            continue;
        }
        defined.is_open |= matches!(path::extension(&file.path), "am" | "in");
        let Some(text) = project.read_text(id) else {
            defined.is_open = true;
            continue;
        };
        let parsed = makefile::parse(&text);
        let makefile = parsed.value;
        let includes_unknown = makefile.includes.iter().any(|include| {
            !Format::Dotenv.matches(&include.path) && !is_listed(project, &file.path, &include.path)
        });
        defined.is_open |= includes_unknown || makefile.has_eval || !parsed.faults.is_empty();
        for target in makefile.rules.into_iter().flat_map(|rule| rule.targets) {
            if target.contains('$') {
                // A variable in the name of a file hides no task.
                defined.is_open |= !target.contains(['/', '.']);
            } else if target.contains('%') {
                defined.patterns.push(target);
            } else {
                // Make runs this rule for every target that has none.
                defined.is_open |= target == ".DEFAULT";
                defined.names.insert(target);
            }
        }
    }
    defined
}

fn recipes(project: &Project) -> Defined {
    let mut defined = Defined::default();
    for (id, file) in project.files() {
        if !Format::Justfile.matches(&file.path) {
            continue;
        }
        let Some(text) = project.read_text(id) else {
            defined.is_open = true;
            continue;
        };
        let justfile = justfile::parse(&text);
        let mut imports = justfile.imports.iter();
        defined.is_open |= imports.any(|import| !is_listed(project, &file.path, &import.text));
        let recipes = justfile.recipes.into_iter().map(|recipe| recipe.name);
        let names = recipes.chain(justfile.other_names);
        defined.names.extend(names.map(|name| name.text));
    }
    defined
}
