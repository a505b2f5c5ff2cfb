//! The words that HTTP, gRPC and their frameworks share, in every language.
//!
//! They say what a part of a request or of a response is. What a guard does with those is read from
//! its code. The names of one library's own functions are in its pack.

use crate::identifier::{has_word, snake_case};

/// How a caller is turned away.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Denial {
    /// Any other error or answer, just after credentials were found to be missing.
    Failure,
    Forbidden,
    /// A redirect to the page for signing in.
    SignIn,
    Unauthenticated,
}

/// What a member of a request is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum RequestPart {
    Credentials,
    /// What any caller can fill in, such as the body.
    Input,
    Path,
    Method,
    /// It has further parts, as the headers and the context do.
    Holder,
    Other,
}

const ACCESS: &[&str] = &[
    "auth",
    "authn",
    "authz",
    "authenticat*",
    "authoriz*",
    "authoris*",
    "oauth*",
    "unauth*",
    "basicauth",
    "login*",
    "logged_in",
    "anonymous",
    "signin",
    "signed_in",
    "permission*",
    "admin*",
    "superuser",
    "staff",
    "jwt*",
    "protect*",
    "role*",
    "current_user",
    "require_user",
    "guard*",
    "token*",
    "api_key",
    "apikey",
    "bearer",
    "oidc",
    "sso",
    "saml",
    "acl",
    "rbac",
    "secured",
    "can",
];
const DEMANDS: &[&str] = &[
    "require*",
    "ensure*",
    "must",
    "only",
    "protect*",
    "restrict*",
    "enforce*",
    "reject*",
];
const RIGHTS: &[&str] = &[
    "role*",
    "perm*",
    "scope*",
    "right*",
    "polic*",
    "abilit*",
    "authorit*",
    "privilege*",
    "can",
    "capabilit*",
    "grant*",
];
/// Tokens against forgery and robots. A stranger can get them, so they are no credentials.
const FORGERY: &[&str] = &[
    "csrf*",
    "xsrf*",
    "authenticity",
    "forgery",
    "antiforgery",
    "captcha",
    "recaptcha",
    "nonce",
];
const SECRETS: &[&str] = &[
    "token",
    "jwt",
    "api_key",
    "apikey",
    "access_key",
    "secret",
    "signature",
    "bearer",
];
const IDENTITY: &[&str] = &[
    "authorization",
    "auth",
    "authentication",
    "authenticated",
    "authorized",
    "cookie",
    "cookies",
    "session",
    "user",
    "userid",
    "uid",
    "principal",
    "identity",
    "claims",
    "credentials",
    "viewer",
    "logged_in",
    "signed_in",
    "current_account",
    "current_admin",
    "current_member",
    "current_scope",
    "requestor",
];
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

/// A name in lower case, with nothing but its letters and digits.
pub(super) fn bare(name: &str) -> String {
    let letters = name.chars().filter(char::is_ascii_alphanumeric);
    letters.map(|letter| letter.to_ascii_lowercase()).collect()
}

fn starts_with_word(name: &str, words: &[&str]) -> bool {
    /// No first word is longer, and `name` may be a whole statement.
    const MAX_WORD: usize = 24;
    let start = &name[..name.floor_char_boundary(MAX_WORD)];
    let snake = snake_case(start);
    snake
        .split('_')
        .next()
        .is_some_and(|first| words.contains(&first))
}

/// Whether a name, or a piece of code, speaks of who the caller is or of what they may do.
pub(super) fn speaks_of_access(text: &str) -> bool {
    has_word(text, ACCESS) && !is_against_forgery(text)
}

/// Whether a guard's name says that it turns callers away, as `requireLogin` does.
pub(super) fn demands_access(name: &str) -> bool {
    has_word(name, DEMANDS) && (speaks_of_access(name) || has_word(name, IDENTITY))
}

/// Whether a guard may turn strangers away, if its code does not show what it does.
pub(super) fn is_suspect(name: &str) -> bool {
    speaks_of_access(name) || demands_access(name)
}

pub(super) fn is_demand(name: &str) -> bool {
    has_word(name, DEMANDS)
}

