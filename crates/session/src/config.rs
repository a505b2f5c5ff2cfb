//! Finds and reads the config file.

use std::fs;
use std::path::Path;

use coderec_packs::{CONFIG_FILE, Config, ConfigError, nearest};
use coderec_rules::findings::RULES;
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
fn checked(mut config: Config) -> Result<Config, ConfigError> {
    config.policy.other_rules = coderec_rules::hunt::RULES
        .iter()
        .filter(|it| !it.is_coherence())
        .map(|it| it.name)
        .chain(coderec_rules::check::GATES.iter().map(|it| it.name))
        .collect();
    let policy = &config.policy;
    let built_in = || RULES.iter().map(|it| it.name);
    let known = || {
        built_in()
            .map(|it| -> &str { it })
            .chain(policy.rules.iter().map(|(it, _)| it.name.as_str()))
    };
    let unknown = policy.exemptions.iter().filter_map(|(it, line)| {
        let name = it
            .rule
            .as_deref()
            .filter(|name| !known().any(|it| it == *name) && !policy.other_rules.contains(name))?;
        Some((
            *line,
            format!(
                "there is no rule `{}`{}",
                redact::clean(name),
                nearest(name, known().chain(policy.other_rules.iter().copied()))
            ),
        ))
    });
    let taken = policy
        .rules
        .iter()
        .filter(|(it, _)| known().filter(|name| *name == it.name).count() > 1);
    let fault = unknown
        .chain(taken.map(|(it, line)| (*line, format!("there is another rule `{}`", it.name))))
        .next();
    match fault {
        Some((line, cause)) => Err(ConfigError {
            file: policy.file.clone(),
            line,
            cause,
        }),
        None => Ok(config),
    }
}
