//! The top of the tree, with what each folder holds.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use coderec_facts::Facts;
use coderec_semantic::{FileId, FileRole};
use coderec_source::path;

/// A folder is opened if it has more than one in this many of the product's lines.
const OPENED_SHARE: usize = 4;
const MAX_DEPTH: usize = 6;
const MAX_CHILDREN: usize = 24;

#[derive(Debug)]
pub struct Folder {
    pub path: String,
    pub depth: usize,
    /// How many of its files are of each sort, the most first. A sort is a language, a role or a
    /// kind of operational file.
    pub holds: Vec<(String, usize)>,
    /// How many folders beside it are left out, if it is the last that is shown.
    pub more: usize,
}

struct Walker<'a> {
    facts: Facts<'a>,
    /// The kind of each file that builds, tests, ships or runs the product.
    operational: BTreeMap<FileId, &'a str>,
    total_lines: usize,
    folders: Vec<Folder>,
}

pub(crate) fn find(facts: Facts) -> Vec<Folder> {
    let mut operational = BTreeMap::new();
    for operation in &facts.wiring.operations {
        for file in &operation.files {
            operational.insert(*file, operation.kind.as_str());
        }
    }
    let mut walker = Walker {
        facts,
        operational,
        total_lines: product_lines(facts, ""),
        folders: Vec::new(),
    };
    walker.open("", 0);
    walker.folders
}

fn product_lines(facts: Facts, dir: &str) -> usize {
    let files = facts
        .project()
        .files_under(dir)
        .filter(|(_, file)| file.is_product());
    files.map(|(_, file)| file.lines as usize).sum()
}

impl Walker<'_> {
    /// Only the files that the analysis rests on have a sort, so that no other can make the page
    /// stale.
    fn sort_of(&self, id: FileId) -> Option<&str> {
        if let Some(kind) = self.operational.get(&id) {
            return Some(kind);
        }
        let file = &self.facts.project()[id];
        let language = file.language?;
        Some(match file.role {
            FileRole::Test => "tests",
            role if role.is_foreign() => "generated or copied in",
            _ => language.name,
        })
    }

    fn holdings(&self, dir: &str) -> Vec<(String, usize)> {
        let mut counts: BTreeMap<&str, usize> = BTreeMap::new();
        for sort in self
            .facts
            .project()
            .files_under(dir)
            .filter_map(|(id, _)| self.sort_of(id))
        {
            *counts.entry(sort).or_default() += 1;
        }
        let mut holdings: Vec<_> = counts
            .into_iter()
            .map(|(sort, count)| (sort.to_owned(), count))
            .collect();
        holdings.sort_by_key(|(_, count)| Reverse(*count));
        holdings
    }

    /// Lists the largest folders in `dir`, and opens those that hold much.
    fn open(&mut self, dir: &str, depth: usize) {
        let facts = self.facts;
        let names: BTreeSet<&str> = facts
            .project()
            .files_under(dir)
            .filter(|(id, _)| self.sort_of(*id).is_some())
            .filter_map(|(_, file)| path::below(&file.path, dir)?.split_once('/'))
            .map(|(name, _)| name)
            .collect();
        let mut children: Vec<String> = names
            .into_iter()
            .map(|name| path::child(dir, name))
            .collect();
        children.sort_by_cached_key(|child| Reverse(product_lines(facts, child)));
        let omitted = children.len().saturating_sub(MAX_CHILDREN);
        children.truncate(MAX_CHILDREN);
        children.sort();
        for (index, child) in children.iter().enumerate() {
            let is_last = index + 1 == children.len();
            self.folders.push(Folder {
                path: child.clone(),
                depth,
                holds: self.holdings(child),
                more: if is_last { omitted } else { 0 },
            });
            // The members of a family of modules are all alike.
            let is_family = facts
                .modules
                .areas
                .iter()
                .any(|area| area.family.is_some() && area.dir == *child);
            let is_large = product_lines(facts, child) * OPENED_SHARE > self.total_lines;
            if is_large && !is_family && depth < MAX_DEPTH {
                self.open(child, depth + 1);
            }
        }
    }
}
