//! Asks language models, and keeps only the answers whose citations hold.
//!
//! A [`Task`] is a question with the passages that it may be answered from. [`Models`] sends tasks
//! to a back end, under a budget and through a cache. No command needs it: with no model, every
//! answer is `None`.

mod backend;
mod command;
mod completion;
mod endpoint;
mod http;
mod ollama;
mod pool;
mod prose;
mod proxy;
mod run;
mod spec;
mod task;
mod tls;

pub use pool::Models;
pub use prose::{Description, Subject};
pub use run::{Options, Pending, Usage};
pub use spec::{KEY_VARIABLES, SpecError};
pub use task::{Citation, Cited, Passage, Prompt, Statement, Task};
