import shlex

import numpy as np
import pytest
from numpy import nan
from numpy.testing import assert_array_equal

from surrokit.errors import InputError
from surrokit.tables import find_columns, matching_columns, matching_runs, pick_columns

RUNS = """run,Gap (mm),load,steel,fixed,stress,mass
1,0.5,10,soft,7,3.5,1
2,0.7,30,hard,7,nan,2.5
3,0.9,20,soft,7,2.5,2
4,0.6,40,hard,7,1.5,#N/A
"""
AWKWARD = 'x,"f(a,b)",t:max,T,t,2,it\'s,dup,dup\n1,2,3,4,5,6,7,8,9\n5,1,2,3,4,5,6,7,8\n'


def notes(runs):
    return "\n".join(runs.notes)


@pytest.mark.parametrize(
    "wanted",
    ["GAP (mm), Load", "gap,load", "2,3", "2:3", "gap:load", "B:C", "column2,3,3", ["gap", "3"]],
)
def test_ways_to_name_columns(read, wanted):
    assert find_columns(read(RUNS), wanted) == [1, 2]


@pytest.mark.parametrize(
    ("wanted", "indices"),
    [
        ("x,f(a,b),t:max", [0, 1, 2]),
        ("x:t:max", [0, 1, 2]),
        ("t,T", [4, 3]),
        ("column6,column2", [5, 1]),
        ("dup.9,8", [8, 7]),
    ],
)
def test_awkward_names(read, wanted, indices):
    assert find_columns(read(AWKWARD), wanted) == indices


@pytest.mark.parametrize(
    ("wanted", "message"),
    [
        ("2", "both a name and a position: write column6"),
        ("dup", "several columns: 'dup.8' or 'dup.9'"),
        ("10", "from 1 to 9"),
        ("0", "from 1 to 9"),
        ("t:mx", "did you mean 't:max'"),
        (",", "names no column"),
    ],
)
def test_unclear_names_are_refused(read, wanted, message):
    with pytest.raises(InputError, match=message):
        find_columns(read(AWKWARD), wanted)


@pytest.mark.parametrize(("target", "inputs"), [(None, None), ("mass", None), (None, "rest")])
def test_no_guess_without_target_and_inputs(read, target, inputs):
    with pytest.raises(InputError, match=r"(?s)run +run counter.*steel +category.*--target mass"):
        pick_columns(read(RUNS), target, inputs)


def proposal(table, target=None):
    with pytest.raises(InputError) as error:
        pick_columns(table, target, None)
    words = shlex.split(str(error.value).splitlines()[-1])
    return dict(zip(words[3::2], words[4::2], strict=True))


def test_the_proposed_command_works_as_pasted(read):
    table = read(AWKWARD, missing=["no mesh"])
    options = proposal(table)
    runs = pick_columns(table, options["--target"], options["--inputs"])
    assert (*runs.inputs, *runs.targets) == table.names
    assert options["--missing"] == "no mesh"


def test_columns_named_like_a_target_are_suspect(read):
    table = read("X1,X2,Y1,Y2\n1,2,3,4\n5,1,2,3\n")
    assert proposal(table) == {"--target": "Y1,Y2", "--inputs": "X1,X2"}
    with pytest.raises(InputError, match="Y2 may be among the results"):
        pick_columns(table, "Y1", "rest")


@pytest.mark.parametrize("seed", range(5))
def test_columns_that_follow_from_the_inputs_are_not_proposed_as_inputs(read, seed):
    gap, load, speed = np.random.default_rng(seed).uniform(1, 4, (3, 30))
    rows = np.column_stack([gap, load, speed, load / gap**3, (speed - 2.5) ** 2]).astype(str)
    rows[3, 3:] = "diverged"
    text = "\n".join(["gap,load,speed,stress,noise", *map(",".join, rows)])
    assert proposal(read(text)) == {"--target": "stress,noise", "--inputs": "gap,load,speed"}
    table = read(text, missing=["diverged"])
    for target, other in (("stress", "noise"), ("noise", "stress")):
        assert proposal(table, target)["--inputs"] == "gap,load,speed"
        with pytest.raises(InputError, match=f": {other} may be among the results"):
            pick_columns(table, target, "rest")
    assert "a result" not in notes(pick_columns(table, "stress,noise", "rest"))


def as_text(**columns):
    rows = np.column_stack(list(columns.values())).astype(str)
    return "\n".join(map(",".join, [columns, *rows]))


@pytest.mark.parametrize("seed", range(3))
def test_rest_stops_at_a_result_on_the_left(read, seed):
    chord, camber, angle = np.random.default_rng(seed).random((3, 40))
    inputs = {"chord": chord, "camber": camber, "angle": angle}
    drag, lift = 1 + chord + angle**2, 2 * camber + chord * angle
    for columns in ({"drag": drag, "lift": lift, **inputs}, {"lift": lift, **inputs, "drag": drag}):
        table = read(as_text(**columns))
        with pytest.raises(InputError, match=r"(?s)may be among the results.*--target drag"):
            pick_columns(table, "drag", "rest")
        assert pick_columns(table, "drag,lift", "rest").inputs == tuple(inputs)
        assert "lift" in pick_columns(table, "drag", "lift,chord").inputs


@pytest.mark.parametrize("parts", [2, 3, 6])
def test_the_parts_of_a_blend_are_no_results(read, parts):
    random = np.random.default_rng(parts)
    blend = dict(zip("abcdef", (100 * random.dirichlet([2] * parts, 40)).round(1).T, strict=False))
    runs = pick_columns(
        read(as_text(**blend, cure=random.random(40), y=blend["a"] ** 2)), "y", "rest"
    )
    assert runs.inputs == (*blend, "cure")
    assert "a result" not in notes(runs)


