// The rated allocations: first as `consistency` ranked them, then by their mean modularity over the layers.
// $limit (integer, 10): the most rows
// Bloom: best allocations
MATCH (a:Allocation)-[r:RATED_ON]->(l:Layer)
WHERE r.modularity IS NOT NULL
WITH a, r._owner AS run, min(r.rank) AS rank, avg(r.modularity) AS modularity, collect(r) + collect(l) AS parts
RETURN a.id AS allocation, rank, modularity, run, [a] + parts AS scene
ORDER BY rank, modularity DESC, allocation
LIMIT $limit
