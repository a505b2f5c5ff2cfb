//! Controllers whose annotations are on an interface that the build makes from an OpenAPI document.

use std::rc::Rc;

use coderec_formats::data::{self, Data};
use coderec_semantic::value::{PartialText, RouterKind, Site};
use coderec_semantic::{GapKind, Symbol};
use coderec_source::path;
use heck::ToLowerCamelCase;

use super::annotations::Mapping;
use super::builder::RouteBuilder;
use super::paths;

/// How the names of the generated interfaces end. A generated controller calls the second kind.
const INTERFACE: &str = "Api";
const DELEGATE: &str = "ApiDelegate";

pub(super) struct Operation {
    /// The name of the method that implements it.
    name: String,
    method: String,
    path: String,
    /// The path of the document's server.
    base: String,
}

fn operations_in(document: &Data) -> Vec<Operation> {
    let url = document["servers"]
        .items()
        .first()
        .and_then(|server| server["url"].text());
    let url = url.or(document["basePath"].text()).unwrap_or_default();
    let base = match url.split_once("://") {
        Some((_, rest)) => rest.find('/').map_or("", |start| &rest[start..]),
        None => url,
    };
    let mut operations = Vec::new();
    for (path, methods) in document["paths"].entries() {
        for (key, operation) in methods.entries() {
            if let Some(method) =
                paths::method_in(key).filter(|method| method.eq_ignore_ascii_case(key))
            {
                let unnamed = || format!("{path} {key}");
                let id = operation["operationId"].text();
                operations.push(Operation {
                    name: id.map_or_else(unnamed, str::to_owned).to_lower_camel_case(),
                    method,
                    path: path.to_owned(),
                    base: base.trim_end_matches('/').to_owned(),
                });
            }
        }
    }
    operations
}

impl<'g> RouteBuilder<'_, 'g> {
    /// Adds the routes of the classes that implement a generated interface.
    pub fn add_generated_controllers(&mut self) {
        let world = self.world;
        for &kind in &world.rules.routers {
            let operations: Rc<[Operation]> = self.generated_operations(kind).into();
            if operations.is_empty() {
                continue;
            }
            for unit in self.host.programs.units(kind.framework) {
                let summary = world.summary(unit.id).into_iter();
                for (decl, declared) in summary.flat_map(|summary| summary.declared()) {
                    let ends_with = |end| declared.bases.iter().any(|base| base.ends_with(end));
                    let is_delegate = ends_with(DELEGATE);
                    if is_delegate || ends_with(INTERFACE) {
                        let class = Symbol {
                            file: unit.id,
                            decl,
                        };
                        self.fuelled(unit, |this| {
                            let site = unit.site(declared.node);
                            this.add_generated_controller(
                                kind,
                                class,
                                site,
                                &operations,
                                is_delegate,
                            );
                        });
                    }
                }
            }
        }
    }

    fn add_generated_controller(
        &mut self,
        kind: RouterKind<'g>,
        class: Symbol,
        site: Site<'g>,
        operations: &Rc<[Operation]>,
        is_delegate: bool,
    ) {
        // Where the interface is in the repository, its annotations have given the routes.
        let project = self.world.project;
        let bases = self.own_lineage(class);
        if !is_delegate
            && bases[1..]
                .iter()
                .any(|base| base.get(project).name.ends_with(INTERFACE))
        {
            return;
        }
        let Some(mut controller) = self.controller(class, site, is_delegate.then_some(kind)) else {
            return;
        };
        if is_delegate {
            controller.prefixes = vec![PartialText::new(&operations[0].base)];
        }
        controller.operations = operations.clone();
        self.add_actions(&controller);
    }

    /// The operations of the documents that a manifest names beside one of the router's generators.
    fn generated_operations(&self, kind: RouterKind<'g>) -> Vec<Operation> {
        let graph = self.world.graph;
        let project = &graph.project;
        let generators = &kind.router.generators;
        if generators.is_empty() {
            return Vec::new();
        }
        let packages = graph.packages.all.iter();
        let mut manifests: Vec<String> = packages
            .filter_map(|package| project.read_text(package.manifest))
            .collect();
        manifests.retain(|text| generators.iter().any(|name| text.contains(name)));
        let mut operations = Vec::new();
        for (id, file) in project.files() {
            let parse = match path::extension(&file.path) {
                "yml" | "yaml" => data::yaml,
                "json" => data::json,
                _ => continue,
            };
            let name = format!("/{}", path::name(&file.path));
            if manifests.iter().any(|text| text.contains(&name))
                && let Some(document) = project.read_input(id, GapKind::Config, parse)
            {
                operations.extend(operations_in(&document));
            }
        }
        operations
    }
}

/// What the generated interface says of the method `name`.
pub(super) fn mapping<'g>(
    operations: &[Operation],
    name: &str,
    kind: RouterKind<'g>,
    site: Site<'g>,
) -> Option<Mapping<'g>> {
    let mut operations = operations.iter();
    let operation = operations.find(|operation| operation.name.eq_ignore_ascii_case(name))?;
    Some(Mapping {
        paths: vec![PartialText::new(&operation.path)],
        methods: vec![operation.method.clone()],
        ..Mapping::bare(kind, site)
    })
}
