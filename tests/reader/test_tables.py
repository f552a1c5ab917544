import csv
import io
import re
from datetime import date, datetime

import docx
import openpyxl
import pptx
import pytest
from openpyxl.styles import Font

from scoutkit.errors import InputError
from scoutkit.reading import Budget, NeedsMoreTimeError, View
from scoutkit.reading.documents.extractor import extract_here
from scoutkit.reading.documents.format import Document
from scoutkit.reading.documents.office import sheets
from scoutkit.reading.documents.tables.rows import matching_rows
from scoutkit.reading.documents.tables.sql import run_sql
from tests.reader.office_files import convert, read, saved
from tests.support.clients import call_error, call_json, call_text, connect

ORDERS = [
    ("00417", date(2025, 1, 2), "Müller & Söhne", 1234.5),
    ("00418", date(2025, 1, 31), "Café Brière", 0.1),
    ("00419", date(2025, 2, 3), "Müller & Söhne", -20.25),
    ("01000", date(2025, 12, 1), "Café Brière", 0.2),
]
HEADER = ["Order", "Date", "Customer", "Amount"]


@pytest.fixture
def load(tmp_path):
    """Gives the path of a file's database."""

    def load(data, name="t.csv"):
        path = str(tmp_path / f"{len(list(tmp_path.iterdir()))}.db")
        extract_here(Document(data.encode() if isinstance(data, str) else data, "", f"file:///{name}", database=path))
        return path

    return load


def cells(text):
    return [line[2:-2].split(" | ") for line in text.splitlines() if line.startswith("|")][2:]


def answer(path, sql):
    found = run_sql(path, sql)
    return cells(found.text), " ".join(found.notices)


def book(*rows):
    workbook = openpyxl.Workbook()
    for row in rows:
        workbook.active.append(row)
    return workbook


@pytest.mark.parametrize("above", [[], [["Sales 2025"], []], [["Printed", "3 May"], ["By", "Ana"], ["", "", "", ""]]])
@pytest.mark.parametrize(
    ("delimiter", "codec", "day", "amount"),
    [
        (",", "utf-8", "%Y-%m-%d", str),
        (",", "utf-8-sig", "%m/%d/%Y", lambda n: f"${n:,.2f}" if n > 0 else f"(${-n:.2f})"),
        (";", "cp1252", "%d.%m.%Y", lambda n: f"{n:,.2f} €".translate(str.maketrans(",.", ".,"))),
        ("\t", "utf-16", "%d %b %Y", lambda n: f"{n:,.2f}".translate(str.maketrans(",.", "\xa0,"))),
        ("|", "utf-8", "%d/%m/%y", lambda n: f" {n:,} ".replace(",", "'")),
        (",", "utf-8", "%B %d, %Y", lambda n: str(n).replace(".", ",")),
    ],
)
def test_a_sheet_saved_another_way_has_the_same_values(load, above, delimiter, codec, day, amount):
    rows = [[order, when.strftime(day), name, amount(value)] for order, when, name, value in ORDERS]
    total = ["Total", "", "", amount(1214.55)]
    csv.writer(file := io.StringIO(), delimiter=delimiter).writerows([*above, HEADER, *rows[:2], [], *rows[2:], total])
    path = load(file.getvalue().encode(codec))
    found, notes = answer(path, 'SELECT "Order", Date, Customer, Amount FROM t')
    assert [[*row[:2], row[3]] for row in found] == [[order, str(day), str(value)] for order, day, _, value in ORDERS]
    assert answer(path, "SELECT sum(Amount) FROM t WHERE lower(Customer) = 'café brière'")[0] == [["0.3"]]
    assert notes == f"t: Left out as totals, so that sums are not doubled: row {len(above) + 7}."


