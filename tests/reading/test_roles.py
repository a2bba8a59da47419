import io

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import nondetect as nd
from nondetect.reading import exposure_limits, measure, read_measurements, read_table


def file(text):
    """Rows are separated by " / "."""
    return io.StringIO(text.replace(" / ", "\n"))


def read(text, **options):
    data = read_measurements(file(text), **options)
    signs = np.where(data.below, "<", np.where(data.above, ">", ""))
    return " ".join(f"{sign}{x:g}" for sign, x in zip(signs, data.recorded, strict=True))


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("sign,x / <,1 / =,2 / ,3", {}),
        ("zz,x / <,1 / NA,2 / NA,3", {}),
        ("x,Qualifier / 1,UJ / 2,J / 3, / 9,R", {"codes": "R=missing"}),
        ("x,Q / 1,U / 2,JB / 3,E", {"codes": "E=detect"}),
        ("x,xCen / 1,TRUE / 2,FALSE / 3,FALSE", {}),
        ("x,ND / 1,1 / 2,0 / 3,0", {}),
        ("x,below_LOD / 1,yes / 2,no / 3,no", {}),
        ("x,Non-detect / 1,Y / 2, / 3,", {}),
        ("x,detect_flag,lab_qualifiers / 1,N,U / 2,Y,J / 3,Y,", {}),
        ("x,status / 1,Not Detected / 2,Detected / 3,Detected", {}),
        ("x,LOD / ND,1 / 2,1 / 3,1", {}),
        ("x,Reporting Limit / ND,1 / 2,1 / 3,1", {}),
        ("x,MDL / 0,1 / 2,1 / 3,1", {}),
        ("x,flag,RL / 0.5,U,1 / 2,J,5 / 3,,1 / ,,1", {}),
        ("x,MDL,RL / ND,0.2,1 / 2,0.2,1 / 3,0.2,1", {"limit": "rl"}),
        ("x,lod / 0.4,1 / 2,1 / 3,1", {"limit": "lod"}),
        ("x,lod / <1,5 / 2,5 / 3,5", {"limit": "none"}),
        ("x,c / 0.5,1 / 2,0 / 3,0", {"flag": "c", "filled": "half"}),
        ("x,lod / 0.71,1 / 2,1 / 3,1", {"filled": "sqrt2"}),
        ("x (mg/L),LOD (µg/L) / ND,1000 / 2,1000 / 3,1000", {}),
        ("x,unit,lod,lod_unit / ND,,1000,ug/l / 2,mg/L,1,mg/L / 3,MG/L,,", {}),
        ("x / ND / 2 / 3", {"limit": "1000 ug/L", "unit": "mg/L"}),
        ("x,units / <1000,µg/m³ / 2,mg/m3 / 0.003,mg/L", {"to_unit": "mg/m^3"}),
        ("x / <1000 ppb / 2 ppm / 3 ppm", {}),
        ("x,depth,depth_unit,depth_flag / <1,5,m,U / 2,6,m, / 3,7,m,", {"value": "x"}),
        ("x,unit,state,toluene / <1,Unit 3,ND,ND / 2,ICU,SD,ND / 3,ICU,MN,ND", {"value": "x"}),
        ("x,exposure limit / <1,9 / 2,9 / 3,9", {"value": "x"}),
        ("id,Pb,Q,Cd,Q / a,5,,1,U / b,6,U,2, / c,7,,3,", {"value": "Cd"}),
        ("analyte,x / Pb,<1 / pb ,2 / Cd,9 / PB,3", {"where": "Analyte=Pb"}),
        ("analyte,x / Pb,<1 / Zn,2 / Cd,9 / Zn,3", {"where": ["analyte=Pb", "analyte=Zn"]}),
        ("id,x / 01,<1 / 01,2 / 1,lost / 02,3", {"where": "id!=1"}),
        ("x,D_x / 1,0 / 2,1 / 3,1", {}),
        ("x,DETECTFLAG / 1,N / 2,Y / 3,Y", {}),
        ("x,Detect / 1,N / 2,D / 3,D", {}),
        ("x,det / 1,<LOD / 2,>LOD / 3,>LOD", {}),
        ("x,censored / 1,left / 2,none / 3,none", {}),
        ("x,zz / 1,censored / 2,observed / 3,observed", {}),
        ("x,status / <1,Final / 2,Final / 9,Rejected / 3,Final", {}),
        ("x,c,qualifier / 1,1, / 2,0,J / 3,0, / 9,0,void", {"flag": "c"}),
        ("x,c,qualifier / 1,1, / 2,0,ZZ / 3,0,R", {"flag": "c", "drop_columns": "qualifier"}),
        ("x,DETECTIONLIMIT / ND,1 / 2,1 / 3,1", {}),
        ("x,Reporting Level / ND,1 / 2,1 / 3,1", {}),
        ("x,lod / ND,1 / 2, / 3,", {"limit": 0.5}),
        ("x,lod / ND, / 2,0.5 / 3,0.5", {"limit": 1}),
        ("x,lod,loq / <LOQ,0.3,1 / 2,0.3,1 / 3,0.3,1", {"limit": "lod"}),
        ("id,x / LOD,1 / OEL,50 / a,ND / b,2 / c,3", {}),
        ("id,x,y / a,ND,4 / b,2,5 / c,3,6 / Detection limit,1,2", {"value": "x"}),
        ("id,x / a,<1 / b,2 / Max,3", {}),
        ("id,x / a,<1 / b,2 / c,3 / GM,2 / GSD,2 / Max,3 / Notes: / ND = not detected", {}),
        ("id,x / a,<1 / a,2 / a Total,2 / b,3 / b Total,3 / Grand Total,5", {}),
        ("x,unit,lod,unit / ND,mg/L,1000,ug/L / 2,mg/L,1,mg/L / 3,mg/L,1,mg/L", {}),
        ("x..mg.L.,LOD..ug.L. / ND,1000 / 2,1000 / 3,1000", {}),
        ("x_ug_dl / <1 / 2 / 3", {}),
        ("x,unit / <1000,micrograms per liter / 2,mg_L / 3,Milligram/Litre", {}),
        ("x,Test / <1,Lead / 2,Zinc / 3,Lead", {"drop_columns": "test"}),
        ("manganese,material / <1,Copper / 2,Iron / 3,Iron", {}),
        ("x,job / <1,Lead / 2,Lead hand / 3,Iron worker", {}),
        ("LBXBPB,LBDBPBLC / 0.70710678,1 / 2,0 / 3,0", {"value": "LBXBPB", "filled": "sqrt2"}),
    ],
)
def test_evident_columns_are_used(text, options):
    assert read(text, **options) == "<1 2 3"


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("x,qualifier / 1,U / 2,ZZ / 3,W", {}, '(?s)"W" in "qualifier".*"ZZ" in'),
        ("x,flag / 1,1 / 2,0", {}, "flag:1=MEANING"),
        ("x,comment / 1,below LOD / 2,windy", {}, "comment:below LOD=MEANING"),
        ("x,cen / 1,1 / 2,0 / 3,", {}, "neither true nor false"),
        ("x,detected / 1,1 / 2,", {}, "neither true nor false"),
        ("x,cen / <1,0 / 2,0", {}, "both as a detect and not"),
        ("x,MDL,RL / ND,1,2 / 3,1,2", {}, "MDL, RL"),
        ("x,limit / 1,5 / 9,5", {}, "under=MEANING"),
        ("x,lod / 1,1 / 1,1 / 2,1", {}, "equals its detection limit"),
        ("x / 1 /  / 2", {"limit": 0.5}, "row 3 is blank"),
        ("x,y,flag / 1,2,U / 3,4,", {"value": ["x", "y"]}, "or of another column"),
        ("Lead,Zinc,PbCen / 1,2,TRUE / 3,4,FALSE", {"value": "Zinc"}, "PbCen"),
        ("x / 1 / 2", {"filled": "half"}, "filled= needs"),
        ("x,unit / 1,mg/m3 / 2,ppm", {}, "cannot be converted"),
        ("x,unit / 1,mg/kg / 2,mg/L", {}, "cannot be converted"),
        ("x,unit / 1,mg/L as N / 2,mg/L as NO3", {}, "cannot be converted"),
        ("x,unit / 1,mg/L / 2,ug/L / 3,", {}, "row 4.* has no unit"),
        ("x,unit / ND,mg/L / 2,ug/L", {"limit": 1}, "limit_unit="),
        ("x (mg/L),lod (ppm) / ND,1 / 2,1", {}, "limit in a unit"),
        ("x (mg/L) / 1", {"unit": "ug/L"}, "to_unit="),
        ("x / 1", {"to_unit": "ug/L"}, "has no unit"),
        ("x,Parameter / 1,Pb / 2,Cd", {}, "not pooled"),
        ("x,agent,job / 1,Pb,a / 2,Cd,a", {"by": "job"}, "not pooled"),
        ("x,job / 1,Welder", {"where": "job=Weldr"}, 'Did you mean "Welder"'),
        ("result,job / 1,a", {"value": "reslt"}, 'Did you mean "result"'),
        ("x,unit / 1,mg/L", {"unit": "unti"}, 'Did you mean "unit"'),
        ("x,Test / 1,Lead / 2,Zinc", {}, "not pooled"),
        ("x,CHEMICALNAME / 1,aldrin / 2,endrin", {}, "not pooled"),
        ("x,detected / 1,FALSE / 2,TRUE", {"flag": "detected"}, "says the opposite"),
        ("x,below ground / 1,1 / 2,0", {}, "below ground:1=MEANING"),
        ("x,above_range / 1,1 / 2,0", {}, "above_range:1=MEANING"),
        ("x,<LOD / 1,x / 2,", {}, "meaning is not known"),
        ("x,lod / <LOD,1 / 2,1 / <LOQ,1", {}, "row 4.* limit of quantitation"),
        ("x,lod / ND,1 / 2,1", {"limit": 0.5}, "gives every row a detection limit"),
        ("x,text / 1,<1 / 2,2 / 3,3", {"value": "x"}, 'censored in "text"'),
        ("x / <1% / 0.05 / 0.02", {}, "percentages"),
        ("x,units / 1,counts / 2,grains", {}, "cannot be converted"),
        ("x,y / ND,ND / 6,7", {"value": ["x", "y"], "limit": "1,5"}, "one number or two"),
        ("a,b / 1,2", {}, "value=: a, b"),
    ],
)
def test_doubt_stops_the_run(text, options, message):
    with pytest.raises(nd.InputError, match=message):
        read(text, **options)


