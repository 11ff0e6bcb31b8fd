// The interests that a community's members declared, those that set it apart first.
// $community (text): the community's id, such as communities/1
// $limit (integer, 20): the most rows
// Bloom: interests of $community
MATCH (c:Community {id: $community})<-[m:IN_COMMUNITY]-(e:Entity)-[r:INTERESTED_IN]->(i:Interest)
WHERE coalesce(m.weight, 1) > 0 AND coalesce(r.weight, 1) > 0
WITH c, i, count(DISTINCT e) AS members
OPTIONAL MATCH (c)-[t:TAGGED]->(i) WHERE t.score IS NOT NULL
RETURN i.id AS interest, i.name AS name, members, 1.0 * members / c.size AS share, t.score AS score,
       [part IN [c, t, i] WHERE part IS NOT NULL] AS scene
ORDER BY coalesce(score, 0) DESC, members DESC, interest
LIMIT $limit
