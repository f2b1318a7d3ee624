"""Render fenced diagram blocks. Only the process that runs `worker.py` imports the Mermaid renderer."""
