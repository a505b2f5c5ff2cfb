//! Expressions, control flow and types.

use super::declarations::variable;
use super::is_type;
use crate::Role::{
    Arg, Body, Callee, Child, Cond, Else, Name, Param, Receiver, Target, Then, Type, Value,
};
use crate::lower::builder::Lower;
use crate::lower::front::{Context, Front};
use crate::lower::sitter::Syntax;
use crate::{Flags, Kind, Role, Span, Tag};

/// A chain of calls and members is searched no deeper than this for a prefix operator, since the
/// search is repeated at every link.
const MAX_CHAIN: usize = 64;

/// A lambda is searched for its implicit parameter `it` only in this many nodes, since lambdas
/// nest.
const MAX_IMPLICIT_SEARCH: usize = 2000;

/// Lowers `node` if it is an expression, a statement or a type. Returns whether it was.
pub(super) fn lower<'c>(f: &mut Front<'c>, node: Syntax<'c>) -> bool {
    match node.kind() {
        "identifier" => f.leaf(identifier_kind(f.text_of(node)), node),
        "this_expression" if node.child("identifier").is_some() => {
            f.with_children(Kind::Cast, Tag::None, Type, node)
        }
        "this_expression" => f.leaf(Kind::This, node),
        "super_expression" => f.leaf(Kind::Super, node),
        "number_literal" | "float_literal" | "character_literal" => f.leaf(Kind::Number, node),
        "escape_sequence" if f.text_of(node) == "\\$" => f.leaf(
            Kind::Text,
            Span::new(node.span().start + 1, node.span().end),
        ),
        "string_content" | "escape_sequence" => f.leaf(Kind::Text, node),
        "string_literal" | "multiline_string_literal" if !f.text_of(node).contains('$') => {
            f.leaf(Kind::Str, node)
        }
        "string_literal" | "multiline_string_literal" => template(f, node),
        "user_type" => {
            let names: Vec<Syntax> = node.of_kind("identifier").collect();
            let (Some(first), Some(last)) = (names.first(), names.last()) else {
                return false;
            };
            let span = Span::new(first.span().start, last.span().end);
            let plain = if f.text_of(span).contains('<') {
                first.span()
            } else {
                span
            };
            f.with_type_args(node, node.of_kind("type_arguments").last(), |f| {
                f.path(plain)
            });
        }
        "type_projection" => f.tagged(Kind::Type, Tag::Ref, node, |f| {
            f.all(Child, node.children().find(is_type))
        }),
        "function_type" => f.tagged(Kind::Type, Tag::Function, node, |f| {
            let list = node.child("function_type_parameters");
            let parameters = list.into_iter().flat_map(Syntax::children);
            f.all(
                Param,
                parameters.filter_map(|parameter| {
                    if is_type(&parameter) {
                        Some(parameter)
                    } else {
                        parameter.children().find(is_type)
                    }
                }),
            );
            f.each(Receiver, node.children().next().filter(is_type), |f, of| {
                f.node(Kind::Param, of, |f| f.all(Type, [of]))
            });
            f.all(Type, node.children().last());
        }),
        "call_expression" | "navigation_expression" | "index_expression" => postfix(f, node),
        "callable_reference" => f.tagged(Kind::Unary, Tag::Ref, node, |f| {
            f.each(Value, node.of_kind("identifier").last(), |f, name| {
                f.member(Tag::None, node.child("user_type"), name)
            });
        }),
        "value_argument" if node.has_token("=") => f.node(Kind::Pair, node, |f| {
            f.leaves(Name, Kind::Key, node.child("identifier"));
            f.all(Value, node.children().last());
        }),
        "value_argument" => f.all(Arg, node.children().last()),
        "collection_literal" => f.with_children(Kind::List, Tag::None, Child, node),
        "lambda_literal" => lambda(f, node),
        "infix_expression" => f.node(Kind::Call, node, |f| {
            f.each(Callee, node.children().nth(1), |f, name| {
                f.member(Tag::None, node.children().next(), name)
            });
            f.all(Arg, node.children().skip(2));
        }),
        "as_expression" => f.with_fields(
            Kind::Cast,
            Tag::None,
            node,
            &[(Value, "left"), (Type, "right")],
        ),
        "is_expression" if node.has_token("!is") => f.tagged(Kind::Unary, Tag::Not, node, |f| {
            f.role(Value, |f| type_test(f, node))
        }),
        "is_expression" => type_test(f, node),
        "binary_expression" if f.operator(node) == "?:" => {
            f.with_children(Kind::Binary, Tag::Coalesce, Child, node)
        }
        "binary_expression" => binary(f, node),
        // `postfix` has already moved this operator to the front of its chain.
        "unary_expression"
            if f.pending
                .pop_if(|taken| taken.span() == node.span())
                .is_some() =>
        {
            f.children(node)
        }
        "unary_expression" => f.unary(node),
        "assignment" => f.assignment(node),
        "spread_expression" => f.with_children(Kind::Spread, Tag::None, Value, node),
        _ => return control(f, node),
    }
    true
}