PORTAL = (
    "ActivityTypeCode,CharacteristicName,ResultSampleFractionText,ResultDetectionConditionText,"
    "ResultMeasureValue,ResultMeasure/MeasureUnitCode,MeasureQualifierCode,ResultStatusIdentifier,"
    "DetectionQuantitationLimitMeasure/MeasureValue,"
    "DetectionQuantitationLimitMeasure/MeasureUnitCode"
    " / Sample-Routine,Lead,Total,Not Detected,,,,Final,0.001,mg/l"
    " / Sample-Routine,Lead,Total,,2,ug/L,J,Final,5,ug/L"
    " / Sample-Routine,Lead,Total,,3,ug/l,,Final,,"
    " / Sample-Routine,Lead,Total,Present Above Quantification Limit,,,,Final,50,ug/L"
    " / Quality Control Sample-Field Blank,Lead,Total,Not Detected,,,U,Final,1,ug/L"
    " / Sample-Routine,Lead,Total,,99,ug/L,,Rejected,,"
    " / Sample-Routine,Lead,Total,Not Reported,,,,Final,1,ug/L"
    " / Sample-Routine,Zinc,Total,,4,mg/L,,Final,,"
    " / Sample-Routine,Zinc,Dissolved,,3,mg/L,,Final,,"
)


