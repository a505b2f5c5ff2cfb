//! What an expression is known to be.

use std::rc::Rc;

use coderec_packs::Router;

use super::{Input, PartialText, Site};
use crate::{Framework, Symbol, Target};

/// The first part of the name of a member of an unknown value.
pub const UNKNOWN: &str = "?";

/// A longer chain of members and calls is not searched to its start.
const MAX_CHAIN: usize = 32;
/// Only this many items of a collection are searched for a router, since that is asked very often.
const MAX_SEARCHED: usize = 16;

#[derive(Clone, Default)]
pub enum Val<'g> {
    #[default]
    Unknown,
    Null,
    Bool(bool),
    Number(i64),
    Text(PartialText),
    List(Rc<[Item<'g>]>),
    Map(Rc<[Item<'g>]>),
    Module(Target),
    Type(Symbol),
    /// A position among the evaluator's objects.
    Object(usize),
    Function(Closure<'g>),
    Opaque(Rc<Opaque<'g>>),
    /// A router that the host made, and the number by which the host knows it.
    Router(RouterKind<'g>, usize),
}

/// A value that is known only by how it was reached: an external name, a member of an unknown
/// value, or the result of a call that is not followed.
#[derive(Clone)]
pub struct Opaque<'g> {
    /// As packs match it. The result of a call has the name of its callee.
    pub name: Rc<str>,
    /// The receiver of a member, or the callee of a call.
    pub from: Val<'g>,
    /// Only a call has them.
    pub args: Option<Rc<[Item<'g>]>>,
    pub site: Site<'g>,
    /// The input of a function that it is.
    pub input: Option<Rc<Input>>,
}

impl<'g> Opaque<'g> {
    pub(super) fn named(name: &str, site: Site<'g>) -> Self {
        Self {
            name: name.into(),
            from: Val::Unknown,
            args: None,
            site,
            input: None,
        }
    }

    /// Its arguments, which are none unless it is the result of a call.
    pub fn arguments(&self) -> &[Item<'g>] {
        self.args.as_deref().unwrap_or_default()
    }
}

impl<'g> From<Opaque<'g>> for Val<'g> {
    fn from(opaque: Opaque<'g>) -> Self {
        Self::Opaque(Rc::new(opaque))
    }
}

#[derive(Clone)]
pub struct Closure<'g> {
    pub site: Site<'g>,
    pub frame: usize,
    pub this: Option<Rc<Val<'g>>>,
}

impl<'g> Closure<'g> {
    pub fn new(site: Site<'g>, frame: usize) -> Self {
        Self {
            site,
            frame,
            this: None,
        }
    }

    /// The same function as a method of `receiver`.
    pub(super) fn bound_to(self, receiver: Val<'g>) -> Self {
        Self {
            this: Some(Rc::new(receiver)),
            ..self
        }
    }
}

/// A kind of router, with its pack.
#[derive(Clone, Copy)]
pub struct RouterKind<'g> {
    pub framework: &'g Framework,
    pub router: &'g Router,
}

impl RouterKind<'_> {
    pub fn has_same_pack(self, other: Self) -> bool {
        std::ptr::eq(self.framework, other.framework)
    }
}

/// An argument, an element or an entry.
#[derive(Clone)]
pub struct Item<'g> {
    pub key: Option<Rc<str>>,
    pub val: Val<'g>,
    pub site: Site<'g>,
}

impl<'g> Item<'g> {
    pub fn new(val: Val<'g>, site: Site<'g>) -> Self {
        Self {
            key: None,
            val,
            site,
        }
    }

    pub fn has_key(&self, key: &str) -> bool {
        self.key.as_deref() == Some(key)
    }

    /// Its text, with a hole for what is not known.
    pub fn as_text(&self) -> PartialText {
        match &self.val {
            Val::Text(text) => return text.clone(),
            Val::Number(number) => return PartialText::new(&number.to_string()),
            _ => {}
        }
        // A literal may hold a secret, and a name cannot.
        let before_literal = self.site.node.text().split(['"', '\'', '`']).next();
        let mut hole = PartialText::hole(before_literal.unwrap_or_default());
        if let Val::Opaque(opaque) = &self.val
            && let Some(input) = &opaque.input
        {
            hole.inputs.push((hole.text.clone(), input.clone()));
        }
        hole
    }

    /// Its elements if it is a list, or else itself.
    pub fn each(&self) -> &[Self] {
        match &self.val {
            Val::List(items) => items,
            _ => std::slice::from_ref(self),
        }
    }
}

impl<'g> Val<'g> {
    pub fn text(text: &str) -> Self {
        Self::Text(PartialText::new(text))
    }

    /// Its text, if all of it is known.
    pub fn known(&self) -> Option<&str> {
        match self {
            Self::Text(text) if text.is_known() => Some(&text.text),
            _ => None,
        }
    }

    pub fn as_bool(&self) -> Option<bool> {
        match self {
            Self::Bool(value) => Some(*value),
            _ => None,
        }
    }

    pub fn as_type(&self) -> Option<Symbol> {
        match self {
            Self::Type(class) => Some(*class),
            _ => None,
        }
    }

    pub fn as_function(&self) -> Option<&Closure<'g>> {
        match self {
            Self::Function(closure) => Some(closure),
            _ => None,
        }
    }

    pub fn as_opaque(&self) -> Option<&Opaque<'g>> {
        match self {
            Self::Opaque(opaque) => Some(opaque),
            _ => None,
        }
    }

    pub fn as_router(&self) -> Option<(RouterKind<'g>, usize)> {
        match self {
            Self::Router(kind, id) => Some((*kind, *id)),
            _ => None,
        }
    }

    /// The entries of a table, which are none for any other value.
    pub fn entries(&self) -> &[Item<'g>] {
        match self {
            Self::Map(entries) => entries,
            _ => &[],
        }
    }

    /// Of two entries with the same key, the later counts.
    pub fn entry(&self, key: &str) -> Option<&Item<'g>> {
        self.entries().iter().rfind(|entry| entry.has_key(key))
    }

    /// The name by which packs match it.
    pub fn name(&self) -> Option<&str> {
        Some(&self.as_opaque()?.name)
    }

    /// Whether nothing is known of it, not even that it is the result of a call.
    pub fn is_unknown(&self) -> bool {
        match self {
            Self::Opaque(opaque) => opaque.args.is_none() && opaque.name.starts_with(UNKNOWN),
            other => matches!(other, Self::Unknown),
        }
    }

    /// Itself, then what it is a member or a result of, and so on.
    pub fn chain(&self) -> impl Iterator<Item = &Self> {
        std::iter::successors(Some(self), |val| Some(&val.as_opaque()?.from)).take(MAX_CHAIN)
    }

    /// Whether a router is in it, no more than `depth` steps down.
    pub fn has_router(&self, depth: u8) -> bool {
        let items = match self {
            Self::Router(..) => return true,
            Self::List(items) | Self::Map(items) => items,
            Self::Opaque(opaque) => opaque.arguments(),
            _ => return false,
        };
        let mut searched = items.iter().take(MAX_SEARCHED);
        depth > 0 && searched.any(|item| item.val.has_router(depth - 1))
    }
}
