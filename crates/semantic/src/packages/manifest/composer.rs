//! `composer.json`.

use super::{Group, Package, Requirement, whole_version};

pub(super) fn read(file: &str, mut package: Package) -> Package {
    let data = std::mem::take(&mut package.data);
    package.describe(&data);
    for (table, group) in [("require", Group::Runtime), ("require-dev", Group::Dev)] {
        // PHP itself and its extensions have no vendor.
        for (name, entry) in data[table].entries().filter(|(name, _)| name.contains('/')) {
            let mut requirement = Requirement::new(
                name,
                entry.text().unwrap_or_default(),
                group,
                file,
                entry.line,
            );
            requirement.pin = whole_version(&requirement.specifier);
            package.requirements.push(requirement);
        }
    }
    Package { data, ..package }
}
