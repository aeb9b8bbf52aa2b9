"""The examples in docs/*.md.

A `fal` block goes through `falc check`, inside a `main` with a `Graph g` and a `Point source` if it has no
`main` of its own. It must get exactly the diagnostics that its `// error: NAME` comments name.

A block that follows a line ending in `FILE`: is saved under that name instead. In a `console` block each
`$ falc ...` is run beside those files and must print the lines below it, where `...` stands for any lines.
"""

import re
import shlex
from functools import partial

from harness.compare import DIAGNOSTIC
from harness.core import ROOT, Test, falc, require

BLOCK = re.compile(r"(?:`([\w.]+\.\w+)`:\n\n)?^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)


def _check_example(text, folder):
    if not re.search(r"\bmain\(", text):
        text = f"void main(Graph g, Point source) {{\n{text}}}\n"
    path = folder / "example.fal"
    path.write_text(text)
    result = falc("check", path)
    wanted = set(re.findall(r"// error: (\w+)", text))
    reported = {name for *_, name in DIAGNOSTIC.findall(result.stderr)}
    result.require(reported == wanted and result.status == bool(wanted), f"expected {wanted} from:\n{text}")


def _run_commands(text, folder):
    for command in text.split("$ ")[1:]:
        line, *lines = command.splitlines()
        program, *arguments = shlex.split(line)
        require(program == "falc", f"only falc can be run: {line}")
        result = falc(*arguments, cwd=folder, env={"NO_COLOR": 1})
        pattern = "".join("(?:.*\n)*" if each.strip() == "..." else re.escape(each) + "\n" for each in lines)
        result.require(re.fullmatch(pattern, result.stderr + result.stdout), f"the page says:\n$ {command}")


def _check_page(blocks, folder):
    for name, language, text in blocks:
        if name:
            (folder / name).write_text(text)
        elif language == "fal":
            _check_example(text, folder)
        elif language == "console":
            _run_commands(text, folder)


def collect():
    for page in sorted((ROOT / "docs").glob("*.md")):
        blocks = BLOCK.findall(page.read_text(encoding="utf-8"))
        if any(language in ("fal", "console") for _, language, _ in blocks):
            yield Test(f"docs/{page.stem}", partial(_check_page, blocks))
