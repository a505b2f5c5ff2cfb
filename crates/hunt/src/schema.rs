//! The columns that a repository's schema files declare.

use coderec_graph::Project;
use coderec_source::{path, pattern};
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
        for (_, file) in project.files() {
            let text = || project.tree().read_text(&file.path).unwrap_or_default();
            if file.path.ends_with("db/schema.rb") {
                for table in pattern!(r#"(?s)create_table "(\w+)"(.*?)\n\s*end\b"#).captures_iter(&text()) {
                    let columns = pattern!(r#""(\w+)""#).captures_iter(&table[2]).map(|it| it[1].to_owned());
                    let model = coderec_wiring::singular(&table[1]).replace('_', "");
                    all.rails.entry(model).or_default().extend(columns.chain(["id".to_owned()]));
                }
            } else if path::extension(&file.path) == "prisma" {
                for model in pattern!(r"(?s)\bmodel\s+(\w+)\s*\{(.*?)\n\s*\}").captures_iter(&text()) {
                    let fields = pattern!(r#"(?m)^\s*(\w+)\s|name:\s*"(\w+)""#).captures_iter(&model[2]);
                    let fields = fields.filter_map(|it| Some(it.get(1).or(it.get(2))?.as_str().to_owned()));
                    // A key of several fields goes by their names joined.
                    let joined = pattern!(r"@@(?:unique|id)\([^\[]*\[([^\]]*)\]").captures_iter(&model[2]);
                    let joined = joined.map(|it| it[1].split(',').map(str::trim).collect::<Vec<_>>().join("_"));
                    all.prisma.entry(model[1].to_lowercase()).or_default().extend(fields.chain(joined));
                }
            }
        }
        all
    }
}
