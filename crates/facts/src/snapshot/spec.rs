//! Documents by class, the canonical spec, and which of its sections code implements.

use coderec_formats::data;
use coderec_packs::nearest;
use coderec_source::prose::some_of;
use coderec_source::{path, pattern, redact};

use crate::snapshot::{Doc, DocClass, FileEntry, SpecRef, TAGS};

pub const SPEC_CONFIG: &str = "spec-config.yml";

/// No less sure a section is recorded.
const MIN_CONFIDENCE: f64 = 0.7;

/// Of a section that names a file by its path.
const NAMED_CONFIDENCE: f64 = 0.9;

#[derive(Debug, thiserror::Error)]
#[error("{SPEC_CONFIG}:{line}: {cause}; correct it, or take it out")]
pub struct SpecConfigError {
    pub line: u32,
    pub cause: String,
}

#[derive(Debug, Default)]
pub struct SpecConfig {
    canonical: Option<String>,
    version: Option<String>,
    supporting: Vec<String>,
    operational: Vec<String>,
    by_tag: Vec<(String, SpecRef)>,
}

fn section(number: &str, source: &str, confidence: f64) -> SpecRef {
    SpecRef {
        section: format!("§{number}"),
        source: source.to_owned(),
        confidence,
    }
}

impl SpecConfig {
    pub fn parse(text: &str) -> Result<Self, SpecConfigError> {
        const KEYS: [&str; 5] = [
            "canonical_spec",
            "spec_version",
            "supporting_docs",
            "operational_docs",
            "tag_spec_map",
        ];
        let fault = |line: u32, cause: String| SpecConfigError {
            line,
            cause: redact::clean(&cause).into_owned(),
        };
        let all = data::yaml(text).map_err(|it| fault(it.line.unwrap_or(1), it.cause))?;
        if let Some((key, value)) = all.entries().find(|(key, _)| !KEYS.contains(key)) {
            return Err(fault(
                value.line,
                format!("unknown key `{key}`{}", nearest(key, KEYS.into_iter())),
            ));
        }
        if all.text().is_some_and(|it| !it.is_empty() && it != "~") || !all.items().is_empty() {
            return Err(fault(1, "it must be a map of keys".to_owned()));
        }
        let mut by_tag = Vec::new();
        for (tag, value) in all["tag_spec_map"].entries() {
            if !TAGS.iter().any(|it| it.0 == tag) {
                return Err(fault(
                    value.line,
                    format!(
                        "unknown tag `{tag}`{}",
                        nearest(tag, TAGS.iter().map(|it| it.0))
                    ),
                ));
            }
            for written in value.texts() {
                let found = pattern!(r"^§? ?(\d+(?:\.\d+)*)\s*(?:@\s*(0?\.\d+|0|1(?:\.0+)?))?$")
                    .captures(written.trim());
                let found = found.ok_or_else(|| {
                    fault(
                        value.line,
                        format!("`{written}` is not of the form `§8.1 @ 0.85`"),
                    )
                })?;
                let confidence = found
                    .get(2)
                    .and_then(|it| it.as_str().parse().ok())
                    .unwrap_or(MIN_CONFIDENCE);
                by_tag.push((tag.to_owned(), section(&found[1], "inferred", confidence)));
            }
        }
        let paths = |key: &str| {
            all[key]
                .texts()
                .filter(|it| !it.is_empty())
                .map(|it| it.trim_start_matches("./").to_owned())
                .collect::<Vec<_>>()
        };
        let version = all["spec_version"]
            .text()
            .map(|it| redact::clean(it).into_owned());
        Ok(Self {
            canonical: paths("canonical_spec").pop(),
            version,
            supporting: paths("supporting_docs"),
            operational: paths("operational_docs"),
            by_tag,
        })
    }

    /// Whether it names `file`, which is then a document whatever its kind.
    pub(crate) fn names(&self, file: &str) -> bool {
        self.named().any(|it| it == file)
    }

    fn named(&self) -> impl Iterator<Item = &String> {
        self.canonical
            .iter()
            .chain(&self.supporting)
            .chain(&self.operational)
    }

    pub(crate) fn doc(&self, file: &str, text: &str) -> Doc {
        let name = path::name(file);
        let is_in = |all: &[String]| all.iter().any(|it| it == file);
        let is_convention = pattern!(
            r"(?i)^(agents|claude|contributing|style\w*|code_of_conduct|security|.*principles|.*guidelines)\.\w+$"
        )
        .is_match(name);
        let is_record = pattern!(r"(?i)change_?log|changes|history|release|news|licen[cs]e|upgrad")
            .is_match(file);
        let is_named = pattern!(
            r"(^|[^A-Z])(DESIGN|SPEC(IFICATION)?|PLAN|ROADMAP|ARCHITECTURE)S?([^A-Z].*)?\.MD$"
        )
        .is_match(&name.to_uppercase());
        let doc_class = match () {
            () if self.canonical.as_deref() == Some(file) || is_in(&self.supporting) => {
                DocClass::Spec
            }
            () if is_in(&self.operational) || is_convention => DocClass::Operational,
            () if !is_record && (is_named || markers(text) >= 3) => DocClass::Spec,
            () => DocClass::Informational,
        };
        Doc {
            doc_class,
            is_canonical_spec: false,
            spec_version: None,
            section_count: pattern!(r"(?m)^(## |### \d+\.)").find_iter(text).count(),
        }
    }

