//! Texts of which a part may be unknown.

use std::rc::Rc;

use super::{Input, InputStep};

/// What is unknown in a text stands between these, as it is written in the source.
pub const HOLE: [char; 2] = ['‹', '›'];

/// A longer text is no path or name, and doubling one in a loop must not exhaust memory.
const MAX_TEXT: usize = 4096;
/// A hole shows no more bytes of its expression.
const MAX_HOLE: usize = 40;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct PartialText {
    pub text: Rc<str>,
    /// The setting whose default it is, or is made from.
    pub setting: Option<Rc<str>>,
    /// The holes that stand for inputs of a function, each as it is written in `text`.
    pub inputs: Vec<(Rc<str>, Rc<Input>)>,
}

impl PartialText {
    pub fn new(text: &str) -> Self {
        Self {
            text: text.into(),
            setting: None,
            inputs: Vec::new(),
        }
    }

    /// A text that is one hole, for the expression `written`.
    pub fn hole(written: &str) -> Self {
        let written = &written[..written.floor_char_boundary(MAX_HOLE)];
        let is_plain = |c: &char| c.is_alphanumeric() || "_.$()".contains(*c);
        let plain: String = written.chars().filter(is_plain).collect();
        Self::new(&format!("{}{plain}{}", HOLE[0], HOLE[1]))
    }

    pub fn is_known(&self) -> bool {
        !self.text.contains(HOLE[0])
    }

    /// Whether it is a setting with no default.
    pub fn is_unset(&self) -> bool {
        self.setting
            .as_ref()
            .is_some_and(|name| self.text == Self::hole(name).text)
    }

    /// Another text that comes from the same setting and inputs.
    pub fn derive(&self, text: &str) -> Self {
        Self {
            text: text.into(),
            ..self.clone()
        }
    }

    /// The same text, as the default of the setting `name`.
    pub fn of_setting(self, name: impl Into<Rc<str>>) -> Self {
        Self {
            setting: Some(name.into()),
            ..self
        }
    }

    pub fn join(&self, next: &Self) -> Self {
        if self.text.len() + next.text.len() > MAX_TEXT {
            return Self::hole("...");
        }
        // Two holes that look the same may stand for different things, and then neither is known.
        let mut inputs = Vec::new();
        for (own, other) in [(self, next), (next, self)] {
            for entry in &own.inputs {
                let is_ambiguous = other.text.contains(&*entry.0) && !other.inputs.contains(entry);
                if !is_ambiguous && !inputs.contains(entry) {
                    inputs.push(entry.clone());
                }
            }
        }
        Self {
            text: [&*self.text, &next.text].concat().into(),
            setting: self.setting.clone().or(next.setting.clone()),
            inputs,
        }
    }

    /// The text in capitals. Holes stay as they are written, and their inputs take the step.
    pub fn to_uppercase(&self) -> Self {
        let mut text = String::new();
        for part in self.text.split_inclusive(HOLE) {
            if part.ends_with(HOLE[1]) {
                text.push_str(part);
            } else {
                text.push_str(&part.to_uppercase());
            }
        }
        let mut upper = self.derive(&text);
        for (_, input) in &mut upper.inputs {
            *input = input.then(InputStep::Uppercase);
        }
        upper
    }
}
