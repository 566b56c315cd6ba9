-- A copy of each record's days on each server, for the leaderboards. A profile gives no rows now.

ALTER TABLE players ADD COLUMN IF NOT EXISTS attendance jsonb;
DROP TABLE IF EXISTS profile_scores;
