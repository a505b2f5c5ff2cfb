//! Where state is kept outside the process, and which outside services are called.

use std::collections::BTreeMap;

use coderec_formats::Format;
use coderec_packs::StoreKind;
use coderec_semantic::{
    FileRole, Framework, Graph, Group, Lookup, Resolution, is_sample_or_script,
};
use coderec_source::{Anchor, path, pattern, redact};
use coderec_syntax::{Flags, ItemForm, Span};
use schemars::JsonSchema;
use serde::Serialize;

use crate::wiring::eval::{Machine, World};
use crate::wiring::processes::compose;
use crate::wiring::scan::Found;
use crate::wiring::units::Site;

/// How many places are kept for each.
const MAX_EVIDENCE: usize = 4;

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

fn rules(graph: &Graph) -> impl Iterator<Item = &coderec_packs::Store> + Clone {
    graph.frameworks.iter().flat_map(|it| &it.pack.store)
}

impl<'g> Machine<'g> {
    /// Notes a string that chooses a store, or that is the address of an API.
    pub(crate) fn note_store(&mut self, text: &str, site: Site<'g>) {
        if !text.contains([':', '.']) || text.contains(' ') {
            return;
        }
        // A bare scheme is something that code tests for, and the host `host` is a sample in a
        // form.
        let is_real = || {
            !text.ends_with("://")
                && !pattern!(r"(?://|@)<?host(?:name)?>?(?:[:/]|$)").is_match(text)
        };
        let chosen = rules(self.world.graph).find(|it| {
            it.strings
                .iter()
                .any(|start| text.starts_with(start) && is_real())
        });
        let name = chosen
            .map(|it| it.name.clone())
            .or_else(|| api_host(text).map(|it| redact::clean(it).into_owned()));
        self.found
            .stores
            .extend(name.map(|name| (name, Anchor::line(&site.unit.path, site.line()))));
    }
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
    (is_host
        && is_api
        && !host.contains("example")
        && !host.contains("docs.")
        && !url.contains('#'))
    .then_some(host)
}

fn is_config(file: &str) -> bool {
    let name = path::name(file);
    ["properties", "prisma"].contains(&path::extension(file))
        || [
            "database.yml",
            "cable.yml",
            "application.yml",
            "application.yaml",
            ".env.example",
        ]
        .contains(&name)
}

pub(crate) fn gather(world: &World, found: &[Found]) -> Vec<Store> {
    let graph = world.graph;
    let project = world.project();
    let lookup = Lookup::new(world.graph);
    let mut evidence: Vec<(String, Anchor, bool)> = found
        .iter()
        .flat_map(|it| &it.stores)
        .map(|(name, at)| (name.clone(), at.clone(), true))
        .collect();
    let mut clients: BTreeMap<String, Option<&str>> = BTreeMap::new();
    let mut client = |package: &str| {
        // A fork keeps the name of a driver, under a scope of its own.
        let forked = package
            .split_once('/')
            .filter(|it| it.0.starts_with('@') && it.0 != "@types")
            .map(|it| it.1);
        let is_client = |it: &&coderec_packs::Store| {
            Framework::names_package(&it.packages, package)
                || it.kind == StoreKind::Database
                    && forked.is_some_and(|name| Framework::names_package(&it.packages, name))
        };
        let find = || rules(graph).find(is_client).map(|it| it.name.as_str());
        *clients.entry(package.to_owned()).or_insert_with(find)
    };
    for (id, file) in project
        .files()
        .filter(|(_, it)| it.role == FileRole::Product)
    {
        let is_own = |source: &str| matches!(lookup.module(id, source), Resolution::Own(_));
        for import in file
            .summary()
            .into_iter()
            .flat_map(|it| &it.imports)
            .filter(|it| !it.flags.contains(Flags::TEST))
        {
            let mut items = import.items.iter().filter(|it| it.form == ItemForm::Named);
            let name = client(&import.source)
                .or_else(|| items.find_map(|it| client(&format!("{}.{}", import.source, it.name))));
            evidence.extend(
                name.filter(|_| !is_own(&import.source))
                    .map(|name| (name.to_owned(), Anchor::line(&file.path, import.line), true)),
            );
        }
        if let Some(text) = is_config(&file.path).then(|| project.text(id)).flatten() {
            for (rule, start) in
                rules(graph).flat_map(|rule| rule.strings.iter().map(move |start| (rule, start)))
            {
                let places = text
                    .raw()
                    .match_indices(start.as_str())
                    .map(|(at, _)| text.anchor(Span::new(at as u32, at as u32)));
                let live = places.filter(|at| {
                    text.line(at.line)
                        .is_some_and(|it| !it.text.starts_with(['#', '/']))
                });
                evidence.extend(live.take(1).map(|at| (rule.name.clone(), at, true)));
            }
        }
        for (_, service) in Format::Compose
            .matches(&file.path)
            .then(|| compose(project, id))
            .flatten()
            .iter()
            .flat_map(|it| it["services"].entries())
        {
            let image = service["image"]
                .text()
                .and_then(|it| it.split(':').next())
                .unwrap_or_default();
            let rule = rules(graph).find(|it| {
                it.images
                    .iter()
                    .any(|name| image.split('/').any(|part| part == name))
            });
            evidence.extend(rule.map(|it| {
                (
                    it.name.clone(),
                    Anchor::line(&file.path, service["image"].line),
                    false,
                )
            }));
        }
    }
    for it in graph
        .packages
        .dependencies
        .iter()
        .filter(|it| it.group <= Group::Optional)
    {
        evidence.extend(client(&it.name).map(|name| (name.to_owned(), it.declared.clone(), false)));
    }
    // A file that is named after a store is where it is set up.
    evidence.sort_by_cached_key(|(name, at, used)| {
        (
            !used,
            at.file.contains(".env"),
            !path::stem(&at.file)
                .to_lowercase()
                .contains(&name.to_lowercase()),
        )
    });
    let mut stores: BTreeMap<(StoreKind, String), Store> = BTreeMap::new();
    for (name, anchor, used) in evidence
        .into_iter()
        .filter(|(_, at, _)| !is_sample_or_script(&at.file))
    {
        let kind = rules(graph)
            .find(|it| it.name == name)
            .map_or(StoreKind::Service, |it| it.kind);
        let store = stores.entry((kind, name.clone())).or_insert(Store {
            name,
            kind,
            evidence: Vec::new(),
            used,
        });
        let is_new = store.evidence.len() < MAX_EVIDENCE
            && !store.evidence.iter().any(|it| it.file == anchor.file);
        store.evidence.extend(is_new.then_some(anchor));
    }
    stores.into_values().collect()
}
