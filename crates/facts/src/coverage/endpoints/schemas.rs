//! The methods of `.proto` files and the root fields of GraphQL schemas, where this system serves
//! them. A client has such files too.

use std::collections::BTreeMap;

use coderec_formats::{graphql, protobuf};
use coderec_packs::Protocol;
use coderec_source::{Anchor, path};
use coderec_syntax::{Kind, Node, Role};
use rustc_hash::FxHashSet;

use super::found::Found;
use super::openapi::{MIN_OWN_PERCENT, plain};
use crate::Unit;
use crate::coverage::code::{is_call, last_name, literal, walk};
use crate::coverage::system::System;
use crate::coverage::{Witness, WitnessKind};

/// What generators put before and after the name of a service, in the names that its server uses.
const SERVER_NAMES: [(&str, &str); 9] = [
    ("Register", "Server"),
    ("Unimplemented", "Server"),
    ("New", "Handler"),
    ("add_", "Servicer_to_server"),
    ("", "Servicer"),
    ("", "CoroutineImplBase"),
    ("", "ImplBase"),
    ("", "Base"),
    ("", "Server"),
];
/// The members of a service that its server uses, and the calls that are given the service itself.
const SERVER_MEMBERS: [&str; 5] = [
    "service",
    "Service",
    "AsyncService",
    "addService",
    "GrpcMethod",
];

const SCHEMA_EXTENSIONS: [&str; 3] = ["graphql", "graphqls", "gql"];

pub(super) fn methods(system: &System, found: &Found) -> Vec<Witness> {
    let mut witnesses = Vec::new();
    let mut protos = files_of(system, &["proto"]).peekable();
    if protos.peek().is_none() || !system.is_application {
        return witnesses;
    }
    let served: FxHashSet<&str> = system.in_units(served_names).into_iter().collect();
    let known = names_of(found, Protocol::Grpc);
    let mut seen = FxHashSet::default();
    for (file, text) in protos {
        for service in protobuf::parse(&text).value {
            if !served.contains(service.name.as_str()) {
                continue;
            }
            for method in &service.methods {
                let name = plain(&format!("{}/{}", service.name, method.name));
                let is_explained = known.contains(&name);
                // Each service of a repository may have its own copy of the file.
                if seen.insert(name) {
                    let anchor = Anchor::line(file, method.line);
                    witnesses.push(
                        Witness::new(WitnessKind::Rpc, anchor, is_explained)
                            .of_protocol(Protocol::Grpc),
                    );
                }
            }
        }
    }
    witnesses
}

/// A schema is this system's own if some of its root fields were found. If none were, its library is
/// the witness.
pub(super) fn root_fields(system: &System, found: &Found) -> Vec<Witness> {
    let mut witnesses = Vec::new();
    let known = names_of(found, Protocol::Graphql);
    if known.is_empty() {
        return witnesses;
    }
    // The files of one folder are taken for one schema.
    let mut schemas: BTreeMap<&str, Vec<(String, Anchor)>> = BTreeMap::new();
    for (file, text) in files_of(system, &SCHEMA_EXTENSIONS) {
        if graphql::may_define_types(&text) {
            let fields = schemas.entry(path::parent(file)).or_default();
            fields.extend(root_fields_in(file, &graphql::parse(&text).value));
        }
    }
    let mut seen = FxHashSet::default();
    for (folder, fields) in schemas {
        // A field that another schema declares shows only that this one is a copy or a namesake.
        let mut shared = known.clone();
        for route in found.routes() {
            let file = &route.declared.file;
            if SCHEMA_EXTENSIONS.contains(&path::extension(file)) && path::parent(file) != folder {
                shared.remove(&plain(&route.path));
            }
        }
        let own = fields.iter().filter(|(name, _)| shared.contains(name));
        if own.count() * 100 < fields.len() * MIN_OWN_PERCENT {
            continue;
        }
        for (name, anchor) in fields {
            let witness = Witness::new(WitnessKind::RootField, anchor, known.contains(&name));
            // A client in the same repository often has a copy of the schema.
            if seen.insert(name) {
                witnesses.push(witness.of_protocol(Protocol::Graphql));
            }
        }
    }
    witnesses
}

/// The name of each root field of `schema`, in the form of [`plain`], and its line in `file`.
fn root_fields_in(file: &str, schema: &graphql::Schema) -> Vec<(String, Anchor)> {
    let mut fields = Vec::new();
    for operation in graphql::OPERATIONS {
        let listed = schema.roots.iter().find(|root| root.0 == operation);
        let root = listed.map_or(operation, |(_, name)| name);
        let types = schema.types.iter().filter(|owner| owner.name == root);
        for field in types.flat_map(|owner| &owner.fields) {
            // Federation adds such fields by itself.
            if !field.name.starts_with('_') {
                let name = plain(&format!("{operation}.{}", field.name));
                fields.push((name, Anchor::line(file, field.line)));
            }
        }
    }
    fields
}

/// The names that would be those of services, if `unit` is their server.
fn served_names(unit: &Unit) -> Vec<&str> {
    let mut names = Vec::new();
    walk(unit.body.root(), &mut |node, _| {
        let Some(name) = last_name(node) else {
            return;
        };
        if SERVER_MEMBERS.contains(&name) {
            let service = node.get(if is_call(node) {
                Role::Arg
            } else {
                Role::Receiver
            });
            let service = service.and_then(|service| last_name(service).or(literal(service)));
            names.extend(service);
            names.extend(service.and_then(|service| service.strip_suffix("Service")));
        } else if is_used_by_server(node) {
            for (prefix, suffix) in SERVER_NAMES {
                names.extend(
                    name.strip_prefix(prefix)
                        .and_then(|rest| rest.strip_suffix(suffix)),
                );
            }
        }
    });
    names
}

fn is_used_by_server(name: Node) -> bool {
    matches!(name.kind(), Kind::Name | Kind::Member | Kind::Type)
        && matches!(
            name.role(),
            Role::Callee | Role::Base | Role::Type | Role::Receiver
        )
}

/// The path and the text of each file with one of `extensions`.
fn files_of<'g>(
    system: &System<'g>,
    extensions: &[&str],
) -> impl Iterator<Item = (&'g str, String)> {
    let files = system.other_files();
    let files = files.filter(|(_, file)| extensions.contains(&path::extension(&file.path)));
    files.filter_map(|(id, file)| Some((file.path.as_str(), system.read(id)?)))
}

fn names_of(found: &Found, protocol: Protocol) -> FxHashSet<String> {
    let routes = found.routes().filter(|route| route.protocol == protocol);
    routes.map(|route| plain(&route.path)).collect()
}
