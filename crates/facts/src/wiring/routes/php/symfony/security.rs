//! Symfony's `security.yaml`: its firewalls, and the first rule of `access_control` that fits a route.

use coderec_formats::data::{self, Data};
use coderec_packs::GuardKind;
use coderec_semantic::{GapKind, Project};
use coderec_source::{Anchor, pattern, prose, redact};
use regex::{Regex, RegexBuilder};

use super::config::listed_methods;
use crate::wiring::routes::guards::MAX_NAME;
use crate::wiring::routes::{Guard, GuardCode, Route, paths};

const CONFIG_FILES: [&str; 4] = [
    "config/packages/security.yaml",
    "config/packages/security.yml",
    "app/config/security.yml",
    "config/packages/security.php",
];
/// A pattern whose program is larger is taken for one that cannot be read.
const MAX_PATTERN: usize = 1 << 18;
/// A rule is tried with each of these as the value of every parameter of a path.
const SAMPLES: [&str; 2] = ["1", "x"];
/// Keys by which a rule or a firewall fits only some requests for a path.
const NARROWING: [&str; 8] = [
    "ip",
    "ips",
    "host",
    "port",
    "request_matcher",
    "route",
    "attributes",
    "allow_if",
];

/// What one attribute, such as a role, does with a stranger. A voter may let one in.
fn kind_of(attribute: &str) -> GuardKind {
    match attribute {
        "PUBLIC_ACCESS" | "IS_AUTHENTICATED_ANONYMOUSLY" | "IS_ANONYMOUS" => GuardKind::Middleware,
        "IS_REMEMBERED" | "IS_IMPERSONATOR" => GuardKind::Authentication,
        _ if attribute.starts_with("IS_AUTHENTICATED") => GuardKind::Authentication,
        _ if attribute.starts_with("ROLE_") => GuardKind::Permission,
        _ => GuardKind::Unknown,
    }
}

/// The guard that lets in whoever has one of `asked`, which are attributes or expressions.
pub(super) fn demand(asked: &[String]) -> GuardCode {
    let mut kinds = Vec::new();
    let mut requires = Vec::new();
    for text in asked {
        if !text.contains('(') {
            kinds.push(kind_of(text));
            requires.push(text.as_str());
            continue;
        }
        // An expression is known to refuse a stranger if each of its alternatives does.
        for alternative in pattern!(r"\bor\b|\|\|").split(text) {
            let named =
                pattern!(r#"(?:is_granted|has_role)\(\s*['"](\w+)"#).captures_iter(alternative);
            let named: Vec<&str> = named
                .filter_map(|found| Some(found.get(1)?.as_str()))
                .collect();
            let is_negated = pattern!(r"\bnot\b|![^=]").is_match(alternative);
            let tests_login = pattern!(r"is_(?:fully_)?authenticated\(").is_match(alternative);
            let own = named.iter().map(|attribute| kind_of(attribute));
            let own = own
                .chain(tests_login.then_some(GuardKind::Authentication))
                .min();
            kinds.push(own.filter(|_| !is_negated).unwrap_or(GuardKind::Unknown));
            requires.extend(named);
        }
    }
    let weakest = [
        GuardKind::Middleware,
        GuardKind::Unknown,
        GuardKind::Authentication,
        GuardKind::Permission,
    ];
    let kind = weakest.into_iter().find(|kind| kinds.contains(kind));
    requires.retain(|name| matches!(kind_of(name), GuardKind::Permission | GuardKind::Unknown));
    let requires = requires
        .into_iter()
        .map(|name| redact::clean(name).into_owned());
    GuardCode::Stated(kind.unwrap_or(GuardKind::Unknown), requires.collect())
}

/// A firewall, or a rule of `access_control`.
struct Matcher<'d> {
    table: &'d Data,
    written: &'d str,
    /// `None` if it cannot be read.
    pattern: Option<Regex>,
}

impl<'d> Matcher<'d> {
    fn new(table: &'d Data, key: &str) -> Self {
        let written = table[key].text().unwrap_or_default();
        // A parameter of the container in a pattern most often lists the languages.
        let filled = pattern!(r"%[\w.]+%").replace_all(written, "en");
        let is_language = filled == written || written.contains("locale");
        let built = RegexBuilder::new(&filled).size_limit(MAX_PATTERN).build();
        Self {
            table,
            written,
            pattern: built
                .ok()
                .filter(|_| is_language && table[key].items().is_empty()),
        }
    }

