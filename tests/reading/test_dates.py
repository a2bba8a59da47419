import datetime

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import nondetect as nd
from nondetect.reading import open_table
from nondetect.reading.dates import in_years, read_dates, read_years
from nondetect.reading.variables import kind_of

SPELLINGS = ["%Y-%m-%d", "%Y/%m/%d", "%Y%m%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%y", "%m/%d/%y"]
SPELLINGS += ["%Y-%b-%d"]
SPELLINGS += ["%d-%b-%y", "%d %B %Y", "%b %d, %Y", "%Y-%m-%dT00:00:00Z", "%m/%d/%Y 12:00 AM"]


def table(cells, header="when", **options):
    return open_table({header: cells}, options)


@pytest.mark.parametrize("spelling", SPELLINGS)
@given(st.lists(st.dates(datetime.date(1960, 1, 1), datetime.date(2026, 12, 31)), max_size=5))
def test_any_spelling_gives_the_same_dates(spelling, dates):
    dates = [*dates, datetime.date(2021, 3, 25)]  # This one shows the order.
    written = table([date.strftime(spelling) for date in dates])
    np.testing.assert_array_equal(read_dates(written, "when"), np.array(dates, "datetime64[s]"))


def test_serial_numbers_times_and_gaps():
    found = read_dates(table(["45292", "45292.5", None, "n/a", "2024-01-01 3:30 pm"]), "when")
    expected = ["2024-01-01", "2024-01-01T12", "NaT", "NaT", "2024-01-01T15:30"]
    np.testing.assert_array_equal(found, np.array(expected, "datetime64[s]"))
    assert in_years(np.array(["2023-07-02T12"], "datetime64[s]")) == [2023.5]


def test_an_order_that_could_be_either_is_asked_for_unless_only_the_year_matters():
    cells = ["03/04/2024", "05/06/2023"]
    with pytest.raises(nd.InputError, match=r'row 1: "03/04/2024" could .* date_order="dmy"'):
        read_dates(table(cells), "when")
    assert str(read_dates(table(cells, date_order="mdy"), "when")[0]).startswith("2024-03-04")
    header = "date (dd/mm/yyyy)"
    assert str(read_dates(table(cells, header), header)[0]).startswith("2024-04-03")
    assert list(read_years(table(cells), "when")) == [2024, 2023]


@pytest.mark.parametrize(
    ("cells", "said"),
    [
        (["25/03/2024", "03/25/2024"], 'row 1: "25/03/2024" has the day first, but row 2'),
        (["2024-01-05", "2024-02-30"], 'row 2: "2024-02-30" is not a date'),
        (["2024", "17"], 'row 2: "17" is not a date'),
    ],
)
def test_what_is_no_date_is_named(cells, said):
    with pytest.raises(nd.InputError, match=said):
        read_dates(table(cells), "when")


@pytest.mark.parametrize(
    ("cells", "kind"),
    [
        (["2024-01-05", "5 Feb 2024"], "date"),
        (pd.to_datetime(["2024-01-05"]), "date"),
        ([2019, 2020], "number"),
        (["May", "June"], "category"),
        (pd.Categorical([1, 2]), "category"),
    ],
)
def test_the_kind_of_a_column(cells, kind):
    assert kind_of(table(cells), "when") == kind
