//! Guards that count only for some of the routes that they are put before.

use coderec_packs::Names;
use coderec_semantic::value::{Invocation, Item, Val, regex_literal};
use coderec_source::pattern::Regex;

use super::super::builder::RouteBuilder;
use super::super::guards::guard;
use super::super::paths::ANY;
use super::super::{Guard, Route};
use super::doubted;

/// The method that `express-unless` and `koa-unless` give to middleware.
const UNLESS: &str = "unless";
/// Values for the parameters of a path. An exception holds for a route if it holds for both.
const SAMPLES: [&str; 2] = ["1", "a"];

pub(super) enum Limit {
    /// The guard that is run, unless one of the exceptions holds.
    Unless(Guard, Vec<Exception>),
    /// It counts for the actions of these names.
    Actions(Vec<String>),
}

pub(super) struct Exception {
    path: PathTest,
    /// With none, it is for all.
    methods: Vec<String>,
}

enum PathTest {
    Any,
    Equal(String),
    Matches(Regex),
    Unknown,
}

impl Exception {
    const UNKNOWN: Self = Self {
        path: PathTest::Unknown,
        methods: Vec::new(),
    };

    fn new(path: PathTest, methods: Option<&Item>) -> Self {
        let written = methods.into_iter().flat_map(Item::each);
        let methods = written.map(|method| method.val.known().map(str::to_uppercase));
        match methods.collect() {
            Some(methods) => Self { path, methods },
            None => Self::UNKNOWN,
        }
    }

    /// An item of `path`: a text, a regular expression, or a table with `url` and `methods`.
    fn of_path(item: &Item) -> Self {
        let url = item.val.entry("url").unwrap_or(item);
        let path = match (url.val.known(), regex_literal(url.site.node)) {
            (Some(path), _) => PathTest::Equal(path.to_owned()),
            (_, Some(regex)) => PathTest::Matches(regex),
            _ => PathTest::Unknown,
        };
        Self::new(path, item.val.entry("methods").or(item.val.entry("method")))
    }

    /// Whether it holds for `route`. It is `None` if that is not known, or depends on the request.
    fn holds(&self, route: &Route) -> Option<bool> {
        let has_method = self.methods.is_empty() || self.methods.contains(&route.method);
        if !has_method && route.method != ANY {
            return Some(false);
        }
        let has_path = match &self.path {
            PathTest::Any => true,
            _ if route.is_computed() => return None,
            PathTest::Equal(path) => path.trim_end_matches('/') == route.path.trim_end_matches('/'),
            PathTest::Matches(regex) => {
                let [first, second] = SAMPLES.map(|value| {
                    let path = with_parameters(&route.path, value);
                    regex.is_match(&path) || regex.is_match(&format!("{path}/"))
                });
                (first == second).then_some(first)?
            }
            PathTest::Unknown => return None,
        };
        (has_method || !has_path).then_some(has_path)
    }
}

fn with_parameters(path: &str, value: &str) -> String {
    let segments = path.split('/');
    let filled = segments.map(|segment| {
        if segment.contains('{') {
            value
        } else {
            segment
        }
    });
    filled.collect::<Vec<_>>().join("/")
}

fn exceptions(options: &Item) -> Vec<Exception> {
    let Val::Map(options) = &options.val else {
        return vec![Exception::UNKNOWN];
    };
    let mut exceptions = Vec::new();
    for option in options.iter() {
        match option.key.as_deref() {
            Some("path") => exceptions.extend(option.each().iter().map(Exception::of_path)),
            Some("method") => exceptions.push(Exception::new(PathTest::Any, Some(option))),
            // Extensions are those of static files.
            Some("ext") => {}
            _ => exceptions.push(Exception::UNKNOWN),
        }
    }
    exceptions
}

impl Limit {
    /// What `guard` is to `route`, if it counts at all.
    fn apply(&self, guard: Guard, route: &Route) -> Option<Guard> {
        match self {
            Self::Actions(actions) => {
                let action = Names::last(&route.handler_name);
                actions.iter().any(|name| name == action).then_some(guard)
            }
            Self::Unless(inner, exceptions) => {
                let answers: Vec<_> = exceptions.iter().map(|one| one.holds(route)).collect();
                if answers.contains(&Some(true)) {
                    return None;
                }
                if answers.contains(&None) {
                    return Some(doubted(guard));
                }
                Some(Guard {
                    expression: inner.expression,
                    runs: inner.runs.clone(),
                    ..guard
                })
            }
        }
    }
}

impl<'g> RouteBuilder<'_, 'g> {
    /// Notes the exceptions of `middleware.unless(…)`, if `call` is that.
    pub(super) fn note_exceptions(&mut self, call: &Invocation<'g>) {
        if let (UNLESS, Some(inner), [options]) = (call.method, &call.receiver, &call.args[..]) {
            let limit = Limit::Unless(guard(inner), exceptions(options));
            self.host.scripts.limits.insert(call.site.key(), limit);
        }
    }

    pub(super) fn apply_limits(&self, route: &mut Route) {
        let limits = &self.host.scripts.limits;
        for guard in std::mem::take(&mut route.guards) {
            let kept = match guard.expression.and_then(|key| limits.get(&key)) {
                Some(limit) => limit.apply(guard, route),
                None => Some(guard),
            };
            route.guards.extend(kept);
        }
    }
}
