//! Groups modules into few enough areas to be read at a glance.

use std::collections::{BTreeMap, BTreeSet};

use coderec_source::path;
use rustc_hash::FxHashMap;

use super::{ModuleId, Modules};
use crate::Graph;

const MAX_AREAS: usize = 20;
/// This many siblings with a file name in common are a family.
const FAMILY: usize = 6;
/// A part of an area is worth this much of an area of the same size beside it.
const NESTING_DISCOUNT: f64 = 0.3;

/// The modules below one folder, less those of the areas further below.
#[derive(Debug)]
pub struct Area {
    pub dir: String,
    pub modules: Vec<ModuleId>,
    pub lines: usize,
    /// How many look-alike siblings it holds, if it is a family.
    pub family: Option<usize>,
    /// Whether other areas lie below its folder.
    pub is_remainder: bool,
}

/// The largest area comes first.
pub(super) fn draw(graph: &Graph, modules: &Modules) -> Vec<Area> {
    let families = families(graph, modules);
    let mut heads = BTreeSet::from([""]);
    let mut areas = assign(modules, &heads);
    let total: usize = modules.all().map(|(_, module)| module.product_lines).sum();
    // Carve out the heaviest part of any area, until there are enough or the parts are slight.
    while let Some(next) = heaviest_part(modules, &areas, &families, total / 200) {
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
        // A package's `src` is the package, and no part of it.
        let is_package = !dir.is_empty() && members.iter().any(|id| modules[*id].dir == dir);
        let top = Some(path::child(dir, "src")).filter(|_| is_package);
        for module in members
            .iter()
            .map(|id| &modules[*id])
            .filter(|it| it.dir != dir && !families.contains_key(dir))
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
        .max_by(|a, b| worth(a.1).total_cmp(&worth(b.1)))
        .map(|(part, _)| part)
}

/// The folders whose modules are small and mostly look alike, with how many there are.
fn families<'m>(graph: &Graph, modules: &'m Modules) -> FxHashMap<&'m str, usize> {
    let mut siblings: BTreeMap<&str, Vec<ModuleId>> = BTreeMap::new();
    for (id, it) in modules.all().filter(|(_, it)| !it.dir.is_empty()) {
        siblings.entry(path::parent(&it.dir)).or_default().push(id);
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
        // Siblings that lean on each other are the parts of a system, not variants of one thing.
        let leaning = members
            .iter()
            .filter(|id| {
                modules
                    .links_from(**id)
                    .iter()
                    .any(|link| members.binary_search(&link.to).is_ok())
            })
            .count();
        let lines: usize = members.iter().map(|id| modules[*id].product_lines).sum();
        members.len() >= FAMILY
            && leaning * 3 <= members.len()
            && names.values().any(|count| count * 3 >= members.len() * 2)
            && members.iter().map(|id| modules[*id].product_lines).max() <= Some(lines / 4)
    };
    siblings
        .into_iter()
        .filter(|(dir, members)| !dir.is_empty() && is_family(members))
        .map(|(dir, members)| (dir, members.len()))
        .collect()
}
