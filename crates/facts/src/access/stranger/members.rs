//! Members and entries: of the request, of the repository's objects, and of libraries.

use coderec_semantic::value::{Site, Val};
use coderec_semantic::{Resolution, Symbol, Target};
use coderec_syntax::{DeclKind, Kind, Node, Role, Space};

use super::expressions::negate;
use super::paths::{Comparison, Fit};
use super::value::{Entry, Function, Value, source_of};
use super::{Flow, Slot, Stranger};
use crate::access::fate::{Duty, Source};
use crate::access::vocabulary::{self, RequestPart};

/// A longer name is that of a chain of calls, which no pack has.
const MAX_NAME: usize = 240;
/// What a request is asked, to tell whether it opens a socket.
const OPENS_SOCKET: &str = "IsWebSocketRequest";
/// The members of a path or of an address that are the path again.
const SAME_PATH: [&str; 8] = [
    "value",
    "string",
    "tostring",
    "tolowercase",
    "tolower",
    "lower",
    "downcase",
    "asstr",
];

impl<'g> Stranger<'g> {
    pub(super) fn member(
        &mut self,
        receiver: Value<'g>,
        name: &str,
        site: Site<'g>,
        frame: usize,
    ) -> Flow<'g> {
        let receiver = match receiver {
            Value::Deferred(_) => self.force(receiver)?,
            other => other,
        };
        Ok(match &receiver {
            // Middleware that takes over such requests serves an endpoint of its own.
            _ if name == OPENS_SOCKET && self.duty == Duty::Guard => Value::Bool(false),
            Value::Given => self.request_member(name),
            Value::Missing if vocabulary::is_against_forgery(name) => Value::Unknown(Source::Input),
            Value::Missing
                if vocabulary::tests_absence(name) && !crate::has_word(name, &["id"]) =>
            {
                Value::Tested(true)
            }
            Value::Missing => self.stored(name).unwrap_or(Value::Missing),
            Value::Refusal(_) | Value::Denied(_) | Value::Failure => Value::UNKNOWN,
            Value::Path => match vocabulary::request_part(name) {
                RequestPart::Path => Value::Path,
                RequestPart::Input => Value::Unknown(Source::Input),
                _ if SAME_PATH.contains(&vocabulary::bare(name).as_str()) => Value::Path,
                _ => Value::UNKNOWN,
            },
            Value::Map(entries) => match receiver.entry(name) {
                Some(entry) => entry.value.clone(),
                // An option that is left out is unset, unless something unknown was spread in.
                None if entries.iter().all(|entry| entry.key.is_some()) => Value::Null,
                None => Value::UNKNOWN,
            },
            Value::List(entries) if matches!(name, "length" | "Length" | "Count") => {
                Value::Number(entries.len() as i64)
            }
            Value::Null if site.node.has(coderec_syntax::Flags::OPTIONAL) => Value::Null,
            Value::Module(target) => {
                let val = self
                    .constants
                    .member(Val::Module(*target), name, site, false);
                let value = self.convert(&val, site)?;
                self.named(value, name, site)
            }
            Value::Class(class) | Value::Object(class, _) => {
                return self.own_member(&receiver, *class, name, site, frame);
            }
            Value::Library(owner, _) if owner.len() < MAX_NAME => {
                let value = Value::library(&format!("{owner}.{name}"));
                self.named(value, name, site)
            }
            _ if vocabulary::names_current_user(name) => self.missing(),
            _ if matches!(name, "request" | "HttpContext") => Value::Given,
            // A row that was found by some input has fields which the caller did not send.
            Value::Unknown(Source::Input) if !is_of_input(site) => receiver,
            Value::Unknown(Source::Input) if self.is_presented(name) => self.missing_token(),
            Value::Unknown(Source::Input) if self.lacks(name) => Value::Null,
            Value::Unknown(Source::Request)
                if vocabulary::request_part(name) == RequestPart::Credentials =>
            {
                self.missing()
            }
            Value::Unknown(Source::Request)
                if vocabulary::request_part(name) == RequestPart::Path =>
            {
                self.path()
            }
            other => Value::Unknown(other.source()),
        })
    }

    /// Whether an input of this name is credentials. A handler may take a token from anyone, as one
    /// that resets a password does.
    fn is_presented(&self, name: &str) -> bool {
        self.duty == Duty::Guard && (vocabulary::names_secret(name) || name.ends_with("_key"))
    }

    /// Whether the request lacks the header or the input `name` by being plain.
    fn lacks(&mut self, name: &str) -> bool {
        // A router puts these among the inputs, and every request has such headers.
        const ALWAYS: [&str; 7] = [
            "controller",
            "action",
            "format",
            "id",
            "host",
            "accept",
            "useragent",
        ];
        let is_in_path =
            self.path_fit(format!("{{{name}}}").into(), Comparison::Part) == Some(Fit::Yes);
        let lacks =
            self.is_plain && !is_in_path && !ALWAYS.contains(&vocabulary::bare(name).as_str());
        self.observed.reads_extras |= lacks;
        lacks
    }

    fn stored(&self, name: &str) -> Option<Value<'g>> {
        self.run.memory.get(&Slot::Stored(name.into())).cloned()
    }

    pub(super) fn request_member(&mut self, name: &str) -> Value<'g> {
        if let Some(stored) = self.stored(name) {
            return stored;
        }
        // A run ends as soon as the request is answered.
        if vocabulary::asks_if_answered(name) {
            return Value::Bool(false);
        }
        match vocabulary::request_part(name) {
            RequestPart::Credentials => self.missing(),
            RequestPart::Input => Value::Unknown(Source::Input),
            RequestPart::Path => self.path(),
            RequestPart::Method => self.method(),
            RequestPart::Holder => Value::Given,
            RequestPart::Other => Value::Unknown(Source::Request),
        }
    }

    fn own_member(
        &mut self,
        receiver: &Value<'g>,
        class: Symbol,
        name: &str,
        site: Site<'g>,
        frame: usize,
    ) -> Flow<'g> {
        if let Value::Object(_, object) = receiver
            && let Some(value) = self.run.memory.get(&Slot::Field(*object, name.into()))
            && !matches!(value, Value::Unknown(Source::State))
        {
            return Ok(value.clone());
        }
        let is_inherited = site.node.get(Role::Receiver).is_some_and(|written| {
            written.kind() == Kind::Super
                || written
                    .get(Role::Callee)
                    .is_some_and(|callee| callee.text() == "super")
        });
        let owner = if is_inherited {
            self.class_around(site).unwrap_or(class)
        } else {
            class
        };
        let member = self.declaration(owner, name, is_inherited);
        let project = self.facts.project();
        if vocabulary::holds_request(&class.get(project).name)
            && vocabulary::names_credentials(name)
            && !vocabulary::is_write(name)
            && member.is_none_or(|member| member.get(project).kind != DeclKind::Function)
        {
            return Ok(self.missing());
        }
        if self.is_set_by_guard(name, site) {
            return Ok(self.missing());
        }
        let Some(member) = member else {
            return self.inherited_member(receiver, owner, name, site, frame);
        };
        let Some(declared) = self.constants.program.site(member) else {
            return Ok(Value::UNKNOWN);
        };
        let initial = declared
            .node
            .get(Role::Value)
            .filter(|_| declared.node.kind() == Kind::Field);
        if let Some(lambda) = initial.filter(|initial| initial.kind() == Kind::Lambda) {
            return Ok(Value::Function(
                Function::at(declared.with(lambda)).on(receiver.clone()),
            ));
        }
        let val = self.constants.symbol(member);
        Ok(match self.convert(&val, site)? {
            Value::Function(function) => Value::Function(function.on(receiver.clone())),
            Value::Unknown(_) | Value::Null if vocabulary::names_current_user(name) => {
                self.missing()
            }
            Value::Unknown(_) | Value::Null | Value::Library(..) if name == "request" => {
                Value::Given
            }
            // A field that starts empty is set later, by code that is not seen here.
            Value::Null => Value::UNKNOWN,
            value => self.named(value, name, site),
        })
    }

    /// Whether a field is for the caller, and a function of this file that is named for access sets
    /// it. That is an earlier filter, which leaves it empty for a stranger.
    fn is_set_by_guard(&self, field: &str, site: Site<'g>) -> bool {
        if !vocabulary::names_identity(field) || site.node.kind() != Kind::Member {
            return false;
        }
        let sets_field = |node: Node| {
            node.kind() == Kind::Assign
                && node
                    .get(Role::Target)
                    .is_some_and(|target| target.text() == site.node.text())
        };
        let mut functions = site
            .unit
            .body
            .root()
            .walk()
            .filter(|node| node.kind() == Kind::Function);
        functions.any(|function| {
            let name = function.name().unwrap_or_default();
            (vocabulary::speaks_of_access(name) || vocabulary::names_current_user(name))
                && function.walk().any(sets_field)
        })
    }

    /// The declaration of a member of `class`, or only of its bases.
    fn declaration(&mut self, class: Symbol, name: &str, is_inherited: bool) -> Option<Symbol> {
        let lineage = self.constants.own_lineage(class);
        for own in lineage.into_iter().skip(usize::from(is_inherited)) {
            let found = self
                .constants
                .look_up(own.file, Target::Decl(own), name, Space::Value);
            if let Resolution::Own(Target::Decl(member)) = found {
                return Some(member);
            }
        }
        None
    }

    /// A member that the repository does not declare, and a library's base may have.
    fn inherited_member(
        &mut self,
        receiver: &Value<'g>,
        class: Symbol,
        name: &str,
        site: Site<'g>,
        frame: usize,
    ) -> Flow<'g> {
        let is_entry = self.is_entry_method(site.unit.family, name);
        if is_entry && let Some(guard) = self.base_guard(receiver, class, frame)? {
            return Ok(guard);
        }
        let bases = self.constants.external_lineage(class);
        for base in &bases {
            let full = format!("{base}.{name}");
            if self
                .known
                .lists(site.unit.family, |rules| &rules.credentials, &full)
            {
                return Ok(self.missing());
            }
        }
        if vocabulary::names_current_user(name) {
            return Ok(self.missing());
        }
        // A field that the constructor is given has a type, which may be a library's.
        if site.node.kind() == Kind::Member
            && let typed @ (Value::Library(..) | Value::Object(..)) = self.constant(site)?
            && bases
                .iter()
                .all(|base| !matches!(&typed, Value::Library(full, _) if full.starts_with(&**base)))
        {
            return Ok(typed);
        }
        let Some(base) = bases.first() else {
            return Ok(Value::UNKNOWN);
        };
        let is_part = matches!(receiver, Value::Object(..))
            && !name.starts_with('@')
            && !vocabulary::verifies(name);
        Ok(match vocabulary::request_part(name) {
            RequestPart::Holder | RequestPart::Credentials | RequestPart::Input if is_part => {
                self.request_member(name)
            }
            _ => Value::library(&format!("{base}.{name}")),
        })
    }

    /// `table[key]`, or a call that gets an entry by its key.
    pub(super) fn index(
        &mut self,
        table: Value<'g>,
        keys: &[Entry<'g>],
        site: Site<'g>,
        frame: usize,
    ) -> Flow<'g> {
        let Some(key) = keys.first() else {
            return Ok(Value::Unknown(table.source()));
        };
        // The key of a context is often a constant with no text, whose name says what it is for.
        let is_name = matches!(
            key.site.node.kind(),
            Kind::Name | Kind::Member | Kind::Record | Kind::Type | Kind::Call
        );
        let is_constant = matches!(
            key.value,
            Value::Unknown(Source::State)
                | Value::Library(..)
                | Value::Number(_)
                | Value::Object(..)
                | Value::Class(_)
        );
        let written = (is_name && is_constant).then(|| key.site.node.text());
        let of_constant = match &key.value {
            Value::Library(name, _) => Some(coderec_packs::Names::last(name)),
            _ => None,
        };
        let name = key.value.as_text().or(of_constant).or(written);
        Ok(match (&table, &key.value, name) {
            (_, Value::Missing, _) => Value::Missing,
            // `Users[Member]` gives a generic class its arguments.
            (Value::Library(..) | Value::Class(_), Value::Class(_), _) => table,
            (Value::Map(_), Value::Path, _) => {
                let fits = self.contains(&table, keys, site, frame)?;
                negate(negate(fits))
            }
            (Value::List(entries), Value::Number(position), _) => {
                let found = usize::try_from(*position)
                    .ok()
                    .and_then(|position| entries.get(position));
                found.map_or(Value::UNKNOWN, |entry| entry.value.clone())
            }
            (Value::Given, _, Some(name)) => match self.request_member(name) {
                Value::Unknown(_) if self.lacks(name) => Value::Null,
                // A header such as `Content-Type` is not the body.
                Value::Unknown(Source::Input)
                    if name.contains('-') && !vocabulary::is_against_forgery(name) =>
                {
                    Value::Unknown(Source::Request)
                }
                value => value,
            },
            (Value::Unknown(Source::Request), _, Some(name))
                if vocabulary::names_credentials(name) =>
            {
                self.missing()
            }
            (Value::Map(_) | Value::Missing | Value::Unknown(Source::Input), _, Some(name))
                if key.value.as_text().is_some() || !matches!(table, Value::Map(_)) =>
            {
                return self.member(table, name, site, frame);
            }
            (Value::Missing, ..) => Value::Missing,
            _ => Value::Unknown(table.source().max(source_of(keys))),
        })
    }
}

/// Whether a member is taken from something that is named as a request's input is.
fn is_of_input(site: Site) -> bool {
    let owner = site
        .node
        .get(Role::Receiver)
        .filter(|_| site.node.kind() == Kind::Member);
    owner.is_none_or(|owner| vocabulary::names_input(owner.text()))
}
