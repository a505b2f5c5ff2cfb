//! Classes, modules, methods, and the calls that declare or load something.

use super::{command, target};
use crate::Role::{Base, Child, Name, Param, Target, Value};
use crate::lower::builder::Lower;
use crate::lower::front::{Context, Front};
use crate::lower::sitter::Syntax;
use crate::{Flags, Kind, Role, Span, Tag};

fn arguments(call: Syntax) -> impl Iterator<Item = Syntax> + Clone {
    call.field("arguments")
        .into_iter()
        .flat_map(Syntax::children)
}

fn is_mixin<'c>(f: &Front<'c>, node: Syntax<'c>) -> bool {
    let name = command(f, node);
    // `helpers` includes the modules that it is given, and may have a block instead.
    let is_helpers =
        name == "helpers" && node.field("arguments").is_some() && node.field("block").is_none();
    (is_helpers || ["include", "prepend", "extend"].contains(&name))
        && arguments(node)
            .all(|argument| matches!(argument.kind(), "constant" | "scope_resolution"))
}

/// Lowers `node` if it is a declaration. Returns whether it was.
pub(super) fn declaration<'c>(f: &mut Front<'c>, node: Syntax<'c>) -> bool {
    let name = node.field("name");
    // The body starts after the last part of the header.
    let header = ["superclass", "parameters", "name"]
        .into_iter()
        .find_map(|field| node.field(field));
    let rest = Span::new(header.unwrap_or(node).span().end, node.span().end);
    match node.kind() {
        "class" | "module" => {
            let tag = if node.kind() == "module" {
                Tag::Interface
            } else {
                Tag::None
            };
            f.tagged(Kind::Class, tag, node, |f| {
                f.flag(Flags::PUBLIC);
                f.leaves(Name, Kind::Key, name);
                f.all(Role::TypeArg, name.and_then(|name| name.field("scope")));
                f.field(Base, node, "superclass");
                f.body(rest, Context::PUBLIC, |f| members(f, node));
                // The mixins come after the body, because their names are looked up from inside
                // it.
                let mixins = node
                    .fields("body")
                    .flat_map(Syntax::children)
                    .filter(|member| is_mixin(f, *member));
                f.all(Base, mixins.flat_map(arguments).collect::<Vec<_>>());
            })
        }
        "singleton_class" => f.in_context(Context::PUBLIC | Context::STATIC, |f| members(f, node)),
        "method" | "singleton_method" => {
            let is_initializer = name.is_some_and(|name| f.text_of(name) == "initialize");
            let tag = if is_initializer {
                Tag::Constructor
            } else {
                Tag::None
            };
            f.tagged(Kind::Function, tag, node, |f| {
                f.flag(
                    f.context.flags()
                        | (Flags::PUBLIC | Flags::STATIC).when(node.kind() == "singleton_method"),
                );
                f.leaves(Name, Kind::Key, name);
                parameters(f, node);
                // A bare `super` in the body calls the method of this name.
                let outer = std::mem::replace(&mut f.pending, name.into_iter().collect());
                f.body(rest, Context::PUBLIC, |f| f.all(Value, node.field("body")));
                f.pending = outer;
            });
        }
        "call" => return directive(f, node),
        _ => return false,
    }
    true
}

fn members<'c>(f: &mut Front<'c>, node: Syntax<'c>) {
    for member in node.fields("body").flat_map(Syntax::children) {
        match (member.kind(), command(f, member)) {
            ("identifier", "private") => f.context -= Context::PUBLIC,
            ("identifier", "public" | "protected") => f.context |= Context::PUBLIC,
            _ if is_mixin(f, member) => {}
            _ => f.lower(member),
        }
    }
}

/// Lowers a call that declares or loads something. Returns whether it was one.
fn directive<'c>(f: &mut Front<'c>, call: Syntax<'c>) -> bool {
    let first = arguments(call).next();
    match (command(f, call), first.map_or("", Syntax::kind)) {
        (name @ ("require" | "require_relative"), "string") => {
            let tag = if name == "require" {
                Tag::None
            } else {
                Tag::Module
            };
            f.tagged(Kind::Import, tag, call, |f| f.all(Role::Source, first));
        }
        (
            name
            @ ("private" | "protected" | "public" | "private_class_method" | "module_function"),
            "method" | "singleton_method",
        ) => {
            f.in_context(
                f.context - Context::PUBLIC.when(name.starts_with("private")),
                |f| f.all(Child, first),
            );
        }
        ("attr_reader" | "attr_accessor", "simple_symbol") => {
            for symbol in arguments(call) {
                f.node(Kind::Field, call, |f| {
                    f.flag(f.context.flags());
                    f.leaf_as(
                        Name,
                        Kind::Key,
                        Span::new(symbol.span().start + 1, symbol.span().end),
                    );
                });
            }
        }
        ("class_methods", "") => f.in_context(Context::PUBLIC | Context::STATIC, |f| {
            for block in call.fields("block") {
                members(f, block);
            }
        }),
        // The methods in this block belong to the class around it.
        ("helpers", "") if call.field("block").is_some() => {
            let bodies = call.fields("block").flat_map(|block| block.fields("body"));
            f.all(Child, bodies.flat_map(Syntax::children).collect::<Vec<_>>());
        }
        _ => return false,
    }
    true
}

pub(super) fn parameters<'c>(f: &mut Front<'c>, node: Syntax<'c>) {
    f.each(
        Param,
        node.fields("parameters").flat_map(Syntax::children),
        |f, parameter| {
            let tag = if parameter.kind().contains("splat") {
                Tag::Variadic
            } else {
                Tag::None
            };
            f.tagged(Kind::Param, tag, parameter, |f| {
                f.field(Value, parameter, "value");
                f.each(
                    Target,
                    Some(parameter.field("name").unwrap_or(parameter)),
                    target,
                );
            });
        },
    );
}
