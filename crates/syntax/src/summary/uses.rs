//! The part of the walk that records imports, and the uses of names that may lead out of the file.

use super::build::{Place, Summariser, dotted};
use super::{DeclId, Import, ImportForm, Item, ItemForm, Name, Space, Timing, Use};
use crate::{Family, Flags, Kind, Node, NodeId, Role, Tag};

/// What distinguishes two uses. Only the first use with each key is recorded.
#[derive(PartialEq, Eq, Hash)]
pub(super) struct UseKey {
    path: Name,
    space: Space,
    local_import: Option<NodeId>,
    namespace: Option<DeclId>,
    timing: Timing,
    is_test: bool,
    type_args: u8,
}

impl<'t> Summariser<'t> {
    /// Records `node` if it is a path that starts with a name. Returns whether it was.
    pub fn member(&mut self, node: Node<'t>, place: Place) -> bool {
        let is_step = |step: Node| {
            step.kind() == Kind::Member && (self.family != Family::Rust || step.tag() == Tag::Path)
        };
        let mut first = node;
        while is_step(first)
            && let Some(receiver) = first.get(Role::Receiver)
        {
            first = receiver;
        }
        if first.kind() == Kind::Name {
            self.record_use(node, first, place);
        } else if is_step(node)
            && first.kind() == Kind::Type
            && node.path().is_some()
            && let Some(name) = first.walk().find(|inner| inner.kind() == Kind::Name)
        {
            // `Map::<K>::new` names `Map::new`, and its type arguments are still to be visited.
            self.record_use(node, name, place);
        }
        first.kind() == Kind::Name
    }

    /// Records a use of the path `node`, whose first name is `first`, if it may lead out of the
    /// file.
    pub fn record_use(&mut self, node: Node, first: Node, place: Place) {
        let bound = self
            .scopes
            .get(first.id())
            .map(|bound| (first.at(bound.declarer), first.at(bound.scope).kind()));
        let local_import = match (bound, self.family) {
            (Some((declarer, scope)), _) if declarer.kind() == Kind::Import => {
                (!matches!(scope, Kind::File | Kind::Namespace)).then(|| declarer.id())
            }
            // In Rust, a type's members may be in another file, and each inline module has its own
            // names. So even a name that this file declares is recorded.
            (Some((_, Kind::File | Kind::Namespace)), Family::Rust)
            | (None, Family::Rust | Family::Go | Family::Python) => None,
            (None, family) if family.is_nominal() && may_name_type(node, first, family, place) => {
                None
            }
            // A template writes `<loan-table>` for the component `LoanTable`.
            (None, Family::Script) if first.text().contains('-') => None,
            _ => return,
        };
        let Some(path) = dotted(node) else { return };
        let path = if self.family == Family::Script && path.contains('-') {
            super::pascal_case(&path).into()
        } else {
            path
        };
        let is_test = place.flags.contains(Flags::TEST);
        let key = UseKey {
            path: path.clone(),
            space: place.space,
            local_import,
            namespace: place.namespace,
            timing: place.timing,
            is_test,
            type_args: place.type_args,
        };
        if self.used.insert(key) {
            if let Some(import) = local_import {
                self.local_uses.push((self.summary.uses.len(), import));
            }
            self.summary.uses.push(Use {
                path,
                space: place.space,
                import: None,
                namespace: place.namespace,
                timing: place.timing,
                is_test,
                type_args: place.type_args,
                line: self.line(node),
            });
        }
    }

    pub fn import(&mut self, node: Node, place: Place) {
        let names = node.all(Role::Source).map(|source| match source.kind() {
            Kind::Key => Some(source.identifier().replace([' ', '\t', '\n', '\\'], "")),
            _ => source.string().map(Into::into),
        });
        let Some(names) = names
            .collect::<Option<Vec<String>>>()
            .filter(|names| !names.is_empty())
        else {
            return;
        };
        let form = match node.tag() {
            Tag::Module => ImportForm::Module,
            Tag::Path => ImportForm::Absolute,
            Tag::Crate => ImportForm::Crate,
            Tag::Dynamic => ImportForm::Dynamic,
            Tag::Located => ImportForm::Located,
            _ => ImportForm::Plain,
        };
        let items: Vec<Item> = node
            .children()
            .filter(|item| item.kind() == Kind::ImportItem)
            .map(item)
            .collect();
        let timing = if node.has(Flags::TYPE_ONLY)
            || (!items.is_empty() && items.iter().all(|item| item.is_type))
        {
            Timing::Types
        } else if matches!(form, ImportForm::Dynamic | ImportForm::Located) {
            place.timing.max(Timing::Deferred)
        } else {
            place.timing
        };
        let paths = node
            .all(Role::Value)
            .filter_map(|file| Some((file.string()?.into(), !file.has(Flags::OPTIONAL))));
        self.imports
            .insert(node.id(), self.summary.imports.len() as u32);
        self.summary.imports.push(Import {
            source: names.join(".").into(),
            form,
            items,
            paths: paths.collect(),
            flags: place.flags
                | Flags::PUBLIC.when(node.has(Flags::PUBLIC))
                | Flags::STATIC.when(node.has(Flags::STATIC)),
            timing,
            is_local: place.in_function && !self.family.is_nominal(),
            namespace: place.namespace,
            line: self.line(node),
        });
    }
}

/// Whether a free name in a language such as Java or Ruby may be a type or a constant. In Kotlin
/// any name may be a top-level declaration.
fn may_name_type(node: Node, first: Node, family: Family, place: Place) -> bool {
    let is_called =
        node.kind() == Kind::Name && node.role() == Role::Callee && place.space == Space::Value;
    match family {
        Family::Kotlin => true,
        Family::Ruby | Family::Elixir => {
            !is_called
                && !first
                    .text()
                    .starts_with(|c: char| c.is_lowercase() || c == '_')
        }
        _ => !is_called && !first.text().starts_with('$'),
    }
}

fn item(node: Node) -> Item {
    let (form, name) = match node.tag() {
        Tag::Default => (ItemForm::Named, "default"),
        Tag::Whole => (ItemForm::Whole, ""),
        Tag::Root => (ItemForm::Root, ""),
        Tag::Glob => (ItemForm::Glob, ""),
        Tag::Macros => (ItemForm::Macros, ""),
        _ => (ItemForm::Named, node.name().unwrap_or_default()),
    };
    let local = node.get(Role::Target).map_or("", Node::identifier);
    Item {
        form,
        name: name.into(),
        local: local.into(),
        is_type: node.has(Flags::TYPE_ONLY),
    }
}
