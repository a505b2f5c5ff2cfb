//! Whatever is done to a tree, a refreshed codemap equals a full build, and keeps its invariants.

use std::collections::BTreeSet;
use std::fs;

use fastrand::Rng;
use rayon::prelude::*;

use crate::json::{Json, entries, list, text};
use crate::repo::Repo;

const FILES: [&str; 5] = [
    "structure",
    "dependencies",
    "functions",
    "warnings",
    "state",
];

fn path(rng: &mut Rng) -> String {
    format!(
        "{}m{}{}.ts",
        ["", "a/", "a_old/"][rng.usize(..3)],
        rng.usize(..4),
        ["", ".old"][usize::from(rng.u8(..5) == 0)]
    )
}

/// A module that imports and calls some of `others`.
fn module(rng: &mut Rng, own: &str, others: &[String]) -> String {
    let up = if own.contains('/') { "../" } else { "./" };
    let chosen: Vec<&String> = others.iter().filter(|_| rng.bool()).collect();
    let imports = chosen.iter().enumerate().map(|(at, imported)| {
        format!(
            "import {{ run as run{at} }} from \"{up}{}\";\n",
            imported.trim_end_matches(".ts")
        )
    });
    let calls: String = (0..chosen.len())
        .map(|at| format!("  run{at}();\n"))
        .collect();
    imports.collect::<String>()
        + &format!(
            "export function run() {{\n{calls}  return {};\n}}\n",
            rng.u8(..3)
        )
}

/// Without its times, the counters of its run and the commits of `state.json` itself.
fn timeless(dir: &std::path::Path, name: &str) -> Json {
    let mut all: serde_json::Value =
        serde_json::from_str(&fs::read_to_string(dir.join(format!("{name}.json"))).unwrap())
            .unwrap();
    all.as_object_mut()
        .unwrap()
        .retain(|key, _| !key.ends_with("_at") && !key.ends_with("_commit"));
    if let Some(metadata) = all["build_metadata"].as_object_mut() {
        metadata.retain(|key, _| !["files_analyzed", "files_reused"].contains(&key.as_str()));
    }
    all.into()
}

fn assert_invariants([structure, dependencies, functions, _, state]: &[Json; 5]) {
    let keys = |object: &Json| entries(object).keys().cloned().collect::<Vec<_>>();
    assert_eq!(
        [keys(&dependencies["graph"]), keys(&state["per_file_state"])],
        [(); 2].map(|()| keys(&structure["files"]))
    );
    let imports = |key: &str, is_reversed: bool| -> BTreeSet<String> {
        let ends = |own: &str, edge: &Json| {
            if is_reversed {
                [text(&edge["path"]), own].join(" ")
            } else {
                [own, text(&edge["path"])].join(" ")
            }
        };
        entries(&dependencies["graph"])
            .iter()
            .flat_map(|(own, file)| {
                list(&file[key])
                    .iter()
                    .map(|edge| format!("{} {} {}", ends(own, edge), edge["symbols"], edge["kind"]))
                    .collect::<Vec<_>>()
            })
            .collect()
    };
    assert_eq!(imports("imports_from", false), imports("imported_by", true));
    let all: Vec<Json> = entries(&functions["files"])
        .values()
        .flat_map(|file| list(&file["functions"]).to_vec())
        .collect();
    let calls = |key: &'static str| {
        all.iter().flat_map(move |own| {
            list(&own[key])
                .iter()
                .map(move |other| (text(&own["qualified_name"]), text(other)))
        })
    };
    assert_eq!(
        calls("calls").collect::<BTreeSet<_>>(),
        calls("called_by").map(|(a, b)| (b, a)).collect()
    );
}

#[test]
fn a_refreshed_map_equals_a_full_build() {
    (0..3).into_par_iter().for_each(|seed| {
        let mut rng = Rng::with_seed(seed);
        let repo = Repo::new("-- main.ts --\nimport { run } from \"./m0\";\nrun();\n");
        let mut files: Vec<String> = Vec::new();
        for step in 0..8 {
            for _ in 0..rng.usize(1..4) {
                let new = path(&mut rng);
                let old = (!files.is_empty()).then(|| rng.usize(..files.len()));
                match (rng.u8(..5), old) {
                    (0, Some(at)) => fs::remove_file(repo.root.join(files.remove(at))).unwrap(),
                    (1, Some(at)) if !files.contains(&new) => {
                        repo.write(&new, fs::read(repo.root.join(&files[at])).unwrap());
                        fs::remove_file(repo.root.join(std::mem::replace(&mut files[at], new)))
                            .unwrap();
                    }
                    (2, Some(at)) => repo.write(&files[at], module(&mut rng, &files[at], &files)),
                    _ => {
                        repo.write(&new, module(&mut rng, &new, &files));
                        files.extend((!files.contains(&new)).then_some(new));
                    }
                }
            }
            if rng.bool() {
                repo.commit("Change some files");
            }
            assert_eq!(
                [
                    repo.ask(&["map"]).code,
                    repo.ask(&["map", "--full", "--no-cache", "--out", "out"])
                        .code
                ],
                [0, 0]
            );
            let [refreshed, built] = [repo.root.join(".codemap"), repo.out.clone()]
                .map(|dir| FILES.map(|name| timeless(&dir, name)));
            assert_eq!(refreshed, built, "seed {seed}, step {step}");
            assert_invariants(&refreshed);
            fs::remove_dir_all(&repo.out).unwrap();
        }
    });
}
