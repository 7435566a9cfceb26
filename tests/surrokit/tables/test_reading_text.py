import numpy as np
import pytest
from numpy.testing import assert_array_equal

from surrokit.errors import InputError
from surrokit.tables import limits, matching_columns, pick_columns, read_blocks, read_table

VALUES = [[1.5, -2.25, 3], [4, 5.5, 6], [7, 8, 9.75]]
BODY = "1.5,-2.25,3\n4,5.5,6\n7,8,9.75\n"
PLAIN = "a,b,c\n" + BODY

SAME_TABLE = {
    "plain": PLAIN,
    "windows": PLAIN.replace("\n", "\r\n"),
    "old mac": PLAIN.replace("\n", "\r"),
    "no last line end": PLAIN.strip(),
    "tabs": PLAIN.replace(",", "\t"),
    "semicolons": PLAIN.replace(",", ";"),
    "bars": PLAIN.replace(",", " | "),
    "spaces": PLAIN.replace(",", "   ").replace("\n", " \n  "),
    "tabs and spaces": "a b\tc\n1.5 -2.25\t3\n4 5.5\t6\n7 8\t9.75\n",
    "spaces after commas": PLAIN.replace(",", ", "),
    "decimal commas": PLAIN.replace(",", ";").replace(".", ","),
    "decimal commas and spaces": PLAIN.replace(",", " ").replace(".", ","),
    "quoted decimal commas": 'a,b,c\n"1,5","-2,25",3\n4,"5,5",6\n7,8,"9,75"\n',
    "rows end in a separator": "a,b,c\n" + BODY.replace("\n", ",\n"),
    "header ends in a separator": "a,b,c,\n" + BODY,
    "one row ends in a separator": PLAIN.replace("6\n", "6,\n"),
    "blank rows": "\n" + PLAIN.replace("6\n", "6\n\n  \n") + ",,\n,,\n",
    "comments": "# it's \"raw\n" + PLAIN.replace("6\n", "6\n% restart, again\n"),
    "title": "Study 3 of 2024\n\n" + PLAIN,
    "padded title": "Study,,\n" + PLAIN,
    "title over spaces": "Results of the third study\n" + PLAIN.replace(",", " "),
    "export details": "Author,Ada\nRows,3\n" + PLAIN,
    "units": "a,b,c\nmm,kg/m^3,MPa\n" + BODY,
    "bracketed units": "a,b,c\n[mm],[-],[N]\n" + BODY,
    "units with a one": "a,b,c\nmm,1,1\n" + BODY,
    "units after a blank row": "a,b,c\n\nmm,mm,N\n" + BODY,
    "unusual units": "a,b,c\nknots,cubits,stone\n" + BODY,
    "group names": "inputs,,outputs\n" + PLAIN,
    "excel's separator line": "sep=;\n" + PLAIN.replace(",", ";"),
    "savetxt": "# a b c\n" + BODY.replace(",", " "),
    "savetxt with commas": "# made by a script\n# a b c\n" + BODY,
    "repeated comment header": "# a b c\n" + BODY.replace("6\n", "6\n# a b c\n# a restart\n"),
    "repeated header": PLAIN.replace("6\n", "6\na,b,c\n"),
    "fortran exponents": PLAIN.replace("1.5", "0.15D+01"),
    "typographic minus": PLAIN.replace("-", "\u2212"),
    "percentages": PLAIN.replace("5.5", "550%"),
    "full-width digits": PLAIN.replace("5.5", "\uff15\uff0e\uff15"),
    "savetxt with units": "# a b c\n# mm mm N\n" + BODY.replace(",", " "),
    "a remark between runs": PLAIN.replace("6\n", "6\n\nSecond batch,,\n"),
    "a last remark": PLAIN + "End of export\n",
    "details below": PLAIN + "\nRows,3\nAuthor,Ada\n",
    "a legend": PLAIN + ",,\nFactor,Low,High\na,narrow,wide\nb,0,1\n",
    "a legend with a title": PLAIN + "Legend\na,the gap\nb,the load\n",
    "r's row names": '"a" "b" "c"\n"1" 1.5 -2.25 3\n"2" 4 5.5 6\n"3" 7 8 9.75\n',
    "pandas' index": ",a,b,c\n0,1.5,-2.25,3\n1,4,5.5,6\n2,7,8,9.75\n",
    "text with separators": 'a,b,c,d\n1.5,-2.25,3,x;y\n4,5.5,6,"p,\n# q"\n7,8,9.75,u;v\n',
}


