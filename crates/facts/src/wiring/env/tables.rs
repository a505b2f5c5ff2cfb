//! Tables of options: where code takes the whole environment, a table beside it says which
//! variables count.

use coderec_semantic::value::Site;
use coderec_source::{Anchor, path};
use coderec_syntax::{Kind, Node, Role};

use super::{Usage, is_capitals};
use crate::wiring::world::World;

/// A smaller table has its keys in capitals by chance.
const MIN_OPTIONS: usize = 4;

/// The options of the tables in the folder of `taken`, whose keys are all names in capitals.
pub(super) fn options(world: &World, taken: &Anchor) -> Vec<Usage> {
    let dir = path::parent(&taken.file);
    let mut usages = Vec::new();
    for (id, file) in world.project.files_under(dir) {
        if file.is_product()
            && path::parent(&file.path) == dir
            && let Some(unit) = world.unit(id)
        {
            for node in unit.body.root().walk() {
                if matches!(node.kind(), Kind::Map | Kind::Record) {
                    usages.extend(options_of(Site { unit, node }).unwrap_or_default());
                }
            }
        }
    }
    usages
}

/// `None` if it is no table of options.
fn options_of(table: Site) -> Option<Vec<Usage>> {
    let pairs = table
        .node
        .children()
        .filter(|child| child.kind() == Kind::Pair);
    if pairs.clone().count() < MIN_OPTIONS {
        return None;
    }
    let mut usages = Vec::new();
    for pair in pairs {
        let name = pair.get(Role::Name)?.string()?;
        if !is_capitals(&name) {
            return None;
        }
        // A table of strings more likely sets variables for another program.
        if pair
            .get(Role::Value)
            .is_none_or(|value| value.string().is_some())
        {
            continue;
        }
        let default = pair.walk().find(|node| names_default(*node));
        let default = default.and_then(|pair| table.unit.string(pair.get(Role::Value)?));
        usages.push(Usage {
            name: name.into_owned(),
            sites: vec![Anchor::line(&table.unit.path, table.with(pair).line())],
            default: default.map(Into::into),
            is_required: false,
            is_inferred: true,
        });
    }
    Some(usages)
}

fn names_default(node: Node) -> bool {
    let key = node.name().unwrap_or_default().to_lowercase();
    node.kind() == Kind::Pair && (key.starts_with("default") || key.starts_with("raw"))
}
