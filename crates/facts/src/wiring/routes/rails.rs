//! The language of Rails' `config/routes.rb`.

use coderec_packs::Action;
use coderec_semantic::{FileId, Symbol};
use coderec_source::path;
use coderec_syntax::{Family, Kind, Node, Role, pascal_case};
use rustc_hash::FxHashMap;

use super::paths;
use super::tree::Handler;
use crate::wiring::eval::{At, Call, HOLE, Item, Machine, Text, Val};
use crate::wiring::inflect::{plural, singular};
use crate::wiring::rules::Make;
use crate::wiring::units::{Site, Unit};

const MAX_DEPTH: u8 = 40;

/// The paths of a resource, for what its block declares on each.
#[derive(Clone, Default)]
struct Resource {
    collection: String,
    member: String,
    nested: String,
    is_singular: bool,
}

/// The options `only` and `except`.
#[derive(Clone, Default)]
struct Choice {
    only: Option<Vec<String>>,
    except: Option<Vec<String>>,
}

impl Choice {
    /// Those of `call`, and for each that it lacks, this one's.
    fn with(&self, call: &Call) -> Self {
        Self {
            only: list(call, "only").or(self.only.clone()),
            except: list(call, "except").or(self.except.clone()),
        }
    }

    fn or(self, other: &Self) -> Self {
        if self.only.is_some() || self.except.is_some() {
            self
        } else {
            other.clone()
        }
    }

    fn has(&self, action: &String, omitted: &[String]) -> bool {
        self.only
            .as_ref()
            .map_or(!omitted.contains(action), |only| only.contains(action))
            && self
                .except
                .as_ref()
                .is_none_or(|except| !except.contains(action))
    }
}

#[derive(Clone)]
struct Scope<'g> {
    make: Make<'g>,
    /// The branch that has the guards and conditions so far.
    branch: usize,
    path: String,
    /// The same without the resources above, where a shallow resource's members go.
    shallow_path: String,
    is_shallow: bool,
    module: String,
    controller: Option<String>,
    action: Option<String>,
    /// The resource whose block this is, unless a scope of another kind came after it.
    resource: Option<Resource>,
    /// What a resource takes if it has neither `only` nor `except`, and what `with_options` gives
    /// to each.
    choice: Choice,
    options: Choice,
    /// The actions that a resource has only if it asks for them.
    omitted: &'g [String],
    /// What stands in a path for an action. The last for a name counts.
    path_names: Vec<(String, String)>,
    depth: u8,
}

impl Scope<'_> {
    fn name_paths(&mut self, call: &Call) {
        if let Some(Item {
            val: Val::Map(entries),
            ..
        }) = option(call, "path_names")
        {
            let pair =
                |it: &Item| Some((it.key.as_deref()?.to_owned(), it.as_text().text.to_string()));
            self.path_names.extend(entries.iter().filter_map(pair));
        }
    }

    fn path_name<'a>(&'a self, action: &'a str) -> &'a str {
        self.path_names
            .iter()
            .rfind(|(name, _)| name == action)
            .map_or(action, |(_, path)| path)
    }
}

type Concerns<'g> = FxHashMap<String, Site<'g>>;

fn join(prefix: &str, path: &str) -> String {
    [prefix, path.trim_matches('/')]
        .into_iter()
        .filter(|it| !it.is_empty())
        .collect::<Vec<_>>()
        .join("/")
}

/// `path` with and without each part that is in parentheses.
fn optional(path: &str) -> Vec<String> {
    let innermost = path
        .split_once(')')
        .and_then(|(head, after)| Some((head.rsplit_once('(')?, after)));
    match innermost.filter(|_| path.matches('(').count() <= 4 && !path.contains(HOLE[0])) {
        Some(((before, inside), after)) => [
            format!("{before}{after}"),
            format!("{before}{inside}{after}"),
        ]
        .iter()
        .flat_map(|it| optional(it))
        .collect(),
        None => vec![path.to_owned()],
    }
}

fn option<'c, 'g>(call: &'c Call<'g>, key: &str) -> Option<&'c Item<'g>> {
    call.args.iter().find(|it| it.key.as_deref() == Some(key))
}

fn text(call: &Call, key: &str) -> Option<String> {
    option(call, key).map(|it| {
        if matches!(it.val, Val::Null) {
            String::new()
        } else {
            it.as_text().text.to_string()
        }
    })
}

