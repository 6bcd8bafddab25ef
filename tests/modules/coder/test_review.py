"""The review and the analysis, through their tools."""

# ruff: noqa: E501

import pytest
from hypothesis import given
from hypothesis import strategies as st

from toolcrib.core.errors import ToolError
from toolcrib.core.shipped import load_data
from toolcrib.modules.coder.convert.typescript import to_javascript
from toolcrib.modules.coder.review.reviewer import review
from toolcrib.modules.coder.review.rules import load_rules
from toolcrib.modules.coder.source import Source
from toolcrib.modules.coder.syntax.tree import Tree

LANGUAGES = list(load_data("coder", "languages.toml"))
DECLARATIONS = {
    "python": 'NAME = "VALUE"',
    "javascript": 'const config = { NAME: "VALUE" };',
    "typescript": 'class A { private readonly NAME: string = "VALUE"; }',
    "go": 'package a\nvar NAME = []byte("VALUE")',
    "rust": 'fn f() { let NAME = String::from("VALUE"); }',
    "java": 'class A { static final String NAME = "VALUE"; }',
    "c": '#define NAME "VALUE"',
    "cpp": 'const std::string NAME = "VALUE";',
    "csharp": 'class A { const string NAME = "VALUE"; }',
    "ruby": 'NAME = "VALUE".freeze',
    "php": "<?php $NAME = 'VALUE';",
    "shell": "export NAME='VALUE'",
}


def security(code, language):
    found = review(Source(code, Tree(code + "\n", language), None))
    return [(one.rule, one.line) for one in found.under("security")]


@pytest.mark.parametrize("language", LANGUAGES)
def test_secrets_are_found_but_not_repeated(crib, language):
    def declared(name, value):
        return DECLARATIONS[language].replace("NAME", name).replace("VALUE", value)

    for name, value in [
        ("DB_PASSWORD", "swordfish"),
        ("apiKey", "q8Zr41LmPx"),
        ("target", "mysql://app:Tr0ub4d@db/shop"),
    ]:
        answer = crib.reply("read_coder_review", {"code": declared(name, value), "language": language})
        assert [found["rule"] for found in answer.body["security"]] == ["hardcoded-secret"], name
        assert value not in answer.text
    for name, value in [("DB_PASSWORD", ""), ("password", "<yours>"), ("API_KEY", "X-Api-Key"), ("token", "comma")]:
        assert security(declared(name, value), language) == [], name


