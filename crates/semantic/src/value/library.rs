//! What the standard libraries do to texts, lists and tables.

use std::rc::Rc;

use coderec_source::pattern;
use coderec_source::pattern::Regex;
use coderec_syntax::{Family, Kind};

use super::expressions::MAX_ITEMS;
use super::statements::MAX_TURNS;
use super::{Cursor, Evaluator, Host, Input, InputStep, Invocation, Item, Mode, PartialText, Val};

/// Functions that give their argument back, as far as its value matters here.
const CONVERSIONS: [&str; 9] = [
    "Object.freeze",
    "String",
    "str",
    "string",
    "list",
    "tuple",
    "String.from",
    "Ok",
    "Some",
];
/// Methods that give their receiver back, in the same sense.
const CONVERSION_METHODS: [&str; 13] = [
    "to_string",
    "to_owned",
    "as_str",
    "into",
    "clone",
    "ok",
    "unwrap",
    "expect",
    "to_s",
    "presence",
    "freeze",
    "toString",
    "trim",
];
const UPPERCASE_FUNCTIONS: [&str; 3] = ["strings.ToUpper", "strtoupper", "String.upcase"];
const UPPERCASE_METHODS: [&str; 5] = ["upper", "toUpperCase", "upcase", "to_uppercase", "ToUpper"];
/// Methods that call a function with each element of their receiver.
const ITERATION_METHODS: [&str; 6] = ["forEach", "each", "map", "flatMap", "ForEach", "filter"];

/// `format` with `args` in the places that `%s` and its like mark.
pub(super) fn printf(format: &PartialText, args: &[Item]) -> PartialText {
    fill(pattern!(r"%[sdvq]"), format, args)
}

/// `format` with `args` in the places that braces mark.
fn format_braces(format: &PartialText, args: &[Item]) -> PartialText {
    fill(pattern!(r"\{\{|\}\}|\{[^{}]*\}"), format, args)
}

fn fill(placeholders: &Regex, format: &PartialText, args: &[Item]) -> PartialText {
    let mut filled = PartialText {
        setting: format.setting.clone(),
        ..PartialText::default()
    };
    let mut done = 0;
    let mut positional = args.iter().filter(|arg| arg.key.is_none());
    for placeholder in placeholders.find_iter(&format.text) {
        let written = placeholder.as_str();
        let name = written.trim_matches(['{', '}']);
        let part = if matches!(written, "{{" | "}}") {
            Some(PartialText::new(&written[..1]))
        } else if name.is_empty() || name.starts_with('%') {
            positional.next().map(Item::as_text)
        } else {
            args.iter().find(|arg| arg.has_key(name)).map(Item::as_text)
        };
        filled = filled
            .join(&format.derive(&format.text[done..placeholder.start()]))
            .join(&part.unwrap_or_else(|| PartialText::hole(written)));
        done = placeholder.end();
    }
    filled.join(&format.derive(&format.text[done..]))
}

/// The entries of a table as a list of pairs.
pub(super) fn pairs<'g>(entries: &[Item<'g>]) -> Val<'g> {
    let pair = |entry: &Item<'g>| {
        let key = Val::text(entry.key.as_deref().unwrap_or_default());
        let both = [Item::new(key, entry.site), entry.clone()];
        Item::new(Val::List(both.into()), entry.site)
    };
    Val::List(entries.iter().map(pair).collect())
}

/// The elements and entries of several arrays of PHP as one, if each of them is known.
fn merged<'g>(arrays: &[Item<'g>]) -> Option<Val<'g>> {
    let mut all = Vec::new();
    for array in arrays {
        match &array.val {
            Val::List(items) | Val::Map(items) if all.len() < MAX_ITEMS => {
                all.extend_from_slice(items)
            }
            _ => return None,
        }
    }
    Some(match all.iter().any(|item| item.key.is_some()) {
        true => Val::Map(all.into()),
        false => Val::List(all.into()),
    })
}

fn joined(separator: &str, first: &Item, rest: &[Item]) -> PartialText {
    let mut text = first.as_text();
    for part in rest {
        text = text
            .join(&PartialText::new(separator))
            .join(&part.as_text());
    }
    text
}

/// The result of a function, if it is one that is known here.
pub(super) fn function<'g>(name: &str, call: &Invocation<'g>) -> Option<Val<'g>> {
    let (first, rest) = call.args.split_first()?;
    Some(match (name, &first.val) {
        (_, val) if CONVERSIONS.contains(&name) => val.clone(),
        (_, Val::Text(text)) if UPPERCASE_FUNCTIONS.contains(&name) => {
            Val::Text(text.to_uppercase())
        }
        ("vec" | "listOf" | "arrayOf" | "List.of" | "java.util.List.of" | "array", _) => {
            Val::List(call.args.clone())
        }
        ("append", Val::List(items)) if items.len() < MAX_ITEMS => {
            Val::List([items, rest].concat().into())
        }
        ("array_merge", Val::List(_) | Val::Map(_)) => merged(&call.args)?,
        ("Object.values", Val::Map(entries)) => Val::List(entries.clone()),
        ("Object.entries", Val::Map(entries)) => pairs(entries),
        ("fmt.Sprintf" | "sprintf" | "String.format", Val::Text(format)) => {
            Val::Text(printf(format, rest))
        }
        ("format", Val::Text(format)) => Val::Text(format_braces(format, rest)),
        ("concat", _) if call.site.node.kind() == Kind::Macro => Val::Text(joined("", first, rest)),
        ("strings.TrimSuffix" | "strings.TrimRight" | "rtrim", Val::Text(text)) => {
            let suffix = rest.first()?.val.known()?;
            Val::Text(text.derive(text.text.trim_end_matches(suffix)))
        }
        ("path.Join" | "path.join" | "path.resolve" | "path.posix.join", _)
        | ("os.path.join" | "File.join", _) => {
            let path = joined("/", first, rest);
            Val::Text(path.derive(&path.text.replace("//", "/")))
        }
        _ => return None,
    })
}