def test_a_portal_export():
    assert read(PORTAL, where="CharacteristicName=Lead") == "<1 2 3 >50"
    assert read_measurements(file(PORTAL), where="CharacteristicName=Lead").left_out == {
        "not selected": 2,
        "for quality control": 1,
        "rejected": 1,
        "with no value": 1,
    }
    for where in (None, "CharacteristicName=Zinc"):
        with pytest.raises(nd.InputError, match="not pooled"):
            read(PORTAL, where=where)
    notes = nd.fit(file(PORTAL), by="CharacteristicName").summary().query("quantity == 'gm'")
    assert notes.estimate.isna().tolist() == [False, True]
    assert "ResultSampleFractionText" in notes.note.iloc[1]


def test_read_shows_each_analyte_without_being_asked():
    result = nd.read(file(PORTAL))
    assert result.summary().query("quantity == 'n'").estimate.tolist() == [4, 1, 1]
    rows = result.measurements()
    assert rows.kind[:4].tolist() == ["below limit", "detect", "detect", "above limit"]
    assert rows.unit.tolist() == ["ug/L"] * 4 + ["mg/L"] * 2
    assert "below 1 ug/L" in result._repr_html_()
    assert "9 rows read, 6 used" in repr(result)


def test_labels_are_merged_under_their_commonest_spelling():
    labels = ["Weld  shop", "weld shop ", "Weld shop", "Weld shop", "NA", None, "007", "7"]
    group, found = read_table({"job": labels}).groups(["JOB"])
    assert found["job"].tolist() == ["", "007", "7", "NA", "Weld shop"]
    assert group.tolist() == [4, 4, 4, 4, 3, 0, 1, 2]


