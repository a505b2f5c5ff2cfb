//! How a framework declares routes: by calls and annotations, or by the places of files.

use std::collections::BTreeMap;

use serde::Deserialize;

use crate::{Globs, Names, Pattern, Protocol, Selector};

/// How a prefix and a path are put together.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Join {
    /// With one slash between, and none at the end.
    #[default]
    Slash,
    /// The same, but a slash at the end counts.
    Strict,
    /// As `Strict`, but a path that is only a slash adds nothing.
    Nested,
    /// As they are written.
    Plain,
}

/// Rules that no table can state, and that coderec has in code.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Dialect {
    Rails,
    AspNet,
    Adonis,
    Elysia,
    Fastify,
    Hapi,
    Nest,
    Rack,
    Sinatra,
    Grape,
    /// Plug's routers, and Phoenix's.
    Plug,
    Symfony,
    WordPress,
    JaxRs,
    /// Spring Data REST.
    Repositories,
}

/// Which of a router's routes a guard that is added to it covers.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Applies {
    Later,
    Earlier,
    All,
    /// All routes of the application that the router ends up in.
    Application,
}

/// A kind of value that routes are added to.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Router {
    pub name: String,
    /// What its routes are called by, unless a step says otherwise.
    pub protocol: Protocol,
    /// Whether `:id` and `*rest` are parameters. Braces and angle brackets always are.
    pub colons: bool,
    /// Whether the name comes first in `<id:int>`. Otherwise it comes last, as in `<int:id>`.
    pub name_first: bool,
    /// Whether the name comes last between braces too, as in `{int:id}`.
    pub type_first: bool,
    /// What stands for a colon that starts no parameter.
    pub colon_escape: Option<String>,
    pub join: Join,
    pub dialect: Option<Dialect>,
    /// A parameter or a field of one of these types is such a router, under a prefix that is
    /// unknown.
    pub types: Names,
    /// The same, with no prefix.
    pub root_types: Names,
    /// Names that stand for the group whose block is running.
    pub ambient: Names,
    /// Files whose calls with no receiver are made on that group.
    pub files: Globs,
    /// Whether, in any file, a call with no receiver is made on the group whose block is running.
    pub implicit: bool,
    /// A library's method that starts with this, and is no step, makes routes that are not listed.
    pub other_routes: Option<String>,
    /// Annotations that make a class stand for a path, where it is a type argument.
    pub path_annotation: Names,
    pub classes: Option<crate::ClassRouter>,
    /// Annotations that keep a type from being a controller.
    pub non_controllers: Names,
    /// Annotations under which a controller may not be in use.
    pub conditional: Names,
    /// Build plugins that make a controller's interface from an OpenAPI document.
    pub generators: Vec<String>,
    /// Bases that make an annotation of the repository a guard.
    pub filter_bases: Names,
    /// A class with one of these bases, or a module that uses one, is such a router.
    pub bases: Names,
    /// The brackets around a part of a path that may be left out.
    pub optional: Option<[char; 2]>,
    /// Whether `$this` and the application stand for the group whose body is running.
    pub shares_group: bool,
    /// If it is given, a guard that is a text is an alias, a group or a class of middleware.
    pub stacks: Option<crate::StackRules>,
    /// The bases of a handler's parameters that check the request, and the method that does.
    pub request_guard: Option<(Names, String)>,
    pub route_sets: Vec<crate::RouteSet>,
    /// Calls in a controller that are themselves a guard of its actions.
    pub guard_calls: Vec<String>,
    /// Tests after a filter's `unless` that never hold in a controller of the repository.
    pub false_tests: Vec<String>,
    /// Members that are the router again.
    pub same: Vec<String>,
    /// The variable in which a module lists its routes.
    pub export: Option<String>,
    /// The settings that name the module of the first routes, the guards of all, and the parts of
    /// the prefix of all.
    pub root_setting: Option<String>,
    pub guard_setting: Option<String>,
    pub prefix_setting: Names,
    /// Only a class with one of these annotations or bases has annotated routes.
    pub controllers: Names,
    /// Calls that make the paths of annotated routes differ from what is written.
    pub rewriters: Names,
    /// Annotations, bases, fields and defaults of parameters that guard a handler.
    pub guards: Names,
    /// Those of `guards` of which each argument is a guard.
    pub guard_lists: Names,
    /// Functions that make one decorator, or one middleware, of several.
    pub composers: Names,
    /// Functions that give back their argument, and only give it a type.
    pub identities: Names,
    /// Members of a request that tell which route it is for. A guard that reads one may count only
    /// for some routes.
    pub route_members: Names,
    /// Whether a request that a mounted router does not answer goes on to the later routes, having
    /// passed that router's middleware.
    pub falls_through: bool,
    /// Functions that call the modules of some folders with the application that they are given.
    pub loaders: Names,
    /// Annotations that let a handler in without the guards above it.
    pub exemptions: Names,
    /// Calls in a controller that add a guard to its actions, and that take one away.
    pub filters: Vec<String>,
    pub skips: Vec<String>,
    /// Whether each positional argument of such a call is a guard, and not only the first.
    pub filter_lists: bool,
    /// Calls in a class whose blocks count as a part of it.
    pub filter_blocks: Vec<String>,
    /// Annotations that keep a public method of a controller from being an action.
    pub non_actions: Names,
    /// The starts of the names of controllers that a library has.
    pub library_controllers: Vec<String>,
    /// What stands between the class and the action in a handler that is a string.
    pub action_separator: Option<String>,
    /// Whether a handler or a namespace is taken by its written name, which the namespaces above
    /// complete.
    pub written_names: bool,
    /// The name of a resource's parameter, in place of `id`. `{singular}` is the resource's own.
    pub parameter: Option<String>,
    /// The fields of a resource's class that give the parameter another name.
    pub parameter_fields: Vec<String>,
    /// Whether a resource called `photos.comments` is nested.
    pub dotted_resources: bool,
    /// For a step with `folder`: the name of the files that guard the others beside them.
    pub folder_hooks: Option<String>,
    /// For a step with `folder`: the export that takes the place of a file's path.
    pub folder_prefix: Option<String>,
    /// Bases from outside that give a controller actions of their own.
    pub inherits: Names,
    /// Wrappers that make a `body` run on the router above, with no prefix of its own.
    pub shares: Names,
    /// Methods of a handler that give it back behind the guards that they take.
    pub layers: Vec<String>,
    /// A function with this many parameters handles errors, and is neither a guard nor a handler.
    pub error_parameters: Option<usize>,
    /// Methods of a class that make a handler of it. Their named arguments replace fields, and a
    /// table maps methods to actions.
    pub makers: Vec<String>,
    /// The field of a class that limits its methods.
    pub methods_field: Option<String>,
    /// A decorator of a class that is for one action, and the argument that names it. `dispatch` is
    /// every action.
    pub for_action: Option<(Names, Selector)>,
    /// Sets of `guards`. Of each, only those nearest to the handler count.
    pub rivals: Vec<Names>,
    /// Actions that a resource has only if it asks for them, where one of these files holds the
    /// pattern.
    pub omits: Option<(Globs, Pattern, Vec<String>)>,
    /// For each token of a template, such as `action`, the annotations that give it another value.
    pub tokens: BTreeMap<String, Names>,
    /// The routes of a resource.
    pub actions: Vec<Action>,
    /// What a class answers because of an outside base.
    pub views: Vec<View>,
    /// The methods of such a class that run before each of its actions.
    pub view_hooks: Vec<String>,
    /// Packages whose bases guard nothing, unless they are among `guards`. If it is given, any other
    /// base from outside is a guard.
    pub inert_bases: Names,
    pub view_policies: Vec<crate::ViewPolicy>,
    pub exclusion: Option<crate::Exclusion>,
    /// The option, at any level, that holds a table of functions. Each runs before the handlers that
    /// have a parameter of its name.
    pub providers: Option<String>,
    /// Traits that make the type of a handler's parameter a guard.
    pub extractors: Names,
    /// Whether a class that is mounted brings the routes that annotations make of its methods.
    pub mounts_classes: bool,
    /// The field of such a class that holds their prefix.
    pub path_field: Option<String>,
    /// Whether a router may be mounted by its dotted name.
    pub dotted_mounts: bool,
    /// Whether a path may end with the parameters of a query, after a `?`.
    pub has_query: bool,
    /// Members that are the router again, each as the router of another name.
    pub members: BTreeMap<String, String>,
    /// A function from and to one of these types is middleware, even around a whole router.
    pub handler_types: Names,
    /// The calls that serve a handler, and the fields of a library's server that hold one.
    pub servers: Names,
    pub server_fields: Vec<String>,
    /// The library's own router, and the functions that add routes to it.
    pub default_router: Option<(Names, Names)>,
    /// Fields of an application that are assigned the middleware around all of its routes.
    pub middleware_fields: Vec<String>,
    /// The option or the field with a class that guards a router's own routes, and not those of the
    /// routers that it mounts.
    pub route_class: Option<String>,
    /// Methods of a layer, or of a builder of layers, that put it around a finished router.
    pub wrapped_by: Vec<String>,
    /// Calls that put a handler behind all that their receiver was made of.
    pub chains: Names,
    /// A generated file that declares one of these types registers routes, and hands each request on
    /// to a method of the same name.
    pub generated_types: Names,
    /// The calls that serve an API of GraphQL or tRPC.
    pub api_servers: Vec<crate::ApiServer>,
    /// The last part of the HTTP path at which such an API usually is.
    pub served_at: Option<String>,
    /// The router, of any pack, whose applications serve it without being asked.
    pub served_by: Option<String>,
    pub graphql: Option<crate::Graphql>,
    pub procedures: Option<crate::Procedures>,
    pub contracts: Option<crate::Contracts>,
    pub steps: Vec<Step>,
}

