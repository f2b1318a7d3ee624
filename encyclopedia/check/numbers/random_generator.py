"""Generate the seeded integers from which trials draw their inputs."""

from random import Random


class RandomGenerator:
    """A generator that uses only `random()`, the one method whose sequence is stable across Python versions."""

    def __init__(self, seed: int) -> None:
        self.random_source = Random(seed)

    def generate_integer(self, low: int, high: int) -> int:
        """Return an integer from `low` to `high`, inclusive."""
        return low + int(self.random_source.random() * (high - low + 1))

    def generate_permutation(self, size: int) -> list[int]:
        """Return a random permutation of `range(size)`."""
        return sorted(range(size), key=lambda _: self.random_source.random())
