"""Projects that grow along one axis. Each takes a size, and an edit of 0 for the commit or 1 for the working tree."""

from collections.abc import Callable

from ..models import TRIAGE

Files = dict[str, str]

CLAMPED = "pub fn clamped(n: Int) -> Int { min(max(n, 0), 1_000_000) }\n"
SMALL = "Int in 0..=1_000_000"


def each(size: int, text: Callable[[int], str], between: str = "\n") -> str:
    return between.join(map(text, range(size)))


def spec(*parts: str) -> Files:
    last = 'test "nothing is below zero" { assert clamped(-1) == 0 }\n'
    return {"main.troth": "\n".join([CLAMPED, *parts, last])}


def toll(n: int, edit: int) -> str:
    """An edit changes one in ten."""
    limit = 100 + n + (edit if n % 10 == 0 else 0)
    return f"""/// The toll on road {n}.
pub fn toll_{n}(km: {SMALL}, heavy: Bool) -> Int {{
  if heavy and km > {limit} {{ clamped(km * 3 + {n}) }} else {{ km }}
}}
test "toll {n}" {{ assert toll_{n}({200 + n}, true) == {600 + 4 * n} and toll_{n}(7, false) == 7 }}"""


def functions(size: int, edit: int) -> Files:
    return spec(each(size, lambda n: toll(n, edit)))


def chain(size: int, edit: int) -> Files:
    def link(n: int) -> str:
        below = f"stage_{n // 2}(x)" if n else f"clamped(x + {edit} * 0)"
        return f"fn stage_{n}(x: {SMALL}) -> Int {{ {below} + 1 }}\nshadow stage_{n} {{ assert stage_{n}(1) > 1 }}"

    return spec(each(size, link))


def shared(size: int, edit: int) -> Files:
    """Every check reaches every function, and runs one."""
    arms = each(size, lambda n: f"  {n} => rate_{n}(x)")
    return {"troth.toml": "[policy]\nchanges_checked = true\n"} | spec(
        each(size, lambda n: f"fn rate_{n}(x: {SMALL}) -> Int {{ x + {n} }}"),
        f"pub fn rate(zone: Int, x: {SMALL}) -> Int {{ match zone {{\n{arms}\n  _ => {edit}\n}} }}",
        each(size, lambda n: f'test "zone {n}" {{ assert rate({n}, 1) == {n + 1} }}'),
    )


def checks(size: int, edit: int) -> Files:
    tests = each(size, lambda n: f'test "trip {n}" {{ assert toll_0({n}, false) == clamped({n}) }}')
    return spec(toll(0, edit), tests)


def properties(size: int, edit: int) -> Files:
    text = 'property "p {0}" (km: Int in 0..=90_000) {{ assert toll_0(km + {0}, true) >= km }}'
    return spec(toll(0, edit), each(size, text.format))


def failures(size: int, edit: int) -> Files:
    return spec(each(size, f'property "short {{0}}" (km: {SMALL}) {{{{ assert km < 500 + {{0}} + {edit} }}}}'.format))


def mistakes(size: int, edit: int) -> Files:
    return spec(each(size, lambda n: toll(n, edit).replace(f"assert toll_{n}", f"assert tool_{n}")))


def files(size: int, edit: int) -> Files:
    roads = {f"area_{n % 20}/road_{n}.troth": f"use main.{{clamped}}\n{toll(n, edit)}\n" for n in range(size)}
    return {**spec(), **roads}


def imports(size: int, edit: int) -> Files:
    roads = {f"road_{n}.troth": f"use main.{{clamped}}\n{toll(n, edit)}\n" for n in range(size)}
    uses = each(size, lambda n: f'use road_{n}.{{toll_{n}}}\ntest "free {n}" {{ assert toll_{n}(0, true) == 0 }}')
    return {**spec(uses), **roads}


def rules(size: int, edit: int) -> Files:
    table = each(size, lambda n: f"  rule r{n} when zone == {n // 4} and grams < {(n % 4 + 1) * 500} => {n}")
    head = f"pub decision postage(zone: {SMALL}, grams: {SMALL}) -> Int"
    tests = each(size, lambda n: f'test "parcel {n}" {{ assert postage({n // 4}, {n % 4 * 500}) == {n} }}')
    return spec(f"{head} {{\n{table}\n  default => {-1 - edit}\n}}", tests)


def variants(size: int, edit: int) -> Files:
    arms = each(size, lambda n: f"  Port{n} => {n + (edit if n == 1 else 0)}")
    return spec(
        f"pub enum Port {{ {each(size, 'Port{}'.format, ', ')} }}",
        f"pub fn dues(port: Port) -> Int {{ match port {{\n{arms}\n}} }}",
        f'guarantee "dues grow" (port: Port, tons: {SMALL}) {{ dues(port) + tons >= tons }}',
    )


