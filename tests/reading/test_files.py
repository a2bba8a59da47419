import datetime
import gzip
import io
import subprocess
import zipfile

import numpy as np
import pandas as pd
import pyreadstat
import pytest
import xlsxwriter
import xlwt

import nondetect as nd
from nondetect.reading import read_measurements, read_table

CLEAN = "site,result,unit\n007,<0.5,µg/L\n007,1.25,µg/L\nNA,1234.5,µg/L\nSüd,2,µg/L\n"
ROWS = [line.split(",") for line in CLEAN.splitlines()]
SEMICOLONS = CLEAN.replace(",", ";").replace(".", ",")


def check(source, **options):
    data = read_measurements(source, by="site", **options)
    assert data.upper.tolist() == [0.5, 1.25, 1234.5, 2]
    assert data.below.tolist() == [True, False, False, False]
    assert data.labels["site"][data.group].tolist() == ["007", "007", "NA", "Süd"]
    assert data.unit == "µg/L"
    return data


SAVED = {
    "clean": CLEAN,
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "semicolons": SEMICOLONS,
    "thousands": SEMICOLONS.replace("1234", "1.234"),
    "hint": "sep=;\n" + SEMICOLONS,
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "padded": CLEAN.replace(",", " , "),
    "quoted": "".join(", ".join(f'"{cell}"' for cell in row) + "\n" for row in ROWS),
    "trailing separator": CLEAN.replace("\n", ",\n"),
    "blank rows": "\n\n" + CLEAN.replace("\nNA", "\n\n,,\n  \nNA") + "\n\n",
    "title": "Report 12, March 2024\n" + CLEAN,
    "padded title": "Report,,\n,,\n" + CLEAN,
    "preamble": "Client:,Acme,Ltd\nSamples:,4,in all\nDate:,2024-01-02,noon\n\n" + CLEAN,
    "fenced": f"```csv\n{CLEAN}```\n",
    "comments": "# made by hand, twice, badly\n" + CLEAN + "# end\n",
    "row names": "".join(f"{i or ''},{','.join(row)}\n" for i, row in enumerate(ROWS)),
    "units row": "site,result\n,µg/L\n" + "".join(f"{a},{b}\n" for a, b, _ in ROWS[1:]),
    "footer": CLEAN + "Total,1238.25,µg/L\n\nAll results are as received\n",
    "spaces": CLEAN.replace(",", "  "),
    "write.table": "".join(f"{i or ''} {' '.join(r)}".strip() + "\n" for i, r in enumerate(ROWS)),
    "protected text": CLEAN.replace("007", '="007"'),
    "stacked": CLEAN.replace("NA,", "site,result,unit\nNA,"),
    "usgs": CLEAN.replace("unit\n", "unit\n5s,12n,4s\n").replace(",", "\t"),
    "capitals": CLEAN.replace("result,unit", "RESULT,Units"),
}


@pytest.mark.parametrize("how", SAVED)
def test_a_file_reads_the_same_however_it_was_saved(how):
    data = check(io.BytesIO(SAVED[how].encode()))
    assert sum(data.left_out.values()) == {"footer": 2, "comments": 1, "stacked": 1}.get(how, 0)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"])
def test_encodings(encoding):
    check(io.BytesIO(CLEAN.encode(encoding)))


@pytest.mark.parametrize(
    ("label", "encoding"),
    [
        ("Сварка", "utf-8"),
        ("溶接", "utf-16"),
        ("≥°C±", "utf-8"),
        ("°C", "cp1252"),
        ("Köln³", "cp1252"),
    ],
)
def test_short_files_keep_their_letters(label, encoding):
    table = read_table(io.BytesIO(f"{label};x\n{label};1\n{label};2\n".encode(encoding)))
    assert list(table.columns) == [label, "x"]


@pytest.mark.parametrize(
    "text", ["x\n0,5\n<0,2\n3\n", "Lab report\n\nx\n0,5\n<0,2\n3\n", "Report, May\n\nx\n.5\n<.2\n3"]
)
def test_one_column(text, csv):
    assert read_measurements(csv(text)).upper.tolist() == [0.5, 0.2, 3]


