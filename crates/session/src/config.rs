//! Finds and reads the config file.

use std::fs;
use std::path::Path;

use coderec_packs::{CONFIG_FILE, Config, ConfigError, nearest};
use coderec_rules::{RULES, Rule};
use coderec_source::hash::Digest;
use coderec_source::{Tree, redact, text};

use crate::Error;

fn read(file: &Path) -> std::io::Result<String> {
    Ok(text::decode_exactly(&fs::read(file)?)?)
}

/// Loads the config file that is `given`, or else the one at the root of `tree`.
///
/// A given file is not part of the tree, so a digest of it and of the files that it includes is
/// returned too. That lets a later run notice a change.
pub fn load(given: Option<&Path>, tree: &dyn Tree) -> Result<(Config, Option<Digest>), Error> {
    let Some(file) = given else {
        return Ok((load_from_tree(tree)?, None));
    };
    let read_beside = |name: &str| read(&file.with_file_name("").join(name));
    let mut text = read(file).map_err(|cause| Error::NoConfig {
        file: file.to_owned(),
        cause,
    })?;
    let config = Config::parse(&file.to_string_lossy(), &text, read_beside)?;
    text.extend(
        config
            .files
            .iter()
            .filter_map(|name| read_beside(name).ok()),
    );
    Ok((validate(config)?, Some(Digest::of(text))))
}

fn load_from_tree(tree: &dyn Tree) -> Result<Config, Error> {
    let read_listed =
        |name: &str| -> std::io::Result<String> { Ok(text::decode_exactly(&tree.read(name)?)?) };
    let text = if tree.listing().has_file(CONFIG_FILE) {
        read_listed(CONFIG_FILE).map_err(|cause| Error::NoConfig {
            file: CONFIG_FILE.into(),
            cause,
        })?
    } else {
        String::new()
    };
    Ok(validate(Config::parse(CONFIG_FILE, &text, read_listed)?)?)
}

/// Refuses an exemption from a rule that does not exist, and a rule whose name is taken.
fn validate(config: Config) -> Result<Config, ConfigError> {
    let policy = &config.policy;
    let refuse = |line: u32, cause: String| {
        Err(ConfigError {
            file: policy.file.clone(),
            line,
            cause,
        })
    };
    let own = || policy.rules.iter().map(|(rule, _)| rule.name.as_str());
    let known = || RULES.iter().map(|rule| -> &str { rule.name }).chain(own());
    for (exemption, line) in &policy.exemptions {
        if let Some(name) = exemption.rule.as_deref()
            && known().all(|other| other != name)
        {
            let suggestion = nearest(name, known());
            return refuse(
                *line,
                format!("there is no rule `{}`{suggestion}", redact::clean(name)),
            );
        }
    }
    for (rule, line) in &policy.rules {
        // Its findings stand among those of `findings`, so only their names are taken.
        let is_built_in = Rule::named(&rule.name).is_some_and(|rule| rule.kind().is_some());
        if is_built_in || own().filter(|name| *name == rule.name).count() > 1 {
            return refuse(*line, format!("there is another rule `{}`", rule.name));
        }
    }
    Ok(config)
}