impl<'g, H: Host<'g>> Evaluator<'g, H> {
    /// The input that the result of a call is, if the callee `name` only converts one.
    pub(super) fn input_through(&self, name: &str, call: &Invocation<'g>) -> Option<Rc<Input>> {
        if UPPERCASE_FUNCTIONS.contains(&name) {
            return self.input_after(&call.args.first()?.val, || InputStep::Uppercase);
        }
        let receiver = &call.receiver.as_ref()?.val;
        let input = self.input_of(receiver)?;
        if UPPERCASE_METHODS.contains(&call.method) {
            self.input_after(receiver, || InputStep::Uppercase)
        } else {
            CONVERSION_METHODS
                .contains(&call.method)
                .then(|| input.clone())
        }
    }

    /// The result of a method of a text, a list or a table.
    pub(super) fn library_method(
        &mut self,
        call: &Invocation<'g>,
        at: Cursor<'g>,
    ) -> Option<Val<'g>> {
        let receiver = call.receiver.as_ref()?;
        match (&receiver.val, call.method) {
            (Val::Text(text), _) => self.text_method(text, call),
            (Val::List(items), "append" | "push" | "extend" | "insert" | "Add")
                if items.len() < MAX_ITEMS =>
            {
                let added = match call.method {
                    "extend" => call.args.first()?.each(),
                    "insert" => call.args.get(1..)?,
                    _ => &call.args,
                };
                let is_field = receiver.site.node.kind() == Kind::Member;
                if receiver.site.node.kind() == Kind::Name
                    || is_field && self.runs_script(call.site)
                {
                    let longer = Val::List([items, added].concat().into());
                    self.bind(receiver.site.node, longer, at);
                }
                Some(Val::Unknown)
            }
            (Val::List(items), method) if ITERATION_METHODS.contains(&method) => {
                let callback = call.args.first()?;
                let function = callback.val.as_function()?;
                // A survey goes through a named function by itself, so here it is only called.
                if H::MODE == Mode::Survey && function.site.key() != callback.site.key() {
                    for item in items.iter().take(MAX_TURNS) {
                        let each = Invocation {
                            site: callback.site,
                            receiver: None,
                            ..call.with_args([item.clone()])
                        };
                        H::intercept(self, &each, at).or_else(|| self.follow(function, &each));
                    }
                    return Some(if method == "filter" {
                        receiver.val.clone()
                    } else {
                        Val::Unknown
                    });
                }
                let results = self.unroll(items, |this, item| {
                    let result = this.invoke(function, item.map(std::slice::from_ref));
                    Some(Item::new(result, callback.site))
                });
                match method {
                    "filter" => {
                        let mut kept = items.to_vec();
                        let mut results = results.iter().flatten();
                        kept.retain(|_| {
                            results
                                .next()
                                .is_none_or(|result| !self.rejects(function, &result.val))
                        });
                        Some(Val::List(kept.into()))
                    }
                    _ => Some(Val::List(results?.into())),
                }
            }
            (Val::List(_), "iter" | "into_iter" | "freeze" | "to_vec")
            | (Val::Map(_), "keys" | "freeze") => Some(receiver.val.clone()),
            (Val::Map(entries), "values") => Some(Val::List(entries.clone())),
            (Val::Map(entries), "items") => Some(pairs(entries)),
            (Val::Function(_), "bind") if at.unit.family == Family::Script => {
                Some(receiver.val.clone())
            }
            _ => None,
        }
    }

    fn text_method(&mut self, text: &PartialText, call: &Invocation<'g>) -> Option<Val<'g>> {
        let first = call.args.first();
        let affix = first.and_then(|arg| arg.val.known()).unwrap_or(" ");
        let is_stripped = |c: char| affix.contains(c);
        Some(Val::Text(match call.method {
            "unwrap_or" | "unwrap_or_else" | "orElse" => {
                return Some(self.or_else(Val::Text(text.clone()), first?));
            }
            method if CONVERSION_METHODS.contains(&method) => text.clone(),
            method if UPPERCASE_METHODS.contains(&method) => text.to_uppercase(),
            "strip" => text.derive(text.text.trim_matches(is_stripped)),
            "lstrip" => text.derive(text.text.trim_start_matches(is_stripped)),
            "rstrip" => text.derive(text.text.trim_end_matches(is_stripped)),
            "removesuffix" => text.derive(text.text.strip_suffix(affix).unwrap_or(&text.text)),
            "format" => format_braces(text, &call.args),
            _ => return None,
        }))
    }
}
