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
        Value::StringLit(string) => Shape::Scalar(string.value.into_owned()),
        Value::NumberLit(number) => Shape::Scalar(number.value.to_owned()),
        Value::BooleanLit(boolean) => Shape::Scalar(boolean.value.to_string()),
        Value::NullKeyword(_) => Shape::Absent,
        Value::Array(array) => {
            let mut items = Vec::new();
            for item in array.elements {
                let start = item.start();
                items.push(convert(item, start, lines));
            }
            Shape::List(items)
        }
        Value::Object(object) => {
            let mut entries = Vec::new();
            for property in object.properties {
                let value = convert(property.value, property.range.start, lines);
                entries.push((property.name.into_string(), value));
            }
            Shape::Table(entries)
        }
    };
    Data {
        line: lines.line_of(start),
        shape,
    }
}
