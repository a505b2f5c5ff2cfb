//! What a route's argument stands for, and which methods a class answers.

use coderec_packs::{LinkKind, Names, Router};
use coderec_semantic::{FileId, Symbol, Target};
use coderec_syntax::{DeclKind, Family, Kind, Role, Space};

use super::Guard;
use super::guards::{guard, wrapper};
use super::paths::method_in;
use super::tree::{Branch, Handler};
use crate::wiring::eval::{Item, Machine, UNKNOWN, Val};
use crate::wiring::links::Link;
use crate::wiring::units::Site;

/// The method that makes an object a handler, in one language or another.
const ENTRY_METHODS: [&str; 4] = ["__invoke", "ServeHTTP", "call", "__call__"];

/// The methods that are listed for a class. It answers `HEAD` and `OPTIONS` unasked.
const USUAL: [&str; 5] = ["get", "post", "put", "patch", "delete"];

impl<'g> Machine<'g> {
    /// The handler in `item`, and what is wrapped around it.
    pub(super) fn handler_of(
        &mut self,
        item: &Item<'g>,
        action: Option<&str>,
    ) -> (Handler<'g>, Vec<Guard>) {
        let action = action.map(str::to_owned);
        if item.site.unit.family == Family::Elixir
            && matches!(item.site.node.kind(), Kind::Name | Kind::Member)
        {
            return (
                Handler::Named(item.site.node.text().to_owned(), action),
                Vec::new(),
            );
        }
        self.unwrap(item, action, 8)
            .unwrap_or((Handler::Unknown, Vec::new()))
    }

    fn unwrap(
        &mut self,
        item: &Item<'g>,
        action: Option<String>,
        depth: u8,
    ) -> Option<(Handler<'g>, Vec<Guard>)> {
        let depth = depth.checked_sub(1).filter(|_| self.spend())?;
        let handler = match &item.val {
            Val::Function(closure) => Handler::Function(closure.site),
            Val::Type(class) => Handler::Class(*class, action),
            Val::Object(object) => Handler::Class(self.objects[*object].class, action),
            Val::Module(_) => {
                let val = self.default_export(item.val.clone(), item.site);
                return matches!(val, Val::Function(_) | Val::CallResult(_))
                    .then(|| self.unwrap(&Item::new(val, item.site), None, depth))?;
            }
            Val::Text(text) if item.site.unit.family == Family::Php => {
                match text.text.split_once('@') {
                    Some((class, action)) => {
                        Handler::Named(class.replace('\\', "."), Some(action.to_owned()))
                    }
                    None if text.text.starts_with(char::is_uppercase) => {
                        Handler::Named(text.text.replace('\\', "."), None)
                    }
                    None => Handler::Named(String::new(), Some(text.text.to_string())),
                }
            }
            Val::Text(text) => match self.lookup.dotted(item.site.unit.id, &text.text) {
                Some(Target::Decl(symbol)) => Handler::Function(self.world.site(symbol)?),
                _ => Handler::Library(text.text.to_string()),
            },
            Val::List(items) => {
                let (last, before) = items.split_last()?;
                return match (before, last.val.known()) {
                    ([class], Some(action)) => self.unwrap(class, Some(action.to_owned()), depth),
                    _ => self
                        .unwrap(last, None, depth)
                        .map(|(it, inner)| (it, before.iter().map(guard).chain(inner).collect())),
                };
            }
            Val::CallResult(made) => {
                let is_own = |it: &(Handler, Vec<Guard>)| {
                    matches!(it.0, Handler::Function(_) | Handler::Class(..))
                };
                let args = made
                    .args
                    .iter()
                    .flat_map(|it| it.iter().rev())
                    .filter(|it| may_be_handler(it));
                if let Some((handler, inner)) = args
                    .filter_map(|it| self.unwrap(it, None, depth))
                    .find(is_own)
                {
                    // A conversion to a function type guards nothing.
                    let outer = (!made.name.ends_with(".HandlerFunc")).then(|| wrapper(made));
                    return Some((handler, outer.into_iter().chain(inner).collect()));
                }
                // What makes the handler stands for it.
                let maker = item
                    .val
                    .chain()
                    .skip(1)
                    .take(2)
                    .find(|it| matches!(it, Val::Function(_) | Val::Type(_)));
                match maker.filter(|_| made.args.is_some()) {
                    Some(maker) => {
                        return self.unwrap(&Item::new(maker.clone(), item.site), action, depth);
                    }
                    None if made.name.starts_with(UNKNOWN)
                        || item.val.chain().any(|it| matches!(it, Val::Object(_))) =>
                    {
                        return None;
                    }
                    None => Handler::Library(made.name.to_string()),
                }
            }
            _ => return None,
        };
        Some((handler, Vec::new()))
    }

