//! An environment variable that is missing from the document which lists the others.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use coderec_facts::Variable;
use coderec_facts::words::{Mention, Place};
use coderec_semantic::FileRole;

use super::prelude::*;
use crate::check::is_chronicle;

pub(crate) const RULE: Rule = Rule::finding(
    "undocumented-variable",
    Kind::Contradiction,
    Check::Repository(check),
)
.project_wide()
.claiming_absence()
.finds(
    "An environment variable that the product reads, and that no document or example names, \
     where they name most of the others.",
)
.spares(
    "Variables of systems, hosts and common libraries, and those that are read only to warn \
     that they are deprecated. One that has a default is at most DOWNGRADED.",
);

/// A file is meant to list all variables if it has at least this many,
const MIN_LISTED: usize = 4;
/// and this many for each one that is documented nowhere.
const LISTED_PER_UNDOCUMENTED: usize = 2;

// The lines around a read in which the code may say that the variable is obsolete.
const LINES_ABOVE: u32 = 2;
const LINES_AROUND: usize = 6;

/// The file that lists the most variables.
struct Reference {
    file: FileId,
    variables: usize,
}

fn check(context: &Context) -> Vec<Diagnostic> {
    let mut undocumented = Vec::new();
    let mut listed_in: BTreeMap<FileId, usize> = BTreeMap::new();
    for variable in &context.wiring.env.variables {
        let Some(read) = variable.reads.iter().find(|at| is_in_product(context, at)) else {
            continue;
        };
        if context.libraries.owns_variable(&variable.name) {
            continue;
        }
        let files = documenting_files(context, variable);
        if files.is_empty() {
            undocumented.push((variable, read));
        }
        for file in files {
            *listed_in.entry(file).or_default() += 1;
        }
    }

    let fullest = listed_in
        .into_iter()
        .max_by_key(|&(file, variables)| (variables, Reverse(file)));
    let Some((file, variables)) = fullest else {
        return Vec::new();
    };
    if variables < MIN_LISTED || variables < undocumented.len() * LISTED_PER_UNDOCUMENTED {
        return Vec::new();
    }
    context.project().record_dependency(file);
    let reference = Reference { file, variables };
    undocumented
        .into_iter()
        .filter_map(|(variable, read)| check_variable(context, variable, read, &reference))
        .collect()
}

/// Whether `read` is in code that runs in production, and not in the config of a build or a task.
fn is_in_product(context: &Context, read: &Anchor) -> bool {
    let file = context.project().id(&read.file);
    file.is_some_and(|file| context.file(file).is_core())
        && !read.file.contains(".config.")
        && !read.file.ends_with(".rake")
}

/// The documents, examples and config files that name `variable`.
fn documenting_files(context: &Context, variable: &Variable) -> BTreeSet<FileId> {
    let mut files = BTreeSet::new();
    for mention in context.words.all(&variable.name) {
        let file = context.file(mention.file);
        let documents_it = match mention.place {
            Place::Doc => !is_chronicle(&file.path),
            _ => !file.is_source() && file.role != FileRole::Test,
        };
        if documents_it {
            files.insert(mention.file);
        }
    }
    let declarations = variable.declared.iter();
    files.extend(declarations.filter_map(|at| context.project().id(&at.file)));
    files
}

fn check_variable(
    context: &Context,
    variable: &Variable,
    read: &Anchor,
    reference: &Reference,
) -> Option<Diagnostic> {
    let name = &variable.name;
    let text = context.text(context.project().id(&read.file)?);
    let first_line = read.line.saturating_sub(LINES_ABOVE + 1) as usize;
    let nearby: String = text.lines().skip(first_line).take(LINES_AROUND).collect();

    let is_obsolete = pattern!(r"(?i)deprecat|legacy|backward|no longer").is_match(&nearby);
    let is_only_prefix = text.contains(&format!("\"{}_\"", name.to_lowercase()));
    let mut mentions = context.words.active(name);
    if is_obsolete || is_only_prefix || mentions.any(|found| may_set(context, variable, found)) {
        return None;
    }
    // A field of a class of settings may be given its value by code.
    let is_required = variable.required && !nearby.contains(&format!(" {name}:"));
    Some(diagnostic(context, variable, read, reference, is_required))
}

/// Whether the repository's own code may give `variable` its value at `mention`, so that no
/// operator has to.
fn may_set(context: &Context, variable: &Variable, mention: &Mention) -> bool {
    let file = context.file(mention.file);
    if file.is_source() && file.path.contains(".config.") || file.is_product() && file.is_sample() {
        return true;
    }
    if !file.is_product() || variable.reads.iter().any(|read| read.file == file.path) {
        return false;
    }
    context.unit(mention.file).is_some_and(|unit| {
        let mut assigned = unit.body.root().walk().filter_map(assigned_name);
        assigned.any(|name| name == variable.name)
    })
}

/// The name of the variable, member or entry to which `node` gives a value.
fn assigned_name(node: Node<'_>) -> Option<&str> {
    match node.kind() {
        NodeKind::Pair | NodeKind::Field => node.name(),
        NodeKind::Assign | NodeKind::Var => {
            let target = node.get(Role::Target)?;
            match target.kind() {
                NodeKind::Index => Some(target.value()?.identifier()),
                _ => target.last_name(),
            }
        }
        _ => None,
    }
}

fn diagnostic(
    context: &Context,
    variable: &Variable,
    read: &Anchor,
    reference: &Reference,
    is_required: bool,
) -> Diagnostic {
    let name = shown(&variable.name);
    let place = code(read);
    let list = code(context.path(reference.file));
    let title = format!("{name} is read, but documented nowhere");
    let searched = format!(
        "{list} lists {} other variables, and no document, example or config has {name}.",
        reference.variables
    );
    let judgement = if is_required {
        Judgement::confirmed(
            Severity::Medium,
            format!("It could be internal, but {place} fails without it. {searched}"),
            format!("Someone who sets all that {list} lists still fails at {place}."),
        )
    } else {
        let file = code(&read.file);
        Judgement::downgraded(
            format!("It may be internal, and {place} works without it. {searched}"),
            format!("An operator cannot learn of {name} without reading {file}."),
        )
    };
    Diagnostic::new(&variable.name, title, read.clone(), judgement)
        .evidence([format!("It is read at {}.", listed(&variable.reads))])
        .symbol(&variable.name)
        .group(format!("environment variables that {list} lacks"))
}
