//! Code that does not do what it reads as.

pub(crate) mod broken_import;
pub(crate) mod constant_condition;
pub(crate) mod dropped_result;
pub(crate) mod fall_through;
pub(crate) mod format_mismatch;
pub(crate) mod formatted_message_id;
pub(crate) mod fused_strings;
pub(crate) mod literal_placeholder;
pub(crate) mod missing_return;
pub(crate) mod mutated_default;
pub(crate) mod overwritten_parameter;
pub(crate) mod repeated_condition;
pub(crate) mod stripped_word;
pub(crate) mod typing_only_import;
pub(crate) mod undefined_name;
pub(crate) mod unread_option;
pub(crate) mod unused_local;
pub(crate) mod unused_parameter;
pub(crate) mod wrong_super;

use super::prelude::*;

/// Whether `function` reaches its variables without naming them in code.
fn reads_variables_by_name(code: &Code, function: Node) -> bool {
    // A file that PHP includes sees the variables of the function.
    let includes_file = |node: Node| node.is(Kind::Import) && node.tag() == Tag::Module;
    code.mentions_known(KnownKind::VariableLookup, function) || function.walk().any(includes_file)
}

/// Whether `node` calls Ruby's `super`, which may pass all parameters on.
fn forwards_arguments(node: Node) -> bool {
    node.receiver()
        .is_some_and(|receiver| receiver.is(Kind::Super))
        && node.callee() == "super"
}

/// Whether a Python name stands in an annotation, which need not be evaluated.
fn is_in_annotation<'g>(code: &Code<'g>, name: Node<'g>) -> bool {
    // A forward reference is lowered as if it had no quotes.
    let is_quoted_in = |outer: Node| {
        let before = &code.text()[outer.span().start as usize..name.span().start as usize];
        before.matches(['"', '\'']).count() % 2 == 1
    };
    [name]
        .into_iter()
        .chain(code.ancestors_in_function(name))
        .any(|node| {
            let parent = code.parent(node);
            match node.role() {
                // The types of `except` and of a class pattern are evaluated.
                Role::Type => !matches!(parent.kind(), Kind::Catch | Kind::Record),
                Role::Base => parent.is(Kind::TypeParam) || is_quoted_in(parent),
                _ => false,
            }
        })
}