/// Its name, its method, and its path below the resource, in which `{id}` is the resource's
/// parameter.
#[derive(Clone, Debug, Deserialize)]
pub struct Action(pub String, pub String, pub String);

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct View {
    pub base: Names,
    /// Methods in lower case, or the actions of a resource.
    pub answers: Vec<String>,
    /// What such a class is called by, in place of HTTP.
    pub protocol: Option<Protocol>,
}

/// One way to make or extend a router. It adds a branch, which its other keys describe.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Step {
    /// Functions that make a router.
    pub new: Names,
    /// Methods of the router.
    pub call: Names,
    /// Annotations that make a class or a function a route.
    pub annotation: Names,
    /// Annotations that limit the methods of a handler that is routed elsewhere.
    pub narrows: Names,
    /// Annotations that add an action to a resource.
    pub extends: Names,
    /// The step is only for calls in which this argument fits: a text, a name from outside, or a
    /// function's code.
    pub when: Option<(Selector, Pattern)>,
    /// Whether the first argument is a table, of which each key and value are the first two
    /// arguments of a call.
    pub table: bool,

    /// Whether what it makes is an application, so that no prefix can come before it.
    pub root: bool,
    /// Whether it changes the router that it is called on, in place of adding a branch.
    pub changes: bool,
    /// The kind of router as which the call gives the branch. Without it, the call gives its
    /// receiver.
    pub gives: Option<String>,

    /// It takes the place of the router's own, as for a WebSocket beside HTTP routes.
    pub protocol: Option<Protocol>,
    /// A method, or `name` for the one in the name of the call, or `path` for one before the path.
    pub method: Option<String>,
    pub methods: Selector,
    pub path: Selector,
    /// A request predicate, such as `GET("/a").and(…)`, that gives the paths and the methods.
    pub predicate: Selector,
    /// Whether `new` makes a router that holds the branch, so that later routes stand beside it.
    pub enclosed: bool,
    /// A class whose constructor is run on the router.
    pub includes: Selector,
    /// A number that follows the path of a class's route, as in `/v2`.
    pub revision: Selector,
    /// A path that comes before `path`.
    pub prefix: String,
    /// A path that comes before all of a route's own, prefixes too. For a `body` it is a prefix
    /// like another.
    pub lead: Selector,
    /// Whether `path` is a regular expression.
    pub regex: bool,
    /// Whether a host may stand before `path`.
    pub host: bool,
    /// Whether `path` takes the place of the mounted router's own prefix.
    pub replaces: bool,
    /// Whether a call with no path has the one that its receiver was last given.
    pub repeats: bool,
    /// Paths below it that do not get its own: texts, or tables with `path` and `method`.
    pub spares: Selector,
    /// Whether a router that is given as the handler sees the whole path. With `applies`, whether
    /// `path` is a whole one.
    pub whole: bool,
    /// Whether the route takes every path that starts with its own.
    pub open: bool,
    pub handler: Selector,
    /// The handler's method.
    pub action: Selector,
    /// Whether a library answers.
    pub library: bool,
    /// What comes before the names of the handlers below it.
    pub namespace: Selector,
    /// The class of the handlers below it.
    pub controller: Selector,
    /// The class from which an application's controllers are reached.
    pub module: Selector,
    pub guards: Selector,
    /// Guards of the routers above that do not count here.
    pub without: Selector,
    /// Whether it has only those guards of the routers above that a step with `applies` added.
    pub bare: bool,
    /// If it is given, `guards` count only for the routes that these calls make.
    pub guarded: Names,
    /// Whether the call, with its arguments, is the guard.
    pub is_guard: bool,
    /// With no router among its arguments, the call only adds its guards, to these routes.
    pub applies: Option<Applies>,
    /// Whether the guards cover `path` alone, unless it ends with `*`.
    pub exact: bool,
    /// Whether a handler that may hand a request on is a guard, and no route, if later routes fit
    /// its path.
    pub falls_through: bool,
    /// What limits the requests that reach it, such as a host.
    pub condition: Selector,
    /// The router of the resource that it is nested in. Its `path` is that resource's, which the
    /// parameter called by `noun` follows.
    pub nested_in: Selector,
    /// The router that takes it in.
    pub parent: Selector,
    /// Functions that refuse a caller by returning false. Of the routers above a route, the nearest
    /// that has this argument counts.
    pub authenticators: Selector,
    /// Whether its guards also cover the later routes of the routers above, if their paths fit.
    pub spills: bool,
    /// Whether it lacks the prefix of the router that it is called on.
    pub unprefixed: bool,
    /// Whether a router of another pack that it mounts sees the whole path.
    pub whole_for_others: bool,
    /// A version, which comes before the whole of a route's path as in `/v2`.
    pub version: Selector,
    /// How the names of the handler's members start, of which each answers one method. `action` is
    /// then how they end.
    pub responders: Option<String>,
    /// Whether a mounted tuple that starts with a text stands for such a call.
    pub tuple: bool,
    /// Whether its branch is none of the router's own, and has yet to be mounted.
    pub detached: bool,
    /// The stack that the call adds its `guards` to. With `replaces`, they are the whole of it.
    pub stack: Option<crate::Stack>,
    /// The stack that runs before its routes.
    pub uses: Option<String>,
    /// A table of procedures and routers by their names, or of the handlers of a `contract`.
    pub entries: Selector,
    /// A contract that describes its routes.
    pub contract: Selector,
    /// Whether its routes are served by the route that its file is.
    pub in_file_route: bool,
    /// Routers that it takes in.
    pub mount: Selector,
    /// A function, a block or a file that is run on the branch.
    pub body: Selector,
    /// What `body` is given after the branch.
    pub passes: Selector,
    /// A folder whose files are each run on a branch of the same path.
    pub folder: Selector,
    /// If it is false, the folders below add nothing to the path.
    pub nested: Selector,
    /// If it is given, a file of hooks guards the folders below its own too.
    pub cascades: Selector,
    /// Whether it stands for the router's `actions`: all but `omits`, and those that `only` and
    /// `except` leave.
    pub resource: bool,
    pub omits: Vec<String>,
    pub only: Selector,
    pub except: Selector,
    /// The name of the resource's parameter.
    pub parameter: Selector,
    /// What comes before that name in the paths below the resource. Without it, the name of the
    /// controller does.
    pub noun: Selector,
    /// Whether the members of a nested resource are without the resources above.
    pub shallow: bool,
    /// Whether the resource has no parameter.
    pub singleton: Selector,
    /// Whether its paths end with a slash.
    pub slash: Selector,
    /// Whether `path` is the template of the controllers that have none of their own.
    pub template: bool,
    /// The area whose controllers the template is for.
    pub area: Selector,
    /// Whether the controllers that have paths of their own go below it.
    pub adopts: bool,
}

