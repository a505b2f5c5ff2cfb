//! Runs `full` on the shapes that turn work quadratic, each at a usual size and at ten times that.

use std::fmt::Write as _;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use clap::Args;

use crate::cost::Cost;
use crate::{Result, build, output};

#[derive(Args)]
pub struct Scale {
    /// Also measure ten distinct copies of this git repository's files against one
    #[arg(long, value_name = "DIR")]
    tenfold: Option<PathBuf>,
    /// A build of coderec [default: build this one]
    #[arg(long, value_name = "FILE")]
    coderec: Option<PathBuf>,
    /// Leave the large repositories in this folder, and measure nothing
    #[arg(long, value_name = "DIR")]
    keep: Option<PathBuf>,
}

/// Commits, as `git fast-import` reads them.
#[derive(Default)]
struct History {
    stream: Vec<u8>,
    commits: usize,
}

impl History {
    fn commit<T: AsRef<[u8]>>(
        &mut self,
        message: &str,
        files: impl IntoIterator<Item = (String, T)>,
    ) {
        self.commits += 1;
        // Fixed dates, a minute apart, make the repository the same on every run.
        let time = 1_500_000_000 + self.commits * 60;
        let length = message.len();
        self.stream.extend(
            format!(
                "commit refs/heads/main\ncommitter test <test@example.com> {time} +0000\ndata {length}\n{message}\n"
            )
            .bytes(),
        );
        for (path, content) in files {
            self.stream.extend(
                format!("M 100644 inline {path}\ndata {}\n", content.as_ref().len()).bytes(),
            );
            self.stream.extend(content.as_ref());
        }
    }

