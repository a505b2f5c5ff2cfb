//! No document gives away a secret, or the layout of someone's machine.

use coderec_formats::dockerfile::Stage;
use coderec_formats::{Format, data, dockerfile, ini};
use coderec_semantic::{File, FileRole};
use coderec_source::redact;
use coderec_source::text::Lines;
use rayon::prelude::*;

use super::prelude::*;

pub(crate) const RULE: Rule = Rule::gate("leaks", 6, look)
    .finds(
        "No document has a token in a provider's format, a private key, or a path in a person's \
         home folder. A random-looking value for a password or a key is a warning.",
    )
    .spares("Samples that say so, and the homes of stand-ins and of service accounts.");

/// The names that manuals make up, and those of accounts that images and services have.
const STAND_INS: [&str; 59] = [
    "user",
    "username",
    "users",
    "you",
    "your",
    "yourname",
    "me",
    "my",
    "myuser",
    "name",
    "foo",
    "bar",
    "example",
    "alice",
    "bob",
    "john",
    "jane",
    "johndoe",
    "jdoe",
    "joe",
    "dev",
    "developer",
    "test",
    "someone",
    "somebody",
    "admin",
    "root",
    "app",
    "node",
    "runner",
    "ubuntu",
    "ec2-user",
    "pi",
    "vagrant",
    "vscode",
    "linuxbrew",
    "jenkins",
    "circleci",
    "travis",
    "gitpod",
    "codespace",
    "docker",
    "deploy",
    "www",
    "web",
    "git",
    "postgres",
    "public",
    "shared",
    "default",
    "claude",
    "agent",
    "sandbox",
    "coder",
    "site",
    "service",
    "jovyan",
    "nonroot",
    "project",
];

/// A shorter value may be a word with a number in it.
const MIN_RANDOM_BYTES: usize = 16;

fn look(context: &Context) -> Vec<Look> {
    let is_document = |file: &File| match Format::of(&file.path) {
        Some(Format::Markdown) => context.document(&file.path).is_some(),
        format => file.role == FileRole::Product && format.is_some_and(Format::is_document),
    };
    let accounts = service_accounts(context);
    let files = context.project.par_files().map(|(_, file)| file);
    files
        .filter(|file| is_document(file))
        .flat_map_iter(|file| check_file(context, &file.path, &accounts))
        .collect()
}

fn check_file(context: &Context, file: &str, accounts: &[String]) -> Vec<Look> {
    let Ok(text) = context.project.tree().read_text(file) else {
        return vec![Unchecked("a file that is not text")];
    };
    let lines = Lines::new(&text);
    let problem = |offset: usize, subject: &str, message: &str| {
        let line = lines.line_of(offset);
        Diagnostic::in_document(file, line, Kind::Leak, subject, message.to_owned())
    };
    let mut looks = Vec::new();
    for credential in redact::credentials(&text) {
        let hint = "Revoke it: taking it out of the file leaves it in the history.";
        looks.push(Wrong(
            problem(credential.start, "secret", "has a credential").detail(hint),
        ));
    }
    if looks.is_empty() {
        for value in redact::evident(&text) {
            if looks_random(&text[value.clone()]) {
                let message = "has a value that may be a real secret";
                looks.push(Wrong(
                    problem(value.start, "secret", message).level(Level::Warn),
                ));
            }
        }
    }

    let is_manual = match context.document(file) {
        Some(document) => document.traits.is_site_page,
        None => path::parent(file).contains("doc"),
    };
    for home in homes(&text) {
        let name = home.account.to_lowercase();
        let is_stand_in = STAND_INS.contains(&name.as_str())
            || name.contains("user")
            || is_placeholder(&name)
            || accounts.iter().any(|account| account.contains(&name));
        if !is_stand_in {
            // A manual for a server makes its accounts up.
            let may_be_made_up = is_manual && home.root == "/home/";
            let found = problem(home.offset, "home", "has a path in a person's home folder");
            let hint = "Write `~`, or a path from the repository's root.";
            looks.push(Wrong(found.detail(hint).sure_if(!may_be_made_up)));
        }
    }
    if looks.is_empty() { vec![Holds] } else { looks }
}

