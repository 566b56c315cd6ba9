"""Keeps strategies in step with what was played: each player's learner, and the crowd."""
