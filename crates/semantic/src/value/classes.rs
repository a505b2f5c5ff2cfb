//! Classes and their objects. An object of a class with an external base has that base's meaning.

use std::rc::Rc;

use coderec_syntax::{DeclKind, Family, Flags, Kind, Node, Role, Space, Tag};

use super::parameters::{match_arguments, parameter_name};
use super::{
    Access, Closure, Cursor, Evaluator, Event, Host, Input, InputRoot, Invocation, Mode, Object,
    Opaque, Site, UNKNOWN, Val,
};
use crate::{Resolution, Symbol, Target};

/// No real hierarchy is larger, and a generated one must not make each lookup slow.
const MAX_ANCESTORS: usize = 64;
/// Generic types of the standard libraries whose values are used as those of their argument.
const TRANSPARENT_TYPES: [&str; 3] = ["Annotated", "Optional", "Arc"];

#[derive(Clone, PartialEq)]
pub(super) enum Ancestor {
    Own(Symbol),
    External(Rc<str>),
}

impl<'g, H: Host<'g>> Evaluator<'g, H> {
    pub(super) fn class(&mut self, node: Node<'g>, at: Cursor<'g>) -> Val<'g> {
        let symbol = self.program.around(at.site(node));
        let val = match symbol {
            Some(class) if node.kind() == Kind::Class => Val::Type(class),
            _ => Val::Unknown,
        };
        self.decorate(node, val.clone(), at);
        if let Val::Type(class) = val {
            H::observe(self, Event::Class(class, at.site(node)));
        }
        let inside = Cursor {
            inner: symbol.map(|symbol| symbol.decl).or(at.inner),
            ..at
        };
        for body in node.all(Role::Body) {
            self.eval(body, inside);
        }
        val
    }

    /// A type, and then all that it inherits from, the nearest first.
    fn lineage(&mut self, class: Symbol) -> Rc<[Ancestor]> {
        if let Some(known) = self.lineages.get(&class) {
            return known.clone();
        }
        let mut ancestors = vec![Ancestor::Own(class)];
        // This entry ends a cycle of bases.
        self.lineages.insert(class, ancestors.clone().into());
        let parts = self.lookup.as_ref().map(|lookup| lookup.parts(class));
        for part in parts.unwrap_or_default() {
            for ancestor in self.inherited(part) {
                if ancestors.len() < MAX_ANCESTORS && !ancestors.contains(&ancestor) {
                    ancestors.push(ancestor);
                }
            }
        }
        let ancestors: Rc<[Ancestor]> = ancestors.into();
        self.lineages.insert(class, ancestors.clone());
        ancestors
    }

    /// The lineages of the bases that one declaration of a type lists.
    fn inherited(&mut self, part: Symbol) -> Vec<Ancestor> {
        let decl = part.get(self.program.project);
        if decl.bases.is_empty() {
            return Vec::new();
        }
        let Some(site) = self.program.site(part) else {
            return Vec::new();
        };
        // Ruby's `include` stands in the body, and sees the constants of the class.
        let inner = match site.unit.family {
            Family::Ruby => Some(part.decl),
            _ => decl.parent,
        };
        let mut ancestors = Vec::new();
        for base in &decl.bases {
            let path: Vec<&str> = base.split('.').collect();
            match self.apart(site.unit, |this| this.path(&path, site, inner, Space::Type)) {
                Val::Type(own) => ancestors.extend(self.lineage(own).iter().cloned()),
                Val::Opaque(external) => ancestors.push(Ancestor::External(external.name.clone())),
                _ => {}
            }
        }
        let calls = site
            .node
            .all(Role::Base)
            .filter(|base| base.kind() == Kind::Call);
        for callee in calls.filter_map(|call| call.get(Role::Callee)) {
            if site.unit.family == Family::Script
                && let Some(path) = callee.path()
                && let Val::Function(mixin) = self.apart(site.unit, |this| {
                    this.path(&path, site, inner, Space::Value)
                })
                && let Some(made) = self.class_made_by(mixin.site)
            {
                ancestors.extend(self.lineage(made).iter().cloned());
            }
        }
        ancestors
    }

    /// The one class that `function` declares, as a mixin does in order to return it.
    pub fn class_made_by(&self, function: Site<'g>) -> Option<Symbol> {
        let mut classes = function
            .node
            .walk()
            .filter(|node| node.kind() == Kind::Class);
        let (Some(class), None) = (classes.next(), classes.next()) else {
            return None;
        };
        let symbol = self.program.around(function.with(class))?;
        (symbol.get(self.program.project).kind == DeclKind::Class).then_some(symbol)
    }

    /// A type and those of the repository that it inherits from, the nearest first.
    pub fn own_lineage(&mut self, class: Symbol) -> Vec<Symbol> {
        let own = |ancestor: &Ancestor| match ancestor {
            Ancestor::Own(own) => Some(*own),
            Ancestor::External(_) => None,
        };
        self.lineage(class).iter().filter_map(own).collect()
    }

    /// The names of the external types that a type inherits from, the nearest first.
    pub fn external_lineage(&mut self, class: Symbol) -> Vec<Rc<str>> {
        let external = |ancestor: &Ancestor| match ancestor {
            Ancestor::Own(_) => None,
            Ancestor::External(name) => Some(name.clone()),
        };
        self.lineage(class).iter().filter_map(external).collect()
    }

    /// The external type from which a class may have the members that the repository does not
    /// declare.
    pub(super) fn external_base(&mut self, class: Symbol) -> Option<String> {
        let bases = self.external_lineage(class);
        let known = bases.iter().find(|name| self.host.knows(name));
        let resolved = || bases.iter().find(|name| !name.starts_with(UNKNOWN));
        known.or_else(resolved).map(|name| name.to_string())
    }

    /// The declaration of a member, in a type or in one that it inherits from.
    pub fn declaration(&mut self, class: Symbol, name: &str) -> Option<Symbol> {
        for own in self.own_lineage(class) {
            let found = self.look_up(own.file, Target::Decl(own), name, Space::Value);
            if let Resolution::Own(Target::Decl(member)) = found {
                return Some(member);
            }
        }
        None
    }

    pub(super) fn class_member(&mut self, class: Symbol, name: &str) -> Option<Val<'g>> {
        let member = self.declaration(class, name)?;
        let mut replaced = self.program.packs().flat_map(|pack| &pack.replaced_fields);
        match self.symbol(member) {
            Val::Opaque(_) | Val::Object(_) | Val::Unknown
                if replaced.any(|field| field == name) =>
            {
                None
            }
            Val::Text(text) if self.is_settings_class(class) => {
                Some(Val::Text(text.of_setting(name)))
            }
            val => Some(val),
        }
    }

    /// Whether each field of `class` is read from the environment.
    fn is_settings_class(&mut self, class: Symbol) -> bool {
        let bases = self.external_lineage(class);
        let mut rules = self.program.packs().flat_map(|pack| &pack.env);
        !bases.is_empty() && rules.any(|rule| bases.iter().any(|base| rule.base.has(base)))
    }

    pub(super) fn new_object(&mut self, class: Symbol) -> usize {
        self.objects.push(Object {
            class,
            fields: Vec::new(),
            base: None,
            input: None,
        });
        self.objects.len() - 1
    }

    /// The object that stands for any instance of `class`. It has the clients and routers that were
    /// last put into the fields of one.
    fn typical(&mut self, class: Symbol) -> usize {
        if let Some(object) = self.typical.get(&class) {
            return *object;
        }
        let object = self.new_object(class);
        self.typical.insert(class, object);
        object
    }

    /// Whether an object stands for any instance of its class, and not for one that was seen to be
    /// made.
    pub(super) fn is_typical(&self, object: usize) -> bool {
        let Object { class, input, .. } = &self.objects[object];
        input.is_some() || self.typical.get(class) == Some(&object)
    }

    pub(super) fn set_field(&mut self, object: usize, name: &str, val: Val<'g>) {
        let typical = self.typical(self.objects[object].class);
        // What one object was given says nothing of the others, unless it is a client or a router.
        let is_client = val.name().is_some_and(|name| !name.starts_with(UNKNOWN));
        if is_client || val.has_router(2) {
            self.store_field(typical, name, val.clone());
        }
        if !self.is_typical(object) {
            self.store_field(object, name, val);
        }
    }

    fn store_field(&mut self, object: usize, name: &str, val: Val<'g>) {
        let fields = &mut self.objects[object].fields;
        fields.retain(|(field, _)| **field != *name);
        fields.push((name.into(), val));
    }

    pub(super) fn field(&mut self, object: usize, name: &str) -> Option<Val<'g>> {
        let class = self.objects[object].class;
        let holders = [object, self.typical(class)];
        let mut held = holders.iter().flat_map(|id| &self.objects[*id].fields);
        if let Some((_, val)) = held.find(|(field, val)| **field == *name && !val.is_unknown()) {
            return Some(val.clone());
        }
        let member = match self.class_member(class, name) {
            Some(member) => member,
            None => self.promoted(class, name)?,
        };
        Some(match member {
            Val::Function(method) => Val::Function(method.bound_to(Val::Object(object))),
            other => other,
        })
    }

    /// Any value of a field that has the name of a typed parameter of the constructor.
    fn promoted(&mut self, class: Symbol, name: &str) -> Option<Val<'g>> {
        let lineage = self.own_lineage(class);
        let constructor = self.constructor(&lineage, None)?;
        let mut parameters = constructor.node.all(Role::Param);
        let parameter = parameters.find(|parameter| parameter_name(*parameter) == Some(name))?;
        let at = self.beside(constructor);
        Some(self.typed(parameter.get(Role::Type)?, at))
    }

    /// The constructor of the first of `classes` that has any. Of overloads, the one with as many
    /// parameters as there are arguments is taken.
    fn constructor(&mut self, classes: &[Symbol], arguments: Option<usize>) -> Option<Site<'g>> {
        let program = self.program;
        for class in classes {
            let members = program.summary(class.file)?.members(class.decl);
            let constructors: Vec<Site> = members
                .filter(|(_, decl)| decl.kind == DeclKind::Function)
                .filter_map(|(decl, _)| program.site(Symbol { decl, ..*class }))
                .filter(|site| site.node.tag() == Tag::Constructor)
                .collect();
            let fits = |site: &&Site| Some(site.node.all(Role::Param).count()) == arguments;
            if let Some(found) = constructors.iter().rfind(fits).or(constructors.last()) {
                return Some(*found);
            }
        }
        None
    }

    pub(super) fn construct(&mut self, class: Symbol, call: &Invocation<'g>) -> Val<'g> {
        // In Go it is a conversion.
        if let ([only], Family::Go) = (&call.args[..], call.site.unit.family) {
            return only.val.clone();
        }
        let object = self.new_object(class);
        let lineage = self.own_lineage(class);
        self.make_inherited_routers(object, &lineage, call.site);
        self.initialise(object, &lineage, call);
        // A subclass of a router is a router. The call graph still finds its own methods.
        match &self.objects[object].base {
            Some(router @ Val::Router(..)) => router.clone(),
            _ => Val::Object(object),
        }
    }

    /// An object of `class` whose constructor has run, with arguments that are not known.
    pub fn instance(&mut self, class: Symbol) -> Val<'g> {
        let object = Val::Object(self.new_object(class));
        let lineage = self.own_lineage(class);
        if let Some(constructor) = self.constructor(&lineage, None) {
            let function = Closure::new(constructor, self.top(constructor.unit).frame);
            self.invoke(&function.bound_to(object.clone()), None);
        }
        object
    }

    /// Evaluates a call of the base class's constructor.
    pub(super) fn initialise_base(&mut self, call: &Invocation<'g>, at: Cursor<'g>) {
        if let Val::Object(object) = self.this(at)
            && let Some(class) = self.class_at(at)
        {
            let lineage = self.own_lineage(class);
            self.initialise(object, &lineage[1..], call);
        }
    }

    /// Runs the first constructor that `classes` have, or else that of the object's external base.
    pub(super) fn initialise(&mut self, object: usize, classes: &[Symbol], call: &Invocation<'g>) {
        if let Some(constructor) = self.constructor(classes, Some(call.args.len())) {
            // `constructor(private base: string)` keeps its argument in a field.
            let arguments = match_arguments(constructor, &call.args);
            for (parameter, argument) in constructor.node.all(Role::Param).zip(arguments) {
                if parameter.has(Flags::PUBLIC)
                    && let (Some(name), Some(argument)) = (parameter_name(parameter), argument)
                    && (matches!(argument.val, Val::Text(_) | Val::Type(_))
                        || self.runs_script(call.site))
                {
                    self.set_field(object, name, argument.val);
                }
            }
            let function = Closure::new(constructor, self.top(constructor.unit).frame);
            self.follow(&function.bound_to(Val::Object(object)), call);
        } else if let Some(mut base) = self.external_base(self.objects[object].class) {
            if call.site.unit.family == Family::Ruby {
                base += ".new";
            }
            let callee = &Opaque::named(&base, call.site).into();
            self.objects[object].base = H::external(self, Access::Call { callee, call }, call.site);
        }
    }

    /// Any value of the type that `node` names.
    pub(super) fn typed(&mut self, node: Node<'g>, at: Cursor<'g>) -> Val<'g> {
        let node = match node.tag() {
            Tag::Apply if self.is_transparent(node) => node.get(Role::TypeArg).unwrap_or(node),
            Tag::Union => node.children().next().unwrap_or(node),
            _ => node,
        };
        let external = match self.type_of(Some(node), at) {
            Val::Type(class) => return Val::Object(self.typical(class)),
            Val::Opaque(external) => external,
            _ => return Val::Unknown,
        };
        let name = &*external.name;
        if let Some(val) = H::external(self, Access::Type(name), at.site(node)) {
            return val;
        }
        // A `string` is no better known for its type, and a library's class or interface is.
        let is_interface = at.unit.family == Family::CSharp
            && name
                .strip_prefix('I')
                .is_some_and(|rest| rest.starts_with(char::is_uppercase));
        if self.host.knows(name) || name.contains('.') || is_interface {
            Val::Opaque(external)
        } else {
            Val::Unknown
        }
    }

    fn is_transparent(&self, generic: Node<'g>) -> bool {
        let Some(name) = generic.path().and_then(|mut path| path.pop()) else {
            return false;
        };
        let mut of_packs = self
            .program
            .packs()
            .flat_map(|pack| &pack.transparent_types);
        TRANSPARENT_TYPES.contains(&name) || of_packs.any(|known| known == name)
    }

    fn class_at(&self, at: Cursor<'g>) -> Option<Symbol> {
        self.program.class_around(Symbol {
            file: at.unit.id,
            decl: at.inner?,
        })
    }

    /// The receiver of the running method.
    pub(super) fn this(&mut self, at: Cursor<'g>) -> Val<'g> {
        let given = self
            .frames_from(at.frame)
            .find_map(|frame| self.frames[frame].this.clone());
        if let Some(this) = given.filter(|this| !this.is_unknown()) {
            return this;
        }
        let Some(class) = self.class_at(at) else {
            // The functions that a module exports call each other through it.
            if H::MODE == Mode::Run && at.unit.family == Family::Script {
                return Val::Module(Target::File(at.unit.id));
            }
            return Val::Unknown;
        };
        let this = Val::Object(self.typical(class));
        match self.method_at(at) {
            Some(method) if H::MODE == Mode::Survey => {
                let input = Input::new(method.key(), InputRoot::Receiver);
                self.as_input(this, input, method)
            }
            _ => this,
        }
    }

    /// The innermost function around the cursor that is not local to another.
    fn method_at(&self, at: Cursor<'g>) -> Option<Site<'g>> {
        let summary = self.program.summary(at.unit.id)?;
        let mut around = summary.outward(at.inner).map(|id| summary.decl(id));
        let method = around.find(|decl| decl.kind == DeclKind::Function && !decl.is_local)?;
        Some(at.unit.site(method.node))
    }

    /// The value of `super`.
    pub(super) fn base_object(&mut self, node: Node<'g>, at: Cursor<'g>) -> Val<'g> {
        let this = self.this(at);
        let (Val::Object(_), Some(class)) = (&this, self.class_at(at)) else {
            return this;
        };
        match self.lineage(class).get(1) {
            Some(Ancestor::Own(base)) => Val::Object(self.typical(*base)),
            Some(Ancestor::External(name)) => Opaque::named(name, at.site(node)).into(),
            None => Val::Unknown,
        }
    }

    /// The values that answer `method` for an object whose class does not: what its external base
    /// was made into, and the fields that it embeds.
    pub fn delegates(&mut self, object: usize, method: &str) -> Vec<Val<'g>> {
        let class = self.objects[object].class;
        let mut delegates = Vec::from_iter(self.objects[object].base.clone());
        if self.program.project[class.file].family() == Some(Family::Go)
            && let Some(site) = self.program.site(class)
        {
            let embedded =
                super::records::fields(site.node).filter(|field| field.tag() == Tag::Embedded);
            delegates.extend(embedded.filter_map(|field| self.field(object, field.name()?)));
        }
        if !delegates.is_empty() && self.declaration(class, method).is_some() {
            delegates.clear();
        }
        delegates
    }
}
