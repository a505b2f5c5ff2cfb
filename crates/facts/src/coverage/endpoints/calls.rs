//! Calls that have the shape of a route: a verb or a word for a route, a path, and a handler.
//!
//! A client's `get("/orders", options)` has the first two as well. So a call counts if its handler
//! plainly takes a request, or else if what it is called on is plainly a router.

use coderec_semantic::Framework;
use coderec_syntax::{Kind, Node, Role};

use super::handlers::Likeness;
use super::paths::{Naming, Path, method_in};
use super::shapes::{Shape, Source};
use crate::coverage::code::{is_call, last_name, operand, origin};
use crate::has_word;

/// Words in the name of a value that routes are added to.
const ROUTER_WORDS: [&str; 12] = [
    "app",
    "application",
    "router",
    "route",
    "routes",
    "mux",
    "server",
    "srv",
    "group",
    "party",
    "blueprint",
    "fastify",
];
/// Words in the name of a value whose `get` sends a request or looks something up.
const CLIENT_WORDS: [&str; 12] = [
    "client",
    "http",
    "https",
    "axios",
    "conn",
    "connection",
    "session",
    "cache",
    "agent",
    "request",
    "mock",
    "page",
];
/// Methods that give a handler to a route whose path an earlier call of the chain has.
const ATTACHING_METHODS: [&str; 5] = ["to", "respond", "goal", "and_then", "blockingHandler"];
/// A path is one of the first arguments: a name, a method or a handler may come before it.
const MAX_PATH_POSITION: usize = 3;
/// The path is looked for in this many earlier calls of a chain.
const MAX_CHAIN: usize = 6;

/// The call that has the path of a route.
struct Opening<'g> {
    call: Node<'g>,
    naming: Naming,
    path: Path<'g>,
    argument: Option<Node<'g>>,
}

pub(super) fn shape<'g>(
    source: &Source<'_, 'g>,
    call: Node<'g>,
    parent: Node<'g>,
) -> Option<Shape<'g>> {
    // What is awaited is a request that was sent.
    if parent.kind() == Kind::Await {
        return None;
    }
    let opening = opening(source, call).or_else(|| chained_opening(call))?;
    let is_path = |node: &Node| opening.argument.is_some_and(|path| path.id() == node.id());
    let others = call
        .all(Role::Arg)
        .filter(|node| !is_path(node) && method_in(*node).is_none());
    let (mut likeness, handler) = source.handlers.best(others);
    // In Ruby, `get "about" => "pages#about"` has both in one pair.
    if let Some(pair) = opening.argument.filter(|path| path.kind() == Kind::Pair) {
        likeness = likeness.max(source.handlers.likeness(pair.get(Role::Value)?));
    }
    let is_statement = matches!(
        parent.kind(),
        Kind::Block | Kind::File | Kind::Class | Kind::Lambda
    );
    if likeness == Likeness::None && !is_statement {
        return None;
    }

    let Opening { naming, path, .. } = opening;
    let callee = opening.call.get(Role::Callee)?;
    let receiver = callee.get(Role::Receiver).map(root_of_chain);
    let receiver_name = receiver.and_then(last_name).unwrap_or_default();
    let package = origin(source.system, source.unit, callee);
    let is_client = naming.method().is_some()
        && has_word(receiver_name, &CLIENT_WORDS)
        && !has_word(receiver_name, &ROUTER_WORDS)
        || package.is_some_and(|package| {
            Framework::names_package(&source.system.catalog.clients, package)
        });
    if is_client {
        return None;
    }

    let is_rooted = path.is_rooted();
    let has_context = source.has_framework || source.is_routing;
    let is_router = has_word(receiver_name, &ROUTER_WORDS)
        || package.is_some_and(|package| source.is_framework(package))
        || receiver.is_none() && (source.is_routing || source.has_framework && is_rooted);
    let is_bare_block = receiver.is_none()
        && is_statement
        && handler
            .is_some_and(|block| block.kind() == Kind::Lambda && block.get(Role::Param).is_none());
    let is_named = naming != Naming::Vague || path.method.is_some();
    let has_verb = path.method.is_some();

    // Its handler is somewhere in a table of options, which may be built elsewhere.
    let name = last_name(call).unwrap_or_default();
    let is_registration = receiver.is_none()
        && is_statement
        && is_rooted
        && has_word(name, &["register"])
        && has_word(name, &["route"]);

    let is_evident = match likeness {
        _ if is_registration => true,
        Likeness::Handler => is_named && (is_rooted || has_verb && has_context && is_statement),
        Likeness::Function => is_bare_block && has_verb && (is_rooted || source.has_framework),
        Likeness::Possible => false,
        Likeness::None => is_declaration(source, &opening, receiver.is_none()),
    };
    let fits_router = match likeness {
        Likeness::Handler => is_named || is_rooted,
        Likeness::Function => is_named && (is_rooted || has_context && has_verb),
        Likeness::Possible => is_named && is_rooted && is_statement && has_context,
        Likeness::None => false,
    };
    if !is_evident && !fits_router || source.is_idle(call) {
        return None;
    }
    let mut shape = source.shape(call, path, handler);
    // The span of a call starts with its receiver, which may be a whole chain of routes.
    let line_of_name = |callee: Node| {
        source
            .unit
            .line(callee.get(Role::Name).unwrap_or(callee).span())
    };
    shape.lines = line_of_name(callee)..=*shape.lines.end();
    shape.line = line_of_name(call.get(Role::Callee)?);
    shape.router = Some(receiver.unwrap_or(callee));
    shape.needs_company = !is_evident && !is_router;
    Some(shape)
}

