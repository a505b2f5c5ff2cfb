//! The words and the strings with which routers of any framework are written.

use coderec_syntax::{Kind, Node, Role, Tag};
use heck::ToSnakeCase;

use crate::coverage::code::{key, last_name, literal};

const METHODS: [&str; 7] = ["GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS"];
/// Words that name a route of any method.
const ROUTE_WORDS: [&str; 18] = [
    "route",
    "router",
    "mapping",
    "handle",
    "handler",
    "endpoint",
    "path",
    "url",
    "resource",
    "resources",
    "match",
    "any",
    "all",
    "at",
    "servlet",
    "expose",
    "ws",
    "websocket",
];
/// Words that stand around those, as in `MapGet`, `add_url_rule` and `HandleFunc`.
const FILLER_WORDS: [&str; 17] = [
    "with", "add", "map", "http", "func", "method", "methods", "register", "create", "define",
    "request", "api", "rest", "web", "to", "rule", "re",
];
/// The keys under which a table or a call is given a path.
pub(super) const PATH_KEYS: [&str; 6] = ["path", "url", "uri", "pattern", "route", "value"];
/// A longer string is no path of a route.
const MAX_PATH_BYTES: usize = 200;

/// What the name of a function or an annotation says of it.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Naming {
    /// It has the name of this method.
    Verb(&'static str),
    Route,
    /// It adds or registers something.
    Vague,
}

impl Naming {
    pub fn of(name: &str) -> Option<Self> {
        let mut naming = Self::Vague;
        let words = name.to_snake_case();
        let mut has_other_word = false;
        for word in words.split('_') {
            if let Some(method) = method(word).or((word == "del").then_some("DELETE")) {
                // `getPath` gets a path, and `GetMapping` maps a method.
                naming = Self::Verb(method);
            } else if ROUTE_WORDS.contains(&word) {
                match naming {
                    Self::Verb(_) if word == "mapping" => {}
                    Self::Verb(_) => return None,
                    _ => naming = Self::Route,
                }
            } else if !FILLER_WORDS.contains(&word) {
                has_other_word = true;
            }
        }
        // Any word may qualify a route, as in `CROW_ROUTE` and `registerAdminRoute`.
        let is_route = naming == Self::Route && words.ends_with("_route");
        (!has_other_word || is_route).then_some(naming)
    }

    pub fn method(self) -> Option<&'static str> {
        match self {
            Self::Verb(method) => Some(method),
            _ => None,
        }
    }
}

/// The method that `word` is, in any letter case.
pub(super) fn method(word: &str) -> Option<&'static str> {
    let mut methods = METHODS.into_iter();
    methods.find(|method| method.eq_ignore_ascii_case(word))
}

/// The method that a value names: `"GET"`, `HttpMethod.GET`, `http.MethodGet` or the first of a list.
pub(super) fn method_in(node: Node) -> Option<&'static str> {
    match node.kind() {
        Kind::Str => method(literal(node)?),
        Kind::List => method_in(node.children().next()?),
        Kind::Name | Kind::Member => {
            let name = last_name(node)?;
            let is_constant = name.starts_with(char::is_uppercase);
            let method = method(name.trim_start_matches("Method"))?;
            // `handlers.Get` is a function.
            let is_method =
                node.kind() == Kind::Name || name == method || node.text().contains("Method");
            (is_constant && is_method).then_some(method)
        }
        _ => None,
    }
}

/// A string that may be the path of a route.
#[derive(Clone, Copy)]
pub(super) struct Path<'t> {
    /// Of a path with computed parts, it is the first part that is not.
    pub text: &'t str,
    /// The method before it, as in `GET /orders`.
    pub method: Option<&'static str>,
}

impl<'t> Path<'t> {
    /// A path of which nothing is known.
    pub const UNKNOWN: Self = Self {
        text: "",
        method: None,
    };

    pub fn of(node: Node<'t>) -> Option<Self> {
        match (node.kind(), node.tag()) {
            (Kind::Str | Kind::Text, _) => Self::parse(literal(node)?),
            (Kind::Template, _) | (Kind::Binary, Tag::Add) => node
                .children()
                .filter_map(Self::of)
                .find(|path| path.is_rooted()),
            (Kind::Pair, _) if PATH_KEYS.contains(&key(node)?.to_ascii_lowercase().as_str()) => {
                Self::of(node.get(Role::Value)?)
            }
            _ => None,
        }
    }

    fn parse(written: &'t str) -> Option<Self> {
        let (method, text) = match written.split_once(' ') {
            Some((first, rest)) if rest.trim_start().starts_with('/') => {
                (Some(method(first)?), rest.trim_start())
            }
            _ => (None, written),
        };
        let is_path = text.len() <= MAX_PATH_BYTES
            && !text.contains(char::is_whitespace)
            && !text.contains("//");
        is_path.then_some(Self { text, method })
    }

    pub fn is_rooted(self) -> bool {
        self.text.trim_start_matches('^').starts_with('/')
    }
}

/// The segments of a path that are no parameters, patterns or computed parts, in lower case.
pub(super) fn fixed_segments(path: &str) -> Vec<String> {
    let is_fixed = |segment: &&str| {
        let is_plain = |c: char| c.is_alphanumeric() || "-_.".contains(c);
        !segment.is_empty() && segment.chars().all(is_plain)
    };
    let segments = path.trim_matches(['^', '$', '?']).split('/');
    segments.filter(is_fixed).map(str::to_lowercase).collect()
}
