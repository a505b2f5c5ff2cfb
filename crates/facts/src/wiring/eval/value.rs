//! What an expression is known to be.

use std::rc::Rc;

use coderec_packs::{Pick, Selector};
use coderec_semantic::{Symbol, Target};

use crate::wiring::rules::Make;
use crate::wiring::units::Site;

/// What is unknown in a text stands between these, as it is written in the source.
pub(crate) const HOLE: [char; 2] = ['‹', '›'];
/// The first part of the name of a member of an unknown value.
pub(crate) const UNKNOWN: &str = "?";

const MAX_TEXT: usize = 4096;

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Text {
    pub text: Rc<str>,
    /// The setting whose default it is, or is made from.
    pub setting: Option<Rc<str>>,
}

impl Text {
    pub fn new(text: &str) -> Self {
        Self {
            text: text.into(),
            setting: None,
        }
    }

    pub fn hole(written: &str) -> Self {
        let written = &written[..written.floor_char_boundary(40)];
        let plain = written
            .chars()
            .filter(|c| c.is_alphanumeric() || "_.$()".contains(*c));
        Self::new(
            &[HOLE[0]]
                .into_iter()
                .chain(plain)
                .chain([HOLE[1]])
                .collect::<String>(),
        )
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

    /// Another text that comes from the same setting.
    pub fn derive(&self, text: &str) -> Self {
        Self {
            text: text.into(),
            setting: self.setting.clone(),
        }
    }

    pub fn join(&self, next: &Self) -> Self {
        if self.text.len() + next.text.len() > MAX_TEXT {
            return Self::hole("...");
        }
        Self {
            text: [&*self.text, &next.text].concat().into(),
            setting: self.setting.clone().or(next.setting.clone()),
        }
    }
}

/// An argument, an element or an entry.
#[derive(Clone)]
pub(crate) struct Item<'g> {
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

    /// Its text, with a hole for what is not known.
    pub fn as_text(&self) -> Text {
        match &self.val {
            Val::Text(text) => text.clone(),
            Val::Number(number) => Text::new(&number.to_string()),
            // A literal may hold a secret, and a name cannot.
            _ => Text::hole(
                self.site
                    .node
                    .text()
                    .split(['"', '\'', '`'])
                    .next()
                    .unwrap_or_default(),
            ),
        }
    }

    /// Its elements if it is a list, or else itself.
    pub fn each(&self) -> &[Self] {
        if let Val::List(items) = &self.val {
            items
        } else {
            std::slice::from_ref(self)
        }
    }
}

/// A name from outside, a member of an unknown value, or the result of a call that is not followed.
pub(crate) struct CallResult<'g> {
    /// A call has the name of its callee.
    pub name: Rc<str>,
    /// The receiver of a member, or the callee of a call.
    pub from: Val<'g>,
    /// Only a call has them.
    pub args: Option<Rc<[Item<'g>]>>,
    pub site: Site<'g>,
}

#[derive(Clone)]
pub(crate) struct Closure<'g> {
    pub site: Site<'g>,
    pub frame: usize,
    pub this: Option<Rc<Val<'g>>>,
}