fn list(call: &Call, key: &str) -> Option<Vec<String>> {
    option(call, key).map(|it| {
        it.each()
            .iter()
            .map(|it| it.as_text().text.to_string())
            .collect()
    })
}

fn names(call: &Call) -> Vec<String> {
    let given = call
        .positional()
        .filter(|it| !matches!(it.val, Val::Function(_)));
    given
        .flat_map(Item::each)
        .map(|it| it.as_text().text.to_string())
        .collect()
}

impl<'g> Machine<'g> {
    pub(super) fn rails_file(&mut self, make: Make<'g>, unit: &'g Unit) {
        let at = self.top(unit);
        let project = self.world.project();
        let root = make.framework.root_of(&unit.path);
        let omits = make.router.omits.as_ref().filter(|(globs, pattern, _)| {
            project
                .files_under(root.unwrap_or_default())
                .any(|(id, it)| {
                    make.framework.has_file(globs, &it.path)
                        && make.framework.root_of(&it.path) == root
                        && project
                            .text(id)
                            .is_some_and(|text| pattern.0.is_match(text.raw()))
                })
        });
        let omitted = omits.map_or(&[][..], |(.., actions)| actions);
        let is_draw = |it: &Node| {
            it.kind() == Kind::Call
                && it
                    .get(Role::Callee)
                    .is_some_and(|it| it.text().ends_with("routes.draw"))
        };
        for draw in unit.body.root().walk().filter(is_draw) {
            let branch = self.sprout(make, at.site(draw), None);
            // An engine is mounted by the application that uses it.
            self.branch_at(branch).is_root = !draw
                .text()
                .split('.')
                .next()
                .is_some_and(|it| it.ends_with("Engine"));
            let (path, shallow_path, module) = Default::default();
            let scope = Scope {
                make,
                branch,
                path,
                shallow_path,
                is_shallow: false,
                module,
                controller: None,
                action: None,
                resource: None,
                choice: Choice::default(),
                options: Choice::default(),
                omitted,
                path_names: Vec::new(),
                depth: 0,
            };
            self.rails_block(draw, at, &scope, &mut Concerns::default());
        }
    }

    /// The block of a call.
    fn rails_block(
        &mut self,
        call: Node<'g>,
        at: At<'g>,
        scope: &Scope<'g>,
        concerns: &mut Concerns<'g>,
    ) {
        if let Some(body) = call
            .all(Role::Arg)
            .filter(|it| it.kind() == Kind::Lambda)
            .last()
            .and_then(|it| it.get(Role::Body))
        {
            self.rails(
                body,
                at,
                &Scope {
                    depth: scope.depth + 1,
                    ..scope.clone()
                },
                concerns,
            );
        }
    }

    fn rails(
        &mut self,
        node: Node<'g>,
        at: At<'g>,
        scope: &Scope<'g>,
        concerns: &mut Concerns<'g>,
    ) {
        match node.kind() {
            _ if scope.depth > MAX_DEPTH || !self.spend() => {}
            Kind::Block | Kind::File => node
                .children()
                .for_each(|it| self.rails(it, at, scope, concerns)),
            Kind::If => {
                for (way, holds) in [(Role::Then, true), (Role::Else, false)] {
                    let (Some(way), Some(test)) = (node.get(way), node.get(Role::Cond)) else {
                        continue;
                    };
                    let branch = self.sprout(scope.make, at.site(node), Some(scope.branch));
                    self.branch_at(branch)
                        .conditions
                        .push(super::steps::condition(at.site(test), holds));
                    self.rails(
                        way,
                        at,
                        &Scope {
                            branch,
                            ..scope.clone()
                        },
                        concerns,
                    );
                }
            }
            Kind::Call => {
                let (_, call) = self.parts(node, at);
                match &call.receiver {
                    None => self.rails_call(&call, at, scope, concerns),
                    Some(Item {
                        val: Val::List(items),
                        ..
                    }) => {
                        for item in items.iter() {
                            let param = node
                                .all(Role::Arg)
                                .filter_map(|it| it.get(Role::Param)?.get(Role::Target))
                                .next();
                            if let Some(param) = param {
                                self.rebind(param, item.val.clone(), at);
                            }
                            self.rails_block(node, at, scope, concerns);
                        }
                    }
                    Some(_) => self.rails_block(node, at, scope, concerns),
                }
            }
            _ => _ = self.eval(node, at),
        }
    }