@pytest.mark.parametrize("text", SAME_TABLE.values(), ids=SAME_TABLE)
def test_every_way_of_saving_gives_the_same_table(read, text):
    table = read(text)
    assert {"a", "b", "c"} <= set(table.names)
    assert_array_equal(matching_columns(table, ["a", "b", "c"]), VALUES)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_usual_encodings_give_the_same_name(read, encoding):
    assert read("gap (µm),y\n1,2\n".encode(encoding)).names == ("gap (µm)", "y")


def test_utf8_that_is_unlike_prose_is_still_utf8(read):
    table = read("gap (µm),y\n" + "\u22121.5,2\n" * 3)
    assert table.names[0] == "gap (µm)"
    assert table.numbers(0).tolist() == [-1.5] * 3


def test_other_encodings_take_the_option(read):
    data = "Сила,y\n1,2\n".encode("cp1251")
    assert read(data, encoding="cp1251").names == ("Сила", "y")
    for encoding in ("utf-8", "klingon", "base64"):
        with pytest.raises(InputError, match="--encoding"):
            read(data, encoding=encoding)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (PLAIN + "1,2,3,4\n", "line 5 has 4 fields"),
        (PLAIN + "1,2\n", "line 5 has 2 fields"),
        ("a,b,c\n1,2\n" + BODY, "line 2 has 2 fields"),
        ("1,2\n" + BODY, "line 1 has 2 fields"),
        ("a,b,c\n1,2,3,\n1,3,\n4,5,6,\n", "line 3 has 3 fields"),
        ("a,b\n" + BODY, "line 1 has 2 names"),
        ("a,b,c,d\n" + BODY, "line 1 has 4 names"),
        ('a,b,c\n1,2,x\n3,4,"y\n5,6,z\n', "line 3 .* quote"),
        (PLAIN + "d,e,f\n" + BODY, "columns change at line 5"),
        ("a,b\n1,2\n" + "c,d,e,f,g\n" + "1,2,3,4,5\n" * 3, "columns change at line 3"),
        ("# a b\n1 2\n# b a\n2 1\n", "columns change at line 3"),
        (PLAIN + "\nd,e,f\n" + BODY, "columns change at line 6"),
        (PLAIN + "\nd,e\n" + "1,2\n" * 4, "columns change at line 6"),
        (PLAIN + "\n1,2\n", "line 6 has 2 fields"),
        (PLAIN + "1 2 3\n", "line 5 has 1 field "),
        ("a  b  c\n1  2  3\n4  5  6\n1 234  5  6\n", "line 4 has 4 fields"),
        ("a,b,c\n", "no run was found"),
        ("", "no run was found"),
    ],
)
def test_misshapen_files_name_the_line(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text)


def test_without_a_header_the_first_row_is_data(read):
    table = read(BODY)
    assert table.names == ("column1", "column2", "column3")
    assert_array_equal(pick_columns(table, "3", "1:2").X, np.array(VALUES)[:, :2])


def test_the_header_option_settles_numeric_names(read):
    text = "10,20,30\n" + BODY
    assert len(read(text)) == 4
    assert read(text, header=1).names == ("10", "20", "30")
    assert "--header 0" in read("x,20,30\n" + BODY).notes[0]


def test_dakota(read):
    table = read("%eval_id interface   x1   f \n1  NO_ID  0.5  3 \n2  NO_ID  0.7  4 \n")
    assert table.names == ("eval_id", "interface", "x1", "f")


ANSYS = (
    "# \n# 03/05/2024 10:11:12\n# The parameters defined in the project are:\n"
    "# ,P1 - height [mm],P2 - stress [MPa]\n#\nName,P1,P2\nDP 0,20,3.5\n# again\nDP 1,25,2.5\n"
)


@pytest.mark.parametrize("name", ["P1", "height", "Height [mm]", "P1 - height [mm]"])
def test_ansys_columns_answer_to_their_readable_names(read, name):
    runs = pick_columns(read(ANSYS + ANSYS), "stress", name)
    assert runs.inputs == ("P1",)
    assert runs.X.ravel().tolist() == [20, 25, 20, 25]
    assert runs.lines.tolist() == [7, 9, 16, 18]