#[derive(Clone, Default)]
pub(crate) enum Val<'g> {
    #[default]
    Unknown,
    Null,
    Bool(bool),
    Number(i64),
    Text(Text),
    List(Rc<[Item<'g>]>),
    Map(Rc<[Item<'g>]>),
    Module(Target),
    Type(Symbol),
    /// A position among the machine's objects.
    Object(usize),
    Function(Closure<'g>),
    CallResult(Rc<CallResult<'g>>),
    /// Its kind, and a position among the branches.
    Router(Make<'g>, usize),
}

impl<'g> Val<'g> {
    pub fn text(text: &str) -> Self {
        Self::Text(Text::new(text))
    }

    /// Its text, if all of it is known.
    pub fn known(&self) -> Option<&str> {
        if let Self::Text(text) = self {
            text.is_known().then_some(&text.text)
        } else {
            None
        }
    }

    pub fn name(&self) -> Option<&str> {
        if let Self::CallResult(made) = self {
            Some(&made.name)
        } else {
            None
        }
    }

    /// Whether nothing is known of it, not even that it is the result of a call.
    pub fn is_unknown(&self) -> bool {
        match self {
            Self::CallResult(made) => made.args.is_none() && made.name.starts_with(UNKNOWN),
            other => matches!(other, Self::Unknown),
        }
    }

    pub fn entry(&self, key: &str) -> Option<&Item<'g>> {
        let Self::Map(entries) = self else {
            return None;
        };
        entries
            .iter()
            .rev()
            .find(|it| it.key.as_deref() == Some(key))
    }

    /// Itself, then what it is a member or a result of, and so on.
    pub fn chain(&self) -> impl Iterator<Item = &Self> {
        std::iter::successors(Some(self), |it| {
            if let Self::CallResult(made) = it {
                Some(&made.from)
            } else {
                None
            }
        })
        .take(32)
    }

    /// Whether a router is in it, no more than `depth` steps down.
    pub fn has_router(&self, depth: u8) -> bool {
        let any = |items: &[Item]| {
            depth > 0 && items.iter().take(16).any(|it| it.val.has_router(depth - 1))
        };
        match self {
            Self::Router(..) => true,
            Self::List(items) | Self::Map(items) => any(items),
            Self::CallResult(made) => made.args.as_deref().is_some_and(any),
            _ => false,
        }
    }
}

/// A call, with its arguments evaluated.
#[derive(Clone)]
pub(crate) struct Call<'g> {
    pub site: Site<'g>,
    /// The last name of its callee.
    pub method: &'g str,
    pub receiver: Option<Item<'g>>,
    pub types: Vec<Item<'g>>,
    pub args: Rc<[Item<'g>]>,
}

impl<'g> Call<'g> {
    pub fn positional(&self) -> impl Iterator<Item = &Item<'g>> + Clone {
        self.args.iter().filter(|it| it.key.is_none())
    }

    pub fn picked(&self, pick: &Pick) -> Vec<&Item<'g>> {
        let count = self.positional().count();
        let index = |at: isize| {
            if at < 0 {
                count.checked_add_signed(at)
            } else {
                Some(at as usize)
            }
        };
        let at = |at: isize| self.positional().nth(index(at)?);
        match pick {
            Pick::At(position) => at(*position).into_iter().collect(),
            Pick::Range(from, to) => {
                let from = index(*from).unwrap_or(0);
                let to = to.map_or(count, |to| index(to).unwrap_or(0));
                self.positional().take(to).skip(from).collect()
            }
            Pick::Named(name) => {
                let named = self
                    .args
                    .iter()
                    .filter(|it| it.key.as_deref() == Some(name));
                named
                    .chain(self.positional().filter_map(|it| it.val.entry(name)))
                    .collect()
            }
            Pick::Key(position, keys) => at(*position)
                .and_then(|table| keys.iter().try_fold(table, |it, key| it.val.entry(key)))
                .into_iter()
                .collect(),
            Pick::Receiver => self.receiver.iter().collect(),
            Pick::Type(position) => self.types.get(*position).into_iter().collect(),
        }
    }

    /// What the first of the picks that finds anything finds.
    pub fn first(&self, selector: &Selector) -> Vec<&Item<'g>> {
        selector
            .0
            .iter()
            .map(|pick| self.picked(pick))
            .find(|found| !found.is_empty())
            .unwrap_or_default()
    }

    /// The last of those.
    pub fn one(&self, selector: &Selector) -> Option<&Item<'g>> {
        self.first(selector).pop()
    }

    /// What all of the picks find, with the elements of a list in its place.
    pub fn all(&self, selector: &Selector) -> Vec<&Item<'g>> {
        selector
            .0
            .iter()
            .flat_map(|pick| self.picked(pick))
            .flat_map(Item::each)
            .collect()
    }
}