    fn rails_call(
        &mut self,
        call: &Call<'g>,
        at: At<'g>,
        scope: &Scope<'g>,
        concerns: &mut Concerns<'g>,
    ) {
        let node = call.site.node;
        let first = names(call).into_iter().next();
        let mut inner = scope.clone();
        match (call.method, &scope.resource) {
            ("resources" | "resource", _) => {
                return names(call)
                    .iter()
                    .for_each(|name| self.rails_resource(name, call, at, scope, concerns));
            }
            (
                "get" | "post" | "put" | "patch" | "delete" | "options" | "match" | "root"
                | "mount",
                _,
            ) => {
                return self.rails_route(call, scope);
            }
            ("concern", _) => return concerns.extend(first.map(|name| (name, call.site))),
            ("concerns", _) => return self.rails_concerns(&names(call), scope, concerns),
            ("direct" | "resolve", _) => return,
            ("draw", _) => {
                let file = format!(
                    "{}/routes/{}.rb",
                    at.unit.path.split("/routes").next().unwrap_or_default(),
                    first.unwrap_or_default()
                );
                let Some(unit) = self
                    .world
                    .project()
                    .id(&file)
                    .and_then(|id| self.world.unit(id))
                else {
                    return;
                };
                let at = self.top(unit);
                self.link_route(call.site, unit.id, None);
                return self.rails(
                    unit.body.root(),
                    at,
                    &Scope {
                        depth: scope.depth + 1,
                        ..inner
                    },
                    concerns,
                );
            }
            ("member", Some(it)) => (inner.path, inner.resource) = (it.member.clone(), None),
            ("collection", Some(it)) => {
                (inner.path, inner.resource) = (it.collection.clone(), None)
            }
            ("new", Some(it)) => {
                (inner.path, inner.resource) = (join(&it.collection, scope.path_name("new")), None)
            }
            ("nested", _) => inner.resource = None,
            ("shallow", _) => inner.is_shallow = true,
            ("controller", _) => inner.controller = first,
            ("namespace" | "scope" | "with_options", _) => {
                let name = first.clone().filter(|_| call.method == "namespace");
                let own = text(call, "path").or(first).unwrap_or_default();
                (inner.path, inner.shallow_path) =
                    (join(&scope.path, &own), join(&scope.shallow_path, &own));
                inner.module = join(
                    &scope.module,
                    &text(call, "module").or(name).unwrap_or_default(),
                );
                inner.resource = inner.resource.filter(|_| own.is_empty());
                inner.controller = text(call, "controller").or(inner.controller);
                inner.action = text(call, "action").or(inner.action);
                match call.method {
                    "with_options" => inner.options = scope.options.with(call),
                    _ => inner.choice = Choice::default().with(call).or(&scope.choice),
                }
                inner.name_paths(call);
                inner.is_shallow |= option(call, "shallow").is_some();
            }
            ("constraints" | "authenticate" | "authenticated" | "unauthenticated", _) => {
                inner.branch = self.sprout(scope.make, call.site, Some(scope.branch));
                self.branch_at(inner.branch)
                    .guards
                    .push(super::guards::before_block(call.site));
            }
            _ => {}
        }
        self.rails_block(node, at, &inner, concerns);
    }

    fn rails_concerns(&mut self, names: &[String], scope: &Scope<'g>, concerns: &mut Concerns<'g>) {
        for site in names
            .iter()
            .filter_map(|name| concerns.get(name).copied())
            .collect::<Vec<_>>()
        {
            let at = self.top(site.unit);
            self.rails_block(site.node, at, scope, concerns);
        }
    }

