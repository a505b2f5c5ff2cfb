//! Code of the product that only tests use.

use coderec_facts::liveness::{Idle, Reach, Usage, is_for_tests};

use super::prelude::*;
use super::unused;

pub(crate) const RULE: Rule = Rule::finding("test-only", Kind::DeadCode, Check::Repository(check))
    .claiming_absence()
    .finding_dead_code()
    .finds("A file, function or method of the product that only tests use.")
    .spares(
        "What is named or placed as a helper for tests, and all that the rules for unused code \
         spare. It is at most DOWNGRADED.",
    );

fn check(context: &Context) -> Vec<Diagnostic> {
    let mut diagnostics = Vec::new();
    for file in context.liveness.files(context, Reach::Tests) {
        diagnostics.extend(check_file(context, file));
    }
    for idle in &context.liveness.idle {
        diagnostics.extend(check_declaration(context, idle));
    }
    diagnostics
}

fn check_file(context: &Context, file: FileId) -> Option<Diagnostic> {
    let path = context.path(file);
    // An import by a test is the best evidence, so it is preferred.
    let users = context.liveness.users(file).iter();
    let import = users
        .flat_map(|user| context.graph.imports.from(*user))
        .filter(|edge| edge.to == file)
        .min_by_key(|edge| context.file(edge.from).is_product())?;
    let importer = context.file(import.from);
    let serves_helper = importer.is_product() && is_for_tests(&importer.path);
    if serves_helper || is_for_tests(path) {
        return None;
    }
    let at = context.at(file, 1);
    let test = context.anchor(import);
    Some(diagnostic(context, path::stem(path), &code(path), at, test))
}

fn check_declaration(context: &Context, idle: &Idle) -> Option<Diagnostic> {
    let Usage::Tests(test) = &idle.usage else {
        return None;
    };
    if is_for_tests(&idle.name) || is_for_tests(context.path(idle.symbol.file)) {
        return None;
    }
    let subject = unused::subject(context, idle);
    let description = unused::describe(context, idle);
    let at = context.declared_at(idle.symbol);
    Some(diagnostic(context, &subject, &description, at, test.clone()).symbol(&idle.name))
}

fn diagnostic(
    context: &Context,
    subject: &str,
    description: &str,
    at: Anchor,
    test: Anchor,
) -> Diagnostic {
    let test_file = code(&test.file);
    let title = format!("{description} is used by tests alone");
    let steelman = format!(
        "It may be kept for {test_file}, which does use it. A search of {} found no use by the \
         product.",
        context.searched()
    );
    let impact = format!(
        "{test_file} passes whatever the product does, since the product does not run this code."
    );
    Diagnostic::new(subject, title, at, Judgement::downgraded(steelman, impact))
        .evidence([format!("{} uses it.", code(&test))])
        .see(test)
        .group("parts of the product that only tests use".to_owned())
}
