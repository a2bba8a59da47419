"""What could mislead is asked about, all at once; what could not is left alone."""

import io

import pytest

import nondetect as nd
from nondetect.reading import read_measurements


def file(text):
    return io.StringIO(text.replace(" / ", "\n"))


def read(text, **options):
    data = read_measurements(file(text), **options)
    return " ".join(
        f"{'<' if low else ''}{x:g}" for low, x in zip(data.below, data.upper, strict=True)
    )


def asked(text, verb=read, **options):
    """The options that one refusal asks for, with the code for each of `codes`."""
    with pytest.raises(nd.InputError) as refusal:
        verb(text, **options)
    return [
        next(iter(x.answers.values())).rpartition("=")[0] if x.option == "codes" else x.option
        for x in refusal.value.questions
    ]


@pytest.mark.parametrize(
    ("header", "low", "other"),
    [
        ("code", "L", ""),
        ("code", "L", "V"),
        ("code", "2", "1"),
        ("NO3_F", "B", ""),
        ("NO3_F", "4", "0"),
        ("F_NO3", "a", "b"),
        ("NO3 merknad", "x", ""),
        ("kz", "k", ""),
        ("zz", "7", "1"),
        ("tila", "alle rajan", "mitattu"),
    ],
)
def test_a_status_under_any_name_is_asked_about_and_can_be_answered(header, low, other):
    codes = [low, other, other, low, other, other]
    rows = (
        f"s{i},{x},{code}"
        for i, (x, code) in enumerate(zip([0.5, 2, 3.1, 0.5, 1.2, 7.7], codes, strict=True))
    )
    text = " / ".join([f"id,NO3,{header}", *rows])
    questions = asked(text, value="NO3")
    assert {code.rpartition(":")[2] for code in questions} == {low, other} - {""}
    answers = [f"{x}={'below' if x.endswith(low) else 'detect'}" for x in questions]
    assert read(text, value="NO3", codes=answers) == "<0.5 2 3.1 <0.5 1.2 7.7"


@pytest.mark.parametrize(
    "text",
    [
        "x,sex / 1.2,M / 2.5,F / 3.1,F / 4.4,M",
        "x,plant / 1.2,A / 1.3,A / 13.1,B / 14.4,B",
        "job,x / a,0.1 / a,0.1 / b,3.1 / b,4.4",
        "code,x / A,1.2 / A,2.5 / B,3.1 / B,4.4",
        "x,comment / 1.2,windy / 2.5, / 3.1, / 4.4,",
        'x,status / <1.2,"Public, Status Unknown" / 2.5,Reviewed and Validated / 3.1, / 4.4,',
        "x,Sample_Composite_Flag,y / 1.2,U,1 / 2.5,N,2 / 3.1,Y,3 / 4.4,U,4",
        "worker,x / Ann,1.2 / Bob,2.5 / Cy,3.1 / Di,4.4",
        "worker,x / Ann,1 / Bob,2 / Cy,3 / Di,4",
        "id,date,x / S1,2024-01-01,1 / S2,2024-01-02,2 / S3,2024-01-03,3 / Office,2024-01-04,4",
    ],
)
def test_ordinary_columns_and_rows_raise_no_question(text):
    assert len(read(text, value="x").split()) == 4


@pytest.mark.parametrize(
    ("text", "options", "expected"),
    [
        ("NO3,NO3_cen / 1,TRUE / 2,FALSE", {}, "<1 2"),
        ("NO2,NO2_detected / 1,no / 2,yes", {}, "<1 2"),
        ("Result,Result Rejected / <1,N / 2,'- / 9,Y", {}, "<1 2"),
        ("Result,Sample Type / <1,Normal / 2,Normal / 9,Blank; Field", {}, "<1 2"),
        ("Result_Value,Result_Method,Result_Parameter_Name / <1,EPA200.8,Zn / 2,E6,Zn", {}, "<1 2"),
        ("Lead.orig,Lead,Censored / <1,1,TRUE / 2,2,FALSE / 3,3,FALSE", {}, "<1 2 3"),
        ("Dieldrin,DielCen,Lindane,LindCen / 5,0,1,1 / 6,1,2,0", {"value": "Lindane"}, "<1 2"),
        ("GM_CHEMICAL_NAME,GM_RESULT,GM_CHEMICAL_UNITS / a,<1,mg/L / a,2000,ug/L", {}, "<1 2"),
        ("x,Activity Type / <1,Routine / 9,Quality Control-Calibration / 2,Routine", {}, "<1 2"),
        ("VALUE,UNIT_UNITÉ,ID_ÉCHANTILLON / <1,MG/L,a / 2000,UG/L,b", {}, "<1 2"),
        ("site,x /  / ,mg/L / a,<1 / b,2", {"to_unit": "ug/L"}, "<1000 2000"),
        ("site,Code,Pb,Code,Cd / a,<,5,,2 / b,,6,<,1", {"value": "Cd"}, "2 <1"),
        ("site,Pb,Q,RL,Cd,Q,RL / a,ND,,5,ND,,1 / b,6,,5,2,J,1", {"value": "Cd"}, "<1 2"),
        ("site_no\tr00608\tp00608\tx / 15s\t1s\t12s\t / 1\t<\t1\t / 1\t\t2\t", {}, "<1 2"),
    ],
)
def test_columns_as_agencies_name_and_place_them(text, options, expected):
    assert read(text, **options) == expected


