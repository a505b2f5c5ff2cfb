//! Secrets, and settings that open too much.

pub(crate) mod committed_env_file;
pub(crate) mod committed_secret;
pub(crate) mod debug_mode;
pub(crate) mod open_cors;
pub(crate) mod request_in_command;
pub(crate) mod unpinned_import;

use coderec_semantic::{File, FileRole};

use super::prelude::*;

/// A file with one of these words in its path is not deployed.
const DEVELOPMENT_WORDS: &[&str] = &[
    "dev",
    "develop",
    "development",
    "local",
    "test",
    "testing",
    "debug",
    "ci",
    "e2e",
];

/// Whether a setting is in a file for development, or under a condition that may keep it from
/// production.
fn is_for_development<'g>(code: &Code<'g>, setting: Node<'g>) -> bool {
    let mut path_words = code.unit.path.split(['/', '_', '.', '-']);
    path_words.any(|word| DEVELOPMENT_WORDS.contains(&word.to_ascii_lowercase().as_str()))
        || code
            .ancestors(setting)
            .any(|outer| outer.is(Kind::If) && outer.tag() != Tag::Main)
}

/// Whether a file is a test or a sample, in which a credential is made up.
///
/// A folder counts by its whole name, and a file by a whole part or the last word of its name:
/// `src/latest/` and `inspector.js` are neither.
fn is_test_or_sample(file: &File) -> bool {
    const NAMES: [&str; 10] = [
        "test", "testing", "testdata", "spec", "fixture", "example", "sample", "mock", "demo",
        "dummy",
    ];
    let is_listed = |name: &str| {
        let name = name.trim_matches('_').to_ascii_lowercase();
        NAMES.contains(&name.strip_suffix('s').unwrap_or(&name))
    };
    // The folders below `main/java` spell a package, and `com/example` is a common one.
    let mut folders = path::parent(&file.path)
        .split('/')
        .take_while(|folder| !["java", "kotlin"].contains(folder));
    let name = path::name(&file.path);
    let last_word = path::stem(name)
        .rsplit(['-', '_'])
        .next()
        .unwrap_or_default();
    let is_marked = name.split('.').any(is_listed) || is_listed(last_word);
    file.role == FileRole::Test || is_marked || folders.any(is_listed)
}
