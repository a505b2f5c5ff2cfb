//! All that coderec asks of something outside itself: a model, a browser, or another program. No
//! analysis needs any of them.

pub mod browser;
pub mod models;
pub mod programs;
