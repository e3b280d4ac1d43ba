DROP VIEW runs;

CREATE VIEW runs AS
SELECT r.id AS run, r.name, r.experiment, r.parent, r.kind, g.name AS grammar,
  CASE WHEN (SELECT count(*) FROM learner WHERE run = r.id) = json_extract(r.settings, '$.learners')
    THEN 'finished' ELSE 'unfinished' END AS status,
  json_extract(r.settings, '$.learners') AS learners,
  (SELECT count(*) FROM learner WHERE run = r.id) AS finished_learners,
  (SELECT avg(error) FROM learner WHERE run = r.id) AS mean_error,
  (SELECT avg(success) FROM learner WHERE run = r.id) AS success_rate,
  (SELECT avg(held_out_error) FROM learner WHERE run = r.id) AS held_out_error,
  json_extract(r.settings, '$.decision') AS decision,
  json_extract(r.settings, '$.update') AS update_rule,
  json_extract(r.settings, '$.parsing') AS parsing,
  json_extract(r.settings, '$.steps') AS steps,
  json_extract(r.settings, '$.noise') AS noise,
  json_extract(r.settings, '$.plasticity') AS plasticity,
  json_extract(r.settings, '$.seed') AS seed,
  r.created, r.version, r.details,
  (SELECT avg(distance) FROM learner WHERE run = r.id) AS mean_distance,
  (SELECT avg(held_out_distance) FROM learner WHERE run = r.id) AS held_out_distance
FROM run r JOIN grammar g ON g.id = r.grammar;

DROP VIEW learners;

CREATE VIEW learners AS
SELECT run, number AS learner, error, success, steps, held_out_error, distance, held_out_distance FROM learner;
