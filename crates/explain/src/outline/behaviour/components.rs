//! What pages and components render, and under which conditions.

use coderec_syntax::{Kind, Node, Role, Span, Tag};

use super::{BehaviourKind, Finder, exit, markup, renders};

impl Finder<'_> {
    pub(super) fn documents(&mut self) {
        for span in markup::documents(self.text.raw()) {
            self.quote(BehaviourKind::Document, span);
        }
    }

    pub(super) fn single_file_component(&mut self) {
        for span in markup::branches(self.text.raw()) {
            self.quote(BehaviourKind::Branch, span);
        }
        if self.is_page
            && let Some((span, tree)) = markup::tree_of_template(self.text.raw())
        {
            self.push_block(BehaviourKind::RenderTree, span, tree);
        }
    }

    pub(super) fn jsx_component(&mut self, root: Node) {
        let mut outer_end = root.id();
        for node in root.walk() {
            if let Some(test) = self.rendering_test(node) {
                self.quote(BehaviourKind::Branch, test);
            }
            if node.kind() != Kind::Element {
                continue;
            }
            if let Some(tag) = self.document_tag(node) {
                self.quote(BehaviourKind::Document, tag);
            }
            let is_outermost = node.id() >= outer_end;
            if self.is_page && is_outermost {
                self.push_block(
                    BehaviourKind::RenderTree,
                    node.span(),
                    markup::tree_of_element(node),
                );
            }
            outer_end = outer_end.max(node.after());
        }
    }

    /// The test by which `node` decides what is rendered, if it does.
    fn rendering_test(&self, node: Node) -> Option<Span> {
        match (node.kind(), node.tag()) {
            (Kind::If | Kind::Case, _) => {
                let mut branches = node
                    .children()
                    .filter(|child| !matches!(child.role(), Role::Cond | Role::Value));
                if !branches.any(renders) && !self.hides_component(node) {
                    return None;
                }
                Some(node.get(Role::Cond).or(node.get(Role::Value))?.span())
            }
            // As in `user && user.admin && <Tools />`.
            (Kind::Binary, Tag::And | Tag::Or | Tag::Coalesce) => {
                let operands: Vec<Node> = node.children().collect();
                let (result, tests) = operands.split_last()?;
                let span = Span::new(tests.first()?.span().start, tests.last()?.span().end);
                (result.kind() == Kind::Element).then_some(span)
            }
            _ => None,
        }
    }

    /// Whether `node` is an `if (!open) return null` in a component.
    fn hides_component(&self, node: Node) -> bool {
        let result = node
            .get(Role::Then)
            .and_then(exit)
            .and_then(|last| last.get(Role::Value));
        if result.is_none_or(|value| value.text() != "null") {
            return false;
        }
        let summary = self.facts.project()[self.file].summary();
        let owner = summary.and_then(|summary| Some(summary.decl(summary.around(node.span())?)));
        owner.is_some_and(|owner| {
            owner.name.starts_with(char::is_uppercase) || owner.name == "default"
        })
    }

    /// The opening tag of an element, if that is the document or its body.
    fn document_tag(&self, element: Node) -> Option<Span> {
        let name = element.get(Role::Callee)?;
        if !["html", "body", "Html"].contains(&name.text()) {
            return None;
        }
        let attributes_end = element.all(Role::Arg).last().unwrap_or(name).span().end;
        let rest = Span::new(attributes_end, element.span().end).of(self.text.raw());
        let close = rest.find('>').unwrap_or(0) as u32;
        Some(Span::new(element.span().start, attributes_end + close + 1))
    }
}
