//! How a library declares an API that is served from one HTTP path: the fields of a GraphQL schema,
//! the procedures of a router, or the routes of a contract.

use serde::Deserialize;

use crate::{Names, Router, Selector};

/// A call that serves an API, or that puts guards before all of it.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct ApiServer {
    /// It also counts where a router is given it as a plugin, with its options after it.
    pub call: Names,
    /// Context functions, middleware and plugins.
    pub guards: Selector,
    /// The functions, or tables of them, that run as the socket of a subscription opens.
    pub socket_hooks: Selector,
    /// A function that gives the options.
    pub factory: Selector,
}

/// How a chain of calls on a builder makes a procedure. Most keys list methods.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Procedures {
    /// What a chain must start from for all of its middleware to be known.
    pub builders: Names,
    /// They take the handler.
    pub ends: Names,
    /// They take middleware.
    pub guards: Names,
    /// They make middleware of a function.
    pub middleware: Names,
    /// They take another builder, whose middleware is added.
    pub joins: Names,
    /// They take a table of procedures, or a function that loads one.
    pub groups: Names,
    /// The name under which middleware reads what a procedure says of itself.
    pub metadata: Option<String>,
}

/// How a contract describes routes. The selectors pick from a table, or from a call that makes one.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Contracts {
    pub method: Selector,
    pub path: Selector,
    /// What comes before the paths of a group.
    pub prefix: Selector,
    /// This and the next are for a route whose implementation is a table.
    pub handler: Selector,
    pub guards: Selector,
}

/// How a library declares the fields of GraphQL's root types.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Graphql {
    /// Whether a schema in SDL declares the fields, and the code only resolves them.
    pub sdl: bool,
    /// Whether `order_count` and `OrderCount` in the code are `orderCount` in the schema.
    pub camel_case: bool,
    /// What is taken off the start and the end of a method's name.
    pub strips: Option<(String, String)>,
    pub schemas: Vec<SchemaCall>,
    pub types: Vec<RootType>,
    pub fields: Vec<FieldRule>,
    pub blocks: Option<Blocks>,
    /// If it is given, the attributes of a root class are fields. It describes their calls, and
    /// its `call` lists the packages that make fields.
    pub attributes: Option<FieldRule>,
    /// If it is given, the public methods of a root class are fields, but for those that have one
    /// of these annotations or names.
    pub methods_except: Option<Names>,
    /// The annotation of a root class that only merges the types of its fields.
    pub merged: Option<String>,
    /// The name of the class whose methods resolve the fields of the root `{type}`.
    pub resolver_class: Option<String>,
    /// The names of the method of a root class that resolves the field `{name}`.
    pub resolver_methods: Vec<String>,
    /// The methods by which a class resolves one field, as a mutation does.
    pub entry_methods: Vec<String>,
    /// The methods of such a class, of a root class or of a field's class that admit a caller.
    pub guard_methods: Vec<String>,
    /// The methods by which the class of a field wraps its resolver.
    pub wrapper_methods: Vec<String>,
    /// The call in a root class that names the class of its fields.
    pub field_class: Option<String>,
    /// The inner class that holds the options of a class.
    pub options_class: Option<String>,
    /// In a table, a block or a class that describes a field: its handler, and its guards.
    pub handler: Selector,
    pub guards: Selector,
    /// Functions that merge tables of resolvers, and add nothing to them.
    pub merges: Names,
    /// Functions that run their arguments in turn until one refuses.
    pub chains: Names,
    /// Functions that make a guard of a function which refuses by returning false.
    pub predicates: Names,
    /// The tables whose members implement the directives of the same names.
    pub directive_tables: Names,
    /// The directives that name a resolver, as `Class@method`.
    pub resolver_directives: Names,
    /// The setting that lists the middleware of all fields, and the key in it that does.
    pub middleware_setting: Option<(String, String)>,
    /// If it is given, the library serves the SDL of each package that uses it. This file may put
    /// middleware before all of that, and is not read.
    pub config_file: Option<String>,
}

/// What makes a schema, or says something of all its fields.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct SchemaCall {
    pub call: Names,
    /// A class that is a schema. The calls in its body are taken as named arguments.
    pub base: Names,
    /// The root types: classes, or calls that are given classes or a table of `fields`.
    pub query: Selector,
    pub mutation: Selector,
    pub subscription: Selector,
    /// If it is false, `camel_case` does not hold for this schema.
    pub camel_case: Selector,
    /// Tables of resolvers, by type and then by field.
    pub resolvers: Selector,
    /// A table or an object that has the resolvers of all root types.
    pub root_value: Selector,
    /// A table of guards, by type and then by field, and the guard of the fields that it lacks.
    pub rules: Selector,
    pub fallback: Selector,
}

/// A class that gives fields to a root type, although no schema is given it.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct RootType {
    pub annotation: Names,
    pub base: Names,
    /// Each class in a folder whose path ends so resolves the field of its own name.
    pub folder: Option<String>,
    /// The type, unless `owner` selects it from the annotation.
    pub root: Option<String>,
    pub owner: Selector,
}

/// How a schema is written as blocks. Those of its roots are `query`, `mutation` and `subscription`.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Blocks {
    /// What the module of a schema imports.
    pub uses: Names,
    /// The functions of that module which may change the middleware of any field.
    pub callbacks: Names,
    /// The calls that declare a field, declare an object, and take in the fields of an object.
    pub field: Names,
    pub object: Names,
    pub import: Names,
    /// The option that gives a field another name.
    pub name: Selector,
}

/// One way to declare or resolve a field.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct FieldRule {
    /// A function or a decorator that registers it.
    pub call: Names,
    /// An annotation of its resolver. With no `root` and no `owner`, it counts in root classes.
    pub annotation: Names,
    /// A call with no receiver in the body of a root class.
    pub member: Names,
    /// Its type, unless `owner` selects that. With neither, the call's name ends with it.
    pub root: Option<String>,
    pub owner: Selector,
    pub name: Selector,
    /// If it is false, the name is kept as it is written.
    pub camel_case: Selector,
    /// A function, a class, or a table or a call that describes the field.
    pub handler: Selector,
    /// The name of the root class's method that resolves it.
    pub method: Selector,
    pub guards: Selector,
    /// A table of several fields, or a function that gives one or declares them on its parameter.
    pub table: Selector,
    /// What guards every field of its type, wherever that is declared.
    pub type_guards: Selector,
}

impl Router {
    /// The calls whose arguments tell of an API.
    pub fn api_calls(&self) -> impl Iterator<Item = &Names> {
        let schemas = self.graphql.iter().flat_map(|rules| &rules.schemas);
        let fields = self.graphql.iter().flat_map(|rules| &rules.fields);
        let servers = self.api_servers.iter().map(|server| &server.call);
        servers
            .chain(schemas.map(|schema| &schema.call))
            .chain(fields.map(|field| &field.call))
    }

    /// The annotations that do.
    pub fn api_annotations(&self) -> impl Iterator<Item = &Names> {
        let types = self.graphql.iter().flat_map(|rules| &rules.types);
        let fields = self.graphql.iter().flat_map(|rules| &rules.fields);
        let of_types = types.map(|root| &root.annotation);
        of_types.chain(fields.map(|field| &field.annotation))
    }
}
