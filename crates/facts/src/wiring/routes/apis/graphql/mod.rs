//! The fields of GraphQL's root types, from the code that declares or resolves them and from SDL.

mod annotations;
mod blocks;
mod classes;
mod directives;
mod documents;
mod join;
mod options;
mod resolver_classes;
mod rule_tables;
mod tables;

use std::ops::{Deref, DerefMut};

use coderec_formats::graphql::OPERATIONS;
use coderec_packs::{Graphql, Names, Pick, Protocol, SchemaCall};
use coderec_semantic::value::{FunctionId, Invocation, Item, RouterKind, Site, Val};
use coderec_source::redact;

use super::values::{MAX_DEPTH, as_call, is_named, settled, unread};
use super::{NotedCall, Unserved, package_of};
use crate::wiring::routes::builder::RouteBuilder;
use crate::wiring::routes::flatten::Inherited;
use crate::wiring::routes::guards::{guard, method_name};
use crate::wiring::routes::tree::{Branch, Handler};
use crate::wiring::routes::{Guard, GuardCode, Route};

/// The type of a resolver that answers a field of its name in any root type.
const ANY_ROOT: &str = "*";

/// How much the code of a field says about the schema.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Standing {
    /// It declares the field.
    Declares,
    /// It resolves a field that SDL declares.
    Resolves,
    /// It does so only if SDL has a field of its name.
    MayResolve,
}

/// A field as the code has it.
struct Field<'g> {
    kind: RouterKind<'g>,
    package: &'g str,
    /// The name of its type.
    owner: String,
    name: String,
    standing: Standing,
    /// The call that makes its schema, if it was found from there.
    schema: Option<FunctionId>,
    route: Route,
}

/// Reads the fields that one pack describes.
struct Reader<'b, 'e, 'g> {
    builder: &'b mut RouteBuilder<'e, 'g>,
    kind: RouterKind<'g>,
    rules: &'g Graphql,
    /// The names that a root type has in any schema of the repository.
    roots: &'b [String],
    fields: &'b mut Vec<Field<'g>>,
    /// The guards of whole types, each with the name of its type.
    type_guards: &'b mut Vec<(String, Guard)>,
    /// The schema that is being read.
    schema: Option<Site<'g>>,
    is_camel_case: bool,
}

impl<'e, 'g> Deref for Reader<'_, 'e, 'g> {
    type Target = RouteBuilder<'e, 'g>;

    fn deref(&self) -> &Self::Target {
        self.builder
    }
}

impl DerefMut for Reader<'_, '_, '_> {
    fn deref_mut(&mut self) -> &mut Self::Target {
        self.builder
    }
}

pub(super) fn find<'g>(builder: &mut RouteBuilder<'_, 'g>) -> Vec<Unserved<'g>> {
    let routers = builder.world.rules.routers.iter();
    let kinds: Vec<(RouterKind, &Graphql)> = routers
        .filter_map(|kind| Some((*kind, kind.router.graphql.as_ref()?)))
        .collect();
    if kinds.is_empty() {
        return Vec::new();
    }
    let documents = documents::read(builder, &kinds);
    let roots = documents::root_names(&documents);
    let mut fields = Vec::new();
    for &(kind, rules) in &kinds {
        let first = fields.len();
        let mut type_guards = Vec::new();
        let mut reader = Reader {
            type_guards: &mut type_guards,
            builder,
            kind,
            rules,
            roots: &roots,
            fields: &mut fields,
            schema: None,
            is_camel_case: rules.camel_case,
        };
        reader.read_calls();
        reader.read_declarations();
        if let Some(blocks) = &rules.blocks {
            reader.read_blocks(blocks);
        }
        reader.search_for_tables(&documents);
        for (owner, guard) in type_guards {
            for field in fields[first..]
                .iter_mut()
                .filter(|field| field.owner == owner)
            {
                field.route.guards.insert(0, guard.clone());
            }
        }
    }
    let mut endpoints = join::endpoints(builder, &documents, fields);
    rule_tables::apply(builder, &mut endpoints);
    endpoints
}

