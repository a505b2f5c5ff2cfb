//! English plurals, as far as frameworks derive names from them.

const IRREGULAR: [(&str, &str); 6] = [
    ("person", "people"),
    ("child", "children"),
    ("datum", "data"),
    ("medium", "media"),
    ("index", "indices"),
    ("movie", "movies"),
];
const UNCOUNTED: [&str; 6] = [
    "news",
    "series",
    "species",
    "information",
    "equipment",
    "metadata",
];

pub fn singular(word: &str) -> String {
    const ENDINGS: [(&str, &str); 11] = [
        ("ss", "ss"),
        ("us", "us"),
        ("ies", "y"),
        ("sses", "ss"),
        ("tuses", "tus"),
        ("iases", "ias"),
        ("xes", "x"),
        ("ches", "ch"),
        ("shes", "sh"),
        ("lves", "lf"),
        ("s", ""),
    ];
    let irregular = IRREGULAR.iter().map(|(one, many)| (*many, *one));
    let mut rules = UNCOUNTED
        .iter()
        .map(|word| (*word, *word))
        .chain(irregular)
        .chain(ENDINGS);
    rules
        .find_map(|(many, one)| Some(word.strip_suffix(many)?.to_owned() + one))
        .unwrap_or_else(|| word.to_owned())
}

pub(crate) fn plural(word: &str) -> String {
    let irregular = IRREGULAR
        .iter()
        .find_map(|(one, many)| Some(word.strip_suffix(one)?.to_owned() + many));
    let ends = |endings: &[&str]| endings.iter().any(|ending| word.ends_with(ending));
    irregular.unwrap_or_else(|| match word.strip_suffix('y') {
        Some(stem) if !stem.ends_with(['a', 'e', 'o', 'u']) => format!("{stem}ies"),
        _ if ends(&["ss", "us", "x", "ch", "sh"]) => format!("{word}es"),
        _ if ends(&["s"]) || ends(&UNCOUNTED) => word.to_owned(),
        _ => format!("{word}s"),
    })
}

/// `loan_table` for `LoanTable` or `loanTable`.
pub fn snake_case(name: &str) -> String {
    let mut snake = String::new();
    let mut is_in_word = false;
    for c in name.chars() {
        if c.is_uppercase() && is_in_word {
            snake.push('_');
        }
        snake.extend(c.to_lowercase());
        is_in_word = c.is_lowercase() || c.is_numeric();
    }
    snake
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_number_gives_the_other() {
        for (one, many) in [
            ("key", "keys"),
            ("category", "categories"),
            ("search", "searches"),
            ("status", "statuses"),
            ("sales_person", "sales_people"),
            ("news", "news"),
        ] {
            assert_eq!(
                (singular(many), plural(one), singular(one)),
                (one.to_owned(), many.to_owned(), one.to_owned())
            );
        }
    }
}
