CREATE VIEW path_steps AS
SELECT p.run, p.number AS path_id, s.key + 1 AS step,
  json_extract(s.value, '$[0]') AS level, nullif(json_extract(s.value, '$[1]'), '') AS stratum,
  json_extract(s.value, '$[2]') AS input, json_extract(s.value, '$[3]') AS output
FROM path p, json_each(p.passes) s;

CREATE VIEW step_violations AS
SELECT p.run, p.number AS path_id, s.key + 1 AS step, v.key AS constraint_name, v.value AS marks
FROM path p, json_each(p.passes) s, json_each(s.value, '$[4]') v;

CREATE VIEW fits AS
SELECT id AS run, json_extract(details, '$.log_likelihood') AS log_likelihood,
  json_extract(details, '$.parameters') AS parameters, json_extract(details, '$.tokens') AS tokens,
  json_extract(details, '$.aic') AS aic,
  json_extract(details, '$.aic') + 2.0 * json_extract(details, '$.parameters') * (json_extract(details, '$.parameters') + 1)
    / nullif(max(json_extract(details, '$.tokens') - json_extract(details, '$.parameters') - 1, 0), 0) AS aicc,
  json_extract(details, '$.bic') AS bic, json_extract(details, '$.error') AS error,
  json_extract(details, '$.options.mean') AS prior_mean, json_extract(details, '$.options.sd') AS prior_sd,
  json_extract(details, '$.cross_validation.log_likelihood') AS held_out_log_likelihood,
  json_extract(details, '$.cross_validation.error') AS held_out_error,
  json_extract(details, '$.test.log_likelihood') AS test_log_likelihood,
  json_extract(details, '$.test.error') AS test_error
FROM run WHERE kind = 'fit';

CREATE VIEW fit_weights AS
SELECT r.id AS run, json_extract(e.value, '$.constraint') AS constraint_name,
  json_extract(e.value, '$.weight') AS weight, json_extract(e.value, '$.se') AS se,
  json_extract(e.value, '$.low') AS low, json_extract(e.value, '$.high') AS high,
  json_extract(e.value, '$.chi_square') AS chi_square, json_extract(e.value, '$.p') AS p
FROM run r, json_each(r.details, '$.estimates') e
UNION ALL
SELECT k.run, k.constraint_name, k.value, NULL, NULL, NULL, NULL, NULL
FROM run r JOIN rankings k ON k.run = r.id WHERE r.kind = 'fit' AND json_type(r.details, '$.estimates') IS NULL;

CREATE VIEW fit_grid AS
SELECT r.id AS run, json_extract(g.value, '$.mean') AS prior_mean, json_extract(g.value, '$.sd') AS prior_sd,
  json_extract(g.value, '$.log_likelihood') AS held_out_log_likelihood,
  json_extract(g.value, '$.error') AS held_out_error
FROM run r, json_each(r.details, '$.grid') g;
