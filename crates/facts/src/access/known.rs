//! What the packs say of libraries' guards, credentials and refusals.

use coderec_packs::{AccessRules, GuardKind, KnownGuard, Names};
use coderec_semantic::value::{Invocation, Item, Val};
use coderec_semantic::{Framework, Graph};
use coderec_syntax::Family;
use rustc_hash::FxHashMap;

/// A role or a permission is cut after this many bytes, to fit in a table.
const MAX_RIGHT: usize = 80;

/// The kind of a guard, and the roles or permissions that it asks for.
#[derive(Clone, Debug)]
pub(super) struct Ruling {
    pub kind: GuardKind,
    pub requires: Vec<String>,
}

impl Ruling {
    pub fn of(kind: GuardKind) -> Self {
        Self {
            kind,
            requires: Vec::new(),
        }
    }
}

pub(super) struct Known<'g> {
    /// A user's own come first.
    frameworks: Vec<&'g Framework>,
    /// By the last part of a name, in the order of their packs.
    guards: FxHashMap<&'g str, Vec<(&'g Framework, &'g KnownGuard)>>,
}

impl<'g> Known<'g> {
    pub fn of(graph: &'g Graph) -> Self {
        let mut frameworks: Vec<&Framework> = graph.frameworks.iter().collect();
        frameworks.sort_by_key(|framework| framework.pack.precedence);
        let mut guards: FxHashMap<&str, Vec<_>> = FxHashMap::default();
        for &framework in &frameworks {
            for rule in &framework.pack.guard {
                for name in rule.name.iter() {
                    guards
                        .entry(Names::last(name))
                        .or_default()
                        .push((framework, rule));
                }
            }
        }
        Self { frameworks, guards }
    }

    fn rules(&self, family: Family, name: &str) -> impl Iterator<Item = &'g KnownGuard> {
        let candidates = self.guards.get(Names::last(name)).into_iter().flatten();
        candidates
            .filter(move |(framework, rule)| framework.speaks(Some(family)) && rule.name.has(name))
            .map(|(_, rule)| *rule)
    }

    pub fn has_guard(&self, family: Family, name: &str) -> bool {
        self.rules(family, name).next().is_some()
    }

    /// What the library's guard `name` is, as `call` uses it.
    pub fn guard(&self, family: Family, name: &str, call: Option<&Invocation>) -> Option<Ruling> {
        let fits = |rule: &&KnownGuard| match (&rule.when, call) {
            (None, _) => true,
            (Some(_), None) => false,
            (Some((selector, pattern)), Some(call)) => call.first(selector).iter().any(|item| {
                pattern.0.is_match(item.site.node.text())
                    || item
                        .val
                        .known()
                        .is_some_and(|text| pattern.0.is_match(text))
            }),
        };
        let rule = self.rules(family, name).find(fits)?;
        let named = call.into_iter().flat_map(|call| call.all(&rule.requires));
        let requires: Vec<String> = named.filter_map(right).collect();
        let kind = match rule.kind {
            GuardKind::Authentication if !requires.is_empty() => GuardKind::Permission,
            kind => kind,
        };
        Some(Ruling { kind, requires })
    }

    /// Whether any pack for `family` has `name` in one of its lists.
    pub fn lists(&self, family: Family, list: fn(&AccessRules) -> &Names, name: &str) -> bool {
        // Most patterns differ in their last part, which is far cheaper to compare.
        let last = Names::last(name);
        let may_fit = |pattern: &str| pattern.ends_with('*') || pattern.ends_with(last);
        let speaking = self
            .frameworks
            .iter()
            .filter(|framework| framework.speaks(Some(family)));
        let mut patterns = speaking.flat_map(|framework| list(&framework.pack.access).iter());
        patterns.any(|pattern| may_fit(pattern) && Names::fits(pattern, name))
    }

    /// The names in one list of all the packs for `family`.
    pub fn listed(&self, family: Family, list: fn(&AccessRules) -> &Names) -> Vec<&'g str> {
        let frameworks = self
            .frameworks
            .iter()
            .filter(|framework| framework.speaks(Some(family)));
        frameworks
            .flat_map(|framework| list(&framework.pack.access).iter())
            .collect()
    }

    /// Every name that these rules have.
    pub fn names(&self) -> impl Iterator<Item = &'g str> {
        self.frameworks.iter().flat_map(|framework| {
            let pack = &framework.pack;
            let guards = pack.guard.iter().flat_map(|rule| rule.name.iter());
            guards
                .chain(pack.access.credentials.iter())
                .chain(pack.access.refusals.iter())
        })
    }
}

/// The role or the permission that an argument names: its text, or else its code.
pub(super) fn right(argument: &Item) -> Option<String> {
    match &argument.val {
        Val::Text(text) if text.is_known() => {
            Some(text.text.to_string()).filter(|text| !text.is_empty())
        }
        Val::Null | Val::Bool(_) | Val::Function(_) => None,
        _ => Some(argument.site.brief(MAX_RIGHT)),
    }
}
