//! What the repository says of the methods of a service: its `.proto` files, or else generated code.

use coderec_formats::Format;
use coderec_formats::protobuf::{self, Method, Service};
use coderec_semantic::value::Unit;
use coderec_semantic::{FileId, FileRole, Gap, GapKind, Project};
use coderec_source::pattern;

/// The services that gRPC itself defines, whose files a repository seldom has.
const STANDARD_SERVICES: &str = "
    package grpc.health.v1;
    service Health {
        rpc Check(HealthCheckRequest) returns (HealthCheckResponse);
        rpc Watch(HealthCheckRequest) returns (stream HealthCheckResponse);
    }";

/// A service, and the file that defines it.
#[derive(Clone)]
pub(super) struct Definition {
    pub file: FileId,
    pub service: Service,
    /// Whether the file is a `.proto`, and not code that was generated from one.
    pub is_source: bool,
}

pub(super) struct Catalog<'g> {
    project: &'g Project,
    definitions: Vec<Definition>,
}

/// Whether two names differ only as the conventions of languages make them.
pub(super) fn is_same_name(one: &str, other: &str) -> bool {
    fn letters(name: &str) -> impl Iterator<Item = char> {
        let kept = name.chars().filter(|c| *c != '_');
        kept.map(|c| c.to_ascii_lowercase())
    }
    letters(one).eq(letters(other))
}

impl<'g> Catalog<'g> {
    pub fn of(project: &'g Project) -> Self {
        let mut definitions = Vec::new();
        for (id, file) in project.files() {
            if !Format::Protobuf.matches(&file.path) || file.role == FileRole::Test {
                continue;
            }
            let Some(text) = project.read_text(id) else {
                continue;
            };
            let parsed = protobuf::parse(&text);
            for fault in parsed.faults {
                project.report(Gap {
                    kind: GapKind::SyntaxError,
                    file: file.path.clone(),
                    line: fault.line,
                    cause: fault.cause,
                });
            }
            definitions.extend(parsed.value.into_iter().map(|service| Definition {
                file: id,
                service,
                is_source: true,
            }));
        }
        Self {
            project,
            definitions,
        }
    }

    pub fn has(&self, name: &str) -> bool {
        let mut definitions = self.definitions.iter();
        definitions.any(|definition| is_same_name(&definition.service.name, name))
    }

    /// The definition of the service `name` that `user` means. Of namesakes, it is the one whose
    /// package the imports spell, and of copies the nearest.
    pub fn definition(&mut self, name: &str, user: &Unit, qualifier: &str) -> Option<Definition> {
        if !self.has(name) {
            self.add_generated(name);
        }
        let imports = self.project[user.id].summary()?.imports.iter();
        let imports: Vec<&str> = imports.map(|import| import.source.as_str()).collect();
        let imports = imports.join(" ").to_lowercase();
        let qualifier = qualifier.to_lowercase();
        let rank = |definition: &&Definition| {
            let package = definition.service.package.to_lowercase();
            let spelled = |text: &str| {
                package
                    .split('.')
                    .filter(|part| text.contains(part))
                    .count()
            };
            let path = &self.project[definition.file].path;
            let folders = path.split('/').zip(user.path.split('/'));
            let shared = folders.take_while(|(one, other)| one == other).count();
            let brevity = std::cmp::Reverse(path.len());
            (spelled(&qualifier), spelled(&imports), shared, brevity)
        };
        let definitions = self.definitions.iter();
        let namesakes = definitions.filter(|found| is_same_name(&found.service.name, name));
        namesakes.max_by_key(rank).cloned().or_else(|| {
            let mut standard = protobuf::parse(STANDARD_SERVICES).value.into_iter();
            Some(Definition {
                file: user.id,
                service: standard.find(|service| service.name == name)?,
                is_source: false,
            })
        })
    }

    /// Most generators write out each procedure, as in `"/shop.v1.Orders/Place"`.
    fn add_generated(&mut self, name: &str) {
        for (id, file) in self.project.files() {
            let speaks_of_it = file.role.is_foreign()
                && file
                    .summary()
                    .is_some_and(|summary| summary.names().any(|own| own.contains(name)));
            if !speaks_of_it {
                continue;
            }
            let text = self.project.read_text(id).unwrap_or_default();
            let mut service = Service {
                name: name.to_owned(),
                ..Service::default()
            };
            let procedure = pattern!(r#"(?-u)["']/(?:([\w.]+)\.)?(\w+)/(\w+)["']"#);
            for found in procedure.captures_iter(&text) {
                let method = &found[3];
                if &found[2] != name || service.methods.iter().any(|known| known.name == method) {
                    continue;
                }
                service.package = found.get(1).map_or("", |part| part.as_str()).to_owned();
                service.methods.push(Method {
                    name: method.to_owned(),
                    ..Method::default()
                });
            }
            if !service.methods.is_empty() {
                self.definitions.push(Definition {
                    file: id,
                    service,
                    is_source: false,
                });
            }
        }
    }
}

/// The path of a route for the template of an HTTP binding. A variable with a pattern of its own is
/// spelled out, so `/v1/{name=shelves/*}` is `/v1/shelves/{shelf}`.
pub(super) fn route_path(template: &str) -> String {
    let mut path = String::new();
    let mut rest = template;
    while let Some((before, after)) = rest.split_once('{')
        && let Some((variable, after)) = after.split_once('}')
    {
        let (field, segments) = variable.split_once('=').unwrap_or((variable, "*"));
        let mut name = field.replace('.', "_");
        let mut parts = Vec::new();
        for segment in segments.split('/') {
            match segment {
                "*" => parts.push(format!("{{{name}}}")),
                "**" => parts.push("*".to_owned()),
                collection => {
                    name = crate::wiring::singular(collection).replace('-', "_");
                    parts.push(collection.to_owned());
                }
            }
        }
        path += before;
        path += &parts.join("/");
        rest = after;
    }
    path + rest
}
