//! Finds the functions that set a policy up, and runs each from its outermost caller.

use std::collections::{BTreeMap, BTreeSet};

use coderec_packs::{Choice, PathPolicy, Place};
use coderec_semantic::value::{Closure, Evaluator, FunctionId, Site, Val};
use coderec_semantic::{FileId, Framework, Via};
use coderec_syntax::{DeclId, DeclKind, Kind, Role};

use super::matching::Fit;
use super::reading::Reading;
use super::rules::RuleList;
use crate::wiring::routes::builder::RouteBuilder;
use crate::wiring::world::World;

/// A function that sets a policy up is looked for this many callers up.
const MAX_CALLERS: usize = 4;

/// The outermost function around a declaration. With no declaration, it is the file's top level.
fn function_around<'g>(world: &World<'g>, file: FileId, decl: Option<DeclId>) -> Option<Site<'g>> {
    let unit = world.unit(file)?;
    let summary = world.summary(file)?;
    let around = summary.outward(decl).map(|id| summary.decl(id));
    let functions = around
        .clone()
        .filter(|decl| decl.kind == DeclKind::Function);
    match functions.last() {
        Some(function) => Some(unit.site(function.node)),
        None if around.clone().any(|decl| decl.kind.is_type()) => None,
        None => Some(unit.site(unit.body.root().id())),
    }
}

fn callers<'g>(world: &World<'g>, function: Site<'g>) -> Vec<Site<'g>> {
    let symbol = world.around(function);
    let Some(symbol) = symbol.filter(|_| function.node.kind() != Kind::File) else {
        return Vec::new();
    };
    let calls = world.calls.to(world.graph, symbol);
    let calls = calls.filter(|call| !call.is_auxiliary && call.via <= Via::Value);
    let callers = calls.filter_map(|call| function_around(world, call.from, call.caller));
    callers
        .filter(|caller| caller.key() != function.key())
        .collect()
}

impl<'g> RouteBuilder<'_, 'g> {
    /// The lists that the code gives to a policy.
    pub(super) fn coded_lists(
        &mut self,
        framework: &'g Framework,
        policy: &'g PathPolicy,
    ) -> Vec<RuleList> {
        let world = self.world;
        let mut words: Vec<&str> = policy.within.iter().collect();
        if words.is_empty() {
            let entries = policy.calls.iter();
            words.extend(entries.flat_map(|entry| entry.call.iter().chain(entry.field.iter())));
        }
        let mut functions: BTreeMap<FunctionId, Site> = BTreeMap::new();
        for mention in self.host.programs.mentions(framework, words.into_iter()) {
            let decl = world.around(mention).map(|symbol| symbol.decl);
            let function = function_around(world, mention.unit.id, decl);
            functions.extend(function.map(|site| (site.key(), site)));
        }
        // The framework calls a function that is a list of its own. Any other counts where, and if,
        // the program calls it.
        let mut leading = functions.clone();
        let mut outermost = BTreeMap::new();
        let mut level: Vec<Site> = functions.values().copied().collect();
        for depth in 0..=MAX_CALLERS {
            for function in std::mem::take(&mut level) {
                let mut callers = callers(world, function);
                if policy.choice != Choice::Every || depth == MAX_CALLERS {
                    callers.retain(|caller| functions.contains_key(&caller.key()));
                }
                if callers.is_empty() {
                    outermost.insert(function.key(), function);
                }
                callers.retain(|caller| leading.insert(caller.key(), *caller).is_none());
                level.extend(callers);
            }
        }

        let leading: BTreeSet<FunctionId> = leading.into_keys().collect();
        let mut reader = Evaluator::new(world.program, Reading::new(world, policy, leading));
        if !functions.is_empty() {
            self.inject_settings(&mut reader, framework, policy);
        }
        let mut lists = Vec::new();
        for function in outermost.into_values() {
            let is_unused_extension = function.node.get(Role::Receiver).is_some();
            lists.extend(self.read_function(&mut reader, function, !is_unused_extension));
        }
        for function in functions.into_values() {
            if !reader.host.entered.contains(&function.key()) {
                lists.extend(self.read_function(&mut reader, function, false));
            }
        }
        lists
    }

    fn read_function(
        &mut self,
        reader: &mut Evaluator<'g, Reading<'g>>,
        function: Site<'g>,
        is_sure: bool,
    ) -> Vec<RuleList> {
        let policy = reader.host.policy;
        self.world.fuelled(reader, function.unit, |reader| {
            let top = reader.top(function.unit);
            if function.node.kind() == Kind::File {
                reader.host.entered.insert(function.key());
                reader.eval(function.node, top);
            } else {
                reader.invoke(&Closure::new(function, top.frame), None);
            }
        });
        let (scope, mut rules) = reader.host.take_rules();
        let certainty = Fit::sure(is_sure).min(self.certainty(policy, function));
        let file = &function.unit.path;
        let mut lists = Vec::new();
        for (_, rule) in rules.extract_if(.., |(place, _)| *place == Place::Ahead) {
            lists.push(RuleList {
                order: i64::MIN,
                certainty: certainty.min(rule.certainty),
                scope: rule.matchers.clone(),
                ..RuleList::new(file, vec![rule])
            });
        }
        let body = function.node.get(Role::Body).unwrap_or(function.node);
        let header = &function.unit.body.text()[function.node.span().range().start..];
        let length = body.span().start - function.node.span().start;
        let is_declared = (policy.declares.as_ref())
            .is_some_and(|pattern| pattern.0.is_match(&header[..length as usize]));
        if is_declared || !rules.is_empty() {
            rules.sort_by_key(|(place, _)| (*place == Place::Last, *place != Place::First));
            lists.push(RuleList {
                order: self.order(policy, function).unwrap_or(i64::MAX),
                certainty,
                scope,
                ..RuleList::new(file, rules.into_iter().map(|(_, rule)| rule).collect())
            });
        }
        lists
    }

    /// A declaration, and then the types around it.
    fn with_owners(&self, site: Site<'g>) -> Vec<Site<'g>> {
        let mut path = site.path_from_root();
        path.retain(|outer| outer.node.get(Role::Decorator).is_some());
        path.reverse();
        path
    }

    /// Whether a function or a class is sure to be in use, as far as its annotations tell.
    pub(super) fn certainty(&mut self, policy: &PathPolicy, site: Site<'g>) -> Fit {
        let Some((names, unless)) = &policy.conditions else {
            return Fit::Yes;
        };
        let owners = self.with_owners(site).into_iter();
        let mut annotations = owners.flat_map(|owner| self.annotations(owner));
        Fit::sure(!annotations.any(|annotation| {
            annotation.is(names) && !unless.0.is_match(annotation.call.site.node.text())
        }))
    }

    fn order(&mut self, policy: &PathPolicy, function: Site<'g>) -> Option<i64> {
        let owners = self.with_owners(function).into_iter();
        let mut annotations = owners.flat_map(|owner| self.annotations(owner));
        let order = annotations.find(|annotation| annotation.is(&policy.order))?;
        let place = order.call.args.first()?;
        match place.val {
            Val::Number(number) => Some(number),
            // A constant of the framework puts a list before those that have no order.
            _ if place.site.node.text().contains("LOWEST") => None,
            _ if place.site.node.text().contains("HIGHEST") => Some(i64::MIN + 1),
            _ => Some(i64::MAX - 1),
        }
    }
}
