//! TypeScript and JavaScript as teams write them.

use std::os::unix::fs::symlink;

use troth_targets::Language;

use crate::support::{Project, tools};

const ORDER: &str = r#"["o-1", 1, [["2.5", 2]]]"#;

fn project(files: &[(&str, &str)]) -> Project {
    let project = Project::new(Language::TypeScript);
    files.iter().for_each(|(path, text)| project.write(path, text));
    symlink(tools().join("npm/node_modules"), project.root.join("node_modules")).unwrap();
    project
}

#[test]
fn types_are_followed_through_paths_barrels_and_packages() {
    let app = r#"
import type { Order } from "@model";
import Decimal from "decimal.js";
import rates from "./rates.json";
export default function total(order: Readonly<Omit<Order, "created">>): Decimal {
  return order.items[0].unitPrice.times(order.items[0].quantity).times(rates[order.tier]);
}
export namespace Prices { export function third(price: Decimal.Value) { return new Decimal(price).div(3).toDP(2); } }
export const big = (n: bigint) => n + 1n;
export const exact = (price: Decimal) => price.plus(1);
"#;
    let order = r#"
import type { Decimal } from "decimal.js";
export const Tier = { Standard: "s", Gold: "g" } as const;
export type Tier = (typeof Tier)[keyof typeof Tier];
class Item { unitPrice!: Decimal; quantity = 0 }
export interface Order { orderId: string; tier: Tier; items: Array<Item>; created: Date }
"#;
    let large = r#""1234567890123456.5""#;
    project(&[
        ("tsconfig.json", r#"{ "extends": "./tsconfig.base.json" } // with a comment"#),
        ("tsconfig.base.json", r#"{ "compilerOptions": { "paths": { "@model": ["./src/model/index.ts"] } } }"#),
        ("src/model/index.ts", "export * from './order';"),
        ("src/model/order.ts", order),
        ("src/rates.json", r#"{ "s": 1, "g": 0.5 }"#),
        ("src/app.ts", app),
    ])
    .check(&[
        ("src/app.ts:total", "order: Order -> decimal", ORDER, r#""2.5""#),
        ("src/app.ts:default", "order: Order -> decimal", ORDER, r#""2.5""#),
        ("src/app.ts:Prices.third", "price: decimal -> decimal", r#""1""#, r#""0.33""#),
        ("src/app.ts:exact", "price: decimal -> decimal", large, r#""1234567890123457.5""#),
        ("src/app.ts:big", "n: int -> int", r#""9007199254740993""#, r#""9007199254740994""#),
        ("src/app.ts:big", "n: int -> int", r#""9223372036854775807""#, "unfit: *"),
        ("node:path:basename", "path: string -> string", r#""a/b""#, r#""b""#),
        ("typescript:getDefaultLibFileName", "options: map(string, int) -> string", "[]", r#""lib.d.ts""#),
    ]);
}

#[test]
fn javascript_runs_as_commonjs_or_as_modules() {
    let legacy =
        "const { rate } = require('./rate');\nexports.cost = (item) => item.unit_price * item.quantity * rate;";
    let modern = "
import { rate } from './rate.js';
const here = await Promise.resolve(import.meta.url);
export const file = () => here.split('/').at(-1) + rate;
export const name = (person) => person.fullName;
export const same = (value) => value;
export const area = ({ width, height }) => width * height;
export function* lazy() { yield null.field; }
function hidden() { return 1; }
";
    let mut project = project(&[
        ("rate.js", "module.exports = { rate: 2 };"),
        ("legacy.js", legacy),
        ("modern.mjs", modern),
        ("typed.js", "exports.kind = (n) => typeof n;"),
        ("typed.d.ts", "export declare function kind(n: bigint): string;"),
    ]);
    project.check(&[
        ("legacy.js:cost", "item: Item -> decimal", r#"["2.5", 2]"#, r#""10""#),
        ("modern.mjs:file", "-> string", "", r#""modern.mjs2""#),
        ("modern.mjs:name", "person: Person -> string", r#"["Ada", null]"#, r#""Ada""#),
        ("modern.mjs:same", "order: Order -> Order", ORDER, r#"["o-1",1,[["2.5",2]]]"#),
        ("modern.mjs:same", "figure: Figure -> Figure", "[2, 3, 4]", "[2,3,4]"),
        ("modern.mjs:same", "table: map(int, Tier) -> map(int, Tier)", "[[1, 1]]", "[[1,1]]"),
        ("modern.mjs:same", "at: instant -> instant", r#""2027-01-31T09:00:00.000001Z""#, "out of range: *"),
        ("modern.mjs:same", "text: string -> date", r#""2027-02-29""#, r#""2027-02-29""#),
        ("modern.mjs:same", "text: string -> date", r#""2027-02-28T01:00:00Z""#, "unfit: *"),
        ("modern.mjs:same", "text: string -> instant", r#""2027-04-31 09:00:00""#, r#""2027-04-31T09:00:00Z""#),
        ("modern.mjs:lazy", "-> unit", "", "failed: TypeError*"),
        ("modern.mjs:area", "width: int, height: int -> int", "3, 4", "12"),
        ("modern.mjs:hidden", "-> int", "", "1"),
        ("typed.js:kind", "n: int -> string", "1", r#""bigint""#),
    ]);
    project.bind("legacy.js:cost", "-> int");
    assert_eq!(project.target().files(), ["legacy.js", "rate.js"].map(|name| project.root.join(name)));
}

#[test]
fn classes_decorators_and_cycles_load() {
    let service = r#"
import { twice } from "./helper";
const Injectable = () => (target: any) => { target.marked = true; };
const Doubled = (_target: any, _key: string, method: any) => ({ value: (n: number) => twice(method.value(n)) });
@Injectable()
export class Service {
  @Doubled
  next(n: number) { return n + 1; }
  arrow = (n: bigint) => typeof n;
  static isMarked() { return (this as any).marked; }
}
export class Needy { constructor(database: object) {} run() {} }
export const FACTOR = 2;
"#;
    project(&[
        (
            "tsconfig.json",
            r#"{ "compilerOptions": { "experimentalDecorators": true, "emitDecoratorMetadata": true } }"#,
        ),
        ("service.ts", service),
        ("helper.ts", "import { FACTOR } from './service';\nexport const twice = (n: number) => n * FACTOR;"),
    ])
    .check(&[
        ("service.ts:Service.next", "n: int -> int", "1", "4"),
        ("service.ts:Service.arrow", "n: int -> string", "1", r#""bigint""#),
        ("service.ts:Service.isMarked", "-> bool", "", "true"),
        ("service.ts:Needy.run", "-> unit", "", "blocked: *`self`"),
    ]);
}

#[test]
fn errors_point_at_the_source() {
    let code = "
interface Unused {
  field: string;
}
export function fails(): number {
  throw new Error('no');
}
export function forgets() { Promise.reject(new Error('forgotten')); }
export const now = () => [new Date(), Date.now(), new Date(0) instanceof Date];
";
    let mut project =
        project(&[("app.ts", code), ("needs.ts", "import 'no-such-package';"), ("broken.ts", "\nlet = = 1")]);
    project.settings.clock = Some("2001-09-09T01:46:40Z".parse().unwrap());
    project.check(&[
        ("needs.ts:f", "-> int", "", "blocked: *no-such-package*"),
        ("broken.ts:f", "-> int", "", "blocked: *broken.ts:2: *"),
        ("app.ts:fails", "-> int", "", "failed: Error: no\n  at *fails (app.ts:6)"),
        ("app.ts:forgets", "-> unit", "", "exited: *forgotten*"),
        ("app.ts:now", "-> tuple(instant, int, bool)", "", r#"["2001-09-09T01:46:40.000Z",1000000000000,true]"#),
    ]);
}
