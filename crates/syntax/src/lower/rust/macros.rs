//! Lowers macro calls. Nothing is expanded, but most macros take ordinary Rust, so their tokens are
//! parsed as such.

use ra_ap_syntax::{Edition, SourceFile, SyntaxElement, SyntaxKind as S, SyntaxNode};

use super::{Rust, child};
use crate::lower::builder::Lower;
use crate::{Flags, Kind, Role, Span, Tag};

/// Each level of nested macros parses its tokens again, so those deeper than this are only scanned.
const MAX_REPARSE_DEPTH: u8 = 6;

const PANICS: [&str; 4] = ["panic", "unreachable", "todo", "unimplemented"];

/// The text to put before and after a macro's tokens so that they may parse, and the kind of node
/// whose children they then are.
type Frame = (&'static str, &'static str, S);
const ARGUMENTS: Frame = ("const _:()=[", "\n];", S::ARRAY_EXPR);
const ITEMS: Frame = ("", "", S::SOURCE_FILE);
const STATEMENTS: Frame = ("fn f(){", "\n}", S::STMT_LIST);

impl Rust<'_> {
    pub(super) fn macro_call(&mut self, node: &SyntaxNode) {
        let panics = child(node, S::PATH).is_some_and(|name| PANICS.contains(&self.text_of(&name)));
        let is_item = node.parent().is_some_and(|parent| {
            !matches!(parent.kind(), S::MACRO_EXPR | S::MACRO_PAT | S::MACRO_TYPE)
        });
        self.node(
            if panics { Kind::Throw } else { Kind::Macro },
            self.item_span(node),
            |this| {
                this.modifiers(node);
                this.part(Role::Callee, node, S::PATH);
                this.each(Role::Arg, child(node, S::TOKEN_TREE), |this, tokens| {
                    this.macro_tokens(&tokens, is_item)
                });
            },
        );
    }

    fn macro_tokens(&mut self, tokens: &SyntaxNode, is_item: bool) {
        let span = self.span(tokens);
        let inside = Span::new(span.start + 1, span.end.saturating_sub(1));
        let frames: &[Frame] = match (is_item, self.text_of(tokens).starts_with('{')) {
            (true, true) => &[ITEMS, STATEMENTS],
            (true, false) => &[ITEMS, ARGUMENTS],
            (false, true) => &[STATEMENTS, ARGUMENTS],
            (false, false) => &[ARGUMENTS],
        };
        if self.macro_depth >= MAX_REPARSE_DEPTH
            || !frames.iter().any(|frame| self.reparse(inside, *frame))
        {
            self.tokens(tokens, is_item);
        }
    }

    /// Lowers the text at `inside` if it parses in the given frame. Returns whether it did.
    fn reparse(&mut self, inside: Span, (before, after, holder): Frame) -> bool {
        let parse = SourceFile::parse(
            &[before, inside.of(self.text), after].concat(),
            Edition::Edition2021,
        );
        let list = parse
            .syntax_node()
            .descendants()
            .find(|node| node.kind() == holder);
        let Some(list) = list else {
            return false;
        };
        if !parse.errors().is_empty() {
            return false;
        }
        let outer = std::mem::replace(
            &mut self.shift,
            i64::from(inside.start) - before.len() as i64,
        );
        self.macro_depth += 1;
        for part in list.children() {
            // In `format!("{a}", a = 1)` the assignment is a named argument.
            let named = super::parts(&part).next().filter(|name| {
                part.kind() == S::BIN_EXPR
                    && holder == S::ARRAY_EXPR
                    && name.kind() == S::PATH_EXPR
                    && super::has_token(&part, S::EQ)
            });
            match named {
                Some(name) => self.node(Kind::Pair, self.span(&part), |this| {
                    this.leaf_as(Role::Name, Kind::Key, this.span(&name));
                    this.each(Role::Value, super::parts(&part).skip(1), Self::lower);
                }),
                None => self.lower(part),
            }
        }
        self.macro_depth -= 1;
        self.shift = outer;
        true
    }

    /// Scans tokens that do not parse as Rust, and keeps the strings, paths and calls among them.
    ///
    /// With `declares`, a name after an item's keyword is taken as a declaration, as in
    /// `lazy_static!`.
    pub(super) fn tokens(&mut self, tree: &SyntaxNode, declares: bool) {
        let parts: Vec<SyntaxElement> = tree
            .children_with_tokens()
            .filter(|part| !part.kind().is_trivia())
            .collect();
        let kind = |at: usize| parts.get(at).map_or(S::EOF, SyntaxElement::kind);
        let mut at = 0;
        while let Some(part) = parts.get(at) {
            let span = self.shifted(part.text_range());
            let before = kind(at.wrapping_sub(1));
            at += 1;
            match (part.kind(), before) {
                (S::STRING | S::CHAR, _) => self.leaf(Kind::Str, span),
                (S::TOKEN_TREE, S::POUND) | (_, S::DOT | S::DOLLAR | S::POUND) => {}
                (S::TOKEN_TREE, _) => match part.as_node() {
                    Some(inner) if self.text_of(inner).starts_with('{') => {
                        self.macro_tokens(inner, declares)
                    }
                    Some(inner) => self.tokens(inner, false),
                    None => {}
                },
                (
                    S::IDENT,
                    S::STRUCT_KW | S::ENUM_KW | S::TRAIT_KW | S::FN_KW | S::STATIC_KW | S::REF_KW,
                ) if declares => {
                    self.declared_by_macro(before, span);
                }
                (S::IDENT | S::CRATE_KW | S::SUPER_KW | S::SELF_TYPE_KW, _) => {
                    let mut names = vec![span];
                    while kind(at) == S::COLON
                        && kind(at + 1) == S::COLON
                        && matches!(kind(at + 2), S::IDENT | S::SUPER_KW)
                    {
                        names.push(self.shifted(parts[at + 2].text_range()));
                        at += 3;
                    }
                    let arguments = parts
                        .get(at)
                        .and_then(SyntaxElement::as_node)
                        .filter(|next| self.text_of(next).starts_with('('));
                    let is_key = names.len() == 1
                        && matches!(kind(at), S::COLON | S::EQ)
                        && kind(at + 1) != S::R_ANGLE;
                    match arguments {
                        Some(arguments) => {
                            at += 1;
                            self.node(
                                Kind::Call,
                                Span::new(span.start, self.span(arguments).end),
                                |this| {
                                    this.role(Role::Callee, |this| this.token_path(&names));
                                    this.role(Role::Arg, |this| this.tokens(arguments, false));
                                },
                            );
                        }
                        None if is_key => self.leaf(Kind::Key, span),
                        None => self.token_path(&names),
                    }
                }
                _ => {}
            }
        }
    }

    fn declared_by_macro(&mut self, keyword: S, name: Span) {
        let (kind, tag, role) = match keyword {
            S::STRUCT_KW => (Kind::Class, Tag::Struct, Role::Name),
            S::ENUM_KW => (Kind::Class, Tag::Enum, Role::Name),
            S::TRAIT_KW => (Kind::Class, Tag::Interface, Role::Name),
            S::FN_KW => (Kind::Function, Tag::None, Role::Name),
            _ => (Kind::Var, Tag::None, Role::Target),
        };
        let head = self.text[..name.start as usize]
            .rsplit('\n')
            .next()
            .unwrap_or_default()
            .trim_start();
        let is_public = head.starts_with("pub");
        self.tagged(
            kind,
            tag,
            Span::new(name.start - head.len() as u32, name.end),
            |this| {
                this.flag(Flags::PUBLIC.when(is_public));
                this.leaf_as(role, Kind::Binding, name);
            },
        );
    }

    fn token_path(&mut self, names: &[Span]) {
        match names {
            [only] => {
                let kind = if only.of(self.text) == "Self" {
                    Kind::This
                } else {
                    Kind::Name
                };
                self.leaf(kind, *only)
            }
            [first, .., last] => self.tagged(
                Kind::Member,
                Tag::Path,
                Span::new(first.start, last.end),
                |this| {
                    this.role(Role::Receiver, |this| {
                        this.token_path(&names[..names.len() - 1])
                    });
                    this.leaf_as(Role::Name, Kind::Key, *last);
                },
            ),
            [] => {}
        }
    }
}