@pytest.mark.parametrize(
    ("language", "code", "expected"),
    [
        ("python", "def f(c, n):\n    q = f'SELECT * FROM t WHERE n = {n}'\n    q = 'SELECT 1'\n    c.execute(q)", [2]),
        ("python", "def f(c, n):\n    if n:\n        q = f'SELECT * FROM t WHERE n = {n}'\n    else:\n        q = 'SELECT 1'\n    c.execute(q)", [6]),
        ("python", "def f(n):\n    q = f'SELECT * FROM t WHERE n = {n}'\ndef g(c, q):\n    c.execute(q)", [2]),
        ("python", "def f(c, n):\n    c.execute(Q % n)\nQ = 'DELETE FROM t WHERE n = %s'", [2]),
        ("python", "def f(c, up):\n    way = 'ASC' if up else 'DESC'\n    c.execute(f'SELECT a FROM t ORDER BY a {way}')", []),
        ("python", "def f(c):\n    for t in ('a', 'b'):\n        c.execute(f'DROP TABLE {t}')", []),
        ("python", "def f(c, n):\n    c.execute('SELECT * FROM t WHERE n = %s' % html.escape(n))", [2]),
        ("python", "def f(c, n):\n    c.execute(\n        'SELECT * FROM t '\n        f'WHERE n = {n}'\n    )", [2]),
        ("python", "def f(c, n):\n    c.execute('SELECT " + "a, " * 200 + "b FROM t WHERE n = ' + n)", [2]),
        ("python", "def f(h):\n    os.system('ping {h}'.format(h=h))", [2]),
        ("python", "def f(h):\n    words = ['sh', '-c', h]\n    subprocess.run(words)", [3]),
        ("python", "'''os.system(x); password = \"swordfish\"'''\nprint('eval(x)')", []),
        ("python", "key = os.environ['API_KEY']\nconnect(password=key)", []),
        ("python", "app.config['SECRET_KEY'] = 'super-secret-key'", [1]),
        ("python", "password = 'admin123'\nJWT_SECRET = 'secret'", [1, 2]),
        ("python", "API_KEY = 'sk-1234567890abcdef'", [1]),
        ("javascript", "app.get('/', async (req, res) => {\n const { id } = req.params;\n const q = 'SELECT * FROM t WHERE id = ' + id;\n await pool.query(q);\n});", [4]),
        ("javascript", "function f(xs) {\n let h = '';\n for (const x of xs) h += `<li>${x}</li>`;\n el.innerHTML = h;\n}", [4]),
        ("javascript", "function f(n) { db.query('SELECT * FROM t WHERE n = ?'.concat(n)); }", [1]),
        ("typescript", "class A { f(n: string) { return this.db.query<U>(`SELECT * FROM t WHERE n = '${n}'`); } }", [1]),
        ("go", 'package a\nfunc f(r *http.Request) {\n n := r.URL.Query().Get("n")\n q := "SELECT * FROM t WHERE n = " + n\n rows, err := s.db.Query(q)\n}', [5]),
        ("rust", 'fn f(p: &str) {\n let line = format!("ls {}", p);\n let mut c = std::process::Command::new("sh").arg("-c").arg(&line).output();\n}', [3]),
        ("java", 'class A { void f(String n) {\n String q = "SELECT * FROM t";\n q += " WHERE n = " + n;\n ResultSet r = c.createStatement().executeQuery(q);\n} }', [4]),
        ("c", 'int main(int argc, char **argv) {\n system(argv[1]);\n}', [2]),
        ("cpp", 'void f(const std::string& h) {\n std::string c = "ping " + h;\n system(c.c_str());\n}', [3]),
        ("cpp", 'void f(const std::string& n) {\n std::string q("DELETE FROM t WHERE n = ");\n q.append(n);\n sqlite3_exec(db, q.c_str(), 0, 0, 0);\n}', [4]),
        ("csharp", 'class A { void F(string n) {\n var b = new StringBuilder();\n b.Append("SELECT * FROM t WHERE n = " + n);\n new SqlCommand(b.ToString());\n} }', [4]),
        ("csharp", 'class A { void F(string c) {\n Process.Start("cmd.exe", "/c " + c);\n} }', [2]),
        ("ruby", "def f(n)\n  q = \"SELECT * FROM t WHERE n = '\" + n + \"'\"\n  ActiveRecord::Base.connection.execute(q)\nend", [3]),
        ("php", '<?php\nfunction f($c, $n) {\n $q = "SELECT * FROM t";\n $q .= " WHERE n = $n";\n return $c->query($q);\n}', [5]),
        ("php", '<?php\n$id = $_GET["id"] ?? "";\necho "<p>", $id, "</p>";', [3]),
        ("php", "define('DB_PASSWORD', 'Sup3rS3cret');\ndefine('DB_HOST', 'localhost');", [1]),
        ("java", 'source.setPassword("Sup3rS3cret");\nif (password.equals("adm1n123")) {}\nbox.setPassword(typed);', [1, 2]),
        ("javascript", "const secret = process.env.SECRET || 'keyboard cat';\nconst text = { password: 'enter your password' };", [1]),
        ("go", 'db, err := sql.Open("mysql", "app:Pa55word@tcp(db:3306)/shop")', [1]),
        ("shell", 'line="ls $1"\neval $line\nfixed="ls -l"\neval "$fixed"', [2]),
    ],
    ids=lambda value: value if value in LANGUAGES else "",
)  # fmt: skip
def test_values_are_followed_to_where_they_run(language, code, expected):
    assert sorted(line for _, line in security(code, language)) == expected, code


