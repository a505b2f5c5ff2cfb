//! The rules, one to a file. To add one, write its file and add it to [`RULES`].

mod asserted_input;
mod cache_key;
mod co_change;
mod copied_function;
mod copied_type;
mod deferred_import;
mod derived_field;
mod doc_drift;
mod drifted_function;
mod drifted_type;
mod idle_statement;
mod implied;
mod keep_in_sync;
mod limit_drift;
mod load_order;
mod missing_action;
mod missing_key;
mod missing_path;
mod missing_script;
mod module_cycle;
mod needless_export;
mod own_rule;
mod package_cycle;
mod platform;
mod replaced_filter;
mod schema_drift;
mod shared_secret;
mod stale_default;
mod stale_doc_index;
mod stale_doc_name;
mod stale_doc_path;
mod stale_doc_version;
mod stale_lock;
mod test_only;
mod tool_version;
mod trusted_markup;
mod unchecked_file;
mod undeclared_dependency;
mod undocumented_variable;
mod unguarded_sibling;
mod unreachable_code;
mod unread_variable;
mod unrouted_call;
mod unused;
mod unused_constant;
mod unused_dependency;
mod unused_export;
mod unused_file;
mod unused_key;
mod unused_method;
mod unused_template;
mod version_conflict;

use crate::findings::Kind;
use crate::findings::context::Context;
use crate::findings::draft::Draft;

/// What nearly every rule needs.
mod prelude {
    pub(super) use coderec_semantic::FileId;
    pub(super) use coderec_source::prose::{code, count, some_of};
    pub(super) use coderec_source::{Anchor, path};

    pub(super) use crate::findings::context::{
        Context, called, commit, folder_of, listed, pattern, shape, shown,
    };
    pub(super) use crate::findings::draft::{Draft, Judgement, NO_IMPACT};
    pub(super) use crate::findings::{Kind, Rule, Severity};
    pub(super) use coderec_facts::is_core;
}

pub const RULES: &[Rule] = &[
    asserted_input::RULE,
    cache_key::RULE,
    co_change::RULE,
    copied_function::RULE,
    copied_type::RULE,
    deferred_import::RULE,
    derived_field::RULE,
    drifted_function::RULE,
    drifted_type::RULE,
    idle_statement::RULE,
    keep_in_sync::RULE,
    limit_drift::RULE,
    load_order::RULE,
    missing_action::RULE,
    missing_key::RULE,
    missing_path::RULE,
    missing_script::RULE,
    module_cycle::RULE,
    needless_export::RULE,
    own_rule::RULE,
    package_cycle::RULE,
    replaced_filter::RULE,
    schema_drift::RULE,
    shared_secret::RULE,
    stale_default::RULE,
    stale_doc_index::RULE,
    stale_doc_name::RULE,
    stale_doc_path::RULE,
    stale_doc_version::RULE,
    stale_lock::RULE,
    test_only::RULE,
    tool_version::RULE,
    trusted_markup::RULE,
    unchecked_file::RULE,
    undeclared_dependency::RULE,
    undocumented_variable::RULE,
    unguarded_sibling::RULE,
    unreachable_code::RULE,
    unread_variable::RULE,
    unrouted_call::RULE,
    unused_constant::RULE,
    unused_dependency::RULE,
    unused_export::RULE,
    unused_file::RULE,
    unused_key::RULE,
    unused_method::RULE,
    unused_template::RULE,
    version_conflict::RULE,
    crate::findings::exemptions::RULE,
];

pub struct Rule {
    pub name: &'static str,
    pub kind: Kind,
    /// What it reports, in Markdown.
    pub finds: &'static str,
    /// What its steelman excuses, in Markdown.
    pub spares: &'static str,
    /// Whether documents and samples are its subject, so that their place among the examples
    /// excuses nothing.
    pub(crate) reads_docs: bool,
    /// Whether it says that something is nowhere, which a part of a repository cannot show.
    pub(crate) claims_absence: bool,
    /// Whether its subject belongs to the whole project, so that a decision holds in whichever file
    /// it is reported.
    pub(crate) is_project_wide: bool,
    pub(crate) check: fn(&Context) -> Vec<Draft>,
}

impl Rule {
    pub(crate) const fn new(
        name: &'static str,
        kind: Kind,
        check: fn(&Context) -> Vec<Draft>,
    ) -> Self {
        Self {
            name,
            kind,
            finds: "",
            spares: "",
            reads_docs: false,
            claims_absence: false,
            is_project_wide: false,
            check,
        }
    }

    pub(crate) const fn finds(self, finds: &'static str) -> Self {
        Self { finds, ..self }
    }

    pub(crate) const fn spares(self, spares: &'static str) -> Self {
        Self { spares, ..self }
    }

    const fn claiming_absence(self) -> Self {
        Self {
            claims_absence: true,
            ..self
        }
    }

    const fn project_wide(self) -> Self {
        Self {
            is_project_wide: true,
            ..self
        }
    }

    const fn reading_docs(self) -> Self {
        Self {
            reads_docs: true,
            ..self
        }
    }
}
