use super::*;
use crate::tests::graph;

fn levels(archive: &str) -> Vec<String> {
    Modules::draw(&graph(archive))
        .all()
        .map(|(_, module)| format!("{} {}", module.path(), module.boundary.level as u8))
        .collect()
}

fn files(paths: &[&str]) -> String {
    paths
        .iter()
        .map(|path| format!("-- {path} --\nx = 1\n"))
        .collect()
}

#[test]
fn each_level_draws_its_boundary() {
    let archive =
        "-- package.json --\n{\"name\": \"m\"}\n-- worker/Dockerfile --\n-- ui/index.ts --\nexport * from './a'\n"
            .to_owned()
            + &files(&[
                "a.ts",
                "worker/main.py",
                "ui/a.ts",
                "ui/deep/b.ts",
                "pkg/__init__.py",
                "lib/a.ts",
                "bin/run.ts",
            ])
            + &files(&["lib/x/y/a.ts", "lib/x/y/b.ts", "lib/x/y/c.ts", "lib/tests/a.ts"]);
    assert_eq!(
        levels(&archive),
        [". 1", "lib 5", "lib/x/y 6", "pkg 4", "ui 3", "worker 2"]
    );
}

#[test]
fn more_than_two_doubtful_boundaries_coarsen_the_grouping() {
    let part =
        |name: &str| format!("-- {name}/a.js --\nimport '../main'\n-- {name}/b.js --\nx = 1\n");
    let repository = |names: &[&str]| {
        let imports: String = names
            .iter()
            .map(|name| format!("import './{name}/a'\n"))
            .collect();
        graph(&format!(
            "-- main.js --\n{imports}{}",
            names.iter().map(|name| part(name)).collect::<String>()
        ))
    };
    let kept = Modules::draw(&repository(&["p", "q"]));
    assert_eq!(
        (kept.all().len(), kept.doubts.len(), kept.dropped.len()),
        (3, 2, 0)
    );
    let coarse = Modules::draw(&repository(&["p", "q", "r"]));
    assert_eq!(
        (coarse.all().len(), &coarse.dropped[..]),
        (1, &[(Level::Domain, 3)][..])
    );
}

#[test]
fn a_cycle_is_cut_at_its_lightest_link() {
    let modules = Modules::draw(&graph(
        "-- a/x.js --\nimport '../b/x'\nimport '../b/y'\n-- b/x.js --\nimport '../a/x'\n-- b/y.js --\nx = 1\n\
         -- c/x.js --\nimport '../a/x'\n",
    ));
    let paths = |ids: &[ModuleId]| ids.iter().map(|id| modules[*id].path()).collect::<String>();
    let cut = modules
        .links
        .iter()
        .filter(|link| link.is_cut)
        .map(|link| paths(&[link.from, link.to]));
    assert_eq!(cut.collect::<Vec<_>>(), ["ba"]);
    assert_eq!(
        (
            paths(&modules.cycles.concat()),
            paths(&modules.order.concat())
        ),
        ("ab".into(), "bac".into())
    );
}

#[test]
fn areas_are_few_and_lookalikes_are_one() {
    let plugins = (0..30)
        .map(|n| format!("-- plugins/p{n}/__init__.py --\n-- plugins/p{n}/send.py --\nx = 1\n"));
    let others = (0..40).map(|n| format!("-- m{n}/f{n}.py --\nx = 1\n"));
    let modules = Modules::draw(&graph(&plugins.chain(others).collect::<String>()));
    assert_eq!((modules.all().len(), modules.areas.len()), (70, 20));
    assert_eq!(
        modules
            .areas
            .iter()
            .map(|area| area.modules.len())
            .sum::<usize>(),
        70
    );
    assert_eq!(
        (modules.areas[0].dir.as_str(), modules.areas[0].family),
        ("plugins", Some(30))
    );
}

#[test]
fn an_area_is_a_package_or_a_part_of_it_and_never_its_src() {
    let package = |name| {
        let sources = ["index", "x/index", "x/a", "y/index", "y/a"]
            .map(|part| format!("-- {name}/src/{part}.ts --\nexport * from './a'\n"));
        format!(
            "-- {name}/package.json --\n{{\"name\": \"{name}\"}}\n{}",
            sources.concat()
        )
    };
    let modules = Modules::draw(&graph(
        &(0..16)
            .map(|n| package(format!("p{n}")))
            .collect::<String>(),
    ));
    assert_eq!(modules.areas.len(), 20);
    assert!(
        modules.areas.iter().all(|area| !area.dir.ends_with("src")),
        "{:?}",
        modules.areas
    );
}

#[test]
fn the_conventions_of_the_jvm_rails_and_composer_draw_boundaries() {
    let java = |package: &str| {
        format!(
            "-- src/main/java/{}/A.java --\npackage {package};\nclass A {{}}\n",
            package.replace('.', "/")
        )
    };
    let archive = "-- pom.xml --\n<project/>\n".to_owned()
        + &java("org.samples.shop")
        + &java("org.samples.shop.cart");
    assert_eq!(
        levels(&archive),
        [". 1", "src/main/java/org/samples/shop/cart 4"]
    );
    assert_eq!(
        levels(
            &("-- Gemfile --\n".to_owned() + &files(&["app/models/a.rb", "app/models/user/b.rb"]))
        ),
        ["app/models 4"]
    );
    let composer =
        "-- composer.json --\n{\"autoload\": {\"psr-4\": {\"App\\\\\": \"app/\"}}}\n".to_owned();
    assert_eq!(
        levels(&(composer + &files(&["app/Users/Models/A.php"]))),
        ["app/Users 4"]
    );
}
