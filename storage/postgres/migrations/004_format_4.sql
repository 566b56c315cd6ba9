-- Open duels are found by their rows, which the start that applies this makes again from the
-- documents. Earlier releases refuse the database from here on.

DROP TABLE IF EXISTS duel_scores, sweeps;