@pytest.mark.parametrize(
    ("above", "record"),
    [
        ("StdOrder,RunOrder,PtType,Blocks,Temp,Yield", "{std},{run},{kind},{block}"),
        (",,Factor 1,Response 1\nStd,Run,Temp,Yield\n,,C,%", "{std},{run}"),
        ("Std,Block,Run,Space Type,Temp,Yield", "{std},Day {block},{run},Type {kind}"),
    ],
)
def test_rest_leaves_out_a_design_s_bookkeeping(read, above, record):
    rows = [
        record.format(std=std, run=run, kind=std % 3 - 1, block=run // 4) + f",{std % 4}5,7.{std}"
        for run, std in enumerate([5, 2, 7, 1, 8, 4, 3, 6], start=1)
    ]
    assert pick_columns(read("\n".join([above, *rows])), "Yield", "rest").inputs == ("Temp",)


def test_columns_under_a_target_s_heading_are_results(read):
    table = read(",Factor 1,Response 1,Response 2\nRun,Temp,Yield,Cost\n1,7,2,3\n2,5,1,2\n")
    with pytest.raises(InputError, match=": Cost may be among the results"):
        pick_columns(table, "Yield", "rest")


def test_rest_says_what_it_came_to(read):
    runs = pick_columns(read(RUNS), "stress,mass", "rest")
    assert runs.inputs == ("Gap (mm)", "load", "steel")
    assert "rest is Gap (mm), load, steel" in notes(runs)
    assert "run (run counter), fixed (constant)" in notes(runs)
    assert "steel looks like a factor" in notes(pick_columns(read(RUNS), "mass", "2"))


def test_a_lone_input_may_count_up(read):
    assert pick_columns(read("x,y\n0,0\n1,1\n2,4\n3,9\n"), "y", "rest").inputs == ("x",)


@pytest.mark.parametrize("inputs", ["gap,stress", "2:7", "6"])
def test_a_target_is_never_an_input(read, inputs):
    with pytest.raises(InputError, match="'stress' is a target"):
        pick_columns(read(RUNS), "stress", inputs)


def test_a_target_in_other_units_is_pointed_out(read):
    text = "x,kelvin,celsius\n" + "".join(f"{t % 7},{t + 273.15},{t}\n" for t in range(5, 15))
    assert "straight line in kelvin" in notes(pick_columns(read(text), "celsius", "rest"))


def test_failed_runs_are_per_response(read):
    runs = pick_columns(read(RUNS), "stress,mass", "gap")
    assert_array_equal(runs.targets["stress"], [3.5, nan, 2.5, 1.5])
    assert_array_equal(runs.targets["mass"], [1, 2.5, 2, nan])
    assert "stress: dropped 1 of 4 runs as failed: line 3" in runs.notes


@pytest.mark.parametrize("gap", ["", "inf", "-Infinity", "1e999", "NA", "-nan(ind)", "****"])
def test_a_row_without_an_input_is_dropped_and_listed(read, gap):
    runs = pick_columns(read(RUNS.replace("0.9", gap)), "mass", "gap,load")
    assert runs.lines.tolist() == [2, 3, 5]
    assert "missing input (Gap (mm)): line 4" in notes(runs)


def test_a_stray_word_never_drops_a_column(read):
    text = RUNS.replace("30", "no mesh")
    with pytest.raises(InputError, match=r"line 3, column 'load'.*--missing 'no mesh'"):
        pick_columns(read(text), "mass", "rest")
    assert "load" in pick_columns(read(text, missing=["No Mesh"]), "mass", "rest").inputs


def test_a_repeated_value_is_dropped_only_when_asked(read):
    text = "x,y\n" + "".join(f"{x},{x * x if x > 4 else '0.0'}\n" for x in range(12))
    runs = pick_columns(read(text), "y", "x")
    assert runs.targets["y"][0] == 0
    assert "y is 0 in 5 of 12 runs: if that marks a failure, add --missing 0" in runs.notes
    runs = pick_columns(read(text, missing=["0"]), "y", "x")
    assert_array_equal(runs.targets["y"][:6], [nan] * 5 + [25])
    assert runs.X[0, 0] == 0


@pytest.mark.parametrize(
    ("labels", "runs"), [(["Total:"], 4), (["Mean", "Max"], 4), (["min", "max"], 6)]
)
def test_summary_rows_are_no_runs(read, labels, runs):
    text = RUNS + "".join(f"{label},0.7,25,,7,2.5,2\n" for label in labels)
    picked = pick_columns(read(text), "mass", "gap")
    assert len(picked.X) == len(matching_runs(read(text), ["load"], ["mass"]).X) == runs
    assert ("skipped as summaries of the runs: line" in notes(picked)) == (runs == 4)


def test_groups_ignore_spelling(read):
    table = read("g,h,x,y\nA,1,1,2\na,1.0,2,3\nA,2,3,4\nB,2,4,5\n")
    assert pick_columns(table, "y", "x", "g").groups.tolist() == [0, 0, 0, 1]
    assert pick_columns(table, "y", "x", "g,h").groups.tolist() == [0, 0, 1, 2]


def test_a_second_table_is_matched_by_name(read):
    table = read("Y,LOAD,gap (MM)\n1,2,3\nnan,5,6\n")
    runs = matching_runs(table, ["Gap (mm)", "load"], ["y"])
    assert runs.X.tolist() == [[3, 2], [6, 5]]
    assert_array_equal(runs.targets["y"], [1, nan])


def test_other_units_do_not_match(read):
    with pytest.raises(InputError, match=r"no column 'gap \(m\)'"):
        matching_columns(read(RUNS), ["gap (m)"])