@pytest.mark.parametrize(
    ("more", "line"),
    [
        ("Name,P1,P3,P2\n" + "DP 2,1,2,3\n" * 5, 10),
        ("Name,P2,P1\nDP 2,1,2\n", 10),
        (ANSYS.replace("height", "width"), 13),
    ],
)
def test_ansys_columns_that_change(read, more, line):
    with pytest.raises(InputError, match=f"columns change at line {line}"):
        read(ANSYS + more)


def test_header_option_takes_the_later_table(read):
    assert read(ANSYS + "Name,P1,P3,P2\nDP 2,1,2,3\n", header=10).numbers(3).tolist() == [3]


@pytest.mark.parametrize(
    ("cells", "decimal", "expected"),
    [
        ("1,234;2,5", None, 1.234),
        ("1.234;2", None, 1.234),
        ("1,234;2", ",", 1.234),
        ("1,234;2", ".", 1234),
        ("1.234;2,5", ",", 1234),
        ("1.234,5;2", None, 1234.5),
        ("1,234.5;2", None, 1234.5),
        ("1\u00a0234,5;2", None, 1234.5),
        ("0,234;2", None, 0.234),
    ],
)
def test_decimal_marks(read, cells, decimal, expected):
    assert read(f"a;b\n{cells}\n", decimal=decimal).numbers(0).tolist() == [expected]


@pytest.mark.parametrize("cells", ["1,234;2", "1,234;2.5", "1.234;2,5"])
def test_a_number_with_two_readings_is_refused(read, cells):
    with pytest.raises(InputError, match=rf"line 2, column 'a': '{cells[:5]}' could be.*--decimal"):
        read(f"a;b\n{cells}\n").numbers(0)


@pytest.mark.parametrize("word", ["1_2", "10²", "(3)", "3-", "12 mm", "1.2.3"])
def test_near_numbers_are_not_read_as_numbers(read, word):
    with pytest.raises(InputError, match=r"line 3, column 'b'.* is not a number"):
        read(f"a,b\n1,2\n3,{word}\n5,6\n").numbers(1)


@pytest.mark.parametrize("first", ["#N/A,#N/A", "1,nan", "1,failed", "failed,failed", "1,"])
def test_a_failed_first_run_is_neither_comment_nor_units(read, first):
    table = read(f"m,s\n{first}\n2,3\n4,5\n", missing=["failed"])
    assert table.names == ("m", "s")
    assert_array_equal(table.numbers(1), [np.nan, 3, 5])


@pytest.mark.parametrize("first", ["2,(3.5)", "1,(3.5)", "(1.5),(3.5)", "2 mm,3 N", "2,m"])
def test_a_mistyped_first_run_is_not_taken_for_units(read, first):
    with pytest.raises(InputError, match=r"line 2, column 'b'.* is not a number"):
        read(f"a,b\n{first}\n2,3\n4,5\n").numbers(1)


def test_a_run_that_is_commented_out_is_mentioned(read):
    assert "line 5" in read(PLAIN + "#1,2,3\n").notes[0]


def test_one_column(read):
    table = read("gap 1\n1\n2.5\n")
    assert table.names == ("gap 1",)
    assert table.numbers(0).tolist() == [1, 2.5]


def test_one_column_of_decimal_commas(read):
    assert read("x\n1,5\n2\n").numbers(0).tolist() == [1.5, 2]
    assert read("x,y\n1,5\n").numbers(1).tolist() == [5]


@pytest.mark.parametrize("marker", ["", "% "])
def test_units_stay_with_their_names_between_spaces(read, marker):
    assert read(f"{marker}gap (mm)  load [N]\n1.5  2\n").names == ("gap (mm)", "load [N]")


COMSOL = "% Version:     COMSOL 6.2.0.290\n% Date:        Jan 4 2027, 09:00\n% "


@pytest.mark.parametrize("above", ["", COMSOL, "Results of the third study\n\n"])
@pytest.mark.parametrize("gap", ["      ", "\t", " "])
def test_aligned_names_may_hold_spaces(read, above, gap):
    names = ("gap (mm)", "power (W)", "Peak temperature (K)")
    table = read(above + gap.join(names) + "\n" + BODY.replace(",", gap))
    assert table.names == names
    assert_array_equal(matching_columns(table, names), VALUES)


