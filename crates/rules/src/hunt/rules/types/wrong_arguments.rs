//! A call whose arguments do not fit the function that it runs.

use super::instantiated;
use crate::hunt::rules::prelude::*;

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

/// What a function accepts.
#[derive(Default)]
struct Signature<'g> {
    positional: Vec<Node<'g>>,
    keyword_only: Vec<Node<'g>>,
    takes_more_positional: bool,
    takes_any_keyword: bool,
}

impl<'g> Signature<'g> {
    fn of(function: Node<'g>, family: Family) -> Self {
        let mut signature = Self::default();
        for param in function.all(Role::Param) {
            let written = param.text();
            if param.tag() == Tag::Variadic {
                let is_for_keywords = written.starts_with("**");
                signature.takes_more_positional |= !is_for_keywords;
                // PHP's `...$rest` collects named arguments too.
                signature.takes_any_keyword |= is_for_keywords || family == Php;
            } else if family != Ruby {
                signature.positional.push(param);
            } else if written
                .strip_prefix(name_of(param))
                .is_some_and(|rest| rest.starts_with(':'))
            {
                signature.keyword_only.push(param);
            } else if !written.starts_with('&') {
                signature.positional.push(param);
            }
        }
        signature
    }

    fn has_parameter(&self, name: &str) -> bool {
        self.positional
            .iter()
            .chain(&self.keyword_only)
            .any(|param| name_of(*param) == name)
    }
}

fn name_of(param: Node<'_>) -> &str {
    param
        .binding()
        .map_or("", Node::text)
        .trim_start_matches('$')
}

enum Mismatch<'g> {
    /// The named argument that no parameter takes.
    UnknownKeyword(&'g str),
    Surplus {
        taken: usize,
        given: usize,
    },
    /// The parameter that gets no value.
    Missing(&'g str),
}

fn check<'g>(code: &Code<'g>, call: Node<'g>) -> Option<Diagnostic> {
    // Ruby's `(...)` passes all arguments on, as a spread does.
    if call.has_spread()
        || call.text().ends_with("...)")
        || code.is_typescript()
        || code.is_embedded()
    {
        return None;
    }
    let constructor = constructor(code, call);
    let (symbol, function) = match constructor {
        Some(found) => found,
        None => code.target(call.of(Kind::Call)?)?,
    };
    // A call of an accessor calls the value that it gives.
    if function.tag() == Tag::Accessor || function.get(Role::Body).is_none() {
        return None;
    }
    let keeps_signature = |decorator: Node| {
        code.is_spelled_as(
            KnownKind::PlainDecorator,
            decorator.value().unwrap_or(decorator),
        )
    };
    if !function.all(Role::Decorator).all(keeps_signature) {
        return None;
    }
    let mismatch = mismatch(code, call, function)?;

    let has_syntax_error = code.repo.project[symbol.file]
        .summary()?
        .error_line
        .is_some();
    // A mixin may stand between a class and its base.
    let calls_super = call
        .receiver()
        .is_some_and(|receiver| receiver.is(Kind::Super));
    let expects_failure = code
        .ancestors_in_function(call)
        .any(|outer| outer.is(Kind::Try) && code.mentions_known(KnownKind::ArgumentError, outer));
    if has_syntax_error || calls_super || expects_failure {
        return None;
    }
    if constructor.is_none()
        && (may_pass_receiver(code, call, symbol, function) || namesake_accepts(code, call, symbol))
    {
        return None;
    }

    let (at, fault) = match mismatch {
        Mismatch::UnknownKeyword(name) => (
            call.pair(name)?,
            format!("has no parameter {}", shown(name)),
        ),
        Mismatch::Surplus { taken, given } => (
            call,
            format!("takes {}, and is given {given}", count(taken, "argument")),
        ),
        Mismatch::Missing(name) => (call, format!("is not given {}", shown(name))),
    };
    let is_tolerated =
        matches!(mismatch, Mismatch::Surplus { .. }) && matches!(code.family, Php | Script);
    let impact = if is_tolerated {
        "The surplus argument is dropped, so whatever it was to change stays as it is."
    } else {
        "An exception is thrown whenever this line runs."
    };
    let diagnostic = code.report(
        at,
        format!("{} {fault}", code.show_callee(call)),
        impact,
        "Make the call agree with the signature.",
    );
    Some(
        diagnostic
            .see(code.repo.anchor(symbol))
            .low_if(is_tolerated)
            .speculative_if(code.family == Script),
    )
}

