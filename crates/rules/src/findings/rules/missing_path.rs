//! A path in a script or a config file that matches nothing in the tree.

use std::collections::BTreeMap;

use coderec_formats::data::Data;
use coderec_formats::dockerfile::Dockerfile;
use coderec_formats::shell::{Command, Snippet};
use coderec_formats::{Format, makefile};
use coderec_semantic::{Ecosystem, FileRole, Package};

use super::prelude::*;
use crate::check::{Invocation, Tools};
use crate::findings::config_files::read_yaml;

pub(crate) const RULE: Rule = Rule::finding(
    "missing-path",
    Kind::Contradiction,
    Check::Repository(check),
)
.claiming_absence()
.finds(
    "A path or a glob in a script of `package.json`, a Dockerfile, a workflow, a Makefile or \
     a config file that matches nothing in the tree.",
)
.spares(
    "What git ignores, what a build or an install writes, and what the script itself writes. \
     Outside `package.json` and config code, history must show that the file is gone. In \
     config code a string counts as a path only where most strings beside it are paths that \
     exist.",
);

/// The folders into which a library of npm is compiled. Many repositories do not ignore them.
const COMPILED_FOLDERS: [&str; 4] = ["lib", "es", "esm", "cjs"];

/// The strings of a list are paths only if this many of them exist.
const MIN_EXISTING_PATHS: usize = 2;

/// A path as a file writes it.
struct NamedPath {
    written: String,
    /// Relative to the root, and without any part that is a glob.
    target: String,
    at: Anchor,
}

fn check(context: &Context) -> Vec<Diagnostic> {
    let mut diagnostics = Vec::new();
    let tools = Tools::of(context.graph);
    for package in &context.graph.packages.all {
        let is_own = !package.is_fixture() && !package.dir.contains("template");
        if package.ecosystem == Ecosystem::Npm && is_own {
            diagnostics.extend(check_package_scripts(context, &tools, package));
        }
    }
    for (file, dockerfile) in &context.config_files.dockerfiles {
        diagnostics.extend(check_dockerfile(context, *file, dockerfile));
    }
    for (file, snippets) in run_from_root(context) {
        diagnostics.extend(check_snippets(context, file, &snippets));
    }
    for (id, file) in context.project().files() {
        if file.is_core()
            && let Some(folder) = base_of_config(&file.path)
            && let Some(unit) = context.unit(id)
        {
            diagnostics.extend(check_config_code(context, unit, folder));
        }
    }
    diagnostics
}

/// Checks the files that the scripts of a `package.json` run.
fn check_package_scripts(context: &Context, tools: &Tools, package: &Package) -> Vec<Diagnostic> {
    let mut diagnostics = Vec::new();
    for (name, script) in package.data["scripts"].entries() {
        let Some(snippet) = script.snippet() else {
            continue;
        };
        for command in snippet.parse().value.commands {
            let [Invocation::Script { path: word, .. }] = tools.invocations(&command)[..] else {
                continue;
            };
            let is_fixed = word.is_literal && !word.text.contains(['*', '{', '?']);
            if is_fixed
                && command.directory.as_deref() == Some("")
                && let Some(target) = path::join(&package.dir, &word.text)
                && context.documents.paths.is_absent(&target)
                && !may_be_built(context, &snippet.text, &word.text, &target)
            {
                let path = NamedPath {
                    written: word.text.clone(),
                    target,
                    at: context.at(package.manifest, script.line),
                };
                let impact = format!("The script {} fails as it starts.", shown(name));
                diagnostics.push(confirmed(context, path, Severity::Medium, impact));
            }
        }
    }
    diagnostics
}

/// Whether a build, or `script` itself, may write the file that it runs as `written`.
fn may_be_built(context: &Context, script: &str, written: &str, target: &str) -> bool {
    // A file at the top that was never committed is what some build leaves behind.
    let is_left_behind = !written.contains('/') && context.log.departure(target).is_none();
    let mut folders = path::parent(target).split('/');
    is_left_behind
        || folders.any(|folder| COMPILED_FOLDERS.contains(&folder))
        || script.matches(path::name(written)).count() > 1
}

