//! Each reference of a skill has to be named by some other file, or no agent ever loads it.

use crate::check::gates::prelude::*;

/// Returns the looks, and the paths of the references that nothing names.
pub(super) fn look<'c>(context: &'c Context, skill: &Document) -> (Vec<Look>, Vec<&'c str>) {
    let mut looks = Vec::new();
    let mut unreachable = Vec::new();
    if !skill.is_skill() {
        return (looks, unreachable);
    }
    for (_, file) in context.project.files_under(skill.dir()) {
        let file = file.path.as_str();
        if !skill.has_reference(file) {
            continue;
        }
        if is_named(context, skill, file) {
            looks.push(Holds);
        } else {
            let message = format!(
                "does not lead to {}, nor does any file of its skill",
                code(file)
            );
            looks.push(Wrong(skill.problem(1, Kind::Index, file, message)));
            unreachable.push(file);
        }
    }
    (looks, unreachable)
}

fn is_named(context: &Context, skill: &Document, reference: &str) -> bool {
    let in_skill = path::below(reference, skill.dir()).unwrap_or_default();
    // Naming a folder below `references` leads to all that is in it.
    let folder = path::parent(in_skill);
    let folder_span = folder.contains('/').then(|| format!("{folder}/`"));
    let with_skill = format!("{}/{in_skill}", path::name(skill.dir()));

    let is_named_from_inside = |document: &Document| {
        path::is_within(&document.path, skill.dir())
            && document.path != reference
            && (document.text.contains(path::name(reference))
                || folder_span
                    .as_ref()
                    .is_some_and(|span| document.text.contains(span)))
    };
    let is_named_from_anywhere = |document: &Document| {
        document.traits.excuse.is_none() && document.text.contains(&with_skill)
    };
    context.documents.iter().any(is_named_from_inside)
        || context.documents.iter().any(is_named_from_anywhere)
}
