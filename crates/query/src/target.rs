//! What a target names: a file, a folder, `file:line`, `file::symbol`, a name as its language writes
//! it, or an endpoint.

use coderec_facts::Endpoint;
use coderec_facts::snapshot::{EndpointEntry, Fact, Node, Snapshot, SymbolEntry, SymbolKind};
use coderec_semantic::TypedName;
use coderec_source::prose::some_of;
use coderec_source::{path, redact};

use crate::endpoints::{self, Request};

/// An error suggests this many near names.
const MAX_SUGGESTIONS: usize = 5;

/// An error lists this many of the things that a target may mean.
const MAX_CANDIDATES: usize = 12;

#[derive(Debug, thiserror::Error)]
pub enum TargetError {
    #[error(
        "the target is empty; give a file, a folder, file:line, file::symbol, a declared name or an endpoint"
    )]
    Empty,
    #[error("{target} names nothing in the source; {}", advice(.near))]
    Unknown { target: String, near: Vec<String> },
    #[error("{target} may mean {} things; give one of {}", .candidates.len(), some_of(.candidates.iter().cloned(), MAX_CANDIDATES))]
    Ambiguous {
        target: String,
        candidates: Vec<String>,
    },
    #[error("{file} has {lines} lines, and no line {line}; give one that it has")]
    NoLine { file: String, line: u32, lines: u32 },
}

