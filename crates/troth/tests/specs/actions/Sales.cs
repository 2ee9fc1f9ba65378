public enum Status { Paid, Refunded }

public record Sale(string Id, string? Tenant, decimal Total, Status Status);

public record SaleRefunded(string Id);

public interface IShop
{
    string? CallerRole();
    string? CallerTenant();
    void Reject(int status);
    Task<Sale?> SalesGetAsync(string id);
    IReadOnlyList<Sale> SalesAll();
    void SalesInsert(Sale sale);
    Task SalesUpdateAsync(Sale sale);
    void EmitSaleRefunded(SaleRefunded refunded);
    bool BankPay(decimal amount);
}

public static class Sales
{
    static void Allow(IShop shop, string role)
    {
        string? actual = shop.CallerRole();
        if (actual != role) shop.Reject(actual == null ? 401 : 403);
    }

    public static void Sell(IShop shop, string id, decimal total)
    {
        Allow(shop, "Member");
        if (total is < 0 or > 1000 || total != Math.Round(total, 2)) shop.Reject(400);
        shop.SalesInsert(new(id, shop.CallerTenant(), total, Status.Paid));
    }

    public static async Task<bool> Refund(IShop shop, string id)
    {
        Allow(shop, "Admin");
        Sale? sale = await shop.SalesGetAsync(id);
        if (sale == null) shop.Reject(404);
        if (sale!.Status != Status.Paid) return false;
        await shop.SalesUpdateAsync(sale with { Status = Status.Refunded });
        shop.EmitSaleRefunded(new(id));
        if (!shop.BankPay(sale.Total)) shop.Reject(402);
        return true;
    }

    public static int Peek(IShop shop) => shop.SalesAll().Count;
}
