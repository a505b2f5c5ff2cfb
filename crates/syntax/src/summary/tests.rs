use super::*;
use crate::{Dialect, lower};

fn summary(dialect: Dialect, text: &str) -> Summary {
    let tree = lower(text, dialect).unwrap();
    assert_eq!(tree.errors, [0u32; 0]);
    Summary::of(&tree, text, dialect.family())
}

fn public_signatures(dialect: Dialect, text: &str) -> Vec<&str> {
    let decls = summary(dialect, text).decls;
    decls
        .iter()
        .filter(|decl| decl.flags.contains(Flags::PUBLIC) && !decl.is_local)
        .map(|decl| decl.signature.of(text))
        .collect()
}

#[test]
fn signatures_stop_at_the_body() {
    let script = "export async function f(a: any): Promise<void> { g() }\nexport const h = (a) => { g() }\n\
                  const k = 1, hidden = 2\nexport { k }\n@d\nexport class C extends B { private p() {} q() {} }";
    assert_eq!(
        public_signatures(Dialect::TypeScript, script),
        [
            "export async function f(a: any): Promise<void>",
            "export const h = (a) =>",
            "k = 1",
            "export class C extends B",
            "q()"
        ]
    );
    let python = "@d\nasync def f(a: int = 1) -> str:  # why\n  def inner(): pass\n_x = 1\nif a:\n  Y = 2\nY = 3\n";
    assert_eq!(
        public_signatures(Dialect::Python, python),
        ["async def f(a: int = 1) -> str:", "Y = 2"]
    );
    let go = "package p\nfunc (s *S) Do(a int) (int, error) { return }\nconst (\n A = 1\n b = 2\n)\nvar C int";
    assert_eq!(
        public_signatures(Dialect::Go, go),
        ["func (s *S) Do(a int) (int, error)", "A = 1", "var C int"]
    );
    let rust = "/// Doc.\n#[inline]\npub fn f<T>(a: T) -> T where T: Copy { a }\nfn g() { pub struct Local; }";
    assert_eq!(
        public_signatures(Dialect::Rust, rust),
        ["pub fn f<T>(a: T) -> T where T: Copy"]
    );
}

#[test]
fn imports_know_when_they_take_effect() {
    let timings = |dialect, text| {
        summary(dialect, text)
            .imports
            .iter()
            .map(|import| import.timing)
            .collect::<Vec<_>>()
    };
    let expected = [Timing::Load, Timing::Types, Timing::Deferred];
    assert_eq!(
        timings(
            Dialect::TypeScript,
            "import 'a'\nimport { type B } from 'b'\nimport('c')"
        ),
        expected
    );
    assert_eq!(
        timings(
            Dialect::Python,
            "import a\nif t.TYPE_CHECKING:\n import b\ndef f():\n import c\n"
        ),
        expected
    );
}

#[test]
fn common_js_reads_as_imports_and_exports() {
    let text =
        "const { a: b } = require('m')\nexports.c = function () {}\nmodule.exports = { b, d() {} }";
    let summary = summary(Dialect::JavaScript, text);
    let item = &summary.imports[0].items[0];
    assert_eq!((item.name.as_str(), item.local.as_str()), ("a", "b"));
    assert_eq!(
        summary
            .exports
            .iter()
            .map(|decl| decl.name.as_str())
            .collect::<Vec<_>>(),
        ["c", "b", "d"]
    );
    assert_eq!(
        summary
            .decls
            .iter()
            .map(|decl| decl.name.as_str())
            .collect::<Vec<_>>(),
        ["c", "d"]
    );
}

#[test]
fn a_local_variable_is_no_use_of_its_namesake() {
    let text = "package p\nimport \"x/url\"\nfunc f(s string) { url.Parse(s); url := 1; url.Host(); helper() }";
    let paths: Vec<_> = summary(Dialect::Go, text)
        .uses
        .into_iter()
        .map(|usage| usage.path)
        .collect();
    assert_eq!(paths, ["string", "url.Parse", "helper"]);
}

#[test]
fn rust_tests_are_marked_and_their_comments_dropped() {
    let text = "//! File.\n/// One.\n/// Two.\nfn f() {}\n#[cfg(test)]\nmod tests {\n // why\n use a::b;\n}";
    let summary = summary(Dialect::Rust, text);
    assert!(summary.imports[0].flags.contains(Flags::TEST));
    assert_eq!(
        summary
            .comments
            .iter()
            .map(|comment| comment.of(text))
            .collect::<Vec<_>>(),
        ["//! File.", "/// One.\n/// Two."]
    );
    assert_eq!(
        (summary.doc, summary.decls[0].doc),
        (Some(summary.comments[0]), Some(summary.comments[1]))
    );
}
