//! Which routes a guard, or an exception from a prefix, is for.

use coderec_packs::{Join, Names, Router};

use super::{Guard, paths};
use crate::wiring::eval::Text;

#[derive(Clone, Copy)]
enum Extent {
    Exact,
    /// The path and all that is below it.
    Below,
    /// Only what is below it.
    Deeper,
}

/// A set of paths.
#[derive(Clone)]
pub(super) struct Reach {
    path: Text,
    extent: Extent,
}

impl Reach {
    /// The paths that start with `written`.
    pub fn prefix(written: &Text, router: &Router) -> Self {
        Self {
            path: written.derive(&paths::of_router(&written.text, router)),
            extent: Extent::Below,
        }
    }

    /// The paths that a route of `written` would take.
    pub fn pattern(written: &Text, router: &Router) -> Self {
        let (head, last) = written.text.rsplit_once('/').unwrap_or(("", &written.text));
        let is_wildcard = last.starts_with('*') || last.starts_with("{*") || last == "(.*)";
        let (path, extent) = match written
            .text
            .strip_suffix("(.*)")
            .or(written.text.strip_suffix('*'))
        {
            _ if is_wildcard => (
                head,
                if head.is_empty() {
                    Extent::Below
                } else {
                    Extent::Deeper
                },
            ),
            Some(start) => (start, Extent::Below),
            None => (&*written.text, Extent::Exact),
        };
        Self {
            extent,
            ..Self::prefix(&written.derive(path), router)
        }
    }

    pub fn under(&self, prefix: &Text) -> Self {
        Self {
            path: paths::join(prefix, &self.path, Join::Slash),
            ..*self
        }
    }

    pub fn is_known(&self) -> bool {
        self.path.is_known()
    }

    pub fn has(&self, path: &str) -> bool {
        let depth = |path: &str| path.split('/').filter(|it| !it.is_empty()).count();
        paths::is_below(path, &self.path.text)
            && match self.extent {
                Extent::Exact => depth(path) == depth(&self.path.text) && !path.ends_with('*'),
                Extent::Below => true,
                Extent::Deeper => depth(path) > depth(&self.path.text),
            }
    }
}

/// A guard, with the routes that it counts for.
#[derive(Clone)]
pub(super) struct Cover<'g> {
    pub guard: Guard,
    /// With none, it counts for any path.
    pub reach: Vec<Reach>,
    /// The calls that make the routes which it counts for, if not all do.
    pub calls: Option<&'g Names>,
    /// Whether it was added to a router after that was made.
    pub is_added: bool,
    /// The route that it would be, if it covered no other.
    pub route: Option<usize>,
}

impl Cover<'_> {
    pub fn of(guard: Guard) -> Self {
        Self {
            guard,
            reach: Vec::new(),
            calls: None,
            is_added: false,
            route: None,
        }
    }

    pub fn under(&self, prefix: &Text) -> Self {
        Self {
            reach: self.reach.iter().map(|it| it.under(prefix)).collect(),
            ..self.clone()
        }
    }

    /// Whether it counts for the route of `path` that `call` makes.
    pub fn has(&self, path: &str, call: &str) -> bool {
        self.calls.is_none_or(|it| it.has(call))
            && (self.reach.is_empty() || self.reach.iter().any(|it| it.has(path)))
    }
}
