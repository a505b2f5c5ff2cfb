//! What a route's argument stands for, and which methods a class answers.

use coderec_packs::{LinkKind, Names, Router};
use coderec_semantic::value::{Item, Opaque, Site, UNKNOWN, Val};
use coderec_semantic::{FileId, Resolution, Symbol, Target};
use coderec_source::path;
use coderec_syntax::{DeclKind, Family, Kind, Node, Role, Space};

use super::Guard;
use super::builder::RouteBuilder;
use super::guards::guard;
use super::paths::method_in;
use super::tree::{Branch, Handler};
use crate::wiring::links::Link;

/// The method that makes an object a handler, in one language or another.
const ENTRY_METHODS: [&str; 4] = ["__invoke", "ServeHTTP", "call", "__call__"];
/// The method of a class of views that every request goes through.
pub(super) const DISPATCH: &str = "dispatch";
/// The methods that are listed for a class. It answers `HEAD` and `OPTIONS` unasked.
pub(super) const LISTED_METHODS: [&str; 5] = ["get", "post", "put", "patch", "delete"];
/// A handler is looked for this many wrappers deep.
const MAX_WRAPPERS: u8 = 8;

/// A handler, and what is wrapped around it.
type Wrapped<'g> = (Handler<'g>, Vec<Guard>);

