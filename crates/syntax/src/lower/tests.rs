use super::*;
use crate::{Kind, Summary};

fn shape(dialect: Dialect, text: &str, kind: Kind) -> String {
    let tree = lower(text, dialect).unwrap();
    assert_eq!(tree.errors, [0u32; 0], "{text}");
    format!(
        "{:?}",
        tree.root(text)
            .walk()
            .find(|node| node.kind() == kind)
            .unwrap()
    )
}

#[test]
fn a_method_call_has_one_shape_in_every_language() {
    let expected = "Call(callee:Member(receiver:Name[a] name:Key[b]) arg:Number[1] arg:Binary.Add(Name[c] Str[\"d\"]))";
    for (dialect, text) in [
        (Dialect::TypeScript, "a.b(1, (c + \"d\"))"),
        (Dialect::Python, "a.b(1, (c + \"d\"))"),
        (Dialect::Go, "package p\nfunc f() { a.b(1, (c + \"d\")) }"),
        (Dialect::Rust, "fn f() { a.b(1, (c + \"d\")); }"),
        (
            Dialect::Java,
            "class A { void f() { a.b(1, (c + \"d\")); } }",
        ),
        (Dialect::Kotlin, "fun f() { a.b(1, (c + \"d\")) }"),
        (Dialect::CSharp, "a.b(1, (c + \"d\"));"),
        (Dialect::Ruby, "a.b(1, c + \"d\")"),
        (Dialect::Elixir, "a.b(1, c + \"d\")"),
        (Dialect::Cpp, "void f() { a->b(1, (c + \"d\")); }"),
    ] {
        assert_eq!(
            shape(dialect, text, Kind::Call).trim_start_matches("value:"),
            expected
        );
    }
}

#[test]
fn a_generic_parameter_has_one_shape_in_every_language() {
    let expected =
        "param:Param(type:Type.Apply(callee:Name[Box] typearg:Name[T]) target:Binding[a])";
    for (dialect, text) in [
        (Dialect::TypeScript, "function f(a: Box<T>) {}"),
        (Dialect::Python, "def f(a: 'Box[T]'): pass"),
        (Dialect::Go, "package p\nfunc f(a Box[T]) {}"),
        (Dialect::Rust, "fn f(a: Box<T>) {}"),
    ] {
        assert_eq!(shape(dialect, text, Kind::Param), expected);
    }
}

#[test]
fn macro_arguments_are_parsed_or_else_scanned() {
    assert_eq!(
        shape(
            Dialect::Rust,
            "fn f() { say!(\"{n}\", a::b(c), n = 1); }",
            Kind::Macro
        ),
        "Macro(callee:Name[say] arg:Str[\"{n}\"] arg:Call(callee:Member.Path(receiver:Name[a] name:Key[b]) arg:Name[c]) \
         arg:Pair(name:Key[n] value:Number[1]))"
    );
    assert_eq!(
        shape(
            Dialect::Rust,
            "fn f() { route!(key: @ a::b(c)); }",
            Kind::Macro
        ),
        "Macro(callee:Name[route] arg:Key[key] arg:Call(callee:Member.Path(receiver:Name[a] name:Key[b]) arg:Name[c]))"
    );
}

#[test]
fn a_syntax_error_costs_only_what_it_touches() {
    for (dialect, text, line) in [
        (
            Dialect::TypeScript,
            "import a from 'a'\nfunction broken( {\n  ]\nexport function after() {}\n",
            3,
        ),
        (
            Dialect::Python,
            "import a\nx = = 1\n\ndef after(): pass\n",
            2,
        ),
        (
            Dialect::Go,
            "package p\nimport \"a\"\nfunc broken() { x := := }\nfunc after() {}\n",
            3,
        ),
        (
            Dialect::Rust,
            "use a;\nfn broken() { let = ; }\nfn after() {}\n",
            2,
        ),
    ] {
        let summary = Summary::of(&lower(text, dialect).unwrap(), text, dialect.family());
        assert_eq!(summary.error_line, Some(line), "{text}");
        assert_eq!(summary.imports[0].source, "a");
        assert!(
            summary.decls.iter().any(|decl| decl.name == "after"),
            "{text}"
        );
    }
}

#[test]
fn go_takes_a_value_after_new() {
    assert_eq!(
        shape(
            Dialect::Go,
            "package p\nfunc f() { new(\"a\"); _ = \"\\new(\" }",
            Kind::Call
        ),
        "Call(callee:Name[new] arg:Str[\"a\"])"
    );
}

