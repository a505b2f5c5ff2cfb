//! The file names of cards, and the words for the values of enums.

use coderec_semantic::Modules;
use rustc_hash::FxHashMap;
use serde::Serialize;

/// For each module, the path of its card. Names are safe on every file system, and differ in more
/// than case.
pub fn cards(modules: &Modules) -> Vec<String> {
    const RESERVED: [&str; 5] = ["", "con", "aux", "nul", "prn"];
    let plain = |dir: &str| {
        let words = dir
            .split(|c: char| !c.is_ascii_alphanumeric() && c != '_')
            .filter(|word| !word.is_empty());
        let name = if dir.is_empty() {
            "root".to_owned()
        } else {
            words.collect::<Vec<_>>().join("-")
        };
        name[name.len().saturating_sub(100)..].to_owned()
    };
    let names: Vec<String> = modules
        .all()
        .map(|(_, module)| plain(&module.dir))
        .collect();
    let mut uses: FxHashMap<String, usize> = RESERVED
        .iter()
        .map(|name| ((*name).to_owned(), 1))
        .collect();
    for name in names.iter() {
        *uses.entry(name.to_lowercase()).or_default() += 1;
    }
    let card = |(name, (_, module)): (&String, (_, &coderec_semantic::Module))| {
        // Joining names with hyphens may happen to spell a token.
        let name = if coderec_source::redact::find(name).is_empty() {
            name.as_str()
        } else {
            ""
        };
        match uses[&name.to_lowercase()] {
            1 if !name.is_empty() => format!("modules/{name}.md"),
            _ => format!("modules/{name}_{}.md", module.id()),
        }
    };
    names.iter().zip(modules.all()).map(card).collect()
}

/// A value of an enum as JSON spells it.
pub(crate) fn word(value: impl Serialize) -> String {
    serde_json::to_value(value)
        .ok()
        .and_then(|value| value.as_str().map(str::to_owned))
        .unwrap_or_default()
}