pub(super) fn names_rights(name: &str) -> bool {
    has_word(name, RIGHTS)
}

pub(super) fn is_against_forgery(name: &str) -> bool {
    has_word(name, FORGERY)
}

/// Whether it names a secret that a caller presents.
pub(super) fn names_secret(name: &str) -> bool {
    has_word(name, SECRETS) && !is_against_forgery(name)
}

pub(super) fn names_credentials(name: &str) -> bool {
    (has_word(name, IDENTITY) || has_word(name, SECRETS))
        && !is_against_forgery(name)
        && !has_word(name, &["agent"])
}

/// Whether it names the caller, and not what carries their credentials.
pub(super) fn names_identity(name: &str) -> bool {
    const CALLER: &[&str] = &[
        "user",
        "userid",
        "principal",
        "identity",
        "claims",
        "authenticated",
        "viewer",
    ];
    has_word(name, CALLER) && !has_word(name, &["agent"])
}

/// Whether it asks if the caller is known.
pub(super) fn asks_if_known(name: &str) -> bool {
    has_word(
        name,
        &["authenticated", "logged_in", "signed_in", "is_logged"],
    ) && !demands_access(name)
        && !has_word(name, &["not", "if", "unless"])
}

/// Whether a library's function gives the caller or their session, as `getServerSession` does.
pub(super) fn gets_caller(name: &str) -> bool {
    let snake = snake_case(name);
    let words: Vec<&str> = snake.split('_').collect();
    // A bare `get_session` is as often that of a database.
    matches!(
        words[..],
        ["auth"] | ["get" | "current", .., "user" | "auth"] | ["get", _, .., "session"]
    )
}

pub(super) fn names_current_user(name: &str) -> bool {
    has_word(name, &["current_user", "logged_in_user", "auth_user"])
}

/// Whether a class of this name holds what belongs to the request that is being served.
pub(super) fn holds_request(class: &str) -> bool {
    has_word(class, &["current", "context"])
}

