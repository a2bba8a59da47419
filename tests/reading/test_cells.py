import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import nondetect as nd
from nondetect.reading import read_measurements, read_table

INF = np.inf


def first(cell, *others, **options):
    data = read_measurements([cell, *others, 7], **options)
    return data.lower[0], data.upper[0]


@pytest.mark.parametrize(
    "cell",
    [
        "<0.5", "< 0,5", "<.5", "≤0.5", "<=0.5", "ND<0.5", "ND (0.5)", "nd(<0,5)", "0.5 U",
        "0.5U", "U 0.5", "0.5 UJ", "0.5 (U)", "<0.5 U", "<LOD (0.5)", "< LOQ 0.5",
        "less than 0.5", "<5E-1", "0.5 ND", "<0.5*", "\uff1c\uff10.\uff15", "<\xa00.5",
        "<0.5 mg/L", "0.5 mg/L U", "N.D. (0.5)", "BDL (0.5)", "ND [0.5]", "ND (LOD=0.5)",
        "=<0.5", "≦0.5", "&lt;0.5", "'<0.5", "<0.5\u200b",
    ],
)  # fmt: skip
def test_non_detects_with_their_limit(cell):
    assert first(cell) == (-INF, 0.5)
    assert first(cell, limit=2) == (-INF, 0.5) or "<" not in cell


@pytest.mark.parametrize(
    "cell",
    [
        "ND", "n.d.", "N/D", "BDL", "<LOD", "< LOQ", "<DL", "<RL", "U", "<", "Not Detected",
        "non-detect", "*Non-detect", "below detection limit", "<LLOQ", "0", "<0", "ND*", "<L.O.D.",
        "<MQL", "None Detected", "nicht nachweisbar",
    ],
)  # fmt: skip
def test_non_detects_that_need_a_limit(cell):
    assert first(cell, limit=0.5) == (-INF, 0.5)
    with pytest.raises(nd.InputError, match=r"row 1: .*limit="):
        nd.fit([cell, 1, 2])


@pytest.mark.parametrize("cell", ["8.3 J", "8.3J", "8.3 JB", "8.3 J+", "83e-1", "8,3"])
def test_qualified_detects(cell):
    assert first(cell) == (8.3, 8.3)


@pytest.mark.parametrize(
    "cell",
    [
        "5 X", "5 K", "1.2.3", "1-2", "5-", "(5)", "10³", "2 x 10^3", "inf", "trace", "5 BD",
        "1/2", "1 2", "ND-5", "=0.5", "-999", "#DIV/0!", "E8.3",
    ],
)  # fmt: skip
def test_nothing_else_is_guessed(cell):
    with pytest.raises(nd.InputError, match="row 1"):
        first(cell)


def test_rejected_and_absent_results_are_counted_even_beside_a_limit():
    data = read_measurements(["3 rejected", "n/a", "not sampled", "ND", 2], limit=1)
    assert data.left_out == {"rejected": 1, "with no value": 2}
    assert data.upper.tolist() == [1, 2]


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["1,234", "0,5"], [1.234, 0.5]),
        (["1,234.5", "2,000", "3"], [1234.5, 2000, 3]),
        (["1,234", "0.5"], [1234, 0.5]),
        (["1.234,5", "2.000", "0,5"], [1234.5, 2000, 0.5]),
        (["1 234,5", "1\xa0000"], [1234.5, 1000]),
        (["1,234,567", "1,000"], [1234567, 1000]),
        (["1.234", "2.5"], [1.234, 2.5]),
        ([1.234, "<0,5"], [1.234, 0.5]),
        (["0,5", "0.7"], [0.5, 0.7]),
        (["\u22122,5"], [-2.5]),
    ],
)
def test_decimal_marks(cells, expected):
    assert read_measurements(cells).upper.tolist() == expected


@pytest.mark.parametrize("cells", [["1,234", "850"], ["1.234", "0,5"], ["1,234", "0,5", "0.5"]])
def test_an_ambiguous_mark_is_refused(cells):
    with pytest.raises(nd.InputError, match=r"row 1: .* thousands"):
        read_measurements(cells)


def test_plain_numbers_take_no_qualifier():
    for cell in ("<1", "B12", "5 mg/L", "[1-2]"):
        with pytest.raises(nd.InputError, match="is not a number"):
            read_table({"n": ["1", cell]}).numbers("n")


@given(st.text("0123456789.,<> eEUJND()[]-/mgL\n", max_size=10))
def test_any_cell_is_read_or_refused(cell):
    try:
        data = read_measurements([cell, 1])
    except nd.InputError:
        return
    assert (data.lower <= data.upper).all()
