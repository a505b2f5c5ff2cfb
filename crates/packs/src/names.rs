//! Patterns of resolved names, such as `django.db.transaction.{atomic,on_commit}` or `**.save`.

use serde::Deserialize;

const MAX_NAMES: usize = 2000;

/// A string, or a list of them.
#[derive(Deserialize)]
#[serde(untagged, expecting = "expected a string or a list of strings")]
pub(crate) enum Strings {
    One(String),
    Many(Vec<String>),
}

impl Strings {
    pub fn into_list(self) -> Vec<String> {
        match self {
            Self::One(one) => vec![one],
            Self::Many(many) => many,
        }
    }
}

/// Names with `.` between their parts. `{a,b}` is either, `*` is any one part, and `**` is any
/// number of parts.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(try_from = "Strings")]
pub struct Names(Vec<String>);

impl TryFrom<Strings> for Names {
    type Error = String;

    fn try_from(written: Strings) -> Result<Self, String> {
        let mut waiting = written.into_list();
        let mut names = Vec::new();
        waiting.reverse();
        while let Some(name) = waiting.pop() {
            let group = name
                .split_once('{')
                .and_then(|(head, rest)| Some((head, rest.split_once('}')?)));
            match group {
                _ if names.len() + waiting.len() > MAX_NAMES => {
                    return Err(format!("more than {MAX_NAMES} names"));
                }
                Some((head, (options, tail))) if !options.contains('{') => waiting.extend(
                    options
                        .rsplit(',')
                        .map(|option| format!("{head}{}{tail}", option.trim())),
                ),
                _ if name.contains(['{', '}']) => {
                    return Err(format!("the braces of `{name}` are nested or open"));
                }
                _ if matches!(Self::last(&name), "" | "*" | "**") => {
                    return Err(format!("`{name}` must end with a name"));
                }
                _ if name.matches("**").count() > 2 => {
                    return Err(format!("`{name}` has `**` more than twice"));
                }
                _ => names.push(name),
            }
        }
        Ok(Self(names))
    }
}

impl Names {
    pub fn iter(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(String::as_str)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The last part of a name or a pattern.
    pub fn last(name: &str) -> &str {
        name.rsplit('.').next().unwrap_or(name)
    }

    pub fn has(&self, name: &str) -> bool {
        self.iter().any(|pattern| Self::fits(pattern, name))
    }

    /// Whether one pattern matches `name`.
    pub fn fits(pattern: &str, name: &str) -> bool {
        let Some((first, rest)) = pattern.split_once('.').filter(|_| pattern.contains('*')) else {
            return pattern == name;
        };
        match (first, name.split_once('.')) {
            ("**", tail) => {
                Self::fits(rest, name) || tail.is_some_and(|(_, tail)| Self::fits(pattern, tail))
            }
            (_, Some((head, tail))) => (first == "*" || first == head) && Self::fits(rest, tail),
            (_, None) => false,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn names(written: &str) -> Result<Names, String> {
        Names::try_from(Strings::One(written.to_owned()))
    }

    #[test]
    fn braces_and_stars_match_whole_parts() {
        let pattern = names("db.{Model,Query}.**.*.create").unwrap();
        assert!(pattern.has("db.Model.objects.create") && pattern.has("db.Query.a.b.c.create"));
        assert!(!pattern.has("db.Model.create") && !pattern.has("db.Models.objects.create"));
    }

    #[test]
    fn a_pattern_that_cannot_match_or_explodes_is_refused() {
        for written in ["a.*", "a.{b", "", &"{a,b}".repeat(30)] {
            assert!(names(written).is_err(), "{written}");
        }
    }
}
