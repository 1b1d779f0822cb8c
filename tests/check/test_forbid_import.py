"""`--forbid-import`, by a table of spellings and near misses for each language."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lore.check.rules import Rule
from lore.sources.bank.entry import Tag
from lore.syntax.imports import IMPORT_LANGUAGES, find_imports
from lore.syntax.languages import LANGUAGES, language_of
from lore.syntax.patterns import Code

# The forbidden name, a file's path, and its contents. Each paragraph is a file of its own, and
# `§` ends exactly the lines that break the rule.
TABLE = [
    ("requests", "src/app/v.py", """
import requests§
import requests as rq§
import os, requests.adapters as a§
from requests import get§
from requests.auth import *§
from requests import (§
    get,
)
def f():
    import requests§
importlib.import_module("requests.auth")§
import_module(name='requests')§
import_module(f"requests.{part}")§
import_module("requests." + part)§
__import__("requests")§
requests.get(url)

import requests_cache, my.requests
import httpx as requests
from other import requests
from . import requests
from .requests import get
# import requests
text = "import requests"
import_module("requests_cache")
import_module("requests" + suffix)
import_module(".requests", "other")
print("requests")
"""),
    ("app.db", "backend/app/web/v.py", """
from app import db§
from app import (
    cache,  # db
    db as store,§
)
from ..db import x§
from ..db.models import x§
from .. import cache, db§
import app.db.models§
import_module("..db", __package__)§
import_module(".db", package="app")§
__import__("app", fromlist=["db"])§

import app as a
é = "é"; a.db.connect()§
a.dbx.connect()
other.a.db

from .db import x
from ...db import x
from app import dbx, cache as db
from app.web import db
"""),
    ("src/app/db", "src/app/web/v.py", "from ..db import x§\nimport app.db§\nimport db"),
    ("moment", "src/a.ts", """
import m from "moment";§
import * as m from 'moment';§
import type { M } from "moment";§
import {
  utc,
} from "moment";§
import "moment/locale/de";§
import m = require("moment");§
export import m = require("moment");§
export { utc } from "moment";§
export * as m from "moment";§
const a = await import(/* lazy */ "moment");§
const b = require(`moment/locale/${name}`);§
const c = require("moment/locale/" + name);§
type T = import("moment").Moment;§
let d: typeof import("moment");§
import m from "npm:moment@2";§

import moment from "momentum";
import "moment-timezone";
import "moment.js";
import "@types/moment";
import "./moment";
import "@/moment";
export default "moment";
// import "moment";
load("moment");
require("other", "moment");
"""),
    ("moment", "a.cjs", 'require("moment");§\nrequire.resolve("moment");§\nrequire("./moment");'),
    ("moment", "a.tsx", 'import m from "moment";§\nconst a = <a href="moment" />;'),
    ("moment", "a.vue", '<p>import "moment"</p>\n<script setup>\nimport "moment"§\n</script>'),
    ("moment", "a.svelte", '<script lang="ts">\n  import m from "moment";§\n</script>'),
    ("fs", "a.mjs", 'import "node:fs";§\nimport "fs/promises";§\nimport "fs-extra";'),
    ("node:fs", "a.mjs", 'import "node:fs";§\nimport "fs";§'),
    ("@mui/core", "a.js", 'import "@mui/core/Box";§\nimport "@mui/core-x";\nimport "@mui/lab";'),
    ("@mui", "a.js", 'import "@mui/core";§\nimport "@muix/core";'),
    ("lodash/fp", "a.js", 'import "lodash/fp.js";§\nimport "lodash";'),
    ("src/db", "src/web/a.ts", """
import "../db";§
import "../db.js";§
import "./../db/models/user";§
import "src/db";§
import "@/db/client";§
import "./db";
import "../db.css";
import "../dbx";
import "db";
"""),
    ("./src/db/index.ts", "src/a.ts", 'import "./db";§\nimport "./db/other";'),
    ("src/lib/server/", "src/routes/a.ts", 'import "$lib/server/db";§\nimport "$lib/ui";'),
    ("net/http", "a.go", """
package a
import "net/http"§
import (
	"net"
	web "net/http"§
	_ "net/http/pprof"§
	. `net/http`§
	"net/httpx"
	"example.com/net/http"
)
var s = "net/http"
"""),
    ("internal/db", "a.go", 'package a\nimport "a.io/internal/db"§\nimport "a.io/internal/dbx"'),
    ("serde-json", "src/a.rs", """
use serde_json;§
pub(crate) use ::serde_json::Value as V;§
use {std::fs, serde_json::*};§
extern crate serde_json as json;§
#[derive(serde_json::Thing)]§
struct A(serde_json::Value);§
fn f() {
    serde_json::from_str::<A>(s);§
    ::serde_json::json!(1);§
    println!("{}", serde_json::to_string(a));§
    let serde_json = other::serde_json::f("serde_json::x");
}

