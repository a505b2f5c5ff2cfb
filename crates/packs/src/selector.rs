//! Which arguments of a call a rule means, such as `0|path`, `1..-1` or `1.prefix`.

use serde::Deserialize;

#[derive(Clone, Debug, PartialEq)]
pub enum Pick {
    /// A position. One below zero counts from the end.
    At(isize),
    /// From one position to before another, or to the end.
    Range(isize, Option<isize>),
    /// A named argument, or a key of a table among the arguments.
    Named(String),
    /// A key of the table at a position, and the keys below that.
    Key(isize, Vec<String>),
    /// What the call is made on.
    Receiver,
    /// A type argument, by its position.
    Type(usize),
}

/// Picks with `|` between them.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(try_from = "String")]
pub struct Selector(pub Vec<Pick>);

impl TryFrom<String> for Selector {
    type Error = String;

    fn try_from(written: String) -> Result<Self, String> {
        let wrong = |part: &str| {
            format!(
                "`{part}` picks no argument; write a position (0, -1), a range (1..), a name, or a key (1.prefix)"
            )
        };
        written
            .split('|')
            .map(|part| pick(part).ok_or_else(|| wrong(part)))
            .collect::<Result<_, _>>()
            .map(Self)
    }
}

fn pick(part: &str) -> Option<Pick> {
    let name = |text: &str| {
        let is_name = text.starts_with(char::is_alphabetic)
            && text.chars().all(|c| c.is_alphanumeric() || c == '_');
        is_name.then(|| text.to_owned())
    };
    if let Some((from, to)) = part.split_once("..") {
        return Some(Pick::Range(
            from.parse().ok()?,
            if to.is_empty() {
                None
            } else {
                Some(to.parse().ok()?)
            },
        ));
    }
    match (
        part.split_once('.'),
        part.strip_prefix('<')
            .and_then(|rest| rest.strip_suffix('>')),
    ) {
        (Some((at, key)), _) => Some(Pick::Key(
            at.parse().ok()?,
            key.split('.').map(name).collect::<Option<_>>()?,
        )),
        (_, Some(at)) => at.parse().ok().map(Pick::Type),
        _ if part == "receiver" => Some(Pick::Receiver),
        _ => part
            .parse()
            .ok()
            .map(Pick::At)
            .or_else(|| name(part).map(Pick::Named)),
    }
}

impl Selector {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_form_is_read() {
        let picks = Selector::try_from("-1|1..-1|2..|path|1.prefix|receiver|<1>".to_owned())
            .unwrap()
            .0;
        let named = Pick::Named("path".into());
        let key = Pick::Key(1, vec!["prefix".into()]);
        let ranges = [Pick::At(-1), Pick::Range(1, Some(-1)), Pick::Range(2, None)];
        assert_eq!(
            picks,
            [&ranges[..], &[named, key, Pick::Receiver, Pick::Type(1)]].concat()
        );
        assert!(Selector::try_from("0|a b".to_owned()).is_err());
    }
}
