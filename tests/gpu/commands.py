"""Commands that end by a deadline."""

import shlex
import subprocess
import tempfile
import time

GRACE_SECONDS = 5


class Failed(Exception):
    def __init__(self, reason, command=(), output=""):
        super().__init__(reason)
        self.command, self.output = shlex.join(command), output

    def details(self):
        """The command, and both ends of its output."""
        lines = self.output.splitlines()
        if len(lines) > 24:
            lines = [*lines[:12], "...", *lines[-12:]]
        return "".join(f"\n    {line[:300]}" for line in [self.command, *lines] if line)


def run(command, environment, deadline):
    """Gives all that the command printed. `deadline` is on the clock of time.monotonic."""
    words, seconds = list(map(str, command)), deadline - time.monotonic()
    if seconds <= 0:
        raise Failed("no time was left for it")
    # A file, since a rank that outlives mpiexec would hold a pipe open.
    with tempfile.TemporaryFile("w+", errors="replace") as log:
        streams = {"stdin": subprocess.DEVNULL, "stdout": log, "stderr": log}
        try:
            process = subprocess.Popen(words, env=environment, **streams)
        except OSError as error:
            raise Failed(f"{words[0]}: {error.strerror}") from None
        try:
            status = process.wait(seconds)
            reason = f"status {status}" if status else None
        except subprocess.TimeoutExpired:
            reason = f"stopped after {seconds:.0f} s"
            stop(process)
        log.seek(0)
        output = log.read()
    if reason:
        raise Failed(reason, words, output)
    return output


def stop(process):
    """Ninja and mpiexec end their children when they are asked to end."""
    process.terminate()
    try:
        process.wait(GRACE_SECONDS)
    except subprocess.TimeoutExpired:
        process.kill()
