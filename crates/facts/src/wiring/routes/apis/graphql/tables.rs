//! Fields that tables resolve or describe, and fields that calls register.

use coderec_formats::graphql::OPERATIONS;
use coderec_packs::{FieldRule, Names, Protocol};
use coderec_semantic::value::{Closure, Item, Site, Unit, Val};
use coderec_syntax::{Kind, Node, Role};

use super::super::servers::is_server;
use super::super::values::{MAX_DEPTH, forced, is_named, settled, text_of, unread};
use super::super::{NotedCall, package_of};
use super::documents::Document;
use super::{Reader, Standing, loose, predicate};
use crate::wiring::routes::Guard;
use crate::wiring::routes::guards::method_name;

impl<'g> Reader<'_, '_, 'g> {
    /// Reads the root type `owner`: a class, or a call that is given classes or a table of fields.
    pub fn read_root(&mut self, owner: &str, root: &Item<'g>, depth: u8) {
        if depth == 0 || !self.spend() {
            return;
        }
        if let Val::Function(function) = &root.val
            && self.read_annotated(function.site, None, Some(owner))
        {
            return;
        }
        let root = forced(self, root);
        match &root.val {
            Val::Type(class) => self.read_class(owner, *class),
            Val::Object(object) => {
                let class = self.objects[*object].class;
                self.read_class(owner, class);
            }
            Val::Map(entries) => {
                let is_fields = |entry: &&Item| {
                    entry
                        .key
                        .as_deref()
                        .is_some_and(|key| loose(key) == "fields")
                };
                for table in entries.iter().filter(is_fields) {
                    self.read_fields(owner, table);
                }
            }
            Val::List(items) => {
                for item in items.iter() {
                    self.read_root(owner, item, depth - 1);
                }
            }
            // The result of a class's own function, such as `Query::default()`, is one of it.
            Val::Opaque(made) => match root.val.chain().find_map(Val::as_type) {
                Some(class) => self.read_class(owner, class),
                None => {
                    for arg in made.arguments() {
                        self.read_root(owner, arg, depth - 1);
                    }
                }
            },
            _ => {}
        }
    }

    /// Reads a table of fields, or a function that gives one or declares them on its parameter.
    fn read_fields(&mut self, owner: &str, table: &Item<'g>) {
        let given = forced(self, table);
        match (&given.val, &table.val) {
            (Val::Map(_), _) => self.read_type(owner, &given, Standing::Declares, &[], MAX_DEPTH),
            (_, Val::Function(function)) => self.read_definition(owner, function),
            _ => {}
        }
    }

    /// Reads calls such as `t.list.field("users", { resolve })`, where `t` is the parameter.
    fn read_definition(&mut self, owner: &str, function: &Closure<'g>) {
        let site = function.site;
        let parameter = site
            .node
            .get(Role::Param)
            .and_then(|first| first.get(Role::Target));
        let (Some(parameter), Some(body)) = (parameter, site.node.get(Role::Body)) else {
            return;
        };
        let at = self.beside(site);
        for node in body.children().filter(|node| node.kind() == Kind::Call) {
            let path = node.get(Role::Callee).and_then(Node::path);
            if path.is_none_or(|path| path[0] != parameter.text()) {
                continue;
            }
            let (_, call) = self.parts(node, at);
            let Some(described) = call.args.last() else {
                continue;
            };
            let first = &call.args[0];
            if let Some(name) = first.val.entry("name").unwrap_or(first).val.known() {
                let route = self.resolved_by(call.site, described, Vec::new());
                self.add(owner, name, Standing::Declares, site, route);
            }
        }
    }

    /// The tables that `item` is or merges, each with the guards of what is wrapped around it.
    fn merged(
        &mut self,
        item: &Item<'g>,
        guards: &[Guard],
        depth: u8,
    ) -> Vec<(Item<'g>, Vec<Guard>)> {
        if depth == 0 || !self.spend() {
            return Vec::new();
        }
        let settled = settled(self, item);
        let mut guards = guards.to_vec();
        let parts = match (&settled.val, &item.val) {
            (Val::Map(entries), _) if !entries.is_empty() => {
                let mut tables = vec![(settled.clone(), guards.clone())];
                for spread in entries.iter().filter(|entry| entry.key.is_none()) {
                    tables.extend(self.merged(spread, &guards, depth - 1));
                }
                return tables;
            }
            (Val::Object(_), _) => return vec![(settled, guards)],
            (Val::List(items), _) => &items[..],
            (Val::Opaque(made), _) if is_named(&settled.val, &self.rules.merges) => {
                made.arguments()
            }
            (_, Val::Opaque(made)) => {
                guards.push(unread(made.site));
                made.arguments()
            }
            _ => &[],
        };
        let mut tables = Vec::new();
        // Of two entries with the same key the later counts, and here the first does.
        for part in parts.iter().rev() {
            tables.extend(self.merged(part, &guards, depth - 1));
        }
        tables
    }

    /// Reads tables of resolvers by type.
    pub fn read_resolvers(&mut self, item: &Item<'g>, guards: &[Guard], depth: u8) {
        for (table, guards) in self.merged(item, guards, depth) {
            for entry in table.val.entries().iter().rev() {
                if let Some(owner) = entry.key.as_deref()
                    && self.roots.iter().any(|root| root == owner)
                {
                    self.read_type(owner, entry, Standing::Resolves, &guards, depth);
                }
            }
        }
    }

