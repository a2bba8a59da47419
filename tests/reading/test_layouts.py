"""Small made-up tables in producers' layouts, and the layouts that users write."""

import io
import tomllib

import numpy as np
import pytest

import nondetect as nd
from nondetect.reading import read_measurements
from nondetect.reading.layout import SCHEMA, built_in, check

WQP = (
    "ResultMeasureValue,ResultDetectionConditionText,MeasureQualifierCode,"
    "DetectionQuantitationLimitTypeName,DetectionQuantitationLimitMeasure/MeasureValue"
)


def file(text):
    return io.StringIO(text.replace(" / ", "\n"))


def read(text, **options):
    data = read_measurements(file(text), **options)
    return " ".join(map(shown, data.lower, data.upper))


def shown(lower, upper):
    if lower == -np.inf or upper == np.inf:
        return f">{lower:g}" if upper == np.inf else f"<{upper:g}"
    return f"{upper:g}" if lower == upper else f"{lower:g}-{upper:g}"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (f"{WQP} / 5,,T,, / 6,,RR;H,, / 1,,K,, / 9,,J;R,, / ,,,Method Detection Level,1", "5 6 <1"),
        (f"{WQP} / ,Not Detected,,Lower Reporting Limit,1 / 2,,,Upper Reporting Limit,9", "<1 2"),
        (f"{WQP} / ,Present Above Quantification Limit,,Upper Reporting Limit,9", ">9"),
        (
            "Result_Characteristic,Result_Measure,Result_ResultDetectionCondition,"
            "DetectionLimit_TypeA,DetectionLimit_MeasureA,DetectionLimit_TypeB,"
            "DetectionLimit_MeasureB / Lead,,Detected Not Quantified,Method Detection Level,1,"
            "Lower Quantitation Limit,3",
            "1-3",
        ),
        ("remark_cd,result_va,rpt_lev_va / R,0.1,0.4 / <,1,2 / V,3, / E,0.2,1", "<0.4 <1 3 0.2"),
        ("medium_cd,remark_cd,result_va / OAQ,<,1 / WS,,2", "2"),
        ("site_no,r00608,p00608 / 1,<,1 / 1,E,2", "<1 2"),
        (
            "result_value,detect_flag,reporting_detection_limit,sample_type_code"
            " / ,N,1,N / 2,Y,1,N / 50,Y,1,MS",
            "<1 2",
        ),
        ("OriginalChemName,Prefix,Result,Result_Type / Zn,<,1,REG / Zn,,99,SUR", "<1"),
        (
            "Result,ResQualCode,MDL,RL / -88,ND,1,3 / 2,DNQ,1,3 / ,DNQ,1,3 / -1,ND,1,3",
            "<1 2 1-3 <1",
        ),
        ("Result,ResQualCode,SampleTypeCode / 2,=,Grab / 1,=,BottleBlank / 50,=,CCV", "2"),
        ("OriginalChemName,Result,Sample_Type / Zn,2,Normal / Zn,3,Field_D / Zn,90,TSC", "2 3"),
        ("param,value,qflag,vflag / CD,1,D,A / CD,2,<~Q, / CD,9,,S / CD,3,,", "<1 <2 3"),
        ("determinand,value,censoring / CD,1,D / CD,3,", "<1 3"),
        ("RsAna;CdRqAna;LdAna;LqAna / 3;10;1;3 / 3;7;1;3 / 4;1;1;3 / 9;3;; / 1;0;;", "<3 1-3 4 >9"),
        ("resVal,resType,resLOD,resLOQ / ,LOD,1,3 / ,LOQ,1,3 / 4,VAL,1,3", "<1 <3 4"),
        (
            "resVal,resType,resULWR,resUnit / ,AWR,9,G062A / 4000,VAL,9000,G051A / 5,VAL,9,G062A",
            ">9 4 5",
        ),
        ("report_result_value,report_result_limit,detect_flag / 0.5,1,N / 2,1,Y", "<1 2"),
        ("resultQualifier.notation,result / <,1 / ,2", "<1 2"),
        ("PARAMETER,RESULT_LETTER,RESULT,SAMPLE_CLASS / Zn,M,2,Regular / Zn,,9,Spike", "2"),
        ("SEQN,URXUAS3,URDUA3LC / 1,0.70710678,1 / 2,2,5.397605346934028e-79", "<1 2"),
        ("imis_substance_code,sample_result,qualifier,blank_used / 1,2,,N / 1,0,BLK,Y", "2"),
        ("left,right / NA,1 / 2,2 / 3,4 / 5,NA / 6,Inf", "<1 2 3-4 >5 >6"),
    ],
)
def test_a_producers_file_needs_no_option(text, expected):
    assert read(text) == expected


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (f"{WQP} / 5,,XYZ,,", "XYZ=MEANING"),
        ("result_value,detect_flag / 1,TR / 2,Y", "TR=MEANING"),
        (f"{WQP} / ,Not Detected,,Drinking Water Maximum,10", "no detection limit"),
        (f"{WQP} / ,Present Below Quantification Limit,,Method Detection Level,1", "quantitation"),
        ("CharacteristicName,ResultMeasureValue,StatisticalBaseCode / a,1, / a,2,SD", "not pooled"),
        ("param,value,qflag,basis / CD,1,,W / CD,5,,D", "not pooled"),
        ("param,value,qflag / NA,1, / CD,5,", "not pooled"),
    ],
)
def test_what_a_producer_does_not_say_is_not_guessed(text, message):
    with pytest.raises(nd.InputError, match=message):
        read(text)


