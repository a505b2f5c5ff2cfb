//! What it takes to resolve the calls and the other names of one file, without its tree or its
//! text.
//!
//! Each callee is a [`Term`]: an expression from which local variables are gone, each replaced by
//! its declared type or by the values that reach it. Types and values share their terms, so the
//! type `Foo[]` and the value `[new Foo()]` are both a list of instances of `Foo`. Equal terms are
//! stored once.

mod build;
mod closures;
mod context;
mod declarations;
mod events;
mod mentions;
mod sites;
mod types;
mod values;
mod variables;

use std::ops::Range;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{DeclId, Name, NodeId, Space, Span};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct TermId(u32);

impl TermId {
    pub const UNKNOWN: Self = Self(0);

    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// An identifier.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Word(u32);

/// Several terms.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct List(u32);

impl List {
    pub const EMPTY: Self = Self(0);
}

/// What a type from outside the repository is like.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Shape {
    /// Any collection, iterator or stream of its first argument.
    List,
    Map,
    Tuple,
    Channel,
    Option,
    Result,
    Future,
    /// Hands the members of its argument on, as a smart pointer does.
    Pointer,
    /// Holds its argument until it is asked for it, as a lock does.
    Cell,
    /// A query for rows of its argument.
    Query,
    Text,
    Number,
    Bool,
    Null,
    Other,
}

/// What a name is wanted for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Access {
    Value,
    Call,
    /// As a type, or as the start of a path.
    Type,
    Macro,
}

