//! What the elements and the lazily loaded components of a browser's router stand for.

use coderec_semantic::value::{Item, Site, Val};
use coderec_semantic::{FileId, Resolution, Symbol, Target};
use coderec_source::Anchor;
use coderec_syntax::{Kind, Node, Role, Space};

use super::super::builder::RouteBuilder;

pub(super) fn is_element(node: Node) -> bool {
    node.kind() == Kind::Element
}

impl<'g> RouteBuilder<'_, 'g> {
    /// The value of the expression at `site`, for which the local constants that it names are known.
    pub(super) fn local_value(&mut self, site: Site<'g>) -> Item<'g> {
        let at = self.beside(site);
        for name in site.node.walk().filter(|node| node.kind() == Kind::Name) {
            if let Some(bound) = site.unit.body.scopes.get(name.id())
                && name.at(bound.declarer).kind() == Kind::Var
                && name.at(bound.scope).kind() != Kind::File
                && !site.contains(bound.declarer)
            {
                self.eval(name.at(bound.declarer), at);
            }
        }
        self.item(site.node, at)
    }

    /// An element as the table of its attributes. One with no value is true.
    pub(super) fn attributes(&mut self, element: Site<'g>) -> Item<'g> {
        let mut entries = Vec::new();
        for attribute in element.node.all(Role::Arg) {
            let item = match attribute.get(Role::Value) {
                Some(value) => self.local_value(element.with(value)),
                None => Item::new(Val::Bool(true), element.with(attribute)),
            };
            match attribute.name() {
                Some(key) => entries.push(Item {
                    key: Some(key.into()),
                    ..item
                }),
                None => entries.extend_from_slice(item.val.entries()),
            }
        }
        Item::new(Val::Map(entries.into()), element)
    }

    /// What `item` gives if it is a function that loads something, and else itself.
    pub(super) fn lazy_value(&mut self, item: &Item<'g>) -> Item<'g> {
        match &item.val {
            Val::Function(load) => Item::new(self.invoke(load, None), item.site),
            _ => item.clone(),
        }
    }

    /// Where the component that `shown` is, loads or renders is declared.
    pub(super) fn component(&mut self, shown: &Item<'g>) -> (Option<Anchor>, Option<Symbol>) {
        let world = self.world;
        let of_file = |file: FileId| (Some(Anchor::line(&world.project[file].path, 1)), None);
        let mut shown = shown.clone();
        // Of nested elements, the innermost is the page and the others wrap it.
        if is_element(shown.site.node) {
            let mut innermost = shown.site.node;
            while let Some(child) = innermost.all(Role::Child).find(|child| is_element(*child)) {
                innermost = child;
            }
            shown = self.local_value(
                shown
                    .site
                    .with(innermost.get(Role::Callee).unwrap_or(innermost)),
            );
        }
        // `lazy(() => import(…))` and its like take the function that loads it.
        let wrapped = shown
            .val
            .as_opaque()
            .and_then(|made| made.arguments().first());
        let code = match &wrapped.unwrap_or(&shown).val {
            Val::Function(function) => Some(function.site),
            Val::Type(class) => world.site(*class),
            _ => None,
        };
        let Some(code) = code else {
            return match self.look_up_name(shown.site, shown.site.node.text(), Space::Value) {
                Resolution::Own(Target::File(file) | Target::Decl(Symbol { file, .. })) => {
                    of_file(file)
                }
                _ => (None, None),
            };
        };
        let import = code.node.walk().find(|node| node.kind() == Kind::Import);
        let Some(import) = import
            .filter(|_| code.node.kind() == Kind::Lambda && !code.node.walk().any(is_element))
        else {
            return (Some(code.anchor()), world.around(code));
        };
        let line = code.with(import).line();
        let edges = world.graph.imports.from(code.unit.id);
        let Some(edge) = edges.iter().find(|edge| edge.line == line) else {
            return (None, None);
        };
        match self.export(edge.to, "default") {
            Some(symbol) => (
                Some(Anchor::line(
                    &world.project[symbol.file].path,
                    symbol.get(world.project).line,
                )),
                Some(symbol),
            ),
            None => of_file(edge.to),
        }
    }
}
