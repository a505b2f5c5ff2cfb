//! Expressions, control flow and types.

use super::declarations::variable;
use super::is_type;
use crate::Role::{
    Arg, Body, Callee, Child, Cond, Else, Name, Param, Receiver, Target, Then, Type, Value,
};
use crate::lower::builder::Lower;
use crate::lower::front::Front;
use crate::lower::sitter::Syntax;
use crate::{Flags, Kind, Role, Span, Tag};

/// Lowers `node` if it is an expression, a statement or a type, and says whether it was.
pub(super) fn lower<'c>(f: &mut Front<'c>, node: Syntax<'c>) -> bool {
    match node.kind() {
        "identifier" => f.leaf(word(f.written(node)), node),
        "this_expression" if node.child("identifier").is_some() => {
            f.holding(Kind::Cast, Tag::None, Type, node)
        }
        "this_expression" => f.leaf(Kind::This, node),
        "super_expression" => f.leaf(Kind::Super, node),
        "number_literal" | "float_literal" | "character_literal" => f.leaf(Kind::Number, node),
        "escape_sequence" if f.written(node) == "\\$" => f.leaf(
            Kind::Text,
            Span::new(node.span().start + 1, node.span().end),
        ),
        "string_content" | "escape_sequence" => f.leaf(Kind::Text, node),
        "string_literal" | "multiline_string_literal" if !f.written(node).contains('$') => {
            f.leaf(Kind::Str, node)
        }
        "string_literal" | "multiline_string_literal" => template(f, node),
        "user_type" => {
            let names: Vec<Syntax> = node.of_kind("identifier").collect();
            let (Some(first), Some(last)) = (names.first(), names.last()) else {
                return false;
            };
            let span = Span::new(first.span().start, last.span().end);
            let plain = if f.written(span).contains('<') {
                first.span()
            } else {
                span
            };
            f.applied(node, node.of_kind("type_arguments").last(), |f| {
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
                parameters.filter_map(|it| {
                    if is_type(&it) {
                        Some(it)
                    } else {
                        it.children().find(is_type)
                    }
                }),
            );
            f.each(Receiver, node.children().next().filter(is_type), |f, it| {
                f.node(Kind::Param, it, |f| f.all(Type, [it]))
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
            f.words(Name, Kind::Key, node.child("identifier"));
            f.all(Value, node.children().last());
        }),
        "value_argument" => f.all(Arg, node.children().last()),
        "collection_literal" => f.holding(Kind::List, Tag::None, Child, node),
        "lambda_literal" => lambda(f, node),
        "infix_expression" => f.node(Kind::Call, node, |f| {
            f.each(Callee, node.children().nth(1), |f, name| {
                f.member(Tag::None, node.children().next(), name)
            });
            f.all(Arg, node.children().skip(2));
        }),
        "as_expression" => f.shape(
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
            f.holding(Kind::Binary, Tag::Coalesce, Child, node)
        }
        "binary_expression" => binary(f, node),
        "unary_expression" if f.pending.pop_if(|it| it.span() == node.span()).is_some() => {
            f.children(node)
        }
        "unary_expression" => f.unary(node),
        "assignment" => f.assignment(node),
        "spread_expression" => f.holding(Kind::Spread, Tag::None, Value, node),
        _ => return control(f, node),
    }
    true
}

fn word(text: &str) -> Kind {
    match text {
        "null" => Kind::Null,
        "true" | "false" => Kind::Bool,
        "break" => Kind::Break,
        "continue" => Kind::Continue,
        _ => Kind::Name,
    }
}

/// The grammar reads `$name` as a dollar and a text.
fn template<'c>(f: &mut Front<'c>, node: Syntax<'c>) {
    f.node(Kind::Template, node, |f| {
        let mut parts = node.children().peekable();
        while let Some(part) = parts.next() {
            let is_name = |it: &Syntax| {
                it.kind() == "string_content"
                    && f.written(*it)
                        .starts_with(|c: char| c.is_alphabetic() || c == '_')
            };
            let Some(next) = parts.next_if(|it| f.written(part) == "$" && is_name(it)) else {
                f.all(Child, [part]);
                continue;
            };
            let span = next.span();
            let rest = f
                .written(next)
                .trim_start_matches(|c: char| c.is_alphanumeric() || c == '_');
            let end = span.end - rest.len() as u32;
            f.words(Child, Kind::Name, [Span::new(span.start, end)]);
            f.words(
                Child,
                Kind::Text,
                (end < span.end).then(|| Span::new(end, span.end)),
            );
        }
    });
}