@pytest.mark.parametrize(
    ("text", "total", "note"),
    [
        ("a;n\nx;1.234\ny;2.500", "3734", "1.234 could be read two ways, and was read with a decimal comma"),
        ("a;n\nx;1.234\ny;2.5", "3.734", ""),
        ("a,n\nx,5\ny,n/a\nz,about 7\nw,6", "11", "'about 7' in row 4"),
        ("a,n\nx,$5\ny,€6", "11", "mixes $, €"),
        ("a,n\nx,5%\ny,6%", "0.11", "5% is 0.05"),
        ("d,n\n01/02/2025,1\n03/04/2025,2", "3", "read with the month first"),
        ("a,n\nx,1\ny,2\na,n\nz,4", "7", "repeats of the header: row 4"),
        ("a,b,n\nx,p,1\ny,q,2\n\nSource: our books", "3", "('Source: our books'): row 5"),
        ('a,n\n"open,1\ny,2\n"Big" box,4', "7", ""),
        ("a,n\nNorth,1\nnorth,2", "3", "differ only in case"),
        ("a,n\nx,1\ny,2,5\nz,4\nw,9", "16", "values may have shifted: row 3"),
        ("a,n\n,kg\nx,１２．５\ny,2", "14.5", "units: row 2"),
        ("n\n1,5\n2,25\n", "3.75", ""),
        ("a,b,n\nN,x,1\nN,y,2\nN total,,3\nS,x,5\nS total,,5\nGrand total,,8", "8", "not doubled: rows 4, 6-7"),
        ("a,n\nx,1\ny,2\nz,5\n,8", "8", "not doubled: row 5"),
        ("a,b,n\nTotal,,7\nx,p,3\ny,q,4", "7", "not doubled: row 2"),
        ("a,b,n\nShell,p,3\nTotal Energies,q,4\nBP,r,9", "16", ""),
        ("a,b,n\nx,p,1\nSouth,,\ny,q,2\nz,r,4", "7", "titles of groups or of other tables: row 3"),
        ("a,n\nx,1\ny,2\n\nPayee,Cost\nz,4\nw,9", "16", "titles of groups or of other tables: row 5"),
        ("a,b\nx,1\ny,2\nz,4\n\nc,d,n\n" + "p,q,5\nr,s,7\n" * 4, "48", 'another table (see "t (cells)"): rows 2-4'),
        ("a,n\nx,1\ny,2\nz,9\nTotal,12\nAverage,4", "16", "may be totals (see _row): row 6"),
        ("a,n\nx,1\ny,2\nz,9\n\nAverage,4\nMost,9", "25", "may be totals (see _row): rows 6-7"),
        ("a,b,n\nNorth,,3\n,x,1\n,y,2\nSouth,,9\n,x,4\n,y,5", "24", "may be totals (see _row): rows 2, 5"),
        ("a,b,n\nx,p,1\ny,q,4\nCarried,,5\nBrought,,5\nz,r,2", "17", "may be totals (see _row): rows 4-5"),
        ("a,b,n\nx,p,1\ny,,4\nz,r,2\nw,s,8", "15", ""),
        ("a,n,,b,m\nx,1,,p,5\ny,2,,q,6\nz,4,,Total,11\nw,8,,,", "11", "parts two tables"),
        ("cover,n\nPartial,3\nTotal,4\nPartial,9", "16", "may be totals (see _row): row 3"),
    ],
)
def test_a_sum_is_right_and_any_doubt_is_named(load, text, total, note):
    found, notes = answer(load(text), "SELECT sum(n) FROM t")
    assert found == [[total]] and (note in notes if note else not notes)


def test_sums_are_exact_and_refuse_text(load):
    path = load("a,n\n" + "12 kg,0.1\n" * 5000 + "5 kg,-499.7\n")
    assert answer(path, "SELECT sum(n), avg(n) * 5001, sum(n) FILTER (WHERE n > 1) FROM t")[0] == [["0.3", "0.3", ""]]
    assert answer(path, "SELECT avg(_row) OVER (ROWS 1 PRECEDING) FROM t LIMIT 3")[0] == [["2"], ["2.5"], ["3.5"]]
    assert "drops the remainder" in answer(path, "SELECT count(*) / 2 FROM t")[1]
    with pytest.raises(InputError, match="met the text '12 kg'"):
        run_sql(path, "SELECT sum(a) FROM t")
    with pytest.raises(InputError, match=r'no such column: Amount.*"a" \(text.*"n" \(number\)'):
        run_sql(path, 'SELECT sum("Amount") FROM t')


