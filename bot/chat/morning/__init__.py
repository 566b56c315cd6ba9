"""The morning post, and `/rps-admin channel`, which chooses where it goes."""
