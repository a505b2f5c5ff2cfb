//! Strings that are put together from text and values.

use coderec_source::pattern::Regex;

use super::prelude::*;

/// Stands for a value in the text of an [`Interpolation`].
pub(super) const HOLE: &str = "\0";

/// The last word of what projects call their logger.
const LOGGER_WORDS: &[&str] = &["log", "logger", "logging"];

/// Matches each verb of a `printf` format, and `%%`. A match that does not end in a letter picks
/// its value by position or name.
pub(super) fn printf_verbs() -> &'static Regex {
    pattern!(r"%[-+ #0,]*[0-9]*(?:\.[0-9]*)?(?s:.)?")
}

/// Whether `call` writes to a log.
pub(super) fn is_logging(code: &Code, call: Node) -> bool {
    code.is_spelled_as(KnownKind::Log, call)
        && call
            .receiver()
            .and_then(Syntax::last_name)
            .is_some_and(|logger| ends_with_word(logger, LOGGER_WORDS))
}

/// A string that is built by a template, by `+` or from a format.
#[derive(Default)]
pub(super) struct Interpolation<'g> {
    /// The literal text, with a [`HOLE`] for each value.
    pub text: String,
    pub values: Vec<Node<'g>>,
}

impl<'g> Interpolation<'g> {
    /// Any other expression is one value with no text around it.
    pub fn of(code: &Code<'g>, string: Node<'g>) -> Self {
        match (string.kind(), string.tag()) {
            (Kind::Str | Kind::Text, _) => Self {
                text: string
                    .string()
                    .unwrap_or_else(|| string.identifier().into())
                    .into_owned(),
                values: Vec::new(),
            },
            (Kind::Template, _) | (Kind::Binary, Tag::Add) => {
                let mut whole = Self::default();
                for child in string.children() {
                    let part = Self::of(code, child);
                    whole.text += &part.text;
                    whole.values.extend(part.values);
                }
                whole
            }
            (Kind::Binary, Tag::Remainder)
                if let [format, values] = string.children().collect::<Vec<_>>()[..] =>
            {
                let values = if values.tag() == Tag::Tuple {
                    values.children().collect()
                } else {
                    vec![values]
                };
                Self::printf(code, format, values)
            }
            (Kind::Call, _)
                if code.is_spelled_as(KnownKind::Sprintf, string)
                    && let Some(format) = string.arg(0) =>
            {
                Self::printf(code, format, string.args().split_off(1))
            }
            (Kind::Call, _)
                if string.called() == Some("format")
                    && let Some(format) = string.receiver()
                    && format.is(Kind::Str) =>
            {
                Self {
                    text: Self::of(code, format).text.replace("{}", HOLE),
                    values: string.args(),
                }
            }
            _ => Self {
                text: HOLE.to_owned(),
                values: vec![string],
            },
        }
    }

    fn printf(code: &Code<'g>, format: Node<'g>, values: Vec<Node<'g>>) -> Self {
        let format = Self::of(code, format).text;
        let text = printf_verbs().replace_all(&format, |verb: &regex::Captures| {
            let takes_value = verb[0].ends_with(|c: char| c.is_ascii_alphabetic());
            if takes_value {
                HOLE.to_owned()
            } else {
                verb[0].to_owned()
            }
        });
        Self {
            text: text.into_owned(),
            values,
        }
    }
}
