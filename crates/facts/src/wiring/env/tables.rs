//! Tables of options: where code takes the whole environment, a table beside it says which
//! variables count.

use coderec_source::{Anchor, path};
use coderec_syntax::{Kind, Node, Role};

use super::{Read, is_capitals};
use crate::wiring::eval::World;

/// A table has at least this many options.
const LEAST: usize = 4;

/// The options of the tables in the folder of `taken`, whose keys are all names in capitals.
pub(super) fn options(world: &World, taken: &Anchor) -> Vec<Read> {
    let dir = path::parent(&taken.file);
    let beside = world
        .project()
        .files_under(dir)
        .filter(|(_, it)| it.is_product() && path::parent(&it.path) == dir);
    let mut reads = Vec::new();
    for unit in beside.filter_map(|(id, _)| world.unit(id)) {
        for table in unit
            .body
            .root()
            .walk()
            .filter(|it| matches!(it.kind(), Kind::Map | Kind::Record))
        {
            let pairs = table.children().filter(|it| it.kind() == Kind::Pair);
            let name = |pair: Node| {
                Some(pair.get(Role::Name)?.string()?.into_owned()).filter(|it| is_capitals(it))
            };
            let Some(names) = pairs
                .clone()
                .map(name)
                .collect::<Option<Vec<_>>>()
                .filter(|it| it.len() >= LEAST)
            else {
                continue;
            };
            // A table of strings more likely sets variables for another program.
            let described = pairs.zip(names).filter(|(pair, _)| {
                pair.get(Role::Value)
                    .is_some_and(|it| it.string().is_none())
            });
            reads.extend(described.map(|(pair, name)| {
                let is_default = |it: &Node| {
                    it.kind() == Kind::Pair
                        && it.name().is_some_and(|key| {
                            key.to_lowercase().starts_with("default")
                                || key.to_lowercase().starts_with("raw")
                        })
                };
                let default = pair
                    .walk()
                    .find(is_default)
                    .and_then(|it| unit.string(it.get(Role::Value)?));
                let sites = vec![Anchor::line(&unit.path, unit.line(pair.span()))];
                Read {
                    name,
                    sites,
                    default: default.map(Into::into),
                    is_inferred: true,
                    ..Read::default()
                }
            }));
        }
    }
    reads
}
