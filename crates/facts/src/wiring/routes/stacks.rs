//! Middleware that routes name by an alias or by a group, and that which runs before all of them.

use std::collections::BTreeMap;

use coderec_packs::{Names, Stack, StackRules};
use coderec_semantic::Symbol;
use coderec_semantic::value::{Invocation, Item, RouterKind, Site, Val};

use super::builder::RouteBuilder;
use super::guards::{CONDITIONAL, guard};
use super::tree::Branch;
use super::{Guard, GuardArgument, GuardCode, Route};

/// A group may name others this many levels deep, which ends a cycle of them.
const MAX_NESTING: u8 = 4;
/// The method that is given the parameters of `alias:first,second`, after the request and the
/// function that hands it on.
const PARAMETERISED_METHOD: &str = "handle";

#[derive(Clone, Default)]
struct Members {
    guards: Vec<Guard>,
    /// Whether the name is another for one middleware, and no group.
    is_alias: bool,
    /// Whether these are all. Otherwise they are added to a group that the framework has.
    is_whole: bool,
}

#[derive(Default)]
pub(super) struct Stacks<'g> {
    /// By the folder of the application and the name. The global stack has no name.
    all: BTreeMap<(&'g str, Option<String>), Members>,
    has_read_kernels: bool,
}

/// The last name of the class that a guard is written as, or else the whole of its name.
fn short_name(name: &str) -> &str {
    let name = name
        .trim_end_matches(CONDITIONAL)
        .trim_end_matches("::class");
    name.rsplit('\\').next().unwrap_or(name)
}

fn folder<'g>(kind: RouterKind<'g>, site: Site) -> &'g str {
    kind.framework.root_of(&site.unit.path).unwrap_or_default()
}

