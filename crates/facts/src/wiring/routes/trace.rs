//! Runs the code that leads to some calls, and keeps each of them with the values of its arguments.
//!
//! The evaluator of routers knows what a library's values mean. This one does not: such a value
//! stays the call that made it, and whoever asked for the trace reads that afterwards.

use std::rc::Rc;

use coderec_packs::Names;
use coderec_semantic::value::{
    Access, Closure, Cursor, Evaluator, Event, FunctionId, Host, Invocation, Item, Mode, Opaque,
    Site, Unit, Val,
};
use coderec_semantic::{FileId, Symbol};
use coderec_syntax::{Family, Kind, Node, NodeId, Role, Tag};
use rustc_hash::{FxHashMap, FxHashSet};

use super::run::{outermost_functions, relevant_lines};
use super::steps::condition;
use crate::wiring::env;
use crate::wiring::world::World;

/// The last name of what a call gives to its block. No identifier is spelled so.
const BLOCK: &str = "(block)";
/// A function of fewer bytes may be a helper that puts a name or a list together.
const MAX_HELPER: usize = 400;
/// Helpers are followed only this many calls deep, since they are many.
const MAX_HELPER_DEPTH: usize = 6;
/// The functions that lead to a wanted call are followed this many calls deep.
const MAX_DEPTH: usize = 14;
/// Only nested loops over tables can make more calls.
const MAX_CALLS: usize = 50_000;
/// A program may declare all of its commands in one chain of calls, but in none that is longer.
const MAX_LINKS: usize = 2000;

/// A wanted call, as one run met it. The entries of a literal count as its arguments.
#[derive(Clone)]
pub(super) struct Traced<'g> {
    pub call: Invocation<'g>,
    pub callee: Val<'g>,
    /// What it stands on, if it is a decorator.
    pub decorated: Option<Site<'g>>,
    /// What the innermost wanted call around it gives to the block that it stands in.
    pub block: Option<Val<'g>>,
    /// The tests under which it is made.
    pub conditions: Vec<String>,
    run: Option<FunctionId>,
}

/// The host of the evaluator.
pub(super) struct Trace<'g> {
    pub world: &'g World<'g>,
    /// The names in the rules that the trace is for, and every start of one.
    known: FxHashSet<&'g str>,
    wanted: FxHashSet<(FileId, NodeId)>,
    /// The lines of the wanted calls and of the calls that lead to them, sorted.
    lines: FxHashMap<FileId, Vec<u32>>,
    /// The function that is run although nothing was seen to call it.
    run: Option<FunctionId>,
    /// What another run has called. A run of its own then counts for nothing.
    reached: FxHashSet<FunctionId>,
    /// The relevant functions that have been defined, and may never be seen to be called.
    waiting: Vec<Closure<'g>>,
    loaded: FxHashSet<FileId>,
    blocks: Vec<Val<'g>>,
    calls: Vec<Traced<'g>>,
}

pub(super) type Tracer<'g> = Evaluator<'g, Trace<'g>>;

/// A tracer that finds `names` behind glob imports too.
pub(super) fn tracer<'g>(
    world: &'g World<'g>,
    names: impl Iterator<Item = &'g Names>,
) -> Tracer<'g> {
    let mut known = FxHashSet::default();
    for name in names.flat_map(Names::iter) {
        let starts = name.match_indices('.').map(|(end, _)| &name[..end]);
        known.extend(starts.chain([name]));
    }
    let trace = Trace {
        world,
        known,
        wanted: FxHashSet::default(),
        lines: FxHashMap::default(),
        run: None,
        reached: FxHashSet::default(),
        waiting: Vec::new(),
        loaded: FxHashSet::default(),
        blocks: Vec::new(),
        calls: Vec::new(),
    };
    Evaluator::new(world.program, trace)
}

