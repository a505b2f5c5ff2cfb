//! Guards that are classes.

use coderec_packs::Names;
use coderec_semantic::Symbol;
use coderec_semantic::value::Site;
use coderec_syntax::{DeclKind, Family, Kind, Node, Role};

use super::library::takes_caller;
use super::value::{Entry, Function, Value};
use super::{Exit, Flow, Stranger};
use crate::GuardArgument;
use crate::access::vocabulary;

/// The methods that make a class a guard where no pack names one.
pub(super) const ENTRY_METHODS: [&str; 6] = [
    "__call__",
    "__invoke",
    "call",
    "handle",
    "ServeHTTP",
    "dispatch",
];

impl<'g> Stranger<'g> {
    /// Runs each method by which a class is a guard.
    pub(super) fn run_class(
        &mut self,
        value: &Value<'g>,
        class: Symbol,
        site: Site<'g>,
        layers: u8,
    ) -> Flow<'g, ()> {
        let object = match value {
            Value::Class(_) => self.new_object(class),
            other => other.clone(),
        };
        let methods = self.entry_methods(&object, class);
        if methods.is_empty() {
            let frame = self.new_frame(None, None);
            return match self.base_guard(&object, class, frame)? {
                Some(guard) => self.run_guard(guard, site, layers - 1, false),
                None if vocabulary::speaks_of_access(&class.get(self.facts.project()).name) => {
                    Err(Exit::Unsure(site))
                }
                None => Ok(()),
            };
        }
        for method in methods {
            match self.run_guard(Value::Function(method), site, layers - 1, false) {
                Err(Exit::Pass) => {}
                other => other?,
            }
        }
        Ok(())
    }

    /// Calls a guard's method with what its route gives it, such as the options of a plug.
    pub(super) fn call_configured(
        &mut self,
        function: &Function<'g>,
        arguments: &[GuardArgument],
    ) -> Flow<'g> {
        let site = function.site;
        let mut entries = Vec::new();
        for argument in arguments {
            let value = match argument {
                GuardArgument::Request => Value::Given,
                GuardArgument::Text(text) => Value::text(text),
                GuardArgument::Options { written, prepare } => {
                    let options = self.options(written.and_then(|key| self.site(key)))?;
                    match prepare.and_then(|symbol| self.constants.program.site(symbol)) {
                        Some(prepare) => {
                            let given = [Entry::new(options, site)];
                            self.invoke(&Function::at(prepare), Some(&given))?
                        }
                        None => options,
                    }
                }
            };
            entries.push(Entry::new(value, site));
        }
        let result = self.invoke(function, Some(&entries));
        let last_parameter = site.node.all(Role::Param).last();
        if last_parameter.is_some_and(|parameter| vocabulary::names_rights(parameter.text())) {
            let texts = entries.iter().filter_map(|entry| entry.value.as_text());
            for right in texts {
                if !self.observed.requires.iter().any(|known| known == right) {
                    self.observed.requires.push(right.to_owned());
                }
            }
        }
        result
    }

    /// The options that are written at a place. A list of keywords is a table.
    fn options(&mut self, written: Option<Site<'g>>) -> Flow<'g> {
        let Some(written) = written else {
            return Ok(Value::Map([].into()));
        };
        let frame = self.new_frame(None, None);
        let value = self.eval(written, frame)?;
        // The guard calls such a function in a way that is not followed, and it may be the check.
        if names_function(&value) {
            self.run.unexplained.get_or_insert(written);
        }
        Ok(match (&value, value.entries()) {
            (Value::List(_), []) => Value::Map([].into()),
            (Value::List(_), [only]) if matches!(only.value, Value::Map(_)) => only.value.clone(),
            _ => value,
        })
    }

    pub(super) fn is_entry_method(&self, family: Family, name: &str) -> bool {
        ENTRY_METHODS.contains(&name) || self.is_guard_method(family, name)
    }

    /// Whether a pack says that a method of this name makes its class a guard.
    pub fn is_guard_method(&self, family: Family, name: &str) -> bool {
        self.known.lists(family, |rules| &rules.methods, name)
            || self.known.lists(family, |rules| &rules.predicates, name)
    }

    fn entry_methods(&mut self, object: &Value<'g>, class: Symbol) -> Vec<Function<'g>> {
        let project = self.facts.project();
        let Some(family) = project[class.file].family() else {
            return Vec::new();
        };
        let mut of_packs = self.known.listed(family, |rules| &rules.predicates);
        of_packs.extend(self.known.listed(family, |rules| &rules.methods));
        let mut methods: Vec<Function> = Vec::new();
        for names in [&of_packs[..], &ENTRY_METHODS[..]] {
            for name in names {
                if let Some(method) = self.constants.declaration(class, Names::last(name))
                    && method.get(project).kind == DeclKind::Function
                    && let Some(site) = self.constants.program.site(method)
                    && methods.iter().all(|known| known.site.key() != site.key())
                {
                    methods.push(Function::at(site).on(object.clone()));
                }
            }
            if !methods.is_empty() {
                break;
            }
        }
        methods
    }

    /// The first method by which a class or an object is a guard.
    pub(super) fn entry_method(&mut self, value: &Value<'g>) -> Option<Function<'g>> {
        let (Value::Class(class) | Value::Object(class, _)) = value else {
            return None;
        };
        self.entry_methods(value, *class).into_iter().next()
    }

    /// The library's guard that a class extends. If the class has a method that is given the caller,
    /// the decision is that method's.
    pub(super) fn base_guard(
        &mut self,
        object: &Value<'g>,
        class: Symbol,
        frame: usize,
    ) -> Flow<'g, Option<Value<'g>>> {
        let program = self.constants.program;
        let mut hook = None;
        for own in self.constants.own_lineage(class) {
            let Some(site) = program.site(own) else {
                continue;
            };
            let members = site.node.all(Role::Body).flat_map(Node::children);
            let mut methods = members
                .filter(|member| member.kind() == Kind::Function)
                .map(|method| Function::at(site.with(method)));
            hook = hook.or_else(|| methods.find(takes_caller));
            for base in site.node.all(Role::Base) {
                let own_frame = self.new_frame(None, self.run.frames[frame].this.clone());
                if let mut guard @ Value::Guard(..) = self.eval(site.with(base), own_frame)? {
                    // The options of the base are among the arguments that the object was made with.
                    if let Value::Object(_, id) = object
                        && base.kind() != Kind::Call
                        && let Some(made_at) = self.run.made_at.get(id).copied()
                        && let Value::Library(name, _) = self.constant(site.with(base))?
                    {
                        guard = self.known_guard(&name, made_at).unwrap_or(guard);
                    }
                    return Ok(Some(
                        hook.map_or(guard, |hook| Value::Deferred(hook.on(object.clone()))),
                    ));
                }
            }
        }
        Ok(None)
    }
}

/// Whether a value is or holds a function that is given by its module and its name.
fn names_function(value: &Value) -> bool {
    if let [module, name, ..] = value.entries()
        && module.key.is_none()
        && matches!(
            module.value,
            Value::Class(_) | Value::Module(_) | Value::Library(..)
        )
        && name.site.node.kind() == Kind::Key
    {
        return true;
    }
    value
        .entries()
        .iter()
        .any(|entry| names_function(&entry.value))
}
