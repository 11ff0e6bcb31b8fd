// What two entities have in common: their score, ties, hobbies, interests, actions and groups.
// $a (text): one entity's id
// $b (text): the other's
// Bloom: why $a and $b are similar
MATCH (a:Entity {id: $a}), (b:Entity {id: $b})
CALL (a, b) {
  MATCH (a)-[s:SIMILAR_TO]-(b) WHERE s.score IS NOT NULL
  RETURN 1 AS place, 'score' AS kind, s._owner AS item, max(s.score) AS weight, collect(s) AS parts
  UNION ALL
  MATCH (a)-[r]-(b) WHERE coalesce(r.weight, 1) > 0
  MATCH (l:Layer {type: type(r)})
  RETURN 2 AS place, 'tie' AS kind, l.id AS item, sum(coalesce(r.weight, 1)) AS weight, collect(r) AS parts
  UNION ALL
  UNWIND [a, b] AS end
  MATCH path = (end)-[:INTERESTED_IN|PERFORMED|REFLECTS|PART_OF|MEMBER_OF*1..3]->(thing:Hobby|Interest|Action|Group)
  WITH thing, end, path, reduce(product = 1.0, r IN relationships(path) | product * coalesce(r.weight, 1)) AS along
  WHERE along > 0
  WITH thing, end, sum(along) AS total, collect(path)[0] AS path
  WITH thing, min(total) AS weight, collect(path) AS paths WHERE size(paths) = 2
  WITH thing, weight, paths, CASE WHEN thing:Hobby THEN 0 WHEN thing:Interest THEN 1 WHEN thing:Action THEN 2 ELSE 3 END AS level
  RETURN 3 + level AS place, ['hobby', 'interest', 'action', 'group'][level] AS kind, thing.name AS item, weight,
         reduce(parts = [], path IN paths | parts + nodes(path) + relationships(path)) AS parts
}
// The weight of a shared thing is the smaller of the two entities' summed paths to it.
RETURN kind, item, weight, [a, b] + parts AS scene
ORDER BY place, weight DESC, item
