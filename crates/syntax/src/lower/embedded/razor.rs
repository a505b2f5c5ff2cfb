//! Lowers Razor. The file becomes a class. Its directives and `@code` blocks are members, and its
//! markup is one flat method.

use super::{closing, element, find, span, span_of, word_end};
use crate::lower::builder::{Builder, Lower};
use crate::lower::csharp;
use crate::lower::front::{self, Front};
use crate::lower::sitter::Syntax;
use crate::{Flags, Kind, Role, Span, Tag};

/// Text to wrap around a piece of code, so that it parses as a C# file.
#[derive(Clone, Copy, PartialEq)]
struct Frame {
    before: &'static str,
    after: &'static str,
    /// The kind of the grammar's node whose children are then the piece.
    holder: &'static str,
}

impl Frame {
    const fn new(before: &'static str, after: &'static str, holder: &'static str) -> Self {
        Self {
            before,
            after,
            holder,
        }
    }
}

const LINE: Frame = Frame::new("", ";", "compilation_unit");
const MEMBERS: Frame = Frame::new("class C{", "\n}", "declaration_list");
const STATEMENTS: Frame = Frame::new("{", "\n}", "block");
const EXPRESSION: Frame = Frame::new("_=(", "\n);", "parenthesized_expression");
const TYPE: Frame = Frame::new("class C:", "{}", "base_list");

enum RazorPiece<'t> {
    Code(Frame, &'t str),
    Component(&'t str),
    /// The variable of a `foreach`, and the expression that it iterates over.
    Loop(&'t str, &'t str),
}

#[derive(Default)]
struct RazorScanner<'t> {
    namespace: Option<&'t str>,
    usings: Vec<&'t str>,
    bases: Vec<&'t str>,
    /// The type of each field, and its name if it has one.
    fields: Vec<(&'t str, Option<&'t str>)>,
    members: Vec<&'t str>,
    pieces: Vec<RazorPiece<'t>>,
}

pub(crate) fn lower(text: &str) -> Builder {
    let scan = RazorScanner::of(text);
    let whole = span(0..text.len());
    let code = |builder: &mut Builder, frame: Frame, piece: &str| {
        let framed = [frame.before, piece, frame.after].concat();
        builder.shift = i64::from(span_of(text, piece).start) - frame.before.len() as i64;
        *builder = front::piece(
            std::mem::take(builder),
            &framed,
            csharp::parse(&framed),
            csharp::rules,
            |f: &mut Front, root: Syntax| {
                if let Some(holder) = root.walk().find(|node| node.kind() == frame.holder) {
                    f.children(holder);
                }
            },
        );
        builder.shift = 0;
    };
    let markup = |builder: &mut Builder, piece: &RazorPiece| match *piece {
        RazorPiece::Code(EXPRESSION, piece) => {
            builder.node(Kind::List, span_of(text, piece), |builder| {
                code(builder, EXPRESSION, piece)
            })
        }
        RazorPiece::Code(frame, piece) => code(builder, frame, piece),
        RazorPiece::Component(name) => element(builder, text, name),
        RazorPiece::Loop(name, items) => {
            builder.tagged(Kind::Var, Tag::Each, span_of(text, name), |builder| {
                builder.role(Role::Value, |builder| code(builder, EXPRESSION, items));
                builder.leaf_as(Role::Target, Kind::Binding, span_of(text, name));
            })
        }
    };
    let mut builder = Builder::default();
    builder.is_lenient = true;
    builder.node(Kind::File, whole, |builder| {
        builder.each(Role::Name, scan.namespace, |builder, name| {
            builder.leaf(Kind::Key, span_of(text, name))
        });
        for line in scan.usings.iter() {
            code(builder, LINE, line);
        }
        builder.node(Kind::Class, whole, |builder| {
            builder.flag(Flags::PUBLIC | Flags::DEFAULT);
            builder.each(Role::Base, &scan.bases, |builder, base| {
                code(builder, TYPE, base)
            });
            builder.role(Role::Body, |builder| {
                builder.node(Kind::Block, whole, |builder| {
                    for (of, name) in &scan.fields {
                        builder.node(Kind::Field, span_of(text, of), |builder| {
                            builder.each(Role::Name, name, |builder, name| {
                                builder.leaf(Kind::Key, span_of(text, name))
                            });
                            builder.role(Role::Type, |builder| code(builder, TYPE, of));
                        });
                    }
                    for members in scan.members.iter() {
                        code(builder, MEMBERS, members);
                    }
                    builder.node(Kind::Function, Span::default(), |builder| {
                        builder.role(Role::Body, |builder| {
                            builder.node(Kind::Block, whole, |builder| {
                                builder.each(Role::Child, &scan.pieces, markup)
                            })
                        });
                    });
                });
            });
        });
    });
    builder
}

