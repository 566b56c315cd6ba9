"""What the TinyDB store is made of: the data folder's files, and their index."""
