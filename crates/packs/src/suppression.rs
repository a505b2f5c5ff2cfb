//! The grammar of `coderec-ignore` comments, which every command shares.

use coderec_source::pattern;

/// A comment such as `// coderec-ignore unused-export, D-1a4eaf58: The host loads it.`
#[derive(Debug, PartialEq)]
pub struct Suppression<'t> {
    /// Where the comment starts in its line.
    pub start: usize,
    /// Whether it covers its whole file.
    pub is_for_file: bool,
    /// The rules, gates or ids of findings that it is for. With none, it is for all.
    pub names: Vec<&'t str>,
    /// A suppression with an empty reason does not count.
    pub reason: &'t str,
}

impl<'t> Suppression<'t> {
    pub const MARK: &'static str = "coderec-ignore";

    /// Reads the suppression on a line, in the comment syntax of any language.
    pub fn parse(line: &'t str) -> Option<Self> {
        let form = pattern!(
            r"(?x)
            (?: //+ | \#+ | /\*+ | ^\s*\*+ | <!-- | -- | ; | \{\# | <%\# ) \s*
            coderec-ignore (?<file> -file )?
            (?: \s+ (?<names> [\w,\x20-]*? ) )? \s*
            (?: : (?<reason> .*? ) )? \s*
            (?: \*/ | --> | \#\} | %> | $ )"
        );
        let found = form.captures(line)?;
        let part = |name| found.name(name).map_or("", |part| part.as_str());
        let whole = found.get(0)?;
        // A comment that shows the syntax in a code span suppresses nothing.
        if line[..whole.start()].ends_with('`') {
            return None;
        }
        Some(Self {
            start: whole.end() - whole.as_str().trim_start().len(),
            is_for_file: !part("file").is_empty(),
            names: part("names")
                .split([',', ' '])
                .filter(|name| !name.is_empty())
                .collect(),
            reason: part("reason").trim(),
        })
    }

    /// Whether it is for a finding of `rule`, which has any of `ids`.
    pub fn is_for(&self, rule: &str, ids: &[&str]) -> bool {
        let is_named = |own: &str| self.names.iter().any(|name| name.eq_ignore_ascii_case(own));
        self.names.is_empty() || is_named(rule) || ids.iter().any(|id| is_named(id))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_comment_syntax_gives_the_same_suppression() {
        for line in [
            "// coderec-ignore a, b: It is so.",
            "x = 1  # coderec-ignore a b: It is so.",
            "{/* coderec-ignore a,b: It is so. */}",
            "  * coderec-ignore a, b: It is so.",
            "<!-- coderec-ignore a, b : It is so. --> Text.",
            "{# coderec-ignore a, b: It is so. #}",
            "-- coderec-ignore a, b: It is so.\r",
        ] {
            let found = Suppression::parse(line).unwrap();
            assert_eq!(
                (found.names, found.reason, found.is_for_file),
                (vec!["a", "b"], "It is so.", false),
                "{line}"
            );
        }
    }

    #[test]
    fn the_end_of_a_comment_is_no_reason_and_a_mention_is_no_suppression() {
        assert_eq!(
            Suppression::parse("/* coderec-ignore a: */")
                .unwrap()
                .reason,
            ""
        );
        assert!(
            Suppression::parse("<!-- coderec-ignore-file: Kept. -->")
                .unwrap()
                .is_for("any", &[])
        );
        assert_eq!(
            Suppression::parse("// Write `coderec-ignore RULE: reason` above it."),
            None
        );
        assert_eq!(Suppression::parse("/// As `# coderec-ignore a: So.`"), None);
        assert_eq!(Suppression::parse("// coderec-ignored: no"), None);
    }
}
