//! Runs a function that sets a policy up, and makes rules of its calls.

use std::collections::BTreeSet;

use coderec_packs::{Names, PathPolicy, Place, PolicyCall};
use coderec_semantic::Symbol;
use coderec_semantic::value::{
    Access, Closure, Cursor, Evaluator, Event, FunctionId, Host, Invocation, Item, Mode, Site,
    Unit, Val,
};
use coderec_source::Anchor;
use coderec_syntax::{Kind, Node, Role, Span};
use heck::ToLowerCamelCase;
use rustc_hash::{FxHashMap, FxHashSet};

use super::arguments::{filled, matchers_in};
use super::matching::{Fit, Matcher};
use super::rules::Rule;
use super::terms;
use crate::wiring::routes::guards::{self, MAX_NAME, method_name};
use crate::wiring::routes::{Guard, GuardCode};
use crate::wiring::world::World;

/// A function of fewer bytes may give a list of paths, or make a filter.
const MAX_HELPER: usize = 1500;
/// Such helpers are followed only this many calls deep.
const MAX_HELPER_DEPTH: usize = 6;
/// The functions of the JVM that make a collection of their arguments, and its methods that convert
/// one.
const COLLECTIONS: [&str; 5] = ["asList", "of", "setOf", "singletonList", "mutableListOf"];
const CONVERSIONS: [&str; 4] = ["toArray", "toTypedArray", "toList", "stream"];

/// Paths that a call adds to the rule which another call makes.
struct Amendment<'g> {
    receiver: Val<'g>,
    /// How many rules there were before it.
    position: usize,
    paths: Vec<Matcher>,
    except: Vec<Matcher>,
}

/// The host of the evaluator that reads a policy.
pub(super) struct Reading<'g> {
    world: &'g World<'g>,
    pub policy: &'g PathPolicy,
    /// The functions that set it up, and those that lead to them.
    leading: BTreeSet<FunctionId>,
    pub entered: FxHashSet<FunctionId>,
    /// The paths that each call has for a call on its result.
    selected: FxHashMap<FunctionId, (Vec<Matcher>, Place)>,
    scope: Vec<Matcher>,
    /// Each with its place, and the call that made it.
    rules: Vec<(Place, Rule, FunctionId)>,
    amendments: Vec<Amendment<'g>>,
}

impl<'g> Host<'g> for Reading<'g> {
    const MODE: Mode = Mode::Run;
    type Suspended = ();

    fn suspend(&mut self, _: &Unit) {}

    fn resume(&mut self, (): ()) {}

    fn knows(&self, name: &str) -> bool {
        self.world.rules.knows(name)
    }

    fn bound_method(&self, site: Site<'g>, name: &str) -> Option<Symbol> {
        self.world.bound_method(site, name)
    }

    fn follows(reader: &Evaluator<'g, Self>, function: &Closure<'g>, _: &Invocation<'g>) -> bool {
        let code = function.site.node.text();
        let mut names = reader
            .host
            .policy
            .calls
            .iter()
            .flat_map(|entry| entry.call.iter());
        reader.host.leading.contains(&function.site.key())
            || reader.stack.len() < MAX_HELPER_DEPTH
                && (code.len() < MAX_HELPER || names.any(|name| code.contains(name)))
    }

    fn intercept(
        reader: &mut Evaluator<'g, Self>,
        call: &Invocation<'g>,
        _: Cursor<'g>,
    ) -> Option<Val<'g>> {
        let method = Names::last(call.method);
        let mut entries = reader.host.policy.calls.iter();
        if let Some(entry) = entries.find(|entry| entry.call.has(method) && fits(entry, call)) {
            let certainty = certainty(reader, call.site);
            // It is the class of an object that tells what the object does as a guard.
            let mut args = call.args.to_vec();
            for arg in &mut args {
                if let Val::Object(object) = arg.val {
                    arg.val = Val::Type(reader.objects[object].class);
                }
            }
            reader.host.take(entry, &call.with_args(args), certainty);
            return None;
        }
        match call.receiver.as_ref().map(|receiver| &receiver.val) {
            Some(list @ Val::List(_)) if CONVERSIONS.contains(&method) => Some(list.clone()),
            // The build may generate a getter.
            Some(&Val::Object(object)) if call.args.is_empty() => {
                let class = reader.objects[object].class;
                let name = method.strip_prefix("get")?.to_lower_camel_case();
                if reader.declaration(class, method).is_some() {
                    return None;
                }
                let field = reader.declaration(class, &name)?;
                let val = reader.symbol(field);
                // A list that starts empty is filled elsewhere.
                let is_empty = matches!(&val, Val::List(items) if items.is_empty());
                (!is_empty).then_some(val)
            }
            _ => None,
        }
    }

    fn external(
        _: &mut Evaluator<'g, Self>,
        access: Access<'_, 'g>,
        _: Site<'g>,
    ) -> Option<Val<'g>> {
        match access {
            Access::Call { call, .. } if COLLECTIONS.contains(&call.method) => Some(Val::List(
                call.args.iter().flat_map(Item::each).cloned().collect(),
            )),
            _ => None,
        }
    }

    fn observe(reader: &mut Evaluator<'g, Self>, event: Event<'_, 'g>) {
        match event {
            Event::Enter(function) => {
                reader.host.entered.insert(function.key());
                read_assignments(reader, function);
            }
            Event::Function(function)
                if function.site.node.kind() == Kind::Lambda
                    && function.site.node.role() != Role::Arg =>
            {
                reader.invoke(function, None);
            }
            Event::Unfollowed(call) => {
                for function in call.args.iter().filter_map(|arg| arg.val.as_function()) {
                    if Self::follows(reader, function, call)
                        || call.site.contains(function.site.node.id())
                    {
                        reader.invoke(function, None);
                    }
                }
            }
            _ => {}
        }
    }
}

