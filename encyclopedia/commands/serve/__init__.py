"""The preview server and its file watcher."""
