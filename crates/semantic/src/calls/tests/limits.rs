//! Cycles and very long chains end, on the stack that a session's threads have.

use super::check;
use crate::Calls;
use crate::tests::graph;

fn bound(archive: String) -> usize {
    let pool = rayon::ThreadPoolBuilder::new()
        .num_threads(1)
        .stack_size(coderec_syntax::STACK_BYTES)
        .build()
        .unwrap();
    pool.install(|| Calls::of(&graph(&archive)).bound.len())
}

#[test]
fn cycles_end_and_keep_what_is_in_them() {
    check(
        r#"
-- a.py --
class A(B):
    def own(self): return self.own() # => A.own
class B(A): pass
B().own().gone() # => B A.own
-- a.ts --
export * from "./b"
type T = U[] | U; type U = T
function f<P extends Q, Q extends P>(t: T, p: P) { t.gone(); p.gone() }
-- b.ts --
export * from "./a"
import { gone } from "./a"
let x = y.gone(), y = x.gone(); gone()
-- A.java --
class A extends B<A> { void own() { gone(); new B().own(); } } // => B A.own
class B<T extends B<T>> extends A {}
-- a.rs --
struct A; impl std::ops::Deref for A { type Target = Box<A>; }
fn gone(a: A) { a.gone() }
"#,
    );
}

#[test]
fn objects_that_take_each_other_in_are_searched_once() {
    let archive = "
-- options.js --
class Builder {
  merge(more) { this.options = { ...this.options, ...more } }
  retry() { this.options = { ...this.options, retries: 1 } }
  build() { const options = this.options || {}; return options.level.gone() }
}
function gone() {}
";
    assert_eq!(bound(archive.to_owned()), 0);
}

#[test]
fn a_long_chain_of_calls_is_followed_to_its_end() {
    let class = "-- a.py --\nclass A:\n  def m(self) -> 'A': pass\n";
    assert_eq!(
        bound(format!("{class}(A()\n{})\n", ".m()\n".repeat(1500))),
        1501
    );
    let steps: String = (0..5000)
        .map(|n| format!("  v{} = v{n}.m()\n", n + 1))
        .collect();
    assert_eq!(bound(format!("{class}def f(v0: A):\n{steps}")), 5000);
}

#[test]
fn very_deep_hierarchies_aliases_and_types_end() {
    let lines =
        |line: fn(usize, usize) -> String| (0..2000).map(|n| line(n, n + 1)).collect::<String>();
    let classes = lines(|n, next| format!("class C{next}(C{n}, C{n}): pass\n"));
    let class = "class C0:\n  def m(self): pass\n";
    assert_eq!(
        bound(format!(
            "-- a.py --\n{class}{classes}x: C2000\nx.m()\ny: C30\ny.m()\n"
        )),
        1
    );
    let pairs =
        lines(|n, next| format!("t{next} = (t{n}, t{n}) if t{n} else [t{n}, t{n}]\nt{next}.m()\n"));
    assert_eq!(bound(format!("-- a.py --\n{class}t0 = C0()\n{pairs}")), 1);
    let barrels = lines(|n, next| format!("-- f{next}.ts --\nexport * from './f{n}'\n"));
    let user =
        "-- use.ts --\nimport { f } from './f2000'\nimport { f as g } from './f100'\nf()\ng()\n";
    assert_eq!(
        bound(format!(
            "-- f0.ts --\nexport function f() {{}}\n{barrels}{user}"
        )),
        1
    );
}
