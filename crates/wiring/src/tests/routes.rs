//! Each file in `tests/routes` lists its routes: method, path, handler, then `[guards]`, `if conditions` and `by setting`.

use super::{expect, wire};
use crate::Route;

fn line(mark: &str, it: &Route) -> String {
    let guards: Vec<&str> = it.guards.iter().map(|guard| guard.name.as_str()).collect();
    let parts = [
        Some(format!("{mark}{} {}", it.method, it.path)),
        Some(it.handler_name.clone() + if it.handler_missing { " (missing)" } else { "" })
            .filter(|name| !name.is_empty()),
        (!guards.is_empty()).then(|| format!("[{}]", guards.join(", "))),
        (!it.conditions.is_empty()).then(|| format!("if {}", it.conditions.join(" and "))),
        it.prefix_setting.as_ref().map(|name| format!("by {name}")),
    ];
    parts.into_iter().flatten().collect::<Vec<_>>().join(" ")
}

fn check(archive: &str) {
    let routes = wire(archive).1.routes;
    let lists = [("", &routes.known), ("unknown ", &routes.unknown), ("library ", &routes.library)];
    expect(archive, lists.iter().flat_map(|(mark, list)| list.iter().map(|it| line(mark, it))).collect());
}

macro_rules! applications {
    ($($name:ident)*) => {
        $(#[test]
        fn $name() {
            check(include_str!(concat!("../../tests/routes/", stringify!($name), ".txtar")));
        })*
    };
}

applications!(actix aspnet axum chi django echo express fastapi fastify files flask gorilla hono laravel nest phoenix rails servemux spring);

#[test]
fn code_that_explodes_or_never_ends_is_cut_short_and_reported() {
    let doubling: String =
        (0..14).map(|n| format!("function f{n}(r) {{ f{0}(r); f{0}(r); f{0}(r); f{0}(r) }}\n", n + 1)).collect();
    let archive = format!(
        "-- a.js --\nconst express = require('express')\nconst app = express(), inner = express.Router()\n\
         app.get('/a', () => 1); app.use('/b', inner); inner.use('/c', app)\n{doubling}f0(app)\n"
    );
    let (graph, wiring) = wire(&archive);
    assert_eq!(wiring.routes.known.iter().map(|it| it.path.as_str()).collect::<Vec<_>>(), ["/a"]);
    assert_eq!(graph.project.gaps()[0].kind, coderec_graph::GapKind::Wiring);
}
