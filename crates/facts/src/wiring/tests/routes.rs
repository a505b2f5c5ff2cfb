//! The bounds on following routers. The routes of each framework are cases in
//! `crates/coderec/tests/cases/routes`.

use super::wire;

#[test]
fn code_that_explodes_or_never_ends_is_cut_short_and_reported() {
    let doubling: String = (0..14)
        .map(|n| {
            format!(
                "function f{n}(r) {{ f{0}(r); f{0}(r); f{0}(r); f{0}(r) }}\n",
                n + 1
            )
        })
        .collect();
    let archive = format!(
        "-- a.js --\nconst express = require('express')\nconst app = express(), inner = express.Router()\n\
         app.get('/a', () => 1); app.use('/b', inner); inner.use('/c', app)\n{doubling}f0(app)\n"
    );
    let (graph, wiring) = wire(&archive);
    assert_eq!(
        wiring
            .routes
            .known
            .iter()
            .map(|route| route.path.as_str())
            .collect::<Vec<_>>(),
        ["/a"]
    );
    assert_eq!(
        graph.project.gaps()[0].kind,
        coderec_semantic::GapKind::Wiring
    );
}
