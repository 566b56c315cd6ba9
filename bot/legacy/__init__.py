"""What only programs written against an earlier release still need.

They reach it through the table in `rps.aliases`. The project's own code does not import it.
"""
