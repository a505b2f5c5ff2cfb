//! Reads the services of a `.proto` file. Messages and enums are passed over.

use crate::{Malformed, Parsed};

/// The option that binds a method to an HTTP path.
const HTTP_OPTION: &str = "google.api.http";
/// The fields of that option which hold a path.
const HTTP_METHODS: [&str; 5] = ["get", "put", "post", "delete", "patch"];

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Service {
    /// Empty if the file declares none.
    pub package: String,
    pub name: String,
    pub methods: Vec<Method>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Method {
    pub name: String,
    pub line: u32,
    /// Whether it takes or gives a stream.
    pub is_streaming: bool,
    pub bindings: Vec<HttpBinding>,
}

/// An HTTP request that a gateway turns into a call of the method.
#[derive(Clone, Debug, PartialEq)]
pub struct HttpBinding {
    /// In capitals.
    pub method: String,
    /// As it is written, such as `/v1/{name=shelves/*}`.
    pub path: String,
    pub line: u32,
}

#[derive(Clone, Copy, PartialEq)]
enum TokenKind {
    /// A name with its dots, or a number.
    Word,
    /// The content of a string.
    Text,
    Punctuation,
}

#[derive(Clone, Copy)]
struct Token<'t> {
    kind: TokenKind,
    text: &'t str,
    line: u32,
}

impl Token<'_> {
    fn is(&self, text: &str) -> bool {
        self.kind != TokenKind::Text && self.text == text
    }
}

pub fn parse(text: &str) -> Parsed<Vec<Service>> {
    let tokens = tokenize(text);
    let mut parsed = Parsed::<Vec<Service>>::default();
    let mut package = "";
    for statement in statements(&tokens) {
        match statement {
            [keyword, name, ..] if keyword.is("package") => package = name.text,
            [keyword, name, open, body @ ..] if keyword.is("service") && open.is("{") => {
                let methods = methods(body, &mut parsed.faults);
                parsed.value.push(Service {
                    package: String::new(),
                    name: name.text.to_owned(),
                    methods,
                });
            }
            _ => {}
        }
        if statement.iter().map(depth_change).sum::<i32>() > 0 {
            let fault = Malformed::at(statement[0].line, "a block is not closed");
            parsed.faults.push(fault);
        }
    }
    for service in &mut parsed.value {
        service.package = package.to_owned();
    }
    parsed
}

fn methods(body: &[Token], faults: &mut Vec<Malformed>) -> Vec<Method> {
    let mut methods = Vec::new();
    for statement in statements(body) {
        match statement {
            [keyword, name, rest @ ..] if keyword.is("rpc") && name.kind == TokenKind::Word => {
                let start = rest.iter().position(|token| token.is("{"));
                let (signature, options) = rest.split_at(start.unwrap_or(rest.len()));
                let is_stream = |three: &[Token]| {
                    three[0].is("(") && three[1].is("stream") && !three[2].is(")")
                };
                let options = statements(options.get(1..).unwrap_or_default());
                methods.push(Method {
                    name: name.text.to_owned(),
                    line: keyword.line,
                    is_streaming: signature.windows(3).any(is_stream),
                    bindings: options.into_iter().flat_map(bindings).collect(),
                });
            }
            [first, ..] if !["option", ";", "}"].iter().any(|known| first.is(known)) => {
                faults.push(Malformed::at(first.line, "expected `rpc` or `option`"));
            }
            _ => {}
        }
    }
    methods
}

/// The bindings of one option of a method, with its additional ones.
fn bindings(option: &[Token]) -> Vec<HttpBinding> {
    let name = option.get(2).map(|name| name.text.trim_start_matches('.'));
    if name != Some(HTTP_OPTION) {
        return Vec::new();
    }
    let mut bindings = Vec::new();
    let mut custom_method = None;
    let mut custom_path = None;
    for (position, key) in option.iter().enumerate() {
        let after = option.get(position + 2..).unwrap_or_default();
        let pieces = after
            .iter()
            .take_while(|token| token.kind == TokenKind::Text);
        if key.kind != TokenKind::Word {
            continue;
        }
        let value: String = pieces.map(|piece| piece.text).collect();
        let mut found = None;
        match key.text.rsplit('.').next().unwrap_or_default() {
            _ if value.is_empty() => {}
            "kind" => custom_method = Some(value),
            "path" => custom_path = Some(value),
            method if HTTP_METHODS.contains(&method) => found = Some((method.to_owned(), value)),
            _ => {}
        }
        if custom_method.is_some() && custom_path.is_some() {
            found = custom_method.take().zip(custom_path.take());
        }
        bindings.extend(found.map(|(method, path)| HttpBinding {
            method: method.to_uppercase(),
            path,
            line: key.line,
        }));
    }
    bindings
}

