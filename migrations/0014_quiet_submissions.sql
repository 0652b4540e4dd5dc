-- Only a job from SQL waits for a sentinel to hear of it. Commits that notify take turns, across the whole cluster.
DROP TRIGGER announce_job ON muster.jobs;
CREATE TRIGGER announce_job AFTER INSERT ON muster.jobs
FOR EACH ROW WHEN (NEW.unread_file IS NOT NULL) EXECUTE FUNCTION muster.announce_job();
