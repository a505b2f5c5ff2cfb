//! Routes that annotations declare, on a controller and its methods or on a function alone.

use coderec_formats::data::yaml_documents;
use coderec_packs::Dialect;
use coderec_semantic::Symbol;
use coderec_syntax::{DeclKind, Flags, Node, Role};

use super::guards::Asked;
use super::steps::{methods, written_paths};
use super::tree::{Handler, Template};
use super::{Guard, paths};
use crate::wiring::eval::{HOLE, Item, Machine, Text};
use crate::wiring::rules::{Make, Rule};
use crate::wiring::units::{Site, Unit};

/// What one annotation says.
struct Mapping<'g> {
    make: Make<'g>,
    site: Site<'g>,
    paths: Vec<Text>,
    methods: Vec<String>,
    guards: Vec<Guard>,
}

impl<'g> Machine<'g> {
    fn mappings(&mut self, site: Site<'g>) -> Vec<Mapping<'g>> {
        let world = self.world;
        let mut all = Vec::new();
        for (name, call) in self.decorators(site) {
            for rule in world
                .rules
                .at(site.unit.family, name.as_deref().unwrap_or_default())
            {
                if let Rule::Annotation(make, step) = rule {
                    let paths = written_paths(step, &call)
                        .iter()
                        .map(|it| self.placeholders(it, site))
                        .collect();
                    all.push(Mapping {
                        make,
                        site: call.site,
                        paths,
                        methods: methods(step, &call),
                        guards: self.guards_of(step, &call),
                    });
                }
            }
        }
        all
    }

    /// `path` with each `${name:default}` as the settings have it.
    fn placeholders(&self, path: &Text, site: Site<'g>) -> Text {
        let Some((before, (inside, after))) = path
            .text
            .split_once("${")
            .and_then(|(before, rest)| Some((before, rest.split_once('}')?)))
        else {
            return path.clone();
        };
        let (name, default) = inside
            .split_once(':')
            .map_or((inside, None), |(name, default)| {
                (name, Some(Text::new(default)))
            });
        let value = self
            .property(name, site.unit)
            .or(default)
            .unwrap_or_else(|| Text::hole(name));
        Text::new(before)
            .join(&Text {
                setting: Some(name.into()),
                ..value
            })
            .join(&self.placeholders(&Text::new(after), site))
    }

    /// A setting in the `application.properties` or `application.yml` of the project of `unit`.
    pub(super) fn property(&self, name: &str, unit: &Unit) -> Option<Text> {
        let project = self.world.project();
        let dir = format!("{}src/main/resources", unit.path.split_once("src/main/")?.0);
        let listed = project
            .id_in(&dir, "application.properties")
            .and_then(|id| {
                let text = project.text(id)?;
                (1..).map_while(|line| text.line(line)).find_map(|it| {
                    Some(
                        it.text
                            .strip_prefix(name)?
                            .trim_start()
                            .strip_prefix('=')?
                            .trim()
                            .to_owned(),
                    )
                })
            });
        let nested = || {
            let id = project
                .id_in(&dir, "application.yml")
                .or(project.id_in(&dir, "application.yaml"))?;
            let parsed = project.read_input(id, coderec_semantic::GapKind::Config, |text| {
                Ok(yaml_documents(text))
            })?;
            // The later documents are for profiles, which may not be active.
            let documents = project.salvage(id, parsed);
            name.split('.')
                .fold(documents.first()?, |table, key| &table[key])
                .text()
                .map(str::to_owned)
        };
        let value = listed.or_else(nested)?;
        let default = value.strip_prefix("${").map(|it| {
            it.trim_end_matches('}')
                .split_once(':')
                .map(|(_, default)| default)
        });
        Some(Text {
            setting: Some(name.into()),
            ..default
                .unwrap_or(Some(&value))
                .map_or_else(|| Text::hole(name), Text::new)
        })
    }

    /// The branch of a function that is a route by its annotations alone, and has yet to be
    /// mounted.
    pub(super) fn annotated_function(&mut self, site: Site<'g>) -> Option<usize> {
        site.node.get(Role::Decorator)?;
        if let Some(known) = self.routing().annotated.get(&site.key()) {
            return *known;
        }
        let mappings: Vec<Mapping> = self
            .mappings(site)
            .into_iter()
            .filter(|it| it.make.router.controllers.is_empty())
            .collect();
        let branch = mappings
            .first()
            .map(|first| self.apart(site.unit, |this| this.sprout(first.make, site, None)));
        for mapping in mappings {
            let route = self.apart(site.unit, |this| {
                this.sprout(mapping.make, mapping.site, branch)
            });
            let paths = mapping
                .paths
                .iter()
                .map(|it| it.derive(&paths::normal(&it.text, false)))
                .collect();
            let it = self.branch_at(route);
            (it.paths, it.methods, it.guards, it.handler) = (
                paths,
                mapping.methods,
                mapping.guards,
                Some(Handler::Function(site)),
            );
        }
        self.routing().annotated.insert(site.key(), branch);
        branch
    }

    pub(super) fn annotated_routes(&mut self, unit: &'g Unit) {
        let world = self.world;
        for (id, decl) in world
            .summary(unit.id)
            .into_iter()
            .flat_map(|it| it.declared())
        {
            let symbol = Symbol {
                file: unit.id,
                decl: id,
            };
            let site = Site {
                unit,
                node: unit.body.node(decl.node),
            };
            match decl.kind {
                DeclKind::Function if !decl.flags.contains(Flags::TEST) => {
                    _ = self.annotated_function(site)
                }
                DeclKind::Class if !decl.signature.of(unit.body.text()).contains("abstract ") => {
                    self.controller(symbol, site)
                }
                _ => {}
            }
        }
    }

    fn controller(&mut self, class: Symbol, site: Site<'g>) {
        let world = self.world;
        let lineage = self.own_lineage(class);
        let mut names = self.outside_lineage(class);
        names.extend(
            self.decorators(site)
                .into_iter()
                .filter_map(|(name, _)| name),
        );
        let rules = names
            .iter()
            .flat_map(|name| world.rules.at(site.unit.family, name));
        let declared = rules.into_iter().find_map(|it| {
            if let Rule::Controller(make) = it {
                Some(make)
            } else {
                None
            }
        });
        // In ASP.NET a base from any library may make a class a controller, and its attributes show
        // that it is one.
        let methods = site
            .node
            .all(Role::Body)
            .flat_map(Node::children)
            .filter(|_| declared.is_none());
        let mapped = methods
            .flat_map(|node| self.mappings(Site { node, ..site }))
            .find(|it| it.make.router.dialect == Some(Dialect::AspNet));
        let Some(make) = declared.or(mapped.map(|it| it.make)) else {
            return;
        };
        let sites: Vec<Site> = lineage.iter().filter_map(|own| world.site(*own)).collect();
        let area = self.token(make, "area", &sites);
        let above = sites
            .iter()
            .map(|it| self.mappings(*it))
            .find(|it| !it.is_empty())
            .unwrap_or_default();
        let prefixes: Vec<Text> = above
            .iter()
            .flat_map(|it| it.paths.iter().cloned())
            .collect();
        let roots = self.applications(make, class, site);
        let is_rewritten = self.routing().rewrites.iter().any(|(file, pack)| {
            *pack == make.framework.pack.name
                && world.is_same_package(&world.project()[*file].path, &site.unit.path)
        });
        let mut seen = Vec::new();
        for own in lineage {
            let members = world
                .summary(own.file)
                .into_iter()
                .flat_map(|it| it.members(own.decl))
                .filter(|(_, it)| it.kind == DeclKind::Function);
            for (decl, method) in members
                .filter(|(_, it)| it.name != own.get(world.project()).name)
                .collect::<Vec<_>>()
            {
                let Some(at) = world
                    .site(Symbol { decl, ..own })
                    .filter(|_| own == class || !seen.contains(&&method.name))
                else {
                    continue;
                };
                let mut mappings = self.mappings(at);
                let mut prefixes = prefixes.clone();
                let mut roots = roots.clone();
                if make.router.dialect == Some(Dialect::AspNet) {
                    let is_action = declared.is_some()
                        && method.flags.contains(Flags::PUBLIC)
                        && !method.flags.contains(Flags::STATIC)
                        && !at
                            .node
                            .all(Role::Decorator)
                            .any(|it| it.text().contains("NonAction"))
                        && !method
                            .signature
                            .of(at.unit.body.text())
                            .contains("override ");
                    mappings = combined(mappings, is_action.then_some((make, at)));
                    if prefixes.is_empty() && mappings.iter().all(|it| it.paths.is_empty()) {
                        (prefixes, roots) =
                            self.conventional(site, area.as_ref()).into_iter().unzip();
                        mappings.retain(|_| !prefixes.is_empty());
                    }
                }
                seen.extend((!mappings.is_empty()).then_some(&method.name));
                // An interface may have the annotations of what the class implements.
                let handler = if own == class {
                    Some(at)
                } else {
                    self.action(class, Some(&method.name))
                        .and_then(|it| world.site(it))
                };
                let asked = Asked {
                    method: handler.or(Some(at)),
                    ..Asked::default()
                };
                let guards = self.class_guards(make.router, class, asked);
                let action = self.token(make, "action", &[at]);
                let tokens = [
                    ("[area]", area.clone().unwrap_or_else(|| Text::hole("area"))),
                    (
                        "[controller]",
                        Text::new(
                            class
                                .get(world.project())
                                .name
                                .trim_end_matches("Controller"),
                        ),
                    ),
                    (
                        "[action]",
                        action.unwrap_or_else(|| Text::new(method.name.trim_end_matches("Async"))),
                    ),
                ];
                for mapping in mappings {
                    let route = self.sprout(make, mapping.site, None);
                    for root in roots.iter() {
                        self.branch_at(*root).children.push(route);
                    }
                    let or_empty = |paths: &[Text]| {
                        if paths.is_empty() {
                            vec![Text::default()]
                        } else {
                            paths.to_vec()
                        }
                    };
                    let pairs = or_empty(&prefixes).into_iter().flat_map(|prefix| {
                        or_empty(&mapping.paths)
                            .into_iter()
                            .map(move |path| (prefix.clone(), path))
                    });
                    let it = self.branch_at(route);
                    it.paths = pairs
                        .map(|(prefix, path)| {
                            full_path(make, &prefix, &path, &tokens, is_rewritten)
                        })
                        .collect();
                    it.methods = if mapping.methods.is_empty() {
                        above.iter().flat_map(|it| it.methods.clone()).collect()
                    } else {
                        mapping.methods
                    };
                    (it.guards, it.handler) = (
                        guards.clone(),
                        Some(Handler::Function(handler.unwrap_or(at))),
                    );
                }
            }
        }
    }

    /// The value that an annotation on one of `sites` gives to a token.
    fn token(&mut self, make: Make<'g>, name: &str, sites: &[Site<'g>]) -> Option<Text> {
        let names = make.router.tokens.get(name)?;
        let mut all = sites.iter().flat_map(|site| self.decorators(*site));
        let (_, call) = all.find(|(name, _)| name.as_ref().is_some_and(|it| names.has(it)))?;
        call.args.first().map(Item::as_text)
    }