@pytest.mark.parametrize("name", built_in())
def test_built_in_layouts_follow_the_schema_and_name_their_source(name):
    check(built_in()[name].content, SCHEMA, name)
    assert built_in()[name]["source"]


@pytest.mark.parametrize(
    ("text", "codes", "expected"),
    [
        ("result,flag / 1,N / 2,D", "D=detect,N=below", "<1 2"),
        ("result,zz / 1,K / 2,", "K=below", "<1 2"),
        ("result / 1 K / K2 / 3", "K=below", "<1 <2 3"),
        ("result / 1 / lost / 3 X", ["lost=missing", "X=above"], "1 >3"),
        ('result,flag / 1,"K,L" / 2,', "K,L=below", "<1 2"),
        ("result,LOD / ,1 / 2,1", "empty=below", "<1 2"),
        ("result,LOD / ,1 / 2,1", "empty=missing", "2"),
        ("result,flag,LOD / --,U,1 / 2,,1", "--=below", "<1 2"),
        ("result,flag,LOD / n/a,U,1 / 2,,1", "n/a=missing", "2"),
        ("result,LOD / -1,0.5 / 2,0.5", "negative=below", "<0.5 2"),
        ("result,LOD / 0.2,1 / 2,1", "under=detect", "0.2 2"),
        ("result,LOD / -999,1 / 2,1", "-999=below", "<1 2"),
        ("result,LOD / TNTC,1 / 2,1", "TNTC=>200", ">200 2"),
        ("result,status / 1,2 / 2,1 / 3,0", "status:2=below,status:1=detect,0=missing", "<1 2"),
        ("id,result / Seuil X,50 / S1,1 / S2,2 / S3,3", "Seuil X=missing", "1 2 3"),
        ("id,result / S1,1 / S2,2 / S3,3 / Office,4", "Office=detect", "1 2 3 4"),
        ("id,result / S1,1 / S2,2 / S3,3 / ,6", "row 5=missing", "1 2 3"),
        ("id,result / a,1* / b,2 / c,3 / * below the detection limit,", "*=below", "<1 2 3"),
    ],
)
def test_codes_settle_what_is_otherwise_refused(text, codes, expected):
    assert read(text, codes=codes) == expected
    if "zz" not in text:
        with pytest.raises(nd.InputError, match="codes="):
            read(text)


def test_one_refusal_asks_every_question_and_its_answers_are_enough():
    text = "result,flag,LOD / 1,K,1 / 1,K,1 / 2,X,1 / -3,,1 / lost,,1 / 4,,1"
    with pytest.raises(nd.InputError, match=r"(?s)4 things.*\(2 rows\)") as refusal:
        read(text)
    answers = [question.answers["Below a detection limit"] for question in refusal.value.questions]
    assert answers == ["K=below", "X=below", "lost=below", "negative=below"]
    assert refusal.value.words_to_complete[:2] == ["--codes", "K=MEANING"]
    assert read(text, codes=answers) == "<1 <1 <2 <1 <1 4"


def test_the_column_of_results_is_a_question():
    with pytest.raises(nd.InputError) as refusal:
        read("a,b / 1,2")
    assert [(x.option, [*x.answers]) for x in refusal.value.questions] == [("value", ["a", "b"])]


