"""The user's answering program: one process for each input, a few at a time, with no shell."""

from __future__ import annotations

import os
import shlex
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Generator, Iterable, Sequence
from contextlib import ExitStack, suppress
from typing import IO, NamedTuple

from graphmodel.diagnostics import Code, error
from graphmodel.files.text import is_storable
from graphmodel.text.credentials import mask

MAX_OUTPUT_BYTES = 4 * 2**20  # of each stream
_POLL_SECONDS = 0.01
_OUR_SECRETS = ("NEO4J_PASSWORD", "GRAPHMODEL_MCP_TOKEN")
_SHELL_WORDS = {"|", "||", "&&", ";", "<", ">", ">>", "2>", "2>&1", "2>/dev/null"}


class Reply(NamedTuple):
    key: str
    output: str
    failure: str | None  # set unless the program exited with 0, in time and within the limit


def split_command(command: str | Sequence[str]) -> list[str]:
    """Split a command as a POSIX shell would. Only a `~` in the program's name is expanded."""
    try:
        arguments = _words(command) if isinstance(command, str) else list(command)
    except ValueError as cause:
        message = f"the command cannot be split into arguments: {str(cause).lower()}"
        raise error(Code.BAD_USAGE, message, None, "check its quotes") from None
    if not arguments or not arguments[0].strip() or not is_storable(arguments[0]):
        hint = "name a program that reads a prompt on standard input and prints the reply"
        raise error(Code.BAD_USAGE, "the command names no program", None, hint)
    if isinstance(command, str) and (
        found := _SHELL_WORDS.intersection(command.split(), arguments)
    ):
        message = f"the command holds `{min(found)}`, but it is run without a shell"
        raise error(Code.BAD_USAGE, message, None, "put it in a script, or in `sh -c '…'`")
    program = os.path.expanduser(arguments[0])
    if sys.platform == "win32":  # which would look only for an `.exe`, and npm installs a `.cmd`
        program = shutil.which(program) or program
    return [program, *arguments[1:]]


def _words(command: str) -> list[str]:
    words = shlex.shlex(command, posix=True)
    words.whitespace_split, words.commenters = True, ""
    if os.sep == "\\":  # it parts the names of a path, and escapes nothing
        words.escape = ""
    return list(words)


def replies(
    arguments: Sequence[str], inputs: Iterable[tuple[str, str]], jobs: int, timeout: float
) -> Generator[list[Reply], None, None]:
    """Run the program for each (key, standard input) pair.

    Yields the replies that have arrived, about 100 times a second. Closing the generator kills
    the programs that are still running, with their children.
    """
    waiting = iter(inputs)
    running: list[_Process] = []
    try:
        while True:
            while len(running) < jobs and (entry := next(waiting, None)):
                running.append(process := _Process(entry[0], timeout))
                process.start(arguments, entry[1])
            if not running:
                return
            time.sleep(_POLL_SECONDS)
            ended = [(it, reply) for it in running if (reply := it.reply())]
            yield [reply for _, reply in ended]
            for process, _ in ended:
                process.close()
                running.remove(process)
    finally:
        for process in running:
            process.close()


class _Process:
    """One run. It uses temporary files, since a pipe can fill or be held open by a child."""

    def __init__(self, key: str, timeout: float) -> None:
        self.key, self.timeout = key, timeout
        self.deadline = time.monotonic() + timeout
        self.files = ExitStack()
        self.child: subprocess.Popen[bytes] | None = None

    def start(self, arguments: Sequence[str], input: str) -> None:
        try:
            stdin, self.stdout, self.stderr = (self._file() for _ in range(3))
            stdin.write(input.encode())
            stdin.seek(0)
            self.child = subprocess.Popen(
                arguments,
                stdin=stdin,
                stdout=self.stdout,
                stderr=self.stderr,
                env={name: v for name, v in os.environ.items() if name not in _OUR_SECRETS},
                start_new_session=True,
            )
        except OSError as cause:
            message = f"`{arguments[0]}` cannot be started: {cause.strerror}"
            hint = "name a program on PATH or give its path; a script needs `#!` and `chmod +x`"
            raise error(Code.COMMAND_FAILED, message, None, hint) from None

    def reply(self) -> Reply | None:
        assert self.child
        code = self.child.poll()
        sizes = [os.fstat(file.fileno()).st_size for file in (self.stdout, self.stderr)]
        if max(sizes) > MAX_OUTPUT_BYTES:
            return Reply(self.key, "", f"it printed more than {MAX_OUTPUT_BYTES // 2**20} MiB")
        if code is None:
            late = time.monotonic() > self.deadline
            return Reply(self.key, "", f"it timed out after {self.timeout:g} s") if late else None
        output = _content(self.stdout)
        if code == 0:
            return Reply(self.key, output, None)
        how = f"exited with {code}" if code > 0 else f"was ended by signal {-code}"
        complaint = mask(_content(self.stderr).strip() or output.strip())
        last_line = complaint.rpartition("\n")[2][:200]
        return Reply(self.key, "", f"it {how}: {last_line}" if last_line else f"it {how}")

    def close(self) -> None:
        if self.child and self.child.poll() is None:
            with suppress(OSError):
                _kill_with_children(self.child.pid)
            self.child.kill()
            self.child.wait()
        self.files.close()

    def _file(self) -> IO[bytes]:
        return self.files.enter_context(tempfile.TemporaryFile())


def _kill_with_children(pid: int) -> None:
    if sys.platform == "win32":
        subprocess.run(["taskkill", "/f", "/t", "/pid", str(pid)], capture_output=True)
    else:
        os.killpg(pid, signal.SIGKILL)


def _content(file: IO[bytes]) -> str:
    file.seek(0)
    return file.read(MAX_OUTPUT_BYTES).decode(errors="replace")
