//! Where state is kept outside the process, and which outside services are called.

use std::collections::BTreeMap;

use coderec_formats::Format;
use coderec_packs::StoreKind;
use coderec_semantic::value::Site;
use coderec_semantic::{FileId, FileRole, Framework, Graph, Group, Lookup, Resolution};
use coderec_source::{Anchor, path, redact};
use coderec_syntax::{Flags, ItemForm, Span};
use schemars::JsonSchema;
use serde::Serialize;

use crate::wiring::processes::compose;
use crate::wiring::scan::{Scanner, Scans};
use crate::wiring::world::World;

/// How many places are kept for each.
const MAX_EVIDENCE: usize = 4;
/// The config files that may choose a store, beside those of properties and of Prisma.
const CONFIG_NAMES: [&str; 5] = [
    "database.yml",
    "cable.yml",
    "application.yml",
    "application.yaml",
    ".env.example",
];

type StoreRule = coderec_packs::Store;

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Store {
    /// A product, or the host of an API.
    pub name: String,
    pub kind: StoreKind,
    /// What uses it comes first, then what configures it, then what installs it.
    pub evidence: Vec<Anchor>,
    /// Whether code or config uses it. Otherwise a manifest or a compose file only has it at hand.
    pub used: bool,
}

/// One place that speaks of a store.
struct Evidence {
    store: String,
    anchor: Anchor,
    is_use: bool,
}

fn rules(graph: &Graph) -> impl Iterator<Item = &StoreRule> {
    graph
        .frameworks
        .iter()
        .flat_map(|framework| &framework.pack.store)
}

impl<'g> Scanner<'_, 'g> {
    pub fn use_store(&mut self, name: &str, site: Site<'g>) {
        let anchor = Anchor::line(&site.unit.path, site.line());
        self.found().stores.push((name.to_owned(), anchor));
    }

    /// Notes a string that chooses a store, or that is the address of an API.
    pub fn note_store(&mut self, text: &str, site: Site<'g>) {
        if !text.contains([':', '.']) || text.contains(' ') {
            return;
        }
        let chooses = |rule: &&StoreRule| rule.strings.iter().any(|start| text.starts_with(start));
        match (rules(self.world.graph).find(chooses), api_host(text)) {
            (Some(rule), _) if !is_placeholder(text) => self.use_store(&rule.name, site),
            (_, Some(host)) => self.use_store(&redact::clean(host), site),
            _ => {}
        }
    }
}

/// A bare scheme is something that code tests for, and the host `host` is a sample in a form.
fn is_placeholder(url: &str) -> bool {
    let Some((_, rest)) = url.split_once("//") else {
        return false;
    };
    let after_user = rest.rsplit('@').next().unwrap_or(rest);
    let host = after_user.split([':', '/']).next().unwrap_or_default();
    rest.is_empty() || matches!(host.trim_matches(['<', '>']), "host" | "hostname")
}

fn api_host(url: &str) -> Option<&str> {
    let rest = url.strip_prefix("https://")?;
    let (host, path) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
    let is_host = host.contains('.')
        && !host.ends_with('.')
        && host
            .chars()
            .all(|c| c.is_ascii_alphanumeric() || ".-".contains(c));
    let is_api =
        host.starts_with("api.") || host.starts_with("hooks.") || path.starts_with("/api/");
    let is_for_readers = host.contains("example") || host.contains("docs.") || url.contains('#');
    (is_host && is_api && !is_for_readers).then_some(host)
}

/// Gathers the evidence that is not in strings and calls.
struct Collector<'g> {
    graph: &'g Graph,
    lookup: Lookup<'g>,
    /// The store that each package seen so far is a client of.
    clients: BTreeMap<String, Option<&'g str>>,
    evidence: Vec<Evidence>,
}

impl<'g> Collector<'g> {
    fn add(&mut self, store: &str, anchor: Anchor, is_use: bool) {
        let store = store.to_owned();
        self.evidence.push(Evidence {
            store,
            anchor,
            is_use,
        });
    }

