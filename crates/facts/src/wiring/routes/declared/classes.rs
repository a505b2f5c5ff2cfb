//! What a class that is declared an endpoint says: its handler, its members and its settings.

use coderec_packs::{DefaultName, EndpointRule, Names};
use coderec_semantic::Symbol;
use coderec_semantic::value::{Item, Site, Val, word};
use coderec_syntax::{Flags, Kind, Modifiers, Node, Role, Tag};

use super::{Declarations, Handler};
use crate::wiring::routes::handled_by::methods_of;
use crate::wiring::routes::trace::{annotations, called_name, callee_of};

impl<'g> Declarations<'g> {
    /// Whether a class is there to be inherited from.
    pub fn is_abstract(&self, class: Symbol) -> bool {
        let decl = class.get(self.world.project);
        let name = Names::last(&decl.name);
        let is_named_so =
            name.starts_with("Base") || name.ends_with("Base") || name.starts_with("Application");
        decl.modifiers.contains(Modifiers::ABSTRACT)
            || is_named_so && self.world.may_have_subclass(class)
    }

    /// The method that handles a class's endpoint. Where a parameter names the endpoint, it is each
    /// overload.
    pub fn handlers_in(&mut self, keys: &EndpointRule, class: Symbol) -> Vec<Handler<'g>> {
        let world = self.world;
        let methods = match keys.method[..] {
            [] => Vec::new(),
            _ => methods_of(&mut self.tracer, class),
        };
        for wanted in &keys.method {
            let mut found = Vec::new();
            for site in methods.iter().filter_map(|method| world.site(*method)) {
                let has_name = match wanted.strip_prefix('@') {
                    Some(annotation) => {
                        let all = annotations(&mut self.tracer, site);
                        all.iter().any(|(name, _)| Names::last(name) == annotation)
                    }
                    None => site.node.name() == Some(wanted),
                };
                if has_name {
                    found.push(Handler::Function(site));
                }
            }
            if keys.default != Some(DefaultName::Parameter) {
                found.truncate(1);
            }
            if !found.is_empty() {
                return found;
            }
        }
        vec![Handler::Class(class)]
    }

    /// Declares each public method of `class` below `parent`.
    pub fn add_members(&mut self, parent: usize, class: Symbol) {
        let world = self.world;
        let rule = self.all[parent].rule;
        let mut seen = Vec::new();
        for method in methods_of(&mut self.tracer, class) {
            let decl = method.get(world.project);
            let name = decl.name.as_str();
            let Some(site) = world.site(method).filter(|_| !seen.contains(&name)) else {
                continue;
            };
            seen.push(name);
            let mut patterns = rule.keys.members.iter();
            let Some(own_name) = patterns.find_map(|pattern| pattern.0.captures(name)?.get(1))
            else {
                continue;
            };
            // The flag for what is public is also on what is protected.
            let mut keywords = decl.signature.of(site.unit.body.text()).split_whitespace();
            if !decl.flags.contains(Flags::PUBLIC)
                || keywords.any(|keyword| keyword == "protected")
                || decl.flags.contains(Flags::STATIC)
                || decl.modifiers.contains(Modifiers::OVERRIDE)
                || site.node.tag() == Tag::Constructor
                || rule.keys.method.iter().any(|handler| handler == name)
                || rule
                    .keys
                    .except
                    .iter()
                    .any(|except| except.0.is_match(own_name.as_str()))
            {
                continue;
            }
            let id = self.push(rule, site, Some(site));
            self.all[id].names = vec![own_name.as_str().to_owned()];
            self.all[id].handler = Some(Handler::Function(site));
            self.all[id].guards = self.annotated_guards(rule, site);
            self.put_below(id, Some(parent), Vec::new());
        }
    }

    /// The value that a class or one of its bases gives by a field, a call or an option with one of
    /// these names.
    pub fn setting(&mut self, class: Symbol, names: &[String]) -> Option<Item<'g>> {
        let world = self.world;
        for name in names {
            let fields = [name.clone(), format!("${name}")];
            if let Some(field) = fields
                .iter()
                .find_map(|name| self.tracer.declaration(class, name))
                && let Some(site) = world.site(field)
                && let val @ (Val::Text(_) | Val::List(_)) = self.tracer.symbol(field)
            {
                return Some(Item::new(val, site));
            }
        }
        let is_wanted = |name: &str| names.iter().any(|wanted| wanted == name);
        let value = |node: Node<'g>| match node.kind() {
            Kind::Pair if is_wanted(word(node.get(Role::Name)?)) => node.get(Role::Value),
            Kind::Call if callee_of(node)?.kind() == Kind::Super => {
                node.get(Role::Arg).filter(|_| is_wanted("super"))
            }
            Kind::Call if is_wanted(called_name(node)?) => node.get(Role::Arg),
            _ => None,
        };
        let lineage = self.tracer.own_lineage(class);
        let mut sites = lineage.into_iter().filter_map(|own| world.site(own));
        let site: Site = sites.find_map(|own| Some(own.with(own.node.walk().find_map(value)?)))?;
        let at = self.tracer.beside(site);
        Some(self.tracer.item(site.node, at))
    }
}
