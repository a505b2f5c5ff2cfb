//! What JavaScript's standard library and its usual helpers do to texts, lists and tables, for a
//! host that follows a program as it would run.

use coderec_source::pattern::Regex;
use coderec_syntax::{Family, Flags, Kind, Node, Role, Space, Tag};

use super::expressions::MAX_ITEMS;
use super::{Closure, Cursor, Evaluator, Host, Invocation, Item, Mode, PartialText, Site, Val};
use crate::{Resolution, Symbol, Target};

/// Packages of helpers for collections, which all have the same names for them.
const HELPER_PACKAGES: [&str; 4] = ["lodash", "underscore", "es-toolkit", "ramda"];
/// Those of their functions that give the items of a list again, in some order.
const REORDERING_HELPERS: [&str; 5] = ["sortBy", "orderBy", "uniq", "uniqBy", "compact"];

/// A table is copied for each entry that is added, so a larger one is left as it is.
const MAX_ADDED_ENTRIES: usize = 500;

/// The regular expression that `node` is a literal of, if ours can express it.
pub fn regex_literal(node: Node) -> Option<Regex> {
    if node.kind() != Kind::Opaque {
        return None;
    }
    let (source, flags) = node.text().strip_prefix('/')?.rsplit_once('/')?;
    let case = if flags.contains('i') { "(?i)" } else { "" };
    Regex::new(&format!("{case}{source}")).ok()
}

/// The place among `length` items that an argument of `slice` means.
fn offset(length: usize, argument: &Item) -> Option<usize> {
    let Val::Number(number) = argument.val else {
        return None;
    };
    let distance = usize::try_from(number.unsigned_abs()).ok()?.min(length);
    Some(if number < 0 {
        length - distance
    } else {
        distance
    })
}

fn text_method<'g>(text: &PartialText, call: &Invocation<'g>) -> Option<Val<'g>> {
    if !text.is_known() {
        return None;
    }
    let whole = &*text.text;
    let changed = match (call.method, &call.args[..]) {
        ("toLowerCase", []) => whole.to_lowercase(),
        ("charAt", [place]) => whole.chars().nth(offset(whole.len(), place)?)?.to_string(),
        ("startsWith" | "endsWith" | "includes", [part]) if text.setting.is_none() => {
            let part = part.val.known()?;
            return Some(Val::Bool(match call.method {
                "startsWith" => whole.starts_with(part),
                "endsWith" => whole.ends_with(part),
                _ => whole.contains(part),
            }));
        }
        ("concat", [more]) => return Some(Val::Text(text.join(&more.as_text()))),
        ("slice" | "substring", [from]) => whole.get(offset(whole.len(), from)?..)?.to_owned(),
        ("slice" | "substring", [from, to]) => whole
            .get(offset(whole.len(), from)?..offset(whole.len(), to)?)?
            .to_owned(),
        ("replace" | "replaceAll", [old, new]) => {
            let new = new.val.known().filter(|new| !new.contains('$'))?;
            let flags = old.site.node.text().rsplit('/').next().unwrap_or_default();
            match old.val.known() {
                Some(old) if call.method == "replace" => whole.replacen(old, new, 1),
                Some(old) => whole.replace(old, new),
                None => {
                    let limit = usize::from(!flags.contains('g'));
                    let regex = regex_literal(old.site.node)?;
                    regex.replacen(whole, limit, new).into_owned()
                }
            }
        }
        ("split", [separator]) => {
            let parts = whole.split(separator.val.known()?);
            let parts = parts.map(|part| Item::new(Val::text(part), call.site));
            return Some(Val::List(parts.collect()));
        }
        _ => return None,
    };
    // Joining bounds the length, which replacing in a loop could otherwise double.
    Some(Val::Text(text.derive("").join(&PartialText::new(&changed))))
}