def test_rows_keep_their_numbers_in_the_file(csv):
    with pytest.raises(nd.InputError, match='row 6: "lost"'):
        nd.fit(csv("Title\n\nid,x\nA,1\n\nB2,lost\nC,2\n"))


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("Job list\ncode,title\n11-1011,Chief\n11-1021,Manager\n", ["code", "title"]),
        ("job,weld,grind\nA,yes,no\n\nB,no,no\nC,no,yes\n", ["job", "weld", "grind"]),
        ("job,1,2\nA,0,1\nB,1,1\n", ["job", "1", "2"]),
        ("Survey\njob,mean,sd\nA,,\nB,80,2\nC,,\nD,,\nE,,\n", ["job", "mean", "sd"]),
    ],
)
def test_tables_without_measurements(text, names, csv):
    assert list(read_table(csv(text)).columns) == names


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "no rows"),
        (b"id,x\n", "no rows"),
        (b"1.5\n2\n3\n", "Add a header"),
        (b"ND\n2\n3\n", "Add a header"),
        (b"id,x\nA,1\nB,0,5\nC,2\n", "row 3: .* more cells"),
        (b'x,note\n1,"open\n2,a\n3,b\n', "quotation mark"),
        (b'x,note\n1,"open\n2,a\n3,"b\n4,c\n', "quotation mark"),
        (b"id,x,note\nA,0,5,\nB,2,\n", "row 2: .* more cells"),
        (b"id,x\nA,0,5\nB,1,5\n", "row 2: .* more cells"),
        (b"x,x\n1,2\n", r"x \(column 1\), x \(column 2\)"),
        (b"id;x;y\nA;1.200;0,5\nB;850;0,7\n", "Name the column"),
        (b"id;result;y\nA;1.200;0,5\nB;850;0,7\n", "thousands"),
        (b"id;result\nA;1.200\nB;850\n", "thousands"),
        (bytes(range(128, 256)) * 9, "not text"),
        (b"PK\x03\x04 damaged", "workbook"),
        (b"PAR1 damaged", "Parquet"),
    ],
)
def test_bad_files_are_named(content, message):
    with pytest.raises(nd.InputError, match=message):
        nd.fit(io.BytesIO(content))


def test_workbooks(tmp_path):
    with xlsxwriter.Workbook(path := tmp_path / "a.XLSX") as book:
        book.add_worksheet("Read me").write_column(0, 0, ["Exported in", 2024])
        sheet = book.add_worksheet("Data")
        sheet.write(0, 1, "Results")
        sheet.merge_range(3, 1, 4, 1, "007")
        sheet.write_column(5, 1, ["NA", "Süd"])
        sheet.write_row(2, 1, ROWS[0])
        sheet.write_column(3, 2, ["<0,5", 1.25, 1234.5, 2])
        sheet.write_column(3, 3, ["µg/L"] * 4)
    assert check(path).row.tolist() == [4, 5, 6, 7]
    check(path, sheet="data")
    check(path, sheet=2)
    with pytest.raises(nd.InputError, match='Did you mean "Data"'):
        read_table(path, sheet="Dta")


def test_a_second_sheet_of_data_is_not_passed_over_in_silence(tmp_path):
    with xlsxwriter.Workbook(path := tmp_path / "a.xlsx") as book:
        for year in ("2023", "2024"):
            book.add_worksheet(year).write_column(0, 0, ["x", 1, 2, 3])
    with pytest.warns(nd.NondetectWarning, match='"2024" has numbers too'):
        read_table(path)