#[test]
fn nesting_past_the_limit_is_refused() {
    let text = format!("x = {}{}", "[".repeat(50_000), "]".repeat(50_000));
    assert_eq!(lower(&text, Dialect::Python), Err(LowerError::TooDeep));
}

#[test]
fn damaged_text_never_panics() {
    let samples = [
        (
            Dialect::Tsx,
            "import {é} from 'a'\n@d export class A<T> extends B { x = <p a={`é${1}`}/>; async f(...b) { try {} catch {} } }\nmodule.exports = { a }\n",
        ),
        (
            Dialect::Python,
            "from .é import (b as c)\n@d\nclass A(B):\n  'é'\n  async def f(self, *a: 'é') -> int:\n    return [x for x in f'{a}é']\n",
        ),
        (
            Dialect::Go,
            "package p\nimport a \"é\"\n// é\ntype A struct{ B; é int }\nfunc (a *A) f() { for x := range y { switch { default: } } }\n",
        ),
        (
            Dialect::Rust,
            "use a::{é, c::*};\n/// é\n#[d(é)] pub struct A<T>(T);\nm! { static ref é: u8 = 1; }\nfn f() { p!(\"é\", a::b()); }\n",
        ),
        (
            Dialect::Java,
            "package é;\nimport a.*;\n@D(é = 1) class A<T> extends B { int[] f(T... é) { for (var x : y) g(A::h); } }\n",
        ),
        (
            Dialect::Kotlin,
            "import a.é as b\nclass A\n constructor(val é: B) : C() {\n fun D.f() = !g<E> { \"$é\" }.h\n}\n",
        ),
        (
            Dialect::CSharp,
            "global using global::é;\nnamespace N;\nclass A(B é) { C P { get => a?.b?[1].é<T>(); } }\n",
        ),
        (
            Dialect::Ruby,
            "class ::A::É < B\n include C\n attr_reader :é\n def f(é:) = super { it }\nend\n",
        ),
        (
            Dialect::Php,
            "<?php namespace É;\nuse A\\{B as é};\n/** @return ?É[]|C<é> */ function f($é) { \\A::$b?->c(); }\n",
        ),
        (
            Dialect::Elixir,
            "defmodule A.B do\n alias C.{D}\n defdelegate é(a), to: D, as: :é\n def f(a \\\\ 1), do: a |> D.g\nend\n",
        ),
        (
            Dialect::Cpp,
            "#include <é>\n#ifdef __cplusplus\n}\n#endif\nclass A_API B { int é GUARDED_BY(é); };\nA *::B<T>::f(...) {}\n",
        ),
        (
            Dialect::Vue,
            "<script lang=\"ts\">\nlet é\n</script>\n<A.b v-for=\"(é, i) in é\" @c='é = 1;'>{{ é }}<!-- é --></A.b>",
        ),
        (
            Dialect::Svelte,
            "<A use:é b=\"é{é}\" {...é}>{#each $é as {é} (é)}{@const é = `é`}{:else if é}{/each}</A>",
        ),
        (Dialect::Erb, "é<%= é -%>é<%# é %><% a do |é| %><%% é"),
        (
            Dialect::Blade,
            "é@foreach ($é as $é){{ $é }}é@include('é'){!! é !!}@php é @endphp{{-- é --}}",
        ),
        (
            Dialect::Razor,
            "@using é\n@inject É é\n@foreach (var é in é) {\n<É @on=\"é\">@a.b(é)?.c @await é @(é)@* é *@\n@code { é }",
        ),
        (
            Dialect::Template,
            "{% load é %}é{{- é.é|é \"é\" -}}{# é #}{% comment %}é{{ define \"é\" }}{% include 'é' %}",
        ),
    ];
    let mut random = fastrand::Rng::with_seed(11);
    for (dialect, sample) in samples {
        for _ in 0..200 {
            let mut chars: Vec<char> = sample.chars().collect();
            let start = random.usize(..chars.len());
            chars.drain(start..(start + random.usize(1..12)).min(chars.len()));
            let text: String = chars.into_iter().collect();
            let tree = lower(&text, dialect).unwrap_or_else(|error| panic!("{error}: {text}"));
            assert!(
                Summary::of(&tree, &text, dialect.family())
                    .decls
                    .iter()
                    .all(|decl| decl.span.contains(decl.signature))
            );
        }
    }
}