    /// The class that a route names, inside `namespace`.
    pub(super) fn class_named(
        &mut self,
        namespace: &str,
        name: &str,
        site: Site<'g>,
    ) -> Option<Symbol> {
        let world = self.world;
        let project = self.world.project();
        let full = format!("{namespace}.{name}");
        let paths = [full.trim_matches('.'), name.trim_matches('.')];
        let inner = world.around(site).map(|it| it.decl);
        let looked_up = paths.iter().find_map(|path| {
            let mut names = path.split('.');
            let first =
                self.lookup
                    .name(site.unit.id, inner, site.line(), names.next()?, Space::Type);
            match names.fold(first, |found, name| match found {
                coderec_semantic::Resolution::Own(target) => {
                    self.lookup.member(site.unit.id, target, name, Space::Type)
                }
                other => other,
            }) {
                coderec_semantic::Resolution::Own(Target::Decl(class))
                    if class.get(project).kind.is_type() =>
                {
                    Some(class)
                }
                _ => None,
            }
        });
        // Laravel's own namespace for controllers is given elsewhere.
        looked_up.or_else(|| {
            let tail = format!("/{}.php", paths[0].replace('.', "/"));
            let (file, it) = project
                .files()
                .find(|(_, it)| it.is_product() && it.path.ends_with(&tail))?;
            it.summary()?
                .declared()
                .find(|(_, decl)| decl.kind.is_type())
                .map(|(decl, _)| Symbol { file, decl })
        })
    }

    /// The method `name` of a class, or the one that makes it a handler.
    pub(super) fn action(&mut self, class: Symbol, name: Option<&str>) -> Option<Symbol> {
        let names = name.map_or(ENTRY_METHODS.to_vec(), |name| vec![name]);
        let project = self.world.project();
        names
            .into_iter()
            .filter_map(|name| self.declaration(class, name))
            .find(|it| it.get(project).kind == DeclKind::Function)
    }

    /// Whether a class answers the method or the action `name`, by its own code or by a base from
    /// outside.
    pub(super) fn answers(&mut self, router: &Router, class: Symbol, name: &str) -> bool {
        let bases = self.outside_lineage(class);
        let by_base = router.views.iter().any(|view| {
            view.answers.iter().any(|it| it == name) && bases.iter().any(|base| view.base.has(base))
        });
        by_base || self.action(class, Some(name)).is_some()
    }

    /// The methods that a class answers, unless a base that is not known may answer more.
    fn answered(&mut self, router: &Router, class: Symbol) -> Vec<String> {
        let is_known = |base: &std::rc::Rc<str>| {
            &**base == "object" || router.views.iter().any(|view| view.base.has(base))
        };
        if router.views.is_empty()
            || !self.outside_lineage(class).iter().all(is_known)
            || self.action(class, Some("dispatch")).is_some()
        {
            return Vec::new();
        }
        USUAL
            .into_iter()
            .filter(|it| self.answers(router, class, it))
            .filter_map(method_in)
            .collect()
    }

    /// The value of a field of a class, or what is `given` in its place.
    pub(super) fn class_field(
        &mut self,
        class: Symbol,
        name: &str,
        given: &[Item<'g>],
    ) -> Option<Val<'g>> {
        let given = given
            .iter()
            .find(|it| it.key.as_deref() == Some(name))
            .map(|it| it.val.clone());
        given.or_else(|| self.declaration(class, name).map(|it| self.symbol(it)))
    }

