use crate::GapKind;
use crate::tests::graph;

/// Each dependency as `workspace name version state file:line`, where the line is that of its
/// evidence.
fn versions(archive: &str) -> Vec<String> {
    let graph = graph(archive);
    assert_eq!(graph.project.gaps(), []);
    let all = graph.packages.dependencies.iter().map(|dependency| {
        let evidence = dependency
            .evidence
            .as_ref()
            .map_or("-".to_owned(), |at| format!("{}:{}", at.file, at.end_line));
        format!(
            "{} {} {} {:?} {evidence}",
            dependency.workspace,
            dependency.name,
            dependency.version.as_deref().unwrap_or("-"),
            dependency.state
        )
    });
    all.collect()
}

#[test]
fn every_npm_lock_gives_the_version_that_is_installed() {
    for (file, line, text) in [
        (
            "package-lock.json",
            3,
            "{\"lockfileVersion\": 3, \"packages\": {\n\"node_modules/b/node_modules/a\": {\"version\": \"9.0.0\"},\n\
             \"node_modules/a\": {\"version\": \"1.2.3\"}}}",
        ),
        (
            "package-lock.json",
            2,
            "{\"lockfileVersion\": 1, \"dependencies\": {\n\"a\": {\"version\": \"1.2.3\"}}}",
        ),
        (
            "yarn.lock",
            5,
            "a@^9:\n  version \"9.0.0\"\n\n\"a@^1.1\", a@^1:\n  version \"1.2.3\"",
        ),
        (
            "yarn.lock",
            5,
            "__metadata:\n  version: 8\n\n\"a@npm:^1\":\n  version: 1.2.3",
        ),
        (
            "pnpm-lock.yaml",
            7,
            "lockfileVersion: '9.0'\nimporters:\n  .:\n    dependencies:\n      a:\n        specifier: ^1\n        \
             version: 1.2.3(b@2.0.0)",
        ),
        (
            "pnpm-lock.yaml",
            3,
            "lockfileVersion: 5.4\ndependencies:\n  a: 1.2.3_b@2.0.0",
        ),
        (
            "bun.lock",
            2,
            "{\"workspaces\": {\"\": {}}, \"packages\": {\n\"a\": [\"a@1.2.3\", \"\", {}],\n},}",
        ),
    ] {
        let archive = format!(
            "-- package.json --\n{{\"dependencies\": {{\"a\": \"^1\"}}}}\n-- {file} --\n{text}\n"
        );
        assert_eq!(
            versions(&archive),
            [format!(". a 1.2.3 Locked {file}:{line}")]
        );
    }
}

#[test]
fn a_member_is_installed_from_its_workspaces_lock_and_an_alias_has_its_real_name() {
    let archive = r#"
-- package.json --
{ "workspaces": ["app"] }
-- yarn.lock --
"old@npm:real@^1":
  version "1.5.0"
-- app/package.json --
{ "dependencies": { "old": "npm:real@^1" } }
-- app/yarn.lock --
"old@npm:real@^1":
  version "1.0.0"
"#;
    assert_eq!(versions(archive), ["app real 1.5.0 Locked yarn.lock:2"]);
}

#[test]
fn python_versions_come_from_a_lock_or_a_pin() {
    for file in ["uv.lock", "poetry.lock", "pdm.lock"] {
        let archive = format!(
            "-- pyproject.toml --\n[project]\nname = \"m\"\ndependencies = [\"My_Lib[x]>=1; python_version > '3'\"]\n\
             -- {file} --\n[[package]]\nname = \"my-lib\"\nversion = \"1.4\"\n"
        );
        assert_eq!(
            versions(&archive),
            [format!(". My_Lib 1.4 Locked {file}:3")]
        );
    }
    assert_eq!(
        versions(
            "-- requirements.txt --\n# note\na==1.0 \\\n  --hash=sha256:00\nb>=2  # why\nc==1.*\n-r other.txt\n"
        ),
        [
            ". a 1.0 Pinned requirements.txt:2",
            ". b - Ranged -",
            ". c - Ranged -"
        ]
    );
}

