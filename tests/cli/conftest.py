from typing import NamedTuple

import pytest

from fontnet.cli import main


class CommandResult(NamedTuple):
    status: int
    stdout: str
    stderr: str


@pytest.fixture
def run_command(capsys, tmp_path, monkeypatch):
    """Run the command line in this process, in an empty working directory."""
    monkeypatch.chdir(tmp_path)

    def run_command(*arguments):
        with pytest.raises(SystemExit) as exit_info:
            main([*map(str, arguments)])
        return CommandResult(exit_info.value.code, *capsys.readouterr())

    return run_command