def test_an_unreadable_cell_costs_only_its_group():
    data = nd.read(file("well,result / A,1 / A,2 / B,see note / B,3"), by="well").data
    assert data.upper.tolist() == [1, 2]
    assert "see note" in data.faults[1]


def test_assumptions_are_in_the_table():
    table = nd.read(file("result,LOD / ,1 / 2,1"), codes="empty=below").summary()
    assert "Each empty cell was read as below a detection limit (1 row" in table.note[1]


@pytest.mark.parametrize(
    ("text", "options", "expected"),
    [
        ("result,flag / 1,N / 2,D", {"codes": "D=detect,N=below"}, "<1 2"),
        ("a,b,c,lod / 0.5,7,1,1 / 2,8,0,1", {"value": "a", "flag": "c", "filled": "half"}, "<1 2"),
        ("x,lod / 0.5,1 / 2,1", {"limit": "lod"}, "<1 2"),
        ("x,y / ND,4 / 2,ND", {"value": "x,y", "limit": "0.5,3.0"}, "<0.5 2 4 <3"),
        (f"{WQP} / 5,,XYZ,, / 6,,T,,", {"codes": "XYZ=below"}, "<5 6"),
        ("Analyte,Unit,W1,W2 / Zinc,mg/L,<1,2", {}, "<1 2"),
    ],
)
def test_a_draft_stands_for_the_options(text, options, expected, tmp_path):
    nd.read(file(text), draft=tmp_path / "lab.toml", **options)
    assert read(text, layout=tmp_path / "lab.toml") == expected
    nd.read(file(text), layout=tmp_path / "lab.toml", draft=tmp_path / "again.toml")
    assert read(text, layout=tmp_path / "again.toml") == expected


def test_a_refusal_leaves_a_draft_to_complete(tmp_path):
    text, path = "result,flag / 1,N / 2,D", tmp_path / "lab.toml"
    with pytest.raises(nd.InputError):
        nd.read(file(text), codes="D=detect", draft=path)
    assert tomllib.loads(path.read_text())["codes"] == {"D": "detect", "N": "?"}
    with pytest.raises(nd.InputError, match="N=MEANING"):
        read(text, layout=path)
    path.write_text(path.read_text().replace('N = "?"', 'N = "below"'))
    assert read(text, layout=path) == "<1 2"
    with pytest.raises(nd.InputError, match='needs a column "flag"'):
        read("result,other / 1,N", layout=path)


def test_a_control_character_in_a_code_does_not_spoil_the_draft(tmp_path):
    with pytest.raises(nd.InputError):
        nd.read(file("result,flag / 1,\x1b[31mK / 2,"), draft=tmp_path / "lab.toml")
    assert [*tomllib.loads((tmp_path / "lab.toml").read_text())["codes"].values()] == ["?"]


def test_a_layout_of_version_1(tmp_path):
    (path := tmp_path / "lab.toml").write_text(
        """version = 1
        file = { header_row = 2, decimal = "," }
        columns = { value = "Wert", separate = "Matrix" }
        limits = [{ column = "BG", kind = "quantitation" }]
        flags = [
          { column = "Kz", below = ["k"], detect = ["m"] },
          { column = "Art", quality_control = ["Blind*"], other = "detect" },
        ]"""
    )
    text = "a;b;c;d;e / Wert;Kz;BG;Art;Matrix / ;k;1;P;L / 2.000,0;m;1;P;L / 5;m;1;Blindwert;L"
    assert read(text, layout=path) == "<1 2000"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("version = 2", "later nondetect"),
        ("version = ", "TOML"),
        ('version = 1\n[[flags]]\ncolumn = "q"\nbellow = ["K"]', 'Did you mean "below"'),
        ("version = 1\n[[flags]]\nbelow = [1]", "in quotes"),
        ("version = 1\nidentify = [3]\ncolumns = 3", "cannot be"),
        ("version = 1\n[file]\nheader_row = -1", "header_row"),
        ('version = 1\n[codes]\nK = "low"', "cannot be"),
    ],
)
def test_a_faulty_layout_is_named(content, message, tmp_path):
    (path := tmp_path / "lab.toml").write_text(content)
    with pytest.raises(nd.InputError, match=message):
        read("result / 1", layout=path)