def test_wide_tables_give_a_group_for_each_column():
    text = "site,Pb (ug/L),Pb flag,Cd (mg/L),Cd LOD / a,1,U,ND,0.1 / a,2,,0.3,0.1 / b,3,,n/a,0.1"
    data = read_measurements(file(text), value=["Pb", "Cd"], by="site")
    assert data.names == ["Pb (ug/L) / a", "Pb (ug/L) / b", "Cd (mg/L) / a"]
    assert data.units.tolist() == ["ug/L", "ug/L", "mg/L"]
    assert read(text, value=["Pb", "Cd"]) == "<1 2 3 <0.1 0.3"


def test_each_column_of_a_wide_table_may_have_its_own_flag_and_limit():
    assert read("x,y,a,b / 1,2,1,0 / 3,4,0,1", value="x,y", flag="a,b") == "<1 3 2 <4"
    assert read("x,y / ND,2 / 3,ND", value=["x", "y"], limit="0.5,0.1") == "<0.5 3 2 <0.1"


def test_naming_one_flag_of_a_portal_export_does_not_hide_the_other():
    options = {"where": "CharacteristicName=Lead", "flag": "MeasureQualifierCode"}
    assert read(PORTAL, **options) == "<1 2 3 >50"


def test_blanks_in_other_tables_are_left_out():
    data = read_measurements(file("x,sample_type / 1,Field Blank / 2,Regular"))
    assert data.left_out == {"for quality control": 1}


def test_columns_line_up_when_missing_values_are_kept():
    table = read_table(file("x,x_flag,y / 1,U,4 / ,,5 / 3,void,6"))
    x, y = (measure(table, keep_missing=True, value=name) for name in "xy")
    assert x.missing.tolist() == [False, True, True]
    assert y.detected.all()


@pytest.mark.parametrize(
    ("text", "oel", "expected"),
    [
        ("g,x,unit,oel / a,1,ug/L,50 / a,2,mg/L,0.05 / b,1,mg/L,", "oel", [0.05, np.nan]),
        ("g,x,unit,oel (ug/L) / a,1,ug/L,50 / b,2,mg/L,70", "oel", [0.05, 0.07]),
        ("g,x,unit,oel,oel_unit / a,1,mg/L,50,ug/L / b,2,mg/L,7,mg/L", "oel", [0.05, 7]),
        ("g,x,unit / a,1,ug/L / b,2,mg/L", "50 ug/L", [0.05, 0.05]),
        ("g,x,unit / a,1,ug/L / b,2,mg/L", 3, [3, 3]),
    ],
)
def test_exposure_limits_follow_the_unit(text, oel, expected):
    table = read_table(file(text))
    data = measure(table, value="x", by="g", to_unit="mg/L")
    np.testing.assert_array_equal(exposure_limits(table, data, oel), expected)


@pytest.mark.parametrize(
    ("text", "oel", "message"),
    [
        ("x,oel / 1,5 / 2,6", "oel", "row 2.* differs"),
        ("x,unit / 1,ug/L / 2,mg/L", 3, "to_unit="),
        ("x,unit / 1,ppm / 2,ppm", "3 mg/m3", "cannot be converted"),
        ("x,limit / ND,5 / 2,5", "limit", "has no detection limit"),
    ],
)
def test_an_unclear_exposure_limit_is_refused(text, oel, message):
    with pytest.raises(nd.InputError, match=message):
        nd.fit(file(text), value="x", oel=oel)


@given(st.lists(st.tuples(st.integers(1, 99_999), st.integers(0, 2), st.booleans()), min_size=1))
def test_the_unit_of_each_row_changes_nothing(rows):
    cells = [f"{'<' * below}{x}e-{3 * power}" for x, power, below in rows]
    units = [["ng/L", "µg/L", "mg/l"][power] for _, power, _ in rows]
    data = read_measurements({"x": cells, "unit": units}, to_unit="ug/L")
    assert data.upper.tolist() == [x / 1000 for x, _, _ in rows]
