//! The finders, and the layers by which a user picks them.

use schemars::JsonSchema;
use serde::Serialize;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Layer {
    Bugs,
    Data,
    Perf,
    Security,
    Frontend,
    Browser,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Finder {
    Semantic,
    Async,
    ErrorHandling,
    Structure,
    Comparison,
    DataIntegrity,
    TypeSafety,
    Perf,
    Security,
    Frontend,
    Browser,
}

/// Each finder that reads source, with its name, its layer and the checklist for a model.
const TABLE: [(Finder, &str, Layer, &str); 10] = [
    (
        Finder::Semantic,
        "semantic",
        Layer::Bugs,
        include_str!("checklists/semantic.txt"),
    ),
    (
        Finder::Async,
        "async",
        Layer::Bugs,
        include_str!("checklists/async.txt"),
    ),
    (
        Finder::ErrorHandling,
        "error-handling",
        Layer::Bugs,
        include_str!("checklists/error-handling.txt"),
    ),
    (
        Finder::Structure,
        "structure",
        Layer::Bugs,
        include_str!("checklists/structure.txt"),
    ),
    (
        Finder::Comparison,
        "comparison",
        Layer::Bugs,
        include_str!("checklists/comparison.txt"),
    ),
    (
        Finder::DataIntegrity,
        "data-integrity",
        Layer::Data,
        include_str!("checklists/data-integrity.txt"),
    ),
    (
        Finder::TypeSafety,
        "type-safety",
        Layer::Data,
        include_str!("checklists/type-safety.txt"),
    ),
    (
        Finder::Perf,
        "perf",
        Layer::Perf,
        include_str!("checklists/perf.txt"),
    ),
    (
        Finder::Security,
        "security",
        Layer::Security,
        include_str!("checklists/security.txt"),
    ),
    (
        Finder::Frontend,
        "frontend",
        Layer::Frontend,
        include_str!("checklists/frontend.txt"),
    ),
];

impl Finder {
    /// All but the browser.
    pub fn of_source() -> impl Iterator<Item = Self> + Clone {
        TABLE.iter().map(|it| it.0)
    }

    pub fn name(self) -> &'static str {
        TABLE.get(self as usize).map_or("browser", |it| it.1)
    }

    pub fn layer(self) -> Layer {
        TABLE.get(self as usize).map_or(Layer::Browser, |it| it.2)
    }

    pub(crate) fn checklist(self) -> &'static str {
        TABLE.get(self as usize).map_or("", |it| it.3)
    }

    /// Whether a second model runs it too. These are the ones in which a single model misses most.
    pub(crate) fn is_doubled(self) -> bool {
        matches!(
            self,
            Self::Semantic | Self::Async | Self::DataIntegrity | Self::Structure | Self::Perf
        )
    }
}