@pytest.mark.parametrize(
    ("text", "options", "expected"),
    [
        ("minutes,result / 480,1 ± 0.2 / 420,2 +/- 1 / 400,3† / 9,<4*", {}, "1 2 3 <4"),
        ("agent,result / Co,1 / CO,50 / co,2", {"where": "agent=Co"}, "1 2"),
        ("Co (ppm),CO (ppm) / 1,50", {"value": "Co"}, "1"),
        ("id,Lead / Action Level,30 / S1,1 / S2,2", {}, "1 2"),
        ("id,x / S1,1 / S2,3 / Mean,2 / S3,5 / S4,7 / Mean,6 / 95% UCL,9", {}, "1 3 5 7"),
        ("Lead / id,x / S1,1 /  / Zinc / id,x / S1,90", {"where": "table=Zinc"}, "90"),
        ("result,LOD,LOQ / ND,1,3 / <LOQ,1,3 / Detected but < 3,1,3", {}, "<1 <3 1-3"),
        ("result,MDL,RL / <1,1,3 / 2,1,3", {}, "<1 2"),
        (
            "id,Lead,,Zinc, / ,Result,Qual,Result,Qual / a,1,U,5, / b,2,,6,U",
            {"value": "Zinc"},
            "5 <6",
        ),
        (",,Ca,NO3 / site,date,mg/l,ug/l / a,x,1,<5 / b,y,2,6", {"value": "NO3"}, "<5 6"),
        (
            "Analyte,LOR,MCL,W1,W2 / Zinc,1,50,ND,2 / Lead,3,9,4,<3",
            {"where": "Analyte=Zinc"},
            "<1 2",
        ),
        (
            ",,Sample:,A,,B, / Analyte,Units,RL,Result,Q,Result,Q / Zinc,mg/L,1,1,U,2, "
            "/ Lead,mg/L,1,5,,6,",
            {"where": "Analyte=Zinc"},
            "<1 2",
        ),
        (
            "Matrix:,WATER,,Sample Type:,,REG,REG / ,,,Client sample ID:,,A,B / ,,,,,, / "
            "Analyte grouping/Analyte,CAS Number,Unit,Limit of reporting,,, / Metals,,,,,, / "
            "Zinc,,mg/L,1,,<1,2 / Lead,,mg/L,1,,----,3",
            {"where": "Analyte grouping/Analyte=Zinc"},
            "<1 2",
        ),
        (",S1,S2 / Zinc,<1,2 / Lead,4,<2", {"where": "Analyte=Zinc"}, "<1 2"),
        ("site,id,x / A,S1,1 / A,S2,2 / A,S3,3 / A,Mean,2", {}, "1 2 3"),
        ('# a "b, c / ' * 300 + "x,note,note / 1,a,b", {}, "1"),
    ],
)
def test_other_shapes(text, options, expected):
    assert read(text, **options) == expected


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("minutes,result / 480,1 to 2 / 420,3 to 4", "1 to 2"),
        ("Lead / id,x / S1,1 /  / Zinc / id,x / S1,90", "not pooled"),
        ("id,Lead / S1,1 / S2,2 / id,Zinc / S1,90", "second table"),
        ("id,Lead / S1,1 / S2,2 /  / name,Zinc / S1,90", "second table"),
        ("Analyte,Unit,W1,W2 / Total,,, / Zn,mg/L,<1,2 / Dissolved,,, / Zn,mg/L,1,2", "not pooled"),
        ("Analyte,Unit,W1,W2,W3,ANZECC / Zn,mg/L,<1,2,3,80", "ANZECC=MEANING"),
        ("worker,x / Ann,1 / Bob,2 / Cy,3 / Di,4 / Razem,10", "Razem=MEANING"),
        ("n,id,result / 1,S1,1 / 2,S2,2 / 3,S3,3 / 4,Action level,30", "Action level=MEANING"),
        ("id,x / S1,1 / S2,2 / id,x / S1,90 / S2,80", "not pooled"),
        ("minutes,Lead / 480,high / 400,low", "Name the column"),
        ("Analyte,Unit,W1,W2 / Zn,%,<1,2 / Analyte,Unit,S1,S2 / Zn,%,7,8", "second table"),
        ("agent,x,minutes / Pb,<1,480 / Cd,2,400", "Name the column"),
        ('x,note / 1,"open / 2,a / 3,b" / 4,c', "quotation mark"),
        ("result;LOD / ND;2.000 / 3100;2.000", "thousands"),
    ],
)
def test_shapes_that_would_mislead_are_refused(text, message):
    with pytest.raises(nd.InputError, match=message):
        read(text)