/// Gives the calls at `wanted`, once for each way that leads to them.
pub(super) fn calls<'g>(tracer: &mut Tracer<'g>, wanted: &[Site<'g>]) -> Vec<Traced<'g>> {
    let world = tracer.host.world;
    let lines = wanted.iter().map(|site| (site.unit.id, site.line()));
    tracer.host.lines = relevant_lines(world, lines.collect());
    tracer.host.wanted = wanted.iter().map(|site| site.key()).collect();
    let mut files: Vec<FileId> = tracer.host.lines.keys().copied().collect();
    files.retain(|file| world.project[*file].is_core());
    files.sort_unstable();
    let units: Vec<&Unit> = files.iter().filter_map(|file| world.unit(*file)).collect();
    for &unit in &units {
        world.fuelled(tracer, unit, |tracer| load(tracer, unit));
    }
    let mut functions = Vec::new();
    for &unit in &units {
        let frame = tracer.top(unit).frame;
        let outermost = outermost_functions(unit).into_iter();
        functions.extend(outermost.map(|node| Closure::new(Site { unit, node }, frame)));
    }
    let mut tried = FxHashSet::default();
    while !functions.is_empty() {
        for function in functions {
            let (site, trace) = (function.site, &mut tracer.host);
            if trace.is_relevant(site)
                && !trace.reached.contains(&site.key())
                && tried.insert(site.key())
            {
                trace.run = Some(site.key());
                world.fuelled(tracer, site.unit, |tracer| {
                    tracer.invoke(&function, None);
                });
            }
        }
        // The last closure of a function has the variables of the run that knew the most.
        functions = tracer.host.waiting.drain(..).rev().collect();
    }
    let trace = &mut tracer.host;
    trace.run = None;
    trace.wanted.clear();
    let mut calls = std::mem::take(&mut trace.calls);
    calls.retain(|traced| traced.run.is_none_or(|run| !trace.reached.contains(&run)));
    calls
}

/// Ends a piece of work on `unit`. If that took too many steps, the file has a gap.
pub(super) fn refuel(tracer: &mut Tracer, unit: &Unit) {
    let is_spent = !tracer.spend();
    tracer.host.world.fuelled(tracer, unit, |tracer| {
        if is_spent {
            tracer.exhaust();
        }
    });
}

fn load<'g>(tracer: &mut Tracer<'g>, unit: &'g Unit) {
    if tracer.host.loaded.insert(unit.id) {
        let at = tracer.top(unit);
        tracer.apart(unit, |tracer| tracer.eval(unit.body.root(), at));
    }
}

fn note<'g>(tracer: &mut Tracer<'g>, call: &Invocation<'g>, callee: Val<'g>) {
    let tests = tracer.conditions.iter().filter_map(|way| way.test);
    let traced = Traced {
        call: call.clone(),
        callee,
        decorated: tracer.decorated.as_ref().map(|decorated| decorated.site),
        block: tracer.host.blocks.last().cloned(),
        conditions: tests.map(|(test, holds)| condition(test, holds)).collect(),
        run: tracer.host.run,
    };
    tracer.host.calls.push(traced);
    if tracer.host.calls.len() > MAX_CALLS {
        tracer.exhaust();
    }
}

/// Runs the functions that a library's call is given, if they lead to wanted calls. Each gets a
/// value that comes from that call, as the socket of a connection does.
fn run_blocks<'g>(tracer: &mut Tracer<'g>, call: &Invocation<'g>, callee: &Val<'g>) {
    let Some(name) = callee.as_opaque().map(|external| external.name.clone()) else {
        return;
    };
    let result = Val::from(Opaque {
        name: name.clone(),
        from: callee.clone(),
        args: Some(call.args.clone()),
        site: call.site,
        input: None,
    });
    let entries = call.args.iter().flat_map(|arg| arg.val.entries());
    for block in call
        .args
        .iter()
        .chain(entries)
        .filter_map(|arg| arg.val.as_function())
    {
        if !tracer.host.is_relevant(block.site) || tracer.stack.len() >= MAX_DEPTH {
            continue;
        }
        let parameter = Val::from(Opaque {
            name: format!("{name}.{BLOCK}").into(),
            from: result.clone(),
            args: None,
            site: block.site,
            input: None,
        });
        tracer.host.blocks.push(parameter.clone());
        tracer.stack.push(call.site);
        tracer.invoke(block, Some(&[Item::new(parameter, block.site)]));
        tracer.stack.pop();
        tracer.host.blocks.pop();
    }
}

