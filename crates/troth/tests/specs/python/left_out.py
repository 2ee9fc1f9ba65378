def is_small(n: float) -> bool:
    return True


def share(n):
    return 0
