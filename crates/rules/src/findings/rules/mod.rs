//! The rules of `findings`, one to a file. A rule is registered by its `pub(crate) mod` line.

pub(crate) mod asserted_input;
pub(crate) mod cache_key;
pub(crate) mod co_change;
pub(crate) mod copied_function;
pub(crate) mod copied_type;
pub(crate) mod deferred_import;
mod dependencies;
pub(crate) mod derived_field;
mod doc_drift;
pub(crate) mod drifted_function;
pub(crate) mod drifted_type;
mod duplication;
pub(crate) mod idle_statement;
pub(crate) mod keep_in_sync;
pub(crate) mod limit_drift;
pub(crate) mod load_order;
pub(crate) mod missing_action;
pub(crate) mod missing_key;
pub(crate) mod missing_path;
pub(crate) mod missing_script;
pub(crate) mod module_cycle;
pub(crate) mod needless_export;
pub(crate) mod own_rule;
pub(crate) mod package_cycle;
pub(crate) mod replaced_filter;
pub(crate) mod schema_drift;
pub(crate) mod shared_secret;
pub(crate) mod stale_allow_entry;
pub(crate) mod stale_default;
pub(crate) mod stale_doc_index;
pub(crate) mod stale_doc_name;
pub(crate) mod stale_doc_path;
pub(crate) mod stale_doc_version;
pub(crate) mod stale_lock;
pub(crate) mod test_only;
pub(crate) mod tool_version;
pub(crate) mod trusted_markup;
pub(crate) mod unchecked_file;
pub(crate) mod undeclared_dependency;
pub(crate) mod undocumented_variable;
pub(crate) mod unguarded_sibling;
pub(crate) mod unreachable_code;
pub(crate) mod unread_variable;
pub(crate) mod unrouted_call;
mod unused;
pub(crate) mod unused_constant;
pub(crate) mod unused_dependency;
pub(crate) mod unused_export;
pub(crate) mod unused_file;
pub(crate) mod unused_key;
pub(crate) mod unused_method;
pub(crate) mod unused_template;
pub(crate) mod version_conflict;

/// What nearly every rule needs.
mod prelude {
    pub(super) use coderec_facts::{Unit, has_word};
    pub(super) use coderec_semantic::FileId;
    pub(super) use coderec_source::prose::{code, count, some_of};
    pub(super) use coderec_source::{Anchor, path, pattern};
    pub(super) use coderec_syntax::{Kind as NodeKind, Node, Role};

    pub(super) use crate::code::Code;
    pub(super) use crate::code::tree::Syntax;
    pub(super) use crate::diagnostic::{Diagnostic, Judgement, NO_IMPACT};
    pub(super) use crate::findings::context::{
        Context, describe_commit, folder_of, group_by, listed, shown, string_shape,
    };
    pub(super) use crate::findings::{Kind, Severity};
    pub(super) use crate::hunt::Finder;
    pub(super) use crate::rule::{Check, Rule};
}