use serde_json5::Value;
use crate::serde_json;
fn f() { serde_json::f(); }

mod serde_json;
fn f() { serde_json::f(); }
"""),
    ("std::process", "src/a.rs", """
use std::{
    fs::{self, File},
    process::{self, Command},§
    io,
};
use std::os::process;

use std as s;
fn f() { s::process::exit(1); }§
"""),
    ("crate::db", "src/web/mod.rs", """
use crate::{db, ui};§
use super::db::Pool;§
use self::db::Local;
fn f() { super::db::open(); }§
mod tests { use super::db; }
"""),
    ("src/db", "src/a.rs", "use crate::db;§\nuse db::x;"),
    ("java.util.Date", "A.java", """
import java.util.Date;§
import static java.util.Date.parse;§
import static java.util.Date.*;§
import java.util.DateTime;
class A { java.util.Date d; }§
class B { long t = java.util.Date.parse(s); }§
class C { String s = "java.util.Date"; my.java.util.Date d; }

import java.util.*;
class A { List<String> names; }
class B { Date d; }§

import java.util.*;
import java.sql.Date;
class A { Date d; }
"""),
    ("lombok", "A.java", """
package lombok.Mine;
import lombok.*;§
@lombok.Data class A {}§
class B { int n = lombok.size(); }
"""),
    ("a.b", "a.kt", """
package a.b
import a.b.*§
import a.b.C as D§
import a.bc.D
val x: a.b.C? = null§
val y = a.b.make()§
val z = other.a.b
"""),
    ("a.b", "a.scala", """
package a.b
import a.b._§
import x.y, a.b.C§
import _root_.a.b.C§
import a.{
  c => b,
  b => d§
}
import a.{b => _, e}
export a.b.*§
val x = a.b.C()§
"""),
    ("System.IO", "A.cs", """
using System.IO;§
global using static System.IO.File;§
using F = global::System.IO.File;§
using L = List<System.IO.File>;§
using System.IOx;
using My.System.IO;
namespace System.IO.Mine {
class A { System.IO.Stream s; }§
class B { void F() { global::System.IO.File.Delete(p); } }§
}
"""),
    ("Guzzle\\Http", "a.php", r"""
<?php
namespace Guzzle\Http\Mine;
use Guzzle\Http\Client;§
use \guzzle\http as H;§
use function Guzzle\Http\get;§
use Guzzle\{
    Psr,
    Http\Pool as P,§
};
use Guzzle\HttpX, My\Guzzle\Http;
new \Guzzle\Http\Client();§
new \My\Guzzle\Http\Client();
"""),
    ("lib/db", "web/a.php", "<?php\nrequire_once __DIR__ . '/../lib/db.php';§\ninclude 'db.php';"),
    ("net/http", "a.rb", """
require "net/http"§
Kernel.require('net/http/post')§
autoload :HTTP, "net/http"§
require "net/https"
puts "net/http"
"""),
    ("json", "lib/a.rb", 'require "json"§\nrequire_relative "json"\nYAML.load("json")'),
    ("lib/db", "lib/a.rb", 'require_relative "db/pool"§\nrequire_relative "dbx"'),
    ("openssl", "a.c", """
#include <openssl/ssl.h>§
#  include "openssl/err.h" // why§
#import <openssl/ssl.h>§
#include <openssl3/ssl.h>
// #include <openssl/ssl.h>
"""),
    ("string.h", "a.cpp", "#include <string.h>§\n#include <string>"),
    ("src/db", "src/ui/a.h", '#include "../db/pool.h"§\n#include "db.h"'),
    ("fmt", "a.cpp", "import fmt;§\nimport fmt.core;§\nimport fmtx;\n#include <fmt/core.h>§"),
    ("UIKit", "a.swift", "import UIKit§\n@testable import class UIKit.UIView§\nimport UIKitX"),
    ("http", "lib/a.dart", """
import 'package:http/http.dart' as h;§
export "package:http/http.dart" show get;§
import 'a.dart' if (dart.library.io) 'package:http/io.dart';§
import 'package:http_parser/http_parser.dart';
import 'http.dart';
"""),
    ("dart:io", "a.dart", "import 'dart:io';§\nimport 'dart:isolate';"),
    ("solmate", "a.sol", 'import {A} from "solmate/A.sol";§\nimport "solmates/A.sol";'),
    ("zap", "a.zig", 'const a = @import("zap");§\nconst b = @import("zap.zig");'),
    ("socket.http", "a.lua", """