def test_what_a_cell_shows_is_not_lost(tmp_path):
    with xlsxwriter.Workbook(path := tmp_path / "a.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_column(0, 0, ["x", 1, 2], book.add_format({"num_format": "[<1]0.00;0"}))
        sheet.write_formula(3, 0, "=1/0", None, "#DIV/0!")
    with pytest.raises(nd.InputError, match='row 4: "#DIV/0!"'):
        read_measurements(path, limit=0.5)
    with xlsxwriter.Workbook(path) as book:
        book.add_worksheet().write_column(0, 0, ["x", 1], book.add_format({"num_format": '"<"0.0'}))
    with pytest.raises(nd.InputError, match="number format"):
        read_table(path)


def open_document(path, rows):
    with zipfile.ZipFile(path, "w") as book:
        book.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        book.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        book.writestr("content.xml", f'<table:table table:name="S">{rows}</table:table>')
    return path


def test_a_small_file_cannot_fill_the_memory(tmp_path, monkeypatch):
    with xlsxwriter.Workbook(far := tmp_path / "far.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_column(0, 0, ["x", 1])
        sheet.write("XFD1048576", 1)
    cell = '<table:table-cell office:value-type="float" office:value="1" {}-repeated="90"/>'
    row = '<table:table-row table:number-rows-repeated="1000000">{}</table:table-row>'
    repeated = open_document(tmp_path / "a.ods", row.format(cell.format("table:number-columns")))
    for path in (far, repeated):
        with pytest.raises(nd.InputError, match="A sheet spans"):
            read_table(path)
    header = ",".join(f"c{i}" for i in range(10_000))
    with pytest.raises(nd.InputError, match="more than 200,000,000 cells"):
        read_table(io.StringIO(header + "\n1,2" * 30_000))
    monkeypatch.setattr("nondetect.reading.sizes.MOST_UNPACKED", 5000)
    for source in (far, io.BytesIO(gzip.compress(b"1\n" * 5000))):
        with pytest.raises(nd.InputError, match="unpacks"):
            read_table(source)


def test_archives(tmp_path):
    check(io.BytesIO(gzip.compress(CLEAN.encode())))
    with zipfile.ZipFile(path := tmp_path / "a.zip", "w") as archive:
        archive.writestr("a.csv", CLEAN)
    check(path)


def test_open_document(tmp_path):
    cell = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'
    cells = ("".join(cell.format(x.replace("<", "&lt;")) for x in row) for row in ROWS)
    rows = "".join(f"<table:table-row>{row}</table:table-row>" for row in cells)
    # Spreadsheets pad a sheet out to its last row with empty cells.
    empty = '<table:table-cell table:number-columns-repeated="1024"/>'
    rows += f'<table:table-row table:number-rows-repeated="1048000">{empty}</table:table-row>'
    check(open_document(tmp_path / "a.ods", rows))


def test_parquet_and_frames(tmp_path):
    frame = pd.DataFrame(ROWS[1:], columns=ROWS[0], index=[9, 4, 5, 1])
    frame.to_parquet(tmp_path / "a.parquet")
    check(tmp_path / "a.parquet")
    check(frame.astype("category"))
    check(frame.set_index("site"))


def test_rds(tmp_path):
    code = """saveRDS(data.frame(x = c(1.5, NA, 3), cen = c(TRUE, NA, FALSE), n = c(1L, NA, 3L),
      site = factor(c("NA", NA, "b")), day = as.Date(c("2024-01-02", NA, "2024-01-03")),
      at = as.POSIXct("2024-01-02 10:30", tz = "CET"), id = c("007", NA, "8")), "a.rds")
      saveRDS(c("<1", "2"), "b.rds")"""
    subprocess.run(["Rscript", "-"], input=code, text=True, cwd=tmp_path, check=True)
    table = read_table(tmp_path / "a.rds")
    assert {name: table.text(name).to_pylist() for name in table.columns} == {
        "x": ["1.5", None, "3"],
        "cen": ["true", None, "false"],
        "n": ["1", None, "3"],
        "site": ["NA", None, "b"],
        "day": ["2024-01-02", None, "2024-01-03"],
        "at": ["2024-01-02 10:30:00"] * 3,
        "id": ["007", None, "8"],
    }
    assert read_measurements(tmp_path / "b.rds").below.tolist() == [True, False]


@pytest.mark.parametrize(
    ("values", "text"),
    [
        ([True, None], ["true", None]),
        (np.array([True, False]), ["true", "false"]),
        (pd.array([2**60, None], "Int64"), [str(2**60), None]),
        (pd.array([True, None], "boolean"), ["true", None]),
        (np.array([12345678901.0, np.nan]), ["12345678901", None]),
        (np.array([0.1, 2], "float32"), ["0.1", "2"]),
        (np.ma.array([1.0, 2], mask=[False, True]), ["1", None]),
        (pd.Categorical([" a", None]), ["a", None]),
        (np.array(["a", ""]), ["a", None]),
        (np.array(["2024-01-02", "NaT"], "datetime64[D]"), ["2024-01-02", None]),
        (pd.to_datetime(["2024-01-02", None]), ["2024-01-02", None]),
        ([datetime.date(2024, 1, 2), "soon"], ["2024-01-02", "soon"]),
        ([1.0, "A", pd.NA], ["1", "A", None]),
        ([1.5, True], ["1.5", "true"]),
        ([None, None], [None, None]),
        ("alone", ["alone"]),
    ],
)
def test_columns_in_memory(values, text):
    assert read_table({"x": values}).text("x").to_pylist() == text


def test_semicolons_inside_cells_do_not_pass_for_the_separator(tmp_path):
    path = tmp_path / "tasks.csv"
    path.write_text("job,tasks,hours\n1,none,2\n2,drove,3\n3,dug; drove,4\n4,cut; swept,5\n")
    assert list(read_table(path).columns) == ["job", "tasks", "hours"]


def test_xls(tmp_path):
    book = xlwt.Workbook()
    sheet = book.add_sheet("Data")
    for i, row in enumerate(ROWS):
        for j, cell in enumerate(row):
            sheet.write(i, j, float(cell) if i > 1 and j == 1 else cell)
    book.save(path := tmp_path / "a.xls")
    check(path)


def test_xml_named_xls():
    cell = '<Cell><Data ss:Type="String">{}</Data></Cell>'
    cells = ("".join(cell.format(x.replace("<", "&lt;")) for x in row) for row in ROWS)
    rows = "".join(f"<Row>{row}</Row>" for row in cells).replace('String">2<', 'Number">2<')
    space = '"urn:schemas-microsoft-com:office:spreadsheet"'
    sheet = f'<Worksheet ss:Name="S"><Table>{rows}</Table></Worksheet>'
    check(io.StringIO(f"<Workbook xmlns={space} xmlns:ss={space}>{sheet}</Workbook>"))


@pytest.mark.parametrize("kind", ["xport", "sav", "dta"])
def test_sas_spss_and_stata(kind, tmp_path):
    frame = pd.DataFrame({"SEQN": [1.0, 2], "LBXBCD": [0.5**0.5, 3], "LBDBCDLC": [1.0, 0]})
    getattr(pyreadstat, f"write_{kind}")(frame, path := tmp_path / "data")
    data = read_measurements(path)
    assert data.upper == pytest.approx([1, 3])
    assert data.below.tolist() == [True, False]


def test_rdata(tmp_path):
    code = 'a <- data.frame(x = c("<1", "2")); b <- data.frame(x = 7); save(a, b, file = "a.RData")'
    subprocess.run(["Rscript", "-"], input=code, text=True, cwd=tmp_path, check=True)
    assert read_measurements(tmp_path / "a.RData", sheet="a").below.tolist() == [True, False]
    with pytest.raises(nd.InputError, match="several tables"):
        read_table(tmp_path / "a.RData")


def test_an_old_encoding_is_named():
    content = "site,x\nŁódź,1\n".encode("cp1250")
    data = read_measurements(io.BytesIO(content), by="site", encoding="cp1250")
    assert data.names == ["Łódź"]
    assert "cp1250" in data.assumed[0]
    assert "cp1252" in check(io.BytesIO(CLEAN.encode("cp1252"))).assumed[0]
    with pytest.raises(nd.InputError, match="encoding"):
        read_measurements(io.BytesIO(content), encoding="klingon")


def test_a_limit_that_is_labelled_like_a_sample_is_a_question(csv):
    path = csv("id,result\nS1,2\nS2,3\nS3,<1\nS4,5\nS5,2.2\nEN689,50\n")
    with pytest.raises(nd.InputError, match='"EN689" is unlike the samples'):
        nd.read(path)
    assert len(nd.read(path, codes="EN689=missing").measurements()) == 5
