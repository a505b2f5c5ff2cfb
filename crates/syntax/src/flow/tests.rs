use super::*;
use crate::{Dialect, lower};

/// Each body is put in a function. `dead()` marks the statements that must be found, and no others
/// may be.
fn check(dialect: Dialect, (before, after): (&str, &str), bodies: &[&str]) {
    for body in bodies {
        let text = format!("{before}{body}{after}");
        let tree = lower(&text, dialect).unwrap();
        assert_eq!(tree.errors, [0u32; 0], "{text}");
        let function = tree
            .root(&text)
            .walk()
            .find(|node| node.kind() == Kind::Function)
            .unwrap();
        let found: Vec<&str> = Flow::of(function)
            .unreachable(function)
            .into_iter()
            .map(Node::text)
            .collect();
        assert_eq!(
            found,
            vec!["dead()"; body.matches("dead()").count()],
            "{text}"
        );
    }
}

#[test]
fn typescript() {
    check(
        Dialect::TypeScript,
        ("function f(a: number) {\n", "\n}"),
        &[
            "if (a) { return 1 } else { throw e }; dead(); more()",
            "if (a) { return 1 }; live()",
            "switch (a) { case 1: case 2: return 1; default: return 2 }; dead()",
            "switch (a) { case 1: break; default: return 2 }; live()",
            "switch (a) { case 1: return 1 }; live()",
            "try { return g() } catch { return 0 } finally { live() }; dead()",
            "try { return g() } catch { log() }; live()",
            "try { g() } finally { return 1 }; dead()",
            "while (true) { if (a) continue; g() }; dead()",
            "out: for (;;) { for (;;) { break out } }; live()",
            "do { return 1 } while (a); dead()",
            "const h = () => { return 1 }; return g(); function g() {}",
        ],
    );
}

#[test]
fn python() {
    check(
        Dialect::Python,
        ("def f(a):\n ", "\n"),
        &[
            "if a: return 1\n elif b: raise E\n else: return 2\n dead()",
            "if a: return 1\n elif b: return 2\n live()",
            "for x in a:\n  continue\n  dead()\n else: return 1\n dead()",
            "for x in a: break\n else: return 1\n live()",
            "match a:\n  case 1: return 1\n  case _: return 2\n dead()",
            "with lock: return 1\n dead()",
            "with raises(E): raise E\n live()",
        ],
    );
}

#[test]
fn go() {
    check(
        Dialect::Go,
        ("package p\nfunc f(a int) int {\n", "\n}"),
        &[
            "if a > 0 { return 1 } else { panic(a) }\ndead()",
            "if a > 0 { return 1 }\nlive()",
            "switch a { case 1: fallthrough\ndefault: return 2 }\ndead()",
            "switch a { case 1: g()\ndefault: return 2 }\nlive()",
            "select { case <-c: return 1 }\ndead()",
            "for { select { case <-c: break } }\ndead()",
            "goto end\ndead()\nend:\nlive()",
        ],
    );
}

#[test]
fn rust() {
    check(
        Dialect::Rust,
        ("fn f(a: u8) -> u8 {\n", "\n}"),
        &[
            "if a > 0 { return 1; } else { unreachable!() } dead()",
            "if a > 0 { return 1; } live()",
            "let b = match a { 0 => return 1, _ => panic!(\"{a}\") }; dead()",
            "let Some(b) = g()? else { return 0 }; live()",
            "loop { match a { 0 => break, _ => continue } dead(); } live()",
            "'a: loop { loop { continue 'a; } } dead()",
            "let g = async { return 1; }; a > 0 || return 1; live()",
        ],
    );
}

#[test]
fn the_end_is_reached_only_by_falling_off() {
    let reaches_end = |text: &str| {
        let tree = lower(text, Dialect::Python).unwrap();
        Flow::of(tree.root(text).children().next().unwrap()).reaches_end()
    };
    assert!(reaches_end("def f(a):\n if a: return 1\n"));
    assert!(!reaches_end("def f(a):\n if a: return 1\n return 2\n"));
}
