//! How a router that runs in the browser declares its pages.

use serde::Deserialize;

use crate::Names;

/// A page is a table, or an element with the same keys as its attributes. Its path is under `path`.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct PageRouter {
    /// Calls whose first argument is a list of pages, or has one under `routes`.
    pub tables: Names,
    /// Elements that are a page each.
    pub elements: Names,
    /// Calls that make one page of a table, which gives the page above by `getParentRoute`.
    pub pages: Names,
    /// Calls that take a whole path, and give a function that takes the table.
    pub file_pages: Names,
    /// The keys that hold the pages below, or a function that loads them.
    pub children: Vec<String>,
    /// The keys that hold what a page shows, or a function that loads it.
    pub components: Vec<String>,
    pub guards: Vec<String>,
    /// The keys of a path that only leads to another.
    pub redirects: Vec<String>,
}
