//! Tables that give guards to fields by type and by name, as those of graphql-shield do.

use coderec_packs::{Graphql, Pick, SchemaCall};
use coderec_semantic::value::{Item, Val};

use super::super::values::{MAX_DEPTH, as_call, is_named, perhaps, settled, unread};
use super::super::{NotedCall, Unserved, package_of};
use crate::wiring::routes::builder::RouteBuilder;
use crate::wiring::routes::guards::{guard, written};
use crate::wiring::routes::{Guard, GuardCode};

/// The key of the rule for the fields of a type that have none of their own.
const OTHER_FIELDS: &str = "*";

pub(super) fn apply<'g>(builder: &mut RouteBuilder<'_, 'g>, endpoints: &mut [Unserved<'g>]) {
    for noted in builder.host.apis.calls.clone() {
        let Some(rules) = &noted.kind.router.graphql else {
            continue;
        };
        let mut schemas = rules.schemas.iter();
        let Some(rule) = schemas.find(|rule| !rule.rules.is_empty() && rule.call.has(&noted.name))
        else {
            continue;
        };
        let package = package_of(builder.world, &noted.call.site.unit.path);
        let is_beside_fields = endpoints.iter().any(|endpoint| endpoint.package == package);
        builder.fuelled(noted.call.site.unit, |builder| {
            for endpoint in endpoints.iter_mut() {
                let mut guards = guards_for(builder, rules, rule, &noted, &endpoint.route.path);
                if !is_beside_fields {
                    guards = guards.into_iter().map(perhaps).collect();
                } else if endpoint.package != package {
                    continue;
                }
                endpoint.route.guards.splice(0..0, guards);
            }
        });
    }
}

/// The guards that the table of `noted` has for the field `name`, such as `Query.orders`.
fn guards_for<'g>(
    builder: &mut RouteBuilder<'_, 'g>,
    rules: &Graphql,
    rule: &SchemaCall,
    noted: &NotedCall<'g>,
    name: &str,
) -> Vec<Guard> {
    let (Some(table), Some((owner, field))) = (noted.call.one(&rule.rules), name.split_once('.'))
    else {
        return Vec::new();
    };
    let mut found = Some(table.clone());
    for key in [owner, field] {
        let Some(item) = &found else {
            break;
        };
        let table = settled(builder, item);
        let Val::Map(entries) = &table.val else {
            break;
        };
        found = table.val.entry(key).cloned();
        // What is spread into the table may have the rule.
        if found.is_none()
            && let Some(spread) = entries.iter().find(|entry| entry.key.is_none())
        {
            return vec![unread(spread.site)];
        }
        found = found.or_else(|| table.val.entry(OTHER_FIELDS).cloned());
    }
    match found.as_ref().or(noted.call.one(&rule.fallback)) {
        Some(found) => guards_of(builder, rules, found, MAX_DEPTH),
        None => Vec::new(),
    }
}

fn guards_of<'g>(
    builder: &mut RouteBuilder<'_, 'g>,
    rules: &Graphql,
    rule: &Item<'g>,
    depth: u8,
) -> Vec<Guard> {
    let made = settled(builder, rule);
    let call = as_call(&made);
    if depth > 0 && is_named(&made.val, &rules.chains) {
        let parts = call.args.iter();
        return parts
            .flat_map(|part| guards_of(builder, rules, part, depth - 1))
            .collect();
    }
    let last = call.picked(&Pick::At(-1)).pop();
    let guard = match last.and_then(|last| last.val.as_function()) {
        Some(function) if is_named(&made.val, &rules.predicates) => Guard {
            runs: GuardCode::Predicate(function.site.key()),
            ..written(rule.site)
        },
        // A library's own rule, such as `deny`, is known by its name.
        _ if made
            .val
            .as_opaque()
            .is_some_and(|named| named.args.is_none()) =>
        {
            guard(rule)
        }
        _ => unread(rule.site),
    };
    vec![guard]
}