impl<'g> RouteBuilder<'_, 'g> {
    pub fn handler_of(
        &mut self,
        router: &Router,
        item: &Item<'g>,
        action: Option<&str>,
    ) -> Wrapped<'g> {
        let action = action.map(str::to_owned);
        let node = item.site.node;
        if router.written_names && matches!(node.kind(), Kind::Name | Kind::Member) {
            return (Handler::Named(node.text().to_owned(), action), Vec::new());
        }
        let found = self.unwrap(router, item, action, MAX_WRAPPERS);
        found.unwrap_or((Handler::Unknown, Vec::new()))
    }

    fn unwrap(
        &mut self,
        router: &Router,
        item: &Item<'g>,
        action: Option<String>,
        depth: u8,
    ) -> Option<Wrapped<'g>> {
        if depth == 0 || !self.spend() {
            return None;
        }
        let handler = match &item.val {
            Val::Function(function) => Handler::Function(function.site),
            Val::Type(class) => Handler::Class(*class, action),
            Val::Object(object) => Handler::Class(self.objects[*object].class, action),
            Val::Text(text) => self.handler_named(router, &text.text, item.site)?,
            Val::Module(_) => {
                let val = self.default_export(item.val.clone(), item.site);
                if !matches!(val, Val::Function(_) | Val::Opaque(_)) {
                    return None;
                }
                return self.unwrap(router, &Item::new(val, item.site), None, depth - 1);
            }
            Val::List(items) => {
                let (last, before) = items.split_last()?;
                if let ([class], Some(action)) = (before, last.val.known()) {
                    return self.unwrap(router, class, Some(action.to_owned()), depth - 1);
                }
                let (handler, inner) = self.unwrap(router, last, None, depth - 1)?;
                return Some((handler, before.iter().map(guard).chain(inner).collect()));
            }
            Val::Opaque(made) => return self.unwrap_call(router, item, made, action, depth - 1),
            _ => return None,
        };
        Some((handler, Vec::new()))
    }

    /// The handler that a call wraps or makes, or else the library's that `made` is.
    fn unwrap_call(
        &mut self,
        router: &Router,
        item: &Item<'g>,
        made: &Opaque<'g>,
        action: Option<String>,
        depth: u8,
    ) -> Option<Wrapped<'g>> {
        for arg in self.handler_candidates(made) {
            if let Some((handler, mut guards)) = self.unwrap(router, arg, None, depth)
                && matches!(handler, Handler::Function(_) | Handler::Class(..))
            {
                if !super::wrappers::is_conversion(made) {
                    guards.splice(0..0, self.wrappers_of(made));
                }
                return Some((handler, guards));
            }
        }
        // What makes the handler stands for it: the callee, or the class that this is a method of.
        let mut makers = made.from.chain().take(2);
        if made.args.is_some()
            && let Some(maker) = makers.find(|val| matches!(val, Val::Function(_) | Val::Type(_)))
        {
            return self.unwrap(router, &Item::new(maker.clone(), item.site), action, depth);
        }
        let is_own = item.val.chain().any(|val| matches!(val, Val::Object(_)));
        if is_own || made.name.starts_with(UNKNOWN) {
            return None;
        }
        Some((Handler::Library(made.name.to_string()), Vec::new()))
    }

    /// The handler that a string names.
    fn handler_named(
        &mut self,
        router: &Router,
        text: &str,
        site: Site<'g>,
    ) -> Option<Handler<'g>> {
        let Some(separator) = &router.action_separator else {
            return Some(match self.dotted(site.unit.id, text) {
                Some(Target::Decl(symbol)) => Handler::Function(self.world.site(symbol)?),
                _ => Handler::Library(text.to_owned()),
            });
        };
        let (class, action) = match text.split_once(separator) {
            Some((class, action)) => (class, Some(action)),
            None if text.starts_with(char::is_uppercase) => (text, None),
            None => ("", Some(text)),
        };
        Some(Handler::Named(
            class.replace('\\', "."),
            action.map(str::to_owned),
        ))
    }

    /// The class that a route names, inside `namespace`.
    pub fn class_named(&mut self, namespace: &str, name: &str, site: Site<'g>) -> Option<Symbol> {
        let full = format!("{namespace}.{name}");
        let full = full.trim_matches('.');
        for path in [full, name.trim_matches('.')] {
            if let Some(class) = self.type_at(path, site) {
                return Some(class);
            }
        }
        // A full name holds even where an import gives its first part another meaning.
        let project = self.world.project;
        let named = project
            .files()
            .filter(|(_, file)| path::stem(&file.path) == Names::last(full));
        let mut types = named.filter_map(|(file, _)| self.first_type(file));
        if let Some(class) = types.find(|class| class.full_name(project) == full) {
            return Some(class);
        }
        // The namespace of all controllers may be given elsewhere, so the file's path must do.
        let tail = format!(
            "/{}.{}",
            full.replace('.', "/"),
            path::extension(&site.unit.path)
        );
        let mut files = self.world.project.files();
        let (file, _) = files.find(|(_, file)| file.is_product() && file.path.ends_with(&tail))?;
        self.first_type(file)
    }

    pub fn first_type(&self, file: FileId) -> Option<Symbol> {
        let mut declared = self.world.summary(file)?.declared();
        let (decl, _) = declared.find(|(_, decl)| decl.kind.is_type())?;
        Some(Symbol { file, decl })
    }

    /// The type that a dotted `path` means at `site`.
    pub fn type_at(&mut self, path: &str, site: Site<'g>) -> Option<Symbol> {
        let mut names = path.split('.');
        let mut found = self.look_up_name(site, names.next()?, Space::Type);
        for name in names {
            let Resolution::Own(target) = found else {
                return None;
            };
            found = self.look_up(site.unit.id, target, name, Space::Type);
        }
        match found {
            Resolution::Own(Target::Decl(class))
                if class.get(self.world.project).kind.is_type() =>
            {
                Some(class)
            }
            _ => None,
        }
    }

    /// The method `name` of a class, or the one that makes it a handler.
    pub fn action(&mut self, class: Symbol, name: Option<&str>) -> Option<Symbol> {
        let project = self.world.project;
        let names = name
            .as_ref()
            .map_or(&ENTRY_METHODS[..], std::slice::from_ref);
        let mut members = names
            .iter()
            .filter_map(|name| self.declaration(class, name));
        members.find(|member| member.get(project).kind == DeclKind::Function)
    }

    /// Whether a class answers the method or the action `name`, by its own code or by an external
    /// base.
    pub fn answers(&mut self, router: &Router, class: Symbol, name: &str) -> bool {
        let bases = self.external_lineage(class);
        let by_base = router.views.iter().any(|view| {
            view.answers.iter().any(|answer| answer == name)
                && bases.iter().any(|base| view.base.has(base))
        });
        by_base || self.action(class, Some(name)).is_some()
    }

    /// The methods that a class answers, unless a base that is not known may answer more.
    fn answered(&mut self, router: &Router, class: Symbol) -> Vec<String> {
        let is_known =
            |base: &str| base == "object" || router.views.iter().any(|view| view.base.has(base));
        if router.views.is_empty()
            || !self
                .external_lineage(class)
                .iter()
                .all(|base| is_known(base))
            || self.dispatches_alone(class, DISPATCH)
        {
            return Vec::new();
        }
        let answered = LISTED_METHODS
            .into_iter()
            .filter(|method| self.answers(router, class, method));
        answered.map(str::to_uppercase).collect()
    }

    /// The value of a field of a class, or what is `given` in its place.
    pub fn class_field(
        &mut self,
        class: Symbol,
        name: &str,
        given: &[Item<'g>],
    ) -> Option<Val<'g>> {
        if let Some(item) = given.iter().find(|item| item.has_key(name)) {
            return Some(item.val.clone());
        }
        let field = self.declaration(class, name)?;
        Some(self.symbol(field))
    }

    /// The methods to which a field limits a class.
    pub fn allowed_methods(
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
            .map(|item| item.val.known().map(str::to_uppercase))
            .collect()
    }

    /// The actions of a class that a route reaches without naming one, each with its methods.
    pub fn dispatched(
        &mut self,
        branch: &Branch<'g>,
        class: Symbol,
        methods: &[String],
    ) -> Vec<(Option<String>, Vec<String>)> {
        let router = branch.kind.router;
        let is_listed = branch.lists_methods && !methods.is_empty();
        let allowed = if is_listed {
            Some(methods.to_vec())
        } else {
            self.allowed_methods(router, class, &branch.given)
        };
        let mut actions = Vec::new();
        for table in branch
            .given
            .iter()
            .filter(|item| item.key.is_none() || item.has_key("actions"))
        {
            for entry in table.val.entries() {
                if let Some(method) = entry.key.as_deref().and_then(method_in) {
                    actions.push((entry.val.known().map(str::to_owned), method));
                }
            }
        }
        if actions.is_empty() {
            let answered = self.answered(router, class).into_iter();
            actions.extend(answered.map(|method| (Some(method.to_lowercase()), method)));
        }
        if actions.is_empty() {
            let mut limited = allowed.unwrap_or_default();
            limited.retain(|method| LISTED_METHODS.contains(&method.to_lowercase().as_str()));
            let is_limited = !is_listed && !limited.is_empty();
            return vec![(
                None,
                if is_limited {
                    limited
                } else {
                    methods.to_vec()
                },
            )];
        }
        actions.retain(|(_, method)| {
            allowed
                .as_ref()
                .is_none_or(|allowed| allowed.contains(method))
        });
        actions
            .into_iter()
            .map(|(action, method)| (action, vec![method]))
            .collect()
    }

    /// Records that a route names a file or a declaration in a string.
    pub fn link_route(&mut self, site: Site<'g>, to: FileId, symbol: Option<Symbol>) {
        let imports = self.world.graph.imports.from(site.unit.id);
        if symbol.is_some() || imports.iter().all(|edge| edge.to != to) {
            self.host.links.push(Link {
                from: site.unit.id,
                line: site.line(),
                to,
                kind: LinkKind::Route,
                symbol,
                caller: None,
            });
        }
    }
}

