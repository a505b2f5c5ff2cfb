//! The names of endpoints in the protocols that have no paths.
//!
//! Their routers nest as those of HTTP do, so their names are put together as paths are.

use coderec_packs::Protocol;
use coderec_source::redact;

/// `joined` is all that the routers say, and `path` is the same in the form of a route's path.
pub(super) fn of(protocol: Protocol, path: String, joined: &str) -> String {
    let name = redact::clean(joined.trim_matches('/'));
    match protocol {
        Protocol::Http | Protocol::Websocket | Protocol::Page => path,
        Protocol::Grpc | Protocol::Queue => name.into_owned(),
        Protocol::Graphql | Protocol::Trpc => name.replace('/', "."),
        Protocol::Cli => name.replace('/', " "),
    }
}
