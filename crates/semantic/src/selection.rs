//! Resolves a target that the user typed: a file, a folder, `file:line`, `file::symbol` or a bare
//! name.

use coderec_source::{path, text::Lines};
use coderec_syntax::{DeclId, DeclKind, Family};

use crate::{FileId, Graph, Project, Symbol, TypedName};

#[derive(Debug)]
pub enum Selection {
    /// A file, or everything below a folder.
    Path(String),
    /// A declaration and its overloads, including everything declared inside them.
    Symbols(Vec<Symbol>),
}

impl Selection {
    /// Resolves `target`. The error lists the candidates: none if it is unknown, and several if it
    /// is ambiguous.
    pub fn of(graph: &Graph, target: &str) -> Result<Self, Vec<String>> {
        let project = &graph.project;
        let target = target.trim_start_matches("./").trim_end_matches('/');
        if target == "." || project.id(target).is_some() || project.listing().has_folder(target) {
            return Ok(Self::Path(
                if target == "." { "" } else { target }.to_owned(),
            ));
        }
        if let Some((file, line)) = target.rsplit_once(':').and_then(|(file, line)| {
            Some((
                project.id(file)?,
                line.trim_start_matches('L').parse().ok()?,
            ))
        }) {
            return Self::at_line(project, file, line).ok_or_else(Vec::new);
        }
        let (file, name) = match target
            .split_once("::")
            .and_then(|(file, name)| Some((project.id(file)?, name)))
        {
            Some((file, name)) => (Some(file), name),
            None => (None, target),
        };
        let name = TypedName::new(name);
        let files = project
            .files()
            .filter(|(id, _)| file.is_none_or(|file| file == *id));
        let declared = files
            .filter_map(|(id, file)| Some((id, file.summary()?)))
            .flat_map(|(file, summary)| {
                let named = summary
                    .declared_anywhere()
                    .filter(|(_, decl)| !decl.name.is_empty() && name.ends_with(&decl.name));
                named.map(move |(decl, _)| Symbol { file, decl })
            });
        let declared: Vec<(Symbol, String)> = declared
            .map(|symbol| (symbol, symbol.qualified(project)))
            .collect();
        let (mut found, others): (Vec<_>, Vec<_>) = declared
            .into_iter()
            .partition(|(_, full)| name.is_tail_of(full));
        // If no name matches as it is declared, try it with its namespace or module in front.
        if found.is_empty() {
            found = others;
            found.retain(|(symbol, qualified)| {
                let full = symbol.namespaced(project);
                name.is_tail_of(
                    &full.unwrap_or_else(|| {
                        format!("{}.{qualified}", graph.module_name(symbol.file))
                    }),
                )
            });
        }
        // Within one file, a full match wins over a match of the last part.
        if found.iter().any(|(_, full)| name.is(full))
            && (file.is_some()
                || found
                    .iter()
                    .all(|(symbol, _)| symbol.file == found[0].0.file))
        {
            found.retain(|(_, full)| name.is(full));
        }
        // A C function's prototype and its definition count as one thing.
        let is_prototype = |symbol: &Symbol| {
            let file = &project[symbol.file];
            let decl = symbol.get(project);
            file.family() == Some(Family::C)
                && decl.kind == DeclKind::Function
                && file
                    .summary()
                    .is_some_and(|summary| !summary.has_body(symbol.decl))
        };
        if !found.iter().all(|(symbol, _)| is_prototype(symbol)) {
            found.retain(|(symbol, _)| !is_prototype(symbol));
        }
        let mut candidates: Vec<String> = found
            .iter()
            .map(|(symbol, full)| format!("{}::{full}", project[symbol.file].path))
            .collect();
        candidates.dedup();
        if candidates.len() == 1 {
            Ok(Self::Symbols(
                found.into_iter().map(|(symbol, _)| symbol).collect(),
            ))
        } else {
            Err(candidates)
        }
    }

    /// Selects the innermost declaration around a line, or else the whole file.
    fn at_line(project: &Project, file: FileId, line: u32) -> Option<Self> {
        let bytes = Lines::new(&project.tree().read_text(&project[file].path).ok()?)
            .bytes_of(line, line)?;
        let around = project[file]
            .summary()
            .into_iter()
            .flat_map(|summary| summary.declared_anywhere());
        let around = around.filter(|(_, decl)| {
            decl.span.range().start < bytes.end.max(bytes.start + 1)
                && bytes.start < decl.span.range().end
        });
        Some(around.last().map_or_else(
            || Self::Path(project[file].path.clone()),
            |(decl, _)| Self::Symbols(vec![Symbol { file, decl }]),
        ))
    }

    /// Whether any of the selection is in `file`.
    pub fn touches(&self, project: &Project, file: &str) -> bool {
        match self {
            Self::Path(selected) => path::is_within(file, selected),
            Self::Symbols(symbols) => symbols
                .iter()
                .any(|symbol| project[symbol.file].path == file),
        }
    }

    /// Whether the selection includes `decl`, or the top level of `file` if that is `None`.
    pub fn holds(&self, project: &Project, file: FileId, decl: Option<DeclId>) -> bool {
        match (self, project[file].summary()) {
            (Self::Symbols(symbols), Some(summary)) => summary
                .outward(decl)
                .any(|decl| symbols.contains(&Symbol { file, decl })),
            _ => self.touches(project, &project[file].path),
        }
    }
}
