//! A pack, and its rules other than those for routes.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{FileRoute, Globs, Language, Names, Pattern, Probe, Router, Selector};

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Pack {
    pub name: String,
    /// The language whose names it matches. Without one, it matches those of any.
    pub language: Option<Language>,
    /// It applies in each package that depends on, or imports, one of these. With neither this nor
    /// a marker, everywhere.
    #[serde(default)]
    pub needs: Names,
    /// It applies in each folder that has one of these files.
    #[serde(default)]
    pub marker: Vec<String>,
    /// It applies where the product uses one of these names, which need no import.
    #[serde(default)]
    pub globals: Names,
    pub settings: Option<Settings>,
    /// The names of its library that rules ask about.
    #[serde(default)]
    pub known: std::collections::BTreeMap<crate::KnownKind, Names>,
    #[serde(default)]
    pub conventions: crate::Conventions,
    #[serde(default)]
    pub auto_import: Vec<AutoImport>,
    #[serde(default)]
    pub router: Vec<Router>,
    #[serde(default)]
    pub file_route: Vec<FileRoute>,
    pub page_router: Option<crate::PageRouter>,
    #[serde(default)]
    pub rpc: crate::RpcRules,
    #[serde(default)]
    pub endpoints: Vec<crate::EndpointSet>,
    #[serde(default)]
    pub guard: Vec<crate::KnownGuard>,
    #[serde(default)]
    pub access: crate::AccessRules,
    #[serde(default)]
    pub path_policy: Vec<crate::PathPolicy>,
    #[serde(default)]
    pub prefix: Vec<crate::Prefix>,
    /// Files that make their package a program, which no other package takes in.
    #[serde(default)]
    pub programs: Globs,
    /// A package's files of properties, from its folder.
    #[serde(default)]
    pub settings_files: Globs,
    /// The setting that names the profiles whose files count too, as `application-prod.yml` does.
    pub profile_setting: Option<String>,
    #[serde(default)]
    pub env: Vec<Env>,
    #[serde(default)]
    pub link: Vec<Link>,
    #[serde(default)]
    pub entry: Vec<Entry>,
    #[serde(default)]
    pub mark: Vec<Mark>,
    #[serde(default)]
    pub store: Vec<Store>,
    #[serde(default)]
    pub tag: Vec<crate::TagRule>,
    #[serde(default)]
    pub closure: Vec<crate::ClosureRule>,
    #[serde(default)]
    pub callback: Vec<crate::CallbackRule>,
    /// The method of a job's class that runs when the job is enqueued.
    #[serde(default)]
    pub job_method: Names,
    #[serde(default)]
    pub operation: Vec<Operation>,
    #[serde(default)]
    pub mechanism: Vec<Probe>,
    #[serde(default)]
    pub liveness: crate::LivenessRules,
    #[serde(default)]
    pub tool: Vec<crate::Tool>,
    #[serde(default)]
    pub flag_parser: Vec<crate::FlagParser>,
    #[serde(default)]
    pub documents: crate::DocumentConventions,
    #[serde(default)]
    pub implied: Vec<crate::Implied>,
    /// Of two probes that find one place, that of the pack with the lower number counts.
    #[serde(default)]
    pub precedence: u8,
    /// Files that set up tests or sample data, whose mechanisms are not the application's.
    #[serde(default)]
    pub fixtures: Globs,
    /// Fields of a class that the framework replaces, so that their names are matched and their
    /// values are not.
    #[serde(default)]
    pub replaced_fields: Vec<String>,
    /// Generic types whose values are used as those of their first type argument.
    #[serde(default)]
    pub transparent_types: Vec<String>,
    /// Packages whose decorators only describe a function, and so guard nothing.
    #[serde(default)]
    pub inert_decorators: Names,
}

impl Pack {
    pub fn finds_endpoints(&self) -> bool {
        !self.router.is_empty() || !self.file_route.is_empty() || !self.endpoints.is_empty()
    }
}

/// An outside object whose members are the variables of one of the repository's files.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Settings {
    pub object: Names,
    /// The files that declare one of these hold the settings.
    pub declares: Vec<String>,
}

/// Folders whose exports need no import.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct AutoImport {
    /// Each export of a file directly in one of these has its own name.
    pub exports: Vec<String>,
    /// Each file below one of these is a component, named after its path.
    pub components: Vec<String>,
}

