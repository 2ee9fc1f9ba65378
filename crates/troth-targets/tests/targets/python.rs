//! Python as teams write it.

use std::os::unix::fs::{PermissionsExt, symlink};
use std::{fs, process};

use troth_targets::{Language, Settings};

use crate::support::{Project, assert_replies, call, tools};

const ORDER: &str = r#"["o-1", 1, [["2.5", 2]]]"#;

fn project(code: &str) -> Project {
    let project = Project::new(Language::Python);
    project.write("app.py", code);
    project
}

#[test]
fn undeclared_values_are_plain() {
    let code = "
import copy
def show(value): return repr(value)
def both_ways(order): return copy.deepcopy(order).items[0]['unit_price'] * order['items'][0].quantity
def same(value): return value
";
    project(code).check(&[
        ("app.py:both_ways", "order: Order -> decimal", ORDER, r#""5.0""#),
        ("app.py:same", "order: Order -> Order", ORDER, r#"["o-1",1,[["2.5",2]]]"#),
        ("app.py:show", "tier: Tier -> string", "1", r#""'Gold'""#),
        ("app.py:show", "standing: Standing -> string", "1", r#""'overdue'""#),
        ("app.py:show", "figure: Figure -> string", "[1, 2]", r#""{'Circle': [2]}""#),
        ("app.py:same", "figure: Figure -> Figure", "[2, 3, 4]", "[2,3,4]"),
        ("app.py:same", "figure: Figure -> Figure", "[0]", "[0]"),
        ("app.py:same", "n: int -> int", "-9223372036854775808", "-9223372036854775808"),
        ("app.py:same", "x: float -> int", "1.5", "unfit: *1.5"),
        ("app.py:same", "day: date -> date", r#""0000-01-01""#, "out of range: *"),
    ]);
}

#[test]
fn the_standard_library_is_callable() {
    project("").check(&[
        ("textwrap:shorten", "text: string, width: int -> string", r#""one two three", 10"#, r#""one [...]""#),
        ("textwrap:shorten", "s: string, w: int, placeholder: string -> string", r#""one two", 5, "~""#, r#""one~""#),
        ("urllib.parse:quote", "text: string -> string", r#""a b/c""#, r#""a%20b/c""#),
        ("urllib.parse:quote", "text: string, safe: option(string) -> string", r#""a/b", null"#, r#""a/b""#),
        ("builtins:max", "a: int, b: int -> int", "1, 2", "2"),
        ("builtins:sorted", "items: list(int), reverse: bool -> list(int)", "[1, 2], true", "[2,1]"),
        ("builtins:str.upper", "text: string -> string", r#""a""#, r#""A""#),
        ("datetime:date.fromordinal", "n: int -> date", "1", r#""0001-01-01""#),
        ("math:factorial", "n: int -> int", "3000", "unfit: *"),
        ("textwrap:shortn", "-> int", "", "blocked: *did you mean `shorten`?"),
        ("no_such_module:f", "-> int", "", "blocked: *no_such_module*"),
        ("missing.py:f", "-> int", "", "blocked: cannot open *missing.py*"),
        ("app.py", "-> int", "", "blocked: *`path:name`"),
    ]);
}

#[test]
fn annotations_are_read_however_they_are_written() {
    let code = r#"
from __future__ import annotations
import functools
from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated, NewType, Optional
import attrs
if TYPE_CHECKING:
    from kinds import Item
    from nowhere import Unknown
Price = NewType("Price", float)
def logged(function):
    @functools.wraps(function)
    def wrapper(*arguments, **keywords): return function(*arguments, **keywords)
    return wrapper
@logged
def names(items: Sequence[Item], other: Unknown[int] | None, price: Annotated[Optional[Price], "x"]) -> Unknown:
    return [type(value).__name__ for value in (items[0], other, price)]
@attrs.define
class Person:
    full_name: str
    nickname: str = attrs.Factory(lambda: "none given")
class Tools:
    @staticmethod
    def nickname(person: Person): return person.nickname
    @classmethod
    def name(cls, suffix="!"): return cls.__name__ + suffix
class Needy:
    def __init__(self, database): pass
    def run(self): pass
def stops(): return next(iter([]))
def quits(): raise SystemExit(4)
def lazy(): yield 1 / 0
"#;
    let mut project = project(code);
    project.write("kinds.py", "class Item:\n    def __init__(self, quantity, unit_price: float): pass\n");
    let signature = "items: list(Item), other: int, price: option(decimal) -> list(string)";
    project.check(&[
        ("app.py:names", signature, r#"[["1", 1]], 1, "1.5""#, r#"["Item","int","float"]"#),
        ("app.py:Tools.nickname", "person: Person -> string", r#"["Ada", null]"#, r#""none given""#),
        ("app.py:Tools.name", "suffix: option(string) -> string", "null", r#""Tools!""#),
        ("app.py:Needy.run", "-> unit", "", "blocked: *`database`*`self`"),
        ("app.py:stops", "-> int", "", "failed: StopIteration*"),
        ("app.py:lazy", "-> unit", "", "failed: ZeroDivisionError*"),
        ("app.py:quits", "-> int", "", "failed: SystemExit: 4*app.py*"),
    ]);
}

#[test]
fn pydantic_models_are_validated() {
    let code = r#"
from decimal import Decimal
from typing import Literal
from pydantic import BaseModel, ConfigDict, Field, PositiveInt
from pydantic.alias_generators import to_camel
class Item(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel, strict=True)
    unit_price: Decimal
    quantity: PositiveInt
class Order(BaseModel):
    reference: str = Field(alias="order_id")
    tier: Literal["standard", "gold"]
    items: list[Item]
class Person(BaseModel):
    full_name: str
    nickname: str = "none given"
def same(order: Order): return order
def nickname(person: Person): return person.nickname
def invalid(): return Person()
"#;
    project(code).check(&[
        ("app.py:same", "order: Order -> Order", ORDER, r#"["o-1",1,[["2.5",2]]]"#),
        ("app.py:same", "order: Order -> Order", r#"["o", 0, [["1", 0]]]"#, "failed: ValidationError*greater than 0*"),
        ("app.py:nickname", "person: Person -> string", r#"["Ada", null]"#, r#""none given""#),
        ("app.py:invalid", "-> Person", "", "failed: ValidationError*"),
    ]);
}

#[test]
fn a_django_project_is_set_up_and_reset() {
    let mut project = Project::from_fixture(Language::Python, "django");
    project.settings.env.insert("DJANGO_SETTINGS_MODULE".into(), "site_config.settings".into());
    project.check(&[("shop/services.py:label", "tier: Tier -> string", "1", "blocked: AppRegistryNotReady*")]);
    project.settings.setup = Some("django.setup".into());
    project.check(&[
        ("shop/services.py:label", "tier: Tier -> string", "1", r#""Gold""#),
        ("shop/models.py:Item.cost", "item: Item -> decimal", r#"["2.5", 2]"#, r#""5.0""#),
    ]);
    project.settings.setup = Some("site_config/testing.py:set_up".into());
    project.settings.reset = Some("site_config.testing:reset".into());
    project.bind("shop/services.py:stock", "item: Item -> list(Item)");
    let worker = &mut project.target().connect();
    assert_replies(&call(worker, 0, &[r#"["1", 1]"#, r#"["2", 2]"#], true), &[r#"[["1.00",1]]"#, r#"[["2.00",2]]"#]);
    assert_replies(&call(worker, 0, &[r#"["3", 3]"#], false), &[r#"[["2.00",2],["3.00",3]]"#]);
}

#[test]
fn packages_load_under_their_own_names() {
    let mut project = project("");
    let name = "def name(): return __name__\n";
    project.write("service/src/shop/__init__.py", "");
    project.write("service/src/shop/rates.py", "");
    project.write("service/src/shop/billing/fees.py", &format!("from .. import rates\nimport shop.rates\n{name}"));
    project.write("loose/rates.py", "");
    project.write("loose/fees.py", &format!("from . import rates\n{name}"));
    project.write("scripts/sibling.py", "");
    project.write("scripts/odd-name.py", &format!("import sibling\n{name}"));
    project.write("os.py", name);
    project.write("broken.py", "import os\nos._exit(9)");
    project.check(&[
        ("broken.py:name", "-> string", "", "blocked: while loading, *9*"),
        ("service/src/shop/billing/fees.py:name", "-> string", "", r#""shop.billing.fees""#),
        ("loose/fees.py:name", "-> string", "", r#""loose.fees""#),
        ("scripts/odd-name.py:name", "-> string", "", r#""*odd-name_py""#),
        ("os.py:name", "-> string", "", r#""*os_py""#),
    ]);
    assert!(!project.root.join("loose/__pycache__").exists());
}

#[test]
fn each_binding_runs_its_own_code() {
    let mut project = project("");
    for (version, rate) in [("v1", 1), ("v2", 2)] {
        project.write(&format!("{version}/fees.py"), "import rates\ndef fee(): return rates.RATE\n");
        project.write(&format!("{version}/rates.py"), &format!("RATE = {rate}"));
    }
    project.write("next/shop/till.py", "import shop\ndef rate(): return shop.RATE\n");
    project.write("next/shop/__init__.py", "RATE = 4");
    project.write("shop/__init__.py", "RATE = 3");
    project.write("tax.py", "def tax(): return 1");
    project.write("tax/__init__.py", "def tax(): return 2");
    project.check(&[
        ("v1/fees.py:fee", "-> int", "", "1"),
        ("v2/fees.py:fee", "-> int", "", "2"),
        ("next/shop/till.py:rate", "-> int", "", "4"),
        ("tax.py:tax", "-> int", "", "blocked: *tax/__init__.py, which hides *tax.py"),
    ]);
}

#[test]
fn folders_that_agree_on_every_name_share_state() {
    let mut project = project("items = []");
    project.write("sales/put.py", "import app\ndef put(): app.items.append(1)\n");
    project.write("stock/count.py", "import app\ndef count(): return len(app.items)\n");
    project.check(&[("sales/put.py:put", "-> unit", "", "null"), ("stock/count.py:count", "-> int", "", "1")]);
}

#[test]
fn slow_calls_are_no_hang_but_one_that_needs_earlier_calls_is() {
    let code = "
import threading, time
pool = threading.Semaphore(20)
def slow(seconds): time.sleep(seconds)
def leaky(seconds): pool.acquire(); time.sleep(seconds)
";
    let mut project = project(code);
    project.settings.call_seconds = 2.0;
    project.bind("app.py:slow", "seconds: float -> unit");
    project.bind("app.py:leaky", "seconds: float -> unit");
    let worker = &mut project.target().connect();
    assert_replies(&call(worker, 0, &["0.55"; 4], true), &["null"; 4]);
    assert_replies(&call(worker, 1, &["0"; 16], true), &["null"; 16]);
    assert_replies(&call(worker, 1, &["0"; 5], true)[4..], &["unrepeatable: *hung"]);
}

#[test]
fn bytecode_from_the_same_second_is_not_trusted() {
    let mut project = project("def n(): return 1\n");
    let path = project.root.join("app.py");
    let python = project.settings.runtime.clone().unwrap();
    assert!(process::Command::new(python).args(["-m", "py_compile"]).arg(&path).status().unwrap().success());
    let written = path.metadata().unwrap().modified().unwrap();
    project.write("app.py", "def n(): return 2\n");
    fs::File::open(&path).unwrap().set_modified(written).unwrap();
    project.check(&[("app.py:n", "-> int", "", "2")]);
}

#[test]
fn the_clock_can_be_frozen() {
    let code = "
import time
from datetime import date, datetime, timezone
def now(): return datetime.now(timezone.utc), datetime.now(), date.today(), int(time.time())
";
    let mut project = project(code);
    project.settings.clock = Some("2001-09-09T01:46:40Z".parse().unwrap());
    let expected = r#"["2001-09-09T01:46:40Z","2001-09-09T01:46:40Z","2001-09-09",1000000000]"#;
    project.check(&[("app.py:now", "-> tuple(instant, instant, date, int)", "", expected)]);
}

#[test]
fn a_shim_is_run_once_and_a_stalled_or_missing_runtime_is_named() {
    let mut project = project("import pydantic\ndef n(): return 1\n");
    symlink(tools().join("python"), project.root.join("environment")).unwrap();
    project.write("shims/python", "#!/bin/sh\necho run >> runs\nexec environment/bin/python \"$@\"\n");
    fs::set_permissions(project.root.join("shims/python"), fs::Permissions::from_mode(0o755)).unwrap();
    project.settings.runtime = Some("shims/python".into());
    project.check(&[("app.py:n", "-> int", "", "1")]);
    project.check(&[("app.py:n", "-> int", "", "1")]);
    assert_eq!(fs::read_to_string(project.root.join("runs")).unwrap(), "run\n");

    project.write("shims/python", "#!/bin/sh\nsleep 60\n");
    project.settings.build_seconds = 0.5;
    project.check(&[("app.py:n", "-> int", "", "blocked: *more than 0.5 s*`build_seconds`*")]);

    let settings = Settings { runtime: Some("nowhere/python".into()), ..Settings::default() };
    let missing = troth_targets::toolchain(Language::Python, &settings, &project.root).unwrap_err();
    assert!(missing.to_string().contains("[targets.python]"), "{missing}");
}
