//! The pages of a router that runs in the browser, from its tables and its elements.

use coderec_packs::{GuardKind, Join, PageRouter, Protocol};
use coderec_semantic::value::{FunctionId, Item, PartialText, Site, Unit};
use coderec_semantic::{Framework, Resolution, Symbol};
use coderec_source::Anchor;
use coderec_syntax::{Kind, Node, Role, Space};
use rustc_hash::FxHashSet;

use super::super::builder::RouteBuilder;
use super::super::guards::MAX_NAME;
use super::super::{Guard, Route, paths};
use super::components::is_element;
use super::route_modules::flat_segment;
use super::stated;

/// No application nests its pages deeper.
const MAX_DEPTH: usize = 16;

/// A call or an element that declares pages.
#[derive(Clone, Copy)]
struct Declaration<'g> {
    site: Site<'g>,
    /// The outermost function or class around it. It lies below the page which shows that.
    owner: Option<Symbol>,
}

/// The search for the pages of one pack.
struct Search<'g> {
    framework: &'g Framework,
    rule: &'g PageRouter,
    declarations: Vec<Declaration<'g>>,
    /// The declarations that turned out to lie below a page of another.
    nested: FxHashSet<FunctionId>,
    found: Vec<Route>,
}

/// What the pages around a page say.
#[derive(Clone, Default)]
struct Outer {
    path: PartialText,
    /// Whether the path ended with a wildcard, so that even an absolute one goes below it.
    is_open: bool,
    guards: Vec<Guard>,
    depth: usize,
}

impl Outer {
    fn with_path(&self, written: &PartialText) -> Self {
        let segments = written.text.split('/').map(|segment| match segment {
            "**" => "*".to_owned(),
            _ => paths::normal(segment, true),
        });
        let own = written.derive(&segments.collect::<Vec<_>>().join("/"));
        let is_absolute = own.text.starts_with('/') && !self.is_open;
        let start = if is_absolute {
            ""
        } else {
            self.path.text.trim_end_matches('*')
        };
        let path = paths::join(&PartialText::new(start), &own, Join::Slash);
        Self {
            is_open: path.text.ends_with('*'),
            path,
            ..self.clone()
        }
    }
}

/// What a browser's router runs before a page. Only the server can keep a stranger out.
fn client_guard(site: Site) -> Guard {
    stated(&site.brief(MAX_NAME), site, GuardKind::Unknown, Vec::new())
}

/// A path in the notation of file names, as `/_app/posts_/$id`. A layout with no path has none.
fn file_path(written: &str) -> Option<PartialText> {
    let last = written.rsplit('/').next()?;
    flat_segment(last)?;
    let segments: Vec<String> = written.split('/').filter_map(flat_segment).collect();
    Some(PartialText::new(&segments.join("/")))
}

