//! HTTP routes that a contract describes, and that a table of the same shape implements.

use std::rc::Rc;

use coderec_packs::{Contracts, Names, Step};
use coderec_semantic::Framework;
use coderec_semantic::value::{Invocation, Item, PartialText, RouterKind, Site, Val};
use coderec_syntax::{Kind, Role};

use super::values::{MAX_DEPTH, as_call, settled, text_of};
use crate::wiring::routes::annotations::Mapping;
use crate::wiring::routes::builder::RouteBuilder;
use crate::wiring::routes::guards::{guard, written};
use crate::wiring::routes::tree::{Handler, UNMOUNTED};
use crate::wiring::routes::{Route, paths};

/// One route of a contract.
struct Operation<'g> {
    /// The keys that lead to it.
    keys: Vec<Rc<str>>,
    method: Option<String>,
    path: PartialText,
    site: Site<'g>,
}

/// Puts the routes of the contract that `call` implements below the branch `id`.
pub(super) fn add<'g>(
    builder: &mut RouteBuilder<'_, 'g>,
    id: usize,
    step: &Step,
    call: &Invocation<'g>,
) {
    let kind = builder.branch(id).kind;
    let (Some(rules), Some(contract)) = (&kind.router.contracts, call.one(&step.contract)) else {
        return;
    };
    for operation in operations(builder, rules, contract, MAX_DEPTH) {
        let table = call.one(&step.entries);
        let found = table
            .and_then(|table| implementation(builder, kind, table, &operation.keys, MAX_DEPTH));
        let (handler, guards) = match found {
            Some(found) => {
                let options = as_call(&found);
                let is_table = matches!(found.val, Val::Map(_));
                let function = options.one(&rules.handler).filter(|_| is_table);
                let (handler, wrappers) =
                    builder.handler_of(kind.router, function.unwrap_or(&found), None);
                let own = options.all(&rules.guards).into_iter().map(guard);
                (handler, own.chain(wrappers).collect())
            }
            None => (Handler::Unknown, Vec::new()),
        };
        let route = builder.add_branch(kind, operation.site, Some(id));
        let route = builder.branch(route);
        let path = paths::of_router(&operation.path.text, kind.router);
        route.paths = vec![operation.path.derive(&path)];
        route.methods = Vec::from_iter(operation.method);
        route.guards = guards;
        route.handler = Some(handler);
    }
}

impl<'g> RouteBuilder<'_, 'g> {
    /// The routes of the contract that an annotation is given.
    pub fn contract_mappings(
        &mut self,
        kind: RouterKind<'g>,
        step: &'g Step,
        call: &Invocation<'g>,
    ) -> Vec<Mapping<'g>> {
        let mut routers = self.world.rules.routers.iter();
        let found = routers.find_map(|kind| Some((*kind, kind.router.contracts.as_ref()?)));
        let (Some((library, rules)), Some(contract)) = (found, call.one(&step.contract)) else {
            return Vec::new();
        };
        let table = self.annotated_result(call.site);
        let mut mappings = Vec::new();
        for operation in operations(self, rules, contract, MAX_DEPTH) {
            // The annotated method has the metadata, so it stays the handler.
            let inner = table
                .as_ref()
                .and_then(|table| implementation(self, library, table, &operation.keys, MAX_DEPTH));
            let inner = inner.and_then(|inner| Some(inner.val.as_function()?.site));
            mappings.push(Mapping {
                kind,
                site: call.site,
                paths: vec![operation.path],
                methods: Vec::from_iter(operation.method),
                guards: Vec::from_iter(inner.map(|function| written(function).running(function))),
                step: Some(step),
            });
        }
        mappings
    }

    /// What the method that `annotation` stands on gives.
    fn annotated_result(&mut self, annotation: Site<'g>) -> Option<Item<'g>> {
        let mut around = annotation.path_from_root().into_iter().rev();
        let method = around.find(|outer| outer.node.kind() == Kind::Function)?;
        let last = method.node.get(Role::Body)?.children().last()?;
        let result = last
            .get(Role::Value)
            .filter(|_| last.kind() == Kind::Return)?;
        let at = self.beside(method.with(result));
        Some(self.item(result, at))
    }
}

