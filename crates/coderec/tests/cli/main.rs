//! The program as its users run it. One binary holds every such test, so that it is linked once.

mod bad_input;
mod commands;
mod gates;
mod outputs;
mod repo;
mod source;
mod traps;
