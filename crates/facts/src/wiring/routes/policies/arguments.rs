//! The patterns and the methods that the arguments of a call give to a rule.

use coderec_packs::{Names, PathPolicy, PathSyntax};
use coderec_semantic::value::{Invocation, Item, Val};

use super::matching::Matcher;
use crate::wiring::routes::paths;

/// Matchers are looked for this deep in other matchers.
const MAX_NESTING: u8 = 3;

/// The matchers among the arguments of a call. A method among them holds for all its patterns.
pub(super) fn matchers_in(policy: &PathPolicy, args: &[&Item], syntax: PathSyntax) -> Vec<Matcher> {
    nested_matchers(policy, args, syntax, MAX_NESTING)
}

fn nested_matchers(
    policy: &PathPolicy,
    args: &[&Item],
    syntax: PathSyntax,
    depth: u8,
) -> Vec<Matcher> {
    let mut methods = Vec::new();
    let mut matchers = Vec::new();
    let mut has_patterns = false;
    for arg in args.iter().flat_map(|arg| arg.each()) {
        if let Some(method) = method_of(&arg.val) {
            methods.push(method);
            continue;
        }
        has_patterns = true;
        let is_named = |names: &Names| {
            let name = arg.val.name().unwrap_or_default();
            name.split('.').any(|part| names.has(part))
        };
        match &arg.val {
            Val::Text(text) => matchers.push(Matcher::new(&text.text, syntax)),
            Val::Null | Val::Bool(_) => {}
            _ if is_named(&policy.nothing) => {}
            _ if is_named(&policy.everything) => matchers.push(Matcher::everything()),
            Val::Opaque(made) if depth > 0 && policy.matchers.has(Names::last(&made.name)) => {
                let inner: Vec<&Item> = made.arguments().iter().collect();
                matchers.extend(nested_matchers(policy, &inner, syntax, depth - 1));
            }
            _ => matchers.push(Matcher::unknown()),
        }
    }
    if !has_patterns && !methods.is_empty() {
        matchers.push(Matcher::everything());
    }
    for matcher in &mut matchers {
        matcher.methods.extend_from_slice(&methods);
    }
    matchers
}

/// The method that a value such as `"GET"`, `HttpMethod.GET` or `HttpMethod.GET.name()` is.
fn method_of(val: &Val) -> Option<String> {
    let name = val.known().or(val.name())?;
    let method = paths::method_in(name)?;
    let is_whole = name.split('.').any(|part| part == method);
    is_whole.then_some(method)
}

/// `pattern` with the arguments of `call` in the places of `{0}` and `{1}`.
pub(super) fn filled(pattern: &str, call: &Invocation) -> String {
    let mut text = pattern.to_owned();
    for (position, arg) in call.positional().enumerate() {
        text = text.replace(&format!("{{{position}}}"), &arg.as_text().text);
    }
    text
}
