from toolcrib.core.text import both_ends, shortened, some_of


def test_a_text_that_fits_is_kept_whole():
    assert shortened("abcde", 5) == both_ends("abcde", 5) == "abcde"


def test_the_mark_of_a_cut_counts_towards_the_size():
    assert shortened("abcdefgh", 5) == "abcd…"
    assert both_ends("abcdefgh", 5) == "ab…gh"
    assert both_ends("abcdefgh", 4, gap="") == "abgh"
    assert both_ends("abcdefgh", 6, gap="..", tail=1) == "abc..h"
    assert both_ends("abcdefgh", 2) == "a…"


def test_names_past_the_limit_are_counted():
    assert (some_of("abc"), some_of("abcde"), some_of("abc", 1)) == ("a, b, c", "a, b, c and 2 more", "a and 2 more")
