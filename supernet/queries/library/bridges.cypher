// The entities with the most neighbours in other communities than their own.
// $allocation (text, "communities"): the allocation's id
// $limit (integer, 50): the most rows
// Bloom: bridges between communities
MATCH (a:Allocation {id: $allocation})<-[:IN_ALLOCATION]-(c:Community)<-[m:IN_COMMUNITY]-(e:Entity)
WHERE coalesce(m.weight, 1) > 0
CALL (a, c, e) {
  MATCH (e)-[r]-(other:Entity)
  WHERE coalesce(r.weight, 1) > 0 AND EXISTS { (:Layer {type: type(r)}) }
  WITH other, collect(r)[0] AS tie
  MATCH (other)-[n:IN_COMMUNITY]->(theirs:Community)
  WHERE theirs <> c AND other <> e AND coalesce(n.weight, 1) > 0 AND EXISTS { (theirs)-[:IN_ALLOCATION]->(a) }
  RETURN count(DISTINCT other) AS neighbours_outside, count(DISTINCT theirs) AS other_communities,
         collect(other)[..10] + collect(tie)[..10] AS parts
}
WITH * WHERE neighbours_outside > 0
RETURN e.id AS entity, e.name AS name, c.id AS community, neighbours_outside, other_communities, [e] + parts AS scene
ORDER BY neighbours_outside DESC, entity
LIMIT $limit
