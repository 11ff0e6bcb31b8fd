// The entities within a few steps of one, along ties of either direction.
// $id (text): the entity's id
// $layer (text, ""): the layer to follow; all by default
// $depth (integer, 2): the most steps
// $limit (integer, 200): the most rows
// Bloom: neighbourhood of $id
MATCH (e:Entity {id: $id})
WITH e, COLLECT { MATCH (l:Layer) WHERE l.type > '' AND $layer IN ['', l.id] RETURN l.type } AS types
// Breadth first: each step goes from the last ring to the entities that no ring has yet.
WITH e, types, reduce(rings = [[e]], step IN range(1, $depth) | rings + [COLLECT {
  UNWIND CASE WHEN reduce(n = -1, ring IN rings | n + size(ring)) < $limit THEN rings[-1] ELSE [] END AS near
  MATCH (near)-[r]-(far:Entity)
  WHERE type(r) IN types AND coalesce(r.weight, 1) > 0
  WITH DISTINCT far
  WHERE none(ring IN rings WHERE far IN ring)
  RETURN far ORDER BY far.id LIMIT $limit
}]) AS rings
UNWIND range(1, $depth) AS distance
UNWIND rings[distance] AS found
WITH * ORDER BY distance, found.id LIMIT $limit
RETURN found.id AS entity, found.name AS name, distance, [e, found] + COLLECT {
  MATCH (found)-[r]-(near)
  WHERE type(r) IN types AND coalesce(r.weight, 1) > 0 AND near IN rings[distance - 1]
  RETURN r
} AS scene