    fn of(files: impl IntoIterator<Item = (String, String)>) -> Self {
        let mut history = Self::default();
        history.commit(
            "Add the files",
            files
                .into_iter()
                .chain([("package.json".into(), r#"{"main":"src/f0.ts"}"#.into())]),
        );
        history
    }

    fn check_out(self, root: &Path) -> Result<()> {
        fs::create_dir_all(root)?;
        let git = |args: &[&str]| {
            let mut command = Command::new("git");
            command.args(args).current_dir(root);
            command
        };
        output(&mut git(&["init", "-q", "-b", "main"]))?;
        let stream = root.join(".git/stream");
        fs::write(&stream, self.stream)?;
        output(git(&["fast-import", "--quiet"]).stdin(fs::File::open(&stream)?))?;
        fs::remove_file(stream)?;
        output(&mut git(&["reset", "-q", "--hard"])).map(drop)
    }
}

/// The path and the text of file number `at`, in a binary tree of `all` files that import their
/// children. `more` is added to its end.
fn linked(at: usize, all: usize, folder: impl Fn(usize) -> String, more: &str) -> (String, String) {
    let below = || (2 * at + 1..=2 * at + 2).filter(|child| *child < all);
    let imports: String = below()
        .map(|child| {
            format!(
                "import {{ f{child} }} from '../{}/f{child}';\n",
                folder(child)
            )
        })
        .collect();
    let calls: String = below().map(|child| format!(" + f{child}(x)")).collect();
    (
        format!("{}/f{at}.ts", folder(at)),
        format!("{imports}export function f{at}(x: number) {{\n  return {at}{calls};\n}}\n{more}"),
    )
}

/// The folder of file number `at`, when there are fifty files to a folder.
fn spread(at: usize) -> String {
    if at == 0 {
        "src".into()
    } else {
        format!("part{}", at / 50)
    }
}

fn one_folder(size: usize) -> History {
    History::of((0..size).map(|at| linked(at, size, |_| "src".into(), "")))
}

fn one_cycle(size: usize) -> History {
    History::of((0..size).flat_map(|at| {
        let next = (at + 1) % size;
        let code =
            format!("from m{next} import f{next}\n\n\ndef f{at}(x):\n    return f{next}(x - 1) if x else {at}\n");
        [(format!("m{at}/__init__.py"), format!("from .core import f{at}\n")), (format!("m{at}/core.py"), code)]
    }))
}

fn one_name(size: usize) -> History {
    let more = |at| {
        format!(
            "export class C{at} {{\n  run(next) {{ return next.run({at}); }}\n}}\nexport function run() {{ return new C{at}(); }}\n"
        )
    };
    History::of((0..size / 2).map(|at| linked(at, size / 2, spread, &more(at))))
}

fn alike(size: usize) -> History {
    let body = (0..30).fold(String::new(), |mut all, number| {
        let _ = writeln!(
            all,
            "  if (order.lines[{number}] > limit) total += price(order, {number});"
        );
        all
    });
    let more = format!(
        "export function sum(order, limit, price) {{\n  let total = 0;\n{body}  return total;\n}}\n"
    );
    History::of((0..size).map(|at| linked(at, size, spread, &more)))
}

fn wide_commits(size: usize) -> History {
    let files =
        |round: usize| (0..size).map(move |at| linked(at, size, spread, &format!("// {round}\n")));
    let mut history = History::of(files(0));
    for round in 1..4 {
        history.commit(
            "Fix a race everywhere, because it lost orders",
            files(round),
        );
    }
    history
}

fn long_history(size: usize) -> History {
    let mut history = History::of((0..500).map(|at| linked(at, 500, spread, "")));
    for round in 1..size {
        let files = [round * 7 % 500, round * 13 % 500]
            .map(|at| linked(at, 500, spread, &format!("// {round}\n")));
        history.commit(&format!("Fix case {round}"), files);
    }
    history
}

/// `copies` of the files of `repository`. A last line makes each source file differ from its twins.
fn copied(repository: &Path, copies: usize) -> Result<History> {
    let files = output(
        Command::new("git")
            .args(["ls-files", "-z"])
            .current_dir(repository),
    )?;
    let mut history = History::default();
    let copy = |at: usize, file: &str| {
        let mut bytes = fs::read(repository.join(file)).ok()?;
        bytes.extend(
            crate::comment(file)
                .map(|mark| format!("\n{mark} copy {at}\n"))
                .unwrap_or_default()
                .bytes(),
        );
        Some((format!("copy{at}/{file}"), bytes))
    };
    history.commit(
        "Add the copies",
        (0..copies).flat_map(|at| files.split('\0').filter_map(move |file| copy(at, file))),
    );
    Ok(history)
}

type Shape = fn(usize) -> History;

const SHAPES: [(&str, usize, Shape); 6] = [
    ("files in one folder", 20_000, one_folder),
    ("modules in one cycle", 5_000, one_cycle),
    ("functions of one name", 10_000, one_name),
    ("near-identical files", 5_000, alike),
    ("files that each commit touches", 20_000, wide_commits),
    ("commits", 200_000, long_history),
];

impl Scale {
    pub fn run(self) -> Result<()> {
        let coderec = fs::canonicalize(self.coderec.clone().map_or_else(build, Ok)?)?;
        let measure = |history: History| {
            let scratch = tempfile::tempdir()?;
            history.check_out(&scratch.path().join("source"))?;
            let mut command = Command::new(&coderec);
            Cost::of(
                command
                    .args(["full", "source", "--out", "cid", "-q"])
                    .current_dir(&scratch)
                    .env("CODEREC_CACHE_DIR", scratch.path().join("cache")),
            )
        };
        let row = |name: &str, size: usize, make: &dyn Fn(usize) -> Result<History>| {
            if let Some(dir) = &self.keep {
                return make(size)?.check_out(&dir.join(name.replace(' ', "-")));
            }
            let small = measure(make(size / 10)?)?;
            let large = measure(make(size)?)?;
            println!(
                "| {size} {name} | {:.1} | {:.1} | {:.0} |",
                large.cpu,
                large.cpu / small.cpu,
                large.memory
            );
            Ok(())
        };
        println!(
            "| Shape | CPU seconds | Times that of a tenth | Peak megabytes |\n|---|--:|--:|--:|"
        );
        for (name, size, shape) in SHAPES {
            row(name, size, &|size| Ok(shape(size)))?;
        }
        if let Some(repository) = &self.tenfold {
            row("copies of a repository", 10, &|copies| {
                copied(repository, copies)
            })?;
        }
        Ok(())
    }
}
