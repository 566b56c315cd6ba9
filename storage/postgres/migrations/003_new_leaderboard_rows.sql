-- Duels and puzzles give other rows in format 3. The start that applies this creates both tables
-- again and fills them from the documents. Earlier releases refuse the database from here on.

DROP TABLE IF EXISTS duel_scores, puzzle_scores;
