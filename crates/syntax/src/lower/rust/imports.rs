//! `use`, `extern crate` and `mod x;`. A `use` tree becomes one import for each of its leaves.

use ra_ap_syntax::{SyntaxKind as S, SyntaxNode};

use super::{Rust, child, has_token};
use crate::lower::builder::Lower;
use crate::{Flags, Kind, Role, Span, Tag};

impl Rust<'_> {
    pub(super) fn use_(&mut self, node: &SyntaxNode) {
        if let Some(tree) = child(node, S::USE_TREE) {
            self.use_tree(node, &tree, Vec::new());
        }
    }

    fn use_tree(&mut self, item: &SyntaxNode, tree: &SyntaxNode, mut path: Vec<Span>) {
        let names = child(tree, S::PATH)
            .into_iter()
            .flat_map(|path| path.descendants());
        path.extend(
            names
                .filter(|name| name.kind() == S::NAME_REF)
                .map(|name| self.span(&name)),
        );
        if let Some(list) = child(tree, S::USE_TREE_LIST) {
            for branch in list.children() {
                self.use_tree(item, &branch, path.clone());
            }
            return;
        }
        if path.len() > 1 {
            path.pop_if(|last| last.of(self.text) == "self");
        }
        // A path that starts with `::` names a crate, whatever is in scope.
        let is_absolute =
            child(item, S::USE_TREE).is_some_and(|whole| self.text_of(&whole).starts_with("::"));
        self.tagged(
            Kind::Import,
            if is_absolute { Tag::Path } else { Tag::None },
            self.span(tree),
            |this| {
                this.modifiers(item);
                this.each(Role::Source, &path, |this, name| {
                    this.leaf(Kind::Key, *name)
                });
                if has_token(tree, S::STAR) {
                    this.tagged(Kind::ImportItem, Tag::Glob, this.span(tree), |_| {});
                } else {
                    this.bound_as(tree, path.last().copied());
                }
            },
        );
    }

    /// Adds the item of an import, which binds the `last` name unless `node` renames it.
    fn bound_as(&mut self, node: &SyntaxNode, last: Option<Span>) {
        let target = child(node, S::RENAME).map_or(last, |rename| {
            child(&rename, S::NAME).map(|name| self.span(&name))
        });
        self.tagged(Kind::ImportItem, Tag::Whole, self.span(node), |this| {
            this.each(Role::Target, target, |this, name| {
                this.leaf(Kind::Binding, name)
            });
        });
    }

    pub(super) fn extern_crate(&mut self, node: &SyntaxNode) {
        self.named_import(Tag::Crate, node, S::NAME_REF);
    }

    pub(super) fn module_file(&mut self, node: &SyntaxNode) {
        self.named_import(Tag::Module, node, S::NAME);
    }

    fn named_import(&mut self, tag: Tag, node: &SyntaxNode, name: S) {
        self.tagged(Kind::Import, tag, self.item_span(node), |this| {
            this.modifiers(node);
            this.word(Role::Source, Kind::Key, node, name);
            this.path_attributes(node);
            this.bound_as(node, child(node, name).map(|name| this.span(&name)));
            if this.attributes(node).any(|text| text.contains("macro_use")) {
                this.tagged(Kind::ImportItem, Tag::Macros, this.span(node), |_| {});
            }
        });
    }

    /// Adds the strings of `#[path = "…"]`. Those under `cfg_attr` are flagged as optional.
    pub(super) fn path_attributes(&mut self, node: &SyntaxNode) {
        for attribute in node.children().filter(|child| child.kind() == S::ATTR) {
            let is_conditional = child(&attribute, S::CFG_ATTR_META).is_some();
            for meta in attribute
                .descendants()
                .filter(|meta| meta.kind() == S::KEY_VALUE_META)
            {
                let is_path =
                    child(&meta, S::PATH).is_some_and(|name| self.text_of(&name) == "path");
                if is_path && let Some(file) = child(&meta, S::LITERAL) {
                    self.role(Role::Value, |this| {
                        this.node(Kind::Str, this.span(&file), |this| {
                            this.flag(Flags::OPTIONAL.when(is_conditional))
                        });
                    });
                }
            }
        }
    }
}
