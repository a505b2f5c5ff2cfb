//! Uses that are no calls: a job that is enqueued, and a method that Ruby names by a symbol.

use crate::Facts;
use crate::Subject;
use coderec_packs::MarkKind;
use coderec_semantic::Symbol;
use coderec_syntax::{Family, Role, Usage};
use rustc_hash::FxHashMap;

use crate::snapshot::{Edge, Node, Snapshot, SymbolKind, Via};

/// A symbol that more methods than this could answer to leads to none.
const MAX_NAMESAKES: usize = 3;

/// From where a job is enqueued to the function that does its work.
pub(crate) fn enqueued(
    snapshot: &Snapshot,
    facts: &Facts,
    place: impl Fn(Symbol) -> Option<Node>,
) -> Vec<Edge> {
    let edge = |it: &crate::Mark| {
        let Some(Subject::Declared(job)) =
            it.subject.as_ref().filter(|_| it.kind == MarkKind::Enqueue)
        else {
            return None;
        };
        let job = place(*job)?;
        let from = snapshot.around(snapshot.file(&facts.graph.project[it.file].path)?, it.line);
        let work = snapshot.symbols_in(job.file).find(|(_, it)| {
            it.parent == job.symbol
                && !it.kind.is_member()
                && ["perform", "handle", "run"].contains(&it.bare())
        });
        Some(Edge {
            to: work.map_or(job, |it| snapshot.node(it.0)),
            from,
            via: Via::Convention,
            usage: Usage::Call,
            line: it.line,
        })
    };
    facts.wiring.marks.iter().filter_map(edge).collect()
}

/// From an argument such as that of `before_action :sign_in` to the methods of that name: the
/// file's own, or else the few that there are.
pub(crate) fn by_symbol(snapshot: &Snapshot, facts: &Facts) -> Vec<Edge> {
    let project = &facts.graph.project;
    let mut edges = Vec::new();
    let mut methods: FxHashMap<&str, Vec<Node>> = FxHashMap::default();
    for (at, it) in (0..).zip(&snapshot.symbols).filter(|(at, it)| {
        it.kind == SymbolKind::Function
            && snapshot.path(it.file).ends_with(".rb")
            && !snapshot.is_test(snapshot.node(*at))
    }) {
        methods
            .entry(it.bare())
            .or_default()
            .push(snapshot.node(at));
    }
    let takes_method = coderec_source::pattern!(
        r"^((prepend_|append_)?(before|after|around)_\w+|validate|helper_method|rescue_from|delegate|send|public_send|try|method|alias_method)$"
    );
    for (id, _) in project
        .summaries(Family::Ruby)
        .filter(|(id, _)| project[*id].is_product())
    {
        let Some((unit, file)) = facts
            .units
            .get(project, id)
            .zip(snapshot.file(&project[id].path))
        else {
            continue;
        };
        let calls = unit.body.root().walk().filter(|it| {
            it.get(Role::Callee)
                .is_some_and(|it| takes_method.is_match(it.name().unwrap_or(it.text())))
        });
        // `only:` and `except:` list actions, which the filter does not call.
        let arguments = calls.flat_map(|it| it.all(Role::Arg)).filter(|it| {
            !["only", "except", "on"]
                .iter()
                .any(|key| it.text().starts_with(&format!("{key}:")))
        });
        for node in arguments
            .flat_map(|it| it.walk())
            .filter(|it| it.text().starts_with(':'))
        {
            let all = methods
                .get(&node.text()[1..])
                .map_or(&[][..], Vec::as_slice);
            let line = unit.line(node.span());
            let own = all.iter().find(|it| it.file == file);
            let from = snapshot.around(file, line);
            match own {
                Some(to) => edges.push(Edge {
                    to: *to,
                    from,
                    via: Via::Convention,
                    usage: Usage::Call,
                    line,
                }),
                None => {
                    edges.extend(
                        all.iter()
                            .filter(|_| all.len() <= MAX_NAMESAKES)
                            .map(|to| Edge {
                                to: *to,
                                from,
                                via: Via::Name,
                                usage: Usage::Call,
                                line,
                            }),
                    )
                }
            }
        }
    }
    edges
}
