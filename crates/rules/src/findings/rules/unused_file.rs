use coderec_syntax::{DeclKind, Flags};

use super::unused::doubt;
use coderec_facts::liveness::Reach;

use super::prelude::*;

pub(crate) const RULE: Rule =
    Rule::finding("unused-file", Kind::DeadCode, Check::Repository(check))
        .claiming_absence()
        .finds("A source file that no entry point and no test reaches.")
        .spares(
            "A library's public files; files that a pack, a manifest, a script or a string names; \
         files that act when they are run; files that look loaded by their place, annotation or \
         base class; and a package of which most is unreached, since its entry points must then \
         be unknown.",
        );

fn check(context: &Context) -> Vec<Diagnostic> {
    let starts = context
        .liveness
        .roots
        .iter()
        .filter(|it| is_core(&context.project()[**it]))
        .count();
    context
        .liveness
        .files(context, Reach::Nothing)
        .map(|file| diagnostic(context, file, starts))
        .collect()
}

fn diagnostic(context: &Context, id: FileId, starts: usize) -> Diagnostic {
    let file = &context.project()[id];
    let users = context.liveness.users(id);
    let is_beside = |it: &&FileId| {
        file.path.ends_with(".go") && path::parent(context.path(**it)) == path::parent(&file.path)
    };
    let users: Vec<&str> = users
        .iter()
        .filter(|it| !is_beside(it))
        .map(|it| context.path(*it))
        .collect();
    let seen = match users.is_empty() {
        true => format!("No file imports {} or names its path.", code(&file.path)),
        false => format!("Only unused files lead to it: {}.", listed(&users)),
    };
    let steelman = format!(
        "A framework or a script could load it, but no pack makes {} an entry point, and none of the {} leads to it. Its path is in none of {}.",
        code(&file.path),
        count(starts, "possible entry point"),
        context.searched()
    );
    let impact = format!(
        "{} that nothing runs must still be read, and kept in step with what they import.",
        count(file.lines as usize, "line")
    );
    let severity = if file.lines >= 100 {
        Severity::Medium
    } else {
        Severity::Low
    };
    let judgement = Judgement::confirmed(severity, steelman, impact).unless(doubt(
        context,
        id,
        path::name(&file.path),
    ));
    // What it declares outlives a move and a new file name.
    let tops = file
        .summary()
        .into_iter()
        .flat_map(|it| it.declared())
        .map(|(_, it)| it);
    let first = tops
        .filter(|it| !it.name.is_empty() && it.name != "default" && it.kind != DeclKind::Namespace)
        .min_by_key(|it| !it.flags.contains(Flags::PUBLIC));
    let subject = first
        .filter(|_| !matches!(path::extension(&file.path), "vue" | "svelte"))
        .map_or(path::stem(&file.path), |it| &it.name);
    Diagnostic::new(
        subject,
        format!("Nothing uses {}", code(&file.path)),
        context.at(id, 1),
        judgement,
    )
    .evidence([seen].into_iter().chain(context.last_change(id)))
    .group(format!("unused files in {}", folder_of(&file.path)))
}
