use super::*;
use crate::pattern;

/// Lines in which `@@` stands for the secret beside them. Tokens are built from parts, so that no
/// scanner takes this file for a leak.
fn leaks() -> Vec<(&'static str, String)> {
    let plain = |text: &str| text.to_owned();
    vec![
        ("id = \"@@\"", ["AKIA", "IOSFODNN7EXAMPLE"].concat()),
        ("// rotate @@ soon", ["ghp_", &"a1B2".repeat(9)].concat()),
        ("charge(\"@@\")", ["sk_live_", &"4eC3".repeat(6)].concat()),
        ("url = 'postgres://app:@@@db/app'", plain("hunter")),
        ("Authorization: Bearer @@", "a1B2".repeat(6)),
        ("DB_PASSWORD = \"@@\"", plain("correct horse battery")),
        (
            "pub const API_KEY: &'static str = \"@@\";",
            plain("opensesame"),
        ),
        ("var clientSecret string = `@@`", plain("opensesame")),
        ("def connect(password: str = '@@'):", plain("opensesame")),
        ("{ \"apiKey\": \"@@\" }", plain("opensesame")),
        ("SECRET_KEY = (\n    \"@@\"\n)", plain("opensesame")),
        (
            "os.environ.get(\"SECRET_KEY\", \"@@\")",
            plain("opensesame"),
        ),
        ("env(\"SECRET_KEY\", default=\"@@\")", plain("opensesame")),
        ("process.env.GITHUB_TOKEN ?? '@@'", plain("opensesame")),
        ("signingKey := []byte(\"@@\")", plain("opensesame")),
        ("const CACHE_KEY = '@@'", plain("9f8e7d6c5b4a3f2e1d0c")),
        ("SMTP_PASSWORD=@@", plain("opensesame")),
        ("  password: @@", plain("hunter22")),
        ("Set the admin password to @@.", plain("hunter22")),
        (
            "-----BEGIN RSA PRIVATE KEY-----\n@@\n-----END RSA PRIVATE KEY-----",
            "MIIEow".repeat(9),
        ),
    ]
}

#[test]
fn each_kind_of_secret_is_masked_and_nothing_else() {
    for (line, secret) in leaks() {
        assert_eq!(
            clean(&line.replacen("@@", &secret, 1)),
            line.replacen("@@", MASK, 1)
        );
    }
}

#[test]
fn ordinary_code_is_left_alone() {
    for line in [
        "password: string",
        "secret: Base64String",
        "token: uint64",
        "INVALID_PASSWORD = \"invalid_password\"",
        "PASSWORD_FIELD = \"password\"",
        "fields = [\"password\", \"email\"]",
        "data.get(\"password\", \"none\")",
        "const STORAGE_KEY = \"theme\"",
        "connect(password=password, api_key=settings.API_KEY2)",
        "url = f\"redis://:{password}@host\"",
        "password = \"\"",
        "<div class=\"sk-folding-cube-container\">",
        "task-runner-for-the-2nd-generation",
        "Basic authentication/authorization",
    ] {
        assert_eq!(clean(line), line);
    }
}

#[test]
fn redacting_keeps_lines_and_is_final() {
    let mut random = fastrand::Rng::with_seed(7);
    let leaks = leaks();
    for _ in 0..200 {
        let lines = (0..5).map(|_| &leaks[random.usize(..leaks.len())]);
        let text = lines
            .map(|(line, secret)| line.replacen("@@", secret, 1))
            .collect::<Vec<_>>()
            .join("\n");
        let once = clean(&text);
        assert_eq!(once.lines().count(), text.lines().count());
        assert!(find(&once).is_empty(), "{once}");
    }
}

/// A made-up secret of the form that a letter stands for in `cases.txt`, built from parts.
fn secret(form: &str) -> String {
    let parts = match form {
        "W" => ["quokka", "lemurvole"],
        "D" => ["marten.", "pinestoat"],
        "F" => ["otter-", "heron-badger"],
        "P" => ["Wombatine", "4821"],
        "Y" => ["Narwhaler", "!83#x"],
        "S" => ["x7#Kq9!m", "Z2$vL8pa"],
        "M" => ["Rk4Wz8Qv1Xn6", "Tj3Hb9Yc5Fd2"],
        "H" => ["7c1e9b04d5a3f682", "0e4b7d19c6a2f853"],
        "X" => ["5d0b8e27a94c13f6e7b2", "09c4d8a1f35e6b70c92d"],
        "B" => ["q3Vx/9KdT1+mZr7Yw0Bn", "Hc5Lp2Gs8Ue4Jf6AiXo1Nt8="],
        "U" => ["6f1d3b92-47ac-4e05-", "b8d3-92c7e1a05f64"],
        _ => panic!("no secret has the form {form}"),
    };
    parts.concat()
}

