// The entities that are tied to both of two, and in which layers.
// $a (text): one entity's id
// $b (text): the other's
// $layer (text, ""): the layer to look in; all by default
// Bloom: common neighbours of $a and $b
MATCH (a:Entity {id: $a}), (b:Entity {id: $b})
UNWIND [a, b] AS end
MATCH (end)-[r]-(other:Entity)
WHERE NOT other IN [a, b] AND coalesce(r.weight, 1) > 0
MATCH (l:Layer {type: type(r)}) WHERE $layer IN ['', l.id]
WITH a, b, end, other, r, l ORDER BY l.id
WITH a, b, other, collect(r) AS ties,
     collect(DISTINCT CASE WHEN end = a THEN l.id END) AS with_a,
     collect(DISTINCT CASE WHEN end = b THEN l.id END) AS with_b
WHERE size(with_a) > 0 AND size(with_b) > 0
RETURN other.id AS entity, other.name AS name, with_a, with_b, [a, b, other] + ties AS scene
ORDER BY size(with_a) + size(with_b) DESC, entity
