use coderec_source::history::Pair;

use super::prelude::*;
use coderec_facts::liveness::is_for_tests;

pub(crate) const RULE: Rule = Rule::finding("co-change", Kind::Coupling, Check::Repository(check))
    .finds(
        "Two source files in different modules that nearly always change together, with no \
         import, call or route between them.",
    )
    .spares(
        "Tests, bulk edits, commits by bots, types with a common base, and files that a third \
         joins by importing both or being imported by both. It is at most DOWNGRADED, and needs \
         history.",
    );

fn check(context: &Context) -> Vec<Diagnostic> {
    let project = context.project();
    let is_wanted = |file: &str| {
        project
            .id(file)
            .is_some_and(|id| is_core(&project[id]) && project[id].summary().is_some())
            && !pattern!(r"(?i)version|(^|/)(lang|locales?|i18n)/").is_match(file)
    };
    let diagnostic = |pair: Pair| {
        let a = project.id(pair.files[0])?;
        let b = project.id(pair.files[1])?;
        let together = pair.together.len();
        let most = pair.each[0].max(pair.each[1]);
        let users = |file| {
            context
                .liveness
                .users(file)
                .iter()
                .filter(|it| project[**it].is_product())
        };
        let leads = |from: FileId, to: FileId| {
            users(to).any(|it| *it == from || users(*it).any(|it| *it == from))
        };
        if together * 5 < most * 3
            || context.modules.of(a) == context.modules.of(b)
            || leads(a, b)
            || leads(b, a)
        {
            return None;
        }
        let bases = |file: FileId| {
            project[file]
                .summary()
                .into_iter()
                .flat_map(|it| &it.decls)
                .flat_map(|it| &it.bases)
        };
        if bases(a).any(|base| bases(b).any(|it| it == base))
            || pair.files.iter().any(|it| is_for_tests(it))
        {
            return None;
        }
        // Both may follow a third file, which then changes with them.
        let is_third = |file: &str| {
            project.id(file).is_some_and(|third| {
                project[third].is_product()
                    && [a, b].iter().all(|it| {
                        *it != third
                            && (users(third).any(|user| user == it)
                                || users(*it).any(|user| *user == third))
                    })
            })
        };
        if pair
            .together
            .iter()
            .filter(|it| it.changes.iter().any(|change| is_third(&change.path)))
            .count()
            * 2
            > together
        {
            return None;
        }
        let [first, second] = pair.files.map(code);
        let steelman = format!(
            "They may only follow the same features. But neither of {first} and {second} leads to the other, so nothing but habit says that both need the change."
        );
        let impact = format!("Someone new changes {first} and not {second}.");
        let diagnostic = Diagnostic::new(
            pair.files.join(" "),
            format!("{first} and {second} change together, with no link between them"),
            context.at(a, 1),
            Judgement::downgraded(steelman, impact),
        );
        let seen = format!(
            "{together} commits change both, of {} and {} that change each. The last is {}.",
            pair.each[0],
            pair.each[1],
            commit(pair.together[0])
        );
        Some(
            diagnostic
                .evidence([seen])
                .related([context.at(b, 1)])
                .group("pairs of files that change together with no link between them".to_owned()),
        )
    };
    context
        .log
        .pairs(
            context.graph.policy.thresholds.co_change_commits.max(2),
            is_wanted,
        )
        .into_iter()
        .filter_map(diagnostic)
        .collect()
}
