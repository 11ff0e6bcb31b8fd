// What is recommended to an entity, and why.
// $id (text): the entity's id
// Bloom: recommendations for $id
MATCH (e:Entity {id: $id})-[r:RECOMMENDED]->(item)
WHERE r.score IS NOT NULL
RETURN r._owner AS run, r.rank AS rank, item.id AS item, item.name AS name, r.score AS score, r.reason AS reason,
       [e, r, item] AS scene
ORDER BY run, rank
