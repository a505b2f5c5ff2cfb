//! JSON, TOML, YAML and XML as one kind of value, with the line of everything in it.

mod json;
mod toml;
mod xml;
mod yaml;

use std::ops::Index;

pub use self::json::parse as json;
pub use self::toml::parse as toml;
pub use self::xml::parse as xml;
pub use self::yaml::{documents as yaml_documents, parse as yaml};
use crate::Malformed;
use crate::shell::Snippet;

/// A value. What is absent is an empty value too, so lookups chain: `data["a"]["b"].text()`.
#[derive(Clone, Debug, Default)]
pub struct Data {
    /// The line of its key, or its own if it has none.
    pub line: u32,
    shape: Shape,
}

#[derive(Clone, Debug, Default)]
enum Shape {
    #[default]
    Absent,
    /// A string, or any other scalar as it is written.
    Scalar(String),
    /// A literal block of YAML, and the line where its text starts.
    Block(String, u32),
    List(Vec<Data>),
    /// In the order of the file.
    Table(Vec<(String, Data)>),
}

static ABSENT: Data = Data {
    line: 0,
    shape: Shape::Absent,
};

impl Index<&str> for Data {
    type Output = Data;

    fn index(&self, key: &str) -> &Data {
        self.entries()
            .find(|(name, _)| *name == key)
            .map_or(&ABSENT, |(_, value)| value)
    }
}

impl Data {
    pub fn exists(&self) -> bool {
        !matches!(self.shape, Shape::Absent)
    }

    pub fn text(&self) -> Option<&str> {
        if let Shape::Scalar(text) | Shape::Block(text, _) = &self.shape {
            Some(text)
        } else {
            None
        }
    }

    /// A string as a script, such as the `run` of a workflow or a script of `package.json`.
    pub fn snippet(&self) -> Option<Snippet> {
        let line = match self.shape {
            Shape::Block(_, line) => line,
            _ => self.line,
        };
        let text = self.text()?.to_owned();
        Some(Snippet { text, line })
    }

    pub fn is_true(&self) -> bool {
        self.text() == Some("true")
    }

    pub fn items(&self) -> &[Data] {
        if let Shape::List(items) = &self.shape {
            items
        } else {
            &[]
        }
    }

    /// The strings of a list, or the one string that stands in place of a list.
    pub fn texts(&self) -> impl Iterator<Item = &str> {
        self.text()
            .into_iter()
            .chain(self.items().iter().filter_map(Data::text))
    }

    pub fn entries(&self) -> impl Iterator<Item = (&str, &Data)> {
        let entries = if let Shape::Table(entries) = &self.shape {
            &entries[..]
        } else {
            &[]
        };
        entries.iter().map(|(key, value)| (key.as_str(), value))
    }

    /// The values under a key that may repeat, as an XML element may.
    pub fn all(&self, key: &str) -> impl Iterator<Item = &Data> {
        self.entries()
            .filter(move |(name, _)| *name == key)
            .map(|(_, value)| value)
    }

    /// Every value below this one with its key, each before those that it holds. An item of a list
    /// has an empty key.
    pub fn descendants(&self) -> Vec<(&str, &Data)> {
        let mut found = Vec::new();
        for (key, value) in self
            .entries()
            .chain(self.items().iter().map(|item| ("", item)))
        {
            found.push((key, value));
            found.extend(value.descendants());
        }
        found
    }

    /// Refuses a document that is not a table, which is what every manifest and lock file is.
    fn into_table(self) -> Result<Self, Malformed> {
        match self.shape {
            Shape::Table(_) | Shape::Absent => Ok(self),
            _ => Err(Malformed::at(self.line, "not a table of keys and values")),
        }
    }

    pub fn to_json(&self) -> serde_json::Value {
        match &self.shape {
            Shape::Absent => serde_json::Value::Null,
            Shape::Scalar(text) | Shape::Block(text, _) => text.as_str().into(),
            Shape::List(items) => items.iter().map(Data::to_json).collect(),
            Shape::Table(entries) => entries
                .iter()
                .map(|(key, value)| (key.as_str(), value.to_json()))
                .collect(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn all_three_formats_give_the_same_values_and_lines() {
        for data in [
            json("{ // note\n \"a\": {\n \"b\": [\"x\", 2,],\n}}"),
            toml("# note\n[a]\nb = [\"x\", 2]"),
            yaml("base: &base [x, 2]\na:\n  b: *base"),
        ] {
            let data = data.unwrap();
            assert_eq!(data["a"]["b"].texts().collect::<Vec<_>>(), ["x", "2"]);
            assert_eq!((data["a"].line, data["a"]["b"].line), (2, 3));
            assert!(!data["a"]["c"]["d"].exists());
        }
    }

    #[test]
    fn a_merge_key_gives_way_to_own_keys_and_to_earlier_merges() {
        let data = yaml(
            "a: &a {x: 1, y: 1}\nb: &b {y: 2, z: 2}\nc:\n  <<: [*a, *b]\n  x: 3\nd:\n  <<: *b",
        )
        .unwrap();
        let entries: Vec<_> = data["c"]
            .entries()
            .map(|(key, value)| (key, value.text().unwrap(), value.line))
            .collect();
        assert_eq!(entries, [("y", "1", 1), ("z", "2", 2), ("x", "3", 5)]);
        assert_eq!(data["d"]["y"].text(), Some("2"));
    }

    #[test]
    fn every_document_is_read_and_the_later_one_wins() {
        let data = yaml("---\na: {x: 1, y: 1}\n---\na: {y: 2}\nb: 3\n---\n").unwrap();
        assert_eq!(
            data.to_json(),
            serde_json::json!({"a": {"x": "1", "y": "2"}, "b": "3"})
        );
        let parsed = yaml_documents("a: 1\n---\na: 2\n---\na: ]");
        assert_eq!(
            parsed
                .value
                .iter()
                .map(|document| document["a"].line)
                .collect::<Vec<_>>(),
            [1, 3]
        );
        assert_eq!(parsed.faults[0].line, Some(5));
    }

    #[test]
    fn a_script_starts_where_its_text_does() {
        let data = yaml("a: one\nb: |\n  two\n  three\nc: |\n\n  four\n").unwrap();
        let lines =
            ["a", "b", "c"].map(|key| data[key].snippet().unwrap().parse().value.commands[0].line);
        assert_eq!(lines, [1, 3, 7]);
    }

    #[test]
    fn a_surrogate_pair_is_one_character() {
        assert_eq!(
            json(r#"{"a": "\ud83d\ude00"}"#).unwrap()["a"].text(),
            Some("😀")
        );
    }

    #[test]
    fn a_fault_has_its_line() {
        for fault in [
            json("{\n\"a\": }"),
            toml("a = 1\nb = ="),
            yaml("a: 1\nb: ]"),
        ] {
            assert_eq!(fault.unwrap_err().line, Some(2));
        }
    }
}