    fn rails_resource(
        &mut self,
        name: &str,
        call: &Call<'g>,
        at: At<'g>,
        scope: &Scope<'g>,
        concerns: &mut Concerns<'g>,
    ) {
        let is_singular = call.method == "resource";
        let own = text(call, "path").unwrap_or_else(|| name.to_owned());
        let is_shallow = option(call, "shallow")
            .map_or(scope.is_shallow, |it| matches!(it.val, Val::Bool(true)));
        let collection = join(&scope.path, &own);
        let parameter = text(call, "param").unwrap_or_else(|| "id".to_owned());
        let base = if is_shallow && !is_singular {
            join(&scope.shallow_path, &own)
        } else {
            collection.clone()
        };
        let with = |parameter: String| {
            if is_singular {
                base.clone()
            } else {
                join(&base, &format!(":{parameter}"))
            }
        };
        let resource = Resource {
            member: with(parameter.clone()),
            nested: with(format!("{}_{parameter}", singular(name))),
            collection,
            is_singular,
        };
        let controller = text(call, "controller").unwrap_or_else(|| {
            if is_singular {
                plural(name)
            } else {
                name.to_owned()
            }
        });
        let module = join(&scope.module, &text(call, "module").unwrap_or_default());
        let mut inner = Scope {
            path: resource.nested.clone(),
            module,
            controller: Some(controller),
            resource: Some(resource.clone()),
            is_shallow,
            ..scope.clone()
        };
        inner.name_paths(call);
        let choice = scope.options.with(call).or(&scope.choice);
        for Action(action, method, path) in &scope.make.router.actions {
            if choice.has(action, scope.omitted) && !(resource.is_singular && action == "index") {
                let path = path.strip_suffix(action).map_or(path.clone(), |head| {
                    head.to_owned() + inner.path_name(action)
                });
                let path = path.strip_prefix("/{id}").map_or_else(
                    || join(&resource.collection, &path),
                    |rest| join(&resource.member, rest),
                );
                let handler = self.rails_handler(&inner, None, action, call.site);
                self.rails_add(&inner, call.site, &path, vec![method.clone()], handler);
            }
        }
        self.rails_block(call.site.node, at, &inner, concerns);
        self.rails_concerns(
            &list(call, "concerns").unwrap_or_default(),
            &inner,
            concerns,
        );
    }

    fn rails_route(&mut self, call: &Call<'g>, scope: &Scope<'g>) {
        // `get "up" => "health#show"`, and `mount App => "/path"`.
        let arrow = call
            .site
            .node
            .all(Role::Arg)
            .zip(call.args.iter())
            .find(|(node, _)| {
                node.kind() == Kind::Pair
                    && node
                        .get(Role::Name)
                        .is_some_and(|key| key.kind() != Kind::Key || key.text().starts_with(':'))
                    && names(call).is_empty()
            });
        let mut target = option(call, "to").or(arrow.map(|(_, it)| it));
        let mut written = arrow
            .and_then(|(_, it)| it.key.as_deref().map(str::to_owned))
            .map_or_else(|| names(call), |key| vec![key]);
        if call.method == "mount" {
            let path = text(call, "at")
                .or(arrow.map(|(_, it)| it.as_text().text.to_string()))
                .unwrap_or_default();
            let name = call.site.node.get(Role::Arg).map(|it| {
                it.get(Role::Name)
                    .filter(|_| it.kind() == Kind::Pair)
                    .unwrap_or(it)
                    .text()
            });
            return self.rails_add(
                scope,
                call.site,
                &format!("{}*", join(&scope.path, &path)),
                Vec::new(),
                Handler::Library(name.unwrap_or_default().to_owned()),
            );
        }
        if call.method == "root" {
            (target, written) = (target.or(call.positional().next()), vec![String::new()]);
        }
        let listed = list(call, "via").unwrap_or_else(|| {
            vec![
                if call.method == "root" {
                    "get"
                } else {
                    call.method
                }
                .to_owned(),
            ]
        });
        let base = match (&scope.resource, text(call, "on").as_deref()) {
            (Some(it), Some("member")) => it.member.clone(),
            (Some(it), Some("collection")) => it.collection.clone(),
            (Some(it), Some("new")) => join(&it.collection, scope.path_name("new")),
            _ => scope.path.clone(),
        };
        // A string is a path as it stands, and a symbol is an action.
        let is_action = |name: &str| {
            call.positional()
                .any(|it| it.site.node.kind() == Kind::Key && it.val.known() == Some(name))
        };
        for name in written {
            let named = target.map(|it| {
                it.val.known().map(|to| {
                    to.split_once('#')
                        .map_or((None, to), |(controller, action)| {
                            (Some(controller), action)
                        })
                })
            });
            let controller = text(call, "controller");
            let plain = name.trim_matches('/').replace('-', "_");
            let handler = match (
                named,
                text(call, "action").or_else(|| scope.action.clone()),
                plain.rsplit_once('/'),
            ) {
                (Some(Some((own, action))), ..) => {
                    self.rails_handler(scope, own.or(controller.as_deref()), action, call.site)
                }
                (Some(None), ..) => target.map_or(Handler::Unknown, |it| match &it.val {
                    Val::Function(closure) => Handler::Function(closure.site),
                    _ => Handler::Library(it.site.brief(40)),
                }),
                (_, Some(action), _) => {
                    self.rails_handler(scope, controller.as_deref(), &action, call.site)
                }
                (_, _, Some((own, action))) if controller.is_none() => {
                    self.rails_handler(scope, Some(own), action, call.site)
                }
                _ => self.rails_handler(scope, controller.as_deref(), &plain, call.site),
            };
            let path = join(
                &base,
                &text(call, "path").unwrap_or_else(|| {
                    if is_action(&name) {
                        scope.path_name(&name).to_owned()
                    } else {
                        name.clone()
                    }
                }),
            );
            self.rails_add(
                scope,
                call.site,
                &path,
                listed
                    .iter()
                    .filter_map(|it| paths::method_in(it))
                    .collect(),
                handler,
            );
        }
    }