fn depth_change(token: &Token) -> i32 {
    i32::from(token.is("{")) - i32::from(token.is("}"))
}

/// Splits tokens after each semicolon or block that stands in no other block.
fn statements<'a, 't>(tokens: &'a [Token<'t>]) -> Vec<&'a [Token<'t>]> {
    let mut depth = 0;
    let ends_statement = |token: &Token| {
        depth = (depth + depth_change(token)).max(0);
        depth == 0 && (token.is(";") || token.is("}"))
    };
    tokens.split_inclusive(ends_statement).collect()
}

fn tokenize(text: &str) -> Vec<Token<'_>> {
    let is_word = |c: char| c.is_alphanumeric() || c == '_' || c == '.';
    let mut tokens = Vec::new();
    let mut rest = text.trim_start_matches('\u{feff}');
    let mut line = 1;
    while let Some(first) = rest.chars().next() {
        let (kind, length) = if rest.starts_with("//") {
            (None, rest.find('\n').unwrap_or(rest.len()))
        } else if let Some(comment) = rest.strip_prefix("/*") {
            let end = comment.find("*/");
            (None, end.map_or(rest.len(), |end| end + "/**/".len()))
        } else if first == '"' || first == '\'' {
            (Some(TokenKind::Text), string_length(rest, first))
        } else if is_word(first) {
            let end = rest.find(|c| !is_word(c));
            (Some(TokenKind::Word), end.unwrap_or(rest.len()))
        } else if first.is_whitespace() {
            (None, first.len_utf8())
        } else {
            (Some(TokenKind::Punctuation), first.len_utf8())
        };
        let (written, after) = rest.split_at(length);
        if let Some(kind) = kind {
            let text = match kind {
                TokenKind::Text => written.trim_matches(first),
                _ => written,
            };
            tokens.push(Token { kind, text, line });
        }
        line += written.matches('\n').count() as u32;
        rest = after;
    }
    tokens
}

/// The length of the string that `text` starts with. One that is not closed ends with its line.
fn string_length(text: &str, quote: char) -> usize {
    let mut is_escaped = false;
    for (position, c) in text.char_indices().skip(1) {
        if c == '\n' || c == quote && !is_escaped {
            return position + 1;
        }
        is_escaped = c == '\\' && !is_escaped;
    }
    text.len()
}

#[cfg(test)]
mod tests {
    use super::*;

    const SHOP: &str = r#"syntax = "proto3";
/* service Old { rpc Gone(A) returns (A); } */
message service { string rpc = 1 [json_name = "}é"]; }
service Orders {
  option (owner) = { team: "shop" };
  rpc Place(A) returns (A) { // rpc Hidden(A) returns (A);
    option (google.api.http) = {
      post: "/v1/" "orders" body: "*"
      additional_bindings { custom: { kind: "HEAD" path: "/v1/ping" } }
    };
  };
  rpc Watch(A) returns (stream A) { option (google.api.http).get = '/v1/watch'; }
  rpc Keep(stream) returns (A);
}
package shop.v1;
"#;

    #[test]
    fn services_have_their_methods_and_bindings() {
        let parsed = parse(SHOP);
        assert_eq!(parsed.faults, []);
        let [service] = &parsed.value[..] else {
            panic!("{:?}", parsed.value);
        };
        assert_eq!((&*service.package, &*service.name), ("shop.v1", "Orders"));
        let mut rows = Vec::new();
        for method in &service.methods {
            rows.push(format!(
                "{} {} {}",
                method.line, method.name, method.is_streaming
            ));
            for HttpBinding { method, path, line } in &method.bindings {
                rows.push(format!("{line} {method} {path}"));
            }
        }
        let expected = [
            "6 Place false",
            "8 POST /v1/orders",
            "9 HEAD /v1/ping",
            "12 Watch true",
            "12 GET /v1/watch",
            "13 Keep false",
        ];
        assert_eq!(rows, expected);
    }

    #[test]
    fn a_service_that_breaks_off_is_a_fault() {
        let start = SHOP.find("Orders {").unwrap() + "Orders {".len();
        let end = SHOP.find("}\npackage").unwrap();
        for (cut, _) in SHOP.char_indices() {
            let has_faults = !parse(&SHOP[..cut]).faults.is_empty();
            assert!(has_faults || !(start..=end).contains(&cut), "{cut}");
        }
    }
}
