//! Expressions and types.

use super::Go;
use crate::lower::builder::Lower;
use crate::lower::sitter::Syntax;
use crate::{Kind, Role, Tag};

impl Go<'_> {
    /// Lowers `node` if it is an expression. Returns whether it was.
    pub(super) fn expression(&mut self, node: Syntax) -> bool {
        let operator = || node.field("operator").map_or("", Syntax::kind);
        match node.kind() {
            "identifier" | "type_identifier" | "package_identifier" => self.leaf(Kind::Name, node),
            "field_identifier" | "label_name" => self.leaf(Kind::Key, node),
            "interpreted_string_literal" => self.leaf(Kind::Str, node),
            "raw_string_literal" => self.tagged(Kind::Str, Tag::Raw, node, |_| {}),
            "int_literal" | "float_literal" | "imaginary_literal" => self.leaf(Kind::Number, node),
            "true" | "false" => self.leaf(Kind::Bool, node),
            "nil" => self.leaf(Kind::Null, node),
            "selector_expression" => self.member(node, "operand", "field"),
            "qualified_type" => self.member(node, "package", "name"),
            "call_expression"
                if node
                    .field("function")
                    .is_some_and(|name| self.text_of(name) == "panic") =>
            {
                self.node(Kind::Throw, node, |this| {
                    this.field(Role::Value, node, "arguments")
                });
            }
            "call_expression" => self.node(Kind::Call, node, |this| {
                this.field(Role::Callee, node, "function");
                this.field(Role::TypeArg, node, "type_arguments");
                this.field(Role::Arg, node, "arguments");
            }),
            "variadic_argument" => self.with_children(Kind::Spread, Role::Value, node),
            "index_expression" => self.node(Kind::Index, node, |this| {
                this.field(Role::Receiver, node, "operand");
                this.field(Role::Value, node, "index");
            }),
            "slice_expression" => self.node(Kind::Index, node, |this| {
                this.field(Role::Receiver, node, "operand");
                this.role(Role::Value, |this| {
                    this.tagged(Kind::Opaque, Tag::Array, node, |this| {
                        this.each(Role::Child, node.children().skip(1), Self::lower)
                    });
                });
            }),
            "binary_expression" => {
                self.tagged(Kind::Binary, Tag::of_operator(operator()), node, |this| {
                    this.children(node)
                })
            }
            "unary_expression" => {
                self.tagged(Kind::Unary, Tag::of_prefix(operator()), node, |this| {
                    this.field(Role::Value, node, "operand")
                });
            }
            "type_assertion_expression" | "type_conversion_expression" => {
                self.node(Kind::Cast, node, |this| {
                    this.field(Role::Value, node, "operand");
                    this.field(Role::Type, node, "type");
                })
            }
            "composite_literal" => self.record(node, node.field("type"), node.field("body")),
            "literal_value" => self.record(node, None, Some(node)),
            _ => return false,
        }
        true
    }

    fn member(&mut self, node: Syntax, receiver: &'static str, name: &'static str) {
        self.node(Kind::Member, node, |this| {
            this.field(Role::Receiver, node, receiver);
            this.each(Role::Name, node.fields(name), |this, name| {
                this.leaf(Kind::Key, name)
            });
        });
    }

    fn record(&mut self, node: Syntax, of: Option<Syntax>, body: Option<Syntax>) {
        // A bare key is an expression only in a map or an array. Elsewhere it names a field.
        let has_fields = of.is_none_or(|of| {
            !["map_type", "slice_type"].contains(&of.kind()) && !of.kind().ends_with("array_type")
        });
        self.node(Kind::Record, node, |this| {
            this.each(Role::Type, of, Self::lower);
            for element in body.into_iter().flat_map(Syntax::children) {
                let Some(key) = element.field("key") else {
                    this.lower(element);
                    continue;
                };
                this.node(Kind::Pair, element, |this| {
                    match key.children().next() {
                        Some(name) if has_fields && name.kind() == "identifier" => {
                            this.leaf_as(Role::Name, Kind::Key, name)
                        }
                        _ => this.field(Role::Name, element, "key"),
                    }
                    this.field(Role::Value, element, "value");
                });
            }
        });
    }

    /// Lowers `node` if it is a compound type. Returns whether it was.
    pub(super) fn type_(&mut self, node: Syntax) -> bool {
        let tag = match node.kind() {
            "pointer_type" => Tag::Ref,
            "slice_type" | "array_type" | "implicit_length_array_type" => Tag::Array,
            "map_type" => Tag::Dictionary,
            "channel_type" => Tag::Channel,
            "generic_type" | "type_instantiation_expression" => Tag::Apply,
            "function_type" => Tag::Function,
            "struct_type" => Tag::Struct,
            "interface_type" => Tag::Interface,
            _ => return false,
        };
        self.tagged(Kind::Type, tag, node, |this| match tag {
            Tag::Array => {
                this.field(Role::Child, node, "element");
                this.field(Role::Value, node, "length");
            }
            Tag::Apply => {
                this.each(Role::Callee, node.children().take(1), Self::lower);
                this.each(Role::TypeArg, node.children().skip(1), Self::lower);
            }
            Tag::Function => this.signature(node),
            Tag::Struct | Tag::Interface => this.members(node),
            _ => this.children(node),
        });
        true
    }
}
