//! Evaluates a tree's `.gitignore` files, even for paths that do not exist.

use ignore::gitignore::{Gitignore, GitignoreBuilder};

use crate::path;

/// The `.gitignore` files of a tree, each with the folder that it applies to.
#[derive(Debug, Default)]
pub struct IgnoreRules(Vec<(String, Gitignore)>);

impl IgnoreRules {
    /// Adds the rules of `dir`, which must come after those of the folders above it. A bad pattern
    /// is skipped, as git skips it.
    pub fn push(&mut self, dir: &str, text: &str) {
        let mut builder = GitignoreBuilder::new("");
        for line in text.lines() {
            let _ = builder.add_line(None, line);
        }
        self.0.push((
            dir.to_owned(),
            builder.build().unwrap_or_else(|_| Gitignore::empty()),
        ));
    }

    pub(crate) fn pop(&mut self) {
        self.0.pop();
    }

    /// Whether `file`, or a folder above it, is ignored. The innermost rule that matches decides.
    pub fn is_ignored(&self, file: &str, is_dir: bool) -> bool {
        let verdicts = self.0.iter().rev().filter_map(|(dir, rules)| {
            let below = path::below(file, dir).filter(|below| !below.is_empty())?;
            Some(rules.matched_path_or_any_parents(below, is_dir))
        });
        verdicts
            .into_iter()
            .find(|verdict| !verdict.is_none())
            .is_some_and(|verdict| verdict.is_ignore())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn inner_rules_win_and_stay_in_their_folder() {
        let mut rules = IgnoreRules::default();
        rules.push("", "*.gen.ts\n/dist\n");
        rules.push("web", "!keep.gen.ts\n/local\n");
        assert!(rules.is_ignored("dist/a/b.js", false));
        assert!(rules.is_ignored("web/local/x.ts", false));
        assert!(!rules.is_ignored("local/x.ts", false));
        assert!(!rules.is_ignored("web/keep.gen.ts", false));
    }
}
