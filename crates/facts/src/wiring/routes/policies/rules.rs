//! Lists of rules, and the guards that they give to a request.

use std::cmp::Reverse;

use coderec_packs::GuardKind;
use coderec_semantic::Symbol;

use super::matching::{Fit, Matcher, any_fit};
use crate::wiring::routes::guards::CONDITIONAL;
use crate::wiring::routes::{Guard, GuardCode};

#[derive(Clone)]
pub(super) struct Rule {
    pub matchers: Vec<Matcher>,
    pub except: Vec<Matcher>,
    /// Whether it is sure to be in force.
    pub certainty: Fit,
    /// If there are any, a handler must have one of these annotations.
    pub bound_to: Vec<Symbol>,
    pub guard: Guard,
}

/// The rules of one function, one class or one file of settings.
#[derive(Clone)]
pub(super) struct RuleList {
    pub file: String,
    /// The lowest comes first.
    pub order: i64,
    pub certainty: Fit,
    /// With none, it is for all requests.
    pub scope: Vec<Matcher>,
    pub rules: Vec<Rule>,
}

pub(super) struct Request<'a> {
    pub method: &'a str,
    pub path: &'a str,
    /// The repository's own annotations on the handler and on its class.
    pub annotations: &'a [Symbol],
}

impl Rule {
    pub fn new(matchers: Vec<Matcher>, guard: Guard) -> Self {
        Self {
            matchers,
            except: Vec::new(),
            certainty: Fit::Yes,
            bound_to: Vec::new(),
            guard,
        }
    }

    fn fit(&self, request: &Request) -> Fit {
        let mut bindings = self.bound_to.iter();
        if !self.bound_to.is_empty() && !bindings.any(|own| request.annotations.contains(own)) {
            return Fit::No;
        }
        let excepted = any_fit(&self.except, request.method, request.path);
        let fit = any_fit(&self.matchers, request.method, request.path);
        fit.min(excepted.negated()).min(self.certainty)
    }
}

impl RuleList {
    pub fn new(file: &str, rules: Vec<Rule>) -> Self {
        Self {
            file: file.to_owned(),
            order: i64::MAX,
            certainty: Fit::Yes,
            scope: Vec::new(),
            rules,
        }
    }

    fn fit(&self, request: &Request) -> Fit {
        if self.scope.is_empty() {
            return self.certainty;
        }
        any_fit(&self.scope, request.method, request.path).min(self.certainty)
    }

    /// The guard of each rule that may decide. `None` stands for no rule at all.
    fn outcomes(&self, request: &Request) -> Vec<Option<&Guard>> {
        let mut outcomes = Vec::new();
        for rule in &self.rules {
            match rule.fit(request) {
                Fit::No => {}
                Fit::Maybe => outcomes.push(Some(&rule.guard)),
                Fit::Yes => {
                    outcomes.push(Some(&rule.guard));
                    return outcomes;
                }
            }
        }
        outcomes.push(None);
        outcomes
    }
}

/// The guard of the first rule that fits, in the first of `lists` that does. If several may be that
/// one and they disagree about a stranger, its kind is unknown. `fallback` counts where no list
/// fits.
pub(super) fn first(
    lists: &[&RuleList],
    fallback: Option<&Guard>,
    request: &Request,
) -> Option<Guard> {
    let mut outcomes = Vec::new();
    let mut decider: Option<&RuleList> = None;
    for &list in lists {
        // Between two files, nothing says which of two lists of one order comes first.
        if decider.is_some_and(|sure| sure.order != list.order || sure.file == list.file) {
            continue;
        }
        let fit = list.fit(request);
        if fit != Fit::No {
            outcomes.extend(list.outcomes(request));
        }
        if fit == Fit::Yes {
            decider.get_or_insert(list);
        }
    }
    if decider.is_none() {
        outcomes.push(fallback);
    }
    let is_closed = |outcome: &Option<&Guard>| {
        outcome.map_or(Some(false), |guard| match guard.runs {
            GuardCode::Stated(GuardKind::Authentication | GuardKind::Permission, _) => Some(true),
            GuardCode::Stated(GuardKind::Exemption, _) => Some(false),
            _ => None,
        })
    };
    let first_verdict = is_closed(outcomes.first()?);
    let mut guards = outcomes.iter().copied().flatten();
    if outcomes
        .iter()
        .all(|other| is_closed(other) == first_verdict)
    {
        return guards.next_back().cloned();
    }
    guards.next().cloned().map(unknown)
}

/// The guards of all the rules that may fit.
pub(super) fn every(lists: &[&RuleList], request: &Request) -> Vec<Guard> {
    let mut guards: Vec<Guard> = Vec::new();
    for list in lists {
        for rule in &list.rules {
            let mut guard = rule.guard.clone();
            match rule.fit(request).min(list.fit(request)) {
                Fit::No => continue,
                Fit::Maybe => guard.name += CONDITIONAL,
                Fit::Yes => {}
            }
            if !guards.contains(&guard) {
                guards.push(guard);
            }
        }
    }
    guards
}

pub(super) fn unknown(guard: Guard) -> Guard {
    Guard {
        runs: GuardCode::Stated(GuardKind::Unknown, Vec::new()),
        ..guard
    }
}

/// Puts rules of one matcher each in the order in which they decide.
pub(super) fn sort_longest_first(rules: &mut [Rule]) {
    rules.sort_by_key(|rule| {
        let matcher = &rule.matchers[0];
        // The kinds are in the order from those that refuse to those that are not known.
        (
            Reverse(matcher.length()),
            matcher.methods.is_empty(),
            rule.guard.runs.clone(),
        )
    });
}
