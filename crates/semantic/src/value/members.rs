//! Members of modules, tables, classes, objects and external values.

use coderec_source::path;
use coderec_syntax::{Family, Kind, Node, Role, Space};

use super::{Access, Evaluator, Host, InputStep, Opaque, Site, UNKNOWN, Val};
use crate::{Resolution, Symbol, Target};

/// A longer name is that of a chain of calls, which no pack has.
const MAX_NAME: usize = 240;

impl<'g, H: Host<'g>> Evaluator<'g, H> {
    /// Gives a field a value that comes from outside the code.
    pub fn assume(&mut self, field: Symbol, val: Val<'g>) {
        self.constants.insert(field, val);
    }

    /// The member `name` of `receiver`. One that `is_called` is never taken for a setting.
    pub fn member(
        &mut self,
        receiver: Val<'g>,
        name: &str,
        site: Site<'g>,
        is_called: bool,
    ) -> Val<'g> {
        let receiver = self.member_owner(receiver, name, site);
        let input = self.input_after(&receiver, || InputStep::Member(name.into()));
        let declared = self.declared_member(&receiver, name, site, is_called);
        if let Some(found) = declared.or_else(|| self.bound_method(&receiver, name, site)) {
            return match input {
                Some(input) => self.as_input(found, input, site),
                None => self.read_accessor(found, site),
            };
        }
        let owner = self.owner_name(&receiver, site);
        let full_name = match owner.as_str() {
            "" => name.into(),
            _ => format!("{owner}.{name}").into(),
        };
        let val = Val::from(Opaque {
            name: full_name,
            from: receiver,
            args: None,
            site,
            input,
        });
        if is_called {
            val
        } else {
            self.named(val, site)
        }
    }

    fn declared_member(
        &mut self,
        receiver: &Val<'g>,
        name: &str,
        site: Site<'g>,
        is_called: bool,
    ) -> Option<Val<'g>> {
        match receiver {
            Val::Map(_) => Some(receiver.entry(name)?.val.clone()),
            // `require("./x")` has already given the default export.
            Val::Function(_) | Val::Router(..) | Val::Type(_) | Val::List(_)
                if name == "default" && self.runs_script(site) =>
            {
                Some(receiver.clone())
            }
            Val::Module(target) => {
                if let Target::File(file) = target
                    && let Some(val) = self.json_member(*file, name, site)
                {
                    return Some(val);
                }
                let found = [Space::Value, Space::Type]
                    .into_iter()
                    .map(|space| self.look_up(site.unit.id, *target, name, space))
                    .find(|found| *found != Resolution::Nothing)?;
                Some(self.resolved(found, site))
            }
            // A URL of a file is its path here.
            Val::Text(_) if matches!(name, "pathname" | "href") => Some(receiver.clone()),
            Val::Type(class) => self.class_member(*class, name),
            Val::Object(object) => self.field(*object, name),
            Val::Opaque(_) | Val::Router(..) => {
                let access = Access::Member {
                    receiver,
                    name,
                    is_called,
                };
                H::external(self, access, site)
                    .or_else(|| standard_member(receiver.as_opaque()?, name, site))
            }
            _ => None,
        }
    }

    /// The name by which packs know the receiver of the member at `site`. That of an unknown
    /// receiver is its last written name after [`UNKNOWN`].
    fn owner_name(&mut self, receiver: &Val<'g>, site: Site<'g>) -> String {
        let written = site.node.get(Role::Receiver);
        let written_path = || Some(written?.path()?.join("."));
        let known = match receiver {
            Val::Opaque(opaque) if opaque.input.is_some() && &*opaque.name == UNKNOWN => None,
            Val::Opaque(opaque) if opaque.name.len() < MAX_NAME => Some(opaque.name.to_string()),
            Val::Type(class) => self.external_base(*class).or_else(written_path),
            Val::Object(object) => self.external_base(self.objects[*object].class),
            Val::Module(Target::Namespace(_)) => {
                written_path().map(|path| path.trim_start_matches('.').to_owned())
            }
            _ => None,
        };
        known.unwrap_or_else(|| {
            let last = written.and_then(last_name).unwrap_or(UNKNOWN);
            format!("{UNKNOWN}.{last}")
        })
    }

    /// What the call graph binds a member to, where its receiver is not known here.
    fn bound_method(&mut self, receiver: &Val<'g>, name: &str, site: Site<'g>) -> Option<Val<'g>> {
        // Only an extension method is the repository's own on something external.
        let is_external = receiver
            .name()
            .is_some_and(|name| !name.starts_with(UNKNOWN));
        let has_extensions = matches!(site.unit.family, Family::CSharp | Family::Kotlin);
        if is_external && !has_extensions || site.node.kind() != Kind::Member {
            return None;
        }
        let method = self.host.bound_method(site, name)?;
        let function = self.symbol(method).as_function()?.clone();
        Some(Val::Function(function.bound_to(receiver.clone())))
    }
}

fn last_name(node: Node<'_>) -> Option<&str> {
    match node.kind() {
        Kind::Name => Some(node.identifier()),
        _ => node.name(),
    }
}

/// A member of a standard library's value: the folder of the module, or the path of a URL.
fn standard_member<'g>(owner: &Opaque<'g>, name: &str, site: Site<'g>) -> Option<Val<'g>> {
    match (&*owner.name, name) {
        ("import.meta", "dirname") => {
            Some(Val::text(&format!("/{}", path::parent(&site.unit.path))))
        }
        ("urllib.parse.urlparse" | "urllib.parse.urlsplit" | "URL", "path" | "pathname") => {
            let url = owner.arguments().first()?;
            let (_, rest) = url.val.known()?.split_once("://")?;
            let path = rest.find('/').map_or("", |start| &rest[start..]);
            Some(Val::Text(url.as_text().derive(path)))
        }
        _ => None,
    }
}
