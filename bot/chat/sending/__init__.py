"""Gets each answer to Discord in time: deadlines, retries and the backlog."""
