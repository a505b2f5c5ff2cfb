//! Code in markup.

use super::check;
use crate::tests::{edges, graph};

#[test]
fn vue_and_svelte() {
    check(
        r#"
-- lib.ts --
export class Loan { due() {} }
export function all(): Loan[] { return [] }
-- Row.vue --
-- List.vue --
<template>
  <loan-row v-for="(loan, at) in all()" :due="loan.due()" /> <!-- => default all Loan.due -->
  <p title="all()" @click="all">{{ "<Row>" }}</p> <!-- => &all -->
</template>
<script setup lang="ts">
import LoanRow from "./Row.vue"
import { all } from "./lib"
</script>
-- List.svelte --
<script>
  import Row from "./Row.vue"
  import { all } from "./lib"
</script>
{#each all() as loan (loan)} <!-- => all -->
  <Row title="due {loan.due()}" /> <!-- => default Loan.due -->
{/each}
<style>p { all: unset }</style>
"#,
    );
}

#[test]
fn erb_blade_and_razor() {
    check(
        r#"
-- clock.rb --
class Clock
  def self.now = new # => Clock
  def show; end
end
-- page.html.erb --
<% [Clock.now].each do |it| -%> <!-- => Clock.now -->
  <%= it.show %> <%# Clock.now %> <!-- => Clock.show -->
<% end %>
-- Money.php --
<?php namespace App;
class Money { static function all(): Money {} function show() {} }
-- page.blade.php --
@php $sum = \App\Money::all(); @endphp <!-- => Money.all -->
@if ($sum->show()) {{-- $sum->show() --}} <!-- => Money.show -->
<p>{{ $sum->show() }}</p> @endif <!-- => Money.show -->
-- Shop.csproj --
<Project />
-- Cart.cs --
namespace Shop.Core;
public class Cart { public List<Cart> Parts; public int Total() => 0; }
-- _Imports.razor --
@using Shop.Core
-- Pages/Badge.razor --
-- Pages/List.razor --
@inject Cart cart
@foreach (var part in cart.Parts) {
  <Badge @onclick="Save">@part.Total() me@Total.com</Badge> <!-- => Badge &List.Save Cart.Total -->
}
@code {
  void Save() => Load(); // => List.Load
}
-- Pages/List.razor.cs --
namespace Shop.Pages;
partial class List { void Load() {} }
"#,
    );
}

const DJANGO: &str = r#"
-- app/templatetags/extras.py --
def money(it): pass
-- app/models.py --
class Order:
    def net_total(self): pass
-- app/templates/base.html --
-- app/templates/page.html --
{% extends "base.html" %}{% load static extras %}
{{ order.net_total|money }} {# order.net_total #} <!-- => ~Order.net_total money -->
-- web/row.tmpl --
{{ define "row" }}{{ end }}
-- web/page.tmpl --
{{ template "row" . }} <!-- => row -->
-- resources/views/parts/head.blade.php --
-- resources/views/page.blade.php --
@include('parts.head')
"#;

#[test]
fn django_and_go_templates() {
    check(DJANGO);
}

#[test]
fn a_template_depends_on_those_that_it_names() {
    let expected = [
        "app/templates/page.html > app/templates/base.html",
        "app/templates/page.html > app/templatetags/extras.py",
        "resources/views/page.blade.php > resources/views/parts/head.blade.php",
    ];
    assert_eq!(edges(&graph(DJANGO)), expected);
}
