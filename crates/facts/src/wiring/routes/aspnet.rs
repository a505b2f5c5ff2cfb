//! The conventions by which ASP.NET makes routes of a controller's methods.

use coderec_semantic::value::{Invocation, Item, PartialText, RouterKind, Site};
use coderec_syntax::{Decl, Flags, Kind, Role};

use super::annotations::{Action, Controller, Mapping};
use super::builder::RouteBuilder;
use super::guards::method_name;
use super::paths;
use super::tree::PathTemplate;
use crate::wiring::inflect::snake_case;

/// The base of the controllers of Web API 2, and the call that gives them a template. An action of
/// theirs answers the method that its name starts with.
const WEB_API: (&str, &str) = ("ApiController", "MapHttpRoute");

/// What stands in a path for the area, the controller and the action, each with its value.
pub(super) type Tokens = [(&'static str, PartialText); 3];

impl<'g> RouteBuilder<'_, 'g> {
    /// A verb with no path takes those of `[Route]`, a public method is an action even with no
    /// attribute, and an action with no path at all has that of a template.
    pub fn apply_conventions(
        &mut self,
        controller: &Controller<'g>,
        method: &Decl,
        site: Site<'g>,
        action: &mut Action<'g>,
    ) {
        let mappings = std::mem::take(&mut action.mappings).into_iter();
        let (mut verbs, mut placed): (Vec<_>, Vec<_>) =
            mappings.partition(|mapping| mapping.paths.is_empty());
        let methods: Vec<String> = verbs.iter().flat_map(|verb| verb.methods.clone()).collect();
        for route in placed.iter_mut().filter(|route| route.methods.is_empty()) {
            route.methods.clone_from(&methods);
            verbs.clear();
        }
        let has_path = !placed.is_empty() || !action.prefixes.is_empty();
        action.mappings = placed.into_iter().chain(verbs).collect();
        if action.mappings.is_empty() && self.is_action(controller, method, site) {
            action.mappings.push(Mapping::bare(controller.kind, site));
        }
        if has_path || action.mappings.is_empty() {
            return;
        }
        let bases = self.external_lineage(controller.class);
        let is_web_api = bases.iter().any(|base| &**base == WEB_API.0);
        let tokens = self.tokens(controller, method, site);
        let templates = self.templates_for(controller, &tokens, is_web_api);
        let Some(first) = templates.first() else {
            return action.mappings.clear();
        };
        action.roots = vec![first.branch];
        let takes = |name: &str| {
            let mut parameters = site
                .node
                .all(Role::Param)
                .filter_map(|own| own.get(Role::Target));
            is_web_api && parameters.any(|parameter| parameter.text() == name)
        };
        let filled = |template: &&PathTemplate| filled(template, controller, &tokens, takes);
        action.prefixes = templates.iter().map(filled).collect();
        for mapping in &mut action.mappings {
            if is_web_api && mapping.methods.is_empty() {
                let first_word = snake_case(&method.name);
                let named = first_word.split('_').next().and_then(paths::method_in);
                mapping
                    .methods
                    .push(named.unwrap_or_else(|| "POST".to_owned()));
            }
        }
    }

    fn is_action(&mut self, controller: &Controller<'g>, method: &Decl, site: Site<'g>) -> bool {
        let non_actions = &controller.kind.router.non_actions;
        let mut attributes = self
            .decorators(site)
            .into_iter()
            .filter_map(|(name, _)| name);
        let signature = method.signature.of(site.unit.body.text());
        let has_modifier = |modifier| signature.split_whitespace().any(|word| word == modifier);
        controller.is_declared
            // The flag for what is public is also on what is protected or internal.
            && has_modifier("public")
            && !method.flags.contains(Flags::STATIC)
            && !has_modifier("override")
            && !attributes.any(|name| non_actions.has(&name))
    }

    /// The templates that name an action, and the first that is for any of its area.
    fn templates_for(
        &self,
        controller: &Controller<'g>,
        tokens: &Tokens,
        is_web_api: bool,
    ) -> Vec<&PathTemplate> {
        let programs = &self.host.programs;
        let home = programs.home(&controller.site.unit.path);
        let mut found = Vec::new();
        let mut has_general = false;
        for template in &self.host.templates {
            let path = &template.path.text;
            let default = |name: &str| {
                let mut defaults = template.defaults.iter();
                defaults.find_map(|(key, value)| (key == name).then_some(value.as_str()))
            };
            let fits = |name: &str, value: &PartialText| {
                has_parameter(path, name)
                    || default(name).is_some_and(|own| own.eq_ignore_ascii_case(&value.text))
            };
            let own_area = template.area.as_ref().map(|area| &*area.text);
            let own_area = own_area.or(default("area")).filter(|area| !area.is_empty());
            let is_for_area = match (own_area, &controller.area) {
                (Some(own), Some(area)) => own.eq_ignore_ascii_case(&area.text),
                (Some(_), None) => false,
                (None, area) => has_parameter(path, "area") == area.is_some(),
            };
            let is_general = has_parameter(path, "controller");
            let site = self.host.branches[template.branch].site;
            if is_for_area
                && fits("controller", &tokens[1].1)
                && (fits("action", &tokens[2].1) || is_web_api && default("action").is_none())
                && !(is_general && has_general)
                && (method_name(site).node.text() == WEB_API.1) == is_web_api
                && !self.host.is_superseded(template.branch)
                && programs.runs_with(home, &site.unit.path)
            {
                has_general |= is_general;
                found.push(template);
            }
        }
        found
    }

    /// The value that an annotation on one of `sites` gives to a token.
    pub fn token(
        &mut self,
        kind: RouterKind<'g>,
        name: &str,
        sites: &[Site<'g>],
    ) -> Option<PartialText> {
        let names = kind.router.tokens.get(name)?;
        let mut decorators = sites.iter().flat_map(|site| self.decorators(*site));
        let (_, call) =
            decorators.find(|(name, _)| name.as_ref().is_some_and(|name| names.has(name)))?;
        call.args.first().map(Item::as_text)
    }

    pub fn tokens(&mut self, controller: &Controller<'g>, method: &Decl, site: Site<'g>) -> Tokens {
        let area = controller
            .area
            .clone()
            .unwrap_or_else(|| PartialText::hole("area"));
        let class = &controller.class.get(self.world.project).name;
        let renamed = self.token(controller.kind, "action", &[site]);
        let action =
            renamed.unwrap_or_else(|| PartialText::new(method.name.trim_end_matches("Async")));
        [
            ("[area]", area),
            (
                "[controller]",
                PartialText::new(class.trim_end_matches("Controller")),
            ),
            ("[action]", action),
        ]
    }
}

/// The name of the parameter that a segment of a template is.
fn parameter(segment: &str) -> Option<&str> {
    segment
        .strip_prefix('{')?
        .split(['}', ':', '=', '?'])
        .next()
}

fn has_parameter(template: &str, name: &str) -> bool {
    template
        .split('/')
        .any(|segment| parameter(segment) == Some(name))
}

/// The members of the first anonymous object among the arguments of `call`. Their values are as
/// they are written, without quotes.
pub(super) fn defaults(call: &Invocation) -> Vec<(String, String)> {
    let mut objects = call.args.iter().map(|arg| arg.site);
    let Some(object) = objects.find(|site| site.node.kind() == Kind::Opaque) else {
        return Vec::new();
    };
    let members = object.node.text().split(['{', ',', '}']);
    let pairs = members.filter_map(|member| member.split_once('='));
    let plain = |text: &str| text.trim().trim_matches('"').to_owned();
    pairs
        .map(|(key, value)| (plain(key).to_lowercase(), plain(value)))
        .collect()
}

/// The path that a template gives to one action. An optional parameter is left out, unless the
/// action `takes` it.
fn filled(
    template: &PathTemplate,
    controller: &Controller,
    tokens: &Tokens,
    takes: impl Fn(&str) -> bool,
) -> PartialText {
    let mut segments = Vec::new();
    for segment in template.path.text.split('/') {
        let name = parameter(segment).unwrap_or_default();
        let token = tokens
            .iter()
            .find(|(token, _)| token.trim_matches(['[', ']']) == name);
        let is_optional = segment.ends_with("?}")
            || (template.defaults.iter())
                .any(|(key, value)| key == name && value.ends_with(".Optional"));
        match token {
            Some((_, value)) if segment.contains(':') && name != "area" => {
                segments.push(transformed(controller, value));
            }
            Some((_, value)) => segments.push(value.text.to_string()),
            None if is_optional && !takes(name) => {}
            None => segments.push(segment.to_owned()),
        }
    }
    PartialText::new(&segments.join("/"))
}

/// What the project's transformer makes of a name.
fn transformed(controller: &Controller, name: &PartialText) -> String {
    match &controller.transformer {
        _ if !name.is_known() => name.text.to_string(),
        Some(transformer) => transformer.apply(&name.text),
        None => PartialText::hole(&name.text).text.to_string(),
    }
}

/// A path that starts with `/` or `~/` does not get its controller's prefix.
pub(super) fn full_path(
    controller: &Controller,
    prefix: &PartialText,
    path: &PartialText,
    tokens: &Tokens,
) -> PartialText {
    let router = controller.kind.router;
    let prefix = &prefix.derive(prefix.text.trim_start_matches('~'));
    let joined = match path.text.trim_start_matches('~').strip_prefix('/') {
        Some(absolute) => path.derive(absolute),
        None => paths::join(prefix, path, router.join),
    };
    let mut text = paths::of_router(&joined.text, router);
    for (token, value) in tokens {
        text = if controller.is_rewritten {
            text.replace(token, &transformed(controller, value))
        } else {
            text.replace(token, &value.text)
        };
    }
    joined.derive(&text)
}