/// Whether a value is what a call gives to its block.
pub(super) fn is_block_parameter(value: &Opaque) -> bool {
    Names::last(&value.name) == BLOCK && value.args.is_none()
}

/// A value, then what it is a member or a result of, and so on to the start of its chain.
pub(super) fn links<'v, 'g>(val: &'v Val<'g>) -> impl Iterator<Item = &'v Val<'g>> {
    std::iter::successors(Some(val), |val| Some(&val.as_opaque()?.from)).take(MAX_LINKS)
}

/// The first place where a file uses one of the `policies`.
pub(super) fn policy_in<'g>(unit: &'g Unit, policies: &Names) -> Option<Site<'g>> {
    let text = unit.body.text();
    if !policies.iter().any(|policy| text.contains(policy)) {
        return None;
    }
    let mut nodes = unit.body.root().walk();
    let node = nodes.find(|node| {
        matches!(node.kind(), Kind::Name | Kind::Key)
            && node.role() != Role::Source
            && policies.has(node.identifier())
    })?;
    Some(Site { unit, node })
}

/// The callee of a call, without its type arguments.
pub(super) fn callee_of(call: Node<'_>) -> Option<Node<'_>> {
    if !matches!(call.kind(), Kind::Call | Kind::New | Kind::Macro) {
        return None;
    }
    let callee = call.get(Role::Callee)?;
    match callee.kind() {
        Kind::Type => callee.get(Role::Callee),
        _ => Some(callee),
    }
}

/// The last name of the callee of a call.
pub(super) fn called_name(call: Node<'_>) -> Option<&str> {
    let callee = callee_of(call)?;
    match callee.kind() {
        Kind::Name => Some(callee.identifier()),
        _ => callee.name(),
    }
}

/// The call whose result `made` is, so that selectors can pick from it.
pub(super) fn call_of<'g>(made: &Opaque<'g>) -> Option<Invocation<'g>> {
    let receiver = made.from.as_opaque();
    Some(Invocation {
        site: made.site,
        method: called_name(made.site.node).unwrap_or_default(),
        receiver: receiver.map(|callee| Item::new(callee.from.clone(), callee.site)),
        types: Vec::new(),
        args: made.args.clone()?,
    })
}

/// What a call of one of the repository's functions gives, if `val` is such a call.
pub(super) fn result_of<'g>(tracer: &mut Tracer<'g>, val: &Val<'g>) -> Option<Val<'g>> {
    let made = val.as_opaque()?;
    let (function, args) = (made.from.as_function()?, made.args.as_ref()?);
    Some(tracer.invoke(function, Some(args)))
}

/// Whether an item is a variable of Go that was declared as an empty slice.
pub(super) fn is_empty_slice(item: &Item) -> bool {
    let Site { unit, node } = item.site;
    if unit.family != Family::Go || matches!(item.val, Val::List(_)) {
        return false;
    }
    let name = node.get(Role::Value).unwrap_or(node);
    let Some(bound) = unit.body.scopes.get(name.id()) else {
        return false;
    };
    let declarer = node.at(bound.declarer);
    match declarer.get(Role::Value) {
        Some(value) => called_name(value) == Some("make"),
        None => declarer.kind() == Kind::Var && (item.val.name().is_none() || !bound.is_reassigned),
    }
}

/// The annotations of a class or a function, each with its full name or else its written one. What
/// a module of Elixir `use`s counts as one.
pub(super) fn annotations<'g>(
    tracer: &mut Tracer<'g>,
    site: Site<'g>,
) -> Vec<(Rc<str>, Invocation<'g>)> {
    let at = tracer.beside(site);
    let mut found = Vec::new();
    for decorator in site.node.all(Role::Decorator) {
        let Some(node) = decorator.get(Role::Value) else {
            continue;
        };
        let (written, call) = tracer.parts(node, at);
        let name = match tracer.callee(written, &call, at) {
            Val::Opaque(external) => external.name.clone(),
            _ => format!("?.{}", call.method).into(),
        };
        found.push((name, call));
    }
    if site.unit.family != Family::Elixir {
        return found;
    }
    let statements: Vec<Node> = site.node.all(Role::Body).flat_map(Node::children).collect();
    for (position, &import) in statements.iter().enumerate() {
        if import.kind() != Kind::Import || import.children().all(|item| item.tag() != Tag::Macros)
        {
            continue;
        }
        // The arguments of `use` follow it in the tree, and lie within its text.
        let after = statements[position + 1..].iter();
        let arguments = after.take_while(|next| import.span().contains(next.span()));
        let call = Invocation {
            site: site.with(import),
            method: "use",
            receiver: None,
            types: Vec::new(),
            args: arguments.map(|node| tracer.item(*node, at)).collect(),
        };
        let module: Vec<&str> = import.all(Role::Source).map(Node::identifier).collect();
        found.push((module.join(".").into(), call));
    }
    found
}