/// The grammar parses these keywords as identifiers.
fn identifier_kind(text: &str) -> Kind {
    match text {
        "null" => Kind::Null,
        "true" | "false" => Kind::Bool,
        "break" => Kind::Break,
        "continue" => Kind::Continue,
        _ => Kind::Name,
    }
}

/// Lowers a string template. The grammar parses `$name` as a dollar sign followed by text, so the
/// name is split off here.
fn template<'c>(f: &mut Front<'c>, node: Syntax<'c>) {
    f.node(Kind::Template, node, |f| {
        let mut parts = node.children().peekable();
        while let Some(part) = parts.next() {
            let is_name = |text: &Syntax| {
                text.kind() == "string_content"
                    && f.text_of(*text)
                        .starts_with(|c: char| c.is_alphabetic() || c == '_')
            };
            let Some(next) = parts.next_if(|next| f.text_of(part) == "$" && is_name(next)) else {
                f.all(Child, [part]);
                continue;
            };
            let span = next.span();
            let rest = f
                .text_of(next)
                .trim_start_matches(|c: char| c.is_alphanumeric() || c == '_');
            let end = span.end - rest.len() as u32;
            f.leaves(Child, Kind::Name, [Span::new(span.start, end)]);
            f.leaves(
                Child,
                Kind::Text,
                (end < span.end).then(|| Span::new(end, span.end)),
            );
        }
    });
}

fn type_test<'c>(f: &mut Front<'c>, node: Syntax<'c>) {
    f.with_fields(
        Kind::Binary,
        Tag::Is,
        node,
        &[(Child, "left"), (Type, "right")],
    );
}

/// Lowers a binary operator. The grammar parses `f<T> { … }` and `f<T>(x)` as two comparisons,
/// which are turned back into a call.
fn binary<'c>(f: &mut Front<'c>, node: Syntax<'c>) {
    match (node.field("left"), node.field("right")) {
        (Some(left), Some(right))
            if f.operator(node) == ">"
                && f.operator(left) == "<"
                && ["lambda_literal", "parenthesized_expression"].contains(&right.kind()) =>
        {
            f.node(Kind::Call, node, |f| {
                f.field(Callee, left, "left");
                f.field(Role::TypeArg, left, "right");
                f.all(Arg, [right]);
            });
        }
        _ => f.binary(node),
    }
}

fn postfix<'c>(f: &mut Front<'c>, node: Syntax<'c>) {
    let is_postfix = |link: &Syntax| {
        matches!(
            link.kind(),
            "call_expression" | "navigation_expression" | "index_expression"
        )
    };
    let first = std::iter::successors(Some(node), |link| {
        if is_postfix(link) {
            link.children().next()
        } else {
            None
        }
    })
    .take(MAX_CHAIN)
    .last();
    // The grammar parses `!a.b()` as `(!a).b()`, so the operator is moved in front of the chain.
    let prefixed = first.filter(|operand| {
        operand.kind() == "unary_expression" && f.text_of(*operand).starts_with(['!', '-'])
    });
    if let Some(prefixed) = prefixed.filter(|operand| {
        f.pending
            .last()
            .is_none_or(|taken| taken.span() != operand.span())
    }) {
        f.pending.push(prefixed);
        return f.tagged(
            Kind::Unary,
            Tag::of_prefix(f.operator(prefixed)),
            node,
            |f| f.all(Value, [node]),
        );
    }
    let receiver = node.children().next();
    let last = node.children().last().unwrap_or(node);
    match node.kind() {
        "index_expression" => f.with_roles(Kind::Index, Tag::None, node, &[Receiver, Value]),
        "navigation_expression" if f.text_of(last) == "class" => {
            f.tagged(Kind::Cast, Tag::Path, node, |f| f.all(Type, receiver))
        }
        "navigation_expression" if node.has_token("::") => {
            f.tagged(Kind::Unary, Tag::Ref, node, |f| {
                f.role(Value, |f| f.member(Tag::None, receiver, last))
            });
        }
        "navigation_expression" => f.member(Tag::None, receiver, last),
        _ => f.node(Kind::Call, node, |f| {
            // A trailing lambda is one more argument of the call before it.
            let inner = receiver.filter(|call| {
                call.kind() == "call_expression" && node.child("value_arguments").is_none()
            });
            f.all(Callee, inner.unwrap_or(node).children().next());
            for part in inner
                .into_iter()
                .chain([node])
                .flat_map(|call| call.children().skip(1))
            {
                if part.kind() == "type_arguments" {
                    f.all(Role::TypeArg, part.children())
                } else {
                    f.all(Arg, [part])
                }
            }
        }),
    }
}

