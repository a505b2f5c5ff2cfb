//! Which packages run together as one program, and what a framework can find among them.

use std::cell::{OnceCell, RefCell};
use std::collections::BTreeSet;
use std::rc::Rc;

use coderec_packs::Names;
use coderec_semantic::value::{Site, Unit};
use coderec_semantic::{Framework, Symbol};
use coderec_source::path;
use coderec_syntax::{Kind, Span};
use rustc_hash::{FxHashMap, FxHashSet};

use super::properties::Property;
use crate::wiring::world::World;

/// A package, by the position of its folder among [`Programs::folders`].
pub(super) type Home = usize;

/// The settings that hold for one package.
type Settings = Rc<[Property]>;

/// Each part is worked out when it is first asked for.
pub(super) struct Programs<'g> {
    pub world: &'g World<'g>,
    folders: OnceCell<Vec<&'g str>>,
    companions: OnceCell<Vec<BTreeSet<Home>>>,
    /// The product's types, by the last name of each base that they list.
    heirs: OnceCell<FxHashMap<&'g str, Vec<Symbol>>>,
    /// By the name of a pack, and a package.
    pub properties: RefCell<FxHashMap<(String, Home), Settings>>,
}

impl<'g> Programs<'g> {
    pub fn new(world: &'g World<'g>) -> Self {
        Self {
            world,
            folders: OnceCell::new(),
            companions: OnceCell::new(),
            heirs: OnceCell::new(),
            properties: RefCell::default(),
        }
    }

    /// The folders of the packages, sorted. The root is the first.
    fn folders(&self) -> &[&'g str] {
        self.folders.get_or_init(|| {
            let graph = self.world.graph;
            let packages = graph.packages.all.iter();
            let packages = packages.filter(|package| package.is_boundary);
            let mut folders: BTreeSet<&str> = packages.map(|package| &*package.dir).collect();
            folders.insert("");
            // A module of Gradle needs no manifest of its own.
            for (_, file) in graph.project.files() {
                folders.extend(file.path.split_once("/src/main/").map(|(dir, _)| dir));
            }
            folders.into_iter().collect()
        })
    }