fn looks_random(value: &str) -> bool {
    let has_several = |class: fn(&u8) -> bool| value.bytes().filter(class).count() > 1;
    value.len() >= MIN_RANDOM_BYTES
        && has_several(u8::is_ascii_digit)
        && has_several(u8::is_ascii_lowercase)
        && has_several(u8::is_ascii_uppercase)
        && !pattern!(r"(?i-u)example|xxxx|1234|abcd|your|sample|^eyJ|_test_").is_match(value)
}

/// A path into a home folder.
struct Home<'t> {
    offset: usize,
    /// The folder of all homes, such as `/home/`.
    root: &'t str,
    account: &'t str,
}

fn homes(text: &str) -> impl Iterator<Item = Home<'_>> {
    let home = pattern!(
        r"(?:^|[^\w./-]|file://)(/home/|/Users/|(?:[A-Z]:|/mnt/c)[\\/]+Users[\\/]+)([A-Za-z][\w.-]+)[\\/]"
    );
    home.captures_iter(text).filter_map(|found| {
        let root = found.get(1)?;
        Some(Home {
            offset: root.start(),
            root: root.as_str(),
            account: found.get(2)?.as_str(),
        })
    })
}

/// The accounts that the repository sets up or that are named after it, in lower case.
fn service_accounts(context: &Context) -> Vec<String> {
    let mut accounts = Vec::new();
    for package in &context.graph.packages.all {
        accounts.extend(
            package
                .name
                .as_deref()
                .map(|name| path::name(name).to_owned()),
        );
    }
    for (id, file) in context.project.files() {
        let Some(format @ (Format::Dockerfile | Format::SystemdService | Format::Compose)) =
            Format::of(&file.path)
        else {
            continue;
        };
        let text = context.project.read_text(id).unwrap_or_default();
        for after_home in text.split("/home/").skip(1) {
            let mut words = after_home.split(|c: char| c == '/' || c.is_whitespace());
            accounts.extend(words.next().map(str::to_owned));
        }
        let mut add_setting = |key: &str, value: &str| {
            if key.to_lowercase().ends_with("user") {
                accounts.push(value.to_owned());
            }
        };
        match format {
            Format::Dockerfile => {
                let dockerfile = dockerfile::parse(&text).value;
                let environment = dockerfile
                    .stages
                    .iter()
                    .flat_map(|stage| &stage.environment);
                for variable in dockerfile.arguments.iter().chain(environment) {
                    add_setting(
                        &variable.name,
                        variable.value.as_deref().unwrap_or_default(),
                    );
                }
                accounts.extend(dockerfile.stages.iter().flat_map(accounts_of_stage));
            }
            Format::Compose => {
                for (key, value) in data::yaml(&text).unwrap_or_default().descendants() {
                    let value = value.text().unwrap_or_default();
                    // An environment may be a list of `NAME=value`.
                    let (key, value) = value.split_once('=').unwrap_or((key, value));
                    add_setting(key, value);
                }
            }
            _ => {
                for entry in ini::parse(&text, ini::Continuation::Backslash) {
                    add_setting(entry.key, &entry.value());
                }
            }
        }
    }
    accounts
        .iter()
        .map(|account| account.to_lowercase())
        .collect()
}

/// The accounts that a stage switches to, and every argument of its commands that add one.
fn accounts_of_stage(stage: &Stage) -> Vec<String> {
    let mut accounts = stage.users.clone();
    for script in &stage.scripts {
        for command in script.parse().value.commands {
            let words = command.words.into_iter().map(|word| word.text);
            let is_adding = |word: &String| matches!(path::name(word), "useradd" | "adduser");
            accounts.extend(words.skip_while(|word| !is_adding(word)).skip(1));
        }
    }
    accounts
}
