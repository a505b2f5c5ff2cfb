//! The words for the parts of a request, and for tests of whether they are there.

use super::{bare, is_against_forgery, names_credentials, starts_with_word};
use crate::has_word;

/// What a member of a request is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::access) enum RequestPart {
    Credentials,
    /// What any caller can fill in, such as the body.
    Input,
    Path,
    Method,
    /// It has further parts, as the headers and the context do.
    Holder,
    Other,
}

const WRITES: &[&str] = &[
    "set", "add", "put", "clear", "delete", "remove", "create", "new", "with",
];

const INPUTS: &[&str] = &[
    "body",
    "query",
    "param",
    "params",
    "parameter",
    "form",
    "args",
    "json",
    "data",
    "input",
    "inputs",
    "payload",
    "post",
    "bind",
    "validate",
    "validated",
    "valid",
    "files",
    "vars",
    "path_value",
    "variables",
];

const HOLDERS: &[&str] = &[
    "request",
    "req",
    "context",
    "ctx",
    "header",
    "headers",
    "state",
    "locals",
    "assigns",
    "meta",
    "metadata",
    "extensions",
    "items",
    "attributes",
    "raw",
    "http",
    "event",
    "conn",
    "response",
    "res",
    "reply",
    "writer",
    "next_url",
    "handshake",
    "server",
    "g",
];

const PATHS: &[&str] = &[
    "path",
    "pathname",
    "url",
    "originalurl",
    "nexturl",
    "uri",
    "requesturi",
    "requesturl",
    "pathinfo",
    "servletpath",
    "requestpath",
    "fullpath",
    "fullmethod",
    "procedure",
];

/// The usual names of a parameter that is the request, the response or their context.
const REQUEST_PARAMETERS: &[&str] = &[
    "req", "request", "r", "c", "ctx", "context", "conn", "socket", "event", "e", "info", "parts",
    "exchange", "call", "res", "resp", "response", "reply", "w", "rw", "h", "headers", "locals",
    "opts", "scope", "env",
];

/// The methods and fields by which a guard hands a request on.
const CONTINUATIONS: &[&str] = &[
    "next",
    "callnext",
    "getresponse",
    "servehttp",
    "dofilter",
    "proceed",
];

const ABSENCE: &[&str] = &[
    "empty",
    "blank",
    "null",
    "nil",
    "none",
    "err",
    "anonymous",
    "guest",
    "missing",
    "zero",
];

/// Whether a class of this name holds what belongs to the request that is being served.
pub(in crate::access) fn holds_request(class: &str) -> bool {
    has_word(class, &["current", "context"])
}

pub(in crate::access) fn names_procedure(variable: &str) -> bool {
    matches!(
        bare(variable).as_str(),
        "procedure" | "fullmethod" | "fullmethodname"
    )
}

pub(in crate::access) fn is_write(method: &str) -> bool {
    starts_with_word(method, WRITES)
}

pub(in crate::access) fn request_part(name: &str) -> RequestPart {
    let bare = bare(name);
    let noun = bare
        .strip_prefix("get")
        .filter(|rest| !rest.is_empty())
        .unwrap_or(&bare);
    if PATHS.contains(&noun) {
        RequestPart::Path
    } else if matches!(noun, "method" | "requestmethod" | "httpmethod") {
        RequestPart::Method
    } else if is_against_forgery(name) {
        RequestPart::Input
    } else if names_credentials(name) && !is_write(name) {
        RequestPart::Credentials
    } else if name == "GET" || name == "$_GET" || has_word(name, INPUTS) {
        RequestPart::Input
    } else if has_word(name, HOLDERS) {
        RequestPart::Holder
    } else {
        RequestPart::Other
    }
}

pub(in crate::access) fn names_input(code: &str) -> bool {
    has_word(code, INPUTS)
}

pub(in crate::access) fn is_request_parameter(name: &str) -> bool {
    REQUEST_PARAMETERS.contains(&bare(name).as_str()) || has_word(name, &["request", "context"])
}

pub(in crate::access) fn is_continuation(name: &str) -> bool {
    CONTINUATIONS.contains(&bare(name).as_str())
}

pub(in crate::access) fn names_error(variable: &str) -> bool {
    has_word(variable, &["err", "error"])
}

/// Whether a function such as `isEmpty` is true of what is absent.
pub(in crate::access) fn tests_absence(name: &str) -> bool {
    has_word(name, ABSENCE) && !has_word(name, &["not", "non", "map", "of", "if"])
}

/// Whether a function such as `present?` is false of what is absent.
pub(in crate::access) fn tests_presence(name: &str) -> bool {
    has_word(
        name,
        &[
            "present", "presence", "isset", "is_some", "has_text", "filled",
        ],
    )
}

/// Whether a method is for the case in which its receiver is absent or has failed.
pub(in crate::access) fn is_fallback(method: &str) -> bool {
    has_word(
        method,
        &[
            "or", "else", "map_err", "catch", "if_empty", "rescue", "fetch",
        ],
    )
}
