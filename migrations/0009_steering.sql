-- What the planner had learnt when it planned the round, which goes to the nodes with each of its claims.
ALTER TABLE muster.rounds ADD steering text NOT NULL DEFAULT '';
