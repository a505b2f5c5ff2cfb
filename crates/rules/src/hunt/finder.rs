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

impl Finder {
    /// The finders that read source, which are all but the browser.
    pub fn of_source() -> impl Iterator<Item = Self> + Clone {
        [
            Self::Semantic,
            Self::Async,
            Self::ErrorHandling,
            Self::Structure,
            Self::Comparison,
            Self::DataIntegrity,
            Self::TypeSafety,
            Self::Perf,
            Self::Security,
            Self::Frontend,
        ]
        .into_iter()
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Semantic => "semantic",
            Self::Async => "async",
            Self::ErrorHandling => "error-handling",
            Self::Structure => "structure",
            Self::Comparison => "comparison",
            Self::DataIntegrity => "data-integrity",
            Self::TypeSafety => "type-safety",
            Self::Perf => "perf",
            Self::Security => "security",
            Self::Frontend => "frontend",
            Self::Browser => "browser",
        }
    }

    pub fn layer(self) -> Layer {
        match self {
            Self::Semantic
            | Self::Async
            | Self::ErrorHandling
            | Self::Structure
            | Self::Comparison => Layer::Bugs,
            Self::DataIntegrity | Self::TypeSafety => Layer::Data,
            Self::Perf => Layer::Perf,
            Self::Security => Layer::Security,
            Self::Frontend => Layer::Frontend,
            Self::Browser => Layer::Browser,
        }
    }

    /// What a model is told to look for.
    pub(crate) fn checklist(self) -> &'static str {
        match self {
            Self::Semantic => include_str!("checklists/semantic.txt"),
            Self::Async => include_str!("checklists/async.txt"),
            Self::ErrorHandling => include_str!("checklists/error-handling.txt"),
            Self::Structure => include_str!("checklists/structure.txt"),
            Self::Comparison => include_str!("checklists/comparison.txt"),
            Self::DataIntegrity => include_str!("checklists/data-integrity.txt"),
            Self::TypeSafety => include_str!("checklists/type-safety.txt"),
            Self::Perf => include_str!("checklists/perf.txt"),
            Self::Security => include_str!("checklists/security.txt"),
            Self::Frontend => include_str!("checklists/frontend.txt"),
            Self::Browser => "",
        }
    }

    /// Whether a second model runs it too. These are the ones in which a single model misses most.
    pub(crate) fn is_doubled(self) -> bool {
        matches!(
            self,
            Self::Semantic | Self::Async | Self::DataIntegrity | Self::Structure | Self::Perf
        )
    }
}