impl<'g> RouteBuilder<'_, 'g> {
    pub(super) fn browser_pages(&mut self) -> Vec<Route> {
        let mut pages = Vec::new();
        for framework in &self.world.graph.frameworks {
            let Some(rule) = &framework.pack.page_router else {
                continue;
            };
            let mut search = Search {
                framework,
                rule,
                declarations: Vec::new(),
                nested: FxHashSet::default(),
                found: Vec::new(),
            };
            let needs = &framework.pack.needs;
            for unit in self.importers(|import| Framework::names_package(needs, &import.source)) {
                search
                    .declarations
                    .extend(self.page_declarations(rule, unit));
            }
            let mut by_declaration = Vec::new();
            for Declaration { site, .. } in search.declarations.clone() {
                self.fuelled(site.unit, |this| {
                    this.visit_pages(&mut search, site, &Outer::default())
                });
                by_declaration.push((site.key(), std::mem::take(&mut search.found)));
            }
            by_declaration.retain(|(key, _)| !search.nested.contains(key));
            pages.extend(by_declaration.into_iter().flat_map(|(_, found)| found));
        }
        pages
    }

    /// The external name of what a call or an element names.
    fn external_callee(&mut self, site: Site<'g>) -> Option<String> {
        let path = site.node.get(Role::Callee)?.path()?;
        let (first, rest) = path.split_first()?;
        match self.look_up_name(site, first, Space::Value) {
            Resolution::External(name) => Some([&[name.as_str()], rest].concat().join(".")),
            _ => None,
        }
    }

    fn page_declarations(&mut self, rule: &PageRouter, unit: &'g Unit) -> Vec<Declaration<'g>> {
        let world = self.world;
        let mut found: Vec<Declaration> = Vec::new();
        for node in unit.body.root().walk() {
            let site = unit.site(node.id());
            let names = match node.kind() {
                _ if found
                    .last()
                    .is_some_and(|last| last.site.contains(node.id())) =>
                {
                    continue;
                }
                Kind::Element => &[&rule.elements][..],
                Kind::Call | Kind::New => &[&rule.tables, &rule.pages, &rule.file_pages],
                _ => continue,
            };
            if let Some(name) = self.external_callee(site)
                && names.iter().any(|names| names.has(&name))
            {
                let inner = world.around(site).map(|symbol| symbol.decl);
                let outermost = world
                    .summary(unit.id)
                    .and_then(|summary| summary.outward(inner).last());
                let owner = outermost.map(|decl| Symbol {
                    file: unit.id,
                    decl,
                });
                // An element that is made for each row of a table is visited through the loop.
                let mut around = site.path_from_root().into_iter();
                let looped = around
                    .find(|outer| node.kind() == Kind::Element && mapped(outer.node).is_some());
                found.push(Declaration {
                    site: looped.unwrap_or(site),
                    owner,
                });
            }
        }
        found
    }

    /// Finds the pages that the code at `site` declares.
    fn visit_pages(&mut self, search: &mut Search<'g>, site: Site<'g>, outer: &Outer) {
        let rule = search.rule;
        if outer.depth > MAX_DEPTH || !self.spend() {
            return;
        }
        let name = self.external_callee(site).unwrap_or_default();
        let argument = site.node.get(Role::Arg).map(|argument| site.with(argument));
        if site.node.kind() == Kind::Element && rule.elements.has(&name) {
            let attributes = self.attributes(site);
            return self.visit_page(search, &attributes, outer);
        } else if let (true, Some(argument)) = (rule.tables.has(&name), argument) {
            let table = self.local_value(argument);
            self.visit_table(search, table.val.entry("routes").unwrap_or(&table), outer);
        } else if let (true, Some(argument)) = (rule.pages.has(&name), argument) {
            let table = self.local_value(argument);
            let outer = self.parent_page(&table, MAX_DEPTH);
            let path = table
                .val
                .entry("path")
                .and_then(|path| file_path(path.val.known()?));
            return self.add_file_page(search, &table, path.map(|path| outer.with_path(&path)));
        } else if let (true, Some(argument)) = (rule.file_pages.has(&name), argument) {
            // Its options are the argument of a second call.
            let call = site
                .path_from_root()
                .into_iter()
                .rev()
                .nth(1)
                .unwrap_or(site);
            let table = self.local_value(call.with(call.node.get(Role::Arg).unwrap_or(site.node)));
            let path = argument.node.string().and_then(|path| file_path(&path));
            return self.add_file_page(search, &table, path.map(|path| outer.with_path(&path)));
        } else if let Some((list, row, body)) = mapped(site.node) {
            let list = self.local_value(site.with(list));
            let at = self.beside(site);
            for item in list.each() {
                self.rebind(row, item.val.clone(), at);
                self.visit_pages(search, site.with(body), outer);
            }
            return;
        }
        for child in site
            .node
            .children()
            .filter(|child| child.walk().any(is_element))
        {
            self.visit_pages(search, site.with(child), outer);
        }
    }

    /// The path of the page that `getParentRoute` gives.
    fn parent_page(&mut self, table: &Item<'g>, depth: usize) -> Outer {
        let getter = table
            .val
            .entry("getParentRoute")
            .and_then(|getter| getter.val.as_function());
        let Some(getter) = getter.filter(|_| depth > 0) else {
            return Outer::default();
        };
        let parent = self.invoke(getter, None);
        let Some(parent) = parent.as_opaque() else {
            return Outer::default().with_path(&PartialText::hole("parent"));
        };
        let Some(options) = parent.arguments().first() else {
            return Outer::default();
        };
        let outer = self.parent_page(options, depth - 1);
        let path = options
            .val
            .entry("path")
            .and_then(|path| file_path(path.val.known()?));
        Outer {
            is_open: true,
            ..outer.with_path(&path.unwrap_or_default())
        }
    }

    fn add_file_page(&mut self, search: &mut Search<'g>, table: &Item<'g>, page: Option<Outer>) {
        let mut shown = search
            .rule
            .components
            .iter()
            .filter_map(|key| table.val.entry(key));
        if let (Some(page), Some(component)) = (page, shown.next()) {
            let handler = self.component(component);
            self.add_page(search, table.site, handler, &page);
        }
    }

    fn visit_table(&mut self, search: &mut Search<'g>, table: &Item<'g>, outer: &Outer) {
        if let Some(module) = table.val.as_type() {
            return self.visit_module(search, module, outer);
        }
        for row in table.each().iter().flat_map(Item::each) {
            if outer.depth <= MAX_DEPTH && self.spend() {
                self.visit_page(search, row, outer);
            }
        }
    }

    /// Finds the pages of a lazily loaded class, and of the classes that it names.
    fn visit_module(&mut self, search: &mut Search<'g>, module: Symbol, outer: &Outer) {
        let mut owners = vec![module];
        if let Some(site) = self.world.site(module) {
            let at = self.beside(site);
            for name in site.node.walk().filter(|node| node.kind() == Kind::Name) {
                owners.extend(self.eval(name, at).as_type());
            }
        }
        self.visit_owned(search, &owners, outer);
    }

    fn visit_owned(&mut self, search: &mut Search<'g>, owners: &[Symbol], outer: &Outer) {
        for Declaration { site, owner } in search.declarations.clone() {
            if owner.is_some_and(|owner| owners.contains(&owner)) {
                search.nested.insert(site.key());
                self.visit_pages(search, site, outer);
            }
        }
    }

    fn visit_page(&mut self, search: &mut Search<'g>, row: &Item<'g>, outer: &Outer) {
        let rule = search.rule;
        let entries = |keys: &'g [String]| keys.iter().filter_map(|key| row.val.entry(key));
        let written: Vec<PartialText> = match row.val.entry("path") {
            Some(path) => path.each().iter().map(Item::as_text).collect(),
            None => vec![PartialText::default()],
        };
        let is_page = ["path", "index"]
            .iter()
            .any(|key| row.val.entry(key).is_some())
            && entries(&rule.redirects).next().is_none();
        let handler = entries(&rule.components)
            .next()
            .map(|shown| self.component(shown));
        for path in written {
            let mut page = outer.with_path(&path);
            page.depth += 1;
            let guards = entries(&rule.guards).flat_map(Item::each);
            page.guards
                .extend(guards.map(|guard| client_guard(guard.site)));

            let before = search.found.len();
            for children in entries(&rule.children) {
                let children = self.lazy_value(children);
                self.visit_table(search, &children, &page);
            }
            if is_element(row.site.node) {
                for child in row.site.node.all(Role::Child) {
                    self.visit_pages(search, row.site.with(child), &page);
                }
            }
            if page.is_open
                && let Some((_, Some(component))) = handler
            {
                self.visit_owned(search, &[component], &page);
            }
            // A child of the same path is what the page shows.
            let inner = &search.found[before..];
            let is_layout = page.is_open && !inner.is_empty()
                || inner
                    .iter()
                    .any(|child| child.path == paths::finish(&page.path.text));
            let has_content = handler.is_some()
                || inner.is_empty()
                    && row.site.node.all(Role::Child).any(is_element)
                    && is_element(row.site.node);
            if is_page && has_content && !is_layout {
                self.add_page(search, row.site, handler.clone().unwrap_or_default(), &page);
            }
        }
    }

    fn add_page(
        &mut self,
        search: &mut Search<'g>,
        site: Site<'g>,
        (handler, symbol): (Option<Anchor>, Option<Symbol>),
        page: &Outer,
    ) {
        let declared = Anchor::line(&site.unit.path, site.line());
        let mut route = Route::new(
            paths::finish(&page.path.text),
            declared,
            &search.framework.pack.name,
        );
        route.protocol = Protocol::Page;
        route.handler = handler.unwrap_or(route.handler);
        route.handler_name = symbol
            .map(|symbol| self.handler_name(symbol))
            .unwrap_or_default();
        route.symbol = symbol;
        route.guards.clone_from(&page.guards);
        // Any component above a page, and any hook of the router, may keep a stranger from it.
        if route.guards.is_empty() {
            route.guards.push(stated(
                "the browser's router",
                site,
                GuardKind::Unknown,
                Vec::new(),
            ));
        }
        search.found.push(route);
    }
}

/// The list, the parameter and the body of `list.map((row) => …)`.
fn mapped(call: Node<'_>) -> Option<(Node<'_>, Node<'_>, Node<'_>)> {
    let callee = call
        .get(Role::Callee)
        .filter(|callee| callee.name() == Some("map"))?;
    let function = call.get(Role::Arg)?;
    let row = function.get(Role::Param)?.get(Role::Target)?;
    Some((callee.get(Role::Receiver)?, row, function.get(Role::Body)?))
}
