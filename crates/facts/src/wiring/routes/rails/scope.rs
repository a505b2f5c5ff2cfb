//! What the blocks around a call in `config/routes.rb` say, and the options of that call.

use coderec_semantic::value::{Invocation, Item, RouterKind, Site, Val};

use crate::wiring::routes::ruby::function_in;

/// The innermost resource around a call. Its paths start below those of the scope.
#[derive(Clone)]
pub(super) struct Resource {
    pub collection: String,
    pub member: String,
    /// Where what is nested in it goes.
    pub nested: String,
    pub is_singleton: bool,
    pub is_shallow: bool,
}

/// The innermost block that says where in a resource a route goes.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Level {
    Outside,
    /// Directly in `resources` or `resource`, whose path is not yet a part of the scope's.
    Resource,
    Nested,
    /// In `member`, `collection` or `new`.
    Part,
}

/// The options `only` and `except`.
#[derive(Clone, Default)]
pub(super) struct ActionFilter {
    only: Option<Vec<String>>,
    except: Option<Vec<String>>,
}

impl ActionFilter {
    /// Those of `call` if it has either option, or else this one.
    pub fn replaced_by(&self, call: &Invocation) -> Self {
        let own = Self {
            only: list_option(call, "only"),
            except: list_option(call, "except"),
        };
        if own.only.is_some() || own.except.is_some() {
            own
        } else {
            self.clone()
        }
    }

    /// `omitted` are the actions that a resource has only if it asks for them.
    pub fn keeps(&self, action: &String, omitted: &[String]) -> bool {
        let is_listed = match &self.only {
            Some(only) => only.contains(action),
            None => !omitted.contains(action),
        };
        is_listed
            && self
                .except
                .as_ref()
                .is_none_or(|except| !except.contains(action))
    }
}

#[derive(Clone)]
pub(super) struct Scope<'g> {
    pub kind: RouterKind<'g>,
    /// The branch that has the guards and conditions so far.
    pub branch: usize,
    pub path: String,
    /// The same without the resources above, where a shallow resource's members go.
    shallow_path: String,
    pub is_shallow: bool,
    pub module: String,
    pub controller: Option<String>,
    pub resource: Option<Resource>,
    pub level: Level,
    /// What a resource takes if it has neither `only` nor `except`.
    pub default_actions: ActionFilter,
    /// The options that a route has unless it gives its own: `to`, `action`, `via` and `format`.
    pub route_options: Vec<Item<'g>>,
    /// What `with_options` adds to each call.
    pub merged_options: Vec<Item<'g>>,
    /// The actions that a resource has only if it asks for them.
    pub omitted: &'g [String],
    /// What stands in a path for an action. The last for a name counts.
    path_names: Vec<(String, String)>,
    /// The block that `yield` runs, in a method that declares routes.
    pub yielded: Option<Site<'g>>,
    /// How many blocks and files are around.
    pub depth: u8,
}

impl<'g> Scope<'g> {
    pub fn top(kind: RouterKind<'g>, branch: usize, omitted: &'g [String]) -> Self {
        Self {
            kind,
            branch,
            path: String::new(),
            shallow_path: String::new(),
            is_shallow: false,
            module: String::new(),
            controller: None,
            resource: None,
            level: Level::Outside,
            default_actions: ActionFilter::default(),
            route_options: Vec::new(),
            merged_options: Vec::new(),
            omitted,
            path_names: Vec::new(),
            yielded: None,
            depth: 0,
        }
    }

    pub fn deeper(&self) -> Self {
        let mut inner = self.clone();
        inner.depth += 1;
        inner
    }

    /// Adds `path`, as `scope` and `namespace` do.
    pub fn add_path(&mut self, path: &str, call: &Invocation) {
        self.path = join(&self.path, path);
        if self.level != Level::Nested || call.method == "namespace" {
            let own = text_option(call, "shallow_path");
            self.shallow_path = join(&self.shallow_path, own.as_deref().unwrap_or(path));
        }
    }

    /// Takes the options that a scope and a resource have in common.
    pub fn add_options(&mut self, call: &Invocation<'g>) {
        let module = text_option(call, "module").unwrap_or_default();
        self.module = join(&self.module, &module);
        if let Some(shallow) = call.named("shallow") {
            self.is_shallow = shallow.val.as_bool() == Some(true);
        }
        let renamed = call.named("path_names").map(|table| table.val.entries());
        for entry in renamed.unwrap_or_default() {
            if let Some(action) = &entry.key {
                self.path_names.push((action.to_string(), text(entry)));
            }
        }
        for key in ["to", "action", "via", "format"] {
            if let Some(option) = call.named(key) {
                self.route_options.insert(0, option.clone());
            }
        }
    }

    /// The scope of `member`, `collection`, `new` or `nested` in the block of a resource.
    pub fn on(&self, part: &str) -> Option<Self> {
        let resource = self.resource.as_ref()?;
        if self.level != Level::Resource {
            return None;
        }
        // What is nested in a resource loses the paths above only if that resource is shallow itself.
        let is_shallow = self.is_shallow && (part != "nested" || resource.is_shallow);
        let above_members = if is_shallow && !resource.is_singleton {
            &self.shallow_path
        } else {
            &self.path
        };
        let collection = join(&self.path, &resource.collection);
        let (path, level) = match part {
            "member" => (join(above_members, &resource.member), Level::Part),
            "collection" => (collection, Level::Part),
            "new" => (join(&collection, self.path_name("new")), Level::Part),
            "nested" => (join(above_members, &resource.nested), Level::Nested),
            _ => return None,
        };
        Some(Self {
            path,
            level,
            ..self.clone()
        })
    }

    /// The scope of what is nested in the resource whose block this is, or else this one.
    pub fn nested(&self) -> Self {
        self.on("nested").unwrap_or_else(|| self.clone())
    }

    pub fn renamed_path(&self, action: &str) -> Option<&str> {
        let (_, path) = self.path_names.iter().rfind(|(name, _)| name == action)?;
        Some(path)
    }

    pub fn path_name<'a>(&'a self, action: &'a str) -> &'a str {
        self.renamed_path(action).unwrap_or(action)
    }
}

pub(super) fn join(prefix: &str, path: &str) -> String {
    match (prefix, path.trim_matches('/')) {
        ("", only) | (only, "") => only.to_owned(),
        // An optional part may bring its own slash.
        (_, path) if path.starts_with("(/") => format!("{prefix}{path}"),
        (_, path) => format!("{prefix}/{path}"),
    }
}

pub(super) fn text(item: &Item) -> String {
    item.as_text().text.to_string()
}

/// An option that is `nil` or `false` is empty.
pub(super) fn text_option(call: &Invocation, key: &str) -> Option<String> {
    let option = call.named(key)?;
    Some(match option.val {
        Val::Null | Val::Bool(false) => String::new(),
        _ => text(option),
    })
}

pub(super) fn list_option(call: &Invocation, key: &str) -> Option<Vec<String>> {
    Some(call.named(key)?.each().iter().map(text).collect())
}

/// The symbols and strings that a call starts with.
pub(super) fn positional_names(call: &Invocation) -> Vec<String> {
    let given = call.positional().filter(|arg| {
        function_in(&arg.val).is_none()
            && !matches!(arg.val, Val::Null)
            && !arg.site.node.text().starts_with('&')
    });
    given.flat_map(Item::each).map(text).collect()
}
