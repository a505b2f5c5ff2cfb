//! Languages whose names live in namespaces that span files: Java, Kotlin, C#, Ruby, PHP, Elixir, C
//! and C++.
//!
//! One tree of qualified names is drawn from the declarations themselves, so it holds wherever a
//! file lies. Where a name is declared twice, the nearer file wins.

mod files;
mod lookup;

use coderec_source::path;
use coderec_syntax::{Decl, DeclKind, Dialect, Family, Flags, Name, Summary, pascal_case};
use rustc_hash::FxHashMap;

pub(super) use self::files::Files;
use super::{Symbol, summary};
use crate::{Ecosystem, FileId, Package, Packages, Project};

#[derive(Default)]
struct Node {
    parent: Option<u32>,
    children: FxHashMap<Name, u32>,
    /// What is declared under this name, in the order of files. In Ruby the home of a constant
    /// comes first.
    symbols: Vec<Symbol>,
}

#[derive(Default)]
pub(super) struct Namespaces {
    nodes: Vec<Node>,
    roots: FxHashMap<Family, u32>,
    of_decl: FxHashMap<Symbol, u32>,
    /// The package of a file, or else its language's root.
    of_file: FxHashMap<FileId, u32>,
    /// The manifest of each C# file's project.
    projects: FxHashMap<FileId, FileId>,
    /// By folder, the files whose `using` lines hold for the C# below it, or for the Razor alone.
    shared: FxHashMap<String, Vec<FileId>>,
}

fn is_razor(project: &Project, file: FileId) -> bool {
    Dialect::of(&project[file].path) == Some(Dialect::Razor)
}

impl Namespaces {
    pub fn new(project: &Project, packages: &Packages) -> Self {
        let mut this = Self::default();
        let projects: FxHashMap<&str, &Package> = packages
            .of(Ecosystem::Nuget)
            .map(|it| (it.dir.as_str(), it))
            .collect();
        let files = project
            .files()
            .filter_map(|(id, file)| Some((id, file.summary()?, file.family()?)));
        let files: Vec<_> = files
            .filter(|(.., family)| family.is_nominal() || *family == Family::Template)
            .collect();
        for &(file, summary, family) in &files {
            let at = &project[file].path;
            let owner = path::ancestors(at)
                .find_map(|dir| projects.get(dir).copied())
                .filter(|_| family == Family::CSharp);
            this.projects.extend(owner.map(|it| (file, it.manifest)));
            if ["_Imports.razor", "_ViewImports.cshtml"].contains(&path::name(at)) {
                this.shared
                    .entry(path::parent(at).to_owned())
                    .or_default()
                    .push(file);
            } else if family == Family::CSharp
                && summary
                    .imports
                    .iter()
                    .any(|it| it.flags.contains(Flags::STATIC))
            {
                this.shared
                    .entry(owner.map(|it| it.dir.clone()).unwrap_or_default())
                    .or_default()
                    .push(file);
            }
            let root = this.root_or_new(family);
            let implied = || is_razor(project, file).then(|| razor_namespace(project, file, owner));
            let package = summary
                .package
                .as_deref()
                .map(str::to_owned)
                .or_else(implied)
                .unwrap_or_default();
            let node = this.descend(root, &package);
            this.of_file.insert(file, node);
            for (decl, _) in summary.declared().filter(|(_, it)| !it.is_attached()) {
                this.add(summary, family, Symbol { file, decl });
            }
        }
        // A C++ member that is defined outside its class needs the class, which a later file may
        // declare.
        for &(file, summary, family) in &files {
            for (decl, _) in summary.declared().filter(|(_, it)| it.is_attached()) {
                this.add(summary, family, Symbol { file, decl });
            }
        }
        for at in 0..this.nodes.len() {
            let mut symbols = std::mem::take(&mut this.nodes[at].symbols);
            symbols.sort_by_cached_key(|it| (this.ruby_rank(project, *it), *it));
            this.nodes[at].symbols = symbols;
        }
        this
    }

    fn root_or_new(&mut self, family: Family) -> u32 {
        *self
            .roots
            .entry(if family == Family::Kotlin {
                Family::Java
            } else {
                family
            })
            .or_insert_with(|| {
                self.nodes.push(Node::default());
                self.nodes.len() as u32 - 1
            })
    }

    /// The node at `path` below `from`, which is made if it is not there.
    fn descend(&mut self, from: u32, path: &str) -> u32 {
        path.split('.')
            .map(str::trim)
            .filter(|name| !name.is_empty())
            .fold(from, |parent, name| self.child_or_new(parent, name))
    }

    fn child_or_new(&mut self, parent: u32, name: &str) -> u32 {
        let next = self.nodes.len() as u32;
        let child = *self.nodes[parent as usize]
            .children
            .entry(name.into())
            .or_insert(next);
        self.nodes.extend((child == next).then(|| Node {
            parent: Some(parent),
            ..Node::default()
        }));
        child
    }

