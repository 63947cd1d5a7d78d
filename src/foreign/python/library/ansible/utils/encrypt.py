import random
import string


def random_password(length=20, chars=string.ascii_letters + string.digits + ".,:-_", seed=None):
    source = random.SystemRandom() if seed is None else random.Random(seed)
    return "".join(source.choice(chars) for _ in range(length))
