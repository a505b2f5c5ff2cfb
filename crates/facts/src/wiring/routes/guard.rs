//! What runs before a handler.

use coderec_packs::GuardKind;
use coderec_semantic::value::{FunctionId, Site};
use coderec_semantic::{FileId, Symbol};
use coderec_source::Anchor;
use coderec_syntax::NodeId;
use schemars::JsonSchema;
use serde::Serialize;

/// What runs before a handler, and may turn a request away.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
pub struct Guard {
    pub name: String,
    pub anchor: Anchor,
    /// The code that puts it there, unless that is long.
    #[serde(skip)]
    pub code: Option<String>,
    /// The expression that gives it, with any arguments.
    #[serde(skip)]
    pub expression: Option<(FileId, NodeId)>,
    #[serde(skip)]
    pub runs: GuardCode,
}

/// The code that a guard runs, from which its kind is worked out.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum GuardCode {
    /// Only its expression can tell.
    Unresolved,
    Function(FunctionId),
    /// A function that refuses a caller by returning false.
    Predicate(FunctionId),
    /// Its expression is a call, of which this argument is what it guards.
    Wrapper(NodeId),
    /// A method of this class, which a pack names, is the guard.
    Class(Symbol),
    /// A method that is called on an instance of the class, as a controller's filter is.
    Method {
        class: Symbol,
        method: Symbol,
    },
    /// The same, where the route decides what the method is given.
    Call {
        class: Symbol,
        method: Symbol,
        arguments: Vec<GuardArgument>,
    },
    /// It is looked up among the packs' known guards by this name.
    Library(String),
    /// A policy states its kind, and the roles or permissions that it asks for.
    Stated(GuardKind, Vec<String>),
}

/// What a framework passes to the method of a guard.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum GuardArgument {
    /// The request, or the function that hands it on.
    Request,
    Text(String),
    /// A table of options, which is empty if none is written.
    Options {
        written: Option<(FileId, NodeId)>,
        /// The function that they go through first.
        prepare: Option<Symbol>,
    },
}

impl Guard {
    /// Whether it runs only under some test.
    pub(crate) fn is_conditional(&self) -> bool {
        self.name.ends_with(super::guards::CONDITIONAL)
    }

    /// A guard that no expression gives. `name` must have been through the redactor.
    pub(crate) fn at(name: String, anchor: Anchor, runs: GuardCode) -> Self {
        Self {
            name,
            anchor,
            code: None,
            expression: None,
            runs,
        }
    }

    /// The same guard, known to run the function at `site`.
    pub(crate) fn running(self, function: Site) -> Self {
        Self {
            runs: GuardCode::Function(function.key()),
            ..self
        }
    }
}
