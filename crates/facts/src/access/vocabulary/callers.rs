//! The words for a caller, their credentials and their rights.

use super::bare;
use crate::identifier::{has_word, snake_case};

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

/// Whether a name, or a piece of code, speaks of who the caller is or of what they may do.
pub(in crate::access) fn speaks_of_access(text: &str) -> bool {
    has_word(text, ACCESS) && !is_against_forgery(text)
}

/// Whether a guard's name says that it turns callers away, as `requireLogin` does.
pub(in crate::access) fn demands_access(name: &str) -> bool {
    has_word(name, DEMANDS) && (speaks_of_access(name) || has_word(name, IDENTITY))
}

/// Whether a guard may turn strangers away, if its code does not show what it does.
pub(in crate::access) fn is_suspect(name: &str) -> bool {
    speaks_of_access(name) || demands_access(name)
}

pub(in crate::access) fn is_demand(name: &str) -> bool {
    has_word(name, DEMANDS)
}

pub(in crate::access) fn names_rights(name: &str) -> bool {
    has_word(name, RIGHTS)
}

pub(in crate::access) fn is_against_forgery(name: &str) -> bool {
    has_word(name, FORGERY)
}

/// Whether it names a secret that a caller presents.
pub(in crate::access) fn names_secret(name: &str) -> bool {
    has_word(name, SECRETS) && !is_against_forgery(name)
}

pub(in crate::access) fn names_credentials(name: &str) -> bool {
    (has_word(name, IDENTITY) || has_word(name, SECRETS))
        && !is_against_forgery(name)
        && !has_word(name, &["agent"])
}

/// Whether it names the caller, and not what carries their credentials.
pub(in crate::access) fn names_identity(name: &str) -> bool {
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
pub(in crate::access) fn asks_if_known(name: &str) -> bool {
    has_word(
        name,
        &["authenticated", "logged_in", "signed_in", "is_logged"],
    ) && !demands_access(name)
        && !has_word(name, &["not", "if", "unless"])
}

/// Whether a library's function gives the caller or their session, as `getServerSession` does.
pub(in crate::access) fn gets_caller(name: &str) -> bool {
    let snake = snake_case(name);
    let words: Vec<&str> = snake.split('_').collect();
    // A bare `get_session` is as often that of a database.
    matches!(
        words[..],
        ["auth"] | ["get" | "current", .., "user" | "auth"] | ["get", _, .., "session"]
    )
}

pub(in crate::access) fn names_current_user(name: &str) -> bool {
    has_word(name, &["current_user", "logged_in_user", "auth_user"])
}

/// Whether a function is named for checking access, so that it may refuse by itself.
pub(in crate::access) fn checks_access(name: &str) -> bool {
    demands_access(name)
        || has_word(name, &["authenticate", "authorize", "verify"]) && !is_against_forgery(name)
}

/// Whether a function checks credentials, and may fail by throwing.
pub(in crate::access) fn verifies(name: &str) -> bool {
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

pub(in crate::access) fn names_sign_in(code: &str) -> bool {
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
pub(in crate::access) fn is_sign_in(endpoint: &str) -> bool {
    let last = endpoint.trim_end_matches('/').rsplit(['/', '.']).next();
    // An administrator may sign in as the user whom a parameter names.
    matches!(bare(last.unwrap_or_default()).as_str(), "login" | "signin")
        && !endpoint.starts_with("GET ")
        && !endpoint.contains('{')
}

/// Whether a handler of this name or path is one to which a stranger brings a password or a code.
pub(in crate::access) fn takes_proof(handler: &str) -> bool {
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
pub(in crate::access) fn names_authentication_library(package: &str) -> bool {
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