def fields(size: int, edit: int) -> Files:
    total = each(size, "  total += form.box_{}".format)
    return spec(
        f"pub type Form {{ {each(size, f'box_{{}}: {SMALL}'.format, ', ')} }}",
        f"pub fn total(form: Form) -> Int {{\n  var total = {edit}\n{total}\n  total\n}}",
        'guarantee "no less than a part" (form: Form) { total(form) >= form.box_0 }',
    )


def statements(size: int, edit: int) -> Files:
    steps = each(size, lambda n: f"  let v{n + 1} = if v{n} > {n * 7} {{ v{n} - 1 }} else {{ v{n} + 2 }}")
    body = f"pub fn worksheet(v0: {SMALL}) -> Int {{\n{steps}\n  v{size} + {edit}\n}}"
    return spec(body, 'test "a worksheet" { assert worksheet(5) > 0 }')


def table(size: int, edit: int) -> Files:
    entries = each(size, lambda n: f'  "code {n}": {n * 3 + 1},')
    return spec(
        f"const RATES = {{\n{entries}\n}}",
        f"pub fn rate(code: String) -> Int {{ RATES.get(code).unwrap_or({edit}) }}",
        'property "never negative" (code: String) { assert rate(code) >= 0 }',
    )


def types(size: int, edit: int) -> Files:
    def kind(n: int) -> str:
        return f"""pub enum State{n} {{ Open, Held(Int), Shut }}
pub type Case{n} {{ state: State{n}, tags: List[String], fee: Option[Int] }}
pub fn is_open_{n}(cases: List[Case{n}]) -> Bool {{ cases.any(|it| it.state == Open) or cases.len() > {9 + edit} }}
test "case {n}" {{ assert is_open_{n}([Case{n} {{ state: Open, tags: [], fee: None }}]) }}"""

    return spec(each(size, kind))


def claims(size: int, edit: int) -> Files:
    def claim(n: int) -> str:
        return f"""requirement "R-{n}" must "Road {n} is paid for"
guarantee "paid {n}" covers "R-{n}" verify by test "toll {n}"
guarantee "never less {n}" (km: Int in 0..=90_000) covers "R-{n}" {{ toll_{n}(km, true) >= km }}"""

    return spec(each(size, lambda n: f"{toll(n, edit)}\n{claim(n)}"))


def requirements(size: int, edit: int) -> Files:
    text = "### Requirement {0}: Road {0} [MUST]\n**Implementation:** `main.troth::toll_{0}`\n"
    text += "**Tests:** `main.troth::toll {0}`\n"
    return {**functions(size, edit), "openspec/specs/roads/spec.md": each(size, text.format)}


def actions(size: int, edit: int) -> Files:
    def shelf(n: int) -> str:
        return f"""store Shelf{n}: Crate by id
action stock_{n}(id: Int in 0..=3, units: Int in 1..={50 + edit}) creates Shelf{n} {{
  Shelf{n}.insert(Crate {{ id, units }})
}}
guarantee "shelf {n}" {{ Shelf{n}.all().all(|crate| crate.units > 0) }}"""

    return spec("type Crate { id: Int, units: Int }", each(size, shelf))


def one_store(size: int, edit: int) -> Files:
    text = "action stock_{0}(id: Int in 0..=9) creates Shelf {{ Shelf.insert(Crate {{ id, units: {0} + 1 }}) }}"
    claim = f'guarantee "stocked" {{ Shelf.all().all(|crate| crate.units > {-edit}) }}'
    return spec("type Crate { id: Int, units: Int }\nstore Shelf: Crate by id", each(size, text.format), claim)


def records(size: int, edit: int) -> Files:
    fill = f"for id in 0..{size} {{ stock(id * 7919 % {size + 1}) }}"
    return spec(
        "type Crate { id: Int, units: Int }\nstore Shelf: Crate by id\nevent Stocked { id: Int }",
        "action stock(id: Int) creates Shelf emits Stocked {",
        f"  Shelf.insert(Crate {{ id, units: {edit} }})\n  emit Stocked {{ id }}\n}}",
        f'test "a full shelf" {{\n  {fill}\n  assert Shelf.all().len() == {size}\n}}',
    )


def rows(ending: str, size: int, edit: int) -> Files:
    row = '{{"km": {0}, "note": "trip {0}"}}' if ending == "jsonl" else "{0},trip {0}"
    head = f'evaluation "trips" (km: Int, note: String) dataset "rows.{ending}" require fit >= 0.{5 - edit}'
    data = ("" if ending == "jsonl" else "km,note\n") + each(size, row.format)
    return {**spec(f"{head} {{ measure fit = km % 9 > 0 and note.len() > 0 }}"), f"rows.{ending}": data}


def asking_tests(size: int, edit: int) -> Files:
    return spec(TRIAGE, each(size, lambda n: f'test "ticket {n}" {{ assert triage("Till {n}").level > {edit} }}'))


def asking_rows(size: int, edit: int) -> Files:
    head = f'evaluation "e" (text: String) dataset "rows.jsonl" require recall >= 0.{5 - edit}'
    body = "{ measure recall = triage(text).urgent }"
    return {**spec(TRIAGE, f"{head} {body}"), "rows.jsonl": each(size, '"Till {} is down"'.format)}