def test_flags_that_could_precede_or_follow_their_results_are_a_question():
    assert asked("depth,Q,Pb,Q,Cd / 1,U,5,,2 / 2,,6,U,1", value="Pb") == ["flag", "flag"]


@pytest.mark.parametrize(
    "rows",
    [
        "Ann,1.2 / Bob,2.6 / Cy,3.1 / Di,4.4 / Zzyzx,50",  # round, and far above
        "Zzyzx,2 / Ann,1.23 / Bob,2.61 / Cy,3.17 / Di,4.42",  # the only round one
        "Ann,1.2 / Bob,2.6 / Cy,3.1 / Di,4.4 / Zzyzx,2.83",  # the mean
        "Ann,1.2 / Bob,2.6 / Cy,3.1 / Ed,<1 / Zzyzx,2.13",  # the detects' GM
        "Ann,1.2 / Bob,2.6 / Cy,3.1 / Di,4.4 / Zzyzx,11.3",  # the sum
        "Ann,1.2 / Bob,2.6 / Cy,3.1 / Di,4.4 /  / Zzyzx,192",  # set off by a gap
    ],
)
def test_a_limit_or_a_summary_among_names_is_a_question(rows):
    assert asked(f"worker,x / {rows}") == ["Zzyzx"]
    assert len(read(f"worker,x / {rows}", codes="Zzyzx=missing").split()) == 4


@pytest.mark.parametrize("site", ["Plant", "-", ""])
def test_a_limit_is_no_sample_for_sharing_their_site(site):
    text = f"id,site,x / S1,Plant,1 / S2,Plant,2 / S3,Plant,3 / Zzyzx,{site},2.6"
    assert asked(text) == ["Zzyzx"]


def test_a_repeated_header_parts_tables_until_the_user_pools_them():
    text = "id,x / S1,1 / S2,2 / id,x / S3,90 / S4,80"
    with pytest.raises(nd.InputError, match=r"not pooled.*drop_columns=.?table"):
        read(text)
    assert read(text, where="table=table 2") == "90 80"
    assert read(text, drop_columns="table") == "1 2 90 80"


def test_codes_that_may_be_blanks_or_spikes_are_questions():
    text = "Sample Type,Result / N,<1 / MS1,50 / N,2 / LCS,40"
    assert asked(text) == ["Sample Type:LCS", "Sample Type:MS1"]
    assert read(text, codes="Sample Type:LCS=missing,Sample Type:MS1=missing") == "<1 2"
    assert read(text, where="Sample Type=N") == "<1 2"


def test_a_comment_is_a_question_only_where_it_would_change_the_reading():
    assert read("x,note / <1,below the detection limit / 2,") == "<1 2"
    assert asked("x,note / <1, / 0.5,LOD/2 / 2,") == ["note:LOD/2"]
    assert asked("x,status / 1,alle määritysrajan tulos / 2,") == [
        "status:alle määritysrajan tulos"
    ]


def test_a_label_that_is_typed_once_belongs_to_its_block():
    text = "crew,x,flag / a,1,U / ,2, / ,3, / b,4,J / ,5,"
    data = read_measurements(file(text), by="crew")
    assert data.labels["crew"][data.group].tolist() == list("aaabb")
    assert data.below.tolist() == [True, False, False, False, False]
    assert "label above it (3 rows)" in data.assumed[0]
    assert read(text, where="crew=b") == "4 5"
    assert read_measurements(file("crew,x / a,1 / a,2 / ,3 / b,4 / ,5"), by="crew").n_groups == 3


def test_letters_with_several_meanings_are_questions():
    assert asked("x,qualifier / 1,U / 2,J / 3,E / 4,R") == ["E", "R"]


def test_one_refusal_asks_for_the_results_the_limit_and_the_codes():
    text = "a,b,flag,MDL,RL / ND,ND,,1,2 / 3,4,K,1,2"
    assert asked(text, value="a") == ["limit", "K"]
    assert asked(text) == ["value", "limit", "K"]


def test_one_refusal_asks_for_the_codes_and_the_order_of_dates():
    text = "date,x,flag / 01/02/2020,1,K / 03/04/2021,2, / 05/06/2022,3,"
    assert asked(file(text), nd.trend, time="date") == ["K", "date_order"]
