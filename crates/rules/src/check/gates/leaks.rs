//! No document gives away a secret, or the layout of someone's machine.

use coderec_formats::Format;
use coderec_semantic::FileRole;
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

const STAND_INS: &str = "user username users you your yourname me my myuser name foo bar example alice bob john jane johndoe jdoe joe dev developer test
    someone somebody admin root app node runner ubuntu ec2-user pi vagrant vscode linuxbrew jenkins circleci travis gitpod codespace docker deploy www web git
    postgres public shared default claude agent sandbox coder site service jovyan nonroot project";

fn is_random(value: &str) -> bool {
    let has = |test: fn(&u8) -> bool| value.bytes().filter(test).count() > 1;
    value.len() >= 16
        && has(u8::is_ascii_digit)
        && has(u8::is_ascii_lowercase)
        && has(u8::is_ascii_uppercase)
        && !pattern!(r"(?i-u)example|xxxx|1234|abcd|your|sample|^eyJ|_test_").is_match(value)
}

fn of_file(context: &Context, file: &str, accounts: &str) -> Vec<Look> {
    let Ok(text) = context.project.tree().read_text(file) else {
        return vec![Unchecked("a file that is not text")];
    };
    let lines = Lines::new(&text);
    let credentials = redact::credentials(&text);
    let problem = |at: usize, subject: &str, message: &str| {
        Diagnostic::in_document(
            file,
            lines.line_of(at),
            Kind::Leak,
            subject,
            message.to_owned(),
        )
    };
    let revoke = "Revoke it: taking it out of the file leaves it in the history.";
    let mut looks: Vec<Look> = credentials
        .iter()
        .map(|it| Wrong(problem(it.start, "secret", "has a credential").detail(revoke)))
        .collect();
    let doubtful = redact::evident(&text)
        .into_iter()
        .filter(|it| is_random(&text[it.clone()]) && credentials.is_empty());
    looks.extend(doubtful.map(|it| {
        Wrong(
            problem(it.start, "secret", "has a value that may be a real secret").level(Level::Warn),
        )
    }));
    for home in
        pattern!(r"(?:^|[^\w./-]|file://)(/home/|/Users/|(?:[A-Z]:|/mnt/c)[\\/]+Users[\\/]+)([A-Za-z][\w.-]+)[\\/]")
            .captures_iter(&text)
    {
        let (name, Some(place)) = (home[2].to_lowercase(), home.get(1)) else { continue };
        let is_stand_in = STAND_INS.split_whitespace().any(|it| it == name)
            || is_placeholder(&name)
            || name.contains("user")
            || accounts.contains(&name);
        // A manual for a server makes its accounts up.
        let is_manual = context.document(file).map_or(path::parent(file).contains("doc"), |it| context.is_page(it));
        let may_be_made_up = place.as_str() == "/home/" && is_manual;
        looks.extend((!is_stand_in).then(|| {
            Wrong(
                problem(place.start(), "home", "has a path in a person's home folder")
                    .detail("Write `~`, or a path from the repository's root.")
                    .sure_if(!may_be_made_up),
            )
        }));
    }
    if looks.is_empty() { vec![Holds] } else { looks }
}

fn look(context: &Context) -> Vec<Look> {
    let project = context.project;
    // An account that the repository sets up, or that is named after it, is a service's.
    let setups = project.files().filter(|(_, file)| {
        matches!(
            Format::of(&file.path),
            Some(Format::Dockerfile | Format::SystemdService | Format::Compose)
        )
    });
    let texts = setups.filter_map(|(_, it)| project.tree().read_text(&it.path).ok());
    let accounts: Vec<String> = texts
        .flat_map(|text| {
            pattern!(r"/home/[\w-]+|(?i-u:user)[ =][\w-]+|(?:useradd|adduser).*")
                .find_iter(&text)
                .map(|it| it.as_str().to_owned())
                .collect::<Vec<_>>()
        })
        .collect();
    let names = context
        .graph
        .packages
        .all
        .iter()
        .filter_map(|it| Some(path::name(it.name.as_ref()?).to_owned()));
    let accounts = accounts
        .into_iter()
        .chain(names)
        .collect::<Vec<_>>()
        .join(" ")
        .to_lowercase();
    let is_document = |it: &coderec_semantic::File| {
        context.document(&it.path).is_some()
            || it.role == FileRole::Product
                && pattern!(r"\.(rst|adoc|mdc)$|(^|/)(README|INSTALL|NOTES)(\.txt)?$|docs?/.*\.txt$|\.cursorrules$")
                    .is_match(&it.path)
    };
    project
        .par_files()
        .filter(|(_, it)| is_document(it))
        .flat_map_iter(|(_, it)| of_file(context, &it.path, &accounts))
        .collect()
}
