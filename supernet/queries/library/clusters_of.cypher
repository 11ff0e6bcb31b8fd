// The written-back biclusters and triclusters that hold an entity, with what they are about.
// $id (text): the entity's id
// Bloom: clusters of $id
MATCH (e:Entity {id: $id})<-[m:CONTAINS]-(c:Bicluster|Tricluster)
WHERE coalesce(m.weight, 1) > 0
CALL (c) {
  MATCH (c)-[r:CONTAINS]->(thing:!Entity) WHERE coalesce(r.weight, 1) > 0
  WITH r, thing ORDER BY thing.name
  RETURN collect(thing.name) AS about, collect(thing) + collect(r) AS parts
}
RETURN c.id AS cluster, c.density AS density, about, [e, m, c] + parts AS scene
ORDER BY density DESC, cluster