impl<'g> RouteBuilder<'_, 'g> {
    /// Takes a call that adds to a stack.
    pub fn stack_call(&mut self, kind: RouterKind<'g>, call: &Invocation<'g>) -> Option<Val<'g>> {
        let mut steps = kind.router.steps.iter();
        let step = steps.find(|step| step.stack.is_some() && step.call.has(call.method))?;
        let first = call.positional().next();
        let root = folder(kind, call.site);
        let name = match step.stack? {
            Stack::Named if step.table => {
                self.define_stacks(root, first.map_or(&Val::Unknown, |table| &table.val));
                return call.receiver.as_ref().map(|receiver| receiver.val.clone());
            }
            Stack::Named => Some(first?.val.known()?.to_owned()),
            Stack::Own => Some(call.method.to_owned()),
            Stack::Global => None,
        };
        let is_conditional = self.conditions.iter().any(|around| around.test.is_some());
        let given = call.all(&step.guards);
        let is_list = call
            .one(&step.guards)
            .is_some_and(|given| matches!(given.val, Val::List(_)));
        let members = self
            .host
            .dialects
            .stacks
            .all
            .entry((root, name))
            .or_default();
        members.is_whole |= step.replaces;
        members.is_alias = step.replaces && !is_list;
        for item in given {
            let mut added = guard(item);
            if is_conditional {
                added.name += CONDITIONAL;
            }
            // A function may be run both by itself and by its caller.
            if members
                .guards
                .iter()
                .all(|known| known.expression != added.expression)
            {
                members.guards.push(added);
            }
        }
        call.receiver.as_ref().map(|receiver| receiver.val.clone())
    }

    /// Defines an alias or a group for each entry of `table`.
    fn define_stacks(&mut self, root: &'g str, table: &Val<'g>) {
        for entry in table.entries() {
            let members = Members {
                guards: entry.each().iter().map(guard).collect(),
                is_alias: !matches!(entry.val, Val::List(_)),
                is_whole: true,
            };
            if let Some(name) = entry.key.as_deref() {
                let key = (root, Some(name.to_owned()));
                let known = self.host.dialects.stacks.all.entry(key).or_default();
                let added = std::mem::replace(known, members).guards;
                if !known.is_alias {
                    let is_new = |guard: &Guard| !known.guards.contains(guard);
                    let added: Vec<Guard> = added.into_iter().filter(is_new).collect();
                    known.guards.extend(added);
                }
            }
        }
    }

    fn read_kernels(&mut self, kind: RouterKind<'g>, rules: &StackRules) {
        let world = self.world;
        if rules.kernel.is_empty()
            || std::mem::replace(&mut self.host.dialects.stacks.has_read_kernels, true)
        {
            return;
        }
        for class in self.product_classes(kind) {
            let bases = self.external_lineage(class);
            let is_kernel = bases.iter().any(|base| rules.kernel.has(base));
            let Some(site) = world.site(class).filter(|_| is_kernel) else {
                continue;
            };
            let root = folder(kind, site);
            for field in &rules.named {
                let table = self.class_field(class, field, &[]).unwrap_or_default();
                self.define_stacks(root, &table);
            }
            for field in &rules.global {
                if let Some(Val::List(items)) = self.class_field(class, field, &[]) {
                    let members = self
                        .host
                        .dialects
                        .stacks
                        .all
                        .entry((root, None))
                        .or_default();
                    members.guards.splice(0..0, items.iter().map(guard));
                }
            }
        }
    }

    /// Puts the global middleware before the guards of `route`, and the members of each group in
    /// its place. `without` names those that do not count for it.
    pub fn expand_stacks(&mut self, branch: &Branch<'g>, without: &[String], route: &mut Route) {
        if let Some(rules) = &branch.kind.router.stacks {
            self.read_kernels(branch.kind, rules);
        }
        let root = folder(branch.kind, branch.site);
        let stacks = &self.host.dialects.stacks.all;
        let global = stacks.get(&(root, None)).cloned().unwrap_or_default();
        let mut excluded: Vec<String> = Vec::new();
        for name in without {
            excluded.push(short_name(name).to_owned());
            let members = stacks.get(&(root, Some(name.clone())));
            let members = members.into_iter().flat_map(|members| &members.guards);
            excluded.extend(members.map(|member| short_name(&member.name).to_owned()));
        }
        let mut expansion = Expansion {
            root,
            site: branch.site,
            excluded: Vec::new(),
            guards: Vec::new(),
        };
        for guard in global.guards {
            self.expand_guard(guard, &mut expansion, MAX_NESTING);
        }
        // A route cannot leave out what is global.
        expansion.excluded = excluded;
        for guard in std::mem::take(&mut route.guards) {
            self.expand_guard(guard, &mut expansion, MAX_NESTING);
        }
        route.guards = expansion.guards;
    }

    fn expand_guard(&mut self, mut guard: Guard, into: &mut Expansion<'g>, depth: u8) {
        let is_excluded = |name: &str| into.excluded.iter().any(|other| other == short_name(name));
        if depth == 0 || is_excluded(&guard.name) {
            return;
        }
        if let GuardCode::Library(text) = guard.runs.clone() {
            let (name, parameters) = text.split_at(text.find(':').unwrap_or(text.len()));
            let key = (into.root, Some(name.to_owned()));
            match self.host.dialects.stacks.all.get(&key).cloned() {
                Some(Members {
                    guards,
                    is_alias: true,
                    ..
                }) => {
                    let Some(target) = guards.last().filter(|target| !is_excluded(&target.name))
                    else {
                        return;
                    };
                    guard.runs = self.middleware_code(target, parameters, into.site);
                    if guard.runs == GuardCode::Unresolved {
                        guard.expression = target.expression;
                    }
                }
                Some(group) => {
                    for mut member in group.guards {
                        if guard.name.ends_with(CONDITIONAL) && !member.name.ends_with(CONDITIONAL)
                        {
                            member.name += CONDITIONAL;
                        }
                        self.expand_guard(member, into, depth - 1);
                    }
                    if group.is_whole {
                        return;
                    }
                }
                None => guard.runs = self.middleware_code(&guard, "", into.site),
            }
        } else {
            guard.runs = self.middleware_code(&guard, "", into.site);
        }
        // The framework runs each middleware once.
        let is_same = |known: &Guard| known.name == guard.name && known.runs == guard.runs;
        if guard.runs == GuardCode::Unresolved || !into.guards.iter().any(is_same) {
            into.guards.push(guard);
        }
    }

    /// The code of a middleware that is given as a class, or as the name of one. `parameters` are
    /// what follows its alias, with their colon.
    fn middleware_code(&mut self, guard: &Guard, parameters: &str, site: Site<'g>) -> GuardCode {
        let library = |name: &str| GuardCode::Library(format!("{name}{parameters}"));
        match &guard.runs {
            GuardCode::Class(class) => self.own_middleware(*class, parameters),
            GuardCode::Library(text) if text.contains('\\') => {
                let (name, own) = text.split_at(text.find(':').unwrap_or(text.len()));
                let name = name.trim_start_matches('\\').replace('\\', ".");
                match self.class_named("", &name, site) {
                    Some(class) => self.own_middleware(class, own),
                    None => library(&format!("{name}{own}")),
                }
            }
            GuardCode::Unresolved if !parameters.is_empty() || guard.name.ends_with("::class") => {
                let written = guard
                    .expression
                    .and_then(|(file, node)| Some(self.world.unit(file)?.site(node)));
                let Some(written) = written else {
                    return GuardCode::Unresolved;
                };
                let at = self.beside(written);
                let item: Item = self.item(written.node, at);
                item.val.name().map_or(GuardCode::Unresolved, library)
            }
            other => other.clone(),
        }
    }

    /// A class that only configures a library's middleware is that middleware.
    fn own_middleware(&mut self, class: Symbol, parameters: &str) -> GuardCode {
        if let Some(method) = self.action(class, Some(PARAMETERISED_METHOD)) {
            let texts = parameters
                .strip_prefix(':')
                .into_iter()
                .flat_map(|list| list.split(','));
            let mut arguments = vec![GuardArgument::Request; 2];
            arguments.extend(texts.map(|text| GuardArgument::Text(text.to_owned())));
            return GuardCode::Call {
                class,
                method,
                arguments,
            };
        }
        let world = self.world;
        let packs = world.graph.frameworks.iter();
        let family = world.project[class.file].family();
        let packs = packs.filter(|framework| framework.speaks(family));
        let mut methods = packs.flat_map(|framework| framework.pack.access.methods.iter());
        if methods.any(|method| self.action(class, Some(Names::last(method))).is_some()) {
            return GuardCode::Class(class);
        }
        match self.external_lineage(class).first() {
            Some(base) => GuardCode::Library(format!("{base}{parameters}")),
            None => GuardCode::Class(class),
        }
    }
}

/// The guards of one route, as far as they are expanded.
struct Expansion<'g> {
    root: &'g str,
    site: Site<'g>,
    /// The short names of the middleware that the route leaves out.
    excluded: Vec<String>,
    guards: Vec<Guard>,
}
