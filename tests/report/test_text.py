from hypothesis import given
from hypothesis import strategies as st

from likewise.report.text import prose, stretches
from likewise.schema.findings import Excerpt


@given(st.lists(st.text(max_size=20), max_size=9))
def test_stretches_give_back_the_text_and_its_marks(pieces):
    ends = [len("".join(pieces[: n + 1])) for n in range(len(pieces))]
    excerpt = Excerpt(row=1, text="".join(pieces), marks=list(zip(ends[::2], ends[1::2], strict=False)))
    assert list(stretches(excerpt)) == [(piece, n % 2 == 1) for n, piece in enumerate(pieces) if piece]


def test_a_quotation_keeps_its_own_direction():
    assert prose("Rows say “مرحبا <b>” often.") == "Rows say “<bdi>مرحبا &lt;b&gt;</bdi>” often."


def test_a_command_is_set_as_code_unless_it_is_quoted():
    assert prose("Run `a <b>` on “`c`”.") == "Run <code>a &lt;b&gt;</code> on “<bdi>`c`</bdi>”."
