//! What a config says about findings and gaps: exemptions, thresholds and rules of its own.

use serde::Deserialize;
use toml::Spanned;

use crate::{Acceptance, Globs, Pattern};

#[derive(Clone, Debug, Default)]
pub struct Policy {
    /// The config file, as it was named, and whether it lies in the analysed tree.
    pub file: String,
    pub is_inside: bool,
    /// Each with its line.
    pub exemptions: Vec<(Exemption, u32)>,
    pub rules: Vec<(OwnRule, u32)>,
    /// The gaps of coverage that are none.
    pub acceptances: Vec<Acceptance>,
    pub thresholds: Thresholds,
    pub commands: Commands,
}

/// The project's own checks, each as a program and its arguments. None runs without the user's
/// approval.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Commands {
    pub test: Vec<String>,
    pub lint: Vec<String>,
}

/// Drops the findings that match all that it names.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Exemption {
    pub id: Option<String>,
    pub rule: Option<String>,
    #[serde(default, alias = "path", alias = "files")]
    pub paths: Globs,
    pub symbol: Option<String>,
    pub reason: String,
}

impl Exemption {
    /// Whether it is for a finding of `rule` in `file`, which has any of `ids` and is about
    /// `symbol`.
    pub fn is_for(&self, rule: &str, ids: &[&str], file: &str, symbol: Option<&str>) -> bool {
        self.id
            .as_ref()
            .is_none_or(|id| ids.iter().any(|own| own.eq_ignore_ascii_case(id)))
            && self.rule.as_ref().is_none_or(|own| own == rule)
            && self.symbol.as_deref().is_none_or(|own| Some(own) == symbol)
            && (self.paths.is_empty()
                || coderec_source::path::ancestors(file).any(|path| self.paths.has(path)))
    }
}

/// Forbids some text, or some imports, in some files.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct OwnRule {
    pub name: String,
    /// With none, all of the product's source.
    #[serde(default)]
    pub files: Globs,
    pub pattern: Option<Pattern>,
    #[serde(default)]
    pub imports: Globs,
    pub reason: String,
    #[serde(default)]
    pub severity: Level,
}

#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    Critical,
    High,
    #[default]
    Medium,
    Low,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Thresholds {
    /// The fewest lines of a function whose copies are reported.
    pub duplicate_lines: u32,
    /// The fewest fields of a type whose copies are reported.
    pub duplicate_fields: usize,
    /// The fewest commits that must change two files together.
    pub co_change_commits: usize,
    /// The soft and the hard limit of a file that an agent always loads.
    pub budget_lines: [usize; 2],
    pub budget_tokens: [usize; 2],
}

impl Default for Thresholds {
    fn default() -> Self {
        Self {
            duplicate_lines: 10,
            duplicate_fields: 5,
            co_change_commits: 6,
            budget_lines: [460, 560],
            budget_tokens: [13_000, 16_000],
        }
    }
}

/// Why an entry could never work, and where it starts.
pub(crate) fn fault(
    exempt: &[Spanned<Exemption>],
    rules: &[Spanned<OwnRule>],
) -> Option<(usize, &'static str)> {
    let of_exemption = |it: &Exemption| match (&it.id, &it.rule, &it.symbol) {
        _ if it.reason.trim().is_empty() => Some("an exemption needs a `reason`"),
        (None, None, None) if it.paths.is_empty() => {
            Some("an exemption needs `id`, `rule`, `paths` or `symbol`")
        }
        _ => None,
    };
    let of_rule = |it: &OwnRule| {
        let is_plain = !it.name.is_empty()
            && it
                .name
                .chars()
                .all(|c| c.is_ascii_alphanumeric() || c == '-');
        let checks = [
            (
                is_plain,
                "a rule's `name` has only letters, digits and hyphens",
            ),
            (!it.reason.trim().is_empty(), "a rule needs a `reason`"),
            (
                it.pattern.is_some() == it.imports.is_empty(),
                "a rule needs either `pattern` or `imports`",
            ),
        ];
        checks
            .into_iter()
            .find(|(holds, _)| !holds)
            .map(|(_, cause)| cause)
    };
    let exempt = exempt
        .iter()
        .filter_map(|exemption| Some((exemption.span().start, of_exemption(exemption.get_ref())?)));
    exempt
        .chain(
            rules
                .iter()
                .filter_map(|rule| Some((rule.span().start, of_rule(rule.get_ref())?))),
        )
        .next()
}
