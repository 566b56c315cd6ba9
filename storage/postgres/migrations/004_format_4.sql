-- Open duels are found by their rows, and a week counts a player's best days. The start that
-- applies this makes those rows again from the documents. Earlier releases refuse the database
-- from here on.

DROP TABLE IF EXISTS duel_scores, puzzle_scores, sweeps, secrets;
