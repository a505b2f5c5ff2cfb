//! `coderec map --watch`: keeps a codemap current.

use std::ops::ControlFlow;
use std::path::Path;
use std::time::Duration;

use crate::{Error, MapOptions, Mapped, Session};

/// Short enough to feel immediate after a save, and long enough to cost next to nothing.
const POLL_INTERVAL: Duration = Duration::from_millis(400);

impl Session {
    /// Writes the map, and refreshes it after each change. `on_written` gets the first map and each
    /// that differs, and ends the watch by breaking.
    pub fn watch(
        &self,
        root: &Path,
        mut options: MapOptions,
        mut on_written: impl FnMut(&Mapped) -> ControlFlow<()>,
    ) -> Result<(), Error> {
        let mut mapped = self.map(root, &options)?;
        options.full = false;
        let mut flow = on_written(&mapped);
        let mut last_error = String::new();
        while flow.is_continue() {
            std::thread::sleep(POLL_INTERVAL);
            if self.is_mapped(root, &options, &mapped)? {
                continue;
            }
            match self.map(root, &options) {
                Ok(refreshed) => {
                    mapped = refreshed;
                    last_error.clear();
                    if !mapped.changes.written.is_empty() {
                        flow = on_written(&mapped);
                    }
                }
                // A config that is half typed must not end the watch.
                Err(error) => {
                    let message = error.to_string();
                    if message != last_error {
                        self.listener.warn(&message);
                        last_error = message;
                    }
                }
            }
        }
        Ok(())
    }
}
