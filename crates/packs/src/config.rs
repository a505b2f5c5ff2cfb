//! `coderec.toml`, and the errors of any file that holds packs.

use std::ops::Range;

use coderec_source::text::Lines;
use coderec_source::{path, redact};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use toml::Spanned;

use crate::{
    Acceptance, Entry, EntryKind, Exemption, Globs, OwnRule, Pack, Policy, Thresholds, policy,
};

pub const CONFIG_FILE: &str = "coderec.toml";

#[derive(Debug, thiserror::Error)]
#[error("{file}:{line}: {cause}; correct it, or take it out")]
pub struct ConfigError {
    pub file: String,
    pub line: u32,
    pub cause: String,
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields, default)]
struct Written {
    entry_points: Globs,
    packs: Vec<Spanned<String>>,
    without: Vec<Spanned<String>>,
    pack: Vec<Spanned<Pack>>,
    exempt: Vec<Spanned<Exemption>>,
    rule: Vec<Spanned<OwnRule>>,
    accept_gap: Vec<Spanned<Acceptance>>,
    thresholds: Thresholds,
    commands: policy::Commands,
}

#[derive(Debug)]
pub struct Config {
    pub packs: Vec<Pack>,
    /// The files of packs that it names, as seen from its own folder.
    pub files: Vec<String>,
    pub policy: Policy,
}

impl Default for Config {
    fn default() -> Self {
        Self {
            packs: crate::built_in(),
            files: Vec::new(),
            policy: Policy::default(),
        }
    }
}

/// A file that is being read.
struct Origin<'t> {
    file: &'t str,
    text: &'t str,
}

impl Origin<'_> {
    fn error(&self, span: Range<usize>, cause: &str) -> ConfigError {
        let cause = redact::clean(cause).replace('\n', " ");
        ConfigError {
            file: self.file.to_owned(),
            line: Lines::new(self.text).line_of(span.start),
            cause,
        }
    }

    fn parse<T: DeserializeOwned>(&self) -> Result<T, ConfigError> {
        toml::from_str(self.text).map_err(|error| {
            self.error(error.span().unwrap_or_default(), &explain(error.message()))
        })
    }

    fn with_lines<T>(&self, entries: Vec<Spanned<T>>) -> Vec<(T, u32)> {
        let lines = Lines::new(self.text);
        let with_line = |entry: Spanned<T>| {
            let line = lines.line_of(entry.span().start);
            (entry.into_inner(), line)
        };
        entries.into_iter().map(with_line).collect()
    }

    /// Refuses a pack, which starts at `start`, that has a rule which could never work.
    fn check(&self, pack: &Pack, start: usize) -> Result<(), ConfigError> {
        let Some((word, cause)) = crate::faults::first(pack) else {
            return Ok(());
        };
        let at = start + self.text[start..].find(&word).unwrap_or(0);
        Err(self.error(at..at, &cause))
    }
}

/// Words for an error that suggest the nearest of `known`.
pub fn nearest<'k>(written: &str, known: impl Iterator<Item = &'k str>) -> String {
    let best = known.min_by_key(|key| strsim::damerau_levenshtein(written, key));
    best.map(|key| format!(" (the nearest is `{key}`)"))
        .unwrap_or_default()
}

/// Puts the nearest key or value in the place of serde's list of them all.
fn explain(message: &str) -> String {
    let quoted: Vec<&str> = message.split('`').skip(1).step_by(2).collect();
    match (message.split(" `").next(), &quoted[..]) {
        (Some(what @ ("unknown field" | "unknown variant")), [written, known @ ..]) => {
            let what = if what == "unknown field" {
                "key"
            } else {
                "value"
            };
            format!(
                "unknown {what} `{written}`{}",
                nearest(written, known.iter().copied())
            )
        }
        _ => message.replace("missing field", "missing key"),
    }
}

/// Reads a file that a user wrote, with errors like those of a pack.
pub fn parse_toml<T: DeserializeOwned>(file: &str, text: &str) -> Result<T, ConfigError> {
    Origin { file, text }.parse()
}

impl Pack {
    pub fn parse(file: &str, text: &str) -> Result<Self, ConfigError> {
        let origin = Origin { file, text };
        let pack: Self = origin.parse()?;
        origin.check(&pack, 0).map(|()| pack.with_entries())
    }
}

