//! Tells the guards that control access from those that parse, log or limit a request.

use crate::{Guard, has_word};

/// The words by which projects name code that identifies a caller or checks their rights.
const ACCESS_WORDS: &[&str] = &[
    "auth*",
    "oauth*",
    "unauth*",
    "basicauth",
    "login*",
    "permi*",
    "admin*",
    "superadmin",
    "staff",
    "jwt*",
    "session*",
    "protect*",
    "role*",
    "current_user",
    "require_user",
    "signed",
    "guard*",
    "token*",
    "can",
];

/// Whether a name, or a piece of code, speaks of who the caller is or of what they may do.
pub fn speaks_of_access(text: &str) -> bool {
    has_word(text, ACCESS_WORDS)
}

impl Guard {
    /// Whether it decides who may reach the handler, judging by its name.
    pub fn controls_access(&self) -> bool {
        speaks_of_access(&self.name)
    }
}
