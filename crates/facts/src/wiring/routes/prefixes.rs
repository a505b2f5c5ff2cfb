//! Prefixes that options, annotations and settings give to routes which are declared elsewhere.

use coderec_packs::{Join, Names, Prefix, Protocol, Selector};
use coderec_semantic::value::{PartialText, Site};
use coderec_semantic::{Framework, Symbol};
use coderec_source::redact;
use coderec_syntax::{Kind, Node, Role};

use super::builder::RouteBuilder;
use super::{Route, elements, paths};

/// The names that C# has for the empty text.
const EMPTY_TEXTS: [&str; 2] = ["string.Empty", "String.Empty"];

/// One place that gives a prefix.
pub(super) struct Given<'g> {
    pub file: &'g str,
    pub path: PartialText,
    /// The class whose code gives it.
    class: Option<Symbol>,
    /// The code that picks the controllers.
    only: Option<Site<'g>>,
}

fn has_path(route: &Route) -> bool {
    matches!(route.protocol, Protocol::Http | Protocol::Websocket)
}

/// Whether the arguments of `call` name one of `classes`, directly or through a variable.
fn is_given_class(call: Site, classes: &Names) -> bool {
    let names_class = |code: Node| code.walk().any(|node| classes.has(node.text()));
    call.node.all(Role::Arg).any(|argument| {
        let variable = call.unit.body.scopes.get(argument.id());
        names_class(variable.map_or(argument, |bound| argument.at(bound.declarer)))
    })
}

/// Puts `prefix` into the path of a route, after `start` if it starts with that.
fn insert(route: &mut Route, start: Option<PartialText>, prefix: &PartialText) {
    let start = start.map(|start| paths::finish(&start.text));
    let start = start
        .filter(|start| route.path.starts_with(start))
        .unwrap_or_default();
    let prefix = prefix.derive(&paths::normal(
        prefix.text.trim_end_matches(['*', '/']),
        false,
    ));
    let rest = PartialText::new(&route.path[start.len()..]);
    let front = paths::join(&PartialText::new(&start), &prefix, Join::Slash);
    route.path = paths::finish(&paths::join(&front, &rest, Join::Nested).text);
    if let Some(setting) = &prefix.setting {
        route
            .prefix_setting
            .get_or_insert_with(|| redact::clean(setting).into_owned());
    }
}

