//! Looks into the values that describe an API.

use coderec_packs::{GuardKind, Names, Selector};
use coderec_semantic::value::{Invocation, Item, Site, Val};
use coderec_semantic::{FileId, Resolution, Target};
use coderec_syntax::{Flags, ItemForm, Space};

use crate::wiring::routes::builder::RouteBuilder;
use crate::wiring::routes::guards::{CONDITIONAL, written};
use crate::wiring::routes::{Guard, GuardCode};

/// No real API nests its tables, wrappers and helper functions deeper.
pub(super) const MAX_DEPTH: u8 = 24;
/// A module's `export *` is followed through this many files.
const MAX_REEXPORTS: u8 = 3;

/// What `item` is, once a call of the repository's own function is replaced by its result, and a
/// module by its default export or by a table of its exports.
pub(super) fn settled<'g>(builder: &mut RouteBuilder<'_, 'g>, item: &Item<'g>) -> Item<'g> {
    let mut item = item.clone();
    for _ in 0..MAX_DEPTH {
        let next = match &item.val {
            Val::Module(Target::File(file)) => {
                match builder.default_export(item.val.clone(), item.site) {
                    Val::Module(Target::File(same)) if same == *file => {
                        Val::Map(exports(builder, *file, item.site).into())
                    }
                    default => default,
                }
            }
            Val::Opaque(made) => match (&made.from, &made.args) {
                (Val::Function(function), Some(args)) => builder.invoke(function, Some(args)),
                _ => break,
            },
            _ => break,
        };
        if next.is_unknown() {
            break;
        }
        item.val = next;
    }
    item
}

/// The same, and if that is a function, what it gives.
pub(super) fn forced<'g>(builder: &mut RouteBuilder<'_, 'g>, item: &Item<'g>) -> Item<'g> {
    let item = settled(builder, item);
    let Val::Function(thunk) = &item.val else {
        return item;
    };
    let val = builder.invoke(thunk, None);
    settled(builder, &Item { val, ..item })
}

fn exports<'g>(builder: &mut RouteBuilder<'_, 'g>, file: FileId, from: Site<'g>) -> Vec<Item<'g>> {
    let mut names = Vec::new();
    exported_names(builder, file, MAX_REEXPORTS, &mut names);
    let mut entries: Vec<Item> = Vec::new();
    for name in names {
        let found = builder.look_up(from.unit.id, Target::File(file), name, Space::Value);
        let (val, site) = match found {
            Resolution::Own(Target::Decl(symbol)) => {
                (builder.symbol(symbol), builder.world.site(symbol))
            }
            Resolution::Own(module) => (Val::Module(module), None),
            _ => continue,
        };
        if !entries.iter().any(|entry| entry.has_key(name)) {
            entries.push(Item {
                key: Some(name.into()),
                val,
                site: site.unwrap_or(from),
            });
        }
    }
    entries
}

fn exported_names<'g>(
    builder: &RouteBuilder<'_, 'g>,
    file: FileId,
    depth: u8,
    names: &mut Vec<&'g str>,
) {
    let world = builder.world;
    let Some(summary) = world.summary(file) else {
        return;
    };
    for (_, decl) in summary.declared() {
        if decl.parent.is_none() && decl.flags.contains(Flags::PUBLIC) && !decl.kind.is_type() {
            names.push(&decl.name);
        }
    }
    names.extend(summary.exports.iter().map(|export| export.name.as_str()));
    for import in &summary.imports {
        if !import.flags.contains(Flags::PUBLIC) {
            continue;
        }
        for item in &import.items {
            if item.form != ItemForm::Glob {
                names.push(&item.local);
            } else if depth > 0 {
                let edges = world.graph.imports.from(file).iter();
                for edge in edges.filter(|edge| edge.line == import.line) {
                    exported_names(builder, edge.to, depth - 1, names);
                }
            }
        }
    }
}

/// The call that made `item` or, for any other value, a call that is given only that. Selectors
/// then pick from either.
pub(super) fn as_call<'g>(item: &Item<'g>) -> Invocation<'g> {
    let alone = || [Item::new(item.val.clone(), item.site)].into();
    let args = item.val.as_opaque().and_then(|made| made.args.clone());
    Invocation {
        site: item.site,
        method: "",
        receiver: None,
        types: Vec::new(),
        args: args.unwrap_or_else(alone),
    }
}

/// The first known text that a selector picks.
pub(super) fn text_of<'c>(call: &'c Invocation, selector: &Selector) -> Option<&'c str> {
    let mut picked = selector.0.iter().flat_map(|pick| call.picked(pick));
    picked.find_map(|item| item.val.known())
}

pub(super) fn is_named(val: &Val, names: &Names) -> bool {
    val.name().is_some_and(|name| names.has(name))
}

/// Whether `is_wanted` holds for `val`, or for anything that it holds or was made from.
pub(super) fn holds<'g>(val: &Val<'g>, depth: u8, is_wanted: &impl Fn(&Val<'g>) -> bool) -> bool {
    val.chain().any(|link| {
        let items = match link {
            Val::List(items) | Val::Map(items) => items,
            Val::Opaque(made) => made.arguments(),
            _ => &[][..],
        };
        let is_inside = |item: &Item<'g>| holds(&item.val, depth - 1, is_wanted);
        is_wanted(link) || depth > 0 && items.iter().any(is_inside)
    })
}

/// The code at `site`, as something that may turn a stranger away and cannot be read.
pub(super) fn unread(site: Site) -> Guard {
    Guard {
        runs: GuardCode::Stated(GuardKind::Unknown, Vec::new()),
        ..written(site)
    }
}

/// The same guard, where it is not known whether it runs.
pub(super) fn perhaps(mut guard: Guard) -> Guard {
    if !guard.name.ends_with(CONDITIONAL) {
        guard.name += CONDITIONAL;
    }
    guard
}
