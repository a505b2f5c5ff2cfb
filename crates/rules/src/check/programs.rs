//! The programs that a repository builds, and the flags that their parsers declare.

use std::collections::BTreeSet;

use coderec_semantic::{FileId, FileRole, Graph};
use coderec_source::{path, pattern};
use coderec_syntax::Family;
use rustc_hash::{FxHashMap, FxHashSet};

/// A parser is looked for in at most this many of the files that a script imports.
const MOST_FILES: usize = 400;

/// The flags of a program and of all its subcommands together.
#[derive(Default)]
pub(crate) struct Flags {
    names: BTreeSet<String>,
    has_parser: bool,
    /// Whether it takes flags that cannot be listed.
    is_open: bool,
    takes_prefixes: bool,
    takes_negations: bool,
}

impl Flags {
    /// argparse, optparse, click, commander and those of the same form.
    fn add_script(&mut self, text: &str) {
        for call in pattern!(r#"\b(?:add_argument|add_option|option|requiredOption|helpOption|Option|createOption)\(\s*[\[(]?\s*((?:["'`][^"'`\n]*["'`]\s*,?\s*)*)(\S?)"#).captures_iter(text) {
            let flags: Vec<&str> = pattern!(r"(?:^|[^\w-])(--?[A-Za-z0-9][\w-]*)").captures_iter(&call[1]).filter_map(|it| Some(it.get(1)?.as_str())).collect();
            // What has a name and no dashes is a positional argument, or else another library's
            // option.
            self.is_open |= flags.is_empty() && (call[1].is_empty() && call[0].starts_with("add_") || !call[1].is_empty() && !call[0].starts_with("add_argument"));
            self.has_parser |= !flags.is_empty() || call[0].starts_with("add_argument");
            self.names.extend(flags.into_iter().map(str::to_owned));
        }
        self.has_parser |= text.contains("ArgumentParser(");
        self.takes_prefixes |= text.contains("argparse") && !text.contains("allow_abbrev=False");
        self.takes_negations |= text.contains("BooleanOptionalAction");
        self.is_open |= pattern!(r"parse_known_args|REMAINDER|ignore_unknown_options|allowUnknownOption|passThroughOptions|\btyper\b|\byargs\b|execute_from_command_line|BaseCommand").is_match(text);
        // A script may look for a flag by itself, before its parser does.
        if text.contains(".argv") {
            self.names.extend(
                pattern!(r#"["'](--?[a-z][\w-]*)["']"#)
                    .captures_iter(text)
                    .map(|it| it[1].to_owned()),
            );
        }
    }

    /// cobra with pflag, and the standard library.
    fn add_go(&mut self, text: &str) {
        let form = pattern!(
            r#"(?:[Ff]lags?\w*(?:\(\))?|\bfs?)\.(?:String|Bool|U?[Ii]nt|Float|Duration|Count|Var|IP|Bytes|Func|Text)\w*\(\s*(?:[^,"]*,\s*)?(?:"([\w.-]+)"(?:,\s*"(\w)")?)?"#
        );
        for call in form.captures_iter(text) {
            (self.has_parser, self.is_open) = (true, self.is_open || call.get(1).is_none());
            self.names.extend(
                call.iter()
                    .skip(1)
                    .flatten()
                    .flat_map(|it| ["-", "--"].map(|dashes| format!("{dashes}{}", it.as_str()))),
            );
        }
        self.is_open |= pattern!(
            r"DisableFlagParsing|UnknownFlags|AddGoFlagSet|AddFlags\(|urfave/cli|alecthomas/k"
        )
        .is_match(text);
    }

    fn add_clap(&mut self, text: &str) {
        let fields = pattern!(
            r"#\[(?:arg|clap|structopt)\(((?s).*?)\)\]\s*((?:(?://.*|#\[.*)\s*)*)(?:pub(?:\(\w+\))? +)?(?:r#)?(\w+) *:"
        );
        for field in fields.captures_iter(text) {
            let has = |key: &str| {
                field[1]
                    .split(',')
                    .chain(field[2].split(['(', ',', ')']))
                    .any(|it| it.trim() == key)
            };
            self.names
                .extend(has("long").then(|| format!("--{}", field[3].replace('_', "-"))));
            self.names
                .extend(has("short").then(|| format!("-{}", &field[3][..1])));
            self.has_parser = true;
        }
        if !text.contains("clap") && !text.contains("structopt") {
            return;
        }
        for named in pattern!(r#"\b(?:long|short|long_flag|short_flag|\w*alias(?:es)?)(?: *= *|\()(&?\[[^\]]*\]|"[^"]*"|'.')|arg!\(([^"]*)"#).captures_iter(text) {
            let words = pattern!(r"\w[\w-]*").find_iter(named.get(1).or(named.get(2)).map_or("", |it| it.as_str()));
            self.names.extend(words.map(|it| format!("{}{}", if it.len() == 1 { "-" } else { "--" }, it.as_str())));
            self.has_parser = true;
        }
        self.takes_prefixes |= text.contains("infer_long_args");
        self.is_open |= pattern!(r"external_subcommand|trailing_var_arg|\.long\([^\x22]|\blong *= *[A-Za-z]|clap_verbosity|rename_all *= *\x22[^k][^\x22]*\x22\)\]\s*(pub )?struct").is_match(text);
    }

    /// Whether it has `flag`. Nothing, if that cannot be known.
    pub fn has(&self, flag: &str) -> Option<bool> {
        let is_there = self.names.contains(flag)
            || ["-h", "--help", "-help", "--version", "-V"].contains(&flag)
            || self.takes_prefixes && self.names.iter().any(|it| it.starts_with(flag))
            || self.takes_negations && self.names.contains(&flag.replacen("--no-", "--", 1))
            // Short flags may be joined, to each other or to a value.
            || !flag.starts_with("--") && flag.get(..2).is_some_and(|it| self.names.contains(it));
        (self.has_parser && (is_there || !self.is_open)).then_some(is_there)
    }

    pub fn nearest(&self, flag: &str) -> Option<&str> {
        let shared = |it: &&String| {
            it.bytes()
                .zip(flag.bytes())
                .take_while(|(a, b)| a == b)
                .count()
        };
        self.names
            .iter()
            .max_by_key(shared)
            .filter(|it| shared(it) > 4)
            .map(String::as_str)
    }

    /// Those of the program that starts in `entry`, wherever in what that imports its parser is.
    pub fn of(graph: &Graph, entry: FileId) -> Self {
        let project = &graph.project;
        let mut flags = Self::default();
        let mut files = vec![entry];
        let mut seen = FxHashSet::from_iter([entry]);
        let mut done = 0;
        if project[entry].family() == Some(Family::Go) {
            // Each file of a package may add a command as it is loaded, so there all of the module
            // counts.
            files = project
                .summaries(Family::Go)
                .map(|it| it.0)
                .filter(|it| project[*it].is_product())
                .collect();
            seen.extend(&files);
        }
        while let Some(&file) = files.get(done) {
            done += 1;
            let text = project
                .tree()
                .read_text(&project[file].path)
                .unwrap_or_default();
            match project[file].family() {
                Some(Family::Go) => flags.add_go(&text),
                Some(Family::Rust) => flags.add_clap(&text),
                _ => flags.add_script(&text),
            }
            let imported = graph
                .imports
                .from(file)
                .iter()
                .map(|it| it.to)
                .filter(|it| project[*it].role != FileRole::Test && seen.insert(*it));
            files.extend(
                imported
                    .take(MOST_FILES.saturating_sub(files.len()))
                    .collect::<Vec<_>>(),
            );
        }
        flags
    }
}

/// By its name, the file in which each program starts.
pub(crate) fn entries(graph: &Graph) -> FxHashMap<String, FileId> {
    let project = &graph.project;
    let mut all = FxHashMap::default();
    for package in &graph.packages.all {
        let file = |name: &str| project.id(&path::join(&package.dir, name)?);
        let module = |name: &str| {
            let name = name.split(':').next()?.replace('.', "/");
            ["", "src/"]
                .iter()
                .flat_map(|dir| [".py", "/__init__.py"].map(|end| format!("{dir}{name}{end}")))
                .find_map(|it| file(&it))
        };
        let is_bin = |name: &String| {
            path::name(&project[package.manifest].path) != "package.json"
                || package.data["bin"][name].exists()
                || package.data["bin"].text().is_some() && package.name.as_ref() == Some(name)
        };
        all.extend(
            package
                .commands
                .iter()
                .filter(|it| is_bin(&it.0))
                .filter_map(|(name, run, _)| {
                    Some((name.clone(), file(run).or_else(|| module(run))?))
                }),
        );
        match (path::name(&project[package.manifest].path), &package.name) {
            ("Cargo.toml", Some(name)) => {
                all.extend(package.data["bin"].items().iter().filter_map(|it| {
                    Some((
                        it["name"].text()?.to_owned(),
                        file(it["path"].text().unwrap_or("src/main.rs"))?,
                    ))
                }));
                all.extend(
                    file("src/main.rs")
                        .filter(|_| !package.data["bin"].exists())
                        .map(|it| (name.clone(), it)),
                );
            }
            ("go.mod", Some(name)) => {
                let last = name
                    .rsplit('/')
                    .find(|it| !pattern!(r"^v[0-9]+$").is_match(it))
                    .unwrap_or_default();
                all.extend(
                    file("main.go")
                        .map(|it| (last.split('.').next().unwrap_or_default().to_owned(), it)),
                );
            }
            _ => {}
        }
    }
    let named = pattern!(r"(?:^|/)(?:cmd/([\w-]+)/main\.go|src/bin/([\w-]+)\.rs)$");
    all.extend(project.files().filter_map(|(id, it)| {
        Some((
            named
                .captures(&it.path)?
                .iter()
                .skip(1)
                .flatten()
                .next()?
                .as_str()
                .to_owned(),
            id,
        ))
    }));
    all
}