impl Trace<'_> {
    fn is_relevant(&self, site: Site) -> bool {
        let Some(lines) = self.lines.get(&site.unit.id) else {
            return false;
        };
        let anchor = site.anchor();
        let next = lines.get(lines.partition_point(|line| *line < anchor.line));
        next.is_some_and(|line| *line <= anchor.end_line)
    }
}

impl<'g> Host<'g> for Trace<'g> {
    const MODE: Mode = Mode::Run;
    type Suspended = Option<FunctionId>;

    fn suspend(&mut self, _: &Unit) -> Option<FunctionId> {
        self.run.take()
    }

    fn resume(&mut self, run: Option<FunctionId>) {
        self.run = run;
    }

    fn knows(&self, name: &str) -> bool {
        self.world.rules.knows(name) || self.known.contains(name)
    }

    fn bound_method(&self, site: Site<'g>, name: &str) -> Option<Symbol> {
        self.world.bound_method(site, name)
    }

    fn follows(tracer: &Tracer<'g>, function: &Closure<'g>, _: &Invocation<'g>) -> bool {
        let site = function.site;
        let is_helper = site.node.text().len() < MAX_HELPER || site.node.tag() == Tag::Constructor;
        tracer.host.is_relevant(site)
            || is_helper
                && tracer.stack.len() < MAX_HELPER_DEPTH
                && tracer.program.project[site.unit.id].is_product()
    }

    fn intercept(
        tracer: &mut Tracer<'g>,
        call: &Invocation<'g>,
        at: Cursor<'g>,
    ) -> Option<Val<'g>> {
        if let Some((first, rest)) = call.args.split_first()
            && call.method == "append"
            && is_empty_slice(first)
        {
            return Some(Val::List(rest.into()));
        }
        let written = callee_of(call.site.node).unwrap_or(call.site.node);
        if !matches!(written.kind(), Kind::Name | Kind::Member | Kind::Import) {
            return None;
        }
        let callee = tracer.callee(written, call, at);
        if tracer.host.wanted.contains(&call.site.key()) {
            note(tracer, call, callee.clone());
            run_blocks(tracer, call, &callee);
        }
        // The evaluator would drop a result that is a library's value, which here is wanted.
        let function = callee.as_function()?;
        if !tracer.host.is_relevant(function.site) || tracer.stack.len() >= MAX_DEPTH {
            return None;
        }
        let decorated = tracer.decorated.take();
        tracer.stack.push(call.site);
        let result = tracer.invoke(function, Some(&call.args));
        tracer.stack.pop();
        tracer.decorated = decorated;
        Some(result)
    }

    fn external(
        tracer: &mut Tracer<'g>,
        access: Access<'_, 'g>,
        site: Site<'g>,
    ) -> Option<Val<'g>> {
        env::look_up(tracer.host.world, access, site, tracer.decorated.as_ref()).value
    }

    fn observe(tracer: &mut Tracer<'g>, event: Event<'_, 'g>) {
        let trace = &mut tracer.host;
        match event {
            Event::Function(function) if trace.is_relevant(function.site) => {
                trace.waiting.push(function.clone());
            }
            Event::Record(literal) if trace.wanted.contains(&literal.site.key()) => {
                note(tracer, literal, Val::Unknown);
            }
            Event::Enter(function) if trace.run != Some(function.key()) => {
                trace.reached.insert(function.key());
            }
            Event::TopLevel(unit, is_needed) if is_needed || trace.lines.contains_key(&unit.id) => {
                load(tracer, unit);
            }
            _ => {}
        }
    }
}
