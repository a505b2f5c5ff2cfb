//! Whether a path that is written somewhere is in the tree, and if it is not, what may explain
//! that.

use coderec_semantic::Project;
use coderec_source::history::Log;
use coderec_source::prose::code;
use coderec_source::{IgnoreRules, path, pattern};
use rustc_hash::FxHashMap;

pub struct Paths<'g> {
    project: &'g Project,
    log: &'g Log,
    pub ignored: IgnoreRules,
    /// Every file and folder, by its last name in lower case.
    by_name: FxHashMap<String, Vec<&'g str>>,
}

impl<'g> Paths<'g> {
    pub fn new(project: &'g Project, log: &'g Log) -> Self {
        let (mut by_name, mut last) = (FxHashMap::<String, Vec<&str>>::default(), "");
        for file in project.listing().files() {
            // The listing is in order, so a folder that the last file lies in is known.
            for new in path::ancestors(file).take_while(|it| !path::is_within(last, it)) {
                by_name
                    .entry(path::name(new).to_lowercase())
                    .or_default()
                    .push(new);
            }
            last = file;
        }
        Self {
            project,
            log,
            ignored: project.ignore_rules(),
            by_name,
        }
    }

    pub fn exists(&self, target: &str) -> bool {
        let listing = self.project.listing();
        let is_module = || {
            [
                "js", "ts", "mjs", "cjs", "tsx", "jsx", "json", "rb", "py", "md", "mdx", "html",
            ]
            .iter()
            .any(|it| listing.has_file(&format!("{target}.{it}")))
        };
        let is_source = || {
            target.strip_suffix(".js").is_some_and(|stem| {
                ["ts", "tsx"]
                    .iter()
                    .any(|it| listing.has_file(&format!("{stem}.{it}")))
            })
        };
        target.is_empty()
            || listing.has_file(target)
            || listing.has_folder(target)
            || is_module()
            || is_source()
            || listing
                .hidden()
                .iter()
                .any(|it| path::is_within(it, target))
            || listing
                .links()
                .keys()
                .chain(listing.left_out().iter().map(|it| &it.path))
                .any(|it| path::is_within(target, it) || path::is_within(it, target))
    }

    /// Whether `target` is not in the tree, and neither a build nor an install would put it there.
    pub fn is_absent(&self, target: &str) -> bool {
        let is_output =
            pattern!(r"(^|/)(dist|build|out|target|node_modules|vendor|coverage|tmp|logs?|generated|\.[a-z]+)(/|$)")
                .is_match(target.trim_start_matches(".github"));
        !self.exists(target)
            && !is_output
            && !self.ignored.is_ignored(target, true)
            && !self.ignored.is_ignored(target, false)
            && !self.ignored.is_ignored(&format!("{target}/x"), false)
    }

    /// A sentence on the commit that took `target` away.
    pub fn departure(&self, target: &str) -> Option<String> {
        let (by, now) = self.log.departure(target)?;
        let commit = format!(
            "commit {} of {}",
            code(by.id.get(..8).unwrap_or_default()),
            by.date
        );
        Some(match now.filter(|it| self.project.id(it).is_some()) {
            Some(now) => format!("It was moved in {commit}, and is now {}.", code(now)),
            None => format!("It was removed in {commit}."),
        })
    }

    /// The files and folders that have the last name of `written`, in any case.
    pub(crate) fn namesakes(&self, written: &str) -> &[&'g str] {
        self.by_name
            .get(&path::name(written.trim_end_matches('/')).to_lowercase())
            .map_or(&[], Vec::as_slice)
    }

    /// The files and folders whose paths end in `written`.
    pub(crate) fn ending_in(&self, written: &str) -> impl Iterator<Item = &'g str> {
        let tail = pattern!(r"^(\.{0,2}/)+")
            .replace(written.trim_end_matches('/'), "")
            .into_owned();
        self.namesakes(written).iter().copied().filter(move |it| {
            it.strip_suffix(&tail)
                .is_some_and(|head| head.is_empty() || head.ends_with('/'))
        })
    }

    /// A sentence on where the first of `targets`, none of which is there, may have gone.
    pub(crate) fn whereabouts(&self, targets: &[String]) -> String {
        let namesake = || match self.namesakes(targets.first()?) {
            [only] => Some(format!("There is {}.", code(only))),
            _ => None,
        };
        targets
            .iter()
            .find_map(|it| self.departure(it))
            .or_else(namesake)
            .unwrap_or_default()
    }
}
