//! The file names of cards, and the words for the values of enums.

use coderec_semantic::Modules;
use coderec_source::redact;
use rustc_hash::FxHashMap;
use serde::Serialize;
use serde_json::Value;

/// Names that Windows does not allow for a file, whatever its extension.
const RESERVED_NAMES: [&str; 5] = ["", "con", "aux", "nul", "prn"];

/// File systems allow 255 bytes, and some tools limit the whole path to little more.
const MAX_NAME_BYTES: usize = 100;

/// For each module, the path of its card. Names are safe on every file system, and differ in more
/// than case.
pub fn cards(modules: &Modules) -> Vec<String> {
    let names: Vec<String> = modules
        .all()
        .map(|(_, module)| file_stem(&module.dir))
        .collect();
    let mut uses: FxHashMap<String, usize> = FxHashMap::default();
    for name in names.iter().map(String::as_str).chain(RESERVED_NAMES) {
        *uses.entry(name.to_lowercase()).or_default() += 1;
    }
    let mut cards = Vec::new();
    for (name, (_, module)) in names.iter().zip(modules.all()) {
        // Joining names with hyphens may happen to spell a token.
        cards.push(if !redact::find(name).is_empty() {
            format!("modules/_{}.md", module.id())
        } else if uses[&name.to_lowercase()] > 1 {
            format!("modules/{name}_{}.md", module.id())
        } else {
            format!("modules/{name}.md")
        });
    }
    cards
}

/// The words of a folder's path with hyphens between them. Of a long path, the end is kept.
fn file_stem(dir: &str) -> String {
    if dir.is_empty() {
        return "root".to_owned();
    }
    let words: Vec<&str> = dir
        .split(|character: char| !character.is_ascii_alphanumeric() && character != '_')
        .filter(|word| !word.is_empty())
        .collect();
    let name = words.join("-");
    name[name.len().saturating_sub(MAX_NAME_BYTES)..].to_owned()
}

/// A value of an enum as JSON spells it.
pub(crate) fn word(value: impl Serialize) -> String {
    match serde_json::to_value(value) {
        Ok(Value::String(word)) => word,
        _ => String::new(),
    }
}
