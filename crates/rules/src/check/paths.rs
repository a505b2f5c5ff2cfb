//! Whether a path that is written somewhere is in the tree, and if it is not, what may explain
//! that.

use coderec_semantic::{Graph, Project};
use coderec_source::history::Log;
use coderec_source::prose::code;
use coderec_source::{IgnoreRules, path};
use rustc_hash::FxHashMap;

use crate::check::context::conventions;

/// People leave these off when they name a module or a page.
const OPTIONAL_EXTENSIONS: [&str; 12] = [
    "js", "ts", "mjs", "cjs", "tsx", "jsx", "json", "rb", "py", "md", "mdx", "html",
];

/// How many characters of a commit's id are shown.
const SHORT_ID: usize = 8;

pub struct Paths<'g> {
    project: &'g Project,
    log: &'g Log,
    pub ignored: IgnoreRules,
    /// Every file and folder, by its last name in lower case.
    by_name: FxHashMap<String, Vec<&'g str>>,
    /// The names of the folders that a build or an install fills.
    outputs: Vec<&'g str>,
}

impl<'g> Paths<'g> {
    pub fn new(graph: &'g Graph, log: &'g Log) -> Self {
        let project = &graph.project;
        let mut by_name = FxHashMap::<String, Vec<&str>>::default();
        let mut previous = "";
        for file in project.listing().files() {
            // The listing is sorted, so a folder that the previous file lies in is already known.
            for new in path::ancestors(file).take_while(|dir| !path::is_within(previous, dir)) {
                let name = path::name(new).to_lowercase();
                by_name.entry(name).or_default().push(new);
            }
            previous = file;
        }
        let outputs = conventions(graph).flat_map(|pack| &pack.outputs);
        Self {
            project,
            log,
            ignored: project.ignore_rules(),
            by_name,
            outputs: outputs.map(String::as_str).collect(),
        }
    }

    pub fn exists(&self, target: &str) -> bool {
        let listing = self.project.listing();
        if target.is_empty() || listing.has_file(target) || listing.has_folder(target) {
            return true;
        }
        let has_any = |stem: &str, extensions: &[&str]| {
            let mut names = extensions.iter().map(|end| format!("{stem}.{end}"));
            names.any(|name| listing.has_file(&name))
        };
        // TypeScript names a module by the file that it is compiled to.
        let has_source = target
            .strip_suffix(".js")
            .is_some_and(|stem| has_any(stem, &["ts", "tsx"]));
        // What lies behind a link or in a folder that was left out is not known.
        let left_out = listing.left_out().iter().map(|entry| &entry.path);
        let mut unlisted = listing.links().keys().chain(left_out);
        has_source
            || has_any(target, &OPTIONAL_EXTENSIONS)
            || listing
                .hidden()
                .iter()
                .any(|hidden| path::is_within(hidden, target))
            || unlisted
                .any(|other| path::is_within(target, other) || path::is_within(other, target))
    }

    /// Whether `target` is not in the tree, and neither a build nor an install would put it there.
    pub fn is_absent(&self, target: &str) -> bool {
        // The last test is for a rule such as `logs/*`, which ignores only what is in the folder.
        !self.exists(target)
            && !self.is_output(target)
            && !self.ignored.is_ignored(target, true)
            && !self.ignored.is_ignored(target, false)
            && !self.ignored.is_ignored(&format!("{target}/x"), false)
    }

    pub(crate) fn are_absent(&self, targets: &[String]) -> bool {
        targets.iter().all(|target| self.is_absent(target))
    }

    fn is_output(&self, target: &str) -> bool {
        // Tools keep their state under names such as `.venv` and `.env`.
        let is_tool_state = |name: &str| {
            name.strip_prefix('.').is_some_and(|word| {
                !word.is_empty() && word.bytes().all(|byte| byte.is_ascii_lowercase())
            })
        };
        let mut names = target.trim_start_matches(".github").split('/');
        names.any(|name| self.outputs.contains(&name) || is_tool_state(name))
    }

    /// Whether the folder that would hold `target` is in the tree.
    pub(crate) fn has_parent(&self, target: &str) -> bool {
        self.project.listing().has_folder(path::parent(target))
    }

    /// Whether history shows that `target` once existed.
    pub(crate) fn was_removed(&self, target: &str) -> bool {
        self.log.departure(target).is_some()
    }

    /// A sentence on the commit that took `target` away.
    pub fn departure(&self, target: &str) -> Option<String> {
        let (commit, successor) = self.log.departure(target)?;
        let id = code(commit.id.get(..SHORT_ID).unwrap_or_default());
        let commit = format!("commit {id} of {}", commit.date);
        let sentence = match successor.filter(|file| self.project.id(file).is_some()) {
            Some(file) => format!("It was moved in {commit}, and is now {}.", code(file)),
            None => format!("It was removed in {commit}."),
        };
        Some(sentence)
    }

    /// The files and folders that have the last name of `written`, in any case.
    pub(crate) fn namesakes(&self, written: &str) -> &[&'g str] {
        let name = path::name(written.trim_end_matches('/')).to_lowercase();
        self.by_name.get(&name).map_or(&[], Vec::as_slice)
    }

    /// The files and folders whose paths end in `written`, less any `./`, `../` or `/` before it.
    pub(crate) fn ending_in(&self, written: &str) -> Vec<&'g str> {
        let mut tail = written.trim_end_matches('/');
        while let Some(("" | "." | "..", rest)) = tail.split_once('/') {
            tail = rest;
        }
        let ends_in_tail = |file: &&str| {
            let head = file.strip_suffix(tail);
            head.is_some_and(|head| head.is_empty() || head.ends_with('/'))
        };
        let namesakes = self.namesakes(written).iter().copied();
        namesakes.filter(ends_in_tail).collect()
    }

    /// Whether one of the `candidates` for `written` exists, or any path that ends in it.
    pub(crate) fn exists_anywhere(&self, written: &str, candidates: &[String]) -> bool {
        candidates.iter().any(|target| self.exists(target)) || !self.ending_in(written).is_empty()
    }

    /// A sentence on where `targets`, none of which exists, may have gone. Empty if that is unknown.
    pub(crate) fn whereabouts(&self, targets: &[String]) -> String {
        if let Some(sentence) = targets.iter().find_map(|target| self.departure(target)) {
            return sentence;
        }
        match targets.first().map(|nearest| self.namesakes(nearest)) {
            Some([only]) => format!("There is {}.", code(only)),
            _ => String::new(),
        }
    }
}
