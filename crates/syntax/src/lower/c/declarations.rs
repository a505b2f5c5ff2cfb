//! Lowers the declarations of C and C++: includes, macros, namespaces, types, functions and
//! variables.

use super::qualified;
use crate::Role::{
    Arg, Base, Body, Callee, Child, Name, Param, Receiver, Source, Target, Type, Value,
};
use crate::lower::builder::Lower;
use crate::lower::front::{Context, Front};
use crate::lower::sitter::Syntax;
use crate::{Flags, Kind, Role, Span, Tag};

/// What a declarator such as `*name[3]` says about its name.
struct Declared<'c> {
    name: Option<Syntax<'c>>,
    /// The declarator that has the parameters, if this is a function rather than a pointer to one.
    function: Option<Syntax<'c>>,
    is_array: bool,
}

/// Unwraps the nested declarators around a name.
fn declared(declarator: Syntax) -> Declared {
    let mut found = Declared {
        name: None,
        function: None,
        is_array: false,
    };
    let mut next = Some(declarator);
    while let Some(node) = next {
        next = if node.kind().ends_with("declarator") {
            node.field("declarator").or(node.outside_fields().last())
        } else {
            None
        };
        match node.kind() {
            "function_declarator" => found.function = Some(node),
            "pointer_declarator" => found.function = None,
            "array_declarator" => found.is_array = true,
            kind if !kind.ends_with("declarator") && !kind.ends_with("qualifier") => {
                found.name = Some(node)
            }
            _ => {}
        }
    }
    found
}

pub(super) fn binding<'c>(f: &mut Front<'c>, declarator: Syntax<'c>) {
    match declarator
        .walk()
        .take(4)
        .find(|part| part.kind() == "structured_binding_declarator")
    {
        Some(names) => f.node(Kind::List, names, |f| {
            f.leaves(Child, Kind::Binding, names.children())
        }),
        None => {
            if let Some(name) = declared(declarator).name {
                f.leaf(Kind::Binding, name);
            }
        }
    }
}

/// Lowers `node` if it is a declaration. Returns whether it was.
pub(super) fn lower<'c>(f: &mut Front<'c>, node: Syntax<'c>) -> bool {
    let name = node.field("name");
    match node.kind() {
        "preproc_include" => f.node(Kind::Import, node, |f| {
            let path = node.field("path").unwrap_or(node);
            // Only a header in quotes is looked for beside the file first.
            f.flag(Flags::STATIC.when(path.kind() == "string_literal"));
            f.leaf_as(
                Source,
                Kind::Text,
                Span::new(path.span().start + 1, path.span().end.saturating_sub(1)),
            );
        }),
        "preproc_def" | "preproc_function_def" if node.field("value").is_some() => {
            let line = Span::new(
                node.span().start,
                node.span().start + f.text_of(node).trim_end().len() as u32,
            );
            f.node(Kind::MacroDef, line, |f| {
                f.flag(Flags::PUBLIC);
                f.leaves(Name, Kind::Key, name);
                let role = if node.kind() == "preproc_def" {
                    Value
                } else {
                    Body
                };
                f.leaves(role, Kind::Opaque, node.field("value"));
            });
        }
        // A macro with no value is usually an include guard.
        "preproc_def" | "preproc_function_def" => {}
        "namespace_definition" if name.is_none() => {
            f.in_context(Context::PRIVATE, |f| f.field(Child, node, "body"))
        }
        "namespace_definition" => f.node(Kind::Namespace, node, |f| {
            f.flag(Flags::PUBLIC);
            f.leaves(Name, Kind::Key, name);
            f.body(node.field("body").unwrap_or(node), f.context, |f| {
                f.field(Child, node, "body")
            });
        }),
        "using_declaration" | "namespace_alias_definition"
            if !f.context.contains(Context::MEMBER) =>
        {
            let names = node
                .outside_fields()
                .last()
                .map(|path| f.segments(path))
                .unwrap_or_default();
            f.import(
                node,
                &names,
                name.is_none() && node.has_token("namespace"),
                name.map(Syntax::span),
            );
        }
        "alias_declaration" => declare(f, Kind::Alias, Tag::None, node, name, |f| {
            f.field(Type, node, "type")
        }),
        "type_definition" => type_definition(f, node),
        "template_declaration" => {
            // The declaration inside takes its type parameters from the template.
            f.pending.push(node);
            f.all(Child, node.outside_fields());
            f.pending.pop_if(|template| template.span() == node.span());
        }
        "struct_specifier" | "class_specifier" | "union_specifier" | "enum_specifier" => {
            match (node.field("body"), name) {
                (Some(_), _) => class(f, node, name),
                (None, Some(name)) => f.lower(name),
                (None, None) => {}
            }
        }
        "enumerator" => declare(f, Kind::Variant, Tag::None, node, name, |f| {
            f.flag(f.context.flags() & Flags::STATIC);
            f.field(Value, node, "value")
        }),
        "access_specifier" => f
            .context
            .set(Context::PRIVATE, f.text_of(node) == "private"),
        "function_definition" | "declaration" | "field_declaration" => {
            f.all(
                Child,
                node.field("type").filter(|of| of.field("body").is_some()),
            );
            for declarator in node.fields("declarator") {
                lower_declarator(f, node, declarator);
            }
        }
        "parameter_declaration"
        | "optional_parameter_declaration"
        | "variadic_parameter_declaration" => {
            let is_variadic = node.kind().starts_with("variadic");
            if f.text_of(node) != "void" {
                let tag = if is_variadic {
                    Tag::Variadic
                } else {
                    Tag::None
                };
                f.tagged(Kind::Param, tag, node, |f| {
                    f.field(Type, node, "type");
                    f.field(Value, node, "default_value");
                    f.each(Target, node.field("declarator"), binding);
                });
            }
        }
        _ => return false,
    }
    true
}

