//! Masks the files that exist to hold credentials. Their keys and comments are shown, but none of
//! their values.

use super::file_kind::{Layout, Syntax};
use super::scanner::{Scanner, skip_blanks, trimmed_lines};
use super::{literals, yaml};
use crate::pattern;

/// Masks every value if the file holds credentials. `by_name` is the layout that its path implies.
/// Some such files are recognised only by their content.
pub(super) fn find(scanner: &mut Scanner, by_name: Option<Layout>) {
    let text = scanner.text;
    let is_json = text.trim_start().starts_with('{');
    let may_be_data = is_json || matches!(scanner.syntax, Syntax::Settings | Syntax::Shell);
    let is_manifest = may_be_data && !is_json && is_secret_manifest(text);
    if is_manifest {
        mask_secret_data(scanner);
    }
    let layout = match by_name {
        // What a manifest says about its secret, such as its name, is not itself secret.
        Some(Layout::Entries) if text.starts_with("apiVersion:") && is_manifest => return,
        Some(layout) => layout,
        None if may_be_data && is_known_by_content(text, is_json) => Layout::Entries,
        None => return,
    };
    if is_json && layout != Layout::Assignments {
        mask_json_values(scanner);
    } else {
        mask_lines(scanner, layout);
    }
}

/// Whether `yaml` declares a Kubernetes secret.
fn is_secret_manifest(yaml: &str) -> bool {
    // The pattern starts with no literal, so it is slow to rule a file out.
    yaml.contains("Secret") && pattern!(r#"(?m)^[ -]*kind: *["']?Secret["']? *$"#).is_match(yaml)
}

/// Whether `text` is a kubeconfig, the key of a service account, the logins of Docker or Composer,
/// or a Kubernetes secret in JSON.
fn is_known_by_content(text: &str, is_json: bool) -> bool {
    if is_json {
        pattern!(r#""type" *: *"(?:service_account|authorized_user)"|"(?:auths|http-basic|github-oauth)" *: *\{|"kind" *: *"Secret""#).is_match(text)
    } else {
        text.contains("\nkind: Config\n") && text.contains("\nusers:")
    }
}

fn mask_secret_data(scanner: &mut Scanner) {
    let text = scanner.text;
    let mut start = 0;
    for document in text.split_inclusive("\n---") {
        let is_secret = is_secret_manifest(document);
        let mut done = 0;
        for key in pattern!(r"(?m)^[ -]*(?:data|stringData):").find_iter(document) {
            if !is_secret || key.start() < done {
                continue;
            }
            let indent = key.as_str().len() - key.as_str().trim_start_matches([' ', '-']).len();
            for entry in yaml::entries_under(text, start + key.end(), indent) {
                done = entry.value.end - start;
                scanner.mask(entry.value);
            }
        }
        start += document.len();
    }
}

fn mask_json_values(scanner: &mut Scanner) {
    let text = scanner.text;
    for literal in literals::on_one_line(text, false) {
        let is_key = text[skip_blanks(text, literal.end + 1)..].starts_with(':');
        if !is_key {
            scanner.mask(literal);
        }
    }
    for number in pattern!(r#"" *: *-?([0-9][0-9.]*)"#)
        .captures_iter(text)
        .filter_map(|groups| groups.get(1))
    {
        scanner.mask(number.range());
    }
}

fn mask_lines(scanner: &mut Scanner, layout: Layout) {
    let text = scanner.text;
    let name = match layout {
        Layout::Assignments => pattern!(r"^[#; ]*(?:export +)?[\w@/:.-]+ *=|^[\w.-]+: "),
        Layout::Entries => pattern!(r#"^[#;/ -]*["']?[\w.-]+["']? *(?:=|:(?: |$))|^<[\w.:-]+[> ]"#),
        Layout::Opaque => pattern!(r"^[A-Za-z_][\w.]{0,39} *= "),
    };
    // Inside a value of several lines, what looks like a name or a comment is part of the value.
    let mut open_quote = None;
    let mut block_indent = None;
    for (line, indent) in trimmed_lines(text, 0).filter(|(line, _)| !line.is_empty()) {
        let written = &text[line.clone()];
        if block_indent.is_some_and(|outer| indent > outer) {
            scanner.mask(line);
            continue;
        }
        block_indent = None;
        if let Some(quote) = open_quote {
            if written.contains(quote) {
                open_quote = None;
            }
            scanner.mask(line);
            continue;
        }
        let is_comment = written.starts_with(['#', ';']);
        let start = match name.find(written) {
            Some(name) => skip_blanks(text, line.start + name.end()).min(line.end),
            // An entry that was commented out still holds its secret. Only a sentence is sure not
            // to be such an entry.
            None if is_comment
                && layout != Layout::Opaque
                && written.trim_start_matches(['#', ' ']).contains(' ') =>
            {
                continue;
            }
            None if pattern!(r"^\[[\w. -]+\]$|^</[\w.:-]+>$|^-----[A-Z ]+-----$")
                .is_match(written) =>
            {
                continue;
            }
            None => line.start,
        };
        let value = &text[start..line.end];
        match literals::starting_at(&text[..line.end], start) {
            Some(literal) if literal.end == line.end => scanner.mask(literal.content),
            Some(_) => scanner.mask(start..line.end),
            None => {
                if !is_comment {
                    open_quote = value
                        .chars()
                        .next()
                        .filter(|first| ['"', '\'', '`'].contains(first));
                }
                if yaml::opens_block_scalar(value) {
                    block_indent = Some(indent);
                }
                scanner.mask(start..line.end);
            }
        }
    }
}
