"""The tests. run_tests.py runs what `collect()` gives in each module of this folder."""
