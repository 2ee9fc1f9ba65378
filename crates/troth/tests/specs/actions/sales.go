package sales

import "math/big"

type Sale struct {
	ID, Tenant string
	Total      *big.Rat
	Status     string
}

type Shop struct {
	CallerRole, CallerTenant func() (string, bool)
	Reject                   func(status int)
	SalesGet                 func(id string) (Sale, bool)
	SalesAll                 func() []Sale
	SalesInsert, SalesUpdate func(Sale) error
	EmitSaleRefunded         func(struct{ ID string })
	BankPay                  func(amount *big.Rat) (bool, error)
}

func allow(shop Shop, role string) {
	if actual, isKnown := shop.CallerRole(); !isKnown {
		shop.Reject(401)
	} else if actual != role {
		shop.Reject(403)
	}
}

func Sell(shop Shop, id string, total *big.Rat) error {
	allow(shop, "Member")
	if total.Sign() < 0 || total.Cmp(big.NewRat(1000, 1)) > 0 || !new(big.Rat).Mul(total, big.NewRat(100, 1)).IsInt() {
		shop.Reject(400)
	}
	tenant, _ := shop.CallerTenant()
	return shop.SalesInsert(Sale{id, tenant, total, "Paid"})
}

func Refund(shop Shop, id string) (bool, error) {
	allow(shop, "Admin")
	sale, isFound := shop.SalesGet(id)
	if !isFound {
		shop.Reject(404)
	}
	if sale.Status != "Paid" {
		return false, nil
	}
	sale.Status = "Refunded"
	if err := shop.SalesUpdate(sale); err != nil {
		return false, err
	}
	shop.EmitSaleRefunded(struct{ ID string }{id})
	isPaid, err := shop.BankPay(sale.Total)
	if !isPaid {
		shop.Reject(402)
	}
	return true, err
}

func Peek(shop Shop) int {
	return len(shop.SalesAll())
}