local a = require("socket.http")§
require "socket/http"§
require [[socket.http.x]]§
pcall(require, 'socket.http')§
require("socket.https")
"""),
    ("App.Repo", "a.ex", """
defmodule App.Repo.Mine do
  alias App.Repo, as: R§
  alias App.{
    Mail,
    Repo§
  }
  import App.Repo.Query, only: [f: 1]§
  use App.Repo§
  alias App.Report
  def f, do: App.Repo.all()§
  def g, do: My.App.Repo.all()
end
"""),
    ("ets", "a.ex", ":ets.new(:a, [])§\nf(:ets)"),
    ("Data.Map", "a.hs", """
import Data.Map§
import qualified Data.Map.Strict as M§
import Data.Maybe as Data.Map
"""),
    ("nixpkgs", "a.nix", "{\n a = import <nixpkgs> {};§\n b = import ./nixpkgs.nix;\n}"),
    ("os/old", "os/a.nix", "{\n imports = [ ./old.nix ];§\n a = import ./older.nix;\n}"),
    ("infra/old", "infra/a.tf", 'module "a" {\n source = "./old"§\n name = "./old"\n}'),
    ("bin/old.sh", "bin/a.sh", """
source bin/old.sh§
. "$(dirname "$0")/old.sh"§
. "$HERE"/old.sh§
cat bin/old.sh
"""),
    ("bulma", "a.css", '@import "bulma/a.css";§\n@import url(bulma/a.css);§\n@import "b";'),
]  # fmt: skip
FILES = [
    (name, path, text)
    for name, path, texts in TABLE
    for text in (each + "\n" for each in texts.strip("\n").split("\n\n"))
]


def marked(text):
    return [n for n, line in enumerate(text.split("\n"), start=1) if line.endswith("§")]


def may_import(name, path, lowered):
    return Rule(None, Tag("forbid-import", name, ""), ()).has_words(path, lowered)


def found(name, path, text):
    language = language_of(path)
    return find_imports(Code(path, text, language), path, name)


@pytest.mark.parametrize(("name", "path", "text"), FILES, ids=[f"{n} {p}" for n, p, _ in FILES])
def test_spellings(name, path, text):
    code = text.replace("§", "")
    hits = found(name, path, code)
    assert [hit.line for hit in hits] == marked(text)
    assert all(hit.text == code.split("\n")[hit.line - 1].strip() for hit in hits)
    assert may_import(name, path, code.lower()) or not hits


def test_one_rule_holds_in_every_language(repo):
    names = ("requests", "moment", "net/http", "a.b", "Guzzle\\Http", "std::process", "@mui/core")
    repo.commit("README.md", "Start")
    for name in names:
        repo.out("add", f"Never import {name}.", "--forbid-import", name)
    repo.commit([], "Add the rules")
    expected = set()
    for number, (name, path, text) in enumerate(FILES):
        if name in names:
            repo.write(f"p{number}/{path}", text.replace("§", ""))
            expected |= {(f"p{number}/{path}", line) for line in marked(text)}
    result = repo.lore("check", "--all", "--json")
    violations = json.loads(result.stdout)["violations"]
    assert result.returncode == 1
    assert {(each["file"], each["line"]) for each in violations} == expected


def test_a_name_added_to_an_old_import_is_a_new_violation(repo):
    repo.commit({"src/app/web/v.py": "from .. import (\n    cache,\n)\n"}, "Start")
    repo.out("add", "Views do not use the database.", "--forbid-import", "app.db")
    repo.commit([], "Add a rule")
    repo.write("src/app/web/v.py", "from .. import (\n    cache,\n    db,\n)\n")
    result = repo.lore("check")
    assert result.returncode == 1
    assert "src/app/web/v.py:3 db," in result.stdout


def test_the_table_has_every_language_with_imports():
    tested = {language_of(path) for _, path, _ in TABLE}
    assert tested == set(IMPORT_LANGUAGES) - {"html"} == set(LANGUAGES) - {"html", "json", "yaml"}


def test_a_file_that_does_not_name_the_module_is_not_parsed():
    assert not may_import("app.db", "src/app/v.py", "import app.cache\n")


@given(st.sampled_from(FILES), st.data())
def test_damaged_code_and_odd_names_are_judged_and_never_skipped(file, data):
    name, path, text = file
    name = data.draw(st.sampled_from([name, name[1:], name[:-1], ".", "/", "(", "src", "a..b"]))
    start = data.draw(st.integers(0, len(text)))
    text = (text[:start] + text[start + data.draw(st.integers(0, 20)) :]).replace("§", "")
    assert may_import(name, path, text.lower()) or not found(name, path, text)
    assert all(0 < hit.line <= text.count("\n") + 1 for hit in found(name, path, text))
