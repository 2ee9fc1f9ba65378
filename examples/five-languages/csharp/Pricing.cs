using System;

public enum Plan { Basic, Team }

public static class Pricing
{
    public static long Price(Plan plan, int seats)
    {
        decimal list = seats * (plan == Plan.Team ? 1299m : 499m);
        int percentOff = seats >= 50 ? 15 : plan == Plan.Team ? 10 : 0;
        // The drift: without MidpointRounding.AwayFromZero, halves round to the even cent.
        return (long)Math.Round(list * (100 - percentOff) / 100);
    }
}
