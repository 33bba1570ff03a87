import contextlib
import gzip
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import runner
from runner import InputError
from runner.config import job_for, quoted
from runner.problems.measurements import measurements
from runner.problems.roles import Reading
from runner.problems.sources import read_file, read_memory

ROWS = [(1.5, 2.25), (2, 4), (2.5, 6.25), (3, 9), (3.5, 12.25), (4, 16)]
CLEAN = "E [GeV],s [GeV^2]\n" + "".join(f"{x},{y}\n" for x, y in ROWS)
HEPDATA_CSV = """\
#: name: Table 1
#: RE,,,E+ E- --> MU+ MU-
'PT [GEV]','PT [GEV] LOW','PT [GEV] HIGH','SIG [PB]','stat +','stat -','sys +','sys -'
{rows}

#: RE,,,E+ E- --> TAU+ TAU-
'PT [GEV]','PT [GEV] LOW','PT [GEV] HIGH','RATIO'
{ratios}
""".replace("'", '"').format(
    rows="\n".join(f"{n}.5,{n},{n + 1},{10 * n},4,-2,{40 / n}%,-{40 / n}%" for n in range(1, 7)),
    ratios="\n".join(f"{n}.5,{n},{n + 1},{n}" for n in range(1, 7)),
)
HEPDATA_YAML = """\
independent_variables:
- header: {name: SQRT(S), units: GEV}
  values: [{low: 1, high: 3}, {value: '4'}, {value: 5}, {value: 6}, {value: 7}, {value: 8}]
dependent_variables:
- header: {name: D(SIG)/DOMEGA, units: NB/SR}
  values:
  - {value: 100, errors: [{symerror: 3%}, {asymerror: {plus: 5, minus: -3}, label: sys}]}
  - {value: '-'}
  - {value: '2e1', errors: [{symerror: 1}]}
  - {value: 10, errors: [{symerror: 1}]}
  - {value: 5, errors: [{symerror: 1}]}
  - {value: 2, errors: [{symerror: 1}]}
"""


@pytest.fixture
def read(tmp_path):
    def call(content, *overrides, name="table.csv"):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return job_for([f"data={quoted(str(path))}", *overrides]).source

    return call


@pytest.mark.parametrize(
    "content",
    {
        "clean": CLEAN,
        "tabs": CLEAN.replace(",", "\t"),
        "spaces": CLEAN.replace(",", "   "),
        "semicolons": CLEAN.replace(",", ";").replace(".", ","),
        "windows": "\ufeff" + CLEAN.replace("\n", "\r\n"),
        "title": "Run 7, corrected\n\n" + CLEAN,
        "empty rows": CLEAN.replace("\n", "\n,\n\n"),
        "capitals": CLEAN.upper(),
        "comment header": "# " + CLEAN.replace(",", " "),
        "remarks": CLEAN.replace("\n", ",checked\n"),
        "padded": CLEAN.replace("\n", ",,\n"),
    }.values(),
)
def test_a_file_as_people_save_it_reads_like_a_clean_one(read, content):
    found = read(content, "target=s")
    assert np.column_stack([found.points.X, found.points.y]).tolist() == list(map(list, ROWS))
    assert (found.problem.label("E"), found.problem.definition.target.unit) == ("E [GeV]", "GeV^2")


def test_pmlb_and_srsd_files(read):
    table = "".join(f"{x}\t{y}\t{x + y}\n" for x, y in ROWS)
    pmlb = read(gzip.compress(f"a\ttarget\tb\n{table}".encode()), name="set.tsv.gz")
    srsd = read(table.replace("\t", " "), name="set.txt")
    assert (pmlb.problem.inputs, pmlb.problem.target) == (["a", "b"], "target")
    assert (srsd.problem.inputs, srsd.points.y[0]) == (["x0", "x1"], 3.75)


def test_hepdata_csv(read):
    with pytest.raises(InputError, match=r"2 possible targets.*block=N.*TAU"):
        read(HEPDATA_CSV)
    first = read(HEPDATA_CSV, "block=1")
    assert (first.problem.label("PT"), first.problem.label("SIG")) == ("PT [GeV]", "SIG [pb]")
    assert first.points.errors == pytest.approx([5] * 6)
    assert read(HEPDATA_CSV, "target=ratio").points.errors is None


def test_hepdata_yaml(read):
    found = read(HEPDATA_YAML, name="table.yaml")
    assert found.points.X.ravel().tolist() == [2, 5, 6, 7, 8]
    assert found.points.errors.tolist() == [5, 1, 1, 1, 1]
    assert "1 of 6 rows lack a value and are left out: value 2" in found.notes
    assert "in formulas, 'SQRT(S)' is SQRT_S, 'D(SIG)/DOMEGA' is D_SIG_DOMEGA" in found.notes


