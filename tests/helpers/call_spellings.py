"""For each language: the file around a statement, and for each pattern the statements to judge.

A statement that starts with `- ` must pass. Every other one must be reported exactly once.
"""

_JAVASCRIPT = {
    "get($$$)": [
        *("get()", "await get(x)", "get?.(x)", "(get)(x)", "get`a`", "get /* a */ (x,)"),
        *("get(\n  x, // a\n  y,\n)", "`${get(x)}`", "void get(...xs).then(g)"),
        *("- getAll(x)", "- a.get(x)", "- new get(x)", "- // get(x)", "- 'get(x)'", "- g(get)"),
        *("- function get(x) {}", "- class A { get(x) {} }", "- (await get)(x)", "- get.a(x)"),
    ],
    "api.put($$$)": ["api?.put(x)", "api?.put?.(x)", "api\n  // a\n  .put(x)", "- my.api.put(x)"],
    "$A.post($$$)": ["a.b?.c().post(x)", "a?.post()", "- post(x)"],
    "open('a', $$$)": [
        'open("a")',
        "open(`a`, 1)",
        "open(/* b */ 'a',)",
        "- open('ab')",
        "- open(a)",
    ],
    "send($$$, {$$$, safe: false, $$$})": [
        *("send({safe: false})", "send(u, {a, 'safe': false,})", "send(u, {safe: false, ...b})"),
        *("- send(u, {safe: true})", "- send(u, {a: {safe: false}})", "- send(u, {})"),
    ],
    "new Date()": ["new Date", "new Date(/* now */)", "- new Date(1)", "- Date()"],
    "eq($A, $A)": ["eq?.(a, a,)", "- eq?.(a, b)"],
    "await run($$$)": ["await run?.(x)", "- run(x)"],
    "$A?.drop()": ["a?.drop()", "- a.drop()"],
}
_TYPESCRIPT = {
    **_JAVASCRIPT,
    "load($$$)": [
        *("load<T>(x)", "await load<T>(x)", "!load<A, B>()", "load!(x)", "load?.<T>(x)"),
        *(
            "(await load<T[]>(x)).y",
            "(load as any)(x)",
            "a + load<T>(x)",
            "x = a && await load<T>(x)",
        ),
        *("- interface A { load(x: T): void }", "- await a.load<T>(x)", "- let y = load<T>"),
    ],
    "db.find($A)": ["await db!.find<T>(x)", "await db?.find<T>(x,)", "- await db.find<T>(x, y)"],
    "cast<any>($$$)": ["await cast<any>(x)", "- cast<T>(x)", "- cast(x)"],
    "new Map($$$)": ["new Map<A, B>()", "new Map<A, B>"],
}
_C = {
    "get($$$)": [
        "get()",
        "(get)(x)",
        "get(/* a */ x,\n y)",
        "- getall(x)",
        "- int get(int x)",
        "- a->get(x)",
    ],
    "put($$$, 0, $$$)": ["put(0)", "put(a, 0)", "put(0, /* b */ a)", "- put(a, 1)"],
}

