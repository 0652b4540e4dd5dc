-- A job also gets a new revision when it is extended, which casts no doubt on the ones before. Those below
-- this one rested on a caught node.
ALTER TABLE muster.jobs ADD recomputed_revision integer NOT NULL DEFAULT 1;
UPDATE muster.jobs SET recomputed_revision = revision WHERE revision > 1;
