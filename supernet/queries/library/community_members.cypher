// A community's members, those with the most ties inside it first.
// $community (text): the community's id, such as communities/1
// $limit (integer, 200): the most rows
// Bloom: members of $community
MATCH (c:Community {id: $community})<-[m:IN_COMMUNITY]-(e:Entity)
WHERE coalesce(m.weight, 1) > 0
CALL (c, e) {
  MATCH (e)-[r]-(other:Entity)
  WHERE other <> e AND coalesce(r.weight, 1) > 0 AND EXISTS { (:Layer {type: type(r)}) }
    AND EXISTS { (other)-[n:IN_COMMUNITY]->(c) WHERE coalesce(n.weight, 1) > 0 }
  RETURN count(DISTINCT other) AS neighbours_inside
}
RETURN e.id AS entity, e.name AS name, neighbours_inside, [c, m, e] AS scene
ORDER BY neighbours_inside DESC, entity
LIMIT $limit
