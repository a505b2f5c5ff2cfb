//! What a declaration is called.

use coderec_packs::{Case, DefaultName, EndpointRule};
use coderec_semantic::Symbol;
use coderec_semantic::value::{Invocation, Item, PartialText, Site, Val};
use coderec_source::path;
use coderec_syntax::{Family, Role};
use heck::{ToKebabCase, ToSnakeCase};

use super::candidates::Candidate;
use super::{Declarations, Handler};
use crate::wiring::routes::guards::MAX_NAME;
use crate::wiring::routes::programs::Programs;

/// The names that the arguments of a call give.
pub(super) fn given_names(
    programs: &Programs,
    keys: &EndpointRule,
    call: &Invocation,
) -> Vec<String> {
    let first_key = call.args.first().and_then(|first| first.key.as_deref());
    if let Some(key) = first_key.filter(|_| keys.keyed) {
        return vec![key.to_owned()];
    }
    let is_name = |item: &&Item| {
        !matches!(
            item.val,
            Val::Function(_) | Val::Null | Val::Bool(_) | Val::Number(_)
        )
    };
    for pick in &keys.name.0 {
        let picked = call.picked(pick).into_iter().flat_map(Item::each);
        let names: Vec<String> = picked
            .filter(is_name)
            .filter_map(|item| name_in(programs, item))
            .collect();
        if !names.is_empty() {
            return names;
        }
    }
    Vec::new()
}

/// The name that a value stands for. A table of options stands for none.
fn name_in(programs: &Programs, item: &Item) -> Option<String> {
    let text = match &item.val {
        Val::Map(_) => return None,
        Val::Type(class) => return Some(class.get(programs.world.project).name.to_string()),
        // One annotation may describe the name by another.
        Val::Opaque(made) if made.site.node.text().starts_with('@') => {
            let mut arguments = made.arguments().iter();
            let inner =
                arguments.find(|arg| matches!(arg.key.as_deref(), None | Some("value" | "name")));
            return name_in(programs, inner?.each().first()?);
        }
        _ => item.as_text(),
    };
    let unit = item.site.unit;
    let mut frameworks = programs.world.graph.frameworks.iter();
    let with_settings = frameworks.find(|framework| {
        framework.speaks(Some(unit.family)) && !framework.pack.settings_files.is_empty()
    });
    let filled = with_settings.map(|framework| programs.fill(framework, &text, &unit.path));
    Some(filled.unwrap_or(text).text.to_string())
}

pub(super) fn joined(above: &str, separator: &str, own: &str) -> String {
    match (above, own) {
        (_, "") => above.to_owned(),
        ("", _) => own.to_owned(),
        _ if separator == "/" => format!(
            "{}/{}",
            above.trim_end_matches('/'),
            own.trim_start_matches('/')
        ),
        // The events of the main namespace of a socket go by their own names.
        ("/", _) => own.to_owned(),
        _ => format!("{above}{separator}{own}"),
    }
}

pub(super) fn in_case(name: &str, case: Option<Case>) -> String {
    let parts = name.split('.').map(|part| match case {
        Some(Case::Kebab) => part.to_kebab_case(),
        Some(Case::Snake) => part.to_snake_case(),
        None => part.to_owned(),
    });
    parts.collect::<Vec<_>>().join(".")
}