/// What is wrong with `call` as a call of `function`.
fn mismatch<'g>(code: &Code<'g>, call: Node<'g>, function: Node<'g>) -> Option<Mismatch<'g>> {
    let signature = Signature::of(function, code.family);
    let mut keywords: Vec<&str> = call.pairs().map(Syntax::key).collect::<Option<_>>()?;
    let args = call.args();
    let mut given = args.len();
    if code.family == Ruby {
        let forwards_all = function.all(Role::Param).any(|param| param.text() == "...");
        if forwards_all || args.iter().any(|arg| arg.text().starts_with('&')) {
            return None;
        }
        // A block is no argument, but a lambda is.
        if args
            .last()
            .is_some_and(|last| last.is(Kind::Lambda) && !last.text().starts_with("->"))
        {
            given -= 1;
        }
        // Keywords that nothing takes are one hash.
        if !keywords.is_empty() && !signature.takes_any_keyword && signature.keyword_only.is_empty()
        {
            keywords.clear();
            given += 1;
        }
    }

    if !signature.takes_any_keyword
        && let Some(unknown) = keywords.iter().find(|name| !signature.has_parameter(name))
    {
        return Some(Mismatch::UnknownKeyword(unknown));
    }
    let taken = signature.positional.len();
    if given > taken
        && !signature.takes_more_positional
        && !code.mentions_known(KnownKind::VariableLookup, function)
    {
        return Some(Mismatch::Surplus { taken, given });
    }
    // In JavaScript every parameter is optional.
    if code.family == Script {
        return None;
    }
    let unfilled = signature
        .positional
        .iter()
        .skip(given)
        .chain(&signature.keyword_only);
    unfilled
        .filter(|param| param.value().is_none())
        .map(|param| name_of(*param))
        .find(|name| !keywords.contains(name))
        .map(Mismatch::Missing)
}

/// The class that `call` builds with its constructor, if it declares exactly one itself.
fn constructor<'g>(code: &Code<'g>, call: Node<'g>) -> Option<(Symbol, Node<'g>)> {
    let symbol = instantiated(code, call)?;
    let class = code.repo.node(symbol)?;
    let body = class.get(Role::Body)?;
    let has_allocator = class.pairs().chain(body.children()).any(|member| {
        let name = member.name().or(member.binding().map(Node::text));
        name.is_some_and(|name| code.is_known_name(KnownKind::Allocator, name))
    });
    let has_namesake = code.repo.named(&symbol.get(code.repo.project).name).len() != 1;
    if class.is_decorated() || has_allocator || has_namesake {
        return None;
    }
    let constructors: Vec<Node> = body
        .children()
        .filter(|member| member.tag() == Tag::Constructor)
        .collect();
    match constructors[..] {
        [only] => Some((symbol, only)),
        _ => None,
    }
}

/// Whether a method is called on its class, as in `Base.method(self)`, so that the first argument
/// is the receiver.
fn may_pass_receiver(code: &Code, call: Node, symbol: Symbol, function: Node) -> bool {
    let is_class = |receiver: Node| {
        receiver
            .last_name()
            .is_some_and(|name| name == "cls" || name.starts_with(char::is_uppercase))
    };
    code.family == Python
        && code.repo.is_method(symbol)
        && !function.has(Flags::STATIC)
        && call.receiver().is_none_or(is_class)
}

/// Whether another function that may run in place of `symbol` would take the call.
fn namesake_accepts<'g>(code: &Code<'g>, call: Node<'g>, symbol: Symbol) -> bool {
    let repo = code.repo;
    repo.functions(&symbol.get(repo.project).name, code.family)
        .filter(|other| *other != symbol)
        .filter(|other| {
            other.file == symbol.file || repo.is_method(symbol) && repo.is_method(*other)
        })
        .filter_map(|other| repo.node(other))
        .any(|other| !other.is_function() || mismatch(code, call, other).is_none())
}
