//! Variables, and the declarations and libraries that other names stand for.

use coderec_packs::Names;
use coderec_semantic::Symbol;
use coderec_semantic::value::{Item, Site, UNKNOWN, Val};
use coderec_syntax::{Bound, Kind, NodeId, Role, Tag};

use super::expressions::mark_listed;
use super::value::{Entry, Function, Value};
use super::{Flow, Frame, Slot, Stranger};
use crate::access::fate::Refusal;
use crate::access::vocabulary::{self, Denial};

/// Libraries have these as globals, which stand for the request that is being served.
const AMBIENT: [&str; 7] = [
    "request",
    "g",
    "session",
    "cookies",
    "headers",
    "params",
    "HttpContext",
];

impl<'g> Stranger<'g> {
    pub(super) fn new_frame(&mut self, parent: Option<usize>, this: Option<Value<'g>>) -> usize {
        self.run.frames.push(Frame { parent, this });
        self.run.frames.len() - 1
    }

    fn frames_from(&self, frame: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(frame), |inner| self.run.frames[*inner].parent)
    }

    /// The frame that has a value for a binding: `frame`, or one around it.
    pub(super) fn holder(&self, binding: NodeId, frame: usize) -> Option<usize> {
        let mut frames = self.frames_from(frame);
        frames.find(|id| self.run.memory.contains_key(&Slot::Variable(*id, binding)))
    }

    pub(super) fn new_object(&mut self, class: Symbol) -> Value<'g> {
        self.run.objects += 1;
        Value::Object(class, self.run.objects)
    }

    /// The receiver of the running method, or else any object of the class around `site`.
    pub(super) fn this(&mut self, site: Site<'g>, frame: usize) -> Value<'g> {
        let given = self
            .frames_from(frame)
            .find_map(|id| self.run.frames[id].this.clone());
        if let Some(this) = given {
            return this;
        }
        let this = match self.class_around(site) {
            Some(class) => self.new_object(class),
            None => Value::UNKNOWN,
        };
        self.run.frames[frame].this = Some(this.clone());
        this
    }

    pub(super) fn class_around(&self, site: Site<'g>) -> Option<Symbol> {
        let program = self.constants.program;
        program.class_around(program.around(site)?)
    }

    pub(super) fn name(&mut self, site: Site<'g>, frame: usize) -> Flow<'g> {
        let name = site.node.identifier();
        if self.run.must_hand_on.is_some() && vocabulary::is_continuation(name) {
            self.run.must_hand_on = None;
        }
        let bound = site.unit.body.scopes.get(site.node.id());
        let bound = bound.filter(|bound| site.node.at(bound.declarer).kind() != Kind::Import);
        if let Some(bound) = bound {
            if let Some(holder) = self.holder(bound.binding, frame) {
                return Ok(self.run.memory[&Slot::Variable(holder, bound.binding)].clone());
            }
            if !matches!(
                site.node.at(bound.scope).kind(),
                Kind::File | Kind::Class | Kind::Namespace
            ) {
                return self.outer_variable(bound, site, frame);
            }
            if bound.is_reassigned {
                return Ok(Value::UNKNOWN);
            }
        }
        if bound.is_none()
            && site.unit.family.has_implicit_receiver()
            && let this @ (Value::Object(class, _) | Value::Class(class)) = self.this(site, frame)
            && self.constants.declaration(class, name).is_some()
        {
            return self.member(this, name, site, frame);
        }
        let value = self.constant(site)?;
        Ok(self.named(value, name, site))
    }

    /// A variable of a function that was not run, around the one that is.
    fn outer_variable(&mut self, bound: Bound, site: Site<'g>, frame: usize) -> Flow<'g> {
        let declarer = site.unit.site(bound.declarer);
        match declarer.node.kind() {
            Kind::Function => Ok(Value::Function(Function {
                site: declarer,
                frame: Some(frame),
                this: None,
            })),
            Kind::Param if vocabulary::is_continuation(site.node.text()) => Ok(Value::Given),
            Kind::Var if !bound.is_reassigned && declarer.node.get(Role::Value).is_some() => {
                // It is unknown while it is evaluated, which ends a cycle.
                let slot = Slot::Variable(frame, bound.binding);
                self.write(slot.clone(), Value::UNKNOWN);
                self.eval(declarer, frame)?;
                Ok(self
                    .run
                    .memory
                    .get(&slot)
                    .cloned()
                    .unwrap_or(Value::UNKNOWN))
            }
            _ => Ok(Value::UNKNOWN),
        }
    }

    /// The value that the evaluator of constants has for an expression.
    pub(super) fn constant(&mut self, site: Site<'g>) -> Flow<'g> {
        let at = self.constants.beside(site);
        let val = self.constants.eval(site.node, at);
        self.convert(&val, site)
    }

    pub(super) fn convert(&mut self, val: &Val<'g>, site: Site<'g>) -> Flow<'g> {
        self.spend()?;
        Ok(match val {
            Val::Null => Value::Null,
            Val::Bool(holds) => Value::Bool(*holds),
            Val::Number(number) => Value::Number(*number),
            Val::Text(text) if text.is_known() && text.setting.is_none() => Value::text(&text.text),
            // A collection that starts empty is filled as the program runs.
            Val::List(items) if !items.is_empty() => Value::List(self.convert_items(items)?.into()),
            Val::Map(items) if !items.is_empty() => Value::Map(self.convert_items(items)?.into()),
            Val::Module(target) => Value::Module(*target),
            Val::Type(class) => Value::Class(*class),
            Val::Object(object) => self.new_object(self.constants.objects[*object].class),
            Val::Function(closure) => Value::Function(Function::at(closure.site)),
            Val::Opaque(made) if made.args.is_some() && made.site.key() != site.key() => {
                self.made_elsewhere(made.site)?
            }
            Val::Opaque(made) if !made.name.starts_with(UNKNOWN) => Value::library(&made.name),
            _ => Value::UNKNOWN,
        })
    }

    /// The result of a call that gave a constant its value, such as that of a guard's factory.
    fn made_elsewhere(&mut self, call: Site<'g>) -> Flow<'g> {
        if self.run.running.contains(&call.key()) {
            return Ok(Value::UNKNOWN);
        }
        let frame = self.new_frame(None, None);
        self.run.running.push(call.key());
        let result = self.eval(call, frame);
        self.run.running.pop();
        result
    }

    fn convert_items(&mut self, items: &[Item<'g>]) -> Flow<'g, Vec<Entry<'g>>> {
        let mut entries = Vec::new();
        for item in items {
            let value = match &item.val {
                // The calls in a table are not followed until one is wanted.
                Val::Opaque(made) if made.args.is_some() => Value::UNKNOWN,
                val => self.convert(val, item.site)?,
            };
            entries.push(Entry {
                key: item.key.clone(),
                value,
                site: item.site,
            });
        }
        if let Some(first) = items.first() {
            mark_listed(&mut entries, first.site);
        }
        Ok(entries)
    }

    /// What a constant or something of a library is, in the light of its `name`.
    pub(super) fn named(&mut self, value: Value<'g>, name: &str, site: Site<'g>) -> Value<'g> {
        let family = site.unit.family;
        match &value {
            Value::Library(full, _) if self.known.has_guard(family, full) => value,
            Value::Library(full, _)
                if self.known.lists(family, |rules| &rules.credentials, full) =>
            {
                self.missing()
            }
            Value::Library(full, _) if is_ambient(full, site) => {
                self.request_member(Names::last(full))
            }
            Value::Function(_)
            | Value::Class(_)
            | Value::Module(_)
            | Value::Refusal(_)
            | Value::Bool(_) => value,
            // The key of a context has no text, and its name must go wherever it is passed.
            Value::Unknown(_) | Value::Number(_) | Value::Object(..)
                if name.to_lowercase().ends_with("key") && vocabulary::names_identity(name) =>
            {
                Value::library(name)
            }
            _ => match vocabulary::denial_of_name(name) {
                Some(denial) if !matches!(&value, Value::Library(full, _) if Names::last(full) == name) => {
                    Value::Denied(Refusal { denial, site })
                }
                _ => value,
            },
        }
    }

    /// Calls what a language calls as it is read: a property, or a method that needs no brackets.
    pub(super) fn read(&mut self, value: Value<'g>, site: Site<'g>) -> Flow<'g> {
        let needs_no_brackets = site.unit.family.spec().has_open_classes;
        match &value {
            Value::Function(function) if function.site.node.kind() == Kind::Function => {
                let node = function.site.node;
                let is_property = node.tag() == Tag::Accessor
                    || node
                        .all(Role::Decorator)
                        .any(|decorator| decorator.text().ends_with("property"));
                if is_property || needs_no_brackets {
                    return self.call_own(function, Vec::new(), site);
                }
            }
            Value::Library(name, _) => {
                if let Some(guard) = self.known_guard(name, site) {
                    return Ok(guard);
                }
                if needs_no_brackets && site.node.role() != Role::Receiver {
                    self.note_unexplained(Names::last(name), site);
                }
            }
            _ => {}
        }
        Ok(value)
    }

    /// The denial that a class of errors or of responses stands for, by its name or its bases'.
    pub(super) fn denial_of_class(&mut self, class: Symbol) -> Option<Denial> {
        let project = self.facts.project();
        let own = self.constants.own_lineage(class);
        let mut names = own.iter().map(|class| class.get(project).name.as_str());
        names.find_map(vocabulary::denial_of_name).or_else(|| {
            let external = self.constants.external_lineage(class);
            external
                .iter()
                .find_map(|base| vocabulary::denial_of_name(Names::last(base)))
        })
    }
}

/// Whether a library's name stands for the current request or for a part of it.
fn is_ambient(name: &str, site: Site) -> bool {
    let last = Names::last(name);
    let is_global = last.starts_with("$_");
    let is_helper = last == name
        && !last.starts_with(char::is_uppercase)
        && !site.unit.family.spec().imports_run_modules();
    is_global
        || is_helper && vocabulary::asks_if_answered(last)
        || name.matches('.').count() <= 1 && AMBIENT.contains(&last)
        || (is_helper || vocabulary::names_current_user(last))
            && vocabulary::names_credentials(last)
            && !vocabulary::is_write(last)
            && !vocabulary::demands_access(last)
            && !vocabulary::verifies(last)
}
