//! Items and their attributes.

use ra_ap_syntax::ast::{self, AstNode};
use ra_ap_syntax::{SyntaxKind as S, SyntaxNode};

use super::{Rust, child, has_token};
use crate::lower::builder::Lower;
use crate::{Flags, Kind, Role, Span, Tag};

pub(super) fn types(node: &SyntaxNode) -> impl Iterator<Item = SyntaxNode> + use<> {
    node.children()
        .filter(|child| ast::Type::can_cast(child.kind()))
}

fn is_test_attribute(text: &str) -> bool {
    let text: String = text
        .chars()
        .filter(|c| !c.is_whitespace() && !"#![]".contains(*c))
        .collect();
    let name = text.split('(').next().unwrap_or_default();
    name == "test"
        || name.ends_with("::test")
        || text == "cfg(test)"
        || text.starts_with("cfg(all(test,")
}

impl Rust<'_> {
    /// Lowers `node` if it is an item or a part of one. Returns whether it was.
    pub(super) fn item(&mut self, node: &SyntaxNode) -> bool {
        let is_member = || {
            node.parent()
                .is_some_and(|list| list.kind() == S::ASSOC_ITEM_LIST)
        };
        let name = || {
            if is_member() {
                Kind::Key
            } else {
                Kind::Binding
            }
        };
        match node.kind() {
            S::USE => self.use_(node),
            S::EXTERN_CRATE => self.extern_crate(node),
            S::MODULE if child(node, S::ITEM_LIST).is_none() => self.module_file(node),
            S::MODULE => self.declare(Kind::Namespace, Tag::None, node, Kind::Binding, |this| {
                this.path_attributes(node);
                this.body(node, S::ITEM_LIST);
            }),
            S::FN => self.declare(Kind::Function, Tag::None, node, name(), |this| {
                this.flag(Flags::ASYNC.when(has_token(node, S::ASYNC_KW)));
                this.signature(node);
                this.part(Role::Body, node, S::BLOCK_EXPR);
            }),
            S::STRUCT | S::UNION => {
                self.declare(Kind::Class, Tag::Struct, node, Kind::Binding, |this| {
                    this.fields(node)
                })
            }
            S::ENUM => self.declare(Kind::Class, Tag::Enum, node, Kind::Binding, |this| {
                this.body(node, S::VARIANT_LIST)
            }),
            S::VARIANT => self.declare(Kind::Variant, Tag::None, node, Kind::Key, |this| {
                this.flag(Flags::PUBLIC);
                this.fields(node);
                this.part(Role::Value, node, S::CONST_ARG);
            }),
            S::RECORD_FIELD | S::TUPLE_FIELD => {
                self.declare(Kind::Field, Tag::None, node, Kind::Key, |this| {
                    this.each(Role::Type, types(node), Self::lower)
                });
            }
            S::TRAIT => self.declare(Kind::Class, Tag::Interface, node, Kind::Binding, |this| {
                this.part(Role::Base, node, S::TYPE_BOUND_LIST);
                this.body(node, S::ASSOC_ITEM_LIST);
            }),
            S::IMPL => self.declare(Kind::Impl, Tag::None, node, Kind::Key, |this| {
                let mut types: Vec<_> = types(node).collect();
                let receiver = types.pop();
                this.each(Role::Base, types, Self::lower);
                this.each(Role::Receiver, receiver, Self::lower);
                this.body(node, S::ASSOC_ITEM_LIST);
            }),
            S::TYPE_ALIAS => self.declare(Kind::Alias, Tag::None, node, name(), |this| {
                this.part(Role::Base, node, S::TYPE_BOUND_LIST);
                this.each(Role::Type, types(node), Self::lower);
            }),
            S::CONST | S::STATIC => self.node(Kind::Var, self.item_span(node), |this| {
                this.modifiers(node);
                this.flag(Flags::STATIC | Flags::CONST.when(!has_token(node, S::MUT_KW)));
                this.each(Role::Type, types(node), Self::lower);
                this.each(
                    Role::Value,
                    node.children()
                        .filter(|child| ast::Expr::can_cast(child.kind())),
                    Self::lower,
                );
                this.word(Role::Target, name(), node, S::NAME);
            }),
            S::MACRO_RULES | S::MACRO_DEF => {
                self.declare(Kind::MacroDef, Tag::None, node, Kind::Key, |this| {
                    let is_exported = this
                        .attributes(node)
                        .any(|text| text.contains("macro_export"));
                    this.flag(Flags::PUBLIC.when(is_exported));
                    this.word(Role::Body, Kind::Opaque, node, S::TOKEN_TREE);
                })
            }
            S::TYPE_PARAM | S::CONST_PARAM => self.node(Kind::TypeParam, self.span(node), |this| {
                this.word(Role::Name, Kind::Binding, node, S::NAME);
                this.part(Role::Base, node, S::TYPE_BOUND_LIST);
                this.each(Role::Type, types(node), Self::lower);
            }),
            // A `where` bound is lowered as a type parameter whose name refers to one that is
            // already declared.
            S::WHERE_PRED => self.node(Kind::TypeParam, self.span(node), |this| {
                this.each(Role::Name, types(node), Self::lower);
                this.part(Role::Base, node, S::TYPE_BOUND_LIST);
            }),
            _ => return false,
        }
        true
    }

    /// Returns an item's span without the comments and attributes that the parser includes in it.
    pub(super) fn item_span(&self, node: &SyntaxNode) -> Span {
        let first = node
            .children_with_tokens()
            .find(|element| !element.kind().is_trivia() && element.kind() != S::ATTR);
        Span::new(
            first
                .map_or(self.span(node), |element| {
                    self.shifted(element.text_range())
                })
                .start,
            self.span(node).end,
        )
    }

    pub(super) fn attributes(&self, node: &SyntaxNode) -> impl Iterator<Item = &str> {
        node.children()
            .filter(|child| child.kind() == S::ATTR)
            .map(|attribute| self.text_of(&attribute))
    }

    /// Flags the open node with the visibility of `node`, and with whether it is for tests.
    pub(super) fn modifiers(&mut self, node: &SyntaxNode) {
        // The items of a trait, and of an implementation of one, are as visible as the trait.
        let owner = node
            .parent()
            .filter(|list| list.kind() == S::ASSOC_ITEM_LIST)
            .and_then(|list| list.parent());
        let is_public = child(node, S::VISIBILITY).is_some()
            || owner.is_some_and(|owner| owner.kind() == S::TRAIT || has_token(&owner, S::FOR_KW));
        let is_test = self.attributes(node).any(is_test_attribute);
        self.flag(Flags::PUBLIC.when(is_public) | Flags::TEST.when(is_test));
    }

    fn declare(
        &mut self,
        kind: Kind,
        tag: Tag,
        node: &SyntaxNode,
        name: Kind,
        rest: impl FnOnce(&mut Self),
    ) {
        self.tagged(kind, tag, self.item_span(node), |this| {
            this.modifiers(node);
            this.each(
                Role::Decorator,
                node.children().filter(|child| child.kind() == S::ATTR),
                Self::attribute,
            );
            this.word(Role::Name, name, node, S::NAME);
            this.part(Role::TypeParam, node, S::GENERIC_PARAM_LIST);
            this.part(Role::TypeParam, node, S::WHERE_CLAUSE);
            rest(this);
        });
    }

    fn attribute(&mut self, attribute: SyntaxNode) {
        self.node(Kind::Decorator, self.span(&attribute), |this| {
            this.each(Role::Value, attribute.children(), |this, meta| {
                match meta.kind() {
                    S::PATH_META => this.children(&meta),
                    S::TOKEN_TREE_META => this.node(Kind::Call, this.span(&meta), |this| {
                        this.part(Role::Callee, &meta, S::PATH);
                        this.each(Role::Arg, child(&meta, S::TOKEN_TREE), |this, tokens| {
                            this.tokens(&tokens, false)
                        });
                    }),
                    _ => this.leaf(Kind::Opaque, this.span(&meta)),
                }
            });
        });
    }

    /// Lowers the items of a file or a module. An inner `#![cfg(test)]` marks them all as tests.
    pub(super) fn container(&mut self, list: &SyntaxNode) {
        let is_test = self.attributes(list).any(is_test_attribute);
        self.flag(Flags::TEST.when(is_test));
        self.children(list);
    }

    fn body(&mut self, node: &SyntaxNode, list: S) {
        self.each(Role::Body, child(node, list), |this, list| {
            this.node(Kind::Block, this.span(&list), |this| this.container(&list));
        });
    }

    fn fields(&mut self, node: &SyntaxNode) {
        self.body(node, S::RECORD_FIELD_LIST);
        self.body(node, S::TUPLE_FIELD_LIST);
    }

    /// Adds the parameters and the result of a function, a closure or a function type.
    pub(super) fn signature(&mut self, node: &SyntaxNode) {
        for param in child(node, S::PARAM_LIST)
            .iter()
            .flat_map(SyntaxNode::children)
        {
            let role = if param.kind() == S::SELF_PARAM {
                Role::Receiver
            } else {
                Role::Param
            };
            self.role(role, |this| {
                this.node(Kind::Param, this.span(&param), |this| {
                    this.each(Role::Type, types(&param), Self::lower);
                    this.each(
                        Role::Target,
                        param
                            .children()
                            .filter(|child| ast::Pat::can_cast(child.kind())),
                        Self::lower,
                    );
                    this.word(Role::Target, Kind::Binding, &param, S::NAME);
                });
            });
        }
        self.part(Role::Type, node, S::RET_TYPE);
    }
}
