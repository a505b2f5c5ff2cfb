//! A source file that no entry point and no test reaches.

use coderec_facts::liveness::Reach;
use coderec_semantic::File;
use coderec_syntax::{CompilationUnit, DeclKind, Flags};

use super::prelude::*;
use super::unused;

pub(crate) const RULE: Rule =
    Rule::finding("unused-file", Kind::DeadCode, Check::Repository(check))
        .claiming_absence()
        .finding_dead_code()
        .finds("A source file that no entry point and no test reaches.")
        .spares(
            "A library's public files; files that a pack, a manifest, a script or a string names; \
             files that act when they are run; files that look loaded by their place, annotation \
             or base class; and a package of which most is unreached, since its entry points must \
             then be unknown.",
        );

/// From this many lines on, an unused file is a burden and not only clutter.
const MEDIUM_LINES: u32 = 100;

fn check(context: &Context) -> Vec<Diagnostic> {
    let roots = context.liveness.roots.iter();
    let entry_points = roots.filter(|root| context.file(**root).is_core()).count();
    let unreached = context.liveness.files(context, Reach::Nothing);
    unreached
        .map(|file| diagnostic(context, file, entry_points))
        .collect()
}

/// The name of the file's first declaration, a public one if it has any. Unlike the path, that
/// outlives a move and a new file name.
fn subject(file: &File) -> &str {
    let stem = path::stem(&file.path);
    // A component is itself what its file declares.
    if matches!(path::extension(&file.path), "vue" | "svelte") {
        return stem;
    }
    let declarations = file.summary().into_iter().flat_map(|file| file.declared());
    declarations
        .map(|(_, decl)| decl)
        .filter(|decl| !decl.name.is_empty() && decl.name != "default")
        .filter(|decl| decl.kind != DeclKind::Namespace)
        .min_by_key(|decl| !decl.flags.contains(Flags::PUBLIC))
        .map_or(stem, |decl| &decl.name)
}

/// The paths of the files that lead to `id`. Where the files of a folder are one package, they all
/// lead to each other, which says nothing.
fn users<'g>(context: &Context<'g>, id: FileId) -> Vec<&'g str> {
    let file = context.file(id);
    let unit = file.family().map(|family| family.spec().unit);
    let users = context.liveness.users(id).iter();
    let mut paths: Vec<&str> = users.map(|user| context.path(*user)).collect();
    if unit == Some(CompilationUnit::Folder) {
        paths.retain(|user| path::parent(user) != path::parent(&file.path));
    }
    paths
}

fn diagnostic(context: &Context, id: FileId, entry_points: usize) -> Diagnostic {
    let file = context.file(id);
    let name = code(&file.path);
    let users = users(context, id);
    let evidence = if users.is_empty() {
        format!("No file imports {name} or names its path.")
    } else {
        format!("Only unused files lead to it: {}.", listed(users))
    };
    let title = format!("Nothing uses {name}");
    let steelman = format!(
        "A framework or a script could load it, but no pack makes {name} an entry point, and none \
         of the {} leads to it. Its path is in none of {}.",
        count(entry_points, "possible entry point"),
        context.searched()
    );
    let impact = format!(
        "{} that nothing runs must still be read, and kept in step with what they import.",
        count(file.lines as usize, "line")
    );
    let severity = if file.lines >= MEDIUM_LINES {
        Severity::Medium
    } else {
        Severity::Low
    };
    let judgement = Judgement::confirmed(severity, steelman, impact).unless(unused::outside_use(
        context,
        id,
        path::name(&file.path),
    ));
    Diagnostic::new(subject(file), title, context.at(id, 1), judgement)
        .evidence([evidence])
        .evidence(context.last_change(id))
        .group(format!("unused files in {}", folder_of(&file.path)))
}
