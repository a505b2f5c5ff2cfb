//! A Rails controller that declares its parent's filter again, and so takes it from an inherited
//! action.

use coderec_facts::{Lineage, Route};
use coderec_semantic::Symbol;
use coderec_syntax::DeclKind;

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

/// One method that a `before_action` names.
struct Filter<'g> {
    controller: Symbol,
    name: &'g str,
    /// The actions that it is limited to, if it is limited.
    only: Option<Vec<&'g str>>,
    at: Anchor,
}

impl Filter<'_> {
    fn covers(&self, action: &str) -> bool {
        self.only.as_ref().is_none_or(|only| only.contains(&action))
    }
}

fn check(context: &Context) -> Vec<Diagnostic> {
    let mut diagnostics = Vec::new();
    for (id, file) in context.project().files() {
        if !file.path.ends_with("_controller.rb") || !file.is_core() {
            continue;
        }
        let declarations = file.summary().into_iter().flat_map(|file| file.declared());
        for (decl, _) in declarations.filter(|(_, decl)| decl.kind == DeclKind::Class) {
            for filter in filters(context, Symbol { file: id, decl }) {
                diagnostics.extend(check_filter(context, &filter));
            }
        }
    }
    diagnostics
}

fn filters<'g>(context: &Context<'g>, controller: Symbol) -> Vec<Filter<'g>> {
    let Some(unit) = context.unit(controller.file) else {
        return Vec::new();
    };
    let class = unit.body.node(controller.get(context.project()).node);
    let mut filters = Vec::new();
    for call in class.walk() {
        if !call.is_call() || call.called() != Some("before_action") {
            continue;
        }
        let only = call.pair("only").and_then(Syntax::value).map(action_names);
        for symbol in call.all(Role::Arg).filter(|arg| arg.is(NodeKind::Key)) {
            filters.push(Filter {
                controller,
                name: symbol_name(symbol),
                only: only.clone(),
                at: context.at(unit.id, unit.line(call.span())),
            });
        }
    }
    filters
}

/// The names in a list of symbols or strings, or the one that stands in place of a list.
fn action_names(value: Node<'_>) -> Vec<&str> {
    if value.is(NodeKind::List) {
        value.children().map(symbol_name).collect()
    } else {
        vec![symbol_name(value)]
    }
}

fn symbol_name(symbol: Node<'_>) -> &str {
    symbol.identifier().trim_start_matches(':')
}

fn check_filter(context: &Context, filter: &Filter) -> Option<Diagnostic> {
    let only = filter.only.as_ref()?;
    let ancestors = Lineage::of(context, filter.controller).own;
    let replaced = ancestors
        .into_iter()
        .flat_map(|ancestor| filters(context, ancestor))
        .find(|inherited| inherited.name == filter.name)?;
    let parent = replaced.controller;
    let assigned = assigned_variables(method(context, parent, filter.name)?);
    let needs_filter = |action: Node| {
        let mut variables = action.walk().filter_map(instance_variable);
        variables.any(|variable| assigned.contains(&variable))
    };
    let route = context.wiring.routes.known.iter().find(|route| {
        let mut names = route.handler_name.rsplit(['.', '#']);
        let action = names.next().unwrap_or_default();
        is_served_by(context, route, filter.controller)
            && route
                .symbol
                .is_some_and(|handler| handler.file == parent.file)
            && replaced.covers(action)
            && !filter.covers(action)
            && method(context, parent, action).is_some_and(needs_filter)
    })?;

    let name = shown(filter.name);
    let request = shown(&format!("{} {}", route.method, route.path));
    let controller = &filter.controller.get(context.project()).name;
    let subject = format!("{controller} {}", filter.name);
    let title = format!("{request} runs without its filter {name}");
    let steelman = format!(
        "It reads as if it added to {}, but Rails keeps one entry for each filter. {} still \
         routes the inherited action.",
        code(&replaced.at),
        code(&route.declared)
    );
    let impact = format!(
        "{request} runs {} with {} unset.",
        code(&route.handler),
        listed(&assigned)
    );
    let evidence = format!(
        "{} declares {name} for {} alone, in place of the list at {}.",
        code(&filter.at),
        listed(only),
        code(&replaced.at)
    );
    let group = format!("controllers whose inherited actions run without {name}");
    let judgement = Judgement::confirmed(Severity::High, steelman, impact);
    let diagnostic = Diagnostic::new(subject, title, filter.at.clone(), judgement)
        .evidence([evidence])
        .related([replaced.at.clone(), route.handler.clone()])
        .group(group);
    Some(diagnostic)
}

/// The method `name` that `class` itself declares.
fn method<'g>(context: &Context<'g>, class: Symbol, name: &str) -> Option<Node<'g>> {
    let mut members = context.file(class.file).summary()?.members(class.decl);
    let (_, method) = members.find(|(_, member)| member.name == name)?;
    Some(context.unit(class.file)?.body.node(method.node))
}

/// The name of `node` with its `@`, if it is an instance variable.
fn instance_variable(node: Node<'_>) -> Option<&str> {
    let name = node.of(NodeKind::Member)?.name()?;
    name.starts_with('@').then_some(name)
}

fn assigned_variables(method: Node<'_>) -> Vec<&str> {
    let targets = method.walk().filter(|node| node.role() == Role::Target);
    targets.filter_map(instance_variable).collect()
}

/// Whether `route` leads to `controller`. A route to an inherited action is named after the parent,
/// so its path counts too.
fn is_served_by(context: &Context, route: &Route, controller: Symbol) -> bool {
    let name = controller.get(context.project()).name.as_str();
    let file = context.path(controller.file);
    let below_controllers = file.rsplit("controllers/").next().unwrap_or(file);
    let resource = below_controllers.trim_end_matches("_controller.rb");
    route.handler_name.contains(name) || route.path.contains(resource)
}
