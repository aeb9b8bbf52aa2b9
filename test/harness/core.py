"""Tests, the commands that they start, and the loop that runs them."""

import os
import shlex
import shutil
import signal
import subprocess
import tempfile
import time
import traceback
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("FALC_BUILD_DIR") or ROOT / "build").resolve()
FALC = BUILD / "bin/falc"
WORK = BUILD / "test-work"
TIME_LIMIT = 120
EXHAUSTIVE = bool(os.environ.get("FALC_TEST_EXHAUSTIVE"))


class Failed(Exception):
    pass


class Skipped(Exception):
    pass


@dataclass
class Test:
    name: str
    # Takes an empty folder of its own.
    body: Callable[[Path], None]


class Suite:
    """A decorator that makes a function the test PREFIX/FUNCTION."""

    def __init__(self, prefix):
        self._prefix = prefix
        self._tests = []

    def __call__(self, body):
        self._tests.append(Test(f"{self._prefix}/{body.__name__}", body))

    def collect(self):
        return self._tests


def require(condition, message):
    if not condition:
        raise Failed(message)


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return path


def data_file(name):
    """A file among the published graphs and answers, without which the test is skipped."""
    folder = os.environ.get("FALC_TEST_DATA")
    if not folder:
        raise Skipped("FALC_TEST_DATA is not set")
    path = Path(folder).resolve() / name
    require(path.exists(), f"FALC_TEST_DATA has no {name}")
    return path


@dataclass
class Result:
    command: list[str]
    status: int
    stdout: str
    stderr: str

    def require(self, condition, message):
        def clipped(text):
            return text if len(text) < 3000 else f"{text[:2000]}\n...\n{text[-1000:]}"

        streams = "".join(
            f"\n{name}:\n{clipped(text).rstrip()}"
            for name, text in (("stderr", self.stderr), ("stdout", self.stdout[:600]))
            if text
        )
        require(condition, f"{message}\n$ {shlex.join(self.command)}\nstatus {self.status}{streams}")

    def succeeded(self):
        self.require(self.status == 0, "the command failed")
        return self

    def failed_with(self, *texts):
        """A refusal that a user can act on: no crash, no internal error and no results."""
        self.require(0 < self.status < 126, "expected an error status")
        self.require("internal error" not in self.stderr, "an internal error")
        self.require(not self.stdout, "a failure must leave stdout empty")
        for text in texts:
            self.require(text in self.stderr, f"stderr does not say {text!r}")
        return self


def environment(changes):
    """The tests share their caches with each other, but not with the user."""
    caches = {"FALC_CACHE": WORK / "falc-cache", "POCL_CACHE_DIR": WORK / "pocl-cache"}
    return {name: str(value) for name, value in {**os.environ, **caches, **changes}.items()}


def start(*command, env=None, cwd=None):
    return subprocess.Popen(
        [str(word) for word in command],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        env=environment(env or {}),
        cwd=cwd,
        encoding="utf-8",
        errors="replace",
        start_new_session=True,  # So that a time-out ends its children too.
    )


def finish(process, stdin="", limit=TIME_LIMIT):
    with process:
        try:
            stdout, stderr = process.communicate(stdin, timeout=limit)
        except subprocess.TimeoutExpired:
            os.killpg(process.pid, signal.SIGKILL)
            raise Failed(f"no end after {limit} s\n$ {shlex.join(process.args)}") from None
    return Result(process.args, process.returncode, stdout or "", stderr)


def run(*command, env=None, stdin="", cwd=None, limit=TIME_LIMIT):
    return finish(start(*command, env=env, cwd=cwd), stdin, limit)


def falc(*arguments, **options):
    return run(FALC, *arguments, **options)


def _attempt(test):
    start = time.monotonic()
    # The space keeps every test honest about paths.
    folder = Path(tempfile.mkdtemp(prefix="a test ", dir=WORK / "scratch"))
    try:
        test.body(folder)
        outcome, detail = "passed", ""
    except Skipped as reason:
        outcome, detail = "skipped", f": {reason}"
    except Exception as error:
        text = str(error) if isinstance(error, Failed) else traceback.format_exc()
        outcome, detail = "failed", "".join(f"\n    {line}" for line in text.splitlines())
    if outcome != "failed":  # A failed command can be run again by hand.
        shutil.rmtree(folder)
    return outcome, f"{outcome:8}{test.name} ({time.monotonic() - start:.1f} s){detail}"


def run_all(tests, jobs):
    """Prints each outcome and the totals, and says whether nothing failed."""
    (WORK / "scratch").mkdir(parents=True, exist_ok=True)
    outcomes = {}
    pool = ThreadPoolExecutor(jobs)
    try:
        attempts = {pool.submit(_attempt, test): test.name for test in tests}
        for attempt in as_completed(attempts):
            outcomes[attempts[attempt]], report = attempt.result()
            print(report, flush=True)
    finally:
        pool.shutdown(cancel_futures=True)

    failures = sorted(name for name, outcome in outcomes.items() if outcome == "failed")
    if failures:
        print("\nFailed:", *failures, sep="\n  ")
    counts = Counter(outcomes.values())
    print(f"{counts['passed']} passed, {counts['failed']} failed, {counts['skipped']} skipped")
    return not failures