fn list_method<'g>(items: &[Item<'g>], call: &Invocation<'g>) -> Option<Val<'g>> {
    let all: Vec<Item> = match call.method {
        "sort" | "toSorted" => items.to_vec(),
        "flat" => items.iter().flat_map(Item::each).cloned().collect(),
        "concat" => {
            let added = call.args.iter().flat_map(Item::each);
            items.iter().chain(added).cloned().collect()
        }
        "slice" => {
            let from = call
                .args
                .first()
                .map_or(Some(0), |from| offset(items.len(), from))?;
            let to = call
                .args
                .get(1)
                .map_or(Some(items.len()), |to| offset(items.len(), to))?;
            items.get(from..to)?.to_vec()
        }
        // A list that is empty here may be filled elsewhere.
        "includes" if !items.is_empty() => {
            let wanted = &call.args.first()?.val;
            let answers = items
                .iter()
                .map(|item| super::script_conditions::equal(&item.val, wanted));
            return Some(Val::Bool(
                answers.collect::<Option<Vec<bool>>>()?.contains(&true),
            ));
        }
        "join" => {
            let separator = PartialText::new(call.args.first()?.val.known()?);
            let texts = items.iter().map(Item::as_text);
            return texts
                .reduce(|start, next| start.join(&separator).join(&next))
                .map(Val::Text);
        }
        _ => return None,
    };
    (all.len() < MAX_ITEMS).then(|| Val::List(all.into()))
}