    fn store_of(&mut self, package: &str) -> Option<&'g str> {
        // A fork keeps the name of a driver, under a scope of its own.
        let unscoped = match package.split_once('/') {
            Some((scope, name)) if scope.starts_with('@') && scope != "@types" => Some(name),
            _ => None,
        };
        let is_client = |rule: &&StoreRule| {
            let lists = |name| Framework::names_package(&rule.packages, name);
            lists(package) || rule.kind == StoreKind::Database && unscoped.is_some_and(lists)
        };
        let find = || {
            rules(self.graph)
                .find(is_client)
                .map(|rule| rule.name.as_str())
        };
        *self.clients.entry(package.to_owned()).or_insert_with(find)
    }

    fn add_imports(&mut self, id: FileId) {
        let file = &self.graph.project[id];
        let imports = file
            .summary()
            .into_iter()
            .flat_map(|summary| &summary.imports);
        for import in imports.filter(|import| !import.flags.contains(Flags::TEST)) {
            let source = &import.source;
            let mut items = import
                .items
                .iter()
                .filter(|item| item.form == ItemForm::Named);
            let store = self.store_of(source).or_else(|| {
                items.find_map(|item| self.store_of(&format!("{source}.{}", item.name)))
            });
            if let Some(store) = store
                && !matches!(self.lookup.module(id, source), Resolution::Own(_))
            {
                self.add(store, Anchor::line(&file.path, import.line), true);
            }
        }
    }

    fn add_config(&mut self, id: FileId) {
        let Some(text) = self.graph.project.text(id) else {
            return;
        };
        let is_code = |anchor: &Anchor| {
            text.line(anchor.line)
                .is_some_and(|line| !line.text.starts_with(['#', '/']))
        };
        for rule in rules(self.graph) {
            for start in &rule.strings {
                let offsets = text
                    .raw()
                    .match_indices(start)
                    .map(|(offset, _)| offset as u32);
                let mut anchors = offsets.map(|offset| text.anchor(Span::new(offset, offset)));
                if let Some(anchor) = anchors.find(is_code) {
                    self.add(&rule.name, anchor, true);
                }
            }
        }
    }

    fn add_images(&mut self, id: FileId) {
        let project = &self.graph.project;
        let data = compose(project, id).unwrap_or_default();
        for (_, service) in data["services"].entries() {
            let image = &service["image"];
            let untagged = image
                .text()
                .and_then(|image| image.split(':').next())
                .unwrap_or_default();
            let is_image = |name: &String| untagged.split('/').any(|part| part == name);
            if let Some(rule) = rules(self.graph).find(|rule| rule.images.iter().any(is_image)) {
                self.add(
                    &rule.name,
                    Anchor::line(&project[id].path, image.line),
                    false,
                );
            }
        }
    }
}

fn evidence(graph: &Graph, scans: &Scans) -> Vec<Evidence> {
    let mut collector = Collector {
        graph,
        lookup: Lookup::new(graph),
        clients: BTreeMap::new(),
        evidence: Vec::new(),
    };
    for (store, anchor) in scans.iter().flat_map(|(_, found)| &found.stores) {
        collector.add(store, anchor.clone(), true);
    }
    for (id, file) in graph
        .project
        .files()
        .filter(|(_, file)| file.role == FileRole::Product)
    {
        collector.add_imports(id);
        if matches!(path::extension(&file.path), "properties" | "prisma")
            || CONFIG_NAMES.contains(&path::name(&file.path))
        {
            collector.add_config(id);
        }
        if Format::Compose.matches(&file.path) {
            collector.add_images(id);
        }
    }
    for dependency in &graph.packages.dependencies {
        if dependency.group <= Group::Optional
            && let Some(store) = collector.store_of(&dependency.name)
        {
            collector.add(store, dependency.declared.clone(), false);
        }
    }
    collector.evidence
}

pub(crate) fn gather(world: &World, scans: &Scans) -> Vec<Store> {
    let mut evidence = evidence(world.graph, scans);
    evidence.retain(|place| !world.project.is_sample(&place.anchor.file));
    evidence.sort_by_cached_key(|place| {
        let file = &place.anchor.file;
        // A file that is named after a store is where it is set up.
        let is_named = path::stem(file)
            .to_lowercase()
            .contains(&place.store.to_lowercase());
        (!place.is_use, file.contains(".env"), !is_named)
    });
    let mut stores: BTreeMap<(StoreKind, String), Store> = BTreeMap::new();
    for place in evidence {
        let rule = rules(world.graph).find(|rule| rule.name == place.store);
        let kind = rule.map_or(StoreKind::Service, |rule| rule.kind);
        let store = stores.entry((kind, place.store.clone())).or_insert(Store {
            name: place.store,
            kind,
            evidence: Vec::new(),
            used: place.is_use,
        });
        if store.evidence.len() < MAX_EVIDENCE
            && store
                .evidence
                .iter()
                .all(|kept| kept.file != place.anchor.file)
        {
            store.evidence.push(place.anchor);
        }
    }
    stores.into_values().collect()
}