def test_like_knows_every_alphabet_and_there_is_a_median(load):
    path = load("Who,n\nÖko 5%,1\nöko 50,2\nОльга,10\n,\nBo,")
    assert answer(path, "SELECT sum(n) FROM t WHERE Who LIKE 'öKO%' OR Who LIKE 'оль_а'")[0] == [["13"]]
    assert answer(path, "SELECT sum(n) FROM t WHERE Who LIKE 'ö%!%' ESCAPE '!'")[0] == [["1"]]
    assert run_sql(path, 'SELECT median("n") FROM t').text.endswith('| median("n") |\n| --- |\n| 2 |')


def test_a_formula_s_link_and_a_template_s_date_are_the_same_in_other_formats(tmp_path):
    book(["Room", "See"], ["Twin", '=HYPERLINK("https://inn.example/t","plan")']).save(path := tmp_path / "a.xlsx")
    assert "| Twin | [plan](https://inn.example/t) |" in read(convert(tmp_path, "ods", path)[0].read_bytes()).text
    rtf = rb"{\rtf1{\info{\creatim\yr2013\mo12\dy23\hr%d\min15}}Hello}"
    assert [read(rtf % hour).date for hour in (23, 9)] == ["", "2013-12-23"]


def test_a_difference_of_sums_has_no_noise(load):
    path = load("a,b\n10000000.45,10000000.1\n0.00000001,0")
    assert answer(path, "SELECT sum(a) - sum(b), min(a) FROM t WHERE b GROUP BY b")[0] == [["0.35", "10000000.45"]]
    assert answer(path, "SELECT sum(b), min(a) FROM t")[0] == [["10000000.1", "0.00000001"]]


def test_a_group_that_is_named_once_is_filled_down_and_totals_can_still_be_read(load):
    path = load("g,item,n\nNorth,x,1\n,y,2\nSouth,x,4\n,y,9\nTotal,,16")
    found, notes = answer(path, 'SELECT "g (filled down)", sum(n) FROM t GROUP BY 1')
    assert found == [["North", "3"], ["South", "13"]] and 'use "g (filled down)"' in notes
    assert answer(path, """SELECT C FROM "t (cells)" WHERE A = 'Total'""")[0] == [["16"]]


def untidy_workbook():
    workbook = book(
        ["Berths"],
        [],
        ["Code", "Day", "Q1", None, "Q2", None],
        [None, None, "Boats", "Fee", "Boats", "Fee"],
        [7, datetime(2025, 3, 4), 1, 1.004, 2, 5],
        [8, datetime(2025, 3, 5), 2, 2.004, 2, 6],
        [9, None, 3, 4, 2, 7],
    )
    sheet = workbook.active
    for block in ("A1:F1", "C3:D3", "E3:F3", "A3:A4", "B6:B7"):
        sheet.merge_cells(block)
    for row in (5, 6, 7):
        for column, code in zip("ABD", ("0000", "d mmm", "0.00"), strict=True):
            sheet[f"{column}{row}"].number_format = code
    sheet.row_dimensions[6].hidden = True
    sheet["F7"].font = Font(strike=True)
    return workbook


