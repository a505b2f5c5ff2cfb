//! Paths, types and patterns.

use ra_ap_syntax::{SyntaxKind as S, SyntaxNode};

use super::{Rust, child, parts};
use crate::lower::builder::Lower;
use crate::{Kind, Role, Tag};

impl Rust<'_> {
    /// Lowers `node` if it is a path, a type or a pattern. Returns whether it was.
    pub(super) fn type_or_pattern(&mut self, node: &SyntaxNode) -> bool {
        let (kind, tag) = match node.kind() {
            S::PATH => {
                self.path(node);
                return true;
            }
            S::IDENT_PAT => {
                self.named_pattern(node);
                return true;
            }
            S::REF_TYPE | S::PTR_TYPE => (Kind::Type, Tag::Ref),
            S::SLICE_TYPE | S::ARRAY_TYPE => (Kind::Type, Tag::Array),
            S::TUPLE_TYPE => (Kind::Type, Tag::Tuple),
            S::DYN_TRAIT_TYPE | S::IMPL_TRAIT_TYPE => (Kind::Type, Tag::Intersection),
            S::FN_PTR_TYPE => (Kind::Type, Tag::Function),
            S::TYPE_ANCHOR => (Kind::Cast, Tag::Path),
            S::ASSOC_TYPE_ARG | S::RECORD_PAT_FIELD | S::RECORD_EXPR_FIELD => {
                (Kind::Pair, Tag::None)
            }
            S::RECORD_PAT | S::TUPLE_STRUCT_PAT | S::RECORD_EXPR => (Kind::Record, Tag::None),
            S::TUPLE_PAT | S::TUPLE_EXPR => (Kind::List, Tag::Tuple),
            S::SLICE_PAT | S::ARRAY_EXPR => (Kind::List, Tag::None),
            S::OR_PAT => (Kind::Opaque, Tag::Or),
            S::REST_PAT => (Kind::Spread, Tag::None),
            _ => return false,
        };
        self.tagged(kind, tag, self.span(node), |this| match kind {
            Kind::Type if tag == Tag::Function => this.signature(node),
            Kind::Cast => this.each(Role::Type, parts(node), Self::lower),
            Kind::Record => {
                this.each(Role::Type, parts(node).take(1), Self::lower);
                this.each(Role::Child, parts(node).skip(1), Self::lower);
            }
            Kind::Pair => {
                // In the short form, the value's own name is the key.
                let name = node
                    .descendants()
                    .find(|name| matches!(name.kind(), S::NAME_REF | S::NAME));
                this.each(Role::Name, name, |this, name| {
                    this.leaf(Kind::Key, this.span(&name))
                });
                this.each(
                    Role::Value,
                    parts(node).filter(|part| part.kind() != S::NAME_REF),
                    Self::lower,
                );
            }
            _ => this.children(node),
        });
        true
    }

    fn named_pattern(&mut self, node: &SyntaxNode) {
        let Some(name) = child(node, S::NAME) else {
            return;
        };
        // Only name resolution can tell a constant from a new variable for certain, but the naming
        // convention is nearly always right.
        let kind = if self.text_of(&name).starts_with(char::is_uppercase) {
            Kind::Name
        } else {
            Kind::Binding
        };
        match parts(node).nth(1) {
            Some(inner) => self.node(Kind::Opaque, self.span(node), |this| {
                this.lower(inner);
                this.leaf(kind, this.span(&name));
            }),
            None => self.leaf(kind, self.span(&name)),
        }
    }

    fn path(&mut self, path: &SyntaxNode) {
        let Some(segment) = child(path, S::PATH_SEGMENT) else {
            return;
        };
        let is_list = |part: &SyntaxNode| {
            matches!(part.kind(), S::GENERIC_ARG_LIST | S::PARENTHESIZED_ARG_LIST)
        };
        let Some(arguments) = segment.children().find(is_list) else {
            return self.plain_path(path, &segment);
        };
        let is_call = arguments.kind() == S::PARENTHESIZED_ARG_LIST;
        self.tagged(
            Kind::Type,
            if is_call { Tag::Function } else { Tag::Apply },
            self.span(path),
            |this| {
                this.role(Role::Callee, |this| this.plain_path(path, &segment));
                this.role(if is_call { Role::Param } else { Role::TypeArg }, |this| {
                    this.children(&arguments)
                });
                this.part(Role::Type, &segment, S::RET_TYPE);
            },
        );
    }

    /// Lowers a path without the type arguments of its last segment.
    fn plain_path(&mut self, path: &SyntaxNode, segment: &SyntaxNode) {
        let Some(name) = child(segment, S::NAME_REF) else {
            return self.children(segment);
        };
        match child(path, S::PATH) {
            Some(qualifier) => self.tagged(Kind::Member, Tag::Path, self.span(path), |this| {
                this.role(Role::Receiver, |this| this.path(&qualifier));
                this.leaf_as(Role::Name, Kind::Key, this.span(&name));
            }),
            None => {
                let kind = if self.text_of(&name) == "Self" {
                    Kind::This
                } else {
                    Kind::Name
                };
                self.leaf(kind, self.span(&name))
            }
        }
    }
}
