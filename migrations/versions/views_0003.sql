CREATE VIEW path_steps AS
SELECT p.run, p.number AS path_id, s.key + 1 AS step,
  json_extract(s.value, '$[0]') AS level, nullif(json_extract(s.value, '$[1]'), '') AS stratum,
  json_extract(s.value, '$[2]') AS input, json_extract(s.value, '$[3]') AS output
FROM path p, json_each(p.passes) s;

CREATE VIEW step_violations AS
SELECT p.run, p.number AS path_id, s.key + 1 AS step, v.key AS constraint_name, v.value AS marks
FROM path p, json_each(p.passes) s, json_each(s.value, '$[4]') v;
