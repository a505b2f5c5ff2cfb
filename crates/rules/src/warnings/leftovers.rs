//! Names that say that a file is left over.

use coderec_source::pattern;

/// What in a file's name marks it as a leftover.
#[derive(Debug, PartialEq)]
pub(super) struct Mark {
    /// As `warnings.json` names it.
    pub pattern: &'static str,
    /// The file's name without the mark.
    pub original: String,
    /// Whether an ordinary name could have it, as `api_v2.go` and `deep_copy.py` do.
    pub is_ambiguous: bool,
}

impl Mark {
    pub fn of(name: &str) -> Option<Self> {
        Self::in_extension(name)
            .or_else(|| Self::of_file_manager(name))
            .or_else(|| Self::in_last_word(name))
    }

    /// `auth.old.ts`, `auth.ts.bak` and `auth.ts~`.
    fn in_extension(name: &str) -> Option<Self> {
        let mut parts: Vec<&str> = name.split('.').collect();
        for position in 1..parts.len() {
            let (pattern, is_ambiguous) = match parts[position].to_ascii_lowercase().as_str() {
                "old" => ("*.old.*", false),
                "bak" | "bkp" | "orig" => ("*.bak.*", false),
                "backup" => ("*.backup.*", true),
                _ => continue,
            };
            parts.remove(position);
            return Some(Self {
                pattern,
                original: parts.join("."),
                is_ambiguous,
            });
        }
        let original = name.strip_suffix('~')?.to_owned();
        Some(Self {
            pattern: "*.bak.*",
            original,
            is_ambiguous: false,
        })
    }

    /// What a file manager or an editor calls a new file or a copy, and a note to delete the file.
    fn of_file_manager(name: &str) -> Option<Self> {
        // The group `kept` is where the rest of the name starts.
        let forms = [
            (
                "*DELETE*",
                pattern!(
                    r"[_. -](?:TODO_)?(?:DELETE|REMOVE)(?:_?ME)?(?<kept>[_.])|^(?:TODO_)?(?:DELETE|REMOVE)(?:_?ME)?_"
                ),
            ),
            (
                "Untitled.*",
                pattern!(r"(?i-u)^(?:untitled|new file)[ _-]?\d*(?<kept>\.)"),
            ),
            (
                "* copy*",
                pattern!(r"(?i-u)(?:(?: -)? copy(?: \(?\d+\)?)?| \(\d\))(?<kept>\.)"),
            ),
        ];
        forms.into_iter().find_map(|(pattern, form)| {
            let found = form.captures(name)?;
            let mark = found.get(0)?;
            let rest = found.name("kept").map_or(mark.end(), |kept| kept.start());
            let original = format!("{}{}", &name[..mark.start()], &name[rest..]);
            Some(Self {
                pattern,
                original,
                is_ambiguous: false,
            })
        })
    }

    /// `auth_old.ts`, `auth-v2.ts` and `AuthCopy2.java`.
    fn in_last_word(name: &str) -> Option<Self> {
        name.match_indices('.').find_map(|(dot, _)| {
            let (stem, extensions) = name.split_at(dot);
            let unnumbered = stem.trim_end_matches(|c: char| c.is_ascii_digit());
            let is_numbered = unnumbered != stem;
            let (start, word) = match unnumbered.strip_suffix("Copy") {
                Some(start) => (start.trim_end_matches(['_', '-']), "copy"),
                None => unnumbered.rsplit_once(['_', '-'])?,
            };
            let (pattern, is_ambiguous) = match word.to_ascii_lowercase().as_str() {
                "old" if !is_numbered => ("*_old.*", false),
                "backup" | "archive" if !is_numbered => ("*_backup.*", true),
                // In `lib-v2.1.js` the number goes on, and is that of a release.
                "v" if word == "v"
                    && is_numbered
                    && extensions[1..].starts_with(char::is_alphabetic) =>
                {
                    ("*_v[0-9]+.*", true)
                }
                "copy" => ("*_copy*", true),
                _ => return None,
            };
            Some(Self {
                pattern,
                original: format!("{start}{extensions}"),
                is_ambiguous,
            })
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_mark_is_taken_out_of_the_name() {
        for (name, pattern) in [
            ("auth.old.ts", "*.old.*"),
            ("auth.ts.ORIG", "*.bak.*"),
            ("auth.ts~", "*.bak.*"),
            ("auth.backup.ts", "*.backup.*"),
            ("auth_DELETE_ME.ts", "*DELETE*"),
            ("DELETE_auth.ts", "*DELETE*"),
            ("auth - Copy (2).ts", "* copy*"),
            ("auth (1).ts", "* copy*"),
            ("auth-old.ts", "*_old.*"),
            ("auth_archive.ts", "*_backup.*"),
            ("auth_v12.ts", "*_v[0-9]+.*"),
            ("authCopy2.ts", "*_copy*"),
        ] {
            let mark = Mark::of(name).unwrap();
            assert_eq!(
                (mark.pattern, mark.original.as_str()),
                (pattern, "auth.ts"),
                "{name}"
            );
        }
    }

    #[test]
    fn an_ordinary_name_has_no_mark() {
        for name in [
            "old.ts",
            "threshold.ts",
            "lib-v2.1.js",
            "delete_user.py",
            "copy.go",
            "a_old",
        ] {
            assert_eq!(Mark::of(name), None, "{name}");
        }
    }
}
