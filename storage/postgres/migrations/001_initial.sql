-- Each document is the JSON that the TinyDB store holds, with its own format_version. It is text,
-- since jsonb would reorder the keys, and the order of a record's events and matches is their age.

CREATE TABLE players (
    id       bigint PRIMARY KEY,
    revision bigint NOT NULL,
    document text NOT NULL,
    -- Copies from the document, written in the same statement, for the leaderboards.
    servers  bigint[] NOT NULL,
    ranked   jsonb NOT NULL
) WITH (fillfactor = 70);
CREATE INDEX players_by_server ON players USING gin (servers);

CREATE TABLE history_parts (
    player   bigint REFERENCES players ON DELETE CASCADE,
    number   integer,
    document text NOT NULL,
    PRIMARY KEY (player, number)
);

CREATE TABLE learned (
    player   bigint REFERENCES players ON DELETE CASCADE,
    name     text,
    document text NOT NULL,
    PRIMARY KEY (player, name)
);

CREATE TABLE duels (
    id       bigint PRIMARY KEY,
    revision bigint NOT NULL,
    document text NOT NULL,
    players  bigint[] NOT NULL
);
CREATE INDEX duels_by_player ON duels USING gin (players);

CREATE TABLE servers (
    id       bigint PRIMARY KEY,
    document text NOT NULL
);
