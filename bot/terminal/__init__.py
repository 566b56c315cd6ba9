"""`rps-bot play`: the same game in a terminal."""