/// Takes each assignment to a field of the policy, in a function itself and not in those inside it.
fn read_assignments<'g>(reader: &mut Evaluator<'g, Reading<'g>>, function: Site<'g>) {
    let policy = reader.host.policy;
    if policy.calls.iter().all(|entry| entry.field.is_empty()) {
        return;
    }
    let mut waiting: Vec<Node> = function.node.all(Role::Body).collect();
    while let Some(node) = waiting.pop() {
        if node.kind() != Kind::Lambda {
            waiting.extend(node.children());
        }
        let target = node
            .get(Role::Target)
            .filter(|_| node.kind() == Kind::Assign);
        let (Some(field), Some(value)) = (target.and_then(Node::name), node.get(Role::Value))
        else {
            continue;
        };
        let call = Invocation {
            site: function.with(target.unwrap_or(node)),
            method: field,
            receiver: None,
            types: Vec::new(),
            args: [Item::new(Val::Unknown, function.with(value))].into(),
        };
        let mut entries = policy.calls.iter();
        if let Some(entry) = entries.find(|entry| entry.field.has(field) && fits(entry, &call)) {
            let mut around = call.site.path_from_root().into_iter();
            let is_plain = around.all(|outer| outer.node.kind() != Kind::If);
            let certainty = certainty(reader, call.site).min(Fit::sure(is_plain));
            reader.host.take(entry, &call, certainty);
        }
    }
}

/// Whether the call at `site` is sure to be made, and for all requests.
fn certainty<'g>(reader: &Evaluator<'g, Reading<'g>>, site: Site<'g>) -> Fit {
    let branches = &reader.host.policy.branches;
    let mut sites = reader.stack.iter().copied().chain([site]);
    let is_branched = |site: Site| given_to(site).any(|name| branches.has(name));
    Fit::sure(reader.conditions.is_empty() && (branches.is_empty() || !sites.any(is_branched)))
}

fn called_name(call: Node<'_>) -> Option<&str> {
    let callee = call.get(Role::Callee)?;
    callee.name().or_else(|| callee.path()?.pop())
}

/// The names of the calls whose functions `site` stands in, the innermost first.
fn given_to(site: Site<'_>) -> impl Iterator<Item = &str> {
    let path = site.path_from_root();
    let pairs = path.windows(2).rev();
    let calls = pairs.filter(|pair| pair[1].node.kind() == Kind::Lambda);
    let names: Vec<&str> = calls.filter_map(|pair| called_name(pair[0].node)).collect();
    names.into_iter()
}

fn fits(entry: &PolicyCall, call: &Invocation) -> bool {
    if let Some((selector, pattern)) = &entry.when {
        let picked = call.one(selector);
        if !picked.is_some_and(|arg| pattern.0.is_match(arg.site.node.text())) {
            return false;
        }
    }
    if entry.after.is_empty() {
        return true;
    }
    // Several calls of one kind may follow each other.
    let chain = call
        .receiver
        .iter()
        .flat_map(|receiver| receiver.val.chain());
    let mut earlier = chain.filter_map(Val::as_opaque).filter(|made| {
        let is_same_kind = entry.call.has(Names::last(&made.name));
        made.args
            .as_ref()
            .is_some_and(|args| args.is_empty() || !is_same_kind)
    });
    let before = earlier.next().map(|made| Names::last(&made.name));
    let before = before.or_else(|| given_to(call.site).next());
    before.is_some_and(|name| entry.after.has(name))
}

/// A call without its receiver.
fn own_span(call: Site) -> Span {
    let start = method_name(call).node.span().start;
    Span::new(start, call.node.span().end)
}

