//! A call with its arguments evaluated, and what the selectors of a pack pick from it.

use std::rc::Rc;

use coderec_packs::{Pick, Selector};

use super::{Item, Site};

#[derive(Clone)]
pub struct Invocation<'g> {
    pub site: Site<'g>,
    /// The last name of its callee.
    pub method: &'g str,
    pub receiver: Option<Item<'g>>,
    pub types: Vec<Item<'g>>,
    pub args: Rc<[Item<'g>]>,
}

impl<'g> Invocation<'g> {
    /// The same call with other arguments.
    pub fn with_args(&self, args: impl Into<Rc<[Item<'g>]>>) -> Self {
        Self {
            args: args.into(),
            ..self.clone()
        }
    }

    pub fn positional(&self) -> impl Iterator<Item = &Item<'g>> + Clone {
        self.args.iter().filter(|arg| arg.key.is_none())
    }

    /// The named argument `key`.
    pub fn named(&self, key: &str) -> Option<&Item<'g>> {
        self.args.iter().find(|arg| arg.has_key(key))
    }

    pub fn picked(&self, pick: &Pick) -> Vec<&Item<'g>> {
        let count = self.positional().count();
        let index = |position: isize| match usize::try_from(position) {
            Ok(index) => Some(index),
            Err(_) => count.checked_add_signed(position),
        };
        let argument = |position: isize| self.positional().nth(index(position)?);
        match pick {
            Pick::At(position) => Vec::from_iter(argument(*position)),
            Pick::Range(from, to) => {
                let from = index(*from).unwrap_or(0);
                let to = to.map_or(count, |to| index(to).unwrap_or(0));
                self.positional().take(to).skip(from).collect()
            }
            Pick::Named(name) => {
                let named = self.args.iter().filter(|arg| arg.has_key(name));
                let in_tables = self.positional().filter_map(|arg| arg.val.entry(name));
                named.chain(in_tables).collect()
            }
            Pick::Key(position, keys) => {
                let mut found = argument(*position);
                for key in keys {
                    found = found.and_then(|table| table.val.entry(key));
                }
                Vec::from_iter(found)
            }
            Pick::Receiver => Vec::from_iter(&self.receiver),
            Pick::Type(position) => Vec::from_iter(self.types.get(*position)),
        }
    }

    /// What the first pick that finds anything finds.
    pub fn first(&self, selector: &Selector) -> Vec<&Item<'g>> {
        let mut found = selector.0.iter().map(|pick| self.picked(pick));
        found.find(|items| !items.is_empty()).unwrap_or_default()
    }

    /// The last of the items that [`Self::first`] gives.
    pub fn one(&self, selector: &Selector) -> Option<&Item<'g>> {
        self.first(selector).pop()
    }

    /// What all of the picks find, with the elements of a list in its place.
    pub fn all(&self, selector: &Selector) -> Vec<&Item<'g>> {
        let found = selector.0.iter().flat_map(|pick| self.picked(pick));
        found.flat_map(Item::each).collect()
    }

    /// The boolean that a selector picks.
    pub fn flag(&self, selector: &Selector) -> Option<bool> {
        self.one(selector)?.val.as_bool()
    }
}
