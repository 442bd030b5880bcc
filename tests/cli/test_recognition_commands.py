import json
from pathlib import Path

from tests.support.images import SYMBOL_STROKES, draw_strokes, encode_coverage


def write_labelled_images(seed):
    """Write SEED0.png to SEED3.png, one for each symbol, and the labels file SEED.tsv."""
    rows = []
    for index, (label, strokes) in enumerate(SYMBOL_STROKES.items()):
        Path(f"{seed}{index}.png").write_bytes(encode_coverage(draw_strokes(strokes, seed)))
        rows.append(f"{seed}{index}.png\t{label}\n")
    Path(f"{seed}.tsv").write_text("".join(rows), "utf-8")


def test_learn_evaluate_and_classify(run_command):
    write_labelled_images(0)
    write_labelled_images(1)
    assert run_command("learn", "0.tsv", "-o", "e")[:2] == (0, "e holds 4 examples of 4 labels.\n")
    evaluation = run_command("evaluate", "1.tsv", "--examples", "e")
    assert evaluation.stdout.startswith("Top-1 100.0% of 4 images")
    stdout = run_command("evaluate", "1.tsv", "--examples", "e", "--json").stdout
    assert [*json.loads(stdout.splitlines()[0])] == ["image", "label", "sure", "candidates"]

    classify = ("classify", "--examples", "e", "--json")
    status, stdout, _ = run_command(*classify, "0.tsv", "11.png", "--top", "2")
    failure, result = map(json.loads, stdout.splitlines())
    assert (status, [*failure]) == (1, ["image", "error"])
    assert (result["image"], result["sure"]) == ("11.png", True)
    assert [candidate["char"] == "fork" for candidate in result["candidates"]] == [True, False]

    Path("._00.png").write_bytes(b"left by macOS")
    for argument in (".", "??.png"):
        status, stdout, _ = run_command(*classify, argument)
        labels = [json.loads(line)["candidates"][0]["char"] for line in stdout.splitlines()]
        assert (status, labels) == (0, [*SYMBOL_STROKES] * 2)


def test_learn_leaves_any_other_file_unchanged(run_command):
    write_labelled_images(0)
    Path("notes.json").write_text("{}")
    assert run_command("learn", "0.tsv", "-o", "notes.json").status == 1
    assert Path("notes.json").read_text() == "{}"
