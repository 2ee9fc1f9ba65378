export interface Item {
  cents: number;
  quantity: number;
  returned: boolean;
}

export interface Order {
  id: string;
  tier: "standard" | "gold";
  items: Item[];
}

export function limit(age: number, income: number, score: number): number {
  if (age < 18 || score < 500) return 0;
  if (score >= 750 && income >= 100_000) return 50_000;
  if (score >= 650 && income >= 40_000) return 15_000;
  return age >= 65 ? 2_000 : 1_000;
}

export function insertionSort(items: number[]): number[] {
  for (let next = 1; next < items.length; next++) {
    const item = items[next];
    let at = next;
    for (; at > 0 && items[at - 1] > item; at--) items[at] = items[at - 1];
    items[at] = item;
  }
  return items;
}

export function refund(order: Order): number {
  const returned = order.items.reduce((sum, item) => sum + (item.returned ? item.cents * item.quantity : 0), 0);
  return Math.max(returned - (order.tier === "gold" ? 0 : 500), 0);
}
