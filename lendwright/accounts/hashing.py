from concurrent.futures import ThreadPoolExecutor

from django.contrib.auth.hashers import Argon2PasswordHasher

# The allocator keeps a hash's memory for each thread that has made one.
_hashing = ThreadPoolExecutor(1, "lendwright-hashing")


class Argon2id(Argon2PasswordHasher):
    """The settings that OWASP recommends. Django's own take 100 MB for each sign-in."""

    memory_cost = 19 * 1024
    time_cost = 2
    parallelism = 1

    def encode(self, password: str, salt: str) -> str:
        return _hashing.submit(super().encode, password, salt).result()

    def verify(self, password: str, encoded: str) -> bool:
        return _hashing.submit(super().verify, password, encoded).result()
