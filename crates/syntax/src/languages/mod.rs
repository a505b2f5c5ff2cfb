//! What is special about each language. Code that needs to tell languages apart asks for a
//! property here, and not for a language by name.

mod table;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use self::table::LANGUAGES;
use crate::lower::FrontEnd;
use crate::{Dialect, Family, Modifiers};

/// One row of [`LANGUAGES`].
pub struct LanguageSpec {
    pub family: Family,
    pub files: &'static [FileType],
    /// What a pack writes as its `language`. Languages that can name each other's declarations
    /// share one. A template has none, since it has no names of its own.
    pub pack_name: Option<&'static str>,
    /// Where its packages come from.
    pub ecosystem: Option<Ecosystem>,

    /// Whether names live in namespaces that span files, so that a file needs no import to name
    /// another's.
    pub is_nominal: bool,
    /// Whether a bare name may be a member of the type around it.
    pub has_implicit_receiver: bool,
    /// Whether the arguments choose among functions of one name.
    pub has_overloads: bool,
    /// Whether it is run from source: loading a file runs its statements, and an assignment gives
    /// a variable a new type.
    pub is_dynamic: bool,
    /// Whether a module is a value, whose functions are called on it as methods are.
    pub has_module_methods: bool,
    /// Whether `:name` is a literal, with which methods and types are named.
    pub has_symbol_literals: bool,
    /// Whether any file may add methods to a class that another declares.
    pub has_open_classes: bool,
    /// Whether its syntax can select a member by a computed name, as `object[name]` does.
    pub has_computed_members: bool,
    /// Whether a running program can list the methods of a type, and call them by name.
    pub has_reflection: bool,
    /// Whether a type satisfies an interface by its methods alone, so that a library may find and
    /// call them through an interface that the type never names.
    pub has_implicit_interfaces: bool,
    /// Whether a function sees the variables at the top level of its file.
    pub captures_file_variables: bool,
    /// Whether each use of a top-level name goes through an import or the file's own package,
    /// which the resolver follows. No macro, string or global namespace can hide one.
    pub resolves_exactly: bool,
    /// Whether a module is named by its path with dots for slashes, in strings as in imports.
    pub has_dotted_modules: bool,
    /// Whether folders spell the packages that the code declares, so that no tool chose their
    /// names.
    pub folders_spell_packages: bool,

    pub unit: CompilationUnit,
    /// The stem of the file that stands for its folder in an import.
    pub folder_module: Option<&'static str>,
    /// The file that is run in each folder above a module, before the module itself.
    pub package_initializer: Option<&'static str>,
    pub visibility: Visibility,
    /// The keywords that may stand before the name of a declaration, and what each means.
    pub modifiers: &'static [(&'static str, Modifiers)],

    /// The name of the method that sets up an instance, if it is not named after its class.
    pub constructor: Option<&'static str>,
    /// The method that runs when an instance is called.
    pub call_operator: Option<&'static str>,
    /// The methods that the language's own syntax or runtime calls, so that no code needs to name
    /// them. A `*` stands for any text. Those that a library calls are in the packs.
    pub implicit_methods: &'static [&'static str],
    pub accessors: Accessors,
}

impl LanguageSpec {
    /// Whether a file is a module that an import runs, and whose names only an import can reach.
    pub fn imports_run_modules(&self) -> bool {
        self.is_dynamic && !self.is_nominal
    }

    /// Whether a class is loaded from its file when a running program first names it.
    pub fn autoloads(&self) -> bool {
        self.is_dynamic && self.is_nominal
    }

    /// Whether other files can use only what a file lists as its exports.
    pub fn lists_exports(&self) -> bool {
        self.visibility == Visibility::Exports
    }

    /// Whether it is markup that has no names of its own.
    pub fn is_markup(&self) -> bool {
        self.pack_name.is_none()
    }

    /// Whether the language may call a method of this name, though no code names it.
    pub fn calls_implicitly(&self, method: &str) -> bool {
        let fits = |pattern: &&str| match pattern.split_once('*') {
            Some((prefix, suffix)) => method
                .strip_prefix(prefix)
                .is_some_and(|rest| rest.ends_with(suffix)),
            None => *pattern == method,
        };
        self.implicit_methods.iter().any(fits) || self.accessors.is_accessor_name(method)
    }
}

/// The files of one dialect, and the front end that lowers them.
pub struct FileType {
    pub dialect: Dialect,
    /// Each with its leading dot.
    pub extensions: &'static [&'static str],
    /// Whether the code stands in markup, as that of a template or a component does.
    pub is_embedded: bool,
    pub(crate) front_end: FrontEnd,
}

/// What is built or loaded as a whole.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CompilationUnit {
    /// Each file is loaded when something asks for it.
    File,
    /// The files of a folder are one package.
    Folder,
    /// A root file declares its modules, and they declare theirs.
    ModuleTree,
    /// The build compiles every file of a project, and a namespace is open to all of them.
    Project,
    /// Each file is compiled with the headers that it includes, and a linker joins what the build
    /// lists.
    Linked,
}

/// What decides whether other files can use a declaration.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Visibility {
    /// A file lists its exports, and keeps all else.
    Exports,
    /// A leading underscore asks others to keep away, but nothing stops them.
    Convention,
    /// A name that starts with a capital is public.
    Capital,
    /// It is private unless a modifier opens it.
    PrivateByDefault,
    /// It is open unless a modifier closes it.
    PublicByDefault,
}

/// How a method comes to be used as a property.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Accessors {
    /// The language has no properties.
    None,
    /// The declaration says so, and has [`Tag::Accessor`](crate::Tag::Accessor).
    Declared,
    /// By a convention that libraries follow, `getName`, `isName` and `setName` stand for `name`.
    Prefixed,
    /// Any method is read without parentheses, and an assignment to `name` calls `name=`.
    AssignmentSuffix,
}

impl Accessors {
    /// Whether a method's name alone makes it the accessor of a property.
    pub fn is_accessor_name(self, method: &str) -> bool {
        match self {
            Self::None | Self::Declared => false,
            Self::Prefixed => ["get", "set", "is"]
                .iter()
                .filter_map(|prefix| method.strip_prefix(prefix))
                .any(|property| property.starts_with(char::is_uppercase)),
            Self::AssignmentSuffix => method.ends_with('='),
        }
    }
}

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "lowercase")]
pub enum Ecosystem {
    Npm,
    Python,
    Go,
    Cargo,
    /// Maven and Gradle. A name is `group:artifact`.
    Maven,
    Nuget,
    Gem,
    Composer,
    Hex,
}

impl Ecosystem {
    /// The form in which two spellings of one package's name are equal.
    pub fn key(self, name: &str) -> String {
        match self {
            Self::Python | Self::Cargo => name.to_ascii_lowercase().replace(['_', '.'], "-"),
            Self::Nuget | Self::Composer => name.to_ascii_lowercase(),
            Self::Npm | Self::Go | Self::Maven | Self::Gem | Self::Hex => name.to_owned(),
        }
    }
}
