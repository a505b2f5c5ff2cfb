//! JSON whose missing keys fail the test. `serde_json::Value` gives `null` for them, so a renamed
//! field would pass every assertion that something is absent.

use std::collections::BTreeMap;
use std::fmt;
use std::ops::{Deref, Index};

use serde_json::Value;

/// An optional field is read with `get` or `optional_text`.
#[derive(Clone)]
pub struct Json {
    value: Value,
    fields: BTreeMap<String, Json>,
    items: Vec<Json>,
}

impl Json {
    #[track_caller]
    pub fn parse(text: &str) -> Self {
        match serde_json::from_str::<Value>(text) {
            Ok(value) => value.into(),
            Err(cause) => panic!("not JSON ({cause}): {text}"),
        }
    }

    /// The text of a field that is left out when it has no value.
    #[track_caller]
    pub fn optional_text(&self, key: &str) -> Option<&str> {
        entries(self).get(key).map(text)
    }
}

/// As `serde_json::json!`.
macro_rules! json {
    ($($literal:tt)+) => { $crate::json::Json::from(serde_json::json!($($literal)+)) };
}

#[track_caller]
pub fn list(json: &Json) -> &[Json] {
    assert!(json.is_array(), "not a list: {json}");
    &json.items
}

#[track_caller]
pub fn entries(json: &Json) -> &BTreeMap<String, Json> {
    assert!(json.is_object(), "not an object: {json}");
    &json.fields
}

#[track_caller]
pub fn text(json: &Json) -> &str {
    match json.as_str() {
        Some(text) => text,
        None => panic!("not a text: {json}"),
    }
}

impl From<Value> for Json {
    fn from(value: Value) -> Self {
        let fields = value
            .as_object()
            .into_iter()
            .flatten()
            .map(|(key, field)| (key.clone(), field.clone().into()));
        let items = value
            .as_array()
            .into_iter()
            .flatten()
            .map(|item| item.clone().into());
        Self {
            fields: fields.collect(),
            items: items.collect(),
            value,
        }
    }
}

impl Deref for Json {
    type Target = Value;

    fn deref(&self) -> &Value {
        &self.value
    }
}

impl Index<&str> for Json {
    type Output = Self;

    #[track_caller]
    fn index(&self, key: &str) -> &Self {
        match self.fields.get(key) {
            Some(field) => field,
            None => panic!("no key {key:?} in {self}"),
        }
    }
}

impl Index<usize> for Json {
    type Output = Self;

    #[track_caller]
    fn index(&self, position: usize) -> &Self {
        match self.items.get(position) {
            Some(item) => item,
            None => panic!("no item {position} in {self}"),
        }
    }
}

impl PartialEq for Json {
    fn eq(&self, other: &Self) -> bool {
        self.value == other.value
    }
}

impl PartialEq<str> for Json {
    fn eq(&self, other: &str) -> bool {
        self.value == *other
    }
}

macro_rules! scalars {
    ($($scalar:ty),*) => {$(
        impl From<$scalar> for Json {
            fn from(scalar: $scalar) -> Self {
                Value::from(scalar).into()
            }
        }

        impl PartialEq<$scalar> for Json {
            fn eq(&self, other: &$scalar) -> bool {
                self.value == *other
            }
        }
    )*};
}

scalars!(&str, String, bool, u8, i32, u32, u64, usize);

impl FromIterator<Self> for Json {
    fn from_iter<I: IntoIterator<Item = Self>>(items: I) -> Self {
        items
            .into_iter()
            .map(|item| item.value)
            .collect::<Value>()
            .into()
    }
}

impl fmt::Display for Json {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}", self.value)
    }
}

impl fmt::Debug for Json {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{self}")
    }
}

impl serde::Serialize for Json {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.value.serialize(serializer)
    }
}
