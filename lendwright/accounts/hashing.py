from django.contrib.auth.hashers import Argon2PasswordHasher


class Argon2id(Argon2PasswordHasher):
    """The settings that OWASP recommends. Django's own take 100 MB for each sign-in."""

    memory_cost = 19 * 1024
    time_cost = 2
    parallelism = 1
