import os
import subprocess
import sys

import pytest

import fontnet
from fontnet.recognition.examples_file import (
    TaughtExample,
    add_examples,
    is_examples_file,
    read_examples,
    relabel_example,
    rename_label,
)

EXAMPLES = [
    TaughtExample("a", b"1"),
    TaughtExample("b", b"2"),
    TaughtExample("a", b"3", [[[0, 1]]]),
]


@pytest.fixture
def path(tmp_path):
    add_examples(tmp_path / "examples.json", EXAMPLES)
    return tmp_path / "examples.json"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"my notes", "not a fontnet examples file"),
        (b"[1]", "not a fontnet examples file"),
        (b'{"format": "fontnet examples", "version": 2}', "newer"),
    ],
)
def test_another_file_is_never_overwritten(path, content, message):
    path.write_bytes(content)
    with pytest.raises(fontnet.FontnetError, match=message):
        add_examples(path, EXAMPLES)
    assert path.read_bytes() == content


@pytest.mark.skipif(os.name == "nt", reason="Windows has no permission bits")
def test_adding_keeps_the_file_mode(path):
    path.chmod(0o600)
    add_examples(path, [TaughtExample("c", b"4")])
    assert (path.stat().st_mode & 0o777, len(read_examples(path))) == (0o600, 4)


def test_an_image_that_is_added_twice_gets_its_last_label(path):
    add_examples(path, [TaughtExample("wrong", b"2"), TaughtExample("right", b"2")])
    assert [example.label for example in read_examples(path)] == ["a", "a", "right"]


def test_relabelling_changes_one_example_in_place(path):
    relabelled = relabel_example(path, EXAMPLES[2].id, " e\u0301 ")
    assert relabelled == EXAMPLES[2]._replace(label="é")
    assert read_examples(path) == [*EXAMPLES[:2], relabelled]


def test_renaming_changes_every_example_of_a_label(path):
    assert rename_label(path, "a", "b") == 2
    assert read_examples(path) == [example._replace(label="b") for example in EXAMPLES]


@pytest.mark.parametrize(
    ("function", "arguments", "error"),
    [
        (rename_label, ("z", "b"), fontnet.NotFoundError),
        (rename_label, ("a", " "), fontnet.FontnetError),
        (rename_label, ("a", "\ud800"), fontnet.FontnetError),
        (relabel_example, ("0123", "b"), fontnet.NotFoundError),
    ],
)
def test_a_failed_edit_changes_nothing(path, function, arguments, error):
    with pytest.raises(error):
        function(path, *arguments)
    assert read_examples(path) == EXAMPLES


def test_an_examples_file_is_detected_even_if_truncated(path):
    path.write_bytes(path.read_bytes()[:60])
    assert is_examples_file(path)
    path.write_text('{"format": "fontnet network"}')
    assert not is_examples_file(path)
    assert not is_examples_file(path.with_name("missing"))


def test_concurrent_processes_lose_no_example(tmp_path):
    program = (
        "import sys, pathlib\n"
        "from fontnet.recognition.examples_file import TaughtExample, add_examples\n"
        "print(flush=True), input()\n"
        "for index in range(60):\n"
        "    label = sys.argv[2] + str(index)\n"
        "    add_examples(pathlib.Path(sys.argv[1]), [TaughtExample(label, label.encode())])"
    )
    path, pipes = tmp_path / "new/e.json", dict.fromkeys(("stdin", "stdout"), subprocess.PIPE)
    command = [sys.executable, "-c", program, path]
    with (
        subprocess.Popen([*command, "a"], **pipes) as first,
        subprocess.Popen([*command, "b"], **pipes) as second,
    ):
        for process in (first, second):
            process.stdout.readline()
        for process in (first, second):
            process.stdin.write(b"\n")
            process.stdin.close()
    assert (first.returncode, second.returncode, len(read_examples(path))) == (0, 0, 120)
