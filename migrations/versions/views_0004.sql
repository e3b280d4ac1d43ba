CREATE VIEW alternations AS
SELECT r.id AS run, json_extract(a.value, '$.change') AS change, json_extract(a.value, '$.environment') AS environment,
  json_extract(a.value, '$.constraint') AS constraint_name, json_extract(a.value, '$.level') AS level,
  json_extract(a.value, '$.words') AS words, json_extract(a.value, '$.example') AS example
FROM run r, json_each(r.details, '$.alternations') a WHERE r.kind = 'discover';

CREATE VIEW unexplained AS
SELECT r.id AS run, json_extract(u.value, '$.meaning') AS meaning, json_extract(u.value, '$.form') AS form,
  json_extract(u.value, '$.derived') AS derived
FROM run r, json_each(r.details, '$.unexplained') u WHERE r.kind = 'discover';

CREATE VIEW predicted_cells AS
SELECT r.id AS run, json_extract(p.value, '$.meaning') AS meaning, json_extract(p.value, '$.form') AS form
FROM run r, json_each(r.details, '$.predictions') p WHERE r.kind = 'discover';
