//! An import of a file or a name that a change has taken away.

use coderec_semantic::{Graph, UnresolvedKind};
use coderec_syntax::{Import, ItemForm, Summary};

use crate::hunt::rules::prelude::*;

pub(crate) const RULE: Rule = Rule::bug(
    "broken-import",
    Finder::Semantic,
    High,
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

/// One import, as the tree has it on one side of a change.
struct ResolvedImport<'g> {
    graph: &'g Graph,
    importer: FileId,
    import: &'g Import,
    /// The files of the repository that it leads to.
    targets: Vec<FileId>,
}

impl<'g> ResolvedImport<'g> {
    fn of(graph: &'g Graph, importer: FileId, import: &'g Import) -> Self {
        let edges = graph.imports.from(importer).iter();
        let targets = edges
            .filter(|edge| edge.line == import.line)
            .map(|edge| edge.to)
            .collect();
        Self {
            graph,
            importer,
            import,
            targets,
        }
    }

    /// Whether a dependency or a build step gives the module.
    fn is_provided(&self) -> bool {
        let imports = &self.graph.imports;
        let is_declared = |package: &str| {
            let mut dependencies = self.graph.packages.dependencies.iter();
            dependencies.any(|dependency| dependency.name.eq_ignore_ascii_case(package))
        };
        let is_dependency = imports
            .externals_of(self.importer)
            .iter()
            .any(|external| external.line == self.import.line && is_declared(&external.package));
        let is_built = imports.unresolved.iter().any(|unresolved| {
            unresolved.file == self.importer
                && unresolved.line == self.import.line
                && matches!(
                    unresolved.kind,
                    UnresolvedKind::Generated | UnresolvedKind::Excluded
                )
        });
        is_dependency || is_built
    }

    /// Whether the importer gets a declaration called `name` from the module.
    fn provides(&self, name: &str) -> bool {
        let mut references = self
            .targets
            .iter()
            .flat_map(|target| self.graph.imports.references_into(*target));
        references.any(|reference| {
            reference.file == self.importer
                && reference.symbol.get(&self.graph.project).name == name
        })
    }

    /// Whether the module is there, and surely has no `name`.
    fn lacks(&self, name: &str) -> bool {
        let mut modules = self
            .targets
            .iter()
            .map(|target| self.graph.project[*target].summary());
        !self.targets.is_empty()
            && modules.all(|module| module.is_some_and(|module| !may_have(module, name)))
    }
}

fn check(before: &Graph, now: &Graph, file: FileId) -> Vec<Diagnostic> {
    let source = &now.project[file];
    // The other languages either have a compiler that reports this, or import namespaces and not
    // files.
    if !source
        .family()
        .is_some_and(|family| family.spec().imports_run_modules())
    {
        return Vec::new();
    }
    let Some(earlier_file) = before.project.id(&source.path) else {
        return Vec::new();
    };
    let (Some(summary), Some(earlier_summary)) =
        (source.summary(), before.project[earlier_file].summary())
    else {
        return Vec::new();
    };

    let mut diagnostics = Vec::new();
    for import in &summary.imports {
        if import.flags.contains(Flags::OPTIONAL) {
            continue;
        }
        let Some(earlier) = earlier_summary
            .imports
            .iter()
            .find(|earlier| earlier.source == import.source)
        else {
            continue;
        };
        let old = ResolvedImport::of(before, earlier_file, earlier);
        let new = ResolvedImport::of(now, file, import);
        if let Some(lost) = lost_file(&old, &new).or_else(|| lost_name(&old, &new)) {
            diagnostics.push(Diagnostic::bug(
                Anchor::line(&source.path, import.line),
                format!("{} is imported, but the change has removed it", shown(lost)),
                "The import fails, or gives nothing, when this file is loaded.",
                "Restore it, or change this import and its uses.",
            ));
        }
    }
    diagnostics
}

/// The file that the import led to, if that is gone and nothing stands in for it.
fn lost_file<'g>(old: &ResolvedImport<'g>, new: &ResolvedImport<'g>) -> Option<&'g str> {
    let mut paths = old
        .targets
        .iter()
        .map(|target| old.graph.project[*target].path.as_str());
    let lost = paths.find(|path| new.graph.project.id(path).is_none())?;
    (new.targets.is_empty() && !new.is_provided()).then_some(lost)
}

/// The first imported name that the module declared before the change, and has no longer.
fn lost_name<'g>(old: &ResolvedImport<'g>, new: &ResolvedImport<'g>) -> Option<&'g str> {
    let items = new.import.items.iter();
    items
        .filter(|item| item.form == ItemForm::Named && item.name != "default")
        .map(|item| item.name.as_str())
        .find(|name| old.provides(name) && new.lacks(name))
}

fn may_have(module: &Summary, name: &str) -> bool {
    let mut items = module.imports.iter().flat_map(|import| &import.items);
    module.error_line.is_some()
        || items.any(|item| item.form == ItemForm::Glob || item.local == name || item.name == name)
        || module.exports.iter().any(|export| export.name == name)
        || module.terms.member_names().any(|member| member == name)
        || module.declared().any(|(_, decl)| {
            decl.parent.is_none() && (decl.name == name || decl.name == "__getattr__")
        })
}
