// Runs a workload for a number of cases, and prints the seconds and the mean size.

import * as fc from "fast-check";
import { insertionSort, limit, refund } from "./subject.mjs";

const between = (min: number, max: number): fc.Arbitrary<number> => fc.integer({ min, max });
const items = fc.record({ cents: between(0, 100_000), quantity: between(1, 20), returned: fc.boolean() });
const orders = fc.record({
  id: fc.string({ unit: fc.constantFrom(..."abcdefghijklmnopqrstuvwxyz"), minLength: 1, maxLength: 12 }),
  tier: fc.constantFrom("standard", "gold"),
  items: fc.array(items, { maxLength: 10 }),
});
let totalSize = 0;

const properties: Record<string, fc.IProperty<any>> = {
  P1: fc.property(between(0, 120), between(0, 500_000), between(300, 850), (age, income, score) => {
    const granted = limit(age, income, score);
    return age >= 18 || granted === 0;
  }),
  P2: fc.property(fc.array(fc.integer(), { minLength: 40, maxLength: 60 }), (numbers) => {
    totalSize += numbers.length;
    return insertionSort(numbers).every((item, at, all) => at === 0 || all[at - 1] <= item);
  }),
  P3: fc.property(orders, (order) => {
    totalSize += order.id.length + order.items.length;
    return refund(order) <= order.items.reduce((sum, item) => sum + item.cents * item.quantity, 0);
  }),
};

const numRuns = Number(process.argv[3]);
const started = performance.now();
fc.assert(properties[process.argv[2]], { numRuns });
console.log((performance.now() - started) / 1000, totalSize / numRuns);
