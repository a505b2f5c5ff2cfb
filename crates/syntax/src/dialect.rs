//! Which front end reads a file, and which rules of naming it follows.

use coderec_source::path;

/// The grammar that a file is parsed with.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Dialect {
    JavaScript,
    TypeScript,
    Tsx,
    /// A `.d.ts` file.
    Declarations,
    Python,
    Go,
    Rust,
    Java,
    Kotlin,
    CSharp,
    Ruby,
    Php,
    Elixir,
    C,
    /// C++, and any header.
    Cpp,
    Vue,
    Svelte,
    Erb,
    Blade,
    Razor,
    /// Markup that may hold the tags of Django, Jinja or Go.
    Template,
}

/// Dialects that share their rules for scopes and imports.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Family {
    Script,
    Python,
    Go,
    Rust,
    Java,
    Kotlin,
    CSharp,
    Ruby,
    Php,
    Elixir,
    /// C and C++.
    C,
    /// Django, Jinja and Go templates, whose names belong to the program that renders them.
    Template,
}

impl Family {
    /// Whether names live in namespaces that span files, so that a file needs no import to name
    /// another's.
    pub fn is_nominal(self) -> bool {
        matches!(
            self,
            Self::Java
                | Self::Kotlin
                | Self::CSharp
                | Self::Ruby
                | Self::Php
                | Self::Elixir
                | Self::C
        )
    }

    /// Whether a bare name may be a member of the type around it.
    pub fn has_implicit_receiver(self) -> bool {
        self.is_nominal() && self != Self::Php
    }

    /// Whether the arguments choose among functions of one name.
    pub fn has_overloads(self) -> bool {
        matches!(
            self,
            Self::Java | Self::Kotlin | Self::CSharp | Self::C | Self::Rust | Self::Elixir
        )
    }

    /// Whether an assignment gives a variable a new type.
    pub fn is_dynamic(self) -> bool {
        matches!(self, Self::Script | Self::Python | Self::Ruby | Self::Php)
    }
}

impl Dialect {
    pub fn of(file: &str) -> Option<Self> {
        Some(match path::extension(file) {
            "js" | "jsx" | "mjs" | "cjs" => Self::JavaScript,
            "ts" | "mts" | "cts" if path::stem(file).ends_with(".d") => Self::Declarations,
            "ts" | "mts" | "cts" => Self::TypeScript,
            "tsx" => Self::Tsx,
            "py" | "pyi" => Self::Python,
            "go" => Self::Go,
            "rs" => Self::Rust,
            "java" => Self::Java,
            "kt" => Self::Kotlin,
            "cs" => Self::CSharp,
            "rb" | "rake" | "jbuilder" | "ru" => Self::Ruby,
            "php" if path::stem(file).ends_with(".blade") => Self::Blade,
            "php" => Self::Php,
            "ex" | "exs" => Self::Elixir,
            "c" => Self::C,
            "h" | "cc" | "cpp" | "cxx" | "hh" | "hpp" | "hxx" => Self::Cpp,
            "vue" => Self::Vue,
            "svelte" => Self::Svelte,
            "erb" => Self::Erb,
            "cshtml" | "razor" => Self::Razor,
            "html" | "htm" | "jinja" | "jinja2" | "j2" | "tmpl" | "gohtml" => Self::Template,
            _ => return None,
        })
    }

    pub fn family(self) -> Family {
        match self {
            Self::JavaScript
            | Self::TypeScript
            | Self::Tsx
            | Self::Declarations
            | Self::Vue
            | Self::Svelte => Family::Script,
            Self::Python => Family::Python,
            Self::Go => Family::Go,
            Self::Rust => Family::Rust,
            Self::Java => Family::Java,
            Self::Kotlin => Family::Kotlin,
            Self::CSharp | Self::Razor => Family::CSharp,
            Self::Ruby | Self::Erb => Family::Ruby,
            Self::Php | Self::Blade => Family::Php,
            Self::Elixir => Family::Elixir,
            Self::C | Self::Cpp => Family::C,
            Self::Template => Family::Template,
        }
    }
}