    /// The methods to which a field limits a class.
    pub(super) fn allowed_methods(
        &mut self,
        router: &Router,
        class: Symbol,
        given: &[Item<'g>],
    ) -> Option<Vec<String>> {
        let Val::List(items) = self.class_field(class, router.methods_field.as_ref()?, given)?
        else {
            return None;
        };
        items
            .iter()
            .map(|it| it.val.known().map(str::to_uppercase))
            .collect()
    }

    /// The actions of a class that a route reaches without naming one, each with its methods.
    pub(super) fn dispatched(
        &mut self,
        branch: &Branch<'g>,
        class: Symbol,
        methods: &[String],
    ) -> Vec<(Option<String>, Vec<String>)> {
        let router = branch.make.router;
        let listed = Some(methods.to_vec()).filter(|it| branch.lists_methods && !it.is_empty());
        let allowed = listed
            .clone()
            .or_else(|| self.allowed_methods(router, class, &branch.given));
        let is_table = |it: &&Item| matches!(it.key.as_deref(), None | Some("actions"));
        let tables = branch.given.iter().filter(is_table).filter_map(|it| {
            if let Val::Map(it) = &it.val {
                Some(it)
            } else {
                None
            }
        });
        let entries = tables.flat_map(|it| it.iter());
        let mut each: Vec<(Option<String>, String)> = entries
            .filter_map(|it| {
                Some((
                    it.val.known().map(str::to_owned),
                    method_in(it.key.as_deref()?)?,
                ))
            })
            .collect();
        if each.is_empty() {
            each.extend(
                self.answered(router, class)
                    .into_iter()
                    .map(|it| (Some(it.to_lowercase()), it)),
            );
        }
        if each.is_empty() {
            let is_usual = |it: &String| USUAL.contains(&&*it.to_lowercase());
            let usual = allowed.map(|all| all.into_iter().filter(is_usual).collect::<Vec<_>>());
            return vec![(
                None,
                listed
                    .or(usual.filter(|it| !it.is_empty()))
                    .unwrap_or_else(|| methods.to_vec()),
            )];
        }
        each.retain(|(_, method)| allowed.as_ref().is_none_or(|it| it.contains(method)));
        each.into_iter()
            .map(|(action, method)| (action, vec![method]))
            .collect()
    }

    /// Records that a route names a file or a declaration in a string.
    pub(super) fn link_route(&mut self, site: Site<'g>, to: FileId, symbol: Option<Symbol>) {
        let is_new = symbol.is_some()
            || !self
                .world
                .graph
                .imports
                .from(site.unit.id)
                .iter()
                .any(|edge| edge.to == to);
        let link = Link {
            from: site.unit.id,
            line: site.line(),
            to,
            kind: LinkKind::Route,
            symbol,
            caller: None,
        };
        self.found.links.extend(is_new.then_some(link));
    }
}

/// Whether an argument of a call may be the handler that the call wraps, and not something that a
/// new handler needs.
fn may_be_handler(item: &Item) -> bool {
    let is_inline = !matches!(item.site.node.kind(), Kind::Name | Kind::Member);
    let is_go = item.site.unit.family == Family::Go;
    match &item.val {
        _ if item.key.is_some() => false,
        Val::Function(closure) if is_go => closure.site.node.all(Role::Param).any(|it| {
            it.text().contains("Request")
                || it.text().contains("Context") && !it.text().contains("context.Context")
        }),
        Val::Function(_) => true,
        Val::Object(_) => is_inline,
        Val::CallResult(made) => match &made.from {
            Val::Function(maker) if is_go => maker.site.node.get(Role::Type).is_some_and(|it| {
                it.text().to_lowercase().contains("handle") || it.text().starts_with("func")
            }),
            _ => {
                is_inline
                    || made
                        .args
                        .iter()
                        .flat_map(|it| it.iter())
                        .any(|it| matches!(it.val, Val::Function(_)))
            }
        },
        _ => false,
    }
}

/// A handler without the layers that its own methods put around it, and those, the outermost first.
pub(super) fn peeled<'g>(router: &Router, mut item: Item<'g>) -> (Item<'g>, Vec<Guard>) {
    let mut layers = Vec::new();
    while let Val::CallResult(call) = item.val.clone()
        && let (Some(args), Val::CallResult(method)) = (&call.args, &call.from)
        && router
            .layers
            .iter()
            .any(|it| it == Names::last(&method.name))
    {
        layers.extend(args.iter().map(guard));
        item.val = method.from.clone();
    }
    (item, layers)
}

/// The arguments of the call in `val` that makes a handler of a class.
pub(super) fn given_to_class<'g>(router: &Router, val: &Val<'g>, depth: u8) -> Vec<Item<'g>> {
    let Val::CallResult(call) = val else {
        return Vec::new();
    };
    let args = call
        .args
        .as_deref()
        .filter(|_| depth > 0 && !router.makers.is_empty())
        .unwrap_or_default();
    if router.makers.iter().any(|it| it == Names::last(&call.name)) {
        return args.to_vec();
    }
    args.first()
        .map(|it| given_to_class(router, &it.val, depth - 1))
        .unwrap_or_default()
}
