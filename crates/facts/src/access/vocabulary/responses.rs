//! The words for answering a request, and for turning one away.

use super::{bare, names_sign_in, starts_with_word};
use crate::has_word;

/// How a caller is turned away.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::access) enum Denial {
    /// Any other error or answer, just after credentials were found to be missing.
    Failure,
    Forbidden,
    /// A redirect to the page for signing in.
    SignIn,
    Unauthenticated,
}

/// Whether a member of a response says that it has been sent.
pub(in crate::access) fn asks_if_answered(name: &str) -> bool {
    const NAMES: [&str; 8] = [
        "performed",
        "headerssent",
        "iscommitted",
        "committed",
        "hasstarted",
        "halted",
        "isaborted",
        "written",
    ];
    NAMES.contains(&bare(name).as_str())
}

pub(in crate::access) fn denial_of_status(status: i64) -> Option<Denial> {
    match status {
        401 => Some(Denial::Unauthenticated),
        403 => Some(Denial::Forbidden),
        _ => None,
    }
}

/// The denial that a status, an error or its class is named for.
pub(in crate::access) fn denial_of_name(name: &str) -> Option<Denial> {
    const UNAUTHENTICATED: &[&str] = &[
        "unauthorized",
        "unauthorised",
        "unauthenticated",
        "status401*",
        "not_authenticated",
        "not_logged_in",
        "authentication_error",
        "authentication_failed",
        "authentication_exception",
        "authentication_required",
    ];
    const FORBIDDEN: &[&str] = &[
        "forbidden",
        "status403*",
        "permission_denied",
        "access_denied",
        "not_authorized",
        "authorization_error",
        "authorization_exception",
    ];
    let denial = if has_word(name, UNAUTHENTICATED) {
        Denial::Unauthenticated
    } else if has_word(name, FORBIDDEN) {
        Denial::Forbidden
    } else {
        return None;
    };
    (!starts_with_word(name, &["is", "has", "get", "last"])).then_some(denial)
}

/// Whether code has a status or an error that denies access.
pub(crate) fn mentions_denial(code: &str) -> bool {
    has_word(code, &["401", "403"])
        || denial_of_name(code).is_some()
        || is_redirect(code) && names_sign_in(code)
}

/// Whether a macro of this name leaves its function with an error.
pub(in crate::access) fn bails(name: &str) -> bool {
    starts_with_word(name, &["bail", "err", "fail"])
}

pub(in crate::access) fn is_redirect(name: &str) -> bool {
    has_word(name, &["redirect", "see_other"])
}

/// Whether a function sends a redirect, and does not only work out or check its target.
pub(in crate::access) fn sends_redirect(name: &str) -> bool {
    is_redirect(name)
        && !has_word(
            name,
            &["url", "uri", "target", "get", "is", "valid*", "safe*"],
        )
}

/// Whether an error or an answer tells the caller to sign in.
pub(in crate::access) fn asks_to_sign_in(code: &str) -> bool {
    const PHRASES: &[&str] = &[
        "logged",
        "signed_in",
        "must_log*",
        "please_log*",
        "login_required",
        "login_first",
        "authenticated",
        "authentication_required",
    ];
    has_word(code, PHRASES) || denial_of_name(code).is_some()
}

/// Whether a function ends a request with an error.
pub(in crate::access) fn aborts(name: &str) -> bool {
    starts_with_word(name, &["abort", "halt", "exit", "die", "throw"]) || bare(name) == "senderror"
}

/// Whether a method of a response sends it.
pub(in crate::access) fn responds(name: &str) -> bool {
    starts_with_word(
        name,
        &[
            "render", "head", "send", "json", "end", "respond", "html", "text",
        ],
    ) && bare(name) != "respondto"
}
