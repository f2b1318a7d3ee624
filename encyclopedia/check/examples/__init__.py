"""Check worked examples, equations and invariance claims. Subject knowledge comes from `metric_catalog`."""
