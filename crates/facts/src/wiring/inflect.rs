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
        .map(|it| (*it, *it))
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
    let ends = |endings: &[&str]| endings.iter().any(|it| word.ends_with(it));
    irregular.unwrap_or_else(|| match word.strip_suffix('y') {
        Some(stem) if !stem.ends_with(['a', 'e', 'o', 'u']) => format!("{stem}ies"),
        _ if ends(&["ss", "us", "x", "ch", "sh"]) => format!("{word}es"),
        _ if ends(&["s"]) || ends(&UNCOUNTED) => word.to_owned(),
        _ => format!("{word}s"),
    })
}

/// `loan_table` for `LoanTable` or `loanTable`.
pub fn snake_case(name: &str) -> String {
    let starts_word = |at: usize, c: char| {
        c.is_uppercase() && name[..at].ends_with(|it: char| it.is_lowercase() || it.is_numeric())
    };
    name.char_indices()
        .flat_map(|(at, c)| {
            starts_word(at, c)
                .then_some('_')
                .into_iter()
                .chain(c.to_lowercase())
        })
        .collect()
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
