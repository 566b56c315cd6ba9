"""What the PostgreSQL store is made of: connections, the schema and leaderboard rows."""
