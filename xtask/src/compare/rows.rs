//! Cuts a reply or a page into rows, which are the unit of comparison.

use serde_json::Value;

/// Fields that name the build.
const VOLATILE: [&str; 3] = ["coderec", "generator", "cartographer_version"];

/// Fields that say which thing a row is about. Two rows that agree in them are one row that
/// changed.
const IDENTITY: [&str; 11] = [
    "fingerprint",
    "id",
    "gate",
    "method",
    "path",
    "name",
    "file",
    "from",
    "line",
    "to",
    "symbol",
];

/// Lists inside a row that are long enough to be compared item by item.
const NESTED: [&str; 2] = ["findings", "functions"];

#[derive(Debug, PartialEq)]
pub struct Row {
    /// The command, the part of its output, and the rule or kind, as in
    /// `findings: findings: unused-file`.
    pub group: String,
    pub subject: String,
    pub value: Value,
}

impl Row {
    /// Marks the row as part of the answer about `target`.
    pub fn about(mut self, target: &str) -> Self {
        self.subject = format!("{target}: {}", self.subject);
        self
    }
}

pub fn of_json(command: &str, mut document: Value) -> Vec<Row> {
    remove_volatile(&mut document);
    let mut rows = Vec::new();
    let Value::Object(fields) = document else {
        add(&mut rows, command, "", document);
        return rows;
    };
    for (name, value) in fields {
        let group = format!("{command}: {name}");
        match value {
            Value::Array(items) => {
                for item in items {
                    add(&mut rows, &group, "", item);
                }
            }
            Value::Object(entries) => {
                for (key, entry) in entries {
                    add(&mut rows, &group, &key, entry);
                }
            }
            scalar => add(&mut rows, &group, "", scalar),
        }
    }
    rows
}

/// One row for each line. The pages of one folder, such as the cards, form one group.
pub fn of_page(command: &str, name: &str, text: &str) -> Vec<Row> {
    let group = format!(
        "{command} {}",
        name.split_once('/').map_or(name, |(folder, _)| folder)
    );
    let lines = text.lines().filter(|line| !line.trim().is_empty());
    lines
        .map(|line| Row {
            group: group.clone(),
            subject: format!("{name}: {line}"),
            value: Value::Null,
        })
        .collect()
}

fn add(rows: &mut Vec<Row>, group: &str, key: &str, mut value: Value) {
    let mut subject = vec![key.to_owned()];
    for field in IDENTITY {
        match value.get(field) {
            Some(Value::String(text)) => subject.push(text.clone()),
            Some(Value::Number(number)) => subject.push(number.to_string()),
            _ => {}
        }
    }
    let subject = subject.join(" ").trim().to_owned();
    for field in NESTED {
        if let Some(Value::Array(items)) = value.get_mut(field) {
            let items = std::mem::take(items);
            // A gate of `check` is a rule, whose findings do not repeat its name.
            let name = value.get("name").and_then(Value::as_str).unwrap_or(field);
            for item in items {
                add(rows, &format!("{group}: {name}"), &subject, item);
            }
        }
    }
    let group = match value
        .get("rule")
        .or(value.get("kind"))
        .and_then(Value::as_str)
    {
        Some(rule) => format!("{group}: {rule}"),
        None => group.to_owned(),
    };
    rows.push(Row {
        group,
        subject,
        value,
    });
}

fn remove_volatile(value: &mut Value) {
    match value {
        Value::Object(fields) => {
            fields.retain(|name, _| !VOLATILE.contains(&name.as_str()));
            // The id beside a fingerprint is a position in one run, so one new finding would change
            // all the others.
            if fields.contains_key("fingerprint") {
                fields.shift_remove("id");
            }
            fields.values_mut().for_each(remove_volatile);
        }
        Value::Array(items) => items.iter_mut().for_each(remove_volatile),
        _ => {}
    }
}
