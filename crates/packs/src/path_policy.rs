//! Rules that stand apart from the routes, and give them guards by their paths.

use std::collections::BTreeMap;

use serde::Deserialize;

use crate::{Globs, GuardKind, Names, Pattern, Protocol, Selector};

/// Which of the rules that fit a request count.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Choice {
    #[default]
    First,
    /// The first that lists the request's method, or else the first. It is for rules in settings.
    Method,
    /// The one with the longest path, and then one that lists methods.
    Longest,
    /// All of them, as with middleware.
    Every,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum PathSyntax {
    /// `*` stays within a segment, and `**` does not.
    #[default]
    Ant,
    /// `*` at the end takes all that follows, and `*.do` is an extension.
    Servlet,
    /// A regular expression that is searched for in the path.
    Regex,
}

/// The routes that something may be for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Covers {
    /// Those of any pack for the same language.
    #[default]
    All,
    /// Those of its own pack.
    Own,
    /// Those of its own pack that the annotations of a class declare.
    Controllers,
    /// Those of its own pack that files declare. A pattern is for the file's path in its package.
    Pages,
}

/// An ordered list of path matchers, each with what a request needs.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct PathPolicy {
    pub choice: Choice,
    pub syntax: PathSyntax,
    pub covers: Covers,
    /// Settings that hold a prefix which its patterns leave out.
    pub context: Names,
    /// The path at which all endpoints of another protocol are served.
    pub served_at: BTreeMap<Protocol, String>,

    /// What a term of an access expression looks like if it lets anyone in, if it asks for a login,
    /// and if it asks for more. Any other term is unknown.
    pub open: Option<Pattern>,
    pub authenticated: Option<Pattern>,
    pub permission: Option<Pattern>,

    pub settings: Option<PolicySettings>,
    /// A setting that turns it off if it is `false`. All that it would decide is then unknown.
    pub switch: Option<String>,
    pub default: Option<PolicyDefault>,

    /// Its `calls` count only in functions that have one of these words, and in what they call.
    /// Each such function is a list of its own, and only the first whose scope fits decides.
    pub within: Names,
    /// What the header of such a function has if it is a list even with no rules.
    pub declares: Option<Pattern>,
    /// Annotations whose argument gives the place of such a list among the others.
    pub order: Names,
    /// Annotations under which a function or a class may not be in use, unless their code fits the
    /// pattern.
    pub conditions: Option<(Names, Pattern)>,
    /// Calls that run their function for only some requests.
    pub branches: Names,
    pub calls: Vec<PolicyCall>,
    /// Annotations that fill a field from a `${setting}`, or the fields of a class from the settings
    /// below a prefix.
    pub injected: Names,
    /// Calls that make a matcher of their arguments.
    pub matchers: Names,
    /// Values that match every request, and those that match none of the repository's routes.
    pub everything: Names,
    pub nothing: Names,

    pub elements: Vec<XmlElement>,
    pub classes: Vec<PolicyClass>,
    pub annotations: Vec<PolicyAnnotation>,
    /// Whether its rules are only for the routes that have none of `annotations`.
    pub yields: bool,
}

/// Rules in a file of settings. Each key below `list` is one, and has the other keys.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct PolicySettings {
    /// Without it, they are in the pack's `settings_files`.
    pub files: Globs,
    pub list: String,
    pub paths: Names,
    pub methods: Names,
    pub access: Names,
    /// Keys that limit a rule to some requests in another way, such as by their host.
    pub limits: Names,
    /// The setting that lists the roles for a name in `access`, which `*` stands for.
    pub roles: Option<String>,
    /// The setting whose value comes before each path that does not start with a slash.
    pub relative_to: Option<String>,
}

