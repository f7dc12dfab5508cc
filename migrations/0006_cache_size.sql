-- The size of the cache: the reports that may be evicted, their SystemVerilog, and the graphs that
-- no kept report has. A report is charged 512 bytes more, for its other columns and its indexes.

CREATE TABLE cache_size (bytes INTEGER NOT NULL) STRICT;

INSERT INTO cache_size
SELECT (SELECT coalesce(sum(512 + length(replay) + length(reports.body)
                            + coalesce(length(sv.body), 0)), 0)
        FROM reports LEFT JOIN sv ON report_id = id WHERE used_at_us IS NOT NULL)
     + (SELECT coalesce(sum(length(body)), 0) FROM graphs
        WHERE NOT EXISTS (SELECT 1 FROM reports WHERE graph_hash = hash AND used_at_us IS NULL));

CREATE TRIGGER charge_graph AFTER INSERT ON graphs
BEGIN
    UPDATE cache_size SET bytes = bytes + length(new.body);
END;

CREATE TRIGGER release_graph AFTER DELETE ON graphs
BEGIN
    UPDATE cache_size SET bytes = bytes - length(old.body);
END;

CREATE TRIGGER charge_report AFTER INSERT ON reports
BEGIN
    UPDATE cache_size SET bytes = bytes + 512 + length(new.replay) + length(new.body);
END;

CREATE TRIGGER charge_sv AFTER INSERT ON sv
WHEN (SELECT used_at_us FROM reports WHERE id = new.report_id) IS NOT NULL
BEGIN
    UPDATE cache_size SET bytes = bytes + length(new.body);
END;

CREATE TRIGGER release_report BEFORE DELETE ON reports WHEN old.used_at_us IS NOT NULL
BEGIN
    UPDATE cache_size SET bytes = bytes - 512 - length(old.replay) - length(old.body)
        - coalesce((SELECT length(body) FROM sv WHERE report_id = old.id), 0);
END;

CREATE TRIGGER drop_unused_graph AFTER DELETE ON reports
WHEN NOT EXISTS (SELECT 1 FROM reports WHERE graph_hash = old.graph_hash)
BEGIN
    DELETE FROM graphs WHERE hash = old.graph_hash;
END;

CREATE TRIGGER release_kept_report BEFORE UPDATE OF used_at_us ON reports
WHEN old.used_at_us IS NOT NULL AND new.used_at_us IS NULL
BEGIN
    UPDATE cache_size SET bytes = bytes - 512 - length(old.replay) - length(old.body)
        - coalesce((SELECT length(body) FROM sv WHERE report_id = old.id), 0)
        - coalesce((SELECT length(body) FROM graphs WHERE hash = old.graph_hash AND NOT EXISTS
                    (SELECT 1 FROM reports WHERE graph_hash = hash AND used_at_us IS NULL)), 0);
END;
