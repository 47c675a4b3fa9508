"""The engine beside DBOS and LangGraph: `python -m benchmarks.engine`."""
