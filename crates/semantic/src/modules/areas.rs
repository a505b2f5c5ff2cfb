//! Groups modules into few enough areas to be read at a glance.

use std::collections::{BTreeMap, BTreeSet};

use coderec_source::path;
use rustc_hash::FxHashMap;

use super::{ModuleId, Modules};
use crate::Graph;

/// More areas than this cannot be taken in at a glance.
const MAX_AREAS: usize = 20;
/// At least this many look-alike siblings make a family, such as a folder of plug-ins.
const MIN_FAMILY: usize = 6;
/// Each level of nesting multiplies the weight of a part by this, so that top-level folders become
/// areas before the parts of an area do.
const NESTING_DISCOUNT: f64 = 0.3;
/// A part with less than one in this many of all lines is too small to be an area.
const MIN_SHARE_DIVISOR: usize = 200;

/// The modules below one folder, except those in areas further down.
#[derive(Debug)]
pub struct Area {
    pub dir: String,
    pub modules: Vec<ModuleId>,
    pub lines: usize,
    /// The number of look-alike siblings, if the area is a family.
    pub family: Option<usize>,
    /// Whether other areas lie below its folder.
    pub is_remainder: bool,
}

/// Groups the modules into areas, with the largest first.
pub(super) fn draw(graph: &Graph, modules: &Modules) -> Vec<Area> {
    let families = families(graph, modules);
    let mut heads = BTreeSet::from([""]);
    let mut areas = assign(modules, &heads);
    let total: usize = modules.all().map(|(_, module)| module.product_lines).sum();
    // Split off the heaviest part of any area, until there are enough areas or the parts are too
    // small.
    while let Some(next) = heaviest_part(modules, &areas, &families, total / MIN_SHARE_DIVISOR) {
        heads.insert(next);
        let carved = assign(modules, &heads);
        if carved.len() > MAX_AREAS {
            break;
        }
        areas = carved;
    }
    let area = |members: &Vec<ModuleId>| {
        let dir = common_folder(modules, members);
        let is_inside = |other: &Vec<ModuleId>| {
            other != members && path::is_within(common_folder(modules, other), dir)
        };
        let lines = members.iter().map(|id| modules[*id].product_lines).sum();
        Area {
            dir: dir.to_owned(),
            modules: members.clone(),
            lines,
            family: families.get(dir).copied(),
            is_remainder: members.len() > 1 && areas.values().any(is_inside),
        }
    };
    let mut drawn: Vec<Area> = areas.values().map(area).collect();
    drawn.sort_by_key(|area| std::cmp::Reverse(area.lines));
    drawn
}

/// Puts each module in the area of the nearest folder in `heads` above it.
fn assign<'m>(modules: &Modules, heads: &BTreeSet<&'m str>) -> BTreeMap<&'m str, Vec<ModuleId>> {
    let mut areas: BTreeMap<&str, Vec<ModuleId>> = BTreeMap::new();
    for (id, module) in modules.all() {
        areas
            .entry(
                path::ancestors(&module.dir)
                    .find_map(|dir| heads.get(dir))
                    .unwrap_or(&""),
            )
            .or_default()
            .push(id);
    }
    areas
}

fn common_folder<'m>(modules: &'m Modules, members: &[ModuleId]) -> &'m str {
    let holds_all = |dir: &&str| {
        members
            .iter()
            .all(|id| path::is_within(&modules[*id].dir, dir))
    };
    members
        .first()
        .and_then(|first| path::ancestors(&modules[*first].dir).find(holds_all))
        .unwrap_or_default()
}

/// Picks the folder that most deserves to become an area of its own.
fn heaviest_part<'m>(
    modules: &'m Modules,
    areas: &BTreeMap<&str, Vec<ModuleId>>,
    families: &FxHashMap<&str, usize>,
    least: usize,
) -> Option<&'m str> {
    let mut parts: BTreeMap<&str, (usize, i32)> = BTreeMap::new();
    for (head, members) in areas {
        let dir = common_folder(modules, members);
        let depth = path::ancestors(head)
            .filter(|above| areas.contains_key(above))
            .count() as i32;
        // A package's `src` folder stands for the whole package, so its children are the parts.
        let is_package = !dir.is_empty() && members.iter().any(|id| modules[*id].dir == dir);
        let top = is_package.then(|| path::child(dir, "src"));
        for module in members
            .iter()
            .map(|id| &modules[*id])
            .filter(|module| module.dir != dir && !families.contains_key(dir))
        {
            let is_part = |part: &&str| {
                path::parent(part) == dir || Some(path::parent(part)) == top.as_deref()
            };
            let part = path::ancestors(&module.dir).find(is_part)?;
            parts.entry(part).or_insert((0, depth)).0 += module.product_lines;
        }
    }
    let worth = |(lines, depth): (usize, i32)| lines as f64 * NESTING_DISCOUNT.powi(depth);
    let parts = parts
        .into_iter()
        .filter(|(_, (lines, _))| *lines >= least || modules.all.len() <= MAX_AREAS);
    parts
        .max_by(|(_, left), (_, right)| worth(*left).total_cmp(&worth(*right)))
        .map(|(part, _)| part)
}

/// Finds the folders whose modules are small and mostly look alike, and counts those modules.
fn families<'m>(graph: &Graph, modules: &'m Modules) -> FxHashMap<&'m str, usize> {
    let mut siblings: BTreeMap<&str, Vec<ModuleId>> = BTreeMap::new();
    for (id, module) in modules.all().filter(|(_, module)| !module.dir.is_empty()) {
        siblings
            .entry(path::parent(&module.dir))
            .or_default()
            .push(id);
    }
    let is_family = |members: &Vec<ModuleId>| {
        let mut names: FxHashMap<String, usize> = FxHashMap::default();
        for module in members.iter().map(|id| &modules[*id]) {
            let files = module
                .files
                .iter()
                .map(|id| &graph.project[*id])
                .filter(|file| file.is_product() && file.lines > 0);
            let own: BTreeSet<String> = files
                .map(|file| path::name(&file.path).replace(path::name(&module.dir), "*"))
                .collect();
            for name in own {
                *names.entry(name).or_default() += 1;
            }
        }
        // Siblings that depend on each other are parts of a system, and not variants of one thing.
        let dependent = members
            .iter()
            .filter(|id| {
                modules
                    .links_from(**id)
                    .iter()
                    .any(|link| members.binary_search(&link.to).is_ok())
            })
            .count();
        let lines: usize = members.iter().map(|id| modules[*id].product_lines).sum();
        // At most a third depend on a sibling, two thirds share a file name, and none has more than
        // a quarter of the lines.
        members.len() >= MIN_FAMILY
            && dependent * 3 <= members.len()
            && names.values().any(|count| count * 3 >= members.len() * 2)
            && members.iter().map(|id| modules[*id].product_lines).max() <= Some(lines / 4)
    };
    siblings
        .into_iter()
        .filter(|(dir, members)| !dir.is_empty() && is_family(members))
        .map(|(dir, members)| (dir, members.len()))
        .collect()
}
