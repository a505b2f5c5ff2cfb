use crate::findings::Severity;
use coderec_semantic::{FileId, Graph, UnresolvedKind};
use coderec_source::Anchor;
use coderec_source::prose::code;
use coderec_syntax::{Family, Flags, Import, ItemForm, Summary};

use crate::diagnostic::Diagnostic;
use crate::hunt::Finder;
use crate::rule::{Check, Rule};

pub(crate) const RULE: Rule = Rule::bug(
    "broken-import",
    Finder::Semantic,
    Severity::High,
    Check::Change(check),
)
.finds(
    "With `--diff`, in Python, JavaScript and TypeScript: an import of a file or a name that \
         the change has taken away.",
)
.spares(
    "Imports inside a `try`, a module that is now a dependency or is generated, and one that \
         passes on all names of another.",
);

fn check(before: &Graph, now: &Graph, file: FileId) -> Vec<Diagnostic> {
    let source = &now.project[file];
    // The other languages either have a compiler that reports this, or import namespaces and not
    // files.
    let (Some(Family::Script | Family::Python), Some(summary)) =
        (source.family(), source.summary())
    else {
        return Vec::new();
    };
    let Some(earlier) = before.project.id(&source.path) else {
        return Vec::new();
    };
    let earlier_imports = before.project[earlier]
        .summary()
        .map_or(&[][..], |summary| &summary.imports);

    let mut diagnostics = Vec::new();
    for import in summary
        .imports
        .iter()
        .filter(|import| !import.flags.contains(Flags::OPTIONAL))
    {
        let Some(was) = earlier_imports
            .iter()
            .find(|was| was.source == import.source)
        else {
            continue;
        };
        let led_to = targets(before, earlier, was);
        let leads_to = targets(now, file, import);
        let lost = match led_to
            .iter()
            .map(|target| &before.project[*target].path)
            .find(|path| now.project.id(path).is_none())
        {
            Some(path) if leads_to.is_empty() && !is_provided(now, file, import) => {
                Some(path.as_str())
            }
            _ => lost_name((before, earlier, &led_to), (now, &leads_to), import),
        };
        if let Some(lost) = lost {
            diagnostics.push(Diagnostic::bug(
                Anchor::line(&source.path, import.line),
                format!("{} is imported, but the change has removed it", code(lost)),
                "The import fails, or gives nothing, when this file is loaded.",
                "Restore it, or change this import and its uses.",
            ));
        }
    }
    diagnostics
}

/// The files of the repository that an import leads to.
fn targets(graph: &Graph, file: FileId, import: &Import) -> Vec<FileId> {
    graph
        .imports
        .from(file)
        .iter()
        .filter(|edge| edge.line == import.line)
        .map(|edge| edge.to)
        .collect()
}

/// Whether a dependency or a build step now stands in for what was a file of the repository.
fn is_provided(graph: &Graph, file: FileId, import: &Import) -> bool {
    let is_declared = |package: &str| {
        graph
            .packages
            .dependencies
            .iter()
            .any(|it| it.name.eq_ignore_ascii_case(package))
    };
    let mut unresolved = graph
        .imports
        .unresolved
        .iter()
        .filter(|it| (it.file, it.line) == (file, import.line));
    graph
        .imports
        .externals_of(file)
        .iter()
        .any(|it| it.line == import.line && is_declared(&it.package))
        || unresolved.any(|it| {
            matches!(
                it.kind,
                UnresolvedKind::Generated | UnresolvedKind::Excluded
            )
        })
}

/// The first name of `import` that its module declared before the change, and has no longer.
fn lost_name<'i>(
    (before, importer, led_to): (&Graph, FileId, &[FileId]),
    (now, leads_to): (&Graph, &[FileId]),
    import: &'i Import,
) -> Option<&'i str> {
    let was_declared = |name: &str| {
        let mut references = led_to
            .iter()
            .flat_map(|target| before.imports.references_into(*target));
        references.any(|reference| {
            reference.file == importer && reference.symbol.get(&before.project).name == name
        })
    };
    let is_gone = |name: &str| {
        !leads_to.is_empty()
            && leads_to.iter().all(|target| {
                now.project[*target]
                    .summary()
                    .is_some_and(|summary| lacks(summary, name))
            })
    };
    let names = import
        .items
        .iter()
        .filter(|item| item.form == ItemForm::Named && item.name != "default");
    names
        .map(|item| item.name.as_str())
        .find(|name| was_declared(name) && is_gone(name))
}

/// Whether a module surely has no such name.
fn lacks(module: &Summary, name: &str) -> bool {
    let mut items = module.imports.iter().flat_map(|import| &import.items);
    module.error_line.is_none()
        && !items.any(|item| item.form == ItemForm::Glob || item.local == name || item.name == name)
        && !module.exports.iter().any(|export| export.name == name)
        && !module.terms.member_names().any(|member| member == name)
        && !module.declared().any(|(_, decl)| {
            decl.parent.is_none() && (decl.name == name || decl.name == "__getattr__")
        })
}