@pytest.mark.parametrize("suffix", ["xlsx", "xls", "ods"])
def test_a_workbook_gives_stored_values_under_a_header_of_two_rows(load, tmp_path, suffix):
    untidy_workbook().save(path := tmp_path / "berths.xlsx")
    path = path if suffix == "xlsx" else convert(tmp_path, suffix, path)[0]
    found, notes = answer(
        load(path.read_bytes(), path.name), 'SELECT Code, Day, "Q1 Fee", "Q2 Fee", _hidden FROM Sheet'
    )
    assert found == [
        ["0007", "2025-03-04", "1.004", "5", "0"],
        ["0008", "2025-03-05", "2.004", "6", "1"],
        ["0009", "2025-03-05", "4", "", "0"],
    ]
    assert "though hidden (WHERE NOT _hidden leaves them out): row 6" in notes and "'~~7~~' in row 7" in notes


def test_a_query_gives_whole_matches_and_their_count(load):
    path = load("Order,Customer,Units\nSO-14,Acme 1,5\nSO-148,Acme 12,1\nSO-149,Acme 1,7\nSO-150,青岛港务,2")
    found = matching_rows(path, "acme 1").text
    assert found.startswith("2 rows match. Not listed are 1 more") and [row[0] for row in cells(found)] == ["2", "4"]
    assert cells(matching_rows(path, "SO-14").text) == [["2", "SO-14", "Acme 1", "5"]]
    assert matching_rows(path, "港务").text.startswith("1 row matches")
    assert matching_rows(path, "Acme Marine").text.startswith("No row holds all 2 words")
    assert matching_rows(path, '"Acme Marine"').text == "0 rows match."


def test_a_long_sheet_is_read_in_parts_to_its_last_row(monkeypatch):
    monkeypatch.setattr(sheets, "MAX_TEXT_CHARS", 105_000)
    data = saved(book(["Report"], ["Order", "Units"], *([f"SO-{n}", n] for n in range(900))))
    parts = [extract_here(Document(data, "", ""))]
    assert parts[0].tables[0].startswith('Table "Sheet": 900 rows, under the header in row 2.')
    while parts[-1].rest:
        parts.append(extract_here(Document(data, "", "", part=parts[-1].rest[0])))
    assert len(parts) > 2 and all("| Order | Units |\n| --- |" in part.text for part in parts)
    assert [int(n) for part in parts for n in re.findall(r"SO-(\d+)", part.text)] == list(range(900))
    assert extract_here(Document(data, "", "", table_seconds=1e-9)).needs_more_time


async def test_the_tools_describe_page_and_join_sheets(tmp_path):
    workbook = book(["Item", "Units"], *([f"P{n % 2}", n] for n in range(200)))
    prices = workbook.create_sheet("Price list")
    for row in (["Item", "Price"], ["P0", 1.5], ["P1", 2]):
        prices.append(row)
    workbook.save(tmp_path / "shop.xlsx")
    (tmp_path / "notes.md").write_text("Nothing")
    join = 'SELECT sum(Units * Price) FROM Sheet JOIN "Price list" USING (Item);'
    async with connect("scoutkit", env={"DOCUMENT_ROOTS": tmp_path}) as client:
        first = await call_json(client, "fetch_page", url="shop.xlsx", max_chars=500)
        assert first["tables"][1] == 'Table "Price list": 2 rows. Columns: "Item" (text: P0 / P1), "Price" (number).'
        assert first["tables"][0] in await call_text(client, "read_url", url="shop.xlsx", view="outline")
        later = await call_json(client, "fetch_page", url="shop.xlsx", max_chars=500, start=first["next_start"])
        assert later["text"].startswith("| Item | Units |\n| --- | --- |\n| P") and len(later["text"]) <= 500
        inside = await call_json(client, "fetch_page", url="shop.xlsx", max_chars=500, start=first["next_start"] + 5)
        assert inside["text"] == later["text"]
        assert cells(await call_text(client, "read_url", url="shop.xlsx#sheet=1&row=201")) == [["P1", "199"]]
        assert "101 rows match." in await call_text(client, "read_url", url="shop.xlsx", query="P1")
        assert cells(await call_text(client, "read_url", url="shop.xlsx", sql=join)) == [["34850"]]
        prices["B3"] = 0
        workbook.save(tmp_path / "shop.xlsx")
        assert cells(await call_text(client, "read_url", url="shop.xlsx", sql=join)) == [["14850"]]
        assert "no workbook or CSV" in await call_error(client, "read_url", url="notes.md", sql=join)