impl<'t> RazorScanner<'t> {
    fn of(text: &'t str) -> Self {
        let mut scan = Self::default();
        let mut at = 0;
        let mut script_end = 0;
        while let Some(found) = text.get(at..).and_then(|rest| rest.find(['@', '<', '\n'])) {
            let start = at + found;
            let rest = &text[at + found + 1..];
            at = start + 1;
            match text.as_bytes()[start] {
                b'<' if rest.starts_with("script") => script_end = find(text, start, "</script"),
                b'<' if rest.starts_with(char::is_uppercase) => {
                    scan.pieces.extend(
                        rest.split(|c: char| !c.is_alphanumeric() && c != '.')
                            .next()
                            .map(RazorPiece::Component),
                    );
                }
                // Inside a block, a line may be code even without an `@`.
                b'\n' if start > script_end => {
                    let line = text[at..find(text, at, "\n")].trim();
                    if line.starts_with("var ") && line.ends_with(';') {
                        scan.pieces.push(RazorPiece::Code(STATEMENTS, line));
                    } else if let Some(keyword) = ["else if", "if", "foreach"]
                        .into_iter()
                        .find(|keyword| line.starts_with(keyword))
                    {
                        let end = span_of(text, line).start as usize + keyword.len();
                        at = scan.control(text, keyword, end).unwrap_or(at);
                    }
                }
                b'@' if rest.starts_with('@') => at += 1,
                b'@' if rest.starts_with('*') => at = find(text, at, "*@") + 2,
                b'@' if !text[..start].ends_with(char::is_alphanumeric) => {
                    at = scan.transition(text, at).unwrap_or(at)
                }
                _ => {}
            }
        }
        scan
    }

    /// Reads the parentheses after a keyword that ends at `end`. Returns where they close.
    fn control(&mut self, text: &'t str, keyword: &str, end: usize) -> Option<usize> {
        let open = text.len() - text[end..].trim_start().len();
        if !text[open..].starts_with('(') {
            return None;
        }
        let close = closing(text, open)?;
        let inside = &text[open + 1..close];
        self.pieces
            .push(match (keyword, inside.split_once(" in ")) {
                ("foreach", Some((declared, items))) => {
                    RazorPiece::Loop(declared.split_whitespace().last()?, items)
                }
                ("for" | "using", _) => {
                    RazorPiece::Code(STATEMENTS, inside.split_inclusive(';').next()?)
                }
                _ => RazorPiece::Code(EXPRESSION, inside),
            });
        Some(close)
    }

    /// Reads the code after an `@`. Returns where it ends.
    fn transition(&mut self, text: &'t str, at: usize) -> Option<usize> {
        let end = word_end(text, at);
        let line = text[end..find(text, end, "\n")]
            .trim()
            .trim_end_matches(';');
        let line_end = span_of(text, line).end as usize;
        match &text[at..end] {
            "" => {
                let frame = match text.as_bytes().get(at)? {
                    b'{' => STATEMENTS,
                    b'(' => EXPRESSION,
                    _ => return None,
                };
                let close = closing(text, at)?;
                self.pieces
                    .push(RazorPiece::Code(frame, &text[at + 1..close]));
                return Some(close);
            }
            "code" | "functions" => {
                let open = find(text, end, "{");
                let close = closing(text, open)
                    .or(text.rfind('}'))
                    .filter(|close| *close > open)?;
                self.members.push(&text[open + 1..close]);
                return Some(close);
            }
            "using" if !line.starts_with('(') => self.usings.push(&text[at..line_end]),
            "namespace" => self.namespace = Some(line),
            "inherits" | "implements" => self.bases.push(line),
            "layout" => self.fields.push((line, None)),
            "model" => self.fields.push((
                line,
                text.match_indices("Model").next().map(|(_, name)| name),
            )),
            "inject" => self
                .fields
                .extend(line.rsplit_once(' ').map(|(of, name)| (of, Some(name)))),
            "page" | "attribute" | "typeparam" | "addTagHelper" | "section" | "rendermode"
            | "media" => {}
            "await" => {
                let end = self.transition(text, span_of(text, line).start as usize)?;
                return (!line.starts_with("await")).then_some(end);
            }
            keyword @ ("if" | "foreach" | "for" | "while" | "switch" | "using") => {
                return self.control(text, keyword, end);
            }
            _ => return self.expression(text, at, end),
        }
        Some(line_end)
    }

    /// Reads `@a.b(c)[d]`, or the value of an attribute such as `@onclick="Save"`.
    fn expression(&mut self, text: &'t str, start: usize, mut end: usize) -> Option<usize> {
        let attribute =
            text[end..].trim_start_matches(|c: char| c.is_alphanumeric() || "-:".contains(c));
        if let Some(value) = attribute.strip_prefix("=\"") {
            let code = value
                .split('"')
                .next()
                .filter(|code| !code.starts_with('@'));
            self.pieces
                .extend(code.map(|code| RazorPiece::Code(EXPRESSION, code)));
            return Some(text.len() - value.len());
        }
        loop {
            end = match text.as_bytes()[end..] {
                [b'(' | b'[', ..] => closing(text, end)? + 1,
                [b'.', next, ..] if next.is_ascii_alphabetic() => word_end(text, end + 1),
                [b'?' | b'!', b'.', next, ..] if next.is_ascii_alphabetic() => {
                    word_end(text, end + 2)
                }
                _ => break,
            };
        }
        self.pieces
            .push(RazorPiece::Code(EXPRESSION, &text[start..end]));
        Some(end)
    }
}
