//! Everything that is not a programming language: what kind a file is, and a reader for each kind.
//!
//! A reader is a pure function of a text. It does no I/O, and gives each thing that it finds with
//! its line. What it gives may hold secrets, so callers either pass it redacted text or redact what
//! they show.

pub mod data;
pub mod dockerfile;
pub mod dotenv;
mod format;
pub mod graphql;
pub mod ini;
pub mod justfile;
pub mod makefile;
pub mod markdown;
pub mod outline;
pub mod prisma;
pub mod protobuf;
pub mod requirements;
pub mod shell;
pub mod sql;

pub use format::Format;

/// Why a file, or a part of one, could not be parsed.
#[derive(Debug, PartialEq, Eq)]
pub struct Malformed {
    pub line: Option<u32>,
    pub cause: String,
}

impl Malformed {
    pub fn at(line: u32, cause: impl Into<String>) -> Self {
        Self {
            line: Some(line),
            cause: cause.into(),
        }
    }
}

/// What a reader made of a text in which a fault costs only the part that has it.
#[derive(Debug, Default)]
#[must_use]
pub struct Parsed<T> {
    pub value: T,
    /// The parts that were left out, in the order of the text.
    pub faults: Vec<Malformed>,
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Every reader is given every other format too, cut off at each character.
    #[test]
    fn a_text_that_breaks_off_anywhere_gives_places_inside_it() {
        let whole = "\u{feff}FROM é AS b\nENV É=\"é \\\n ü\" B=\nRUN a <<É\né\nÉ\nCOPY [\"é\",\n\
            model É {\n é É @map(\"é\\\"\") // é\n}\n[é]\nA='é\n a==1 \\\n # via é\n\
            DO $é$ create table é.\"é\" (é é[], primary key (é)); $é$;\n\
            # é {#é}\n<a id=é href=\"é\"><!--é-->\n\n|é|\n|-|\n|`é`|é|\n- $(é `é` ${é:-é} <é> $'é')\n\
            COPY é FROM stdin;\né\n\\.\n/*! create index on é (é(1)) */ alter table é add 'é";
        for (end, _) in whole.char_indices() {
            let text = &whole[..end];
            let line_count = text.lines().count() as u32;
            let statements = sql::parse(text);
            assert!(
                statements
                    .value
                    .iter()
                    .all(|statement| text.get(statement.place.bytes.clone()).is_some())
            );
            assert!(
                prisma::parse(text)
                    .iter()
                    .all(|block| text[block.bytes.clone()].ends_with('}'))
            );
            assert!(
                dotenv::parse(text)
                    .iter()
                    .all(|entry| &text[entry.name_bytes.clone()] == entry.name)
            );
            assert!(
                ini::parse(text, ini::Continuation::Backslash)
                    .iter()
                    .all(|entry| entry.line <= line_count)
            );
            let document = markdown::parse(text);
            for inlines in [document.links, document.ids, document.comments] {
                assert!(
                    inlines
                        .iter()
                        .all(|inline| text.get(inline.bytes.clone()).is_some())
                );
            }
            assert!(
                justfile::parse(text)
                    .recipes
                    .iter()
                    .all(|recipe| recipe.name.line <= line_count)
            );
            let script = shell::parse(text, 1);
            for commands in [
                script.value.commands,
                shell::parse_example(text, 1).commands,
            ] {
                assert!(
                    commands
                        .iter()
                        .all(|command| text.get(command.bytes.clone()).is_some())
                );
            }
            let faults = [
                script.faults,
                makefile::parse(text).faults,
                statements.faults,
                dockerfile::parse(text).faults,
                requirements::parse(text).faults,
            ];
            assert!(
                faults
                    .iter()
                    .flatten()
                    .all(|fault| fault.line <= Some(line_count)),
                "{text}"
            );
        }
    }
}
