//! Processes, stores, flags and what frameworks load.

use super::{expect, wire};

#[test]
fn processes_come_from_every_file_that_starts_one() {
    let archive = r#"
Procfile web: gunicorn shop.wsgi (shop/wsgi.py)
uWSGI send: ./manage.py send --loop (shop/management/commands/send.py)
systemd shop: /usr/bin/shop --token=[REDACTED]
Dockerfile server: node server.js --fast (server.js)
compose worker: celery worker
package script start: node server.js (server.js)
-- Procfile --
web: gunicorn shop.wsgi
-- uwsgi.ini --
attach-daemon = ./manage.py send --loop
; attach-daemon = ./manage.py old
-- deploy/shop.service --
ExecStart=/usr/bin/shop --token=a8Hk29dLq0Zx71Pwa8Hk29dLq0
-- Dockerfile --
FROM node AS build
CMD ["make"]
FROM node
ENTRYPOINT ["node", "server.js"]
CMD ["--fast"]
-- Dockerfile.dev --
CMD ["nodemon"]
-- compose.yml --
services:
  worker: { build: ., command: [celery, worker] }
  db: { image: postgres, command: postgres }
-- package.json --
{ "scripts": { "start": "node server.js", "lint": "eslint" } }
-- server.js --
-- shop/wsgi.py --
-- shop/management/commands/send.py --
"#;
    let processes = wire(archive).1.processes.into_iter();
    let lines = processes.map(|process| {
        format!(
            "{} {}: {}{}",
            process.source,
            process.name,
            process.command,
            process
                .program
                .map(|program| format!(" ({program})"))
                .unwrap_or_default()
        )
    });
    expect(archive, lines.collect());
}

#[test]
fn a_stage_runs_what_its_base_does_and_the_release_counts_where_the_last_runs_nothing() {
    let commands = |stages: &str| {
        let archive = format!("-- dockerfile --\nFROM node AS release\nCMD serve\n{stages}");
        wire(&archive)
            .1
            .processes
            .into_iter()
            .map(|test| test.command)
            .collect::<Vec<_>>()
    };
    assert_eq!(
        commands("FROM release AS small\nCMD less\nFROM small\nUSER app\n"),
        ["less"]
    );
    assert_eq!(commands("FROM release\nENTRYPOINT other\n"), ["other"]);
    assert_eq!(
        commands("FROM node AS check\nCMD check\nFROM node AS upload\n"),
        ["serve"]
    );
}

#[test]
fn a_fork_of_a_driver_is_a_store_and_a_sample_address_is_none() {
    let code =
        "require('@shop/sqlite3');\nconst hint = 'postgres://name:word@host:port/database';\n";
    let stores = wire(&format!("-- a.js --\n{code}")).1.stores;
    assert_eq!(
        stores.iter().map(|store| &store.name).collect::<Vec<_>>(),
        ["SQLite"]
    );
}

#[test]
fn a_store_is_used_or_only_installed() {
    let archive = r#"
PostgreSQL false compose.yml:L2
Redis true a.py:L1
api.tides.org true a.py:L2
-- a.py --
import redis, stripe
URLS = ["https://api.tides.org/v1", "https://tides.org/help", "mysql://"]
-- stripe.py --
-- compose.yml --
services:
  db: { image: "postgres:17" }
"#;
    expect(
        archive,
        wire(archive)
            .1
            .stores
            .iter()
            .map(|store| format!("{} {} {}", store.name, store.used, store.evidence[0]))
            .collect(),
    );
}

#[test]
fn entries_are_matched_on_resolved_names() {
    let archive = r#"
Job tasks.py:3
Listener tasks.py:7
flag MAIL_ENABLED
flag new-cart
-- requirements.txt --
celery
django
-- queue.py --
from celery import Celery as Queue
app = Queue()
-- tasks.py --
from .queue import app; from django.dispatch import receiver as on; import os, waffle
@app.task
def send(): os.getenv("MAIL_ENABLED", "true"); os.getenv("USE_HOST", "a.b")
@other.task
def plain(): waffle.switch_is_active("new-cart")
@on(saved)
def react(): pass
"#;
    let (graph, wiring) = wire(archive);
    let entries = wiring.registered.iter().map(|entry| {
        format!(
            "{:?} {}:{}",
            entry.kind, graph.project[entry.file].path, entry.line
        )
    });
    expect(
        archive,
        entries
            .chain(
                wiring
                    .env
                    .flags
                    .iter()
                    .map(|flag| format!("flag {}", flag.name)),
            )
            .collect(),
    );
}

#[test]
fn a_request_that_deletes_is_no_write() {
    let archive = r#"
Request 4
Write 5
Write 6
-- Orders.cs --
interface IOrders : IRepositoryBase<Order> {}
class Orders {
    async Task Drop(HttpClient client, IOrders orders, DbContext db, Order order) {
        await client.DeleteAsync("/orders/1");
        await orders.DeleteAsync(order);
        await db.SaveChangesAsync();
    }
}
"#;
    expect(
        archive,
        wire(archive)
            .1
            .marks
            .iter()
            .map(|mark| format!("{:?} {}", mark.kind, mark.line))
            .collect(),
    );
}

#[test]
fn a_source_file_named_after_docker_is_no_container_and_an_extra_is_no_process() {
    let (graph, wiring) =
        wire("-- dockerfile --\n-- dockerfile.py --\n-- extra/push/Dockerfile --\nCMD push\n");
    let listed: Vec<_> = wiring.operations[0]
        .files
        .iter()
        .map(|file| &graph.project[*file].path)
        .collect();
    assert_eq!(listed, ["dockerfile", "extra/push/Dockerfile"]);
    assert!(wiring.processes.is_empty());
}

#[test]
fn a_command_may_be_wrapped_or_merged_in() {
    let archive = r#"
-- Containerfile --
FROM node
CMD ["node", \
     "server.js"]
-- shop.service --
[Service]
ExecStart=/usr/bin/shop \
  --fast
-- compose.yml --
x-own: &own { build: . }
services:
  worker:
    <<: *own
    command: work
"#;
    let commands: Vec<String> = wire(archive)
        .1
        .processes
        .into_iter()
        .map(|process| process.command)
        .collect();
    assert_eq!(commands, ["/usr/bin/shop --fast", "node server.js", "work"]);
}

#[test]
fn sql_in_lower_case_is_marked_and_prose_is_not() {
    let code =
        "-- a.py --\nrun('insert into notes (a) values (%s)')\nsay('select a file from disk')\n";
    let marks: Vec<_> = wire(code)
        .1
        .marks
        .into_iter()
        .map(|mark| (mark.kind, mark.subject))
        .collect();
    assert_eq!(
        marks,
        [(
            coderec_packs::MarkKind::Write,
            Some(crate::wiring::Subject::Table("notes".into()))
        )]
    );
}
