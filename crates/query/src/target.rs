//! What a target names: a file, a folder, `file:line`, `file::symbol`, or a name as its language
//! writes it.

use coderec_facts::snapshot::{Node, Snapshot, SymbolEntry};
use coderec_semantic::TypedName;
use coderec_source::prose::some_of;
use coderec_source::{path, redact};

const SUGGESTIONS: usize = 5;

#[derive(Debug, thiserror::Error)]
pub enum TargetError {
    #[error(
        "the target is empty; give a file, a folder, file:line, file::symbol or a declared name"
    )]
    Empty,
    #[error("{target} names nothing in the source; {}", advice(.near))]
    Unknown { target: String, near: Vec<String> },
    #[error("{target} may mean {} things; give one of {}", .candidates.len(), some_of(.candidates.iter().cloned(), 12))]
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
}

/// The files and symbols that are spelled most like `written`.
pub(crate) fn near(snapshot: &Snapshot, written: &str, within: Option<u32>) -> Vec<String> {
    let last = written
        .rsplit(['/', ':', '\\', '#'])
        .next()
        .unwrap_or(written)
        .to_lowercase();
    let bare = last.rsplit('.').next().unwrap_or(&last);
    let distance = |a: &str, b: &str| {
        Some(b)
            .filter(|b| a.len().abs_diff(b.len()) <= 3)
            .map(|b| strsim::damerau_levenshtein(a, &b.to_lowercase()))
            .filter(|it| *it <= 1 + a.len() / 5)
    };
    let files = (0..)
        .zip(&snapshot.files)
        .filter(|_| within.is_none())
        .filter_map(|(file, it)| {
            Some((
                distance(&last, path::name(&it.path))
                    .or_else(|| distance(&last, path::stem(&it.path)))?,
                Node { file, symbol: None },
            ))
        });
    let symbols = (0..).zip(&snapshot.symbols).filter(|(_, it)| {
        within.is_none_or(|file| file == it.file) && !written.contains('/')
            || within == Some(it.file)
    });
    let mut all: Vec<(usize, Node)> = files
        .chain(symbols.filter_map(|(at, it)| Some((distance(bare, it.bare())?, snapshot.node(at)))))
        .collect();
    all.sort_by_key(|(distance, node)| (*distance, snapshot.is_test(*node), *node));
    all.into_iter()
        .take(SUGGESTIONS)
        .map(|it| snapshot.name(it.1))
        .collect()
}

/// The innermost symbol around a line. That is a field only where the line is in no method.
fn at_line(snapshot: &Snapshot, file: u32, line: u32) -> Option<u32> {
    let around = snapshot.around(file, line).symbol;
    let is_first_line = around.is_some_and(|outer| snapshot.symbols[outer as usize].line == line);
    let field = snapshot.symbols_in(file).find(|(_, symbol)| {
        symbol.kind.is_member()
            && symbol.parent == around
            && symbol.has_line(line)
            && !is_first_line
    });
    field.map(|(position, _)| position).or(around)
}

/// The symbols that `name` may mean, in one file or in all.
fn symbols<'i>(
    snapshot: &'i Snapshot,
    name: &TypedName,
    within: Option<u32>,
) -> Vec<(u32, &'i SymbolEntry)> {
    let all = || {
        (0..)
            .zip(&snapshot.symbols)
            .filter(|(_, symbol)| within.is_none_or(|file| file == symbol.file))
    };
    let mut found: Vec<_> = all()
        .filter(|(_, symbol)| name.is_tail_of(symbol.plain()) || name.is(&symbol.name))
        .collect();
    if found.is_empty() {
        let is_full_name = |symbol: &SymbolEntry| match &symbol.namespaced {
            Some(namespaced) => name.is_tail_of(namespaced),
            None => name.is_tail_of(&format!(
                "{}.{}",
                snapshot.files[symbol.file as usize].module_name,
                symbol.plain()
            )),
        };
        found = all()
            .filter(|(_, symbol)| name.ends_with(symbol.bare()) && is_full_name(symbol))
            .collect();
    }
    // Fields share their names with many other things, and would make most names ambiguous.
    if found.iter().any(|(_, symbol)| !symbol.kind.is_member()) {
        found.retain(|(_, symbol)| !symbol.kind.is_member());
    }
    let is_in_one_file = found
        .iter()
        .all(|(_, symbol)| symbol.file == found[0].1.file);
    if is_in_one_file && found.iter().any(|(_, symbol)| name.is(symbol.plain())) {
        found.retain(|(_, symbol)| name.is(symbol.plain()));
    }
    found
}