#[test]
fn go_and_cargo_versions_follow_replacements_and_workspaces() {
    assert_eq!(
        versions(
            "-- go.mod --\nmodule m\nrequire (\n x.org/a v1.0.0\n x.org/b v1.0.0\n)\nreplace x.org/a => y.org/a v2.0.0\nreplace x.org/b => ./b\n"
        ),
        [". y.org/a v2.0.0 Pinned go.mod:6"]
    );
    let archive = r#"
-- Cargo.toml --
[workspace]
members = ["m"]
dependencies = { a = "2" }
-- m/Cargo.toml --
[package]
name = "m"
[dependencies]
a.workspace = true
-- Cargo.lock --
[[package]]
name = "a"
version = "1.0.0"
source = "registry"
[[package]]
name = "a"
version = "2.1.0"
source = "registry"
[[package]]
name = "m"
version = "0.1.0"
dependencies = ["a 2.1.0"]
"#;
    assert_eq!(versions(archive), ["m a 2.1.0 Locked Cargo.lock:7"]);
    let two_versions = archive
        .replace(r#"a = "2""#, r#"a = ">=1.5, <3""#)
        .replace(r#"["a 2.1.0"]"#, r#"["a 1.0.0", "a 2.1.0"]"#);
    assert_eq!(versions(&two_versions), ["m a 2.1.0 Locked Cargo.lock:7"]);
}

#[test]
fn a_malformed_manifest_or_lock_is_a_gap() {
    let graph = graph(
        "-- package.json --\n{\"dependencies\": {\"a\": \"1.0.0\"}}\n-- package-lock.json --\n{\n<<<<<<< HEAD\n\
         -- Cargo.toml --\n[package\n-- go.mod --\nmodule m\nrequire (\n",
    );
    let gaps: Vec<_> = graph
        .project
        .gaps()
        .into_iter()
        .map(|gap| (gap.kind, gap.file, gap.line))
        .collect();
    let gap = |file: &str, line| (GapKind::Manifest, file.to_owned(), Some(line));
    assert_eq!(
        gaps,
        [
            gap("Cargo.toml", 1),
            gap("go.mod", 2),
            gap("package-lock.json", 2)
        ]
    );
    assert_eq!(
        graph.packages.dependencies[0].version.as_deref(),
        Some("1.0.0")
    );
}

#[test]
fn maven_versions_come_from_properties_and_parents() {
    let archive = r#"
-- pom.xml --
<project><groupId>own</groupId><artifactId>parent</artifactId>
<parent><groupId>boot</groupId><artifactId>starter</artifactId><version>3.0.0</version></parent>
<properties><a.version>1.2</a.version></properties>
<dependencyManagement><dependencies>
<dependency><groupId>g</groupId><artifactId>a</artifactId><version>${a.version}</version></dependency>
</dependencies></dependencyManagement></project>
-- app/pom.xml --
<project><parent><groupId>own</groupId><artifactId>parent</artifactId></parent><artifactId>app</artifactId>
<dependencies><dependency><groupId>g</groupId><artifactId>a</artifactId></dependency>
<dependency><groupId>g</groupId><artifactId>b</artifactId></dependency>
<dependency><groupId>g</groupId><artifactId>c</artifactId><version>[1,2)</version></dependency>
</dependencies></project>
"#;
    let expected = [
        ". boot:starter 3.0.0 Pinned pom.xml:2",
        "app g:a 1.2 Inherited pom.xml:3",
        "app g:b - Inherited -",
        "app g:c - Ranged -",
    ];
    assert_eq!(versions(archive), expected);
}

#[test]
fn gradle_versions_come_from_strings_variables_and_the_catalog() {
    let archive = r#"
-- build.gradle.kts --
dependencies {
  implementation("g:a:1.0")
  // implementation("g:old:1.0")
  api("g:b:$bVersion")
  testImplementation(libs.c.core)
  implementation("g:d:1.+")
}
-- gradle.properties --
bVersion=2.0
-- gradle/libs.versions.toml --
[versions]
c = "3.0"
[libraries]
c-core = { module = "g:c", version.ref = "c" }
"#;
    let expected = [
        ". g:a 1.0 Pinned build.gradle.kts:2",
        ". g:b 2.0 Inherited gradle.properties:1",
        ". g:d - Ranged -",
        ". g:c 3.0 Inherited gradle/libs.versions.toml:2",
    ];
    assert_eq!(versions(archive), expected);
}

#[test]
fn nuget_versions_may_be_central() {
    let archive = r#"
-- Directory.Packages.props --
<Project><ItemGroup>
<PackageVersion Include="a" Version="1.0.0" /></ItemGroup></Project>
-- App/App.csproj --
<Project><ItemGroup><PackageReference Include="A" />
<PackageReference Include="B"><Version>2.0.0</Version></PackageReference></ItemGroup></Project>
"#;
    assert_eq!(
        versions(archive),
        [
            "App A 1.0.0 Inherited Directory.Packages.props:2",
            "App B 2.0.0 Pinned App/App.csproj:2"
        ]
    );
}

#[test]
fn bundler_composer_and_mix_versions_are_locked() {
    let archive = r#"
-- Gemfile --
gem "a", "~> 1.0"
# gem "old"
-- Gemfile.lock --
GEM
  specs:
    a (1.5.0-x86_64-linux)
      a (>= 0)
-- composer.json --
{"require": {"php": "^8", "v/b": "^2"}}
-- composer.lock --
{"packages": [{"name": "v/b", "version": "v2.1.0"}]}
-- mix.exs --
[{:c, "~> 3.0", only: :test}, {:own, in_umbrella: true}]
-- mix.lock --
%{"c": {:hex, :c, "3.0.1", "00", [:mix], [], "hexpm"}}
"#;
    assert_eq!(
        versions(archive),
        [
            ". a 1.5.0 Locked Gemfile.lock:3",
            ". v/b v2.1.0 Locked composer.lock:1",
            ". c 3.0.1 Locked mix.lock:1"
        ]
    );
}

#[test]
fn gems_and_hex_packages_may_be_wrapped() {
    let graph = graph(
        r#"
-- Gemfile --
gem "a",
    "1.2.3",
    group: [:test]
group(:development) { gem 'b' }
gem "c", # Not in a group for tests.
    path: "vendor/c"
gem "d", require: "devise"
-- mix.exs --
[
  {:e,
   "== 2.0.0",
   only: :test},
  {:f,
   github: "own/f"}
]
"#,
    );
    let shown = |found: &crate::Dependency| {
        format!(
            "{} {:?} {:?} {}",
            found.name,
            found.pin.as_deref(),
            found.group,
            found.declared
        )
    };
    assert_eq!(
        graph
            .packages
            .dependencies
            .iter()
            .map(shown)
            .collect::<Vec<_>>(),
        [
            "d None Runtime Gemfile:L7",
            "a Some(\"1.2.3\") Dev Gemfile:L1-L2",
            "b None Dev Gemfile:L4",
            "f None Runtime mix.exs:L5",
            "e Some(\"2.0.0\") Dev mix.exs:L2-L3",
        ]
    );
}

#[test]
fn a_line_that_is_no_requirement_is_a_gap_and_the_others_are_read() {
    let graph = graph("-- requirements.txt --\nnot one\na==1.0\n");
    let gaps: Vec<_> = graph
        .project
        .gaps()
        .into_iter()
        .map(|gap| (gap.kind, gap.line))
        .collect();
    assert_eq!(gaps, [(GapKind::SyntaxError, Some(1))]);
    assert_eq!(
        graph.packages.dependencies[0].version.as_deref(),
        Some("1.0")
    );
}
