//! Resolves the languages whose names live in namespaces that span files: Java, Kotlin, C#, Ruby,
//! PHP, Elixir, C and C++. We call these languages nominal.
//!
//! One tree of qualified names is built from the declarations themselves, so it does not depend on
//! where a file is. If a name is declared twice, the nearer file wins.

mod files;
mod imports;
mod lookup;
mod visibility;

use coderec_source::path;
use coderec_syntax::{Decl, DeclKind, Dialect, Family, Flags, Name, Summary, pascal_case};
use rustc_hash::FxHashMap;

pub(super) use self::files::FileResolver;
use super::{Symbol, summary};
use crate::{Ecosystem, FileId, Package, Packages, Project};

/// The files whose `@using` and `@namespace` lines apply to all Razor files below their folder.
const RAZOR_IMPORT_FILES: [&str; 2] = ["_Imports.razor", "_ViewImports.cshtml"];

/// One qualified name, such as `com.example.Cart`.
#[derive(Default)]
struct NameNode {
    parent: Option<u32>,
    children: FxHashMap<Name, u32>,
    /// The declarations with this name, sorted by [`RubyRank`] and then by file.
    symbols: Vec<Symbol>,
}

/// The tree of qualified names. Nodes refer to each other by their index in `nodes`.
#[derive(Default)]
pub(super) struct Namespaces {
    nodes: Vec<NameNode>,
    roots: FxHashMap<Family, u32>,
    of_decl: FxHashMap<Symbol, u32>,
    /// The node of each file's package, or of its language's root if it has none.
    of_file: FxHashMap<FileId, u32>,
    /// The manifest of each C# file's project.
    projects: FxHashMap<FileId, FileId>,
    /// By folder, the files whose `using` lines apply to the C# or the Razor files below that
    /// folder.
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
            .map(|package| (package.dir.as_str(), package))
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
            if let Some(package) = owner {
                this.projects.insert(file, package.manifest);
            }
            if RAZOR_IMPORT_FILES.contains(&path::name(at)) {
                this.shared
                    .entry(path::parent(at).to_owned())
                    .or_default()
                    .push(file);
            } else if family == Family::CSharp
                && summary
                    .imports
                    .iter()
                    .any(|import| import.flags.contains(Flags::STATIC))
            {
                this.shared
                    .entry(owner.map(|package| package.dir.clone()).unwrap_or_default())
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
            for (decl, _) in summary.declared().filter(|(_, decl)| !decl.is_attached()) {
                this.add(summary, family, Symbol { file, decl });
            }
        }
        // A C++ member that is defined outside its class needs the class, which a later file may
        // declare.
        for &(file, summary, family) in &files {
            for (decl, _) in summary.declared().filter(|(_, decl)| decl.is_attached()) {
                this.add(summary, family, Symbol { file, decl });
            }
        }
        for node in &mut this.nodes {
            node.symbols
                .sort_by_cached_key(|symbol| (RubyRank::of(project, *symbol), *symbol));
        }
        this
    }

    fn root_or_new(&mut self, family: Family) -> u32 {
        // Java and Kotlin call each other, so they share a tree.
        let family = if family == Family::Kotlin {
            Family::Java
        } else {
            family
        };
        *self.roots.entry(family).or_insert_with(|| {
            self.nodes.push(NameNode::default());
            self.nodes.len() as u32 - 1
        })
    }

    /// Returns the node at the dotted `path` below `from`, and creates it if necessary.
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
        if child == next {
            self.nodes.push(NameNode {
                parent: Some(parent),
                ..NameNode::default()
            });
        }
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
        // The ordinary members of a type are found through the file's index instead.
        if decl.name.is_empty()
            || !is_scope
                && !is_constant
                && owner.is_some_and(|(parent, _)| parent.kind != DeclKind::Namespace)
        {
            return;
        }
        if let Some(qualifier) = decl.subject.as_deref()
            && decl.kind != DeclKind::Alias
        {
            // In Ruby and C++, `class A::B` refers to an existing `A` and does not declare one.
            if matches!(family, Family::Ruby | Family::C) && decl.kind != DeclKind::Namespace {
                let first = qualifier.split('.').next().unwrap_or_default();
                let holder = self
                    .outward(around)
                    .find(|node| self.child(*node, first).is_some());
                let opened = || {
                    self.opened(summary, symbol.file)
                        .find(|node| self.child(*node, first).is_some())
                };
                around = match holder.or_else(opened) {
                    Some(found) => found,
                    None if family == Family::Ruby => self.outward(around).last().unwrap_or(around),
                    None => around,
                };
            }
            around = self.descend(around, qualifier);
        }
        let is_constructor = decl.is_attached()
            && decl
                .subject
                .as_deref()
                .and_then(|qualifier| qualifier.rsplit('.').next())
                == Some(&decl.name);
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

    /// Lists the namespaces that a file opens with `using namespace`.
    fn opened(&self, summary: &Summary, file: FileId) -> impl Iterator<Item = u32> {
        let root = self.root(file);
        summary.imports.iter().filter_map(move |import| {
            import
                .source
                .split('.')
                .try_fold(root?, |node, name| self.child(node, name))
        })
    }

    fn child(&self, node: u32, name: &str) -> Option<u32> {
        self.nodes[node as usize].children.get(name).copied()
    }

    /// Yields `node` and then each namespace around it.
    fn outward(&self, node: u32) -> impl Iterator<Item = u32> {
        std::iter::successors(Some(node), |node| self.nodes[*node as usize].parent)
    }

    fn root(&self, file: FileId) -> Option<u32> {
        self.outward(*self.of_file.get(&file)?).last()
    }

    /// Returns every declaration with the same qualified name as `symbol`.
    pub fn namesakes(&self, symbol: Symbol) -> &[Symbol] {
        self.of_decl
            .get(&symbol)
            .map_or(&[], |node| &self.nodes[*node as usize].symbols)
    }

    /// Whether two C# files are compiled together.
    pub fn is_same_project(&self, a: FileId, b: FileId) -> bool {
        self.projects.get(&a) == self.projects.get(&b)
    }
}