    fn rails_handler(
        &mut self,
        scope: &Scope<'g>,
        controller: Option<&str>,
        action: &str,
        site: Site<'g>,
    ) -> Handler<'g> {
        let Some(controller) = controller.or(scope.controller.as_deref()) else {
            return Handler::Unknown;
        };
        let full = controller
            .strip_prefix('/')
            .map_or_else(|| join(&scope.module, controller), str::to_owned);
        let project = self.world.project();
        let root = scope
            .make
            .framework
            .root_of(&site.unit.path)
            .unwrap_or_default();
        let class = project
            .id_in(root, &format!("app/controllers/{full}_controller.rb"))
            .and_then(|file| {
                let is_it = |it: &coderec_syntax::Decl| {
                    it.kind == coderec_syntax::DeclKind::Class && it.name.ends_with("Controller")
                };
                project[file]
                    .summary()?
                    .declared()
                    .filter(|(_, it)| is_it(it))
                    .last()
                    .map(|(decl, _)| Symbol { file, decl })
            });
        let is_foreign = ["rails/", "devise/", "active_storage/", "doorkeeper/"]
            .iter()
            .any(|it| full.starts_with(it));
        match class {
            Some(class) => Handler::Class(class, Some(action.to_owned())),
            None if is_foreign => Handler::Library(format!("{full}#{action}")),
            None => Handler::Missing(format!(
                "{}Controller.{action}",
                full.split('/')
                    .map(pascal_case)
                    .collect::<Vec<_>>()
                    .join("::")
            )),
        }
    }

    fn rails_add(
        &mut self,
        scope: &Scope<'g>,
        site: Site<'g>,
        path: &str,
        methods: Vec<String>,
        handler: Handler<'g>,
    ) {
        let route = self.sprout(scope.make, site, Some(scope.branch));
        let it = self.branch_at(route);
        (it.paths, it.methods, it.handler) = (
            optional(&path.replace("(.:format)", ""))
                .iter()
                .map(|it| Text::new(&paths::normal(it, true)))
                .collect(),
            methods,
            Some(handler),
        );
    }

    /// The templates that Rails renders for an action unasked, those of its superclasses too.
    pub(super) fn views(&mut self, class: Symbol, action: &str) -> Vec<FileId> {
        let project = self.world.project();
        let of_class = |own: Symbol| {
            let (root, below) = project[own.file]
                .path
                .strip_suffix("_controller.rb")?
                .split_once("app/controllers/")?;
            let dir = format!("{root}app/views/{below}");
            let files = project.files_under(&dir).filter(|(_, it)| {
                path::parent(&it.path) == dir
                    && path::name(&it.path).split('.').next() == Some(action)
            });
            Some(files.map(|(id, _)| id).collect::<Vec<_>>()).filter(|it| !it.is_empty())
        };
        let lineage = if project[class.file].family() == Some(Family::Ruby) {
            self.own_lineage(class)
        } else {
            Vec::new()
        };
        lineage.into_iter().find_map(of_class).unwrap_or_default()
    }
}