/// Checks what a Dockerfile copies. Its context may be any folder above it, so only a path that
/// history shows to be gone counts.
fn check_dockerfile(context: &Context, file: FileId, dockerfile: &Dockerfile) -> Vec<Diagnostic> {
    let folder = path::parent(context.path(file));
    let mut diagnostics = Vec::new();
    for source in dockerfile.stages.iter().flat_map(|stage| &stage.copied) {
        if source.text.contains(['$', '*', '[', '?']) {
            continue;
        }
        let targets: Vec<String> = path::ancestors(folder)
            .filter_map(|build_context| path::join(build_context, &source.text))
            .collect();
        let is_absent = |target: &String| context.documents.paths.is_absent(target);
        if let Some(gone) = targets.iter().find(|target| has_departed(context, target))
            && targets.iter().all(is_absent)
        {
            let path = NamedPath {
                written: source.text.clone(),
                target: gone.clone(),
                at: context.at(file, source.line),
            };
            let impact = format!("A build of {} stops at this line.", code(&path.at.file));
            diagnostics.push(confirmed(context, path, Severity::High, impact));
        }
    }
    diagnostics
}

fn has_departed(context: &Context, target: &str) -> bool {
    context.log.departure(target).is_some()
}

/// The commands and values of the files whose paths are seen from the root: workflows, and the
/// other formats where they stand at the root.
fn run_from_root(context: &Context) -> Vec<(FileId, Vec<Snippet>)> {
    let config_files = &context.config_files;
    let is_at_root = |file: FileId| path::parent(context.path(file)).is_empty();
    let mut found = Vec::new();
    for (file, workflow) in &config_files.workflows {
        found.push((*file, values(workflow)));
    }
    for (file, compose) in &config_files.compose_files {
        if is_at_root(*file) {
            found.push((*file, values(compose)));
        }
    }
    for (id, file) in context.project().files() {
        if !is_at_root(id) || file.role == FileRole::Test {
            continue;
        }
        let snippets = match Format::of(&file.path) {
            Some(Format::GitlabCi) => values(&read_yaml(context.project(), id)),
            Some(Format::Makefile) => makefile_snippets(&context.text(id)),
            // The name of a process only becomes the first word of its command.
            Some(Format::Procfile) => vec![Snippet {
                text: context.text(id).into_owned(),
                line: 1,
            }],
            _ => continue,
        };
        found.push((id, snippets));
    }
    found
}

/// Every value of a document. One that is no script reads as a command of a word or a few.
fn values(document: &Data) -> Vec<Snippet> {
    let values = document.descendants().into_iter();
    values.filter_map(|(_, value)| value.snippet()).collect()
}

fn makefile_snippets(text: &str) -> Vec<Snippet> {
    let makefile = makefile::parse(text).value;
    let mut snippets = makefile.commands;
    snippets.extend(makefile.values);
    for rule in makefile.rules {
        snippets.push(Snippet {
            text: rule.prerequisites.join(" "),
            line: rule.line,
        });
    }
    for include in makefile.includes {
        snippets.push(Snippet {
            text: include.path,
            line: include.line,
        });
    }
    snippets
}

/// Reports the files that `snippets` name and that history shows to be gone.
fn check_snippets(context: &Context, file: FileId, snippets: &[Snippet]) -> Vec<Diagnostic> {
    let mut diagnostics = Vec::new();
    for snippet in snippets.iter().filter(|snippet| snippet.text.contains('/')) {
        for command in snippet.parse().value.commands {
            if may_write_or_remove(&command) {
                continue;
            }
            for path in paths_in(context, file, &command) {
                if is_gone(context, file, &path.target) {
                    let at = code(&path.at);
                    let impact = format!("What {at} does with it fails, or never happens.");
                    diagnostics.push(confirmed(context, path, Severity::Medium, impact));
                }
            }
        }
    }
    diagnostics
}

fn may_write_or_remove(command: &Command) -> bool {
    let mut words = command.words.iter();
    command.written_files().next().is_some()
        || words.any(|word| word.text == "rm" || word.text.starts_with("-o"))
}