    pub fn folder(&self, home: Home) -> &'g str {
        self.folders()[home]
    }

    /// The innermost package around a file or a folder.
    pub fn home(&self, file: &str) -> Home {
        let folders = self.folders();
        let position = |dir: &str| folders.binary_search(&dir).ok();
        // What is below a module's sources is its own, though a web client there has a manifest.
        let module = match file.split_once("/src/main/") {
            Some((module, _)) => module,
            None if file.starts_with("src/main/") => "",
            None => file,
        };
        path::ancestors(module)
            .find_map(position)
            .unwrap_or_default()
    }

    /// The other packages that are in some program with `home`.
    pub fn companions(&self, home: Home) -> &BTreeSet<Home> {
        &self.companions.get_or_init(|| self.find_companions())[home]
    }

    /// Whether `file` is in some program with the package `home`.
    pub fn runs_with(&self, home: Home, file: &str) -> bool {
        let other = self.home(file);
        other == home || self.companions(home).contains(&other)
    }

    fn find_companions(&self) -> Vec<BTreeSet<Home>> {
        let graph = self.world.graph;
        let mut has_code = BTreeSet::new();
        let mut programs = BTreeSet::new();
        let mut uses = vec![BTreeSet::new(); self.folders().len()];
        for (id, file) in graph.project.files() {
            if !file.is_product() || file.summary().is_none() {
                continue;
            }
            let home = self.home(&file.path);
            has_code.insert(home);
            let below = path::below(&file.path, self.folder(home)).unwrap_or_default();
            let mut frameworks = graph.frameworks.iter();
            if frameworks.any(|framework| framework.pack.programs.has(below)) {
                programs.insert(home);
            }
            let edges = graph.imports.from(id).iter();
            uses[home].extend(edges.map(|edge| self.home(&graph.project[edge.to].path)));
        }
        self.add_declared_uses(&mut uses);

        let mut companions = vec![BTreeSet::new(); uses.len()];
        for &top in &has_code {
            let mut members = BTreeSet::from([top]);
            let mut waiting = vec![top];
            while let Some(home) = waiting.pop() {
                for &used in &uses[home] {
                    if has_code.contains(&used) && !programs.contains(&used) && members.insert(used)
                    {
                        waiting.push(used);
                    }
                }
            }
            for &member in &members {
                companions[member].extend(members.iter().filter(|other| **other != member));
            }
        }
        companions
    }

    /// Adds the packages that each manifest names as projects or artifacts. A framework that scans
    /// for classes finds theirs, though no code imports them.
    fn add_declared_uses(&self, uses: &mut [BTreeSet<Home>]) {
        let graph = self.world.graph;
        let mut by_name: FxHashMap<&str, Vec<Home>> = FxHashMap::default();
        for (home, folder) in self.folders().iter().enumerate().skip(1) {
            by_name.entry(path::name(folder)).or_default().push(home);
        }
        let is_separator = |c: char| !c.is_alphanumeric() && !"-_.".contains(c);
        for package in &graph.packages.all {
            let text = graph.project.read_text(package.manifest);
            let home = self.home(&graph.project[package.manifest].path);
            for line in text.as_deref().unwrap_or_default().lines() {
                let marks = ["project(", "<ProjectReference", "<artifactId>"];
                let Some((_, named)) = marks.iter().find_map(|mark| line.split_once(mark)) else {
                    continue;
                };
                for word in named.split(is_separator) {
                    uses[home].extend(by_name.get(word).into_iter().flatten());
                }
            }
        }
    }

    /// The product's types that may inherit from one with any of these last names, however
    /// indirectly. The names are not resolved, so namesakes are among them.
    pub fn possible_heirs(&self, names: impl Iterator<Item = &'g str>) -> Vec<Symbol> {
        let project = self.world.project;
        let heirs = self.heirs.get_or_init(|| {
            let mut heirs: FxHashMap<_, Vec<_>> = FxHashMap::default();
            for (file, found) in project.files().filter(|(_, file)| file.is_core()) {
                let summary = found.summary().into_iter();
                for (decl, declared) in summary.flat_map(|summary| summary.declared()) {
                    for base in &declared.bases {
                        let named = heirs.entry(Names::last(base)).or_default();
                        named.push(Symbol { file, decl });
                    }
                }
            }
            heirs
        });
        let mut waiting: Vec<&str> = names.collect();
        let mut seen = FxHashSet::default();
        let mut found = BTreeSet::new();
        while let Some(name) = waiting.pop() {
            if seen.insert(name) {
                for heir in heirs.get(name).into_iter().flatten() {
                    found.insert(*heir);
                    waiting.push(heir.get(project).name.as_str());
                }
            }
        }
        found.into_iter().collect()
    }

    /// The innermost declaration around a node, or the one whose annotation it is in.
    pub fn declaration_of(&self, site: Site<'g>) -> Option<Symbol> {
        let path = site.path_from_root();
        let annotated = path
            .windows(2)
            .rfind(|pair| pair[1].node.kind() == Kind::Decorator);
        self.world.around(annotated.map_or(site, |pair| pair[0]))
    }

    /// The product's files in the language of a pack.
    pub fn units(&self, framework: &'g Framework) -> impl Iterator<Item = &'g Unit> + use<'g> {
        let world = self.world;
        let files = world.project.files();
        let own = files.filter(move |(_, file)| file.is_core() && framework.speaks(file.family()));
        own.filter_map(move |(id, _)| world.unit(id))
    }

    /// Each identifier in the code of a pack's language that is the last name of one of `names`,
    /// outside of imports.
    pub fn mentions<'n>(
        &self,
        framework: &'g Framework,
        names: impl Iterator<Item = &'n str>,
    ) -> Vec<Site<'g>> {
        let words: BTreeSet<&str> = names.map(Names::last).collect();
        let finders: Vec<_> = words.iter().map(memchr::memmem::Finder::new).collect();
        let mut found = Vec::new();
        if finders.is_empty() {
            return found;
        }
        for unit in self.units(framework) {
            let text = unit.body.text().as_bytes();
            let is_letter = |at: usize| text.get(at).is_some_and(u8::is_ascii_alphanumeric);
            let mut spans = Vec::new();
            for finder in &finders {
                for start in finder.find_iter(text) {
                    let end = start + finder.needle().len();
                    if !is_letter(end) && !is_letter(start.wrapping_sub(1)) {
                        spans.push(Span::new(start as u32, end as u32));
                    }
                }
            }
            if !spans.is_empty() {
                spans.sort_by_key(|span| span.start);
                found.extend(identifiers_at(unit, &spans));
            }
        }
        found.sort_by_key(|site| site.key());
        found
    }
}

/// The identifiers at `spans`, outside of imports. An annotation lies outside the span of what it
/// stands on, so the whole tree is walked.
fn identifiers_at<'g>(unit: &'g Unit, spans: &[Span]) -> Vec<Site<'g>> {
    let mut found = Vec::new();
    let mut import_end = 0;
    for node in unit.body.root().walk() {
        match node.kind() {
            Kind::Import => import_end = node.span().end,
            Kind::Name | Kind::Key
                if node.span().start >= import_end
                    && spans
                        .binary_search_by_key(&node.span().start, |span| span.start)
                        .is_ok_and(|position| spans[position] == node.span()) =>
            {
                found.push(Site { unit, node });
            }
            _ => {}
        }
    }
    found
}
