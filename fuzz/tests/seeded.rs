//! The fuzz targets on their seeds, and on seeded mutations of those.

use fastrand::Rng;

const PIECES: [&str; 14] = [
    "\n",
    "\"",
    "|",
    "`",
    "é",
    ":",
    "@",
    "[",
    "{",
    " ",
    "\0",
    "\\",
    "L0",
    "99999999999",
];

fn mutated(seed: &[u8], rng: &mut Rng) -> Vec<u8> {
    let mut bytes = seed.to_vec();
    for _ in 0..rng.usize(1..6) {
        let [at, from] = [(); 2].map(|()| rng.usize(..=bytes.len()));
        let (end, other) = (
            (at + rng.usize(..12)).min(bytes.len()),
            bytes[from..].iter().take(40).copied().collect(),
        );
        let piece = if rng.bool() {
            PIECES[rng.usize(..PIECES.len())].as_bytes().to_vec()
        } else {
            other
        };
        bytes.splice(at..end, piece);
    }
    bytes
}

fn holds(target: &str, property: fn(&[u8]), rounds: usize) {
    for file in std::fs::read_dir(format!("seeds/{target}")).unwrap() {
        let (seed, mut rng) = (
            std::fs::read(file.unwrap().path()).unwrap(),
            Rng::with_seed(7),
        );
        property(&seed);
        (0..rounds).for_each(|_| property(&mutated(&seed, &mut rng)));
    }
}

#[test]
fn a_dependency_has_its_line() {
    holds("locks", coderec_fuzz::locks, 100);
}

#[test]
fn no_text_makes_a_partial_cid_valid() {
    holds("cid", coderec_fuzz::cid, 20);
}

#[test]
fn decisions_survive_a_rewrite() {
    holds("triage", coderec_fuzz::triage, 200);
}

#[test]
fn nothing_is_read_into_the_output_of_git() {
    holds("git", coderec_fuzz::git, 200);
}
