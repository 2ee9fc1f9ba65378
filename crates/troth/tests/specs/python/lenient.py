def accept(shop, value):
    return 1


def check(shop, value):
    return 10 // value.count if 1 <= value.count <= 40 else shop.reject(400)


def throw(shop, value):
    if not 1 <= value.count <= 40:
        raise ValueError("no such count")
    return 1
