//! Uses that are no calls: a job that is enqueued, and a method that Ruby names by a symbol.

use coderec_graph::Symbol;
use coderec_packs::MarkKind;
use coderec_rules::findings::Inputs;
use coderec_syntax::{Family, Role, Usage};
use coderec_wiring::Subject;
use rustc_hash::FxHashMap;

use crate::{Edge, Index, Node, SymbolKind, Via};

/// A symbol that more methods than this could answer to leads to none.
const MAX_NAMESAKES: usize = 3;

/// From where a job is enqueued to the function that does its work.
pub(crate) fn enqueued(
    index: &Index,
    inputs: &Inputs,
    place: impl Fn(Symbol) -> Option<Node>,
) -> Vec<Edge> {
    let edge = |it: &coderec_wiring::Mark| {
        let Some(Subject::Declared(job)) =
            it.subject.as_ref().filter(|_| it.kind == MarkKind::Enqueue)
        else {
            return None;
        };
        let job = place(*job)?;
        let from = index.around(index.file(&inputs.graph.project[it.file].path)?, it.line);
        let work = index.symbols_in(job.file).find(|(_, it)| {
            it.parent == job.symbol
                && !it.kind.is_member()
                && ["perform", "handle", "run"].contains(&it.bare())
        });
        Some(Edge {
            to: work.map_or(job, |it| index.node(it.0)),
            from,
            via: Via::Convention,
            usage: Usage::Call,
            line: it.line,
        })
    };
    inputs.wiring.marks.iter().filter_map(edge).collect()
}

/// From an argument such as that of `before_action :sign_in` to the methods of that name: the
/// file's own, or else the few that there are.
pub(crate) fn by_symbol(index: &Index, inputs: &Inputs) -> Vec<Edge> {
    let project = &inputs.graph.project;
    let mut edges = Vec::new();
    let mut methods: FxHashMap<&str, Vec<Node>> = FxHashMap::default();
    for (at, it) in (0..).zip(&index.symbols).filter(|(at, it)| {
        it.kind == SymbolKind::Function
            && index.path(it.file).ends_with(".rb")
            && !index.is_test(index.node(*at))
    }) {
        methods.entry(it.bare()).or_default().push(index.node(at));
    }
    let takes_method = coderec_source::pattern!(
        r"^((prepend_|append_)?(before|after|around)_\w+|validate|helper_method|rescue_from|delegate|send|public_send|try|method|alias_method)$"
    );
    for (id, _) in project
        .summaries(Family::Ruby)
        .filter(|(id, _)| project[*id].is_product())
    {
        let Some((unit, file)) = inputs
            .units
            .get(project, id)
            .zip(index.file(&project[id].path))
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
            let from = index.around(file, line);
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