/// Adds a declaration with its flags, its name and the parameters of a `template` before it. `rest`
/// adds its other children.
fn declare<'c>(
    f: &mut Front<'c>,
    kind: Kind,
    tag: Tag,
    node: Syntax<'c>,
    name: Option<Syntax<'c>>,
    rest: impl FnOnce(&mut Front<'c>),
) {
    let template = f.pending.pop();
    f.tagged(
        kind,
        tag,
        Span::new(template.unwrap_or(node).span().start, node.span().end),
        |f| {
            let is_static = node
                .of_kind("storage_class_specifier")
                .any(|specifier| f.text_of(specifier) == "static");
            f.flag(
                Flags::STATIC.when(is_static)
                    | Flags::PUBLIC.when(
                        !f.context.contains(Context::PRIVATE)
                            && (!is_static || f.context.contains(Context::MEMBER)),
                    ),
            );
            let name_kind = if f.context.contains(Context::LOCAL) && kind != Kind::Variant {
                Kind::Binding
            } else {
                Kind::Key
            };
            f.leaves(Name, name_kind, name);
            let parameters = template
                .into_iter()
                .flat_map(|template| template.fields("parameters"))
                .flat_map(Syntax::children);
            f.each(
                Role::TypeParam,
                parameters
                    .filter(|parameter| parameter.kind().contains("type_"))
                    .filter_map(|parameter| parameter.child("type_identifier")),
                |f, name| {
                    f.node(Kind::TypeParam, name, |f| {
                        f.leaf_as(Name, Kind::Binding, name)
                    });
                },
            );
            rest(f);
        },
    );
}

fn class<'c>(f: &mut Front<'c>, node: Syntax<'c>, name: Option<Syntax<'c>>) {
    let tag = match node.kind() {
        "class_specifier" => Tag::None,
        "enum_specifier" => Tag::Enum,
        _ => Tag::Struct,
    };
    // A specialisation has the name of its template.
    let name = name.map(|name| match name.kind() {
        "template_type" => name.field("name").unwrap_or(name),
        _ => name,
    });
    declare(f, Kind::Class, tag, node, name, |f| {
        f.all(
            Base,
            node.of_kind("base_class_clause")
                .flat_map(Syntax::children)
                .filter(|base| base.kind() != "access_specifier"),
        );
        for body in node.fields("body") {
            // The members of an `enum class` are named only through it.
            let is_scoped = node.has_token("class") || node.has_token("struct");
            let context = Context::MEMBER
                | Context::PRIVATE.when(tag == Tag::None)
                | Context::STATIC.when(tag == Tag::Enum && !is_scoped);
            f.body(body, context, |f| f.children(body));
        }
    });
}

fn type_definition<'c>(f: &mut Front<'c>, node: Syntax<'c>) {
    let Some(of) = node.field("type") else { return };
    let mut names = node
        .fields("declarator")
        .filter_map(|declarator| declared(declarator).name)
        .peekable();
    // In `typedef struct { ... } Name`, the struct takes the alias's name.
    let own = if of.kind().ends_with("_specifier") {
        of.field("name").or(names.peek().copied())
    } else {
        None
    };
    if of.field("body").is_some() {
        f.pending.push(node);
        class(f, of, own);
    }
    for name in names {
        if own.is_none_or(|own| f.text_of(own) != f.text_of(name)) {
            let span = if of.field("body").is_some() {
                name
            } else {
                node
            };
            declare(f, Kind::Alias, Tag::None, span, Some(name), |f| {
                let aliased = if of.field("body").is_some() {
                    own.unwrap_or(of)
                } else {
                    of
                };
                f.all(Type, [aliased]);
            });
        }
    }
}