    /// Marks the canonical spec, gives files without explicit sections those that can be inferred,
    /// and says what the user should know.
    pub(crate) fn settle(
        &self,
        files: &mut [FileEntry],
        read: impl Fn(&str) -> String,
    ) -> Vec<String> {
        let lacking = self
            .named()
            .filter(|it| !files.iter().any(|file| file.path == **it));
        let mut notes: Vec<String> = lacking
            .map(|it| {
                format!(
                    "{SPEC_CONFIG} names {}, which is not in the source.",
                    redact::clean(it)
                )
            })
            .collect();
        let mut specs: Vec<usize> = (0..files.len())
            .filter(|at| {
                files[*at]
                    .doc
                    .as_ref()
                    .is_some_and(|it| it.doc_class == DocClass::Spec)
            })
            .collect();
        specs.sort_by_cached_key(|at| {
            let file = &files[*at].path;
            (
                self.canonical.as_ref() != Some(file),
                std::cmp::Reverse(markers(&read(file))),
                file.matches('/').count(),
            )
        });
        let chosen = specs.first().copied().filter(|at| {
            self.canonical
                .as_ref()
                .is_none_or(|it| *it == files[*at].path)
        });
        let text = chosen.map(|at| read(&files[at].path)).unwrap_or_default();
        if let Some(at) = chosen {
            let others = (specs.len() > 1).then(|| {
                format!(
                    " Other candidates: {}.",
                    some_of(specs[1..].iter().map(|at| files[*at].path.clone()), 3)
                )
            });
            let picked = format!(
                "Took {} for the canonical spec, by its name and its numbered sections.{} Name another in .codemap/{SPEC_CONFIG}.",
                files[at].path,
                others.unwrap_or_default()
            );
            notes.extend(self.canonical.is_none().then_some(picked));
            for it in files[at].doc.iter_mut() {
                (it.is_canonical_spec, it.spec_version) = (true, self.version.clone());
            }
        }
        let named = named_paths(&text);
        for file in files
            .iter_mut()
            .filter(|it| it.spec_refs.is_empty() && it.kind == crate::snapshot::FileKind::Source)
        {
            let by_name = named
                .iter()
                .filter(|(path, _)| *path == file.path)
                .map(|(_, number)| section(number, "inferred", NAMED_CONFIDENCE));
            let by_tag = self
                .by_tag
                .iter()
                .filter(|(tag, it)| file.tags.contains(tag) && it.confidence >= MIN_CONFIDENCE)
                .map(|it| it.1.clone());
            file.spec_refs = distinct(by_name.chain(by_tag));
        }
        notes
    }
}

fn markers(text: &str) -> usize {
    pattern!(r"(?m)§\d|^## \d+\.\d+|^### \d+\.\d+\.\d+")
        .find_iter(text)
        .count()
}

/// The paths that the numbered sections of a spec name, each with its section.
fn named_paths(text: &str) -> Vec<(&str, &str)> {
    let mut number = None;
    let mut all = Vec::new();
    for line in text.lines() {
        if pattern!(r"^#+ ").is_match(line) {
            number = pattern!(r"^#+ +§? ?(\d+(?:\.\d+)*)\b")
                .captures(line)
                .and_then(|it| it.get(1))
                .map(|it| it.as_str());
        }
        all.extend(
            pattern!(r"[\w.-]+(/[\w.-]+)*\.\w+")
                .find_iter(line)
                .filter_map(|it| Some((it.as_str().trim_start_matches("./"), number?))),
        );
    }
    all
}

/// The first of each section, in order.
pub(crate) fn distinct(all: impl Iterator<Item = SpecRef>) -> Vec<SpecRef> {
    let mut all: Vec<SpecRef> = all.collect();
    all.sort_by_cached_key(|it| {
        it.section
            .trim_start_matches('§')
            .split('.')
            .map(|it| it.parse::<u32>().unwrap_or_default())
            .collect::<Vec<_>>()
    });
    all.dedup_by(|next, kept| next.section == kept.section);
    all
}

/// The sections that comments of `text` name, each with the offset of its comment's mark.
pub(crate) fn explicit(text: &str) -> Vec<(usize, SpecRef)> {
    let marks = pattern!(
        r"(?:@spec:?[ \t]*§?|[iI]mplements:?[ \t]*§) ?(\d+(?:\.\d+)*(?:[ \t]*(?:,|and)?[ \t]*§ ?\d+(?:\.\d+)*)*)"
    )
    .captures_iter(text);
    let in_comment = |at: usize| {
        pattern!(r"//|#|/\*|^\s*\*|--|\x22{3}")
            .is_match(text[..at].rsplit('\n').next().unwrap_or_default())
    };
    let found = marks
        .filter_map(|it| Some((it.get(0)?.start(), it.get(1)?.as_str())))
        .filter(|(at, _)| in_comment(*at));
    found
        .flat_map(|(at, all)| {
            pattern!(r"\d+(\.\d+)*")
                .find_iter(all)
                .map(move |it| (at, section(it.as_str(), "explicit", 1.0)))
        })
        .collect()
}
