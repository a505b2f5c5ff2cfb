//! What a user's target names: a file, a folder, `file:line`, `file::symbol`, or a bare name.

use coderec_source::{path, text::Lines};
use coderec_syntax::{DeclId, DeclKind, Family};

use crate::{FileId, Graph, Project, Symbol, TypedName};

#[derive(Debug)]
pub enum Selection {
    /// A file, or all below a folder.
    Path(String),
    /// A declaration with its overloads, and all that is declared in them.
    Symbols(Vec<Symbol>),
}

impl Selection {
    /// What `target` names. Otherwise the targets that it may mean, of which there are none or
    /// several.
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
            .filter_map(|(id, it)| Some((id, it.summary()?)))
            .flat_map(|(file, summary)| {
                let named = summary
                    .declared_anywhere()
                    .filter(|(_, it)| !it.name.is_empty() && name.ends_with(&it.name));
                named.map(move |(decl, _)| Symbol { file, decl })
            });
        let declared: Vec<(Symbol, String)> =
            declared.map(|it| (it, it.qualified(project))).collect();
        let (mut found, others): (Vec<_>, Vec<_>) = declared
            .into_iter()
            .partition(|(_, full)| name.is_tail_of(full));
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
        if found.iter().any(|(_, full)| name.is(full))
            && (file.is_some() || found.iter().all(|(it, _)| it.file == found[0].0.file))
        {
            found.retain(|(_, full)| name.is(full));
        }
        // What a C header declares and one file defines is one thing.
        let is_prototype = |it: &Symbol| {
            let file = &project[it.file];
            let decl = it.get(project);
            file.family() == Some(Family::C)
                && decl.kind == DeclKind::Function
                && file
                    .summary()
                    .is_some_and(|summary| !summary.has_body(it.decl))
        };
        if !found.iter().all(|(it, _)| is_prototype(it)) {
            found.retain(|(it, _)| !is_prototype(it));
        }
        let mut candidates: Vec<String> = found
            .iter()
            .map(|(it, full)| format!("{}::{full}", project[it.file].path))
            .collect();
        candidates.dedup();
        if candidates.len() == 1 {
            Ok(Self::Symbols(found.into_iter().map(|(it, _)| it).collect()))
        } else {
            Err(candidates)
        }
    }

    /// The innermost declaration around a line, or else its file.
    fn at_line(project: &Project, file: FileId, line: u32) -> Option<Self> {
        let bytes = Lines::new(&project.tree().read_text(&project[file].path).ok()?)
            .bytes_of(line, line)?;
        let around = project[file]
            .summary()
            .into_iter()
            .flat_map(|it| it.declared_anywhere());
        let around = around.filter(|(_, it)| {
            it.span.range().start < bytes.end.max(bytes.start + 1)
                && bytes.start < it.span.range().end
        });
        Some(around.last().map_or_else(
            || Self::Path(project[file].path.clone()),
            |(decl, _)| Self::Symbols(vec![Symbol { file, decl }]),
        ))
    }

    /// Whether any of it is in `file`.
    pub fn touches(&self, project: &Project, file: &str) -> bool {
        match self {
            Self::Path(selected) => path::is_within(file, selected),
            Self::Symbols(symbols) => symbols.iter().any(|it| project[it.file].path == file),
        }
    }

    /// Whether it holds a declaration of `file` or, with none, its top level.
    pub fn holds(&self, project: &Project, file: FileId, decl: Option<DeclId>) -> bool {
        match (self, project[file].summary()) {
            (Self::Symbols(symbols), Some(summary)) => summary
                .outward(decl)
                .any(|decl| symbols.contains(&Symbol { file, decl })),
            _ => self.touches(project, &project[file].path),
        }
    }
}
