"""Mutants a second, from start to score. Troth mutates the model, mutmut Python, and Stryker JavaScript."""

import json
import shutil
from collections.abc import Iterator
from pathlib import Path

from .measure import PEERS, TROTH, Command, peak_megabytes, report, run, side_by_side
from .startup import decisions
from .table import Line, milliseconds, rounded

FUNCTIONS = range(20)
QUANTITIES = (1, 12, 60)
QUICKLY = ["--mutate", "--no-killing-inputs"]

# One pricing rule in each language, with {n} to tell its copies apart, and an example of it.
TROTH_RULE = """fn price_{n}(cents: Int, quantity: Int, member: Bool) -> Int {{
  var total = cents * quantity
  if quantity >= 1{n} and member {{ total = total - total / 10 }}
  if total > 50{n}0 {{ return total }}
  total + 499
}}
"""
PYTHON_RULE = """def price_{n}(cents, quantity, member):
    total = cents * quantity
    if quantity >= 1{n} and member:
        total = total - total // 10
    if total > 50{n}0:
        return total
    return total + 499
"""
JAVASCRIPT_RULE = """exports.price_{n} = function (cents, quantity, member) {{
  let total = cents * quantity;
  if (quantity >= 1{n} && member) total = total - Math.trunc(total / 10);
  if (total > 50{n}0) return total;
  return total + 499;
}};
"""
TROTH_EXAMPLE = 'test "{n} of {quantity}" {{ assert price_{n}(250, {quantity}, true) == {price} }}\n'
PYTHON_EXAMPLE = "def test_{n}_of_{quantity}(): assert pricing.price_{n}(250, {quantity}, True) == {price}\n"
JAVASCRIPT_EXAMPLE = 'it("{n} of {quantity}", () => assert.equal(pricing.price_{n}(250, {quantity}, true), {price}));\n'


def rules(template: str) -> str:
    return "".join(template.format(n=n) for n in FUNCTIONS)


def examples(template: str) -> str:
    def price(n: int, quantity: int) -> int:
        total = 250 * quantity
        total -= total // 10 if quantity >= int(f"1{n}") else 0
        return total if total > int(f"50{n}0") else total + 499

    return "".join(template.format(n=n, quantity=q, price=price(n, q)) for n in FUNCTIONS for q in QUANTITIES)


def mutmut(folder: Path) -> tuple[float, int]:
    (folder / "tests").mkdir()
    (folder / "pricing.py").write_text(rules(PYTHON_RULE))
    (folder / "tests/test_pricing.py").write_text("import pricing\n" + examples(PYTHON_EXAMPLE))
    (folder / "setup.cfg").write_text("[mutmut]\nsource_paths=pricing.py\n")
    seconds, _ = run([PEERS / "python/bin/mutmut", "run"], folder)
    outcomes = json.loads((folder / "mutants/pricing.py.meta").read_text())["exit_code_by_key"].values()
    assert 1 in outcomes and None not in outcomes
    shutil.rmtree(folder / "mutants")
    return seconds, len(outcomes)


def stryker(folder: Path) -> tuple[float, int]:
    (folder / "test").mkdir()
    (folder / "node_modules").symlink_to(PEERS / "node_modules")
    (folder / "pricing.js").write_text(rules(JAVASCRIPT_RULE))
    imports = 'const assert = require("node:assert"), pricing = require("../pricing.js");\n'
    (folder / "test/pricing.js").write_text(imports + examples(JAVASCRIPT_EXAMPLE))
    options = ["--testRunner", "mocha", "--mutate", "pricing.js", "--reporters", "json", "--logLevel", "error"]
    seconds, _ = run([PEERS / "node_modules/.bin/stryker", "run", *options], folder)
    files = json.loads((folder / "reports/mutation/mutation.json").read_text())["files"]
    return seconds, len(files["pricing.js"]["mutants"])


def mutating(spec: str) -> Command:
    return [TROTH, "test", spec, *QUICKLY]


def mutants_in(spec: str, folder: Path) -> int:
    return len(report(["test", spec, *QUICKLY], folder)[1]["mutation"]["mutants"])


def mutants(folder: Path) -> Iterator[Line]:
    (folder / "m1.troth").write_text(rules(TROTH_RULE) + examples(TROTH_EXAMPLE))
    (folder / "t3.troth").write_text(decisions(1, 50, 200))
    (folder / "large.troth").write_text(decisions(240, 20, 40))
    m1, t3, large = map(mutating, ["m1.troth", "t3.troth", "large.troth"])
    (seconds,), count = side_by_side([m1], folder, 30), mutants_in("m1.troth", folder)
    ours = f"{rounded(count / seconds)}/s ({count} mutants)"
    for name, peer in {"mutmut, on Python": mutmut, "Stryker, on JavaScript": stryker}.items():
        their_seconds, their_count = peer(folder)
        theirs = their_count / their_seconds
        beside = f"{name}: {rounded(theirs)}/s ({their_count} mutants)"
        yield Line("M1", ours, beside, f"{rounded(count / seconds / theirs)} times its rate")
    searching, _ = run([TROTH, "test", "m1.troth", "--mutate"], folder)
    yield Line("M1, finding killing inputs from cold", milliseconds(searching))
    yield Line("T3", f"{milliseconds(*side_by_side([t3], folder, 10))} ({mutants_in('t3.troth', folder)} mutants)")
    cost = f"{milliseconds(run(large, folder)[0])}, {peak_megabytes([*large, '--json'], folder):.0f} MB"
    yield Line(f"{mutants_in('large.troth', folder):,} mutants", cost)


def probes(folder: Path) -> Iterator[Line]:
    (folder / "t2.troth").write_text(decisions(200, 20, 50))
    model = Path(__file__).parents[1] / "properties/model.troth"
    works: dict[str, Command] = {
        "P1": [model, "--pattern", "P1", "--cases", "3000000"],
        "P2": [model, "--pattern", "P2", "--cases", "30000"],
        "T2": ["t2.troth"],
    }
    for name, arguments in works.items():
        plain, probed = side_by_side([[TROTH, "test", *arguments, *more] for more in ([], ["--coverage"])], folder, 5)
        ratio = f"{probed / plain:.2g} times as long"
        yield Line(f"{name} with `--coverage`", milliseconds(probed), f"without: {milliseconds(plain)}", ratio)
