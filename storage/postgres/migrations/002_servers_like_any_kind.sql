-- Gives servers the columns that the table of every standalone kind has. They come last and have
-- defaults, so a process of the earlier version that is still running can go on writing.

ALTER TABLE servers
    ADD COLUMN revision bigint NOT NULL DEFAULT 0,
    ADD COLUMN players  bigint[] NOT NULL DEFAULT '{}';
CREATE INDEX servers_by_player ON servers USING gin (players);

-- The bots that run behind a pooler, where pg_stat_activity does not show them.
CREATE TABLE rps_running (
    id    bigint PRIMARY KEY,
    until timestamptz NOT NULL
);
