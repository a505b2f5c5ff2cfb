//! `spec-config.yml`, in which users name the canonical spec and tie tags to its sections.

use coderec_formats::data::{self, Data};
use coderec_packs::nearest;
use coderec_source::{pattern, redact};

use super::MIN_CONFIDENCE;
use crate::snapshot::{SpecRef, TAGS};

pub const SPEC_CONFIG: &str = "spec-config.yml";

const KEYS: [&str; 5] = [
    "canonical_spec",
    "spec_version",
    "supporting_docs",
    "operational_docs",
    "tag_spec_map",
];

#[derive(Debug, thiserror::Error)]
#[error("{SPEC_CONFIG}:{line}: {cause}; correct it, or take it out")]
pub struct SpecConfigError {
    pub line: u32,
    pub cause: String,
}

impl SpecConfigError {
    fn at(line: u32, cause: &str) -> Self {
        Self {
            line,
            cause: redact::clean(cause).into_owned(),
        }
    }
}

#[derive(Debug, Default)]
pub struct SpecConfig {
    pub(super) canonical: Option<String>,
    pub(super) version: Option<String>,
    pub(super) supporting: Vec<String>,
    pub(super) operational: Vec<String>,
    /// A tag, and a section that the files with that tag implement.
    pub(super) sections_by_tag: Vec<(String, SpecRef)>,
}

impl SpecConfig {
    pub fn parse(text: &str) -> Result<Self, SpecConfigError> {
        let root = data::yaml(text)
            .map_err(|fault| SpecConfigError::at(fault.line.unwrap_or(1), &fault.cause))?;
        if let Some((key, value)) = root.entries().find(|(key, _)| !KEYS.contains(key)) {
            let cause = format!("unknown key `{key}`{}", nearest(key, KEYS.into_iter()));
            return Err(SpecConfigError::at(value.line, &cause));
        }
        let is_scalar = root
            .text()
            .is_some_and(|text| !text.is_empty() && text != "~");
        if is_scalar || !root.items().is_empty() {
            return Err(SpecConfigError::at(1, "it must be a map of keys"));
        }

        let paths = |key: &str| -> Vec<String> {
            root[key]
                .texts()
                .filter(|path| !path.is_empty())
                .map(|path| path.trim_start_matches("./").to_owned())
                .collect()
        };
        Ok(Self {
            canonical: paths("canonical_spec").pop(),
            version: root["spec_version"]
                .text()
                .map(|version| redact::clean(version).into_owned()),
            supporting: paths("supporting_docs"),
            operational: paths("operational_docs"),
            sections_by_tag: sections_by_tag(&root["tag_spec_map"])?,
        })
    }

    /// The paths that it names. Each is a document, whatever its kind.
    pub(crate) fn documents(&self) -> impl Iterator<Item = &String> {
        self.canonical
            .iter()
            .chain(&self.supporting)
            .chain(&self.operational)
    }
}

fn sections_by_tag(map: &Data) -> Result<Vec<(String, SpecRef)>, SpecConfigError> {
    let known_tags = || TAGS.iter().map(|(tag, _)| *tag);
    let mut sections = Vec::new();
    for (tag, value) in map.entries() {
        if !known_tags().any(|known| known == tag) {
            let cause = format!("unknown tag `{tag}`{}", nearest(tag, known_tags()));
            return Err(SpecConfigError::at(value.line, &cause));
        }
        for written in value.texts() {
            let form = pattern!(r"^§? ?(\d+(?:\.\d+)*)\s*(?:@\s*(0?\.\d+|0|1(?:\.0+)?))?$");
            let Some(groups) = form.captures(written.trim()) else {
                let cause = format!("`{written}` is not of the form `§8.1 @ 0.85`");
                return Err(SpecConfigError::at(value.line, &cause));
            };
            let confidence = groups
                .get(2)
                .and_then(|number| number.as_str().parse().ok())
                .unwrap_or(MIN_CONFIDENCE);
            sections.push((tag.to_owned(), SpecRef::inferred(&groups[1], confidence)));
        }
    }
    Ok(sections)
}
