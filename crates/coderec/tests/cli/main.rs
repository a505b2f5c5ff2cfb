//! The program as its users run it. One binary holds every such test, so that it is linked once.

#[macro_use]
mod json;

mod bad_input;
mod browser;
mod check;
mod ci;
mod claims;
mod commands;
mod config;
mod coverage;
mod endpoints;
mod findings;
mod gates;
mod git;
mod hunt;
mod manual;
mod map;
mod mcp;
mod mechanisms;
mod mistakes;
mod model_servers;
mod models;
mod outputs;
mod ownership;
mod page;
mod queries;
mod refresh;
mod repo;
#[cfg(unix)]
mod robustness;
mod sarif;
mod scopes;
mod server;
mod source;
mod tracking;
mod triage;
mod why;