/// A name without what tells `user_id`, `UserID` and `userId` apart.
fn loose(name: &str) -> String {
    name.replace('_', "").to_lowercase()
}

/// Underscores at the start are kept, and so are the capitals within a word.
fn camel_case(name: &str) -> String {
    let words = name.trim_start_matches('_');
    let mut camel = name[..name.len() - words.len()].to_owned();
    for (position, word) in words.split('_').enumerate() {
        let mut letters = word.chars();
        match letters.next() {
            Some(first) if position == 0 => camel.extend(first.to_lowercase()),
            Some(first) => camel.extend(first.to_uppercase()),
            None => camel.push('_'),
        }
        camel.extend(letters);
    }
    camel
}

impl<'g> Reader<'_, '_, 'g> {
    /// Does a piece of work on the file of `site`, with a full tank of fuel.
    fn with_fuel_at(&mut self, site: Site<'g>, work: impl FnOnce(&mut Reader<'_, '_, 'g>)) {
        let fields = &mut *self.fields;
        let type_guards = &mut *self.type_guards;
        let Self {
            kind,
            rules,
            roots,
            schema,
            is_camel_case,
            ..
        } = *self;
        self.builder.fuelled(site.unit, |builder| {
            work(&mut Reader {
                builder,
                kind,
                rules,
                roots,
                fields,
                type_guards,
                schema,
                is_camel_case,
            });
        });
    }

    fn noted_calls(&self) -> Vec<NotedCall<'g>> {
        let all = self.host.apis.calls.iter();
        let own = all.filter(|noted| std::ptr::eq(noted.kind.router, self.kind.router));
        own.cloned().collect()
    }

    fn read_calls(&mut self) {
        let rules = self.rules;
        for noted in self.noted_calls() {
            self.with_fuel_at(noted.call.site, |this| {
                for rule in rules
                    .schemas
                    .iter()
                    .filter(|rule| rule.call.has(&noted.name))
                {
                    this.read_schema(rule, &noted.call);
                }
                if let Some(rule) = rules.fields.iter().find(|rule| rule.call.has(&noted.name)) {
                    this.read_registration(rule, &noted);
                }
            });
        }
    }

    fn read_schema(&mut self, rule: &SchemaCall, call: &Invocation<'g>) {
        self.schema = Some(call.site);
        self.is_camel_case = self.rules.camel_case && call.flag(&rule.camel_case) != Some(false);
        let selectors = [&rule.query, &rule.mutation, &rule.subscription];
        for (operation, selector) in OPERATIONS.into_iter().zip(selectors) {
            if let Some(root) = call.one(selector) {
                self.read_root(operation, root, MAX_DEPTH);
            }
        }
        for table in call.all(&rule.resolvers) {
            self.read_resolvers(table, &[], MAX_DEPTH);
        }
        if let Some(table) = call.one(&rule.root_value) {
            self.read_type(ANY_ROOT, table, Standing::MayResolve, &[], MAX_DEPTH);
        }
        self.schema = None;
        self.is_camel_case = self.rules.camel_case;
    }

    /// What the code of this pack says about the schema, when it names a field.
    fn standing(&self) -> Standing {
        if self.rules.sdl {
            Standing::Resolves
        } else {
            Standing::Declares
        }
    }

    /// The name in the schema of the attribute or the method `name`.
    fn schema_name(&self, mut name: &str) -> String {
        if let Some((start, end)) = &self.rules.strips {
            let rest = name.strip_prefix(start.as_str());
            name = rest
                .filter(|rest| rest.starts_with(char::is_uppercase))
                .unwrap_or(name);
            name = name.strip_suffix(end.as_str()).unwrap_or(name);
        }
        if self.is_camel_case {
            camel_case(name)
        } else {
            name.to_owned()
        }
    }

    /// The root type that a text, a class or a constant such as `Names.QUERY.TYPE_NAME` names.
    fn root_named(&self, item: &Item<'g>) -> Option<String> {
        let written = match &item.val {
            Val::Text(text) => &text.text,
            Val::Type(class) => class.get(self.world.project).name.as_str(),
            Val::Opaque(made) if made.args.is_some() => {
                return self.root_named(made.arguments().first()?);
            }
            _ => {
                let mut parts = item.site.node.text().split(['.', '_']);
                let root = parts.find_map(|part| {
                    self.roots
                        .iter()
                        .find(|root| root.eq_ignore_ascii_case(part))
                });
                return root.cloned();
            }
        };
        self.roots.iter().find(|root| *root == written).cloned()
    }

    fn add(&mut self, owner: &str, name: &str, standing: Standing, site: Site<'g>, route: Route) {
        let home = self.schema.unwrap_or(site);
        self.fields.push(Field {
            kind: self.kind,
            package: package_of(self.builder.world, &home.unit.path),
            owner: owner.to_owned(),
            name: redact::clean(name).into_owned(),
            standing,
            schema: self.schema.map(Site::key),
            route,
        });
    }

    /// The route of a field that is declared at `site`, behind `guards` and the handler's own.
    fn route(&mut self, site: Site<'g>, handler: &Handler<'g>, guards: Vec<Guard>) -> Route {
        let branch = Branch::new(self.kind, site);
        let emitted = self.emit(&branch, handler, &Inherited::default()).pop();
        let mut route = emitted.unwrap_or_else(|| {
            let declared = method_name(site).anchor();
            Route::new(String::new(), declared, &self.kind.framework.pack.name)
        });
        route.protocol = Protocol::Graphql;
        // The repository declares it, whoever resolves it.
        route.is_library = false;
        route.guards.splice(0..0, guards);
        route
    }

    /// The route of a field whose resolver is a function, a class, or a table that has one.
    fn resolved_by(
        &mut self,
        site: Site<'g>,
        resolver: &Item<'g>,
        mut guards: Vec<Guard>,
    ) -> Route {
        let rules = self.rules;
        let mut resolver = resolver.clone();
        for _ in 0..MAX_DEPTH {
            if matches!(resolver.val, Val::Module(_)) {
                resolver = settled(self, &resolver);
            }
            let call = as_call(&resolver);
            if let Val::Type(class) = resolver.val {
                return self.resolved_by_class(site, class, guards);
            } else if is_named(&resolver.val, &rules.chains)
                && let Some((last, before)) = call.args.split_last()
            {
                guards.extend(before.iter().map(guard));
                resolver = last.clone();
            } else if let Some(inner) = call.one(&rules.handler) {
                guards.extend(self.declared_guards(&resolver));
                resolver = inner.clone();
            } else {
                break;
            }
        }
        let router = self.kind.router;
        let (handler, wrappers) = self.handler_of(router, &resolver, None);
        guards.extend(wrappers);
        self.route(site, &handler, guards)
    }

    /// The guards in what describes a field, and in the calls of its builder before that.
    fn declared_guards(&self, described: &Item<'g>) -> Vec<Guard> {
        let selector = &self.rules.guards;
        let call = as_call(described);
        let mut guards: Vec<Guard> = call.all(selector).into_iter().map(predicate).collect();
        for made in described.val.chain().filter_map(Val::as_opaque) {
            let method = Pick::Named(Names::last(&made.name).to_owned());
            if made.args.is_some() && selector.0.contains(&method) {
                guards.push(unread(made.site));
            }
        }
        guards
    }
}

/// A guard that a field is given. If that is a function, it refuses by returning false.
fn predicate(item: &Item) -> Guard {
    match &item.val {
        Val::Function(function) => Guard {
            runs: GuardCode::Predicate(function.site.key()),
            ..guard(item)
        },
        Val::Map(_) | Val::Bool(_) | Val::Text(_) => unread(item.site),
        _ => guard(item),
    }
}
