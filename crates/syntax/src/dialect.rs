//! The keys of the [table of languages](crate::LANGUAGES).

use coderec_source::path;

use crate::languages::{FileType, LANGUAGES, LanguageSpec};

/// The grammar that a file is parsed with. Each has one entry among the `files` of its language.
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

/// Dialects that share their rules for scopes and imports. Each is one row of the table, in this
/// order.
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
    /// The language's row in the table.
    pub fn spec(self) -> &'static LanguageSpec {
        &LANGUAGES[self as usize]
    }

    /// See [`LanguageSpec::is_nominal`].
    pub fn is_nominal(self) -> bool {
        self.spec().is_nominal
    }

    /// See [`LanguageSpec::has_implicit_receiver`].
    pub fn has_implicit_receiver(self) -> bool {
        self.spec().has_implicit_receiver
    }

    /// See [`LanguageSpec::has_overloads`].
    pub fn has_overloads(self) -> bool {
        self.spec().has_overloads
    }

    /// See [`LanguageSpec::is_dynamic`].
    pub fn is_dynamic(self) -> bool {
        self.spec().is_dynamic
    }

    /// Whether code in one language can name what the other declares, as Kotlin and Java can.
    pub fn shares_names_with(self, other: Self) -> bool {
        self.spec().pack_name == other.spec().pack_name
    }
}

impl Dialect {
    /// The dialect whose extension `file` has. The longest wins, so `a.d.ts` holds declarations.
    pub fn of(file: &str) -> Option<Self> {
        let last = path::extension(file);
        if last.is_empty() {
            return None;
        }
        let name = path::name(file);
        let mut longest: Option<(usize, Self)> = None;
        for file_type in LANGUAGES.iter().flat_map(|language| language.files) {
            for extension in file_type.extensions {
                let fits = name.ends_with(extension);
                if fits && longest.is_none_or(|(length, _)| extension.len() > length) {
                    longest = Some((extension.len(), file_type.dialect));
                }
            }
        }
        longest.map(|(_, dialect)| dialect)
    }

    pub fn family(self) -> Family {
        ROWS[self as usize].0
    }

    /// The dialect's entry in the table.
    pub fn file_type(self) -> &'static FileType {
        let (family, position) = ROWS[self as usize];
        &family.spec().files[position]
    }
}

const DIALECT_COUNT: usize = {
    let mut count = 0;
    let mut row = 0;
    while row < LANGUAGES.len() {
        count += LANGUAGES[row].files.len();
        row += 1;
    }
    count
};

/// For each dialect, its language and its position among that language's files. Every file is
/// asked for its family very often, so the table is inverted at compile time.
const ROWS: [(Family, usize); DIALECT_COUNT] = {
    let mut rows = [(Family::Script, 0); DIALECT_COUNT];
    let mut row = 0;
    while row < LANGUAGES.len() {
        let language = &LANGUAGES[row];
        assert!(
            language.family as usize == row,
            "the rows must be in the order of `Family`"
        );
        let mut position = 0;
        while position < language.files.len() {
            rows[language.files[position].dialect as usize] = (language.family, position);
            position += 1;
        }
        row += 1;
    }
    rows
};

#[cfg(test)]
mod tests {
    use coderec_source::Language;

    use super::*;

    #[test]
    fn every_extension_leads_back_to_its_own_entry() {
        for language in LANGUAGES {
            for file_type in language.files {
                assert_eq!(file_type.dialect.family(), language.family);
                assert_eq!(file_type.dialect.file_type().dialect, file_type.dialect);
                for extension in file_type.extensions {
                    let file = format!("src/a{extension}");
                    assert_eq!(Dialect::of(&file), Some(file_type.dialect), "{file}");
                    // A file is read only if `coderec_source` has a name for its language.
                    assert!(Language::of(&file).is_some(), "{file}");
                }
            }
        }
    }

    #[test]
    fn an_extension_is_a_whole_part_of_the_name() {
        assert_eq!(Dialect::of("load.ts"), Some(Dialect::TypeScript));
        assert_eq!(Dialect::of("blade.php"), Some(Dialect::Php));
        assert_eq!(Dialect::of("notes.docs"), None);
        assert_eq!(Dialect::of("lib.rs/README"), None);
    }
}
