// An entity's ties in every layer.
// $id (text): the entity's id
// $limit (integer, 200): the most rows
// Bloom: ties of $id
MATCH (e:Entity {id: $id})-[r]-(other:Entity)
WHERE other <> e AND coalesce(r.weight, 1) > 0
MATCH (l:Layer {type: type(r)})
RETURN other.id AS entity, other.name AS name, l.id AS layer,
       CASE WHEN NOT l.directed THEN 'both' WHEN startNode(r) = e THEN 'out' ELSE 'in' END AS direction,
       coalesce(r.weight, 1) AS weight, [e, r, other] AS scene
ORDER BY weight DESC, entity, layer, direction
LIMIT $limit
