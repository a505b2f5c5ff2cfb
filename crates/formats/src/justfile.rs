//! The recipes of a justfile. `just` has no parser apart from the whole program, so the first line
//! of each item is read here.

use crate::shell::Snippet;

#[derive(Debug, Default)]
pub struct Justfile {
    pub recipes: Vec<Recipe>,
    /// The other words that `just` takes in place of a recipe: aliases and modules.
    pub other_names: Vec<Name>,
    /// The paths of the files that it imports.
    pub imports: Vec<Name>,
}

#[derive(Debug)]
pub struct Recipe {
    pub name: Name,
    /// Without its indentation, and without the `@` and `-` before a line.
    pub body: Snippet,
}

#[derive(Debug)]
pub struct Name {
    pub text: String,
    pub line: u32,
}

const LONG_QUOTES: [&str; 3] = ["'''", "\"\"\"", "```"];

pub fn parse(text: &str) -> Justfile {
    let mut justfile = Justfile::default();
    let mut lines = text
        .trim_start_matches('\u{feff}')
        .lines()
        .zip(1..)
        .peekable();
    while let Some((first, line)) = lines.next() {
        if first.starts_with(['#', '[', ' ', '\t']) {
            continue;
        }
        let mut head = first.to_owned();
        let mut last_line = line;
        while head.ends_with('\\')
            && let Some((next, number)) = lines.next()
        {
            head.pop();
            head.push_str(next);
            last_line = number;
        }
        // A string of several lines may have anything at the start of one.
        let is_open = |quote: &&str| head.matches(quote).count() % 2 == 1;
        if let Some(quote) = LONG_QUOTES.into_iter().find(is_open) {
            lines.find(|(next, _)| next.contains(quote));
        }

        let name = |text: &str| Name {
            text: text.to_owned(),
            line,
        };
        let (keyword, rest) = split_name(head.trim_start_matches('@'));
        let argument = rest.trim_start_matches('?').trim_start();
        if is_recipe(rest) && !keyword.is_empty() {
            let mut body = String::new();
            let is_in_body =
                |(next, _): &(&str, u32)| next.is_empty() || next.starts_with([' ', '\t']);
            while let Some((next, _)) = lines.next_if(is_in_body) {
                let is_continued = body.ends_with("\\\n");
                let marks: &[char] = if is_continued { &[] } else { &['@', '-'] };
                body.push_str(next.trim_start().trim_start_matches(marks));
                body.push('\n');
            }
            justfile.recipes.push(Recipe {
                name: name(keyword),
                body: Snippet {
                    text: body,
                    line: last_line + 1,
                },
            });
        } else if matches!(keyword, "alias" | "mod") {
            justfile.other_names.push(name(split_name(argument).0));
        } else if keyword == "import"
            && let Some(path) = argument.split(['\'', '"']).nth(1)
        {
            justfile.imports.push(name(path));
        }
    }
    justfile
}

fn split_name(text: &str) -> (&str, &str) {
    let end = text.find(|c: char| !c.is_ascii_alphanumeric() && c != '_' && c != '-');
    text.split_at(end.unwrap_or(text.len()))
}

/// Whether what follows a name is parameters and a colon, and not the `:=` of an assignment.
fn is_recipe(rest: &str) -> bool {
    let mut open_quote = None;
    for (index, character) in rest.char_indices() {
        match (open_quote, character) {
            (Some(quote), _) if quote == character => open_quote = None,
            (None, '\'' | '"' | '`') => open_quote = Some(character),
            (None, '#') => return false,
            (None, ':') => return !rest[index..].starts_with(":="),
            _ => {}
        }
    }
    false
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_recipes_aliases_and_modules_are_names() {
        let justfile = parse(
            "\u{feff}set shell := ['sh']\nurl := 'http://a'\nhelp := '''\nusage: just\n'''\n\
             alias f := fmt\nmod? web\nimport? 'ci.just'\n[private]\n@fmt to='a:=b' \\\n  *rest: lint\n\
             \t@cargo fmt \\\n\t  --all\r\nimport:\n",
        );
        let recipes: Vec<_> = justfile
            .recipes
            .iter()
            .map(|recipe| (&*recipe.name.text, recipe.body.line, &*recipe.body.text))
            .collect();
        assert_eq!(
            recipes,
            [("fmt", 12, "cargo fmt \\\n--all\n"), ("import", 15, "")]
        );
        let others: Vec<_> = justfile
            .other_names
            .iter()
            .map(|name| &*name.text)
            .collect();
        assert_eq!(others, ["f", "web"]);
        assert_eq!(justfile.imports[0].text, "ci.just");
    }
}
