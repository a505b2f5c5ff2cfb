//! Joins the fields in the code to those in SDL, package by package.
//!
//! A document counts only where the package's code answers it, so a client's copy of someone
//! else's schema gives nothing.

use std::collections::BTreeMap;

use coderec_formats::graphql::OPERATIONS;
use coderec_packs::Protocol;
use coderec_semantic::FileRole;
use coderec_semantic::value::RouterKind;
use coderec_source::{Anchor, redact};
use rustc_hash::{FxHashMap, FxHashSet};

use super::super::servers::is_server;
use super::super::{Unserved, package_of};
use super::directives::{Directives, named_resolver};
use super::documents::{Document, RootField, operation_of};
use super::{ANY_ROOT, Field, Standing, loose};
use crate::wiring::routes::Route;
use crate::wiring::routes::builder::RouteBuilder;

/// A root, and the loose name of a field.
type Key = (&'static str, String);

/// The code of one package that has or serves a schema.
struct Service<'g> {
    kind: RouterKind<'g>,
    package: &'g str,
    /// Whether SDL declares its fields.
    is_schema_first: bool,
    /// The surest first.
    fields: Vec<Field<'g>>,
    by_key: FxHashMap<Key, Vec<usize>>,
}

/// A document, with the fields of its root types.
type Listed<'d, 'g> = (&'d Document<'g>, Vec<RootField<'d>>);

fn key_of(root: &RootField) -> Key {
    (root.operation, loose(&root.field.name))
}

fn is_schema_first(kind: RouterKind) -> bool {
    kind.router.graphql.as_ref().is_some_and(|rules| rules.sdl)
}

pub(super) fn endpoints<'g>(
    builder: &mut RouteBuilder<'_, 'g>,
    documents: &[Document<'g>],
    fields: Vec<Field<'g>>,
) -> Vec<Unserved<'g>> {
    let services = services(builder, documents, fields);
    let with_fields = |document| (document, Document::root_fields(document, documents));
    let mut listed: Vec<Listed> = documents.iter().map(with_fields).collect();
    listed.retain(|(_, fields)| !fields.is_empty());
    // What people wrote comes before what a tool made of it.
    listed.sort_by_key(|(document, _)| document.file.role == FileRole::Generated);
    let mut directives = Directives::default();
    let mut endpoints = Vec::new();
    for service in services.values() {
        let is_free = |package: &str| {
            services
                .get(package)
                .is_none_or(|other| other.fields.is_empty())
        };
        let own = service.documents(&listed, is_free);
        service.join(builder, &own, &mut directives, &mut endpoints);
    }
    endpoints
}

fn services<'g>(
    builder: &RouteBuilder<'_, 'g>,
    documents: &[Document<'g>],
    mut fields: Vec<Field<'g>>,
) -> BTreeMap<&'g str, Service<'g>> {
    let new = |kind, package| Service {
        kind,
        package,
        is_schema_first: is_schema_first(kind),
        fields: Vec::new(),
        by_key: FxHashMap::default(),
    };
    let mut services = BTreeMap::new();
    fields.sort_by_key(|field| field.standing);
    for field in fields {
        let service = services.entry(field.package);
        let service = service.or_insert_with(|| new(field.kind, field.package));
        let anywhere = || {
            let mut all = documents.iter();
            all.find_map(|document| operation_of(documents, document.package, &field.owner))
        };
        let own = operation_of(documents, field.package, &field.owner).or_else(anywhere);
        for operation in OPERATIONS {
            if field.owner == ANY_ROOT || own == Some(operation) {
                let namesakes = service.by_key.entry((operation, loose(&field.name)));
                namesakes.or_default().push(service.fields.len());
            }
        }
        service.fields.push(field);
    }
    // A server may be found where none of its resolvers is.
    for noted in &builder.host.apis.calls {
        if is_server(noted, Protocol::Graphql) && is_schema_first(noted.kind) {
            let package = package_of(builder.world, &noted.call.site.unit.path);
            services
                .entry(package)
                .or_insert_with(|| new(noted.kind, package));
        }
    }
    for &kind in &builder.world.rules.routers {
        if kind
            .router
            .graphql
            .as_ref()
            .is_some_and(|rules| rules.config_file.is_some())
        {
            for package in &kind.framework.roots {
                services
                    .entry(package)
                    .or_insert_with(|| new(kind, package));
            }
        }
    }
    services
}

impl<'g> Service<'g> {
    /// Whether the code has at least half of these fields. Fewer may be namesakes.
    fn answers(&self, fields: &[RootField]) -> bool {
        let known = fields
            .iter()
            .filter(|root| self.by_key.contains_key(&key_of(root)));
        known.count() * 2 >= fields.len()
    }

