//! The conventions by which ASP.NET makes routes of a controller's methods.

use coderec_semantic::value::{HOLE, Item, PartialText, RouterKind, Site};
use coderec_syntax::{Decl, Flags, Role};

use super::annotations::{Action, Controller, Mapping};
use super::builder::RouteBuilder;
use super::paths;
use super::tree::PathTemplate;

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
            action.mappings.push(Mapping {
                kind: controller.kind,
                site: site.with(site.node.get(Role::Name).unwrap_or(site.node)),
                paths: Vec::new(),
                methods: Vec::new(),
                guards: Vec::new(),
                step: None,
            });
        }
        if has_path {
            return;
        }
        match self.template_for(controller) {
            Some(template) => {
                action.prefixes = vec![with_tokens(&template.path)];
                action.roots = vec![template.branch];
            }
            None => action.mappings.clear(),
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

    /// The template that a controller's project gives to the controllers of its area.
    fn template_for(&self, controller: &Controller<'g>) -> Option<&PathTemplate> {
        self.host.templates.iter().find(|template| {
            let path = &template.path.text;
            let is_for_area = match (&template.area, &controller.area) {
                (Some(own), Some(area)) => own.text.eq_ignore_ascii_case(&area.text),
                (Some(_), None) => false,
                (None, area) => path.contains("{area") == area.is_some(),
            };
            is_for_area
                && path.contains("{controller")
                && path.contains("{action")
                && !self.host.is_superseded(template.branch)
                && self.host.is_near(template.branch, controller.site)
        })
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

/// A template without its optional parts, and with tokens for its area, controller and action.
fn with_tokens(template: &PartialText) -> PartialText {
    let required: Vec<&str> = template
        .text
        .split('/')
        .filter(|part| !part.ends_with("?}"))
        .collect();
    let is_transformed = required
        .iter()
        .any(|part| part.starts_with("{controller:") || part.starts_with("{action:"));
    let mut path = paths::normal(&required.join("/"), false).replace("{area}", "[area]");
    for name in ["controller", "action"] {
        let mut token = format!("[{name}]");
        if is_transformed {
            token = format!("{}{token}{}", HOLE[0], HOLE[1]);
        }
        path = path.replace(&format!("{{{name}}}"), &token);
    }
    PartialText::new(&path)
}

/// A path that starts with `/` or `~/` does not get its controller's prefix.
pub(super) fn full_path(
    controller: &Controller,
    prefix: &PartialText,
    path: &PartialText,
    tokens: &Tokens,
) -> PartialText {
    let router = controller.kind.router;
    let joined = match path.text.trim_start_matches('~').strip_prefix('/') {
        Some(absolute) => path.derive(absolute),
        None => paths::join(prefix, path, router.join),
    };
    let mut text = paths::of_router(&joined.text, router);
    for (token, value) in tokens {
        let is_in_hole = text.contains(&format!("{}{token}", HOLE[0]));
        text = if controller.is_rewritten && value.is_known() && !is_in_hole {
            text.replace(token, &PartialText::hole(&value.text).text)
        } else {
            text.replace(token, &value.text)
        };
    }
    joined.derive(&text)
}
