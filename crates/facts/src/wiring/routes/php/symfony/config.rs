//! The entries of Symfony's files of routes, in YAML, XML or PHP.

use coderec_formats::data::{self, Data};
use coderec_semantic::value::{Invocation, Item, PartialText, Unit, Val};
use coderec_semantic::{FileId, GapKind};
use coderec_source::path;
use coderec_syntax::{Kind, Node, Role};

use super::Loader;
use crate::wiring::routes::paths;
use crate::wiring::routes::tree::UNMOUNTED;

/// A route, or the import of others.
#[derive(Default)]
pub(super) struct Entry {
    pub line: u32,
    /// Those of a route, or the prefixes of an import. There is one for each language.
    pub paths: Vec<String>,
    pub methods: Vec<String>,
    pub controller: Option<String>,
    pub resource: Option<String>,
    /// The only environment that has it.
    pub environment: Option<String>,
}

/// `path` with a hole for each `%parameter%` of the container.
pub(super) fn with_holes(path: &str) -> String {
    let parts = path.split('%').enumerate();
    let is_closed = path.matches('%').count().is_multiple_of(2);
    let filled = parts.map(|(position, part)| match position % 2 == 1 && is_closed {
        true => PartialText::hole(part).text.to_string(),
        false => part.to_owned(),
    });
    filled.collect()
}

/// The methods in texts such as `GET|POST`.
pub(super) fn listed_methods<'t>(texts: impl Iterator<Item = &'t str>) -> Vec<String> {
    let names = texts.flat_map(|text| text.split(['|', ',']));
    names.filter_map(paths::method_in).collect()
}

/// A text, or the texts of a table by language.
fn localised(value: &Data) -> Vec<String> {
    let by_language = value.entries().filter_map(|(_, path)| path.text());
    value
        .text()
        .into_iter()
        .chain(by_language)
        .map(str::to_owned)
        .collect()
}

/// The same for an argument.
pub(super) fn localised_argument(item: &Item) -> Vec<String> {
    let texts = match &item.val {
        Val::Map(items) | Val::List(items) => items,
        _ => std::slice::from_ref(item),
    };
    texts
        .iter()
        .map(|text| text.as_text().text.to_string())
        .collect()
}

fn data_entry(table: &Data, environment: Option<&str>) -> Entry {
    let text = |value: &Data| value.text().map(str::to_owned);
    let resource = text(&table["resource"]).or_else(|| text(&table["resource"]["path"]));
    // An element of XML that has a text is known by that alone.
    let mut defaults = table.all("default").filter_map(text);
    Entry {
        line: table.line,
        paths: localised(&table[if resource.is_some() { "prefix" } else { "path" }]),
        methods: listed_methods(table["methods"].texts()),
        controller: text(&table["controller"])
            .or_else(|| text(&table["defaults"]["_controller"]))
            .or_else(|| defaults.find(|default| default.contains([':', '\\']))),
        resource,
        environment: environment.map(str::to_owned),
    }
}

impl<'g> Loader<'_, '_, 'g> {
    pub(super) fn entries(&mut self, file: FileId) -> Vec<Entry> {
        let world = self.builder.world;
        let parse = match path::extension(&world.project[file].path) {
            "yaml" | "yml" => data::yaml,
            "xml" => data::xml,
            _ => {
                return world
                    .unit(file)
                    .map(|unit| self.php_entries(unit))
                    .unwrap_or_default();
            }
        };
        let document = world
            .project
            .read_input(file, GapKind::Config, parse)
            .unwrap_or_default();
        let mut entries = Vec::new();
        for (name, table) in document.entries() {
            let environment = name.strip_prefix("when@");
            if environment.is_some() {
                entries.extend(
                    table
                        .entries()
                        .map(|(_, inner)| data_entry(inner, environment)),
                );
            } else {
                entries.push(data_entry(table, None));
            }
        }
        entries
    }

    /// The chains of calls that start with `add` or `import` on a configurator of routes.
    fn php_entries(&mut self, unit: &'g Unit) -> Vec<Entry> {
        let blocks = unit
            .body
            .root()
            .walk()
            .filter(|node| node.kind() == Kind::Block);
        let statements = blocks
            .flat_map(Node::children)
            .filter(|node| node.kind() == Kind::Call);
        let mut entries = Vec::new();
        for statement in statements {
            let at = self.builder.beside(unit.site(statement.id()));
            let receiver = |call: &Node<'g>| call.get(Role::Callee)?.get(Role::Receiver);
            let mut chain: Vec<Node> = std::iter::successors(Some(statement), receiver).collect();
            let Some(start) = chain.pop() else {
                continue;
            };
            let declarer = unit
                .body
                .scopes
                .get(start.id())
                .map(|bound| start.at(bound.declarer));
            let is_configurator = declarer.is_some_and(|node| node.kind() == Kind::Param);
            let before = entries.len();
            for node in chain.into_iter().rev() {
                let (_, call) = self.builder.parts(node, at);
                if matches!(call.method, "add" | "import") {
                    entries.push(Entry {
                        line: call.site.line(),
                        ..Entry::default()
                    });
                }
                if let Some(entry) = entries[before..].last_mut() {
                    self.describe_entry(entry, &call);
                }
            }
            // A collection in a variable may have a prefix.
            for entry in entries[before..].iter_mut().filter(|_| !is_configurator) {
                for path in &mut entry.paths {
                    path.insert_str(0, &PartialText::hole(UNMOUNTED).text);
                }
            }
        }
        entries
    }

    fn describe_entry(&self, entry: &mut Entry, call: &Invocation<'g>) {
        let Some(first) = call.args.first() else {
            return;
        };
        match call.method {
            "add" => entry.paths = call.args.get(1).map(localised_argument).unwrap_or_default(),
            "prefix" => entry.paths = localised_argument(first),
            "import" => {
                let resource = first.val.entry("path").unwrap_or(first).as_text();
                let folder = format!("/{}/", path::parent(&call.site.unit.path));
                entry.resource = Some(resource.text.trim_start_matches(&folder).to_owned());
            }
            "methods" => {
                let names = first
                    .each()
                    .iter()
                    .filter_map(|name| name.val.known().or(name.val.name()));
                entry.methods = listed_methods(names);
            }
            "controller" | "defaults" => {
                let given = first
                    .val
                    .entry("_controller")
                    .or(Some(first).filter(|_| call.method == "controller"));
                let project = self.builder.world.project;
                let parts = given
                    .into_iter()
                    .flat_map(Item::each)
                    .map(|part| match &part.val {
                        Val::Type(class) => class.full_name(project),
                        other => other
                            .known()
                            .or(other.name())
                            .unwrap_or_default()
                            .to_owned(),
                    });
                entry.controller = parts
                    .reduce(|class, method| format!("{class}::{method}"))
                    .or(entry.controller.take());
            }
            _ => {}
        }
    }
}