def test_a_file_as_windows_saves_it_gives_the_same_findings(crib, project):
    code = "import os\n\n\ndef f(p, seen=[]):\n    os.system('é😀 ' + p)\n"
    (project / "A.PY").write_bytes(b"\xef\xbb\xbf" + code.replace("\n", "\r\n").encode())
    answer = crib.call("read_coder_review", file_path="A.PY")
    assert answer == crib.call("read_coder_review", code=code, language="Python")
    assert (answer["security"][0]["line"], answer["bugs"][0]["rule"], answer["score"]) == (5, "B006", 100 - 20 - 8)
    focused = crib.call("read_coder_review", code=code, language="py", focus="Security")
    assert (focused["bugs"], focused["score"]) == ([], 80)


BRANCHES = {
    "python": "def f(a, b):\n    for x in a:\n        if x and b:\n            g()\n        elif x:\n            h()",
    "javascript": "const f = (a, b) => { for (const x of a) { if (x && b) g(); else if (x) h(); } };",
    "typescript": "function f(a: A, b?: B) { switch (a) { case 1: case 2: break; default: g(); } return b ? a ?? 1 : 2; }",
    "go": "package a\nfunc f(a, b int) { for a > 0 { if a > 1 && b > 1 { g() } else if b > 0 { h() } } }",
    "rust": "fn f(a: u8, b: u8) { while a > 0 { match b { 1 => g(), 2 => h(), _ => { if a > 1 {} } } } }",
    "java": "class A { void f(int a, int b) { try { switch (a) { case 1: case 2: g(); default: } } catch (E e) { g(a > 1 ? 1 : 2); } } }",
    "c": "int *f(int a, char *b) { while (a) { if (a && b) g(); else if (a) h(); } }",
    "cpp": "void A::f(int a, B& b) const { for (auto x : b) { if (x || a) g(); else if (a) h(); } }",
    "csharp": "class A { void f(int a, B b) { foreach (var x in b) { if (x && a > 1) G(); else if (x) H(); } } }",
    "ruby": "def f(a, b)\n  while a\n    if a && b then g elsif b then h end\n  end\nend",
    "php": "<?php function f($a, $b) { foreach ($a as $x) { if ($x && $b) { g(); } elseif ($x) { h(); } } }",
    "shell": 'f() {\n  for x in "$@"; do\n    if a && b; then g; elif c; then h; fi\n  done\n}',
}


@pytest.mark.parametrize("language", LANGUAGES)
def test_complexity_counts_each_branch(crib, language):
    answer = crib.call("read_coder_analyze_code", code=BRANCHES[language], language=language)
    [function] = answer["functions"]
    assert function["name"].endswith("f") and function["parameters"] == (0 if language == "shell" else 2)
    assert (function["complexity"], answer["complexity"], answer["maintainability"]) == (5, 5, "A")
    assert answer["syntax_errors"] == []


def test_a_tangled_function_gets_a_low_grade_and_smells(crib):
    code = "def f(a):\n" + "".join(f"    if a == {n}:\n        return {n}\n" for n in range(45))
    answer = crib.call("read_coder_analyze_code", code=code, language="python")
    assert answer["maintainability"] == "F"
    assert {smell["rule"] for smell in answer["smells"]} == {"complex-function", "long-function"}


@pytest.mark.parametrize("language", LANGUAGES)
def test_syntax_errors_are_reported(crib, language):
    code = BRANCHES[language] + "\nf(( {"
    assert crib.call("read_coder_analyze_code", code=code, language=language)["syntax_errors"]
    assert crib.call("read_coder_review", code=code, language=language)["bugs"][0]["rule"] == "syntax-error"