def reviews(size: int, edit: int) -> Files:
    return spec(each(size, 'guarantee "read {0}" verify by review "sign-off {0}"'.format))


def reviewed_files(size: int, edit: int) -> Files:
    claim = 'guarantee "read {0}" verify by review "sign-off"\n'
    roads = {f"road_{n}.troth": f"use main.{{clamped}}\n{toll(n, 0)}\n{claim.format(n)}" for n in range(size)}
    return {**spec(), **roads, "troth.toml": "[policy]\nindependent_approver = true\nchanges_checked = true\n"}


def one_spec(size: int, edit: int) -> Files:
    return reviews(1, edit)


BOUND = {
    "python": ("code{}.py", "{1}", "def fare_{0}(km: int) -> int:\n    return km * 2 + {0}\n", "fare_{0}"),
    "typescript": (
        "code{}.ts",
        "{1}",
        "export function fare{0}(km: number): number {{ return km * 2 + {0}; }}",
        "fare{0}",
    ),
    "java": (
        "Code{}.java",
        "public class Code{0} {{\n{1}\n}}",
        "public static long fare{0}(long km) {{ return km * 2 + {0}; }}",
        "Code{1}.fare{0}",
    ),
    "csharp": (
        "Code{}.cs",
        "public static class Code{0} {{\n{1}\n}}",
        "public static long Fare{0}(long km) => km * 2 + {0};",
        "Code{1}.Fare{0}",
    ),
    "go": ("code{}.go", "package fares\n{1}", "func Fare{0}(km int) int {{ return km*2 + {0} }}", "Fare{0}"),
}


def bound(language: str, apart: bool, size: int, edit: int) -> Files:
    """With `apart`, each function has a spec and a source file of its own."""
    name, wrapper, code, reference = BOUND[language]
    project = {"go.mod": "module fares\n\ngo 1.22\n"} if language == "go" else {}
    for file, members in enumerate([[n] for n in range(size)] if apart else [list(range(size))]):
        source = wrapper.format(file, "\n".join(map(code.format, members)))
        project[name.format(file)] = source + "\n" * (1 + edit * (file == 0))
        project[f"fares_{file}.troth"] = "\n".join(
            f"fn fare_{n}(km: {SMALL}) -> Int {{ km * 2 + {n} }}\n"
            f'impl fare_{n} {{ {language} "{name.format(file)}:{reference.format(n, file)}" }}'
            for n in members
        )
    return project


def drafts(size: int, edit: int) -> Files:
    python = "@dataclass\nclass Trip{0}:\n    km: int\n\ndef fare_{0}(trip: Trip{0}) -> int:\n    return trip.km\n"
    typescript = "export interface Trip{0} {{ km: number }}\n"
    typescript += "export function fare{0}(trip: Trip{0}): number {{ return trip.km; }}"
    return {
        "code.py": "from dataclasses import dataclass\n" + each(size, python.format),
        "code.ts": each(size, typescript.format),
    }


FOREIGN = {
    "thunder": (
        "mission Roads\n",
        "decision Toll{0}\n  inputs\n    km\n  rule far\n    when km > {0}\n    return Dear\n"
        "  default\n    return Cheap\n"
        "test Toll{0}\n  case near\n    given km 0\n    expect Cheap\n"
        "guarantee road {0} is paid\n  verify test Toll{0}",
    ),
    "tl": (
        "",
        "type Trip{0} {{\n  km: int\n}}\nfn toll{0}(km: int): int {{\n  return km + {0}\n}}\n"
        'test "toll {0}" {{\n  assert toll{0}(0) == {0}\n}}',
    ),
    "nano": (
        "",
        "struct Trip{0} {{ km: int }}\nfn toll{0}(legs: array<int>) -> int {{\n"
        "    let trip: Trip{0} = Trip{0} {{ km: (at legs 0) }}\n    return (+ trip.km {0})\n}}\n"
        "shadow toll{0} {{ assert (== (toll{0} [0]) {0}) }}",
    ),
    "mvl": (
        "",
        "type Trip{0} = struct {{ km: Int }}\nfn toll{0}(trip: Trip{0}) -> Int {{ trip.km + {0} }}\n"
        "test fn road{0}() -> Unit {{ assert_eq(toll{0}(Trip{0} {{ km: 0 }}), {0}) }}",
    ),
    "carrot": (
        "",
        "model Trip{0} {{\n  id: UUID {{ primary }}\n  km: Int\n}}\nstore Trip{0} {{ model: Trip{0} }}\n"
        'test "trip {0}" {{\n  given store.Trip{0} {{ id: "t", km: {0} }}\n  asserts store.Trip{0}("t").km == {0}\n}}',
    ),
}


def foreign(ending: str, size: int, edit: int) -> Files:
    head, item = FOREIGN[ending]
    return {f"main.test.{ending}": head + each(size, item.format) + "\n"}