    /// The template that the project of `site` gives to the controllers of `area` without one, and
    /// its branch.
    fn conventional(&mut self, site: Site<'g>, area: Option<&Text>) -> Option<(Text, usize)> {
        let world = self.world;
        let routing = &*self.routing();
        let Template {
            path: template,
            branch,
            ..
        } = routing.templates.iter().find(|it| {
            let is_for_area = match (&it.area, area) {
                (Some(own), Some(area)) => own.text.eq_ignore_ascii_case(&area.text),
                (own, _) => own.is_none() && it.path.text.contains("{area") == area.is_some(),
            };
            is_for_area
                && ["{controller", "{action"]
                    .iter()
                    .all(|token| it.path.text.contains(token))
                && !routing.is_void(it.branch)
                && world
                    .is_same_package(&routing.branches[it.branch].site.unit.path, &site.unit.path)
        })?;
        let optional = |part: &&str| part.ends_with("?}");
        let kept: Vec<&str> = template
            .text
            .split('/')
            .filter(|part| !optional(part))
            .collect();
        let is_transformed = kept
            .iter()
            .any(|part| part.starts_with("{controller:") || part.starts_with("{action:"));
        let token = |name: &str| {
            if is_transformed {
                format!("{}[{name}]{}", HOLE[0], HOLE[1])
            } else {
                format!("[{name}]")
            }
        };
        Some((
            Text::new(
                &paths::normal(&kept.join("/"), false)
                    .replace("{area}", "[area]")
                    .replace("{controller}", &token("controller"))
                    .replace("{action}", &token("action")),
            ),
            *branch,
        ))
    }
}

