//! A value in terms of the inputs of a function.

use std::rc::Rc;

use coderec_semantic::value::{
    Cursor, FunctionId, HOLE, Input, Invocation, Item, PartialText, Val,
};

use crate::wiring::scan::Scanner;

/// A call completes a template in no more ways, though it passes several long lists.
const MAX_COMPLETIONS: usize = 500;

#[derive(Clone, PartialEq)]
pub(super) enum Template {
    /// An input, or what is reached from one, as `model.objects.all()` is.
    Input(Input),
    /// A text, with the holes in it that are inputs.
    Text(String, Vec<(String, Input)>),
}

impl Template {
    /// `None` if the text depends on no input.
    pub fn of_text(text: &PartialText) -> Option<Self> {
        let hole = |(hole, input): &(Rc<str>, Rc<Input>)| (hole.to_string(), Input::clone(input));
        let holes = text
            .inputs
            .iter()
            .filter(|(hole, _)| text.text.contains(&**hole));
        let holes: Vec<_> = holes.map(hole).collect();
        (!holes.is_empty()).then(|| Self::Text(text.text.to_string(), holes))
    }

    pub fn inputs(&self) -> Vec<&Input> {
        match self {
            Self::Input(input) => vec![input],
            Self::Text(_, holes) => holes.iter().map(|(_, input)| input).collect(),
        }
    }

    pub fn depends_on(&self, function: FunctionId) -> bool {
        self.inputs().iter().any(|input| input.function == function)
    }
}

impl<'g> Scanner<'_, 'g> {
    /// `None` if the value depends on no input.
    pub(super) fn template(&self, val: &Val<'g>) -> Option<Template> {
        match val {
            Val::Text(text) => Template::of_text(text),
            _ => {
                let input = val.chain().find_map(|link| self.input_of(link))?;
                Some(Template::Input(Input::clone(input)))
            }
        }
    }

    /// The values that `template` has where `call` calls `function`. They depend on the inputs of
    /// the caller if the arguments do.
    pub(super) fn complete(
        &mut self,
        template: &Template,
        function: FunctionId,
        call: &Invocation<'g>,
        at: Cursor<'g>,
    ) -> Vec<Item<'g>> {
        let (text, holes) = match template {
            Template::Input(input) => return self.actual(input, call, at),
            Template::Text(text, holes) => (text, holes),
        };
        let mut texts = vec![PartialText::default()];
        for part in split_at_holes(text) {
            let mut unfilled = PartialText::new(part);
            let mut fillings = Vec::new();
            match holes.iter().find(|(hole, _)| hole == part) {
                Some((_, input)) if input.function == function => {
                    fillings.extend(self.actual(input, call, at).iter().map(Item::as_text));
                }
                // An inner function may use the inputs of the one around it.
                Some((_, input)) => unfilled.inputs.push((part.into(), Rc::new(input.clone()))),
                None => {}
            }
            if fillings.is_empty() {
                fillings.push(unfilled);
            }
            let longer = texts
                .iter()
                .flat_map(|start| fillings.iter().map(|filling| start.join(filling)));
            texts = longer.take(MAX_COMPLETIONS).collect();
        }
        let item = |text| Item::new(Val::Text(text), call.site);
        texts.into_iter().map(item).collect()
    }
}

/// The holes of a text, each with its marks, and the known parts between them.
fn split_at_holes(text: &str) -> Vec<&str> {
    let mut parts = Vec::new();
    for piece in text.split_inclusive(HOLE[1]) {
        let (known, hole) = piece.split_at(piece.find(HOLE[0]).unwrap_or(piece.len()));
        parts.extend([known, hole]);
    }
    parts.retain(|part| !part.is_empty());
    parts
}

/// How many bytes of a text are known.
pub(super) fn known_length(text: &str) -> usize {
    let parts = split_at_holes(text).into_iter();
    let known = parts.filter(|part| !part.starts_with(HOLE[0]));
    known.map(str::len).sum()
}
