import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from toolcrib.kinds.error.frames import parse_frames
from toolcrib.kinds.error.terminal import plain_lines


@pytest.mark.parametrize(
    ("output", "expected"),
    [
        ('  File "C:\\My Code\\a.py", line 3, in load', ("C:\\My Code\\a.py", 3, "load", "python")),
        ("    at async Cart.total (/my app/cart.js:4:9)", ("/my app/cart.js", 4, "Cart.total", "javascript")),
        ("    at file:///app/a.mjs:4:9", ("/app/a.mjs", 4, None, "javascript")),
        ("    at f (http://localhost:3000/a.js:4:9)", ("http://localhost:3000/a.js", 4, "f", "javascript")),
        ("\tat app//shop.Cart.add(Cart.java:26)", ("Cart.java", 26, "shop.Cart.add", "java")),
        ("main.(*Cart).Add(0x0)\n\t/app/cart.go:8 +0x1d", ("/app/cart.go", 8, "main.(*Cart).Add", "go")),
        ("   2: shop::main\n         at ./src/main.rs:2:5", ("./src/main.rs", 2, "shop::main", "rust")),
        ("thread 'main' panicked at src/main.rs:2:5:", ("src/main.rs", 2, None, "rust")),
        ("  --> src/lib.rs:33:62", ("src/lib.rs", 33, None, "rust")),
        ("    #0 0x55d0 in main /app/main.c:7", ("/app/main.c", 7, "main", "c")),
        ("#1  0x0055 in add (n=1) at cart.c:7", ("cart.c", 7, "add", "c")),
        ("main.c:35:10: fatal error: x.h", ("main.c", 35, None, "c")),
        ("app.ts(50,6): error TS2339: no", ("app.ts", 50, None, "javascript")),
        ("\tfrom app.rb:3:in `total'", ("app.rb", 3, "total", "ruby")),
        ("#0 /app/a.php(9): Cart->add()", ("/app/a.php", 9, "Cart->add", "php")),
        ("PHP Parse error: no in /app/a.php on line 2", ("/app/a.php", 2, None, "php")),
        ("   at Shop.Cart.Add(Int32 n) in C:\\s\\Cart.cs:line 5", ("C:\\s\\Cart.cs", 5, "Shop.Cart.Add", "csharp")),
        ("boom at a.pl line 2.", ("a.pl", 2, None, "perl")),
        ("2026-01-02T10:00:00Z \x1b[1mtest_a.py\x1b[0m:7: in test_x\r\n", ("test_a.py", 7, "test_x", "python")),
    ],
)
def test_a_frame(output, expected):
    assert [(each.file, each.line, each.function, each.language) for each in parse_frames(output)] == [expected]


@pytest.mark.parametrize(
    "output", ["connect ECONNREFUSED 127.0.0.1:5432", "at 12:30:01", "cannot reach db.example.com:5432", "os.exit(1)"]
)
def test_not_a_frame(output):
    assert parse_frames(output) == []


def test_library_frames_are_told_from_the_users():
    frames = parse_frames(
        '  File "/app/a.py", line 1, in f\n    get(url)\n  File "/v/site-packages/b.py", line 2, in get\n'
    )
    assert [(frame.in_library, frame.source) for frame in frames] == [(False, "get(url)"), (True, None)]


PIECES = ["\n", "\r\n", " ", "\t", "at ", 'File "', '", line ', ", in ", "a.py", "b.go", "/", "C:\\", ":", "(", ")"]
PIECES += ["1", "9" * 30, "٣", "#0 ", "0x1", "--> ", "main.f()", " in ", ":in `f'", "\x1b[1m"]


@settings(max_examples=300)
@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=40).map("".join))
def test_a_frame_in_any_text_is_one_that_its_line_names(output):
    lines = plain_lines(output)
    assert all(frame.file in lines[frame.row] and frame.line >= 0 for frame in parse_frames(output))
