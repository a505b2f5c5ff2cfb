use coderec_facts::Route;
use coderec_semantic::Symbol;
use coderec_syntax::{DeclKind, Family, Kind as Syntax, Node, Role};

use coderec_facts::liveness::Lineage;

use super::prelude::*;

pub(crate) const RULE: Rule = Rule::finding(
    "replaced-filter",
    Kind::Contradiction,
    Check::Repository(check),
)
.also_a_bug(
    Finder::Semantic,
    Severity::High,
    "List the inherited actions too, or give the new filter a name of its own.",
)
.finds(
    "A Rails controller that declares a filter of its parent again with other actions. That \
         replaces the parent's list, so an inherited action that is routed runs without the \
         filter.",
)
.spares(
    "Actions that no route reaches, that the controller overrides, or that use nothing which \
         the filter sets.",
);

struct Filter<'t> {
    name: String,
    only: Option<Vec<String>>,
    node: Node<'t>,
}

fn filters<'g>(context: &Context<'g>, class: Symbol) -> Vec<Filter<'g>> {
    let Some(unit) = context.unit(class.file) else {
        return Vec::new();
    };
    let words = |text: &str| {
        pattern!(r"\w+[?!]?")
            .find_iter(text.trim_start_matches("%i").trim_start_matches("%w"))
            .map(|it| it.as_str().to_owned())
            .collect::<Vec<_>>()
    };
    let calls = unit
        .body
        .node(class.get(context.project()).node)
        .walk()
        .filter(|it| called(*it) == Some("before_action"));
    let read = |node: Node<'g>| {
        let only = node
            .walk()
            .find(|it| it.kind() == Syntax::Pair && it.text().starts_with("only"))
            .and_then(|it| it.get(Role::Value))
            .map(|it| words(it.text()));
        let names = node
            .all(Role::Arg)
            .filter(|it| it.text().starts_with(':'))
            .flat_map(|it| words(it.text()));
        names
            .map(|name| Filter {
                name,
                only: only.clone(),
                node,
            })
            .collect::<Vec<_>>()
    };
    calls.flat_map(read).collect()
}

fn check(context: &Context) -> Vec<Diagnostic> {
    let files = context.project().summaries(Family::Ruby).filter(|(id, _)| {
        context.path(*id).ends_with("_controller.rb") && is_core(&context.project()[*id])
    });
    let classes = files.flat_map(|(file, it)| {
        it.declared()
            .filter(|(_, it)| it.kind == DeclKind::Class)
            .map(move |(decl, _)| Symbol { file, decl })
    });
    classes
        .flat_map(|class| {
            filters(context, class)
                .into_iter()
                .filter_map(move |it| diagnostic(context, class, &it))
        })
        .collect()
}

fn diagnostic(context: &Context, class: Symbol, own: &Filter) -> Option<Diagnostic> {
    let project = context.project();
    let only = own.only.as_ref()?;
    let lineage = Lineage::of(context, class);
    let (parent, earlier) = lineage.own.iter().find_map(|it| {
        Some((
            *it,
            filters(context, *it)
                .into_iter()
                .find(|it| it.name == own.name)?,
        ))
    })?;
    let unit = context.unit(parent.file)?;
    let summary = project[parent.file].summary()?;
    let method = |name: &str| {
        summary
            .members(parent.decl)
            .find(|(_, it)| it.name == name)
            .map(|(_, it)| it.span.of(unit.body.text()))
    };
    let set: Vec<&str> = pattern!(r"(@\w+) *(?:\|\|)?= ")
        .captures_iter(method(&own.name)?)
        .filter_map(|it| Some(it.get(1)?.as_str()))
        .collect();
    let folder = context
        .path(class.file)
        .split("controllers/")
        .last()?
        .trim_end_matches("_controller.rb");
    let lost = |route: &&Route| {
        let action = route
            .handler_name
            .rsplit(['.', '#'])
            .next()
            .unwrap_or_default();
        let is_here = route
            .handler_name
            .contains(class.get(project).name.as_str())
            || route.path.contains(folder);
        is_here
            && route.symbol.is_some_and(|it| it.file == parent.file)
            && !only.iter().any(|it| it == action)
            && earlier
                .only
                .as_ref()
                .is_none_or(|all| all.iter().any(|it| it == action))
            && method(action).is_some_and(|text| set.iter().any(|it| text.contains(it)))
    };
    let route = context.wiring.routes.known.iter().find(lost)?;
    let at = context.at(class.file, context.unit(class.file)?.line(own.node.span()));
    let before = context.at(parent.file, unit.line(earlier.node.span()));
    let name = shown(&own.name);
    let request = shown(&format!("{} {}", route.method, route.path));
    let steelman = format!(
        "It reads as if it added to {}, but Rails keeps one entry for each filter. {} still routes the inherited action.",
        code(&before),
        code(&route.declared)
    );
    let impact = format!(
        "{request} runs {} with {} unset.",
        code(&route.handler),
        listed(&set)
    );
    let diagnostic = Diagnostic::new(
        format!("{} {}", class.get(project).name, own.name),
        format!("{request} runs without its filter {name}"),
        at.clone(),
        Judgement::confirmed(Severity::High, steelman, impact),
    );
    let seen = format!(
        "{} declares {name} for {} alone, in place of the list at {}.",
        code(at),
        listed(only),
        code(&before)
    );
    Some(
        diagnostic
            .evidence([seen])
            .related([before, route.handler.clone()])
            .group(format!(
                "controllers whose inherited actions run without {name}"
            )),
    )
}