/// Whether a statement with no handler declares a route, whose handler a convention or a name finds.
fn is_declaration(source: &Source, opening: &Opening, is_bare: bool) -> bool {
    let name = last_name(opening.call).unwrap_or_default();
    let is_dsl = is_bare && source.is_routing && source.unit.family.spec().has_symbol_literals;
    is_dsl && (opening.naming.method().is_some() || name.starts_with("resource"))
        || source.has_framework && opening.path.is_rooted() && has_word(name, &["add_route"])
}

fn opening<'g>(source: &Source<'_, 'g>, call: Node<'g>) -> Option<Opening<'g>> {
    if let Some(opening) = with_literal_path(call) {
        return Some(opening);
    }
    if !source.has_framework && !source.is_routing {
        return None;
    }
    // Where routes are expected, a path may be a constant or a symbol, or be left to the block around.
    let first = call.get(Role::Arg)?;
    let is_bare = call.get(Role::Callee)?.kind() == Kind::Name;
    let argument = match first.kind() {
        Kind::Key if is_bare => Some(first),
        Kind::Lambda | Kind::Unary if is_bare => None,
        Kind::Name | Kind::Member if last_name(first)?.starts_with(char::is_uppercase) => {
            call.all(Role::Arg).nth(1)?;
            Some(first)
        }
        _ => return None,
    };
    let name = last_name(call)?;
    let naming = Naming::of(name)?;
    if naming.method().is_none() && !(first.kind() == Kind::Key && name.starts_with("resource")) {
        return None;
    }
    let text = match first.kind() {
        Kind::Key => first.text().trim_start_matches(':'),
        _ => "",
    };
    let method = naming.method();
    Some(Opening {
        call,
        naming,
        path: Path { text, method },
        argument,
    })
}

fn with_literal_path(call: Node<'_>) -> Option<Opening<'_>> {
    let arguments = call.all(Role::Arg).take(MAX_PATH_POSITION);
    let mut paths = arguments.clone().filter_map(|argument| {
        let named = argument
            .get(Role::Name)
            .filter(|name| name.kind() == Kind::Str);
        let is_mapping = argument.kind() == Kind::Pair && named.is_some();
        let path = if is_mapping {
            Path::of(named?)
        } else {
            Path::of(argument)
        }?;
        (method_in(argument).is_none()).then_some((argument, path))
    });
    let first = paths.next()?;
    let rooted = std::iter::once(first)
        .chain(paths)
        .find(|(_, path)| path.is_rooted());
    let (argument, mut path) = rooted.unwrap_or(first);
    let listed = arguments.clone().find_map(method_in);
    // Only a method may come before a path that has no slash to tell it by.
    if rooted.is_none() && listed.is_none() && call.get(Role::Arg)?.id() != argument.id() {
        return None;
    }
    let method = path.method.or(listed);
    let naming = match Naming::of(last_name(call)?) {
        Some(naming) => naming,
        None if method.is_some() && rooted.is_some() => Naming::Vague,
        None => return None,
    };
    path.method = naming.method().or(method);
    Some(Opening {
        call,
        naming,
        path,
        argument: Some(argument),
    })
}

/// The earlier call of a chain such as `route("/orders").get(list)` that has the path for `call`.
fn chained_opening(call: Node<'_>) -> Option<Opening<'_>> {
    call.get(Role::Arg)?;
    let callee = call.get(Role::Callee)?;
    let links = std::iter::successors(Some(callee), |link| operand(*link));
    let mut earlier = links.filter(|link| is_call(*link)).take(MAX_CHAIN);
    let mut opening = earlier.find_map(with_literal_path)?;
    // A call that has more than a path is a whole route, and this one only describes it.
    let is_open =
        |argument: Node| !matches!(argument.kind(), Kind::Lambda | Kind::Member | Kind::Call);
    let is_whole = !opening.call.all(Role::Arg).skip(1).all(is_open)
        || opening.naming.method().is_some() && opening.call.all(Role::Arg).count() > 1;
    if is_whole {
        return None;
    }
    // In `ROUTE(app, "/orders")(handler)`, the result of a call is called.
    if !is_call(callee) {
        let name = last_name(callee)?;
        match Naming::of(name) {
            Some(Naming::Verb(method)) => opening.path.method = Some(method),
            Some(Naming::Route) => {}
            _ if ATTACHING_METHODS.contains(&name) => {}
            _ => return None,
        }
    }
    Some(opening)
}

/// The value at the start of a chain of calls: `this.app` for `this.app.get(…).post(…)`, and the
/// type for `Router::new().route(…)`.
pub(super) fn root_of_chain(receiver: Node<'_>) -> Node<'_> {
    let mut root = receiver;
    while is_call(root)
        && let Some(callee) = root.get(Role::Callee)
    {
        root = callee.get(Role::Receiver).unwrap_or(callee);
    }
    root
}
