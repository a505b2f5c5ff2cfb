//! An outline of the HTTP routes as an OpenAPI 3.1 document: paths, methods, path parameters and
//! security. It has no bodies and no responses, since those are not known.

use coderec_facts::{Access, Coverage, Endpoint, Standing};
use coderec_packs::{Protocol, Surface};
use coderec_source::Redacted;
use rustc_hash::FxHashMap;
use serde_json::{Map, Value, json};

/// The methods for which a path item of OpenAPI has a key.
const METHODS: [&str; 8] = [
    "get", "put", "post", "delete", "options", "head", "patch", "trace",
];

/// OpenAPI cannot say that a route takes any method, so such a route is given under each of these.
const USUAL_METHODS: [&str; 5] = ["get", "post", "put", "patch", "delete"];

/// The one security scheme, which stands for whatever a guard asks for.
const SCHEME: &str = "credentials";

/// The path of a route as OpenAPI writes it.
struct Template {
    path: String,
    parameters: Vec<String>,
    /// The path without the names of its parameters. No two paths of a document may share it.
    shape: String,
}

impl Template {
    /// It is `None` if `route` cannot be written as one.
    fn of(route: &str) -> Option<Self> {
        if !route.starts_with('/') {
            return None;
        }
        let mut template = Self {
            path: String::new(),
            parameters: Vec::new(),
            shape: String::new(),
        };
        let mut rest = route;
        while let Some(start) = rest.find(['{', '*']) {
            template.push_text(&rest[..start])?;
            let (name, after) = match rest[start..].strip_prefix('{') {
                Some(inside) => inside.split_once('}')?,
                None => ("wildcard", rest[start..].trim_start_matches('*')),
            };
            template.push_parameter(name);
            rest = after;
        }
        template.push_text(rest)?;
        Some(template)
    }

    fn push_text(&mut self, text: &str) -> Option<()> {
        if text.contains(['}', '?', '#']) {
            return None;
        }
        self.path += text;
        self.shape += text;
        Some(())
    }

    fn push_parameter(&mut self, written: &str) {
        let is_plain = |character: char| character.is_alphanumeric() || "_.-".contains(character);
        let plain = written.split(|character| !is_plain(character)).next();
        let plain = plain.filter(|name| !name.is_empty()).unwrap_or("arg");
        // A route may use one name twice, and a template may not.
        let mut name = plain.to_owned();
        let mut number = 1;
        while self.parameters.contains(&name) {
            number += 1;
            name = format!("{plain}{number}");
        }
        self.path += &format!("{{{name}}}");
        self.shape += "{}";
        self.parameters.push(name);
    }

    fn path_item(&self) -> Value {
        let parameter = |name: &String| json!({"name": name, "in": "path", "required": true, "schema": {"type": "string"}});
        if self.parameters.is_empty() {
            return json!({});
        }
        json!({"parameters": self.parameters.iter().map(parameter).collect::<Value>()})
    }
}

fn operation(endpoint: &Endpoint, takes_any_method: bool) -> Value {
    let mut operation = json!({});
    if !endpoint.handler_name.is_empty() {
        operation["summary"] = json!(endpoint.handler_name);
    }
    if let Some(service) = &endpoint.service {
        operation["tags"] = json!([service]);
    }
    match endpoint.access {
        Access::Public => operation["security"] = json!([]),
        Access::Protected => operation["security"] = json!([{SCHEME: endpoint.requires}]),
        // Either value of `security` would be a claim.
        Access::Unknown => operation["description"] = json!("Its access is not known."),
    }
    operation["x-access"] = json!(endpoint.access);
    if takes_any_method {
        operation["x-any-method"] = json!(true);
    }
    let source = endpoint.handler.as_ref().unwrap_or(&endpoint.declared);
    operation["x-source"] = json!(format!("{}:{}", source.file, source.line));
    operation
}

#[derive(Default)]
struct Outline {
    paths: Map<String, Value>,
    /// The path under which each shape was first given.
    spellings: FxHashMap<String, String>,
    left_out: Vec<Value>,
}

impl Outline {
    fn add(&mut self, endpoint: &Endpoint) -> Result<(), &'static str> {
        if endpoint.standing() == Standing::Unanswered {
            return Err("It has no handler.");
        }
        if endpoint.is_computed() {
            return Err("A part of its path is computed.");
        }
        let (method, path) = endpoint.name.split_once(' ').unwrap_or_default();
        let template = Template::of(path).ok_or("OpenAPI cannot write its path.")?;
        let method = method.to_ascii_lowercase();
        let takes_any_method = method == "any";
        let methods = if takes_any_method {
            USUAL_METHODS.to_vec()
        } else if METHODS.contains(&method.as_str()) {
            vec![method.as_str()]
        } else {
            return Err("OpenAPI has no such method.");
        };

        let spelling = self.spellings.entry(template.shape.clone());
        let spelling = spelling.or_insert_with(|| template.path.clone()).clone();
        let item = self.paths.entry(spelling);
        let item = item.or_insert_with(|| template.path_item());
        let mut is_given = false;
        for method in methods {
            if item.get(method).is_none() {
                item[method] = operation(endpoint, takes_any_method);
                is_given = true;
            }
        }
        if is_given {
            Ok(())
        } else {
            Err("Another route has its method and its path.")
        }
    }
}

/// The outline of the HTTP routes among `endpoints`. Those that it cannot hold are listed under
/// `x-left-out`, each with the reason.
pub fn document(title: &str, endpoints: &[Endpoint], coverage: &Coverage) -> Redacted {
    let mut routes: Vec<&Endpoint> = endpoints
        .iter()
        .filter(|endpoint| endpoint.protocol == Protocol::Http)
        .collect();
    // A route that takes any method is left with those that no other route of its path has.
    routes.sort_by_key(|route| route.name.starts_with("ANY "));
    let mut outline = Outline::default();
    for route in routes {
        if let Err(reason) = outline.add(route) {
            let source = format!("{}:{}", route.declared.file, route.declared.line);
            let entry = json!({"name": route.name, "source": source, "reason": reason});
            outline.left_out.push(entry);
        }
    }
    outline.paths.sort_keys();

    let mut description = "An outline that coderec has read from the source.".to_owned();
    for gap in &coverage.gaps {
        let is_http = gap.protocol.is_none_or(|own| own == Protocol::Http);
        if gap.surface == Surface::Endpoints && is_http {
            description += &format!(" {}", gap.reason);
        }
    }
    let scheme = json!({
        "type": "apiKey",
        "in": "header",
        "name": "Authorization",
        "description": "A placeholder for whatever the guards ask for, which may be a cookie too.",
    });
    let mut document = json!({
        "openapi": "3.1.0",
        "info": {"title": title, "version": "unknown", "description": description},
        "paths": outline.paths,
        "components": {"securitySchemes": {SCHEME: scheme}},
    });
    if !outline.left_out.is_empty() {
        document["x-left-out"] = Value::Array(outline.left_out);
    }
    Redacted::json(&document)
}