/// The routes of a contract. One that cannot be read is a route whose path is not known.
fn operations<'g>(
    builder: &mut RouteBuilder<'_, 'g>,
    rules: &Contracts,
    contract: &Item<'g>,
    depth: u8,
) -> Vec<Operation<'g>> {
    if depth == 0 || !builder.spend() {
        return Vec::new();
    }
    let contract = settled(builder, contract);
    let call = as_call(&contract);
    let mut found = Vec::new();
    match &contract.val {
        Val::Map(entries) => {
            if let (Some(method), Some(path)) =
                (text_of(&call, &rules.method), call.one(&rules.path))
            {
                return vec![Operation {
                    keys: Vec::new(),
                    method: paths::method_in(method),
                    path: path.as_text(),
                    site: path.site,
                }];
            }
            for entry in entries.iter() {
                for mut operation in operations(builder, rules, entry, depth - 1) {
                    operation.keys.splice(0..0, entry.key.clone());
                    found.push(operation);
                }
            }
            return found;
        }
        Val::Opaque(made) if !made.arguments().is_empty() => {
            found = operations(builder, rules, &made.arguments()[0], depth - 1);
            if let Some(prefix) = call.one(&rules.prefix) {
                for operation in &mut found {
                    operation.path = prefix.as_text().join(&operation.path);
                }
            }
        }
        // A member of a contract is the part of it that has this key.
        Val::Opaque(member) if member.args.is_none() => {
            let whole = Item::new(member.from.clone(), contract.site);
            for mut operation in operations(builder, rules, &whole, depth - 1) {
                if operation.keys.first().map(|key| &**key) == Some(Names::last(&member.name)) {
                    operation.keys.remove(0);
                    found.push(operation);
                }
            }
        }
        _ => {}
    }
    if found.is_empty() {
        found.push(Operation {
            keys: Vec::new(),
            method: None,
            path: PartialText::new("/").join(&contract.as_text()),
            site: contract.site,
        });
    }
    found
}

/// What `table` has under `keys`. What the library's functions give, and any member of that,
/// stands for their last argument.
fn implementation<'g>(
    builder: &mut RouteBuilder<'_, 'g>,
    kind: RouterKind<'g>,
    table: &Item<'g>,
    keys: &[Rc<str>],
    depth: u8,
) -> Option<Item<'g>> {
    let depth = depth.checked_sub(1)?;
    let table = if keys.is_empty() {
        table.clone()
    } else {
        settled(builder, table)
    };
    if let Val::Opaque(made) = &table.val
        && Framework::names_package(&kind.framework.pack.needs, &made.name)
    {
        let inner = match &made.args {
            Some(args) => args.last()?.clone(),
            None => Item::new(made.from.clone(), table.site),
        };
        return implementation(builder, kind, &inner, keys, depth);
    }
    let Some((key, rest)) = keys.split_first() else {
        return (!table.val.is_unknown()).then_some(table);
    };
    if let Some(entry) = table.val.entry(key) {
        return implementation(builder, kind, entry, rest, depth);
    }
    if let Val::Object(_) = table.val {
        let member = builder.member(table.val.clone(), key, table.site, false);
        return implementation(builder, kind, &Item::new(member, table.site), rest, depth);
    }
    let mut spread = table
        .val
        .entries()
        .iter()
        .filter(|entry| entry.key.is_none());
    spread.find_map(|entry| implementation(builder, kind, entry, keys, depth))
}

/// Gives the routes of a contract the guards and the folder of the file that serves them all.
pub(super) fn place_in_file_routes(builder: &RouteBuilder, routes: &mut [Route]) {
    let unmounted = format!("/{}", PartialText::hole(UNMOUNTED).text);
    for (_, top) in builder.host.live() {
        if !top.step.is_some_and(|step| step.in_file_route) {
            continue;
        }
        let is_host =
            |route: &&Route| route.branch.is_none() && route.declared.file == top.site.unit.path;
        let Some(host) = routes.iter().find(is_host).cloned() else {
            continue;
        };
        let folder = host.path.rsplit_once('/').map_or("", |(folder, _)| folder);
        for route in routes.iter_mut() {
            if route.branch.is_some_and(|id| top.children.contains(&id)) {
                route.path = route.path.replacen(&unmounted, folder, 1);
                route.guards.splice(0..0, host.guards.iter().cloned());
            }
        }
    }
}
