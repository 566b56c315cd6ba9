"""What screens are made of: text, buttons, names and pictures."""
