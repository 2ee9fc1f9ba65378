export type Plan = "basic" | "team";

const CENTS_PER_SEAT: Record<Plan, number> = { basic: 499, team: 1299 };

export function price(plan: Plan, seats: number): number {
  const percentOff = seats >= 50 ? 15 : plan === "team" ? 10 : 0;
  return Math.round((seats * CENTS_PER_SEAT[plan] * (100 - percentOff)) / 100);
}
