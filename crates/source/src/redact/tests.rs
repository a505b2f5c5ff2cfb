use super::*;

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
        ("pub const API_KEY: &'static str = \"@@\";", plain("opensesame")),
        ("var clientSecret string = `@@`", plain("opensesame")),
        ("def connect(password: str = '@@'):", plain("opensesame")),
        ("{ \"apiKey\": \"@@\" }", plain("opensesame")),
        ("SECRET_KEY = (\n    \"@@\"\n)", plain("opensesame")),
        ("os.environ.get(\"SECRET_KEY\", \"@@\")", plain("opensesame")),
        ("env(\"SECRET_KEY\", default=\"@@\")", plain("opensesame")),
        ("process.env.GITHUB_TOKEN ?? '@@'", plain("opensesame")),
        ("signingKey := []byte(\"@@\")", plain("opensesame")),
        ("const CACHE_KEY = '@@'", plain("9f8e7d6c5b4a3f2e1d0c")),
        ("SMTP_PASSWORD=@@", plain("opensesame")),
        ("  password: @@", plain("hunter22")),
        ("Set the admin password to @@.", plain("hunter22")),
        ("-----BEGIN RSA PRIVATE KEY-----\n@@\n-----END RSA PRIVATE KEY-----", "MIIEow".repeat(9)),
    ]
}

#[test]
fn each_kind_of_secret_is_masked_and_nothing_else() {
    for (line, secret) in leaks() {
        assert_eq!(clean(&line.replacen("@@", &secret, 1)), line.replacen("@@", MASK, 1));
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
        let text = lines.map(|(line, secret)| line.replacen("@@", secret, 1)).collect::<Vec<_>>().join("\n");
        let once = clean(&text);
        assert_eq!(once.lines().count(), text.lines().count());
        assert!(find(&once).is_empty(), "{once}");
    }
}

#[test]
fn terminal_escapes_are_replaced() {
    assert_eq!(clean("a\x1b[2Jb\u{202e}"), "a\u{fffd}[2Jb\u{fffd}");
}
