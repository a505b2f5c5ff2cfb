//! Names and members: variables, declarations of the repository, and the full names of what is
//! outside.

use std::rc::Rc;

use coderec_semantic::{FileId, Resolution, Symbol, Target};
use coderec_source::path;
use coderec_syntax::{Bound, DeclId, DeclKind, Family, ItemForm, Kind, Node, Role, Space};

use super::{At, CallResult, Closure, Machine, Text, UNKNOWN, Val};
use crate::wiring::rules::Rule;
use crate::wiring::units::Site;

/// A longer name is that of a chain of calls, which no rule has.
const MAX_NAME: usize = 240;

impl<'g> Machine<'g> {
    pub(super) fn name(&mut self, node: Node<'g>, at: At<'g>) -> Val<'g> {
        let bound = at
            .unit
            .body
            .scopes
            .get(node.id())
            .filter(|it| node.at(it.declarer).kind() != Kind::Import);
        match (bound, node.identifier()) {
            (Some(bound), _) => self.variable(bound, at),
            (None, "__DIR__" | "__dirname" | "__dir__") => {
                Val::text(&format!("/{}", path::parent(&at.unit.path)))
            }
            (None, name) => {
                let val = self.free(name, at.site(node), at.inner, Space::Value);
                self.named(val, at.site(node))
            }
        }
    }

    fn variable(&mut self, bound: Bound, at: At<'g>) -> Val<'g> {
        let held = |this: &Self, frame| {
            this.frames_from(frame)
                .find_map(|it| this.frames[it].variables.get(&bound.binding))
                .map(|it| it.0.clone())
        };
        if let Some(val) = held(self, at.frame) {
            return val;
        }
        let declarer = at.unit.body.node(bound.declarer);
        let is_outer = matches!(
            declarer.at(bound.scope).kind(),
            Kind::File | Kind::Class | Kind::Namespace
        );
        match declarer.kind() {
            Kind::Function => Val::Function(Closure {
                site: implementation(at.site(declarer)),
                frame: at.frame,
                this: None,
            }),
            Kind::Class | Kind::Namespace | Kind::Alias => self
                .world
                .around(at.site(declarer))
                .map(|it| self.symbol(it))
                .unwrap_or_default(),
            Kind::Var if is_outer => {
                self.load(at.unit, bound.is_reassigned);
                let top = self.beside(at.site(declarer));
                if held(self, top.frame).is_none() {
                    self.frames[top.frame]
                        .variables
                        .insert(bound.binding, (Val::Unknown, 0));
                    self.apart(at.unit, |this| this.eval(declarer, top));
                    self.frames[top.frame].early.insert(declarer.id());
                    if bound.is_reassigned && matches!(held(self, top.frame), Some(Val::Text(_))) {
                        self.frames[top.frame]
                            .variables
                            .insert(bound.binding, (Val::Unknown, 0));
                    }
                }
                held(self, top.frame).unwrap_or_default()
            }
            _ => Val::Unknown,
        }
    }

    /// A name that no variable binds.
    fn free(
        &mut self,
        name: &'g str,
        site: Site<'g>,
        inner: Option<DeclId>,
        space: Space,
    ) -> Val<'g> {
        let file = site.unit.id;
        let key = (site.unit.id, inner, name, space == Space::Type);
        if !self.names.contains_key(&key) {
            let spaces = [
                space,
                if space == Space::Type {
                    Space::Value
                } else {
                    Space::Type
                },
            ];
            let mut meaning = self.lookup.name(file, inner, site.line(), name, spaces[0]);
            if matches!(&meaning, Resolution::External(bare) if bare == name)
                || meaning == Resolution::Nothing
            {
                meaning = self.lookup.name(file, inner, site.line(), name, spaces[1]);
            }
            let is_bare = matches!(&meaning, Resolution::External(bare) if bare == name);
            self.names.insert(
                key,
                if is_bare {
                    Resolution::External(self.globbed(file, name))
                } else {
                    meaning
                },
            );
        }
        self.meant(self.names[&key].clone(), site)
    }

    /// The full name of `name`, if an import of every name of a package brings one that a pack
    /// knows.
    fn globbed(&self, file: FileId, name: &str) -> String {
        let imports = self
            .world
            .summary(file)
            .into_iter()
            .flat_map(|it| &it.imports);
        let globs = imports.filter(|it| it.items.iter().any(|item| item.form == ItemForm::Glob));
        let full = globs
            .map(|it| format!("{}.{name}", it.source))
            .find(|it| self.world.rules.knows(it));
        let attribute = name
            .strip_suffix("Attribute")
            .filter(|it| self.world.rules.knows(it));
        let is_qualified = self.world.project()[file].family() != Some(Family::CSharp);
        full.filter(|_| is_qualified)
            .unwrap_or_else(|| attribute.unwrap_or(name).to_owned())
    }

    /// A path of names, of which the first is no variable.
    pub fn path(
        &mut self,
        path: &[&'g str],
        site: Site<'g>,
        inner: Option<DeclId>,
        space: Space,
    ) -> Val<'g> {
        let Some((first, rest)) = path.split_first() else {
            return Val::Unknown;
        };
        let start = self.free(first, site, inner, space);
        rest.iter()
            .fold(start, |val, name| self.member(val, name, site, true))
    }

    fn meant(&mut self, meaning: Resolution, site: Site<'g>) -> Val<'g> {
        match meaning {
            Resolution::Own(Target::Decl(symbol)) => self.symbol(symbol),
            Resolution::Own(module) => Val::Module(module),
            Resolution::External(name) => self.outside(&name, site),
            Resolution::Nothing => Val::Unknown,
        }
    }

    pub(super) fn outside(&self, name: &str, site: Site<'g>) -> Val<'g> {
        Val::CallResult(Rc::new(CallResult {
            name: name.into(),
            from: Val::Unknown,
            args: None,
            site,
        }))
    }

    /// What a name from outside stands for here: the running group of routes, a variable, or
    /// itself.
    fn named(&mut self, val: Val<'g>, site: Site<'g>) -> Val<'g> {
        let Val::CallResult(made) = &val else {
            return val;
        };
        let ambient = self
            .world
            .rules
            .at(site.unit.family, &made.name)
            .find(|it| matches!(it, Rule::Ambient(_)));
        if let Some(Rule::Ambient(make)) = ambient {
            return self.ambient(make, site).unwrap_or(val);
        }
        // `import { KEY } from "$env/static/private"`
        match made
            .name
            .rsplit_once('.')
            .filter(|_| site.unit.family == Family::Script && made.from.is_unknown())
        {
            Some((module, name)) => self.env_member(module, name, site).unwrap_or(val),
            None => val,
        }
    }

    pub fn symbol(&mut self, symbol: Symbol) -> Val<'g> {
        match symbol.get(self.world.project()).kind {
            DeclKind::Namespace => return Val::Module(Target::Decl(symbol)),
            kind if kind.is_type() => return Val::Type(symbol),
            _ => {}
        }
        let Some(site) = self.world.site(symbol) else {
            return Val::Unknown;
        };
        let at = self.top(site.unit);
        match site.node.kind() {
            Kind::Function | Kind::Lambda => Val::Function(Closure {
                site: implementation(site),
                frame: at.frame,
                this: None,
            }),
            Kind::Binding => site
                .unit
                .body
                .scopes
                .get(site.node.id())
                .map(|it| self.variable(it, at))
                .unwrap_or_default(),
            _ => {
                if site.node.kind() == Kind::Export {
                    self.load(site.unit, false);
                }
                if !self.constants.contains_key(&symbol) {
                    let at = self.beside(site);
                    self.constants.insert(symbol, Val::Unknown);
                    let val = self.apart(site.unit, |this| this.initial_value(site.node, at));
                    self.constants.insert(symbol, val);
                }
                self.constants[&symbol].clone()
            }
        }
    }

    /// Evaluates a field or an export in its turn, and keeps its value.
    pub(super) fn declared_value(&mut self, node: Node<'g>, at: At<'g>) -> Val<'g> {
        let project = self.world.project();
        let symbol = self
            .world
            .around(at.site(node))
            .filter(|it| it.get(project).node == node.id());
        // A second router would be one that nothing mounts.
        if let Some(known) = symbol
            .and_then(|it| self.constants.get(&it))
            .filter(|_| self.routing.is_some())
        {
            return known.clone();
        }
        self.decorate(node, Val::Unknown, at);
        let val = self.initial_value(node, at);
        self.constants.extend(symbol.map(|it| (it, val.clone())));
        val
    }

    fn initial_value(&mut self, node: Node<'g>, at: At<'g>) -> Val<'g> {
        match (
            node.get(Role::Value)
                .map(|value| self.eval(value, at))
                .unwrap_or_default(),
            node.get(Role::Type),
        ) {
            (Val::Unknown | Val::Null, Some(declared)) => self.typed(declared, at),
            (val, _) => val,
        }
    }

    pub(super) fn import(&mut self, node: Node<'g>, at: At<'g>) -> Val<'g> {
        let Some(source) = node.get(Role::Source).filter(|it| it.kind() != Kind::Key) else {
            return Val::Unknown;
        };
        let source = self.eval(source, at);
        if at.unit.family == Family::Php {
            self.include(&source, at.site(node));
        }
        let meaning = source
            .known()
            .map_or(Resolution::Nothing, |it| self.lookup.module(at.unit.id, it));
        match self.meant(meaning, at.site(node)) {
            module @ Val::Module(_) if node.children().count() == 1 => {
                self.default_export(module, at.site(node))
            }
            other => other,
        }
    }

    /// What a script's module gives to `require`: its default export if it has one, or else itself.
    pub fn default_export(&mut self, module: Val<'g>, site: Site<'g>) -> Val<'g> {
        let Val::Module(target) = module else {
            return module;
        };
        match self
            .lookup
            .member(site.unit.id, target, "default", Space::Value)
        {
            Resolution::Nothing => module,
            found => self.meant(found, site),
        }
    }

    /// The member `name` of `receiver`. One that `is_called` is no variable of the environment.
    pub fn member(
        &mut self,
        receiver: Val<'g>,
        name: &str,
        site: Site<'g>,
        is_called: bool,
    ) -> Val<'g> {
        let found = match &receiver {
            Val::Map(_) => receiver.entry(name).map(|it| it.val.clone()),
            Val::Module(target) => {
                match self
                    .lookup
                    .member(site.unit.id, *target, name, Space::Value)
                {
                    Resolution::Nothing => {
                        match self.lookup.member(site.unit.id, *target, name, Space::Type) {
                            Resolution::Nothing => None,
                            found => Some(self.meant(found, site)),
                        }
                    }
                    found => Some(self.meant(found, site)),
                }
            }
            Val::Type(class) => self.type_member(*class, name),
            Val::Object(object) => self.field(*object, name),
            Val::Router(make, _) if make.router.same.iter().any(|it| it == name) => {
                Some(receiver.clone())
            }
            Val::CallResult(made)
                if name == "ServeHTTP" && receiver.has_router(3) && made.args.is_some() =>
            {
                Some(receiver.clone())
            }
            Val::CallResult(made) if !is_called => self.outside_member(made, name, site),
            _ => None,
        };
        if let Some(found) = found.or_else(|| self.bound_here(&receiver, name, site)) {
            return found;
        }
        let written = || {
            site.node
                .get(Role::Receiver)
                .and_then(Node::path)
                .map(|path| path.join("."))
        };
        let owner = match &receiver {
            Val::CallResult(made) if made.name.len() < MAX_NAME => Some(made.name.to_string()),
            Val::Type(class) => self.outside_base(*class).or_else(written),
            Val::Object(object) => self.outside_base(self.objects[*object].class),
            Val::Module(Target::Namespace(_)) => {
                written().map(|it| it.trim_start_matches('.').to_owned())
            }
            _ => None,
        };
        let owner = owner.unwrap_or_else(|| {
            let last = site.node.get(Role::Receiver).and_then(|it| {
                it.name()
                    .or((it.kind() == Kind::Name).then(|| it.identifier()))
            });
            format!("{UNKNOWN}.{}", last.unwrap_or(UNKNOWN))
        });
        let full = if owner.is_empty() {
            name.into()
        } else {
            format!("{owner}.{name}").into()
        };
        let val = Val::CallResult(Rc::new(CallResult {
            name: full,
            from: receiver,
            args: None,
            site,
        }));
        if is_called {
            val
        } else {
            self.named(val, site)
        }
    }

    /// A member of something outside whose value is known: a variable, a setting, a part of a URL.
    fn outside_member(
        &mut self,
        made: &CallResult<'g>,
        name: &str,
        site: Site<'g>,
    ) -> Option<Val<'g>> {
        let rules = &self.world.rules;
        let settings = rules
            .at(site.unit.family, &made.name)
            .find_map(|it| match it {
                Rule::Settings(settings) if self.routing.is_some() => Some(settings),
                _ => None,
            });
        match (settings, &*made.name, name) {
            (Some(settings), ..) => self.setting(&settings.declares, name).map(|it| it.val),
            (_, "import.meta", "dirname") => {
                Some(Val::text(&format!("/{}", path::parent(&site.unit.path))))
            }
            (_, "urllib.parse.urlparse" | "urllib.parse.urlsplit" | "URL", "path" | "pathname") => {
                let Val::Text(url) = &made.args.as_ref()?.first()?.val else {
                    return None;
                };
                let rest = url.text.split_once("://").filter(|_| url.is_known())?.1;
                Some(Val::Text(
                    url.derive(rest.find('/').map_or("", |at| &rest[at..])),
                ))
            }
            _ => self.env_member(&made.name, name, site),
        }
    }

    /// The setting `name`, from the first file that declares it and lies beside one that declares
    /// one of `marks`.
    pub fn setting(&mut self, marks: &[String], name: &str) -> Option<super::Item<'g>> {
        let symbol = self.settings(marks, name).into_iter().next()?;
        let val = match self.symbol(symbol) {
            Val::Text(text) => Val::Text(Text {
                setting: Some(name.into()),
                ..text
            }),
            // A default that is off says nothing of a deployment.
            Val::Bool(_) | Val::Null => Val::Unknown,
            other => other,
        };
        Some(super::Item::new(val, self.world.site(symbol)?))
    }

    /// What the call graph binds a member to, where its receiver is not known here.
    fn bound_here(&mut self, receiver: &Val<'g>, name: &str, site: Site<'g>) -> Option<Val<'g>> {
        // Only an extension method is the repository's own on something from outside.
        let is_outside = receiver
            .name()
            .is_some_and(|name| !name.starts_with(UNKNOWN));
        if is_outside && !matches!(site.unit.family, Family::CSharp | Family::Kotlin) {
            return None;
        }
        let line = site.unit.line(
            site.node
                .get(Role::Name)
                .filter(|_| site.node.kind() == Kind::Member)?
                .span(),
        );
        let project = self.world.project();
        let is_meant = |it: &&Symbol| {
            it.get(project).name == name && it.get(project).kind == DeclKind::Function
        };
        let symbol = *self
            .world
            .bound
            .get(&(site.unit.id, line))?
            .iter()
            .find(is_meant)?;
        match self.symbol(symbol) {
            Val::Function(closure) => Some(Val::Function(Closure {
                this: Some(Rc::new(receiver.clone())),
                ..closure
            })),
            _ => None,
        }
    }
}

/// The function that follows a run of overloads which only give it types.
fn implementation(site: Site<'_>) -> Site<'_> {
    let is_overload = |it: &Node| match site.unit.family {
        Family::Python => it
            .all(Role::Decorator)
            .any(|decorator| decorator.text().ends_with("overload")),
        Family::Script => it.get(Role::Body).is_none(),
        _ => false,
    };
    let end = site.unit.body.root().after();
    let next = |it: &Node| {
        Some(it.after())
            .filter(|id| *id < end && is_overload(it))
            .map(|id| site.node.at(id))
    };
    let run =
        std::iter::successors(Some(site.node), next).take_while(|it| it.name() == site.node.name());
    Site {
        node: run.last().unwrap_or(site.node),
        ..site
    }
}
