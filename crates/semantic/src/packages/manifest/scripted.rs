//! Reads the manifests that are programs: `Gemfile`, `.gemspec` and `mix.exs`. They are parsed, and
//! never run.

use coderec_formats::{Malformed, Parsed};
use coderec_source::path;
use coderec_source::text::Lines;
use coderec_syntax::{Dialect, Kind, Node, Role, Span, Tag, Tree};

use super::{Group, Package, Requirement, whole_version};
use crate::{GapKind, Project};

struct Script {
    text: String,
    lines: Lines,
    tree: Tree,
}

impl Script {
    fn read(project: &Project, package: &Package, dialect: Dialect) -> Option<Self> {
        project.read_input(package.manifest, GapKind::Manifest, |text| {
            let tree = coderec_syntax::lower(text, dialect).map_err(|error| Malformed {
                line: None,
                cause: error.to_string(),
            })?;
            Ok(Self {
                text: text.to_owned(),
                lines: Lines::new(text),
                tree,
            })
        })
    }

    fn nodes(&self) -> impl Iterator<Item = Node<'_>> {
        self.tree.root(&self.text).walk()
    }

    fn line(&self, node: Node) -> u32 {
        self.lines.line_of(node.span().start as usize)
    }
}

/// Returns a symbol, an atom, a key or a string without its quotes and colons.
fn word(node: Node<'_>) -> &str {
    node.text().trim().trim_matches([':', '"', '\''])
}

/// The value of the keyword argument `name` among the children of `holder`.
fn option<'t>(holder: Node<'t>, name: &str) -> Option<Node<'t>> {
    let is_wanted = |pair: &Node| {
        pair.kind() == Kind::Pair && pair.get(Role::Name).is_some_and(|key| word(key) == name)
    };
    holder.children().find(is_wanted)?.get(Role::Value)
}

/// The plain strings in `node`, which may be a list of them, or one with `.freeze` after it.
fn strings(node: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    node.walk().filter(|part| part.kind() == Kind::Str)
}

/// Whether a list of groups or environments keeps a dependency out of production.
fn is_for_development(groups: &str) -> bool {
    (groups.contains("test") || groups.contains("dev")) && !groups.contains("prod")
}

fn method(call: Node<'_>) -> Option<&str> {
    let callee = call.get(Role::Callee)?;
    Some(callee.name().unwrap_or(callee.identifier()))
}

/// The arguments of a call that are neither keywords nor its block.
fn positional(call: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    call.all(Role::Arg)
        .filter(|argument| !matches!(argument.kind(), Kind::Pair | Kind::Lambda | Kind::Map))
}

pub(super) fn gems(project: &Project, mut package: Package) -> Package {
    let file = &project[package.manifest].path;
    package.name = (path::extension(file) == "gemspec").then(|| path::stem(file).to_owned());
    let Some(script) = Script::read(project, &package, Dialect::Ruby) else {
        return package;
    };
    if let Some(&offset) = script.tree.errors.first() {
        let fault = Malformed::at(
            script.lines.line_of(offset as usize),
            "syntax that the parser does not accept",
        );
        project.salvage(
            package.manifest,
            Parsed {
                value: (),
                faults: vec![fault],
            },
        );
    }
    let mut development_blocks: Vec<Span> = Vec::new();
    for call in script.nodes().filter(|node| node.kind() == Kind::Call) {
        let method = method(call).unwrap_or_default();
        if method == "group" && is_for_development(&positional(call).map(word).collect::<String>())
        {
            development_blocks.push(call.span());
        }
        if !matches!(
            method,
            "gem" | "add_dependency" | "add_runtime_dependency" | "add_development_dependency"
        ) {
            continue;
        }
        let mut arguments = positional(call);
        let Some(name) = arguments
            .next()
            .and_then(|argument| strings(argument).next())
        else {
            continue;
        };
        if !word(name)
            .chars()
            .all(|c| c.is_alphanumeric() || "._-".contains(c))
        {
            continue;
        }
        let bounds: Vec<Node> = arguments.flat_map(strings).collect();
        let groups = option(call, "group").or(option(call, "groups"));
        let is_dev = method == "add_development_dependency"
            || groups.is_some_and(|groups| is_for_development(groups.text()))
            || development_blocks
                .iter()
                .any(|block| block.contains(call.span()));
        let group = if is_dev { Group::Dev } else { Group::Runtime };
        let specifier = bounds
            .iter()
            .copied()
            .map(word)
            .collect::<Vec<_>>()
            .join(", ");
        let mut gem = Requirement::new(word(name), &specifier, group, file, script.line(name));
        gem.declared.end_line = script.line(bounds.last().copied().unwrap_or(name));
        gem.pin = whole_version(specifier.trim_start_matches("= "));
        gem.local = option(call, "path")
            .and_then(|folder| path::join(&package.dir, word(strings(folder).next()?)));
        package.requirements.push(gem);
    }
    package
}

pub(super) fn mix(project: &Project, mut package: Package) -> Package {
    let Some(script) = Script::read(project, &package, Dialect::Elixir) else {
        return package;
    };
    let app = script
        .nodes()
        .find_map(|node| option(node, "app").filter(|name| name.kind() == Kind::Key));
    package.name = app.map(|name| word(name).to_owned());
    let file = &project[package.manifest].path;
    for tuple in script
        .nodes()
        .filter(|node| node.kind() == Kind::List && node.tag() == Tag::Tuple)
    {
        package
            .requirements
            .extend(hex_dependency(&script, tuple, file));
    }
    package
}

/// Reads `{:name, "version", options}`. A dependency from git need have no version.
fn hex_dependency(script: &Script, tuple: Node, file: &str) -> Option<Requirement> {
    let mut items = tuple.children();
    let name = items.next().filter(|name| name.kind() == Kind::Key)?;
    let is_version =
        |text: &str| text.starts_with(|c: char| c.is_ascii_digit() || "~<>=".contains(c));
    let version = items
        .next()
        .filter(|item| item.kind() == Kind::Str && is_version(word(*item)));
    let options = tuple.walk().find(|node| node.kind() == Kind::Map);
    let option = |name| option(options?, name);
    let is_outside = version.is_some() || option("git").is_some() || option("github").is_some();
    if !is_outside || option("path").is_some() || option("in_umbrella").is_some() {
        return None;
    }
    let group =
        if option("only").is_some_and(|environments| is_for_development(environments.text())) {
            Group::Dev
        } else if option("optional").is_some_and(|value| value.text() == "true") {
            Group::Optional
        } else {
            Group::Runtime
        };
    let specifier = version.map_or("", word);
    let mut dependency = Requirement::new(word(name), specifier, group, file, script.line(name));
    dependency.declared.end_line = script.line(version.unwrap_or(name));
    dependency.pin = whole_version(specifier.trim_start_matches("== "));
    Some(dependency)
}
