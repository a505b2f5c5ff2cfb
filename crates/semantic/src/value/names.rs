//! Names: variables, declarations of the repository, and the full names of what is external.

use coderec_source::path;
use coderec_syntax::{Bound, DeclId, DeclKind, Family, ItemForm, Kind, Node, Role, Space};

use super::{Access, Closure, Cursor, Evaluator, Event, Host, Mode, Opaque, Site, Val};
use crate::{FileId, Resolution, Symbol, Target};

impl<'g, H: Host<'g>> Evaluator<'g, H> {
    pub(super) fn name(&mut self, node: Node<'g>, at: Cursor<'g>) -> Val<'g> {
        if let Some(bound) = at.unit.body.scopes.get(node.id())
            && node.at(bound.declarer).kind() != Kind::Import
        {
            return self.variable(bound, at);
        }
        match node.identifier() {
            "__DIR__" | "__dirname" | "__dir__" => {
                Val::text(&format!("/{}", path::parent(&at.unit.path)))
            }
            name => {
                let val = self.free_name(name, at.site(node), at.inner, Space::Value);
                self.named(val, at.site(node))
            }
        }
    }

    /// The value of a variable in `frame` or in one around it.
    fn held(&self, binding: Bound, frame: usize) -> Option<Val<'g>> {
        let mut frames = self.frames_from(frame);
        let (val, _) = frames.find_map(|id| self.frames[id].variables.get(&binding.binding))?;
        Some(val.clone())
    }

    /// The value of the variable called `name`, where that is written as a member. Kotlin calls a
    /// function with a receiver in this way.
    pub fn local(&self, name: &str, at: Cursor<'g>) -> Option<Val<'g>> {
        self.frames_from(at.frame).find_map(|frame| {
            let variables = self.frames[frame].variables.iter();
            let named = variables.filter(|(id, _)| at.unit.body.node(**id).text() == name);
            let (_, (val, _)) = named.max_by_key(|(id, _)| **id)?;
            Some(val.clone())
        })
    }

    fn variable(&mut self, bound: Bound, at: Cursor<'g>) -> Val<'g> {
        if let Some(val) = self.held(bound, at.frame) {
            return val;
        }
        let declarer = at.unit.site(bound.declarer);
        let scope = at.unit.body.node(bound.scope);
        let is_outer = matches!(scope.kind(), Kind::File | Kind::Class | Kind::Namespace);
        match declarer.node.kind() {
            Kind::Function => Val::Function(Closure::new(implementation(declarer), at.frame)),
            Kind::Class | Kind::Namespace | Kind::Alias => match self.program.around(declarer) {
                Some(symbol) => self.symbol(symbol),
                None => Val::Unknown,
            },
            Kind::Var if self.is_lazy && bound.is_reassigned => Val::Unknown,
            Kind::Var if is_outer || self.is_lazy => self.declare_early(bound, declarer),
            _ => Val::Unknown,
        }
    }

    /// Evaluates the declaration of a variable that is read before its turn.
    fn declare_early(&mut self, bound: Bound, declarer: Site<'g>) -> Val<'g> {
        let is_filled_later = bound.is_reassigned || self.starts_empty(declarer);
        H::observe(self, Event::TopLevel(declarer.unit, is_filled_later));
        let top = self.beside(declarer);
        if let Some(val) = self.held(bound, top.frame) {
            return val;
        }
        // It is unknown while it is evaluated, which ends a cycle of constants.
        let forget = |this: &mut Self| {
            let variables = &mut this.frames[top.frame].variables;
            variables.insert(bound.binding, (Val::Unknown, 0));
        };
        forget(self);
        self.apart(declarer.unit, |this| this.eval(declarer.node, top));
        self.frames[top.frame].early.insert(declarer.node.id());
        if bound.is_reassigned && matches!(self.held(bound, top.frame), Some(Val::Text(_))) {
            forget(self);
        }
        self.held(bound, top.frame).unwrap_or_default()
    }

    /// A name that no variable binds.
    fn free_name(
        &mut self,
        name: &'g str,
        site: Site<'g>,
        inner: Option<DeclId>,
        space: Space,
    ) -> Val<'g> {
        let key = (site.unit.id, inner, name, space);
        let resolution = match self.names.get(&key) {
            Some(known) => known.clone(),
            None => {
                let found = self.resolve(name, site, inner, space);
                self.names.insert(key, found.clone());
                found
            }
        };
        self.resolved(resolution, site)
    }

    /// Looks a name up in `space`, and then in the other of values and types.
    fn resolve(
        &mut self,
        name: &str,
        site: Site<'g>,
        inner: Option<DeclId>,
        space: Space,
    ) -> Resolution {
        let Some(lookup) = &mut self.lookup else {
            return Resolution::External(name.to_owned());
        };
        let file = site.unit.id;
        let is_bare =
            |found: &Resolution| matches!(found, Resolution::External(bare) if bare == name);
        let mut found = lookup.name(file, inner, site.line(), name, space);
        if is_bare(&found) || found == Resolution::Nothing {
            let other = match space {
                Space::Type => Space::Value,
                _ => Space::Type,
            };
            found = lookup.name(file, inner, site.line(), name, other);
        }
        if is_bare(&found) {
            return Resolution::External(self.full_name(site, name));
        }
        found
    }

    /// The name that a pack has for one that no import names: that which a glob import brings, or
    /// that of a C# attribute without its suffix.
    fn full_name(&self, site: Site<'g>, name: &str) -> String {
        // Packs have the names of C# as they are written.
        if site.unit.family != Family::CSharp
            && let Some(summary) = self.program.summary(site.unit.id)
        {
            for import in &summary.imports {
                if import.items.iter().any(|item| item.form == ItemForm::Glob) {
                    let full = format!("{}.{name}", import.source);
                    if self.host.knows(&full) {
                        return full;
                    }
                }
            }
        }
        match name.strip_suffix("Attribute") {
            Some(short) if self.host.knows(short) => short.to_owned(),
            _ => name.to_owned(),
        }
    }

    /// A path of names, of which the first is no variable.
    pub(super) fn path(
        &mut self,
        path: &[&'g str],
        site: Site<'g>,
        inner: Option<DeclId>,
        space: Space,
    ) -> Val<'g> {
        let Some((first, rest)) = path.split_first() else {
            return Val::Unknown;
        };
        let mut val = self.free_name(first, site, inner, space);
        for (position, name) in rest.iter().enumerate() {
            val = self.member(val, name, site, true);
            // A path that leaves the repository's namespaces has the name that is written.
            if let Val::Opaque(external) = &val
                && matches!(external.from, Val::Module(Target::Namespace(_)))
                && external.args.is_none()
            {
                let written = path[..position + 2].join(".");
                val = Opaque::named(written.trim_start_matches('.'), site).into();
            }
        }
        val
    }

    pub(super) fn resolved(&mut self, resolution: Resolution, site: Site<'g>) -> Val<'g> {
        match resolution {
            Resolution::Own(Target::Decl(symbol)) => self.symbol(symbol),
            Resolution::Own(module) => Val::Module(module),
            Resolution::External(name) => Opaque::named(&name, site).into(),
            Resolution::Nothing => Val::Unknown,
        }
    }

    /// What the host takes an external name for where it is not called, or else the name itself.
    pub(super) fn named(&mut self, val: Val<'g>, site: Site<'g>) -> Val<'g> {
        match &val {
            Val::Opaque(opaque) => H::external(self, Access::Name(opaque), site).unwrap_or(val),
            _ => val,
        }
    }

    /// The value of a declaration.
    pub fn symbol(&mut self, symbol: Symbol) -> Val<'g> {
        match symbol.get(self.program.project).kind {
            DeclKind::Namespace => return Val::Module(Target::Decl(symbol)),
            kind if kind.is_type() => return Val::Type(symbol),
            _ => {}
        }
        let Some(site) = self.program.site(symbol) else {
            return Val::Unknown;
        };
        let top = self.top(site.unit);
        match site.node.kind() {
            Kind::Function | Kind::Lambda => {
                return Val::Function(Closure::new(implementation(site), top.frame));
            }
            Kind::Binding => {
                let bound = site.unit.body.scopes.get(site.node.id());
                return bound.map_or(Val::Unknown, |bound| self.variable(bound, top));
            }
            Kind::Export => H::observe(self, Event::TopLevel(site.unit, false)),
            _ => {}
        }
        if let Some(known) = self.constants.get(&symbol) {
            return known.clone();
        }
        let at = self.beside(site);
        self.constants.insert(symbol, Val::Unknown);
        let val = self.apart(site.unit, |this| this.initial_value(site.node, at));
        self.constants.insert(symbol, val.clone());
        val
    }

    /// Evaluates a field or an export in its turn, and keeps its value.
    pub(super) fn declared_value(&mut self, node: Node<'g>, at: Cursor<'g>) -> Val<'g> {
        let project = self.program.project;
        let around = self.program.around(at.site(node));
        let symbol = around.filter(|symbol| symbol.get(project).node == node.id());
        // To evaluate it again would make a second router, which nothing mounts.
        if H::MODE == Mode::Run
            && let Some(known) = symbol.and_then(|symbol| self.constants.get(&symbol))
        {
            return known.clone();
        }
        self.decorate(node, Val::Unknown, at);
        let val = self.initial_value(node, at);
        if let Some(symbol) = symbol {
            self.constants.insert(symbol, val.clone());
        }
        val
    }

    fn initial_value(&mut self, node: Node<'g>, at: Cursor<'g>) -> Val<'g> {
        let val = self.eval_optional(node.get(Role::Value), at);
        match (val, node.get(Role::Type)) {
            (Val::Unknown | Val::Null, Some(declared)) => self.typed(declared, at),
            (val, _) => val,
        }
    }

    /// An import that is an expression.
    pub(super) fn import(&mut self, node: Node<'g>, at: Cursor<'g>) -> Val<'g> {
        let site = at.site(node);
        let source = match node.get(Role::Source) {
            Some(source) if source.kind() != Kind::Key => self.eval(source, at),
            _ => return Val::Unknown,
        };
        if at.unit.family == Family::Php {
            H::observe(self, Event::Include(&source, site));
        }
        let resolution = match (source.known(), &self.lookup) {
            (Some(specifier), Some(lookup)) => lookup.module(at.unit.id, specifier),
            (Some(specifier), None) => {
                Resolution::External(specifier.trim_start_matches("node:").to_owned())
            }
            (None, _) => Resolution::Nothing,
        };
        let module = match (resolution, source.known()) {
            (Resolution::Nothing, Some(computed)) if self.runs_script(site) => {
                self.module_at(computed, site).unwrap_or_default()
            }
            (resolution, _) => self.resolved(resolution, site),
        };
        if node.children().count() == 1 {
            self.default_export(module, site)
        } else {
            module
        }
    }

    /// What a script's module gives to `require`: its default export if it has one, or else itself.
    pub fn default_export(&mut self, module: Val<'g>, site: Site<'g>) -> Val<'g> {
        let Val::Module(target) = module else {
            return module;
        };
        match self.look_up(site.unit.id, target, "default", Space::Value) {
            Resolution::Nothing => module,
            found => self.resolved(found, site),
        }
    }

    /// What `name` means at `site`, unless a local variable binds it.
    pub fn look_up_name(&mut self, site: Site<'g>, name: &str, space: Space) -> Resolution {
        let inner = self.program.around(site).map(|symbol| symbol.decl);
        match &mut self.lookup {
            Some(lookup) => lookup.name(site.unit.id, inner, site.line(), name, space),
            None => Resolution::Nothing,
        }
    }

    /// The module or the declaration that a dotted path in a string of `file` names.
    pub fn dotted(&mut self, file: FileId, path: &str) -> Option<Target> {
        self.lookup.as_mut()?.dotted(file, path)
    }

    /// The member `name` of a module or a type, as seen from `file`.
    pub fn look_up(
        &mut self,
        file: FileId,
        target: Target,
        name: &str,
        space: Space,
    ) -> Resolution {
        match &mut self.lookup {
            Some(lookup) => lookup.member(file, target, name, space),
            None => Resolution::Nothing,
        }
    }
}

/// The function that follows a run of overloads which only give it types.
fn implementation(function: Site<'_>) -> Site<'_> {
    let is_overload = |node: Node| match function.unit.family {
        Family::Python => node
            .all(Role::Decorator)
            .any(|decorator| decorator.text().ends_with("overload")),
        Family::Script => node.get(Role::Body).is_none(),
        _ => false,
    };
    let end = function.unit.body.root().after();
    let mut node = function.node;
    while is_overload(node) && node.after() < end {
        let next = node.at(node.after());
        if next.name() != function.node.name() {
            break;
        }
        node = next;
    }
    function.with(node)
}