    /// Whether it fits every request of a method for `path`, or none. `None` if it fits some.
    fn fits(&self, method: &str, path: &str) -> Option<bool> {
        let methods = listed_methods(self.table["methods"].texts());
        let lacks_method = !methods.is_empty() && !methods.iter().any(|own| own == method);
        if lacks_method && method != paths::ANY || !self.pattern.as_ref()?.is_match(path) {
            return Some(false);
        }
        let is_narrow = NARROWING.iter().any(|key| self.table[key].exists());
        (!is_narrow && !lacks_method).then_some(true)
    }
}

/// The position of the first of `matchers` that may fit `route`, and whether it surely is the one.
fn first_fit(matchers: &[Matcher], route: &Route) -> Option<(usize, bool)> {
    let path = route
        .path
        .replace("{_locale}", "en")
        .replace("{_format}", "json");
    let [one, other] = SAMPLES.map(|sample| {
        let path = pattern!(r"\{\w+\}").replace_all(&path, sample);
        let mut fits = matchers
            .iter()
            .map(|matcher| matcher.fits(&route.method, &path))
            .enumerate();
        let (position, fit) = fits.find(|(_, fit)| *fit != Some(false))?;
        Some((position, fit.is_some() && !route.is_computed()))
    });
    match (one, other) {
        _ if one == other => one,
        _ => one.or(other).map(|(position, _)| (position, false)),
    }
}

/// Puts before the guards of each route what the application in `root` says of its path.
pub(super) fn protect(project: &Project, root: &str, routes: &mut [Route]) {
    let Some(file) = CONFIG_FILES
        .iter()
        .find_map(|name| project.id_in(root, name))
    else {
        return;
    };
    let path = &project[file].path;
    let unknown = || GuardCode::Stated(GuardKind::Unknown, Vec::new());
    let document = match path.ends_with(".php") {
        true => None,
        false => project.read_input(file, GapKind::Config, data::yaml),
    };
    let Some(document) = document else {
        for route in routes {
            route.guards.insert(
                0,
                Guard::at("security".to_owned(), Anchor::line(path, 1), unknown()),
            );
        }
        return;
    };
    let security = &document["security"];
    let firewalls: Vec<Matcher> = security["firewalls"]
        .entries()
        .map(|(_, table)| Matcher::new(table, "pattern"))
        .collect();
    let rules: Vec<Matcher> = security["access_control"]
        .items()
        .iter()
        .map(|table| Matcher::new(table, "path"))
        .collect();
    // Before version 5.3, a firewall turns strangers away unless it says `anonymous`.
    let has_anonymous =
        |firewall: &Matcher| firewall.table.entries().any(|(key, _)| key == "anonymous");
    let is_old = firewalls.iter().any(has_anonymous);
    let guard = |kind: &str, matcher: &Matcher, runs| {
        let name = prose::cut(
            &redact::clean(&format!("{kind} {}", matcher.written)),
            MAX_NAME,
        );
        Guard::at(name, Anchor::line(path, matcher.table.line), runs)
    };
    for route in routes {
        let firewall =
            first_fit(&firewalls, route).map(|(position, is_sure)| (&firewalls[position], is_sure));
        let is_off = firewall
            .is_some_and(|(firewall, _)| firewall.table["security"].text() == Some("false"));
        if is_off && firewall.is_some_and(|(_, is_sure)| is_sure) {
            continue;
        }
        if let Some((position, is_sure)) = first_fit(&rules, route) {
            let rule = &rules[position];
            let roles = rule.table["roles"]
                .texts()
                .chain(rule.table["role"].texts());
            let roles: Vec<String> = roles
                .flat_map(|list| list.split(','))
                .map(|role| role.trim().to_owned())
                .collect();
            let runs = match demand(&roles) {
                _ if !is_sure || is_off => unknown(),
                GuardCode::Stated(GuardKind::Middleware, _) => {
                    GuardCode::Stated(GuardKind::Exemption, Vec::new())
                }
                _ if roles.is_empty() => GuardCode::Stated(GuardKind::Exemption, Vec::new()),
                demanded => demanded,
            };
            route.guards.insert(0, guard("access_control", rule, runs));
        } else if let Some((firewall, _)) = firewall
            && (is_old && !is_off && !has_anonymous(firewall)
                || route.is_computed() && !rules.is_empty())
        {
            route
                .guards
                .insert(0, guard("firewall", firewall, unknown()));
        }
    }
}