SPELLINGS = {
    "py": (
        "§",
        {
            "get($$$)": [
                *(
                    "get()",
                    "await get(x)",
                    "(get)(x)",
                    "get(x for x in y)",
                    'f"{get(x)}"',
                    "get \\\n (x)",
                ),
                *(
                    "@get(1)\ndef f(): pass",
                    "- def get(x): pass",
                    "- class get(A): pass",
                    "- a.get(x)",
                ),
                *("- # get(x)", '- "get(x)"', "- get_all(x)"),
            ],
            "sp.run($$$, shell=True, $$$)": [
                *("sp.run(shell=True)", "sp.run(c, shell=True)", "sp.run(shell = True, args=c)"),
                *("sp.run(\n  c,  # a\n  shell=True,  # b\n)", "sp.run(*a, shell=True, **k)"),
                *("- sp.run(c, shell=False)", "- sp.run(g(shell=True))", "- sp.run('shell=True')"),
            ],
            "call($$$, a=1)": ["call(x, a=1, b=2)", "call(a=1)", "- call(x, b=1)"],
            "pair(a=1, b=2)": ["pair(b=2, a=1)", "- pair(a=1, b=2, c=3)", "- pair(a=2, b=1)"],
            "put(x, $$$)": ["put(x)", "put(x,)", "put(x, y)", "- put(y, x)", "- put()"],
            "one($A)": ["one(x,)", "one(x for x in y)", "one(  # a\n x)", "- one(x, y)", "- one()"],
            "env('A', \"b\")": ["env(\"A\", 'b')", "env(r'A', '''b''')", "- env(b'A', 'b')"],
            'send({$$$, "safe": False, $$$})': [
                *(
                    "send({'safe': False})",
                    "send({**a, 'safe': False, 'b': 1,})",
                    "- send({safe: False})",
                ),
            ],
        },
    ),
    "js": ("§;", _JAVASCRIPT),
    "ts": ("§;", _TYPESCRIPT),
    "tsx": ("§;", {**_TYPESCRIPT, "use($$$)": ["<a b={use<T>(x)} />", "- <a>use(x)</a>"]}),
    "vue": ('<script lang="ts">\n§\n</script>', {"get($$$)": ["await get<T>(x)", "- // get(x)"]}),
    "svelte": ("<script>\n§\n</script>", {"get($$$)": ["get?.(x)", "- 'get(x)'"]}),
    "go": (
        "package a\nfunc f() {\n§\n}",
        {
            "Get($$$)": [
                *(
                    "Get()",
                    "Get[T](x)",
                    "Get[T]()",
                    "Get[A, B](x, y)",
                    "defer Get(xs...)",
                    "go Get(\nx,\n)",
                ),
                *("- a.Get(x)", "- type A interface { Get(x int) }", "- _ = Get[T]"),
            ],
            "a.Put($A)": [
                "a.Put[[]int](x)",
                "a.Put[int](x)",
                "a.\nPut(\nx, // a\n)",
                "- a.Put(x, y)",
            ],
            'Env("A", $$$)': ["Env(`A`)", 'Env("A", 1)', '- Env("B")'],
            "Dial(&C{$$$, Skip: true, $$$})": [
                "Dial(&C{Skip: true})",
                "Dial(&C{A: 1, Skip: true})",
                "- Dial(&C{Skip: false})",
            ],
        },
    ),
    "rs": (
        "fn f() {\n§;\n}",
        {
            "get($$$)": [
                *("get::<T>(x)", "get(x,).await?", 'println!("{}", get(x))', "vec![get(x); 2]"),
                *('assert!(a, "{:?}", vec![get::<T>(\nx)])', 'json!({"a": get(x), "b": [1]})'),
                *("m! { let a = get(x); }", "matches!(get(x), Some(_))", 'info!(a = %get(x), "b")'),
                *('- println!("get(x)")', "- m! { fn get(x: u8) {} }", "- stringify!(get(x))"),
                *("- get!(x)", "- dbg!(a.get(x))", "- matches!(a, get(_))", "- fn get(x: u8) {}"),
            ],
            "$A.unwrap()": [
                "a.b()\n.unwrap(/* a */)",
                "assert_eq!(a.unwrap(), 1)",
                "- dbg!(a.unwrap_or(1))",
            ],
            "$A.parse()": ["a.parse::<u8>()"],
            "Vec::new()": ["Vec::<u8>::new()", "- Box::new()"],
            "todo!($$$)": ["todo!()", "todo![]", 'todo! { "a" }', "vec![todo!()]", "- todo()"],
        },
    ),
    "java": (
        "class A { void f() {\n§;\n} }",
        {
            "a.get($$$)": ["a.<T>get(x)", "a\n// b\n.get()", "- b.a.get(x)", "- g(a::get)"],
            "put($$$, null, $$$)": ["put(null)", "put(a, /* b */ null)", "- put(a)"],
            "new Box($$$)": ["new Box<>()", "new Box<T>(1) { }", "- new Boxes()"],
            "run($$$)": ["run()", "- class B { void run() {} }"],
        },
    ),
    "kt": (
        "fun f() {\n§\n}",
        {
            "get($$$)": [
                "get<T>(x)",
                "get { x }",
                "get(x) { y }",
                "get<T> { }",
                "!get(x)",
                "a + get<T>(x)",
                "- fun get(x: T) {}",
                "- a.get { }",
            ],
            "a.put($A)": ["a?.put(x)", "a!!.put(x,)", "a.put { x }", "- a.put(x, y)"],
            "none()": ["none<T>()", "- none { x }"],
            "send($$$, safe = false, $$$)": [
                "send(safe = false)",
                "send(x, safe = false) { }",
                "- send(safe = true)",
            ],
        },
    ),
    "cs": (
        "class A { async void F() {\n§;\n} }",
        {
            "Get($$$)": [
                "await Get<T>(x)",
                "Get!(x)",
                "Get(out var x)",
                "- void Get(int x) {}",
                "- a?.Get(x)",
            ],
            "a.b.Put($$$)": ["a?.b?.Put<T>(x)", "a!.b.Put()", "- b.Put(x)"],
            "$A.Wait()": ["a.B()?.Wait()"],
            "Send($$$, safe: false, $$$)": [
                "Send(safe: false)",
                "Send(x, safe: false)",
                "- Send(false)",
            ],
            "new Box($$$)": ["x = new Box<T>()", "x = new Box { A = 1 }"],
        },
    ),
    "c": ("void f() {\n§;\n}", _C),
    "cpp": (
        "void f() {\n§;\n}",
        {
            **_C,
            "load($$$)": ["load<T>(x)", "::load(x)", "co_await load<A, B>()", "- a::load(x)"],
            "std::make($$$)": ["std::make<T>(1)", "::std::make()"],
            "$A->drop($$$)": ["a->drop<T>()", "a.b->template drop<T>()"],
            "new Box($$$)": ["new Box", "new Box<T>(1)"],
        },
    ),
    "php": (
        "<?php\n§;",
        {
            "eval($code)": ["EVAL($code)", "- eval($CODE)"],
            "dump($$$)": [
                "\\dump($a)",
                "DUMP($a,)",
                "@dump()",
                "- $a->dump()",
                "- function dump($a) {}",
                "- A\\dump()",
            ],
            "$A->get('a', $$$)": ['$b?->get("a")', "$b->c->get('a', 1)", "- B::get('a')"],
            "send($$$, safe: false, $$$)": ["send($a, safe: false)", "- send(safe: true)"],
            "new Box($$$)": ["new Box", "new \\Box(1)"],
        },
    ),
    "rb": (
        "§",
        {
            "get($$$)": [
                *(
                    "get x",
                    "get",
                    "get x, y do |z| end",
                    "get { x }",
                    "get(x, &b)",
                    '"#{get x}"',
                    "get if a",
                ),
                *(
                    "- def get(x) end",
                    "- get = 1\nget",
                    "- def f(get)\nget\nend",
                    "- a.get x",
                    "- :get",
                ),
            ],
            "A.put($$$)": ["A.put", "A&.put x", "A::put(x)", "- A.put = 1"],
            "puts $A": ["puts(x)", "- print x"],
            "send($$$, safe: false, $$$)": [
                "send x, safe: false",
                "send(:safe => false, a: 1)",
                "- send safe: true",
            ],
            "env('a')": ['env "a"', "- env :a"],
            "$A.each { $$$ }": ["a.each do |x|\ny\nend", "- a.each"],
        },
    ),
    "swift": (
        "func f() {\n§\n}",
        {
            "get($$$)": [
                "try await get(x)",
                "get(x) { y }",
                "_ = get { y }",
                "get?(x)",
                "get!(x)",
                "_ = a + get(x)",
                "_ = !get(x)",
                "- func get(x: T) {}",
            ],
            "a.put($$$)": [
                "a?.put(x: 1)",
                "a!.put { x }",
                "_ = 1 + a.put()",
                "_ = b ?? a.put()",
                "- b.a.put()",
            ],
            "Box($$$)": ["Box<T>(x)"],
            "send($$$, safe: false, $$$)": ["send(x, safe: false)", "- send(x, other: false)"],
        },
    ),
    "scala": (
        "def f() = {\n§\n}",
        {
            "get($$$)": [
                "get[T](x)",
                "get { x }",
                "get(x)(y)",
                "get(x) { y }",
                "- def get(x: T) = 1",
            ],
            "a.put($A)": ["a put x", "a.put[T](x)", "- a + x"],
            "new Box($$$)": ["new Box[T](1)", "new Box"],
        },
    ),
    "dart": (
        "void f() async {\n§;\n}",
        {
            "get($$$)": ["await get<T>(x)", "get!(x,)", "- void get(int x) {}", "- a..get(x)"],
            "a.put('a', $$$)": [
                'a?.put("a")',
                "a!.put<T>('a', 1,)",
                "a..b()..put('a')",
                "- a.put('b')",
            ],
            "Box($$$, safe: false, $$$)": [
                "new Box(safe: false)",
                "const Box(1, safe: false,)",
                "- Box(safe: true)",
            ],
        },
    ),
    "sol": (
        "contract A { function f() public {\n§;\n} }",
        {
            "$A.call($$$)": ["a.call(x)", "a.call{value: 1}(x)", "- a.recall(x)"],
            "a.put(x, $$$)": ["a.put(x)", "y = 1 + a.put(x, 2)", "- a.put(y)"],
        },
    ),
    "zig": (
        "fn f() void {\n§;\n}",
        {
            "a.get(x, $$$)": ["try a.get(x)", "a.?.get(x, y,)", "_ = !a.get(x)", "- a.get(y)"],
        },
    ),
    "lua": (
        "§",
        {
            "get($$$)": [
                'get "a"',
                "get { a = 1 }",
                "get [[a]]",
                "- function get(x) end",
                "- a:get(x)",
            ],
            "env('a', $$$)": ['env "a"', "env( -- b\n'a', 1)", "- env 'b'"],
        },
    ),
    "ex": (
        "§",
        {
            "get($$$)": [
                *(
                    "get x",
                    "x |> get()",
                    "get(x) do y end",
                    "def f(x), do: get(x)",
                    "- def get(x), do: 1",
                ),
                *("- defp get(x) when x do 1 end", "- @spec get(t) :: t"),
            ],
            "$A.fetch($$$)": ["Map.fetch m, k", "m.fetch()", "- m.fetch"],
            "IO.puts($A)": ["IO.puts x", "x |> IO.puts", "x\n|> IO.puts()", "- IO.puts(x, y)"],
            "post($$$, safe: false, $$$)": [
                "post x, safe: false",
                "post(x, a: 1, safe: false, b: 2)",
                "- post(x, safe: true)",
            ],
        },
    ),
    "tf": (
        "a = §",
        {
            "file(x, $$$)": [
                "file(x)",
                "file(\nx, # a\ny,\n)",
                '"${file(x)}"',
                "- file(y)",
                '- "file(x)"',
            ]
        },
    ),
    "hs": ("a = §", {"trace $A": ["trace x", "trace (g x) y", '- "trace x"']}),
    "nix": ("{ a = §; }", {"fetch $A": ["fetch x", "fetch { b = 1; }", '- "fetch x"']}),
    "sh": (
        "§",
        {
            "curl $$$": [
                "curl a",
                "a=$(curl -s \\\n b)",
                "a | curl b",
                "- echo curl a",
                "- # curl a",
            ]
        },
    ),
}