/// How good a claim a file has to a Ruby constant, which any number of files may reopen. The
/// best comes first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum RubyRank {
    /// The file is named after the constant, so Zeitwerk loads it for that constant.
    Home,
    /// The file adds something to the constant.
    Contributor,
    /// The file only nests other classes or modules in the constant.
    Wrapper,
}

impl RubyRank {
    /// Ranks `symbol`. All symbols of other languages rank equally.
    pub fn of(project: &Project, symbol: Symbol) -> Self {
        let file = &project[symbol.file];
        let decl = symbol.get(project);
        if file.family() != Some(Family::Ruby) {
            return Self::Home;
        }
        let is_named = pascal_case(path::stem(&file.path)).eq_ignore_ascii_case(&decl.name);
        let mut members = summary(project, symbol.file)
            .members(symbol.decl)
            .map(|(_, member)| member)
            .peekable();
        let is_wrapper =
            members.peek().is_some() && members.all(|member: &Decl| member.kind.is_type());
        if is_named {
            Self::Home
        } else if is_wrapper {
            Self::Wrapper
        } else {
            Self::Contributor
        }
    }
}

/// Returns the implicit namespace of a Razor file. It starts with the namespace that an imports
/// file above it sets, or else with the project's, and continues with the folders in between.
fn razor_namespace(project: &Project, file: FileId, owner: Option<&Package>) -> String {
    let dir = path::parent(&project[file].path);
    let given = path::ancestors(dir).find_map(|above| {
        let imports = RAZOR_IMPORT_FILES
            .iter()
            .find_map(|name| project.id_in(above, name))?;
        Some((above, summary(project, imports).package.as_deref()?))
    });
    let (base, namespace) = given
        .or(owner.map(|package| (package.dir.as_str(), package.root_namespace())))
        .unwrap_or_default();
    format!(
        "{namespace}.{}",
        path::below(dir, base).unwrap_or_default().replace('/', ".")
    )
}
