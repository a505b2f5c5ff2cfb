//! The columns that a repository's schema files declare.

use coderec_facts::RailsSchema;
use coderec_formats::{Format, prisma};
use coderec_semantic::Project;
use rustc_hash::{FxHashMap, FxHashSet};

/// The names of the columns, by table or model.
pub(crate) type Tables = FxHashMap<String, FxHashSet<String>>;

#[derive(Default)]
pub(crate) struct Schemas {
    /// From `schema.rb`, by the singular of the table without its underscores.
    pub rails: Tables,
    /// By the model's name in lower case.
    pub prisma: Tables,
}

impl Schemas {
    pub fn of(project: &Project) -> Self {
        let mut all = Self::default();
        for (id, file) in project.files() {
            match Format::of(&file.path) {
                Some(Format::RailsSchema) => {
                    for table in RailsSchema::read(project, id).tables {
                        let model = coderec_facts::singular(&table.name).replace('_', "");
                        all.rails.entry(model).or_default().extend(table.columns);
                    }
                }
                Some(Format::Prisma) => {
                    let text = project.read_text(id).unwrap_or_default();
                    for model in prisma::parse(&text)
                        .iter()
                        .filter(|block| block.keyword == "model")
                    {
                        all.prisma
                            .entry(model.name.to_lowercase())
                            .or_default()
                            .extend(queried_names(model));
                    }
                }
                _ => {}
            }
        }
        all
    }
}

/// The names that a query may use: the model's fields and its keys.
fn queried_names(model: &prisma::Block) -> Vec<String> {
    let mut names: Vec<String> = model
        .fields
        .iter()
        .map(|field| field.name.to_owned())
        .collect();
    for key in model
        .attributes
        .iter()
        .filter(|attribute| matches!(attribute.name, "id" | "unique"))
    {
        // A key of several fields goes by their names joined, unless it has a name of its own.
        names.push(
            key.argument("name")
                .map_or_else(|| key.fields().join("_"), str::to_owned),
        );
    }
    names
}
