import json
import os
from pathlib import Path

import numpy as np
import pytest
import torch

import runner
from adapters.contract import Unavailable
from adapters.nesymres import checkpoint
from adapters.nesymres.constants import fit_constants
from adapters.nesymres.network import Network, Sizes, bits
from adapters.nesymres.search import beam_search, table
from adapters.nesymres.vocabulary import WORDS, skeleton
from experiments.mini.formulas import skeletons
from experiments.mini.train import train
from tests.support import DATA, ROOT, free_port

PARITY = np.load(DATA / "parity.npz")
SETS = [f"set{index}" for index in range(4)]
DEVICES = ["cpu", *["cuda"] * torch.cuda.is_available(), *["mps"] * torch.mps.is_available()]
MINI = ROOT / "adapters/nesymres/mini.ckpt"


@pytest.fixture(scope="module", params=DEVICES)
def network(request):
    return checkpoint.load(DATA / "tiny.ckpt", heads=4).to(request.param)


def assert_close(ours, name):
    np.testing.assert_allclose(ours.cpu(), PARITY[name], atol=1e-4, rtol=0)


def test_bits_of_edge_values():
    # The last two depend on how the platform rounds log2.
    assert np.array_equal(bits(torch.tensor(PARITY["edge_values"]))[:-2], PARITY["edge_bits"][:-2])


@pytest.mark.parametrize("name", SETS)
def test_the_network_matches_the_authors(network, name):
    rows, device = table(PARITY[f"{name}_X"], PARITY[f"{name}_y"], 4)[None], network.enc.mean.device
    encoded = bits(rows).to(device)
    assert np.array_equal(encoded[0].flatten(1).cpu(), PARITY[f"{name}_bits"])
    assert_close(network.enc.selfatt1(2 * encoded.flatten(2) - 1)[0], f"{name}_block0")
    assert_close(network.enc(encoded)[0], f"{name}_memory")
    for index, length in enumerate(PARITY["prefix_lengths"]):
        prefix = torch.tensor(PARITY["prefixes"][index, :length], device=device)[None]
        assert_close(network.decode(prefix, network.encode(rows))[0][0], f"{name}_logprobs{index}")


@pytest.mark.parametrize("width", [2, 8])
@pytest.mark.parametrize("name", SETS)
def test_the_search_matches_the_authors(network, name, width):
    found = beam_search(network, PARITY[f"{name}_X"], PARITY[f"{name}_y"], width)
    theirs = [row[row >= 0].tolist() for row in PARITY[f"{name}_beam{width}_tokens"]]
    assert [hypothesis.tokens for hypothesis in found] == theirs
    assert_close(torch.tensor([each.score for each in found]), f"{name}_beam{width}_scores")


def test_a_checkpoint_of_the_official_shapes_loads(tmp_path):
    shapes = json.loads((DATA / "shapes-100M.json").read_text())
    weights = {name: torch.zeros(()).expand(shape) for name, shape in shapes.items()}
    torch.save({"state_dict": weights}, tmp_path / "full.ckpt")
    sizes = checkpoint.load(tmp_path / "full.ckpt", heads=8).sizes
    assert sizes == Sizes(512, 8, 50, 10, 5, 5, 512)


def test_cut_foreign_and_unsafe_files_are_refused(tmp_path):
    (tmp_path / "cut").write_bytes(MINI.read_bytes()[:100_000])
    (tmp_path / "page").write_text("<html>403</html>")
    torch.save({"state_dict": {"weight": torch.ones(1)}}, tmp_path / "foreign")
    torch.save({"state_dict": Path("anything")}, tmp_path / "unsafe")
    for path in tmp_path.iterdir():
        cause = "not safe to load" if path.name == "unsafe" else "not a NeSymReS checkpoint"
        with pytest.raises(Unavailable, match=cause):
            checkpoint.load(path, heads=8)


@pytest.mark.parametrize("tokens", [[1], [1, 9, 4], [1, 4, 4], [1, 9, 1, 4], [1, 59]])
def test_an_odd_hypothesis_is_no_skeleton(tokens):
    assert skeleton(tokens) is None


def test_constants_are_fitted():
    x = torch.linspace(1, 300, 50, dtype=torch.float64)
    starts = np.random.default_rng(0).standard_normal((10, 2))
    words = ["mul", "c", "sqrt", "add", "c", "x_1"]
    assert fit_constants(words, [x], 3 * (x + 7).sqrt(), starts)[0] == pytest.approx([3, 7], 1e-4)


def test_without_the_hub_the_official_model_is_unavailable(cli, folder, monkeypatch):
    monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{free_port()}")
    monkeypatch.setenv("HF_HUB_CACHE", str(folder / "hub"))
    done = cli("backend=nesymres", "problem=t_cos")
    assert done.status == 1
    assert all(text in done.out for text in ("unavailable", "backend.checkpoint=", "nesymres_mini"))


def test_the_mini_model_recovers_the_mandelstam_variables(folder):
    results = [runner.run(backend="nesymres_mini", problem=f"{name}_cos") for name in "stu"]
    assert [result.recovered for result in results] == [True] * 3
    assert results[0].record.params["engine.checkpoint_sha256"] == checkpoint.digest(MINI)
    assert MINI.stat().st_size < 5e6


def test_four_inputs_are_unsupported(folder):
    result = runner.run(backend="nesymres_mini", data=np.random.default_rng(0).random((20, 5)))
    assert result.status == "unsupported"
    assert "at most 3 inputs" in result.record.fit.message


def test_training_repeats_and_gives_a_checkpoint_that_loads(tmp_path):
    pool = [words for words, _ in zip(skeletons(1), range(50), strict=False)]
    assert all(skeleton([1, *map(WORDS.index, words)]) for words in pool)
    for name in "ab":
        train(pool, 2, tmp_path / name)
    one, other = (checkpoint.load(tmp_path / name, heads=8) for name in "ab")
    assert torch.equal(one.fc_out.weight, other.fc_out.weight)
    torch.manual_seed(0)
    assert not torch.equal(one.fc_out.weight, Network(one.sizes).half().float().fc_out.weight)


@pytest.mark.skipif("NESYMRES_CLONE" not in os.environ, reason="needs the authors' code")
def test_the_authors_code_runs_the_mini_model(cli):
    done = cli(
        *("backend=nesymres_upstream", "problem=s_cos", "backend.beam=2", "backend.restarts=2"),
        f"backend.checkpoint={MINI}",
        f"backend.clone={os.environ['NESYMRES_CLONE']}",
        f"backend.python={os.environ['NESYMRES_PYTHON']}",
    )
    assert "exact (Y)" in done.out
