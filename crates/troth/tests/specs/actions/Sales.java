import java.math.BigDecimal;
import java.util.List;
import java.util.Optional;

public class Sales {
    enum Status { PAID, REFUNDED }

    record Sale(String id, String tenant, BigDecimal total, Status status) {}

    record SaleRefunded(String id) {}

    interface Shop {
        String callerRole();
        String callerTenant();
        void reject(int status);
        Optional<Sale> salesGet(String id);
        List<Sale> salesAll();
        void salesInsert(Sale sale);
        void salesUpdate(Sale sale);
        void emitSaleRefunded(SaleRefunded event);
        boolean bankPay(BigDecimal amount);
    }

    static void allow(Shop shop, String role) {
        String actual = shop.callerRole();
        if (!role.equals(actual)) shop.reject(actual == null ? 401 : 403);
    }

    public static void sell(Shop shop, String id, BigDecimal total) {
        allow(shop, "Member");
        if (total.signum() < 0 || total.compareTo(new BigDecimal(1000)) > 0 || total.stripTrailingZeros().scale() > 2) shop.reject(400);
        shop.salesInsert(new Sale(id, shop.callerTenant(), total, Status.PAID));
    }

    public static boolean refund(Shop shop, String id) {
        allow(shop, "Admin");
        Sale sale = shop.salesGet(id).orElse(null);
        if (sale == null) shop.reject(404);
        if (sale.status() != Status.PAID) return false;
        shop.salesUpdate(new Sale(id, sale.tenant(), sale.total(), Status.REFUNDED));
        shop.emitSaleRefunded(new SaleRefunded(id));
        if (!shop.bankPay(sale.total())) shop.reject(402);
        return true;
    }

    public static int peek(Shop shop) {
        return shop.salesAll().size();
    }
}
