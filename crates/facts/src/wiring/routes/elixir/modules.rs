//! What an Elixir module consists of, once each `use` of the repository's own is put in its place.

use coderec_semantic::value::Site;
use coderec_semantic::{Resolution, Symbol, Target};
use coderec_syntax::{DeclKind, Family, Kind, Node, Role, Space, Tag};

use crate::wiring::routes::builder::RouteBuilder;

/// A `use` is followed through this many others.
const MAX_USES: u8 = 4;

/// A statement that is run as a module is compiled.
#[derive(Clone, Copy)]
pub(in crate::wiring::routes) struct Statement<'g> {
    pub site: Site<'g>,
    pub is_conditional: bool,
}

pub(super) fn is_call_of(node: Node, name: &str) -> bool {
    node.kind() == Kind::Call && node.get(Role::Callee).map(Node::text) == Some(name)
}

/// The quotes in a function.
pub(super) fn quotes(function: Site<'_>) -> Vec<Site<'_>> {
    let nodes = function.node.walk();
    let quotes =
        nodes.filter(|node| node.kind() == Kind::Lambda && node.text().starts_with("quote"));
    quotes.map(|quote| function.with(quote)).collect()
}

/// The clauses of the function `name` in a module.
pub(super) fn clauses<'g>(module: Site<'g>, name: &str) -> Vec<Site<'g>> {
    let members = module.node.all(Role::Body).flat_map(Node::children);
    let named = members.filter(|node| node.kind() == Kind::Function && node.name() == Some(name));
    named.map(|clause| module.with(clause)).collect()
}

/// The module that an import of this form names.
fn imported(node: Node, form: Tag) -> Option<String> {
    if node.kind() != Kind::Import || node.children().all(|item| item.tag() != form) {
        return None;
    }
    let names: Vec<&str> = node.all(Role::Source).map(Node::text).collect();
    Some(names.join("."))
}

/// The `router` of `use Web, :router`, which follows the import in the tree.
fn used_part(import: Site<'_>) -> Option<&str> {
    if import.node.after() >= import.unit.body.root().after() {
        return None;
    }
    let next = import.node.at(import.node.after());
    let is_argument = import.node.span().contains(next.span());
    next.text().strip_prefix(':').filter(|_| is_argument)
}

impl<'g> RouteBuilder<'_, 'g> {
    /// The repository's module whose name is written at `site`.
    pub(super) fn module_at(&mut self, site: Site<'g>) -> Option<Symbol> {
        site.node.path()?;
        self.class_named("", site.node.text(), site)
    }

    /// The quotes that a `use` of one of the repository's modules brings in.
    pub(super) fn used_quotes(&mut self, import: Site<'g>) -> Vec<Site<'g>> {
        let used = imported(import.node, Tag::Macros);
        let module = used.and_then(|name| self.class_named("", &name, import));
        let Some(module) = module.and_then(|module| self.world.site(module)) else {
            return Vec::new();
        };
        let part = used_part(import);
        let mut functions = part.map(|part| clauses(module, part)).unwrap_or_default();
        if functions.is_empty() {
            functions = clauses(module, "__using__");
            functions.retain(|clause| {
                let pattern = clause.node.get(Role::Param).map_or("", Node::text);
                pattern
                    .strip_prefix(':')
                    .is_none_or(|atom| Some(atom) == part)
            });
        }
        functions
            .first()
            .map(|function| quotes(*function))
            .unwrap_or_default()
    }

    pub(super) fn module_statements(&mut self, module: Symbol) -> Vec<Statement<'g>> {
        let site = self.world.site(module);
        site.map(|site| self.body_statements(site))
            .unwrap_or_default()
    }

    /// The statements of a module, or of the block of a call.
    pub(super) fn body_statements(&mut self, owner: Site<'g>) -> Vec<Statement<'g>> {
        let mut found = Vec::new();
        for block in owner
            .node
            .children()
            .filter(|child| child.kind() == Kind::Block)
        {
            let statement = Statement {
                site: owner.with(block),
                is_conditional: false,
            };
            self.gather_statements(statement, MAX_USES, &mut found);
        }
        found
    }

    fn gather_statements(
        &mut self,
        outer: Statement<'g>,
        uses: u8,
        found: &mut Vec<Statement<'g>>,
    ) {
        let Statement { site, .. } = outer;
        if !self.spend() {
            return;
        }
        let brought = match site.node.kind() {
            Kind::Block | Kind::If => {
                for child in site
                    .node
                    .children()
                    .filter(|child| child.role() != Role::Cond)
                {
                    let inner = Statement {
                        site: site.with(child),
                        is_conditional: outer.is_conditional || site.node.kind() == Kind::If,
                    };
                    self.gather_statements(inner, uses, found);
                }
                return;
            }
            Kind::Import => self.used_quotes(site),
            _ if is_call_of(site.node, "unquote") => self.unquoted(site),
            _ => Vec::new(),
        };
        found.push(outer);
        for quote in brought.into_iter().filter(|_| uses > 0) {
            for body in quote.node.all(Role::Body) {
                let inner = Statement {
                    site: quote.with(body),
                    ..outer
                };
                self.gather_statements(inner, uses - 1, found);
            }
        }
    }

    /// The quotes of the helper in `unquote(helper())`.
    fn unquoted(&self, call: Site<'g>) -> Vec<Site<'g>> {
        let world = self.world;
        let helper = call
            .node
            .get(Role::Arg)
            .and_then(|inner| inner.get(Role::Callee));
        let module = world
            .around(call)
            .and_then(|function| world.class_around(function));
        let (Some(helper), Some(module)) = (helper, module.and_then(|module| world.site(module)))
        else {
            return Vec::new();
        };
        clauses(module, helper.text())
            .into_iter()
            .flat_map(quotes)
            .collect()
    }

    /// The modules that a module uses, itself or through those of the repository. `use Web, :router`
    /// also gives `Web.router`.
    pub fn used_modules(&mut self, module: Symbol) -> Vec<String> {
        if self.world.project[module.file].family() != Some(Family::Elixir) {
            return Vec::new();
        }
        let mut names = Vec::new();
        for Statement { site, .. } in self.module_statements(module) {
            if let Some(name) = imported(site.node, Tag::Macros) {
                names.extend(used_part(site).map(|part| format!("{name}.{part}")));
                names.push(name);
            }
        }
        names
    }

    /// The function `name` that `module` declares or imports, as it is named at `site`.
    pub(super) fn imported_function(
        &mut self,
        module: Symbol,
        site: Site<'g>,
        name: &str,
    ) -> Option<Symbol> {
        if let Some(own) = self.action(module, Some(name)) {
            return Some(own);
        }
        if let Resolution::Own(Target::Decl(found)) = self.look_up_name(site, name, Space::Value)
            && found.get(self.world.project).kind == DeclKind::Function
        {
            return Some(found);
        }
        self.module_statements(module)
            .into_iter()
            .find_map(|statement| {
                let source = imported(statement.site.node, Tag::Glob)?;
                let source = self.class_named("", &source, statement.site)?;
                self.action(source, Some(name))
            })
    }
}