impl<'g> RouteBuilder<'_, 'g> {
    pub fn apply_prefixes(&mut self, routes: &mut [Route]) {
        let programs = self.host.programs.clone();
        // Controllers got the prefix of the settings with their root.
        for route in routes.iter_mut().filter(|route| has_path(route)) {
            if let Some(kind) = self.kind_of(route)
                && kind.router.controllers.is_empty()
                && !kind.framework.pack.settings_files.is_empty()
                && let Some(prefix) = programs.prefix(
                    kind.framework,
                    &kind.router.prefix_setting,
                    &route.declared.file,
                )
            {
                insert(route, None, &prefix);
            }
        }
        for framework in &self.world.graph.frameworks {
            for rule in &framework.pack.prefix {
                let given = self.given_prefixes(framework, rule);
                if given.is_empty() {
                    continue;
                }
                let replacements = self.given_in_code(framework, &rule.replaced_by, &rule.only);
                for route in routes.iter_mut().filter(|route| has_path(route)) {
                    if self.is_covered(framework, rule.covers, route)
                        && let Some(prefix) = self.prefix_among(&given, route)
                    {
                        let prefix = self.replacement(&replacements, route).unwrap_or(prefix);
                        let start = self.kind_of(route).and_then(|kind| {
                            programs.prefix(
                                framework,
                                &kind.router.prefix_setting,
                                &route.declared.file,
                            )
                        });
                        insert(route, start, &prefix);
                    }
                }
            }
        }
    }

    fn given_prefixes(&mut self, framework: &'g Framework, rule: &Prefix) -> Vec<Given<'g>> {
        let mut found = Vec::new();
        for (file, root) in elements::documents(self.world.project, &rule.elements) {
            for (entry, element) in root
                .iter()
                .flat_map(|root| elements::find(root, &rule.elements))
            {
                let path = element
                    .values(&entry.paths)
                    .first()
                    .copied()
                    .map(PartialText::new);
                found.extend(path.map(|path| Given {
                    file,
                    path,
                    class: None,
                    only: None,
                }));
            }
        }
        if rule.mounts.is_empty() {
            found.extend(self.given_in_code(framework, &rule.from, &rule.only));
        } else {
            found.extend(self.given_by_mounts(framework, rule));
        }
        found
    }

    /// The last argument of each call that mounts one of the classes of `rule`.
    fn given_by_mounts(&mut self, framework: &'g Framework, rule: &Prefix) -> Vec<Given<'g>> {
        let programs = self.host.programs.clone();
        let mut found = Vec::new();
        for name in programs.mentions(framework, rule.from.iter()) {
            let mut outward = name.path_from_root().into_iter().rev();
            let call = outward.find(|site| matches!(site.node.kind(), Kind::Call | Kind::New));
            let Some(call) = call.filter(|call| is_given_class(*call, &rule.mounts)) else {
                continue;
            };
            let at = self.beside(call);
            let (_, parts) = self.parts(call.node, at);
            if let [_, .., path] = &parts.args[..] {
                found.push(Given {
                    file: &call.unit.path,
                    path: path.as_text(),
                    class: None,
                    only: None,
                });
            }
        }
        found
    }

    /// The first argument or the value of each call, annotation and field with one of `names`.
    pub(super) fn given_in_code(
        &mut self,
        framework: &'g Framework,
        names: &Names,
        only: &Selector,
    ) -> Vec<Given<'g>> {
        let programs = self.host.programs.clone();
        let mut found = Vec::new();
        for name in programs.mentions(framework, names.iter()) {
            // The name is the callee or the target, or the last part of one.
            let mut outward = name.path_from_root().into_iter().rev();
            let Some(named) = outward
                .find(|site| site.node.role() != Role::Name || site.node.kind() != Kind::Key)
            else {
                continue;
            };
            let is_named = names.iter().any(|from| named.node.text().ends_with(from));
            let Some(site) = outward.next().filter(|_| is_named) else {
                continue;
            };
            let at = self.beside(site);
            let (value, only) = match (site.node.kind(), named.node.role()) {
                (Kind::Assign, Role::Target) => {
                    let value = site.node.get(Role::Value);
                    (value.map(|value| self.item(value, at)), None)
                }
                (Kind::Call, Role::Callee) => {
                    let (_, call) = self.parts(site.node, at);
                    (
                        call.args.first().cloned(),
                        call.one(only).map(|only| only.site),
                    )
                }
                _ => continue,
            };
            if let Some(value) = value {
                let text = if EMPTY_TEXTS.contains(&value.site.node.text()) {
                    PartialText::default()
                } else {
                    value.as_text()
                };
                let path = programs.fill(framework, &text, &site.unit.path);
                let holder = programs.declaration_of(site);
                found.push(Given {
                    file: &site.unit.path,
                    path,
                    class: holder.and_then(|holder| self.world.class_around(holder)),
                    only,
                });
            }
        }
        found
    }

    /// The prefix that the class of a route's handler gives itself.
    fn replacement(&self, given: &[Given<'g>], route: &Route) -> Option<PartialText> {
        let class = self.world.class_around(route.symbol?)?;
        let own = given.iter().find(|one| one.class == Some(class))?;
        Some(own.path.clone())
    }

    /// The prefix that is for a route. If several differ, it is not known.
    fn prefix_among(&mut self, given: &[Given<'g>], route: &Route) -> Option<PartialText> {
        let programs = self.host.programs.clone();
        let home = programs.home(&route.declared.file);
        let mut fitting = Vec::new();
        for one in given
            .iter()
            .filter(|one| programs.runs_with(home, one.file))
        {
            match one.only.map_or(Some(true), |only| self.picks(only, route)) {
                Some(true) => fitting.push(one.path.clone()),
                Some(false) => {}
                None => fitting.push(PartialText::hole(&one.path.text)),
            }
        }
        let first = fitting.first()?;
        let is_only = fitting.iter().all(|other| {
            other.text.trim_matches(['/', '*']) == first.text.trim_matches(['/', '*'])
        });
        Some(if is_only {
            first.clone()
        } else {
            PartialText::hole("prefixes")
        })
    }

    /// Whether the code at `only` picks the controller of a route, by the one annotation or the one
    /// package that it names. It is `None` if the code does more than that.
    fn picks(&mut self, only: Site<'g>, route: &Route) -> Option<bool> {
        let class = self.world.site(self.controller_of(route)?)?;
        let nodes = || only.node.walk();
        if nodes().any(|node| matches!(node.kind(), Kind::Binary | Kind::Unary | Kind::If)) {
            return None;
        }
        let mut named =
            nodes().filter(|node| matches!(node.kind(), Kind::Cast | Kind::Str | Kind::Bool));
        let (one, None) = (named.next()?, named.next()) else {
            return None;
        };
        match one.kind() {
            Kind::Bool => Some(one.text() == "true"),
            Kind::Str => Some(class.unit.body.root().name()?.starts_with(&*one.string()?)),
            _ if only.node.text().contains("Annotation") => {
                let wanted = one.get(Role::Type)?.path()?.pop()?;
                let mut annotations = self.annotations(class).into_iter();
                Some(annotations.any(|annotation| annotation.call.method == wanted))
            }
            _ => None,
        }
    }
}
