"""Any layout, table or list of codes gives measurements or a plain refusal."""

import io
from contextlib import suppress

import tomlkit
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st

import nondetect as nd
from nondetect.reading import read_measurements
from nondetect.reading.layout import SCHEMA

QUICK = settings(
    derandomize=True, deadline=None, max_examples=150, suppress_health_check=list(HealthCheck)
)
TABLE = "id,x,q,lod,unit\nS1,1,U,1,mg/L\nS2,2,,1,mg/L\nS3,,K,1,mg/L\n"
WORDS = st.sampled_from(["x", "q", "lod", "unit", "K", "below", "{}", "{", "*", "[", "", "wqp"])
ANYTHING = st.one_of(
    WORDS,
    st.integers(-1, 9),
    st.booleans(),
    st.lists(WORDS | st.integers(0, 1), max_size=2),
    st.dictionaries(WORDS, WORDS, max_size=2),
)
RESULTS = ["", "1", "0", "-2", "<1", "ND", "K", "2 K", "U", "TNTC", "mg/L", "Zinc", "Mean", "S1"]
HEADERS = ["result", "LOD", "LOQ", "flag", "Analyte", "Units", "left", "right", "status", "S2"]
CELLS = st.sampled_from(RESULTS + HEADERS)


def like(schema):
    """Mostly what the schema asks for, so that the reading is reached."""
    if isinstance(schema, dict):
        keys = st.lists(st.sampled_from(sorted(schema)), max_size=3, unique=True)
        return keys.flatmap(lambda ks: st.fixed_dictionaries({k: like(schema[k]) for k in ks}))
    if isinstance(schema, list) and isinstance(schema[0], dict):
        return st.lists(like(schema[0]), max_size=2)
    return st.sampled_from(schema) if isinstance(schema, list) else WORDS | ANYTHING


def read_or_refuse(text, **options):
    with suppress(nd.InputError):
        data = read_measurements(io.StringIO(text), **options)
        assert (data.lower <= data.upper).all()


@QUICK
@given(like(SCHEMA).map(lambda x: tomlkit.dumps(x | {"version": 1}).encode()) | st.binary())
@example(b"version = 1\n[file]\nheader_row = 9")
@example(b"version = 1\n[[flags]]\n[[limits]]")
@example(b'version = 1\n[columns]\nvalue = "x"\nlower = "x"\nupper = "q"\nunit = "{"')
def test_any_layout(tmp_path, content):
    (path := tmp_path / "lab.toml").write_bytes(content)
    read_or_refuse(TABLE, layout=path, codes="K=below")


@QUICK
@given(st.text("Kqx:=,<>1. belowmisng", max_size=12))
def test_any_codes(codes):
    read_or_refuse(TABLE, value="x", codes=codes)


@QUICK
@given(
    st.integers(1, 4).flatmap(lambda n: st.lists(st.lists(CELLS, min_size=n, max_size=n))),
    st.sampled_from([None, None, "samples_in_columns"]),
)
def test_any_table(rows, layout):
    read_or_refuse("\n".join(map(",".join, rows)), layout=layout)