    fn add(&mut self, summary: &Summary, family: Family, symbol: Symbol) {
        let decl = summary.decl(symbol.decl);
        let owner = decl
            .parent
            .map(|id| (summary.decl(id), Symbol { decl: id, ..symbol }));
        let around = owner.map_or(self.of_file.get(&symbol.file), |(_, owner)| {
            self.of_decl.get(&owner)
        });
        let Some(mut around) = around.copied() else {
            return;
        };
        let is_scope = decl.kind.is_type() || decl.kind == DeclKind::Namespace;
        let is_constant = family == Family::Ruby && decl.name.starts_with(char::is_uppercase);
        if decl.name.is_empty()
            || !is_scope
                && !is_constant
                && owner.is_some_and(|(it, _)| it.kind != DeclKind::Namespace)
        {
            return;
        }
        if let Some(qualifier) = decl
            .subject
            .as_deref()
            .filter(|_| decl.kind != DeclKind::Alias)
        {
            // In Ruby and C++ the first name of `A::B` is looked up, and is not declared.
            if matches!(family, Family::Ruby | Family::C) && decl.kind != DeclKind::Namespace {
                let first = qualifier.split('.').next().unwrap_or_default();
                let holder = self
                    .outward(around)
                    .find(|node| self.child(*node, first).is_some());
                let opened = || {
                    self.opened(summary, symbol.file)
                        .find(|node| self.child(*node, first).is_some())
                };
                around = holder
                    .or_else(opened)
                    .or(self
                        .outward(around)
                        .last()
                        .filter(|_| family == Family::Ruby))
                    .unwrap_or(around);
            }
            around = self.descend(around, qualifier);
        }
        let is_constructor = decl.is_attached()
            && decl.subject.as_deref().and_then(|it| it.rsplit('.').next()) == Some(&decl.name);
        let node = self.child_or_new(
            around,
            if is_constructor {
                "constructor"
            } else {
                &decl.name
            },
        );
        self.of_decl.insert(symbol, node);
        if decl.kind != DeclKind::Namespace {
            self.nodes[node as usize].symbols.push(symbol);
        }
    }

    /// The namespaces that a file opens with `using namespace`.
    fn opened(&self, summary: &Summary, file: FileId) -> impl Iterator<Item = u32> {
        let root = self.root(file);
        summary.imports.iter().filter_map(move |it| {
            it.source
                .split('.')
                .try_fold(root?, |node, name| self.child(node, name))
        })
    }

    fn child(&self, node: u32, name: &str) -> Option<u32> {
        self.nodes[node as usize].children.get(name).copied()
    }

    /// `node`, and each namespace around it.
    fn outward(&self, node: u32) -> impl Iterator<Item = u32> {
        std::iter::successors(Some(node), |node| self.nodes[*node as usize].parent)
    }

    fn root(&self, file: FileId) -> Option<u32> {
        self.outward(*self.of_file.get(&file)?).last()
    }

    /// Everything that is declared under the same qualified name.
    pub fn namesakes(&self, symbol: Symbol) -> &[Symbol] {
        self.of_decl
            .get(&symbol)
            .map_or(&[], |node| &self.nodes[*node as usize].symbols)
    }

    /// Whether two C# files are compiled together.
    pub fn is_same_project(&self, a: FileId, b: FileId) -> bool {
        self.projects.get(&a) == self.projects.get(&b)
    }

    /// For a Ruby constant: 0 in the file that Zeitwerk loads for it, 1 where it has content, and 2
    /// where it only wraps others.
    pub fn ruby_rank(&self, project: &Project, symbol: Symbol) -> u8 {
        let file = &project[symbol.file];
        let decl = symbol.get(project);
        if file.family() != Some(Family::Ruby) {
            return 0;
        }
        let is_named = pascal_case(path::stem(&file.path)).eq_ignore_ascii_case(&decl.name);
        let mut members = summary(project, symbol.file)
            .members(symbol.decl)
            .map(|(_, it)| it)
            .peekable();
        let is_wrapper = members.peek().is_some() && members.all(|it: &Decl| it.kind.is_type());
        if is_named {
            0
        } else {
            1 + u8::from(is_wrapper)
        }
    }
}

/// The project's root namespace, or that which a file of imports above gives, and then the folders.
fn razor_namespace(project: &Project, file: FileId, owner: Option<&Package>) -> String {
    let dir = path::parent(&project[file].path);
    let given = path::ancestors(dir).find_map(|above| {
        let imports = ["_Imports.razor", "_ViewImports.cshtml"]
            .iter()
            .find_map(|name| project.id_in(above, name))?;
        Some((above, summary(project, imports).package.as_deref()?))
    });
    let (base, namespace) = given
        .or(owner.map(|it| (it.dir.as_str(), it.root_namespace())))
        .unwrap_or_default();
    format!(
        "{namespace}.{}",
        path::below(dir, base).unwrap_or_default().replace('/', ".")
    )
}
