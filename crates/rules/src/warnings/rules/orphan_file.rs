//! A source file that nothing leads to.

use coderec_facts::Reach;
use coderec_facts::snapshot::FileKind;
use coderec_source::path;

use super::warning;
use crate::Rule;
use crate::diagnostic::Diagnostic;
use crate::warnings::context::users;
use crate::warnings::{Context, Fields};

pub(crate) const RULE: Rule = Rule::warning("orphan-file", check)
    .finds("A source file that nothing imports, and that is no entry point.")
    .spares("Empty files, a package's `__init__.py`, and all files in a part of a repository.");

fn check(context: &Context) -> Vec<Diagnostic> {
    let mut diagnostics = Vec::new();
    for (position, file) in context.files() {
        let is_orphan = file.kind == FileKind::Source
            && file.reach == Reach::Nothing
            && file.lines > 0
            && path::name(&file.path) != "__init__.py"
            && users(context.snapshot, position).is_empty();
        if is_orphan {
            let path = file.path.as_str();
            let concern = format!("Nothing imports {path}, and it is no entry point.");
            let action = "Delete it, or add it to entry_points in coderec.toml.";
            diagnostics.push(warning(Fields::Orphan, path, [path], concern, action));
        }
    }
    diagnostics
}
