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

/// The file that is `given`, or else the one at the root of `tree`. With the first comes the digest
/// of all that was read.
pub fn load(given: Option<&Path>, tree: &dyn Tree) -> Result<(Config, Option<Digest>), Error> {
    let unreadable = |file: &Path, cause| Error::NoConfig {
        file: file.to_owned(),
        cause,
    };
    let Some(file) = given else {
        let read_listed = |name: &str| -> std::io::Result<String> {
            Ok(text::decode_exactly(&tree.read(name)?)?)
        };
        let text = tree
            .listing()
            .has_file(CONFIG_FILE)
            .then(|| read_listed(CONFIG_FILE))
            .transpose();
        let text = text
            .map_err(|cause| unreadable(Path::new(CONFIG_FILE), cause))?
            .unwrap_or_default();
        return Ok((
            checked(Config::parse(CONFIG_FILE, &text, read_listed)?)?,
            None,
        ));
    };
    let text = read(file).map_err(|cause| unreadable(file, cause))?;
    let config = Config::parse(&file.to_string_lossy(), &text, |name| {
        read(&file.with_file_name("").join(name))
    })?;
    let named = config
        .files
        .iter()
        .filter_map(|name| read(&file.with_file_name("").join(name)).ok());
    let digest = Digest::of(named.fold(text, |all, next| all + &next));
    Ok((checked(config)?, Some(digest)))
}

/// Refuses an exemption from a rule that does not exist, and a rule whose name is taken.
fn checked(config: Config) -> Result<Config, ConfigError> {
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
