//! What the standard libraries do to texts, lists and tables.

use std::rc::Rc;
use std::sync::LazyLock;

use coderec_syntax::{Family, Kind};
use regex::Regex;

use super::statements::MAX_ITEMS;
use super::{At, Call, Item, Machine, Text, Val};

static PLACEHOLDER: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"%[sdvq]").expect("a valid pattern"));
static BRACES: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\{\{|\}\}|\{[^{}]*\}").expect("a valid pattern"));

/// `pattern` with `args` in the places that `%s` marks.
pub(super) fn format(pattern: &Text, args: &[Item]) -> Text {
    fill(&PLACEHOLDER, pattern, args)
}

fn fill(places: &Regex, pattern: &Text, args: &[Item]) -> Text {
    let mut all = pattern.derive("");
    let mut done = 0;
    let mut positional = args.iter().filter(|it| it.key.is_none());
    for place in places.find_iter(&pattern.text) {
        let part = match (place.as_str(), place.as_str().trim_matches(['{', '}'])) {
            (escape @ ("{{" | "}}"), _) => Some(Text::new(&escape[..1])),
            (_, name) if name.is_empty() || name.starts_with('%') => {
                positional.next().map(Item::as_text)
            }
            (_, name) => args
                .iter()
                .find(|it| it.key.as_deref() == Some(name))
                .map(Item::as_text),
        };
        all = all
            .join(&Text::new(&pattern.text[done..place.start()]))
            .join(&part.unwrap_or_else(|| Text::hole(place.as_str())));
        done = place.end();
    }
    all.join(&Text::new(&pattern.text[done..]))
}

/// The result of a function, if it is one that is known here.
pub(super) fn function<'g>(name: &str, call: &Call<'g>) -> Option<Val<'g>> {
    let (first, rest) = call.args.split_first()?;
    let pairs = |entries: &[Item<'g>]| {
        let key =
            |it: &Item<'g>| Item::new(Val::text(it.key.as_deref().unwrap_or_default()), it.site);
        entries
            .iter()
            .map(|it| Item::new(Val::List([key(it), it.clone()].into()), it.site))
            .collect()
    };
    Some(match (name, &first.val) {
        (
            "Object.freeze" | "String" | "str" | "string" | "list" | "tuple" | "String.from" | "Ok"
            | "Some",
            val,
        ) => val.clone(),
        ("vec" | "listOf" | "arrayOf" | "List.of" | "java.util.List.of" | "array", _) => {
            Val::List(call.args.clone())
        }
        ("append", Val::List(items)) if items.len() < MAX_ITEMS => {
            Val::List([items, rest].concat().into())
        }
        ("Object.values", Val::Map(entries)) => Val::List(entries.clone()),
        ("Object.entries", Val::Map(entries)) => Val::List(pairs(entries)),
        ("fmt.Sprintf" | "sprintf" | "String.format", Val::Text(pattern)) => {
            Val::Text(format(pattern, rest))
        }
        ("format", Val::Text(pattern)) => Val::Text(fill(&BRACES, pattern, rest)),
        ("strings.ToUpper" | "strtoupper", Val::Text(text)) => Val::Text(upper(text)),
        ("strings.TrimSuffix" | "strings.TrimRight" | "rtrim", Val::Text(text)) => {
            Val::Text(text.derive(text.text.trim_end_matches(rest.first()?.val.known()?)))
        }
        (
            "path.Join" | "path.join" | "path.resolve" | "path.posix.join" | "os.path.join"
            | "File.join",
            _,
        ) => {
            let joined = rest.iter().fold(first.as_text(), |all, part| {
                all.join(&Text::new("/")).join(&part.as_text())
            });
            Val::Text(joined.derive(&joined.text.replace("//", "/")))
        }
        _ => return None,
    })
}

fn upper(text: &Text) -> Text {
    if text.is_known() {
        text.derive(&text.text.to_uppercase())
    } else {
        text.clone()
    }
}

impl<'g> Machine<'g> {
    /// The result of a method of a text, a list or a table.
    pub(super) fn library_method(&mut self, call: &Call<'g>, at: At<'g>) -> Option<Val<'g>> {
        let receiver = call.receiver.as_ref()?;
        let first = call.args.first();
        Some(match (&receiver.val, call.method) {
            (Val::Text(text), _) => return self.text_method(text, call),
            (Val::List(items), "append" | "push" | "extend" | "insert" | "Add")
                if items.len() < MAX_ITEMS =>
            {
                let added = if call.method == "extend" {
                    first?.each()
                } else {
                    &call.args[usize::from(call.method == "insert")..]
                };
                if receiver.site.node.kind() == Kind::Name {
                    self.bind(
                        receiver.site.node,
                        Val::List([items, added].concat().into()),
                        at,
                    );
                }
                Val::Unknown
            }
            (Val::List(items), "forEach" | "each" | "map" | "flatMap" | "ForEach" | "filter") => {
                let Val::Function(closure) = &first?.val else {
                    return None;
                };
                let results = self.unroll(items, |this, item| {
                    Some(Item::new(
                        this.invoke(closure, item.map(std::slice::from_ref)),
                        first?.site,
                    ))
                });
                if call.method == "filter" {
                    receiver.val.clone()
                } else {
                    Val::List(results?.into())
                }
            }
            (Val::List(_), "iter" | "into_iter" | "freeze" | "to_vec") => receiver.val.clone(),
            (Val::Map(entries), "values") => Val::List(entries.clone()),
            (Val::Map(_), "keys" | "freeze") => receiver.val.clone(),
            (Val::Map(_), "items") => function(
                "Object.entries",
                &Call {
                    args: Rc::from([receiver.clone()]),
                    ..call.clone()
                },
            )?,
            (Val::Function(_), "bind") if at.unit.family == Family::Script => receiver.val.clone(),
            _ => return None,
        })
    }

    fn text_method(&mut self, text: &Text, call: &Call<'g>) -> Option<Val<'g>> {
        let cut = call
            .args
            .first()
            .and_then(|it| it.val.known())
            .unwrap_or(" ");
        let is_cut = |c: char| cut.contains(c);
        Some(Val::Text(match call.method {
            "unwrap_or" | "unwrap_or_else" | "orElse" => {
                return Some(self.or_else(Val::Text(text.clone()), call.args.first()?));
            }
            "to_string" | "to_owned" | "as_str" | "into" | "clone" | "ok" | "unwrap" | "expect"
            | "to_s" | "presence" | "freeze" | "toString" | "trim" => text.clone(),
            "upper" | "toUpperCase" | "upcase" | "to_uppercase" | "ToUpper" => upper(text),
            "strip" => text.derive(text.text.trim_matches(is_cut)),
            "lstrip" => text.derive(text.text.trim_start_matches(is_cut)),
            "rstrip" => text.derive(text.text.trim_end_matches(is_cut)),
            "removesuffix" => text.derive(text.text.strip_suffix(cut).unwrap_or(&text.text)),
            "format" => fill(&BRACES, text, &call.args),
            _ => return None,
        }))
    }
}