fn type_test<'c>(f: &mut Front<'c>, node: Syntax<'c>) {
    f.shape(
        Kind::Binary,
        Tag::Is,
        node,
        &[(Child, "left"), (Type, "right")],
    );
}

/// The grammar reads `f<T> { … }` and `f<T>(x)` as two comparisons.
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
    let is_postfix = |it: &Syntax| {
        matches!(
            it.kind(),
            "call_expression" | "navigation_expression" | "index_expression"
        )
    };
    let first = std::iter::successors(Some(node), |it| {
        it.children().next().filter(|_| is_postfix(it))
    })
    .take(64)
    .last();
    // The grammar reads `!a.b()` as `(!a).b()`, so the operator is taken out in front.
    let prefixed = first
        .filter(|it| it.kind() == "unary_expression" && f.written(*it).starts_with(['!', '-']));
    if let Some(prefixed) = prefixed.filter(|it| {
        f.pending
            .last()
            .is_none_or(|taken| taken.span() != it.span())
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
        "index_expression" => f.in_roles(Kind::Index, Tag::None, node, &[Receiver, Value]),
        "navigation_expression" if f.written(last) == "class" => {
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
            let inner = receiver.filter(|it| {
                it.kind() == "call_expression" && node.child("value_arguments").is_none()
            });
            f.all(Callee, inner.unwrap_or(node).children().next());
            for part in inner
                .into_iter()
                .chain([node])
                .flat_map(|it| it.children().skip(1))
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
            Some(list) => f.each(Param, list.children(), |f, it| {
                f.node(Kind::Param, it, |f| {
                    f.all(Type, it.children().find(is_type));
                    f.each(Target, [it], variable);
                });
            }),
            None => {
                let implicit = node
                    .walk()
                    .take(2000)
                    .find(|it| it.kind() == "identifier" && f.written(*it) == "it");
                if let Some(it) = implicit {
                    f.bare_parameter(it);
                }
            }
        }
        f.body(node, Flags::OPTIONAL, |f| {
            f.valued(
                node.children()
                    .filter(|it| it.kind() != "lambda_parameters"),
            )
        });
    });
}

fn control<'c>(f: &mut Front<'c>, node: Syntax<'c>) -> bool {
    let is_declared = |it: &Syntax| it.kind().ends_with("variable_declaration");
    match node.kind() {
        "block" => f.node(Kind::Block, node, |f| {
            f.giving(Flags::OPTIONAL, |f| f.valued(node.children()))
        }),
        "if_expression" => f.in_roles(Kind::If, Tag::None, node, &[Cond, Then, Else]),
        "while_statement" => f.shape(
            Kind::Loop,
            Tag::None,
            node,
            &[(Cond, "condition"), (Body, "")],
        ),
        "do_while_statement" => f.shape(
            Kind::Loop,
            Tag::DoWhile,
            node,
            &[(Body, ""), (Cond, "condition")],
        ),
        "for_statement" => f.tagged(Kind::Loop, Tag::Each, node, |f| {
            let mut rest = node.children().skip_while(|it| !is_declared(it)).skip(1);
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
            f.all(Body, node.loose());
        }),
        "try_expression" => f.node(Kind::Try, node, |f| {
            f.all(Body, node.child("block"));
            f.all(Child, node.of_kind("catch_block"));
            f.all(Role::Finally, node.child("finally_block"));
        }),
        "catch_block" => f.node(Kind::Catch, node, |f| {
            f.all(Type, node.children().find(is_type));
            f.words(Target, Kind::Binding, node.child("identifier"));
            f.all(Body, node.child("block"));
        }),
        "return_expression" => f.shape(Kind::Return, Tag::None, node, &[(Value, "")]),
        "throw_expression" => f.holding(Kind::Throw, Tag::None, Value, node),
        _ => return false,
    }
    true
}
