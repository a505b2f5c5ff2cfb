use crate::UnresolvedKind;
use crate::tests::{edges, graph};

#[test]
fn tsconfig_paths_are_inherited_and_a_broken_config_costs_only_its_aliases() {
    let graph = graph(
        r#"
-- tsconfig.base.json --
{ "compilerOptions": { "paths": { "@lib/*": ["./lib/*"] } } } // shared
-- app/tsconfig.json --
{ "extends": "../tsconfig.base.json" }
-- app/a.ts --
import "@lib/x"
import "@lib/gone"
-- broken/tsconfig.json --
{ "compilerOptions":
-- broken/b.ts --
import "../lib/x.js"
-- lib/x.ts --
"#,
    );
    assert_eq!(
        edges(&graph),
        ["app/a.ts > lib/x.ts", "broken/b.ts > lib/x.ts"]
    );
    let lost: Vec<_> = graph
        .imports
        .unresolved
        .iter()
        .map(|import| (import.specifier.as_str(), import.kind))
        .collect();
    assert_eq!(lost, [("@lib/gone", UnresolvedKind::Alias)]);
    assert_eq!(graph.project.gaps()[0].file, "broken/tsconfig.json");
}

#[test]
fn a_bundler_alias_is_read_from_its_config() {
    let graph = graph(
        r#"
-- vite.config.js --
import path from "node:path"
export default { resolve: { alias: { "@ui": path.resolve(__dirname, "src/ui") } } }
-- src/a.js --
import "@ui/button"
-- src/ui/button.jsx --
"#,
    );
    assert_eq!(edges(&graph), ["src/a.js > src/ui/button.jsx"]);
}

#[test]
fn a_package_outside_the_workspace_gets_a_members_namesake_from_the_registry() {
    let graph = graph(
        r#"
-- package.json --
{ "workspaces": ["packages/*"] }
-- tsconfig.json --
{ "include": ["packages"], "compilerOptions": { "paths": { "ui": ["./packages/ui/index.ts"] } } }
-- packages/ui/package.json --
{ "name": "ui", "version": "2.0.0", "exports": { ".": "./index.ts" } }
-- packages/ui/index.ts --
-- packages/app/package.json --
{ "dependencies": { "ui": "*" } }
-- packages/app/a.ts --
import "ui"
-- site/package.json --
{ "dependencies": { "ui": "1.0.0" } }
-- site/b.js --
import "ui"
"#,
    );
    assert_eq!(edges(&graph), ["packages/app/a.ts > packages/ui/index.ts"]);
}

#[test]
fn an_import_of_an_ignored_file_is_generated() {
    let graph = graph("-- .gitignore --\ngen/\n-- a.ts --\nimport './gen/api'\nimport './gone'\n");
    let kinds: Vec<_> = graph
        .imports
        .unresolved
        .iter()
        .map(|import| import.kind)
        .collect();
    assert_eq!(kinds, [UnresolvedKind::Generated, UnresolvedKind::Missing]);
    assert_eq!(graph.imports.unresolved_share(), (1, 1));
}

#[test]
fn python_prefers_a_submodule_and_keeps_the_standard_library_outside() {
    let graph = graph(
        "-- src/app/__init__.py --\nname = 1\n-- src/app/json.py --\n-- src/app/sub.py --\n\
         from __future__ import annotations\nimport json\n-- tests/test_a.py --\nfrom app import name, sub\n",
    );
    assert_eq!(
        edges(&graph),
        [
            "tests/test_a.py > src/app/__init__.py",
            "tests/test_a.py > src/app/sub.py"
        ]
    );
    assert!(graph.imports.externals.is_empty() && graph.imports.unresolved.is_empty());
}

#[test]
fn go_edges_lead_to_the_files_whose_declarations_are_used() {
    let graph = graph(
        "-- go.mod --\nmodule x.org/m\n-- main.go --\npackage main\nimport \"x.org/m/lib\"\nfunc main() { lib.A(); own() }\n\
         -- own.go --\npackage main\nfunc own() {}\n-- lib/a.go --\npackage lib\nfunc A() {}\n\
         -- lib/b.go --\npackage lib\nfunc B() {}\n",
    );
    assert_eq!(edges(&graph), ["main.go > lib/a.go", "main.go > own.go"]);
}

#[test]
fn rust_follows_reexports_and_finds_macros_by_their_textual_scope() {
    let graph = graph(
        r#"
-- Cargo.toml --
[package]
name = "m"
edition = "2021"
-- src/lib.rs --
#[macro_use] mod shared;
mod private;
mod user;
pub use private::*;
-- src/shared.rs --
macro_rules! say { () => {} }
-- src/private.rs --
macro_rules! println { () => {} }
pub struct Item;
-- src/user.rs --
use crate::Item;
fn f() { say!(); println!(); }
"#,
    );
    let of_user: Vec<_> = edges(&graph)
        .into_iter()
        .filter(|edge| edge.starts_with("src/user"))
        .collect();
    assert_eq!(
        of_user,
        [
            "src/user.rs > src/private.rs",
            "src/user.rs > src/shared.rs"
        ]
    );
    let private = graph.project.id("src/private.rs").unwrap();
    let used = graph
        .imports
        .references_into(private)
        .iter()
        .map(|reference| reference.symbol.get(&graph.project).name.as_str());
    assert_eq!(used.collect::<Vec<_>>(), ["Item"]);
}

#[test]
fn cyclic_reexports_end() {
    let graph = graph(
        "-- a.ts --\nexport * from './b'\n-- b.ts --\nexport * from './a'\nexport const x = 1\n\
         -- c.ts --\nimport { x, y } from './a'\nf(x, y)\n",
    );
    assert_eq!(
        graph
            .imports
            .references_into(graph.project.id("b.ts").unwrap())
            .len(),
        1
    );
}

#[test]
fn a_header_is_found_beside_its_file_or_on_a_likely_include_path() {
    let graph = graph(
        "-- src/a.c --\n#include \"b.h\"\n#include <kit/c.h>\n#include <string.h>\n-- src/b.h --\n-- other/b.h --\n\
         -- include/kit/c.h --\n-- compat/string.h --\n",
    );
    assert_eq!(
        edges(&graph),
        ["src/a.c > include/kit/c.h", "src/a.c > src/b.h"]
    );
}

#[test]
fn a_ruby_constant_leads_to_its_home_and_a_wrapper_to_none() {
    let graph = graph(
        "-- app/models/user.rb --\nclass User; end\n-- app/models/user/role.rb --\nclass User\n  module Role; end\nend\n\
         -- app/lib/kit/saw.rb --\nmodule Kit\n  class Saw; end\nend\n-- lib/ext.rb --\nclass String\n  def loud; end\nend\n\
         -- use.rb --\nrequire_relative 'lib/ext'\nUser; Kit; String\n",
    );
    assert_eq!(
        edges(&graph),
        ["use.rb > app/models/user.rb", "use.rb > lib/ext.rb"]
    );
}

#[test]
fn an_import_from_outside_hides_a_namesake_in_the_package() {
    let graph = graph(
        "-- a/List.java --\npackage a;\nclass List {}\n-- a/Set.java --\npackage a;\nclass Set {}\n\
         -- a/Use.java --\npackage a;\nimport java.util.List;\nclass Use { List l; Set s; }\n",
    );
    assert_eq!(edges(&graph), ["a/Use.java > a/Set.java"]);
}

#[test]
fn a_csharp_type_is_told_by_its_arity_and_an_attribute_by_its_suffix() {
    let graph = graph(
        "-- R.cs --\nclass R {}\n-- R1.cs --\nclass R<T> {}\n-- Tag.cs --\nclass TagAttribute {}\n-- User.cs --\nclass User {}\n\
         -- Use.cs --\nclass Use : Controller { R<int> r; void M() => Map([Tag] () => User.Identity); }\n",
    );
    assert_eq!(edges(&graph), ["Use.cs > R1.cs", "Use.cs > Tag.cs"]);
}

#[test]
fn an_elixir_module_is_no_home_of_those_that_share_its_prefix() {
    let graph = graph(
        "-- kit.ex --\ndefmodule Kit do\nend\n-- use.ex --\ndefmodule Use do\n  alias Kit.Crypto\n  def f, do: Kit.Other.g()\nend\n",
    );
    assert_eq!(edges(&graph), [""; 0]);
}
