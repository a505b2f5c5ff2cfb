//! Tags, from what a file imports and does.

use std::collections::BTreeSet;

use crate::Facts;
use coderec_packs::{EntryKind, MarkKind, StoreKind};
use coderec_semantic::{FileId, FileRole};
use coderec_source::{Anchor, path, pattern};
use rustc_hash::FxHashMap;

/// Every tag, and what earns it.
pub const TAGS: [(&str, &str); 20] = [
    ("api", "Declares or handles a route or an API operation"),
    (
        "auth",
        "Imports a library for sessions, tokens or permissions",
    ),
    ("cache", "Uses a cache"),
    ("cli", "Is a command, or imports a parser of arguments"),
    (
        "concurrency",
        "Takes a lock, or imports threads or synchronisation",
    ),
    ("config", "Is configuration, or reads the environment"),
    (
        "crypto",
        "Imports a library for hashing, signing or encryption",
    ),
    ("data-model", "Declares a model"),
    ("db", "Reads or writes a database, or opens a transaction"),
    ("documentation", "Is a document"),
    ("events", "Emits or listens for events"),
    ("external-api", "Sends requests, or uses an outside service"),
    ("middleware", "Is middleware"),
    ("migration", "Is a migration"),
    (
        "schema",
        "Declares a schema of validation, of a database or of an API",
    ),
    (
        "security-sensitive",
        "Has `auth` or `crypto`, reads a secret, turns a protection off, or takes data for code",
    ),
    ("spec", "Is a document of the class `spec`"),
    ("test", "Belongs to the tests"),
    (
        "ui",
        "Is a page, a layout, a component, a template or a style",
    ),
    ("worker", "Is a job or a schedule, or enqueues one"),
];

fn of_import(source: &str) -> impl Iterator<Item = &'static str> {
    let forms = [
        (
            "auth",
            pattern!(
                r"(?i)(^|[./@-])(next-auth|passport|jsonwebtoken|jwt|jose|oauth2?|oauthlib|oidc|authlib|lucia|clerk|better-auth|webauthn|fido2|pyotp|devise|pundit|guardian|flask_login|saml\w*|casbin)($|[./-])|^@auth/|^django\.contrib\.auth($|\.(hashers|backends|decorators|tokens))|springframework\.security|AspNetCore\.(Auth|Identity)|Facades\.(Auth|Gate)$"
            ),
        ),
        (
            "crypto",
            pattern!(
                r"(?i)^(node:)?(crypto|hashlib|hmac|secrets|cryptography|nacl|openssl|bcrypt\w*|argon2|sha2|ring|digest|tweetnacl|itsdangerous)($|[./])|x/crypto|^javax\.crypto|^java\.security|Security\.Cryptography"
            ),
        ),
        (
            "concurrency",
            pattern!(
                r"^(threading|multiprocessing|concurrent\.futures|sync|sync/atomic|(node:)?worker_threads|rayon|crossbeam\w*)($|\.)|^(std|tokio)\.(sync|thread)|^java\.util\.concurrent|x/sync/"
            ),
        ),
        (
            "cli",
            pattern!(
                r"^(argparse|click|typer|commander|yargs|clap|thor|optparse|flag|picocli)($|\.)|spf13/cobra|urfave/cli"
            ),
        ),
        (
            "db",
            pattern!(
                r"^(database/sql|sqlite3|psycopg\d?|sqlalchemy|sqlx|diesel|knex|drizzle-orm|mongoose|pg|mysql2|django\.db|java\.sql)($|[./])|gorm\.io|EntityFrameworkCore"
            ),
        ),
        (
            "ui",
            pattern!(r"^(react-dom|react-native|vue|svelte|@angular/core)$"),
        ),
    ];
    forms
        .into_iter()
        .filter(move |(_, form)| form.is_match(source))
        .map(|(tag, _)| tag)
}