impl<'g> Declarations<'g> {
    /// The names of a declaration, or nothing if it is no endpoint because of them.
    pub fn names(
        &mut self,
        keys: &EndpointRule,
        given: &[String],
        candidate: &Candidate<'g>,
        class: Option<Symbol>,
        handler: Option<Handler<'g>>,
    ) -> Option<Vec<String>> {
        let world = self.world;
        let mut names = given.to_vec();
        if names.is_empty()
            && !keys.variants
            && !keys.field.is_empty()
            && let Some(setting) = class.and_then(|class| self.setting(class, &keys.field))
        {
            names.extend(
                setting
                    .each()
                    .iter()
                    .filter_map(|item| name_in(&self.programs, item)),
            );
        }
        let function = match handler {
            Some(Handler::Function(function)) => Some(function),
            _ => None,
        };
        if names.is_empty()
            && let Some(default) = keys.default
        {
            let owner = candidate
                .subject
                .or(class.and_then(|class| world.site(class)));
            let name = self.default_name(default, owner.or(function)?, function)?;
            names.push(in_case(&name, keys.case));
        }
        if names.is_empty() {
            names.extend(keys.otherwise.clone());
        }
        // A pattern of a message may be a table, which is then its name as it is written.
        if names.is_empty()
            && !keys.group
            && !keys.nested
            && let Some(item) = candidate
                .call
                .as_ref()
                .and_then(|call| call.one(&keys.name))
            && candidate.subject.is_some()
        {
            names.push(item.site.brief(MAX_NAME));
        }
        for name in &mut names {
            let part = keys
                .part
                .as_ref()
                .and_then(|part| part.0.captures(name)?.get(1));
            match part {
                Some(part) if keys.default == Some(DefaultName::File) => {
                    *name = part.as_str().replace('/', " ")
                }
                Some(part) => *name = part.as_str().to_owned(),
                None => {}
            }
        }
        // The further names of a command are its aliases.
        if keys.dispatched {
            names.truncate(1);
        }
        let had_names = !names.is_empty();
        names.retain(|name| keys.except.iter().all(|except| !except.0.is_match(name)));
        if let Some(prefix) = candidate
            .call
            .as_ref()
            .and_then(|call| call.one(&keys.prefix))
        {
            let prefix = name_in(&self.programs, prefix).unwrap_or_default();
            for name in &mut names {
                *name = joined(&prefix, " ", name);
            }
        }
        let needs_name = !keys.field.is_empty() && !keys.group && !keys.variants;
        if names.is_empty() && needs_name && !had_names {
            names.push(PartialText::hole("name").text.to_string());
        }
        (!names.is_empty() || !had_names).then_some(names)
    }

    fn default_name(
        &self,
        default: DefaultName,
        owner: Site,
        handler: Option<Site>,
    ) -> Option<String> {
        let project = self.world.project;
        let file = owner.unit.path.as_str();
        let stem = file.rsplit_once('.').map_or(file, |(stem, _)| stem);
        let symbol = self.world.around(owner)?;
        Some(match default {
            DefaultName::Own => symbol.get(project).name.to_string(),
            DefaultName::Qualified => self.qualified(symbol),
            DefaultName::File => stem.to_owned(),
            DefaultName::Dotted => {
                let is_package = |folder: &&str| {
                    !folder.is_empty() && project.id_in(folder, "__init__.py").is_some()
                };
                let packages = path::ancestors(path::parent(file)).take_while(is_package);
                let top = packages.last().map_or(path::parent(file), path::parent);
                let module = path::below(stem, top)?.trim_end_matches("/__init__");
                format!("{}.{}", module.replace('/', "."), symbol.get(project).name)
            }
            DefaultName::Parameter => {
                let declared = handler?.node.get(Role::Param)?.get(Role::Type)?;
                let message = declared.get(Role::TypeArg).unwrap_or(declared);
                message.path()?.pop()?.to_owned()
            }
        })
    }

    /// The name of a declaration with all that it is inside, as its language writes it.
    fn qualified(&self, symbol: Symbol) -> String {
        let Some(summary) = self.world.summary(symbol.file) else {
            return String::new();
        };
        let mut parts = Vec::new();
        for decl in summary
            .outward(Some(symbol.decl))
            .map(|id| summary.decl(id))
        {
            parts.push(decl.name.as_str());
            parts.extend(decl.subject.iter().flat_map(|owner| owner.rsplit('.')));
        }
        parts.reverse();
        let is_ruby = self.world.project[symbol.file].family() == Some(Family::Ruby);
        parts.join(if is_ruby { "::" } else { "." })
    }
}
