"""The metric names that `expect` and `symbols` may use, each computed from `given` by the metrics library."""