impl<'g, H: Host<'g>> Evaluator<'g, H> {
    /// Whether the code at `site` is a script of a whole program that is followed as it would run.
    pub(super) fn runs_script(&self, site: Site) -> bool {
        H::MODE == Mode::Run && site.unit.family == Family::Script && self.lookup.is_some()
    }

    /// The entries of a table, or the exports of a module.
    pub fn table_entries(&mut self, item: &Item<'g>) -> Option<Vec<Item<'g>>> {
        let file = match &item.val {
            Val::Map(entries) => return Some(entries.to_vec()),
            Val::Module(Target::File(file)) => *file,
            _ => return None,
        };
        let summary = self.program.summary(file)?;
        let mut names: Vec<&str> = summary.exports.iter().map(|export| &*export.name).collect();
        for import in &summary.imports {
            if import.flags.contains(Flags::PUBLIC) {
                names.extend(import.items.iter().map(|item| item.local.as_str()));
            }
        }
        let mut entries = Vec::new();
        for name in names {
            let found = self.look_up(file, Target::File(file), name, Space::Value);
            entries.push(Item {
                key: Some(name.into()),
                ..Item::new(self.resolved(found, item.site), item.site)
            });
        }
        Some(entries)
    }

    /// The result of the function `name`, if it is one that is known here.
    pub(super) fn script_function(&mut self, name: &str, call: &Invocation<'g>) -> Option<Val<'g>> {
        if !self.runs_script(call.site) {
            return None;
        }
        let first = call.args.first()?;
        let package = name.split(['.', '/']).next().unwrap_or_default();
        let is_helper = HELPER_PACKAGES.contains(&package.trim_end_matches("-es"));
        match (name, call.method) {
            ("Promise.resolve" | "Promise.all" | "Array.from", _) if call.args.len() == 1 => {
                Some(first.val.clone())
            }
            ("Object.keys", _) => {
                let key = |entry: &Item<'g>| {
                    Some(Item::new(Val::text(entry.key.as_deref()?), entry.site))
                };
                let entries = self.table_entries(first)?;
                Some(Val::List(entries.iter().filter_map(key).collect()))
            }
            ("Object.values", _) => Some(Val::List(self.table_entries(first)?.into())),
            ("Object.entries", _) => Some(super::library::pairs(&self.table_entries(first)?)),
            ("Object.assign", _) => self.merged_tables(&call.args),
            (_, "assign" | "extend") if is_helper => self.merged_tables(&call.args),
            (_, method) if is_helper && REORDERING_HELPERS.contains(&method) => {
                matches!(first.val, Val::List(_)).then(|| first.val.clone())
            }
            (_, "each" | "forEach" | "forOwn" | "forIn") if is_helper => {
                let function = call.args.get(1)?.val.as_function()?;
                let items = match &first.val {
                    Val::List(items) => items.to_vec(),
                    _ => self.table_entries(first)?,
                };
                self.call_for_each(&items, function);
                Some(Val::Unknown)
            }
            _ => self.file_function(name, call),
        }
    }

    /// The entries of all that are tables or modules, if the first is one.
    fn merged_tables(&mut self, tables: &[Item<'g>]) -> Option<Val<'g>> {
        let (first, rest) = tables.split_first()?;
        let mut entries = self.table_entries(first)?;
        for table in rest {
            entries.extend(self.table_entries(table).unwrap_or_default());
        }
        entries.truncate(MAX_ITEMS);
        Some(Val::Map(entries.into()))
    }

    /// Calls `function` with each value and its key.
    pub fn call_for_each(&mut self, items: &[Item<'g>], function: &Closure<'g>) {
        self.unroll(items, |this, item| {
            let arguments = item.map(|item| {
                let key = item.key.as_deref().map(Val::text).unwrap_or_default();
                [item.val.clone(), key].map(|val| Item::new(val, item.site))
            });
            this.invoke(function, arguments.as_ref().map(|pair| &pair[..]));
            None
        });
    }

    /// The result of a method of a text, a list or a promise.
    pub(super) fn script_method(&mut self, call: &Invocation<'g>) -> Option<Val<'g>> {
        if !self.runs_script(call.site) {
            return None;
        }
        let receiver = call.receiver.as_ref()?;
        match &receiver.val {
            Val::Text(text) => text_method(text, call),
            Val::List(items) => list_method(items, call),
            // A promise is taken for its value.
            Val::Module(_) | Val::Router(..) | Val::Function(_) if call.method == "then" => {
                let callback = call.args.first()?.val.as_function()?;
                Some(self.invoke(callback, Some(std::slice::from_ref(receiver))))
            }
            _ => None,
        }
    }

    /// Gives the variable `table`, which holds `entries`, one more.
    pub(super) fn add_entry(
        &mut self,
        table: Node<'g>,
        entries: &[Item<'g>],
        key: &str,
        value: Item<'g>,
        at: Cursor<'g>,
    ) {
        if table.kind() == Kind::Name && entries.len() < MAX_ADDED_ENTRIES {
            // What may not be assigned is not known, unless the table had nothing there before.
            let is_doubtful =
                !self.conditions.is_empty() && entries.iter().any(|entry| entry.has_key(key));
            let entry = Item {
                key: Some(key.into()),
                val: if is_doubtful { Val::Unknown } else { value.val },
                ..value
            };
            self.bind(table, Val::Map([entries, &[entry]].concat().into()), at);
        }
    }

    /// Whether the variable that `declarer` declares starts as an empty list or table, so that
    /// later statements must fill it.
    pub(super) fn starts_empty(&self, declarer: Site<'g>) -> bool {
        let is_empty = |value: Node| {
            matches!(value.kind(), Kind::List | Kind::Map) && value.children().next().is_none()
        };
        self.runs_script(declarer) && declarer.node.get(Role::Value).is_some_and(is_empty)
    }

    /// Gives an object routers of its own in the fields that it inherits. Otherwise all subclasses
    /// would share the one that the base's declaration makes.
    pub(super) fn make_inherited_routers(
        &mut self,
        object: usize,
        lineage: &[Symbol],
        site: Site<'g>,
    ) {
        let program = self.program;
        for base in lineage
            .iter()
            .skip(1)
            .filter(|_| self.runs_script(site))
            .copied()
            .collect::<Vec<_>>()
        {
            let members = program
                .summary(base.file)
                .into_iter()
                .flat_map(|summary| summary.members(base.decl));
            for (decl, member) in members {
                let symbol = Symbol { decl, ..base };
                if let Some(field) = program.site(symbol)
                    && field.node.kind() == Kind::Field
                    && !field.node.has(Flags::STATIC)
                    && let Some(value) = field.node.get(Role::Value)
                    && self.symbol(symbol).as_router().is_some()
                {
                    let at = self.beside(field);
                    let router = self.eval(value, at);
                    self.set_field(object, &member.name, router);
                }
            }
        }
    }

    /// What has the member `name` of `receiver`. A module that lacks it may have been assigned to
    /// `module.exports` whole.
    pub(super) fn member_owner(
        &mut self,
        receiver: Val<'g>,
        name: &str,
        site: Site<'g>,
    ) -> Val<'g> {
        match receiver {
            Val::Module(module)
                if self.runs_script(site)
                    && self.look_up(site.unit.id, module, name, Space::Value)
                        == Resolution::Nothing =>
            {
                self.default_export(receiver, site)
            }
            _ => receiver,
        }
    }

    /// What reading `member` gives, which is its result if it is a getter.
    pub(super) fn read_accessor(&mut self, member: Val<'g>, site: Site<'g>) -> Val<'g> {
        match &member {
            Val::Function(getter)
                if self.runs_script(site)
                    && getter.site.node.tag() == Tag::Accessor
                    && getter.site.node.get(Role::Param).is_none() =>
            {
                let call = Invocation {
                    site,
                    method: "",
                    receiver: None,
                    types: Vec::new(),
                    args: [].into(),
                };
                self.follow(getter, &call).unwrap_or_default()
            }
            _ => member,
        }
    }
}
