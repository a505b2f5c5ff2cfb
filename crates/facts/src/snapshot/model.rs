//! What is known of every file and symbol, and the edges between them.

use std::collections::BTreeMap;

use crate::Reach;
use coderec_semantic::{Gap, run_of};
use coderec_syntax::Usage;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum FileKind {
    Source,
    Test,
    Config,
    Documentation,
    Generated,
    Asset,
    Other,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum DocClass {
    Spec,
    Operational,
    Informational,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Doc {
    pub doc_class: DocClass,
    pub is_canonical_spec: bool,
    pub spec_version: Option<String>,
    pub section_count: usize,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct SpecRef {
    /// Such as `§8.1`.
    #[serde(rename = "ref")]
    pub section: String,
    /// `explicit` or `inferred`.
    pub source: String,
    pub confidence: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FileEntry {
    pub path: String,
    pub kind: FileKind,
    pub language: Option<String>,
    pub lines: u32,
    pub bytes: usize,
    pub purpose: String,
    pub tags: Vec<String>,
    pub spec_refs: Vec<SpecRef>,
    pub is_entry: bool,
    pub is_parsed: bool,
    pub reach: Reach,
    pub module: Option<String>,
    /// As code would import it, with dots: `shop.orders.cart`. Empty unless it is parsed.
    pub module_name: String,
    pub doc: Option<Doc>,
    /// Of its text outside its symbols. It is never shown.
    pub own_hash: u64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum SymbolKind {
    Function,
    Type,
    /// A variable or a constant outside any type.
    #[default]
    Value,
    /// A field, a property or a constant of a type.
    Field,
    /// A member of an enum.
    Variant,
    /// A function with no name, which a framework runs.
    Closure,
}

impl SymbolKind {
    /// Whether it is data of a type.
    pub fn is_member(self) -> bool {
        matches!(self, Self::Field | Self::Variant)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct SymbolEntry {
    pub file: u32,
    /// After those of the types and functions around it. A namesake in its file has `#2` after it.
    pub name: String,
    /// With its package and namespaces, where its language has them and they add to `name`.
    pub namespaced: Option<String>,
    pub kind: SymbolKind,
    pub parent: Option<u32>,
    /// The line of its name. Then its first and last.
    pub line: u32,
    pub lines: (u32, u32),
    pub signature: String,
    /// The first sentence of its doc.
    pub summary: Option<String>,
    pub is_exported: bool,
    pub is_test: bool,
    pub is_constructor: bool,
    /// What a framework takes it for, such as `job`.
    pub role: Option<String>,
    pub spec_refs: Vec<SpecRef>,
    /// Of its text outside the symbols in it. It is never shown.
    pub own_hash: u64,
}

impl SymbolEntry {
    /// Its name without the mark that tells it from a namesake in its file.
    pub fn plain(&self) -> &str {
        match self.name.rsplit_once('#') {
            Some((name, order)) if order.parse::<u32>().is_ok() => name,
            _ => &self.name,
        }
    }

    /// Its name as it is declared.
    pub fn bare(&self) -> &str {
        match self.kind {
            SymbolKind::Closure => self.plain(),
            _ => self.plain().rsplit('.').next().unwrap_or_default(),
        }
    }

    /// Whether it is declared by its name at the top of its file.
    pub fn is_top_level(&self) -> bool {
        self.parent.is_none() && !self.kind.is_member() && self.kind != SymbolKind::Closure
    }

    pub fn has_line(&self, line: u32) -> bool {
        (self.lines.0..=self.lines.1).contains(&line)
    }
}

/// A symbol or, with none, the top level of a file. Both are positions in the snapshot.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Node {
    pub file: u32,
    pub symbol: Option<u32>,
}

/// How one node depends on another, the surest first.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "lowercase")]
pub enum Via {
    Call,
    /// It names the other as a value or a type.
    Reference,
    Import,
    /// A framework joins them.
    Convention,
    /// It may call the other: an override, or what a variable holds.
    Dispatch,
    /// It calls a method of the same name on a receiver that is unknown.
    Name,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Edge {
    pub to: Node,
    pub from: Node,
    pub line: u32,
    pub via: Via,
    pub usage: Usage,
}

/// A call that may lead into the repository, but was not bound.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Unresolved {
    pub from: Node,
    pub line: u32,
    pub name: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RouteEntry {
    /// The method and the path.
    pub name: String,
    pub handler: Node,
    /// The file and the line that declare it.
    pub declared: (u32, u32),
    pub guards: Vec<String>,
    /// The files that put those guards there.
    pub guard_files: Vec<u32>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct VariableEntry {
    pub name: String,
    /// Files and lines.
    pub reads: Vec<(u32, u32)>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Snapshot {
    /// By path.
    pub files: Vec<FileEntry>,
    /// By file, then in the order of the text.
    pub symbols: Vec<SymbolEntry>,
    /// By where they lead. Of two nodes, the surest edge alone.
    pub edges: Vec<Edge>,
    /// Every use of a symbol, by where it leads.
    pub sites: Vec<Edge>,
    /// Each field that a base or an interface has too, and that other field.
    pub redeclared: Vec<(u32, u32)>,
    /// By where they stand.
    pub unresolved: Vec<Unresolved>,
    /// By the name of a field: the files and lines at which a value of an unknown type has a member
    /// of that name.
    pub unresolved_fields: BTreeMap<String, Vec<(u32, u32)>>,
    pub routes: Vec<RouteEntry>,
    pub variables: Vec<VariableEntry>,
    /// Each as its name, its version and its manifest.
    pub dependencies: Vec<[String; 3]>,
    pub module_edges: Vec<[String; 2]>,
    /// The files that could not be read in full.
    pub gaps: Vec<Gap>,
    /// Whether the root is only a part of its repository.
    pub is_partial: bool,
    /// What the user should know of how the canonical spec was chosen.
    pub notes: Vec<String>,
}

impl Snapshot {
    pub fn file(&self, path: &str) -> Option<u32> {
        self.files
            .binary_search_by(|it| it.path.as_str().cmp(path))
            .ok()
            .map(|at| at as u32)
    }

    pub fn path(&self, file: u32) -> &str {
        &self.files[file as usize].path
    }

    pub fn symbol(&self, node: Node) -> Option<&SymbolEntry> {
        node.symbol.map(|it| &self.symbols[it as usize])
    }

    pub fn node(&self, symbol: u32) -> Node {
        Node {
            file: self.symbols[symbol as usize].file,
            symbol: Some(symbol),
        }
    }

    /// The symbols of a file.
    pub fn symbols_in(
        &self,
        file: u32,
    ) -> impl DoubleEndedIterator<Item = (u32, &SymbolEntry)> + Clone {
        let [start, end] =
            [file, file + 1].map(|at| self.symbols.partition_point(|it| it.file < at));
        (start as u32..end as u32).zip(&self.symbols[start..end])
    }

    /// The innermost symbol around a line, other than a field.
    pub fn around(&self, file: u32, line: u32) -> Node {
        let found = self
            .symbols_in(file)
            .rfind(|(_, symbol)| !symbol.kind.is_member() && symbol.has_line(line));
        Node {
            file,
            symbol: found.map(|(position, _)| position),
        }
    }

    /// Whether `symbol` is declared in a function or in the value of a variable, and not in a type.
    pub fn is_local(&self, symbol: &SymbolEntry) -> bool {
        let parent = symbol
            .parent
            .map(|parent| self.symbols[parent as usize].kind);
        parent.is_some_and(|kind| kind != SymbolKind::Type && !kind.is_member())
    }

    /// `node`, and each symbol around it.
    pub fn outward(&self, node: Node) -> impl Iterator<Item = u32> {
        std::iter::successors(node.symbol, |it| self.symbols[*it as usize].parent)
    }

    pub fn edges_to(&self, node: Node) -> &[Edge] {
        run_of(&self.edges, node, |it| it.to)
    }

    /// The files and lines that may use `symbol`, if it is a field, on a value whose type is not
    /// known.
    pub fn unresolved_accesses(&self, symbol: &SymbolEntry) -> &[(u32, u32)] {
        self.unresolved_fields
            .get(symbol.bare())
            .filter(|_| symbol.kind.is_member())
            .map_or(&[], Vec::as_slice)
    }

    /// The fields above and below `field` in its type's hierarchy that are the same field of a
    /// value.
    pub fn same_fields(&self, field: u32) -> Vec<Node> {
        let other = |&(own, base): &(u32, u32)| {
            if own == field {
                Some(base)
            } else {
                (base == field).then_some(own)
            }
        };
        self.redeclared
            .iter()
            .filter_map(other)
            .map(|symbol| self.node(symbol))
            .collect()
    }

    pub fn sites_of(&self, node: Node) -> &[Edge] {
        run_of(&self.sites, node, |site| site.to)
    }

    /// As `path::Type.method`, or as a path.
    pub fn name(&self, node: Node) -> String {
        self.symbol(node).map_or_else(
            || self.path(node.file).to_owned(),
            |it| format!("{}::{}", self.path(node.file), it.name),
        )
    }

    pub fn is_test(&self, node: Node) -> bool {
        self.files[node.file as usize].kind == FileKind::Test
            || self.symbol(node).is_some_and(|it| it.is_test)
    }
}