/// The tags that the wiring gives.
pub(crate) fn of_wiring(facts: &Facts) -> FxHashMap<FileId, BTreeSet<&'static str>> {
    let (wiring, mut all) = (facts.wiring, FxHashMap::<_, BTreeSet<_>>::default());
    let at = |anchor: &Anchor| facts.graph.project.id(&anchor.file);
    let entries = wiring.registered.iter().filter_map(|it| {
        let tag = match it.kind {
            EntryKind::Command => "cli",
            EntryKind::Job | EntryKind::Schedule => "worker",
            EntryKind::Listener => "events",
            EntryKind::Operation => "api",
            EntryKind::Middleware => "middleware",
            EntryKind::Page | EntryKind::Layout => "ui",
            EntryKind::Model => "data-model",
            EntryKind::Config => "config",
            EntryKind::Start | EntryKind::Component | EntryKind::Test => return None,
        };
        Some((it.file, tag))
    });
    let marks = wiring.marks.iter().filter_map(|it| {
        let tag = match it.kind {
            MarkKind::Read | MarkKind::Write | MarkKind::Transaction | MarkKind::Callback => "db",
            MarkKind::Lock => "concurrency",
            MarkKind::Enqueue => "worker",
            MarkKind::Emit | MarkKind::Listen => "events",
            MarkKind::Request => "external-api",
            MarkKind::Schema => "schema",
            MarkKind::Unguarded | MarkKind::Unsafe => "security-sensitive",
            MarkKind::Redirect | MarkKind::Flag | MarkKind::Reflection => return None,
        };
        Some((it.file, tag))
    });
    let stores = wiring.stores.iter().filter_map(|it| match it.kind {
        StoreKind::Database => Some((it, "db")),
        StoreKind::Cache => Some((it, "cache")),
        StoreKind::Service => Some((it, "external-api")),
        _ => None,
    });
    let stores = stores.flat_map(|(it, tag)| {
        it.evidence
            .iter()
            .filter_map(at)
            .filter(|file| facts.graph.project[*file].is_source())
            .map(move |file| (file, tag))
    });
    let routes = wiring
        .routes
        .known
        .iter()
        .chain(&wiring.routes.unknown)
        .filter(|it| !it.is_page);
    let routes = routes
        .flat_map(|it| [&it.declared, &it.handler])
        .filter_map(at)
        .map(|file| (file, "api"));
    let reads = wiring
        .env
        .variables
        .iter()
        .flat_map(|it| {
            it.reads.iter().filter_map(at).flat_map(|file| {
                [
                    Some((file, "config")),
                    it.secret.then_some((file, "security-sensitive")),
                ]
            })
        })
        .flatten();
    for (file, tag) in entries
        .chain(marks)
        .chain(stores)
        .chain(routes)
        .chain(reads)
    {
        all.entry(file).or_default().insert(tag);
    }
    all
}

/// Adds to `tags` what the file's imports, language and role give.
pub(crate) fn complete(facts: &Facts, id: FileId, tags: &mut BTreeSet<&'static str>) {
    let file = &facts.graph.project[id];
    if file.role == FileRole::Test {
        *tags = BTreeSet::from(["test"]);
        return;
    }
    let is_own = |line: u32| {
        facts
            .graph
            .imports
            .from(id)
            .iter()
            .any(|it| it.line == line)
    };
    tags.extend(
        file.summary()
            .into_iter()
            .flat_map(|it| &it.imports)
            .filter(|it| !is_own(it.line))
            .flat_map(|it| of_import(&it.source)),
    );
    tags.extend(match file.language.map(|it| it.name) {
        Some("Vue" | "Svelte" | "Astro" | "HTML" | "CSS" | "Templates") => Some("ui"),
        Some("SQL" | "Prisma" | "GraphQL" | "Protocol Buffers") => Some("schema"),
        _ => matches!(path::extension(&file.path), "tsx" | "jsx").then_some("ui"),
    });
    tags.extend((file.role == FileRole::Migration).then_some("migration"));
    tags.extend((tags.contains("auth") || tags.contains("crypto")).then_some("security-sensitive"));
}
