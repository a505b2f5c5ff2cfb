//! What the path of a file says about its format.

use coderec_source::{Language, path};

/// The kinds of file that describe a program, how it is built, configured or run, or what it stores.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// Also a `Containerfile`.
    Dockerfile,
    Compose,
    /// A workflow of GitHub Actions, or of a forge that runs the same format.
    Workflow,
    GitlabCi,
    /// A `.env` file, or a sample of one.
    Dotenv,
    Procfile,
    Makefile,
    Justfile,
    /// A list of requirements for pip.
    Requirements,
    SystemdService,
    Supervisord,
    Uwsgi,
    Sql,
    Prisma,
    /// The messages and services of Protocol Buffers.
    Protobuf,
    /// The `db/schema.rb` that Rails dumps.
    RailsSchema,
    Shell,
    /// Also MDX.
    Markdown,
    ReStructuredText,
    AsciiDoc,
    /// A `README` with no markup, or a `.txt` file among the documentation.
    PlainText,
    /// The instructions that Cursor gives to its agent.
    CursorRules,
}

const WORKFLOW_FOLDERS: [&str; 3] = [
    ".github/workflows",
    ".gitea/workflows",
    ".forgejo/workflows",
];

/// A file with one of these extensions is about the tool in its name, as `dockerfile-lint.yml` is.
const OTHER_EXTENSIONS: [&str; 10] = [
    "txt", "json", "yml", "yaml", "toml", "xml", "png", "svg", "snap", "patch",
];

impl Format {
    pub fn of(file: &str) -> Option<Self> {
        let folder = path::parent(file);
        let name = path::name(file).to_ascii_lowercase();
        let extension = path::extension(&name);
        let has_word = |wanted: &str| name.split(['.', '-', '_']).any(|word| word == wanted);
        let first_part = name.split('.').next().unwrap_or_default();
        let is_yaml = matches!(extension, "yml" | "yaml");

        let format = match extension {
            "sql" => Self::Sql,
            "prisma" => Self::Prisma,
            "proto" => Self::Protobuf,
            "rb" if name == "schema.rb" && path::name(folder) == "db" => Self::RailsSchema,
            "sh" | "bash" | "zsh" => Self::Shell,
            "md" | "mdx" | "markdown" => Self::Markdown,
            "rst" => Self::ReStructuredText,
            "adoc" => Self::AsciiDoc,
            _ if Language::is_source(file) => return None,
            _ if is_yaml && WORKFLOW_FOLDERS.contains(&folder) => Self::Workflow,
            _ if name == ".gitlab-ci.yml" => Self::GitlabCi,
            _ if is_yaml && (has_word("compose") || path::name(folder).ends_with("compose")) => {
                Self::Compose
            }
            "txt" | "in" | "pip"
                if has_word("requirements") || path::name(folder) == "requirements" =>
            {
                Self::Requirements
            }
            _ if extension == "mdc" || name == ".cursorrules" => Self::CursorRules,
            "" | "txt" if matches!(path::stem(file), "README" | "INSTALL" | "NOTES") => {
                Self::PlainText
            }
            "txt"
                if folder
                    .split('/')
                    .any(|name| name.ends_with("doc") || name.ends_with("docs")) =>
            {
                Self::PlainText
            }
            _ if OTHER_EXTENSIONS.contains(&extension) => return None,
            _ if is_dotenv(&name) => Self::Dotenv,
            // A template of one of the formats below is not yet in that format.
            _ if Language::of(file).is_some() => return None,
            "service" => Self::SystemdService,
            "ini" if name.contains("uwsgi") => Self::Uwsgi,
            "conf" | "ini" if name.starts_with("supervisor") => Self::Supervisord,
            "mk" => Self::Makefile,
            "just" => Self::Justfile,
            _ if (has_word("dockerfile") || has_word("containerfile"))
                && !name.ends_with("ignore") =>
            {
                Self::Dockerfile
            }
            _ if first_part == "procfile" => Self::Procfile,
            _ if matches!(first_part, "makefile" | "gnumakefile") => Self::Makefile,
            _ if matches!(name.as_str(), "justfile" | ".justfile") => Self::Justfile,
            _ => return None,
        };
        Some(format)
    }

    /// Whether `file` is in this format.
    pub fn matches(self, file: &str) -> bool {
        Self::of(file) == Some(self)
    }

    /// Whether a file in this format defines tables.
    pub fn is_schema(self) -> bool {
        matches!(self, Self::Sql | Self::Prisma | Self::RailsSchema)
    }

    /// Whether a file in this format is prose for people to read.
    pub fn is_document(self) -> bool {
        matches!(
            self,
            Self::Markdown
                | Self::ReStructuredText
                | Self::AsciiDoc
                | Self::PlainText
                | Self::CursorRules
        )
    }

    /// Whether a file in this format says how a program is built, configured or run.
    pub fn is_config(self) -> bool {
        !self.is_schema() && !self.is_document() && !matches!(self, Self::Shell | Self::Protobuf)
    }
}

fn is_dotenv(name: &str) -> bool {
    name.starts_with(".env")
        || name.ends_with(".env")
        || name.contains(".env.")
        || name.starts_with("env.") && crate::dotenv::is_sample(name)
}

#[cfg(test)]
mod tests {
    use super::Format::{self, *};

    #[test]
    fn every_spelling_of_a_format_is_known() {
        let spellings = [
            (
                Dockerfile,
                "Dockerfile a/Containerfile dockerfile Dockerfile.prod api.Dockerfile Dockerfile-alpine",
            ),
            (
                Compose,
                "compose.yaml docker-compose.prod.yml podman-compose.yml deploy/compose/db.yml",
            ),
            (
                Workflow,
                ".github/workflows/compose.yml .forgejo/workflows/dockerfile.yaml",
            ),
            (
                Dotenv,
                ".env .env.local .env-sample prod.env app.env.example env.example",
            ),
            (Procfile, "Procfile Procfile.dev"),
            (Makefile, "Makefile GNUmakefile makefile.am rules.mk"),
            (
                Requirements,
                "requirements.txt dev-requirements.in requirements/base.txt",
            ),
            (Markdown, "README.MD Dockerfile.md requirements.md page.mdx"),
            (Shell, "compose.sh"),
            (PlainText, "README a/INSTALL.txt docs/a/setup.txt"),
            (RailsSchema, "db/schema.rb engine/db/schema.rb"),
        ];
        for (format, files) in spellings {
            for file in files.split(' ') {
                assert_eq!(Format::of(file), Some(format), "{file}");
            }
        }
    }

    #[test]
    fn a_file_that_is_only_named_after_a_format_is_not_in_it() {
        let files = "dockerfile.py Dockerfile.dockerignore Dockerfile.j2 composer.yml vite.env.ts \
            graphql/schema.rb .env.json";
        for file in files.split(' ') {
            assert_eq!(Format::of(file), None, "{file}");
        }
    }
}
