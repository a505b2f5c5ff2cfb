//! Whether a value comes from a request, as far as one function shows.

use super::prelude::*;

/// The expression by which `value` reads a request, unless something cleans it on the way.
pub(super) fn origin<'g>(code: &Code<'g>, value: Node<'g>) -> Option<Node<'g>> {
    follow(code, value, 4)
}

fn follow<'g>(code: &Code<'g>, value: Node<'g>, depth: u8) -> Option<Node<'g>> {
    let reads = pattern!(
        r"^(?:(?:self\.|ctx\.)?(?:request|req)\.(?:GET|POST|args|form|query|params|body|data|json|values|query_params|cookies)\b|params\[:|\$_(?:GET|POST|REQUEST|COOKIE)\b|\$request->(?:input|get|query)\(|\w+\.(?:FormValue|PostFormValue|getParameter)\(|\w+\.URL\.Query\(\)|c\.(?:Query|Param|PostForm)\()"
    );
    match value.kind() {
        Kind::Name if !value.text().starts_with("$_") => {
            let declarer = code
                .declarer(value)?
                .of(Kind::Var)
                .filter(|_| depth > 0 && !code.is_reassigned(value))?;
            // A test of the value may be a check of it.
            need(!code.uses(value).any(|it| {
                it.id() < value.id()
                    && it.role() != Role::Cond
                    && code.parent(it).tag() != Tag::Not
                    && code.within(it).any(|it| it.role() == Role::Cond)
            }))?;
            follow(code, declarer.value()?, depth - 1)
        }
        Kind::Binary if matches!(value.tag(), Tag::Add | Tag::Or | Tag::Coalesce) => {
            value.children().find_map(|it| follow(code, it, depth))
        }
        Kind::Template => value.children().find_map(|it| follow(code, it, depth)),
        Kind::Call
            if value.called().is_some_and(|it| {
                among(
                    it,
                    "strip trim lower upper toLowerCase downcase to_s toString",
                )
            }) =>
        {
            follow(code, value.receiver()?, depth)
        }
        Kind::Call
            if !value.called().is_some_and(|it| {
                among(
                    it,
                    "get Get input query FormValue PostFormValue getParameter Query Param PostForm",
                )
            }) =>
        {
            None
        }
        _ => reads.is_match(value.text()).then_some(value),
    }
}

/// The text of a string that is put together, with `\0` for each value, and those values.
pub(super) fn pieces(built: Node<'_>) -> (String, Vec<Node<'_>>) {
    let filled = |format: Node<'_>, holes: &coderec_source::pattern::Regex| {
        holes.replace_all(&pieces(format).0, "\0").into_owned()
    };
    let verbs = pattern!(r"%[a-z]");
    match (built.kind(), built.tag()) {
        (Kind::Str | Kind::Text, _) => (
            built
                .string()
                .map_or_else(|| built.identifier().to_owned(), String::from),
            Vec::new(),
        ),
        (Kind::Template, _) | (Kind::Binary, Tag::Add) => {
            let (texts, values): (Vec<_>, Vec<_>) = built.children().map(pieces).unzip();
            (texts.concat(), values.concat())
        }
        (Kind::Binary, Tag::Remainder)
            if let [format, values] = built.children().collect::<Vec<_>>()[..] =>
        {
            (
                filled(format, verbs),
                if values.tag() == Tag::Tuple {
                    values.children().collect()
                } else {
                    vec![values]
                },
            )
        }
        (Kind::Call, _)
            if let Some(format) = built
                .arg(0)
                .filter(|_| among(built.callee(), "fmt.Sprintf sprintf String.format")) =>
        {
            (filled(format, verbs), built.args().split_off(1))
        }
        (Kind::Call, _)
            if let Some(format) = built
                .receiver()
                .filter(|it| built.called() == Some("format") && it.is(Kind::Str)) =>
        {
            (filled(format, pattern!(r"\{\}")), built.args())
        }
        _ => ("\0".to_owned(), vec![built]),
    }
}
