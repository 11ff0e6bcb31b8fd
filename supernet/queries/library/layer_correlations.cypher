// How far the layers agree, as `correlate` wrote it back.
// Bloom: layer correlations
MATCH (a:Layer)-[c:CORRELATES_WITH]->(b:Layer)
WHERE c.correlation IS NOT NULL
RETURN a.id AS layer_a, b.id AS layer_b, c.correlation AS correlation, c.p_value AS p_value, c._owner AS run,
       [a, c, b] AS scene
ORDER BY run, correlation DESC, layer_a, layer_b