fn lambda<'c>(f: &mut Front<'c>, node: Syntax<'c>) {
    f.node(Kind::Lambda, node, |f| {
        match node.child("lambda_parameters") {
            Some(list) => f.each(Param, list.children(), |f, parameter| {
                f.node(Kind::Param, parameter, |f| {
                    f.all(Type, parameter.children().find(is_type));
                    f.each(Target, [parameter], variable);
                });
            }),
            None => {
                let implicit = node
                    .walk()
                    .take(MAX_IMPLICIT_SEARCH)
                    .find(|name| name.kind() == "identifier" && f.text_of(*name) == "it");
                if let Some(name) = implicit {
                    f.bare_parameter(name);
                }
            }
        }
        f.body(node, Context::LOCAL, |f| {
            f.statements_with_value(
                node.children()
                    .filter(|child| child.kind() != "lambda_parameters"),
            )
        });
    });
}

fn control<'c>(f: &mut Front<'c>, node: Syntax<'c>) -> bool {
    let is_declared = |child: &Syntax| child.kind().ends_with("variable_declaration");
    match node.kind() {
        "block" => f.node(Kind::Block, node, |f| {
            f.in_context(Context::LOCAL, |f| f.statements_with_value(node.children()))
        }),
        "if_expression" => f.with_roles(Kind::If, Tag::None, node, &[Cond, Then, Else]),
        "while_statement" => f.with_fields(
            Kind::Loop,
            Tag::None,
            node,
            &[(Cond, "condition"), (Body, "")],
        ),
        "do_while_statement" => f.with_fields(
            Kind::Loop,
            Tag::DoWhile,
            node,
            &[(Body, ""), (Cond, "condition")],
        ),
        "for_statement" => f.tagged(Kind::Loop, Tag::Each, node, |f| {
            let mut rest = node
                .children()
                .skip_while(|child| !is_declared(child))
                .skip(1);
            f.all(Value, rest.next());
            f.each(Target, node.children().find(is_declared), variable);
            f.all(Body, rest);
        }),
        "when_expression" => f.tagged(Kind::Switch, Tag::Match, node, |f| {
            for subject in node.of_kind("when_subject") {
                f.all(Value, subject.children().last());
                f.each(Target, subject.children().find(is_declared), variable);
            }
            f.all(Child, node.of_kind("when_entry"));
        }),
        "when_entry" => f.node(Kind::Case, node, |f| {
            f.flag(Flags::DEFAULT.when(node.field("condition").is_none()));
            for test in node.fields("condition") {
                if test.kind() == "type_test" && !test.has_token("!is") {
                    f.all(Type, test.children())
                } else {
                    f.all(Value, [test])
                }
            }
            f.all(Body, node.outside_fields());
        }),
        "try_expression" => f.node(Kind::Try, node, |f| {
            f.all(Body, node.child("block"));
            f.all(Child, node.of_kind("catch_block"));
            f.all(Role::Finally, node.child("finally_block"));
        }),
        "catch_block" => f.node(Kind::Catch, node, |f| {
            f.all(Type, node.children().find(is_type));
            f.leaves(Target, Kind::Binding, node.child("identifier"));
            f.all(Body, node.child("block"));
        }),
        "return_expression" => f.with_fields(Kind::Return, Tag::None, node, &[(Value, "")]),
        "throw_expression" => f.with_children(Kind::Throw, Tag::None, Value, node),
        _ => return false,
    }
    true
}
