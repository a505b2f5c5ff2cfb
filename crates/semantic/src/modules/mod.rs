//! Groups files into modules and modules into areas, and orders them by what depends on what.

mod areas;
mod boundaries;
mod order;
mod recheck;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::ops::Index;

use coderec_source::{hash, path};
use coderec_syntax::Timing;
use rustc_hash::{FxHashMap, FxHashSet};

pub use self::areas::Area;
pub use self::boundaries::{Boundary, Confidence, Level};
use crate::{Edge, FileId, Graph, run_of};

/// An index into [`Modules::all`]. Ids sort in the same order as paths.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ModuleId(u32);

impl ModuleId {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Debug)]
pub struct Module {
    /// The module's folder, which is empty for the root.
    pub dir: String,
    pub boundary: Boundary,
    /// Its source files, tests and migrations included.
    pub files: Vec<FileId>,
    /// How many of the files are the product's.
    pub product_files: usize,
    /// The number of lines in those files.
    pub product_lines: usize,
}

impl Module {
    /// Its path as documents show it: the root is `.`.
    pub fn path(&self) -> &str {
        path::shown(&self.dir)
    }

    pub fn id(&self) -> String {
        hash::module_id(self.path())
    }
}

/// The dependency of one module's product code on another module.
#[derive(Debug)]
pub struct Link {
    pub from: ModuleId,
    pub to: ModuleId,
    pub edges: Vec<Edge>,
    /// The number of import statements behind the edges.
    pub imports: usize,
    /// Whether it is left out of the processing order, to break a cycle.
    pub is_cut: bool,
}

impl Link {
    /// Picks the edge that takes effect earliest at run time.
    pub fn example(&self) -> &Edge {
        self.edges
            .iter()
            .min_by_key(|edge| edge.timing)
            .unwrap_or(&self.edges[0])
    }

    pub fn timing(&self) -> Timing {
        self.example().timing
    }
}

#[derive(Debug)]
pub struct Modules {
    all: Vec<Module>,
    of_file: FxHashMap<FileId, ModuleId>,
    /// The dependencies between modules, sorted by `from` and then by `to`.
    pub links: Vec<Link>,
    /// The groups of modules that all depend on each other, with the largest first.
    pub cycles: Vec<Vec<ModuleId>>,
    /// The modules in layers. Apart from cut links, each depends only on earlier layers.
    pub order: Vec<Vec<ModuleId>>,
    pub areas: Vec<Area>,
    /// The boundaries that failed their re-check and were kept, each with the reason.
    pub doubts: Vec<(ModuleId, String)>,
    /// The levels that were given up because too many boundaries failed, each with how many did.
    pub dropped: Vec<(Level, usize)>,
}

impl Index<ModuleId> for Modules {
    type Output = Module;

    fn index(&self, id: ModuleId) -> &Module {
        &self.all[id.index()]
    }
}

/// If more boundaries than this fail their re-check, the finest level is dropped and the modules
/// are grouped again.
const TOLERATED_DOUBTS: usize = 2;

impl Modules {
    pub fn draw(graph: &Graph) -> Self {
        let mut boundaries = boundaries::find(graph);
        let mut dropped = Vec::new();
        let mut modules = loop {
            let mut modules = Self::group(graph, &boundaries);
            modules.doubts = recheck::doubts(graph, &modules);
            let finest = modules
                .all
                .iter()
                .filter(|module| !module.dir.is_empty())
                .map(|module| module.boundary.level)
                .max();
            match finest {
                Some(finest) if modules.doubts.len() > TOLERATED_DOUBTS => {
                    dropped.push((finest, modules.doubts.len()));
                    boundaries.retain(|dir, boundary| boundary.level < finest || dir.is_empty());
                }
                _ => break Self { dropped, ..modules },
            }
        };
        modules.cycles = order::cycles(&modules);
        order::cut(&mut modules);
        modules.order = order::steps(&modules);
        modules.areas = areas::draw(graph, &modules);
        modules
    }

