//! Which language a file is written in, by its name.

use crate::path;

/// A language that coderec can name. It parses only some of them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Language {
    pub name: &'static str,
    /// Programs make up modules. Markup and styles are only sized.
    pub is_program: bool,
}

impl Language {
    pub fn of(file: &str) -> Option<Self> {
        let program = |name| {
            Some(Self {
                name,
                is_program: true,
            })
        };
        let markup = |name| {
            Some(Self {
                name,
                is_program: false,
            })
        };
        match path::extension(file) {
            "ts" | "tsx" | "mts" | "cts" => program("TypeScript"),
            "js" | "jsx" | "mjs" | "cjs" => program("JavaScript"),
            "py" | "pyi" => program("Python"),
            "go" => program("Go"),
            "rs" => program("Rust"),
            "java" => program("Java"),
            "kt" => program("Kotlin"),
            "cs" => program("C#"),
            "rb" | "rake" | "jbuilder" | "ru" => program("Ruby"),
            "php" if path::stem(file).ends_with(".blade") => markup("Templates"),
            "php" => program("PHP"),
            "ex" | "exs" => program("Elixir"),
            "c" => program("C"),
            "h" => program("C or C++ headers"),
            "cc" | "cpp" | "cxx" | "hh" | "hpp" | "hxx" => program("C++"),
            "vue" => program("Vue"),
            "svelte" => program("Svelte"),
            "astro" => program("Astro"),
            "swift" => program("Swift"),
            "scala" => program("Scala"),
            "dart" => program("Dart"),
            "lua" => program("Lua"),
            "zig" => program("Zig"),
            "hs" => program("Haskell"),
            "ml" | "mli" => program("OCaml"),
            "erl" | "hrl" => program("Erlang"),
            "clj" | "cljs" | "cljc" => program("Clojure"),
            "fs" => program("F#"),
            "vb" => program("Visual Basic"),
            "groovy" => program("Groovy"),
            "jl" => program("Julia"),
            "r" | "R" => program("R"),
            "pl" | "pm" => program("Perl"),
            "m" | "mm" => program("Objective-C"),
            "sol" => program("Solidity"),
            "pyx" => program("Cython"),
            "sh" | "bash" | "zsh" => program("Shell"),
            "ps1" => program("PowerShell"),
            "html" | "htm" => markup("HTML"),
            "css" | "scss" | "sass" | "less" => markup("CSS"),
            "sql" => markup("SQL"),
            "graphql" | "gql" => markup("GraphQL"),
            "proto" => markup("Protocol Buffers"),
            "prisma" => markup("Prisma"),
            "tf" => markup("Terraform"),
            "erb" | "cshtml" | "razor" | "heex" | "eex" | "twig" | "jinja" | "jinja2"
            | "gohtml" | "j2" | "hbs" | "ejs" | "tmpl" => markup("Templates"),
            _ => None,
        }
    }

    /// Whether `file` counts as a source file.
    pub fn is_source(file: &str) -> bool {
        Self::of(file).is_some_and(|language| language.is_program)
    }
}
