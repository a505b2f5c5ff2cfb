//! JSON, with the comments and trailing commas that tsconfig and bun allow.

use coderec_source::text::Lines;
use jsonc_parser::ast::Value;
use jsonc_parser::common::Ranged;

use super::{Data, Malformed, Shape};

pub fn parse(text: &str) -> Result<Data, Malformed> {
    let lines = Lines::new(text);
    let parsed = jsonc_parser::parse_to_ast(text, &Default::default(), &Default::default())
        .map_err(|error| {
            Malformed::at(
                lines.line_of(error.range().start),
                format!("not valid JSON: {}", error.kind()),
            )
        })?;
    parsed
        .value
        .map(|value| convert(value, 0, &lines))
        .unwrap_or_default()
        .into_table()
}

fn convert(value: Value, start: usize, lines: &Lines) -> Data {
    let shape = match value {
        Value::StringLit(it) => Shape::Scalar(it.value.into_owned()),
        Value::NumberLit(it) => Shape::Scalar(it.value.to_owned()),
        Value::BooleanLit(it) => Shape::Scalar(it.value.to_string()),
        Value::NullKeyword(_) => Shape::Absent,
        Value::Array(it) => Shape::List(
            it.elements
                .into_iter()
                .map(|item| (item.start(), item))
                .map(|(at, item)| convert(item, at, lines))
                .collect(),
        ),
        Value::Object(it) => {
            let entries = it.properties.into_iter();
            Shape::Table(
                entries
                    .map(|it| {
                        (
                            it.name.into_string(),
                            convert(it.value, it.range.start, lines),
                        )
                    })
                    .collect(),
            )
        }
    };
    Data {
        line: lines.line_of(start),
        shape,
    }
}
