//! Endpoints that no router holds: commands, consumers of queues, and the events of sockets.

use serde::Deserialize;

use crate::{Entry, EntryKind, Globs, GuardKind, Names, Pack, Pattern, Protocol, Selector};

/// The endpoints of one library, which may stand below each other.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct EndpointSet {
    pub protocol: Protocol,
    /// What stands between the name of a parent and that of its child. It is a space by default.
    pub separator: Option<String>,
    /// Annotations that guard the class or the function on which they stand.
    pub guards: Names,
    /// Identifiers that show a policy which is not read, and which may cover any endpoint.
    pub policies: Names,
    /// Identifiers by which a guard drops a connection, for a reason that is not read.
    pub closes: Names,
    /// Of those that fit one piece of code, the first counts.
    pub rules: Vec<EndpointRule>,
}

/// One way to declare an endpoint or a group of them, or to change one that is declared.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct EndpointRule {
    pub call: Names,
    /// What a module of Elixir `use`s counts as one.
    pub annotation: Names,
    pub base: Names,
    /// The type of a literal, whose fields count as named arguments.
    pub record: Names,
    /// The rule is only for these files. Alone, they declare the class in `exports`.
    pub files: Globs,
    pub exports: Vec<String>,
    /// The rule is only for uses in which the text or the code of this argument fits.
    pub when: Option<(Selector, Pattern)>,
    /// The rule is only for an annotation of a function with this name.
    pub function: Option<String>,
    /// What it declares is also an `entry` of this kind.
    pub entry: Option<EntryKind>,
    /// It declares nothing, and gives what its other keys say to these declarations.
    pub changes: Selector,

    /// A list gives one endpoint for each name.
    pub name: Selector,
    /// A name that comes before its own.
    pub prefix: Selector,
    /// Whether the key of the first argument may be the name, as in `task seed: :environment`.
    pub keyed: bool,
    /// Fields, calls and options in the class that give the name.
    pub field: Vec<String>,
    /// Where the name comes from if nothing gives it.
    pub default: Option<DefaultName>,
    /// The letter case of that default.
    pub case: Option<Case>,
    /// The name if there is no default either.
    pub otherwise: Option<String>,
    /// Its first group is the part of a name that counts.
    pub part: Option<Pattern>,
    /// Names that are no endpoints.
    pub except: Option<Pattern>,

    pub handler: Selector,
    /// The methods, or their `@annotations`, of which the first that a class has is the handler.
    pub method: Vec<String>,
    /// Whether the function that makes the call takes the messages, unless a parent has a handler.
    pub polls: bool,
    /// Whether the program chooses the handler by comparing the name.
    pub dispatched: bool,
    /// Whether a library answers.
    pub library: bool,
    /// Each public method of the class whose name fits is an endpoint below it, named by the first
    /// group.
    pub members: Option<Pattern>,
    /// Whether each variant of the enum is an endpoint. The annotations in `field` describe one.
    pub variants: bool,

    /// What it stands below. Where that picks nothing, it is the block or the class around it.
    pub parent: Selector,
    /// Whether the rule counts only below a declaration of its set.
    pub nested: bool,
    pub children: Selector,
    /// Whether the call gives its receiver, and not what it declares.
    pub chains: bool,
    /// Whether it is no endpoint itself.
    pub group: bool,
    /// Whether, with no parent, it is the program, whose name is no part of its commands' names.
    pub program: bool,
    /// Whether the annotated declarations of its package go below it, if they have no parent.
    pub adopts: bool,

    pub guards: Selector,
    /// The kind of a guard that the declaration itself is.
    pub stated: Option<GuardKind>,
    /// Its handler decides who may connect, and so guards what is below it.
    pub admits: Option<Admission>,
    /// Whether that handler and its guards also cover the endpoints of its package that have its name as their
    /// `prefix`, or all of them if it has no name.
    pub shared: bool,
    /// It declares nothing new: the HTTP routes that have this class as their handler, or whose
    /// handler makes this call, are endpoints of the set.
    pub upgrades: Option<Upgrade>,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum DefaultName {
    /// The name of the function or the class.
    Own,
    /// The same, with the classes and modules around it.
    Qualified,
    /// The same, after the dotted path of its file.
    Dotted,
    /// The path of its file, with no extension.
    File,
    /// The type of the handler's first parameter, or that type's argument.
    Parameter,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Case {
    Kebab,
    Snake,
}

/// How a handler turns a connection away.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Admission {
    /// By one of the pack's `refusals`.
    Refusal,
    /// By returning false.
    Predicate,
    /// In a way that is not read.
    Unknown,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Upgrade {
    /// The route also takes the HTTP request that starts the connection.
    Beside,
    /// It was never a route of HTTP.
    Instead,
}

impl Pack {
    /// The same pack, with an entry for each rule of its `endpoints` that is one too.
    pub(crate) fn with_entries(mut self) -> Self {
        let rules = self.endpoints.iter().flat_map(|set| &set.rules);
        self.entry.extend(rules.filter_map(EndpointRule::as_entry));
        self
    }
}

impl EndpointRule {
    fn as_entry(&self) -> Option<Entry> {
        Some(Entry {
            kind: self.entry?,
            annotation: self.annotation.clone(),
            base: self.base.clone(),
            call: self.call.clone(),
            handler: self.handler.clone(),
            files: self.files.clone(),
            exports: self.exports.clone(),
        })
    }
}