/// An element of an XML file. Of the entries that fit an element, the first counts.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct XmlElement {
    pub files: Globs,
    /// A text that such a file must have.
    pub namespace: String,
    pub name: Names,
    /// The elements that are each a list of rules, for the `paths` among their own attributes.
    pub list: Names,
    /// The other elements that have the same text under this key count as a part of it.
    pub joined_by: Option<String>,
    /// It only counts if its texts fit, each on a line of its own.
    pub when: Option<Pattern>,

    /// These name attributes and elements inside it.
    pub paths: Names,
    pub except: Names,
    pub methods: Names,
    pub limits: Names,
    pub access: Names,
    /// What holds the full name of the class that it runs.
    pub runs: Names,
    pub kind: Option<GuardKind>,
}

/// What closes the routes that no list of rules is for.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct PolicyDefault {
    /// It is in force if the program has a dependency whose name fits.
    pub dependency: Option<Pattern>,
    /// It is in force if one of these settings is there, and is not `false`.
    pub setting: Names,
    /// If the program's code or settings have one of these words, it is not known to be in force.
    pub unless: Names,
    /// The kind of its guard, if that is not a login.
    pub kind: Option<GuardKind>,
}

/// Where a rule stands in its list.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Place {
    #[default]
    Written,
    First,
    Last,
    /// Before all lists, in one of its own.
    Ahead,
}

/// What a call does to a policy. Of the entries that fit a call, the first counts.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct PolicyCall {
    /// The last names of methods and constructors.
    pub call: Names,
    /// Fields. An assignment to one is a call with the value for its argument.
    pub field: Names,
    /// It only counts after one of these calls, or in a function that is given to one.
    pub after: Names,
    /// It only counts if the code of this argument fits.
    pub when: Option<(Selector, Pattern)>,

    /// Its patterns, methods and matchers.
    pub paths: Selector,
    /// Its one pattern, in which `{0}` is the first argument.
    pub pattern: Option<String>,
    /// It takes the place of the policy's.
    pub syntax: Option<PathSyntax>,
    pub except: Selector,
    /// Whether its paths limit the whole list.
    pub scope: bool,
    /// Whether its paths are those of the rule that another call makes.
    pub amends: bool,
    /// Whether it is an access expression itself, for the paths of the call that it is made on.
    pub decides: bool,
    /// The access expression. Without `decides`, the call is a whole rule.
    pub access: Selector,
    /// The call is a whole rule, of this kind.
    pub kind: Option<GuardKind>,
    pub requires: Selector,
    /// The call is a whole rule, which runs this class, object or function.
    pub runs: Selector,
    pub place: Place,
}

/// Classes that run before handlers because they exist.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct PolicyClass {
    pub base: Names,
    /// What registers the class. One that has a `base` and none of these may or may not run.
    pub annotation: Names,
    /// The patterns among the arguments of that annotation.
    pub paths: Selector,
    pub syntax: Option<PathSyntax>,
    /// The methods with one of these annotations are the guards, and not the class.
    pub methods: Names,
    /// If the class has one of these methods, it may skip any request.
    pub skips: Names,
    /// If an annotation of the class has one of these, the class is only for the handlers that have
    /// that annotation too.
    pub binding: Names,
    /// Whether it is only for the handlers that have an annotation of the repository which it names,
    /// or a parameter of such a type.
    pub by_mention: bool,
}

/// Annotations of handlers that are access expressions, or hold one.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct PolicyAnnotation {
    pub name: Names,
    /// Without it, or where it picks nothing, the last name of the annotation is the expression.
    pub access: Selector,
    /// Whether each text is the name of a role.
    pub roles: bool,
    /// Whether it also guards a method that a handler calls.
    pub on_callees: bool,
    /// It is only known to count if some code of the program fits this.
    pub enabled_by: Option<Pattern>,
    /// If it is given, `enabled_by` is only needed with a dependency whose name starts with one of
    /// these.
    pub off_with: Vec<String>,
    /// Whether a parameter that takes an optional caller makes it optional too.
    pub follows_parameter: bool,
}