/// Lowers `item`, which is one of the comma-separated things that the declaration `node` declares.
fn lower_declarator<'c>(f: &mut Front<'c>, node: Syntax<'c>, item: Syntax<'c>) {
    let Declared {
        name: Some(name),
        function,
        is_array,
    } = declared(item)
    else {
        return;
    };
    let written = node
        .field("type")
        .map(|of| {
            if of.field("body").is_some() {
                of.field("name")
            } else {
                Some(of)
            }
        })
        .unwrap_or_default();
    let typed = |f: &mut Front<'c>| {
        if is_array {
            f.role(Type, |f| {
                f.tagged(Kind::Type, Tag::Array, item, |f| f.all(Child, written))
            })
        } else {
            f.all(Type, written)
        }
    };
    let value = item
        .field("value")
        .or(node.field("value"))
        .or(node.field("default_value"));
    match function {
        // In a function, `Lock guard(mutex);` declares a variable.
        Some(function) if !f.context.contains(Context::LOCAL) || node.field("body").is_some() => {
            self::function(f, node, function, name)
        }
        _ if f.context.contains(Context::LOCAL) => f.node(Kind::Var, node, |f| {
            typed(f);
            let is_plain = item.kind() == "identifier"
                || item
                    .field("declarator")
                    .is_some_and(|inner| inner.kind() == "identifier");
            match (
                value,
                written.filter(|of| {
                    is_plain && !of.kind().ends_with("specifier") && of.kind() != "primitive_type"
                }),
            ) {
                (Some(list), Some(of)) if list.kind() == "argument_list" => f.role(Value, |f| {
                    f.node(Kind::New, item, |f| {
                        f.all(Callee, [of]);
                        f.all(Arg, [list]);
                    });
                }),
                (None, Some(of)) if function.is_some() => {
                    f.role(Value, |f| f.node(Kind::New, item, |f| f.all(Callee, [of])))
                }
                _ => f.all(Value, value),
            }
            f.each(Target, [item], binding);
        }),
        _ => declare(
            f,
            Kind::Field,
            Tag::None,
            node,
            Some(name).filter(|name| name.kind() != "qualified_identifier"),
            |f| {
                typed(f);
                f.all(Value, value);
            },
        ),
    }
}

fn function<'c>(f: &mut Front<'c>, node: Syntax<'c>, declarator: Syntax<'c>, mut name: Syntax<'c>) {
    let mut scopes = Vec::new();
    while let Some(inner) = name.field("name") {
        if name.kind() == "qualified_identifier" {
            scopes.push(name.field("scope"));
        }
        name = inner;
    }
    // The body of `TEST_F(Fixture, Name)` is a method of the fixture.
    if ["TEST_F", "TEST_P", "TYPED_TEST"].contains(&f.text_of(name)) {
        scopes.push(
            declarator
                .field("parameters")
                .and_then(|list| list.children().next()?.field("type")),
        );
    }
    let is_constructor = node.field("type").is_none()
        && name.kind() == "identifier"
        && (f.context.contains(Context::MEMBER) || !scopes.is_empty());
    let tag = if is_constructor {
        Tag::Constructor
    } else {
        Tag::None
    };
    declare(f, Kind::Function, tag, node, Some(name), |f| {
        if let Some((Some(owner), before)) = scopes.split_last() {
            f.role(Receiver, |f| {
                f.node(Kind::Param, *owner, |f| {
                    f.role(Type, |f| qualified(f, before, *owner))
                })
            });
        }
        f.in_context(Context::LOCAL, |f| {
            f.field(Param, declarator, "parameters");
            if declarator.field("parameters").is_some_and(|list| {
                list.has_token("...") || list.child("variadic_parameter").is_some()
            }) {
                f.role(Param, |f| {
                    f.tagged(Kind::Param, Tag::Variadic, declarator, |_| {})
                });
            }
            let trailing = declarator
                .child("trailing_return_type")
                .and_then(|arrow| arrow.children().next());
            f.all(
                Type,
                trailing.or(node.field("type").filter(|of| of.field("body").is_none())),
            );
            f.all(Role::Init, node.child("field_initializer_list"));
            f.field(Body, node, "body");
        });
    });
}