/// One way to read environment variables.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Env {
    /// A table that is indexed by the name.
    pub table: Names,
    /// A table whose members are the variables too.
    pub object: Names,
    /// A function or an annotation that takes the `name` and the `default`.
    pub call: Names,
    pub name: Selector,
    pub default: Selector,
    /// The variable that it reads if it is given no name.
    pub otherwise: Option<String>,
    /// A function that gives all the variables, for a table of options to look up.
    pub all: Names,
    /// A class whose subclasses read a variable for each field. `call` then names the function that
    /// describes a field.
    pub base: Names,
    /// With `base`: the option of such a class that holds the prefix of its variables.
    pub prefix: Option<String>,
    /// With `base`: the fields that are no variables.
    pub except: Vec<String>,
    /// Calls that check the whole environment against a schema, each of whose keys is a variable.
    pub schema: Names,
    /// Files in which `pattern` finds a read, by its groups `name` and `default`.
    pub files: Globs,
    pub pattern: Option<Pattern>,
    /// Whether it reads other settings too, so that only a name in capitals is a variable.
    pub capitals: bool,
    /// Whether it fails where a variable with no default is unset.
    pub required: bool,
}

/// What a string, or a type, leads to.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize, JsonSchema,
)]
#[serde(rename_all = "lowercase")]
pub enum LinkKind {
    /// A module or a declaration, by its dotted path.
    Dotted,
    Template,
    /// A class, by its name or by that of an association.
    Association,
    Glob,
    /// The implementation that a container gives for an interface.
    Registration,
    /// The handler that a route names.
    Route,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Link {
    pub kind: LinkKind,
    /// Without it, any string that has the form may be one. For a registration, each component is
    /// then registered for its interfaces.
    #[serde(default)]
    pub call: Names,
    #[serde(default)]
    pub to: Selector,
    /// The interface of a registration.
    #[serde(default)]
    pub from: Selector,
    /// The names of the folders that hold the templates.
    #[serde(default)]
    pub folders: Vec<String>,
    /// Whether a template's name has dots in place of slashes.
    #[serde(default)]
    pub dots: bool,
    /// Whether a template's bare name, in another template, is looked for beside that.
    #[serde(default)]
    pub relative: bool,
    /// Whether a string names a template only with a dot or a slash, even where it is returned.
    #[serde(default)]
    pub needs_path: bool,
    /// Whether a glob is a folder, and stands for all the files below it.
    #[serde(default)]
    pub recursive: bool,
}

/// Why a framework or a tool loads something that no code names.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize, JsonSchema,
)]
#[serde(rename_all = "lowercase")]
pub enum EntryKind {
    /// Where a program or a server starts.
    Start,
    Command,
    Job,
    Schedule,
    /// It takes events, messages, mail or sockets.
    Listener,
    /// It answers an operation of an API that has no routes of its own.
    Operation,
    Middleware,
    Page,
    Layout,
    Model,
    /// A container or a registry finds it.
    Component,
    Config,
    Test,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Entry {
    pub kind: EntryKind,
    #[serde(default)]
    pub annotation: Names,
    #[serde(default)]
    pub base: Names,
    /// A call that registers its `handler`, or that is itself the entry.
    #[serde(default)]
    pub call: Names,
    #[serde(default)]
    pub handler: Selector,
    #[serde(default)]
    pub files: Globs,
    /// The exports of such a file that are used.
    #[serde(default)]
    pub exports: Vec<String>,
}

/// What a call does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum MarkKind {
    Read,
    Write,
    Transaction,
    Lock,
    /// It runs when a model is written.
    Callback,
    Enqueue,
    Emit,
    Listen,
    Request,
    Redirect,
    Flag,
    /// It declares a schema that data is checked against.
    Schema,
    /// It finds code by a name that is known only at run time.
    Reflection,
    /// It turns off a protection.
    Unguarded,
    /// It takes data for code, SQL or markup.
    Unsafe,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Mark {
    pub kind: MarkKind,
    /// Functions, methods or annotations.
    #[serde(default)]
    pub call: Names,
    /// The model, job, event, address or flag that the call is about.
    #[serde(default)]
    pub subject: Selector,
    #[serde(default)]
    pub option: crate::Options,
    /// Matches in code, outside comments, where no name tells it.
    pub pattern: Option<Pattern>,
}

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize, JsonSchema,
)]
#[serde(rename_all = "lowercase")]
pub enum StoreKind {
    Database,
    Cache,
    Files,
    Search,
    Queue,
    /// In the browser.
    Browser,
    Service,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Store {
    pub name: String,
    pub kind: StoreKind,
    /// Its clients, as manifests or imports name them.
    #[serde(default)]
    pub packages: Names,
    /// The starts of strings that choose it, in code or in config files.
    #[serde(default)]
    pub strings: Vec<String>,
    /// Calls that use it.
    #[serde(default)]
    pub call: Names,
    /// Container images.
    #[serde(default)]
    pub images: Vec<String>,
}

/// Files that build, test, ship or run the product.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Operation {
    pub kind: String,
    pub files: Globs,
}
