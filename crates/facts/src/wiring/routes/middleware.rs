//! Files that run before the routes which the places of other files declare.

use coderec_semantic::FileId;
use coderec_semantic::value::Item;
use coderec_source::Anchor;

use super::builder::RouteBuilder;
use super::{Guard, GuardCode, paths};

pub(super) struct Middleware {
    pub guard: Guard,
    /// The paths that its `config.matcher` limits it to. With none, it covers all.
    matchers: Vec<String>,
}

impl Middleware {
    pub fn covers(&self, path: &str) -> bool {
        self.matchers.is_empty() || self.matchers.iter().any(|matcher| matches(matcher, path))
    }
}

impl RouteBuilder<'_, '_> {
    pub fn middleware(&mut self, file: FileId) -> Middleware {
        let config = self
            .export(file, "config")
            .map(|config| self.symbol(config));
        let config = config.unwrap_or_default();
        let mut matchers = Vec::new();
        for matcher in config.entry("matcher").into_iter().flat_map(Item::each) {
            let source = matcher.val.entry("source").unwrap_or(matcher);
            matchers.extend(source.val.known().map(str::to_owned));
        }
        let path = &self.world.project[file].path;
        let guard = Guard::at(path.clone(), Anchor::line(path, 1), GuardCode::Unresolved);
        Middleware { guard, matchers }
    }
}

/// Whether a matcher of Next.js covers a path. It knows `/a/:rest*`, and `/((?!a|b).*)` for all but
/// some.
fn matches(matcher: &str, path: &str) -> bool {
    let path = format!("/{}", path.trim_matches('/'));
    if let Some((before, lookahead)) = matcher.split_once("((?!")
        && let Some((excluded, _)) = lookahead.split_once(')')
    {
        let is_excluded = |rest: &str| excluded.split('|').any(|start| rest.starts_with(start));
        return path
            .strip_prefix(before)
            .is_some_and(|rest| !is_excluded(rest));
    }
    if let Some((head, last)) = matcher.rsplit_once('/')
        && (last.ends_with(['*', '+']) || last.contains(".*"))
    {
        let fixed = last.split([':', '(', '*']).next().unwrap_or_default();
        return paths::is_below(&path, &paths::normal(&format!("{head}/{fixed}"), true));
    }
    let exact = paths::normal(matcher, true);
    paths::is_below(&path, &exact)
        && path.matches('/').count() == exact.matches('/').count()
        && (exact != "/" || path == "/")
}
