// An entity's community in each stored allocation.
// $id (text): the entity's id
// Bloom: communities of $id
MATCH (e:Entity {id: $id})-[m:IN_COMMUNITY]->(c:Community)-[w:IN_ALLOCATION]->(a:Allocation)
WHERE coalesce(m.weight, 1) > 0
RETURN a.id AS allocation, c.id AS community, c.name AS name, c.size AS size, [e, m, c, w, a] AS scene
ORDER BY allocation, community
