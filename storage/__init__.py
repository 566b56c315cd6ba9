"""The stores. Import the one that you need: each pulls in its own driver."""