@pytest.mark.parametrize("mark", ".,")
def test_aligned_levels_may_hold_spaces(read, mark):
    text = "alloy  peak load\nmild steel  1.5\nbrass       2.5\nmild steel  3.5\n"
    table = read(text.replace(".", mark))
    assert table.names == ("alloy", "peak load")
    assert table.columns[0] == ("mild steel", "brass", "mild steel")


def test_details_in_comments_are_no_header(read):
    assert not read(COMSOL + "Table: the first one\n" + BODY.replace(",", " ")).has_header


def test_what_follows_the_table_is_mentioned(read):
    assert read(SAME_TABLE["a legend"]).notes == ("skipped as no part of the table: lines 6, 7, 8",)


@pytest.mark.parametrize("delimiter", ",;\t ")
@pytest.mark.parametrize("labels", [["#1", "#2", "r3"], ["#1", "#2", "#3"]])
def test_runs_may_be_labelled_with_a_hash(read, labels, delimiter):
    rows = map(",".join, zip(labels, BODY.splitlines(), strict=True))
    table = read("\n".join(["run,a,b,c", *rows, "# Total,1,2,3"]).replace(",", delimiter))
    assert list(table.columns[0]) == labels
    assert_array_equal(matching_columns(table, "abc"), VALUES)


@pytest.mark.parametrize("above", ["", "New blends\n\n"])
@pytest.mark.parametrize("delimiter", ",;\t")
def test_a_table_of_words_alone(read, above, delimiter):
    table = read(above + "alloy,finish\nmild steel,none\nbrass,oil\n".replace(",", delimiter))
    assert table.names == ("alloy", "finish")
    assert table.columns == (("mild steel", "brass"), ("none", "oil"))


@pytest.mark.parametrize("line", [2, 3, 5])
def test_a_failed_run_among_categories_is_a_run(read, line):
    rows = ["alloy,finish,y,z", "Al,oil,1,2", "Cu,wax,3,4", "Cu,oil,5,6"]
    rows.insert(line - 1, "Al,wax,failed,lost")
    table = read("\n".join(rows))
    assert (table.lines, table.units) == ((2, 3, 4, 5), ("",) * 4)


def test_a_percent_sign_is_a_unit_in_the_first_column_too(read):
    assert read("a,b,c\n%,mm,N\n" + BODY).units == ("%", "mm", "N")


def test_a_point_that_might_separate_thousands_is_mentioned(read):
    assert "1.200" in read("x;y\n1.200;3\n").notes[0]
    assert read("x;y\n1.200;0.5\n").notes == ()


def test_line_numbers_count_the_lines_of_quoted_cells(read):
    table = read("x,note\n" + '1,"two\nlines"\n' * 300 + "2,one\n" * 600)
    assert table.lines == (*range(2, 602, 2), *range(602, 1202))


def test_blocks_add_up_to_the_table(tmp_path, monkeypatch):
    monkeypatch.setattr("surrokit.tables.reader.BLOCK_CELLS", 100)
    path = tmp_path / "long.csv"
    path.write_text("x,y\n" + "".join(f"{row},0.5\n" for row in range(1000)))
    assert max(map(len, read_blocks(path))) < 100
    table = read_table(path)
    assert_array_equal(table.numbers(0), np.arange(1000))
    assert table.lines == tuple(range(2, 1002))


@pytest.mark.parametrize(
    ("limit", "size", "what"),
    [
        ("MAX_BYTES", len(PLAIN), "bytes"),
        ("MAX_ROWS", 3, "rows"),
        ("MAX_COLUMNS", 3, "columns"),
        ("MAX_CELLS", 9, "cells"),
    ],
)
def test_limits(read, monkeypatch, limit, size, what):
    monkeypatch.setattr(limits, limit, size)
    assert len(read(PLAIN)) == 3
    monkeypatch.setattr(limits, limit, size - 1)
    with pytest.raises(InputError, match=f"limit of {size - 1} {what}"):
        read(PLAIN)


def test_an_endless_line_is_refused(read):
    with pytest.raises(InputError, match="characters in a line"):
        read("1," * limits.MAX_LINE_LENGTH)


def test_a_path_that_is_no_file(tmp_path):
    for path in (tmp_path, tmp_path / "absent.csv"):
        with pytest.raises(InputError, match=path.name):
            read_table(path)
