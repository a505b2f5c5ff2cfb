//! Cases as data, for the gates here and the rules of `coderec-hunt`.

/// A mark, with its file and line.
pub type Mark = (String, usize, String);

/// Each txtar archive under `tests/cases` without the `<<marks` at the ends of its lines, and those marks.
pub fn cases() -> impl Iterator<Item = (String, Vec<Mark>)> {
    std::fs::read_dir("tests/cases").unwrap().map(|case| {
        let (mut archive, mut marks, mut place) = (String::new(), Vec::new(), (String::new(), 0));
        // A token in a provider's format is split in the file, so that no scanner takes it for a leak.
        for line in std::fs::read_to_string(case.unwrap().path()).unwrap().replace('…', "").lines() {
            let name = line.strip_prefix("-- ").and_then(|it| it.strip_suffix(" --"));
            place = name.map_or((place.0, place.1 + 1), |name| (name.to_owned(), 0));
            let mut parts = line.split("  <<");
            archive += &format!("{}\n", parts.next().unwrap());
            marks.extend(parts.map(|mark| (place.0.clone(), place.1, mark.to_owned())));
        }
        (archive, marks)
    })
}