/// Whether a member of a response says that it has been sent.
pub(super) fn asks_if_answered(name: &str) -> bool {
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

/// Whether a function is named for checking access, so that it may refuse by itself.
pub(super) fn checks_access(name: &str) -> bool {
    demands_access(name)
        || has_word(name, &["authenticate", "authorize", "verify"]) && !is_against_forgery(name)
}

pub(super) fn names_procedure(variable: &str) -> bool {
    matches!(
        bare(variable).as_str(),
        "procedure" | "fullmethod" | "fullmethodname"
    )
}

pub(super) fn is_write(method: &str) -> bool {
    starts_with_word(method, WRITES)
}

pub(super) fn request_part(name: &str) -> RequestPart {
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

pub(super) fn names_input(code: &str) -> bool {
    has_word(code, INPUTS)
}

pub(super) fn is_request_parameter(name: &str) -> bool {
    REQUEST_PARAMETERS.contains(&bare(name).as_str()) || has_word(name, &["request", "context"])
}

pub(super) fn is_continuation(name: &str) -> bool {
    CONTINUATIONS.contains(&bare(name).as_str())
}

pub(super) fn names_error(variable: &str) -> bool {
    has_word(variable, &["err", "error"])
}

/// Whether a function such as `isEmpty` is true of what is absent.
pub(super) fn tests_absence(name: &str) -> bool {
    has_word(name, ABSENCE) && !has_word(name, &["not", "non", "map", "of", "if"])
}

/// Whether a function such as `present?` is false of what is absent.
pub(super) fn tests_presence(name: &str) -> bool {
    has_word(
        name,
        &[
            "present", "presence", "isset", "is_some", "has_text", "filled",
        ],
    )
}

/// Whether a method is for the case in which its receiver is absent or has failed.
pub(super) fn is_fallback(method: &str) -> bool {
    has_word(
        method,
        &[
            "or", "else", "map_err", "catch", "if_empty", "rescue", "fetch",
        ],
    )
}

/// Whether a function checks credentials, and may fail by throwing.
pub(super) fn verifies(name: &str) -> bool {
    has_word(
        name,
        &[
            "verify",
            "decode",
            "validate",
            "authenticate",
            "parse_claims",
            "construct_event",
        ],
    )
}

pub(super) fn denial_of_status(status: i64) -> Option<Denial> {
    match status {
        401 => Some(Denial::Unauthenticated),
        403 => Some(Denial::Forbidden),
        _ => None,
    }
}

/// The denial that a status, an error or its class is named for.
pub(super) fn denial_of_name(name: &str) -> Option<Denial> {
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
pub(super) fn bails(name: &str) -> bool {
    starts_with_word(name, &["bail", "err", "fail"])
}

pub(super) fn is_redirect(name: &str) -> bool {
    has_word(name, &["redirect", "see_other"])
}

/// Whether a function sends a redirect, and does not only work out or check its target.
pub(super) fn sends_redirect(name: &str) -> bool {
    is_redirect(name)
        && !has_word(
            name,
            &["url", "uri", "target", "get", "is", "valid*", "safe*"],
        )
}

/// Whether an error or an answer tells the caller to sign in.
pub(super) fn asks_to_sign_in(code: &str) -> bool {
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

pub(super) fn names_sign_in(code: &str) -> bool {
    has_word(
        code,
        &[
            "login",
            "log_in",
            "signin",
            "sign_in",
            "session_path",
            "session_url",
            "auth",
            "authenticate",
        ],
    )
}

/// Whether the name of an endpoint is that of the one by which a stranger signs in.
pub(super) fn is_sign_in(endpoint: &str) -> bool {
    let last = endpoint.trim_end_matches('/').rsplit(['/', '.']).next();
    // An administrator may sign in as the user whom a parameter names.
    matches!(bare(last.unwrap_or_default()).as_str(), "login" | "signin")
        && !endpoint.starts_with("GET ")
        && !endpoint.contains('{')
}

/// Whether a handler of this name or path is one to which a stranger brings a password or a code.
pub(super) fn takes_proof(handler: &str) -> bool {
    const PROOFS: &[&str] = &[
        "password*",
        "register*",
        "signup",
        "sign_up",
        "token*",
        "session*",
        "verif*",
        "confirm*",
        "reset*",
        "refresh*",
        "callback*",
        "oauth*",
        "otp",
        "invit*",
        "activat*",
    ];
    names_sign_in(handler) || has_word(handler, PROOFS)
}

/// Whether a package is named for authenticating the callers of a server.
pub(super) fn names_authentication_library(package: &str) -> bool {
    const WORDS: &[&str] = &[
        "auth",
        "authentication",
        "jwt",
        "jjwt",
        "pyjwt",
        "jsonwebtoken",
        "passport",
        "login",
        "devise",
    ];
    // The client of another service authenticates itself, and not its callers.
    has_word(package, WORDS) && !has_word(package, &["google", "octokit", "aws", "azure", "client"])
}

/// Whether a function ends a request with an error.
pub(super) fn aborts(name: &str) -> bool {
    starts_with_word(name, &["abort", "halt", "exit", "die", "throw"]) || bare(name) == "senderror"
}

/// Whether a method of a response sends it.
pub(super) fn responds(name: &str) -> bool {
    starts_with_word(
        name,
        &[
            "render", "head", "send", "json", "end", "respond", "html", "text",
        ],
    ) && bare(name) != "respondto"
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_author_and_a_user_agent_are_no_credentials() {
        assert!(speaks_of_access("requireAuth") && !speaks_of_access("loadAuthor"));
        assert!(names_credentials("X-Api-Key") && !names_credentials("User-Agent"));
        assert!(!names_credentials("csrf_token") && !speaks_of_access("verify_authenticity_token"));
    }

    #[test]
    fn a_status_is_known_in_the_spelling_of_any_library() {
        for name in [
            "StatusUnauthorized",
            "HTTP_401_UNAUTHORIZED",
            "Status401Unauthorized",
            "CodeUnauthenticated",
        ] {
            assert_eq!(
                denial_of_name(name),
                Some(Denial::Unauthenticated),
                "{name}"
            );
        }
        assert_eq!(denial_of_name("SC_FORBIDDEN"), Some(Denial::Forbidden));
        assert_eq!(denial_of_name("isUnauthorized"), None);
    }
}
