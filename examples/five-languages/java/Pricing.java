public final class Pricing {
    public enum Plan { BASIC, TEAM }

    private Pricing() {}

    public static long price(Plan plan, int seats) {
        long list = seats * (plan == Plan.TEAM ? 1299L : 499L);
        int percentOff = seats >= 50 ? 15 : plan == Plan.TEAM ? 10 : 0;
        return Math.round(list * (100 - percentOff) / 100.0);
    }
}