/// The files of `cases.txt`, each as its path and its marked text.
fn cases() -> Vec<(&'static str, &'static str)> {
    let files = include_str!("cases.txt").split("\n-- ").skip(1);
    files
        .map(|file| file.split_once(" --\n").unwrap())
        .collect()
}

fn planted(marked: &str) -> String {
    let with_secrets =
        pattern!(r"«(.)»").replace_all(marked, |mark: &regex::Captures| secret(&mark[1]));
    with_secrets.replace(['‹', '›'], "")
}

#[test]
fn every_planted_secret_is_masked_and_every_look_alike_is_kept() {
    let mut faults = Vec::new();
    for (path, marked) in cases() {
        let text = planted(marked);
        let shown = clean_in(path, &text);
        assert_eq!(shown.lines().count(), marked.lines().count(), "{path}");
        assert_eq!(clean_in(path, &shown), shown, "{path}");
        for (marked_line, line) in marked.lines().zip(shown.lines()) {
            for mark in pattern!(r"«(.)»").captures_iter(marked_line) {
                let secret = secret(&mark[1]);
                if line.contains(&secret[..6]) || line.contains(&secret[secret.len() - 6..]) {
                    faults.push(format!("shown in {path}: {line}"));
                }
            }
            for kept in pattern!(r"‹(.*?)›")
                .captures_iter(marked_line)
                .filter(|kept| !line.contains(&kept[1]))
            {
                faults.push(format!("{} is masked in {path}: {line}", &kept[1]));
            }
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn a_file_of_credentials_keeps_its_names_and_none_of_its_values() {
    let text = "# Where mail goes\nHOST=localhost:4317\nexport NAME='a b'\n# OLD=1\nPEM=\"one\ntwo=\"\nEMPTY=\n";
    let shown = "# Where mail goes\nHOST=@\nexport NAME='@'\n# OLD=@\nPEM=@\n@\nEMPTY=\n"
        .replace('@', MASK);
    for path in [
        ".env",
        "api/.env.local",
        "deploy/prod.env",
        ".env.production.bak",
    ] {
        assert_eq!(clean_in(path, text), shown, "{path}");
    }
    for path in [
        ".env.example",
        ".env.local.sample",
        "example.env",
        ".env.dist",
    ] {
        assert_eq!(clean_in(path, text), text, "{path}");
    }
}

#[test]
fn what_coderec_shows_of_its_own_stays_readable() {
    let commit = secret("X");
    for text in [
        format!("The CID was written at {commit}, and HEAD has moved."),
        format!("SOT_FINGERPRINT: `{}`", secret("H").repeat(2)),
        format!(
            "Read /home/a/.local/share/coderec/shop-{}/README.md",
            &commit[..16]
        ),
        format!("public/uploads/{}.png", secret("U")),
        format!("my files/{}/{}.js", secret("H"), secret("M")),
        secret("H"),
        "API_KEY secret src/config.js:L12".to_owned(),
    ] {
        assert_eq!(clean(&text), text);
    }
}

#[test]
fn a_random_word_is_masked_in_a_message_too() {
    assert_eq!(
        clean(&format!("Switch the mailer to {}", secret("M"))),
        format!("Switch the mailer to {MASK}")
    );
}

#[test]
fn only_a_generated_value_in_a_credentials_position_is_evident() {
    assert_eq!(evident(&format!("password = '{}'", secret("M"))).len(), 1);
    for text in [
        format!("password = '{}'", secret("W")),
        format!("build = '{}'", secret("M")),
    ] {
        assert_eq!(find(&text).len(), 1, "{text}");
        assert!(evident(&text).is_empty(), "{text}");
    }
}

#[test]
fn damaged_text_keeps_its_lines() {
    const PIECES: [&str; 16] = [
        "\"", "'", "`", "\\", "\n", "é", "\u{2003}", "(", "]", "{", ":", "=", " ", "-", "@", "key",
    ];
    let mut random = fastrand::Rng::with_seed(11);
    let cases = cases();
    for _ in 0..3000 {
        let path = cases[random.usize(..cases.len())].0;
        let whole = planted(cases[random.usize(..cases.len())].1);
        let start = whole.floor_char_boundary(random.usize(..whole.len()));
        let mut text = whole[start..whole.floor_char_boundary(start + 200)].to_owned();
        for _ in 0..6 {
            text.insert_str(
                text.floor_char_boundary(random.usize(..=text.len())),
                PIECES[random.usize(..PIECES.len())],
            );
        }
        for shown in [clean(&text), clean_in(path, &text)] {
            assert_eq!(
                shown.matches('\n').count(),
                text.matches('\n').count(),
                "{text}"
            );
        }
    }
}

#[test]
fn terminal_escapes_are_replaced() {
    assert_eq!(clean("a\x1b[2Jb\u{202e}"), "a\u{fffd}[2Jb\u{fffd}");
}
