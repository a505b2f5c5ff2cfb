use std::collections::BTreeMap;

use coderec_facts::Route;
use coderec_syntax::{Kind as Syntax, Node, Role};

use super::prelude::*;

pub(crate) const RULE: Rule = Rule::finding(
    "asserted-input",
    Kind::TypeGap,
    Check::Repository(check),
)
.project_wide()
.also_a_candidate(
    Finder::TypeSafety,
    Severity::Medium,
    "Check the value before it is used.",
)
.finds(
    "The body of a request that a TypeScript handler gives a type by a cast or an annotation, \
         with nothing to check it.",
)
.spares(
    "Files that validate with a schema, routes with a guard that validates, and the types \
         `any` and `unknown`, which claim nothing. It is at most DOWNGRADED.",
);

fn check(context: &Context) -> Vec<Diagnostic> {
    let validates = pattern!(r"(?i)valid|schema|\.(safe)?parse\(|\bzod\b|celebrate");
    let mut handlers: BTreeMap<&str, Vec<&Route>> = BTreeMap::new();
    for it in context
        .wiring
        .routes
        .known
        .iter()
        .filter(|it| it.handler.file.ends_with(".ts"))
    {
        handlers.entry(&it.handler.file).or_default().push(it);
    }
    context.in_units(|unit| {
        let is_open = |routes: &&Vec<&Route>| !routes.iter().flat_map(|it| &it.guards).any(|it| validates.is_match(&it.name)) && !validates.is_match(unit.body.text());
        let Some(routes) = handlers.get(unit.path.as_str()).filter(is_open) else { return Vec::new() };
        let diagnostic = |node: Node| {
let claimed = node.get(Role::Type).filter(|_| matches!(node.kind(), Syntax::Cast | Syntax::Var))?;
let value = node.get(Role::Value)?;
            let is_body = pattern!(r"^\(?(await )?(req|request|c\.req|ctx\.request)\.(body|json\(\))\)?$").is_match(value.text());
            let at = context.at(unit.id, unit.line(node.span()));
            let route = routes.iter().filter(|it| it.handler.line <= at.line).max_by_key(|it| it.handler.line).filter(|_| is_body && !pattern!(r"\b(any|unknown)\b").is_match(claimed.text()))?;
let request = shown(&format!("{} {}", route.method, route.path));
let name = code(unit.brief(claimed.span(), 40));
            let steelman = format!("Its only caller may be a client with the same types, and the handler may test single fields. But {} has no schema, and no guard of the route validates.", code(&unit.path));
            let judgement = Judgement::downgraded(steelman, format!("A request with a missing or mistyped field reaches the code after {} as if it were {name}.", code(&at)));
            let diagnostic = Diagnostic::new(&request, format!("{request} takes its body to be {name} without a check"), at.clone(), judgement);
            let diagnostic = diagnostic.evidence([format!("The type is assumed at {}. Nothing enforces it from where the request enters, at {}.", code(at), code(&route.declared))]);
            Some(diagnostic.related([route.declared.clone()]).group("request bodies whose type is asserted and not checked".to_owned()))
        };
        unit.body.root().walk().filter_map(diagnostic).collect()
    })
}
