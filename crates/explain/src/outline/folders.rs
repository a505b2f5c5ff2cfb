//! The top of the tree, with what each folder holds.

use std::collections::{BTreeMap, BTreeSet};

use coderec_semantic::{FileId, FileRole};
use coderec_source::path;

use coderec_facts::Facts;

/// A folder with at least this part of the product's lines is opened.
const SHARE: usize = 4;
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
    operational: BTreeMap<FileId, &'a str>,
    folders: Vec<Folder>,
}

impl Walker<'_> {
    fn lines(&self, dir: &str) -> usize {
        self.facts
            .graph
            .project
            .files_under(dir)
            .filter(|(_, it)| it.is_product())
            .map(|(_, it)| it.lines as usize)
            .sum()
    }

    /// The files that the analysis rests on, so that no other can make the page stale.
    fn sorts(&self, dir: &str) -> impl Iterator<Item = (&str, &str)> {
        self.facts
            .graph
            .project
            .files_under(dir)
            .filter_map(|(id, file)| {
                let sort = match (file.role, file.language, self.operational.get(&id)) {
                    (_, _, Some(kind)) => kind,
                    (_, None, _) => return None,
                    (FileRole::Test, ..) => "tests",
                    (FileRole::Generated | FileRole::Vendored | FileRole::Minified, ..) => {
                        "generated or copied in"
                    }
                    (_, Some(language), _) => language.name,
                };
                Some((file.path.as_str(), sort))
            })
    }

    fn open(&mut self, dir: &str, depth: usize, total: usize) {
        let names: BTreeSet<&str> = self
            .sorts(dir)
            .filter_map(|(file, _)| Some(path::below(file, dir)?.split_once('/')?.0))
            .collect();
        let mut children: Vec<String> = names
            .into_iter()
            .map(|name| path::child(dir, name))
            .collect();
        children.sort_by_cached_key(|it| std::cmp::Reverse(self.lines(it)));
        let more = children.split_off(children.len().min(MAX_CHILDREN)).len();
        children.sort();
        for (at, child) in children.iter().enumerate() {
            let mut counts: BTreeMap<&str, usize> = BTreeMap::new();
            for (_, sort) in self.sorts(child) {
                *counts.entry(sort).or_default() += 1;
            }
            let mut holds: Vec<_> = counts
                .into_iter()
                .map(|(sort, count)| (sort.to_owned(), count))
                .collect();
            holds.sort_by_key(|(_, count)| std::cmp::Reverse(*count));
            self.folders.push(Folder {
                path: child.clone(),
                depth,
                holds,
                more: if at + 1 == children.len() { more } else { 0 },
            });
            let is_family = self
                .facts
                .modules
                .areas
                .iter()
                .any(|it| it.family.is_some() && it.dir == *child);
            if depth < MAX_DEPTH && !is_family && self.lines(child) * SHARE > total {
                self.open(child, depth + 1, total);
            }
        }
    }
}

pub(crate) fn find(facts: Facts) -> Vec<Folder> {
    let operational = facts
        .wiring
        .operations
        .iter()
        .flat_map(|it| it.files.iter().map(|file| (*file, it.kind.as_str())))
        .collect();
    let mut walker = Walker {
        facts,
        operational,
        folders: Vec::new(),
    };
    walker.open("", 0, walker.lines(""));
    walker.folders
}
