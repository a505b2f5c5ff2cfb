//! The attributes of a controller, and the annotations in its comments, which say the same.

use std::rc::Rc;

use coderec_semantic::value::{Invocation, Item, Site, Val};
use coderec_semantic::{Resolution, Symbol};
use coderec_source::{Anchor, pattern, prose};
use coderec_syntax::{DeclKind, Space, Span};

use super::config::{listed_methods, localised_argument};
use super::{Import, Loader, security};
use crate::wiring::routes::guards::MAX_NAME;
use crate::wiring::routes::{Guard, Route, arguments};

/// An attribute or an annotation.
struct Annotation<'g> {
    /// As packs match it.
    name: Rc<str>,
    call: Invocation<'g>,
    anchor: Anchor,
    shown: String,
}

/// What one annotation says of a route.
#[derive(Clone, Default)]
struct Mapping {
    paths: Vec<String>,
    methods: Vec<String>,
}

/// The pieces of `text` between the commas that are in no brackets and no string, up to the
/// bracket that closes them.
fn split_arguments(text: &str) -> Vec<&str> {
    let mut pieces = Vec::new();
    let mut start = 0;
    let mut depth = 0_u32;
    let mut is_quoted = false;
    for (position, character) in text.char_indices() {
        match character {
            '"' => is_quoted = !is_quoted,
            _ if is_quoted => {}
            '(' | '{' => depth += 1,
            ')' | '}' if depth > 0 => depth -= 1,
            ')' | '}' | ',' if depth == 0 => {
                pieces.push(text[start..position].trim());
                start = position + 1;
                if character != ',' {
                    break;
                }
            }
            _ => {}
        }
    }
    pieces.retain(|piece| !piece.is_empty());
    pieces
}

/// An argument of an annotation: a string, a constant, or a list of those, with or without a key.
fn argument<'g>(written: &str, site: Site<'g>, may_be_list: bool) -> Item<'g> {
    let keyed = pattern!(r#"(?s)^"?(\w+)"?\s*(?:=|:[^:])\s*(.*)"#).captures(written);
    let keyed = keyed.and_then(|found| Some((found.get(1)?.as_str(), found.get(1)?.end())));
    let value = keyed.map_or(written, |(_, end)| {
        written[end..]
            .trim_start_matches(['"', ' '])
            .trim_start_matches(['=', ':'])
            .trim()
    });
    let val = match value.strip_prefix('{') {
        Some(inside) if may_be_list => {
            let items = split_arguments(inside).into_iter();
            Val::List(items.map(|item| argument(item, site, false)).collect())
        }
        _ => Val::text(value.trim_matches('"')),
    };
    Item {
        key: keyed.map(|(key, _)| key.into()),
        ..Item::new(val, site)
    }
}

