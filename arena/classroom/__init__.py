"""Python files and programs that were handed in, each played in a process of its own."""
