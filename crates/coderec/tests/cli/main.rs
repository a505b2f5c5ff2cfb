//! The program as its users run it. One binary holds every such test, so that it is linked once.

mod bad_input;
mod commands;
mod config;
mod findings;
mod gates;
mod map;
mod mcp;
mod mechanisms;
mod outputs;
mod queries;
mod refresh;
mod repo;
mod scopes;
mod source;
mod traps;
mod triage;
mod why;