impl<'g> Loader<'_, '_, 'g> {
    fn annotations(&mut self, symbol: Symbol) -> Vec<Annotation<'g>> {
        let world = self.builder.world;
        let Some(site) = world.site(symbol) else {
            return Vec::new();
        };
        let mut found = Vec::new();
        if let Some(comment) = symbol.get(world.project).doc {
            found = self.documented(site, comment);
        }
        for (name, call) in self.builder.decorators(site) {
            found.extend(name.map(|name| Annotation {
                name,
                anchor: call.site.anchor(),
                shown: call.site.brief(MAX_NAME),
                call,
            }));
        }
        found
    }

    /// The annotations in the comment of the declaration at `site`.
    fn documented(&mut self, site: Site<'g>, comment: Span) -> Vec<Annotation<'g>> {
        let text = site.unit.excerpt(comment);
        if !text.starts_with("/**") || !text.contains('(') {
            return Vec::new();
        }
        let lines = text
            .lines()
            .map(|line| line.trim_start().trim_start_matches(['/', '*']));
        let text = lines.collect::<Vec<_>>().join("\n");
        let mut found = Vec::new();
        for start in pattern!(r"(?m)^[ \t]*@([\w\\]+)\(").captures_iter(&text) {
            let (Some(whole), written) = (start.get(0), start[1].replace('\\', ".")) else {
                continue;
            };
            let (first, rest) = written.split_at(written.find('.').unwrap_or(written.len()));
            let name = match self.builder.look_up_name(site, first, Space::Type) {
                Resolution::External(full) => format!("{full}{rest}"),
                _ => written.trim_start_matches('.').to_owned(),
            };
            let pieces = split_arguments(&text[whole.end()..]);
            let line = site.unit.line(comment) + text[..whole.end()].matches('\n').count() as u32;
            found.push(Annotation {
                name: name.into(),
                anchor: Anchor::line(&site.unit.path, line),
                shown: prose::cut(
                    &prose::flat_code(&format!("{}({})", &start[1], pieces.join(", "))),
                    MAX_NAME,
                ),
                call: Invocation {
                    site,
                    method: "",
                    receiver: None,
                    types: Vec::new(),
                    args: pieces
                        .iter()
                        .map(|piece| argument(piece, site, true))
                        .collect(),
                },
            });
        }
        found
    }

    fn mappings(&mut self, symbol: Symbol) -> Vec<(Mapping, Anchor)> {
        let steps = &self.kind.router.steps;
        let mut mappings = Vec::new();
        let mut narrowed = Vec::new();
        for Annotation {
            name, call, anchor, ..
        } in self.annotations(symbol)
        {
            if let Some(step) = steps.iter().find(|step| step.narrows.has(&name)) {
                narrowed = arguments::methods(step, &call);
            }
            let Some(step) = steps.iter().find(|step| step.annotation.has(&name)) else {
                continue;
            };
            let given = call.all(&step.methods).into_iter();
            let given = given.filter_map(|method| method.val.known().or(method.val.name()));
            let in_name = step
                .method
                .as_ref()
                .map(|_| coderec_packs::Names::last(&name));
            let mapping = Mapping {
                paths: call
                    .one(&step.path)
                    .map_or(vec![String::new()], localised_argument),
                methods: listed_methods(given.chain(in_name)),
            };
            mappings.push((mapping, anchor));
        }
        for (mapping, _) in &mut mappings {
            mapping.methods.extend_from_slice(&narrowed);
        }
        mappings
    }

    pub(super) fn annotated_guards(&mut self, symbol: Symbol) -> Vec<Guard> {
        let mut guards = Vec::new();
        for Annotation {
            name,
            call,
            anchor,
            shown,
        } in self.annotations(symbol)
        {
            if self.kind.router.guards.has(&name) {
                let asked = call.args.first().map(Item::each).unwrap_or_default();
                let texts = asked.iter().map(|item| {
                    // An expression is given as an object.
                    let inner = item
                        .val
                        .as_opaque()
                        .and_then(|made| made.arguments().first());
                    inner.unwrap_or(item).as_text().text.to_string()
                });
                guards.push(Guard::at(
                    shown,
                    anchor,
                    security::demand(&texts.collect::<Vec<_>>()),
                ));
            }
        }
        guards
    }

    /// Adds the routes that stand on the methods of a class, or on the class itself.
    pub(super) fn add_annotated(&mut self, class: Symbol, import: &Import) {
        let world = self.builder.world;
        let Some(site) = world.site(class) else {
            return;
        };
        let text = site.unit.body.text();
        if class
            .get(world.project)
            .signature
            .of(text)
            .contains("abstract ")
        {
            return;
        }
        let of_class = self.mappings(class);
        let above = of_class
            .first()
            .map(|(mapping, _)| mapping.clone())
            .unwrap_or_default();
        let prefixes = if above.paths.is_empty() {
            vec![String::new()]
        } else {
            above.paths
        };
        let mut routed = Vec::new();
        for own in self.builder.own_lineage(class) {
            let members = world
                .summary(own.file)
                .into_iter()
                .flat_map(|summary| summary.members(own.decl));
            for (decl, member) in members.filter(|(_, member)| member.kind == DeclKind::Function) {
                let method = Symbol { decl, ..own };
                for (mut mapping, anchor) in self.mappings(method) {
                    if self.builder.action(class, Some(&member.name)) == Some(method) {
                        let joined = prefixes.iter().flat_map(|prefix| {
                            mapping
                                .paths
                                .iter()
                                .map(move |path| format!("{prefix}{path}"))
                        });
                        mapping.paths = joined.collect();
                        mapping.methods.extend_from_slice(&above.methods);
                        routed.push((method, mapping, anchor));
                    }
                }
            }
        }
        if routed.is_empty()
            && !of_class.is_empty()
            && let Some(method) = self.builder.action(class, Some("__invoke"))
        {
            routed.extend(
                of_class
                    .into_iter()
                    .map(|(mapping, anchor)| (method, mapping, anchor)),
            );
        }
        for (method, mapping, anchor) in routed {
            let declared = Anchor::line(&anchor.file, anchor.line);
            let mut route = Route::new(String::new(), declared, &self.kind.framework.pack.name);
            self.set_method(class, method, &mut route);
            let methods = if import.methods.is_empty() {
                &mapping.methods
            } else {
                &import.methods
            };
            self.add(&route, &mapping.paths, methods, import);
        }
    }
}
