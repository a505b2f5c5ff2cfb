//! What the path of a file says about the secrets in it.

use super::scanner::is_among;
use crate::{Language, path};

/// The kind of text, which decides whether a word without quotes is a value or a name.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Syntax {
    /// Values are in quotes.
    Code,
    /// A value runs to the end of its line, as in YAML, INI and properties files.
    Settings,
    /// A value ends at a blank, as in scripts and Dockerfiles.
    Shell,
    /// A document, which may hold samples of all of these.
    Prose,
    /// A catalog of translations, in which `password` is the key of a label.
    Translations,
    /// Text that is not a whole file. It is read as prose, and may be coderec's own.
    Unknown,
}

/// How a file that exists to hold credentials is laid out.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Layout {
    /// `NAME=value`.
    Assignments,
    /// `name: value`, `name = value`, JSON or XML.
    Entries,
    /// It has no names to keep.
    Opaque,
}

pub(super) struct FileKind {
    pub syntax: Syntax,
    /// The file's layout, if none of its values may be shown.
    pub credentials: Option<Layout>,
    /// Whether the file is made of random-looking text, as a lock file is.
    pub is_full_of_hashes: bool,
}

/// Words in a file's name that make it a sample to copy and fill in.
const SAMPLE_WORDS: &str =
    "example examples sample samples template tmpl tpl dist defaults schema j2";

/// Endings that are appended to a file's name without changing its syntax.
const ADDED_ENDINGS: &str =
    "example sample template tmpl tpl dist default j2 erb in bak backup old orig local";

impl FileKind {
    pub fn of(file: &str) -> Self {
        let file = file.to_ascii_lowercase();
        let mut name = path::name(&file);
        let is_sample = name
            .split(['.', '-', '_'])
            .any(|word| is_among(word, SAMPLE_WORDS));
        while is_among(path::extension(name), ADDED_ENDINGS) {
            name = path::stem(name);
        }
        let syntax = syntax(&file, name);
        let may_hold_credentials =
            !is_sample && !Language::is_source(name) && syntax != Syntax::Translations;
        Self {
            syntax,
            credentials: if may_hold_credentials {
                layout(path::parent(&file), name)
            } else {
                None
            },
            is_full_of_hashes: is_among(
                path::extension(name),
                "lock lockfile sum svg map sln pbxproj resolved",
            ) || is_among(
                name,
                "package-lock.json npm-shrinkwrap.json pnpm-lock.yaml packages.lock.json",
            ),
        }
    }
}

fn is_dotenv(name: &str) -> bool {
    let is_named_so = name.starts_with(".env")
        || name.starts_with("env.")
        || name.ends_with(".env")
        || name.contains(".env.")
        || is_among(name, "env .flaskenv .dev.vars .secrets");
    is_named_so
        && Language::of(name).is_none()
        && !is_among(path::extension(name), "md rst json yml yaml toml xml")
}

fn syntax(file: &str, name: &str) -> Syntax {
    const SETTINGS: &str =
        "yml yaml toml ini cfg cnf conf config properties service npmrc pypirc yarnrc s3cfg boto";
    const CODE: &str =
        "json jsonc json5 ipynb xml plist csproj props resx gradle kts hcl tfvars nix bicep";
    let extension = path::extension(name);
    let is_in_catalog = path::parent(file).split('/').any(|folder| {
        is_among(
            folder,
            "locale locales _locales lang langs i18n l10n translations",
        )
    });
    if extension == "po"
        || is_in_catalog && is_among(extension, "json yml yaml php properties xml toml arb")
    {
        Syntax::Translations
    } else if is_among(extension, "sh bash zsh fish ksh bat cmd mk cron dockerfile") {
        Syntax::Shell
    } else if is_dotenv(name) || is_among(extension, SETTINGS) {
        Syntax::Settings
    } else if Language::of(name).is_some() || is_among(extension, CODE) {
        Syntax::Code
    } else if extension.is_empty()
        || is_among(
            path::stem(name),
            "dockerfile containerfile makefile procfile",
        )
    {
        Syntax::Shell
    } else {
        Syntax::Prose
    }
}

fn layout(folder: &str, name: &str) -> Option<Layout> {
    const OPAQUE_NAMES: &str = ".netrc _netrc .pgpass pgpass.conf .htpasswd htpasswd .htdigest .git-credentials \
        .vault-token .vault_pass .vault-password .erlang.cookie id_rsa id_dsa id_ecdsa id_ed25519";
    const ENTRY_NAMES: &str =
        ".pypirc .s3cfg .boto .my.cnf .dockercfg .dockerconfigjson .terraformrc kubeconfig";
    const STEMS: &str = "secret secrets credential credentials creds password passwords";
    let extension = path::extension(name);
    let is_data = is_among(extension, "yml yaml json toml ini cfg conf properties xml");
    let is_plain = is_among(extension, "txt csv") || !name.trim_start_matches('.').contains('.');
    // `secrets.prod.yml` and `db-credentials.json` hold secrets. `secret-store.yml` is about them.
    let first_part = name
        .trim_start_matches('.')
        .split('.')
        .next()
        .unwrap_or_default();
    let last_word = first_part.rsplit(['-', '_']).next().unwrap_or_default();
    let is_named_so =
        is_among(last_word, STEMS) || is_among(path::name(folder), "secrets .secrets");
    // A workflow named `secrets.yml` looks for them.
    let holds_secrets = is_named_so && !folder.starts_with(".github");

    if is_dotenv(name) || name == ".npmrc" {
        Some(Layout::Assignments)
    } else if is_among(name, OPAQUE_NAMES)
        || is_among(extension, "key p8 ppk secret token htpasswd")
    {
        Some(Layout::Opaque)
    } else if is_among(name, ENTRY_NAMES)
        || is_among(extension, "tfvars tfstate kubeconfig")
        || name.ends_with(".tfvars.json")
        || is_among(path::name(folder), ".aws .kube") && (is_plain || is_data)
        || holds_secrets && is_data
    {
        Some(Layout::Entries)
    } else if holds_secrets && is_plain {
        Some(Layout::Opaque)
    } else {
        None
    }
}
