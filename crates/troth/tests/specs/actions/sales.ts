type Sale = { id: string; tenant: string | null; total: string; status: "paid" | "refunded" };

interface Shop {
  callerRole(): string | null;
  callerTenant(): string | null;
  reject(status: number): never;
  salesGet(id: string): Promise<Sale | undefined>;
  salesAll(): Sale[];
  salesInsert(sale: Sale): void;
  salesUpdate(sale: Sale): Promise<void>;
  emitSaleRefunded(event: { id: string }): void;
  bankPay(amount: string): Promise<boolean>;
}

function allow(shop: Shop, role: string): void {
  const actual = shop.callerRole();
  if (actual !== role) shop.reject(actual ? 403 : 401);
}

export function sell(shop: Shop, id: string, total: string): void {
  allow(shop, "Member");
  if (!/^\d+(\.\d\d?0*)?$/.test(total) || Number(total) > 1000) shop.reject(400);
  shop.salesInsert({ id, tenant: shop.callerTenant(), total, status: "paid" });
}

export async function refund(shop: Shop, id: string): Promise<boolean> {
  allow(shop, "Admin");
  const sale = (await shop.salesGet(id)) ?? shop.reject(404);
  if (sale.status !== "paid") return false;
  await shop.salesUpdate({ ...sale, status: "refunded" });
  shop.emitSaleRefunded({ id });
  return (await shop.bankPay(sale.total)) || shop.reject(402);
}

export function peek(shop: Shop): number {
  return shop.salesAll().length;
}
