import pytest

from lore.memory.anchors import Outline
from lore.syntax.languages import LANGUAGES, language_of

# For each file: its text, and the lines of each name. An empty string means that there are none.
TABLE = {
    "a.py": (
        "LIMIT = 1\nclass Cart:\n  @property\n  def total(self):\n    x = 1\n  @total.setter\n"
        "  def total(self, v): pass\n  async def __init__(self):\n    def inner(): pass\n",
        {"LIMIT": "1-1", "Cart": "2-9", "Cart.total": "3-5 6-7", "total": "3-5 6-7", "x": ""}
        | {"Cart.__init__.inner": "9-9", "Cart::total()": "3-5 6-7", "otal": ""},
    ),
    "a.js": (
        "export const f = () => {\n  const x = 1\n}\nexport default class A {\n  g = () => 1\n"
        "  #h() {}\n}\nmodule.exports.k = function () {}\nconst o = { m() {}, n: () => 1 }\n"
        "A.prototype.p = function () {}\n",
        {"f": "1-3", "x": "", "A.g": "5-5", "A.#h": "6-6", "k": "8-8", "o.m": "9-9"}
        | {"o.n": "9-9", "A.p": "10-10"},
    ),
    "a.ts": (
        "export function f(a: string): void;\nexport function f(a: any) {}\n@Component()\n"
        "export class A {\n  @Get()\n  g() {}\n}\nnamespace N { export interface I {} }\n",
        {"f": "1-1 2-2", "A": "3-7", "A.g": "5-6", "N.I": "8-8"},
    ),
    "a.tsx": ("export const App = memo(() => {\n  const go = () => 1\n})\n", {"App.go": "2-2"}),
    "a.vue": ("<template/>\n<script>\nfunction f() {}\n</script>\n", {"f": "3-3"}),
    "a.go": (
        "package a\ntype Cart[T any] struct{}\nfunc (c *Cart[T]) Total() {\n}\nfunc Total() {}\n",
        {"Cart.Total": "3-4", "(*Cart).Total": "3-4", "Total": "5-5", "Cart": "2-2"},
    ),
    "a.rs": (
        "struct Cart;\nimpl<T> Show for Cart<T> {\n  #[inline]\n  fn total() {}\n}\n"
        "mod m { fn f() {} }\n",
        {"Cart::total": "3-4", "Cart.total": "3-4", "Cart": "1-1 2-5", "m::f": "6-6"},
    ),
    "A.java": (
        "class A {\n  @Override\n  void f() { int x = 1; }\n  void f(int a) {}\n  A() {}\n}\n",
        {"A.f": "2-3 4-4", "A#f": "2-3 4-4", "A.A": "5-5", "x": ""},
    ),
    "a.kt": (
        "class A {\n  fun f() {}\n}\nfun A.e() {}\nval x: Int = 1\n",
        {"A.f": "2-2", "A.e": "4-4", "x": "5-5"},
    ),
    "a.cs": (
        "namespace N.M {\nclass A {\n  [Fact]\n  void F() {}\n  int P { get; }\n}\n}\n",
        {"A.F": "3-4", "N.M.A.P": "5-5"},
    ),
    "a.c": (
        "struct s { int a; };\nstatic char *f(struct s *p) {\n}\n",
        {"f": "2-3", "s": "1-1"},
    ),
    "a.cpp": (
        "namespace n {\ntemplate <class T>\nint &Cart<T>::total() {\n}\nclass B {\n  ~B() {}\n"
        "  bool operator==(B b) { return 1; }\n};\n}\n",
        {"n::Cart::total": "2-4", "Cart.total": "2-4", "B::~B": "6-6", "B::operator==": "7-7"},
    ),
    "a.php": ("<?php\nclass A {\n  function f() {}\n}\n", {"A::f": "3-3"}),
    "a.rb": (
        "module M\n  class A::B\n    def ok?\n    end\n    def self.g; end\n  end\nend\n",
        {"M::A::B#ok?": "3-4", "B.g": "5-5"},
    ),
    "a.swift": (
        "class A {\n  init() {}\n}\nextension A {\n  func g() {}\n}\n",
        {"A.init": "2-2", "A.g": "5-5"},
    ),
    "a.scala": ("object A {\n  def f(): Int = 1\n}\n", {"A.f": "2-2"}),
    "a.dart": (
        "class A {\n  @override\n  int f() {\n  }\n}\nvoid t() {}\n",
        {"A.f": "2-4", "t": "6-6"},
    ),
    "a.sol": ("contract A {\n  function f() public {}\n}\n", {"A.f": "2-2"}),
    "a.zig": ("const A = struct {\n  pub fn f() void {}\n};\n", {"A.f": "2-2"}),
    "a.lua": ("function M:g() end\nM.h = function() end\n", {"M.g": "1-1", "M.h": "2-2"}),
    "a.ex": (
        "defmodule A.B do\n  def f(1), do: 1\n  def f(x) when x do\n  end\nend\n",
        {"A.B.f": "2-2 3-4"},
    ),
    "a.hs": ("f :: Int -> Int\nf x = 1\n", {"f": "1-1 2-2"}),
    "a.nix": ("{\n  a.b = 1;\n}\n", {"a.b": "2-2"}),
    "a.tf": ('resource "a" "b" {\n  x = 1\n}\n', {"a.b": "1-3"}),
    "a.sh": ("f() {\n  :\n}\n", {"f": "1-3"}),
    "bin/tool": ("#!/usr/bin/env python3\ndef main(): pass\n", {"main": "2-2"}),
    "a.json": ('{"a": {\n"b": 1}}\n', {"a.b": "2-2"}),
    "a.yml": ("jobs:\n  test:\n    x: 1\n  lint: 2\n", {"jobs.test": "2-3"}),
    "a.css": (".a { b: c }\n", {"a": ""}),
    "a.html": ("<a></a>\n", {"a": ""}),
}


@pytest.mark.parametrize("path", TABLE)
def test_the_lines_of_each_name(path):
    text, expected = TABLE[path]
    outline = Outline(path, text)
    found = {name: " ".join(f"{a}-{b}" for a, b in outline.spans(name)) for name in expected}
    assert found == expected


def test_the_table_has_every_language():
    assert set(map(language_of, TABLE)) >= set(LANGUAGES)
