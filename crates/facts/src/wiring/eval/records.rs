//! Literals of structs, and the fields that a struct embeds.

use coderec_syntax::{Family, Kind, Node, Role, Tag};

use super::{At, Item, Machine, Val};
use crate::wiring::units::Site;

/// A type is followed through this many names.
const MAX_NAMES: usize = 4;

impl<'g> Machine<'g> {
    pub(super) fn record(&mut self, node: Node<'g>, at: At<'g>) -> Val<'g> {
        let mut items = self.items(node.children().filter(|it| it.role() != Role::Type), at);
        if let Some(written) = node
            .get(Role::Type)
            .filter(|_| at.unit.family == Family::Go)
        {
            items = self.with_field_names(&items, at.site(written)).into();
        }
        let class = match self.type_of(node.get(Role::Type), at) {
            Val::Type(class) if items.iter().all(|it| it.key.is_some()) => class,
            Val::Object(object) => self.objects[object].class,
            _ if items.iter().any(|it| it.key.is_some()) => return Val::Map(items),
            _ => return Val::List(items),
        };
        let object = self.object(class);
        for Item { key, val, .. } in items.iter().cloned() {
            self.set_field(object, &key.unwrap_or_default(), val);
        }
        Val::Object(object)
    }

    /// The items of a literal of the type at `written`, with the name of its field for each that is
    /// given by position.
    fn with_field_names(&mut self, items: &[Item<'g>], written: Site<'g>) -> Vec<Item<'g>> {
        let is_untyped = |it: &Item| {
            it.site.node.kind() == Kind::Record && it.site.node.get(Role::Type).is_none()
        };
        let is_wanted = items.iter().any(|it| it.key.is_none() || is_untyped(it));
        let Some(site) = is_wanted.then(|| self.definition(written)).flatten() else {
            return items.to_vec();
        };
        if site.node.tag() == Tag::Struct {
            let names: Vec<&str> = fields(site.node).filter_map(|it| it.name()).collect();
            let named = |(item, name): (&Item<'g>, &&str)| Item {
                key: item.key.clone().or(Some((*name).into())),
                ..item.clone()
            };
            return if names.len() == items.len() {
                items.iter().zip(&names).map(named).collect()
            } else {
                items.to_vec()
            };
        }
        let element = site
            .node
            .all(Role::Child)
            .last()
            .filter(|_| matches!(site.node.tag(), Tag::Array | Tag::Dictionary));
        let typed = |item: &Item<'g>| match (&item.val, element.filter(|_| is_untyped(item))) {
            (Val::List(inner), Some(node)) => {
                let inner = self.with_field_names(inner, Site { node, ..site });
                let val = if inner.iter().any(|it| it.key.is_some()) {
                    Val::Map(inner.into())
                } else {
                    Val::List(inner.into())
                };
                Item {
                    val,
                    ..item.clone()
                }
            }
            _ => item.clone(),
        };
        items.iter().map(typed).collect()
    }

    /// The struct, slice or map that a type is, behind its names and pointers.
    fn definition(&mut self, mut site: Site<'g>) -> Option<Site<'g>> {
        for _ in 0..MAX_NAMES {
            site = match (site.node.kind(), site.node.tag()) {
                (_, Tag::Struct | Tag::Array | Tag::Dictionary) => return Some(site),
                (Kind::Type, Tag::Ref) => Site {
                    node: site.node.children().next()?,
                    ..site
                },
                _ => {
                    let at = self.beside(site);
                    let Val::Type(class) = self.type_of(Some(site.node), at) else {
                        return None;
                    };
                    let declared = self.world.site(class)?;
                    Site {
                        node: declared.node.get(Role::Type).unwrap_or(declared.node),
                        ..declared
                    }
                }
            };
        }
        None
    }

    /// What the embedded fields of an object hold, unless it has a `method` of its own.
    pub(crate) fn embedded(&mut self, object: usize, method: &str) -> Vec<Val<'g>> {
        let world = self.world;
        let class = self.objects[object].class;
        let site = world
            .site(class)
            .filter(|it| it.unit.family == Family::Go && self.declaration(class, method).is_none());
        let embedded = site
            .into_iter()
            .flat_map(|it| fields(it.node))
            .filter(|it| it.tag() == Tag::Embedded);
        embedded
            .filter_map(|it| self.field(object, it.name()?))
            .collect()
    }
}

/// The fields of a struct, in their order.
fn fields(node: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    node.get(Role::Body)
        .unwrap_or(node)
        .children()
        .filter(|it| it.kind() == Kind::Field)
}