async def test_a_table_on_the_web_is_downloaded_once_and_hides_keys(make_reader, site):
    key = "tvly-0123456789abcdefghij"
    reader = make_reader(tavily_api_key=key)
    locator = await reader.locate(site.add(f"who,n\n{key},2\nb,3".encode(), "/my%20fees.csv"))
    for _ in range(2):
        found = await reader.show(locator, View(500, sql='SELECT max(who), sum(n) FROM "my fees"'), Budget(20))
    assert cells(found.text) == [["[hidden]", "5"]] and len(site.requests) == 1
    big = await reader.locate(site.add(b"a,n\n" + b"x,1\n" * 2_000_000, "/big.csv"))
    for sql in ("", "SELECT 1"):  # The first finds a warm child.
        with pytest.raises(NeedsMoreTimeError):
            await reader.show(big, View(500, sql=sql), Budget(1, "raise"))


async def test_statements_that_write_attach_read_a_file_or_never_end_are_stopped(make_reader, tmp_path):
    (tmp_path / "t.csv").write_text("a,n\nx,1\ny,2")
    reader, other = make_reader(document_roots=[tmp_path]), tmp_path / "other.db"
    locator = await reader.locate("t.csv")

    async def ask(sql, seconds=20):
        return cells((await reader.show(locator, View(500, sql=sql), Budget(seconds))).text)

    endless = "WITH RECURSIVE c(x) AS (SELECT 1 UNION ALL SELECT x + 1 FROM c) "
    refusals = {
        "DELETE FROM t": "one SELECT",
        "WITH c AS (SELECT 1) UPDATE t SET n = 0": "one SELECT",
        "CREATE TEMP TABLE u (a)": "one SELECT",
        "SELECT 1; DROP TABLE t": "one statement",
        f"ATTACH '{other}' AS o": "one SELECT",
        f"VACUUM INTO '{other}'": "one SELECT|readonly",
        "PRAGMA query_only = OFF": "one SELECT",
        "SELECT * FROM pragma_database_list": "one SELECT",
        f"SELECT load_extension('{other}')": "one SELECT",
        f"SELECT readfile('{tmp_path / 't.csv'}')": "no such function",
        "SELECT zeroblob(1e9)": "too big",
        endless + "SELECT x, zeroblob(4e6) || x FROM c ORDER BY 1 DESC": "400 MB",
    }
    for sql, cause in refusals.items():
        with pytest.raises(InputError, match=cause):
            await ask(sql)
    with pytest.raises(InputError, match="stopped at its limit of 1 s"):
        await ask(endless + "SELECT max(x) FROM c", 1)
    assert await ask("SELECT sum(n) FROM t") == [["3"]] and not other.exists()


async def test_the_temporary_database_is_private_and_is_deleted(make_reader, tmp_path, monkeypatch):
    (scratch := tmp_path / "scratch").mkdir()
    monkeypatch.setattr("tempfile.tempdir", str(scratch))
    (tmp_path / "t.csv").write_text("a,n\nx,1")
    reader = make_reader(document_roots=[tmp_path])
    await reader.show(await reader.locate("t.csv"), View(500, sql="SELECT 1"), Budget(20))
    assert [file.stat().st_mode & 0o777 for file in scratch.iterdir()] == [0o600]
    await reader.aclose()
    assert not list(scratch.iterdir())


@pytest.mark.parametrize("make", [docx.Document, pptx.Presentation])
def test_a_template_s_date_is_no_publication_date(make):
    document = make()
    assert read(saved(document)).date == ""
    details = document.core_properties
    details.created = details.modified = datetime(2019, 5, 6)  # A company's template, filled in by a program today.
    assert read(saved(document)).date == ""
    details.modified = datetime.now()
    assert read(saved(document)).date == "2019-05-06"