def test_inputs_errors_and_units_can_be_chosen(read):
    table = "run,p,w,y\n" + "".join(f"a,{x},0.5,{y}\n" for x, y in ROWS)
    found = read(table, "target=y", "inputs=[p]", "errors=w", "units={p:MeV,y:MeV^2}")
    assert (found.problem.label("p"), set(found.points.errors)) == ("p [MeV]", {0.5})
    assert "columns not used: run" in found.notes


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (CLEAN.replace("6.25", "six"), r"line 4, column 's \[GeV\^2\]': 'six' is not a number"),
        (CLEAN.replace("6.25", "1e999"), "line 4.*past the range"),
        (CLEAN.replace("6.25", "6,25"), "line 4: 3 values, but 2 columns"),
        (CLEAN.replace("6.25", '"6,250"'), "line 4.*decimals or thousands"),
        (CLEAN.replace("\n", ",7\n").replace("],7", "],z"), "several possible targets"),
        (CLEAN[:35], "too few complete rows"),
        ("x,y\n" + "".join(f"{x},3\n" for x in range(9)), "is constant"),
        ("", "holds no table"),
        (CLEAN.encode("utf-16"), "not UTF-8"),
        ("1,2\n" * 5_000_002, "more than 5,000,000 rows"),
    ],
    ids=range(10),
)
def test_a_wrong_file_is_refused_with_cause_and_place(read, content, cause):
    with pytest.raises(InputError, match=cause):
        read(content)


EDITS = st.tuples(
    st.floats(0, 1),
    st.integers(0, 9),
    st.sampled_from([*",;\t\n\"'#[]{}%-: e.\0", "", "1e308", "nan", "\n\n", "&a", "*a", " LOW"]),
)


@pytest.mark.parametrize(
    ("name", "text"),
    [("a.csv", CLEAN), ("b.csv", HEPDATA_CSV), ("c.yaml", HEPDATA_YAML)],
    ids="abc",
)
@settings(max_examples=400, derandomize=True, deadline=None)
@given(edits=st.lists(EDITS, min_size=1, max_size=4))
def test_a_mangled_file_is_read_or_refused(tmp_path_factory, name, text, edits):
    for place, removed, inserted in edits:
        index = int(place * len(text))
        text = text[:index] + inserted + text[index + removed :]
    path = tmp_path_factory.getbasetemp() / name
    path.write_text(text)
    with contextlib.suppress(InputError):
        found = measurements("t", read_file(path), Reading(None, None, None, None, None, 1, 0.2))
        assert np.isfinite([*found.points.X.ravel(), *found.points.y]).all()


def test_without_a_truth_there_is_no_verdict(cli, polynomial):
    Path("s.csv").write_text(CLEAN)
    assert "verdict" not in cli(polynomial, "data=s.csv").out
    assert runner.load_results()[["verdict", "recovered"]].isna().all(axis=None)


def test_error_bars_weight_the_fit_or_the_run_says_that_they_cannot(polynomial):
    rng, x = np.random.default_rng(0), np.linspace(1, 2, 400)
    errors = np.where(np.arange(400) % 2, 0.01, 30)
    data = {"x": x, "y": x**2 + errors * rng.standard_normal(400), "y_err": errors}
    options = "backend.population_size=300", "backend.generations=5", "backend.metric=mse"
    weighted = runner.run(*options, backend="gplearn", data=data, truth="x**2")
    plain = runner.run(polynomial, data=data, truth="x**2")
    for name in ("train", "test", "truth_train", "truth_test"):
        assert weighted.metrics[f"{name}_chi2_per_dof"] == pytest.approx(1, abs=0.4)
    assert plain.metrics["test_chi2_per_dof"] > 100
    assert ["takes no weights" in repr(result) for result in (weighted, plain)] == [False, True]


def test_values_past_the_engines_floats_are_unsupported(folder):
    result = runner.run(backend="operon", data=(np.arange(9.0), 1e60 * np.arange(9.0)))
    assert result.status == "unsupported"
    assert "past this engine's float range" in result.record.fit.message


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("x,y,error (%)", "{x},20,5"),
        ("x,y,rel_err", "{x},20,0.05"),
        ("x,y,stat,sys,total error", "{x},20,0.6,0.8,1"),
        ("I (A),dI (A),y (V),dy (V)", "{x},7,20,1"),
    ],
)
def test_error_bars_as_people_name_them(read, header, row):
    rows = [row.format(x=x) for x in range(6)] + [row.format(x=9).replace(",20,", ",-20,")]
    found = read("\n".join([header, *rows]), "target=y")
    assert found.points.errors == pytest.approx(np.ones(7))
    assert len(found.problem.inputs) == 1
    assert any(note.startswith("error bars from") for note in found.notes)


@pytest.mark.parametrize("header", ["x,error,y,unc", "time,y,t_err,y_err"])
def test_an_error_column_that_may_be_an_inputs_is_refused(read, header):
    with pytest.raises(InputError, match="may not be the error of 'y'"):
        read("\n".join([header, *(f"{n},{n},{n},{n}" for n in range(1, 7))]), "target=y")


def test_masks_and_indexes_are_respected():
    x = pd.Series(np.arange(1.0, 9), name="x")
    for data in [
        (x.to_frame(), (2 * x).rename("y")[::-1]),
        (x.to_numpy(), np.ma.masked_equal((2 * x).replace(6, -999), -999)),
        pd.DataFrame({"x": x, "y": 2 * x}).set_index("x"),
    ]:
        points = job_for([], read_memory(data)).source.points
        assert (points.y == 2 * points.X[:, 0]).all()