/// Whether an argument of a call may be the handler that the call wraps, and not something that a
/// new handler needs. In Go, the types tell.
pub(super) fn may_be_handler(arg: &Item) -> bool {
    let is_inline = !matches!(arg.site.node.kind(), Kind::Name | Kind::Member);
    let is_go = arg.site.unit.family == Family::Go;
    let takes_request = |parameter: Node| {
        let text = parameter.text();
        ["Request", "Ctx", "websocket.Conn"]
            .iter()
            .any(|name| text.contains(name))
            || text.contains("Context") && !text.contains("context.Context")
    };
    let is_handler_type = |result: Node| {
        result.text().to_lowercase().contains("handle") || result.text().starts_with("func")
    };
    match &arg.val {
        _ if arg.key.is_some() => false,
        Val::Function(function) => !is_go || function.site.node.all(Role::Param).any(takes_request),
        Val::Object(_) => is_inline,
        Val::Opaque(made) => match &made.from {
            Val::Function(maker) if is_go => {
                maker.site.node.get(Role::Type).is_some_and(is_handler_type)
            }
            _ => {
                is_inline
                    || made
                        .arguments()
                        .iter()
                        .any(|inner| inner.val.as_function().is_some())
            }
        },
        _ => false,
    }
}

/// A handler without the layers that its own methods put around it, and those, the outermost first.
pub(super) fn without_layers<'g>(router: &Router, mut item: Item<'g>) -> (Item<'g>, Vec<Guard>) {
    let mut layers = Vec::new();
    while let Val::Opaque(call) = item.val.clone()
        && let (Some(args), Val::Opaque(method)) = (&call.args, &call.from)
        && router
            .layers
            .iter()
            .any(|layer| layer == Names::last(&method.name))
    {
        layers.extend(args.iter().map(guard));
        item.val = method.from.clone();
    }
    (item, layers)
}

/// The arguments of the call in `val` that makes a handler of a class.
pub(super) fn given_to_class<'g>(router: &Router, val: &Val<'g>) -> Vec<Item<'g>> {
    let inward = std::iter::successors(val.as_opaque(), |call| {
        call.arguments().first()?.val.as_opaque()
    });
    let is_maker = |call: &&Opaque| {
        router
            .makers
            .iter()
            .any(|maker| maker == Names::last(&call.name))
    };
    let maker = inward.take(MAX_WRAPPERS.into()).find(is_maker);
    maker
        .map(|call| call.arguments().to_vec())
        .unwrap_or_default()
}
