//! What a guard asks about the endpoint. It does the same for every endpoint that gives the same
//! answers, so it need not be run again for them.

use std::rc::Rc;

use coderec_semantic::Symbol;
use coderec_semantic::value::FunctionId;

use super::paths::{Comparison, Fit};
use super::{Request, Stranger};

#[derive(Clone, PartialEq)]
pub(super) enum Question {
    Method,
    Handler,
    Path(Rc<str>, Comparison),
}

#[derive(Clone, PartialEq)]
enum Answer {
    Method(Option<Rc<str>>),
    /// With its controller, since several may inherit one handler.
    Handler(Option<FunctionId>, Option<Symbol>),
    Path(Option<Fit>),
}

/// All that one guard asked, with the answers.
#[derive(Clone, Default)]
pub(in crate::access) struct Asked(Vec<(Question, Answer)>);

impl Question {
    fn answer(&self, request: &Request) -> Answer {
        match self {
            Self::Method => Answer::Method(request.method.clone()),
            Self::Handler => Answer::Handler(
                request.handler.map(|handler| handler.key()),
                request.controller,
            ),
            Self::Path(text, comparison) => {
                Answer::Path(request.path.as_ref().map(|path| comparison.fit(path, text)))
            }
        }
    }
}

impl Asked {
    /// Whether `request` gives the same answers.
    pub fn holds_for(&self, request: &Request) -> bool {
        self.0
            .iter()
            .all(|(question, answer)| question.answer(request) == *answer)
    }
}

impl Stranger<'_> {
    pub(super) fn note_question(&mut self, question: Question) {
        if self.asked.0.iter().all(|(known, _)| *known != question) {
            let answer = question.answer(&self.request);
            self.asked.0.push((question, answer));
        }
    }

    /// How the path compares with `text`, unless a part of it is computed.
    pub(super) fn path_fit(&mut self, text: Rc<str>, comparison: Comparison) -> Option<Fit> {
        let fit = self
            .request
            .path
            .as_ref()
            .map(|path| comparison.fit(path, &text));
        self.note_question(Question::Path(text, comparison));
        fit
    }
}