fn advice(near: &[String]) -> String {
    match near {
        [] => "nothing is spelled like it; try a shorter name, or other words".to_owned(),
        _ => format!("the nearest: {}", near.join(", ")),
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Target {
    Folder(String),
    File(u32),
    /// One symbol, with its overloads.
    Symbols(Vec<u32>),
    /// The positions of the endpoints of one name. Several services may each have one.
    Endpoints(Vec<u32>),
}

/// The edit distance from `typed`, which is in lower case, to `name`, if a typing error could explain
/// it.
fn typo_distance(typed: &str, name: &str) -> Option<usize> {
    if typed.len().abs_diff(name.len()) > 3 {
        return None;
    }
    // One error is allowed, and one more for every five letters.
    let distance = strsim::damerau_levenshtein(typed, &name.to_lowercase());
    (distance <= 1 + typed.len() / 5).then_some(distance)
}

/// The endpoints, files and symbols that are spelled most like `written`, in one file or in all.
pub(crate) fn near(snapshot: &Snapshot, written: &str, within: Option<u32>) -> Vec<String> {
    let last_part = written.rsplit(['/', ':', '\\', '#']).next();
    let file_name = last_part.unwrap_or(written).to_lowercase();
    let bare_name = file_name.rsplit('.').next().unwrap_or(&file_name);

    let mut found: Vec<(usize, Node)> = Vec::new();
    if within.is_none() {
        for (position, file) in (0..).zip(&snapshot.files) {
            let distance = typo_distance(&file_name, path::name(&file.path))
                .or_else(|| typo_distance(&file_name, path::stem(&file.path)));
            if let Some(distance) = distance {
                found.push((distance, Node::top_level(position)));
            }
        }
    }
    if within.is_some() || !written.contains('/') {
        for (position, symbol) in nameable(snapshot, within) {
            if let Some(distance) = typo_distance(bare_name, symbol.bare()) {
                found.push((distance, snapshot.node(position)));
            }
        }
    }
    found.sort_by_key(|(distance, node)| (*distance, snapshot.is_test(*node), *node));
    found.truncate(MAX_SUGGESTIONS);
    let mut names = match within {
        Some(_) => Vec::new(),
        None => near_endpoints(snapshot, written),
    };
    if Request::parse(written).is_none() || names.is_empty() {
        names.extend(found.iter().map(|(_, node)| snapshot.name(*node)));
    }
    names.truncate(MAX_SUGGESTIONS);
    names
}

/// The endpoints that answer the path of `written` by another method, and then those that are
/// spelled like it.
fn near_endpoints(snapshot: &Snapshot, written: &str) -> Vec<String> {
    let request = Request::parse(written);
    let typed = request
        .map_or(written, |request| request.path)
        .to_lowercase();
    let mut found = Vec::new();
    for entry in &snapshot.endpoints {
        let (_, path) = entry.method_and_path();
        let fit = request.and_then(|request| {
            Request {
                method: "",
                ..request
            }
            .fit(entry)
        });
        let distance = match fit {
            Some(fit) => Some(fit.penalty() as usize),
            None => typo_distance(&typed, path),
        };
        if let Some(distance) = distance {
            found.push((distance, entry.key(snapshot).to_string()));
        }
    }
    found.sort();
    found.dedup();
    found.into_iter().map(|(_, key)| key).collect()
}

/// The symbols that can be targets, in one file or in all.
fn nameable(snapshot: &Snapshot, within: Option<u32>) -> impl Iterator<Item = (u32, &SymbolEntry)> {
    (0..).zip(&snapshot.symbols).filter(move |(_, symbol)| {
        !symbol.is_inline && within.is_none_or(|file| file == symbol.file)
    })
}

/// The file and the line of `file:12`, `file:L12` or `file:12-20`.
fn file_and_line(snapshot: &Snapshot, target: &str) -> Option<(u32, u32)> {
    let (file, lines) = target.rsplit_once(':')?;
    let first = lines.trim_start_matches('L').split('-').next()?;
    Some((snapshot.file(file)?, first.parse().ok()?))
}

/// The symbols that `name` may mean, in one file or in all.
fn symbols_named<'s>(
    snapshot: &'s Snapshot,
    name: &TypedName,
    within: Option<u32>,
) -> Vec<(u32, &'s SymbolEntry)> {
    let has_name = |symbol: &SymbolEntry| match symbol.kind {
        // Closures of one name are not overloads of each other, so each is a target of its own.
        SymbolKind::Closure => name.is_tail_of(&symbol.name),
        _ => name.is_tail_of(symbol.plain()) || name.is(&symbol.name),
    };
    let has_full_name = |symbol: &SymbolEntry| match &symbol.namespaced {
        Some(namespaced) => name.is_tail_of(namespaced),
        None => {
            let module = &snapshot.files[symbol.file as usize].module_name;
            name.is_tail_of(&format!("{module}.{}", symbol.plain()))
        }
    };
    let mut found: Vec<_> = nameable(snapshot, within)
        .filter(|(_, symbol)| has_name(symbol))
        .collect();
    if found.is_empty() {
        found = nameable(snapshot, within)
            .filter(|(_, symbol)| name.ends_with(symbol.bare()) && has_full_name(symbol))
            .collect();
    }

    // Fields share their names with many other things, and would make most names ambiguous.
    if found.iter().any(|(_, symbol)| !symbol.kind.is_member()) {
        found.retain(|(_, symbol)| !symbol.kind.is_member());
    }
    // Within one file, `total` means the function of that name, and not `Cart.total` too.
    let mut files = found.iter().map(|(_, symbol)| symbol.file);
    let first_file = files.next();
    let is_in_one_file = files.all(|file| Some(file) == first_file);
    if is_in_one_file && found.iter().any(|(_, symbol)| name.is(symbol.plain())) {
        found.retain(|(_, symbol)| name.is(symbol.plain()));
    }
    found
}

/// The files whose paths end in the folders and the name of `tail`.
fn files_ending_with(snapshot: &Snapshot, tail: &str) -> Vec<u32> {
    let mut files = Vec::new();
    for (position, file) in (0..).zip(&snapshot.files) {
        let head = file.path.strip_suffix(tail);
        if head.is_some_and(|head| head.ends_with('/')) {
            files.push(position);
        }
    }
    files
}

/// `written` as an error may show it.
pub(crate) fn shown(written: &str) -> String {
    crate::printable(&redact::clean(written))
}

impl Target {
    pub fn of(snapshot: &Snapshot, written: &str) -> Result<Self, TargetError> {
        if written.trim().is_empty() {
            return Err(TargetError::Empty);
        }
        let trimmed = written.trim();
        // A slash alone is the root of the repository, and `GET /` that of a site.
        if let Some(request) = Request::parse(trimmed).filter(|_| trimmed != "/") {
            let mut answers = endpoints::named(snapshot, trimmed);
            if answers.is_empty() || request.method.is_empty() {
                answers = request.answers(snapshot);
            }
            if !answers.is_empty() {
                return Self::of_endpoints(snapshot, answers, written);
            }
        }
        let of_code = Self::of_code(snapshot, written);
        let named = endpoints::named(snapshot, trimmed);
        let is_endpoint = !named.is_empty()
            && match &of_code {
                // A field of a schema's class only declares the endpoint of its name.
                Ok(Self::Symbols(overloads)) => {
                    trimmed.contains('.')
                        && snapshot.symbols[overloads[0] as usize].kind.is_member()
                }
                Ok(_) => false,
                Err(TargetError::Ambiguous { .. }) => trimmed.contains(['.', '/']),
                Err(_) => true,
            };
        if is_endpoint {
            Self::of_endpoints(snapshot, named, written)
        } else {
            of_code
        }
    }

    fn of_endpoints(
        snapshot: &Snapshot,
        positions: Vec<u32>,
        written: &str,
    ) -> Result<Self, TargetError> {
        let candidates = endpoints::keys(snapshot, &positions);
        if candidates.len() > 1 {
            return Err(TargetError::Ambiguous {
                target: shown(written),
                candidates,
            });
        }
        Ok(Self::Endpoints(positions))
    }

    fn of_code(snapshot: &Snapshot, written: &str) -> Result<Self, TargetError> {
        let target = written
            .trim()
            .trim_start_matches("./")
            .trim_end_matches('/');
        if let Some(file) = snapshot.file(target) {
            return Ok(Self::File(file));
        }
        let dir = if target == "." { "" } else { target };
        let mut files = snapshot.files.iter();
        if files.any(|file| path::is_within(&file.path, dir)) {
            return Ok(Self::Folder(dir.to_owned()));
        }
        match file_and_line(snapshot, target) {
            Some((file, line)) => Self::at_line(snapshot, file, line),
            None => Self::by_name(snapshot, target, written),
        }
    }

    /// The innermost symbol around a line. That is a field only where the line is in no method.
    fn at_line(snapshot: &Snapshot, file: u32, line: u32) -> Result<Self, TargetError> {
        let lines = snapshot.files[file as usize].lines;
        if line == 0 || line > lines {
            let file = snapshot.path(file).to_owned();
            return Err(TargetError::NoLine { file, line, lines });
        }
        let around = snapshot.around(file, line);
        let starts_here = snapshot
            .symbol(around)
            .is_some_and(|outer| outer.line == line);
        let field = snapshot.symbols_in(file).find(|(_, symbol)| {
            symbol.kind.is_member() && symbol.parent == around.symbol && symbol.has_line(line)
        });
        Ok(match (field, around.symbol) {
            (Some((field, _)), _) if !starts_here => Self::Symbols(vec![field]),
            (_, Some(symbol)) => Self::Symbols(vec![symbol]),
            (_, None) => Self::File(file),
        })
    }

    /// The symbol, the file or the module that `target` names. Errors show it as it was `written`.
    fn by_name(snapshot: &Snapshot, target: &str, written: &str) -> Result<Self, TargetError> {
        let (within, name) = match target.split_once("::") {
            Some((path, name)) if let Some(file) = snapshot.file(path) => (Some(file), name),
            _ => (None, target),
        };
        let name = TypedName::new(name);
        let symbols = symbols_named(snapshot, &name, within);
        let files = files_ending_with(snapshot, target);

        // Overloads are one candidate, and tests come last.
        let mut candidates: Vec<(bool, String)> = Vec::new();
        for (position, symbol) in &symbols {
            let is_test = snapshot.is_test(snapshot.node(*position));
            let path = snapshot.path(symbol.file);
            candidates.push((is_test, format!("{path}::{}", symbol.plain())));
        }
        for file in &files {
            candidates.push((false, snapshot.path(*file).to_owned()));
        }
        candidates.sort();
        candidates.dedup();

        if candidates.len() > 1 {
            return Err(TargetError::Ambiguous {
                target: shown(written),
                candidates: candidates.into_iter().map(|(_, name)| name).collect(),
            });
        }
        if let Some(file) = files.first() {
            return Ok(Self::File(*file));
        }
        if !symbols.is_empty() {
            let positions = symbols.iter().map(|(position, _)| *position);
            return Ok(Self::Symbols(positions.collect()));
        }
        if within.is_none()
            && let Some(module) = Self::module(snapshot, &name)
        {
            return Ok(module);
        }
        Err(TargetError::Unknown {
            target: shown(written),
            near: near(snapshot, target, within),
        })
    }

    /// The file that code imports as `name`, or the folder if its files are one package.
    fn module(snapshot: &Snapshot, name: &TypedName) -> Option<Self> {
        if !name.is_qualified() {
            return None;
        }
        let files: Vec<u32> = (0..)
            .zip(&snapshot.files)
            .filter(|(_, file)| name.is_tail_of(&file.module_name))
            .map(|(position, _)| position)
            .collect();
        let (&first, others) = files.split_first()?;
        if others.is_empty() {
            return Some(Self::File(first));
        }
        let folder_of = |file: u32| path::parent(snapshot.path(file));
        let folder = folder_of(first);
        let is_one_package = others.iter().all(|other| folder_of(*other) == folder);
        is_one_package.then(|| Self::Folder(folder.to_owned()))
    }

    /// The endpoints that it is, if any.
    pub fn endpoints<'s>(
        &'s self,
        snapshot: &'s Snapshot,
    ) -> impl Iterator<Item = (&'s EndpointEntry, &'s Endpoint)> {
        let positions = match self {
            Self::Endpoints(positions) => &positions[..],
            _ => &[],
        };
        positions.iter().filter_map(|position| {
            let entry = &snapshot.endpoints[*position as usize];
            Some((entry, entry.description.as_deref()?))
        })
    }

    /// The known handlers of those endpoints, each as a target of its own.
    pub(crate) fn handlers(&self, snapshot: &Snapshot) -> Vec<Self> {
        let mut handlers: Vec<Node> = self
            .endpoints(snapshot)
            .filter_map(|(entry, _)| entry.handler)
            .collect();
        handlers.sort_unstable();
        handlers.dedup();
        let target = |handler: Node| match handler.symbol {
            Some(symbol) => Self::Symbols(vec![symbol]),
            None => Self::File(handler.file),
        };
        handlers.into_iter().map(target).collect()
    }

    /// The target and all that is declared in it, in order. Inline closures are left out, since their
    /// owners stand for them.
    pub(crate) fn nodes(&self, snapshot: &Snapshot) -> Vec<Node> {
        let nodes_of = |file: u32| {
            let symbols = snapshot
                .symbols_in(file)
                .filter(|(_, symbol)| !symbol.is_inline)
                .map(|(position, _)| snapshot.node(position));
            std::iter::once(Node::top_level(file)).chain(symbols)
        };
        match self {
            Self::Folder(dir) => (0..)
                .zip(&snapshot.files)
                .filter(|(_, file)| path::is_within(&file.path, dir))
                .flat_map(|(position, _)| nodes_of(position))
                .collect(),
            Self::File(file) => nodes_of(*file).collect(),
            Self::Symbols(overloads) => nodes_of(snapshot.node(overloads[0]).file)
                .filter(|node| {
                    snapshot
                        .outward(*node)
                        .any(|outer| overloads.contains(&outer))
                })
                .collect(),
            Self::Endpoints(_) => {
                let handlers = self.handlers(snapshot).into_iter();
                handlers
                    .flat_map(|handler| handler.nodes(snapshot))
                    .collect()
            }
        }
    }

    /// What other code would name in order to use it: the symbol, or the files and what they
    /// export.
    pub fn named(&self, snapshot: &Snapshot) -> Vec<Node> {
        if let Self::Symbols(overloads) = self {
            return vec![snapshot.node(overloads[0])];
        }
        if let Self::Endpoints(_) = self {
            return self
                .endpoints(snapshot)
                .filter_map(|(entry, _)| entry.handler)
                .collect();
        }
        let mut nodes = self.nodes(snapshot);
        nodes.retain(|node| {
            let symbol = snapshot.symbol(*node);
            symbol.is_none_or(|symbol| symbol.is_exported && symbol.is_top_level())
        });
        nodes
    }

    pub(crate) fn name(&self, snapshot: &Snapshot) -> String {
        match self {
            Self::Folder(dir) => format!("{}/", path::shown(dir)),
            Self::File(file) => snapshot.path(*file).to_owned(),
            Self::Symbols(overloads) => snapshot.name(snapshot.node(overloads[0])),
            Self::Endpoints(positions) => endpoints::keys(snapshot, positions).concat(),
        }
    }
}