impl Config {
    /// Reads the config `text`. `read` gives a file by its path from the config's folder, which
    /// none may leave.
    pub fn parse(
        file: &str,
        text: &str,
        read: impl Fn(&str) -> std::io::Result<String>,
    ) -> Result<Self, ConfigError> {
        let origin = Origin { file, text };
        let mut config = Self::default();
        let written: Written = origin.parse()?;
        if let Some((at, cause)) = policy::fault(&written.exempt, &written.rule) {
            return Err(origin.error(at..at, cause));
        }
        let mut acceptances = written.accept_gap.iter();
        if let Some(entry) = acceptances.find(|entry| entry.get_ref().reason.trim().is_empty()) {
            return Err(origin.error(entry.span(), "an accepted gap needs a `reason`"));
        }
        config.policy = Policy {
            file: file.to_owned(),
            is_inside: false,
            exemptions: origin.with_lines(written.exempt),
            rules: origin.with_lines(written.rule),
            acceptances: written
                .accept_gap
                .into_iter()
                .map(Spanned::into_inner)
                .collect(),
            thresholds: written.thresholds,
            commands: written.commands,
        };
        for name in &written.without {
            let known = || config.packs.iter().map(|pack| pack.name.as_str());
            if !known().any(|pack| pack == name.get_ref()) {
                let cause = format!(
                    "there is no pack `{name}`{}",
                    nearest(name.get_ref(), known())
                );
                return Err(origin.error(name.span(), &cause));
            }
        }
        config.packs.retain(|pack| {
            !written
                .without
                .iter()
                .any(|name| *name.get_ref() == pack.name)
        });
        let mut added = Vec::new();
        for name in &written.packs {
            let refuse = |cause: String| {
                origin.error(name.span(), &format!("cannot read `{name}`: {cause}"))
            };
            let inside = path::join("", name.get_ref())
                .ok_or_else(|| refuse("it lies outside this file's folder".to_owned()))?;
            added.push(Pack::parse(
                &inside,
                &read(&inside).map_err(|error| refuse(error.to_string()))?,
            )?);
            config.files.push(inside);
        }
        for pack in written.pack {
            origin.check(pack.get_ref(), pack.span().start)?;
            added.push(pack.into_inner().with_entries());
        }
        if !written.entry_points.is_empty() {
            let (annotation, base, call, handler, exports) = Default::default();
            let entry = Entry {
                kind: EntryKind::Start,
                files: written.entry_points,
                annotation,
                base,
                call,
                handler,
                exports,
            };
            added.push(Pack {
                entry: vec![entry],
                ..Pack::parse(file, "name = 'config'")?
            });
        }
        // Of two rules that match, the first counts.
        config.packs.splice(0..0, added);
        Ok(config)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(text: &str) -> Result<Config, ConfigError> {
        Config::parse(CONFIG_FILE, text, |file| match file {
            "good.toml" => Ok("name = 'good'".to_owned()),
            "bad.toml" => Ok("name = 'bad'\n\n[[entry]]\nkind = 'jbo'".to_owned()),
            _ => Err(std::io::ErrorKind::NotFound.into()),
        })
    }

    #[test]
    fn packs_are_added_and_taken_out() {
        let config =
            parse("packs = ['./good.toml']\nwithout = ['flask']\n[[pack]]\nname = 'inline'")
                .unwrap();
        let names: Vec<&str> = config.packs.iter().map(|pack| pack.name.as_str()).collect();
        assert!(
            names.starts_with(&["good", "inline"])
                && names.contains(&"django")
                && !names.contains(&"flask")
        );
        assert_eq!(config.files, ["good.toml"]);
    }

    #[test]
    fn each_fault_has_its_file_line_and_cause() {
        let pack = |rest: &str| format!("[[pack]]\nname = 'a'\n{rest}");
        for (text, expected) in [
            (
                "\nentry_point = []".to_owned(),
                "coderec.toml:2: unknown key `entry_point` (the nearest is `entry_points`)",
            ),
            ("packs = = 1".to_owned(), "coderec.toml:1: "),
            (
                "packs = ['bad.toml']".to_owned(),
                "bad.toml:4: unknown value `jbo` (the nearest is `job`)",
            ),
            (
                "\npacks = ['gone.toml']".to_owned(),
                "coderec.toml:2: cannot read `gone.toml`",
            ),
            (
                "packs = ['../good.toml']".to_owned(),
                "coderec.toml:1: cannot read `../good.toml`: it lies outside",
            ),
            (
                "without = ['djagno']".to_owned(),
                "coderec.toml:1: there is no pack `djagno` (the nearest is `django`)",
            ),
            (
                "entry_points = ['a[']".to_owned(),
                "coderec.toml:1: error parsing glob",
            ),
            (
                "\n[[accept_gap]]\nsurface = 'jobs'\nreason = ' '".to_owned(),
                "coderec.toml:2: an accepted gap needs a `reason`",
            ),
            ("[[pack]]".to_owned(), "coderec.toml:1: missing key `name`"),
            (
                pack("env = [{ call = 'a', name = '?' }]"),
                "coderec.toml:3: `?` picks no argument",
            ),
            (
                pack("env = [{ call = 'a' }]"),
                "coderec.toml:3: an `env` with `call` needs `name`",
            ),
            (
                pack("mark = [{ kind = 'lock', pattern = '(' }]"),
                "coderec.toml:3: not a regular expression: unclosed group",
            ),
            (
                pack("[[pack.router]]\nname = 'r'\nsteps = [{ new = 'a', gives = \"s\" }]"),
                "coderec.toml:5: the pack has no router `s`",
            ),
        ] {
            let message = parse(&text).unwrap_err().to_string();
            assert!(message.starts_with(expected), "{message}");
        }
    }
}
