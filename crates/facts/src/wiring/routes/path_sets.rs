//! Which routes a guard, or an exception from a prefix, is for.

use coderec_packs::{Join, Names, Router};
use coderec_semantic::value::PartialText;

use super::{Guard, paths};

#[derive(Clone, Copy)]
enum Depth {
    Exact,
    /// The path and all that is below it.
    Below,
    /// Only what is below it.
    Deeper,
}

#[derive(Clone)]
pub(super) struct PathSet {
    path: PartialText,
    depth: Depth,
}

impl PathSet {
    /// The paths that start with `written`.
    pub fn prefix(written: &PartialText, router: &Router) -> Self {
        Self {
            path: written.derive(&paths::of_router(&written.text, router)),
            depth: Depth::Below,
        }
    }

    /// The paths that a route of `written` would take.
    pub fn pattern(written: &PartialText, router: &Router) -> Self {
        let text = &*written.text;
        let (head, last) = text.rsplit_once('/').unwrap_or(("", text));
        let is_wildcard = last.starts_with('*') || last.starts_with("{*") || last == "(.*)";
        let (path, depth) = match text.strip_suffix("(.*)").or(text.strip_suffix('*')) {
            _ if is_wildcard && head.is_empty() => (head, Depth::Below),
            _ if is_wildcard => (head, Depth::Deeper),
            Some(start) => (start, Depth::Below),
            None => (text, Depth::Exact),
        };
        Self {
            depth,
            ..Self::prefix(&written.derive(path), router)
        }
    }

    fn under(&self, prefix: &PartialText) -> Self {
        Self {
            path: paths::join(prefix, &self.path, Join::Slash),
            depth: self.depth,
        }
    }

    pub fn is_known(&self) -> bool {
        self.path.is_known()
    }

    pub fn has(&self, path: &str) -> bool {
        let parts = |path: &str| path.split('/').filter(|part| !part.is_empty()).count();
        paths::is_below(path, &self.path.text)
            && match self.depth {
                Depth::Exact => parts(path) == parts(&self.path.text) && !path.ends_with('*'),
                Depth::Below => true,
                Depth::Deeper => parts(path) > parts(&self.path.text),
            }
    }
}

/// A guard, with the routes that it counts for.
#[derive(Clone)]
pub(super) struct ScopedGuard<'g> {
    pub guard: Guard,
    /// With none, it counts for any path.
    pub paths: Vec<PathSet>,
    /// The calls that make the routes which it counts for, if not all do.
    pub calls: Option<&'g Names>,
    /// Whether it was added to a router after that was made.
    pub is_added: bool,
    /// The route that it would be, if it covered no other.
    pub route: Option<usize>,
}

impl ScopedGuard<'_> {
    /// One that counts for all routes.
    pub fn of(guard: Guard) -> Self {
        Self {
            guard,
            paths: Vec::new(),
            calls: None,
            is_added: false,
            route: None,
        }
    }

    pub fn under(&self, prefix: &PartialText) -> Self {
        Self {
            paths: self.paths.iter().map(|paths| paths.under(prefix)).collect(),
            ..self.clone()
        }
    }

    /// Whether it counts for the route of `path` that `call` makes.
    pub fn covers(&self, path: &str, call: &str) -> bool {
        self.calls.is_none_or(|calls| calls.has(call))
            && (self.paths.is_empty() || self.paths.iter().any(|paths| paths.has(path)))
    }
}
