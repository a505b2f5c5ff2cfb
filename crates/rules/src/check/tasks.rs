//! The names that a repository's task runners know.

use std::collections::BTreeSet;

use coderec_formats::Format;
use coderec_semantic::Graph;
use coderec_source::{path, pattern};

/// The tasks of one runner, in all of its files together, since a document seldom says in which
/// folder to run one.
#[derive(Default)]
struct Runner {
    names: BTreeSet<String>,
    /// The starts and the ends of Make's patterns.
    patterns: Vec<(String, String)>,
    /// Whether it has tasks that cannot be listed.
    is_open: bool,
}

#[derive(Default)]
pub struct Tasks {
    npm: Runner,
    composer: Runner,
    make: Runner,
    just: Runner,
}

impl Runner {
    fn add_makefile(&mut self, text: &str, has: impl Fn(&str) -> bool) {
        for head in pattern!(r"(?m)^([^\s#:=][^#:=\n]*)::?(?:$|[^=])")
            .captures_iter(text)
            .filter(|it| {
                !pattern!(r"^(if|else|export|define|\$\((info|warning|error))").is_match(&it[1])
            })
        {
            for target in head[1].split_whitespace() {
                match target.split_once('%') {
                    // A variable for a file's name is no task.
                    _ if target.contains('$') => self.is_open |= !target.contains(['/', '.']),
                    Some((start, end)) => self.patterns.push((start.to_owned(), end.to_owned())),
                    None => _ = self.names.insert(target.to_owned()),
                }
            }
        }
        let mut included = pattern!(r"(?m)^[-s]?include +(.*)").captures_iter(text);
        self.is_open |= text.contains("$(eval")
            || self.names.contains(".DEFAULT")
            || included.any(|it| {
                !it[1]
                    .split_whitespace()
                    .all(|it| it.contains(".env") || has(it))
            });
    }
}

impl Tasks {
    pub fn of(graph: &Graph) -> Self {
        let project = &graph.project;
        let mut all = Self::default();
        for package in &graph.packages.all {
            let runner = match path::name(&project[package.manifest].path) {
                "package.json" => &mut all.npm,
                "composer.json" => &mut all.composer,
                _ => continue,
            };
            runner
                .names
                .extend(package.data["scripts"].entries().map(|it| it.0.to_owned()));
        }
        for (_, file) in project.files() {
            let name = path::name(&file.path);
            let text = || project.tree().read_text(&file.path).unwrap_or_default();
            if Format::Makefile.matches(&file.path) {
                all.make.add_makefile(&text(), |it| {
                    path::join(path::parent(&file.path), it).is_some_and(|it| {
                        project.id(&it).is_some() && Format::Makefile.matches(&it)
                    })
                });
                all.make.is_open |= name.ends_with(".am") || name.ends_with(".in");
            } else if name == "CMakeLists.txt" {
                all.make.is_open = true;
            } else if Format::Justfile.matches(&file.path) {
                let text = text();
                let heads = pattern!(
                    r"(?m)^(?:alias +([\w-]+)|mod\?? +([\w-]+)|@?([\w-]+)(?: [^\n]*?)?:(?:$|[^=]))"
                );
                all.just
                    .names
                    .extend(heads.captures_iter(&text).filter_map(|it| {
                        Some(it.iter().skip(1).flatten().next()?.as_str().to_owned())
                    }));
            }
        }
        all
    }

    /// Whether `runner` has the task `name`, and the file that would define it. Nothing, if that
    /// cannot be known.
    pub fn has(&self, runner: &str, name: &str) -> Option<(bool, &'static str)> {
        let (known, place) = match runner {
            "make" => (&self.make, "Makefile"),
            "just" => (&self.just, "justfile"),
            "composer" => (&self.composer, "`composer.json`"),
            _ => (&self.npm, "`package.json`"),
        };
        let is_there = known.names.contains(name)
            || known
                .patterns
                .iter()
                .any(|(start, end)| name.starts_with(start) && name.ends_with(end));
        (is_there || !known.is_open && !known.names.is_empty()).then_some((is_there, place))
    }
}
