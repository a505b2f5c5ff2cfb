//! What the `commands` gate knows: how tools name what they run, and how libraries declare flags.

use serde::Deserialize;

use crate::{Names, Selector};

/// A program that runs something of the repository, such as `npm`, `make` or `python`.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Tool {
    pub program: Names,
    /// The ways to call it. The first that fits a command line counts.
    pub forms: Vec<Form>,
    /// Where its tasks are defined.
    pub tasks: Option<TaskFile>,
    /// Whether the name of a task may also be that of a dependency's program.
    #[serde(default)]
    pub runs_dependencies: bool,
    /// The extensions of the scripts that it runs.
    #[serde(default)]
    pub extensions: Vec<String>,
    /// The options that take the next word as their value.
    #[serde(default)]
    pub value_options: Vec<String>,
    /// The options with which what it runs need not be in the repository.
    #[serde(default)]
    pub unchecked_options: Vec<String>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Form {
    /// The subcommands or options that choose this form. With none, it is the tool's plain form.
    #[serde(default)]
    pub after: Vec<String>,
    pub runs: Runs,
}

/// What the words after a form's subcommand are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Runs {
    /// Another command line, as after `sudo`.
    Command,
    /// The path of a file with one of the tool's extensions.
    Script,
    /// A dotted module, as after `python -m`.
    Module,
    /// The relative path of a folder that is a program, as after `go run`.
    Folder,
    /// Options, of which one may name a program of the repository, and then `--` and its arguments.
    Binary,
    Task,
    /// Any number of tasks.
    Tasks,
    /// A task, or else a subcommand of the tool's own.
    TaskOrSubcommand,
    /// Anything: the subcommand is itself the name of a task, as in `npm test`.
    SubcommandAsTask,
    /// Anything: it makes a new project, to which the other commands may then belong.
    NewProject,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
pub enum TaskFile {
    #[serde(rename = "package.json")]
    PackageJson,
    #[serde(rename = "composer.json")]
    ComposerJson,
    Makefile,
    #[serde(rename = "justfile")]
    Justfile,
}

/// A library that parses a command line. It applies to each program that imports it.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct FlagParser {
    pub library: Names,
    /// The calls that declare flags. With none, the library's flags cannot be listed.
    #[serde(default)]
    pub declare: Vec<FlagDeclaration>,
    /// Attributes in which `name = value` stands for the call `name(value)`, and a bare `name` for
    /// a call with the name of the field.
    #[serde(default)]
    pub attributes: Names,
    /// The key of an attribute that sets another letter case than kebab-case for flags.
    pub case_key: Option<String>,
    /// Macros whose source spells flags with their dashes.
    #[serde(default)]
    pub macros: Names,
    /// Identifiers that make it take flags which are not declared.
    #[serde(default)]
    pub open: Vec<String>,
    /// Identifiers that make it take `--no-color` for `--color`.
    #[serde(default)]
    pub negations: Vec<String>,
    /// Identifiers that make it take the start of a flag for the flag.
    #[serde(default)]
    pub prefixes: Vec<String>,
    /// The named argument that turns that off if it is false.
    pub prefixes_key: Option<String>,
    /// Identifiers by which a file reads the arguments itself. Each flag in its strings counts.
    #[serde(default)]
    pub raw_arguments: Vec<String>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct FlagDeclaration {
    /// The last names of functions, methods or classes.
    pub call: Names,
    /// The arguments that name the flag.
    pub names: Selector,
    #[serde(default)]
    pub dashes: Dashes,
}

/// How the name in a declaration becomes a flag.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Dashes {
    /// The text has them, as `-p, --port <number>` does.
    #[default]
    Written,
    /// One dash, before the first letter of the name.
    One,
    Two,
    /// The flag is taken with one dash or with two.
    Either,
}

/// What tools expect of a repository's files, as far as the gates on documents need to know.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct DocumentConventions {
    /// The files that make their folder the source of a generated site.
    pub sites: Names,
    /// The names of the files that an agent always loads.
    pub agent_files: Vec<String>,
    /// The names of folders that hold the inputs of tests.
    pub fixtures: Vec<String>,
    /// The names of folders that a build or an install fills.
    pub outputs: Vec<String>,
}
