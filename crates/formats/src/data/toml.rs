//! TOML.

use coderec_source::text::Lines;
use toml::de::{DeTable, DeValue};

use super::{Data, Malformed, Shape};

pub fn parse(text: &str) -> Result<Data, Malformed> {
    let lines = Lines::new(text);
    let table = DeTable::parse(text).map_err(|error| Malformed {
        line: error.span().map(|span| lines.line_of(span.start)),
        cause: format!(
            "not valid TOML: {}",
            error.message().lines().next().unwrap_or_default()
        ),
    })?;
    Ok(convert(DeValue::Table(table.into_inner()), 0, &lines))
}

fn convert(value: DeValue, start: usize, lines: &Lines) -> Data {
    let shape = match value {
        DeValue::String(text) => Shape::Scalar(text.into_owned()),
        DeValue::Integer(number) => Shape::Scalar(number.to_string()),
        DeValue::Float(number) => Shape::Scalar(number.to_string()),
        DeValue::Boolean(boolean) => Shape::Scalar(boolean.to_string()),
        DeValue::Datetime(time) => Shape::Scalar(time.to_string()),
        DeValue::Array(items) => Shape::List(
            items
                .into_iter()
                .map(|item| (item.span().start, item))
                .map(|(at, item)| convert(item.into_inner(), at, lines))
                .collect(),
        ),
        DeValue::Table(table) => {
            let mut entries: Vec<_> = table.into_iter().collect();
            entries.sort_by_key(|(key, _)| key.span().start);
            let entries = entries.into_iter().map(|(key, value)| {
                (
                    key.get_ref().to_string(),
                    convert(value.into_inner(), key.span().start, lines),
                )
            });
            Shape::Table(entries.collect())
        }
    };
    Data {
        line: lines.line_of(start),
        shape,
    }
}
