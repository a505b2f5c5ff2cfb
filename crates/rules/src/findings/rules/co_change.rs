//! Two files that change together although nothing in the code joins them.

use coderec_facts::liveness::is_for_tests;
use coderec_source::history::Pair;

use super::prelude::*;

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

/// Each of the two files must have this share of its commits in common with the other.
const MIN_SHARED_PERCENT: usize = 60;

/// Files with these words in their paths change with every release or every new text.
const ROUTINE_WORDS: &[&str] = &["version*", "lang", "locale", "locales", "i18n"];

fn check(context: &Context) -> Vec<Diagnostic> {
    let project = context.project();
    let is_candidate = |path: &str| {
        let file = project.id(path).map(|id| &project[id]);
        file.is_some_and(|file| file.is_core() && file.summary().is_some())
    };
    let min_commits = context.graph.policy.thresholds.co_change_commits.max(2);
    let mut diagnostics = Vec::new();
    for pair in context.log.pairs(min_commits, is_candidate) {
        let most_commits = pair.each[0].max(pair.each[1]);
        let is_routine = |path: &&str| has_word(path, ROUTINE_WORDS) || is_for_tests(path);
        if pair.together.len() * 100 >= most_commits * MIN_SHARED_PERCENT
            && !pair.files.iter().any(is_routine)
            && let [Some(a), Some(b)] = pair.files.map(|path| project.id(path))
            && !are_linked(context, a, b)
            && !follow_third_file(context, &pair, [a, b])
        {
            diagnostics.push(diagnostic(&pair));
        }
    }
    diagnostics
}

/// Whether the code already shows why `a` and `b` change together.
fn are_linked(context: &Context, a: FileId, b: FileId) -> bool {
    let bases = |file: FileId| {
        let summary = context.file(file).summary();
        let declarations = summary.into_iter().flat_map(|summary| &summary.decls);
        declarations.flat_map(|decl| &decl.bases)
    };
    context.modules.of(a) == context.modules.of(b)
        || leads_to(context, a, b)
        || leads_to(context, b, a)
        || bases(a).any(|base| bases(b).any(|other| other == base))
}

/// Whether the product's file `user` uses `used`.
fn uses(context: &Context, user: FileId, used: FileId) -> bool {
    context.file(user).is_product() && context.liveness.users(used).contains(&user)
}

/// Whether `from` uses `to`, directly or through one other file of the product.
fn leads_to(context: &Context, from: FileId, to: FileId) -> bool {
    context
        .liveness
        .users(to)
        .iter()
        .any(|&user| user == from || context.file(user).is_product() && uses(context, from, user))
}

/// Whether most of the shared commits also change a file that is linked to both.
fn follow_third_file(context: &Context, pair: &Pair, files: [FileId; 2]) -> bool {
    let is_linked_to_both = |third: FileId| {
        context.file(third).is_product()
            && files.iter().all(|&file| {
                file != third && (uses(context, file, third) || uses(context, third, file))
            })
    };
    let explained = pair.together.iter().filter(|commit| {
        let changes = commit.changes.iter();
        changes
            .filter_map(|change| context.project().id(&change.path))
            .any(is_linked_to_both)
    });
    explained.count() * 2 > pair.together.len()
}

fn diagnostic(pair: &Pair) -> Diagnostic {
    let [first, second] = pair.files.map(code);
    let title = format!("{first} and {second} change together, with no link between them");
    let steelman = format!(
        "They may only follow the same features. But neither of {first} and {second} leads to the \
         other, so nothing but habit says that both need the change."
    );
    let impact = format!("Someone new changes {first} and not {second}.");
    let evidence = format!(
        "{} commits change both, of {} and {} that change each. The last is {}.",
        pair.together.len(),
        pair.each[0],
        pair.each[1],
        describe_commit(pair.together[0])
    );
    let [at, other] = pair.files.map(|file| Anchor::line(file, 1));
    let judgement = Judgement::downgraded(steelman, impact);
    Diagnostic::new(pair.files.join(" "), title, at, judgement)
        .evidence([evidence])
        .see(other)
        .group("pairs of files that change together with no link between them".to_owned())
}