@pytest.mark.parametrize(
    ("arguments", "error"),
    [
        ({"language": "python"}, "invalid_arguments"),
        ({"code": "a", "language": "cobol"}, "unsupported"),
        ({"code": "a", "language": "c", "focus": "speed"}, "invalid_arguments"),
        ({"code": "Dear all, it's late."}, "invalid_arguments"),
        ({"file_path": "absent.py"}, "not_found"),
        ({"code": "[" * 2000 + "]" * 2000, "language": "js"}, "too_large"),
        ({"code": "a(1);" * 20_000, "language": "js"}, "too_large"),
    ],
)
def test_bad_input_is_refused(crib, arguments, error):
    assert crib.refusal("read_coder_review", **arguments)["error"] == error


EXAMPLES = [(language, code) for rule in load_rules() for language in rule["languages"] for code in rule["bad"]]


@given(st.sampled_from(EXAMPLES), st.integers(0, 200), st.integers(1, 12))
def test_broken_code_is_still_reviewed(example, start, length):
    language, code = example
    start %= len(code)
    broken = code[:start] + code[start + length :]
    assert all(1 <= line <= broken.count("\n") + 1 for _, line in security(broken, language))
    if language == "typescript":
        try:
            assert not Tree(to_javascript(broken, print), "javascript").errors()
        except ToolError as refusal:
            assert refusal.code in ("invalid_arguments", "unsupported")


@pytest.mark.parametrize(
    ("language", "code", "functions"),
    [
        ("python", "    def get(self):\n        return 1", ["get"]),
        (None, "```python\ndef get():\n    return 1\n```", ["get"]),
        ("python", "row = await db.get()", []),
        ("typescript", "// One user.\npublic async get(id: string) { return id; }", ["get"]),
        ("php", "<?php public function get($id) { return $id; }", ["get"]),
        ("csharp", "public string Name { get; set; }\npublic Repo(Db db) { _db = db; }", ["Repo"]),
        ("java", "public Repo(Db db) { this.db = db; }", ["Repo"]),
        ("rust", "let r = read()?;\nOk(r)", []),
    ],
)
def test_an_excerpt_is_no_syntax_error(crib, language, code, functions):
    answer = crib.call("read_coder_analyze_code", code=code, language=language)
    assert (answer["syntax_errors"], answer["smells"]) == ([], [])
    assert [function["name"] for function in answer["functions"]] == functions


def test_a_stray_brace_is_not_excused_as_an_excerpt(crib):
    assert crib.call("read_coder_review", code="get() {} } class B { put() {}", language="js")["syntax_errors"]


def test_a_focus_with_no_rules_says_so(crib):
    answer = crib.call("read_coder_review", code="eval(text)", language="python", focus="performance")
    assert answer["security"] and "No rule judges performance" in answer["notices"][0]


def test_a_registry_of_functions_under_one_name_is_no_bug(crib):
    def bugs(copies):
        return crib.call("read_coder_review", code="import on\n" + "@on.kind\ndef merge(): ...\n" * copies)["bugs"]

    assert (len(bugs(2)), bugs(5)) == (1, [])


def test_every_sink_of_one_request_value(crib):
    sinks = {
        "httpx.get(value)": "request-forgery",
        'tarfile.open(name).extractall("/srv")': "unsafe-extraction",
        "torch.load(value, weights_only=False)": "unsafe-deserialization",
        'rows.annotate(n=RawSQL("%s * 2" % value, []))': "sql-injection",
        'rows.extra(where=[f"city = {value}"])': "sql-injection",
        'ssh.exec_command("du " + value)': "command-injection",
        'Markup(f"<i>{value}</i>")': "xss",
        "return flask.redirect(value)": "open-redirect",
    }
    code = "\n    ".join(["def view():", 'value = flask.request.args["v"]', *sinks])
    found = crib.call("read_coder_review", code=code, language="python")["security"]
    assert sorted((one["line"], one["rule"]) for one in found) == list(enumerate(sinks.values(), 3))
