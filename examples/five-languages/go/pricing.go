package pricing

type Plan int

const (
	Basic Plan = iota
	Team
)

// Price is the monthly price in cents.
func Price(plan Plan, seats int) int {
	perSeat, percentOff := 499, 0
	if plan == Team {
		perSeat, percentOff = 1299, 10
	}
	if seats >= 50 {
		percentOff = 15
	}
	return (seats*perSeat*(100-percentOff) + 50) / 100
}