    /// Reads the tables or the object that have the resolvers of one type.
    pub fn read_type(
        &mut self,
        owner: &str,
        item: &Item<'g>,
        standing: Standing,
        guards: &[Guard],
        depth: u8,
    ) {
        for (table, guards) in self.merged(item, guards, depth) {
            if let Val::Object(object) = table.val {
                let class = self.objects[object].class;
                self.read_methods(owner, class, Standing::MayResolve, &Names::default());
            }
            for entry in table.val.entries().iter().rev() {
                let Some(name) = entry.key.as_deref().filter(|name| !name.starts_with("__")) else {
                    continue;
                };
                let mut resolver = entry.clone();
                if standing == Standing::Declares {
                    resolver = settled(self, entry);
                }
                let route = self.resolved_by(start_of(entry.site), &resolver, guards.clone());
                let has_handler = route.symbol.is_some() || route.closure.is_some();
                // A module may export more than resolvers.
                let is_export =
                    entry.site.node.role() != Role::Value || entry.site.node.kind() == Kind::Export;
                let standing = match standing {
                    Standing::Resolves if is_export => Standing::MayResolve,
                    other => other,
                };
                if has_handler || standing != Standing::MayResolve {
                    self.add(owner, name, standing, entry.site, route);
                }
            }
        }
    }

    pub fn read_registration(&mut self, rule: &FieldRule, noted: &NotedCall<'g>) {
        let call = &noted.call;
        let Some(owner) = self.owner_of(rule, &noted.name, call.one(&rule.owner)) else {
            return;
        };
        for guard in call.all(&rule.type_guards) {
            self.type_guards.push((owner.clone(), predicate(guard)));
        }
        let resolver = call.one(&rule.handler).or(noted.decorated.as_ref());
        let (Some(name), Some(resolver)) = (text_of(call, &rule.name), resolver) else {
            if let Some(table) = call.one(&rule.table) {
                self.read_fields(&owner, table);
            }
            return;
        };
        // Where the code declares a field, a function that it is given describes that field.
        let resolver = match self.standing() {
            Standing::Declares => forced(self, resolver),
            _ => resolver.clone(),
        };
        let route = self.resolved_by(call.site, &resolver, Vec::new());
        self.add(&owner, name, self.standing(), call.site, route);
    }

    /// The root type that a rule gives to the call or the annotation `name`.
    pub fn owner_of(
        &self,
        rule: &FieldRule,
        name: &str,
        picked: Option<&Item<'g>>,
    ) -> Option<String> {
        if let Some(picked) = picked {
            return self.root_named(picked);
        }
        if rule.root.is_some() || !rule.owner.is_empty() {
            return rule.root.clone();
        }
        let last = Names::last(name).to_lowercase();
        let root = OPERATIONS
            .into_iter()
            .find(|root| last.contains(&root.to_lowercase()));
        root.map(str::to_owned)
    }

    /// Resolvers are often loaded by a glob, where no value can be followed. So if a package serves
    /// a field whose resolver is not known, any table under the name of a root type may have it.
    pub fn search_for_tables(&mut self, documents: &[Document<'g>]) {
        let world = self.world;
        if self
            .rules
            .schemas
            .iter()
            .all(|rule| rule.resolvers.is_empty())
        {
            return;
        }
        let mut packages: Vec<&str> = Vec::new();
        for noted in self.noted_calls() {
            if is_server(&noted, Protocol::Graphql) {
                packages.push(package_of(world, &noted.call.site.unit.path));
            }
        }
        packages.retain(|package| self.lacks_resolvers(package, documents));
        if packages.is_empty() {
            return;
        }
        for (id, file) in world.project.files() {
            if file.is_core()
                && self.kind.framework.speaks(file.family())
                && packages.contains(&package_of(world, &file.path))
                && let Some(unit) = world.unit(id)
            {
                self.with_fuel_at(unit.site(unit.body.root().id()), |this| {
                    this.search_file(unit)
                });
            }
        }
    }

    fn lacks_resolvers(&self, package: &str, documents: &[Document<'g>]) -> bool {
        let near = self.fields.iter().filter(|field| field.package == package);
        let known: Vec<&str> = near.map(|field| field.name.as_str()).collect();
        let near = documents
            .iter()
            .filter(|document| document.package == package);
        let mut declared = near.flat_map(|document| document.root_fields(documents));
        known.is_empty() || declared.any(|root| !known.contains(&root.field.name.as_str()))
    }

    fn search_file(&mut self, unit: &'g Unit) {
        for node in unit.body.root().walk() {
            let name = match node.kind() {
                Kind::Pair | Kind::Export => node.name(),
                Kind::Var => node.get(Role::Target).map(Node::text),
                _ => continue,
            };
            let (Some(owner), Some(value)) = (name, node.get(Role::Value)) else {
                continue;
            };
            let site = Site { unit, node: value };
            if self.roots.iter().any(|root| root == owner) && !self.is_rule_table(site) {
                let at = self.beside(site);
                let table = self.item(value, at);
                self.read_type(owner, &table, Standing::MayResolve, &[], MAX_DEPTH);
            }
        }
    }

    /// Whether the table at `site` is given to a call as the guards of a type.
    fn is_rule_table(&self, site: Site<'g>) -> bool {
        self.host.apis.calls.iter().any(|noted| {
            let rules = noted
                .kind
                .router
                .graphql
                .iter()
                .flat_map(|rules| &rules.schemas);
            let rules = rules.filter(|rule| rule.call.has(&noted.name));
            let mut tables = rules.filter_map(|rule| noted.call.one(&rule.rules));
            tables.any(|table| {
                table
                    .val
                    .entries()
                    .iter()
                    .any(|entry| entry.site.key() == site.key())
            })
        })
    }
}

/// A call is declared where it starts, and not at the last method of its chain.
fn start_of(site: Site<'_>) -> Site<'_> {
    match site.node.kind() {
        Kind::Call if method_name(site).line() != site.line() => {
            let first = site.node.walk().find(|node| node.kind() == Kind::Name);
            site.with(first.unwrap_or(site.node))
        }
        _ => site,
    }
}