/// In ASP.NET a verb with no path takes those of `[Route]`, and a public method is an action even
/// with no attribute.
fn combined<'g>(
    mappings: Vec<Mapping<'g>>,
    action: Option<(Make<'g>, Site<'g>)>,
) -> Vec<Mapping<'g>> {
    let (mut bare, mut placed): (Vec<_>, Vec<_>) =
        mappings.into_iter().partition(|it| it.paths.is_empty());
    let verbs: Vec<String> = bare.iter().flat_map(|it| it.methods.clone()).collect();
    for route in placed.iter_mut().filter(|it| it.methods.is_empty()) {
        route.methods.clone_from(&verbs);
        bare.clear();
    }
    let plain = action.filter(|_| bare.is_empty() && placed.is_empty());
    bare.extend(plain.map(|(make, site)| Mapping {
        make,
        site: Site {
            node: site.node.get(Role::Name).unwrap_or(site.node),
            ..site
        },
        paths: Vec::new(),
        methods: Vec::new(),
        guards: Vec::new(),
    }));
    placed.into_iter().chain(bare).collect()
}

fn full_path(
    make: Make,
    prefix: &Text,
    path: &Text,
    tokens: &[(&str, Text)],
    is_rewritten: bool,
) -> Text {
    let is_asp_net = make.router.dialect == Some(Dialect::AspNet);
    let joined = match path
        .text
        .trim_start_matches('~')
        .strip_prefix('/')
        .filter(|_| is_asp_net)
    {
        Some(absolute) => path.derive(absolute),
        None => paths::join(prefix, path, make.router.join),
    };
    let mut text = paths::of_router(&joined.text, make.router);
    if is_asp_net {
        for (token, name) in tokens {
            let is_hole =
                is_rewritten && name.is_known() && !text.contains(&format!("{}{token}", HOLE[0]));
            text = text.replace(
                token,
                &if is_hole {
                    Text::hole(&name.text).text
                } else {
                    name.text.clone()
                },
            );
        }
    } else if is_rewritten {
        text = format!(
            "{}/{}",
            Text::hole("rewritten").text,
            text.trim_start_matches('/')
        );
    }
    joined.derive(&text)
}
