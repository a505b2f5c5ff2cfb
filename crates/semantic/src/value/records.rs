//! Literals of structs.

use coderec_syntax::{Family, Kind, Node, Role, Tag};

use super::{Cursor, Evaluator, Event, Host, Invocation, Item, Site, Val};

/// A type is followed through this many names and pointers.
const MAX_NAMES: usize = 4;

impl<'g, H: Host<'g>> Evaluator<'g, H> {
    pub(super) fn record(&mut self, node: Node<'g>, at: Cursor<'g>) -> Val<'g> {
        let entries = node.children().filter(|child| child.role() != Role::Type);
        let mut items = self.items(entries, at);
        if at.unit.family == Family::Go
            && let Some(written) = node.get(Role::Type)
        {
            items = self.with_field_names(&items, at.site(written)).into();
        }
        let literal = Invocation {
            site: at.site(node),
            method: "",
            receiver: None,
            types: Vec::new(),
            args: items.clone(),
        };
        H::observe(self, Event::Record(&literal));
        let class = match self.type_of(node.get(Role::Type), at) {
            Val::Type(class) if items.iter().all(|item| item.key.is_some()) => class,
            Val::Object(object) => self.objects[object].class,
            Val::Opaque(_) => {
                for item in items.iter() {
                    if let Some(name) = &item.key {
                        H::observe(self, Event::Field(name, item));
                    }
                }
                return collection(items.to_vec());
            }
            _ => return collection(items.to_vec()),
        };
        let object = self.new_object(class);
        self.set_zero_values(object, at.site(node));
        for item in items.iter() {
            let name = item.key.as_deref().unwrap_or_default();
            self.set_field(object, name, item.val.clone());
        }
        Val::Object(object)
    }

    /// The items of a literal of the type at `written`, with the name of its field for each that is
    /// given by position.
    fn with_field_names(&mut self, items: &[Item<'g>], written: Site<'g>) -> Vec<Item<'g>> {
        let is_untyped = |item: &Item| {
            item.site.node.kind() == Kind::Record && item.site.node.get(Role::Type).is_none()
        };
        let mut items = items.to_vec();
        if items
            .iter()
            .all(|item| item.key.is_some() && !is_untyped(item))
        {
            return items;
        }
        let Some(definition) = self.definition(written) else {
            return items;
        };
        if definition.node.tag() == Tag::Struct {
            let names: Vec<&str> = fields(definition.node).filter_map(Node::name).collect();
            if names.len() == items.len() {
                for (item, name) in items.iter_mut().zip(names) {
                    item.key.get_or_insert_with(|| name.into());
                }
            }
        } else if let Some(element) = definition.node.all(Role::Child).last() {
            // The elements of a slice or a map may leave out their type.
            for item in items.iter_mut().filter(|item| is_untyped(item)) {
                if let Val::List(inner) = &item.val {
                    item.val = collection(self.with_field_names(inner, definition.with(element)));
                }
            }
        }
        items
    }

    /// The struct, slice or map that a type is, behind its names and pointers.
    fn definition(&mut self, mut site: Site<'g>) -> Option<Site<'g>> {
        for _ in 0..MAX_NAMES {
            site = match (site.node.kind(), site.node.tag()) {
                (_, Tag::Struct | Tag::Array | Tag::Dictionary) => return Some(site),
                (Kind::Type, Tag::Ref) => site.with(site.node.children().next()?),
                _ => {
                    let at = self.beside(site);
                    let class = self.type_of(Some(site.node), at).as_type()?;
                    let declared = self.program.site(class)?;
                    declared.with(declared.node.get(Role::Type).unwrap_or(declared.node))
                }
            };
        }
        None
    }
}

/// A table if any item has a key, or else a list.
fn collection(items: Vec<Item<'_>>) -> Val<'_> {
    if items.iter().any(|item| item.key.is_some()) {
        Val::Map(items.into())
    } else {
        Val::List(items.into())
    }
}

/// The fields of a struct, in their order.
pub(super) fn fields(node: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    let body = node.get(Role::Body).unwrap_or(node);
    body.children().filter(|child| child.kind() == Kind::Field)
}
