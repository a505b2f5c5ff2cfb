use crate::hunt::rules::prelude::*;
use crate::hunt::rules::semantic::unused_local::is_reflective;

pub(crate) const RULE: Rule = Rule::bug(
    "wrong-arguments",
    Finder::TypeSafety,
    High,
    Check::Nodes(&[Kind::Call, Kind::New], check),
)
.languages(&[Python, Php, Ruby, Script])
.finds(
    "A call of the repository's own function with too few arguments, too many, or a keyword \
         that it does not take. A surplus argument is low in PHP, and a candidate in JavaScript.",
)
.spares(
    "Spread arguments, decorated functions, TypeScript, and methods of which a namesake would \
         accept the call.",
)
.known_as(&[
    "call-arg",
    "unexpected-keyword-arg",
    "no-value-for-parameter",
    "too-many-function-args",
    "arguments.count",
]);

/// What is wrong with `call` as a call of `function`, and whether the language lets it pass.
fn fault(call: Node, function: Node, family: Family) -> Option<(String, bool)> {
    let params: Vec<Node> = function
        .all(Role::Param)
        .filter(|it| !it.text().starts_with('&') || family != Ruby)
        .collect();
    let name_of = |it: &Node<'_>| {
        it.binding()
            .map_or("", Node::text)
            .trim_start_matches('$')
            .to_owned()
    };
    let takes_keywords = params
        .iter()
        .any(|it| it.text().starts_with("**") || family == Php && it.tag() == Tag::Variadic);
    let takes_more = params
        .iter()
        .any(|it| it.tag() == Tag::Variadic && !it.text().starts_with("**"));
    let is_keyword = |it: &Node| {
        family == Ruby
            && it
                .text()
                .get(name_of(it).len()..)
                .is_some_and(|it| it.starts_with(':'))
    };
    let plain: Vec<Node> = params
        .iter()
        .copied()
        .filter(|it| it.tag() != Tag::Variadic)
        .collect();
    let (mut keywords, mut given): (Vec<&str>, _) = (
        call.pairs().map(Syntax::key).collect::<Option<_>>()?,
        call.args().len(),
    );
    if family == Ruby {
        need(
            !function.text().contains("...")
                && !call.all(Role::Arg).any(|it| it.text().starts_with('&')),
        )?;
        given -= usize::from(
            call.args()
                .last()
                .is_some_and(|it| it.is(Kind::Lambda) && !it.text().starts_with("->")),
        );
        // Keywords that nothing takes are one hash.
        if !takes_keywords && !plain.iter().any(is_keyword) && !keywords.is_empty() {
            (keywords, given) = (Vec::new(), given + 1);
        }
    }
    if let Some(unknown) = keywords
        .iter()
        .find(|key| !takes_keywords && !plain.iter().any(|it| name_of(it) == **key))
    {
        return Some((format!("has no parameter {}", shown(unknown)), false));
    }
    let positional: Vec<Node> = plain.iter().copied().filter(|it| !is_keyword(it)).collect();
    if given > positional.len() && !takes_more && !is_reflective(function) {
        return Some((
            format!(
                "takes {}, and is given {given}",
                count(positional.len(), "argument")
            ),
            matches!(family, Php | Script),
        ));
    }
    let open = positional
        .iter()
        .skip(given)
        .chain(plain.iter().filter(|it| is_keyword(it)));
    let missing = open
        .filter(|it| it.value().is_none() && family != Script)
        .map(name_of)
        .find(|name| !keywords.contains(&name.as_str()))?;
    Some((format!("is not given {}", shown(&missing)), false))
}

/// The constructor that a call of a class runs, if the class itself has one.
fn constructor<'g>(code: &Code<'g>, call: Node<'g>) -> Option<(Symbol, Node<'g>)> {
    let named = match code.family {
        Ruby => call.receiver().filter(|_| call.called() == Some("new"))?,
        _ => call.get(Role::Callee).filter(|_| {
            call.is(Kind::New)
                || code.family == Python
                    && call
                        .called()
                        .is_some_and(|it| it.starts_with(char::is_uppercase))
        })?,
    };
    let class = code.type_named(named)?;
    let node = code.repo.node(class).filter(|it| {
        it.get(Role::Decorator).is_none()
            && !pattern!(r"__new__|metaclass|def self\.new\b").is_match(it.text())
    })?;
    let mut all = node
        .get(Role::Body)?
        .children()
        .filter(|it| it.tag() == Tag::Constructor);
    all.next()
        .filter(|_| {
            all.next().is_none() && code.repo.named(&class.get(code.repo.project).name).len() == 1
        })
        .map(|it| (class, it))
}

fn check<'g>(code: &Code<'g>, call: Node<'g>) -> Option<Diagnostic> {
    need(
        !call.has_spread()
            && !code.is_typescript()
            && !code.is_embedded()
            && !call.text().ends_with("...)"),
    )?;
    let made = constructor(code, call);
    let (symbol, function) = made.or_else(|| {
        code.target(call)
            .filter(|(_, it)| call.is(Kind::Call) && it.tag() != Tag::Accessor)
    })?;
    need(
        function
            .all(Role::Decorator)
            .all(|it| among(it.text(), "@staticmethod @classmethod"))
            && function.get(Role::Body).is_some(),
    )?;
    let (what, is_tolerated) = fault(call, function, code.family)?;
    let repo = code.repo;
    let receiver = call.receiver();
    need(
        !receiver.is_some_and(|it| it.is(Kind::Super))
            && repo.project[symbol.file].summary()?.error_line.is_none(),
    )?;
    if made.is_none() {
        // `Base.method(self)` passes the receiver itself.
        let is_unbound = code.family == Python
            && repo.is_method(symbol)
            && !function.has(Flags::STATIC)
            && receiver.is_none_or(|it| {
                it.text() == "cls"
                    || it
                        .last_name()
                        .is_some_and(|it| it.starts_with(char::is_uppercase))
            });
        let namesakes = repo.functions(call.called()?, code.family).filter(|it| {
            *it != symbol
                && (repo.is_method(symbol) && repo.is_method(*it) || it.file == symbol.file)
        });
        need(
            !is_unbound
                && namesakes
                    .filter_map(|it| repo.node(it))
                    .all(|it| it.is_function() && fault(call, it, code.family).is_some()),
        )?;
    }
    need(
        !code
            .within(call)
            .any(|it| it.is(Kind::Try) && pattern!(r"TypeError|ArgumentError").is_match(it.text())),
    )?;
    let impact = if is_tolerated {
        "The surplus argument is dropped, so whatever it was to change stays as it is."
    } else {
        "An exception is thrown whenever this line runs."
    };
    let at = call
        .pairs()
        .find(|it| {
            it.key()
                .is_some_and(|key| what.ends_with(&shown(key)) && what.starts_with("has"))
        })
        .unwrap_or(call);
    let diagnostic = code.report(
        at,
        format!("{} {what}", code.show_callee(call)),
        impact,
        "Make the call agree with the signature.",
    );
    Some(
        diagnostic
            .see(repo.anchor(symbol))
            .low_if(is_tolerated)
            .speculative_if(code.family == Script),
    )
}
