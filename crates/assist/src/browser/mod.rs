//! Drives an installed Chromium to one address, and reports what goes wrong there.

mod inspect;
mod tab;

pub use inspect::{Fault, FaultKind, Inspection, Load, inspect};
pub use tab::{PageError, Tab};

/// Each message names the cause and the way out.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{0} is not of the form http(s)://host/path, with no password; correct it")]
    Address(String),
    #[error("nothing answers at {0}; start the application first")]
    NoServer(String),
    #[error("no Chromium was found; install it, or name its program in CODEREC_BROWSER")]
    NoBrowser,
    #[error(
        "the browser failed: {0}; check that it runs headless here, or name another in CODEREC_BROWSER"
    )]
    Browser(String),
    #[error("the page did not load: {0}; open it by hand to see why")]
    NotLoaded(String),
}
