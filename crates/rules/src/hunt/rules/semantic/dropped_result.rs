use crate::hunt::rules::prelude::*;

pub(crate) const RULE: Rule = Rule::bug(
    "dropped-result",
    Finder::Semantic,
    Medium,
    Check::Nodes(&[Kind::Call], check),
)
.languages(&[Python, Script, Go, Php, Java, CSharp, Kotlin, Ruby])
.finds(
    "A call whose only effect is its result, as a statement: a function of the repository \
         that changes nothing, a string method, a query filter, or a reply that is built and not \
         returned.",
)
.spares(
    "Calls inside `try` or `with`, which may be there to raise, and functions that can be \
         overridden.",
)
.known_as(&[
    "B018",
    "SA4017",
    "unusedresult",
    "CheckReturnValue",
    "ResultOfMethodCallIgnored",
]);

const REPLIES: &str = "django.shortcuts.redirect django.shortcuts.render django.http.HttpResponse django.http.HttpResponseRedirect
    django.http.HttpResponseForbidden django.http.HttpResponseBadRequest django.http.HttpResponseNotFound django.http.JsonResponse
    django.template.response.TemplateResponse flask.redirect flask.jsonify flask.render_template rest_framework.response.Response
    next/server.NextResponse.json next/server.NextResponse.redirect";

/// Methods that give a new string.
const PURE_METHODS: &str =
    "strip lstrip rstrip lower upper removeprefix removesuffix trim trimStart trimEnd toLowerCase toUpperCase
    substring Trim ToLower ToUpper Substring downcase upcase";

/// What a function may call and still change nothing.
const HARMLESS: &str =
    "len str min max abs sum any all round sorted isinstance format join split startswith endswith floor ceil sqrt pow
    cos sin includes startsWith endsWith count implode";

fn is_pure(repo: &Repo, symbol: Symbol, function: Node, depth: u8) -> bool {
    let Some((unit, body)) = repo.unit(symbol.file).zip(function.get(Role::Body)) else {
        return false;
    };
    let is_harmless = |it: Node| match it.kind() {
        Kind::Call => match repo.target(unit, it) {
            Some(inner) => {
                depth > 0
                    && repo.node(inner).is_some_and(|node| {
                        node.is_function() && is_pure(repo, inner, node, depth - 1)
                    })
            }
            None => it
                .called()
                .is_some_and(|name| among(name, HARMLESS) || among(name, PURE_METHODS)),
        },
        Kind::Assign
        | Kind::Throw
        | Kind::Assert
        | Kind::Await
        | Kind::Yield
        | Kind::New
        | Kind::Import
        | Kind::Outer
        | Kind::With
        | Kind::Try => false,
        Kind::Opaque | Kind::Spawn | Kind::Defer | Kind::Macro | Kind::Element => false,
        Kind::Unary => it.tag() != Tag::Operator && it.tag() != Tag::Receive,
        // In Ruby a bare name may be a call, and `<<` appends.
        Kind::Name => unit.family != Ruby || unit.body.scopes.get(it.id()).is_some(),
        Kind::Binary => it.tag() != Tag::Operator || unit.family != Ruby,
        Kind::Member => it.role() != Role::Target,
        _ => true,
    };
    let computes = function
        .results()
        .iter()
        .any(|it| !it.is_literal() && !it.is(Kind::This) && it.text() != "self");
    computes
        && function.get(Role::Decorator).is_none()
        && repo.is_final(symbol)
        && body.walk().all(is_harmless)
}

fn check<'g>(code: &Code<'g>, call: Node<'g>) -> Option<Diagnostic> {
    let name = call
        .called()
        .filter(|_| code.is_statement(call) && !code.is_embedded())?;
    let callee = code.show_callee(call);
    let is_trial = || {
        code.within(call)
            .any(|it| it.is(Kind::With) || it.role() == Role::Body && code.parent(it).is(Kind::Try))
    };
    let unused = || {
        let impact = format!(
            "{callee} changes nothing itself, so the code goes on as if the line were not there."
        );
        code.report(
            call,
            format!("The result of {callee} is dropped"),
            impact,
            "Assign the result, or return it.",
        )
    };
    if let Some((symbol, function)) = code.target(call) {
        need(is_pure(code.repo, symbol, function, 2) && !is_trial())?;
        return Some(unused().see(code.repo.anchor(symbol)));
    }
    let outside = code.outside(call).unwrap_or_default();
    let is_laravel_reply = code.family == Php
        && among(call.root().text(), "redirect response view")
        && !among(name, "send share composer throwResponse macro")
        && !call.text().starts_with("view()")
        && code
            .repo
            .functions(call.root().text(), Php)
            .next()
            .is_none()
        && code.text().contains("Illuminate");
    if among(&outside, REPLIES) || is_laravel_reply {
        let impact =
            "The client never gets this reply: the handler goes on, and sends another or none.";
        return Some(
            code.report(
                call,
                format!("The reply of {callee} is built and not returned"),
                impact,
                "Return it.",
            )
            .at(High),
        );
    }
    let is_query = code.family == Python
        && among(
            name,
            "filter exclude order_by annotate distinct select_related prefetch_related",
        )
        && call
            .receiver()
            .and_then(Syntax::last_name)
            .is_some_and(|it| pattern!(r"^objects$|(^|_)(qs|queryset)$").is_match(it));
    let is_text = call.receiver().is_some()
        && among(name, PURE_METHODS)
        && code.repo.named(name).is_empty()
        && (code.family == Python || call.args().is_empty() || name.ends_with("string"));
    need(
        (code.is_known(KnownKind::Pure, call) || is_query || is_text)
            && !is_trial()
            && !call.walk().any(Syntax::is_function),
    )?;
    Some(unused())
}