/// Routes that the places of files declare.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct FileRoute {
    /// The first of these that exists is the top of the paths.
    pub folders: Vec<String>,
    /// Whether `folders` are looked for in every package, and not only where the pack applies.
    pub packages: bool,
    pub files: Globs,
    pub except: Globs,
    /// What a file must hold to be a route. Its group `path` follows the file's own, or replaces it
    /// if it starts with `/`.
    pub directive: Option<Pattern>,
    /// What is added to the name of a file for that of the class which handles it.
    pub behind: Option<String>,
    /// Whether the name of a file is the last part of its path.
    pub named: bool,
    /// Folders that add nothing to the path.
    pub silent: Vec<String>,
    /// Words before the extension that are no part of the name, as in `about.client.vue`.
    pub modes: Vec<String>,
    /// What ends the name of each file, and is no part of its path, as `+api` is.
    pub suffix: String,
    /// A package, and its major version before which `_id` is a parameter.
    pub underscores_before: Option<(String, u32)>,
    /// Whether the folder is an application of React Router or Remix, whose route modules its
    /// `routes.ts` lists or its folder `routes` holds.
    pub modules: bool,
    /// Functions that only run the middleware that they are given, in that order.
    pub sequences: Names,
    /// The option by which a library's middleware lets the application decide who may pass.
    pub decider: Selector,
    /// The names of files, and their export that runs before each page at or below them.
    pub layouts: Option<(Globs, String)>,
    /// The export of a page that runs before it.
    pub guard_export: Option<String>,
    /// The key under which a page lists its own guards.
    pub guard_option: Option<String>,
    /// A call in a file, and its argument that takes the place of the file's path.
    pub own_path: Option<(Names, Selector)>,
    pub prefix: String,
    /// A method, or `exports` for each that the file exports, or `suffix` for one before its
    /// extension.
    pub method: String,
    /// The export that handles the route. Without it the file has none.
    pub export: Option<String>,
    pub page: bool,
    /// Files that run before each route, or before those of their `matcher`.
    pub middleware: Globs,
    /// What such a file must export to count.
    pub middleware_export: Option<String>,
    /// A config file, and the key in it that holds a prefix for all routes.
    pub base: Option<(Globs, String)>,
    /// The key in that file which lists the endings that a file must have. Each counts as one
    /// extension.
    pub extensions: Option<String>,
}