/// The guard that the call `last` states, for the paths that `first` gives.
fn stated(first: Site, last: Site, runs: GuardCode) -> Guard {
    let [start, end] = [first, last].map(own_span);
    let mut name = first.unit.brief(start, MAX_NAME);
    let mut anchor = first.unit.anchor(start);
    if first.key() != last.key() {
        name = format!("{name}.{}", last.unit.brief(end, MAX_NAME));
        if first.unit.id == last.unit.id {
            let end_line = anchor.end_line.max(last.anchor().end_line);
            anchor = Anchor { end_line, ..anchor };
        }
    }
    Guard::at(name, anchor, runs)
}

impl<'g> Reading<'g> {
    pub fn new(
        world: &'g World<'g>,
        policy: &'g PathPolicy,
        leading: BTreeSet<FunctionId>,
    ) -> Self {
        Self {
            world,
            policy,
            leading,
            entered: FxHashSet::default(),
            selected: FxHashMap::default(),
            scope: Vec::new(),
            rules: Vec::new(),
            amendments: Vec::new(),
        }
    }

    /// The scope and the rules that were read since this was last called.
    pub fn take_rules(&mut self) -> (Vec<Matcher>, Vec<(Place, Rule)>) {
        let mut amended = BTreeSet::new();
        for amendment in std::mem::take(&mut self.amendments) {
            let is_made_by = |call: FunctionId| {
                let mut chain = amendment.receiver.chain().filter_map(Val::as_opaque);
                chain.any(|made| made.site.key() == call)
            };
            let by_receiver = self.rules.iter().rposition(|(.., call)| is_made_by(*call));
            let position = by_receiver.unwrap_or(amendment.position.saturating_sub(1));
            let Some((_, rule, _)) = self.rules.get_mut(position) else {
                continue;
            };
            // A rule is for all paths until it is given some.
            if !amendment.paths.is_empty() && amended.insert(position) {
                rule.matchers.clear();
            }
            rule.matchers.extend(amendment.paths);
            rule.except.extend(amendment.except);
        }
        let rules = self.rules.drain(..).map(|(place, rule, _)| (place, rule));
        (std::mem::take(&mut self.scope), rules.collect())
    }

    fn take(&mut self, entry: &PolicyCall, call: &Invocation<'g>, certainty: Fit) {
        let syntax = entry.syntax.unwrap_or(self.policy.syntax);
        let mut matchers = match &entry.pattern {
            Some(pattern) => vec![Matcher::new(&filled(pattern, call), syntax)],
            None => matchers_in(self.policy, &call.all(&entry.paths), syntax),
        };
        let mut place = entry.place;
        let access = call.all(&entry.access).into_iter();
        let mut expressions: Vec<String> = access.map(terms::of_item).collect();
        let guard = if entry.scope {
            return self.scope.extend(matchers);
        } else if entry.amends {
            let receiver = call.receiver.as_ref().map(|receiver| receiver.val.clone());
            return self.amendments.push(Amendment {
                receiver: receiver.unwrap_or_default(),
                position: self.rules.len(),
                paths: matchers,
                except: matchers_in(self.policy, &call.all(&entry.except), syntax),
            });
        } else if entry.decides {
            self.selected.insert(call.site.key(), Default::default());
            let chain = call
                .receiver
                .iter()
                .flat_map(|receiver| receiver.val.chain());
            let mut earlier = chain.filter_map(Val::as_opaque);
            let Some(selecting) = earlier.find(|made| self.selected.contains_key(&made.site.key()))
            else {
                return;
            };
            (matchers, place) = self.selected[&selecting.site.key()].clone();
            if expressions.is_empty() {
                expressions.push(terms::of_call(call.method, &call.args));
            }
            let runs = terms::judge(self.policy, &expressions, false);
            stated(selecting.site, call.site, runs)
        } else if let Some(kind) = entry.kind {
            let roles = call.all(&entry.requires).into_iter().map(terms::of_item);
            stated(
                call.site,
                call.site,
                GuardCode::Stated(kind, roles.collect()),
            )
        } else if !entry.access.is_empty() {
            let runs = terms::judge(self.policy, &expressions, false);
            stated(call.site, call.site, runs)
        } else if !entry.runs.is_empty() {
            match call.one(&entry.runs) {
                Some(code) => guards::guard(code),
                None => return,
            }
        } else {
            self.selected.insert(call.site.key(), (matchers, place));
            return;
        };
        if !entry.decides && entry.paths.is_empty() && entry.pattern.is_none() {
            matchers.push(Matcher::everything());
        }
        if !matchers.is_empty() {
            let rule = Rule {
                certainty,
                ..Rule::new(matchers, guard)
            };
            self.rules.push((place, rule, call.site.key()));
        }
    }
}
