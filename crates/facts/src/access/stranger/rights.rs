//! What decorators store on a handler for a guard to read, and the roles and permissions that they name.

use coderec_semantic::value::Site;
use coderec_syntax::{Family, Kind, Role};

use super::value::{Entry, Value};
use super::{Flow, Stranger};
use crate::access::{known, vocabulary};

impl<'g> Stranger<'g> {
    /// What a decorator of the handler, or else of its controller or a base of that, has stored under
    /// the first of `keys`.
    pub(super) fn metadata(&mut self, keys: &[Entry<'g>]) -> Flow<'g> {
        self.observed.reads_endpoint = true;
        self.note_question(super::questions::Question::Handler);
        let (Some(key), Some(handler)) = (keys.first(), self.request.handler) else {
            return Ok(Value::UNKNOWN);
        };
        let mut owners = vec![handler];
        if let Some(class) = self
            .request
            .controller
            .or_else(|| self.class_around(handler))
        {
            let lineage = self.constants.own_lineage(class).into_iter();
            owners.extend(lineage.filter_map(|own| self.constants.program.site(own)));
        }
        for owner in owners {
            for decorator in owner
                .node
                .all(Role::Decorator)
                .filter_map(|node| node.get(Role::Value))
            {
                let site = owner.with(decorator);
                let frame = self.new_frame(None, None);
                // A decorator that is its own key stores its argument.
                let found = if decorator
                    .get(Role::Callee)
                    .is_some_and(|callee| callee.text() == key.site.node.text())
                {
                    let mut arguments = self.entries(site, decorator.all(Role::Arg), frame)?;
                    Some(
                        arguments
                            .pop()
                            .map_or(Value::Bool(true), |argument| argument.value),
                    )
                } else {
                    let tried = self.attempt(|this| this.eval(site, frame));
                    tried.and_then(|(value, _)| self.stored_by(&value, key, site.unit.family))
                };
                if let Some(value) = found {
                    if vocabulary::names_rights(key.site.node.text()) {
                        let rights = self.rights_among(site, |_| true);
                        self.observed.requires.extend(rights);
                    }
                    return Ok(value);
                }
            }
        }
        Ok(if matches!(key.value, Value::Unknown(_)) {
            Value::UNKNOWN
        } else {
            Value::Null
        })
    }

    /// What `decorator`, or one that it is made of, stores under `key`.
    fn stored_by(
        &self,
        decorator: &Value<'g>,
        key: &Entry<'g>,
        family: Family,
    ) -> Option<Value<'g>> {
        let Value::Library(name, arguments) = decorator else {
            return None;
        };
        if let [own_key, value] = &arguments[..]
            && self
                .known
                .lists(family, |rules| &rules.writes_metadata, name)
        {
            // A constant with no value that can be compared, such as a symbol, goes by its name.
            let is_same = own_key
                .value
                .equals(&key.value)
                .unwrap_or_else(|| own_key.site.node.text() == key.site.node.text());
            return is_same.then(|| value.value.clone());
        }
        arguments
            .iter()
            .find_map(|part| self.stored_by(&part.value, key, family))
    }

    /// The roles and permissions among the arguments of the call that gives a guard. They are those
    /// whose key, parameter or callee is named for them.
    pub(super) fn named_rights(&mut self, call: Site<'g>) -> Vec<String> {
        let Some(callee) = call.node.get(Role::Callee) else {
            return Vec::new();
        };
        let at = self.constants.beside(call);
        let function = self.constants.eval(callee, at);
        let function = self.constants.default_export(function, call);
        let parameters = function
            .as_function()
            .into_iter()
            .flat_map(|function| function.site.node.all(Role::Param));
        let mut names = parameters
            .filter_map(|parameter| parameter.get(Role::Target))
            .filter(|target| target.kind() == Kind::Binding);
        let is_for_rights = vocabulary::names_rights(callee.name().unwrap_or(callee.text()))
            || names.any(|name| vocabulary::names_rights(name.text()));
        self.rights_among(call, |key| {
            key.map_or(is_for_rights, vocabulary::names_rights)
        })
    }

    /// The rights among the arguments of a call, and in its tables, whose key `is_wanted`.
    fn rights_among(
        &mut self,
        call: Site<'g>,
        is_wanted: impl Fn(Option<&str>) -> bool,
    ) -> Vec<String> {
        let at = self.constants.beside(call);
        let (_, call) = self.constants.parts(call.node, at);
        let mut rights = Vec::new();
        for argument in call.args.iter() {
            let options = argument.val.entries();
            for option in if options.is_empty() {
                std::slice::from_ref(argument)
            } else {
                options
            } {
                if is_wanted(option.key.as_deref()) {
                    let named = option
                        .each()
                        .iter()
                        .filter(|item| item.site.node.kind() != Kind::Call);
                    rights.extend(named.filter_map(known::right));
                }
            }
        }
        rights
    }
}
