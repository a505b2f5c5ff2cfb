//! Prisma's schemas. Prisma does not publish its parser as a crate, but the language has one entry
//! to a line.

use std::ops::Range;

/// Such as `model Post { … }` or `datasource db { … }`.
#[derive(Debug)]
pub struct Block<'t> {
    pub keyword: &'t str,
    pub name: &'t str,
    pub bytes: Range<usize>,
    /// The fields of a model, the values of an enum or the settings of a datasource.
    pub fields: Vec<Field<'t>>,
    /// Those that start with `@@`.
    pub attributes: Vec<Attribute<'t>>,
}

#[derive(Debug)]
pub struct Field<'t> {
    pub name: &'t str,
    /// Its type without `?` or `[]`, or else the value of a setting.
    pub value: &'t str,
    pub attributes: Vec<Attribute<'t>>,
    pub line: u32,
    pub bytes: Range<usize>,
}

#[derive(Debug)]
pub struct Attribute<'t> {
    /// Without its `@` or `@@`.
    pub name: &'t str,
    /// What stands between its parentheses.
    arguments: &'t str,
}

impl<'t> Block<'t> {
    pub fn attribute(&self, name: &str) -> Option<&Attribute<'t>> {
        self.attributes
            .iter()
            .find(|attribute| attribute.name == name)
    }

    /// The name of a model's table.
    pub fn table(&self) -> &'t str {
        self.attribute("map")
            .and_then(Attribute::mapped_name)
            .unwrap_or(self.name)
    }
}

impl<'t> Field<'t> {
    pub fn attribute(&self, name: &str) -> Option<&Attribute<'t>> {
        self.attributes
            .iter()
            .find(|attribute| attribute.name == name)
    }

    /// The name of its column.
    pub fn column(&self) -> &'t str {
        self.attribute("map")
            .and_then(Attribute::mapped_name)
            .unwrap_or(self.name)
    }

    pub fn is_scalar(&self) -> bool {
        [
            "String", "Int", "BigInt", "Boolean", "DateTime", "Float", "Decimal", "Json", "Bytes",
        ]
        .contains(&self.value)
    }
}

impl<'t> Attribute<'t> {
    /// The argument that is given as `name: value`, without quotes.
    pub fn argument(&self, name: &str) -> Option<&'t str> {
        let value_of =
            |argument: &'t str| argument.strip_prefix(name)?.trim_start().strip_prefix(':');
        split(self.arguments, ',')
            .into_iter()
            .find_map(value_of)
            .map(|value| value.trim().trim_matches('"'))
    }

    /// The fields that `@@id`, `@@unique`, `@@index` or `@relation` lists.
    pub fn fields(&self) -> Vec<&'t str> {
        let list = self
            .argument("fields")
            .or_else(|| split(self.arguments, ',').first().copied());
        let Some(items) = list.and_then(|list| list.strip_prefix('[')?.strip_suffix(']')) else {
            return Vec::new();
        };
        split(items, ',').into_iter().map(leading_word).collect()
    }

    fn mapped_name(&self) -> Option<&'t str> {
        self.argument("name")
            .or_else(|| self.arguments.trim().strip_prefix('"')?.strip_suffix('"'))
    }
}

pub fn parse(text: &str) -> Vec<Block<'_>> {
    let mut blocks = Vec::new();
    let mut open: Option<Block> = None;
    let mut offset = 0;
    for (line, written) in (1..).zip(text.split_inclusive('\n')) {
        let start = offset + written.len() - written.trim_start().len();
        offset += written.len();
        let code = without_comment(written).trim();
        let bytes = start..start + code.len();
        if let Some(header) = code.strip_suffix('{') {
            let mut words = header.split_whitespace();
            if let (Some(keyword), Some(name)) = (words.next(), words.next()) {
                open = Some(Block {
                    keyword,
                    name,
                    bytes,
                    fields: Vec::new(),
                    attributes: Vec::new(),
                });
            }
        } else if code == "}" {
            blocks.extend(open.take().map(|block| Block {
                bytes: block.bytes.start..bytes.end,
                ..block
            }));
        } else if let Some(block) = &mut open {
            let name = leading_word(code);
            if code.starts_with("@@") {
                block.attributes.extend(attributes(code));
            } else if !name.is_empty() {
                let value =
                    leading_word(code[name.len()..].trim_start_matches([' ', '\t', '=', '"']));
                block.fields.push(Field {
                    name,
                    value,
                    attributes: attributes(code),
                    line,
                    bytes,
                });
            }
        }
    }
    blocks
}

fn attributes(code: &str) -> Vec<Attribute<'_>> {
    let mut found = Vec::new();
    for written in split(code, '@')
        .into_iter()
        .skip(1)
        .filter(|written| !written.is_empty())
    {
        let (name, rest) = written.split_once('(').unwrap_or((written, ""));
        found.push(Attribute {
            name: name.trim(),
            arguments: rest.strip_suffix(')').unwrap_or(rest),
        });
    }
    found
}

fn leading_word(text: &str) -> &str {
    text.split(|c: char| !c.is_alphanumeric() && c != '_')
        .next()
        .unwrap_or_default()
}

fn without_comment(line: &str) -> &str {
    let comment = outside_strings(line).find(|(offset, _)| line[*offset..].starts_with("//"));
    comment.map_or(line, |(offset, _)| &line[..offset])
}

/// Splits at each `separator` that is in no string and no brackets, and trims the parts.
fn split(text: &str, separator: char) -> Vec<&str> {
    let mut parts = Vec::new();
    let mut start = 0;
    let mut depth = 0;
    for (offset, character) in outside_strings(text) {
        match character {
            '(' | '[' => depth += 1,
            ')' | ']' => depth -= 1,
            _ if character == separator && depth == 0 => {
                parts.push(text[start..offset].trim());
                start = offset + 1;
            }
            _ => {}
        }
    }
    parts.push(text[start..].trim());
    parts
}

fn outside_strings(text: &str) -> impl Iterator<Item = (usize, char)> {
    let mut in_string = false;
    let mut is_escaped = false;
    text.char_indices().filter(move |&(_, character)| {
        if character == '"' && !is_escaped {
            in_string = !in_string;
        }
        is_escaped = in_string && character == '\\' && !is_escaped;
        !in_string
    })
}

#[cfg(test)]
mod tests {
    #[test]
    fn strings_and_comments_hold_no_attributes() {
        let text = "// model Old {\nmodel Post {\n\turl String? @default(\"http://a@map(\") @map(\"link\") // @ignore\n  \
            by User @relation(\"a, b\", fields: [byId], references: [id])\n  \
            @@unique([url(length: 9), byId], name: \"key\")\n  @@map(name: \"posts\")\n}\n";
        let [post] = &super::parse(text)[..] else {
            panic!("there is one block")
        };
        assert_eq!(
            (post.keyword, post.name, post.table()),
            ("model", "Post", "posts")
        );
        let fields: Vec<_> = post
            .fields
            .iter()
            .map(|field| (field.column(), field.value, field.line))
            .collect();
        assert_eq!(fields, [("link", "String", 3), ("by", "User", 4)]);
        assert_eq!(
            post.fields[1].attribute("relation").unwrap().fields(),
            ["byId"]
        );
        let unique = post.attribute("unique").unwrap();
        assert_eq!(
            (unique.fields(), unique.argument("name")),
            (vec!["url", "byId"], Some("key"))
        );
    }
}