    fn group(graph: &Graph, boundaries: &BTreeMap<String, Boundary>) -> Self {
        let project = &graph.project;
        let sources = || project.files().filter(|(_, file)| file.is_source());
        let innermost = |file: &str, is_kept: &dyn Fn(&str) -> bool| -> &str {
            path::ancestors(file)
                .filter_map(|dir| boundaries.get_key_value(dir))
                .find(|(dir, _)| is_kept(dir))
                .map_or("", |(dir, _)| dir)
        };
        // A folder with nothing but tests, migrations and empty files leaves them to the enclosing
        // module.
        let has_substance = |file: &crate::File| file.is_product() && file.lines > 0;
        let kept: FxHashSet<&str> = sources()
            .filter(|(_, file)| has_substance(file))
            .map(|(_, file)| innermost(&file.path, &|_| true))
            .collect();
        let mut files: BTreeMap<&str, Vec<FileId>> = BTreeMap::new();
        for (id, file) in sources() {
            let is_package = |dir: &str| boundaries[dir].level == Level::Package;
            files
                .entry(innermost(&file.path, &|dir| {
                    kept.contains(dir) || is_package(dir)
                }))
                .or_default()
                .push(id);
        }
        let module = |(dir, files): (&str, Vec<FileId>)| {
            let product = files
                .iter()
                .map(|id| &project[*id])
                .filter(|file| file.is_product());
            let (product_files, product_lines) = product.fold((0, 0), |(count, lines), file| {
                (count + 1, lines + file.lines as usize)
            });
            Module {
                dir: dir.to_owned(),
                boundary: boundaries[dir].clone(),
                files,
                product_files,
                product_lines,
            }
        };
        let all: Vec<Module> = files.into_iter().map(module).collect();
        let of_file: FxHashMap<FileId, ModuleId> = (0..)
            .map(ModuleId)
            .zip(&all)
            .flat_map(|(id, module)| module.files.iter().map(move |file| (*file, id)))
            .collect();
        let mut edges: BTreeMap<(ModuleId, ModuleId), Vec<Edge>> = BTreeMap::new();
        let is_vendored = |file: FileId| graph.project[file].role == crate::FileRole::Vendored;
        // A vendored library is a dependency like any other, and not part of the module whose
        // folder holds it.
        let is_foreign = |edge: &Edge| is_vendored(edge.from) || is_vendored(edge.to);
        for edge in graph
            .imports
            .edges
            .iter()
            .filter(|edge| !edge.is_auxiliary && !is_foreign(edge))
        {
            if let (Some(from), Some(to)) = (of_file.get(&edge.from), of_file.get(&edge.to))
                && from != to
            {
                edges.entry((*from, *to)).or_default().push(*edge);
            }
        }
        let link = |((from, to), edges): (_, Vec<Edge>)| Link {
            from,
            to,
            imports: edges
                .chunk_by(|a, b| (a.from, a.line) == (b.from, b.line))
                .count(),
            edges,
            is_cut: false,
        };
        let links = edges.into_iter().map(link).collect();
        Self {
            all,
            of_file,
            links,
            cycles: Vec::new(),
            order: Vec::new(),
            areas: Vec::new(),
            doubts: Vec::new(),
            dropped: Vec::new(),
        }
    }

    pub fn all(&self) -> impl ExactSizeIterator<Item = (ModuleId, &Module)> + Clone {
        self.all
            .iter()
            .enumerate()
            .map(|(index, module)| (ModuleId(index as u32), module))
    }

    /// The module of a source file.
    pub fn of(&self, file: FileId) -> Option<ModuleId> {
        self.of_file.get(&file).copied()
    }

    /// Returns the module of the nearest folder around any path, or else the first module.
    pub fn around(&self, path: &str) -> Option<ModuleId> {
        let position = |dir: &str| {
            self.all
                .binary_search_by(|module| module.dir.as_str().cmp(dir))
                .ok()
        };
        path::ancestors(path)
            .find_map(position)
            .or((!self.all.is_empty()).then_some(0))
            .map(|at| ModuleId(at as u32))
    }

    pub fn links_from(&self, module: ModuleId) -> &[Link] {
        run_of(&self.links, module, |link| link.from)
    }

    pub fn link(&self, from: ModuleId, to: ModuleId) -> Option<&Link> {
        self.links_from(from).iter().find(|link| link.to == to)
    }
}
