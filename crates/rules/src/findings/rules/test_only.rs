use super::unused::{described, subject};
use coderec_facts::liveness::{Idle, Reach, Usage, is_for_tests};

use super::prelude::*;

pub(crate) const RULE: Rule = Rule::finding("test-only", Kind::DeadCode, Check::Repository(check))
    .claiming_absence()
    .finds("A file, function or method of the product that only tests use.")
    .spares(
        "What is named or placed as a helper for tests, and all that the rules for unused code \
         spare. It is at most DOWNGRADED.",
    );

fn check(context: &Context) -> Vec<Diagnostic> {
    let diagnostic = |subject: String, what: String, at: Anchor, test: Anchor| {
        let steelman = format!(
            "It may be kept for {}, which does use it. A search of {} found no use by the product.",
            code(&test.file),
            context.searched()
        );
        let impact = format!(
            "{} passes whatever the product does, since the product does not run this code.",
            code(&test.file)
        );
        Diagnostic::new(
            subject,
            format!("{what} is used by tests alone"),
            at,
            Judgement::downgraded(steelman, impact),
        )
        .evidence([format!("{} uses it.", code(&test))])
        .related([test])
        .group("parts of the product that only tests use".to_owned())
    };
    let of_file = |file: FileId| {
        let name = context.path(file);
        let edges = context
            .liveness
            .users(file)
            .iter()
            .flat_map(|it| context.graph.imports.from(*it));
        let edge = edges
            .filter(|it| it.to == file)
            .min_by_key(|it| context.project()[it.from].is_product())?;
        let is_direct =
            !context.project()[edge.from].is_product() || !is_for_tests(context.path(edge.from));
        (is_direct && !is_for_tests(name)).then(|| {
            diagnostic(
                path::stem(name).to_owned(),
                code(name),
                context.at(file, 1),
                context.anchor(edge),
            )
        })
    };
    let of_symbol = |it: &Idle| {
        let Usage::Tests(test) = &it.usage else {
            return None;
        };
        let is_helper = is_for_tests(&it.name) || is_for_tests(context.path(it.symbol.file));
        (!is_helper).then(|| {
            diagnostic(
                subject(context, it),
                described(context, it),
                context.declared_at(it.symbol),
                test.clone(),
            )
            .symbol(&it.name)
        })
    };
    context
        .liveness
        .files(context, Reach::Tests)
        .filter_map(of_file)
        .chain(context.liveness.idle.iter().filter_map(of_symbol))
        .collect()
}