/// What looks like the path of a file in a folder, among the words of `command`.
fn paths_in(context: &Context, file: FileId, command: &Command) -> Vec<NamedPath> {
    // A path may follow an option's `=`, and a volume has a second one after a `:`.
    let path_of_file = pattern!(r#"(?:^|[\s"'=])((?:\./)?[\w-]+(?:/[\w.-]+)+\.\w+)"#);
    let assigned = command.assignments.iter().map(|variable| &variable.value);
    let read = command.redirections.iter().map(|input| &input.target);
    let mut paths = Vec::new();
    for word in assigned.chain(&command.words).chain(read) {
        for found in path_of_file.captures_iter(&word.text) {
            paths.push(NamedPath {
                written: found[1].to_owned(),
                target: found[1].trim_start_matches("./").to_owned(),
                at: context.at(file, word.line),
            });
        }
    }
    paths
}

/// Whether `target`, which `file` names, was once in the tree and is now nowhere.
fn is_gone(context: &Context, file: FileId, target: &str) -> bool {
    if !has_departed(context, target) || !context.documents.paths.is_absent(target) {
        return false;
    }
    // Another line may write it first, or it may be seen from another folder.
    let ending = format!("/{target}");
    let files = context.project().listing().files();
    context.text(file).matches(target).count() == 1
        && !files.iter().any(|other| other.ends_with(&ending))
}

/// The folder from which the paths in `file` are seen, if it is config that is written as code.
fn base_of_config(file: &str) -> Option<&str> {
    let folder = path::parent(file);
    match path::extension(file) {
        "rb" if path::name(folder) == "config" => Some(path::parent(folder)),
        "js" | "cjs" | "mjs" | "ts" | "cts" | "mts" if path::stem(file).ends_with(".config") => {
            Some(folder)
        }
        _ => None,
    }
}

/// Reports the strings that match nothing where most of those beside them are paths that exist.
fn check_config_code(context: &Context, unit: &Unit, folder: &str) -> Vec<Diagnostic> {
    let paths = &context.documents.paths;
    let mut diagnostics = Vec::new();
    for siblings in sibling_values(unit) {
        let (existing, missing): (Vec<_>, Vec<_>) = siblings
            .into_iter()
            .filter_map(|node| as_path(unit, node, folder))
            .partition(|path| paths.exists(&path.target));
        if existing.len() < MIN_EXISTING_PATHS || existing.len() <= missing.len() {
            continue;
        }
        for path in missing {
            if paths.is_absent(&path.target) {
                diagnostics.push(matches_nothing(context, path, existing.len()));
            }
        }
    }
    diagnostics
}

/// The items of each list, and for each function the first arguments of its calls.
fn sibling_values(unit: &Unit) -> Vec<Vec<Node<'_>>> {
    let mut lists = Vec::new();
    let mut arguments: BTreeMap<&str, Vec<Node>> = BTreeMap::new();
    for node in unit.body.root().walk() {
        if node.is(NodeKind::List) {
            lists.push(node.children().collect());
        } else if node.is_call()
            && let Some(function) = node.called()
        {
            let first = node.get(Role::Arg);
            arguments.entry(function).or_default().extend(first);
        }
    }
    lists.extend(arguments.into_values());
    lists
}

fn as_path(unit: &Unit, node: Node, folder: &str) -> Option<NamedPath> {
    let written = node.string()?;
    // These characters mark prose, addresses, negations, placeholders and packages.
    if !written.contains('/') || written.contains([' ', ':', '!', '<', '@']) {
        return None;
    }
    let before_glob = match written.find(['*', '{', '?']) {
        Some(wildcard) => path::parent(&written[..=wildcard]),
        None => &written,
    };
    let target = path::join(folder, before_glob.trim_end_matches('/'))?;
    if target.is_empty() {
        return None;
    }
    Some(NamedPath {
        written: written.into_owned(),
        target,
        at: Anchor::line(&unit.path, unit.line(node.span())),
    })
}

fn confirmed(context: &Context, path: NamedPath, severity: Severity, impact: String) -> Diagnostic {
    let judgement = Judgement::confirmed(severity, is_no_output(&path), impact);
    diagnostic(context, path, judgement)
}

/// A path in config code, beside `existing` others that do match.
fn matches_nothing(context: &Context, path: NamedPath, existing: usize) -> Diagnostic {
    let steelman = format!(
        "It does no harm while it matches nothing, and may be kept for later. {} The {} beside it \
         exist.",
        is_no_output(&path),
        count(existing, "path")
    );
    let impact = format!(
        "If {} was meant to cover files that now lie elsewhere, it silently misses them.",
        shown(&path.written)
    );
    diagnostic(context, path, Judgement::downgraded(steelman, impact))
}

/// A sentence on why no build explains the absence of `path`.
fn is_no_output(path: &NamedPath) -> String {
    format!(
        "A build could write it, but no `.gitignore` covers {}, and it lies in no folder of \
         output.",
        shown(&path.target)
    )
}

fn diagnostic(context: &Context, path: NamedPath, judgement: Judgement) -> Diagnostic {
    let file = code(&path.at.file);
    let written = shown(&path.written);
    let title = format!("{file} names {written}, which does not exist");
    let evidence = format!("The tree has no file or folder {}.", shown(&path.target));
    Diagnostic::new(path.written, title, path.at, judgement)
        .evidence([evidence])
        .evidence(context.documents.paths.departure(&path.target))
        .group(format!("paths in {file} that match nothing"))
}
