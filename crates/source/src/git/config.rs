//! The settings that every git command is given, so that no config file can make it run a program,
//! write a file or change the shape of its output.
//!
//! They go on the command line with `-c`. That outranks every config file and whatever those
//! include, and unlike `GIT_CONFIG_COUNT` it is understood by every version of git.

use std::path::{Path, PathBuf};

use super::fields;

/// Overrides for the settings through which a config could start a program, write a file or read
/// one.
const SAFETY_SETTINGS: [&str; 11] = [
    "diff.orderFile=/dev/null",
    "mailmap.file=/dev/null",
    // Before git 2.36, `false` would be the name of a program. The empty value turns it off in
    // every version.
    "core.fsmonitor=",
    "core.hooksPath=/dev/null",
    "core.untrackedCache=false",
    "core.alternateRefsCommand=",
    "log.showSignature=false",
    "log.mailmap=false",
    "protocol.allow=never",
    "status.submoduleSummary=false",
    "submodule.recurse=false",
];

/// Overrides for the preferences that would change the output that we parse.
const FORMAT_SETTINGS: [&str; 4] = [
    "i18n.logOutputEncoding=UTF-8",
    "log.follow=false",
    "diff.suppressBlankEmpty=false",
    "diff.interHunkContext=0",
];

const EXCLUDES_FILE: &str = "core.excludesfile";

/// The settings that name a file which git reads.
const FILE_SETTINGS: [&str; 2] = [EXCLUDES_FILE, "core.attributesfile"];

/// What we need to know of the config that git sees in one repository.
#[derive(Clone, Debug, Default)]
pub(super) struct GitConfig {
    /// The filter drivers that the config defines. Every command runs with them off.
    pub filters: Vec<String>,
    /// The address of the remote `origin`, with any credentials that it holds.
    pub origin: Option<String>,
    pub is_sparse: bool,
    /// The effective value of `core.excludesFile`.
    excludes_file: Option<String>,
    /// Overrides that restore the user's own value, for each setting in which the repository names
    /// a file outside itself.
    restored: Vec<String>,
}

impl GitConfig {
    /// Parses the output of `git config --list --show-scope -z`. The error says why git cannot be
    /// used safely.
    pub fn parse(listed: &[u8], top: &Path) -> Result<Self, String> {
        let mut config = Self::default();
        let mut users_files: Vec<(String, String)> = Vec::new();
        let listed: Vec<&[u8]> = fields(listed).collect();
        for [scope, setting] in listed.as_chunks().0 {
            let setting = String::from_utf8_lossy(setting);
            // A key with no value is a boolean that is set.
            let (key, value) = setting.split_once('\n').unwrap_or((&setting, "true"));
            let is_users = matches!(*scope, b"global" | b"system");
            if let Some((driver, _)) = key
                .strip_prefix("filter.")
                .and_then(|rest| rest.rsplit_once('.'))
            {
                // Such a name cannot be spelled in a `-c key=value` argument.
                if driver.contains(['=', char::REPLACEMENT_CHARACTER]) {
                    return Err(
                        "the git config has a filter that cannot be switched off, for its name"
                            .to_owned(),
                    );
                }
                config.filters.push(driver.to_owned());
            } else if key == "remote.origin.url" && !is_users {
                config.origin = Some(value.to_owned());
            } else if key == "core.sparsecheckout" {
                config.is_sparse =
                    ["true", "yes", "on", "1"].contains(&value.to_lowercase().as_str());
            } else if FILE_SETTINGS.contains(&key) {
                let mut value = value.to_owned();
                if is_users {
                    users_files.push((key.to_owned(), value.clone()));
                } else if leads_outside(&value, top) {
                    let users = users_files.iter().rfind(|(known, _)| known == key);
                    value = users.map_or("/dev/null", |(_, value)| value).to_owned();
                    config.restored.push(format!("{key}={value}"));
                }
                if key == EXCLUDES_FILE {
                    config.excludes_file = Some(value);
                }
            }
        }
        config.filters.dedup();
        Ok(config)
    }

    /// Lists the settings to pass with `-c`, each as `key=value`.
    pub fn overrides(&self) -> Vec<String> {
        let mut settings: Vec<String> = SAFETY_SETTINGS
            .iter()
            .chain(&FORMAT_SETTINGS)
            .map(|setting| (*setting).to_owned())
            .collect();
        for driver in &self.filters {
            for setting in ["clean=", "smudge=", "process=", "required=false"] {
                settings.push(format!("filter.{driver}.{setting}"));
            }
        }
        settings.extend(self.restored.iter().cloned());
        settings
    }

    /// Lists the user's config files and global ignore file, whether or not they exist.
    pub fn users_files(&self, top: &Path) -> Vec<PathBuf> {
        let home = std::env::home_dir().unwrap_or_default();
        let folder = std::env::var_os("XDG_CONFIG_HOME")
            .map_or(home.join(".config"), PathBuf::from)
            .join("git");
        let excludes = match &self.excludes_file {
            Some(value) => value
                .strip_prefix("~/")
                .map_or(top.join(value), |below| home.join(below)),
            None => folder.join("ignore"),
        };
        vec![home.join(".gitconfig"), folder.join("config"), excludes]
    }
}

/// Whether a path in the repository's own config may name anything other than a file inside the
/// repository.
fn leads_outside(value: &str, top: &Path) -> bool {
    let is_inside = dunce::canonicalize(top.join(value))
        .is_ok_and(|real| real.starts_with(top) && real.is_file());
    value.starts_with(['~', '%', ':']) || !is_inside
}
