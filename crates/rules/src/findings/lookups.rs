//! Finds the calls that are given a string in the form of a translation key. Which of those
//! functions translate is decided later, by how often their keys are in a catalog.

use coderec_facts::{Facts, Unit};
use coderec_semantic::FileId;
use coderec_source::pattern;
use coderec_source::text::Lines;
use coderec_syntax::{Kind, Node, Role};

use crate::code::tree::Syntax;

/// In a template, the search for the end of a call gives up after this many bytes.
const MAX_CALL_BYTES: usize = 600;

/// A call with a key that is written out whole.
pub(crate) struct KeyLookup {
    /// The last name of what is called.
    pub function: String,
    pub key: String,
    pub file: FileId,
    pub line: u32,
    /// Whether the call gives a text to fall back on.
    pub has_default: bool,
}

pub(super) fn in_file(facts: &Facts, file: FileId) -> Vec<KeyLookup> {
    match facts.unit(file) {
        // The tree of a template lacks its directives and the arguments of its calls.
        Some(unit) if facts.project()[file].is_embedded() => {
            in_text(file, unit.body.text(), Some(unit))
        }
        Some(unit) => {
            let calls = unit.body.root().walk().filter(|node| node.is_call());
            calls.filter_map(|call| in_call(unit, call)).collect()
        }
        None => in_text(file, &facts.read(file).unwrap_or_default(), None),
    }
}

/// Whether `text` is names with dots between them, such as `cart.check-out`.
fn has_form_of_key(text: &str) -> bool {
    pattern!(r"^[A-Za-z][\w-]*(\.[\w-]+)*[A-Za-z0-9]$").is_match(text)
}

fn in_call(unit: &Unit, call: Node) -> Option<KeyLookup> {
    let mut arguments = call.all(Role::Arg);
    let mut key_node = arguments.next()?;
    // The key may follow a locale or a context.
    if matches!(
        key_node.kind(),
        Kind::Name | Kind::Member | Kind::This | Kind::Null
    ) {
        key_node = arguments.next()?;
    }
    let key = key_node.of(Kind::Str)?.string()?;
    if !has_form_of_key(&key) {
        return None;
    }
    let next = arguments.clone().next();
    let has_default = next.is_some_and(starts_with_text)
        || arguments.any(|argument| argument.text().contains("default"));
    Some(KeyLookup {
        function: call.called()?.to_owned(),
        key: key.into_owned(),
        file: unit.id,
        line: unit.line(key_node.span()),
        has_default,
    })
}

/// Whether `node` is a text, or a text with something joined to it.
fn starts_with_text(node: Node) -> bool {
    match node.kind() {
        Kind::Str | Kind::Template => true,
        Kind::Binary => node.children().next().is_some_and(starts_with_text),
        _ => false,
    }
}

/// `unit` tells which parts of the text are comments, if the file was parsed.
fn in_text(file: FileId, text: &str, unit: Option<&Unit>) -> Vec<KeyLookup> {
    let call = pattern!(
        r#"(?x) (?<function> [A-Za-z_$][\w$]* ) (?: \( \s* (?: [\w$.]+ , \ * )? | \  )
           ["'] (?<key> [\w.-]+ ) ["'] \s* (?<next> [+.~|] | , \s* ["'`] )?"#
    );
    let lines = Lines::new(text);
    // PHP joins strings with a dot, which in Go's templates starts the next argument.
    let joins_with_dot = unit.is_some_and(|unit| unit.path.ends_with(".php"));
    let mut lookups = Vec::new();
    for found in call.captures_iter(text) {
        let Some(key) = found.name("key") else {
            continue;
        };
        let next = found.name("next").map_or("", |next| next.as_str());
        let is_joined = matches!(next, "+" | "~") || next == "." && joins_with_dot;
        let is_comment = unit.is_some_and(|unit| unit.is_comment(key.start() as u32));
        if is_joined || is_comment || !has_form_of_key(key.as_str()) {
            continue;
        }
        lookups.push(KeyLookup {
            function: found["function"].to_owned(),
            key: key.as_str().to_owned(),
            file,
            line: lines.line_of(key.start()),
            has_default: next.starts_with(',')
                || later_arguments(&text[key.start()..]).contains("default"),
        });
    }
    lookups
}

/// The text of the arguments after the one that `rest` starts in.
fn later_arguments(rest: &str) -> &str {
    let mut depth = 0;
    let mut end = rest.len();
    for (offset, character) in rest.char_indices() {
        match character {
            '(' | '[' | '{' => depth += 1,
            ')' | ']' | '}' => depth -= 1,
            _ => {}
        }
        // A call without brackets ends with its line, unless that line is continued.
        let ends_line =
            character == '\n' && depth == 0 && !rest[..offset].trim_end().ends_with([',', '\\']);
        if depth < 0 || ends_line || offset > MAX_CALL_BYTES {
            end = offset;
            break;
        }
    }
    rest[..end].split_once(',').map_or("", |(_, later)| later)
}