    /// The documents that describe its schema. One of another package may, if that `is_free`.
    fn documents<'l, 'd>(
        &self,
        listed: &'l [Listed<'d, 'g>],
        is_free: impl Fn(&str) -> bool,
    ) -> Vec<&'l Listed<'d, 'g>> {
        let is_near = |document: &Document| document.package == self.package;
        let (mut own, unanswered): (Vec<&Listed>, Vec<&Listed>) = listed
            .iter()
            .filter(|(document, _)| is_near(document))
            .partition(|(_, fields)| self.answers(fields));
        if !self.is_schema_first {
            return own;
        }
        if own.is_empty() {
            let shared = listed
                .iter()
                .filter(|(document, _)| is_free(document.package));
            own.extend(shared.filter(|(_, fields)| self.answers(fields)));
        }
        // A copy of another schema defines its roots anew, and a part of this one extends them.
        let defined = |fields: &[RootField]| -> Vec<&'static str> {
            let definitions = fields.iter().filter(|root| !root.owner.is_extension);
            definitions.map(|root| root.operation).collect()
        };
        let taken: Vec<&str> = own.iter().flat_map(|(_, fields)| defined(fields)).collect();
        for part in unanswered {
            if defined(&part.1)
                .iter()
                .all(|operation| !taken.contains(operation))
            {
                own.push(part);
            }
        }
        own
    }

    /// The code of the field `name`: the surest that there is in each schema.
    fn code_of(&self, key: &Key, name: &str) -> Vec<usize> {
        let mut found = self.by_key.get(key).cloned().unwrap_or_default();
        if found.iter().any(|index| self.fields[*index].name == name) {
            found.retain(|index| self.fields[*index].name == name);
        }
        let mut kept: Vec<usize> = Vec::new();
        for index in found {
            let field = &self.fields[index];
            let Some(first) = kept.first().map(|first| &self.fields[*first]) else {
                kept.push(index);
                continue;
            };
            if field.standing != first.standing || field.route.handler == first.route.handler {
                continue;
            }
            // Of two functions that only have the right name, neither is known to be the resolver.
            if field.standing == Standing::MayResolve && field.schema.is_none() {
                return Vec::new();
            }
            if kept
                .iter()
                .all(|other| self.fields[*other].schema != field.schema)
            {
                kept.push(index);
            }
        }
        kept
    }

    fn join(
        &self,
        builder: &mut RouteBuilder<'_, 'g>,
        documents: &[&Listed<'_, 'g>],
        directives: &mut Directives,
        endpoints: &mut Vec<Unserved<'g>>,
    ) {
        let mut add = |kind, operation: &str, name: &str, mut route: Route| {
            route.path = format!("{operation}.{}", redact::clean(name));
            endpoints.push(Unserved {
                kind,
                package: self.package,
                route,
            });
        };
        let mut seen: FxHashSet<(&str, &str)> = FxHashSet::default();
        let mut joined = FxHashSet::default();
        for (document, fields) in documents {
            // A second copy of the schema may be stale, so it adds nothing.
            let is_seen = |root: &&RootField| seen.contains(&(root.operation, &root.field.name));
            if fields.iter().filter(is_seen).count() * 2 > fields.len() {
                continue;
            }
            for root in fields {
                let name = &root.field.name;
                if !seen.insert((root.operation, name)) {
                    continue;
                }
                let declared = Anchor::line(&document.file.path, document.offset + root.field.line);
                let code = self.code_of(&key_of(root), name);
                let mut routes = Vec::new();
                for field in code.iter().map(|index| &self.fields[*index]) {
                    routes.push((field.kind, field.standing, field.route.clone()));
                    joined.insert((root.operation, field.name.as_str()));
                }
                if routes.is_empty() {
                    let route = self.unresolved(builder, root, &declared);
                    routes.push((self.kind, Standing::Resolves, route));
                }
                for (kind, standing, mut route) in routes {
                    if standing != Standing::Declares {
                        if route.handler == route.declared
                            && route.symbol.is_none()
                            && route.closure.is_none()
                        {
                            route.handler = declared.clone();
                        }
                        route.declared = declared.clone();
                    }
                    if self.is_schema_first {
                        let guards = directives.guards(builder, kind, document, root);
                        route.guards.splice(0..0, guards);
                    }
                    add(kind, root.operation, name, route);
                }
            }
        }
        for (key, namesakes) in self.by_key.iter().collect::<BTreeMap<_, _>>() {
            for field in namesakes.iter().map(|index| &self.fields[*index]) {
                if field.standing != Standing::MayResolve && joined.insert((key.0, &field.name)) {
                    for index in self.code_of(key, &field.name) {
                        let field = &self.fields[index];
                        add(field.kind, key.0, &field.name, field.route.clone());
                    }
                }
            }
        }
    }

    /// The route of a field for which the code has nothing, unless a directive names its resolver.
    fn unresolved(
        &self,
        builder: &mut RouteBuilder<'_, 'g>,
        root: &RootField,
        declared: &Anchor,
    ) -> Route {
        named_resolver(builder, self.kind, root).unwrap_or_else(|| {
            let mut route = Route::new(
                String::new(),
                declared.clone(),
                &self.kind.framework.pack.name,
            );
            route.protocol = Protocol::Graphql;
            route
        })
    }
}
