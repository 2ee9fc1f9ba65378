//! Specs against code that is built on real Python frameworks.

use serde_json::json;

use crate::support::{Folder, repository};

#[test]
fn pydantic_models_are_built_and_validated() {
    let code = r#"
from decimal import Decimal
from typing import Literal, Optional
from pydantic import BaseModel, Field

class Line(BaseModel):
    unit_price: Decimal = Field(ge=0, decimal_places=2)
    quantity: int = Field(gt=0)

class Cart(BaseModel):
    lines: list[Line]
    coupon: Optional[Literal["half"]] = None

class Bill(BaseModel):
    total: Decimal
    currency: str = "EUR"

def bill(cart: Cart) -> Bill:
    total = sum((line.unit_price * line.quantity for line in cart.lines), Decimal(0))
    return Bill(total=round(total / 2, 2) if cart.coupon else total)
"#;
    let spec = r#"
enum Coupon { Half }
type Line { unit_price: Decimal in 0..=1000 where it.places() <= 2, quantity: Int in 1..=9 }
type Cart { lines: List[Line], coupon: Option[Coupon] }
type Bill { total: Decimal }
fn bill(cart: Cart) -> Bill {
  let total = cart.lines.map(|line| line.unit_price * line.quantity).sum()
  Bill { total: if cart.coupon.is_some() { (total / 2).round(2) } else { total } }
}
impl bill { python "shop.py:bill" }"#;
    let folder = Folder::with(&[("shop.py", code), ("a.troth", spec)]);
    let cart = json!({"lines": [{"unit_price": "0.01", "quantity": 1}], "coupon": "Half"});
    folder.troth("test").exits(1).has(json!({"kind": "conformance", "counterexample": {"cart": cart}}));
    folder.replace("a.troth", ".round(2)", ".round_even(2)");
    folder.troth("test --strict").exits(0);
}

#[test]
fn a_django_project_starts_each_case_with_an_empty_database() {
    let folder = Folder::copy_of(&repository().join("crates/troth-targets/tests/fixtures/django"));
    let settings = r#"
[targets.python]
env = { DJANGO_SETTINGS_MODULE = "site_config.settings" }
setup = "site_config/testing.py:set_up"
reset = "site_config/testing.py:reset""#;
    let spec = r#"
type Item { unit_price: Decimal in 0..=1000 where it.places() <= 2, quantity: Int in 0..=99 }
fn stock(item: Item) -> List[Item]
impl stock { python "shop/services.py:stock" }
property "items are kept in order" (first: Item, second: Item) {
  assert stock(first) == [first]
  assert stock(second) == [first, second]
}"#;
    folder.write("troth.toml", settings);
    folder.write("a.troth", spec);
    folder.troth("test --cases 100").exits(0).has(json!({"kind": "property", "target": "python", "basis": "tested"}));
    folder.replace("a.troth", "it.places() <= 2", "it.places() <= 3");
    folder.troth("test --cases 100").exits(1).has(json!({"kind": "property", "status": "FAIL"}));
}
