def nearly(n):
    return n - 0.004


def rate(year):
    return year * 2


def misspelt(n):
    return {"rate": n}["rat"]
