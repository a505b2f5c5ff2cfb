//! The static rules, one to a file. To add one, write its file and add it to [`RULES`].

mod comparison;
mod concurrency;
mod data;
mod errors;
mod frontend;
mod perf;
mod request;
mod security;
mod semantic;
mod structure;
mod types;

use self::prelude::*;

/// What nearly every rule needs.
mod prelude {
    pub(super) use crate::findings::Severity::{Critical, High, Low, Medium};
    pub(super) use coderec_semantic::{FileId, Symbol};
    pub(super) use coderec_source::prose::{count, some_of};
    pub(super) use coderec_source::{Anchor, path, pattern};
    pub(super) use coderec_syntax::Family::{CSharp, Go, Java, Kotlin, Php, Python, Ruby, Script};
    pub(super) use coderec_syntax::{Family, Flags, Kind, Node, Role, Span, Tag};

    pub(super) use crate::hunt::code::Code;
    pub(super) use crate::hunt::repo::Repo;
    pub(super) use crate::hunt::rule::{Check, Hit, need};
    pub(super) use crate::hunt::tree::{Syntax, among, occurrences, words};
    pub(super) use crate::hunt::{Finder, Rule};

    /// Text of the repository as a code span.
    pub(super) fn shown(text: &str) -> String {
        coderec_source::prose::code(coderec_source::redact::clean(text))
    }
}

const fn confirmed(fix: &'static str) -> Check {
    Check::Coherence {
        fix,
        is_candidate: false,
    }
}

const fn candidate(fix: &'static str) -> Check {
    Check::Coherence {
        fix,
        is_candidate: true,
    }
}

pub const RULES: &[Rule] = &[
    semantic::constant_condition::RULE,
    semantic::dropped_result::RULE,
    semantic::fall_through::RULE,
    semantic::format_mismatch::RULE,
    semantic::formatted_message_id::RULE,
    semantic::fused_strings::RULE,
    semantic::literal_placeholder::RULE,
    semantic::missing_return::RULE,
    semantic::mutated_default::RULE,
    semantic::overwritten_parameter::RULE,
    semantic::repeated_condition::RULE,
    semantic::stripped_word::RULE,
    semantic::typing_only_import::RULE,
    semantic::undefined_name::RULE,
    semantic::broken_import::RULE,
    semantic::unread_option::RULE,
    semantic::unused_local::RULE,
    semantic::unused_parameter::RULE,
    semantic::wrong_super::RULE,
    concurrency::kept_lock::RULE,
    concurrency::lost_interval::RULE,
    concurrency::unawaited_call::RULE,
    concurrency::unawaited_in_try::RULE,
    concurrency::unremovable_listener::RULE,
    errors::dropped_error::RULE,
    errors::nil_on_error::RULE,
    errors::reply_without_return::RULE,
    errors::swallowed_error::RULE,
    errors::unclosed_resource::RULE,
    errors::unraised_exception::RULE,
    errors::used_before_check::RULE,
    errors::wrong_error::RULE,
    comparison::assigned_twice::RULE,
    comparison::crossed_names::RULE,
    comparison::duplicate_key::RULE,
    comparison::equal_branches::RULE,
    comparison::equal_operands::RULE,
    comparison::repeated_value::RULE,
    comparison::unrenamed_copy::RULE,
    structure::repeated_literal::RULE,
    data::interpolated_sql::RULE,
    data::query_in_loop::RULE,
    data::unknown_column::RULE,
    types::loose_types::RULE,
    types::missing_member::RULE,
    types::wrong_arguments::RULE,
    perf::defer_in_loop::RULE,
    perf::map_then_flat::RULE,
    perf::spread_accumulator::RULE,
    frontend::effect_without_cleanup::RULE,
    frontend::missing_alt::RULE,
    frontend::mouse_only_control::RULE,
    frontend::stale_dependency::RULE,
    frontend::state_set_in_render::RULE,
    frontend::stray_zero::RULE,
    frontend::unkeyed_item::RULE,
    security::committed_env_file::RULE,
    security::committed_secret::RULE,
    security::debug_mode::RULE,
    security::open_cors::RULE,
    security::request_in_command::RULE,
    security::unpinned_import::RULE,
    Rule::new(
        "unreachable-code",
        Finder::Semantic,
        Medium,
        confirmed("Move it before the statement that leaves, or remove it."),
    ),
    Rule::new(
        "idle-statement",
        Finder::Semantic,
        Medium,
        confirmed("Assign, return or assert it, or remove it."),
    ),
    Rule::new(
        "replaced-filter",
        Finder::Semantic,
        High,
        confirmed("List the inherited actions too, or give the new filter a name of its own."),
    ),
    Rule::new(
        "missing-action",
        Finder::Semantic,
        Medium,
        confirmed("Add the action, or remove the route."),
    ),
    Rule::new(
        "unused-method",
        Finder::Semantic,
        Low,
        confirmed("Remove it, or call it."),
    ),
    Rule::new(
        "unused-export",
        Finder::Structure,
        Low,
        confirmed("Remove it, or use it."),
    ),
    Rule::new(
        "copied-function",
        Finder::Structure,
        Low,
        confirmed("Keep one copy, and call it from the other place."),
    ),
    Rule::new(
        "module-cycle",
        Finder::Structure,
        Low,
        confirmed("Move what both need into a module of its own."),
    ),
    Rule::new(
        "drifted-function",
        Finder::Comparison,
        Medium,
        candidate("Carry the difference over, or share one function."),
    ),
    Rule::new(
        "drifted-type",
        Finder::TypeSafety,
        Low,
        confirmed("Share one declaration, or rename one of the two."),
    ),
    Rule::new(
        "asserted-input",
        Finder::TypeSafety,
        Medium,
        candidate("Check the value before it is used."),
    ),
    Rule::new(
        "unguarded-sibling",
        Finder::Security,
        High,
        candidate("Give the route the guard that its siblings have."),
    ),
    Rule::new(
        "trusted-markup",
        Finder::Security,
        High,
        candidate("Escape the value, or sanitise it."),
    ),
];