/// The file that code imports as `name`, or the folder if its files are one package.
fn module(snapshot: &Snapshot, name: &TypedName) -> Option<Target> {
    let mut files = (0..)
        .zip(&snapshot.files)
        .filter(|(_, file)| name.is_qualified() && name.is_tail_of(&file.module_name));
    let (position, first) = files.next()?;
    let folder = path::parent(&first.path);
    let others: Vec<_> = files.collect();
    if others.is_empty() {
        return Some(Target::File(position));
    }
    others
        .iter()
        .all(|(_, file)| path::parent(&file.path) == folder)
        .then(|| Target::Folder(folder.to_owned()))
}

impl Target {
    pub fn of(snapshot: &Snapshot, written: &str) -> Result<Self, TargetError> {
        let target = written
            .trim()
            .trim_start_matches("./")
            .trim_end_matches('/');
        let shown = || crate::printable(&redact::clean(written));
        if written.trim().is_empty() {
            return Err(TargetError::Empty);
        }
        if let Some(file) = snapshot.file(target) {
            return Ok(Self::File(file));
        }
        let dir = if target == "." { "" } else { target };
        if snapshot
            .files
            .iter()
            .any(|it| path::is_within(&it.path, dir))
        {
            return Ok(Self::Folder(dir.to_owned()));
        }
        if let Some((file, line)) = target.rsplit_once(':').and_then(|(file, line)| {
            Some((
                snapshot.file(file)?,
                line.trim_start_matches('L')
                    .split('-')
                    .next()?
                    .parse()
                    .ok()?,
            ))
        }) {
            let lines = snapshot.files[file as usize].lines;
            return match at_line(snapshot, file, line) {
                _ if line == 0 || line > lines => Err(TargetError::NoLine {
                    file: snapshot.path(file).to_owned(),
                    line,
                    lines,
                }),
                symbol => Ok(symbol.map_or(Self::File(file), |it| Self::Symbols(vec![it]))),
            };
        }
        let (within, name) = target
            .split_once("::")
            .and_then(|(file, name)| Some((Some(snapshot.file(file)?), name)))
            .unwrap_or((None, target));
        let name = TypedName::new(name);
        let found = symbols(snapshot, &name, within);
        let mut candidates: Vec<(bool, String)> = found
            .iter()
            .map(|(at, it)| {
                (
                    snapshot.is_test(snapshot.node(*at)),
                    format!("{}::{}", snapshot.path(it.file), it.plain()),
                )
            })
            .collect();
        let files: Vec<u32> = (0..)
            .zip(&snapshot.files)
            .filter(|(_, it)| {
                it.path
                    .strip_suffix(target)
                    .is_some_and(|rest| rest.ends_with('/'))
            })
            .map(|it| it.0)
            .collect();
        candidates.extend(
            files
                .iter()
                .map(|it| (false, snapshot.path(*it).to_owned())),
        );
        candidates.sort();
        candidates.dedup();
        match (candidates.len(), files.first()) {
            (0, _) => module(snapshot, &name)
                .filter(|_| within.is_none())
                .ok_or_else(|| TargetError::Unknown {
                    target: shown(),
                    near: near(snapshot, target, within),
                }),
            (1, Some(file)) => Ok(Self::File(*file)),
            (1, None) => Ok(Self::Symbols(found.into_iter().map(|it| it.0).collect())),
            _ => Err(TargetError::Ambiguous {
                target: shown(),
                candidates: candidates.into_iter().map(|it| it.1).collect(),
            }),
        }
    }

    /// It, and all that is declared in it.
    pub(crate) fn nodes(&self, snapshot: &Snapshot) -> Vec<Node> {
        let of_file = |file: u32| {
            [Node { file, symbol: None }]
                .into_iter()
                .chain(snapshot.symbols_in(file).map(|it| snapshot.node(it.0)))
        };
        match self {
            Self::Folder(dir) => (0..)
                .zip(&snapshot.files)
                .filter(|(_, it)| path::is_within(&it.path, dir))
                .flat_map(|it| of_file(it.0))
                .collect(),
            Self::File(file) => of_file(*file).collect(),
            Self::Symbols(all) => of_file(snapshot.node(all[0]).file)
                .filter(|it| snapshot.outward(*it).any(|outer| all.contains(&outer)))
                .collect(),
        }
    }

    /// What other code would name in order to use it: the symbol, or the files and what they
    /// export.
    pub fn named(&self, snapshot: &Snapshot) -> Vec<Node> {
        match self {
            Self::Symbols(all) => vec![snapshot.node(all[0])],
            _ => {
                let mut nodes = self.nodes(snapshot);
                nodes.retain(|node| {
                    snapshot
                        .symbol(*node)
                        .is_none_or(|symbol| symbol.is_exported && symbol.is_top_level())
                });
                nodes
            }
        }
    }

    pub(crate) fn name(&self, snapshot: &Snapshot) -> String {
        match self {
            Self::Folder(dir) => format!("{}/", path::shown(dir)),
            Self::File(file) => snapshot.path(*file).to_owned(),
            Self::Symbols(all) => snapshot.name(snapshot.node(all[0])),
        }
    }
}
