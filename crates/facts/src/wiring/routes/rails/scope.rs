//! What the blocks around a call in `config/routes.rb` say, and the options of that call.

use coderec_semantic::value::{Invocation, Item, RouterKind, Val};

/// The paths of a resource, for what its block declares on each.
#[derive(Clone)]
pub(super) struct ResourcePaths {
    pub collection: String,
    pub member: String,
}

/// The options `only` and `except`.
#[derive(Clone, Default)]
pub(super) struct ActionFilter {
    only: Option<Vec<String>>,
    except: Option<Vec<String>>,
}

impl ActionFilter {
    /// Those of `call`, and for each that it lacks, this one's.
    pub fn with(&self, call: &Invocation) -> Self {
        Self {
            only: list_option(call, "only").or(self.only.clone()),
            except: list_option(call, "except").or(self.except.clone()),
        }
    }

    /// This one if it has either option, or else `other`.
    pub fn or(self, other: &Self) -> Self {
        if self.only.is_some() || self.except.is_some() {
            self
        } else {
            other.clone()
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
    pub shallow_path: String,
    pub is_shallow: bool,
    pub module: String,
    pub controller: Option<String>,
    pub action: Option<String>,
    /// The resource whose block this is, unless a scope of another kind came after it.
    pub resource: Option<ResourcePaths>,
    /// What a resource takes if it has neither `only` nor `except`.
    pub default_actions: ActionFilter,
    /// What `with_options` gives to each resource.
    pub given_actions: ActionFilter,
    /// The actions that a resource has only if it asks for them.
    pub omitted: &'g [String],
    /// What stands in a path for an action. The last for a name counts.
    path_names: Vec<(String, String)>,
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
            action: None,
            resource: None,
            default_actions: ActionFilter::default(),
            given_actions: ActionFilter::default(),
            omitted,
            path_names: Vec::new(),
            depth: 0,
        }
    }

    pub fn deeper(&self) -> Self {
        let mut inner = self.clone();
        inner.depth += 1;
        inner
    }

    /// Enters a `namespace`, a `scope` or a `with_options`.
    pub fn enter(&mut self, call: &Invocation) {
        let first = positional_names(call).into_iter().next();
        let mut module = text_option(call, "module");
        if call.method == "namespace" {
            module = module.or(first.clone());
        }
        let path = text_option(call, "path").or(first).unwrap_or_default();
        if !path.is_empty() {
            self.resource = None;
        }
        self.path = join(&self.path, &path);
        self.shallow_path = join(&self.shallow_path, &path);
        self.module = join(&self.module, &module.unwrap_or_default());
        self.controller = text_option(call, "controller").or(self.controller.take());
        self.action = text_option(call, "action").or(self.action.take());
        if call.method == "with_options" {
            self.given_actions = self.given_actions.with(call);
        } else {
            self.default_actions = ActionFilter::default().with(call).or(&self.default_actions);
        }
        self.add_path_names(call);
        self.is_shallow |= call.named("shallow").is_some();
    }

    /// The path that `member`, `collection` or `new` stands for in the block of a resource.
    pub fn path_on(&self, part: &str) -> Option<String> {
        let resource = self.resource.as_ref()?;
        match part {
            "member" => Some(resource.member.clone()),
            "collection" => Some(resource.collection.clone()),
            "new" => Some(join(&resource.collection, self.path_name("new"))),
            _ => None,
        }
    }

    pub fn add_path_names(&mut self, call: &Invocation) {
        for entry in call
            .named("path_names")
            .into_iter()
            .flat_map(|table| table.val.entries())
        {
            if let Some(action) = &entry.key {
                self.path_names.push((action.to_string(), text(entry)));
            }
        }
    }

    pub fn path_name<'a>(&'a self, action: &'a str) -> &'a str {
        let renamed = self.path_names.iter().rfind(|(name, _)| name == action);
        renamed.map_or(action, |(_, path)| path)
    }
}

pub(super) fn join(prefix: &str, path: &str) -> String {
    match (prefix, path.trim_matches('/')) {
        ("", only) | (only, "") => only.to_owned(),
        (_, path) => format!("{prefix}/{path}"),
    }
}

pub(super) fn text(item: &Item) -> String {
    item.as_text().text.to_string()
}

/// An option that is `nil` is empty.
pub(super) fn text_option(call: &Invocation, key: &str) -> Option<String> {
    let option = call.named(key)?;
    Some(match option.val {
        Val::Null => String::new(),
        _ => text(option),
    })
}

pub(super) fn list_option(call: &Invocation, key: &str) -> Option<Vec<String>> {
    Some(call.named(key)?.each().iter().map(text).collect())
}

/// The symbols and strings that a call starts with.
pub(super) fn positional_names(call: &Invocation) -> Vec<String> {
    let given = call
        .positional()
        .filter(|arg| arg.val.as_function().is_none());
    given.flat_map(Item::each).map(text).collect()
}