impl Access {
    pub fn space(self) -> Space {
        match self {
            Self::Value | Self::Call => Space::Value,
            Self::Type => Space::Type,
            Self::Macro => Space::Macro,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Signature {
    pub generics: List,
    /// The type that a function outside any type extends.
    pub receiver: TermId,
    pub params: List,
    pub result: TermId,
    /// How many arguments it needs.
    pub required: u8,
    pub is_variadic: bool,
    /// Whether it is read as a field.
    pub is_accessor: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Term {
    Unknown,
    Decl(DeclId),
    /// A name that no local scope binds, as seen from inside a declaration.
    Free {
        name: Word,
        scope: Option<DeclId>,
        access: Access,
    },
    /// In Kotlin's `x.apply { … }`: the member of `x` if it has one, and else what the name means
    /// outside.
    Implicit {
        member: TermId,
        otherwise: TermId,
    },
    /// A name that an import inside a function binds.
    Imported {
        name: Word,
        import: u32,
        access: Access,
    },
    /// A position in [`Terms::generics`].
    Generic(u32),
    /// The instance on which a member of this type or `impl` block runs.
    This(DeclId),
    Super(DeclId),
    /// The type of a value, as a value.
    Static(TermId),
    /// A value of the type that `of` names.
    Instance {
        of: TermId,
        args: List,
    },
    Built(Shape, List),
    Union(List),
    Intersection(List),
    /// Its `Named` members, and the values whose members it takes over.
    Object(List),
    /// A member of an object, or a named argument.
    Named(Word, TermId),
    Signature(Signature),
    /// A type or an `impl` block. `attributes` are the `Named` fields that have no declaration.
    Class {
        generics: List,
        subject: TermId,
        bases: List,
        attributes: List,
    },
    Member {
        of: TermId,
        name: Word,
        access: Access,
    },
    Call {
        callee: TermId,
        type_args: List,
        args: List,
    },
    /// What any key of a value gives.
    Index(TermId),
    /// What a loop over a value gives.
    Item(TermId),
    /// The first of the two things that a loop over keys and values gives.
    Key(TermId),
    /// One element of a tuple.
    Part(TermId, u8),
    /// What `await` or `?` gives.
    Unwrapped(TermId),
    /// What `with` binds.
    Entered(TermId),
    /// A field that a pattern of a named type takes out of a value.
    Payload {
        of: TermId,
        pattern: TermId,
        field: Word,
    },
    /// What a call expects at one position.
    Expected {
        callee: TermId,
        type_args: List,
        args: List,
        position: u8,
    },
    /// One parameter of a function type.
    Input(TermId, u8),
    /// The result of a function type.
    Output(TermId),
}

/// A type parameter.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Generic {
    pub bounds: List,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum SiteKind {
    Call,
    /// A call of a parameter, or of a variable that may hold several things.
    Indirect,
    /// A name that is passed on as a value, and may be a function.
    Value,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Site {
    pub kind: SiteKind,
    pub callee: TermId,
    /// The last name that is written, if there is one.
    pub name: Word,
    /// Kept only where they choose among overloads.
    pub args: List,
    pub caller: Option<DeclId>,
    /// The call, or the name that is passed on.
    pub node: NodeId,
    /// The callee's last name, or else the whole call.
    pub span: Span,
    /// The line on which `span` starts.
    pub line: u32,
    pub is_test: bool,
}

/// A callback, a block or a lambda that is not the value of a declared function.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Closure {
    /// Its own node, and all that are in it.
    pub nodes: Range<NodeId>,
    pub span: Span,
    pub recipient: Recipient,
}

/// What a closure is handed to.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Recipient {
    /// The variable or the member that it is assigned to, by its name.
    Variable(Span),
    /// The key that it is the value of, in a literal or a named argument.
    Key(Span),
    Call {
        span: Span,
        /// The last one or two names of the callee, as `items.map`. Where the receiver has no name,
        /// nothing stands before the dot.
        callee: Word,
        /// The first argument that is a string or a symbol.
        label: Option<Span>,
    },
    Other,
}

/// What a place does with the symbol that it names.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "lowercase")]
pub enum Usage {
    Call,
    Read,
    Write,
    /// It names a type, or a module.
    Type,
    /// It imports or exports the name.
    Import,
}

/// How a mention is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum MentionForm {
    /// A bare name, or the key of a literal or a pattern.
    Name,
    /// A member of a value.
    Access,
    /// The name of an argument in a call of a type.
    Argument,
}

/// A name or a member that may refer to a declaration.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Mention {
    pub term: TermId,
    pub name: Word,
    pub usage: Usage,
    pub form: MentionForm,
    /// The innermost declaration around it.
    pub within: Option<DeclId>,
    /// The identifier.
    pub node: NodeId,
    pub span: Span,
    pub line: u32,
}

/// A field with no declaration of its own: a constructor's parameter makes it, or a method assigns
/// to it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Attribute {
    pub owner: DeclId,
    pub name: Word,
    /// The parameter, or the target of the first assignment.
    pub node: NodeId,
    /// The span of that parameter or assignment.
    pub span: Span,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Terms {
    terms: Vec<Term>,
    /// Each list is its length, then its terms.
    lists: Vec<TermId>,
    words: Vec<Name>,
    pub generics: Vec<Generic>,
    /// An inner call comes before the call around it.
    pub sites: Vec<Site>,
    pub mentions: Vec<Mention>,
    /// An outer closure comes before those in it.
    pub closures: Vec<Closure>,
    /// In the order of their owners.
    pub attributes: Vec<Attribute>,
}

impl Terms {
    pub fn get(&self, id: TermId) -> Term {
        self.terms.get(id.index()).copied().unwrap_or(Term::Unknown)
    }

    pub fn list(&self, list: List) -> &[TermId] {
        let start = list.0 as usize;
        match self.lists.get(start) {
            Some(length) => &self.lists[start + 1..][..length.index()],
            None => &[],
        }
    }

    /// The names of the members of objects, and of attributes, that may hold a function.
    pub fn member_names(&self) -> impl Iterator<Item = &str> {
        self.terms.iter().filter_map(|term| match *term {
            Term::Named(name, value) if !matches!(self.get(value), Term::Built(..)) => {
                Some(self.word(name))
            }
            _ => None,
        })
    }

    pub fn word(&self, word: Word) -> &str {
        &self.words[word.0 as usize]
    }
}
